"""Values that change over a particle's life."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from renderer.arrays import Array
from renderer.formats.m2.arrays import table, tamed

# For each track: the type of a value, the stored value that means 1, and what holds where there are no keys.
_STORED: dict[str, tuple[DTypeLike, int, float]] = {
    "color": (("<f4", 3), 255, 1.0),
    "alpha": ("<i2", 32767, 1.0),
    "size": (("<f4", 2), 1, 1.0),
    "head_cell": ("<u2", 1, 0.0),
    "tail_cell": ("<u2", 1, 0.0),
    "cutoff": ("<i2", 32767, 0.0),
}
# Before Wrath, each of the two parts of life uses this much of the way between its keys.
_OLD_FIRST, _OLD_LAST = 0.005, 0.995


class LifeTrack(NamedTuple):
    """Keys with straight lines between them. Two keys at one time are a jump."""

    times: Array  # 0 at birth and 1 at death
    values: Array  # (keys, components)
    keyed: bool = True  # False where the file has no keys, and the one here is a default

    def at(self, times: Array) -> Array:
        """The (times, components) values at these shares of life."""
        return np.stack([np.interp(times, self.times, column) for column in self.values.T], axis=-1)

    def raised(self, amount: float) -> "LifeTrack":
        """The same track with `amount` added to every value."""
        return self._replace(values=self.values + amount)


def stored_keys(data: bytes, record: Any, name: str) -> tuple[Array, Array]:
    """The times and the values of one of a record's tracks, from Wrath on. Their counts can differ."""
    times = table(data, record[name]["times"], "<i2", "times of a life track")
    return times, table(data, record[name]["values"], _STORED[name][0], "values of a life track")


def read_life_track(data: bytes, record: Any, name: str) -> LifeTrack:
    """One of a record's tracks, from Wrath on."""
    times, values = stored_keys(data, record, name)
    _, unit, default = _STORED[name]
    if not (count := min(len(times), len(values))):
        return LifeTrack(np.zeros(1), np.full((1, *(values.shape[1:] or (1,))), default), keyed=False)
    values = tamed(values[:count].reshape(count, -1).astype(np.float64))
    return LifeTrack(np.maximum.accumulate(times[:count]) / 32767, values / unit)


def old_track(midpoint: float, values: Array) -> LifeTrack:
    """A track from before Wrath, which has values at birth, at the midpoint and at death."""
    shares = np.array([[_OLD_FIRST], [_OLD_LAST]])
    parts = [start + shares * (end - start) for start, end in pairwise(values.astype(np.float64))]
    return LifeTrack(np.array([0.0, midpoint, midpoint, 1.0]), np.concatenate(parts))


def old_cells(midpoint: float, parts: Sequence[Sequence[int]]) -> LifeTrack:
    """A cell track from before Wrath. Each of life's two parts has a first cell, a last one and repeats."""
    times, cells = [], []
    for (first, last, repeats), span in zip(parts, ((0, midpoint), (midpoint, 1)), strict=True):
        ends = [first, last + 1] if first <= last else [first + 1, last]
        runs = min(max(repeats, 1), 256)
        shares = np.repeat(np.arange(runs + 1) / runs, 2)[1:-1]  # of this part of life
        keys = np.array((ends if repeats else [first, first]) * runs)
        inner = (shares > _OLD_FIRST) & (shares < _OLD_LAST)
        start, end = np.interp((_OLD_FIRST, _OLD_LAST), shares, keys)
        times += [span[0], *np.interp(shares[inner], (_OLD_FIRST, _OLD_LAST), span), span[1]]
        cells += [start, *keys[inner], end]
    keyed = any(first or last for first, last, _ in parts)
    return LifeTrack(np.array(times), np.array(cells)[:, None], keyed)
