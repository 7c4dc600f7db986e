"""The two views of terrain that need no camera from the user: from the air, and the minimap's."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.grid import CHUNK, TILE
from renderer.game.model.framing import tightest_eye
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.objects import TileReference

Points = NDArray[np.float64]

_ELEVATION, _FOV = 48.0, 45.0  # in degrees
_ASIDE = 20.0  # degrees from looking straight along the grid, so that slopes show their depth
_LEVEL = 0.12  # Ground that slopes less than this is seen from the south, so that north is nearly up.
_CUT_OFF = 0.03  # the share of the ground that may lie beyond each side of the picture
_HEADROOM = 2000.0  # a minimap shows what is within this of the tile's ground


def from_the_air(
    ground: Points,
    doodads: Iterable[tuple["gx.Model", TileReference]],
    angle: Sequence[float] | None,
    aspect: float,
) -> gx.Camera:
    """A camera so near that the ground fills its picture. For that it may cut off corners and peaks.

    With no angle it stands on the low side, so that hills and tall trees hide little.
    """
    azimuth, elevation = angle or (_low_side(_skyline(ground, doodads)), _ELEVATION)
    axes = gx.Camera.framing([], azimuth, elevation).precise_view[:3, :3]
    right, up, depth = tightest_eye(ground, axes, aspect, _FOV, _CUT_OFF)
    back = ground @ axes[2]
    depth = max(depth, back.max() + CHUNK)
    eye, distance = (right, up, depth) @ axes, depth - back.mean()
    return gx.Camera(
        tuple(eye), tuple(eye - distance * axes[2]), fov=_FOV, near=1.0, far=distance + 16 * TILE
    )


def _skyline(ground: Points, doodads: Iterable[tuple["gx.Model", TileReference]]) -> Points:
    """The points of the ground, each raised to the top of any large doodad that stands over it."""
    points = ground.copy()
    for model, reference in doodads:
        positions = model.mesh.vertices["position"]
        radius, height = abs(positions[:, :2]).max(initial=0), positions[:, 2].max(initial=0)
        for transform in reference.transforms:
            (x, y, z), scale = transform[:3, 3].tolist(), math.hypot(*transform[:3, 2].tolist())
            if CHUNK < radius * scale < TILE and height * scale < TILE:
                under = np.hypot(points[:, 0] - x, points[:, 1] - y) < radius * scale
                points[under, 2] = points[under, 2].clip(z + height * scale)
    return points


def _low_side(points: Points) -> float:
    """Roughly the azimuth toward which the best plane through the points slopes down."""
    centred = points - points.mean(axis=0)
    north, west = np.linalg.lstsq(centred[:, :2], centred[:, 2])[0].tolist()
    downhill = math.degrees(math.atan2(-west, -north)) if math.hypot(north, west) > _LEVEL else 180.0
    return round(downhill / 90) * 90 - _ASIDE


def from_above(tile: LoadedTile) -> gx.Camera:
    """A camera whose square picture is exactly the tile, with north up."""
    x, y = np.subtract(tile.corner, TILE / 2)
    top, bottom = float(tile.heights.max()), float(tile.heights.min())
    return gx.Camera(
        (x, y, top + _HEADROOM),
        (x, y, top),
        up=(1, 0, 0),
        fov=math.degrees(2 * math.atan(TILE / 2 / _HEADROOM)),
        orthographic=True,
        near=1.0,
        far=top - bottom + 2 * _HEADROOM,
    )
