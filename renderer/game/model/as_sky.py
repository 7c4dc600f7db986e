"""A model that is drawn as sky: centred on the camera, unlit, and behind everything."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.game.model.instancing.instances import Instances
from renderer.scene.frame import Frame
from renderer.scene.templates import Restyler

# A sky changes slowly, so it is posed again only when the time or the heading has moved on by a step.
_STEPS_A_SECOND = 15
_STEPS_A_UNIT = 8  # of each component of the view direction, which billboards follow


class SkyModelDraws:
    """An `additive` one, such as the stars, is drawn with the Add blend mode throughout."""

    def __init__(self, model: "gx.Model", *, additive: bool = False) -> None:
        self._duration, self._instances = model.duration(), Instances()
        self._placed = self._instances.add(model)
        self._radius = float(np.linalg.norm(self._instances.points(0.0), axis=1).max(initial=0.0)) or 1.0
        self._restyler, self._additive = Restyler(_sky_material), additive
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
            layers = self._instances.layers(
                Frame(time, gx.Camera((0, 0, 0), ahead, far=4 * self._radius + 1))
            )
            lists = (self._restyler.draws(each.draws, self._additive, {}) for each in layers)
            self._posed = [(draws, draws.transforms.copy()) for draws in lists]
        # Seen from its centre it looks the same at any scale, so it is scaled to fit inside the far plane.
        scale, (x, y, z) = 0.5 * camera.depth_range[1] / self._radius, camera.eye
        round_eye = np.array([(scale, 0, 0, x), (0, scale, 0, y), (0, 0, scale, z), (0, 0, 0, 1)], np.float32)
        for draws, transforms in self._posed:
            np.matmul(round_eye, transforms, out=draws.transforms)
        return [gx.Layer(draws, lights=None, fog=None) for draws, _ in self._posed]


def _sky_material(additive: bool, material: gx.Material) -> gx.Material:
    """The same material, but unlit, and with no depth test or writes."""
    blend = gx.EGxBlend.Add if additive else material.blend
    return replace(material, blend=blend, depth_test=False, depth_write=False, lit=False)
