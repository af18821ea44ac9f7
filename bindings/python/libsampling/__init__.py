"""Turns a language model's logits into the next token.

>>> sampler = Sampler(3, temperature=0.8, top_k=1)
>>> sampler.next([0.5, 2.0, -1.0])
1
"""

from typing import TYPE_CHECKING

from . import _core
from ._batch import Batch, next_batch
from ._core import SamplingError
from ._kernels import (
    argmax,
    kernel_set,
    kernel_sets,
    log_softmax,
    log_sum_exp,
    softmax,
    top_k,
    top_p,
    use_kernel_set,
)
from ._requests import Request, Template
from ._sampler import Explanation, FinishReason, Sampler
from ._setting_types import Settings
from ._settings import SETTINGS, SettingInfo
from ._steps import Logprobs, LogprobsOptions
from ._stop import StopMatcher
from ._values import Status

__version__ = _core.VERSION

# Without `generate`, so that `import *` needs no torch.
__all__ = [
    "SETTINGS",
    "Batch",
    "Explanation",
    "FinishReason",
    "Logprobs",
    "LogprobsOptions",
    "Request",
    "Sampler",
    "SamplingError",
    "SettingInfo",
    "Settings",
    "Status",
    "StopMatcher",
    "Template",
    "argmax",
    "kernel_set",
    "kernel_sets",
    "log_softmax",
    "log_sum_exp",
    "next_batch",
    "softmax",
    "top_k",
    "top_p",
    "use_kernel_set",
]

if TYPE_CHECKING:
    from .generation import generate as generate
else:

    def __getattr__(name: str) -> object:
        if name != "generate":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .generation import generate

        return generate
