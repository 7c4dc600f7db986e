"""Caches that do not grow without end, even when their keys do, as those of an animation can."""

from typing import Any, TypeVar
from weakref import WeakValueDictionary

K = TypeVar("K")
V = TypeVar("V")


class BoundedCache(dict[K, V]):
    """A dict that is emptied when it is full. Reading it is as quick as reading any dict."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def put(self, key: K, value: V) -> V:
        if len(self) >= self._most:
            self.clear()
        self[key] = value
        return value


class InUse(WeakValueDictionary[K, V]):
    """Its entries last while something else refers to them. Unlike its base class, it can be pickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), None, None, iter(list(self.items()))
