"""What a device keeps for a value, for as long as the value lives."""

import weakref
from typing import Generic, Protocol, TypeVar


class Releasable(Protocol):
    def release(self) -> None: ...


C = TypeVar("C", bound=Releasable)


class WeakCache(Generic[C]):
    """It is keyed by identity. A value can die on any thread, so its copy is only put in `dead`."""

    def __init__(self, dead: list[Releasable]) -> None:
        self._live: dict[int, tuple[weakref.ref[object], C]] = {}
        self._dead = dead

    def get(self, value: object) -> C | None:
        entry = self._live.get(id(value))
        return entry[1] if entry else None

    def put(self, value: object, copy: C) -> C:
        key, live, dead = id(value), self._live, self._dead
        live[key] = weakref.ref(value, lambda _: dead.append(live.pop(key)[1])), copy
        return copy

    def values(self, ids: set[int] | None) -> list[object]:
        """Those of the values that have these ids; with None, all of them."""
        entries = list(self._live.values()) if ids is None else map(self._live.get, ids)
        return [value for entry in entries if entry and (value := entry[0]()) is not None]

    def release(self) -> None:
        while self._live:
            self._live.popitem()[1][1].release()
