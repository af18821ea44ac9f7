"""Settings follow the library's table."""

import re
import typing
from pathlib import Path

import numpy as np
import pytest

import libsampling as ls
from libsampling import _setting_types, _settings, _stop

ROOT = Path(__file__).parents[3]
SPELLINGS = {name: info for info in ls.SETTINGS for name in (info.name, *info.aliases)}
EXAMPLES = {
    "uint64": 2**64 - 1,
    "tokens": (1, 2),
    "bias": {1: 0.5, 2: -np.inf},
    "sequences": ((1, 2), (3,)),
    "biased_sequences": (((1, 2), 0.5),),
}


def example(info):
    if info.kind == "choice":
        return info.choices[-1]
    if info.kind == "flag":
        return not info.default
    if info.kind == "stages":
        return ls.Sampler(1).order[::-1]
    if info.kind in EXAMPLES:
        return EXAMPLES[info.kind]
    return info.maximum if info.maximum != info.default else info.minimum


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_setting_is_a_keyword_an_attribute_and_a_name(name):
    info = SPELLINGS[name]
    value = example(info)
    assigned, named = ls.Sampler(4), ls.Sampler(4)
    assert assigned.get(name) != value
    setattr(assigned, name, value)
    named.set(name, value)
    for sampler in ls.Sampler(4, **{name: value}), assigned, named:
        assert getattr(sampler, name) == sampler.get(info.name) == value


def test_the_types_match_the_table():
    keywords = typing.get_type_hints(ls.Settings)
    attributes = typing.get_type_hints(_setting_types.SettingAttributes)
    assert list(keywords) == list(attributes) == list(SPELLINGS)
    by_kind = {}
    for name, info in SPELLINGS.items():
        types = keywords[name], attributes[name]
        assert by_kind.setdefault(info.kind, types) == types, name
        if isinstance(attributes[name], type):
            assert type(ls.Sampler(1).get(name)) is attributes[name]


def test_copied_enums_match_the_header():
    header = (ROOT / "include/sampling/sampling.h").read_text()

    def members(enum, prefix):
        body = re.search(rf"enum {enum} {{(.*?)}}", header, re.DOTALL)[1]
        return {name: int(value) for name, value in re.findall(prefix + r"(\w+) = (\d+)", body)}

    def numbered(names):
        return {name.upper(): number for number, name in enumerate(names)}

    assert members("sampling_status", "SAMPLING_") == {"OK": 0, **ls.Status.__members__}
    assert members("sampling_kind", "SAMPLING_KIND_") == numbered(_settings.KINDS)
    modes = members("sampling_logprobs_mode", "SAMPLING_LOGPROBS_")
    assert modes == numbered(ls._steps.LOGPROBS_MODES)
    for name, number in members("sampling_stop_field", "SAMPLING_STOP_FIELD_").items():
        assert getattr(_stop, name) == number


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"temperature": -1}, "temperature must be a number from 0"),
        ({"temperature": np.nan}, "temperature"),
        ({"temperature": 10**400}, "temperature"),
        ({"temperature": "0.5"}, "temperature"),
        ({"temperature": np.complex64(1j)}, "temperature"),
        ({"temperature": None}, "temperature"),
        ({"top_k": 1.5}, "top_k must be a whole number"),
        ({"top_k": 2**32 + 1}, "top_k"),
        ({"seed": -1}, "seed"),
        ({"seed": 2**64}, "seed"),
        ({"ignore_eos": "no"}, "ignore_eos"),
        ({"dialect": "keras"}, "'llama.cpp'"),
        ({"order": ["seed"]}, "seed is not a stage"),
        ({"logit_bias": [1, 2]}, "logit_bias"),
        ({"banned_sequences": [1, 2]}, "banned_sequences .* for each sequence"),
        ({"dry_breakers": np.array([1, 2])}, "dry_breakers .* for each sequence"),
        ({"dry_sequence_breakers": ["\n"]}, "set_dry_breakers_from_text"),
        ({"temprature": 1}, "did you mean temperature"),
        ({"stop": ["\n"]}, "StopMatcher"),
        ({"do_sample": False}, "temperature=0 is greedy"),
        ({"temperature\0x": 1}, "not a setting"),
        ({"temp": 0.5, "temperature": 0.6}, "the same setting"),
        ({"top_k": 2, "top_p": 2}, "top_p"),
    ],
)
def test_a_bad_setting_is_refused_by_name_and_the_old_ones_stay(settings, cause):
    sampler = ls.Sampler(4)
    before = sampler.save()
    with pytest.raises(ls.SamplingError, match=cause):
        sampler.set(**settings)
    assert sampler.save() == before


@pytest.mark.parametrize("n_vocab", [0, -1, 2**24 + 1, 2**64 + 4, 4.0, None])
def test_a_bad_vocabulary_size(n_vocab):
    with pytest.raises(ls.SamplingError, match="n_vocab"):
        ls.Sampler(n_vocab)


def test_none_leaves_the_default_and_a_misspelling_is_noticed():
    assert ls.Sampler(4, seed=None).seed != ls.Sampler(4, seed=None).seed
    with pytest.raises(ls.SamplingError, match="not a setting"):
        ls.Sampler(4, sede=None)
    with pytest.raises(AttributeError):
        ls.Sampler(4).temprature = 1


def test_lists_can_be_replaced_and_emptied_but_not_edited_in_place():
    sampler = ls.Sampler(4)
    sampler.set(logit_bias=[(1, 1), (1, 2)], banned_sequences=iter([iter([1, 2])]))
    assert (sampler.logit_bias, sampler.banned_sequences) == ({1: 3}, ((1, 2),))
    with pytest.raises(TypeError):
        sampler.logit_bias[2] = 1
    sampler.set(logit_bias={}, banned_sequences=[], sequence_bias={}, end_tokens=[])
    assert (sampler.logit_bias, sampler.banned_sequences) == ({}, ())


def test_a_lock_takes_only_its_own_value():
    sampler = ls.Sampler(4, top_k=2)
    sampler.lock("top_k", temperature=0.6)
    sampler.set(temperature=np.float32(0.6), top_k=2)
    for name in "top_k", "temperature":
        with pytest.raises(ls.SamplingError, match=f"{name} is locked") as caught:
            sampler.clone().set(name, 1)
        assert caught.value.status == ls.Status.LOCKED


def test_dry_breakers_from_text():
    sampler = ls.Sampler(4)
    sampler.set_dry_breakers_from_text(["a", b"x\n", "b<", ">"], ["\n", "<>"])
    assert set(sampler.dry_breakers) == {(1,), (2, 3)}
    with pytest.raises(ls.SamplingError, match="4"):
        sampler.set_dry_breakers_from_text(["a"] * 5)


def test_the_manual_runs():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    for block in blocks:
        if "transformers" not in block:
            exec(block, names)
    assert names["errors"] == {}
