"""What goes in and comes out beside a row of logits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypedDict, get_args

from numpy.typing import NDArray

from . import _core
from ._arrays import Array, Bias, Tokens, as_bias, as_ids, as_mask, as_matrix, as_padded, per_row
from ._values import UINT64_MAX, as_choice, as_flag, as_integer

if TYPE_CHECKING:
    from ._core import _Step, _Wanted

LogprobsMode: TypeAlias = Literal["raw", "tempered", "final"]
LOGPROBS_MODES: tuple[LogprobsMode, ...] = get_args(LogprobsMode)


class StepInputs(TypedDict, total=False):
    """The keyword arguments beside one row, for the signatures that only type checkers read."""

    ids: Tokens | None
    bias: Bias | None
    retry: int


class RowInputs(TypedDict, total=False):
    """The same beside several rows."""

    masks: Array | None
    ids: Array | None
    biases: Sequence[Bias | None] | None


@dataclass(frozen=True)
class LogprobsOptions:
    """Which logprobs to report. Where one is expected, a number n stands for `top=n`."""

    top: int = 0
    """How many of the likeliest tokens to list."""
    mode: LogprobsMode = "raw"
    """The row as given, after mask, edits and temperature, or the distribution drawn from."""
    named: Tokens = ()
    """More tokens to report on."""
    entropy: bool = False
    _packed: "_Wanted" = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        named = as_ids(self.named, "named")
        packed = (
            as_integer(self.top, "top"),
            as_choice(self.mode, "mode", LOGPROBS_MODES),
            named,
            as_flag(self.entropy, "entropy"),
        )
        object.__setattr__(self, "named", tuple(named.tolist()))
        object.__setattr__(self, "_packed", packed)


class Logprobs(NamedTuple):
    """Natural logarithms. Ranks count from 1; a token that cannot occur has -inf and rank 0."""

    token: int
    logprob: float
    rank: int
    top: dict[int, float]
    """In rank order."""
    named: dict[int, float]
    named_ranks: dict[int, int]
    entropy: float | None
    """In nats, if it was asked for."""


_core.set_logprobs_type(Logprobs)


def pack_logprobs(logprobs: LogprobsOptions | int | None) -> "_Wanted":
    if logprobs is None:
        return None
    if isinstance(logprobs, LogprobsOptions):
        return logprobs._packed
    return as_integer(logprobs, "logprobs"), 0, None, False


def pack_step(mask: Array | None, ids: Tokens | None, bias: Bias | None, retry: int = 0) -> "_Step":
    if type(retry) is not int or retry:
        retry = as_integer(retry, "retry", 0, UINT64_MAX)
    elif mask is None and ids is None and bias is None:
        return None
    bias_ids, biases = (None, None) if bias is None else as_bias(bias, "bias")
    words = None if mask is None else as_mask(mask)
    return words, None if ids is None else as_ids(ids, "ids"), bias_ids, biases, retry


def pack_rows(
    logits: Any, what: str, masks: Any, ids: Any, biases: Any
) -> "tuple[NDArray[Any], tuple[_Step, ...]]":
    """The matrix and a step for each row. Rows that are lists of ids may differ in length."""
    if ids is not None and isinstance(logits, (list, tuple)):
        ids = per_row(ids, len(logits), "ids")
        if all(listed is not None for listed in ids):
            logits, ids = as_padded(zip(ids, logits, strict=True), what)
    matrix = as_matrix(logits, what)
    if masks is None and ids is None and biases is None:
        return matrix, (None,) * len(matrix)
    inputs = {"masks": masks, "ids": ids, "biases": biases}
    columns = (per_row(column, len(matrix), name) for name, column in inputs.items())
    return matrix, tuple(map(pack_step, *columns))
