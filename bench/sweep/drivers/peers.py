"""The peers that Python has, on one thread. Each gives None for work that it cannot do.

Only transformers is a sampler. The others get the shortest route that an expert would write:
top-k before anything else, buffers made once, and a draw from running sums.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers
from engine import Call, array, number, words
from numpy.typing import NDArray
from onnx import TensorProto, helper

import libsampling as ls

torch.set_num_threads(1)
torch.set_grad_enabled(False)
random = np.random.default_rng(0)

Prepare = Callable[[], Call]
Floats = NDArray[np.float32]
PLAIN_SETTINGS = {"temperature", "top_k", "top_p", "min_p"}


@dataclass
class Task:
    work: str
    settings: dict[str, Any]  # those that the line sets
    n_vocab: int
    n_top: int | None  # raw logprobs
    temperature: float
    k: int  # 0 if a draw has no top-k

    @staticmethod
    def of_line(work: str, sampler: ls.Sampler) -> "Task | None":
        extras = [len(array(name)) for name in ("ids", "bias_ids", "named")]
        if any(extras) or any(map(number, ("has_mask", "logprobs_mode", "entropy"))):
            return None
        settings = {name: sampler.get(name) for name in words("settings")}
        k = int(number("top_k")) if work != "draw" or "top_k" in settings else 0
        n_top = min(int(number("n_top")), sampler.n_vocab) if number("has_logprobs") else None
        if work == "draw" and settings == {"temperature": 0} and n_top is None:
            work = "argmax"
        return Task(work, settings, sampler.n_vocab, n_top, number("temperature"), k)

    @property
    def is_plain_draw(self) -> bool:
        return self.work == "draw" and self.temperature > 0 and set(self.settings) <= PLAIN_SETTINGS

    @property
    def n_ranked(self) -> int:
        """How many of the top tokens serve both the draw and the logprobs."""
        return max(self.k, self.n_top or 0)


def on_row(run: Callable[[Any], Any] | None, wrap: Callable[[Floats], Any]) -> Prepare | None:
    if run is None:
        return None
    return lambda: functools.partial(run, wrap(array("row", np.float32)))


def draw(logits: Floats, task: Task, is_sorted: bool) -> int:
    """A place among the survivors. Leaving out the step from there to an id favours the peer.

    All three libraries end with this, because NumPy's calls cost the least.
    """
    top = logits[0] if is_sorted else logits.max()
    if "min_p" in task.settings and "top_p" not in task.settings:
        logits = logits[logits >= top + task.temperature * np.log(task.settings["min_p"])]
    if "top_p" in task.settings and not is_sorted:
        logits = np.sort(logits)[::-1]
    weights = np.exp((logits - top) / np.float32(task.temperature))
    sums = weights.cumsum()
    if "top_p" in task.settings:
        sums = sums[: sums.searchsorted(task.settings["top_p"] * sums[-1]) + 1]
        if "min_p" in task.settings:
            sums = sums[: np.count_nonzero(weights[: len(sums)] >= task.settings["min_p"])]
    return int(sums.searchsorted(np.float32(random.random()) * sums[-1]))


def numpy_peer(task: Task) -> Prepare | None:
    out = np.empty(task.n_vocab, np.float32)

    def shifted(row: Floats, temperature: float) -> Floats:
        np.subtract(row, row.max(), out=out)
        return out if temperature == 1 else np.multiply(out, 1 / temperature, out=out)

    def log_sum(row: Floats, temperature: float = task.temperature) -> Any:
        return np.log(np.exp(shifted(row, temperature), out=out).sum())

    def softmax(row: Floats) -> Any:
        np.exp(shifted(row, task.temperature), out=out)
        return np.multiply(out, 1 / out.sum(), out=out)

    def top_k(row: Floats, k: int = task.k) -> Floats:
        ids = np.argpartition(row, -k)[-k:]
        return row[ids[np.argsort(-row[ids])]]

    def sample(row: Floats) -> int:
        top = top_k(row, task.n_ranked) if task.n_ranked else row[:0]
        if task.n_top is not None:
            np.subtract(top[: task.n_top], log_sum(row, 1))
        return draw(top[: task.k] if task.k else row, task, task.k > 0)

    calls: dict[str, Callable[[Any], Any]] = {
        "argmax": np.ndarray.argmax,
        "softmax": softmax,
        "log-softmax": lambda row: np.subtract(
            shifted(row, task.temperature), np.log(np.exp(out).sum()), out=out
        ),
        "log-sum-exp": log_sum,
        "top-k": top_k,
    }
    return on_row(sample if task.is_plain_draw else calls.get(task.work), lambda row: row)


def pytorch_peer(task: Task) -> Prepare | None:
    def scaled(row: torch.Tensor) -> torch.Tensor:
        return row if task.temperature == 1 else row * (1 / task.temperature)

    def sample(row: torch.Tensor) -> int:
        if task.n_top is not None:
            row = torch.log_softmax(row, 0)
        top = torch.topk(row, task.n_ranked).values if task.n_ranked else row
        return draw(top.numpy()[: task.k] if task.k else row.numpy(), task, task.k > 0)

    calls = {
        "argmax": torch.argmax,
        "softmax": lambda row: torch.softmax(scaled(row), 0),
        "log-softmax": lambda row: torch.log_softmax(scaled(row), 0),
        "log-sum-exp": lambda row: torch.logsumexp(scaled(row), 0),
        "top-k": lambda row: torch.topk(row, task.k),
    }
    has_own_part = task.is_plain_draw and (task.k or task.n_top is not None)
    return on_row(sample if has_own_part else calls.get(task.work), torch.from_numpy)


@functools.cache
def onnx_session(operators: tuple[str, ...], n_vocab: int, k: int, temperature: float) -> Any:
    """The operators in a row. Mul applies the temperature."""
    nodes = []
    for index, operator in enumerate(operators):
        inputs = [f"x{index}", *{"Mul": ["scale"], "TopK": ["k"]}.get(operator, [])]
        outputs = [f"x{index + 1}", *(["ids"] if operator == "TopK" else [])]
        nodes.append(helper.make_node(operator, inputs, outputs))
    constants = {
        "Mul": helper.make_tensor("scale", TensorProto.FLOAT, [], [1 / (temperature or 1)]),
        "TopK": helper.make_tensor("k", TensorProto.INT64, [1], [k]),
    }
    graph = helper.make_graph(
        nodes,
        "peer",
        [helper.make_tensor_value_info("x0", TensorProto.FLOAT, [n_vocab])],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [constants[operator] for operator in operators if operator in constants],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )


def onnxruntime_peer(task: Task) -> Prepare | None:
    scale = () if task.temperature == 1 else ("Mul",)
    operators = {
        "argmax": ("ArgMax",),
        "softmax": (*scale, "Softmax"),
        "log-softmax": (*scale, "LogSoftmax"),
        "top-k": ("TopK",),
    }.get(task.work)
    if task.is_plain_draw and task.k:
        operators = ("TopK",) if task.n_top is None else ("LogSoftmax", "TopK")
    if not operators:
        return None
    session = onnx_session(operators, task.n_vocab, task.n_ranked, task.temperature)
    binding = session.io_binding()
    outputs = session.run(None, {"x0": np.zeros(task.n_vocab, np.float32)})
    for declared, out in zip(session.get_outputs(), outputs, strict=True):
        binding.bind_output(declared.name, "cpu", 0, out.dtype, out.shape, out.ctypes.data)

    def run(_: None) -> Any:
        session.run_with_iobinding(binding)
        return draw(outputs[0][: task.k], task, True) if task.work == "draw" else outputs

    return on_row(run, functools.partial(binding.bind_cpu_input, "x0"))


# In the order in which generate() applies them.
PROCESSORS: dict[str, Callable[[Any], Any]] = {
    "sequence_bias": lambda bias: transformers.SequenceBiasLogitsProcessor(dict(bias)),
    "logit_bias": lambda bias: transformers.SequenceBiasLogitsProcessor(
        {(token,): value for token, value in dict(bias).items()}
    ),
    "repetition_penalty": transformers.RepetitionPenaltyLogitsProcessor,
    "no_repeat_ngram_size": transformers.NoRepeatNGramLogitsProcessor,
    "banned_sequences": lambda bans: transformers.NoBadWordsLogitsProcessor(list(map(list, bans))),
    "banned_tokens": transformers.SuppressTokensLogitsProcessor,
    "temperature": transformers.TemperatureLogitsWarper,
    "top_h": transformers.TopHLogitsWarper,
    "top_k": transformers.TopKLogitsWarper,
    "top_p": transformers.TopPLogitsWarper,
    "min_p": transformers.MinPLogitsWarper,
    "typical_p": transformers.TypicalLogitsWarper,
    "epsilon_cutoff": transformers.EpsilonLogitsWarper,
    "eta_cutoff": transformers.EtaLogitsWarper,
}


def transformers_peer(task: Task) -> Prepare | None:
    if task.work != "draw" or task.temperature == 0 or not set(task.settings) <= set(PROCESSORS):
        return None
    processors = [
        make(task.settings[name]) for name, make in PROCESSORS.items() if name in task.settings
    ]
    history = torch.from_numpy(array("history").astype(np.int64))[None]

    def sample(scores: torch.Tensor) -> torch.Tensor:
        if task.n_top is not None:
            torch.log_softmax(scores, -1).topk(task.n_top)
        for processor in processors:
            scores = processor(history, scores)
        return torch.multinomial(torch.softmax(scores, -1), 1)

    if {"logit_bias", "sequence_bias", "banned_sequences"} & set(task.settings):
        sample(torch.zeros(1, task.n_vocab))  # these build their tables on the first call
    return on_row(sample, lambda row: torch.from_numpy(row)[None])


PEERS = {
    "numpy": numpy_peer,
    "pytorch": pytorch_peer,
    "onnxruntime": onnxruntime_peer,
    "transformers": transformers_peer,
}
