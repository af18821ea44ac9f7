#!/usr/bin/env python3
"""Record logits of real models as .npy matrices, one row per position.

Needs torch, transformers and numpy. Writes NAME.npy (float32), NAME.txt (the text before each
row) and NAME.vocab (the text of each token), the last two as one JSON string a line.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

PROSE = [
    "The cat sat on the",
    (
        "By the time the ferry reached the island, the rain had stopped and the harbour smelled of"
        " diesel and wet rope. Nobody was waiting for her, so she carried both suitcases up"
        " the hill."
    ),
    (
        "Bread rises because yeast turns sugar into gas, which the gluten traps. A cold dough rises"
        " slowly and tastes better, and that is why many bakers leave theirs overnight."
    ),
    "Der Zug hatte zwanzig Minuten Verspätung, und im Bahnhof gab es keinen Kaffee mehr.",
]
CODE = [
    (
        "def median(values):\n    ordered = sorted(values)\n    middle = len(ordered) // 2\n"
        "    if len(ordered) % 2:\n        return ordered[middle]\n"
        "    return (ordered[middle - 1] + ordered[middle]) / 2\n"
    ),
    (
        "int main(int argc, char **argv)\n{\n    for (int i = 1; i < argc; i++)\n"
        '        printf("%s\\n", argv[i]);\n    return 0;\n}\n'
    ),
]
CHAT = [
    (
        "Why is the sky blue?",
        (
            "Air scatters short wavelengths more than long ones, so blue light reaches your eyes"
            " from every direction while red light mostly travels straight on."
        ),
    ),
    (
        "Suggest a name for a bakery.",
        (
            "How about Second Rise? It is short, easy to spell, and hints at the patience that good"
            " bread takes. If you want something warmer, try The Early Loaf."
        ),
    ),
]


def sample_texts(tokenizer: Any) -> list[str]:
    """Prose, code and chat, the chat in the model's own template where it has one."""
    chats = []
    for question, answer in CHAT:
        if tokenizer.chat_template:
            turns = [{"role": "user", "content": question}]
            turns.append({"role": "assistant", "content": answer})
            chats.append(tokenizer.apply_chat_template(turns, tokenize=False))
        else:
            chats.append(f"Q: {question}\nA: {answer}")
    return PROSE + CODE + chats


def causal_rows(model: Any, tokenizer: Any, text: str) -> Iterator[tuple[str, torch.Tensor]]:
    """The prediction after each token."""
    ids = tokenizer(text, return_tensors="pt").input_ids
    for position, row in enumerate(model(ids).logits[0]):
        yield tokenizer.decode(ids[0, : position + 1]), row


def masked_rows(model: Any, tokenizer: Any, text: str) -> Iterator[tuple[str, torch.Tensor]]:
    """The prediction for each token with it and all that follows hidden, as in generation."""
    ids = tokenizer(text).input_ids
    for position in range(2, len(ids)):
        hidden = [*ids[:position], *[tokenizer.mask_token_id] * 3, ids[-1]]
        # A view would keep the logits of every position alive.
        row = model(torch.tensor([hidden])).logits[0, position].clone()
        yield tokenizer.decode(ids[1:position]), row


def token_texts(tokenizer: Any, n_vocab: int) -> list[str]:
    """Each is decoded after another token, because SentencePiece drops a text's leading space."""
    first = tokenizer.encode("a", add_special_tokens=False)
    start = len(tokenizer.decode(first))
    return [tokenizer.decode([*first, token])[start:] for token in range(n_vocab)]


def write_lines(path: Path, texts: list[str]) -> None:
    path.write_text("".join(json.dumps(text) + "\n" for text in texts), encoding="ascii")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name on huggingface.co, or a folder")
    parser.add_argument("output", type=Path, help="path of the files, without an extension")
    parser.add_argument("--rows", type=int, help="keep this many rows, evenly spaced")
    parser.add_argument("--text", type=Path, action="append", help="read this file instead")
    arguments = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    masked = AutoConfig.from_pretrained(arguments.model).architectures[0].endswith("MaskedLM")
    loader = AutoModelForMaskedLM if masked else AutoModelForCausalLM
    model = loader.from_pretrained(arguments.model, dtype=torch.float32).eval()
    texts = [path.read_text(encoding="utf-8") for path in arguments.text or []]
    predict = masked_rows if masked else causal_rows
    with torch.inference_mode():
        recorded = [
            row
            for text in texts or sample_texts(tokenizer)
            for row in predict(model, tokenizer, text)
        ]
    if arguments.rows:
        # The first text has five tokens, and its last row is the one that the demo shows.
        kept = np.linspace(min(4, len(recorded) - 1), len(recorded) - 8, arguments.rows)
        recorded = [recorded[int(index)] for index in kept]

    rows = torch.stack([row for _, row in recorded]).numpy()
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    np.save(f"{arguments.output}.npy", rows)
    write_lines(Path(f"{arguments.output}.txt"), [context for context, _ in recorded])
    write_lines(Path(f"{arguments.output}.vocab"), token_texts(tokenizer, rows.shape[1]))
    print(f"{arguments.output}.npy: {rows.shape[0]} rows of {rows.shape[1]} logits")


if __name__ == "__main__":
    main()
