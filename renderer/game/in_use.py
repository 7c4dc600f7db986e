"""A cache whose entries last only as long as something else refers to them."""

from typing import Any, TypeVar
from weakref import WeakValueDictionary

K = TypeVar("K")
V = TypeVar("V")


class InUse(WeakValueDictionary[K, V]):
    """A WeakValueDictionary that can be pickled, along with whatever holds its values."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), None, None, iter(list(self.items()))
