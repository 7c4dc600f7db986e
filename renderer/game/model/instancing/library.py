"""All the animated models of a world, side by side in arrays, so that a frame needs no loop over them."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.animation import PAINT_DEFAULTS, Paint
from renderer.game.model.batch_material import STILL_VALUES, Tracks
from renderer.game.model.curves import SEQUENCE, Curves
from renderer.game.model.instancing.animated_model import AnimatedModel, Part
from renderer.game.model.instancing.bone_chains import MAX_CLOCKS
from renderer.game.model.instancing.draw_data import MATERIAL_VARIANTS
from renderer.game.model.instancing.prototypes import ranks_by_program, stages

_PICKED = Tracks(0, 0, (1, 2, 3, 4), (0, 1))  # where a part's values lie once its own tracks are picked out


class ModelLibrary:
    """Gives each animated model a number, and keeps it for as long as a placement uses its model."""

    def __init__(self) -> None:
        self.models: list[AnimatedModel | None] = []
        self._numbers: dict[gx.Model, dict[int, int]] = {}
        self._users: Counter[gx.Model] = Counter()
        self._templates = gx.DrawList()
        self._table: ModelTable | None = None
        self._next_id, self._frame_table = 0, gx.Buffer(np.zeros((1, 4)))

    def __getitem__(self, number: int) -> AnimatedModel:
        model = self.models[number]
        assert model
        return model

    @property
    def table(self) -> "ModelTable":
        """A new object after any change."""
        if self._table is None:
            if not self._templates:
                for model in filter(None, self.models):
                    model.templates[:] = -1
            self._table = ModelTable(self.models, self._templates, self._frame_table)
        return self._table

    def new_ids(self, count: int) -> Array:
        """Numbers that no placement of this world has had."""
        self._next_id += count
        return np.arange(self._next_id - count, self._next_id)

    def number(self, model: "gx.Model", sequence: int) -> int:
        """The model must be held."""
        numbers = self._numbers[model]
        if sequence not in numbers:
            children = [self[self.number(each, each.animation_number(None))] for each, *_ in model.attached]
            emitted = [
                (particles, self[self.number(each, each.animation_number(None))])
                for particles, each in model.effects(sequence).model_emitters()
            ]
            number = self.models.index(None) if None in self.models else len(self.models)
            self.models[number : number + 1] = [AnimatedModel(model, sequence, number, children, emitted)]
            numbers[sequence], self._table = number, None
        return numbers[sequence]

    def hold(self, model: "gx.Model") -> None:
        self._users[model] += 1
        self._numbers.setdefault(model, {})
        for each in _dependents(model):
            self.hold(each)

    def release(self, model: "gx.Model") -> None:
        self._users[model] -= 1
        if not self._users[model]:
            del self._users[model]
            for number in self._numbers.pop(model).values():
                self.models[number] = None
            self._templates, self._table = gx.DrawList(), None  # a list cannot forget a mesh or a material
        for each in _dependents(model):
            self.release(each)

    def bake(self, numbers: Array) -> None:
        for number in sorted(set(numbers.tolist())):
            self[number].bake()
        self._table = None


def _dependents(model: "gx.Model") -> list["gx.Model"]:
    """The models that are drawn because this one is."""
    return [*(each for each, *_ in model.attached), *filter(None, model.assembly.effects.models.values())]


class ModelTable:
    """Arrays with an entry for each number of a library, or for each part of all its models in turn."""

    def __init__(
        self, models: list[AnimatedModel | None], templates: gx.DrawList, frame_table: gx.Buffer
    ) -> None:
        self.frame_table = frame_table  # the effects' trails and orders
        self._numbered, self._models, self.templates = list(models), list(filter(None, models)), templates
        self.part_counts = self._each(lambda model: len(model.parts), np.intp)
        self.first_parts = self.part_counts.cumsum() - self.part_counts
        self.periods = self._each(lambda model: model.animation.period, float)
        self.scales = self._each(lambda model: model.model.scale, float)
        self.opacities = self._each(lambda model: model.model.opacity, np.float32)
        self.posed = self._each(lambda model: model.posed, bool)
        self.have_bones = self._each(lambda model: len(model.animation.skeleton.pivots), bool)
        self.unbaked = self._each(lambda model: model.unbaked, bool)
        self.baked = self._each(lambda model: model.poses is not None, bool)
        self.hosts = self._each(lambda model: len(model.children), bool)
        self.steady = self._each(lambda model: model.steady, bool) & (self.baked | ~self.posed)
        self.bones_move = self._each(
            lambda model: any(each.moves for each in model.animation.bone_curves), bool
        )
        self.colored = self._each(lambda model: model.colored, bool)
        self.painted = self._each(lambda model: model.painted, bool)
        self.have_effects = self._each(lambda model: bool(model.effects), bool)
        self.emit_models = self._each(lambda model: len(model.particle_models), bool)
        self.sort_particles = self._each(lambda model: model.effects.sorts, bool)
        self.clock_periods = self._each(lambda model: model.effects.clock_period, float)
        # Trails are kept in a few lengths, so that a short one is not as coarse as the longest.
        self.memories = self._each(lambda model: model.effects.memory, float)
        self.memories[self.memories > 0] = 2 ** np.ceil(np.log2(self.memories[self.memories > 0].clip(0.25)))
        self.memory_lengths = sorted(set(self.memories.tolist()) - {0})
        # Sorting each part by its own distance would undo a model's priorities.
        self.sorted_whole = self._each(lambda model: len({part.priority for part in model.parts}) > 1, bool)

        rows = np.array([part for model in self._models for part in model.parts], np.intp)
        self.priority, self.layer, solid, additive, self.base, effect = rows.reshape(
            -1, len(Part._fields)
        ).T.copy()
        self.solid, self.additive, self.is_effect = solid > 0, additive > 0, effect > 0
        self.repaints = self._joined(lambda model: model.repaints, np.zeros(0, bool))
        self.still_values = self._joined(lambda model: model.values, STILL_VALUES[None][:0])
        self.opaque_stages = stages(self.solid, self.layer, self.base, np.ones(len(rows)))
        programs = [program for model in self._models for program in model.programs]
        self.ranks = ranks_by_program(programs, self.first_parts.repeat(self.part_counts))
        self._template_numbers = self._joined(lambda model: model.templates.ravel(), np.zeros(0, int))

    def template_numbers(self, parts: Array, variants: Array) -> Array:
        """Which of `templates` draws each part in each variant. Those that are missing are made."""
        keys = parts * MATERIAL_VARIANTS + (variants & MATERIAL_VARIANTS - 1)
        numbers: Array = self._template_numbers.take(keys)
        if numbers.min(initial=0) < 0:
            owners = np.arange(len(self._numbered)).repeat(self.part_counts)
            for key in sorted(set(keys[numbers < 0].tolist())):
                part, variant = divmod(key, MATERIAL_VARIANTS)
                if model := self._numbered[owners[part]]:
                    own = part - self.first_parts[owners[part]]
                    self._template_numbers[key] = model.add_template(
                        self.templates, own, variant, self.frame_table
                    )
            numbers = self._template_numbers.take(keys)
        return numbers

    def values(self, parts: Array, moments: Array, clocks: Array) -> Array:
        """(n, 6, 4): what `Tracks.values` gives for each part at its own time."""
        picked = (curves.pick(tracks[parts], moments, clocks) for curves, tracks in self._paint)
        return _PICKED.values(Paint.of(picked))

    def frames(self, models: Array, clock: Any, times: Array) -> Array:
        """Where each time, in milliseconds on one of its model's clocks, lies among the baked frames."""
        lines, lengths, places, frames = self._timeline
        found: Array = np.interp(lines[models, clock] + times / lengths[models, clock], places, frames)
        return found

    @cached_property
    def global_periods(self) -> Array:
        """(models, 4): the lengths of the global sequences that each has baked, and then zeros."""
        periods = np.zeros((len(self._numbered), MAX_CLOCKS - 1))
        for model in self._models:
            for n, clock in enumerate(model.poses.clocks[1:] if model.poses else ()):
                periods[model.number, n] = clock.period
        return periods

    @cached_property
    def spheres(self) -> Array:
        """(models, 4): the centre and radius round each."""
        return np.array(
            [model.extents.spheres[-1] if model else np.zeros(4) for model in self._numbered]
        ).reshape(-1, 4)

    @cached_property
    def part_spheres(self) -> Array:
        return self._joined(lambda model: model.extents.spheres[:-1], np.zeros((0, 4)))

    @cached_property
    def centres(self) -> Curves:
        return Curves.joined([model.extents.centres for model in self._models])

    @cached_property
    def _timeline(self) -> tuple[Array, Array, Array, Array]:
        """Every clock's frames on one axis, where the clock runs from its line to one past it."""
        lines = 2.0 * np.arange(len(self._numbered) * MAX_CLOCKS).reshape(-1, MAX_CLOCKS)
        lengths, places, frames = np.ones_like(lines), list[Any](), list[Any]()
        for model in self._models:
            for n, clock in enumerate(model.poses.clocks if model.poses else ()):
                length = max(model.animation.period if clock.period == SEQUENCE else clock.period, 1)
                lengths[model.number, n] = length
                places += [lines[model.number, n] + clock.times / length, [lines[model.number, n] + 1.5]]
                frames += [np.arange(len(clock.times)), [len(clock.times) - 1.0]]
        return lines, lengths, np.concatenate(places), np.concatenate(frames)

    @cached_property
    def _paint(self) -> list[tuple[Curves, Array]]:
        """Each kind of paint track of all the models that repaint, with each part's tracks among them."""
        changing, found = [model for model in self._models if model.repaints.any()], []
        for kind, default in enumerate(PAINT_DEFAULTS):
            parts = [model.animation.paint_curves[kind] for model in changing]
            tracks, first = np.full((len(self.solid), changing[0].tracks[kind].shape[1]), -1), 0
            for model, curves in zip(changing, parts, strict=True):
                own, start = model.tracks[kind], self.first_parts[model.number]
                tracks[start : start + len(own)] = np.where(own < 0, -1, own + first)
                first += len(curves.periods)
            found.append((Curves.joined([*parts, Curves.still([default])]), tracks))
        return found

    def _each(self, value: Callable[[AnimatedModel], Any], dtype: Any) -> Array:
        return np.array([value(model) if model else 0 for model in self._numbered], dtype)

    def _joined(self, values: Callable[[AnimatedModel], Array], empty: Array) -> Array:
        return np.concatenate([empty, *map(values, self._models)])
