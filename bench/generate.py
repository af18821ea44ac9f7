"""Times what `generate` spends on a token beside the model: ours and transformers' own.

A stub model returns the recorded rows of tests/data in turn, and the time of its calls is left out.
What remains is the sampling and the loop's bookkeeping.
"""

import time
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

import libsampling as ls

DATA = Path(__file__).parents[1] / "tests" / "data"
N_TOKENS, N_RUNS = 24, 3
RECIPES: dict[str, dict[str, Any]] = {
    "greedy": {},
    "temperature": {"do_sample": True, "temperature": 0.8, "top_k": 0},
    "top-k 50": {"do_sample": True},
    "top-p": {"do_sample": True, "temperature": 0.8, "top_k": 0, "top_p": 0.95},
    "top-k, top-p, penalty": {"do_sample": True, "top_p": 0.95, "repetition_penalty": 1.1},
}


class Stub:
    def __init__(self, rows: Any) -> None:
        sizes = {"n_embd": 4, "n_layer": 1, "n_head": 1, "vocab_size": rows.shape[1]}
        config = transformers.GPT2Config(bos_token_id=None, eos_token_id=None, **sizes)
        self.model = transformers.GPT2LMHeadModel(config).eval()
        self.model.lm_head = torch.nn.Identity()
        self.model.register_forward_pre_hook(self._enter)
        self.model.register_forward_hook(self._leave)
        self.rows = cycle(rows[:, None, None])
        self.left: float | None = None
        self.gaps: list[float] = []

    def _enter(self, *_: Any) -> None:
        if self.left is not None:
            self.gaps.append(time.perf_counter() - self.left)

    def _leave(self, _model: Any, _inputs: Any, outputs: Any) -> None:
        outputs.logits = next(self.rows)
        self.left = time.perf_counter()

    def microseconds(self, generate: Any, recipe: dict[str, Any]) -> float:
        """The median time from one call of the model to the next."""
        self.left, self.gaps = None, []
        generate(torch.arange(32)[None], max_new_tokens=N_TOKENS, **recipe)
        return float(np.median(self.gaps)) * 1e6


def main() -> None:
    print(f"{'us a token':36}{'transformers':>14}{'libsampling':>14}")
    for name in "smollm2", "xlm-roberta":
        stub = Stub(torch.from_numpy(np.load(DATA / f"{name}.npy")))
        both = stub.model.generate, partial(ls.generate, stub.model)
        for label, recipe in RECIPES.items():
            runs = [[stub.microseconds(way, recipe) for way in both] for _ in range(N_RUNS)]
            theirs, ours = np.median(runs, axis=0)
            print(f"{name:13}{label:23}{theirs:14.0f}{ours:14.0f}")


if __name__ == "__main__":
    main()
