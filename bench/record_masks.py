#!/usr/bin/env python3
"""Record the token masks that llguidance gives while it follows a JSON document.

Needs llguidance. Reads NAME.vocab, as scripts/record_logits.py writes it, and writes NAME.masks:
the number of words in a mask and then the masks, all as little-endian uint32.
"""

import argparse
import json
import struct
from pathlib import Path

from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper

SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "opened": {"type": "string", "format": "date"},
        "kind": {"enum": ["bakery", "cafe", "restaurant"]},
        "staff": {"type": "integer"},
        "delivers": {"type": "boolean"},
        "prices": {"type": "array", "items": {"type": "number"}},
        "review": {"type": "string"},
    },
    "additionalProperties": False,
}
DOCUMENT = {
    "name": "Second Rise",
    "opened": "2019-04-12",
    "kind": "bakery",
    "staff": 14,
    "delivers": False,
    "prices": [3.5, 4.25, 12],
    "review": "The rye is dark and sour, the queue is long on Saturdays, and by noon there is"
    " nothing left but crumbs. Come early, bring a bag, and ask for the end of the loaf.",
}


class Vocabulary:
    """What llguidance asks of a tokenizer. Text is spelled in the longest tokens that fit."""

    def __init__(self, pieces: list[str]) -> None:
        # The end token is an extra one, past the row's last logit.
        self.tokens = [piece.encode() for piece in pieces] + [b"\xff<end>"]
        self.eos_token_id = len(pieces)
        self.bos_token_id = None
        self.ids = {token: index for index, token in enumerate(self.tokens)}

    def __call__(self, text: bytes | str) -> list[int]:
        rest = text.encode() if isinstance(text, str) else text
        spelled = []
        while rest:
            size = max(size for size in range(1, len(rest) + 1) if rest[:size] in self.ids)
            spelled.append(self.ids[rest[:size]])
            rest = rest[size:]
        return spelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="path of the files, without an extension")
    name = parser.parse_args().name

    with open(f"{name}.vocab", encoding="utf-8") as lines:
        vocabulary = Vocabulary([json.loads(line) for line in lines])
    grammar = LLMatcher.grammar_from_json_schema(SCHEMA)
    matcher = LLMatcher(LLTokenizer(TokenizerWrapper(vocabulary)), grammar)
    masks = []
    for token in vocabulary(json.dumps(DOCUMENT)):
        masks.append(matcher.compute_bitmask())
        if not matcher.consume_token(token):
            raise SystemExit(matcher.get_error())
    Path(f"{name}.masks").write_bytes(struct.pack("<I", len(masks[0]) // 4) + b"".join(masks))
    print(f"{name}.masks: {len(masks)} masks")


if __name__ == "__main__":
    main()
