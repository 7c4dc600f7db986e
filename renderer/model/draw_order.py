"""All that a model draws, and the order in which the client draws it."""

from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.model.animation import Paint
from renderer.model.batch_material import FAINTEST, FULL, BatchMaterial
from renderer.model.skeleton import mirrors
from renderer.model.skinned_mesh import SkinnedMesh, placed

SOLID, COAT, BLENDED = range(3)

OrderedDraw = tuple[tuple[float, ...], tuple[Any, ...]]


class Figure(NamedTuple):
    shape: SkinnedMesh
    surfaces: list[BatchMaterial]

    @np.errstate(all="ignore")
    def draws(
        self,
        pose: Array | None,
        paint: Paint,
        camera: gx.Camera,
        transform: Array,
        tint: Array,
    ) -> list[OrderedDraw]:
        """Each draw's place in the order, and its arguments for `DrawList.add`. No pose is at rest."""
        to_eye = camera.view @ transform
        centres = self.shape.centres.positions if pose is None else placed(self.shape.centres, pose)
        centres = centres @ to_eye[:3, :3].T + to_eye[:3, 3]
        distances = dict(
            zip(self.shape.centres.sections.tolist(), (centres**2).sum(axis=1).tolist(), strict=True)
        )
        shown = [
            (each, alpha)
            for each in self.surfaces
            if (alpha := tint[3] * each.tracks.alpha(paint)) >= FAINTEST
        ]
        solids = {each.batch.section for each, alpha in shown if each.solid and alpha >= FULL}

        def order(surface: BatchMaterial, alpha: float) -> tuple[float, ...]:
            batch = surface.batch
            if surface.solid and alpha >= FULL and not batch.layer:
                return SOLID, batch.priority
            if batch.layer and batch.section in solids:  # later, it would cover a glow in front of it
                return COAT, batch.priority, batch.layer
            return BLENDED, batch.priority, -distances[batch.section], batch.layer

        draws: list[OrderedDraw] = []
        mirrored = bool(mirrors(transform))
        for surface, alpha in shown:
            number = surface.batch.section
            section = self.shape.view.sections[number]
            bones = None if pose is None else self.shape.bones_for(number, pose)
            material, values = (
                surface.material(fading=alpha < FULL, mirrored=mirrored),
                surface.tracks.values(paint),
            )
            values[0] = *values[0, :3] * tint[:3], alpha
            draw = self.shape.mesh, material, transform, section.first, section.length, bones, values
            draws.append((order(surface, alpha), draw))
        return draws
