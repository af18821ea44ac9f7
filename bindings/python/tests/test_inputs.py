"""Arrays, tensors and lists: what is read in place, what is converted and what is refused."""

import tracemalloc

import numpy as np
import pytest

import libsampling as ls

# Whole numbers this small are the same in every float type.
ROW = np.random.default_rng(0).integers(-8, 8, 100).astype(np.float32)


class OnlyDLPack:
    def __init__(self, values, device=(1, 0)):
        self.values, self.device = values, device

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device


def misaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1)


def tokens_from(logits, mask=None):
    sampler = ls.Sampler(100, seed=5, temperature=4)
    return [sampler.next(logits, mask) for _ in range(20)]


def peak_bytes(call):
    call()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


FORMS = {
    "float16": ROW.astype(np.float16),
    "float64": ROW.astype(np.float64),
    "longdouble": ROW.astype(np.longdouble),
    "swapped": ROW.astype(ROW.dtype.newbyteorder()),
    "swapped float16": ROW.astype(np.dtype(np.float16).newbyteorder()),
    "strided": np.repeat(ROW, 2)[::2],
    "reversed": ROW[::-1].copy()[::-1],
    "misaligned": misaligned(ROW),
    "batch of one": ROW[None],
    "padded": np.append(ROW, np.float32([np.nan, 99])),
    "list": ROW.tolist(),
    "list of ints": [int(logit) for logit in ROW],
    "memoryview": memoryview(ROW),
    "DLPack": OnlyDLPack(ROW),
    "nothing masked": np.ma.masked_invalid(ROW),
}


@pytest.mark.parametrize("logits", FORMS.values(), ids=FORMS)
def test_every_form_of_a_row_gives_the_same_tokens(logits):
    assert tokens_from(logits) == tokens_from(ROW)


def test_bfloat16_from_ml_dtypes():
    ml_dtypes = pytest.importorskip("ml_dtypes")
    assert tokens_from(ROW.astype(ml_dtypes.bfloat16)) == tokens_from(ROW)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "float64"])
def test_tensors_give_the_same_tokens(torch, dtype):
    row = torch.tensor(ROW).to(getattr(torch, dtype))
    with_grad = row.clone().requires_grad_()
    for logits in row, row[None], row.repeat_interleave(2)[::2], with_grad, with_grad * 1:
        assert tokens_from(logits) == tokens_from(ROW)
    with torch.inference_mode():
        assert tokens_from(row * 1) == tokens_from(torch.nn.Parameter(row)) == tokens_from(ROW)


def test_arrays_are_not_copied():
    sampler = ls.Sampler(100_000)
    for dtype in np.float32, np.float16:
        rows = np.zeros((2, 3, 100_000), dtype)
        assert peak_bytes(lambda rows=rows: sampler.draw(rows[:1, -1])) < 10_000
        assert peak_bytes(lambda rows=rows: sampler.verify(rows[:, -1], [0])) < 10_000
    assert peak_bytes(lambda: sampler.draw(np.broadcast_to(0.0, 100_000))) > 400_000


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_tensors_are_not_copied(torch, dtype):
    logits = torch.zeros((1, 100), dtype=getattr(torch, dtype), requires_grad=True)
    assert ls._arrays.as_row(logits).ctypes.data == logits.data_ptr()


@pytest.mark.parametrize(
    ("logits", "cause"),
    [
        (np.zeros(100, np.int64), "int64"),
        (np.zeros(100, np.uint16), "uint16"),
        (np.zeros(100, np.complex64), "complex64"),
        (np.zeros((2, 100), np.float32), r"\(2, 100\)"),
        (np.zeros((100, 1), np.float32), r"\(100, 1\)"),
        (np.float32(1), "shape"),
        (np.zeros(99, np.float32), "99 logits"),
        ([], "0 logits"),
        ([[1.0], [1.0, 2.0]], "cannot be read"),
        (["1"] * 100, "floating-point"),
        (None, "not None"),
        (b"\0" * 400, "not b'"),
        (OnlyDLPack(ROW, device=(2, 0)), "CPU"),
        (np.ma.masked_greater(ROW, 0), "masked entries"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(logits, cause):
    with pytest.raises(ls.SamplingError, match=cause):
        ls.Sampler(100).next(logits)


def test_a_bad_tensor_is_refused_with_its_cause(torch):
    for logits, cause in [
        (torch.zeros(100, device="meta"), "CPU, not on meta"),
        (torch.zeros(100, dtype=torch.int64), "int64"),
        (torch.zeros(100, dtype=torch.uint16), "uint16"),
        (torch.zeros(100, dtype=torch.float8_e5m2), "Float8"),
        (torch.zeros(100).to_sparse(), "(?i)sparse"),
        (torch.zeros(2, 100), "shape"),
    ]:
        with pytest.raises(ls.SamplingError, match=cause):
            ls.Sampler(100).next(logits)


def test_a_tensor_whose_storage_was_freed_is_refused(torch):
    logits = torch.zeros(100)
    logits.untyped_storage().resize_(0)
    with pytest.raises(ls.SamplingError):
        ls.Sampler(100).next(logits)


def test_float64_beyond_float32_is_infinite():
    assert ls.Sampler(2).distribution(np.array([0, np.finfo(np.float64).min]))[0].tolist() == [0]


WORDS = np.array([2**31 + 1, 0, 2], np.uint32)


def allowed_by(mask):
    return sorted(ls.Sampler(100).distribution(np.zeros(100, np.float32), mask)[0].tolist())


def test_every_form_of_a_mask():
    signed, swapped = WORDS.view(np.int32), WORDS.astype(WORDS.dtype.newbyteorder())
    strided, swapped_signed = np.repeat(WORDS, 2)[::2], signed.astype(signed.dtype.newbyteorder())
    for mask in WORDS, signed, signed[None], swapped, swapped_signed, strided, misaligned(WORDS):
        assert allowed_by(mask) == allowed_by(mask.ravel().tolist()) == [0, 31, 65]


def test_tensors_as_masks_and_ids(torch):
    assert allowed_by(torch.from_numpy(WORDS)) == [0, 31, 65]
    assert allowed_by(torch.from_numpy(WORDS.view(np.int32))[None]) == [0, 31, 65]
    sampler = ls.Sampler(100, end_tokens=torch.tensor(7))
    sampler.prompt(torch.tensor([[4, 5]]))
    sampler.accept(torch.tensor(6))
    for bad in torch.tensor([2**32 + 1]), torch.tensor([1.0]), torch.tensor([True]):
        for call in sampler.accept, ls.Sampler(100).prompt:
            with pytest.raises(ls.SamplingError):
                call(bad)
    assert [part.tolist() for part in sampler.history()] == [[4, 5], [6]]
    assert sampler.end_tokens == (7,)


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (np.ones(100, bool), "a bit for each token"),
        (np.ones(100, np.int32), "4 words"),
        (np.ones(4, np.int64), "int64"),
        (np.ones((2, 4), np.int32), "shape"),
        ([True] * 100, "integer"),
        ([2**32], "4294967295"),
        (np.ones(0, np.int32), "(?i)token"),
    ],
)
def test_a_bad_mask_is_refused_with_its_cause(mask, cause):
    with pytest.raises(ls.SamplingError, match=cause):
        allowed_by(mask)


@pytest.mark.parametrize(
    "tokens",
    [(1, 2), range(1, 3), [[1, 2]], iter([1, 2]), np.uint8([1, 2]), np.array([[1, 2]], ">i4")],
)
def test_every_form_of_a_prompt(tokens):
    sampler = ls.Sampler(3)
    sampler.prompt(tokens)
    assert sampler.history()[0].tolist() == [1, 2]


@pytest.mark.parametrize(
    "tokens",
    [b"\1\0\0\0", "12", 1, None, {1: 2}, [[1], [2]], np.ones(2), np.ma.masked_equal([1, 0], 0)],
)
def test_a_bad_prompt_is_refused(tokens):
    with pytest.raises(ls.SamplingError, match="prompt"):
        ls.Sampler(3).prompt(tokens)
