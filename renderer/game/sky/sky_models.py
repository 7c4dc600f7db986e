"""A model that is drawn as sky: centred on the camera, unlit, and behind everything."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import renderer as gx

# A sky changes slowly, so it is posed again only when the time or the heading has moved on by a step.
_STEPS_A_SECOND = 15
_STEPS_A_UNIT = 8  # along each axis of the way that the camera looks, which billboards follow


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
        self._posed_for: object = None
        self._posed: list[tuple[gx.DrawList, NDArray[np.float32]]] = []  # with its transforms at the origin

    def layers(
        self, time: float, camera: gx.Camera, weight: float, hour: float | None = None
    ) -> list[gx.Layer]:
        """Its draws, faded by `weight`. With an `hour`, its animation spans the day."""
        time = math.floor(time * _STEPS_A_SECOND + 1e-9) / _STEPS_A_SECOND if self._duration else 0.0
        ahead = tuple(round(-_STEPS_A_UNIT * part) for part in camera.view[2, :3].tolist())
        if (key := (time, ahead, round(255 * weight), hour)) != self._posed_for:
            self._posed_for, self._placed.tints[0, 3] = key, key[2] / 255
            if hour is not None:
                self._placed.play(None, at=time - hour / 24 * self._duration, blend=0.0)
            layers = self._scene.layers_at(time, gx.Camera((0, 0, 0), ahead, far=4 * self._radius + 1))
            self._posed = [(self._as_sky(each.draws), each.draws.transforms) for each in layers if each.draws]
        # Seen from its middle it looks the same at any size, so it takes one that the far plane does not cut.
        scale, (x, y, z) = 0.5 * camera.depth_range[1] / self._radius, camera.eye
        round_eye = np.array([(scale, 0, 0, x), (0, scale, 0, y), (0, 0, scale, z), (0, 0, 0, 1)], np.float32)
        for draws, transforms in self._posed:
            np.matmul(round_eye, transforms, out=draws.transforms)
        return [gx.Layer(draws, lights=None, fog=None) for draws, _ in self._posed]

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
        return self._templates.take([self._numbers[code] for code in codes], data=draws.data)
