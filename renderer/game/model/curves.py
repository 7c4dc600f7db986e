"""The values of many tracks, at one moment or at many."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from renderer.arrays import Array
from renderer.formats.m2.tracks import Keys

CONSTANT, SEQUENCE = 0, -1  # in `periods`: a track that never changes, and one that follows the sequence

# Each track's times are moved into a range of their own, so that one search serves all tracks.
_SPACING = 1 << 35


class Curves:
    """A track with no keys has the value `default`. Those of four components are rotations.

    Times are in milliseconds. A `moment` lies within the sequence; a `clock` never wraps, and drives the
    tracks that follow a global sequence. `periods` has each track's global sequence's length.
    """

    def __init__(self, keys: Keys, default: ArrayLike) -> None:
        ends = np.cumsum(keys.counts)
        self.keys, self._first, self._last = keys, ends - keys.counts, ends - 1
        self.constant = np.empty((len(ends), keys.values.shape[1]), np.float32)  # `default`, or its first key
        self.constant[:] = default
        self.periods = np.zeros(len(ends), np.int64)
        self._track_of = track_of = np.repeat(np.arange(len(ends)), keys.counts)
        if len(track_of):
            keyed = keys.counts > 0
            self.constant[keyed] = keys.values[self._first[keyed]]
            changing = track_of[(keys.values != self.constant[track_of]).any(axis=1)]
            self.periods[changing] = keys.periods[changing]
        self._moving = self.periods.nonzero()[0]
        self._ordered = keys.times + track_of * _SPACING

    @classmethod
    def still(cls, values: ArrayLike) -> "Curves":
        """Constant tracks, from an array of (tracks, components) values."""
        rows = np.array(values, np.float32)
        none = np.zeros(len(rows), np.int64)
        return cls(Keys(none, none[:0], rows[:0], none > 0, none), rows)

    @classmethod
    def joined(cls, parts: Sequence["Curves"]) -> "Curves":
        """The tracks of all the parts, concatenated. Narrower ones get zeros in their further components."""
        counts, times, values, smooth, periods = zip(*(part.keys for part in parts), strict=True)
        join = np.concatenate
        keys = Keys(join(counts), join(times), _stacked(values), join(smooth), join(periods))
        return cls(keys, _stacked([part.constant for part in parts]))

    def held(self, tracks: Array, values: Array) -> "Curves":
        """The same tracks, but those that a mask picks stay at their rows of `values`."""
        keys, kept = self.keys, ~tracks[self._track_of]
        keys = keys._replace(counts=keys.counts * ~tracks, times=keys.times[kept], values=keys.values[kept])
        return Curves(keys, np.where(tracks[:, None], values, self.constant))

    @property
    def moves(self) -> bool:
        return len(self._moving) > 0

    @property
    def follows_sequence(self) -> bool:
        """Whether any track changes with the sequence's own time, rather than with a global sequence."""
        return SEQUENCE in self.periods

    @property
    def longest_loop(self) -> int:
        """The length of the longest global sequence that changes any track."""
        return int(self.periods.max(initial=0))

    def largest(self) -> Array:
        """(tracks, components): the greatest magnitude that each reaches."""
        largest: Array = abs(self.constant)
        np.maximum.at(largest, self._track_of, abs(self.keys.values))
        return largest

    def key_times(self, tracks: Array) -> tuple[Array, Array]:
        """The times of the keys of the tracks that a mask picks, and those at which a value jumps."""
        times, values, track_of = self.keys.times, self.keys.values, self._track_of
        sudden = ~self.keys.smooth[track_of[1:]] | (times[1:] <= times[:-1])
        jumps = sudden & (track_of[1:] == track_of[:-1]) & (values[1:] != values[:-1]).any(axis=1)
        return times[tracks[track_of]], times[1:][jumps & tracks[track_of[1:]]]

    def at(self, moment: ArrayLike, clock: ArrayLike, only: int | None = None) -> Array:
        """(..., tracks, components): every track at each of the times, or `only` those of one period."""
        values = np.empty(np.shape(moment) + self.constant.shape, np.float32)
        values[:] = self.constant
        if len(moving := self._moving if only is None else (self.periods == only).nonzero()[0]):
            times = (np.asarray(each)[..., None] for each in (moment, clock))
            values[..., moving, :] = self._between_keys(moving, *times)
        return values

    def pick(self, tracks: Array, moments: Array, clocks: Array) -> Array:
        """(n, k, components): for each of n times, the k tracks that its row of `tracks` names."""
        values: Array = self.constant.take(tracks, axis=0)
        rows, columns = self.periods[tracks].nonzero()
        if len(rows):
            values[rows, columns] = self._between_keys(tracks[rows, columns], moments[rows], clocks[rows])
        return values

    def _between_keys(self, tracks: Array, moment: Array, clock: Array) -> Array:
        times, periods, last = self.keys.times, self.periods[tracks], self._last[tracks]
        now = np.where(periods > 0, clock % periods, moment)
        found = self._ordered.searchsorted(now.astype(np.int64) + tracks * _SPACING, "right") - 1
        before = np.minimum(np.maximum(found, self._first[tracks]), last)
        after = np.minimum(before + 1, last)
        start = times[before]
        part = np.minimum(np.maximum(now - start, 0) / np.maximum(times[after] - start, 1), 1)
        part = (part * self.keys.smooth[tracks])[..., None]
        return mixed(self.keys.values.take(before, axis=0), self.keys.values.take(after, axis=0), part)


def _stacked(tables: Sequence[Array]) -> Array:
    """Their rows in turn, each filled up with zeros to the width of the widest."""
    rows, end = np.zeros((sum(map(len, tables)), max(each.shape[1] for each in tables)), np.float32), 0
    for each in tables:
        rows[end : (end := end + len(each)), : each.shape[1]] = each
    return rows


def mixed(a: Array, b: Array, part: Array) -> Array:
    """Interpolate from `a`, where `part` is 0, to `b`, where it is 1.

    Quaternions take the shorter arc, or for half a turn the one their signs give, and are not normalised.
    """
    if a.shape[-1] != 4:
        between: Array = a + (b - a) * part
        return between
    cosine = np.einsum("...i,...i->...", a, b)[..., None]
    angle = np.arccos(np.minimum(np.where(cosine < -1e-3, -cosine, cosine), 0.9999))
    turned = (angle * part).astype(np.float32)
    rotations: Array = a * np.sin(angle - turned) + b * np.sin(np.where(cosine < -1e-3, -turned, turned))
    return rotations
