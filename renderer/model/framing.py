"""Where to stand, and when to look, to show a model well."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.model.animation import Animation
from renderer.model.batch_material import FAINTEST
from renderer.model.draw_order import Figure, facing
from renderer.model.skinned_mesh import SkinnedMesh, placed

Angle = Sequence[float]  # azimuth and elevation

# A model faces +X. The other angles are for what is flat, or has one side, when seen from the first.
# Each has how many times as much of the model it must show to be chosen.
ANGLES = {(35, 15): 1.0, (70, 15): 1.5, (-70, 15): 1.55, (35, 55): 1.7, (-145, 15): 3.0, (35, -55): 4.0}
VIEWS = np.array([gx.Camera.framing([], *angle).view[:3, :3] for angle in ANGLES])
MOMENTS, RINGS = 12, 64


class Survey(NamedTuple):
    points: Array  # all that is seen during the animation
    fullest: float  # 0, unless there is next to nothing to see at that time


@np.errstate(all="ignore")
def best_angle(shape: SkinnedMesh) -> Angle:
    if not len(shape.corners):
        return next(iter(ANGLES))
    a, b, c = shape.mesh.vertices["position"][shape.corners.reshape(-1, 3).T]
    fronts = np.maximum(VIEWS[:, 2] @ np.cross(b - a, c - a).T, 0).sum(axis=1) / 2
    # Triangles that hide each other cannot show more than fits in the outline.
    outlines = np.ptp(VIEWS[:, :2] @ shape.outline.positions.T, axis=2).prod(axis=1) / 2
    seen = np.nan_to_num(np.minimum(fronts, outlines))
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
    if not (turntable and len(points)):
        return gx.Camera.framing(points, *angle, aspect=aspect)
    axis = (points.min(axis=0) + points.max(axis=0))[:2] / 2
    camera = gx.Camera.framing(_swept(points, axis), *angle, aspect=aspect)
    # A camera circles its target, so that slides along the line of sight until it is on the axis.
    back = camera.view[2, :3].astype(np.float64)
    slide = min((axis - camera.target[:2]) @ back[:2] / (back[:2] @ back[:2]), camera.distance / 2)
    return replace(camera, target=tuple(camera.target + slide * back))


def _swept(points: Array, axis: Array) -> Array:
    """Rings that hold the points however they are turned about the axis."""
    heights = np.linspace(points[:, 2].min(), points[:, 2].max(), RINGS)
    above, radii = np.searchsorted(heights, points[:, 2]).clip(1, RINGS - 1), np.zeros(RINGS)
    for ring in (above - 1, above):
        np.maximum.at(radii, ring, np.linalg.norm(points[:, :2] - axis, axis=1))
    turns = np.radians(np.arange(0, 360, 10))[:, None]
    columns = axis[0] + radii * np.cos(turns), axis[1] + radii * np.sin(turns), heights
    return np.stack(np.broadcast_arrays(*columns), axis=-1)
