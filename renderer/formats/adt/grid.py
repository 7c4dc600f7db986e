"""The world's grid, in yards. +X is north and +Y is west, so columns run toward -Y and rows toward -X."""

import numpy as np

TILES = 64  # along each side of a map
TILE = 1600 / 3
CHUNK = TILE / 16
CELL = CHUNK / 8
MAP_CORNER = TILE * TILES / 2  # the X and the Y of the north-west corner

CHUNKS = 256  # in a tile
VERTICES = 145  # in a chunk: rows of 9 outer and 8 inner vertices alternate
OUTER = 17 * np.arange(9)[:, None] + np.arange(9)  # the outer vertices' numbers, by row and column
INNER = OUTER[:8, :8] + 9

FARTHEST = 1e6  # a height or a position beyond this is damage

TileIndex = tuple[int, int]  # column and row: the two numbers in the name of a tile's file


def tile_corner(index: TileIndex) -> tuple[float, float]:
    """The world's X and Y at the north-west corner of a tile."""
    return MAP_CORNER - index[1] * TILE, MAP_CORNER - index[0] * TILE


def corner_in_cells(index: TileIndex) -> tuple[int, int]:
    """The same corner, in cells north and west of the world's origin."""
    return (TILES // 2 - index[1]) * 128, (TILES // 2 - index[0]) * 128


def in_tiles(x: float, y: float) -> tuple[float, float]:
    """A place in the world as a column and a row of tiles, with their fractions."""
    return (MAP_CORNER - y) / TILE, (MAP_CORNER - x) / TILE
