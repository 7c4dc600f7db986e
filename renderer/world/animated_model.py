"""A model that plays one animation: the unit that a world bakes, bounds and instances."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.formats.m2.tracks import Keys
from renderer.model.batch_material import STILL_VALUES
from renderer.model.curves import Curves
from renderer.model.effects.particles import Particles
from renderer.model.effects.survey import survey_effects
from renderer.model.skinned_mesh import BoneBoxes, Points, placed
from renderer.world import bounds
from renderer.world.baking import BakedPoses, baked
from renderer.world.draw_data import CARRIED, FADING, MATERIAL_VARIANTS, MIRRORED, OWN_LIGHT, vertex_source

ADDITIVE = gx.EGxBlend.Add, gx.EGxBlend.NoAlphaAdd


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
        self.model, self.number, self.children = model, number, children
        self.name = model.animations[sequence] if model.animations else None
        self.effects, self.particle_models = model.effects(sequence), particle_models
        self.points = [each.point for each in model.attached]
        self.animation, self.shape = model.loaded_animation(sequence), model.figure.shape
        self.batches = sorted(model.figure.surfaces, key=lambda each: (each.batch.priority, each.batch.layer))
        self.sections = self.shape.centres.sections.searchsorted(
            [each.batch.section for each in self.batches]
        )
        bases = {each.batch.section: n for n, each in reversed(list(enumerate(self.batches))) if each.solid}
        self.parts = [
            Part(
                each.batch.priority,
                each.batch.layer,
                each.solid,
                each.blend in ADDITIVE and not each.writes_depth,
                bases.get(each.batch.section, n) - n,
            )
            for n, each in enumerate(self.batches)
        ]
        self.parts += [
            Part(
                each.priority,
                1,
                each.solid,
                each.material.blend in ADDITIVE and not each.material.depth_write,
                0,
                True,
            )
            for each, _ in self.effects.draws
        ]
        self.templates = np.full(
            (len(self.parts), MATERIAL_VARIANTS), -1
        )  # their numbers, once they are made
        self.poses: BakedPoses | None = None
        self.unbaked = self.posed = self.animation.leaves_rest

        paint, curves = self.animation.paint(0.0), self.animation.paint_curves
        values = [each.tracks.values(paint) for each in self.batches] + [STILL_VALUES] * len(
            self.effects.draws
        )
        self.values = np.array(values).reshape(-1, *STILL_VALUES.shape)
        moving = np.zeros((len(self.parts), len(curves)), bool)
        for n, tracks in enumerate(self.tracks):
            if curves[n].moves:
                moving[:, n] = np.pad(curves[n].periods, (0, 1))[tracks].any(axis=1)
        self.repaints = moving.any(axis=1)  # for each part, whether its values change with time
        weighted = any(max(each.tracks.weights) >= 0 for each in self.batches)
        self.painted = weighted or moving[:, 3:].any() or (self.values[:, 1:] != STILL_VALUES[1:]).any()
        self.colored = self.painted or self.repaints.any() or (self.values != STILL_VALUES).any()

    @cached_property
    def tracks(self) -> list[Array]:
        """For each of the animation's `paint_curves`, the (parts, k) tracks that each part reads."""
        rows = [
            (color, fade, *weights, *uv)
            for color, fade, weights, uv in (each.tracks for each in self.batches)
        ]
        rows += [(-1,) * 8] * len(self.effects.draws)
        color, weights, transforms = np.split(np.array(rows, np.intp).reshape(-1, 8), [1, 6], axis=1)
        return [color, color, weights, transforms, transforms, transforms]

    def bake(self) -> None:
        """Afterwards `poses` is still None if each placement must be posed anew for each frame."""
        self.unbaked, self.poses = False, baked(self.animation, self.shape.mesh)
        for name in ("boxes", "spheres", "centres"):
            self.__dict__.pop(name, None)

    @cached_property
    def boxes(self) -> Array:
        """(n, 2, 3): the corners of what each part, and then all else that belongs to the model, sweeps."""
        batches, attached = np.split(self._skinned_boxes(), [len(self.batches)])
        effects = [*(part for _, part in self.effects.draws), *(part for part, _ in self.particle_models)]
        own = np.reshape([part.box() for part in effects], (-1, 2, 3))
        return np.concatenate([batches, own, attached])

    def _skinned_boxes(self) -> Array:
        count, points = len(self.shape.boxes), self.points
        if not self.posed and not points:
            return self.shape.boxes[self.sections]
        reaches = [
            (np.linalg.norm(c.spheres[-1, :3]) + c.spheres[-1, 3]) * c.model.scale for c in self.children
        ]
        hung = BoneBoxes(
            np.array([point.position for point in points]).reshape(-1, 3),
            np.outer(reaches, np.ones(3)),
            np.array([point.bone for point in points], np.intp),
            count + np.arange(len(points)),
        )
        every = BoneBoxes(*map(np.concatenate, zip(self.shape.bone_boxes, hung, strict=True)))
        corners = bounds.swept(every, count + len(points), self.animation, self.poses)
        return corners[np.concatenate([self.sections, hung.owners])]

    @property
    def drawn_box(self) -> Array:
        """(2, 3) corners round its own parts. Its effects count only as far as they can be seen."""
        boxes = self.boxes[: len(self.batches)]
        if self.effects and len(seen := survey_effects(self.effects, 0.0, 0.0)[0]):
            boxes = np.concatenate([boxes, [[seen.min(axis=0), seen.max(axis=0)]]])
        return bounds.union(boxes)

    @cached_property
    def spheres(self) -> Array:
        """(parts + 1, 4): the centre and radius round each part, and then round the whole."""
        return bounds.sphere_of(
            np.concatenate([self.boxes[: len(self.parts)], bounds.union(self.boxes)[None]])
        )

    @cached_property
    def palettes(self) -> Array:
        """(parts, k): the bone that each index in a part's vertices stands for."""
        every = np.arange(max(self.shape.mesh.geometry.bones_used, 1))
        palettes = [self.shape.palettes.get(each.batch.section, every) for each in self.batches]
        return np.array(palettes + [np.zeros_like([*palettes, every][0])] * len(self.effects.draws))

    @cached_property
    def hangers(self) -> Array:
        """(children, 4, 4): from each attached model, at its own scale, to the bone that it hangs on."""
        matrices = np.array([np.diag([*[child.model.scale] * 3, 1.0]) for child in self.children])
        matrices[:, :3, 3] = [point.position for point in self.points]
        return matrices

    @cached_property
    def rest_centres(self) -> Points:
        centres = np.reshape([each.centre for each, _ in self.effects.draws], (-1, 3))
        effects = centres, np.full(len(centres), -1), np.full(len(centres), -1)
        return Points(
            *(np.concatenate([a[self.sections], b]) for a, b in zip(self.shape.centres, effects, strict=True))
        )

    @cached_property
    def centres(self) -> Curves:
        """A track for each part, of the point by which it is sorted, on the clock that moves it most."""
        rest, count = self.rest_centres, len(self.parts)
        times, paths, periods = (
            [np.zeros(0, np.int64)] * count,
            [rest.positions[:0]] * count,
            np.zeros(count, int),
        )
        farthest = np.full(count, -1.0)
        chained = self.poses and not self.poses.plain[rest.bones[rest.bones >= 0]].all()
        for clock in self.poses.clocks[: None if chained else 1] if self.poses else ():
            moments = np.unique(clock.times[:: len(clock.times) // 256 + 1].astype(np.int64))
            if self.poses and not chained:
                path = placed(rest, self.poses.poses[clock.times.searchsorted(moments), :])
            else:
                path = placed(rest, self.animation.bones(moments / 1000, np.eye(3), once=True))
            reach = np.ptp(path, axis=0).max(axis=1)
            for part in np.flatnonzero(reach > farthest * 1.001).tolist():
                times[part], paths[part], periods[part], farthest[part] = (
                    moments,
                    path[:, part],
                    clock.period,
                    reach[part],
                )
        keys = np.concatenate([np.zeros(0, np.int64), *times]), np.concatenate([rest.positions[:0], *paths])
        return Curves(
            Keys(np.array(list(map(len, times)), int), *keys, np.ones(count, bool), periods), rest.positions
        )

    def add_template(self, templates: gx.DrawList, part: int, variant: int, frame_table: gx.Buffer) -> int:
        if self.parts[part].is_effect:
            draw, _ = self.effects.draws[part - len(self.batches)]
            material = draw.material_for(frame_table, bool(variant & OWN_LIGHT))
            number = templates.add(draw.mesh, material)
        else:
            number = self._add_batch(templates, part, variant)
        self.templates[part, variant] = number
        return number

    def _add_batch(self, templates: gx.DrawList, part: int, variant: int) -> int:
        batch, constants = self.batches[part], dict[str, Any]()
        section, chained = self.shape.view.sections[batch.batch.section], False
        if self.poses and not variant & CARRIED:
            constants = {
                "poses": self.poses.buffer,
                "pose_rows": (3 * self.poses.clocks[0].columns, self.poses.chains),
            }
            *_, bones, owners = self.shape.bone_boxes
            chained = not self.poses.plain[bones[(owners == self.sections[part]) & (bones >= 0)]].all()
            if (palette := self.shape.palettes.get(batch.batch.section)) is not None:
                constants["palette"] = gx.Buffer(palette[:, None].repeat(4, axis=1))
        material = batch.material(
            fading=bool(variant & FADING),
            mirrored=bool(variant & MIRRORED),
            vertex=vertex_source(variant, posed=self.posed, chained=chained, palette="palette" in constants),
            constants=constants,
        )
        return templates.add(self.shape.mesh, material, None, section.first, section.length)
