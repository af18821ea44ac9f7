"""Edits, logprobs, stages and kernels, as seen through the binding."""

import os
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pytest
from pytest import approx

import libsampling as ls


def after(output, n_vocab, **settings):
    sampler = ls.Sampler(n_vocab, **settings)
    for token in output:
        sampler.accept(token)
    return sampler


@pytest.mark.parametrize(
    ("setting", "token"), [({"presence_penalty": 1}, 0), ({"repetition_penalty": 2}, 1)]
)
def test_only_repetition_counts_the_prompt(setting, token):
    sampler = ls.Sampler(2, temperature=0, **setting)
    sampler.prompt([0, 0])
    assert sampler.next([2, 1.5]) == token


def test_repetition_applies_once():
    assert after([0, 0, 0], 2, temperature=0, repetition_penalty=2).next([4, 1.5]) == 0


def test_presence_and_frequency_add_up():
    sampler = after([0, 0, 0], 2, presence_penalty=0.5, frequency_penalty=0.25)
    assert sampler.explain([0, 0]).logits.tolist() == [-1.25, 0]
    assert [part.tolist() for part in sampler.candidates([0, 0], 5)] == [[1, 0], [0, -1.25]]


TAKING_AN_ID = {
    "logit_bias": lambda sampler, id: sampler.set(logit_bias={id: 1}),
    "stop_tokens": lambda sampler, id: sampler.set(stop_tokens=[id]),
    "end_tokens": lambda sampler, id: sampler.set(end_tokens=id),
    "banned_sequences": lambda sampler, id: sampler.set(banned_sequences=[[0, id]]),
    "prompt": lambda sampler, id: sampler.prompt([0, id]),
    "prompt array": lambda sampler, id: sampler.prompt(np.array([id])),
    "accept": lambda sampler, id: sampler.accept(id),
    "draft": lambda sampler, id: sampler.verify(np.zeros((1, 3), np.float32), [id]),
    "one-step bias": lambda sampler, id: sampler.next([0, 0, 0], bias={id: 1}),
    "ids": lambda sampler, id: sampler.next([0], ids=[id]),
    "score": lambda sampler, id: sampler.score([0, 0, 0], id),
    "named": lambda sampler, id: sampler.next([0, 0, 0], logprobs=ls.LogprobsOptions(named=[id])),
}


@pytest.mark.parametrize("call", TAKING_AN_ID.values(), ids=TAKING_AN_ID)
def test_an_id_outside_the_vocabulary_is_refused_and_never_wraps(call):
    sampler = ls.Sampler(3)
    before = sampler.save()
    for id in [-1, 3, 2**32 + 1, 1 - 2**32, 2**64 - 2**32 + 1, 2**64 + 1, 1.0, True, "1"]:
        with pytest.raises(ls.SamplingError):
            call(sampler, id)
    assert sampler.save() == before
    call(sampler, np.int64(1))


def test_mask_and_ban_can_leave_no_token():
    with pytest.raises(ls.SamplingError) as caught:
        ls.Sampler(3, banned_tokens=[2]).next([5, 1, 0], mask=[0b100])
    assert caught.value.status == ls.Status.NO_TOKEN_LEFT
    assert isinstance(caught.value, ValueError)


def test_a_nan_is_refused_and_nothing_moves():
    sampler = ls.Sampler(3)
    with pytest.raises(ls.SamplingError, match="NaN") as caught:
        sampler.next([0, np.nan, 0])
    assert (caught.value.status, sampler.n_output) == (ls.Status.NAN_LOGIT, 0)


@pytest.mark.parametrize(
    ("mode", "logprob"), [("raw", -0.4076), ("tempered", -0.1429), ("final", -0.1269)]
)
def test_logprob_modes(mode, logprob):
    sampler = ls.Sampler(3, temperature=0.5, top_k=2)
    result = sampler.score([2, 1, 0], 0, logprobs=ls.LogprobsOptions(mode=mode))
    assert result == (0, approx(logprob, abs=1e-4), 1, {}, {}, {}, None)


def test_top_logprobs_have_no_filler():
    options = ls.LogprobsOptions(top=3, mode="final", named=[2], entropy=True)
    result = ls.Sampler(3, top_k=1).next([2, 1, 0], logprobs=options)
    assert result == (0, 0, 1, {0: 0}, {2: -np.inf}, {2: 0}, 0)


def test_logprobs_are_in_rank_order_and_leave_the_token_alone():
    probs = np.array([0.2, 0.5, 0.3])
    sampler = ls.Sampler(3, seed=1)
    options = ls.LogprobsOptions(top=2**40, named=[0, 2], entropy=True)
    result = sampler.draw(np.log(probs), logprobs=options)
    assert result.token == sampler.draw(np.log(probs))
    assert list(result.top) == [1, 2, 0]
    assert result.named == approx({0: np.log(0.2), 2: np.log(0.3)}, rel=1e-5)
    assert result.named_ranks == {0: 3, 2: 2}
    assert result.entropy == approx(-(probs * np.log(probs)).sum(), rel=1e-5)


def test_distribution_and_explain():
    sampler = ls.Sampler(4, top_p=0.7, banned_tokens=[3])
    row = np.log([0.25, 0.6, 0.15, 0.5])
    ids, probs = sampler.distribution(row)
    assert (ids.tolist(), probs.tolist()) == ([1, 0], approx([0.7059, 0.2941], abs=1e-4))
    assert sampler.explain(row).cut_by.tolist() == ["", "", "top_p", "excluded"]
    assert sampler.n_output == 0


def test_draw_repeats_until_the_retry_changes():
    sampler, row = ls.Sampler(1000, seed=3), np.zeros(1000, np.float32)
    assert sampler.draw(row) == sampler.draw(row) == sampler.clone().next(row)
    assert len({sampler.draw(row, retry=retry) for retry in (0, 1, 2**32, 2**64 - 1)}) == 4


def test_a_listed_row_and_a_one_step_bias():
    sampler = ls.Sampler(100, temperature=0)
    assert sampler.draw([1, 2], ids=[70, 30]) == 30
    assert sampler.draw([1, 2], ids=[70, 30], bias={70: 1.5}) == 70
    with pytest.raises(ls.SamplingError, match="3 ids for 2 logits"):
        sampler.draw([1, 2], ids=[70, 30, 5])


BIAS_FORMS = {
    "dict": {1: 2.0, 3: -np.inf, 0: -1},
    "NumPy numbers": dict(zip(np.int32([1, 3, 0]), np.float32([2, -np.inf, -1]), strict=True)),
    "rare numbers": {np.uint8(1): np.float16(2), 3: -(10**400), 0: Fraction(-1)},
    "mapping": MappingProxyType({1: 2.0, 3: -1e300, 0: -1.0}),
    "pairs": ((1, 1.5), (3, -np.inf), [0, -1], (1, 0.5)),
    "arrays": (np.array([1, 3, 0]), np.array([2, -np.inf, -1])),
}


@pytest.mark.parametrize("bias", BIAS_FORMS.values(), ids=BIAS_FORMS)
def test_every_form_of_a_bias(bias):
    row = np.zeros(4, np.float32)
    for edited in (
        ls.Sampler(4).explain(row, bias=bias),
        ls.Sampler(4, logit_bias=bias).explain(row),
    ):
        assert edited.logits.tolist() == [-1, 2, 0, -np.inf]


def test_two_pairs_are_not_two_arrays():
    for pairs in ((1, 2), (3, 4)), [[1, 2], [3, 4]]:
        assert ls.Sampler(4, logit_bias=pairs).logit_bias == {1: 2, 3: 4}


@pytest.mark.parametrize(
    ("bias", "cause"),
    [
        ({True: 1.0}, "integer"),
        ({1.0: 1.0}, "integer"),
        ({2**32 + 1: 1.0}, "4294967297"),
        ({np.int64(-(2**32)): 1.0}, "-4294967296"),
        ({2**70: 1.0}, "in the vocabulary"),
        ({-1: 1.0}, "-1"),
        ({1: True}, "number"),
        ({1: "2"}, "number"),
        ({1: np.complex64(1)}, "number"),
        ({1: np.nan}, "NaN"),
        ((np.array([1, 2]), np.ones(3)), "2 ids for 3"),
        ((np.ones(2), np.array([1, 2])), "integer token ids"),
        (([1, 3], [2, 2]), "tuple of two arrays"),
        (([0, 1, 3], np.ones(3)), "tuple of two arrays"),
    ],
)
def test_a_bad_bias_is_refused(bias, cause):
    with pytest.raises(ls.SamplingError, match=cause):
        ls.Sampler(4).next(np.zeros(4), bias=bias)


def test_an_emptied_shard_has_no_candidates():
    sampler = ls.Sampler(100, banned_tokens=[30, 70])
    for logits, ids in ([1, 2], [70, 30]), ([np.nan], [-1]), ([], []):
        assert [part.tolist() for part in sampler.candidates(logits, 5, ids=ids)] == [[], []]
        with pytest.raises(ls.SamplingError) as caught:
            sampler.draw(logits, ids=ids)
        assert caught.value.status == ls.Status.NO_TOKEN_LEFT


def test_finish_reasons():
    assert after([1], 3, end_tokens=2).finish_reason() is None
    assert after([2], 3, end_tokens=2).finish_reason() == "end_token"
    assert after([2], 3, stop_tokens=[2]).finish_reason() == "stop_token"
    assert after([1], 3, max_tokens=1).finish_reason() == "length"
    stop = ls.StopMatcher("x")
    stop.feed(b"x")
    assert after([1], 3).finish_reason(stop) == "stop_string"


def test_the_thinking_budget_forces_the_end():
    sampler = after([1], 3, temperature=0, thinking_start=1, thinking_end=2, thinking_budget=1)
    assert sampler.is_thinking
    assert [sampler.next([5, 0, 0]) for _ in range(3)] == [0, 2, 0]
    assert not sampler.is_thinking


def test_kernels_agree_with_float64():
    row = np.random.default_rng(0).normal(0, 3, 5000).astype(np.float32)
    scaled = row.astype(np.float64) / 0.8
    total = np.logaddexp.reduce(scaled)
    order = np.argsort(-row, kind="stable")
    assert ls.argmax(row) == order[0]
    assert ls.log_sum_exp(row, 0.8) == approx(total, abs=1e-5)
    np.testing.assert_allclose(ls.log_softmax(row, 0.8), scaled - total, atol=1e-4)
    np.testing.assert_allclose(ls.softmax(row, 0.8), np.exp(scaled - total), 1e-5, 1e-12)
    ids, logits = ls.top_k(row, 10**9)
    assert (ids == order).all() and (logits == row[order]).all()
    n_kept = np.searchsorted(np.exp(scaled - total)[order].cumsum(), 0.9) + 1
    assert ls.top_p(row, 0.9, temperature=0.8)[0].tolist() == order[:n_kept].tolist()
    assert len(ls.top_k(row, 0)[0]) == 0


def test_softmax_keeps_the_shape_and_fills_out():
    row, out = np.zeros((1, 4), np.float32), np.empty(4, np.float32)
    assert ls.softmax(row).tolist() == [[0.25] * 4]
    assert ls.softmax(row, out=out) is out and out.tolist() == [0.25] * 4
    for bad in (row, np.empty(3, np.float32), np.empty(4), np.empty(8, np.float32)[::2], [0] * 4):
        with pytest.raises(ls.SamplingError, match="out"):
            ls.softmax(row, out=bad)


def test_every_kernel_set_gives_the_same_bits():
    row = np.random.default_rng(1).normal(0, 3, 5000).astype(np.float32)
    first, results = ls.kernel_set(), set()
    for name in ls.kernel_sets():
        ls.use_kernel_set(name)
        assert ls.kernel_set() == name
        results.add((ls.Sampler(5000, seed=1).next(row), ls.softmax(row).tobytes()))
    ls.use_kernel_set(first)
    assert len(results) == 1
    with pytest.raises(ls.SamplingError, match="'scalar'"):
        ls.use_kernel_set("mmx")


def test_the_environment_chooses_the_kernel_set(run_python):
    code = """
        try:
            print(ls.kernel_set())
        except ls.SamplingError as error:
            print(error)
    """
    assert run_python(code, os.environ | {"SAMPLING_ISA": "scalar"}) == "scalar"
    assert "SAMPLING_ISA" in run_python(code, os.environ | {"SAMPLING_ISA": "mmx"})
