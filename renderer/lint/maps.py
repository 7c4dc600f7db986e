"""Checking a map's WDT, and a tile."""

import numpy as np

from renderer.formats.adt.placements import TileObjects
from renderer.formats.adt.tile import Tile, check_tile_whole
from renderer.formats.adt.wdt import BIG_ALPHA, HEIGHT_TEXTURING, Wdt
from renderer.game.terrain.map_files import MapFiles
from renderer.game.world.assets import Assets
from renderer.gx.client import Client
from renderer.lint.inspection import Inspection, blp_name, title


def check_map(inspection: Inspection) -> None:
    """Report what is wrong with the WDT or the tile."""
    assets = Assets(inspection.search)
    files = MapFiles(assets)
    if files.lone:
        tile = files.read(files.lone, files.lone_index)
        for file in filter(None, [files.lone, *(files.parts(files.lone_index) if tile.split else ())]):
            with inspection.at(file).reading():
                file.parse(check_tile_whole)
        _check_tile(inspection, tile)
        if files.wdt:
            _check_against_map(inspection, tile, files.wdt, files.lone_index)
    elif files.wdt:
        inspection.named.update(dict.fromkeys(files.roots.values()))
        if files.wdt.file_ids:
            inspection.needs_client(Client.LEGION, "it names its tiles by id")
        if files.wdt.building:
            _check_placed(inspection, files.wdt.building, ".wmo", "building")
    for kind, names in assets.missing.items():
        for name in names:
            inspection.lacks_part("missing-tile", name, f"a {kind}")


def _check_tile(inspection: Inspection, tile: Tile) -> None:
    client = inspection.target.client
    for text in tile.damage:
        inspection.report("damaged", text)
    if tile.split:
        inspection.needs_client(Client.CATACLYSM, "it is split into a root, _tex0 and _obj0")
    elif client is not None and client is not Client.WRATH:
        inspection.report("old-version", f"it is one file, and {title(client)}'s tiles are split")
    references = [*(each.name for each in tile.tilesets), *tile.doodads.names, *tile.buildings.names]
    if any(isinstance(each, int) for each in references):
        inspection.needs_client(Client.LEGION, "it names its files by id")
    painted = set(np.unique(tile.layer_tilesets).tolist())
    for number, tileset in enumerate(tile.tilesets):
        if tileset.name:
            _check_tileset(inspection, tileset.name, number in painted)
        elif number in painted:
            inspection.report("unnamed", f"texture {number} has no name")
    _check_placed(inspection, tile.doodads, ".m2", "doodad")
    _check_placed(inspection, tile.buildings, ".wmo", "building")


def _check_tileset(inspection: Inspection, name: str | int, painted: bool) -> None:
    """With its option for specular light, the client reads the version with gloss instead. Either will do."""
    if isinstance(name, str) and (glossy := inspection.search.as_stored(blp_name(name, "_s"))):
        inspection.named[glossy] = None
        if not inspection.search.as_stored(blp_name(name)):
            return
    inspection.needs_texture(name, drawn=painted)


def _check_placed(inspection: Inspection, placements: TileObjects, suffix: str, what: str) -> None:
    for name in dict.fromkeys(placements.names):
        if name:
            inspection.needs(name, suffix, f"missing-{what}", f"a {what}")
        else:
            inspection.report("unnamed", f"a {what} has no name")


def _check_against_map(inspection: Inspection, tile: Tile, wdt: Wdt, index: tuple[int, int] | None) -> None:
    """Our reader goes by the size of the alpha maps. The client goes by the WDT alone."""
    if index and index not in wdt.tiles:
        inspection.report("unlisted-tile", "its map's WDT does not list it")
    said = bool(wdt.flags & (BIG_ALPHA | HEIGHT_TEXTURING))
    if tile.eight_bit_alpha != said:
        bits = [8 if each else 4 for each in (tile.eight_bit_alpha, said)]
        inspection.report("alpha-format", "its alphas have {} bits, but its map's WDT says {}".format(*bits))
