"""Calls on one row that need no sampler.

Tokens rank by higher logit, then lower id. A token at -inf is never listed, and tokens at +inf
share all the probability. A NaN, or a row of -inf alone, is refused.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import FLOAT32, Array, Ranked, as_row, ranked_arrays
from ._core import SamplingError
from ._values import Status, as_choice, as_integer, as_real, with_status


def argmax(logits: Array) -> int:
    """The first token by rank."""
    return _core.argmax(as_row(logits))


def _normalise(
    logits: Any, temperature: float, as_logarithms: bool, out: NDArray[np.float32] | None
) -> NDArray[np.float32]:
    row = as_row(logits)
    if out is None:
        out = np.empty(getattr(logits, "shape", row.shape), FLOAT32)
    elif not (
        isinstance(out, np.ndarray)
        and out.dtype == FLOAT32
        and out.flags.carray
        and out.size == len(row)
    ):
        raise SamplingError(f"out must be a writable, packed NumPy array of {len(row)} float32")
    _core.softmax(row, as_real(temperature, "temperature"), as_logarithms, out)
    return out


def softmax(
    logits: Array, temperature: float = 1.0, *, out: NDArray[np.float32] | None = None
) -> NDArray[np.float32]:
    """Every token's probability. Temperature 0 gives rank 1 all of it."""
    return _normalise(logits, temperature, False, out)


def log_softmax(
    logits: Array, temperature: float = 1.0, *, out: NDArray[np.float32] | None = None
) -> NDArray[np.float32]:
    """Every token's logprob."""
    return _normalise(logits, temperature, True, out)


def log_sum_exp(logits: Array, temperature: float = 1.0) -> float:
    """The natural logarithm of the sum of exp(logit / temperature)."""
    return _core.log_sum_exp(as_row(logits), as_real(temperature, "temperature"))


def top_k(logits: Array, k: int) -> Ranked:
    """The ids and logits of the first k tokens by rank, or of all above -inf if they are fewer."""
    return ranked_arrays(_core.top_k(as_row(logits), as_integer(k, "k")))


def top_p(logits: Array, p: float, temperature: float = 1.0) -> Ranked:
    """The ids and renormalised probabilities of the shortest prefix whose mass reaches p."""
    temperature, p = as_real(temperature, "temperature"), as_real(p, "p")
    return ranked_arrays(_core.top_p(as_row(logits), temperature, p))


def kernel_sets() -> tuple[str, ...]:
    """Those of "scalar", "avx2", "avx512" and "neon" that this machine can run."""
    return tuple(_core.kernel_sets())


def kernel_set() -> str:
    """The one in use: the fastest, unless SAMPLING_ISA or `use_kernel_set` names another."""
    return _core.kernel_set()


def use_kernel_set(name: str) -> None:
    """Chooses the kernel set for every thread. All give the same bits."""
    available = _core.kernel_sets()
    try:
        as_choice(name, "the kernel set on this machine", tuple(available))
    except SamplingError as error:
        raise with_status(error, Status.UNSUPPORTED_ISA) from None
    _core.use_kernel_set(available[name])
