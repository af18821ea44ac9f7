"""Templates and request bodies."""

import copy
import json

import numpy as np
import pytest

import libsampling as ls

CONFIG = {"temperature": 0.6, "top_k": 20, "eos_token_id": [8, 9], "pad_token_id": 0}


def test_an_openai_body():
    body = {
        "model": "m",
        "messages": [{"role": "user", "content": "\ud83d", "temperature": 2}],
        "stream": True,
        "top_p": 0.9,
        "top_k": None,
        "logit_bias": {"3": -100, 4: 2},
        "seed": 2**64 - 1,
        "stop": "\n",
        "logprobs": True,
        "top_logprobs": 2,
    }
    before = copy.deepcopy(body)
    sampler, stop, logprobs, rest = ls.Template(10, CONFIG).apply(body)
    assert (sampler.temperature, sampler.top_k, sampler.top_p) == (0.6, 20, 0.9)
    assert (sampler.logit_bias, sampler.seed) == ({3: -np.inf, 4: 2}, 2**64 - 1)
    assert (stop.strings, logprobs) == ((b"\n",), ls.LogprobsOptions(top=2))
    assert rest == {name: body[name] for name in ("model", "messages", "stream")}
    assert body == before


def test_the_hosts_fields_stay_nested():
    body = {"contents": [], "generationConfig": {"topK": 3, "candidateCount": 2, "seed": -1}}
    request = ls.Template(10).apply(body | {"options": {"stop": ["a", "b"]}, "extra": None})
    assert (request.sampler.top_k, request.stop.strings) == (3, (b"a", b"b"))
    assert request.rest == {
        "contents": [],
        "generationConfig": {"candidateCount": 2},
        "extra": None,
    }
    assert request.logprobs is None


def test_python_values_in_a_body():
    image = object()
    body = {"top_k": np.int64(2), "stop_token_ids": np.array([1]), "image": image, "top_p\0": 0}
    request = ls.Template(10).apply(body)
    assert (request.sampler.top_k, request.sampler.stop_tokens) == (2, (1,))
    assert request.rest == {"image": image, "top_p\0": 0}


def cycle(name):
    body = {}
    body[name] = body
    return body


def endless_list():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"temperature": 1}, "temperature is locked"),
        ({"top_p": "high"}, "top_p"),
        ({"top_p": object()}, "top_p"),
        ({"stop": [object()]}, "stop"),
        ({"seed": 2**64}, "seed"),
        ({"top_k": 10**5000}, "top_k"),
        ({"logit_bias": {"10": 1}}, "logit_bias"),
        ({"logit_bias": {"1\0": 1}}, "logit_bias"),
        ({"bad_words_ids": endless_list()}, "bad_words_ids"),
        (cycle("options"), "options"),
        ('{"top_k": 1}', "JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_by_name(body, cause):
    with pytest.raises(ls.SamplingError, match=cause):
        ls.Template(10, CONFIG, lock="temperature").apply(body)


def test_requests_share_nothing():
    template = ls.Template(10, CONFIG, top_k=5, lock=["top_k"])
    first, second = template.apply({"top_k": 5, "min_p": 0.1}), template.apply({})
    assert (first.sampler.min_p, second.sampler.min_p, second.sampler.top_k) == (0.1, 0, 5)
    assert first.sampler.seed != second.sampler.seed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_from_a_file_or_a_folder(tmp_path, encoding):
    path = tmp_path / "generation_config.json"
    path.write_text(json.dumps(CONFIG), encoding)
    for template in ls.Template(10, path), ls.Template(10, str(tmp_path)):
        assert (template.sampler.end_tokens, template.rest) == ((8, 9), {"pad_token_id": 0})
    path.write_text("{", encoding)
    with pytest.raises(ls.SamplingError, match="generation_config.json is not JSON"):
        ls.Template(10, path)
