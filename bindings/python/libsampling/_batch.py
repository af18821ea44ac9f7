"""A token for each row of a matrix."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import INT32, Array, Bias, per_row
from ._core import SamplingError
from ._sampler import Sampler
from ._steps import Logprobs, LogprobsOptions, pack_logprobs, pack_rows
from ._values import as_integer, as_list, refusal

# Each thread holds a workspace, so more threads than processors would only take memory.
MAX_THREADS = os.cpu_count() or 1


class Batch(NamedTuple):
    """What `next_batch` drew."""

    tokens: NDArray[np.int32]
    """-1 for a row that failed."""
    errors: dict[int, SamplingError]
    """By row. The sampler of such a row has not moved."""
    logprobs: dict[int, Logprobs]
    """By row, for those that asked and did not fail."""


def next_batch(
    samplers: Iterable[Sampler],
    logits: Array,
    masks: Array | None = None,
    *,
    ids: Array | None = None,
    biases: Sequence[Bias | None] | None = None,
    logprobs: LogprobsOptions | int | Sequence[LogprobsOptions | int | None] | None = None,
    threads: int = 1,
) -> Batch:
    """`Sampler.next` on each row with its own sampler, with the GIL released.

    A row that the library refuses fails alone, and shows in `errors`. `masks`, `ids` and `biases`
    have an entry for each row, which may be None; `logprobs` may too, or be one for all. With
    `ids`, a list of rows may have any lengths, and in a matrix an id of -1 is padding.
    """
    handles = []
    for sampler in as_list(samplers, "samplers", "a list of samplers"):
        if not isinstance(sampler, Sampler):
            raise refusal("each of the samplers", "a Sampler", sampler)
        handles.append(sampler._handle)
    threads = min(as_integer(threads, "threads", 1), MAX_THREADS)
    matrix, steps = pack_rows(logits, "logits", masks, ids, biases)
    n_rows = len(matrix)
    if logprobs is not None and isinstance(logprobs, Sequence):
        wanted = tuple(map(pack_logprobs, per_row(logprobs, n_rows, "logprobs")))
    else:
        wanted = (pack_logprobs(logprobs),) * n_rows
    tokens, errors, reports = _core.next_batch(tuple(handles), matrix, steps, wanted, threads)
    return Batch(np.frombuffer(tokens, INT32), errors, reports)
