"""The effects of a world's models: their clocks, trails and order, and the models that particles are."""

from collections.abc import Iterator

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.animation import milliseconds, moment_in
from renderer.game.model.batch_material import FULL
from renderer.game.model.effects.model_particles import model_copies
from renderer.game.model.effects.placed import FOR_EVER, FrameTable, Placed, Trails
from renderer.game.model.instancing.draw_data import CARRIED, COLOR_ROW, MIRRORED, PLACE_ROW, rejoined, split
from renderer.game.model.instancing.library import ModelLibrary
from renderer.game.model.instancing.placements import Placements, as_stack
from renderer.game.model.instancing.posing import Shown, groups_of
from renderer.game.model.instancing.table import PlacementTable
from renderer.game.model.instancing.trails import History, Sighting
from renderer.game.model.skeleton import mirrors

_LINEAGE_SHIFT = 40  # an attached model's id is its holder's, with its lineage in the bits from here up
_BEFORE_THE_END = 1e-3  # an animation that is played once is held this long before it would start again


class TrailKeeper:
    """What a world remembers from frame to frame for its effects."""

    def __init__(self) -> None:
        self._histories: dict[float, History] = {}
        self._paths: dict[tuple[Placements, float], dict[float, Array]] = {}

    def unculled(self, placements: PlacementTable, memories: Array) -> Array | None:
        """Which placements may have a trail, which can be in the picture while they are not."""
        ids = [each.ids for each in self._histories.values() if len(each.ids)]
        if not ids and not placements.travelling:
            return None
        kept = np.isin(placements.ids, np.concatenate([placements.ids[:0], *ids]) % (1 << _LINEAGE_SHIFT))
        for _, rows in placements.travelling:
            kept[rows] |= memories[placements.models[rows]] > 0
        return kept

    def trails(
        self, library: ModelLibrary, placements: PlacementTable, shown: Shown, time: float
    ) -> Iterator[tuple[Array, Trails]]:
        """The shown models that have moved, with their trails, in a set for each length of memory."""
        table, histories, self._histories = library.table, self._histories, {}
        paths, self._paths = self._paths, {}
        memories = table.memories.take(shown.models)
        for memory in table.memory_lengths:
            if not len(some := (memories == memory).nonzero()[0]):
                continue
            rows, lineages = shown.rows.take(some), shown.lineages.take(some)
            ids = placements.ids.take(rows) + (lineages << _LINEAGE_SHIFT)
            history = self._histories[memory] = histories.get(memory) or History(memory)
            now = Sighting(time, ids, shown.matrices.take(some, axis=0), shown.data[some, PLACE_ROW, :3])
            moved, samples = history.record(now)
            if len(moved):
                yield some[moved], Trails.through(samples, Trails.sample_times(time, memory))
            # A path is asked where it was, which needs no earlier frame. It comes last, so that it wins.
            for group, span in placements.travelling:
                if len(mine := ((rows >= span.start) & (rows < span.stop) & (lineages == 0)).nonzero()[0]):
                    times, known = Trails.sample_times(time, memory), paths.get((group, memory), {})
                    past = self._paths[group, memory] = {
                        at: _on_path(group, at, known) for at in times.tolist()
                    }
                    samples = np.stack(list(past.values()), axis=1)[rows[mine] - span.start]
                    samples[..., :3] *= table.scales[shown.models[some[mine]], None, None, None]
                    yield some[mine], Trails.through(samples, times)


def _on_path(group: Placements, time: float, known: dict[float, Array]) -> Array:
    assert group.path
    if time in known and len(known[time]) == len(group):
        return known[time]
    return np.broadcast_to(as_stack(group.path(time)), (len(group), 4, 4))[:, :3]


class ShownEffects:
    """What the effects of one frame's models are told. `timings` has a row for each shown model."""

    def __init__(self, library: ModelLibrary, placements: PlacementTable, shown: Shown, time: float) -> None:
        self._library, self._placements, self._time = library, placements, time
        self.table, self._trails = FrameTable(), list[tuple[Array, Trails]]()
        self.shown, self.timings = shown, self._timings(shown)

    def add_trails(self, some: Array, trails: Trails) -> None:
        """Give these shown models these trails."""
        self.timings[some, 3] = self.table.add(trails.rows())
        self._trails.append((some, trails))

    def model_particles(self) -> Iterator[Shown]:
        """The models that particles are. Each takes the light and fog of the model that emits it."""
        shown, table = self.shown, self._library.table
        hosts = table.emit_models.take(shown.models).nonzero()[0]
        for number, members in groups_of(shown.models[hosts]):
            for some, placed in self._placed(hosts[members]):
                for particles, model in self._library[number].particle_models:
                    transforms, tints, ages, owners = model_copies(particles, placed)
                    copies = Shown(*(column.take(some[owners], axis=0) for column in shown))
                    copies.matrices[:], copies.data[:, PLACE_ROW, :3] = split(transforms)
                    copies.models[:], copies.data[:, COLOR_ROW], copies.lineages[:] = model.number, tints, -1
                    copies.faded[:] = ~(tints[:, 3] >= FULL)
                    copies.variants[:] &= ~np.uint8(MIRRORED | CARRIED)
                    copies.variants[:] |= mirrors(copies.matrices) * np.uint8(MIRRORED)
                    copies.clocks[:] = milliseconds(ages)
                    copies.moments[:] = moment_in(model.animation.period, copies.clocks, False)
                    yield copies

    def extend(self, shown: Shown) -> None:
        """`shown` begins with the models that it has, and goes on with more."""
        self.timings = np.concatenate([self.timings, self._timings(shown)[len(self.timings) :]])
        self.shown = shown

    def orders(self, camera: gx.Camera) -> Iterator[tuple[Array, int, Array]]:
        """For each emitter that sorts: the shown models, its part's number, and where each order starts."""
        sorting = self._library.table.sort_particles.take(self.shown.models).nonzero()[0]
        for number, members in groups_of(self.shown.models[sorting]):
            model = self._library[number]
            for some, placed in self._placed(sorting[members]):
                for draw, starts in model.effects.orders(placed, camera, self.table):
                    yield some, len(model.batches) + draw, starts

    def _timings(self, shown: Shown) -> Array:
        table, placements, rows = self._library.table, self._placements, shown.rows
        # What is placed plays at the time plus its offset. All else has only the clock of global sequences.
        placed = shown.lineages == 0
        if self._time < placements.settled:
            placed &= self._time >= placements.settings["change"][rows]
        times = shown.clocks / 1000 - placements.shifts.take(rows) * placed
        timings = np.zeros((len(rows), 4), np.float32)
        timings[:, 0], timings[:, 2] = times % table.clock_periods.take(shown.models), FOR_EVER
        if len(once := (placements.once.take(rows) & placed).nonzero()[0]):
            ends = table.periods[shown.models[once]] / 1000 - _BEFORE_THE_END
            timings[once, 1], timings[once, 2] = (times[once] - ends).clip(0), times[once]
        return timings

    def _placed(self, members: Array) -> Iterator[tuple[Array, Placed]]:
        """These shown models, in sets that have the same trails or none."""
        shown, sources = self.shown, np.zeros(len(self.timings), np.intp)
        numbers = sources.copy()
        for source, (some, _) in enumerate(self._trails, 1):
            sources[some], numbers[some] = source, np.arange(len(some))
        for source, some in groups_of(sources[members]):
            some, trails = members[some], self._trails[source - 1][1] if source else None
            transforms = rejoined(shown.matrices[some], shown.data[some, PLACE_ROW, :3])
            timings = self.timings[some].astype(np.float64)
            own = trails and trails._replace(samples=trails.samples[numbers[some]])
            yield some, Placed(transforms, timings[:, 0], timings[:, 1:3], shown.data[some, COLOR_ROW], own)
