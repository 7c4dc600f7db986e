"""Where the instances that leave particles or ribbons behind have been."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.game.model.effects.instances import Trails
from renderer.game.model.instancing.draw_data import PLACE_ROW, rejoined, split
from renderer.game.model.instancing.groups import Groups
from renderer.game.model.instancing.library import Library
from renderer.game.model.instancing.posing import NO_BLENDS, VisibleInstances, at_time, posed
from renderer.game.model.instancing.table import InstanceTable
from renderer.scene.frame import Frame

_PATH_SHIFT = 40  # an attached model's id is its holder's, with its attachment path in the bits from here up


class Snapshot(NamedTuple):
    """Some models in one frame."""

    time: float
    ids: Array
    matrices: Array  # (n, 4, 4) float32
    translations_low: Array  # (n, 3), as `split` gives them

    def transforms(self, some: Array) -> Array:
        """(some, 3, 4) float64."""
        return rejoined(self.matrices[some, :3], self.translations_low[some])


class History:
    """The last `length` seconds of those models that have moved in them, known from frame to frame by an id.

    Between two frames a model is taken to move in a straight line. One that is found elsewhere at the same
    time, or at an earlier one, was put there, and has no trail.
    """

    def __init__(self, length: float) -> None:
        self.length = length
        self._last: Snapshot | None = None
        self.ids = np.zeros(0, np.int64)  # of those that have a trail; the next two have an entry for each
        self._samples, self._moved_at = np.zeros((0, 0, 3, 4)), np.zeros(0)

    def record(self, now: Snapshot) -> tuple[Array, Array]:
        """Which of these models have a trail, and their (n, samples, 3, 4) transforms at the sample times."""
        last, self._last = self._last, now
        if last is None or now.time < last.time or (not len(self.ids) and _same(last, now)):
            self.ids = self.ids[:0]
            return self.ids, self._samples[:0]
        before, tracked = _places(last.ids, now.ids), _places(self.ids, now.ids)
        moved = (last.matrices[before] != now.matrices).any(axis=(1, 2)) & (before >= 0)
        moved_at = np.pad(self._moved_at, (0, 1), constant_values=-np.inf)[tracked]
        moved_at[moved] = now.time if now.time > last.time else -np.inf
        some = np.flatnonzero(moved_at > now.time - self.length)
        times = Trails.sample_times(now.time, self.length)
        fresh = np.count_nonzero(times[1:] > Trails.sample_times(last.time, self.length)[1] + 1e-9)
        present, previous = now.transforms(some)[:, None], last.transforms(before[some])[:, None]
        samples = np.empty((len(some), len(times), 3, 4))
        shares = (now.time - times[: fresh + 1]) / max(now.time - last.time, 1e-9)
        samples[:, : fresh + 1] = present + (previous - present) * shares[:, None, None]
        samples[:, fresh + 1 :] = previous
        if len(known := np.flatnonzero(tracked[some] >= 0)):
            samples[known, fresh + 1 :] = self._samples[tracked[some[known]], 1 : len(times) - fresh]
        self.ids, self._samples, self._moved_at = now.ids[some], samples, moved_at[some]
        return some, samples


class TrailKeeper:
    """What a world remembers from frame to frame for its effects."""

    def __init__(self) -> None:
        self._histories: dict[float, History] = {}  # by their length in seconds

    def may_have_trails(self, library: Library, table: InstanceTable, groups: Groups, rows: Array) -> Array:
        """Which of these instances may have a trail, which can be in the picture while they are not."""
        found = np.zeros(len(rows), bool)
        if ids := [each.ids for each in self._histories.values() if len(each.ids)]:
            found = np.isin(table.ids.take(rows), np.concatenate(ids) % (1 << _PATH_SHIFT))
        if groups.with_known_past:
            with_known_past = np.isin(
                rows, np.concatenate([groups.rows[group] for group in groups.with_known_past])
            )
            found |= with_known_past & (library.rows.history_lengths.take(table.prototypes.take(rows)) > 0)
        return found

    def trails(
        self,
        library: Library,
        table: InstanceTable,
        groups: Groups,
        visible: VisibleInstances,
        frame: Frame,
        *,
        few: bool,
    ) -> Iterator[tuple[Array, Trails]]:
        """The visible instances that have moved, with their trails, in a set for each length of history.

        Placements whose past is known need no earlier frame. In a world of `few`, nor does what they carry.
        """
        histories, self._histories = self._histories, {}
        history_lengths = library.rows.history_lengths.take(visible.prototypes)
        history_lengths *= ~table.is_scenery.take(visible.rows) | (visible.attachment_paths > 0)
        for length in sorted(set(history_lengths[history_lengths > 0].tolist())):
            some = (history_lengths == length).nonzero()[0]
            for group in groups.with_known_past:
                paths, places = (
                    visible.attachment_paths[some],
                    _places(groups.rows[group], visible.rows[some]),
                )
                if (known := (places >= 0) & ((paths == 0) | few)).any() and group._past:
                    times = Trails.sample_times(frame.time, length)
                    past = group._past(table.transforms[groups.rows[group]], times)[places[known]]
                    samples = _carried_along(library, table, visible, some[known], past, times, frame)
                    if (moved := (samples != samples[:, :1]).any(axis=(1, 2, 3))).any():
                        yield some[known][moved], Trails.through(samples[moved], times)
                    some = some[~known]
            if len(some):
                ids = table.ids.take(visible.rows[some]) + (visible.attachment_paths[some] << _PATH_SHIFT)
                history = self._histories[length] = histories.get(length) or History(length)
                now = Snapshot(frame.time, ids, visible.matrices[some], visible.data[some, PLACE_ROW, :3])
                moved, samples = history.record(now)
                if len(moved):
                    yield some[moved], Trails.through(samples, Trails.sample_times(frame.time, length))


def _carried_along(
    library: Library,
    table: InstanceTable,
    visible: VisibleInstances,
    some: Array,
    past: Array,
    times: Array,
    frame: Frame,
) -> Array:
    """(some, times, 4, 4): where these models were, given the `past` transforms of their placements."""
    rows, paths = visible.rows[some], visible.attachment_paths[some]
    past[..., :3, :3] *= library.rows.scales[table.prototypes[rows], None, None, None]
    for n in paths.nonzero()[0]:
        holders, _ = at_time(library, table, rows[n].repeat(len(times)), times)
        holders.matrices[:], holders.data[:, PLACE_ROW, :3] = split(past[n])
        everything, _ = posed(library, holders, NO_BLENDS, frame.camera, bake=False, hiding=False)
        own = everything.attachment_paths == paths[n]
        past[n] = rejoined(everything.matrices[own], everything.data[own, PLACE_ROW, :3])
    return past


def _same(last: Snapshot, now: Snapshot) -> bool:
    return last.ids.tobytes() == now.ids.tobytes() and last.matrices.tobytes() == now.matrices.tobytes()


def _places(known: Array, wanted: Array) -> Array:
    """Where each wanted id is among the known ones, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    order = known.argsort(kind="stable")
    found = order.take(known.searchsorted(wanted, sorter=order), mode="clip")
    return np.where(known[found] == wanted, found, -1)
