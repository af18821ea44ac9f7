"""ls.generate beside model.generate, on small random models."""

import copy

import pytest

import libsampling as ls

torch = pytest.importorskip("torch", reason="torch is missing: ls.generate is NOT tested")
transformers = pytest.importorskip("transformers", reason="ls.generate is NOT tested")

N_VOCAB, PAD, END = 48, 0, 2
PROMPTS = torch.tensor([[5, 9, 11, 7, 30], [8, 3, 3, 21, 40], [44, 17, 6, 6, 12]])
BATCH = {"input_ids": PROMPTS, "attention_mask": torch.ones_like(PROMPTS), "max_new_tokens": 12}
SPECIAL = {"vocab_size": N_VOCAB, "pad_token_id": PAD, "bos_token_id": 1, "eos_token_id": END}


@pytest.fixture(scope="module")
def llama():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        num_hidden_layers=1, initializer_range=0.4, attn_implementation="eager", **sizes, **SPECIAL
    )
    return transformers.LlamaForCausalLM(config).eval()


@pytest.fixture(scope="module")
def t5():
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(
        decoder_start_token_id=PAD, attn_implementation="eager", **sizes, **SPECIAL
    )
    return transformers.T5ForConditionalGeneration(config).eval()


def new_tokens(model, **arguments):
    return ls.generate(model, **BATCH | arguments)[:, PROMPTS.shape[1] :].tolist()


def add_in_place(input_ids, scores):
    """Does not commute with the repetition penalty."""
    scores[:, ::2] += 3
    return scores


def ends_in_odd_token(input_ids, scores):
    return input_ids[:, -1] % 2 == 1


GREEDY = {
    "repetition": {"repetition_penalty": 3.0},
    "ngram": {"no_repeat_ngram_size": 1},
    "bad words": {"bad_words_ids": [[token] for token in range(24)]},
    "sequence bias": {"sequence_bias": [[[30, 4], 50.0], [[4, 5], 50.0]]},
    "suppress": {"suppress_tokens": [*range(24), 1000]},
    "begin suppress": {"begin_suppress_tokens": list(range(40))},
    "end tokens": {"eos_token_id": list(range(10, 25))},
    "other padding": {"eos_token_id": list(range(10, 25)), "pad_token_id": 47},
    "min new tokens": {"eos_token_id": list(range(10, 40)), "min_new_tokens": 4},
    "min length": {"eos_token_id": list(range(10, 40)), "min_length": 8},
    "max length": {"max_new_tokens": None, "max_length": 9},
    "default length": {"max_new_tokens": None},
    "forced end": {"forced_eos_token_id": END, "min_new_tokens": 12},
    "length decay": {"exponential_decay_length_penalty": (2, 3.0)},
    "guidance": {"guidance_scale": 3.0, "repetition_penalty": 1.5},
    "encoder penalty": {"encoder_repetition_penalty": 3.0},
    "prefix function": {"prefix_allowed_tokens_fn": lambda row, ids: [row + 3, len(ids)]},
    "processor": {"logits_processor": [add_in_place], "repetition_penalty": 3.0},
    "own penalty": {
        "logits_processor": [transformers.RepetitionPenaltyLogitsProcessor(0.5)],
        "repetition_penalty": 3.0,
    },
    "criterion": {"stopping_criteria": [ends_in_odd_token]},
    "own end criterion": {
        "stopping_criteria": [transformers.EosTokenCriteria(list(range(10, 25)))],
        "eos_token_id": list(range(25, 48)),
    },
    "time": {"max_time": 0.0},
}


@pytest.mark.parametrize("arguments", GREEDY.values(), ids=GREEDY)
def test_greedy_options_act_as_in_transformers(llama, arguments):
    batch = {name: value[:1] for name, value in BATCH.items() if name != "max_new_tokens"}
    batch = BATCH | batch if "guidance_scale" in arguments else BATCH
    expected = llama.generate(**batch | arguments).tolist()
    assert expected != llama.generate(**batch).tolist(), "the option must matter"
    assert ls.generate(llama, **batch | arguments).tolist() == expected


@pytest.mark.parametrize(
    "arguments",
    [{}, {"use_cache": False}, {"cache_implementation": "static"}, {"prefill_chunk_size": 2}],
    ids=str,
)
def test_caches(llama, arguments):
    assert ls.generate(llama, **BATCH, **arguments).tolist() == llama.generate(**BATCH).tolist()


def test_other_forms_of_input(llama):
    embeds = llama.get_input_embeddings()(PROMPTS)
    options = {"max_new_tokens": 6, "repetition_penalty": 2.0}
    for inputs in {"inputs": PROMPTS}, {"inputs_embeds": embeds}, {}:
        assert ls.generate(llama, **inputs, **options).equal(llama.generate(**inputs, **options))


def test_continues_from_a_returned_cache(llama):
    first = ls.generate(llama, PROMPTS[:1], max_new_tokens=3, return_dict_in_generate=True)
    rest = ls.generate(
        llama, first.sequences, past_key_values=first.past_key_values, max_new_tokens=3
    )
    assert rest.equal(llama.generate(PROMPTS[:1], max_new_tokens=6))


def test_bfloat16(llama):
    half = copy.deepcopy(llama).bfloat16()
    assert ls.generate(half, **BATCH).equal(half.generate(**BATCH))


@pytest.mark.parametrize("name", ["llama", "t5"])
@pytest.mark.parametrize(
    "arguments",
    [{}, {"renormalize_logits": True}, {"logits_processor": [lambda ids, scores: scores + 1]}],
    ids=["plain", "renormalised", "processor"],
)
def test_returned_dict(request, name, arguments):
    model = request.getfixturevalue(name)
    outputs = ("scores", "logits", "attentions", "hidden_states")
    arguments = BATCH | arguments | {f"output_{output}": True for output in outputs}
    arguments |= {"return_dict_in_generate": True, "repetition_penalty": 1.5, "min_new_tokens": 12}
    ours, theirs = ls.generate(model, **arguments), model.generate(**arguments)
    assert type(ours) is type(theirs)
    assert list(ours) == list(theirs)
    for field in ours.keys() - {"cache", "past_key_values"}:
        torch.testing.assert_close(ours[field], theirs[field])


def test_scores_when_sampling(llama):
    arguments = BATCH | {"do_sample": True, "temperature": 0.7, "top_p": 0.8, "max_new_tokens": 1}
    arguments |= {"return_dict_in_generate": True, "output_scores": True}
    ours, theirs = ls.generate(llama, **arguments), llama.generate(**arguments)
    assert ours.scores[0].isinf().any()
    torch.testing.assert_close(ours.scores, theirs.scores)


def test_left_padding_is_no_part_of_the_prompt(llama):
    """Pads with the very token that the model wants next, which a penalty would then hit."""
    options = {"max_new_tokens": 6, "repetition_penalty": 50.0, "no_repeat_ngram_size": 1}
    alone = llama.generate(PROMPTS[:1], **options)[0]
    padded = torch.cat([alone[5].repeat(3), PROMPTS[0]])[None]
    options["attention_mask"] = torch.tensor([[0] * 3 + [1] * 5])
    assert ls.generate(llama, padded, **options)[0, 3:].equal(alone)
    assert not llama.generate(padded, **options)[0, 3:].equal(alone)


def test_arguments_win_over_a_config_which_wins_over_the_model(llama):
    model = copy.deepcopy(llama)
    model.generation_config.update(suppress_tokens=list(range(47)))
    config = transformers.GenerationConfig(suppress_tokens=list(range(1, 48)))
    assert new_tokens(model)[0] == [47] * 12
    assert new_tokens(model, generation_config=config)[0] == [0] * 12
    assert new_tokens(model, generation_config=config, suppress_tokens=None) == new_tokens(llama)
    assert new_tokens(model, banned_tokens=[*range(46), 47])[0] == [46] * 12
    assert config.suppress_tokens == list(range(1, 48))


def test_a_config_may_hold_our_settings(llama):
    config = transformers.GenerationConfig(allowed_tokens=[9], maxTokens=3)
    assert new_tokens(llama, generation_config=config, max_new_tokens=2)[0] == [9, 9]
    assert ls.generate(llama, PROMPTS, config)[0, 5:].tolist() == [9, 9, 9]


@pytest.mark.parametrize("processors", [[], [lambda ids, scores: scores]], ids=["alone", "split"])
@pytest.mark.parametrize(
    "settings",
    [
        {"temperature": 1.5, "top_k": -1, "min_p": 0.01, "frequency_penalty": 1, "stream": 7},
        {"dialect": "llama.cpp", "repeat_penalty": 2, "xtc_probability": 0.5, "top_k": 9},
        {"mirostat": 2, "mirostat_tau": 2, "top_k": 0, "logit_bias": {4: 3}},
        {"dry_multiplier": 2, "dry_allowed_length": 1, "allowed_tokens": [3, 4, 5], "top_k": 0},
        {"thinking_budget": 3, "thinking_end": [7, 8], "top_k": 0, "presence_penalty": 2},
        {"temperature": 0, "order": ["min_p"], "banned_sequences": [[20]], "top_k": 0},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_draws_what_a_sampler_draws(llama, settings, processors):
    wanted = {"return_dict_in_generate": True, "output_logits": True, "ignore_eos": True}
    output = ls.generate(
        llama, **BATCH, **wanted, **settings, logits_processor=processors, do_sample=True, seed=5
    )
    template = ls.Sampler(N_VOCAB, **{"dialect": "transformers"} | settings, seed=5)
    template.set(end_tokens=END, ignore_eos=True)
    for row, prompt in enumerate(PROMPTS):
        sampler = template.clone()
        sampler.set(stream=template.stream + row)
        sampler.prompt(prompt)
        expected = [sampler.next(logits[row]) for logits in output.logits]
        assert output.sequences[row, 5:].tolist() == expected


def test_every_setting_is_a_keyword(llama):
    neutral = ls.Sampler(N_VOCAB, max_tokens=2)
    settings = {info.name: neutral.get(info.name) for info in ls.SETTINGS} | {"end_tokens": [END]}
    assert ls.generate(llama, PROMPTS, do_sample=True, **settings).shape == (3, 7)


def test_a_template_reads_transformers_config():
    config = transformers.GenerationConfig(do_sample=True, top_k=20, **SPECIAL)
    template = ls.Template(N_VOCAB, config)
    assert (template.sampler.top_k, template.sampler.end_tokens) == (20, (END,))
    assert template.rest["pad_token_id"] == PAD


def test_end_and_stop_tokens(llama):
    forced = {"logit_bias": {END: 100}}
    assert new_tokens(llama, **forced) == [[END]] * 3
    assert new_tokens(llama, **forced, ignore_eos=True) == [[END] * 12] * 3
    assert new_tokens(llama, **forced, eos_token_id=-1) == [[END] * 12] * 3
    assert len(new_tokens(llama, **forced, min_tokens=3)[0]) == 4
    stops = list(range(10, 25))
    assert new_tokens(llama, stop_tokens=stops) == new_tokens(llama, end_tokens=[END, *stops])


def test_seeds(llama):
    def sample(**arguments):
        return new_tokens(llama, do_sample=True, temperature=3.0, ignore_eos=True, **arguments)

    assert sample(seed=1) == sample(seed=1) != sample(seed=2)
    assert sample(seed=[1, 8, 9])[0] == sample(seed=1)[0]
    assert sample(seed=[1, 8, 9])[1] == sample(seed=[2, 8, 3])[1]
    torch.manual_seed(3)
    first, second = sample(), sample()
    torch.manual_seed(3)
    assert sample() == first != second


def test_num_return_sequences(llama):
    arguments = {"do_sample": True, "temperature": 3.0, "num_return_sequences": 4, "seed": 0}
    output = ls.generate(llama, **BATCH, **arguments)
    assert output[:, :5].equal(PROMPTS.repeat_interleave(4, 0))
    assert len(output.unique(dim=0)) == 12


def test_transformers_own_draw_never_runs(llama, monkeypatch):
    for name in "multinomial", "argmax", "sort", "topk":
        monkeypatch.setattr(torch, name, None)
    assert len(new_tokens(llama, do_sample=True, top_p=0.9, ignore_eos=True)[0]) == 12


class Recorder(list):
    def put(self, tokens):
        self.append(tokens.tolist())

    def end(self):
        self.append("end")


def test_streamer_hears_what_it_hears_from_transformers(llama):
    ours, theirs = Recorder(), Recorder()
    ls.generate(llama, **BATCH, streamer=ours, eos_token_id=list(range(10, 25)))
    llama.generate(**BATCH, streamer=theirs, eos_token_id=list(range(10, 25)))
    assert ours == theirs


@pytest.mark.parametrize(
    "arguments",
    [
        {"num_beams": 2},
        {"penalty_alpha": 0.6},
        {"assistant_model": object()},
        {"prompt_lookup_num_tokens": 3},
        {"watermarking_config": {"bias": 2.0}},
        {"token_healing": True},
        {"synced_gpus": True},
        {"custom_generate": print},
        {"cache_implementation": "paged"},
        {"stop_strings": ["a"]},
        {"top_p": 1.5},
        {"seed": [1, 2]},
        {"max_tokens": 3},
        {"repeat_penalty": 2, "repetition_penalty": 2},
        {"temprature": 0.5},
    ],
    ids=lambda arguments: next(iter(arguments)),
)
def test_refusals_name_the_argument_and_end_the_stream(llama, arguments):
    streamer = Recorder()
    with pytest.raises(ValueError, match=next(iter(arguments))):
        ls.generate(llama, **BATCH, **arguments, do_sample=True, streamer=streamer)
    assert streamer[-1:] == ["end"]


def test_beams_in_the_models_config_are_refused_too(llama):
    model = copy.deepcopy(llama)
    model.generation_config.num_beams = 4
    with pytest.raises(ls.SamplingError, match="num_beams"):
        new_tokens(model)
    assert new_tokens(model, num_beams=1) == new_tokens(llama)


def test_a_model_that_drops_the_hook_is_refused(llama):
    model = copy.deepcopy(llama)
    model.generate = lambda **arguments: PROMPTS
    with pytest.raises(ls.SamplingError, match="loop of its own"):
        new_tokens(model)


def test_greedy_decoding_warns_of_unused_stages(llama):
    with pytest.warns(UserWarning, match="top_p, xtc_probability had no effect"):
        assert new_tokens(llama, top_p=0.5, xtc_probability=1) == new_tokens(llama)
