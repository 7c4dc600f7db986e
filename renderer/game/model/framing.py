"""Choosing the camera and the time that show a model best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array, box_corners, box_of, finite, transformed
from renderer.game.model.animation import Animation, MaterialValues
from renderer.game.model.attachments import AttachmentPoint
from renderer.game.model.batch_material import FAINTEST, ModelBatches
from renderer.game.model.posed_vertices import PosedVertices
from renderer.game.model.skeleton import facing
from renderer.game.model.skinned_mesh import SkinnedMesh

Angle = Sequence[float]  # azimuth and elevation

# A model faces +X. The other angles are for a model that looks flat or is culled from the first.
# An angle's visible area is divided by its number here, so that the first is preferred.
ANGLES = {(35, 15): 1.0, (70, 15): 1.5, (-70, 15): 1.55, (35, 55): 1.7, (-145, 15): 3.0, (35, -55): 4.0}
VIEWS = np.array([gx.Camera.framing([], *angle).view[:3, :3] for angle in ANGLES])
# How many moments of an animation are looked at. With 24, the tip of a fast swing can leave the picture.
MOMENTS, FLASH_MOMENTS = 48, 240
MOMENTS_AT_ONCE, RINGS = MOMENTS + 1, 64
ROAMING = 0.4  # a model roams if its largest pose is smaller than this share of its whole path


class Survey(NamedTuple):
    """What a model shows in one animation."""

    points: Array  # the visible vertices at every sampled time; empty if nothing is ever visible
    angle: Angle
    fullest: float  # the time to show: 0, or if almost nothing is visible then, when the most is
    close_up: Array | None = None  # for a model that roams, the visible vertices at that time alone


@np.errstate(all="ignore")
def survey(
    drawn: ModelBatches,
    animation: Animation,
    angle: Angle | None,
    time: float = 0.0,
    *,
    thorough: bool = True,
) -> Survey:
    """Sample the whole animation, and `time`. With no `angle`, choose the one that shows the most.

    A `thorough` survey that finds nothing tries many more moments, so as not to miss a flash.
    """
    vertices = PosedVertices(drawn.skinned)
    seen_from = angle or _best_angle(drawn.skinned)
    towards = facing_at(*seen_from)
    for count in (MOMENTS, FLASH_MOMENTS)[: 1 + thorough] if animation.reshapes else (1,):
        times = np.append(animation.duration * np.arange(count) / count, [time] * animation.reshapes)
        opacities = _opacities(drawn, animation.material_values(times))
        visible = np.flatnonzero(opacities.max(axis=1, initial=0) >= FAINTEST)
        sizes, clouds = np.zeros(len(times)), list[Array]()
        for start in range(0, len(visible), MOMENTS_AT_ONCE):  # a few at a time, to bound the memory
            some = visible[start : start + MOMENTS_AT_ONCE]
            poses = animation.bones(times[some], towards)
            clouds += (found := vertices.clouds(poses, opacities[some] >= FAINTEST))
            sizes[some] = list(map(_size, found))
        prominence = np.zeros(len(times))
        prominence[visible] = opacities[visible].sum(axis=1) * sizes[visible]
        if prominence.any():
            peak, points = int(np.argmax(prominence[:count])), np.concatenate(clouds, axis=1)
            shown = peak if prominence[0] < prominence[peak] / 4 else 0
            roams = prominence[shown] and sizes.max() < ROAMING * _size(points)
            close_up = clouds[visible.searchsorted(shown)].T if roams else None
            return Survey(points.T, seen_from, float(times[shown]), close_up)
    return Survey(np.empty((0, 3), np.float32), seen_from, 0.0)


@lru_cache(maxsize=16)
def facing_at(azimuth: float, elevation: float) -> Array:
    """The axes that billboards take for a camera at this angle."""
    return facing(gx.Camera.framing([], azimuth, elevation).view)


def attached_corners(
    point: AttachmentPoint, points: Array, animation: Animation, facing: Array, time: float
) -> Iterator[Array]:
    """The corners of an attached model's bounding box, at `time` and throughout its holder's animation."""
    if len(points):
        corners = box_corners(box_of(points))
        moments = np.array([time, *(animation.duration * np.arange(MOMENTS) / MOMENTS)])
        shown = animation.attachments_shown(moments)[:, point.number]
        for pose in animation.bones(moments, facing)[shown]:
            yield transformed(corners, point.matrix(pose))


def _size(cloud: Array) -> float:
    return float((cloud.max(axis=1) - cloud.min(axis=1)).max()) if cloud.size else 0.0


def _opacities(drawn: ModelBatches, sampled: MaterialValues) -> Array:
    """For each moment and section, the alpha of the least transparent batch."""
    opacities = np.zeros((len(sampled.alphas), len(drawn.skinned.view.sections)))
    for each in drawn.batches:
        column = opacities[:, each.batch.section]
        np.fmax(column, each.tracks.alpha(sampled), out=column)
    return opacities


def _best_angle(skinned: SkinnedMesh) -> Angle:
    if not len(skinned.corners):
        return next(iter(ANGLES))
    positions = skinned.mesh.vertices["position"]
    a, b, c = positions[skinned.corners.reshape(-1, 3).T]
    fronts = np.maximum(VIEWS[:, 2] @ np.cross(b - a, c - a).T, 0).sum(axis=1) / 2
    # Triangles can hide each other, so the visible area is capped by the size of the silhouette.
    outlines = np.ptp(VIEWS[:, :2] @ positions[np.flatnonzero(np.bincount(skinned.corners))].T, axis=2)
    seen = finite(np.fmin(fronts, outlines.prod(axis=1) / 2))
    return list(ANGLES)[int(np.argmax(seen / list(ANGLES.values())))]


def camera_for(points: Array, angle: Angle, aspect: float, turntable: bool) -> gx.Camera:
    """A camera that shows all the points; for a turntable, from every side."""
    if not (turntable and len(points)):
        return gx.Camera.framing(points, *angle, aspect=aspect)
    axis = (points.min(axis=0) + points.max(axis=0))[:2] / 2
    camera = gx.Camera.framing(_swept(points, axis), *angle, aspect=aspect)
    # A turntable orbits the camera's target, so move the target along the view until it is on the axis.
    back = camera.view[2, :3].astype(np.float64)
    slide = min((axis - camera.target[:2]) @ back[:2] / (back[:2] @ back[:2]), camera.distance / 2)
    return replace(camera, target=tuple(camera.target + slide * back))


def tightest_eye(points: Array, axes: Array, aspect: float, fov: float, cut_off: float = 0.0) -> Array:
    """The nearest eye that sees the points, in the frame of `axes`: right, up and back.

    Each side of the picture is a plane, which is pushed in until it cuts off this share of the points.
    """
    # As a matrix product, this would wake BLAS's threads, which then spin for far longer than it takes.
    right, up, back = np.einsum("ij,jn->in", axes, np.ascontiguousarray(points.T))
    slopes = math.tan(math.radians(fov) / 2) * np.array([[aspect], [1.0]])
    sides = np.stack([right, up]) / slopes
    reaches = np.stack([back + sides, back - sides])
    high, low = np.quantile(reaches, 1 - cut_off, axis=2) if cut_off else reaches.max(axis=2)
    return np.append((high - low) / 2 * slopes[:, 0], (high + low).max() / 2)


def _swept(points: Array, axis: Array) -> Array:
    """Points on a stack of circles that encloses these points at any rotation about the axis."""
    heights = np.linspace(points[:, 2].min(), points[:, 2].max(), RINGS)
    above, radii = np.searchsorted(heights, points[:, 2]).clip(1, RINGS - 1), np.zeros(RINGS)
    for ring in (above - 1, above):
        np.maximum.at(radii, ring, np.linalg.norm(points[:, :2] - axis, axis=1))
    turns = np.radians(np.arange(0, 360, 10))[:, None]
    columns = axis[0] + radii * np.cos(turns), axis[1] + radii * np.sin(turns), heights
    return np.stack(np.broadcast_arrays(*columns), axis=-1)
