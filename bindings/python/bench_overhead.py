"""Prints the microseconds that the binding adds to a C call, and whether they are within budget.

The row is tiny, so that the C call is short and steady. Its time is that of one position in a long
`verify`, which is a loop in C. Lines that do more in C than a plain draw are charged for that too.
"""

import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

# Beside this script lie the package's sources, which lack the compiled part.
sys.path = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]

import libsampling as ls  # noqa: E402

N_VOCAB = 64
N_CALLS = 2000
BUDGETS = {"NumPy": 1.5, "torch": 4.0}
ROW = np.linspace(1, 0, N_VOCAB, dtype=np.float32)
MASK = np.full(N_VOCAB // 32, -1, np.int32)

sampler = ls.Sampler(N_VOCAB, temperature=0)


def microseconds(call: Callable[[], object], number: int = N_CALLS) -> float:
    return min(timeit.repeat(call, sampler.reset, number=number, repeat=30)) / number * 1e6


def numpy_calls() -> dict[str, Callable[[], object]]:
    half, batch_of_one = ROW.astype(np.float16), ROW[None]
    return {
        "next": lambda: sampler.next(ROW),
        "next, float16": lambda: sampler.next(half),
        "next, shape (1, V)": lambda: sampler.next(batch_of_one),
        "next, mask": lambda: sampler.next(ROW, MASK),
        "next, logprobs=5": lambda: sampler.next(ROW, logprobs=5),
        "draw and accept": lambda: sampler.accept(sampler.draw(ROW)),
        "distribution": lambda: sampler.distribution(ROW),
        "argmax": lambda: ls.argmax(ROW),
        "top_k": lambda: ls.top_k(ROW, 1),
        "softmax": lambda: ls.softmax(ROW),
    }


def torch_calls(torch: Any) -> dict[str, Callable[[], object]]:
    row, mask = torch.tensor(ROW), torch.tensor(MASK)[None]
    brain, with_grad = row.bfloat16()[None], row.clone().requires_grad_()
    return {
        "next": lambda: sampler.next(row),
        "next, requires_grad": lambda: sampler.next(with_grad),
        "next, bfloat16 (1, V)": lambda: sampler.next(brain),
        "next, bfloat16 (1, V), mask": lambda: sampler.next(brain, mask),
    }


def main() -> None:
    rows, draft = np.broadcast_to(ROW, (N_CALLS, N_VOCAB)), np.zeros(N_CALLS, np.int32)
    in_c = microseconds(lambda: sampler.verify(rows, draft), number=1) / N_CALLS
    print(f"the C call takes {in_c:.2f} us on the {ls.kernel_set()} kernels")
    calls = {"NumPy": numpy_calls()}
    try:
        import torch

        calls["torch"] = torch_calls(torch)
    except ImportError:
        print("torch is not installed, so its lines are left out")
    for library, named_calls in calls.items():
        for name, call in named_calls.items():
            added = microseconds(call) - in_c
            verdict = "within" if added <= BUDGETS[library] else "OVER"
            print(f"{library:6}{name:30}{added:5.2f} us  {verdict} {BUDGETS[library]}")


if __name__ == "__main__":
    main()
