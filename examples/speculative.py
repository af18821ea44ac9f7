"""Speculative decoding under a grammar, with a stop string that falls inside an accepted block.

The draft is looked up in the prompt. It has no probabilities, so the output is token for token what
plain decoding gives with the same seed.
"""

from itertools import takewhile

import llguidance.hf
import numpy as np
from language_model import Context, LanguageModel
from llguidance import LLMatcher
from numpy.typing import NDArray

import libsampling as ls

QUESTION = "Repeat this list exactly: red, green, blue, yellow, purple, orange, black, white."
PATTERN = r"red(, [a-z]+)*\."
STOP = "low, pur"


def look_up(history: list[int], length: int) -> list[int]:
    """A draft: what followed the longest earlier copy of the last few tokens."""
    for size in (3, 2, 1):
        for end in range(len(history) - 1, size - 1, -1):
            if history[end - size : end] == history[-size:]:
                return history[end : end + length]
    return []


class Sequence:
    """The four states that must move together: cache, sampler, stop matcher and grammar."""

    def __init__(self, model: LanguageModel, seed: int) -> None:
        self.vocabulary = llguidance.hf.from_tokenizer(model.tokenizer, model.n_vocab)
        self.grammar = LLMatcher(self.vocabulary, LLMatcher.grammar_from_regex(PATTERN))
        self.stop = ls.StopMatcher([STOP])
        self.sampler = ls.Sampler(
            model.n_vocab,
            temperature=0.5,
            top_k=40,
            presence_penalty=0.2,
            end_tokens=model.end_token,
            max_tokens=24,
            seed=seed,
        )
        prompt = model.encode(QUESTION)
        self.sampler.prompt(prompt)
        # The cache stays one token behind: the last token goes in with the next draft.
        self.context = Context(model)
        self.context.feed(prompt[:-1])
        self.text = b""
        self.blocks: list[tuple[int, int, int]] = []

    def _mask(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.grammar.compute_bitmask(), np.uint32)

    def _consume(self, token: int) -> None:
        if not self.grammar.consume_token(token):
            raise RuntimeError(self.grammar.get_error())

    def _masks_along(self, draft: list[int]) -> list[NDArray[np.uint32]]:
        """The mask before each draft token and after the last. The grammar ends where it began."""
        masks = [self._mask()]
        for token in draft:
            self._consume(token)
            masks.append(self._mask())
        self.grammar.rollback(len(draft))
        return masks

    def step(self, draft_length: int) -> None:
        history = np.concatenate(self.sampler.history()).tolist()
        # llguidance cannot roll an end token back, so none goes into a draft or the grammar.
        ends = self.sampler.end_tokens
        draft = list(takewhile(lambda token: token not in ends, look_up(history, draft_length)))
        draft = draft[: self.grammar.validate_tokens(draft)]
        rows = self.context.feed([history[-1], *draft], len(draft) + 1)
        block = self.sampler.verify(rows, draft, masks=self._masks_along(draft))
        for token in block:
            self.text += self.stop.feed(
                b"" if token in ends else self.vocabulary.decode_bytes([token])
            )

        # The sampler knows no text, so it has accepted tokens past the one that completed the stop.
        last = self.stop.match_token
        surplus = 0 if last is None else self.sampler.n_output - (last + 1)
        self.sampler.rollback(surplus)
        self.stop.rollback(surplus)
        kept = block[: len(block) - surplus]
        self.context.rollback(len(rows) - len(kept))
        for token in kept:
            if token not in ends:
                self._consume(token)
        self.blocks.append((len(draft), len(block), surplus))

    def run(self, draft_length: int) -> None:
        while self.sampler.finish_reason(self.stop) is None:
            self.step(draft_length)
        self.text += self.stop.flush()


def main() -> None:
    sequence = Sequence(LanguageModel(), seed=1)
    sequence.run(draft_length=6)
    for drafted, returned, surplus in sequence.blocks:
        print(f"drafted {drafted}, verify returned {returned}, rolled back {surplus}")
    print(sequence.text.decode())
    print(f"[finish reason: {sequence.sampler.finish_reason(sequence.stop)}]")


if __name__ == "__main__":
    main()
