"""What a building's MLIQ chunks mean, and whether the camera is in one."""

import numpy as np
import pytest
from pyglm import glm

from renderer.files.search import Search
from renderer.game.building.liquids import Liquids
from renderer.game.building.loading import Wmo
from tests.support.wmo_files import EXTERIOR, INTERIOR, Group, Material, WmoFile, liquid, walls

TILE, TYPE_IDS, OCEAN = 25 / 6, 0x4, 0x80000


@pytest.fixture
def liquids(tmp_path):
    def build(*groups, flags=0):
        wmo = WmoFile(groups, [Material(), Material(diffuse=(255, 51, 0))], flags)
        return Liquids(Wmo(Search.of(wmo.write(tmp_path))))

    return build


def room(chunks=b"", flags=INTERIOR, **options):
    return Group(walls((0, 0, 0), (20, 20, 8)), flags, chunks=chunks, **options)


@pytest.mark.parametrize(
    ("root", "group", "stored", "tile", "type"),
    [
        (0, EXTERIOR, 15, 4, 13),
        (0, EXTERIOR, 15, 0x42, 19),
        (0, EXTERIOR, 1, 0, 14),
        (0, EXTERIOR | OCEAN, 0, 3, 14),
        (0, INTERIOR, 15, 0, 17),
        (0, INTERIOR, 1, 0, 14),
        (TYPE_IDS, EXTERIOR, 0, 3, 20),
        (TYPE_IDS, EXTERIOR, 5, 3, 13),
        (TYPE_IDS, EXTERIOR, 181, 0, 181),
        (TYPE_IDS, INTERIOR, 121, 0, 121),
        (TYPE_IDS, INTERIOR, 9999, 0, 17),
    ],
)
def test_the_type(liquids, root, group, stored, tile, type):
    found = liquids(room(liquid((0, 0, 3), [[15, tile]]), group, liquid_type=stored), flags=root)
    assert [pool.liquid.type for pool in found.pools()] == [type]


@pytest.mark.parametrize("root", [0, TYPE_IDS])
@pytest.mark.parametrize("stored", [0, 15])
def test_neither_way_of_storing_no_liquid_floods_a_room(liquids, root, stored):
    assert not liquids(room(liquid_type=stored), flags=root).types


def test_only_wet_tiles_have_triangles_and_a_room_gives_its_materials_colour(liquids):
    (pool,) = liquids(
        room(liquid((1, 2, 3), [[15, 0], [15, 15]], material=1, first_bytes=(77, 0, 0, 0)))
    ).pools()
    water = pool.liquid
    corners = np.array([(1, 0), (2, 0), (2, 1), (1, 1)])
    assert np.allclose(water.positions, np.c_[corners * TILE + (1, 2), [3] * 4])
    assert np.allclose(water.coords, corners)
    assert (water.depths.tolist(), len(water.triangles), water.indoor_color) == ([77] * 4, 2, (1, 0.2, 0))


def test_magma_has_its_own_coordinates(liquids):
    (pool,) = liquids(room(liquid((0, 0, 3), [[2]], first_bytes=(128, 0, 0, 255)), EXTERIOR)).pools()
    assert (pool.liquid.coords[0].tolist(), pool.liquid.indoor_color) == ([0.5, -1], None)


def test_a_tile_that_two_groups_share_is_kept_once(liquids):
    (pool,) = liquids(room(liquid((0, 0, 3), [[0, 0x80]])), room(liquid((TILE, 0, 3), [[0x80, 0]]))).pools()
    assert (len(pool.liquid.triangles), sorted(set(pool.groups))) == (6, [0, 1])


@pytest.mark.parametrize(
    ("eye", "group", "expected"),
    [((2, 2, 1), 0, (17, 2)), ((2, 2, 4), 0, None), ((6, 2, 1), 0, None), ((2, 2, 1), 1, None)],
)
def test_the_camera_is_in_its_own_rooms_liquid_under_a_wet_tile(liquids, eye, group, expected):
    assert liquids(room(liquid((0, 0, 3), [[0, 15]])), room()).at(glm.dvec3(eye), group) == expected


def test_an_outdoor_pool_ends_at_the_bottom_of_its_group(liquids):
    pool = liquids(room(liquid((0, 0, 3), [[0]]), EXTERIOR))
    assert [pool.at(glm.dvec3(2, 2, z), None) for z in (1, -1)] == [(13, 2), None]


@pytest.mark.parametrize(("stored", "expected"), [(2, (19, 7)), (0, None), (15, None)])
def test_a_type_without_a_surface_floods_the_group(liquids, stored, expected):
    assert liquids(room(liquid_type=stored)).at(glm.dvec3(2, 2, 1), 0) == expected
