"""A model that is drawn as sky: centred on the camera, unlit, and behind everything."""

from dataclasses import replace

import numpy as np

import renderer as gx


class SkyModelDraws:
    """With `adds`, all its light is added to the dome's, as that of the stars is."""

    def __init__(self, model: "gx.Model", *, adds: bool = False) -> None:
        self._adds, self._duration, self._world = adds, model.duration(), gx.World()
        self._placed = self._world.add(model)
        self._scene = self._world.scene(gx.Camera())
        self._radius = float(np.linalg.norm(self._world.points(), axis=1).max(initial=0.0)) or 1.0
        self._catalog: object = None
        self._templates = gx.DrawList()
        self._numbers: dict[int, int] = {}  # of the templates, by the code of the world's own draw

    def layers(
        self, time: float, camera: gx.Camera, weight: float, hour: float | None = None
    ) -> list[gx.Layer]:
        """Its draws, faded by `weight`. With an `hour`, its animation spans the day."""
        # Seen from its middle it looks the same at any size, so it takes one that the far plane does not cut.
        scale, (x, y, z) = 0.5 * camera.depth_range[1] / self._radius, camera.eye
        self._placed.transforms[0, :3] = (scale, 0, 0, x), (0, scale, 0, y), (0, 0, scale, z)
        self._placed.tints[0, 3] = weight
        if hour is not None:
            self._placed.play(None, at=time - hour / 24 * self._duration, blend=0.0)
        lists = [self._as_sky(layer.draws) for layer in self._scene.layers_at(time, camera) if layer.draws]
        return [gx.Layer(draws, lights=None, fog=None) for draws in lists]

    def _as_sky(self, draws: gx.DrawList) -> gx.DrawList:
        """The same draws with materials that leave depth alone, taken from templates that stay prepared."""
        if draws.catalog is not self._catalog:
            self._catalog, self._templates, self._numbers = draws.catalog, gx.DrawList(), {}
        codes = draws.codes.tolist()
        for number, code in enumerate(codes):
            if code not in self._numbers:
                draw = draws[number]
                blend = gx.EGxBlend.Add if self._adds else draw.material.blend
                material = replace(draw.material, blend=blend, depth_test=False, depth_write=False, lit=False)
                self._numbers[code] = self._templates.add(*draw._replace(material=material, data=None))
        return self._templates.take([self._numbers[code] for code in codes], draws.transforms, draws.data)
