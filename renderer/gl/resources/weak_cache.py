"""What a device keeps for a value, for as long as the value lives."""

import weakref
from typing import Generic, Protocol, TypeVar


class Releasable(Protocol):
    def release(self) -> None: ...


C = TypeVar("C", bound=Releasable)


class WeakCache(Generic[C]):
    """Keyed by identity. A value can die on any thread, so its copy waits for `sweep` to be released."""

    def __init__(self) -> None:
        self._live: dict[int, tuple[weakref.ref[object], C]] = {}
        self._dead: list[C] = []

    def get(self, value: object) -> C | None:
        entry = self._live.get(id(value))
        return entry[1] if entry else None

    def put(self, value: object, copy: C) -> C:
        key, live, dead = id(value), self._live, self._dead
        if key in live:
            dead.append(live[key][1])
        live[key] = weakref.ref(value, lambda _: dead.append(live.pop(key)[1])), copy
        return copy

    def values(self, ids: set[int] | None) -> list[object]:
        """Those of the values that have these ids; with None, all of them."""
        entries = list(self._live.values()) if ids is None else map(self._live.get, ids)
        return [value for entry in entries if entry and (value := entry[0]()) is not None]

    def sweep(self) -> bool:
        """Release the copies of the values that have died, and say whether there were any."""
        some = bool(self._dead)
        while self._dead:
            self._dead.pop().release()
        return some

    def release(self) -> None:
        while self._live:
            self._dead.append(self._live.popitem()[1][1])
        self.sweep()
