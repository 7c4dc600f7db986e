"""Checking a tile, with the other files of one that is split, and against its map's WDT and WDL."""

import numpy as np

from renderer.arrays import Array
from renderer.files.file import File, folded
from renderer.formats.adt.grid import TileIndex
from renderer.formats.adt.map_chunks import MapChunks
from renderer.formats.adt.tile import AdtFile, Tile, read_tile, read_tilesets
from renderer.formats.adt.wdl import CORNERS, read_wdl
from renderer.formats.adt.wdt import EIGHT_BIT_ALPHA, Wdt, read_wdt
from renderer.formats.parts import map_and_index
from renderer.gx.client import Client
from renderer.lint.inspection import Inspection, blp_name, shared_reader
from renderer.lint.records import owners
from renderer.lint.terrain.ground import check_layers, check_places, check_surface, outer_heights
from renderer.lint.terrain.liquids import check_liquids
from renderer.lint.terrain.neighbours import SIDES, TileSummary, edges_of
from renderer.lint.terrain.offsets import check_offsets, chunk_label
from renderer.lint.terrain.placements import BUILDINGS, DOODADS, check_placements

STALE_HORIZON = 10  # yards


def check_tile(inspection: Inspection) -> None:
    """Report what is wrong with the tile, and sum it up for the comparison with its neighbours."""
    file, listing = inspection.search.file, inspection.listing
    name, index = (listing.wdt.stem, listing.tile) if listing else map_and_index(file.stem)
    wdt_file = listing.wdt if listing else inspection.search.find(f"World/Maps/{name}/{name}.wdt")
    wdt = _open_wdt(wdt_file) if wdt_file else None
    root = _whole_file(inspection)
    if not _check_version(inspection, root):
        return
    tex, obj = _parts(inspection, wdt, index) if root.split else (None, None)
    is_whole = root.split or check_offsets(inspection, root)
    chunks = MapChunks(root, [part for part in (tex, obj) if part])
    in_place = check_places(inspection, chunks.headers, index)
    if not is_whole:  # our reader would misread the chunks too, and find faults that are none
        return
    has_alphas = check_layers(inspection, chunks, root.split, len(read_tilesets(tex or root)))
    with inspection.reading():
        check_liquids(inspection, root["MH2O"], chunks, root.split)
    references = _references(inspection, chunks, obj or root)
    placed = {
        kind.noun: check_placements(inspection, kind, obj or root, listed, index if in_place else None)
        for kind, listed in zip((DOODADS, BUILDINGS), references, strict=True)
    }
    if not (tile := inspection.confirm(lambda: read_tile(root, tex, obj, wdt.flags if wdt else 0))):
        return
    _check_tilesets(inspection, tile)
    check_surface(inspection, tile)
    if wdt and index and index not in wdt.tiles:
        inspection.report("unlisted-tile", "its map's WDT does not list it")
    if wdt and has_alphas:
        _check_alpha_depth(inspection, tile, wdt)
    if index and (wdt is None or index in wdt.tiles):
        heights = outer_heights(tile)
        _check_horizon(inspection, name, index, heights)
        inspection.summaries.append(
            TileSummary(inspection.file_name, folded(name), index, edges_of(heights), placed)
        )
        for east, south in SIDES.values():
            if other := inspection.search.beside([f"{name}_{index[0] + east}_{index[1] + south}.adt"]):
                inspection.neighbours[other] = None


@shared_reader
def _open_wdt(file: File) -> Wdt:
    return file.parse(read_wdt)


@shared_reader
def _open_wdl(file: File) -> dict[TileIndex, Array]:
    return file.parse(read_wdl)


def _whole_file(inspection: Inspection) -> AdtFile:
    file = AdtFile(inspection.read())
    file.check_ends()
    return file


def _check_version(inspection: Inspection, root: AdtFile) -> bool:
    """Say whether the client reads the tile at all."""
    if root.split:
        return not inspection.needs_client(Client.CATACLYSM, "it is split into a root, _tex0 and _obj0")
    if not inspection.is_up_to_wrath():
        client = inspection.client(Client.WRATH)
        inspection.report("old-version", f"it is one file, and {client.title}'s tiles are split")
    return True


def _parts(inspection: Inspection, wdt: Wdt | None, index: TileIndex | None) -> list[AdtFile | None]:
    """The _tex0 and _obj0 files of a split tile."""
    _, *ids = wdt.file_ids.get(index, (0, 0, 0)) if wdt and index else (0, 0, 0)
    parts: list[AdtFile | None] = [None, None]
    for number, ending in enumerate(("tex0", "obj0")):
        name = f"{inspection.search.file.stem}_{ending}.adt"
        if file := inspection.needs_part(name, ids[number], "missing-tile", f"its part {ending}"):
            with (part := inspection.at(file)).reading():
                parts[number] = _whole_file(part)
    return parts


def _references(inspection: Inspection, chunks: MapChunks, file: AdtFile) -> tuple[Array, Array]:
    """The doodads and the buildings that the chunks list."""
    records, headers = inspection.records(chunk_label), chunks.headers
    if chunks.any("MCRF"):
        counts = [headers[f"{noun}_count"].astype(np.int64) for noun in ("doodad", "building")]
        stored = chunks.sizes("MCRF") // 4
        message = "it counts {} doodads and {} buildings, but its MCRF has {} entries"
        records.forbid("wrong-count", stored < counts[0] + counts[1], message, *counts, stored)
        records.forbid("stale-count", stored > counts[0] + counts[1], message, *counts, stored)
    else:
        counts = [chunks.sizes(tag) // 4 for tag in ("MCRD", "MCRW")]
    doodads, buildings = chunks.references()
    for kind, listed, count in zip((DOODADS, BUILDINGS), (doodads, buildings), counts, strict=True):
        if len(listed) == count.sum():
            records.picked(owners(count)).index(listed, len(file.array(kind.tag, kind.dtype)), kind.noun)
    return doodads, buildings


def _check_tilesets(inspection: Inspection, tile: Tile) -> None:
    painted = set(np.unique(tile.layer_tilesets).tolist())
    if any(isinstance(tileset.name, int) for tileset in tile.tilesets):
        inspection.needs_client(Client.LEGION, "it names its files by id", "MDID")
    for number, (name, *_) in enumerate(tile.tilesets):
        where = f"texture {number}"
        # With its option for specular light, the client reads the version with gloss instead. Either will do.
        if name and isinstance(name, str) and (glossy := inspection.search.as_stored(blp_name(name, "_s"))):
            inspection.named[glossy] = None
            if not inspection.search.as_stored(blp_name(name)):
                continue
        if name:
            inspection.needs_texture(name, where, drawn=number in painted)
        elif number in painted:
            inspection.report("unnamed", "it has no name", where=where)


def _check_alpha_depth(inspection: Inspection, tile: Tile, wdt: Wdt) -> None:
    """Our reader goes by the size of the alpha maps. The client goes by the WDT alone."""
    said = bool(wdt.flags & EIGHT_BIT_ALPHA)
    if tile.eight_bit_alpha != said:
        bits = [8 if each else 4 for each in (tile.eight_bit_alpha, said)]
        message = "its alphas have {} bits, but its map's WDT says {}".format(*bits)
        inspection.report("alpha-format", message, where="MCAL")


def _check_horizon(inspection: Inspection, name: str, index: TileIndex, heights: Array) -> None:
    file = inspection.search.beside([f"{name}.wdl"])
    if not file or (outlines := _open_wdl(file)) is None:
        return
    if index not in outlines:
        inspection.report("stale-horizon", f"{file.base_name} has no heights for it")
    elif (gap := abs(outlines[index][CORNERS[:-1, :-1]] - heights[:, :, 0, 0]).max()) > STALE_HORIZON:
        inspection.report(
            "stale-horizon", f"its heights in {file.base_name} are off by up to {gap:.0f} yards"
        )
