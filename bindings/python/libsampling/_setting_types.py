"""The settings as type checkers see them. A test holds both classes to the library's table."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Protocol, TypeAlias, TypedDict, TypeVar

from ._arrays import Bias, Pairs, Tokens

Read = TypeVar("Read", covariant=True)
Written = TypeVar("Written", contravariant=True)


class Attribute(Protocol[Read, Written]):
    def __get__(self, sampler: object, owner: type | None = None, /) -> Read: ...
    def __set__(self, sampler: object, value: Written, /) -> None: ...


Ids: TypeAlias = tuple[int, ...]
StagesAttribute: TypeAlias = Attribute[tuple[str, ...], Iterable[str]]
TokensAttribute: TypeAlias = Attribute[Ids, Tokens | int]
BiasAttribute: TypeAlias = Attribute[Mapping[int, float], Bias]
SequencesAttribute: TypeAlias = Attribute[tuple[Ids, ...], Iterable[Tokens]]
BiasedSequencesAttribute: TypeAlias = Attribute[tuple[tuple[Ids, float], ...], Pairs]


class Settings(TypedDict, total=False):
    """The keyword arguments of a Sampler."""

    temperature: float | None
    temp: float | None
    top_k: int | None
    top_p: float | None
    min_p: float | None
    seed: int | None
    stream: int | None
    seed_stream: int | None
    order: Iterable[str] | None
    dialect: str | None
    logit_bias: Bias | None
    banned_tokens: Tokens | int | None
    suppress_tokens: Tokens | int | None
    allowed_tokens: Tokens | int | None
    allowed_token_ids: Tokens | int | None
    repetition_penalty: float | None
    repeat_penalty: float | None
    frequency_penalty: float | None
    presence_penalty: float | None
    penalty_last_n: int | None
    repeat_last_n: int | None
    repetition_counts_prompt: bool | None
    frequency_counts_prompt: bool | None
    end_tokens: Tokens | int | None
    eos_token_id: Tokens | int | None
    stop_tokens: Tokens | int | None
    stop_token_ids: Tokens | int | None
    min_tokens: int | None
    min_new_tokens: int | None
    max_tokens: int | None
    max_new_tokens: int | None
    max_completion_tokens: int | None
    max_output_tokens: int | None
    n_predict: int | None
    num_predict: int | None
    ignore_eos: bool | None
    ignore_eos_bans: bool | None
    typical_p: float | None
    typical: float | None
    typ_p: float | None
    top_n_sigma: float | None
    epsilon_cutoff: float | None
    eta_cutoff: float | None
    top_h: float | None
    xtc_probability: float | None
    xtc: float | None
    xtc_threshold: float | None
    xtc_exempt_tokens: Tokens | int | None
    xtc_special_tokens: Tokens | int | None
    min_keep: int | None
    min_tokens_to_keep: int | None
    keep_ties: bool | None
    dynatemp_range: float | None
    dynatemp_exponent: float | None
    mirostat: int | None
    mirostat_tau: float | None
    mirostat_ent: float | None
    mirostat_eta: float | None
    mirostat_lr: float | None
    mirostat_alone: bool | None
    adaptive_target: float | None
    adaptive_p: float | None
    adaptive_decay: float | None
    dry_multiplier: float | None
    dry_base: float | None
    dry_allowed_length: int | None
    dry_penalty_last_n: int | None
    dry_breakers: Iterable[Tokens] | None
    no_repeat_ngram_size: int | None
    banned_sequences: Iterable[Tokens] | None
    bad_words_ids: Iterable[Tokens] | None
    sequence_bias: Pairs | None
    sequences_match_prompt: bool | None
    thinking_budget: int | None
    thinking_token_budget: int | None
    thinking_start: Tokens | int | None
    thinking_end: Tokens | int | None


class SettingAttributes:
    # These become properties at run time. mypy would refuse to assign to them beside empty slots.
    if not TYPE_CHECKING:
        __slots__ = ()

    temperature: float
    temp: float
    top_k: int
    top_p: float
    min_p: float
    seed: int
    stream: int
    seed_stream: int
    order: StagesAttribute
    dialect: str
    logit_bias: BiasAttribute
    banned_tokens: TokensAttribute
    suppress_tokens: TokensAttribute
    allowed_tokens: TokensAttribute
    allowed_token_ids: TokensAttribute
    repetition_penalty: float
    repeat_penalty: float
    frequency_penalty: float
    presence_penalty: float
    penalty_last_n: int
    repeat_last_n: int
    repetition_counts_prompt: bool
    frequency_counts_prompt: bool
    end_tokens: TokensAttribute
    eos_token_id: TokensAttribute
    stop_tokens: TokensAttribute
    stop_token_ids: TokensAttribute
    min_tokens: int
    min_new_tokens: int
    max_tokens: int
    max_new_tokens: int
    max_completion_tokens: int
    max_output_tokens: int
    n_predict: int
    num_predict: int
    ignore_eos: bool
    ignore_eos_bans: bool
    typical_p: float
    typical: float
    typ_p: float
    top_n_sigma: float
    epsilon_cutoff: float
    eta_cutoff: float
    top_h: float
    xtc_probability: float
    xtc: float
    xtc_threshold: float
    xtc_exempt_tokens: TokensAttribute
    xtc_special_tokens: TokensAttribute
    min_keep: int
    min_tokens_to_keep: int
    keep_ties: bool
    dynatemp_range: float
    dynatemp_exponent: float
    mirostat: int
    mirostat_tau: float
    mirostat_ent: float
    mirostat_eta: float
    mirostat_lr: float
    mirostat_alone: bool
    adaptive_target: float
    adaptive_p: float
    adaptive_decay: float
    dry_multiplier: float
    dry_base: float
    dry_allowed_length: int
    dry_penalty_last_n: int
    dry_breakers: SequencesAttribute
    no_repeat_ngram_size: int
    banned_sequences: SequencesAttribute
    bad_words_ids: SequencesAttribute
    sequence_bias: BiasedSequencesAttribute
    sequences_match_prompt: bool
    thinking_budget: int
    thinking_token_budget: int
    thinking_start: TokensAttribute
    thinking_end: TokensAttribute
