"""Reads the arguments and the configuration of transformers' `generate` as our settings."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import transformers

from ._core import SamplingError
from ._settings import SETTINGS, find
from ._values import as_list

# The processors that a sampler replaces, and our setting for each.
REPLACED = {
    transformers.SequenceBiasLogitsProcessor: "sequence_bias",
    transformers.RepetitionPenaltyLogitsProcessor: "repetition_penalty",
    transformers.NoRepeatNGramLogitsProcessor: "no_repeat_ngram_size",
    transformers.NoBadWordsLogitsProcessor: "banned_sequences",
    transformers.MinLengthLogitsProcessor: "min_tokens",
    transformers.MinNewTokensLengthLogitsProcessor: "min_tokens",
    transformers.SuppressTokensLogitsProcessor: "banned_tokens",
    transformers.TemperatureLogitsWarper: "temperature",
    transformers.TopHLogitsWarper: "top_h",
    transformers.TopKLogitsWarper: "top_k",
    transformers.TopPLogitsWarper: "top_p",
    transformers.MinPLogitsWarper: "min_p",
    transformers.TypicalLogitsWarper: "typical_p",
    transformers.EpsilonLogitsWarper: "epsilon_cutoff",
    transformers.EtaLogitsWarper: "eta_cutoff",
}

# transformers needs these itself, to size its cache and to choose the padding.
SHARED = {
    "max_tokens": "max_new_tokens",
    "min_tokens": "min_new_tokens",
    "end_tokens": "eos_token_id",
}

# Fields that a sampler takes in another form.
CONVERTED = {"bad_words_ids": "banned_sequences", "suppress_tokens": "banned_tokens"}
LENGTHS = {"max_length", "min_length"}

STAGES = {info.name for info in SETTINGS if info.is_stage} | {"dynatemp_range"}

# Each asks for something other than one draw a step, unless it has one of these values.
UNSUPPORTED: dict[str, tuple[str, tuple[Any, ...]]] = {
    "num_beams": ("beam search", (None, 1)),
    "constraints": ("constrained beam search", (None,)),
    "force_words_ids": ("constrained beam search", (None,)),
    "penalty_alpha": ("contrastive search", (None, 0)),
    "dola_layers": ("DoLa decoding", (None,)),
    "assistant_model": ("assisted decoding", (None,)),
    "assistant_tokenizer": ("assisted decoding", (None,)),
    "assistant_early_exit": ("assisted decoding", (None,)),
    "prompt_lookup_num_tokens": ("assisted decoding", (None,)),
    "use_mtp": ("assisted decoding", (None, False)),
    "watermarking_config": ("watermarking", (None,)),
    "token_healing": ("token healing", (None, False)),
    "synced_gpus": ("keeping several processes in step", (None, False)),
    "custom_generate": ("another decoding loop", (None,)),
}


def refuse_unsupported(chosen: Mapping[str, Any]) -> None:
    for name, (feature, harmless) in UNSUPPORTED.items():
        if chosen.get(name) not in harmless:
            raise SamplingError(f"{name} asks for {feature}, which ls.generate does not offer")
    if chosen.get("cache_implementation") == "paged":
        raise SamplingError(
            'cache_implementation="paged" asks for continuous batching, '
            "which ls.generate does not offer"
        )


@lru_cache(maxsize=512)  # a name that is no setting costs a search for a similar one
def _setting_of(name: str) -> str | None:
    with suppress(SamplingError):
        return None if name in LENGTHS else CONVERTED.get(name) or find(name).name
    return None


def split_arguments(arguments: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keyword arguments that are the samplers' alone, and those for transformers."""
    ours, theirs = {}, {}
    spellings: dict[str, str] = {}
    for name, value in arguments.items():
        setting = _setting_of(name)
        if setting is None:
            theirs[name] = value
            continue
        field = SHARED.get(setting, setting)
        if spellings.setdefault(field, name) != name:
            raise SamplingError(f"{spellings[field]} and {name} are the same setting")
        if setting in SHARED:
            theirs[field] = value
        else:
            ours[name if name in CONVERTED else setting] = value
    return ours, theirs


def shared_fields(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Those that a configuration holds under our names, under the names that transformers reads."""
    fields = {name: SHARED.get(_setting_of(name) or "") for name in chosen}
    return {field: chosen[name] for name, field in fields.items() if field and field != name}


def _in_vocabulary(tokens: Any, name: str, n_vocab: int) -> list[int]:
    """In transformers an id that no logit has matches nothing: eos_token_id=-1 never ends."""
    tokens = tokens.tolist() if hasattr(tokens, "tolist") else tokens
    tokens = [tokens] if isinstance(tokens, int) else as_list(tokens, name, "a list of token ids")
    return [token for token in tokens if not isinstance(token, int) or 0 <= token < n_vocab]


def _without_end_tokens(bad_words: Iterable[Any], end_tokens: list[int]) -> list[Any]:
    alone = [[token] for token in end_tokens]
    words = as_list(bad_words, "bad_words_ids", "a list of token sequences")
    return [word for word in words if not (isinstance(word, list) and word in alone)]


def read_settings(
    config: Any, given: Mapping[str, Any], n_vocab: int, input_length: int
) -> dict[str, Any]:
    """A sampler's keyword arguments. `given` wins over `config`, and None there turns one off."""
    fields = {name: value for name, value in vars(config).items() if value is not None}
    ends = _in_vocabulary(fields.get("eos_token_id", []), "eos_token_id", n_vocab)
    settings: dict[str, Any] = {"dialect": "transformers", "end_tokens": ends}
    for name, value in (*fields.items(), *given.items()):
        setting = _setting_of(name)
        if setting is None or setting in SHARED:
            continue
        if name == "suppress_tokens" and value is not None:
            value = _in_vocabulary(value, name, n_vocab)
        elif name == "bad_words_ids" and value is not None:
            value = _without_end_tokens(value, ends)
        settings[setting] = value

    least = fields.get("min_new_tokens", fields.get("min_length", 0) - input_length)
    settings["min_tokens"] = least if least > 0 else None
    if not config.do_sample:
        settings = {name: settings[name] for name in settings.keys() - STAGES} | {"temperature": 0}
    return {name: value for name, value in settings.items() if value is not None}
