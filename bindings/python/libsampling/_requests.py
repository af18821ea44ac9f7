"""Request bodies and generation_config.json. The library knows the names; this walks the dict."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from . import _core, _settings
from ._core import SamplingError
from ._sampler import Sampler
from ._setting_types import Settings
from ._steps import LOGPROBS_MODES, LogprobsOptions
from ._stop import StopMatcher
from ._values import UINT64_MAX, as_integer, as_list, as_name, as_real, refusal

if TYPE_CHECKING:
    from typing_extensions import Unpack


class GenerationConfig(Protocol):
    """transformers' class of that name."""

    def to_diff_dict(self) -> dict[str, Any]: ...


Config: TypeAlias = Mapping[str, Any] | str | os.PathLike[str] | GenerationConfig


class Request(NamedTuple):
    """What a body asks for."""

    sampler: Sampler
    stop: StopMatcher
    logprobs: LogprobsOptions | None
    rest: dict[str, Any]
    """The fields that are the host's, such as `messages` and `n`, nested as they were."""


def _as_event(value: Any) -> object:
    """The value as the extension takes it, or NotImplemented if JSON has nothing like it."""
    if value is None or isinstance(value, (bool, float, bytes)):
        return value
    if isinstance(value, int):
        return (value < 0, abs(value)) if abs(value) <= UINT64_MAX else as_real(value, "a number")
    if isinstance(value, str):
        return value.encode(errors="surrogatepass")
    if isinstance(value, (list, tuple)):
        return list
    return dict if isinstance(value, Mapping) else NotImplemented


def _send(reader: _core.Request, key: Any, value: Any, rest: dict[Any, Any] | None) -> None:
    """Sends a value and its members. `rest` takes what is the host's, and is None in a list."""
    name = None if rest is None else _as_key(key)
    plain = value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value
    event = _as_event(plain)
    if not reader.send(name, None if event is NotImplemented else event):
        assert rest is not None
        rest[key] = value
    elif event is NotImplemented:
        raise refusal(str(key), "a JSON value", value)
    elif event is list:
        for item in plain:
            _send(reader, key, item, None)
        reader.close()
    elif event is dict:
        inner = _send_members(reader, plain)
        reader.close()
        if inner and rest is not None:
            rest[key] = inner


def _as_key(key: Any) -> bytes:
    """A logit_bias that was written in Python has integers for keys."""
    if not isinstance(key, str):
        key = str(as_integer(key, "a key that is not a str", -UINT64_MAX, UINT64_MAX))
    return as_name(key)


def _send_members(reader: _core.Request, members: Mapping[Any, Any]) -> dict[str, Any]:
    rest: dict[str, Any] = {}
    for key, value in list(members.items()):
        _send(reader, key, value, rest)
    return rest


def _apply(sampler: Sampler, stop: StopMatcher, body: Any, what: str) -> Request:
    if not isinstance(body, Mapping):
        raise refusal(what, "a JSON object", body)
    reader = _core.Request.create(sampler._handle, stop._handle)
    rest = _send_members(reader, body)
    sampler_handle, stop_handle, n_top, mode = reader.finish()
    logprobs = None if n_top < 0 else LogprobsOptions(n_top, LOGPROBS_MODES[mode])
    return Request(sampler._twin(sampler_handle), stop._twin(stop_handle), logprobs, rest)


def _read_config(path: Path) -> Any:
    if path.is_dir():
        path /= "generation_config.json"
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise SamplingError(f"{path} is not JSON: {error}") from error


class Template:
    """A model's defaults and the host's locks, from which each request starts.

    `generation_config` is the model's generation_config.json: its path, its folder, its content or
    transformers' `model.generation_config`. The keyword arguments are set after it, and then the
    settings in `lock` are locked.
    """

    sampler: Sampler
    """A change to it, or to `stop`, reaches the requests that follow."""
    stop: StopMatcher
    rest: dict[str, Any]
    """The fields of the config that are the host's, such as `pad_token_id`."""

    def __init__(
        self,
        n_vocab: int,
        generation_config: Config | None = None,
        *,
        lock: str | Iterable[str] = (),
        **settings: "Unpack[Settings]",
    ) -> None:
        config: Any = {} if generation_config is None else generation_config
        if isinstance(config, (str, os.PathLike)):
            config = _read_config(Path(config))
        elif hasattr(config, "to_diff_dict"):
            config = config.to_diff_dict()
        defaults = _apply(Sampler(n_vocab), StopMatcher(), config, "a generation config")
        if defaults.logprobs is not None:
            raise SamplingError("only a request can ask for logprobs, not a generation config")
        _settings.write_first(defaults.sampler._handle, settings)
        names = [lock] if isinstance(lock, str) else as_list(lock, "lock", "a list of settings")
        defaults.sampler.lock(*names)
        self.sampler, self.stop, self.rest = defaults.sampler, defaults.stop, defaults.rest

    def apply(self, body: Mapping[str, Any]) -> Request:
        """Reads a parsed OpenAI, Anthropic, Gemini, Ollama, vLLM or llama-server body."""
        return _apply(self.sampler, self.stop, body, "a request's body")
