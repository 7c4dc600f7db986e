"""The liquids of terrain and buildings, made ready to draw as their rows of LiquidType.dbc say."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.arrays import box_of
from renderer.files.search import Search
from renderer.formats.liquids import MAGMA, OCEAN, SLIME, Liquid, LiquidType
from renderer.game.water import flipbooks
from renderer.game.water.old import RAMP_VERTEX, SURFACE, showing, surface_data, surface_mesh

if TYPE_CHECKING:
    from renderer.game.sky.daylight import Daylight

_WATER = replace(SURFACE, depth_write=False)
_MOLTEN = gx.Material(
    cull=False, lit=False, shader=gx.Shader('#include "water/old.frag"', "molten", vertex=RAMP_VERTEX)
)
_UNKNOWN_TYPE_IS = 1
_ONE_COLOR_TYPES = (13, 17)  # a building's water has a ramp of alpha alone
_SHEEN = 0.25
_OCEANS_LAST_STEP = 0.9  # the client darkens the deepest texel of the ocean's ramp by this factor
_PATCH = (16.0, 16.0, 0.5)  # the size of a patch, in yards


class LiquidMaterials:
    """One type of liquid, with a material for each frame of its flipbook."""

    def __init__(self, number: int, row: LiquidType, search: Search) -> None:
        self.number, self.row, self.molten = number, row, row.kind in (MAGMA, SLIME)
        green = row.kind == SLIME or "green" in row.flipbook.lower()
        stand_in: flipbooks.Pattern = ("slime" if green else "magma") if self.molten else "water"
        self._flipbook = flipbooks.find(search, row.flipbook, stand_in)
        self._materials: dict[tuple[int, bool], gx.Material] = {}

    def along_ramp(self, depths: NDArray[np.uint8]) -> NDArray[np.floating]:
        """Where these stored depths lie between the shore's colour, at 0, and the deepest, at 1."""
        if self.molten:
            return depths / np.float32(255)
        shares = depths / np.float32(255) if self.row.deep_ramp else np.minimum(depths / np.float32(42), 1)
        return np.asarray(shares * self.row.floats[2])

    def frame_at(self, time: float) -> int:
        """The number of the flipbook's frame."""
        length = self._flipbook.length
        return math.floor(time / self.row.period * length + 1e-9) % length

    def material(self, time: float, *, indoors: bool) -> gx.Material:
        """The material at a moment. In a room, water has white light."""
        key = self.frame_at(time), indoors
        if key not in self._materials:
            plain = _MOLTEN if self.molten else replace(_WATER, lit=not indoors)
            named = replace(plain, name=f"liquid type {self.number}")
            self._materials[key] = showing(named, self._flipbook.frame(key[0]))
        return self._materials[key]


class LiquidMeshes:
    """Makes the meshes of a map's or a building's liquids. Those of one type share their materials."""

    def __init__(self, search: Search, rows: Mapping[int, LiquidType]) -> None:
        self._search, self._rows = search, rows
        self._by_type: dict[int, LiquidMaterials] = {}

    def mesh(self, liquid: Liquid) -> "LiquidMesh":
        """A liquid, ready to draw."""
        return LiquidMesh(liquid, self.materials(liquid.type))

    def materials(self, type: int) -> LiquidMaterials:
        """A type that no table has is drawn as a lake."""
        if type not in self._by_type:
            row = self._rows.get(type, self._rows[_UNKNOWN_TYPE_IS])
            self._by_type[type] = LiquidMaterials(type, row, self._search)
        return self._by_type[type]


class LiquidMesh:
    """All of one type of liquid in a tile or building. It is one draw, at however many heights it lies."""

    def __init__(self, liquid: Liquid, materials: LiquidMaterials) -> None:
        self.materials, self.indoors, self._liquid = materials, liquid.indoor_color is not None, liquid
        finite = np.asarray(np.isfinite(liquid.positions).all(axis=1))
        self._triangles = liquid.triangles[finite[liquid.triangles].all(axis=1)]
        coords = liquid.coords
        if not materials.molten:
            scale, turn, _ = materials.row.floats
            # The client takes the turn for radians, converts it to degrees, and uses those as radians.
            cos, sin = (scale * part(math.degrees(turn)) for part in (math.cos, math.sin))
            coords = coords @ np.array([[cos, sin], [-sin, cos]])
        self.mesh = surface_mesh(
            liquid.positions, coords, materials.along_ramp(liquid.depths), self._triangles
        )
        self.box = box_of(liquid.positions[finite]).astype(np.float64)

    def data(self, daylight: "Daylight") -> tuple[Sequence[float], ...]:
        """Its draw data in this light."""
        row, own = self.materials.row, self._liquid.indoor_color
        if self.materials.molten:
            tint = (*(own or (1.0, 1.0, 1.0)), 1.0)
            return surface_data(tint, tint, scroll=row.floats[:2])
        ocean = row.kind == OCEAN
        shallow, deep = daylight.ocean if ocean else daylight.river
        if self.materials.number in _ONE_COLOR_TYPES:
            shallow = deep = own or deep
        clear, murky = daylight.ocean_alphas if ocean else daylight.river_alphas
        last_step = _OCEANS_LAST_STEP if ocean else 1.0
        return surface_data((*shallow, clear), (*deep, murky), sheen=_SHEEN, last_step=last_step)

    @cached_property
    def patches(self) -> NDArray[np.float64]:
        """(n, 4): a point and the area of each small patch. Liquid of depth 0 barely counts."""
        liquid = self._liquid
        corners = liquid.positions[self._triangles].astype(np.float64)
        areas = abs(np.linalg.det(corners[:, 1:, :2] - corners[:, :1, :2])) / 2
        areas *= np.where(liquid.depths[self._triangles].any(axis=1), 1, 1e-3)
        middles = corners.mean(axis=1)
        _, first, patch = np.unique(middles // _PATCH, axis=0, return_index=True, return_inverse=True)
        return np.column_stack([middles[first], np.bincount(patch.ravel(), areas)])
