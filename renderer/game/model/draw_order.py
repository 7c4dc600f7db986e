"""All that a model draws, and the order in which the client draws it."""

from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.animation import Paint
from renderer.game.model.batch_material import FAINTEST, FULL, BatchMaterial
from renderer.game.model.skeleton import mirrors
from renderer.game.model.skinned_mesh import SkinnedMesh, placed

SOLID, COAT, BLENDED = range(3)

OrderedDraw = tuple[tuple[float, ...], tuple[Any, ...]]


class ModelBatches(NamedTuple):
    """The batches of a model that are drawn, and the mesh that they share."""

    skinned: SkinnedMesh
    batches: list[BatchMaterial]

    @np.errstate(all="ignore")
    def draws(
        self,
        pose: Array | None,
        paint: Paint,
        camera: gx.Camera,
        transform: Array,
        tint: Array,
    ) -> list[OrderedDraw]:
        """Each draw's place in the order, and its arguments for `DrawList.add`. A pose of None is rest."""
        to_eye = camera.view @ transform
        centres = self.skinned.centres.positions if pose is None else placed(self.skinned.centres, pose)
        centres = centres @ to_eye[:3, :3].T + to_eye[:3, 3]
        distances = dict(
            zip(self.skinned.centres.sections.tolist(), (centres**2).sum(axis=1).tolist(), strict=True)
        )
        shown = [
            (each, alpha)
            for each in self.batches
            if (alpha := tint[3] * each.tracks.alpha(paint)) >= FAINTEST
        ]
        solids = {each.batch.section for each, alpha in shown if each.solid and alpha >= FULL}

        def order(each: BatchMaterial, alpha: float) -> tuple[float, ...]:
            batch = each.batch
            if each.solid and alpha >= FULL and not batch.layer:
                return SOLID, batch.priority
            if batch.layer and batch.section in solids:  # later, it would cover a glow in front of it
                return COAT, batch.priority, batch.layer
            return BLENDED, batch.priority, -distances[batch.section], batch.layer

        draws: list[OrderedDraw] = []
        mirrored = bool(mirrors(transform))
        for each, alpha in shown:
            number = each.batch.section
            section = self.skinned.view.sections[number]
            bones = None if pose is None else self.skinned.bones_for(number, pose)
            material = each.material(fading=alpha < FULL, mirrored=mirrored)
            values = each.tracks.values(paint)
            values[0] = *values[0, :3] * tint[:3], alpha
            draw = self.skinned.mesh, material, transform, section.first, section.length, bones, values
            draws.append((order(each, alpha), draw))
        return draws
