"""ls.generate and the examples on a real chat model, which is loaded once."""

import json
import re
import shlex
import sys
from importlib import import_module
from pathlib import Path

import pytest

import libsampling as ls

torch = pytest.importorskip("torch", reason="torch is missing: the real model is NOT tested")
transformers = pytest.importorskip("transformers", reason="the real model is NOT tested")

CAPITAL = "What is the capital of France?"


@pytest.fixture(scope="module")
def model(example):
    language_model = example("language_model")
    try:
        files = ["*.json", "*.txt", "model.safetensors"]
        import_module("huggingface_hub").snapshot_download(
            language_model.NAME, allow_patterns=files
        )
    except OSError as error:
        pytest.skip(f"{language_model.NAME} CANNOT BE DOWNLOADED, so it is NOT tested: {error}")
    return language_model.LanguageModel()


@pytest.fixture
def answer(model, example):
    """Gives the streamed pieces and the finish line for a request's body."""
    module = example("stream_text")

    def run(question, **body):
        request = module.make_request(model, {"temperature": 0, "max_tokens": 9} | body)
        return list(module.stream(model, question, request)), module.describe_finish(request)

    return run


def encode(model, *texts):
    padding = {"padding": True, "padding_side": "left"}
    return model.tokenizer(list(texts), return_tensors="pt", **padding)


def test_greedy_batch_equals_transformers(model):
    inputs = encode(model, "Monday, Tuesday,", "The three primary colours of light are red,")
    arguments = {"max_new_tokens": 6, "stop_strings": ["sday"], "tokenizer": model.tokenizer}
    assert not inputs.attention_mask.all()
    ours = ls.generate(model.network, **inputs, **arguments)
    assert ours.equal(model.network.generate(**inputs, **arguments))
    assert ours[0, -1] == model.tokenizer.pad_token_id != ours[1, -1], "one row stops early"


def test_text_streamer(model):
    inputs = encode(model, "Once upon a time")
    streamer = transformers.TextIteratorStreamer(model.tokenizer, skip_prompt=True, timeout=5)
    settings = {"do_sample": True, "min_p": 0.05, "dry_multiplier": 0.8, "seed": 1}
    output = ls.generate(model.network, **inputs, **settings, streamer=streamer, max_new_tokens=6)
    assert output.shape == (1, 10)
    assert "".join(streamer) == model.tokenizer.decode(output[0, 4:])


def test_a_bias_of_minus_100_keeps_a_word_out(model, answer):
    assert "Paris" in "".join(answer(CAPITAL)[0])
    ids = [token for word in ("Paris", " Paris") for token in model.tokenizer.encode(word)]
    text = "".join(answer(CAPITAL, logit_bias={str(token): -100 for token in ids})[0])
    assert "France" in text
    assert "Paris" not in text


def test_a_bias_of_100_repeats_a_token_for_ever(model, answer):
    [token] = model.tokenizer.encode(" banana")
    pieces, finish = answer(CAPITAL, logit_bias={str(token): 100}, temperature=1, max_tokens=16)
    assert ("".join(pieces), finish) == (" banana" * 16, "finish reason: length")


def test_a_stop_cuts_the_text_before_itself_and_is_named(answer):
    whole = "".join(answer(CAPITAL)[0])
    pieces, finish = answer(CAPITAL, stop=["never said", "nce is Pa"])
    assert "".join(pieces) == whole[: whole.index("nce is Pa")]
    assert len(list(filter(None, pieces))) > 2, "the text comes as it is drawn"
    assert finish == "finish reason: stop_string 'nce is Pa'"


def test_the_streaming_example_prints_what_the_docs_show(model, example, monkeypatch, capsys):
    module = example("stream_text")
    monkeypatch.setattr(module, "LanguageModel", lambda: model)
    page = (Path(__file__).parents[3] / "docs/transformers.md").read_text()
    [(command, expected)] = re.findall(r"```console\n\$ python (.*)\n([^`]*)```", page)
    monkeypatch.setattr(sys, "argv", shlex.split(command))
    assert Path(module.__file__).match(sys.argv[0])
    module.main()
    assert capsys.readouterr().out == expected


def test_a_grammar_mask_yields_valid_json(model, example):
    sampler = ls.Sampler(model.n_vocab, temperature=1.2, top_p=0.95, seed=3)
    value = json.loads(example("constrained_json").answer_in_json(model, sampler))
    types = {name: type(field) for name, field in value.items()}
    assert types == {"city": str, "population": int, "is_capital": bool}


def test_speculation_ends_in_the_state_of_plain_decoding(model, example):
    module = example("speculative")
    plain, fast = module.Sequence(model, seed=1), module.Sequence(model, seed=1)
    plain.run(draft_length=0)
    fast.run(draft_length=6)
    assert fast.blocks[-1][2] > 0, "the stop must fall inside an accepted block"
    assert len(fast.blocks) < len(plain.blocks)
    assert fast.text == plain.text == b"red, green, blue, yel"
    assert fast.sampler.history()[1].tolist() == plain.sampler.history()[1].tolist()
    assert fast.sampler.finish_reason(fast.stop) == "stop_string"
    assert fast.stop.save() == plain.stop.save()
    assert fast.grammar.compute_bitmask() == plain.grammar.compute_bitmask()
    assert fast.context.cache.get_seq_length() == plain.context.cache.get_seq_length()
