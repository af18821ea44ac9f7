"""The vectors that every binding repeats. bindings/vectors/README.md has the format."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import libsampling as ls

VECTORS = Path(__file__).parents[2] / "vectors" / "tokens.txt"
CASES = VECTORS.read_text().split("\ncase ")[1:]
KINDS = {info.name: info.kind for info in ls.SETTINGS}


def mix(a, count):
    start = np.uint32((a * 0x9E3779B1 + 1) % 2**32)
    x = start + np.arange(count, dtype=np.uint32) * np.uint32(0x85EBCA6B)
    x = (x ^ x >> 15) * np.uint32(0x2C1B3C6D)
    x = (x ^ x >> 12) * np.uint32(0x297A2D39)
    return x ^ x >> 15


def make_row(position, n_vocab, dtype):
    x = mix(position % 3, n_vocab)
    n = (x & 255) * (x >> 8 & 255) * (x >> 16 & 255) >> 9
    row = ((2 * n + 1) / 4096 - 8).astype(np.float32)
    bits = row.view(np.uint32)
    half = (bits >> 16 & 0x8000) | ((bits >> 13 & 0x3FFFF) - (112 << 10))
    return {
        "f32": row,
        "f16": half.astype(np.uint16).view(np.float16),
        "bf16": (bits >> 16).astype(np.uint16).view(ml_dtypes.bfloat16),
    }[dtype]


def sequence(word):
    return [int(token) for token in word.split(",")]


def setting_value(name, words):
    pairs = [word.split(":") for word in words]
    return {
        "real": lambda: float(words[0]),
        "choice": lambda: words[0],
        "stages": lambda: words,
        "tokens": lambda: [int(word) for word in words],
        "bias": lambda: [(int(token), float(bias)) for token, bias in pairs],
        "sequences": lambda: [sequence(word) for word in words],
        "biased_sequences": lambda: [(sequence(ids), float(bias)) for ids, bias in pairs],
    }.get(KINDS[name], lambda: int(words[0]))()


def test_the_file_has_cases():
    assert CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.split()[0])
def test_tokens(case):
    (_, n_vocab, dtype), *lines = (line.split() for line in case.strip().splitlines())
    n_vocab = int(n_vocab)
    sampler = ls.Sampler(n_vocab)
    for keyword, *words in lines:
        if keyword == "set":
            sampler.set(words[0], setting_value(words[0], words[1:]))
        elif keyword == "prompt":
            sampler.prompt([int(word) for word in words])
    drawn = [
        sampler.next(
            make_row(position, n_vocab, dtype),
            mask=mix(position + 100, (n_vocab + 31) // 32) if ["mask"] in lines else None,
        )
        for position in range(16)
    ]
    assert ["tokens", *map(str, drawn)] == lines[-1]
