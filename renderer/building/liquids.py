"""The pools in a building's groups, and whether the camera is in one."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from pyglm import glm

from renderer.building.materials import rgb
from renderer.building.parts import Parts
from renderer.formats.liquids import LIQUID_TYPES, MAGMA, WATER, Liquid
from renderer.formats.wmo.group import LIQUID_TILE, Group, LiquidGrid
from renderer.formats.wmo.root import Array
from renderer.gx.wmo import WmoGroupFlag, WmoRootFlag
from renderer.sky.bands import Color

_NO_LIQUID = 15  # in a root that does not use LiquidType ids
_BASIC_TYPES, _LAST_BASIC = (13, 14, 19, 20), 20  # water, ocean, magma and slime, as buildings have them
_WATER, _OCEAN, _INDOOR_WATER = 13, 14, 17
_SAME_INDOORS = 0x200  # a flag of LiquidType
_SHARED = 0x80  # a tile that a neighbouring group has too
_REPEATS_A_YARD = 0.24


class Pool(NamedTuple):
    """All of a building's liquid of one type and colour."""

    liquid: Liquid
    groups: list[int]  # it is drawn when any of these is


def liquid_type(parts: Parts, number: int) -> int:
    """The LiquidType id of a group's liquid, or 0."""
    group = parts.groups[number]
    stored = group.liquid_type
    if WmoRootFlag.LIQUID_TYPE_IDS not in parts.root.flags:
        stored = 0 if stored == _NO_LIQUID else stored + 1
    if group.liquid is None:
        # A type with no surface floods the group. Editors leave the field at 0, which must not.
        stored *= bool(group.liquid_type)
    elif not stored and group.liquid.wet.any():
        stored = 1 + int(group.liquid.tiles[group.liquid.wet][0] & 0xF)
    if not stored:
        return 0
    type = _BASIC_TYPES[(stored - 1) & 3] if stored <= _LAST_BASIC else stored
    if type == _WATER and WmoGroupFlag.OCEAN in group.flags:
        type = _OCEAN
    row = LIQUID_TYPES.get(type, LIQUID_TYPES[_WATER])
    return (
        _INDOOR_WATER
        if parts.indoor[number] and row.kind == WATER and not row.flags & _SAME_INDOORS
        else type
    )


class Liquids:
    """A building's liquids, in its own space."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self.types = {number: type for number in parts.drawn_groups if (type := liquid_type(parts, number))}

    def pools(self) -> list[Pool]:
        """A tile that two groups have is kept once, or the overlap would show as a dark band."""
        found: dict[tuple[int, Color | None], list[tuple[int, Array]]] = defaultdict(list)
        owners: dict[tuple[float, ...], list[int]] = {}
        groups: dict[object, list[int]] = defaultdict(list)
        for number, type in self.types.items():
            if grid := self._parts.groups[number].liquid:
                key = type, self._indoor_color(number, grid)
                tiles, shared = grid.wet, grid.wet & (grid.tiles & _SHARED > 0)
                middles = grid.positions(shared).reshape(-1, 4, 3).mean(axis=1).round(1).tolist()
                for row, column, middle in zip(*shared.nonzero(), map(tuple, middles), strict=True):
                    if tiles_owner := owners.get(middle):
                        tiles[row, column] = False
                        tiles_owner += [] if number in tiles_owner else [number]
                    else:
                        owners[middle] = groups[key]
                groups[key].append(number)
                found[key].append((number, tiles))
        return [Pool(self._liquid(*key, grids), groups[key]) for key, grids in found.items()]

    def at(self, eye: glm.dvec3, room: int | None) -> tuple[int, float] | None:
        """The type of the liquid that an eye is in, and how deep. `room` is the camera's group, if any."""
        parts = self._parts
        for number, type in self.types.items():
            group = parts.groups[number]
            if number == room or not len(group.batches) or not (parts.indoor[number] or room is not None):
                depth = _depth(group, eye) if group.liquid else (group.box[1, 2] - eye.z) * (number == room)
                if depth > 0 and (number == room or eye.z >= min(group.box[0, 2], parts.boxes[number, 0, 2])):
                    return type, float(depth)
        return None

    def _indoor_color(self, number: int, grid: LiquidGrid) -> Color | None:
        materials = self._parts.root.materials
        if not self._parts.indoor[number]:
            return None
        red, green, blue = (
            rgb(materials["diffuse"][grid.material]) if grid.material < len(materials) else (1, 1, 1)
        )
        return float(red), float(green), float(blue)

    def _liquid(self, type: int, color: Color | None, grids: list[tuple[int, Array]]) -> Liquid:
        molten = type in LIQUID_TYPES and LIQUID_TYPES[type].kind >= MAGMA
        columns = []
        for number, tiles in grids:
            grid = self._parts.groups[number].liquid
            assert grid is not None
            positions, vertices = grid.positions(tiles), grid.vertices[grid.corners(tiles)].ravel()
            coords = (
                vertices["coordinates"] / 256
                if molten
                else (positions - grid.corner)[:, :2] * _REPEATS_A_YARD
            )
            columns.append((positions, vertices["depth"], coords))
        positions, depths, coords = map(np.concatenate, zip(*columns, strict=True))
        triangles = (np.arange(0, len(positions), 4)[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
        return Liquid(
            type,
            positions.astype(np.float32),
            depths,
            coords.astype(np.float32),
            triangles.astype(np.uint32),
            color,
        )


def _depth(group: Group, eye: glm.dvec3) -> float:
    """How far an eye is below a group's surface. It is 0 over a dry tile."""
    grid = group.liquid
    assert grid is not None
    x, y, _ = grid.corner.tolist()
    (column, across), (row, along) = (
        divmod((eye.x - x) / LIQUID_TILE, 1),
        divmod((eye.y - y) / LIQUID_TILE, 1),
    )
    rows, columns = grid.tiles.shape
    if not (0 <= row < rows and 0 <= column < columns and grid.wet[int(row), int(column)]):
        return 0.0
    heights = grid.vertices["height"][int(row) : int(row) + 2, int(column) : int(column) + 2]
    return float((1 - along, along) @ heights @ (1 - across, across)) - eye.z
