"""Checks of single values, and the errors that they raise."""

import math
import operator
import reprlib
import sys
from collections.abc import Iterable
from enum import IntEnum
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from ._core import LIMIT_LIST, SamplingError

Text: TypeAlias = str | bytes | bytearray | memoryview

INT32_MIN, INT32_MAX, UINT64_MAX = -(2**31), 2**31 - 1, 2**64 - 1


class Status(IntEnum):
    """The kinds of refusal. `SamplingError.status` equals one of them."""

    INVALID_ARGUMENT = 1
    NAN_LOGIT = 2
    NO_TOKEN_LEFT = 3
    OUT_OF_MEMORY = 4
    UNSUPPORTED_ISA = 5
    SHORT_BUFFER = 6
    UNKNOWN_NAME = 7
    LOCKED = 8
    BAD_VOCAB_SIZE = 9
    DAMAGED_STATE = 10
    NEWER_STATE = 11
    NO_ENTROPY = 12
    WRONG_KIND = 13
    BAD_STRUCT = 14


def refusal(what: str, wanted: str, given: object) -> SamplingError:
    try:
        shown = reprlib.repr(given)
    except ValueError:  # Python refuses to print very long integers.
        shown = "a number so long"
    return SamplingError(f"{what} must be {wanted}, not {shown}")


def with_status(error: SamplingError, status: Status) -> SamplingError:
    error.status = status
    return error


def _is_bool(value: Any) -> bool:
    return isinstance(value.item() if hasattr(value, "item") else value, bool)


def as_integer(value: Any, what: str, low: float = 0, high: float = sys.maxsize) -> int:
    if type(value) is int and low <= value <= high:
        return value
    try:
        number = operator.index(value)
    except (TypeError, RuntimeError) as error:
        raise refusal(what, "an integer", value) from error
    if number in (0, 1) and _is_bool(value):
        raise refusal(what, "an integer", value)
    if not low <= number <= high:
        raise refusal(what, f"from {low} to {high}", number)
    return number


def as_token(value: Any, what: str) -> int:
    """Any int32 passes, because the library's refusal names the vocabulary's range."""
    if type(value) is int and INT32_MIN <= value <= INT32_MAX:
        return value
    number = as_integer(value, f"{what}: a token id", -math.inf, math.inf)
    if not INT32_MIN <= number <= INT32_MAX:
        raise refusal(f"{what}: a token id", "in the vocabulary", number)
    return number


def as_real(value: Any, what: str) -> float:
    if type(value) is float:
        return value
    if isinstance(value, (bool, str, bytes, bytearray, memoryview, complex, np.complexfloating)):
        raise refusal(what, "a number", value)
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except (TypeError, ValueError, RuntimeError) as error:
        raise refusal(what, "a number", value) from error


def as_flag(value: Any, what: str) -> bool:
    if value is True or value is False:
        return bool(value)
    if getattr(value, "ndim", 0) != 0 or value not in (0, 1):
        raise refusal(what, "True or False", value)
    return bool(value)


def as_choice(value: object, what: str, choices: tuple[str, ...]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise refusal(what, "one of " + ", ".join(map(repr, choices)), value)
    return choices.index(value)


def as_list(values: Any, what: str, wanted: str) -> list[Any]:
    """A copy that no callback can change. An endless iterator is refused."""
    if isinstance(values, (str, bytes, bytearray, dict)):
        raise refusal(what, wanted, values)
    if type(values) is list:
        items = values[: LIMIT_LIST + 1]
    else:
        try:
            iterator = iter(values)
        except TypeError as error:
            raise refusal(what, wanted, values) from error
        items = list(islice(iterator, LIMIT_LIST + 1))
    if len(items) > LIMIT_LIST:
        raise SamplingError(f"{what} may have at most {LIMIT_LIST} entries")
    return items


def as_bytes(text: object, what: str) -> bytes:
    if type(text) is bytes:
        return text
    if isinstance(text, (bytes, bytearray, memoryview)):
        return bytes(text)
    if not isinstance(text, str):
        raise refusal(what, "bytes or a str", text)
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise refusal(what, "text that UTF-8 can encode", text) from error


def as_texts(texts: Text | Iterable[Text], what: str) -> tuple[bytes, ...]:
    """One text stands for a list of one."""
    if isinstance(texts, (str, bytes, bytearray, memoryview)):
        return (as_bytes(texts, what),)
    each = f"each of the {what}"
    return tuple(as_bytes(text, each) for text in as_list(texts, what, "a list of strings"))


def as_name(name: str) -> bytes:
    """A C string. A name with a NUL or a lone surrogate stays unknown, and is not cut short."""
    return name.replace("\0", "\\0").encode(errors="backslashreplace")
