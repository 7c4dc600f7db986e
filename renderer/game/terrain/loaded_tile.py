"""One tile, ready to draw and to be asked about."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.formats.adt import wdt
from renderer.formats.adt.grid import CELL, OUTER, TileIndex, tile_corner
from renderer.formats.adt.liquid_layers import liquids_of
from renderer.formats.adt.tile import Tile
from renderer.game.assets import Assets
from renderer.game.terrain.ground import TileChunks
from renderer.game.terrain.ground_material import GroundTextures
from renderer.game.terrain.tilesets import OpenTileset
from renderer.loading import pause

_ABOVE_THE_SURFACE = 0.01  # a camera this far above a liquid is still in it


class Immersion(NamedTuple):
    """The liquid that a point is in."""

    type: int
    depth: float


class LoadedTile:
    """Places are in the map's space. It keeps only those of the file's arrays that are needed later."""

    def __init__(
        self,
        tile: Tile,
        index: TileIndex,
        name: str,
        assets: Assets,
        tilesets: dict[int, OpenTileset],
        flags: int,
    ) -> None:
        self.index, self.corner = index, tile_corner(index)
        self.heights, self.holes = _welded(tile.heights), tile.holes
        self.doodads, self.buildings = tile.doodads, tile.buildings
        self.texture_paths: set[Path] = set()  # the files that its ground is painted with
        self.opened: dict[Any, Any] = {}  # its models and buildings, which stay open for as long as it does
        self.is_ceiling = bool(flags & wdt.CEILING)  # then it is seen from below
        self.colors, self.ground_effects = tile.colors, tile.ground_effects
        self.has_clutter = bool(tile.ground_effects.any())
        self._shadows = np.packbits(tile.planes[3], axis=1)
        self._chunks: dict[bool, TileChunks] = {}
        self.textures = GroundTextures(tile, self.heights, tilesets, flags, name)
        pause()
        self.liquids = [assets.liquids.mesh(liquid) for liquid in liquids_of(tile.liquids)]
        self._liquid_layers = defaultdict(list)
        for layer in tile.liquids:
            self._liquid_layers[int(layer["chunk"])].append(layer)

    def height(self, x: float, y: float) -> float:
        """The height of the ground at a place, or at the tile's nearest edge. Holes do not count."""
        chunk, row, column, south, east = self._cell(x, y)
        first = 17 * row + column
        north_west, north_east, middle, south_west, south_east = (
            self.heights.item(chunk, first + step) for step in (0, 1, 9, 17, 18)
        )
        # A cell is four triangles round its middle. The place lies in the one whose outer edge is nearest.
        inward, along, start, end = min(
            (south, east, north_west, north_east),
            (1 - south, east, south_west, south_east),
            (east, south, north_west, south_west),
            (1 - east, south, north_east, south_east),
        )
        return start * (1 - along - inward) + end * (along - inward) + middle * 2 * inward

    def chunks(self, software: bool) -> TileChunks:
        """Its ground's draws, for a software rasteriser or for a GPU."""
        if software not in self._chunks:
            self._chunks[software] = TileChunks.of(self, software)
        return self._chunks[software]

    def has_hole(self, x: float, y: float) -> bool:
        return bool(self.holes[self._cell(x, y)[:3]])

    def is_shaded(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether these texels, of the tile's 1024 by 1024, lie in its baked shadow."""
        return np.asarray(self._shadows[rows, columns >> 3] << (columns & 7) & 0x80 > 0)

    def immersion(self, x: float, y: float, z: float) -> Immersion | None:
        """The liquid at a point over the tile: that of the nearest surface above it."""
        chunk, row, column, south, east = self._cell(x, y)
        found = []
        for layer in self._liquid_layers.get(chunk, ()):
            if layer["wet"][row, column]:
                (a, b), (c, d) = layer["heights"][row : row + 2, column : column + 2].tolist()
                depth = (a + (b - a) * east) * (1 - south) + (c + (d - c) * east) * south - z
                if depth > -_ABOVE_THE_SURFACE:
                    found.append(Immersion(int(layer["type"]), max(depth, 0.0)))
        if found and (z >= self.height(x, y) or self.holes[chunk, row, column]):
            return min(found, key=lambda each: each.depth)
        return None

    def points(self) -> NDArray[np.float64]:
        """Points whose hull holds what shows from above: each chunk's corners, or the liquid over them."""
        tops = self.heights[:, OUTER[::8, ::8].ravel()].astype(np.float64)
        tops[:, 0] = self.heights.max(axis=1)
        for chunk, layers in self._liquid_layers.items():
            for layer in layers:
                tops[chunk] = tops[chunk].clip(layer["heights"][:8, :8][layer["wet"]].max(initial=-np.inf))
        rows, columns = np.divmod(np.arange(len(tops))[:, None], 16)
        x = self.corner[0] - np.add(rows, (0, 0, 1, 1)) * 8 * CELL
        y = self.corner[1] - np.add(columns, (0, 1, 0, 1)) * 8 * CELL
        return np.stack([x, y, tops], axis=-1).reshape(-1, 3)

    def _cell(self, x: float, y: float) -> tuple[int, int, int, float, float]:
        """The chunk, the cell's row and column in it, and the fractions of the cell to the south and east."""
        row, south = divmod(min(max((self.corner[0] - x) / CELL, 0.0), 128 - 1e-9), 1)
        column, east = divmod(min(max((self.corner[1] - y) / CELL, 0.0), 128 - 1e-9), 1)
        return int(row // 8 * 16 + column // 8), int(row % 8), int(column % 8), south, east


def _welded(heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """The heights with shared vertices made equal. Chunks count from their own bases, which rounds."""
    grid = heights.reshape(16, 16, -1).copy()
    for own, edge, neighbours, far_edge in (
        (grid[:, 1:], OUTER[:, 0], grid[:, :-1], OUTER[:, 8]),
        (grid[1:], OUTER[0], grid[:-1], OUTER[8]),
    ):
        ours, theirs = own[..., edge], neighbours[..., far_edge]
        own[..., edge] = np.where(abs(ours - theirs) < 0.01, theirs, ours)
    return grid.reshape(heights.shape)
