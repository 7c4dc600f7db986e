"""The effects of one frame's instances: their clocks and order, and the models that particles are."""

from collections.abc import Iterator

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.game.model.animation import milliseconds, moment_in
from renderer.game.model.batch_material import FULL
from renderer.game.model.effects.instances import FOR_EVER, EffectInstances, FrameTable, Trails
from renderer.game.model.effects.model_particles import model_copies
from renderer.game.model.instancing.draw_data import (
    COLOR_ROW,
    PLACE_ROW,
    rejoined,
)
from renderer.game.model.instancing.library import Library
from renderer.game.model.instancing.posing import VisibleInstances, carried, groups_of
from renderer.game.model.instancing.table import InstanceTable
from renderer.limits import MAX_FRAME_MODEL_PARTICLES

_BEFORE_THE_END = 1e-3  # an animation that is played once is held this long before it would start again


class FrameEffects:
    """The clocks and trails of effects in one frame. `timings` has a row for each visible instance."""

    def __init__(
        self, library: Library, table: InstanceTable, visible: VisibleInstances, time: float
    ) -> None:
        self._library, self._table, self._time = library, table, time
        self.frame_table, self._trails = FrameTable(), list[tuple[Array, Trails]]()
        self.visible, self.timings = visible, self._timings(visible)

    def add_trails(self, some: Array, trails: Trails) -> None:
        """Give these visible instances these trails."""
        self.timings[some, 3] = self.frame_table.add(trails.rows())
        self._trails.append((some, trails))

    def model_particles(self, camera: gx.Camera) -> Iterator[VisibleInstances]:
        """The models that particles are. Each takes the light and fog of the model that emits it.

        Where there would be more than the limit, only the nearest instances emit theirs.
        """
        visible, prototypes = self.visible, self._library.rows
        if not len(emitting := prototypes.model_particles.take(visible.prototypes).nonzero()[0]):
            return
        emitting = emitting[
            np.linalg.norm(visible.matrices[emitting, :3, 3] - camera.eye, axis=1).argsort(kind="stable")
        ]
        totals = prototypes.model_particles.take(visible.prototypes[emitting]).cumsum()
        emitting = np.sort(emitting[: max(totals.searchsorted(MAX_FRAME_MODEL_PARTICLES, "right"), 1)])
        for number, members in groups_of(visible.prototypes[emitting]):
            for some, placed in self._placed(emitting[members]):
                for particles, emitted in self._library.model(number).particle_models:
                    transforms, tints, ages, owners = model_copies(particles, placed)
                    copies = carried(visible, some[owners], emitted, transforms)
                    copies.data[:, COLOR_ROW], copies.attachment_paths[:] = tints, -1
                    copies.faded[:] = ~(tints[:, 3] >= FULL)
                    copies.clocks[:] = milliseconds(ages)
                    copies.moments[:] = moment_in(prototypes.periods[emitted], copies.clocks, False)
                    yield copies

    def extend(self, visible: VisibleInstances) -> None:
        """`visible` begins with the models that it has, and goes on with more."""
        self.timings = np.concatenate([self.timings, self._timings(visible)[len(self.timings) :]])
        self.visible = visible

    def orders(self, camera: gx.Camera) -> Iterator[tuple[Array, int, Array]]:
        """For each emitter that sorts: its visible instances, its part's number, and their orders' starts."""
        sorting = self._library.rows.sort_particles.take(self.visible.prototypes).nonzero()[0]
        for number, members in groups_of(self.visible.prototypes[sorting]):
            model = self._library.model(number)
            for some, placed in self._placed(sorting[members]):
                for draw, starts in model.effects.orders(placed, camera, self.frame_table):
                    yield some, len(model.batches) + draw, starts

    def _timings(self, visible: VisibleInstances) -> Array:
        prototypes, table, rows = self._library.rows, self._table, visible.rows
        # What is placed plays at the time plus its offset. All else has only the clock of global sequences.
        placed = visible.attachment_paths == 0
        if self._time < table.blends_end:
            placed &= self._time >= table.settings["change"][rows]
        times = visible.clocks / 1000 - table.shifts.take(rows) * placed
        timings = np.zeros((len(rows), 4), np.float32)
        timings[:, 0], timings[:, 2] = times % prototypes.clock_periods.take(visible.prototypes), FOR_EVER
        if len(once := (table.once.take(rows) & placed).nonzero()[0]):
            ends = prototypes.periods[visible.prototypes[once]] / 1000 - _BEFORE_THE_END
            timings[once, 1], timings[once, 2] = (times[once] - ends).clip(0), times[once]
        return timings

    def _placed(self, members: Array) -> Iterator[tuple[Array, EffectInstances]]:
        """These visible instances, in sets that have the same trails or none."""
        visible, sources = self.visible, np.zeros(len(self.timings), np.intp)
        numbers = sources.copy()
        for source, (some, _) in enumerate(self._trails, 1):
            sources[some], numbers[some] = source, np.arange(len(some))
        for source, some in groups_of(sources[members]):
            some, trails = members[some], self._trails[source - 1][1] if source else None
            transforms = rejoined(visible.matrices[some], visible.data[some, PLACE_ROW, :3])
            timings = self.timings[some].astype(np.float64)
            own = trails and trails._replace(samples=trails.samples[numbers[some]])
            yield (
                some,
                EffectInstances(
                    transforms, timings[:, 0], timings[:, 1:3], visible.data[some, COLOR_ROW], own
                ),
            )
