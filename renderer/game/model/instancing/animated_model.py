"""A model that plays one animation: the unit that a world bakes, bounds and instances."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.animation import Animation
from renderer.game.model.attachments import AttachmentPoint
from renderer.game.model.batch_material import FAINTEST, FULL, STILL_VALUES
from renderer.game.model.effects.effects import Effects
from renderer.game.model.effects.particles import Particles
from renderer.game.model.instancing.baking import BakedPoses, baked
from renderer.game.model.instancing.draw_data import (
    CARRIED,
    FADING,
    MATERIAL_VARIANTS,
    MIRRORED,
    OWN_LIGHT,
    vertex_source,
)
from renderer.game.model.instancing.extents import Extents
from renderer.game.model.skinned_mesh import SkinnedMesh

ADDITIVE = gx.EGxBlend.Add, gx.EGxBlend.NoAlphaAdd
_NO_TRACKS = (-1,) * 8


class Part(NamedTuple):
    """One draw of a model, as the sort sees it."""

    priority: int
    layer: int
    solid: bool
    additive: bool  # whether it only adds light, so that it commutes with others that do
    base: int  # how many parts further on the first solid one of its section is; 0 if there is none
    is_effect: bool = False  # whether it is a ribbon or an emitter, which follow the batches


class AnimatedModel:
    """`number` is its place in the world's library. `children` are the attached models."""

    def __init__(
        self,
        model: "gx.Model",
        sequence: int,
        number: int,
        children: list["AnimatedModel"],
        particle_models: list[tuple[Particles, "AnimatedModel"]],
    ) -> None:
        self.model, self.number = model, number
        self.children = children
        self.name = model.animations[sequence] if model.animations else None
        self.effects: Effects = model.effects(sequence)
        self.particle_models: list[tuple[Particles, AnimatedModel]] = particle_models
        self.points: list[AttachmentPoint] = [each.point for each in model.attached]
        self.animation: Animation = model.loaded_animation(sequence)
        self.skinned: SkinnedMesh = model.drawn.skinned
        self.batches = sorted(model.drawn.batches, key=lambda each: (each.batch.priority, each.batch.layer))
        sections = [each.batch.section for each in self.batches]
        self.sections: Array = self.skinned.centres.sections.searchsorted(sections)  # in the mesh's arrays
        self.parts = list(self._parts())
        # The number of each part's template in each variant, once it is made.
        self.templates = np.full((len(self.parts), MATERIAL_VARIANTS), -1)
        self.poses: BakedPoses | None = None
        self.extents = Extents(self, None)
        self.unbaked = self.posed = self.animation.leaves_rest

        paint = self.animation.paint(0.0)
        self.values = np.tile(STILL_VALUES, (len(self.parts), 1, 1))  # those of each part at time 0
        for values, batch in zip(self.values, self.batches, strict=False):
            values[:] = batch.tracks.values(paint)
        moving = np.zeros((len(self.parts), len(self.animation.paint_curves)), bool)
        for n, curves in enumerate(self.animation.paint_curves):
            if curves.moves:
                moving[:, n] = np.pad(curves.periods, (0, 1))[self.tracks[n]].any(axis=1)
        self.repaints = np.asarray(moving.any(axis=1))  # for each part, whether its values change with time
        # `painted` is whether its draws need more of their values than the colour, and `colored` any at all.
        weighted = any(max(each.tracks.weights) >= 0 for each in self.batches)
        self.painted = weighted or moving[:, 3:].any() or (self.values[:, 1:] != STILL_VALUES[1:]).any()
        self.colored = self.painted or self.repaints.any() or (self.values != STILL_VALUES).any()

    @cached_property
    def tracks(self) -> list[Array]:
        """For each of the animation's `paint_curves`, the (parts, k) tracks that each part reads."""
        every = (each.tracks for each in self.batches)
        rows = [(each.color, each.fade, *each.weights, *each.transforms) for each in every]
        table = np.array(rows + [_NO_TRACKS] * len(self.effects.draws), np.intp).reshape(-1, len(_NO_TRACKS))
        color, weights, transforms = np.split(table, [1, 6], axis=1)
        return [color, color, weights, transforms, transforms, transforms]

    @cached_property
    def steady(self) -> bool:
        """Whether, once it is baked, its draws need no sorting, and only their frames change with time."""
        if self.repaints.any() or self.children or self.effects:
            return False
        alphas = self.values[:, 0, 3].tolist()
        for n, (part, alpha) in enumerate(zip(self.parts, alphas, strict=True)):
            # A coat may be drawn before other models' solids only if what it lies on hides them.
            base = self.batches[n + part.base]
            covers = base.blend is gx.EGxBlend.Opaque and base.writes_depth and alphas[n + part.base] >= FULL
            if alpha >= FAINTEST and not (covers if part.layer else part.solid and alpha >= FULL):
                return False
        return True

    @cached_property
    def programs(self) -> list[Hashable]:
        """For each part, a value that is the same for parts that are likely to share a GL program."""
        batches = [(each.shaders, each.mode, self.posed) for each in self.batches]
        return [*batches, *[None] * len(self.effects.draws)]

    @cached_property
    def palettes(self) -> Array:
        """(parts, k): the bone that each index in a part's vertices stands for."""
        every = np.arange(max(self.skinned.mesh.geometry.bones_used, 1))
        palettes = [self.skinned.palettes.get(each.batch.section, every) for each in self.batches]
        return np.array(palettes + [np.zeros_like([*palettes, every][0])] * len(self.effects.draws))

    @cached_property
    def hangers(self) -> Array:
        """(children, 4, 4): from each attached model, at its own scale, to the bone that it hangs on."""
        matrices = np.array([child.model.scaling for child in self.children], np.float64)
        matrices[:, :3, 3] = [point.position for point in self.points]
        return matrices

    def bake(self) -> None:
        """With what is attached. `poses` stays None if each placement must be posed anew for each frame."""
        for child in self.children:
            child.bake()
        if self.unbaked:
            self.unbaked, self.poses = False, baked(self.animation, self.skinned.mesh)
        self.extents = Extents(self, self.poses)

    def draws_mesh(self, mesh: gx.Mesh) -> bool:
        return mesh is self.skinned.mesh or any(mesh is draw.mesh for draw, _ in self.effects.draws)

    def add_template(self, templates: gx.DrawList, part: int, variant: int, frame_table: gx.Buffer) -> int:
        if self.parts[part].is_effect:
            draw, _ = self.effects.draws[part - len(self.batches)]
            material = draw.material_for(frame_table, bool(variant & OWN_LIGHT))
            number = templates.add(draw.mesh, material)
        else:
            number = self._add_batch(templates, part, variant)
        self.templates[part, variant] = number
        return number

    def _parts(self) -> Iterator[Part]:
        bases = {each.batch.section: n for n, each in reversed(list(enumerate(self.batches))) if each.solid}
        for n, each in enumerate(self.batches):
            batch, additive = each.batch, each.blend in ADDITIVE and not each.writes_depth
            yield Part(batch.priority, batch.layer, each.solid, additive, bases.get(batch.section, n) - n)
        for draw, _ in self.effects.draws:  # as a layer, a solid one comes after all solid batches
            additive = draw.material.blend in ADDITIVE and not draw.material.depth_write
            yield Part(draw.priority, 1, draw.solid, additive, 0, is_effect=True)

    def _add_batch(self, templates: gx.DrawList, part: int, variant: int) -> int:
        batch, constants = self.batches[part], dict[str, Any]()
        section, chained = self.skinned.view.sections[batch.batch.section], False
        if self.poses and not variant & CARRIED:
            constants = {
                "poses": self.poses.buffer,
                "pose_rows": (3 * self.poses.clocks[0].columns, self.poses.chains),
            }
            *_, bones, owners = self.skinned.bone_boxes
            chained = not self.poses.plain[bones[(owners == self.sections[part]) & (bones >= 0)]].all()
            if (palette := self.skinned.palettes.get(batch.batch.section)) is not None:
                constants["palette"] = gx.Buffer(palette[:, None].repeat(4, axis=1))
        material = batch.material(
            fading=bool(variant & FADING),
            mirrored=bool(variant & MIRRORED),
            vertex=vertex_source(
                variant,
                posed=self.posed or bool(variant & CARRIED),
                chained=chained,
                palette="palette" in constants,
            ),
            constants=constants,
        )
        return templates.add(self.skinned.mesh, material, None, section.first, section.length)
