"""Reads and writes settings by the kinds in the library's table."""

import difflib
from array import array
from collections.abc import Callable, Mapping
from itertools import chain, islice
from operator import methodcaller
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from . import _core
from ._arrays import as_bias, as_ids, as_pairs
from ._core import SamplingError
from ._values import (
    UINT64_MAX,
    Status,
    as_choice,
    as_flag,
    as_integer,
    as_list,
    as_name,
    as_real,
    as_token,
    refusal,
    with_status,
)

Writer: TypeAlias = Callable[[_core.Sampler], None]

# In the order of sampling_kind.
NUMBER_KINDS = ("real", "integer", "flag", "choice")
KINDS = (*NUMBER_KINDS, "uint64", "stages", "tokens", "bias", "sequences", "biased_sequences")


class SettingInfo(NamedTuple):
    """A row of the library's table. The three numbers are None where a kind has none."""

    number: int
    name: str
    aliases: tuple[str, ...]
    description: str
    kind: str
    choices: tuple[str, ...]
    minimum: float | None
    maximum: float | None
    default: float | None
    is_stage: bool


def _describe(number: int) -> SettingInfo:
    name, aliases, text, choices, *numbers, kind, is_stage = _core.describe_setting(number)
    low, high, default = numbers if KINDS[kind] in NUMBER_KINDS else (None, None, None)
    names, options = tuple(aliases.split()), tuple(choices.split())
    return SettingInfo(
        number, name, names, text, KINDS[kind], options, low, high, default, bool(is_stage)
    )


SETTINGS: tuple[SettingInfo, ...] = tuple(map(_describe, range(_core.N_SETTINGS)))
BY_NAME: dict[str, SettingInfo] = {
    name: info for info in SETTINGS for name in (info.name, *info.aliases)
}


def _hint(name: str) -> str:
    if name in ("stop", "stop_sequences", "stop_strings"):
        return "; give stop strings to a StopMatcher, or in a request or generation config"
    if name == "dry_sequence_breakers":
        return "; give breakers as text to set_dry_breakers_from_text"
    if name == "do_sample":
        return "; temperature=0 is greedy"
    close = difflib.get_close_matches(name, BY_NAME, 1)
    return f"; did you mean {close[0]}?" if close else ""


def find(name: object) -> SettingInfo:
    if not isinstance(name, str):
        raise refusal("a setting's name", "a str", name)
    if name in BY_NAME:
        return BY_NAME[name]
    number = _core.find_setting(as_name(name))
    if number is not None:
        return SETTINGS[number]
    message = f"{name[:100]!r} is not a setting{_hint(name[:100])}"
    raise with_status(SamplingError(message), Status.UNKNOWN_NAME)


def _is_one_token(value: Any) -> bool:
    return hasattr(value, "__index__") and getattr(value, "ndim", 0) == 0


def _as_tokens(value: Any, name: str) -> Any:
    return as_ids([as_token(value, name)] if _is_one_token(value) else value, name)


def _join(sequences: list[Any], name: str) -> tuple["array[int]", "array[int]"]:
    parts = [_as_tokens(sequence, name) for sequence in sequences]
    return array("i", chain.from_iterable(parts)), array("I", map(len, parts))


def _writer(info: SettingInfo, value: Any) -> Writer:
    """Converts the value once, since an iterator cannot be read twice."""
    name = info.name
    match info.kind:
        case "real" | "integer":
            return methodcaller("set_number", info.number, as_real(value, name))
        case "flag":
            return methodcaller("set_number", info.number, as_flag(value, name))
        case "choice":
            return methodcaller("set_number", info.number, as_choice(value, name, info.choices))
        case "uint64":
            return methodcaller("set_uint64", info.number, as_integer(value, name, 0, UINT64_MAX))
        case _:
            return methodcaller("set_list", info.number, *_flatten(info.kind, value, name))


def _flatten(kind: str, value: Any, name: str) -> tuple[Any, Any, Any]:
    """The ids, lengths and biases of a list setting."""
    match kind:
        case "stages":
            stages = as_list(value, name, "a list of stages")
            return array("i", [find(stage).number for stage in stages]), None, None
        case "tokens":
            return _as_tokens(value, name), None, None
        case "bias":
            ids, biases = as_bias(value, name)
            return ids, None, biases
        case "sequences":
            wanted = "a list with a list of token ids for each sequence"
            listed = as_list(value, name, wanted)
            # A flat list could be one phrase, or a sequence for each of its tokens.
            if any(map(_is_one_token, listed)):
                raise refusal(name, wanted, listed)
            return *_join(listed, name), None
        case _:
            sequences, biases = as_pairs(value, name)
            return *_join(list(sequences), name), biases


def _writers(settings: Mapping[str, Any]) -> list[Writer]:
    spellings: dict[int, str] = {}
    writers = []
    for name, value in settings.items():
        info = find(name)
        if spellings.setdefault(info.number, name) != name:
            raise SamplingError(f"{spellings[info.number]} and {name} are the same setting")
        writers.append(_writer(info, value))
    return writers


def write_first(handle: _core.Sampler, settings: Mapping[str, Any]) -> None:
    """For a new sampler. None leaves a default, but does not excuse a misspelt name."""
    given = {name: value for name, value in settings.items() if find(name) and value is not None}
    for write in _writers(given):
        write(handle)


def write_all(handle: _core.Sampler, settings: Mapping[str, Any]) -> None:
    """If one setting is refused, none changes."""
    writers = _writers(settings)
    for target in (handle.clone(), handle) if len(writers) > 1 else (handle,):
        for write in writers:
            write(target)


def _read_list(handle: _core.Sampler, info: SettingInfo) -> Any:
    id_bytes, length_bytes, bias_bytes = handle.get_list(info.number)
    ids, biases = array("i", id_bytes), array("f", bias_bytes)
    remaining = iter(ids)
    sequences = [tuple(islice(remaining, length)) for length in array("I", length_bytes)]
    match info.kind:
        case "stages":
            return tuple(SETTINGS[stage].name for stage in ids)
        case "tokens":
            return tuple(ids)
        case "bias":
            return MappingProxyType(dict(zip(ids, biases, strict=True)))
        case "sequences":
            return tuple(sequences)
        case _:
            return tuple(zip(sequences, biases, strict=True))


def read(handle: _core.Sampler, info: SettingInfo) -> Any:
    """Lists come back immutable, because a change to the copy would do nothing."""
    if info.kind == "uint64":
        return handle.get_uint64(info.number)
    if info.kind not in NUMBER_KINDS:
        return _read_list(handle, info)
    value = handle.get_number(info.number)
    if info.kind == "choice":
        return info.choices[int(value)]
    return {"real": float, "integer": int, "flag": bool}[info.kind](value)


def attribute(info: SettingInfo) -> property:
    return property(
        lambda sampler: read(sampler._handle, info),
        lambda sampler, value: _writer(info, value)(sampler._handle),
        doc=info.description,
    )
