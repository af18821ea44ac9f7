"""Batches, speculative decoding, state and stop strings."""

import copy
import pickle

import numpy as np
import pytest

import libsampling as ls

ROWS = np.random.default_rng(0).normal(0, 2, (50, 200)).astype(np.float32)
RECIPES = [{"temperature": 0}, {"top_k": 5}, {"top_p": 0.9}, {"min_p": 0.1}, {"mirostat": 2}]


def samplers():
    return [ls.Sampler(200, seed=i, **RECIPES[i % len(RECIPES)]) for i in range(len(ROWS))]


@pytest.mark.parametrize("threads", [1, 2, 1000])
def test_a_batch_draws_what_each_sampler_would(threads):
    masks = [None if i % 2 else np.full(7, 0x55555555, np.int32) for i in range(len(ROWS))]
    biases = [{2: i} if i % 3 else None for i in range(len(ROWS))]
    together, alone = samplers(), samplers()
    batch = ls.next_batch(together, ROWS, masks, biases=biases, logprobs=2, threads=threads)
    assert batch.errors == {}
    for i, sampler in enumerate(alone):
        expected = sampler.next(ROWS[i], masks[i], bias=biases[i], logprobs=2)
        assert (batch.tokens[i], batch.logprobs[i]) == (expected.token, expected)
        assert together[i].save() == sampler.save()


def test_every_layout_of_a_matrix():
    expected = ls.next_batch(samplers(), ROWS).tokens.tolist()
    apart, backwards = np.stack([ROWS, ROWS], axis=1)[:, -1], ROWS[::-1].copy()[::-1]
    for rows in apart, backwards, np.asfortranarray(ROWS), ROWS[:, None], ROWS[None], list(ROWS):
        assert ls.next_batch(samplers(), rows, threads=2).tokens.tolist() == expected
    repeated = ls.next_batch(samplers(), np.broadcast_to(ROWS[0], ROWS.shape)).tokens
    assert repeated.tolist() == [sampler.next(ROWS[0]) for sampler in samplers()]
    assert ls.next_batch([], ROWS[:0]).tokens.size == ls.next_batch([], []).tokens.size == 0


def test_a_batch_of_tensors_and_of_listed_rows(torch):
    rows, masks = torch.tensor(ROWS).bfloat16(), torch.full((50, 7), 0x0F0F, dtype=torch.int32)
    tokens = ls.next_batch(samplers(), rows, masks).tokens.tolist()
    assert tokens == list(map(ls.Sampler.next, samplers(), rows, masks))
    assert tokens == ls.next_batch(samplers(), list(rows), list(masks)).tokens.tolist()
    top = torch.tensor(ROWS).topk(5)
    listed = ls.next_batch(samplers(), top.values, ids=top.indices)
    assert listed.tokens[1::5].tolist() == ls.next_batch(samplers(), ROWS).tokens[1::5].tolist()


def test_listed_rows_may_differ_in_length():
    ids = [range(i, 2 * i + 1) for i in range(len(ROWS))]
    rows = [row[listed] for row, listed in zip(ROWS, ids, strict=True)]
    expected = [s.next(row, ids=own) for s, row, own in zip(samplers(), rows, ids, strict=True)]
    assert ls.next_batch(samplers(), rows, ids=ids).tokens.tolist() == expected
    padded = np.full(ROWS.shape, -1)
    for row, listed in zip(padded, ids, strict=True):
        row[listed] = listed
    logits = np.where(padded < 0, np.nan, ROWS)
    assert ls.next_batch(samplers(), logits, ids=padded).tokens.tolist() == expected

    greedy = ls.Sampler(9, temperature=0)
    assert greedy.verify([[-1], [-3, -2, -4]], [7], ids=[[7], [1, 2, 3]]) == [7, 2]
    tokens, errors, _ = ls.next_batch([greedy, greedy.clone()], [[], [1]], ids=[[], [4]])
    assert (tokens.tolist(), errors[0].status) == ([-1, 4], ls.Status.NO_TOKEN_LEFT)
    for listed, cause in ([[7], [1]], "1 ids for 2"), ([[7], None], "one length"):
        with pytest.raises(ls.SamplingError, match=cause):
            greedy.verify([[0], [0, 0]], [7], ids=listed)


def test_a_bad_row_fails_alone():
    rows, batch_samplers = ROWS.copy(), samplers()
    rows[3, 7] = np.nan
    wanted = [0 if i in (3, 4) else None for i in range(len(rows))]
    tokens, errors, logprobs = ls.next_batch(batch_samplers, rows, logprobs=wanted, threads=2)
    assert (list(errors), list(logprobs), np.flatnonzero(tokens < 0).tolist()) == ([3], [4], [3])
    assert pickle.loads(pickle.dumps(errors[3])).status == ls.Status.NAN_LOGIT
    assert [sampler.n_output for sampler in batch_samplers[2:5]] == [1, 0, 1]


def test_a_malformed_batch_moves_no_sampler():
    first, second = samplers()[:2]
    for arguments, options, cause in [
        ([first, first], {"threads": 2}, "rows 0 and 1 have the same sampler"),
        ([first], {}, "1 samplers for 2 rows"),
        ([first, None], {}, "Sampler"),
        ([first, second], {"masks": [None]}, "2 rows, not 1"),
        ([first, second], {"threads": 0}, "threads"),
    ]:
        with pytest.raises(ls.SamplingError, match=cause):
            ls.next_batch(arguments, ROWS[:2], **options)
    assert first.n_output == second.n_output == 0


def test_verify_applies_settings_at_each_position():
    sampler = ls.Sampler(3, temperature=0, frequency_penalty=1)
    assert sampler.verify([[3, 2.5, 0]] * 3, [0, 0]) == [0, 1]
    assert sampler.history()[1].tolist() == [0, 1]
    ending = ls.Sampler(7, temperature=0, end_tokens=5)
    assert ending.verify(np.eye(7)[[4, 5, 6, 0]], [4, 5, 6]) == [4, 5]


def test_verify_with_masks_and_logprobs_equals_plain_decoding():
    masks = np.random.default_rng(1).integers(1, 2**31, (4, 7), np.int32)
    plain = ls.Sampler(200, seed=9, repetition_penalty=1.3)
    speculative = plain.clone()
    expected = [plain.next(row, mask, logprobs=3) for row, mask in zip(ROWS, masks, strict=False)]
    draft = [result.token for result in expected[:3]]
    assert speculative.verify(ROWS[None, :4], draft, masks=masks, logprobs=3) == expected


def test_dense_and_sparse_draft_probabilities_follow_the_target():
    target, proposal = np.log([[0.5, 0.3, 0.2]]), np.array([0.1, 0.2, 0.7])
    forms = [
        [proposal],
        proposal[None],
        [([2, 0, 1], [0.7, 0.1, 0.2])],
        [dict(enumerate(proposal))],
    ]
    tokens, accepted = [], 0
    for seed in range(2000):
        draft = [ls.Sampler(3, seed=seed).next(np.log(proposal))]
        (token,) = {ls.Sampler(3, seed=seed).verify(target, draft, form)[0] for form in forms}
        tokens.append(token)
        accepted += token == draft[0]
    assert np.bincount(tokens) / 2000 == pytest.approx([0.5, 0.3, 0.2], abs=0.04)
    assert accepted / 2000 == pytest.approx(0.5, abs=0.04)


def test_sparse_draft_probabilities_may_differ_in_length():
    sparse = [([0], [1.0]), ([2, 1], [0.5, 0.5])]
    assert ls.Sampler(3, temperature=0).verify(np.eye(3), [0, 1], sparse) == [0, 1, 2]
    assert ls.Sampler(3, temperature=0).verify(np.eye(3)[2:], [], []) == [2]


@pytest.mark.parametrize(
    ("probs", "cause"),
    [
        (np.full((2, 3), 1 / 3), "1 rows, not 2"),
        (np.full((1, 2), 0.5), "2 probabilities"),
        (np.zeros((1, 0)), "probabilities"),
        ([([0, 1], [1.0])], "2 ids for 1"),
        ([[0.1, 0.1, 0.1]], "add up"),
        ([{}], "add up"),
    ],
)
def test_bad_draft_probabilities(probs, cause):
    with pytest.raises(ls.SamplingError, match=cause):
        ls.Sampler(3).verify(np.zeros((1, 3)), [0], probs)


class NamedSampler(ls.Sampler):
    __slots__ = ("__dict__", "in_slot")

    def __init__(self, name):
        super().__init__(200, seed=1, mirostat=2, presence_penalty=1)
        self.name = self.in_slot = name


COPIERS = {
    "clone": lambda original: original.clone(),
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda original: pickle.loads(pickle.dumps(original)),
    "pickle 0": lambda original: pickle.loads(pickle.dumps(original, 0)),
}


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_a_copy_continues_like_its_original(copier):
    sampler, stop = NamedSampler("a"), ls.StopMatcher("xy")
    sampler.next(ROWS[0])
    stop.feed(b"x")
    twin, twin_stop = copier(sampler), copier(stop)
    assert (type(twin), twin.name, twin.in_slot) == (NamedSampler, "a", "a")
    assert list(map(twin.next, ROWS)) == list(map(sampler.next, ROWS))
    twin_stop.feed(b"y")
    assert (twin_stop.matched, stop.matched) == (0, None)


def test_fork_rollback_and_reset():
    sampler = ls.Sampler(200, seed=1, presence_penalty=1)
    fork, tokens = sampler.fork(1), list(map(sampler.next, ROWS))
    assert list(map(fork.next, ROWS)) != tokens
    sampler.rollback(10)
    assert list(map(sampler.next, ROWS[40:])) == tokens[40:]
    for count in -1, 51, 2**64:
        with pytest.raises(ls.SamplingError):
            sampler.rollback(count)
    sampler.reset()
    assert list(map(sampler.next, ROWS)) == tokens


def test_forks_of_forks_have_streams_of_their_own():
    root = ls.Sampler(200, seed=1)
    family = [root, root.fork(branch=0), root.fork(1), root.fork(1).fork(1), root.fork(0).fork(1)]
    assert len({member.stream for member in family}) == len(family)
    assert root.fork(1).save() == family[2].save()


def test_load_refuses_damaged_bytes():
    sampler, stop = ls.Sampler(4, top_k=2).save(), ls.StopMatcher("x").save()
    assert ls.Sampler.load(memoryview(sampler)).top_k == 2
    assert ls.StopMatcher.load(bytearray(stop)).strings == (b"x",)
    for cls, saved in (ls.Sampler, sampler[:-1]), (ls.Sampler, stop), (ls.StopMatcher, b""):
        with pytest.raises(ls.SamplingError) as caught:
            cls.load(saved)
        assert caught.value.status == ls.Status.DAMAGED_STATE


def test_a_stop_is_hidden_and_located():
    stop = ls.StopMatcher(["never", "\nQ:"])
    assert [stop.feed(piece) for piece in (b"ok", b"\n", "Q", b": x")] == [b"ok", b"", b"", b""]
    assert (stop.matched, stop.match_token, stop.match_byte) == (1, 3, 2)
    assert (stop.fed_tokens, stop.released_tokens) == (4, 1)
    stop.rollback(1)
    assert (stop.matched, stop.flush()) == (None, b"\nQ")


def test_stop_options():
    assert ls.StopMatcher("b", include_stop=True).feed(b"abc") == b"ab"
    assert ls.StopMatcher("b", min_tokens=1).feed(b"abc") == b"abc"
    stop = ls.StopMatcher(b"\0")
    stop.paused = True
    assert [stop.feed(b"\0\xe2\x82"), stop.feed(b"\xac")] == [b"\0", "\u20ac".encode()]


@pytest.mark.parametrize("strings", [[""], [1], 1, None, ["\ud800"]])
def test_bad_stop_strings(strings):
    with pytest.raises(ls.SamplingError, match="stop string"):
        ls.StopMatcher(strings)
