"""What `gx.describe` and `gxr info` say of a map or a tile. It reads no textures or models."""

from collections import Counter, defaultdict

import numpy as np

import renderer as gx
from renderer.errors import GxError
from renderer.files.search import Search
from renderer.formats.adt import wdt
from renderer.formats.adt.grid import TILE, tile_corner
from renderer.formats.adt.placements import TileObjects
from renderer.formats.adt.tile import MAPS_SIDE, SCROLLS, Tile
from renderer.game.assets import Assets
from renderer.game.sky.light_tables import map_id
from renderer.game.terrain.map_files import MapFiles
from renderer.game.terrain.objects import references_of

_FLAGS = {
    wdt.ONE_BUILDING: "one building",
    0x2: "vertex colours",
    wdt.BIG_ALPHA: "8-bit alpha",
    0x8: "sorted doodads",
    0x10: "lamp light",
    wdt.CEILING: "ceiling",
    wdt.HEIGHT_TEXTURING: "height texturing",
    0x200: "file ids",
}


def describe(terrain: "gx.Terrain | Search") -> dict[str, object]:
    """What its files hold, whatever has been done to its scenery since."""
    search = terrain if isinstance(terrain, Search) else terrain._assets.search
    assets = Assets(search)
    files = MapFiles(assets)
    if files.lone:
        facts = _of_tile(files.read(files.lone, files.lone_index), files)
        assets.summary.tell()
        return {"file": str(search.file), **facts}
    assert files.wdt
    listed, building = files.wdt.tiles, files.wdt.building
    facts = {
        "file": str(search.file),
        "format": "WDT",
        "map": files.name,
        "map_id": map_id(search, files.name),
        "flags": files.wdt.flags,
        "features": [name for flag, name in _FLAGS.items() if files.wdt.flags & flag],
        "building": building.names[0] if building else None,
        "tiles": len(listed),
        "tiles_found": len(files.roots),
        "columns": _span([column for column, _ in listed]),
        "rows": _span([row for _, row in listed]),
        "horizon_tiles": len(files.stored_outlines()),
        **_totals(files, assets),
    }
    assets.summary.tell()
    return facts


def _totals(files: MapFiles, assets: Assets) -> dict[str, object]:
    """Over all the tiles that can be read. A doodad or building that several of them list counts once."""
    heights: list[float] = []
    areas, textures, cells, holes, damaged = set[int](), set[object](), Counter[int](), 0, 0
    doodads, buildings = defaultdict[object, set[object]](set), defaultdict[object, set[object]](set)
    for index, root in files.roots.items():
        try:
            tile = files.read(root, index)
        except GxError as error:
            assets.summary.add_error(error)
            damaged += 1
            continue
        heights += float(tile.heights.min()), float(tile.heights.max())
        areas.update(tile.areas.tolist())
        textures.update(str(each.name).lower() for each in tile.tilesets)
        cells, holes = cells + _wet_cells(tile), holes + int(tile.holes.sum())
        for by_file, placements in (doodads, tile.doodads), (buildings, tile.buildings):
            for reference in references_of(placements, np.eye(4)):
                by_file[reference.name].update(reference.identities)
    return {
        "tiles_damaged": damaged,
        "x": _span([tile_corner(index)[0] - side for index in files.roots for side in (0, TILE)]),
        "y": _span([tile_corner(index)[1] - side for index in files.roots for side in (0, TILE)]),
        "z": _span(heights),
        "areas": sorted(areas),
        "hole_cells": holes,
        "wet_cells_by_liquid_type": {str(type): count for type, count in sorted(cells.items())},
        "textures": len(textures),
        "doodads": sum(map(len, doodads.values())),
        "doodad_models": len(doodads),
        "buildings": sum(map(len, buildings.values())),
        "building_files": len(buildings),
    }


def _wet_cells(tile: Tile) -> Counter[int]:
    cells = Counter[int]()
    for type, count in zip(
        tile.liquids["type"].tolist(), tile.liquids["wet"].sum(axis=(1, 2)).tolist(), strict=True
    ):
        cells[type] += count
    return cells


def _of_tile(tile: Tile, files: MapFiles) -> dict[str, object]:
    index = tile.index or files.lone_index
    present = tile.layer_tilesets >= 0
    north, west = tile_corner(index or (0, 0))
    return {
        "format": "ADT",
        "map": files.name,
        "column": index[0] if index else None,
        "row": index[1] if index else None,
        "split": tile.split,
        "x": _span([north - TILE, north]) if index else None,
        "y": _span([west - TILE, west]) if index else None,
        "z": _span([float(tile.heights.min()), float(tile.heights.max())]),
        "areas": sorted(set(tile.areas.tolist())),
        "alpha_bits": 8 if tile.eight_bit_alpha else 4,
        "height_texturing": bool(files.flags_for(tile) & wdt.HEIGHT_TEXTURING),
        "layers": int(present.sum()),
        "scrolling_layers": int(np.count_nonzero(tile.layer_flags[present] & SCROLLS)),
        "vertex_colors": tile.colors is not None,
        "shadows": bool(tile.planes[3, :MAPS_SIDE].any()),
        "hole_cells": int(tile.holes.sum()),
        "wet_cells_by_liquid_type": {str(type): count for type, count in sorted(_wet_cells(tile).items())},
        "textures": [each.name for each in tile.tilesets],
        "doodads": len(tile.doodads),
        "doodad_models": len(_files_of(tile.doodads)),
        "buildings": len(tile.buildings),
        "building_files": _files_of(tile.buildings),
    }


def _files_of(placements: TileObjects) -> list[str | int]:
    return list(dict.fromkeys(placements.names))


def _span(values: list[float]) -> list[float] | None:
    return [round(end, 2) + 0 for end in (min(values), max(values))] if values else None
