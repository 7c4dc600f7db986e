"""Values that change over a particle's life."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.formats.m2.arrays import table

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


def read_life_track(data: bytes, where: Any, dtype: str, unit: float, default: float = 0) -> LifeTrack:
    """A track from Wrath on. `unit` is the stored value that means 1."""
    times = table(data, where["times"], "<i2", "times of a life track")
    values = table(data, where["values"], dtype, "values of a life track")
    if not (count := min(len(times), len(values))):
        return LifeTrack(np.zeros(1), np.full((1, *(values.shape[1:] or (1,))), float(default)), keyed=False)
    values = values[:count].reshape(count, -1)
    values = np.where(np.isfinite(values), values, 0).astype(np.float64).clip(-1e9, 1e9)
    return LifeTrack(np.maximum.accumulate(times[:count]) / 32767, values / unit)


def old_track(midpoint: float, values: Array) -> LifeTrack:
    """A track from before Wrath, which has values at birth, at the midpoint and at death."""
    return _joined(midpoint, [LifeTrack(np.array([0.0, 1.0]), values[n : n + 2]) for n in (0, 1)])


def old_cells(midpoint: float, parts: Sequence[Sequence[int]]) -> LifeTrack:
    """A cell track from before Wrath. Each of life's two parts has a first cell, a last one and repeats."""
    tracks = []
    for first, last, repeats in parts:
        ends = [first, last + 1] if first <= last else [first + 1, last]
        runs = min(max(repeats, 1), 256)
        times = np.repeat(np.arange(runs + 1) / runs, 2)[1:-1]
        tracks.append(LifeTrack(times, np.tile(ends if repeats else [first, first], runs)[:, None]))
    return _joined(midpoint, tracks)._replace(keyed=any(first or last for first, last, _ in parts))


def _joined(midpoint: float, parts: Sequence[LifeTrack]) -> LifeTrack:
    times, values = [], []
    for part, span in zip(parts, ((0, midpoint), (midpoint, 1)), strict=True):
        inner = (part.times > _OLD_FIRST) & (part.times < _OLD_LAST)
        first, last = part.at(np.array([_OLD_FIRST, _OLD_LAST]))
        times += [span[0], *np.interp(part.times[inner], (_OLD_FIRST, _OLD_LAST), span), span[1]]
        values += [first, *part.values[inner], last]
    return LifeTrack(np.array(times), np.array(values))
