"""The draws of a model's own scene, with what the viewer needs to change that model and to mark its bones."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.game.model.attachments import attachment_points
from renderer.game.model.instancing.single import SingleModel
from renderer.gx.m2_materials import M2Blend

Blends = Mapping[str | None, M2Blend]  # by the name of a part's material; None stands for all other parts


class ShownModel(SingleModel):
    """`scene_of(other)` is the same scene for another model. `drawn` is `model`, or that with stand-ins."""

    def __init__(
        self,
        model: "gx.Model",
        scene_of: Callable[..., gx.Scene],
        drawn: "gx.Model",
        sequence: int,
        start: float,
        speed: float | None,
    ) -> None:
        super().__init__(drawn, sequence, start, speed)
        self.model, self.scene_of = model, scene_of

    def blends(self) -> dict[str, M2Blend]:
        """The blend mode of each batch, emitter and ribbon, attached ones too, by its material's name."""
        return {name: blend for model in _with_attached(self.model) for _, _, name, blend in _parts(model)}

    def with_blends(self, model: "gx.Model", blends: Blends) -> "gx.Model":
        """The model, and those that are attached to it, with other blend modes."""
        edits: dict[str, dict[int, dict[str, M2Blend]]] = {}
        for kind, number, name, _ in _parts(model):
            if (blend := blends.get(name, blends.get(None))) is not None:
                edits.setdefault(kind, {})[number] = {"blend": blend}
        edited = model._with_edits(**edits) if edits else model
        for each in model.attached:
            edited = edited._with_attached(each._replace(model=self.with_blends(each.model, blends)))
        return edited

    def joints(self, time: float, camera: gx.Camera) -> tuple[Array, Array]:
        """Where each bone's pivot is at the scene's time, and each attachment point."""
        model, animation = self.model, self._sequence if self.model.animations else None
        pose = model.pose(animation, time + self._start, camera)
        pivots = model._animation(self._sequence).skeleton.pivots
        bones = np.einsum("nij,nj->ni", pose[:, :3, :3], pivots) + pose[:, :3, 3]
        points = [each.matrix(pose)[:3, 3] for each in attachment_points(model._assembly.m2)]
        return bones * model.scale, np.reshape(points, (-1, 3)) * model.scale


def _with_attached(model: "gx.Model") -> Iterator["gx.Model"]:
    yield model
    for each in model.attached:
        yield from _with_attached(each.model)


def _parts(model: "gx.Model") -> Iterator[tuple[str, int, str, M2Blend]]:
    """For each part that is switched on: its kind, its number, its material's name and its blend mode."""
    definition = model._assembly.definition
    effects, blends = definition.effects, definition.m2.materials["blend"]
    for batch, visible in zip(definition.batches, definition.visible, strict=True):
        if visible:
            yield "batches", batch.number, batch.name, batch.mode
    for emitter in effects.emitters:
        yield "emitters", emitter.number, effects.name_of(emitter), M2Blend(int(emitter.fields["blend"]))
    for ribbon in effects.ribbons:
        for _, material in ribbon.layers[:1]:
            yield "ribbons", ribbon.number, effects.name_of(ribbon), M2Blend.of(int(blends[material]))
