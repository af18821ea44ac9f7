"""The sampler: the settings, history and seed of one sequence."""

import reprlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, SupportsIndex, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from . import _core, _settings
from ._arrays import (
    INT32,
    Array,
    Bias,
    Ranked,
    Tokens,
    as_draft_probs,
    as_ids,
    as_row,
    ranked_arrays,
)
from ._setting_types import SettingAttributes, Settings
from ._state import Stateful
from ._steps import (
    Logprobs,
    LogprobsOptions,
    RowInputs,
    StepInputs,
    pack_logprobs,
    pack_rows,
    pack_step,
)
from ._stop import StopMatcher
from ._values import UINT64_MAX, Text, as_integer, as_texts, as_token, refusal

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

FinishReason: TypeAlias = Literal["end_token", "stop_token", "stop_string", "length"]

# Indexed by what sampling_explain writes: a setting's number, -2 or -1.
CUT_NAMES = np.array([*(info.name for info in _settings.SETTINGS), "excluded", ""], np.object_)


class Explanation(NamedTuple):
    """What happened to each token of the vocabulary."""

    logits: NDArray[np.float32]
    """After the mask and the edits."""
    cut_by: NDArray[np.object_]
    """The stage's name; "excluded" if masked, banned or -inf; "" for a survivor."""
    temperature: float
    """The one applied."""


class Sampler(Stateful[_core.Sampler], SettingAttributes):
    """Draws the tokens of one sequence.

    Each setting in `libsampling.SETTINGS` is a keyword argument and an attribute, under its name
    and its aliases. None leaves the default, which is neutral: temperature 1, no cut, no penalty
    and a fresh seed.

    The calls that take logits also take these inputs for the one position: `mask`, whose bit
    `id % 32` of word `id // 32` allows a token; `ids`, the token of each logit if the row lists
    only some, in which -1 is padding; and `bias`, which is added after the sampler's own.
    """

    __slots__ = ()
    _handle_type = _core.Sampler

    def __init__(self, n_vocab: int, **settings: "Unpack[Settings]") -> None:
        handle = _core.Sampler.create(as_integer(n_vocab, "n_vocab", 1, _core.LIMIT_VOCAB))
        _settings.write_first(handle, settings)
        self._handle = handle

    @property
    def n_vocab(self) -> int:
        return self._handle.n_vocab()

    def fork(self, branch: int) -> "Self":
        """A clone with random numbers of its own, for n > 1 or a tree search.

        Equal parents and branches give equal forks, and all others are independent.
        """
        return self._twin(self._handle.fork(as_integer(branch, "branch", 0, UINT64_MAX)))

    def get(self, name: str) -> Any:
        """A setting's value."""
        return _settings.read(self._handle, _settings.find(name))

    @overload
    def set(self, name: str, value: Any, /) -> None: ...
    @overload
    def set(self, /, **settings: "Unpack[Settings]") -> None: ...
    def set(self, /, *pair: Any, **settings: Any) -> None:
        """Changes settings, as `set("top_k", 40)` or `set(top_k=40, top_p=0.9)`: all or none."""
        if pair:
            if len(pair) != 2 or settings:
                raise TypeError("set() takes a name and a value, or keyword arguments")
            settings = {_settings.find(pair[0]).name: pair[1]}
        _settings.write_all(self._handle, settings)

    def lock(self, *names: str, **settings: "Unpack[Settings]") -> None:
        """Refuses any other value from now on, in clones and requests too.

        Settings given as keyword arguments are set first.
        """
        numbers = [_settings.find(name).number for name in (*names, *settings)]
        self.set(**settings)
        for number in numbers:
            self._handle.lock(number)

    def set_dry_breakers_from_text(
        self, pieces: Iterable[Text], breakers: Text | Iterable[Text] = ("\n", ":", '"', "*")
    ) -> None:
        """Sets `dry_breakers` from strings. `pieces` has the text of each token, in id order."""
        self._handle.set_dry_breakers(as_texts(pieces, "pieces"), as_texts(breakers, "breakers"))

    def prompt(self, tokens: Tokens) -> None:
        """Appends to the prompt. Refused once there is output."""
        self._handle.prompt(as_ids(tokens, "prompt"))

    def accept(self, token: SupportsIndex) -> None:
        """Appends any token to the output."""
        self._handle.accept(as_token(token, "accept"))

    @property
    def n_prompt(self) -> int:
        return self._handle.history_lengths()[0]

    @property
    def n_output(self) -> int:
        return self._handle.history_lengths()[1]

    def history(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """A copy of the prompt and of the output."""
        words, n_prompt = self._handle.history()
        tokens = np.frombuffer(words, INT32)
        return tokens[:n_prompt], tokens[n_prompt:]

    @property
    def is_thinking(self) -> bool:
        """True while a thinking block is open: the time to pause a stop matcher."""
        return self._handle.is_thinking()

    def finish_reason(self, stop: StopMatcher | None = None) -> FinishReason | None:
        """Why the sequence is over, or None. Pass its matcher to hear of stop strings too."""
        if stop is None:
            return self._handle.finish_reason()
        if not isinstance(stop, StopMatcher):
            raise refusal("stop", "a StopMatcher", stop)
        return self._handle.finish_reason(stop._handle)

    @overload
    def next(
        self,
        logits: Array,
        mask: Array | None = None,
        *,
        logprobs: None = None,
        **inputs: "Unpack[StepInputs]",
    ) -> int: ...
    @overload
    def next(
        self,
        logits: Array,
        mask: Array | None = None,
        *,
        logprobs: LogprobsOptions | int,
        **inputs: "Unpack[StepInputs]",
    ) -> Logprobs: ...
    def next(
        self,
        logits: Array,
        mask: Array | None = None,
        *,
        ids: Tokens | None = None,
        bias: Bias | None = None,
        retry: int = 0,
        logprobs: LogprobsOptions | int | None = None,
    ) -> int | Logprobs:
        """Draws a token and accepts it. With `logprobs` it comes inside a `Logprobs`."""
        step = pack_step(mask, ids, bias, retry)
        return self._handle.draw(as_row(logits), step, pack_logprobs(logprobs), True)

    @overload
    def draw(
        self,
        logits: Array,
        mask: Array | None = None,
        *,
        logprobs: None = None,
        **inputs: "Unpack[StepInputs]",
    ) -> int: ...
    @overload
    def draw(
        self,
        logits: Array,
        mask: Array | None = None,
        *,
        logprobs: LogprobsOptions | int,
        **inputs: "Unpack[StepInputs]",
    ) -> Logprobs: ...
    def draw(
        self,
        logits: Array,
        mask: Array | None = None,
        *,
        ids: Tokens | None = None,
        bias: Bias | None = None,
        retry: int = 0,
        logprobs: LogprobsOptions | int | None = None,
    ) -> int | Logprobs:
        """Draws without accepting, so it repeats. After a rejection, pass the next `retry`."""
        step = pack_step(mask, ids, bias, retry)
        return self._handle.draw(as_row(logits), step, pack_logprobs(logprobs), False)

    def score(
        self,
        logits: Array,
        token: SupportsIndex,
        mask: Array | None = None,
        *,
        ids: Tokens | None = None,
        bias: Bias | None = None,
        retry: int = 0,
        logprobs: LogprobsOptions | int = 0,
    ) -> Logprobs:
        """The logprobs that a draw of `token` would report. Changes nothing."""
        step, wanted = pack_step(mask, ids, bias, retry), pack_logprobs(logprobs)
        token = as_token(token, "score")
        return self._handle.score(as_row(logits), step, wanted, token)

    def distribution(
        self,
        logits: Array,
        mask: Array | None = None,
        *,
        ids: Tokens | None = None,
        bias: Bias | None = None,
        retry: int = 0,
    ) -> Ranked:
        """The ids and probabilities that a draw picks from, in rank order. Changes nothing."""
        step = pack_step(mask, ids, bias, retry)
        return ranked_arrays(self._handle.distribution(as_row(logits), step))

    def candidates(
        self,
        logits: Array,
        k: int,
        mask: Array | None = None,
        *,
        ids: Tokens | None = None,
        bias: Bias | None = None,
    ) -> Ranked:
        """The ids and edited logits of the first k tokens, before any stage. Changes nothing.

        There are fewer, or none, if fewer tokens are left, as on a shard that a mask has emptied.
        """
        step, k = pack_step(mask, ids, bias), as_integer(k, "k")
        return ranked_arrays(self._handle.candidates(as_row(logits), step, k))

    def explain(
        self,
        logits: Array,
        mask: Array | None = None,
        *,
        ids: Tokens | None = None,
        bias: Bias | None = None,
        retry: int = 0,
    ) -> Explanation:
        """Each token's edited logit, and the stage that cut it. Changes nothing."""
        step = pack_step(mask, ids, bias, retry)
        pair, temperature = self._handle.explain(as_row(logits), step)
        cut_by, edited = ranked_arrays(pair)
        return Explanation(edited, CUT_NAMES[cut_by], temperature)

    @overload
    def verify(
        self,
        rows: Array,
        draft: Tokens,
        draft_probs: Array | None = None,
        *,
        logprobs: None = None,
        **inputs: "Unpack[RowInputs]",
    ) -> list[int]: ...
    @overload
    def verify(
        self,
        rows: Array,
        draft: Tokens,
        draft_probs: Array | None = None,
        *,
        logprobs: LogprobsOptions | int,
        **inputs: "Unpack[RowInputs]",
    ) -> list[Logprobs]: ...
    def verify(
        self,
        rows: Array,
        draft: Tokens,
        draft_probs: Array | None = None,
        *,
        masks: Array | None = None,
        ids: Array | None = None,
        biases: Sequence[Bias | None] | None = None,
        logprobs: LogprobsOptions | int | None = None,
    ) -> list[int] | list[Logprobs]:
        """Accepts and returns a draft up to its first rejected token, and that one's replacement.

        Row i is the target model's after i draft tokens; a row after the last token is optional
        and yields one more. `draft_probs` has, for each draft token, the distribution that it was
        drawn from: a row of n_vocab probabilities, an (ids, probs) pair or a dict. Without it the
        result is what `next` gives, token for token.
        """
        tokens = as_ids(draft, "draft")
        matrix, steps = pack_rows(rows, "rows", masks, ids, biases)
        probs = prob_ids = None
        if draft_probs is not None:
            probs, prob_ids = as_draft_probs(draft_probs, len(tokens))
        wanted = (pack_logprobs(logprobs),) * len(matrix)
        return self._handle.verify(matrix, steps, wanted, tokens, probs, prob_ids)

    def __repr__(self) -> str:
        """The settings that differ from a new sampler's."""
        new = Sampler(self.n_vocab, dialect=self.dialect)
        names = [info.name for info in _settings.SETTINGS]
        shown = [name for name in names if name == "dialect" or self.get(name) != new.get(name)]
        settings = "".join(f", {name}={reprlib.repr(self.get(name))}" for name in shown)
        return f"{type(self).__name__}({self.n_vocab}{settings})"


for _name, _info in _settings.BY_NAME.items():
    setattr(SettingAttributes, _name, _settings.attribute(_info))
