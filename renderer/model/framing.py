"""Where to stand, and when to look, to show a model well."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.model.animation import Animation
from renderer.model.figure import Figure, facing
from renderer.model.shape import Shape, placed
from renderer.model.surface import FAINTEST

Angle = Sequence[float]  # azimuth and elevation

# A model faces +X. The others are for what is flat, or has one side, when seen from the first.
# Each has how many times as much of the model it must show to be chosen.
ANGLES = {(35, 15): 1.0, (70, 15): 1.5, (-70, 15): 1.55, (35, 55): 2.2, (-145, 15): 3.0, (35, -55): 4.0}
MOMENTS = 12


class Survey(NamedTuple):
    points: Array  # all that is seen during the animation
    fullest: float  # 0, unless there is next to nothing to see at that time


@np.errstate(all="ignore")
def best_angle(shape: Shape) -> Angle:
    triangles = shape.corners.reshape(-1, 3)
    a, b, c = shape.mesh.vertices["position"][triangles.T]
    around, above = np.radians(list(ANGLES)).T
    headings = np.array([np.cos(around) * np.cos(above), np.sin(around) * np.cos(above), np.sin(above)], "f4")
    seen = np.nan_to_num(np.maximum(np.cross(b - a, c - a) @ headings, 0).sum(axis=0))
    return list(ANGLES)[int(np.argmax(seen / list(ANGLES.values())))]


@np.errstate(all="ignore")
def survey(figure: Figure, animation: Animation, angle: Angle, time: float) -> Survey:
    towards = facing(gx.Camera.framing([], *angle).view)
    times = [animation.duration * n / MOMENTS for n in range(MOMENTS if animation.reshapes else 1)]
    outline, clouds, amounts = figure.shape.outline, [], []
    for moment in dict.fromkeys([*times, time] if animation.reshapes else times):
        paint, opacity = animation.paint(moment), np.zeros(len(figure.shape.view.sections))
        for surface in figure.surfaces:
            opacity[surface.batch.section] = max(opacity[surface.batch.section], surface.alpha(paint))
        cloud = placed(outline, animation.bones(moment, towards))[opacity[outline.sections] >= FAINTEST]
        clouds.append(cloud[np.abs(cloud).max(axis=1) < 1e9])
        amounts.append(opacity.sum() * np.ptp(clouds[-1], axis=0).max() if len(clouds[-1]) else 0.0)
    peak = int(np.argmax(amounts[: len(times)]))
    return Survey(np.concatenate(clouds), times[peak] if amounts[0] < amounts[peak] / 4 else 0.0)


def camera_for(points: Array, angle: Angle, aspect: float, turntable: bool) -> gx.Camera:
    if turntable and len(points):
        # The points sweep a stack of rings. The camera circles its target, which must be on their axis.
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        offsets = points.astype(np.float64) - centre
        camera = gx.Camera.framing([], *angle, aspect=aspect)
        turns = np.radians(np.arange(0, 360, 10))
        radii, heights = np.hypot(offsets[:, 0], offsets[:, 1])[:, None], offsets[:, 2:]
        rings = np.stack(np.broadcast_arrays(radii * np.cos(turns), radii * np.sin(turns), heights), axis=-1)
        seen = rings.reshape(-1, 3) @ camera.view[:3, :3].T
        slope = np.tan(np.radians(camera.fov) / 2) / 1.08
        distance = (np.maximum(abs(seen[:, 0]) / aspect, abs(seen[:, 1])) / slope + seen[:, 2]).max()
        return gx.Camera(
            tuple(centre + camera.view[2, :3] * max(distance, 1e-3)),
            tuple(centre),
            fov=camera.fov,
            aspect=aspect,
        )
    return gx.Camera.framing(points, *angle, aspect=aspect)
