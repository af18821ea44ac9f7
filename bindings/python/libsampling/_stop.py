"""Stop strings in streamed text."""

from collections.abc import Iterable
from itertools import count

from . import _core
from ._state import Stateful
from ._values import Text, as_bytes, as_flag, as_integer, as_texts

# In the order of sampling_stop_field.
MIN_TOKENS, INCLUDE, PAUSED = range(3)
MATCHED, MATCH_TOKEN, MATCH_BYTE, FED_TOKENS, RELEASED_TOKENS = range(3, 8)


class StopMatcher(Stateful[_core.Stop]):
    """Takes the text of each output token and gives back the bytes that are safe to show.

    It holds only what could still become a stop string, or is an unfinished UTF-8 character. The
    stop that ends first wins, then the longest, however the text is split.
    """

    __slots__ = ()
    _handle_type = _core.Stop

    def __init__(
        self,
        strings: Text | Iterable[Text] = (),
        *,
        min_tokens: int = 0,
        include_stop: bool = False,
    ) -> None:
        made = StopMatcher._around(_core.Stop.create(as_texts(strings, "stop strings")))
        made.min_tokens, made.include_stop = min_tokens, include_stop
        self._handle = made._handle

    def feed(self, piece: Text) -> bytes:
        """Takes one token's text, a str as UTF-8. After a match nothing more comes back."""
        return self._handle.feed(as_bytes(piece, "a piece"))

    def flush(self) -> bytes:
        """Gives back what is held, at the end of the output."""
        return self._handle.flush()

    @property
    def strings(self) -> tuple[bytes, ...]:
        indices = count()
        return tuple(iter(lambda: self._handle.string(next(indices)), None))

    @property
    def min_tokens(self) -> int:
        """Stops that end within this many tokens are plain text."""
        return self._handle.get(MIN_TOKENS)

    @min_tokens.setter
    def min_tokens(self, value: int) -> None:
        self._handle.set(MIN_TOKENS, as_integer(value, "min_tokens"))

    @property
    def include_stop(self) -> bool:
        """Whether the matched stop is shown too."""
        return bool(self._handle.get(INCLUDE))

    @include_stop.setter
    def include_stop(self, value: bool) -> None:
        self._handle.set(INCLUDE, as_flag(value, "include_stop"))

    @property
    def paused(self) -> bool:
        """Text fed while this is true is part of no stop."""
        return bool(self._handle.get(PAUSED))

    @paused.setter
    def paused(self, value: bool) -> None:
        self._handle.set(PAUSED, as_flag(value, "paused"))

    def _of_match(self, field: int) -> int | None:
        value = self._handle.get(field)
        return None if value < 0 else value

    @property
    def matched(self) -> int | None:
        """The index of the stop string that matched, or None."""
        return self._of_match(MATCHED)

    @property
    def match_token(self) -> int | None:
        """The token that completed the match, counted from 0."""
        return self._of_match(MATCH_TOKEN)

    @property
    def match_byte(self) -> int | None:
        """Where the match begins in all the text fed."""
        return self._of_match(MATCH_BYTE)

    @property
    def fed_tokens(self) -> int:
        return self._handle.get(FED_TOKENS)

    @property
    def released_tokens(self) -> int:
        """How many tokens' text has been given back whole."""
        return self._handle.get(RELEASED_TOKENS)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.strings)})"
