"""A table of what is open, which keeps nothing open by itself."""

from typing import Any, TypeVar
from weakref import WeakValueDictionary

K = TypeVar("K")
V = TypeVar("V")


class InUse(WeakValueDictionary[K, V]):
    """A WeakValueDictionary that can be pickled, along with whatever holds its values."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), None, None, iter(list(self.items()))
