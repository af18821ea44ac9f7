"""Misuse gives an exception or an orderly result. It never crashes the interpreter."""

import gc
import os
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

import libsampling as ls


def test_importing_needs_no_torch(run_python):
    assert (
        run_python("from libsampling import *; import sys; print('torch' in sys.modules)")
        == "False"
    )


def test_threads_on_one_sampler_and_matcher_lose_no_token(run_python):
    code = """
        import sys
        from concurrent.futures import ThreadPoolExecutor
        sys.setswitchinterval(1e-6)
        rows = np.zeros((2, 50_000), np.float32)
        sampler, stop = ls.Sampler(50_000, presence_penalty=1), ls.StopMatcher("xy")

        def work(index):
            drawn, other = 0, ls.Sampler(50_000)
            for i in range(300):
                stop.feed(b"x")
                stop.save()
                try:
                    if index % 2:
                        ls.next_batch([other, sampler], rows, threads=2)
                    else:
                        sampler.logit_bias = {i: 1}
                        sampler.clone().history()
                        sampler.next(rows[0], logprobs=3)
                    drawn += 1
                except ls.SamplingError as error:
                    assert "in use" in str(error), error
            return drawn

        with ThreadPoolExecutor(4) as pool:
            drawn = sum(pool.map(work, range(4)))
        print(0 < drawn == sampler.n_output, stop.fed_tokens)
    """
    assert run_python(code) == "True 1200"


def test_a_batch_releases_the_gil_and_guards_its_samplers_across_a_fork(run_python):
    if not hasattr(os, "fork"):
        pytest.skip("this system has no fork")
    code = """
        import os, threading
        rows = np.broadcast_to(np.zeros(100_000, np.float32), (200, 100_000))
        samplers = [ls.Sampler(100_000) for _ in rows]
        seen = threading.Event()

        def serve():
            while not seen.is_set():
                ls.next_batch(samplers, rows, threads=2)

        threading.Thread(target=serve).start()
        try:
            while True:
                samplers[0].temperature
        except ls.SamplingError as error:
            child = os.fork()
            if child == 0:
                batch = ls.next_batch([ls.Sampler(100_000) for _ in rows], rows, threads=2)
                os._exit(len(batch.errors))
            seen.set()
            print(error, os.waitpid(child, 0)[1])
    """
    assert run_python(code) == "the sampler is in use by a batch on another thread 0"


def test_callbacks_may_reenter(run_python):
    code = """
        import gc
        sampler, row = ls.Sampler(3, temperature=0), np.float32([0, 1, 0])

        def meddle(*_):
            sampler.__init__(3, temperature=0, logit_bias={0: -1})
            sampler.prompt([0] * 1000)
            ls.argmax(np.zeros(10_000, np.float32))

        class Index:
            def __index__(self):
                meddle()
                tokens.clear()
                return 1

        class Logits:
            def __dlpack_device__(self):
                return 1, 0
            def __dlpack__(self, **options):
                meddle()
                return row.__dlpack__(**options)

        tokens = [Index(), Index()]
        sampler.prompt(tokens)
        sampler.accept(Index())
        sampler.rollback(Index())
        gc.callbacks.append(meddle)
        gc.set_threshold(1)
        for _ in range(50):
            sampler.history(), sampler.logit_bias
            drawn = sampler.next(Logits(), bias={Index(): 1}, retry=Index(), logprobs=Index())
            verified = sampler.verify([row, row], [Index()], logprobs=2)
        gc.callbacks.clear()
        print(drawn.token, [result.token for result in verified])
    """
    assert run_python(code) == "1 [1, 1]"


def test_a_tensor_cannot_be_freed_while_it_is_read(torch):
    rows = torch.zeros((1, 3), dtype=torch.bfloat16)

    class Index:
        def __index__(self):
            rows.resize_(10**6)
            return 0

    with pytest.raises(ls.SamplingError):
        ls.Sampler(3).verify(rows, [], logprobs=Index())
    assert rows.untyped_storage().nbytes() == 6


def test_init_twice_or_never():
    sampler = ls.Sampler(3, top_k=1)
    with pytest.raises(ls.SamplingError):
        sampler.__init__(5, top_p=2)
    assert sampler.n_vocab == 3
    sampler.__init__(5)
    assert (sampler.n_vocab, sampler.top_k) == (5, 0)
    for cls in ls.Sampler, ls.StopMatcher:
        with pytest.raises(AttributeError):
            cls.__new__(cls).save()
    for handle in ls._core.Sampler, ls._core.Stop, ls._core.Request:
        with pytest.raises(TypeError):
            handle()


def test_calls_leak_nothing():
    sampler, template = ls.Sampler(64, top_k=5), ls.Template(64)
    rows, mask = np.zeros((2, 64), np.float32), np.ones(2, np.int32)
    options = ls.LogprobsOptions(3, named=[1], entropy=True)

    def calls():
        for logits in rows, rows + np.nan, rows[:, :3]:
            ls.next_batch([sampler, sampler.clone()], logits, [mask, None], logprobs=options)
            for call in sampler.next, sampler.distribution, sampler.explain, ls.softmax:
                with suppress(ls.SamplingError):
                    call(logits[0])
            with suppress(ls.SamplingError):
                sampler.verify(logits, [0], [{0: 1.0}], masks=[mask, mask], logprobs=options)
        sampler.draw(rows[0], bias={1: 0.5, np.uint8(2): 10**400})
        template.apply({"stop": "x", "logit_bias": {1: 1}}).stop.feed(b"abc")
        sampler.reset()

    calls()
    references = sys.getrefcount(rows), sys.getrefcount(mask)
    tracemalloc.start()
    sizes = []
    for _ in range(4):
        for _ in range(300):
            calls()
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    # A leak grows in every round, while the interpreter's caches fill once.
    assert np.diff(sizes).min() < 2000
    assert (sys.getrefcount(rows), sys.getrefcount(mask)) == references
