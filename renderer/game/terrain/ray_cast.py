"""Where a ray meets the ground's triangles. It needs no device."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from renderer import validate
from renderer.arrays import Array
from renderer.formats.adt.grid import CELL, CHUNK, CHUNKS, OUTER, TILE, TileIndex, tile_corner
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.tile_store import TileStore
from renderer.scene.pick import Pick

_MARGIN = 1e-6  # by which triangles and boxes overlap, so that no ray slips between two

_CHUNK_CORNERS = -CHUNK * np.stack(np.divmod(np.arange(CHUNKS), 16), axis=1)  # from their tile's corner
# A cell is four triangles round its middle. These are their vertices, and where those are in the chunk.
_TRIANGLES = np.add.outer(OUTER[:8, :8].ravel(), [(9, 0, 17), (9, 1, 0), (9, 18, 1), (9, 17, 18)]).reshape(
    -1, 3
)
_ROWS, _COLUMNS = np.divmod(_TRIANGLES, 17)
_PLACES = -CELL * np.where((_COLUMNS > 8)[..., None], (0.5, -8.5), 0) - CELL * np.stack(
    [_ROWS, _COLUMNS], axis=-1
)

# The lowest and highest point of each chunk of the tiles that rays have crossed. With them, a ray that passes
# over a tile again does not have it read again.
_height_ranges: WeakKeyDictionary[TileStore, dict[TileIndex, Array]] = WeakKeyDictionary()


def checked_ray(start: Any, direction: Any) -> tuple[Array, Array]:
    """The start, and the direction at length 1."""
    towards = np.array(validate.numbers("a ray's direction", direction, 3))
    if not (largest := abs(towards).max()):
        raise validate.wrong("a ray's direction", "other than (0, 0, 0)", direction)
    towards /= largest
    return np.array(validate.numbers("a ray's start", start, 3)), towards / np.linalg.norm(towards)


def cast_ray(
    store: TileStore, indices: Sequence[TileIndex], transform: Array, ray: tuple[Array, Array], placed: object
) -> Pick | None:
    """The first ground of these tiles that the ray meets on its visible side. `transform` is the map's."""
    inverse = np.linalg.inv(transform)
    start, direction = inverse[:3] @ (*ray[0], 1.0), inverse[:3, :3] @ ray[1]
    corners = np.reshape([tile_corner(index) for index in indices], (-1, 2))
    ranges = _height_ranges.setdefault(store, {})
    for number in _crossed(corners - TILE, corners, start[:2], direction[:2]).tolist():
        index, from_corner = indices[number], start - (*corners[number], 0.0)
        if (
            index in ranges
            and not store.is_open(index)
            and not len(_chunks(ranges[index], from_corner, direction))
        ):
            continue
        if (tile := store.get(index)) is None:
            continue
        ranges[index] = np.stack([tile.heights.min(axis=1), tile.heights.max(axis=1)])
        if met := _first_triangle(
            tile, _chunks(ranges[index], from_corner, direction), from_corner, direction
        ):
            distance, normal = met[0], met[1] @ inverse[:3, :3]
            return Pick(
                "ground",
                store.name_of(index),
                placed,
                tile=index,
                position=tuple((ray[0] + distance * ray[1]).tolist()),
                normal=tuple((normal / np.linalg.norm(normal)).tolist()),
                distance=distance,
            )
    return None


@np.errstate(all="ignore")
def _crossed(lows: Array, highs: Array, start: Array, direction: Array) -> Array:
    """The numbers of the boxes that the ray passes through, in the order in which it enters them."""
    ends = (np.stack([lows - _MARGIN, highs + _MARGIN]) - start) / direction
    enters, leaves = np.fmax.reduce(ends.min(axis=0), axis=1), np.fmin.reduce(ends.max(axis=0), axis=1)
    crossed = ((enters <= leaves) & (leaves >= 0) & (enters < np.inf)).nonzero()[0]
    ordered: Array = crossed[enters[crossed].argsort(kind="stable")]
    return ordered


def _chunks(heights: Array, start: Array, direction: Array) -> Array:
    """The chunks whose boxes the ray passes through. It starts from their tile's corner."""
    lows, highs = (
        np.column_stack([_CHUNK_CORNERS - CHUNK, heights[0]]),
        np.column_stack([_CHUNK_CORNERS, heights[1]]),
    )
    return _crossed(lows, highs, start, direction)


@np.errstate(all="ignore")
def _first_triangle(
    tile: LoadedTile, chunks: Array, start: Array, direction: Array
) -> tuple[float, Array] | None:
    """How far along the ray it is, and its normal. This is Möller and Trumbore's test."""
    triangles, places = (each[:, ::-1] if tile.is_ceiling else each for each in (_TRIANGLES, _PLACES))
    for chunk in chunks.tolist():
        points = np.dstack([places + _CHUNK_CORNERS[chunk], tile.heights[chunk][triangles]])
        first, second, away = points[:, 1] - points[:, 0], points[:, 2] - points[:, 0], start - points[:, 0]
        normals, turned = np.cross(first, second), np.cross(away, direction)
        facing = -normals @ direction
        u, v = (second * turned).sum(axis=1) / facing, -(first * turned).sum(axis=1) / facing
        distances = (away * normals).sum(axis=1) / facing
        met = (facing > 0) & (np.minimum(u, v) >= -_MARGIN) & (u + v <= 1 + _MARGIN) & (distances >= 0)
        if (met := met & ~tile.holes[chunk].astype(bool).ravel().repeat(4)).any():
            nearest = np.where(met, distances, np.inf).argmin()
            return float(distances[nearest]), normals[nearest]
    return None
