"""From a draw that a pick has found to the model, the building or the tile that it belongs to."""

import math
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from renderer.arrays import Array, transformed
from renderer.formats.adt.grid import TileIndex, in_tiles
from renderer.game.assets import whole_name
from renderer.game.building.placed_buildings import PlacedBuildings
from renderer.game.model.instancing.animated_model import AnimatedModel
from renderer.game.model.instancing.table import InstanceTable
from renderer.game.terrain.objects import Objects
from renderer.game.terrain.one_building import PlacedOneBuilding
from renderer.game.terrain.streaming import PlacedTerrain
from renderer.scene.layer import GROUND
from renderer.scene.pick import Thing

if TYPE_CHECKING:
    from renderer.game.world import World

Found = tuple[Thing, int | None]  # with the group, for a building


def identify(world: "World | None", source: object, ids: Array, positions: Array) -> list[Found]:
    """What some draws of a layer with this `source` show. `positions` has a point of each."""
    if isinstance(source, InstanceTable):
        rows = (source.used & np.isin(source.ids, ids)).nonzero()[0]
        own = dict(_placed(world, rows)) if world and world._instances.table is source else {}
        found = {
            int(source.ids[row]): own.get(row) or (_unplaced(source, row), None) for row in rows.tolist()
        }
        return [found[id] for id in ids.tolist()]

    @cache
    def thing(terrain: PlacedTerrain | None, tile: TileIndex | None) -> Thing:
        if source != GROUND:
            return Thing("liquid", tile=tile)
        file = terrain._store.name_of(tile) if terrain and tile and tile in terrain._numbers else None
        return Thing("ground", file, terrain, tile=tile)

    return [
        (thing(*place), None)
        for place in _tiles_under(world._terrains.placed if world and world._terrains else [], positions)
    ]


def _placed(world: "World", rows: Array) -> Iterator[tuple[int, Found]]:
    """Those of these rows of the world's table of instances that a handle stands for."""
    table, objects = world._instances.table, world._shared.get(Objects)
    handles = objects.handles if objects else {}
    wanted = np.zeros(len(table), bool)
    wanted[rows] = True
    for row, group, index in world._instances.placements_at(wanted):
        yield row, (Thing("model", _file_of(table, row), group, index), None)
    for row in rows.tolist():
        if handle := handles.get(row):
            yield row, (Thing("doodad", handle.file, handle, None, handle.unique_id, handle.tile), None)
    buildings = world._shared.get(PlacedBuildings)
    maps = {each._placed: each._unique_id for each in world._scenery if isinstance(each, PlacedOneBuilding)}
    for building in buildings.perhaps_owning(table.ids[rows]) if buildings else ():
        if not len(places := wanted[building._rows].nonzero()[0]):
            continue
        handle, groups = handles.get(building), len(building._groups)
        placed, on_map = (
            handle or building,
            (handle.unique_id, handle.tile) if handle else (maps.get(building), None),
        )
        whole = Thing(
            "building",
            handle.file if handle else whole_name(building._contents.wmo.search.file),
            placed,
            None,
            *on_map,
        )
        for place, row in zip(places.tolist(), building._rows[places].tolist(), strict=True):
            if place < groups:
                yield row, (whole, int(building._groups[place]))
            else:
                number = int(building._doodads[place - groups])
                yield row, (Thing("doodad", _file_of(table, row), placed, number, *on_map), None)


def _unplaced(table: InstanceTable, row: int) -> Thing:
    """An instance with no handle, such as the model of a model's own scene."""
    file = _file_of(table, row)
    return Thing("building" if file is None else "doodad" if table.is_scenery[row] else "model", file)


def _file_of(table: InstanceTable, row: int) -> str | None:
    """The name of an instance's model. A building's group has none."""
    prototype = table._library.prototypes[table.prototypes[row]]
    return whole_name(prototype.model._search.file) if isinstance(prototype, AnimatedModel) else None


def _tiles_under(
    terrains: list[PlacedTerrain], positions: Array
) -> Iterator[tuple[PlacedTerrain | None, TileIndex | None]]:
    """For each point, the tile that it lies over. Where terrains overlap, the nearest ground counts."""
    in_maps = [transformed(positions, each._inverse).tolist() for each in terrains]
    for number in range(len(positions)):
        over = []
        for terrain, points in zip(terrains, in_maps, strict=True):
            column, row = in_tiles(*points[number][:2])
            index = math.floor(column), math.floor(row)
            if index in terrain._numbers or index in terrain._draws.outlines_alone:
                over.append((terrain, index, points[number]))
        if len(over) > 1:
            over.sort(key=lambda each: _height_apart(*each))
        yield over[0][:2] if over else (None, None)


def _height_apart(terrain: PlacedTerrain, index: TileIndex, point: list[float]) -> float:
    tile = terrain.tiles.get(index)
    return abs(tile.height(point[0], point[1]) - point[2]) if tile else math.inf
