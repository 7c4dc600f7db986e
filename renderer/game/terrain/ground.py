"""The ground of many tiles, culled chunk by chunk and drawn as instances of one grid."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.grid import CELL, CHUNK, CHUNKS, INNER, OUTER, TILES, VERTICES
from renderer.scene.frustum import box_columns, box_depths
from renderer.scene.layer import GROUND

if TYPE_CHECKING:
    from renderer.game.terrain.loaded_tile import LoadedTile

_ROWS, _COLUMNS = np.divmod(np.arange(CHUNKS), 16)

# Vertices are counted from a point near the eye, where float32 is fine enough. 24 cells are just 100 yards.
_ORIGIN_CELLS, _ORIGIN_YARDS = 24, 100.0


class Ground:
    """The chunks of some tiles as rows of arrays, so that a frame runs no Python for each."""

    def __init__(self, tiles: Sequence["LoadedTile"], software: bool) -> None:
        self.software = software
        self._templates = gx.DrawList()
        numbers = np.zeros((len(tiles), CHUNKS), np.intp)
        rows = 1 + max((tile.painting.layer_count for tile in tiles), default=4) // 4
        data = np.zeros((len(tiles), CHUNKS, rows, 4), np.float32)
        middles, halves = np.zeros((2, len(tiles), CHUNKS, 3))
        for number, tile in enumerate(tiles):
            painted = tile.painting.materials(software)
            masks = np.packbits(tile.holes.reshape(CHUNKS, -1), axis=1).view(np.uint64)[:, 0].tolist()
            kinds = list(zip(painted.material_of_chunk.tolist(), masks, strict=True))
            templates = {
                kind: self._templates.add(_grid(kind[1]), painted.materials[kind[0]])
                for kind in sorted(set(kinds))
            }
            numbers[number] = [templates[kind] for kind in kinds]
            north = (TILES // 2 - tile.index[1]) * 128 - _ROWS * 8
            west = (TILES // 2 - tile.index[0]) * 128 - _COLUMNS * 8
            data[number, :, 0] = np.stack([north, west, _ROWS, _COLUMNS], axis=1)
            data[number, :, 1 : 1 + tile.painting.layer_count // 4] = painted.layer_slots.reshape(
                CHUNKS, -1, 4
            )
            low, high = tile.heights.min(axis=1), tile.heights.max(axis=1)
            middles[number] = np.stack([(north - 4) * CELL, (west - 4) * CELL, (low + high) / 2], axis=1)
            halves[number, :, :2], halves[number, :, 2] = CHUNK / 2, (high - low) / 2
        self._numbers, self._data = numbers.ravel(), data.reshape(-1, rows, 4)
        places = [tile.index[0] * TILES + tile.index[1] for tile in tiles]
        self._ids = np.add.outer(np.multiply(places, CHUNKS), np.arange(CHUNKS)).ravel()
        self._boxes = box_columns(middles.reshape(-1, 3), halves.reshape(-1, 3))

    def layer(
        self, planes: NDArray[np.float64], eye: Sequence[float], transform: NDArray[np.float64]
    ) -> gx.Layer:
        """The chunks inside the planes, of which the first is the near one.

        Planes and eye are in the map's space, which `transform` takes to the world.
        """
        reach = box_depths(planes, self._boxes)
        seen = np.flatnonzero(reach.min(axis=0) >= 0)
        # The nearest go first, to hide what lies behind. For a GPU, the chunks of one material stay one draw.
        keys = [reach[0].take(seen)] if self.software else [reach[0].take(seen), self._numbers.take(seen)]
        seen = seen[np.lexsort(keys)]
        north, west = round(eye[0] / _ORIGIN_YARDS), round(eye[1] / _ORIGIN_YARDS)
        data = self._data.take(seen, axis=0)
        data[:, 0, :2] -= north * _ORIGIN_CELLS, west * _ORIGIN_CELLS
        transforms = np.empty((len(seen), 4, 4), np.float32)
        moved = transform.copy()
        moved[:, 3] = transform @ (north * _ORIGIN_YARDS, west * _ORIGIN_YARDS, 0.0, 1.0)
        transforms[:] = moved
        return gx.Layer(
            self._templates.take(self._numbers.take(seen), transforms, data),
            phase="opaque",
            ids=self._ids.take(seen),
            source=GROUND,
        )


@lru_cache(maxsize=256)
def _grid(holes: int) -> gx.Mesh:
    """One chunk, in cells from its north-west corner. `holes` is the bits of its 64 cells, as packed."""
    cells = np.zeros((VERTICES, 3))
    cells[OUTER, :2] = -np.moveaxis(np.indices((9, 9)), 0, -1)
    cells[INNER] = cells[OUTER[:8, :8]] - (0.5, 0.5, 0)
    kept = OUTER[:8, :8].ravel()[np.unpackbits(np.array([holes], np.uint64).view(np.uint8)) == 0]
    return gx.Mesh.from_arrays(cells, indices=np.add.outer(kept, (9, 0, 17, 9, 1, 0, 9, 18, 1, 9, 17, 18)))
