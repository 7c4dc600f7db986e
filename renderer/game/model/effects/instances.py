"""The instances that an effect is drawn for, and the trails of those that have moved."""

import math
from typing import NamedTuple

import numpy as np

from renderer.arrays import Array

FOR_EVER = 1e30
TRAIL_SAMPLES, SHORTEST_GAP = 48, 1 / 120


class Trails(NamedTuple):
    """The past transforms of some instances. The first sample is the present, and the rest are ever older."""

    samples: Array  # (instances, samples, 3, 4), with translations relative to the present one
    first_gap: float  # in seconds, between the first two samples
    gap: float  # between any later two

    @staticmethod
    def sample_times(time: float, history_seconds: float) -> Array:
        """The present, and then times on a fixed grid, so that a trail does not shimmer between frames."""
        gap = max(history_seconds / TRAIL_SAMPLES, SHORTEST_GAP)
        steps = math.ceil(time / gap - 1e-6) - 1 - np.arange(math.ceil(history_seconds / gap - 1e-6) + 2)
        return np.concatenate([[time], steps * gap])

    @classmethod
    def through(cls, transforms: Array, times: Array) -> "Trails":
        """The trails through (instances, samples, 3 or 4, 4) transforms at the `sample_times`."""
        samples = transforms[:, :, :3].astype(np.float64)
        samples[..., 3] -= samples[:, :1, :, 3].copy()
        return cls(samples, times[0] - times[1], times[1] - times[2])

    def at(self, ages: Array) -> Array:
        """(n, k, 3, 4): each of n trails at its k ages. One trail can stand for all n."""
        gaps = self.samples.shape[1] - 1
        ends = np.cumsum([0, self.first_gap, *[self.gap] * (gaps - 1)])
        places = np.interp(ages, ends, np.arange(gaps + 1))
        before, trails = places.astype(np.intp).clip(max=gaps - 1), np.arange(len(self.samples))[:, None]
        younger, older = (self.samples[trails, before + n] for n in (0, 1))
        mixed: Array = younger + (older - younger) * (places - before)[..., None, None]
        return mixed

    def rows(self) -> Array:
        """(instances, rows, 4), as frame.glsl reads them."""
        count, samples = self.samples.shape[:2]
        rows = np.empty((count, 1 + 3 * samples, 4), np.float32)
        rows[:, 0] = self.first_gap, self.gap, samples - 1, 0
        rows[:, 1:] = self.samples.reshape(count, -1, 4)
        return rows


class EffectInstances(NamedTuple):
    """Some instances of one model at one moment. Each array has an entry for each."""

    transforms: Array
    clocks: Array  # the time in the animation, which is not wrapped
    ages: Array  # (n, 2): only particles with ages in this range are shown
    tints: Array
    trails: Trails | None = None  # None: they have all stood still

    @classmethod
    def over_time(cls, transform: Array, clocks: Array, trails: Trails | None = None) -> "EffectInstances":
        """One instance, with one trail if any, at each of many times."""

        def each(value: object, *shape: int) -> Array:
            return np.broadcast_to(np.asarray(value), (len(clocks), *shape))

        return cls(each(transform, 4, 4), clocks, each((0, FOR_EVER), 2), each(1, 4), trails)

    def only(self, some: Array) -> "EffectInstances":
        """The instances with these indices."""
        trails = self.trails and self.trails._replace(samples=self.trails.samples[some])
        return EffectInstances(
            self.transforms[some], self.clocks[some], self.ages[some], self.tints[some], trails
        )

    def matrices(self, ages: Array) -> Array:
        """(instances, ages or 1, 3, 4): each one's transform that long ago, relative to its position now."""
        return self.trails.at(ages) if self.trails else self.transforms[:, None, :3] * (1, 1, 1, 0)

    def shows(self, ages: Array) -> Array:
        """Whether each instance shows particles of these ages."""
        shown: Array = (ages >= self.ages[:, :1]) & (ages <= self.ages[:, 1:])
        return shown


class FrameTable:
    """The rows that one frame adds for its shaders: trails, and the order of sorted particles."""

    def __init__(self) -> None:
        self._parts, self._length = [np.zeros((1, 4), np.float32)], 1  # so that a start of 0 can mean none

    def add(self, rows: Array) -> Array:
        """Append (instances, rows, 4), and return the first row of each instance."""
        starts: Array = self._length + rows.shape[1] * np.arange(len(rows))
        self._parts.append(rows.reshape(-1, 4))
        self._length += len(self._parts[-1])
        return starts

    def rows(self) -> Array | None:
        """The whole table, or None if nothing was added."""
        return np.concatenate(self._parts, dtype=np.float32) if self._length > 1 else None
