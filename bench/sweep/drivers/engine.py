"""The functions of ../driver.h, and the loop that times a turn."""

import ctypes
import time
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike, NDArray

Call = Callable[[], Any]

library = ctypes.CDLL("libsweep_driver.so")
library.sweep_number.restype = ctypes.c_double
library.sweep_array.restype = ctypes.c_void_p
library.sweep_record.argtypes = [ctypes.c_double, ctypes.c_size_t]


def number(name: str) -> float:
    return float(library.sweep_number(name.encode()))


def array(name: str, dtype: DTypeLike = np.int32) -> NDArray[Any]:
    size = ctypes.c_size_t()
    address = library.sweep_array(name.encode(), ctypes.byref(size))
    memory = (ctypes.c_char * size.value).from_address(address) if size.value else b""
    return np.frombuffer(memoryview(memory), np.dtype(dtype))


def words(name: str) -> list[str]:
    return [word for word in array(name, np.uint8).tobytes().decode().split(",") if word]


def row() -> NDArray[Any]:
    return array("row", (np.float32, np.float16, ml_dtypes.bfloat16)[int(number("dtype"))])


def time_rounds(prepare: Callable[[], Call], finish: Callable[[Any], int] = lambda _: 1) -> None:
    """`prepare` gives each round's call, and `finish` turns its result into a count of tokens."""
    while library.sweep_next_round():
        call = prepare()
        start = time.perf_counter_ns()
        result = call()
        microseconds = (time.perf_counter_ns() - start) / 1e3
        library.sweep_record(microseconds, finish(result))
