"""The tables that light the outdoors, read from the user's data: Light, LightParams and what they name."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.errors import naming, warn
from renderer.files.file import File
from renderer.files.tables import open_table
from renderer.formats.adt.grid import MAP_CORNER
from renderer.formats.dbc import Dbc
from renderer.formats.liquids import LIQUID_TYPES, LiquidType
from renderer.game.sky.bands import COLOR_BANDS, FLOAT_BANDS, Band, LightParams, SkyModel

Find = Callable[[str], File | None]  # gives the game file of a name, as `Files.find` does

_YARD = 36  # Light.dbc and the fog band count in inches
_HALF_MINUTES_AN_HOUR = 120
_MAX_KEYS = 16
_WRATH_LIGHT_FIELDS = 15
_WRATH_LIQUID_FIELDS = 45
_PROCEDURAL_WATER = 3  # a material that the client does not use; its first texture is no flipbook

# The fewest fields that each table has in any version that we read.
_FIELDS = {
    "Light": 12,
    "LightParams": 9,
    "LightIntBand": 34,
    "LightFloatBand": 34,
    "LightSkybox": 2,
    "LiquidType": 4,
    "Map": 2,
}
_TEXT_FIELDS = {"LightSkybox": 1, "LiquidType": 15, "Map": 1}


class LightZone(NamedTuple):
    """A row of Light.dbc, in yards: a sphere of the world in which its own LightParams hold."""

    center: tuple[float, float, float]
    inner: float
    outer: float
    slots: tuple[int, ...]  # LightParams ids: clear, under water, storm, storm under water, death, overrides


def read_table(find: Find, name: str) -> Dbc | None:
    """One of these tables, or None if the data lacks it."""
    file = find(f"DBFilesClient/{name}.dbc")
    if file is None:
        return None
    table = open_table(file)
    with naming(file):
        table.require(_FIELDS[name])
        if name in _TEXT_FIELDS and table.fields > _TEXT_FIELDS[name]:
            table.texts(_TEXT_FIELDS[name])  # A string that is cut off is reported now, with the file's name.
    return table


def map_id(find: Find, directory: str) -> int | None:
    """The id in Map.dbc of the map whose folder has this name."""
    if table := read_table(find, "Map"):
        for number, name in zip(table.ints[:, 0].tolist(), table.texts(1), strict=True):
            if name.lower() == directory.lower():
                return int(number)
    return None


def liquid_types(find: Find) -> dict[int, LiquidType]:
    """Every LiquidType by id: the rows of the data's table, over the built-in ones."""
    table, types = read_table(find, "LiquidType"), dict(LIQUID_TYPES)
    if table and table.fields >= _WRATH_LIQUID_FIELDS:
        rows = zip(table.ints.tolist(), _finite(table.floats), table.texts(15), strict=True)
        for ints, floats, flipbook in rows:
            types[ints[0]] = LiquidType(
                kind=ints[3],
                flags=ints[2],
                flipbook=LIQUID_TYPES[2].flipbook if ints[14] == _PROCEDURAL_WATER else flipbook,
                floats=tuple(floats[23:26]),
                deep_ramp=bool(ints[41]),
                period=ints[42] / 1000 or 1.25,
                light_params=ints[10],
                darkening=tuple(floats[6:10]),
            )
    return types


class LightTables:
    """Light.dbc and the four tables that it leads to, of 1.12 to 3.3.5."""

    def __init__(self, lights: Dbc, params: Dbc, colors: Dbc, floats: Dbc, skies: Dbc | None) -> None:
        self._lights, self._params, self._skies = lights, params, skies
        self._colors, self._floats = colors, floats
        self._read: dict[int, LightParams | None] = {}
        self.wrath = lights.fields >= _WRATH_LIGHT_FIELDS

    @classmethod
    def of(cls, find: Find) -> "LightTables | None":
        """The data's tables, or None unless it has all that are needed."""
        names = ("Light", "LightParams", "LightIntBand", "LightFloatBand")
        lights, params, colors, floats = tables = [read_table(find, name) for name in names]
        if lights and params and colors and floats:
            return cls(lights, params, colors, floats, read_table(find, "LightSkybox"))
        if any(tables):
            absent = ", ".join(f"{name}.dbc" for name, table in zip(names, tables, strict=True) if not table)
            warn("missing-table", f"the built-in day is used, since the data lacks {absent}", subject=absent)
        return None

    def zones(self, map_id: int | None) -> tuple[LightZone | None, list[LightZone]]:
        """A map's default light, and its others. A map with no default of its own takes light 1."""
        table = self._lights
        default, others = None, []
        for row in np.flatnonzero(table.ints[:, 1] == map_id).tolist():
            if not any(_finite(table.floats[row, 2:5])):
                default = default or self._zone(row)
            elif (zone := self._zone(row)).outer >= 3:
                others.append(zone)
        if default is None and (first := table.row(1)) is not None:
            default = self._zone(first)
        return default, others

    def _zone(self, row: int) -> LightZone:
        x, y, z, inner, outer = (value / _YARD for value in _finite(self._lights.floats[row, 2:7]))
        slots = tuple(self._lights.ints[row, 7:].tolist())
        return LightZone((MAP_CORNER - z, MAP_CORNER - x, y), inner, outer, slots)

    def params(self, number: int) -> LightParams | None:
        """The LightParams row with this id, with its bands."""
        if number not in self._read:
            row = self._params.row(number)
            self._read[number] = None if row is None else self._read_params(number, row)
        return self._read[number]

    def _read_params(self, number: int, row: int) -> LightParams:
        colors = [_band(self._colors, (number - 1) * COLOR_BANDS + 1 + k) for k in range(COLOR_BANDS)]
        floats = [_band(self._floats, (number - 1) * FLOAT_BANDS + 1 + k, floats=True) for k in range(4)]
        floats[0] = [(hour, end / _YARD) for hour, end in floats[0]]
        highlight, skybox = self._params.ints[row, 1:3].tolist()
        glow, *alphas = _finite(self._params.floats[row, 4:9])
        bands = [[(hour, int(color)) for hour, color in band] for band in colors]
        return LightParams(bands, floats, float(bool(highlight)), glow, alphas, self._sky_model(skybox))

    def _sky_model(self, number: int) -> SkyModel | None:
        if not self._skies or (row := self._skies.row(number)) is None:
            return None
        return SkyModel(self._skies.text(row, 1), *self._skies.ints[row, 2:3].tolist())


def _band(table: Dbc, number: int, *, floats: bool = False) -> Band:
    if (row := table.row(number)) is None:
        return []
    count = min(max(int(table.ints[row, 1]), 0), _MAX_KEYS)
    hours = table.ints[row, 2 : 2 + count] / _HALF_MINUTES_AN_HOUR
    values = _finite(table.floats[row, 18:]) if floats else table.ints[row, 18:].tolist()
    return list(zip(hours.tolist(), values[:count], strict=True))


def _finite(floats: NDArray[np.float32]) -> Any:
    """The numbers as lists, with 0 for any that is not finite."""
    return np.where(np.isfinite(floats), floats, 0).tolist()
