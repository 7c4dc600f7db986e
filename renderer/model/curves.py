"""The values of many tracks at one moment."""

from collections.abc import Sequence

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.formats.m2.tracks import Keys

# Each track's times are moved into a range of their own, so that one search serves all tracks.
_SPACING = 1 << 35


class Curves:
    """A track with no keys has the value `default`. Those of four components are rotations."""

    def __init__(self, keys: Keys, default: Sequence[float]) -> None:
        ends = np.cumsum(keys.counts)
        starts, keyed = ends - keys.counts, keys.counts > 0
        self._constant = np.tile(np.array(default, np.float32), (len(ends), 1))
        self._constant[keyed] = keys.values[starts[keyed]]
        changes = (keys.values != np.repeat(self._constant, keys.counts, axis=0)).any(axis=1)
        track_of = np.repeat(np.arange(len(ends)), keys.counts)
        changing = np.bincount(track_of[changes], minlength=len(ends)) > 0
        self._moving = moving = np.flatnonzero(changing & (keys.periods != 0))
        self._first, self._last = starts[moving], ends[moving] - 1
        self._smooth, self._looped = keys.smooth[moving], keys.periods[moving] > 0
        self._periods = keys.periods[moving]
        self._times, self._values = keys.times, keys.values
        self._ordered = keys.times + track_of * _SPACING

    @property
    def moves(self) -> bool:
        return len(self._moving) > 0

    @property
    def follows_sequence(self) -> bool:
        """Whether any track changes with the sequence's own time, rather than with a global sequence."""
        return not self._looped.all()

    @property
    def longest_loop(self) -> int:
        """Of the global sequences that change anything, in milliseconds."""
        return int(self._periods.max(initial=0))

    def at(self, moment: float, clock: float) -> Array:
        """(tracks, components). In milliseconds, `moment` is within the sequence and `clock` never wraps."""
        if not self.moves:
            return self._constant
        now = np.where(self._looped, clock % self._periods, moment)
        found = np.searchsorted(self._ordered, now.astype(np.int64) + self._moving * _SPACING, "right") - 1
        before = np.minimum(np.maximum(found, self._first), self._last)
        after = np.minimum(before + 1, self._last)
        start = self._times[before]
        part = np.minimum(np.maximum(now - start, 0) / np.maximum(self._times[after] - start, 1), 1)
        part = (part * self._smooth)[:, None]
        a, b = self._values[before], self._values[after]
        values = self._constant.copy()
        values[self._moving] = _slerp(a, b, part) if a.shape[1] == 4 else a + (b - a) * part
        return values


def _slerp(a: Array, b: Array, part: Array) -> Array:
    """Not of unit length. It goes the short way round; for half a turn, the way that the keys say."""
    cosine = np.einsum("ti,ti->t", a, b)[:, None]
    sign = np.where(cosine < -1e-3, -1.0, 1.0)
    angle = np.arccos(np.minimum(cosine * sign, 0.9999))
    mixed: Array = a * np.sin(angle * (1 - part)) + b * (sign * np.sin(angle * part))
    return mixed
