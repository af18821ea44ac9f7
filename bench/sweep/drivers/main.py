"""The sweep through the Python package, beside the peers that Python has."""

import sys
from functools import partial
from typing import Any

import numpy as np
from engine import Call, array, library, number, row, time_rounds, words
from peers import PEERS, Task

import libsampling as ls


def wanted_logprobs() -> ls.LogprobsOptions | None:
    if not number("has_logprobs"):
        return None
    mode: Any = ("raw", "tempered", "final")[int(number("logprobs_mode"))]
    return ls.LogprobsOptions(int(number("n_top")), mode, array("named"), bool(number("entropy")))


def take_turn(work: str, sampler: ls.Sampler) -> None:
    ls.use_kernel_set(("scalar", "avx2", "avx512", "neon")[int(number("isa"))])
    saved, history, few = sampler.save(), array("history"), int(number("chore_tokens"))
    temperature, p, k = number("temperature"), number("top_p"), int(number("top_k"))
    strings, pieces = words("stop_strings"), [piece.encode() for piece in words("pieces")]
    stop, logprobs, accepted = ls.StopMatcher(strings), wanted_logprobs(), history[:few].tolist()
    values = np.empty(sampler.n_vocab, np.float32)
    ids = array("ids") if len(array("ids")) else None
    bias = dict(zip(array("bias_ids").tolist(), array("biases", np.float32).tolist(), strict=True))

    def prompt_afresh() -> None:
        sampler.reset()
        sampler.prompt(history)

    def prepare() -> Call:
        logits, mask = row(), array("mask") if number("has_mask") else None
        step: dict[str, Any] = {"mask": mask, "ids": ids, "bias": bias or None}
        if work.startswith("verify"):
            draft, probs = array("draft"), array("draft_probs", np.float32)
            n_rows = len(draft) + 1
            names = {"mask": "masks", "ids": "ids", "bias": "biases"}
            steps = {names[key]: [step[key]] * n_rows for key in step if step[key] is not None}
            rows = np.broadcast_to(logits, (n_rows, len(logits)))
            given = probs.reshape(len(draft), -1) if len(probs) else None
            return partial(sampler.verify, rows, draft, given, **steps)
        calls: dict[str, Call] = {
            "draw": partial(sampler.next, logits, **step, logprobs=logprobs),
            "score": partial(sampler.score, logits, 0, **step, logprobs=logprobs or 0),
            "distribution": partial(sampler.distribution, logits, **step),
            "candidates": partial(sampler.candidates, logits, k, **step),
            "argmax": partial(ls.argmax, logits),
            "softmax": partial(ls.softmax, logits, temperature, out=values),
            "log-softmax": partial(ls.log_softmax, logits, temperature, out=values),
            "log-sum-exp": partial(ls.log_sum_exp, logits, temperature),
            "top-k": partial(ls.top_k, logits, k),
            "top-p": partial(ls.top_p, logits, p, temperature),
            "prompt": prompt_afresh,
            "accept": lambda: list(map(sampler.accept, accepted)),
            "rollback": partial(sampler.rollback, few),
            "clone": sampler.clone,
            "save": sampler.save,
            "load": partial(ls.Sampler.load, saved),
            "stop-set-up": partial(ls.StopMatcher, strings),
            "stop-feed": lambda: list(map(stop.feed, pieces)),
        }
        return calls[work]

    def finish(result: Any) -> int:
        if len(history):
            length = sampler.n_prompt + sampler.n_output
            sampler.rollback(max(length - len(history), 0))
            for token in history[length:]:
                sampler.accept(token)
            sampler.stream += 1
        if work in ("verify", "verify-probs", "accept", "stop-feed"):
            return len(result)
        return {"prompt": len(history), "rollback": few}.get(work, 1)

    time_rounds(prepare, finish)


def main() -> None:
    library.sweep_start("\n".join(sys.argv[1:]).encode())
    while library.sweep_next_line():
        [work] = words("work")
        if work in ("first-draw", "set-up", "request"):
            continue  # timed in C alone
        sampler = ls.Sampler.load(array("sampler", np.uint8).tobytes())
        task = Task.of_line(work, sampler)
        if library.sweep_start_turn(b"python", 0):
            take_turn(work, sampler)
        for name, make_peer in PEERS.items():
            if task and library.sweep_start_turn(name.encode(), 1) and (peer := make_peer(task)):
                time_rounds(peer)


if __name__ == "__main__":
    main()
