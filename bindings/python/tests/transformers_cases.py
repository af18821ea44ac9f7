"""Seeded combinations of row, history and settings, under transformers' names."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

DATA = Path(__file__).parents[3] / "tests" / "data"


class Case(NamedTuple):
    row: np.ndarray
    is_real: bool
    prompt: list
    output: list
    options: dict


@cache
def real_rows():
    return [row for path in sorted(DATA.glob("*.npy")) for row in np.load(path)]


def synthetic_row(rng):
    n_vocab = rng.choice([16, 33, 100, 257, 1000, 4099])
    row = rng.normal(rng.choice([0, 0, 10, -100]), rng.choice([0.1, 1, 3, 6]), n_vocab)
    shape = rng.choice(["plain", "plain", "peaked", "tied", "half precision", "masked"])
    if shape == "peaked":
        row[rng.integers(n_vocab, size=4)] += rng.uniform(3, 12, 4)
    elif shape == "tied":
        row = np.round(row * 2) / 2
    elif shape == "half precision":
        row = row.astype(np.float16)
    elif shape == "masked":
        row[rng.permutation(n_vocab)[: min(n_vocab - 14, int(n_vocab * rng.random()))]] = -np.inf
    return row.astype(np.float32)


def make_case(seed):
    rng = np.random.default_rng(seed)
    is_real = seed % 10 == 0
    row = real_rows()[seed // 10 % len(real_rows())] if is_real else synthetic_row(rng)

    # The history and the lists use the likeliest tokens, so that edits match and matter.
    likely = np.argpartition(row, -8)[-8:]

    def tokens(count):
        return rng.choice(likely, count).tolist()

    def log_uniform(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    prompt, output = tokens(rng.choice([2, 4, 5, 6, 12, 40])), tokens(rng.choice([0, 0, 1, 3, 20]))

    def sequence():
        n_before = int(rng.integers(4))
        matching = (prompt + output)[-n_before:] if n_before else []
        return (matching if rng.random() < 0.7 else tokens(n_before)) + tokens(1)

    offered = {
        "temperature": log_uniform(0.2, 3),
        "top_h": rng.choice([rng.uniform(0.05, 0.99), 1.0], p=[0.95, 0.05]).item(),
        "top_k": int(log_uniform(1, 2000)),
        "top_p": rng.choice([rng.random(), 0.9, 0.95, 0.99, 0.5, 0.0]).item(),
        "min_p": log_uniform(1e-4, 1),
        "typical_p": rng.uniform(0.05, 0.99),
        "epsilon_cutoff": log_uniform(1e-5, 0.3),
        "eta_cutoff": log_uniform(3e-4, 0.9),
        "repetition_penalty": rng.uniform(0.7, 2),
        "no_repeat_ngram_size": int(rng.integers(1, 5)),
        "bad_words_ids": [sequence() for _ in range(3)],
        "sequence_bias": {tuple(sequence()): rng.normal(0, 3) for _ in range(4)},
        "suppress_tokens": tokens(2),
        "min_new_tokens": int(rng.integers(1, 5)),
    }
    share = rng.choice([0.15, 0.3, 0.6])
    options = {name: value for name, value in offered.items() if rng.random() < share}
    return Case(row, is_real, prompt, output, options | {"eos_token_id": tokens(2)})
