"""WDT: which tiles a map has, and how they are stored."""

from dataclasses import dataclass

import numpy as np

from renderer.errors import GxError
from renderer.formats.adt.grid import TILES, TileIndex
from renderer.formats.adt.placements import TileObjects, read_buildings
from renderer.formats.chunks import Bytes, Chunks

ONE_BUILDING, BIG_ALPHA, CEILING, HEIGHT_TEXTURING = 0x1, 0x4, 0x20, 0x80  # flags of MPHD
EIGHT_BIT_ALPHA = BIG_ALPHA | HEIGHT_TEXTURING  # either flag means that

VERSION = 18


@dataclass(frozen=True, eq=False)
class Wdt:
    """A map's index."""

    flags: int
    tiles: tuple[TileIndex, ...]
    file_ids: dict[TileIndex, tuple[int, int, int]]  # of each tile's root, tex0 and obj0; from 8.1
    building: TileObjects | None  # of a map that is one building and has no tiles


def is_wdt(head: bytes) -> bool:
    """Whether a file that starts with MVER goes on as a WDT does, and not as an ADT."""
    return head[12:16] == b"DHPM"


def check_version(chunks: Chunks, what: str) -> None:
    """Refuse a WDT or ADT file whose layout we do not know."""
    if "MVER" not in chunks:
        raise GxError(f"not {what}: it has no MVER chunk")
    if (version := int(chunks.header("MVER", "<u4"))) != VERSION:
        raise GxError(f"{what} must have version {VERSION}, but this has {version}")


def read_wdt(data: Bytes) -> Wdt:
    """Raises a GxError if the file is damaged."""
    chunks = Chunks(data)
    check_version(chunks, "a WDT file")
    flags = int(chunks.header("MPHD", "<u4"))
    if flags & ONE_BUILDING:
        chunks.header("MODF", "<u4")
        return Wdt(flags, (), {}, read_buildings(chunks, np.empty(0), whole_map=True))
    exists = chunks.header("MAIN", f"({TILES},{TILES},2)<u4")[..., 0] & 1
    tiles = tuple((column, row) for row, column in np.argwhere(exists).tolist())
    file_ids = {}
    if "MAID" in chunks:
        table = chunks.header("MAID", f"({TILES},{TILES},8)<u4")
        for column, row in tiles:
            root, objects, _, textures = table[row, column, :4].tolist()
            file_ids[column, row] = root, textures, objects
    return Wdt(flags, tiles, file_ids, None)
