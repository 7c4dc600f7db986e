"""Bands, the choice of lights, and fog: against arithmetic, and against known values of the real tables."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.formats.liquids import LIQUID_TYPES, MAGMA
from renderer.game.sky.bands import color_at, value_at
from renderer.game.sky.day_night import DayNight
from renderer.game.sky.light_tables import map_id
from tests.support.dbc_files import dbc
from tests.support.environment import game_tree
from tests.support.light_files import light, light_tables, params

NOON = "FF8800 68829A 001F49 3AA2CF 99DCF5 AFDAE0 B4B4B4 4D788F 4D4D4D FFF7DE FFC78A 2B6984 000000"
MIDNIGHT = "6182A2 1D3C54 000000 000C20 00284E 1B4670 31567B 000E21 5C5C5C E8F1FF 326184 123851 000000"


def written(*colors):
    return " ".join(bytes(round(255 * channel) for channel in color).hex().upper() for color in colors)


@pytest.mark.parametrize("tree", ["dbc-112", "dbc-335"])
@pytest.mark.parametrize(
    ("hour", "bands", "water"),
    [(12, NOON, "114B59 001D29 4F5D14 335255"), (0, MIDNIGHT, "213E2F 000C18 1A3C1E 27372F")],
)
def test_the_default_light_of_azeroth(tree, hour, bands, water):
    data = gx.Files(game_tree(tree))
    day = DayNight(data, map_id(data, "AZEROTH")).at((16000, 16000, 0), hour)
    clouds = day.cloud_sunlit, day.cloud_shade, day.cloud_base
    assert written(day.diffuse, day.ambient, *day.sky, day.shadow, day.sun, *clouds) == bands
    assert written(*day.ocean, *day.river) == water
    assert (day.glow, *day.river_alphas, *day.ocean_alphas) == pytest.approx((0.65, 0.5, 1, 0.75, 1))
    if hour == 12:
        assert (day.fog.start, day.fog.end, day.fog.rate, day.cloud_cover) == (125, 500, 1, 0.5)


def test_real_zones_and_liquids():
    lights = DayNight(game_tree("dbc-335"), 0)
    assert lights.at((-8801, 578, 0)).glow == pytest.approx(0.3)  # Stormwind has a light of its own
    below = lights.at((16000, 16000, 0), underwater=True)
    assert (below.fog.start / below.fog.end, below.glow) == (-0.5, 1)
    red, green, _ = lights.at(underwater=True, liquid_type=3).fog.color
    assert red > 2 * green
    for number, row in LIQUID_TYPES.items():
        stored = lights.liquid_types[number]
        assert stored.kind == row.kind
        assert row.kind >= MAGMA or stored.flipbook.lower() == row.flipbook.lower()  # the others are edited
        assert (stored.flags, stored.light_params, stored.deep_ramp) == (
            row.flags,
            row.light_params,
            row.deep_ramp,
        )


@pytest.mark.parametrize(
    ("band", "hour", "value"),
    [
        ([], 3, 0),
        ([(5, 7)], 20, 7),
        ([(6, 10), (18, 34)], 9, 16),
        ([(6, 10), (18, 34)], 21, 28),
        ([(6, 10), (18, 34)], 3, 16),
        ([(0, 10), (12, 34)], 24, 10),
        ([(0, 0), (12, 12), (6, 100)], 9, 9),  # out of order: the first pair that holds the hour counts
    ],
)
def test_bands(band, hour, value):
    assert value_at(band, hour) == pytest.approx(value)


def test_colors_mix_by_channel_and_ignore_the_top_byte():
    assert color_at([(0, 0x7FFF0000), (10, 0x0000FF)], 2) == pytest.approx((0.8, 0, 0.2))


def test_direction_and_night():
    lights = DayNight()
    assert lights.at().direction == pytest.approx((-0.5647, -0.5647, -0.6018), abs=1e-4)
    assert lights.at(hour=18).direction[2] == pytest.approx(np.cos(np.radians(110)))
    assert [lights.at(hour=hour).night for hour in (0, 6.5, 12, 21, 24)] == [1, 0.5, 0, 0.5, 1]


def grey(daylight):
    return daylight.ambient[0] * 255


def test_lights_are_mixed_from_the_farthest():
    zones = [light([1]), light([3], (100, 0, 0), (10, 110)), light([2], (0, 0, 0), (100, 300))]
    zones += [light([3], (0, 200, 0), (50, 60), map_id=1), light([3], (0, 200, 0), (1, 2.9))]
    lights = DayNight(light_tables(zones, [params(0), params(0x646464), params(0xC8C8C8)]), 0)
    assert grey(lights.at((0, 200, 0))) == pytest.approx(50, abs=0.01)
    assert grey(lights.at((0, 0, 250))) == pytest.approx(25, abs=0.01)
    assert grey(lights.at((160, 0, 0))) == pytest.approx(70 + (200 - 70) * 0.5, abs=0.01)
    assert grey(lights.at((40, 0, 0))) == pytest.approx(100, abs=0.01)  # the nearer covers the other
    assert lights.at((900, 0, 0)) is lights.at((950, 7, 0))


def test_of_two_lights_in_one_place_the_smaller_wins():
    zones = [light([1]), light([2], (0.2, 0, 0), (20, 30)), light([3], (0, 0, 0), (50, 60))]
    lights = DayNight(light_tables(zones, [params(0), params(0x646464), params(0xC8C8C8)]), 0)
    assert [round(grey(lights.at((x, 0, 0)))) for x in (-5, 5, 40)] == [100, 100, 200]


def test_slots():
    sets = [params(0x0A0A0A * n, glow=n / 10) for n in range(1, 8)]
    lights = DayNight(light_tables([light([1, 2, 3, 4, 5], map_id=9)], sets), 77)  # light 1 stands in
    assert grey(lights.at()) == pytest.approx(10)
    assert grey(lights.at(underwater=True)) == pytest.approx(20)
    assert grey(lights.at(underwater=True, liquid_type=3)) == pytest.approx(70)
    deep = lights.at(underwater=True, liquid_type=2, depth=15)
    assert (grey(deep), deep.diffuse[0] * 255) == pytest.approx((20 * 0.75, 20 * 0.875))
    assert (grey(lights.at(dead=True)), lights.at(dead=True).glow) == pytest.approx((50, 0.1))


@pytest.mark.parametrize(
    ("map", "fields", "fog"),
    [(530, 15, (194.25, 777, 2.875)), (529, 15, (125, 500, 1)), (530, 12, (125, 500, 1))],
)
def test_curved_fog(map, fields, fog):
    found = DayNight(light_tables([light([1])], [params()], fields=fields), map).at().fog
    assert (found.start, found.end, found.rate) == pytest.approx(fog)


def test_the_light_data_of_5_4_gives_the_same_day_as_bands_do():
    bands = {band: [(0, band * 0x010101), (12, 0x808080 + band)] for band in range(18)}
    old = light_tables([light([1])], [params(bands=bands)])
    order = [*range(8), *range(9, 18), 8]
    keys = [[n, 1, 1440 * n, *(bands[band][n][1] for band in order), 500 * 36.0, 0.25, 0.5] for n in (1, 0)]
    new = {name: data for name, data in old.items() if "Band" not in name}
    new["DBFilesClient/LightData.dbc"] = dbc(keys)
    assert DayNight(new, 0).at(hour=3) == DayNight(old, 0).at(hour=3) != DayNight().at(hour=3)


def test_fog_ends_by_the_far_clip():
    fog = DayNight(light_tables([light([1])], [params(fog=(2000, -3))]), 0).at(far_clip=400).fog
    assert (fog.start, fog.end) == (-400, 400)


def test_sky_models_are_listed():
    zones = [light([1]), light([2], (0, 0, 0), (10, 110)), light([3], (500, 0, 0), (10, 110))]
    skies = [["a.mdx", 0], ["b.mdx", 0], ["c.mdx", 2]]
    lights = DayNight(light_tables(zones, [params(skybox=n) for n in (1, 2, 3)], skies), 0)
    shown = [
        [(sky.name, round(sky.weight, 2)) for sky in lights.at((x, 0, 0)).sky_models] for x in (60, 0, 500)
    ]
    assert shown == [[("a.mdx", 1), ("b.mdx", 0.5)], [("b.mdx", 1)], [("a.mdx", 1), ("c.mdx", 1)]]


@given(st.floats(0, 23.99), st.booleans())
def test_the_built_in_day_has_no_jumps(hour, underwater):
    now, next = (DayNight().at(hour=each, underwater=underwater) for each in (hour, hour + 0.01))
    assert np.allclose(
        [*now.sky, now.diffuse, now.direction], [*next.sky, next.diffuse, next.direction], atol=0.01
    )


def test_bad_input():
    with pytest.raises(gx.GxError, match="hour must be a finite number from 0 to 24"):
        DayNight().at(hour=25)
    tables = light_tables([light([1])], [params()])
    with pytest.raises(gx.GxError, match=r"Light\.dbc: truncated"):
        DayNight(tables | {"DBFilesClient/Light.dbc": tables["DBFilesClient/Light.dbc"][:30]})
    del tables["DBFilesClient/LightIntBand.dbc"]
    with pytest.warns(gx.GxWarning, match=r"lacks LightIntBand\.dbc"):
        assert DayNight(tables).at() == DayNight().at()


@pytest.mark.parametrize(("map", "factor"), [(530, 2), (529, 1)])
def test_curved_fog_has_twice_the_rate_under_water(map, factor):
    lights = DayNight(light_tables([light([1, 1])], [params()]), map)
    assert lights.at(underwater=True).fog.rate == pytest.approx(factor * lights.at().fog.rate)
