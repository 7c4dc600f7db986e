"""The pools in a building's groups, and whether the camera is in one."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from pyglm import glm

from renderer.arrays import Array
from renderer.formats.liquids import LIQUID_TYPES, MAGMA, WATER, Liquid
from renderer.formats.wmo.group import LIQUID_TILE, LiquidGrid
from renderer.formats.wmo.root import rgb
from renderer.game.building.loading import Wmo
from renderer.game.sky.bands import Color
from renderer.gx.wmo import WmoGroupFlag, WmoRootFlag

_NO_LIQUID = 15  # in a root that does not use LiquidType ids
_BASIC_TYPES, _LAST_BASIC = (13, 14, 19, 20), 20  # water, ocean, magma and slime, as buildings have them
_WATER, _OCEAN, _INDOOR_WATER = 13, 14, 17
_SAME_INDOORS = 0x200  # a flag of LiquidType
_SHARED = 0x80  # a tile that a neighbouring group has too
_REPEATS_A_YARD = 0.24

PoolKey = tuple[int, Color | None]  # a type, and the colour that it has indoors


class Pool(NamedTuple):
    """All of a building's liquid of one type and colour."""

    liquid: Liquid
    groups: list[int]  # it is drawn when any of these is


def liquid_type(wmo: Wmo, number: int) -> int:
    """The LiquidType id of a group's liquid, or 0."""
    group = wmo.groups[number]
    stored = group.liquid_type
    if WmoRootFlag.LIQUID_TYPE_IDS not in wmo.root.flags:
        stored = 0 if stored == _NO_LIQUID else stored + 1
    if group.liquid is None:
        # A type with no surface floods the group. Editors write 0 or 15 for none, whatever the root's flag.
        stored *= group.liquid_type not in (0, _NO_LIQUID)
    elif not stored and group.liquid.wet.any():
        stored = 1 + int(group.liquid.tiles[group.liquid.wet][0] & 0xF)
    if not stored:
        return 0
    type = _BASIC_TYPES[(stored - 1) & 3] if stored <= _LAST_BASIC else stored
    if type == _WATER and WmoGroupFlag.OCEAN in group.flags:
        type = _OCEAN
    row = LIQUID_TYPES.get(type, LIQUID_TYPES[_WATER])
    is_indoor_water = wmo.indoor[number] and row.kind == WATER and not row.flags & _SAME_INDOORS
    return _INDOOR_WATER if is_indoor_water else type


class Liquids:
    """A building's liquids, in its own space."""

    def __init__(self, wmo: Wmo) -> None:
        self._wmo = wmo
        self.types = {number: type for number in wmo.drawn_groups if (type := liquid_type(wmo, number))}

    @np.errstate(all="ignore")
    def pools(self) -> list[Pool]:
        """A tile that two groups have is kept once, or the overlap would show as a dark band."""
        grids: dict[PoolKey, list[tuple[LiquidGrid, Array]]] = defaultdict(list)
        groups: dict[PoolKey, set[int]] = defaultdict(set)
        owners: dict[tuple[float, ...], tuple[int, PoolKey]] = {}  # of shared tiles, by their place
        for number, type in self.types.items():
            if (grid := self._wmo.groups[number].liquid) is None:
                continue
            key, tiles = (type, self._indoor_color(number, grid)), grid.wet
            shared = tiles & (grid.tiles & _SHARED > 0)
            places = grid.positions(shared).reshape(-1, 4, 3).mean(axis=1) // LIQUID_TILE
            for row, column, place in zip(*shared.nonzero(), places.tolist(), strict=True):
                owner, owners_key = owners.setdefault(tuple(place), (number, key))
                tiles[row, column] = owner == number
                groups[owners_key].add(number)
            groups[key].add(number)
            grids[key].append((grid, tiles))
        return [Pool(_liquid(*key, its_grids), sorted(groups[key])) for key, its_grids in grids.items()]

    def at(self, eye: glm.dvec3, room: int | None) -> tuple[int, float] | None:
        """The type of the liquid that an eye is in, and how deep. `room` is the camera's group, if any."""
        wmo = self._wmo
        for number, type in self.types.items():
            group = wmo.groups[number]
            if number == room:
                depth = _depth(group.liquid, eye) if group.liquid else float(group.box[1, 2]) - eye.z
            elif group.liquid and (not len(group.indices) or (room is None and not wmo.indoor[number])):
                # The camera is never located in such a group, so the liquid ends at the bottom of its box.
                depth = _depth(group.liquid, eye) * (eye.z >= min(group.box[0, 2], wmo.boxes[number, 0, 2]))
            else:
                continue
            if depth > 0:
                return type, float(depth)
        return None

    def _indoor_color(self, number: int, grid: LiquidGrid) -> Color | None:
        materials = self._wmo.root.materials
        if not self._wmo.indoor[number]:
            return None
        if grid.material >= len(materials):
            return 1.0, 1.0, 1.0
        red, green, blue = rgb(materials["diffuse"][grid.material]).tolist()
        return red, green, blue


def _liquid(type: int, color: Color | None, grids: list[tuple[LiquidGrid, Array]]) -> Liquid:
    """Two triangles for each of the chosen tiles of each grid."""
    molten = type in LIQUID_TYPES and LIQUID_TYPES[type].kind >= MAGMA
    columns = []
    for grid, tiles in grids:
        positions, vertices = grid.positions(tiles), grid.vertices[grid.corners(tiles)].ravel()
        laid_flat = (positions - grid.corner)[:, :2] * _REPEATS_A_YARD
        columns.append((positions, vertices["depth"], vertices["coordinates"] / 256 if molten else laid_flat))
    positions, depths, coords = map(np.concatenate, zip(*columns, strict=True))
    quads = np.arange(0, len(positions), 4)[:, None] + [0, 1, 2, 0, 2, 3]
    triangles = quads.reshape(-1, 3).astype(np.uint32)
    return Liquid(type, positions.astype(np.float32), depths, coords.astype(np.float32), triangles, color)


def _depth(grid: LiquidGrid, eye: glm.dvec3) -> float:
    """How far an eye is below the surface. It is 0 over a dry tile."""
    x, y, _ = grid.corner.tolist()
    column, across = divmod((eye.x - x) / LIQUID_TILE, 1)
    row, along = divmod((eye.y - y) / LIQUID_TILE, 1)
    rows, columns = grid.tiles.shape
    if not (0 <= row < rows and 0 <= column < columns and grid.wet[int(row), int(column)]):
        return 0.0
    heights = grid.vertices["height"][int(row) : int(row) + 2, int(column) : int(column) + 2]
    return float((1 - along, along) @ heights @ (1 - across, across)) - eye.z
