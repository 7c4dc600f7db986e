"""WDL: the rough heights of all of a map's tiles, which the client draws as the horizon."""

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.formats.adt.grid import OUTER, TILES, TileIndex
from renderer.formats.adt.wdt import check_version
from renderer.formats.chunks import Bytes, Chunks

# A tile's outline is the heights of its 17 by 17 chunk corners, and then of its 16 by 16 chunk middles.
CORNERS, MIDDLES = np.arange(17 * 17).reshape(17, 17), 17 * 17 + np.arange(16 * 16).reshape(16, 16)
OUTLINE_HEIGHTS = CORNERS.size + MIDDLES.size
CHUNK_CORNERS, CHUNK_MIDDLE = OUTER[::8, ::8].ravel(), OUTER[4, 4]  # among a chunk's vertices


def read_wdl(data: Bytes) -> dict[TileIndex, NDArray[np.int16]]:
    """The outline of each tile that it has, in whole yards. It raises a GxError if the file is damaged."""
    chunks = Chunks(data)
    check_version(chunks, "a WDL file")
    offsets, outlines = chunks.header("MAOF", f"({TILES},{TILES})<u4"), {}
    for row, column in np.argwhere(offsets).tolist():
        start = int(offsets[row, column])
        if data[start : start + 4] != b"ERAM" or start + 8 + 2 * OUTLINE_HEIGHTS > len(data):
            raise GxError(f"damaged or cut short: the heights of tile {column}_{row} are not where MAOF says")
        outlines[column, row] = np.frombuffer(data, "<i2", OUTLINE_HEIGHTS, start + 8)
    return outlines


def outline_of(heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """The outline of a tile with these (256, 145) heights."""
    grid, outline = heights.reshape(16, 16, -1), np.empty(OUTLINE_HEIGHTS, np.float32)
    for row, column in (1, 1), (1, 0), (0, 1), (0, 0):  # where chunks share a corner, the last one counts
        outline[CORNERS[row : row + 16, column : column + 16]] = grid[..., OUTER[8 * row, 8 * column]]
    outline[MIDDLES] = grid[..., CHUNK_MIDDLE]
    return outline
