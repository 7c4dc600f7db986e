"""The detailed ground of many tiles, culled chunk by chunk and drawn as instances of one grid."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.grid import CELL, CHUNK, CHUNKS, INNER, OUTER, TILES, VERTICES, corner_in_cells
from renderer.formats.adt.wdl import CHUNK_CORNERS, CHUNK_MIDDLE
from renderer.game.terrain.view import OVERLAP, View
from renderer.scene.frustum import box_columns, box_depths
from renderer.scene.layer import GROUND

if TYPE_CHECKING:
    from renderer.game.terrain.loaded_tile import LoadedTile

_ROWS, _COLUMNS = np.divmod(np.arange(CHUNKS), 16)


class TileChunks(NamedTuple):
    """The 256 chunks of one tile, as rows of arrays."""

    kinds: list[tuple[gx.Mesh, gx.Material]]
    kind_numbers: NDArray[np.intp]
    data: NDArray[np.float32]  # as ground.vert reads it, but counted from the map's middle
    boxes: NDArray[np.float64]
    ids: NDArray[np.intp]

    @classmethod
    def of(cls, tile: "LoadedTile", software: bool) -> "TileChunks":
        textured, heights = tile.textures.materials(software), tile.heights
        masks = np.packbits(tile.holes.reshape(CHUNKS, -1), axis=1).view(np.uint64)[:, 0].tolist()
        of_chunks = list(zip(textured.material_of_chunk.tolist(), masks, strict=True))
        numbers = {kind: number for number, kind in enumerate(sorted(set(of_chunks)))}
        north, west = np.reshape(corner_in_cells(tile.index), (2, 1)) - [_ROWS * 8, _COLUMNS * 8]
        data = np.zeros((CHUNKS, 4, 4), np.float32)
        data[:, 0] = np.stack([north, west, np.arange(CHUNKS), heights[:, CHUNK_MIDDLE]], axis=1)
        data[:, 1] = heights[:, CHUNK_CORNERS]
        data[:, 2 : 2 + tile.textures.layer_count // 4] = textured.layer_slots.reshape(CHUNKS, -1, 4)
        low, high = heights.min(axis=1), heights.max(axis=1)
        middles = np.stack([(north - 4) * CELL, (west - 4) * CELL, (low + high) / 2], axis=1)
        return cls(
            [(_grid(holes), textured.materials[material]) for material, holes in numbers],
            np.array([numbers[kind] for kind in of_chunks]),
            data,
            box_columns(middles, np.column_stack([np.full((CHUNKS, 2), CHUNK / 2), (high - low) / 2])),
            (tile.index[0] * TILES + tile.index[1]) * CHUNKS + np.arange(CHUNKS),
        )


class Ground:
    """The chunks of all the loaded tiles, so that a frame runs no Python for each."""

    def __init__(self, tiles: Sequence["LoadedTile"], software: bool) -> None:
        self.software, self._templates = software, gx.DrawList()
        parts, numbers = [tile.chunks(software) for tile in tiles], []
        for part in parts:
            numbers.append(part.kind_numbers + len(self._templates))
            for kind in part.kinds:
                self._templates.add(*kind)
        rows = 2 + max(tile.textures.layer_count for tile in tiles) // 4
        self._numbers, self._ids = np.concatenate(numbers), np.concatenate([part.ids for part in parts])
        self._data = np.concatenate([part.data[:, :rows] for part in parts])
        self._boxes = np.concatenate([part.boxes for part in parts], axis=1)

    def layer(self, view: View) -> gx.Layer:
        """The chunks in view. Ground that is cut ends with the view's disc."""
        radius = view.disc.radius * view.is_cut
        near = np.flatnonzero(
            view.disc.distances(self._boxes) < (radius + OVERLAP if view.is_cut else np.inf)
        )
        seen = near[view.sees(self._boxes.take(near, axis=1))]
        depths = box_depths(view.planes[:1], self._boxes.take(seen, axis=1))[0]
        # The nearest go first, to hide what lies behind. For a GPU, the chunks of one material stay one draw.
        seen = seen[np.lexsort([depths] if self.software else [depths, self._numbers.take(seen)])]
        data = self._data.take(seen, axis=0)
        data[:, 0, :3] -= *view.origin_cells, -radius * CHUNKS
        draws = self._templates.take(self._numbers.take(seen), view.transforms(len(seen)), data)
        draws.freeze()
        return gx.Layer(draws, phase="opaque", ids=self._ids.take(seen), source=GROUND)


@lru_cache(maxsize=256)
def _grid(holes: int) -> gx.Mesh:
    """One chunk, in cells from its north-west corner. `holes` has a bit for each of its 64 cells."""
    cells = np.zeros((VERTICES, 3))
    cells[OUTER, :2] = -np.moveaxis(np.indices((9, 9)), 0, -1)
    cells[INNER] = cells[OUTER[:8, :8]] - (0.5, 0.5, 0)
    kept = OUTER[:8, :8].ravel()[np.unpackbits(np.array([holes], np.uint64).view(np.uint8)) == 0]
    return gx.Mesh.from_arrays(cells, indices=np.add.outer(kept, (9, 0, 17, 9, 1, 0, 9, 18, 1, 9, 17, 18)))
