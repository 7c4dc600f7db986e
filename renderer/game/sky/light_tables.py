"""The tables that light the outdoors, read from the user's data: Light, LightParams and what they name."""

from collections.abc import Callable, Iterable
from math import isfinite
from operator import itemgetter
from typing import NamedTuple

from renderer.errors import GxError, MissingFileError, warn
from renderer.files.file import File
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.files.tables import find_table
from renderer.formats.adt.grid import MAP_CORNER
from renderer.formats.liquids import LIQUID_TYPES, LiquidType
from renderer.formats.table import Record, Table
from renderer.game.sky.bands import COLOR_BANDS, FLOAT_BANDS, Band, LightParams, SkyModel

Find = Callable[[str], File | None]  # gives the game file of a name, as `Files.find` does

_YARD = 36  # Light.dbc and the fog band count in inches
_HALF_MINUTES_AN_HOUR = 120
_SHADOW_BAND = 8
_PROCEDURAL_WATER = 3  # a material that the client does not use; its first texture is no flipbook


class LightZone(NamedTuple):
    """A row of Light.dbc, in yards: a sphere of the world in which its own LightParams hold."""

    center: tuple[float, float, float]
    inner: float
    outer: float
    slots: tuple[int, ...]  # LightParams ids: clear, under water, storm, storm under water, death, overrides


def map_id(data: Files | Search, directory: str) -> int | None:
    """The id in Map.dbc of the map whose folder has this name."""
    table = find_table(data, "Map")
    folders = zip(table["id"].tolist(), table.texts("folder"), strict=True)
    return next((id for id, folder in folders if folder.lower() == directory.lower()), None)


def map_folder(data: Files, id: int) -> str:
    """The name of the folder of the map with this id in Map.dbc."""
    table = find_table(data, "Map")
    if table.file is None:
        raise MissingFileError(f"map {id} must be looked up in DBFilesClient/Map.dbc, which is not found")
    if (row := table.get(id)) is None:
        raise GxError(f"it has no map {id}", table.file)
    return str(row["folder"])


def liquid_types(data: Files | Search) -> dict[int, LiquidType]:
    """Every LiquidType by id: the rows of the data's table, over the built-in ones."""
    table, types = find_table(data, "LiquidType"), dict(LIQUID_TYPES)
    if "textures" in table.columns:
        for number, first_texture in enumerate(table["textures"][:, 0].tolist()):
            row = table.record(number)
            procedural = row["material"] == _PROCEDURAL_WATER
            types[row["id"]] = LiquidType(
                kind=row["kind"],
                flags=row["flags"],
                flipbook=LIQUID_TYPES[2].flipbook if procedural else table.string(first_texture),
                floats=tuple(_finite(row["floats"][:3])),
                deep_ramp=bool(row["ints"][0]),
                period=row["ints"][1] / 1000 or 1.25,
                light_params=row["light_params"],
                darkening=tuple(_finite(row["darkening"])),
            )
    return types


class LightTables:
    """Light.dbc and the tables that it leads to. In 5.4, LightData replaces the two tables of bands."""

    def __init__(self, tables: dict[str, Table]) -> None:
        self._tables = tables
        self._read: dict[int, LightParams | None] = {}
        self.wrath = "1.12" not in tables["Light"].versions

    @classmethod
    def of(cls, data: Files | Search) -> "LightTables | None":
        """The data's tables, or None unless it has all that are needed."""
        bands = ["LightData"] if find_table(data, "LightData") else ["LightIntBand", "LightFloatBand"]
        tables = {name: find_table(data, name) for name in ("Light", "LightParams", *bands)}
        if all(tables.values()):
            return cls(tables | {"LightSkybox": find_table(data, "LightSkybox")})
        if (data.data if isinstance(data, Search) else data)._installs or data.find(
            "DBFilesClient/Light.db2"
        ):
            text = "the built-in day is used, since the light tables of clients from 6.0 on are not read"
            warn("unsupported-table", text, subject="Light")
        elif any(tables.values()):
            absent = ", ".join(f"{name}.dbc" for name, table in tables.items() if not table)
            warn("missing-table", f"the built-in day is used, since the data lacks {absent}", subject=absent)
        return None

    def zones(self, map_id: int | None) -> tuple[LightZone | None, list[LightZone]]:
        """A map's default light, and its others. A map with no default of its own takes light 1."""
        lights = self._tables["Light"]
        default, others = None, []
        for light in [] if map_id is None else lights.where(map=map_id):
            if not any(_finite(light["position"])):
                default = default or _zone(light)
            elif (zone := _zone(light)).outer >= 3:
                others.append(zone)
        if default is None and (first := lights.get(1)):
            default = _zone(first)
        return default, others

    def params(self, number: int) -> LightParams | None:
        """The LightParams row with this id, with its bands."""
        if number not in self._read:
            row = self._tables["LightParams"].get(number)
            self._read[number] = self._read_params(row) if row else None
        return self._read[number]

    def _read_params(self, row: Record) -> LightParams:
        colors, floats = (self._bands_by_key if "LightData" in self._tables else self._bands)(row["id"])
        floats[0] = [(hour, end / _YARD) for hour, end in floats[0]]
        glow, *alphas = _finite([row["glow"], *row["water_alphas"]])
        sky = self._tables["LightSkybox"].get(row["skybox"])
        return LightParams(
            [[(hour, int(color)) for hour, color in band] for band in colors],
            floats,
            float(bool(row["highlight_sky"])),
            glow,
            alphas,
            SkyModel(sky["model"], sky.get("flags", 0)) if sky else None,
        )

    def _bands(self, params: int) -> tuple[list[Band], list[Band]]:
        """The bands of colours and of numbers, from the tables that have a row for each band."""

        def band(table: str, id: int) -> Band:
            row = self._tables[table].get(id)
            return _band(row["times"][: max(row["keys"], 0)], row["values"]) if row else []

        return (
            [band("LightIntBand", (params - 1) * COLOR_BANDS + 1 + n) for n in range(COLOR_BANDS)],
            [band("LightFloatBand", (params - 1) * FLOAT_BANDS + 1 + n) for n in range(4)],
        )

    def _bands_by_key(self, params: int) -> tuple[list[Band], list[Band]]:
        """The same from LightData, where a row holds one moment of every band. It lacks float band 2."""
        keys = sorted(self._tables["LightData"].where(params=params), key=itemgetter("time"))
        times = [key["time"] for key in keys]
        colors = [_band(times, (key["colors"][n] for key in keys)) for n in range(COLOR_BANDS - 1)]
        shadow, end, start, cover = (
            _band(times, map(itemgetter(column), keys))
            for column in ("shadow", "fog_end", "fog_start", "cloud_cover")
        )
        colors.insert(_SHADOW_BAND, shadow)
        return colors, [end, start, [], cover]


def _zone(light: Record) -> LightZone:
    inches = _finite([*light["position"], light["inner_radius"], light["outer_radius"]])
    x, y, z, inner, outer = (value / _YARD for value in inches)
    return LightZone((MAP_CORNER - z, MAP_CORNER - x, y), inner, outer, tuple(light["params"]))


def _band(times: Iterable[int], values: Iterable[float]) -> Band:
    return list(zip((time / _HALF_MINUTES_AN_HOUR for time in times), _finite(values), strict=False))


def _finite(numbers: Iterable[float]) -> list[float]:
    """The numbers, with 0 for any that is not finite."""
    return [number if isfinite(number) else 0.0 for number in numbers]
