"""A model that plays one animation: the prototype that a world bakes, bounds and instances."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.game.model.attachments import AttachmentPoint
from renderer.game.model.batch_material import FAINTEST, FULL
from renderer.game.model.effects.particles import Particles
from renderer.game.model.instancing.baking import BakedPoses, baked
from renderer.game.model.instancing.bone_chains import MAX_CLOCKS
from renderer.game.model.instancing.draw_data import CPU_POSED, FADING, MIRRORED, OWN_LIGHT
from renderer.game.model.instancing.extents import Extents
from renderer.game.model.instancing.material_values import PartValues
from renderer.game.model.instancing.prototypes import Part, Prototype, name_of, only_adds, state_of
from renderer.game.model.shaders import Posing

if TYPE_CHECKING:
    from renderer.game.model.instancing.library import Library


class AnimatedModel(Prototype):
    """`children` are the attached models, which it adds to the library first, as it does its particles'."""

    keeps_order = True

    def __init__(self, model: "gx.Model", sequence: int, library: "Library") -> None:
        super().__init__()
        self.model = model
        self.animation_name = model.animations[sequence] if model.animations else None
        self.animation, self.effects = model._animation(sequence), model._effects(sequence)
        self.points: list[AttachmentPoint] = [each.point for each in model.attached]
        self.child_numbers = [library.number_of(each.model, each.animation) for each in model.attached]
        self.child_scales: list[float] = [each.scale_on(model) for each in model.attached]
        self.children = [library.model(number) for number in self.child_numbers]
        self.particle_models: list[tuple[Particles, int]] = [
            (particles, library.number_of(each)) for particles, each in self.effects.model_emitters()
        ]
        self.skinned, batches = model._assembly.drawn
        self.batches = sorted(batches, key=lambda each: (each.batch.priority, each.batch.layer))
        sections = [each.batch.section for each in self.batches]
        self.sections: Array = self.skinned.centres.sections.searchsorted(sections)  # in the mesh's arrays
        self.parts = list(self._parts())
        self.values = PartValues(self.animation, [each.tracks for each in self.batches], len(self.parts))
        self.posed = self.animation.leaves_rest
        self.poses: BakedPoses | None = None
        self.extents = Extents(self, None)
        self._is_unbaked = self.posed or any(child.posed for child in self.children)

    @cached_property
    def palettes(self) -> Array:
        """(parts, k): the bone that each index in a part's vertices stands for."""
        every = np.arange(max(self.skinned.mesh._geometry.bones_used, 1))
        palettes = [self.skinned.palettes.get(each.batch.section, every) for each in self.batches]
        return np.array(palettes + [np.zeros_like([*palettes, every][0])] * len(self.effects.draws))

    @cached_property
    def child_transforms(self) -> Array:
        """(children, 4, 4): from each attached model, at its own scale, to the bone that it hangs on."""
        matrices = np.array([np.diag([scale] * 3 + [1.0]) for scale in self.child_scales])
        matrices[:, :3, 3] = [point.position for point in self.points]
        return matrices

    def bake(self, max_rows: float) -> None:
        """`poses` stays None if each instance must be posed anew for each frame."""
        poses = baked(self.animation, self.skinned.mesh) if self.posed else None
        self.poses, self._draws = poses if poses and len(poses.buffer) <= max_rows else None, {}
        self.extents, self._is_unbaked = Extents(self, self.poses), False

    @staticmethod
    def clock_start(numbers: Any, clock: Any) -> Any:
        """Where a prototype's clock starts on the axis that all baked clocks share. Each is 1 long there.

        With one axis, one call of `np.interp` finds the baked frames of all the instances.
        """
        return 2.0 * (numbers * MAX_CLOCKS + clock)

    def timeline(self, number: int) -> tuple[Array, Array]:
        """The places of its baked frames on that axis, and the number of each within its clock."""
        places, frames = list[Any](), list[Any]()
        for n, (clock, length) in enumerate(
            zip(self.poses.clocks if self.poses else (), self._clock_lengths(), strict=False)
        ):
            places += [
                self.clock_start(number, n) + clock.times / length,
                [self.clock_start(number, n) + 1.5],
            ]
            frames += [np.arange(len(clock.times)), [len(clock.times) - 1.0]]
        return np.concatenate(places), np.concatenate(frames)

    def spheres(self) -> Array:
        return self.extents.spheres

    def sort_centres(self) -> Array:
        return self.extents.rest_centres.positions

    def columns(self) -> dict[str, Any]:
        animation, effects = self.animation, self.effects
        return {
            "are_models": True,
            "boxes": self.extents.stored_box,
            "static": self._is_static() and (self.poses is not None or not self.posed),
            "sorted_whole": len({part.priority for part in self.parts}) > 1,
            "periods": animation.period,
            "scales": self.model.scale,
            "opacities": self.model.opacity,
            "have_bones": len(animation.skeleton.pivots),
            "posed": self.posed,
            "bones_move": any(each.moves for each in animation.bone_curves),
            "unbaked": self._is_unbaked,
            "baked": self.poses is not None,
            "clock_lengths": self._clock_lengths(),
            "colored": self.values.colored,
            "wide": self.values.wide.any(),
            "have_attached": bool(self.children),
            "have_effects": bool(effects),
            "model_particles": sum(particles.slots for particles, _ in self.particle_models),
            "sort_particles": effects.sorts,
            "clock_periods": effects.clock_period,
            # Trails are kept in a few lengths, so that a short one is not as coarse as the longest.
            "history_lengths": effects.history_seconds
            and 2 ** np.ceil(np.log2(max(effects.history_seconds, 0.25))),
        }

    def part_columns(self) -> dict[str, Any]:
        return {
            "values": self.values.at_start,
            "values_move": self.values.moves,
            "tracks": self.values.tracks,
        }

    def new_draw(self, part: int, variant: int, frame_table: gx.Buffer) -> tuple[Any, ...]:
        if self.parts[part].is_effect:
            draw, _ = self.effects.draws[part - len(self.batches)]
            return draw.mesh, draw.material_for(frame_table, bool(variant & OWN_LIGHT))
        if variant & CPU_POSED:
            return self._batch_draw(part, variant, Posing.IN_DATA)
        if not self.poses:
            return self._batch_draw(part, variant, Posing.AT_REST)
        rows = 3 * self.poses.clocks[0].columns, self.poses.chains
        constants: dict[str, Any] = {"poses": self.poses.buffer, "pose_rows": rows}
        if (palette := self.skinned.palettes.get(self.batches[part].batch.section)) is not None:
            constants |= {"palette": gx.Buffer(palette[:, None].repeat(4, axis=1)), "has_palette": 1}
        *_, bones, owners = self.skinned.bone_boxes
        plain = self.poses.plain[bones[(owners == self.sections[part]) & (bones >= 0)]].all()
        return self._batch_draw(part, variant, Posing.BAKED if plain else Posing.CHAINED, **constants)

    def draw_for_bones(self, part: int, variant: int) -> tuple[Any, ...]:
        """As `draw`, for a batch that the draw's own `bones` skin."""
        if (part, ~variant) not in self._draws:
            self._draws[part, ~variant] = self._batch_draw(part, variant, Posing.OF_DRAW)
        return self._draws[part, ~variant]

    def _batch_draw(self, part: int, variant: int, posing: Posing, **constants: Any) -> tuple[Any, ...]:
        batch = self.batches[part]
        constants |= {"has_own_light": bool(variant & OWN_LIGHT), "has_values": self.values.wide[part]}
        material = batch.material(bool(variant & FADING), bool(variant & MIRRORED), posing, constants)
        section = self.skinned.view.sections[batch.batch.section]
        return self.skinned.mesh, material, None, section.first, section.length

    def _clock_lengths(self) -> list[float]:
        own = [clock.period for clock in self.poses.clocks[1:]] if self.poses else []
        return [max(self.animation.period, 1), *own, *[0] * (MAX_CLOCKS - 1 - len(own))]

    def _is_static(self) -> bool:
        if self.values.moves.any() or self.children or self.effects:
            return False
        alphas = self.values.at_start[:, 0, 3].tolist()
        for n, (part, alpha) in enumerate(zip(self.parts, alphas, strict=True)):
            # An overlay joins the static opaque draws only if its base layer is opaque and writes depth.
            base = self.batches[n + part.base]
            covers = base.blend is gx.EGxBlend.Opaque and base.writes_depth and alphas[n + part.base] >= FULL
            if alpha >= FAINTEST and not (covers if part.layer else part.solid and alpha >= FULL):
                return False
        return True

    def _parts(self) -> Iterator[Part]:
        bases = {each.batch.section: n for n, each in reversed(list(enumerate(self.batches))) if each.solid}
        name = name_of(self.model.path.name, self.batches[0].stages if self.batches else ())
        for n, each in enumerate(self.batches):
            batch, state = each.batch, state_of(each.blend, len(each.stages), each.raster_flags)
            additive, base = only_adds(each.blend, each.writes_depth), bases.get(batch.section, n) - n
            yield Part(state, name, each.solid, additive, batch.priority, batch.layer, base)
        for draw, _ in self.effects.draws:  # as an overlay, a solid one comes after all solid batches
            material = draw.material
            state = state_of(material.blend, len(material.stages), draw.is_ribbon, material.depth_write)
            additive = only_adds(material.blend, material.depth_write)
            yield Part(state, name, draw.solid, additive, draw.priority, layer=1, is_effect=True)
