"""Turns arrays, tensors and lists into the buffers that the extension reads.

bfloat16 travels as uint16, because Python's buffers have no name for it.
"""

import reprlib
import sys
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Protocol, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import SamplingError, pack_ids, pack_reals
from ._values import INT32_MIN, as_integer, as_list, as_real, as_token, refusal


class SupportsArray(Protocol):
    def __array__(self) -> Any: ...


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


Array: TypeAlias = SupportsArray | SupportsDLPack | Sequence[Any]
Tokens: TypeAlias = Array | Iterable[SupportsIndex]
Pairs: TypeAlias = Mapping[Any, SupportsFloat] | Iterable[tuple[Any, SupportsFloat]]
Bias: TypeAlias = Pairs | tuple[Array, Array]
Ranked: TypeAlias = tuple[NDArray[np.int32], NDArray[np.float32]]
Words: TypeAlias = "NDArray[Any] | array[int] | array[float]"

FLOAT32, FLOAT16, BFLOAT16 = np.dtype(np.float32), np.dtype(np.float16), np.dtype(np.uint16)
INT32, UINT32 = np.dtype(np.int32), np.dtype(np.uint32)
DLPACK_HOST_DEVICES = (1, 3, 11)  # the CPU, and memory pinned for CUDA or ROCm
PADDING_ID = -1

# Items of these types need no check but of their range, so the extension packs them unaided.
PLAIN_IDS = (int, np.int64, np.int32)
PLAIN_REALS = (float, np.float32, np.float64, *PLAIN_IDS)


def _is_array(value: object) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "__dlpack__")


def _to_numpy(value: Any, what: str) -> tuple[NDArray[Any], bool]:
    """A view if one is possible, and whether its uint16 entries are bfloat16."""
    try:
        torch = sys.modules.get("torch")
        if torch and isinstance(value, torch.Tensor):
            if not value.is_cpu:
                raise SamplingError(f"{what} must be on the CPU, not on {value.device}")
            if not value.untyped_storage().nbytes() and value.numel():
                raise SamplingError(f"the storage of {what} has been freed")
            # Unlike DLPack, numpy() keeps another thread's resize_() from freeing the memory.
            if value.dtype is torch.bfloat16:
                return value.view(torch.int16).numpy().view(BFLOAT16), True
            return (value.detach() if value.requires_grad else value).numpy(), False
        if isinstance(value, np.ndarray):
            # asarray would uncover the hidden entries.
            if type(value) is not np.ndarray and np.ma.is_masked(value):
                raise SamplingError(f"{what} must have no masked entries; use the array's filled()")
        elif hasattr(value, "__dlpack_device__"):
            if value.__dlpack_device__()[0] not in DLPACK_HOST_DEVICES:
                raise SamplingError(f"{what} must be on the CPU, not on another device")
            if not hasattr(value, "__array__"):
                value = np.from_dlpack(value)
        values = np.asarray(value)
    except SamplingError:
        raise
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise SamplingError(f"{what} cannot be read as an array: {error}") from error
    if values.dtype.kind == "V" and values.dtype.name == "bfloat16":
        return values.view(BFLOAT16), True
    return values, False


def _with_dimensions(values: NDArray[Any], ndim: int, what: str, shape: str) -> NDArray[Any]:
    """Drops leading dimensions of size 1, as a model's batch of one has."""
    inner = values
    while inner.ndim > ndim and len(inner) == 1:
        inner = inner[0]
    if inner.ndim != ndim:
        raise SamplingError(f"{what} must have the shape {shape}, not {values.shape}")
    return inner


def _as_floats(value: Any, what: str) -> NDArray[Any]:
    values, is_bfloat16 = _to_numpy(value, what)
    dtype = values.dtype
    if dtype is FLOAT32 or dtype is FLOAT16 or is_bfloat16:
        return values
    # Integers in a list are numbers as people type them. In an array they are more likely ids.
    if dtype.kind != "f" and not (dtype.kind in "iu" and isinstance(value, (list, tuple))):
        given = dtype if _is_array(value) else reprlib.repr(value)
        raise SamplingError(f"{what} must hold floating-point numbers, not {given}")
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):
        return values.astype(FLOAT32, copy=False)


def _widened(values: NDArray[Any]) -> NDArray[np.float32]:
    if values.dtype == BFLOAT16:
        values = (values.astype(UINT32) << 16).view(FLOAT32)
    return _packed(values, FLOAT32)


def _packed(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    flags = values.flags
    if values.dtype is dtype and flags.c_contiguous and flags.aligned:
        return values
    return np.require(values, dtype, ("C", "A"))


def as_row(logits: Any, what: str = "logits") -> NDArray[Any]:
    row: NDArray[Any] = logits
    if type(row) is not np.ndarray or row.dtype is not FLOAT32:
        row = _as_floats(logits, what)
    if row.ndim != 1:
        row = _with_dimensions(row, 1, what, "(n_vocab,) or (1, n_vocab)")
    return row if row.flags.c_contiguous else np.ascontiguousarray(row)


def _float32_row(values: Any, what: str) -> NDArray[np.float32]:
    return _widened(as_row(values, what))


def _stacked(rows: list[NDArray[Any]], what: str) -> NDArray[Any]:
    if len({len(row) for row in rows}) > 1:
        raise SamplingError(f"the rows of {what} must have one length")
    return np.stack(rows) if rows else np.empty((0, 0), FLOAT32)


def as_matrix(logits: Any, what: str) -> NDArray[Any]:
    """Rows may lie apart, as those of logits[:, -1] do, or be one row repeated."""
    matrix: NDArray[Any] = logits
    if type(matrix) is not np.ndarray or matrix.dtype is not FLOAT32:
        if isinstance(logits, (list, tuple)):
            return _stacked([_float32_row(row, f"a row of {what}") for row in logits], what)
        matrix = _as_floats(logits, what)
    if matrix.ndim != 2:
        if matrix.ndim == 3 and matrix.shape[1] == 1:
            matrix = matrix[:, 0]
        matrix = _with_dimensions(matrix, 2, what, "(n_rows, n_vocab)")
    row_stride, stride = matrix.strides
    if stride == matrix.itemsize and (row_stride >= matrix.shape[1] * stride or row_stride == 0):
        return matrix
    return np.ascontiguousarray(matrix)


def as_mask(mask: Any) -> NDArray[Any]:
    words: NDArray[Any] = mask
    if type(mask) is not np.ndarray:
        if isinstance(mask, (list, tuple)):
            numbers = [as_integer(word, "a mask's word", INT32_MIN, 2**32 - 1) for word in mask]
            return np.array(numbers, np.int64).astype(UINT32)
        words = _to_numpy(mask, "the mask")[0]
    dtype = words.dtype
    if dtype is not INT32 and dtype is not UINT32:
        if dtype.kind not in "iu" or dtype.itemsize != 4:
            raise SamplingError(
                f"the mask must hold int32 or uint32 words with a bit for each token, not {dtype}"
            )
        dtype = UINT32
    if words.ndim != 1:
        words = _with_dimensions(words, 1, "the mask", "(n_words,) or (1, n_words)")
    return _packed(words, dtype)


def _packed_ids(items: Collection[Any], what: str) -> "array[int]":
    words = pack_ids(items, PLAIN_IDS)
    return array("i", [as_token(item, what) for item in list(items)] if words is None else words)


def _packed_reals(items: Collection[Any], what: str) -> "array[float]":
    words = pack_reals(items, PLAIN_REALS)
    return array("f", [as_real(item, what) for item in list(items)] if words is None else words)


def as_ids(tokens: Any, what: str) -> Words:
    """Always a copy, so that no other thread can change an id after the library has checked it."""
    if type(tokens) is list or not _is_array(tokens):
        items = as_list(tokens, what, "a list of token ids")
        if len(items) == 1 and isinstance(items[0], (list, tuple)):
            items = list(items[0])
        return _packed_ids(items, what)
    values, is_bfloat16 = _to_numpy(tokens, what)
    if values.ndim != 1:
        values = _with_dimensions(values, 1, what, "(n_tokens,) or (1, n_tokens)")
    if values.dtype is INT32:
        return values.copy()
    if (values.dtype.kind not in "iu" or is_bfloat16) and values.size:
        given = "bfloat16" if is_bfloat16 else values.dtype
        raise SamplingError(f"{what} must hold integer token ids, not {given}")
    ids: NDArray[np.int32] = values.astype(INT32)
    wrapped = ids != values
    if np.count_nonzero(wrapped):
        raise refusal(f"{what}: a token id", "in the vocabulary", int(values[wrapped][0]))
    return ids


def as_pairs(pairs: Any, what: str) -> tuple[Collection[Any], "array[float]"]:
    """The keys and the biases of a mapping, or of a list of pairs."""
    each = f"{what}: a bias"
    if type(pairs) is dict:
        return pairs.keys(), _packed_reals(pairs.values(), each)
    wanted = "a dict or a list of pairs"
    items = as_list(pairs.items() if isinstance(pairs, Mapping) else pairs, what, wanted)
    for item in items:
        if not isinstance(item, (tuple, list)) or len(item) != 2:
            raise refusal(what, wanted, pairs)
    return [key for key, _ in items], _packed_reals([value for _, value in items], each)


def as_bias(bias: Any, what: str) -> tuple[Words, Words]:
    """The ids and their biases, from pairs or from a tuple of two arrays."""
    if type(bias) is tuple and len(bias) == 2:
        if all(map(_is_array, bias)):
            ids, biases = _ids_with_values(bias[0], bias[1], what)
            return ids, biases.copy()  # for the same reason as the ids
        # ([5, 9], [2, 2]) could be two pairs, or ids and their values.
        if any(isinstance(part, list) for part in bias):
            raise refusal(what, "a dict, a list of pairs or a tuple of two arrays", bias)
    keys, values = as_pairs(bias, what)
    return _packed_ids(keys, what), values


def _ids_with_values(ids: Any, values: Any, what: str) -> tuple[Words, NDArray[np.float32]]:
    words, row = as_ids(ids, what), _float32_row(values, what)
    if len(words) != len(row):
        raise SamplingError(f"{what} has {len(words)} ids for {len(row)} values")
    return words, row


def as_padded(
    lists: Iterable[tuple[Any, Any]], what: str
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """A matrix of values and one of their ids, from (ids, values) pairs of any lengths."""
    pairs = [_ids_with_values(ids, values, f"a row of {what}") for ids, values in lists]
    shape = (len(pairs), max((len(row) for _, row in pairs), default=0))
    all_values, all_ids = np.zeros(shape, FLOAT32), np.full(shape, PADDING_ID, INT32)
    for index, (ids, row) in enumerate(pairs):
        all_values[index, : len(row)], all_ids[index, : len(row)] = row, ids
    return all_values, all_ids


def per_row(values: Any, n_rows: int, what: str) -> list[Any]:
    """An entry for each row, from a matrix or from a list that may hold None."""
    if values is None:
        return [None] * n_rows
    if _is_array(values):
        values = _with_dimensions(_to_numpy(values, what)[0], 2, what, "(n_rows, n)")
    entries = as_list(values, what, "a list with an entry for each row")
    if len(entries) != n_rows:
        raise SamplingError(f"{what} must have {n_rows} rows, not {len(entries)}")
    return entries


def as_draft_probs(probs: Any, n_tokens: int) -> "tuple[NDArray[np.float32], Words | None]":
    """The probabilities, and their ids if each position has an (ids, probs) pair."""
    what = "draft_probs"
    if not (isinstance(probs, (list, tuple)) and probs and _is_sparse(probs[0])):
        dense = _widened(as_matrix(probs, what))
        if len(dense) != n_tokens:
            raise SamplingError(f"{what} must have {n_tokens} rows, not {len(dense)}")
        return dense, None
    pairs = []
    for entry in per_row(probs, n_tokens, what):
        if not _is_sparse(entry):
            raise refusal(f"each entry of a sparse {what}", "an (ids, probs) pair", entry)
        pairs.append((list(entry), list(entry.values())) if isinstance(entry, Mapping) else entry)
    return as_padded(pairs, what)


def _is_sparse(entry: Any) -> bool:
    if isinstance(entry, (tuple, list)) and len(entry) == 2:
        return isinstance(entry[0], (tuple, list)) or getattr(entry[0], "ndim", 0) > 0
    return isinstance(entry, Mapping)


def ranked_arrays(pair: tuple[bytearray, bytearray]) -> Ranked:
    return np.frombuffer(pair[0], INT32), np.frombuffer(pair[1], FLOAT32)
