"""Our survivors and probabilities beside those of transformers' own processors, in its own order.

The two are compared after every stage. After a difference that has an excuse, transformers goes on
from our survivors, so an excuse covers one cut and all that follows is still checked.
"""

import copy
from collections import Counter
from functools import cache

import numpy as np
import pytest
from transformers_cases import make_case

import libsampling as ls

torch = pytest.importorskip("torch", reason="torch is missing: NOT compared with transformers")
transformers = pytest.importorskip("transformers", reason="NOT compared with transformers")

from libsampling._generation_settings import REPLACED, read_settings  # noqa: E402

N_CASES = 2100
ROUNDING = 1e-5  # the accuracy that the library promises at a cut
EPSILON = float(np.finfo(np.float32).eps)

TIES = "an exchange of equal logits"
AT_CUT = "rounding at a cut"
WHOLE_HISTORY = "transformers skips a sequence that spans the whole history"

# Where each of transformers' cuts keeps its setting.
PARAMETERS = {
    "top_h": "top_h",
    "top_k": None,
    "top_p": "top_p",
    "min_p": "min_p",
    "typical_p": "mass",
    "epsilon_cutoff": "epsilon",
    "eta_cutoff": "epsilon",
}


class Difference(AssertionError):
    pass


@cache
def any_model():
    sizes = {"n_embd": 4, "n_layer": 1, "n_head": 1, "n_positions": 4, "vocab_size": 4}
    config = transformers.GPT2Config(bos_token_id=0, eos_token_id=0, **sizes)
    return transformers.GPT2LMHeadModel(config)


def build_both(case):
    config = transformers.GenerationConfig(do_sample=True, pad_token_id=0, **case.options)
    any_model()._prepare_special_tokens(config, device="cpu")
    processors = any_model()._get_logits_processor(config, len(case.prompt), device="cpu")
    sampler = ls.Sampler(
        len(case.row), **read_settings(config, {}, len(case.row), len(case.prompt))
    )
    sampler.prompt(case.prompt)
    for token in case.output:
        sampler.accept(token)
    return processors, sampler


def run(processor, scores, history=()):
    return processor(torch.tensor([history]), torch.from_numpy(scores)[None])[0].numpy()


def their_edit(processor, scores, history, excuses):
    edited = run(processor, scores, history)
    if isinstance(processor, transformers.SequenceBiasLogitsProcessor):
        # In 5.17 its length check is off by one. A first token that no sequence has gets past it.
        mended = run(processor, scores, [-1, *history])
        if not np.array_equal(mended, edited):
            excuses.add(WHOLE_HISTORY)
        return mended
    return edited


def survivors_if_nudged(processor, exact, factor):
    nudged, parameter = copy.copy(processor), PARAMETERS[REPLACED[type(processor)]]
    if parameter:
        setattr(nudged, parameter, getattr(processor, parameter) * factor)
    return run(nudged, exact) > -np.inf


def excuse_cut(processor, exact, ours, theirs):
    """`exact` has the scaled logits that went into the cut, in float64."""
    alive = exact > -np.inf
    _, groups = np.unique(exact[alive], return_inverse=True)

    def count_by_logit(kept):
        return np.bincount(groups, kept[alive])

    counts = count_by_logit(ours)
    if np.array_equal(counts, count_by_logit(theirs)):
        return TIES
    # Ours must lie between what transformers keeps in float64 with its setting a hair either way.
    factors = (1 - ROUNDING, 1 + ROUNDING)
    bounds = [count_by_logit(survivors_if_nudged(processor, exact, factor)) for factor in factors]
    if np.all((np.minimum(*bounds) <= counts) & (counts <= np.maximum(*bounds))):
        return AT_CUT
    raise Difference(f"{type(processor).__name__} keeps {theirs.sum()}, and we keep {ours.sum()}")


def check_edits(ours, theirs, case):
    # Several biases of one token may be added in another order.
    slack = 0
    if "sequence_bias" in case.options:
        slack = 4 * EPSILON * (np.abs(np.nan_to_num(case.row, neginf=0)) + 20)
    wrong = np.flatnonzero(~np.isclose(ours, theirs, rtol=0, atol=slack))
    if len(wrong):
        raise Difference(f"edits give {ours[wrong]} for {theirs[wrong]} at {wrong}")


def check_probabilities(sampler, row, scores):
    ids, probs = sampler.distribution(row)
    if not np.array_equal(np.sort(ids), np.flatnonzero(scores > -np.inf)):
        raise Difference("the distribution has other tokens")
    expected = torch.from_numpy(scores[ids]).double().softmax(0).numpy()
    # transformers rounds each logit to float32 after dividing it by the temperature.
    tolerance = ROUNDING + 2 * EPSILON * np.abs(scores[ids]).max()
    if not np.allclose(probs, expected, rtol=tolerance, atol=1e-12):
        raise Difference(f"probabilities differ by up to {np.abs(probs - expected).max()}")


def compare(case, spoil=None):
    """Returns the excuses needed and the settings that had an effect, or raises a Difference."""
    processors, sampler = build_both(case)
    if spoil:
        spoil(sampler)
    edited, cut_by, _ = sampler.explain(case.row)
    excuses, effective = set(), set()
    named = [(REPLACED[type(processor)], processor) for processor in processors]
    n_edits = sum(name not in (*PARAMETERS, "temperature") for name, _ in named)

    scores = case.row
    for name, processor in named[:n_edits]:
        before, scores = scores, their_edit(processor, scores, case.prompt + case.output, excuses)
        if not np.array_equal(before, scores):
            effective.add(name)
    check_edits(edited, scores, case)

    scores, exact = edited, edited.astype(np.float64)
    for name, processor in named[n_edits:]:
        result = run(processor, scores)
        if not np.array_equal(result, scores):
            effective.add(name)
        if name == "temperature":
            scores, exact = result, run(processor, exact)
            continue
        ours, theirs = (scores > -np.inf) & (cut_by != name), result > -np.inf
        if not np.array_equal(ours, theirs):
            excuses.add(excuse_cut(processor, exact, ours, theirs))
        scores, exact = np.where(ours, scores, -np.inf), np.where(ours, exact, -np.inf)
    check_probabilities(sampler, case.row, scores)
    return excuses, effective


def test_same_survivors_and_probabilities(capsys):
    excused, effective, differences = Counter(), Counter(), []
    n_real = n_plain = 0
    for seed in range(N_CASES):
        case = make_case(seed)
        try:
            excuses, settings = compare(case)
        except Difference as difference:
            differences.append(f"seed {seed}: {difference}; {case.options}")
            continue
        excused.update(excuses)
        effective.update(settings)
        n_real += case.is_real
        n_plain += not excuses
    with capsys.disabled():
        print(f"\ntransformers {transformers.__version__}: {N_CASES} cases, {n_real} on real rows")
        print(f"{n_plain:6} agree outright\n{len(differences):6} differ")
        for excuse in TIES, AT_CUT, WHOLE_HISTORY:
            print(f"{excused[excuse]:6} excused: {excuse}")
    assert not differences, "\n".join(differences[:10])
    assert min(effective[name] for name in REPLACED.values()) >= 100, effective
    assert excused[AT_CUT] <= N_CASES // 50


def scaled(name, factor):
    return lambda sampler: sampler.set(name, sampler.get(name) * factor)


def one_more(name):
    return lambda sampler: sampler.set(name, sampler.get(name) + 1)


def first_dropped(name):
    return lambda sampler: sampler.set(name, sampler.get(name)[1:])


FAULTS = {
    "temperature": scaled("temperature", 1.001),
    "top_h": scaled("top_h", 0.999),
    "top_k": one_more("top_k"),
    "top_p": scaled("top_p", 0.999),
    "min_p": scaled("min_p", 0.999),
    "typical_p": scaled("typical_p", 0.999),
    "epsilon_cutoff": scaled("epsilon_cutoff", 0.999),
    "eta_cutoff": scaled("eta_cutoff", 0.999),
    "repetition_penalty": scaled("repetition_penalty", 1.001),
    "no_repeat_ngram_size": one_more("no_repeat_ngram_size"),
    "bad_words_ids": first_dropped("banned_sequences"),
    "sequence_bias": first_dropped("sequence_bias"),
    "suppress_tokens": first_dropped("banned_tokens"),
    "min_new_tokens": one_more("min_tokens"),
    "top_k ties": lambda sampler: sampler.set(keep_ties=False),
    "top_p first": lambda sampler: sampler.set(order=["top_p"]),
    "top_h last": lambda sampler: sampler.set(dialect="native", keep_ties=True),
    "repetition_penalty scope": lambda sampler: sampler.set(repetition_counts_prompt=False),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_setting_that_is_slightly_off_is_caught(fault):
    with pytest.raises(Difference):
        for case in map(make_case, range(N_CASES)):
            if fault.split()[0] in case.options:
                compare(case, FAULTS[fault])
