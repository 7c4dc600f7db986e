"""Picking doodads, buildings, ground and liquids, and casting rays at the ground."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import renderer as gx
from tests.picking.maps import HUT, RUG, files, hut, over, rug, world_of
from tests.support.adt_files import CELL, TILE, Ground, Water, adt, wdt
from tests.support.drawing import place
from tests.terrain.views import open_map

TILE_FILE = "World/Maps/Isle/Isle_{}_32.adt"


def named(thing):
    return thing.kind, thing.file, thing.index, thing.unique_id, thing.tile


def test_each_kind_of_scenery_is_named(any_device):
    """The hut stands in tile 33_32, and both tiles list it. The east half of the picture is under water."""
    house = [hut(-10, -TILE - 1)]
    tiles = {
        (32, 32): adt(doodads=[rug(-5, 5 - TILE, 4_000_000_000)], buildings=house),
        (33, 32): adt((33, 32), buildings=house, liquids={0: [Water(level=0.5, depth=255)]}),
    }
    world = world_of(open_map(tiles, files()))
    scene, pixels = over(world, -10, -TILE), [(12, 12), (30, 36), (40, 36), (36, 26), (5, 50), (60, 50)]
    picks = [gx.pick(any_device, scene, x, y) for x, y in pixels]
    assert list(map(named, picks)) == [
        ("doodad", RUG, None, 4_000_000_000, (32, 32)),
        *[("building", HUT, None, 9, (33, 32))] * 2,
        ("doodad", RUG, 1, 9, (33, 32)),
        ("ground", TILE_FILE.format(32), None, None, (32, 32)),
        ("liquid", None, None, None, (33, 32)),
    ]
    assert [each.group for each in picks] == [None, 1, 0, None, None, None]
    assert [each.position[2] for each in picks] == pytest.approx([1, 2, 2, 3, 0, 0.5], abs=1e-3)
    assert picks[0].position[:2] == pytest.approx((-5, 5 - TILE), abs=1e-3)
    assert np.array([each.normal for each in picks]) == pytest.approx(np.tile((0, 0, 1), (6, 1)), abs=0.01)
    assert [picks[1].placed, picks[0].placed] == world.tile_objects((32, 32))
    assert picks[3].placed is picks[1].placed
    assert gx.pick(any_device, scene, 60, 50, solid=True).file == TILE_FILE.format(33)

    found = gx.surfaces(any_device, scene)
    assert [named(found.things[found.ids[y, x]]) for x, y in pixels] == list(map(named, picks))
    assert len(found.things) == 5
    assert [found.mask(each.placed).sum() for each in picks[:2]] == pytest.approx([8 * 8, 16 * 16], abs=17)


def test_copies_of_a_building_that_were_added_in_one_place_are_told_apart(device):
    world, building = gx.World(), gx.load(HUT, data=files())
    first, second = world.add(building), world.add(building)
    second.transform = place(y=-5)
    picks = [gx.pick(device, over(world, 0, 0), x, 36) for x in (32, 52)]
    assert [(each.placed, each.file, each.tile) for each in picks] == [
        (first, HUT, None),
        (second, HUT, None),
    ]


def test_a_map_that_is_one_building(device):
    den = gx.load("Den.wdt", data={"Den.wdt": wdt(building=replace(hut(30, 0), unique_id=77))} | files())
    found = gx.pick(device, over(world_of(den), 30, 0), 32, 36)
    assert (found.kind, found.file, found.unique_id, found.tile) == ("building", HUT, 77, None)
    with pytest.raises(gx.GxError, match="it has no tile 1_1"):
        gx.World().add(den, tiles=[(1, 1)])


def hills(x, y):
    return 12 * np.sin(x / 17) * np.cos(y / 23)


@pytest.fixture(scope="module")
def hilly():
    return open_map({index: adt(index, height=hills) for index in ((32, 32), (33, 32), (32, 33), (33, 33))})


@settings(max_examples=30)
@given(st.floats(0, 7), st.floats(0.03, 1.5), st.floats(-60, 60))
def test_a_ray_ends_at_the_first_point_that_is_not_above_the_ground(hilly, heading, dip, offset):
    start = np.array([offset - TILE, -TILE, 13])
    direction = np.array([np.cos(heading) * np.cos(dip), np.sin(heading) * np.cos(dip), -np.sin(dip)])
    met = hilly.cast_ray(start, direction * 5)
    assert met.position == pytest.approx(start + met.distance * direction)
    assert met.position[2] == pytest.approx(hilly.height(*met.position[:2]), abs=1e-4)
    before = start + np.linspace(0, 0.999, 100)[:, None] * met.distance * direction
    assert all(z > hilly.height(x, y) for x, y, z in before)


def test_a_ray_agrees_with_a_pick_on_terrain_that_has_been_moved(device, hilly):
    world, turned = gx.World(), np.array([(0, -2, 0, 50), (2, 0, 0, 0), (0, 0, 1, 3), (0, 0, 0, 1)])
    placed = world.add(hilly, turned)
    camera = gx.Camera((1000, -1000, 60), (1100, -1060, 0))
    for x, y in (3, 60), (32, 32), (60, 20):
        picked, met = gx.pick(device, world.scene(camera), x, y), world.cast_ray(*camera.ray(x, y, (64, 64)))
        assert named(met) == named(picked) and met.placed is picked.placed is placed
        assert (*met.position, met.distance) == pytest.approx((*picked.position, picked.distance), abs=0.05)


def test_a_ray_has_the_slopes_normal_and_misses_holes_the_underside_and_the_sky():
    slope = open_map({(32, 32): adt(ground={0: Ground(holes=1)}, height=lambda x, y: 0.75 * x)})
    met = slope.cast_ray((-3 * CELL, -CELL, 50), (0, 0, -1))  # through a vertex
    assert (*met.normal, met.distance) == pytest.approx((-0.6, 0, 0.8, 50 + 2.25 * CELL), abs=1e-4)
    missing = [((-5, -5, 50), (0, 0, -1)), ((-20, -5, -99), (0, 0, 1)), ((-20, -5, 0), (0, 0, 1))]
    assert [slope.cast_ray(*ray) for ray in [*missing, ((9, 9, 9), (0, 0, -1))]] == [None] * 4
    assert gx.World().cast_ray((0, 0, 0), (0, 0, 1)) is None
    with pytest.raises(gx.GxError, match="direction must be other than"):
        slope.cast_ray((0, 0, 0), (0, 0, 0))


def test_ground_that_is_a_ceiling_is_met_from_below():
    cave = open_map({(32, 32): adt()}, flags=0x20)
    assert cave.cast_ray((-5, -6, -9), (0, 0, 1)).normal == (0, 0, -1)
    assert cave.cast_ray((-5, -6, 9), (0, 0, -1)) is None
