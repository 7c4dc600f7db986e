"""The client's DayNight: it blends a map's lights into the Daylight of a place and an hour."""

import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer import validate
from renderer.caches import BoundedCache
from renderer.files.lookup import DataLike, Files
from renderer.files.search import Search
from renderer.formats.liquids import LiquidType
from renderer.game.sky import built_in_day
from renderer.game.sky.bands import Color, LightParams, SkyModel, color_at, value_at
from renderer.game.sky.daylight import FAR_CLIP, NOON, Daylight, curved_fog_rate, heading
from renderer.game.sky.light_tables import LightTables, LightZone, liquid_types
from renderer.game.sky.sky_draws import SkyDraws

_CLEAR, _UNDER_WATER, _DEATH = 0, 1, 4  # slots of a light; 2 and 3 are for storms, which are not drawn
_FIRST_MAP_WITH_CURVED_FOG = 530
_MAX_SKY_MODELS = 3
_CELL = 256.0  # the side of a grid cell, for which the nearby lights are cached

# The light does not follow the visible sun. It always travels south-east, at these degrees from straight up.
_LIGHT_POLAR_ANGLE = ((0, 127), (6, 110), (12, 127), (18, 110))
_LIGHT_AZIMUTH = 225
_NIGHT = ((6, 1), (7, 0), (20.5, 0), (21.5, 1))

# Lights are blended as one vector, which has 18 RGB colours and then the values at these indices.
_FOG_END, _FOG_FRACTION, _FOG_RATE, _CLOUD_COVER, _HIGHLIGHT, _GLOW, _WATER_ALPHAS = range(54, 61)


class DayNight:
    """The lights of one map. Where `data` has no light tables, a built-in day holds everywhere.

    `map_id` is the map's row in Map.dbc. A map without lights of its own gets light 1, as in the client.
    """

    def __init__(self, data: "DataLike | Search" = (), map_id: int | None = None) -> None:
        self.data = data if isinstance(data, Search) else Files.of(data)
        self.map_id = map_id
        self._tables = LightTables.of(self.data)
        self._default, self._zones = self._tables.zones(map_id) if self._tables else (None, [])
        self._curved = bool(
            self._tables and self._tables.wrath and (map_id or 0) >= _FIRST_MAP_WITH_CURVED_FOG
        )
        self._cells: dict[tuple[float, float], list[LightZone]] = {}
        self._recent = BoundedCache[tuple[Any, ...], Daylight](16)

    @cached_property
    def liquid_types(self) -> dict[int, LiquidType]:
        """Every LiquidType by id: the data's rows, over the built-in ones."""
        return liquid_types(self.data)

    @cached_property
    def sky_draws(self) -> SkyDraws:
        """What draws this map's sky, with the pictures and models of its data."""
        return SkyDraws(self.data)

    def without_zones(self) -> "DayNight":
        """The same map with its default light alone."""
        plain = copy(self)
        plain._zones = []
        return plain

    def at(
        self,
        position: Sequence[float] = (0.0, 0.0, 0.0),
        hour: float = NOON,
        *,
        underwater: bool = False,
        liquid_type: int = 1,
        depth: float = 0.0,
        dead: bool = False,
        far_clip: float = FAR_CLIP,
    ) -> Daylight:
        """The light at a place in the world. Recent results are cached, and come back as the same object.

        With `underwater`, the camera is `depth` yards down in that type of liquid.
        """
        liquid = self.liquid_types.get(liquid_type, self.liquid_types[1]) if underwater else None
        full_depth = liquid.darkening[0] if liquid else 0.0
        darkness = min(max(depth / full_depth, 0.0), 1.0) if full_depth > 0 else 0.0
        key = (self._zones_at(position), hour, liquid, darkness, dead, far_clip)
        if (daylight := self._recent.get(key)) is None:
            validate.number("the hour", hour, 0, 24)
            validate.number("far_clip", far_clip, 1)
            daylight = self._recent.put(key, self._blend(*key))
        return daylight

    def _zones_at(self, position: Sequence[float]) -> tuple[tuple[LightZone, float], ...]:
        """The lights that reach a place, with their weights, in the order in which they are mixed in."""
        if not self._zones:
            return ()
        cell = position[0] // _CELL, position[1] // _CELL
        if (near := self._cells.get(cell)) is None:
            middle = (cell[0] + 0.5) * _CELL, (cell[1] + 0.5) * _CELL
            near = [zone for zone in self._zones if math.dist(zone.center[:2], middle) < zone.outer + _CELL]
            if near:
                self._cells[cell] = near
        found: list[tuple[float, float, LightZone, float]] = []
        for zone in near:
            if (distance := math.dist(zone.center, position)) < zone.outer:
                is_inside = distance <= zone.inner
                weight = 1.0 if is_inside else (zone.outer - distance) / (zone.outer - zone.inner)
                # The farthest goes first. Lights with one centre count as equally far: the wider goes first.
                concentric = (
                    far for far, _, other, _ in found if math.dist(other.center, zone.center) <= 1 / 3
                )
                found.append((next(concentric, -distance), -zone.inner, zone, weight))
        return tuple((zone, weight) for *_, zone, weight in sorted(found))

    def _params(self, zone: LightZone | None, slot: int) -> LightParams:
        """A light's LightParams for a slot. An empty slot falls back on the clear one."""
        if zone and self._tables:
            for number in (zone.slots[slot], zone.slots[_CLEAR]):
                if params := self._tables.params(number):
                    return params
        return built_in_day.SLOTS[slot]

    def _blend(
        self,
        zones: tuple[tuple[LightZone, float], ...],
        hour: float,
        liquid: LiquidType | None,
        darkness: float,
        dead: bool,
        far_clip: float,
    ) -> Daylight:
        def row_of(params: LightParams) -> NDArray[np.float64]:
            return _sample(params, hour, far_clip, self._curved)

        slot = _UNDER_WATER if liquid else _CLEAR
        row, skies = np.zeros(_WATER_ALPHAS + 4), []
        for zone, weight in ((self._default, 1.0), *zones):
            params = self._params(zone, slot)
            row += (row_of(params) - row) * weight
            skies.append((params.sky_model, weight))
        if liquid and liquid.light_params:
            stored = self._tables and self._tables.params(liquid.light_params)
            if special := stored or built_in_day.UNDER_LIQUID.get(liquid.light_params):
                row = row_of(special).copy()
        if dead:  # The glow and the water's alphas stay those of the living.
            params = self._params(self._default, _DEATH)
            row[:_GLOW], skies = row_of(params)[:_GLOW], [(params.sky_model, 1.0)]
        if liquid:
            row[0:3] *= 1 - liquid.darkening[3] * darkness
            row[3:6] *= 1 - liquid.darkening[2] * darkness
            row[_FOG_RATE] *= 2 if self._curved else 1

        numbers = row.tolist()
        bands: list[Color] = list(zip(numbers[0:54:3], numbers[1:54:3], numbers[2:54:3], strict=True))
        end = min(numbers[_FOG_END], far_clip)
        start = min(numbers[_FOG_FRACTION], 0.999) * end
        return Daylight(
            hour=hour,
            direction=heading(value_at(_LIGHT_POLAR_ANGLE, hour), _LIGHT_AZIMUTH),
            diffuse=bands[0],
            ambient=bands[1],
            sky=tuple(bands[2:8]),
            shadow=bands[8],
            sun=bands[9],
            cloud_sunlit=bands[10],
            cloud_shade=bands[11],
            cloud_base=bands[12],
            ocean=(bands[14], bands[15]),
            river=(bands[16], bands[17]),
            river_alphas=(numbers[_WATER_ALPHAS], numbers[_WATER_ALPHAS + 1]),
            ocean_alphas=(numbers[_WATER_ALPHAS + 2], numbers[_WATER_ALPHAS + 3]),
            fog=gx.Fog(start, end, bands[7], numbers[_FOG_RATE]),
            far_clip=far_clip,
            curved_fog=self._curved,
            cloud_cover=numbers[_CLOUD_COVER],
            highlight=numbers[_HIGHLIGHT],
            glow=numbers[_GLOW],
            night=value_at(_NIGHT, hour),
            underwater=liquid is not None,
            sky_models=_merged_sky_models(skies),
        )


@lru_cache(maxsize=64)
def _sample(params: LightParams, hour: float, far_clip: float, curved: bool) -> NDArray[np.float64]:
    """One light at an hour, as the row of numbers that is blended."""
    end = max(value_at(params.floats[0], hour), 10.0)
    fraction, rate = min(max(value_at(params.floats[1], hour), -1.0), 1.0), 1.0
    if curved:
        if end >= 1000 / 36:
            rate, end = curved_fog_rate(fraction * end, end, far_clip), far_clip
        fraction = max(fraction, 0.0)
    colors = [channel for band in params.colors for channel in color_at(band, hour)]
    cover = value_at(params.floats[3], hour)
    return np.array(
        [*colors, end, fraction, rate, cover, params.highlight, params.glow, *params.water_alphas]
    )


def _merged_sky_models(skies: list[tuple[SkyModel | None, float]]) -> tuple[SkyModel, ...]:
    """The sky models to draw, in order. One that several lights name gets the sum of their weights."""
    listed: dict[str, SkyModel] = {}
    for sky, weight in skies:
        if sky and sky.name:
            earlier = listed[sky.name].weight if sky.name in listed else 0.0
            shown = sky._replace(weight=min(earlier + weight, 1.0))
            if shown.covers:
                listed.clear()
            if sky.name in listed or len(listed) < _MAX_SKY_MODELS:
                listed[sky.name] = shown
    return tuple(listed.values())
