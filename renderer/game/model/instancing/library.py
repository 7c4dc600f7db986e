"""All the prototypes of a world, side by side in arrays, so that a frame needs no loop over them."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.game.model.batch_material import STILL_VALUES
from renderer.game.model.instancing import material_values
from renderer.game.model.instancing.animated_model import AnimatedModel
from renderer.game.model.instancing.bone_chains import MAX_CLOCKS
from renderer.game.model.instancing.columns import Columns
from renderer.game.model.instancing.draw_data import MATERIAL_VARIANTS
from renderer.game.model.instancing.joined_tracks import JoinedTracks
from renderer.game.model.instancing.prototypes import Part, Prototype, opaque_order, stages
from renderer.spans import SpanAllocator

PROTOTYPE = np.dtype(
    [
        ("are_models", bool),
        ("first_parts", np.intp),
        ("part_counts", np.intp),
        ("versions", np.int64),  # a new one says that its bounds have changed
        ("measured", bool),  # whether `spheres` is known, and those of its parts
        ("spheres", float, 4),
        ("boxes", float, (2, 3)),  # the bounding box that decides how soon it fades with distance
        ("static", bool),  # whether its draws need no sorting, and only their baked frames change with time
        ("sorted_whole", bool),  # whether its parts have priorities, which sorting them one by one would undo
        ("periods", float),  # of its sequence, in milliseconds
        ("scales", float),
        ("opacities", np.float32),
        ("have_bones", bool),
        ("posed", bool),  # whether any bone ever leaves its rest
        ("bones_move", bool),
        ("unbaked", bool),  # whether baking has yet to be tried
        ("baked", bool),
        ("clock_lengths", float, MAX_CLOCKS),  # of its sequence and baked global sequences, and then zeros
        ("colored", bool),  # whether any part has values other than STILL_VALUES
        ("wide", bool),  # whether any reads more of them than the colour
        ("have_attached", bool),  # whether models are attached to it
        ("have_effects", bool),
        ("model_particles", np.intp),  # how many of its particles can be models at one time
        ("sort_particles", bool),
        ("clock_periods", float),  # of its effects, in seconds
        ("history_lengths", float),  # the seconds of trail that its effects need
    ]
)
PART = np.dtype(
    [
        *((name, np.intp if kind is int else kind) for name, kind in Part.__annotations__.items()),
        ("owners", np.intp),  # the number of its prototype
        ("orders", np.int64),  # from `opaque_order`
        ("opaque_stages", np.uint8),  # its stage at full alpha
        ("spheres", float, 4),
        ("centres", float, 3),
        ("centre_moves", bool),
        ("values", np.float32, STILL_VALUES.shape),  # at time 0
        ("values_move", bool),
        ("tracks", np.intp, material_values.TRACKS),
        ("templates", np.int32, MATERIAL_VARIANTS),  # its draw in `Library.templates` plus 1; 0 until made
    ]
)
_BLANK_PROTOTYPE: dict[str, Any] = dict.fromkeys(PROTOTYPE.names or (), 0) | {"scales": 1, "opacities": 1}
_BLANK_PART: dict[str, Any] = {
    "values": STILL_VALUES,
    "values_move": False,
    "centre_moves": False,
    "templates": 0,
}


class Library:
    """Gives each prototype a number, and keeps it while its owner, a model or a building, is held."""

    def __init__(self) -> None:
        self.prototypes: list[Prototype | None] = []
        self.rows, self.parts = Columns(PROTOTYPE), Columns(PART)
        self.templates = gx.DrawList()
        self.frame_table = gx.Buffer(np.zeros((1, 4)))  # a frame's trails, and the order of sorted particles
        self._numbers: dict[object, dict[Hashable, int]] = {}  # by owner
        self._holds: Counter[object] = Counter()
        self._free: list[int] = []
        self._part_spans, self._version = SpanAllocator(), 0
        self._values, self._rotations, self._centres = JoinedTracks(), JoinedTracks(), JoinedTracks()
        self._uncentred: set[int] = set()  # baked prototypes whose moving centres are yet to be worked out
        self._timelines: dict[int, tuple[Array, Array]] = {}
        self._timeline: tuple[Array, Array] | None = None
        self._ranks: tuple[Array, Array] | None = None
        self._max_rows = math.inf

    def model(self, number: int) -> AnimatedModel:
        model = self.prototypes[number]
        assert isinstance(model, AnimatedModel)
        return model

    def hold(self, owner: object, times: int = 1) -> None:
        self._holds[owner] += times
        self._numbers.setdefault(owner, {})
        for each in _dependents(owner):
            self.hold(each, times)

    def release(self, owner: object) -> None:
        self._holds[owner] -= 1
        if not self._holds[owner]:
            del self._holds[owner]
            for number in self._numbers.pop(owner).values():
                self._forget(number)
        for each in _dependents(owner):
            self.release(each)

    def number(self, owner: object, key: Hashable, make: Callable[[], Prototype]) -> int:
        """The number of one of a held owner's prototypes, which is made if it is new."""
        numbers = self._numbers[owner]
        if key not in numbers:
            numbers[key] = self._add(make())
        return numbers[key]

    def number_of(self, model: "gx.Model", sequence: int | None = None) -> int:
        """The number of a held model in one sequence, or in its default one."""
        playing = model._animation_number(None) if sequence is None else sequence
        return self.number(model, playing, lambda: AnimatedModel(model, playing, self))

    def bake(self, numbers: Array) -> None:
        """Bake those of these prototypes that are not yet, with what is attached to them."""
        for number in np.unique(numbers[self.rows.unbaked.take(numbers)]).tolist():
            model = self.model(number)
            self.bake(np.array(model.child_numbers, np.intp))
            model.bake(self._max_rows)
            self._store(number, model)
            if model.poses:
                self._uncentred.add(number)
                self._timelines[number], self._timeline = model.timeline(number), None

    def limit_buffers(self, max_rows: float) -> bool:
        """Do without baked poses of more rows than this. Says whether that changed the limit."""
        if max_rows >= self._max_rows:
            return False
        self._max_rows = max_rows
        for number in self._timelines:
            if (poses := (model := self.model(number)).poses) and len(poses.buffer) > max_rows:
                model.bake(max_rows)
                self._store(number, model)
                self.parts.templates[self._span(number)] = 0
        return True

    def measure(self, numbers: Array) -> None:
        """Make sure that the spheres of these prototypes, and of their parts, are known."""
        if not (measured := self.rows.measured.take(numbers)).all():
            for number in np.unique(numbers[~measured]).tolist():
                spheres = self._prototype(number).spheres()
                self.parts.spheres[self._span(number)] = spheres[:-1]
                self.rows.write(number, spheres=spheres[-1], measured=True)

    def ranks(self) -> tuple[Array, Array]:
        """For each part: its place in the order of opaque draws, and that of its state among all states."""
        if self._ranks is None:
            dtype = np.uint16 if len(self.parts) <= 1 << 16 else np.intp  # which numpy sorts fastest
            ranks = np.empty(len(self.parts), dtype)
            ranks[self.parts.orders.argsort(kind="stable")] = np.arange(len(self.parts))
            self._ranks = ranks, np.unique(self.parts.state, return_inverse=True)[1]
        return self._ranks

    def template_numbers(self, parts: Array, variants: Array) -> Array:
        """Which of `templates` draws each part in each variant. Those that are missing are made."""
        table, keys = self.parts.templates.ravel(), parts * MATERIAL_VARIANTS + variants % MATERIAL_VARIANTS
        numbers: Array = table.take(keys)
        if not numbers.all():
            for key in np.unique(keys[numbers == 0]).tolist():
                part, variant = divmod(key, MATERIAL_VARIANTS)
                owner = self.parts.owners[part]
                draw = self._prototype(owner).draw(
                    part - self.rows.first_parts[owner], variant, self.frame_table
                )
                table[key] = self.templates.add(*draw) + 1
            numbers = table.take(keys)
        return numbers - 1

    def values(self, parts: Array, moments: Array, clocks: Array) -> Array:
        """(n, 6, 4): what `Tracks.values` gives for each part at its own time."""
        owners, tracks = self.parts.owners.take(parts), self.parts.tracks.take(parts, axis=0)
        linear = self._values.pick(owners, tracks[:, : material_values.LINEAR], moments, clocks)
        rotations = self._rotations.pick(owners, tracks[:, material_values.LINEAR :], moments, clocks)
        return material_values.from_samples(linear, rotations)

    def centres(self, parts: Array, moments: Array, clocks: Array) -> Array:
        """(n, 3): the point by which each part is sorted, at its own time."""
        owners = self.parts.owners.take(parts)
        for number in self._uncentred.intersection(owners.tolist()) if self._uncentred else ():
            self._uncentred.remove(number)
            curves = self.model(number).extents.centres
            self.parts.write(self._span(number), centres=curves.constant, centre_moves=curves.periods != 0)
            self._centres.set(number, curves if curves.moves else None)
        centres: Array = self.parts.centres.take(parts, axis=0)
        if len(some := self.parts.centre_moves.take(parts).nonzero()[0]):
            own = (parts[some] - self.rows.first_parts.take(owners[some]))[:, None]
            centres[some] = self._centres.pick(owners[some], own, moments[some], clocks[some])[:, 0]
        return centres

    def frames(self, numbers: Array, clock: Any, shares: Array) -> Array:
        """Where each share, from 0 to 1, of one of a prototype's clocks lies among its baked frames."""
        if self._timeline is None:
            lines = [self._timelines[number] for number in sorted(self._timelines)]
            self._timeline = np.concatenate([a for a, _ in lines]), np.concatenate([b for _, b in lines])
        found: Array = np.interp(AnimatedModel.clock_start(numbers, clock) + shares, *self._timeline)
        return found

    def _prototype(self, number: int) -> Prototype:
        prototype = self.prototypes[number]
        assert prototype
        return prototype

    def _span(self, number: int) -> slice:
        first = self.rows.first_parts[number]
        return slice(first, first + self.rows.part_counts[number])

    def _add(self, prototype: Prototype) -> int:
        number = self._free.pop() if self._free else len(self.prototypes)
        self.prototypes[number : number + 1] = [prototype]
        self.rows.reserve(len(self.prototypes))
        first = self._part_spans.allocate(count := len(prototype.parts))
        self.parts.reserve(self._part_spans.end)
        self.rows.write(number, **_BLANK_PROTOTYPE | {"first_parts": first, "part_counts": count})
        self._store(number, prototype)
        if count:
            own = dict(zip(Part._fields, map(np.array, zip(*prototype.parts, strict=True)), strict=True))
            self.parts.write(
                self._span(number),
                **_BLANK_PART | own | prototype.part_columns(),
                owners=number,
                orders=opaque_order(prototype),
                opaque_stages=stages(own["solid"], own["layer"], own["base"], np.ones(count)),
                centres=prototype.sort_centres(),
            )
        if isinstance(prototype, AnimatedModel) and prototype.values.curves:
            self._values.set(number, prototype.values.curves[0])
            self._rotations.set(number, prototype.values.curves[1])
        self._ranks = None
        return number

    def _store(self, number: int, prototype: Prototype) -> None:
        self._version += 1
        self.rows.write(number, **prototype.columns(), versions=self._version, measured=False)

    def _forget(self, number: int) -> None:
        self._part_spans.free(int(self.rows.first_parts[number]), int(self.rows.part_counts[number]))
        self.prototypes[number] = None
        self.rows.write(number, **_BLANK_PROTOTYPE)
        self._free.append(number)
        self._uncentred.discard(number)
        for tracks in (self._values, self._rotations, self._centres):
            tracks.set(number, None)
        if self._timelines.pop(number, None):
            self._timeline = None
        if self.templates:  # a list cannot forget one mesh or material, so it starts afresh
            self.templates = gx.DrawList()
            self.parts.templates[:] = 0


def _dependents(owner: object) -> Iterable["gx.Model"]:
    """The models that are drawn because this one is."""
    return owner._dependents() if isinstance(owner, gx.Model) else ()
