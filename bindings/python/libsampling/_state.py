"""What samplers and stop matchers share: copying, saving and going back."""

import copy
from types import MemberDescriptorType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from . import _core
from ._values import as_integer, refusal

if TYPE_CHECKING:
    from typing_extensions import Self

Handle = TypeVar("Handle", _core.Sampler, _core.Stop)


class Stateful(Generic[Handle]):
    __slots__ = ("__weakref__", "_handle")

    _handle: Handle
    _handle_type: ClassVar[Any]

    @classmethod
    def _around(cls, handle: Handle) -> "Self":
        made = cls.__new__(cls)
        made._handle = handle
        return made

    def _twin(self, handle: Handle) -> "Self":
        twin = self._around(handle)
        twin._restore(self._subclass_attributes())
        return twin

    def _subclass_attributes(self) -> dict[str, Any]:
        if Stateful in type(self).__bases__:
            return {}
        attributes = dict(getattr(self, "__dict__", ()))
        for cls in type(self).__mro__:
            if cls is Stateful:
                break
            for name, member in vars(cls).items() if vars(cls).get("__slots__") else ():
                if isinstance(member, MemberDescriptorType) and hasattr(self, name):
                    attributes[name] = getattr(self, name)
        return attributes

    def _restore(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            object.__setattr__(self, name, value)

    def clone(self) -> "Self":
        """A copy that continues exactly like this one."""
        return self._twin(self._handle.clone())

    def save(self) -> bytes:
        """The whole state, as bytes that load on any machine."""
        return self._handle.save()

    @classmethod
    def load(cls, saved: bytes | bytearray | memoryview) -> "Self":
        """The object that `save` wrote. Damaged bytes are refused."""
        if not isinstance(saved, (bytes, bytearray, memoryview)):
            raise refusal("saved state", "bytes", saved)
        return cls._around(cls._handle_type.load(bytes(saved)))

    def rollback(self, n_tokens: int) -> None:
        """Returns to the state before the last `n_tokens` tokens."""
        self._handle.rollback(as_integer(n_tokens, "n_tokens"))

    def reset(self) -> None:
        """Forgets every token. The settings stay."""
        self._handle.reset()

    def __copy__(self) -> "Self":
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Self":
        twin = memo[id(self)] = self._around(self._handle.clone())
        twin._restore(copy.deepcopy(self._subclass_attributes(), memo))
        return twin

    def __getstate__(self) -> tuple[bytes, dict[str, Any]]:
        return self.save(), self._subclass_attributes()

    def __setstate__(self, state: tuple[bytes, dict[str, Any]]) -> None:
        self._handle = self._handle_type.load(state[0])
        self._restore(state[1])
