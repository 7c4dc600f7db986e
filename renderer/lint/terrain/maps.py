"""The two files of a whole map: the WDT, which lists its tiles, and the WDL, which is its horizon."""

import numpy as np

from renderer.formats.adt.grid import TILES
from renderer.formats.adt.placements import MODF
from renderer.formats.adt.wdl import OUTLINE_HEIGHTS
from renderer.formats.adt.wdt import BIG_ALPHA, check_version, read_wdt
from renderer.formats.chunks import Chunks
from renderer.formats.signatures import refuse_not_drawn
from renderer.gx.client import Client
from renderer.lint.chunk_order import check_order
from renderer.lint.inspection import Inspection
from renderer.lint.terrain.placements import check_position

MARE_BYTES = 2 * OUTLINE_HEIGHTS


def check_wdt(inspection: Inspection) -> None:
    """Report what is wrong with the WDT, and name its tiles to be checked."""
    search = inspection.search
    wdt = read_wdt(data := inspection.read())
    chunks = Chunks(data)
    chunks.check_whole()
    check_order(inspection, chunks, ("MVER", "MPHD", "MAIN"))
    if wdt.file_ids:
        inspection.needs_client(Client.LEGION, "it names its tiles by id", "MAID")
    if wdt.flags & BIG_ALPHA:
        inspection.needs_client(Client.WRATH, "it asks for alpha maps of 8 bits", "MPHD")
    for column, row in wdt.tiles:
        name, id = f"{search.file.stem}_{column}_{row}.adt", wdt.file_ids.get((column, row), [0])[0]
        if file := inspection.needs_part(name, id, "missing-tile", "MAIN"):
            inspection.tiles[file] = column, row
    if wdt.building is not None:
        chunks.header("MODF", MODF)
        check_position(inspection.records("building"), chunks.array("MODF", MODF)[:1])
        for reference in wdt.building.names:
            if reference:
                inspection.needs(reference, ".wmo", "missing-building", "building 0")
            else:
                inspection.report("missing-building", "it has no name", where="building 0")
    elif not wdt.tiles:
        inspection.report("odd-value", "it lists no tile, and the map is not one building", where="MAIN")


def check_wdl(inspection: Inspection) -> None:
    """Report a WDL that the client would misread."""
    data = inspection.search.file.read()
    if not data.startswith(b"REVM"):  # a sound WDL is itself among the files that are not drawn
        refuse_not_drawn(data)
    chunks = Chunks(data)
    check_version(chunks, "a WDL file")
    if any(tag in chunks for tag in ("MLDD", "MLMD")):
        inspection.needs_client(Client.LEGION, "it has the chunks that came with Legion")
    else:
        objects = ("MWMO", "MWID", "MODF") if "MWMO" in chunks else ()
        check_order(inspection, chunks, ("MVER", *objects, "MAOF"))
    offsets = chunks.header("MAOF", f"({TILES * TILES},)<u4")
    missed = np.array([bool(offset) and not _has_heights(data, offset) for offset in offsets.tolist()])
    tiles = inspection.records(lambda number: f"tile {number % TILES}_{number // TILES}")
    tiles.forbid("bad-offset", missed, "MAOF has byte {:,} for it, where no whole MARE is", offsets)


def _has_heights(data: bytes, offset: int) -> bool:
    start = b"ERAM" + MARE_BYTES.to_bytes(4, "little")
    return data.startswith(start, offset) and offset + len(start) + MARE_BYTES <= len(data)
