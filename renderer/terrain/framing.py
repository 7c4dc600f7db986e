"""The two views of terrain that need no camera from the user: from the air, and the minimap's."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.grid import TILE
from renderer.terrain.loaded_tile import LoadedTile

_ELEVATION = 38.0
_LEVEL = 0.12  # Ground that slopes less than this is seen from the south, so that north is nearly up.
_HEADROOM = 2000.0  # a minimap shows what is within this of the tile's ground


def from_the_air(points: NDArray[np.float64], angle: Sequence[float] | None, aspect: float) -> gx.Camera:
    """A camera that shows all the points. With no angle it stands on the low side, so hills hide little."""
    if angle is None:
        centred = points - points.mean(axis=0) if len(points) else points
        north, west = np.linalg.lstsq(centred[:, :2], centred[:, 2])[0].tolist()
        downhill = math.degrees(math.atan2(-west, -north)) if math.hypot(north, west) > _LEVEL else 180.0
        angle = round(downhill / 90) * 90 - 20, _ELEVATION
    camera = gx.Camera.framing(points, *angle, fov=45, aspect=aspect, margin=1.03)
    return replace(camera, near=1.0, far=camera.distance + 16 * TILE)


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
