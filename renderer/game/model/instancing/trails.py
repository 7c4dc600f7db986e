"""Where the placements that leave something behind have been."""

from typing import NamedTuple

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.game.model.effects.placed import Trails
from renderer.game.model.instancing.draw_data import rejoined


class Sighting(NamedTuple):
    """Some models in one frame."""

    time: float
    ids: Array
    matrices: Array  # (n, 4, 4) float32
    nudges: Array  # (n, 3): what that rounds off their translations

    def transforms(self, some: Array) -> Array:
        """(some, 3, 4) float64."""
        return rejoined(self.matrices[some, :3], self.nudges[some])


class History:
    """The last `memory` seconds of those models that have moved in them, known from frame to frame by an id.

    Between two frames a model is taken to move in a straight line. One that is found elsewhere at the same
    time, or at an earlier one, was put there, and has no trail.
    """

    def __init__(self, memory: float) -> None:
        self.memory = memory
        self._last: Sighting | None = None
        self.ids = np.zeros(0, np.int64)  # of those that have a trail; the next two have an entry for each
        self._samples, self._moved_at = np.zeros((0, 0, 3, 4)), np.zeros(0)

    def record(self, now: Sighting) -> tuple[Array, Array]:
        """Which of these models have a trail, and their (n, samples, 3, 4) transforms at the sample times."""
        last, self._last = self._last, now
        if last is None or now.time < last.time or (not len(self.ids) and _same(last, now)):
            self.ids = self.ids[:0]
            return self.ids, self._samples[:0]
        before, tracked = _places(last.ids, now.ids), _places(self.ids, now.ids)
        moved = (last.matrices[before] != now.matrices).any(axis=(1, 2)) & (before >= 0)
        moved_at = np.pad(self._moved_at, (0, 1), constant_values=-np.inf)[tracked]
        moved_at[moved] = now.time if now.time > last.time else -np.inf
        some = np.flatnonzero(moved_at > now.time - self.memory)
        times = Trails.sample_times(now.time, self.memory)
        fresh = np.count_nonzero(times[1:] > Trails.sample_times(last.time, self.memory)[1] + 1e-9)
        present, previous = now.transforms(some)[:, None], last.transforms(before[some])[:, None]
        samples = np.empty((len(some), len(times), 3, 4))
        shares = (now.time - times[: fresh + 1]) / max(now.time - last.time, 1e-9)
        samples[:, : fresh + 1] = present + (previous - present) * shares[:, None, None]
        samples[:, fresh + 1 :] = previous
        if len(known := np.flatnonzero(tracked[some] >= 0)):
            samples[known, fresh + 1 :] = self._samples[tracked[some[known]], 1 : len(times) - fresh]
        self.ids, self._samples, self._moved_at = now.ids[some], samples, moved_at[some]
        return some, samples


def _same(last: Sighting, now: Sighting) -> bool:
    return last.ids.tobytes() == now.ids.tobytes() and last.matrices.tobytes() == now.matrices.tobytes()


def _places(known: Array, wanted: Array) -> Array:
    """Where each wanted id is among the known ones, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    order = known.argsort(kind="stable")
    found = order.take(known.searchsorted(wanted, sorter=order), mode="clip")
    return np.where(known[found] == wanted, found, -1)
