"""The camera's group, and portal culling."""

import itertools

import numpy as np
import pytest
from pyglm import glm

import renderer as gx
from tests.building.looking import picture
from tests.support.pooling import device_drawing_by
from tests.support.wmo_files import EXTERIOR, INTERIOR, Face, Group, Portal, WmoFile, maze, rectangle, walls

TILTED = np.array(
    glm.translate(glm.vec3(40, -7, 3)) * glm.rotate(0.3, glm.vec3(1, 2, 3)) * glm.scale(glm.vec3(1.5))
)


def triangles(scene, camera):
    return sum(draw.length for layer in scene.layers_at(0, camera) for draw in layer.draws) // 3


def corridor(rooms, *extra):
    """Rooms in a row along +X, each of its own grey, with doors in line. The last one's end is red."""
    doors = [((8 * n, 3, 3), (8 * n, 5, 5)) for n in range(1, rooms)]
    groups = [
        Group(walls((8 * n, 0, 0), (8 * n + 8, 8, 8), doors, color=(20 + n, 20 + n, 20 + n, 0)))
        for n in range(rooms)
    ]
    groups[-1].faces[-5].color = (255, 0, 0, 0)
    portals = [Portal(rectangle(*door, 0), n + 1, n) for n, door in enumerate(doors)]
    return WmoFile([*groups, *extra], portals=portals)


@pytest.mark.parametrize(("seed", "transform"), [(0, np.eye(4)), (1, np.eye(4)), (2, TILTED)])
def test_portal_culling_changes_no_pixel(device, built, seed, transform):
    """From inside and outside, and from in and beside the doorways."""
    wmo, rng = maze((4, 3, 2), seed), np.random.default_rng(seed)
    building, scenes = built(wmo), []
    for portals in (True, False):
        world = gx.World()
        world.add(building, transform, portals=portals)
        scenes.append(world.scene())
    doors = [np.mean(portal.corners, axis=0) for portal in rng.choice(wmo.portals, 20)]
    eyes = [
        *rng.uniform((-8, -8, 0), (40, 32, 20), (50, 3)),
        *(doors + rng.normal(0, 0.2, (20, 3))),
        *doors[:5],
    ]
    drawn = np.zeros(2)
    for eye in eyes:
        eye, target = (np.append([eye, rng.uniform(0, (32, 24, 16))], [[1], [1]], axis=1) @ transform.T)[
            :, :3
        ]
        camera = gx.Camera(eye, target, fov=rng.uniform(30, 110), near=0.002, far=200)
        culled, whole = (picture(device, scene, camera) for scene in scenes)
        # Rooms share their edges, where either one's wall can win the depth test.
        assert (culled != whole).any(axis=2).sum() <= 2, camera
        drawn += [triangles(scene, camera) for scene in scenes]
    assert drawn[0] < drawn[1] / 2


def test_a_street_with_no_ceiling_is_seen_from_the_air_and_a_closed_room_is_not(device, built):
    street = Group([Face(rectangle((0, 0, 1), (8, 8, 1), 2), color=(200, 0, 0, 0))])
    closed = Group(walls((10, 0, 1), (18, 8, 5)))
    land = Group(walls((-20, -20, -9), (20, 20, 0), inward=False), EXTERIOR)
    world = gx.World()
    placed = world.add(built(WmoFile([street, closed, land])))
    seen = picture(device, world.scene(), gx.Camera((4, -30, 60), (4, 4, 1), fov=60))
    assert seen[32, 32].tolist() == [200, 0, 0]
    assert placed.visible_groups == [0, 2]


def test_a_camera_over_nothing_but_detail_is_in_its_room_or_on_its_roof(device, built):
    """Where no player walks, a floor or a roof need not stop the camera."""
    house = maze((1, 1, 1))
    floor, roof = house.groups[0].faces[-2], house.groups[1].faces[-1]
    floor.flags = 0x24
    assert built(house).group_at((4, 4, 2)) == 0
    floor.flags, roof.flags = 0x20, 0x24
    house.groups[0].faces[-1].flags = 0x24
    house.groups[1].faces.append(Face(rectangle((0, 0, 11), (8, 8, 11), 2, -1)))  # an awning over the roof
    building, camera = built(house), gx.Camera((4, 4, 10), (5, 4, 0))
    culled, whole = (picture(device, building.scene(portals=each), camera) for each in (True, False))
    assert (culled == whole).all()


def test_groups_that_are_seen_together_are_one_multi_draw(shared_device, built):
    scene = built(maze((4, 4, 1), materials=3)).scene(portals=False)
    assert triangles(scene, scene.camera) > 17 * 12
    with device_drawing_by("multi-draw") as device:
        picture(device, scene, scene.camera)
        assert device.counters.gl_draws == 1


def test_the_camera_is_in_the_room_whose_floor_is_below_it(built):
    building, rng = built(maze((3, 2, 2), doors=1)), np.random.default_rng(0)
    for point in rng.uniform(-4, (28, 20, 20), (200, 3)):
        cell = (point // 8).astype(int)
        inside = (cell >= 0).all() and (cell < (3, 2, 2)).all()
        assert building.group_at(point) == (np.ravel_multi_index(cell, (3, 2, 2)) if inside else None), point


def test_detail_is_no_floor_and_a_hatch_is(built):
    hatch = ((2, 2, 8), (4, 4, 8))
    groups = [
        Group(walls((0, 0, 0), (8, 8, 8), [hatch])),
        Group([*walls((0, 0, 8), (8, 8, 16), [hatch]), Face(rectangle((0, 0, 1), (8, 8, 1), 2), flags=0x24)]),
    ]
    building = built(WmoFile(groups, portals=[Portal(rectangle(*hatch, 2), 1, 0)]))
    assert [building.group_at((3, 3, z)) for z in (-1, 2, 7.9, 8.1, 15, 17)] == [None, 0, 0, 1, 1, None]


def test_the_end_of_a_long_row_of_rooms_is_seen_and_what_is_behind_is_not(device, built):
    scene = built(corridor(14)).scene()
    ahead, back = (gx.Camera((12, 4, 4), (x, 4, 4), fov=2) for x in (100, 0))
    assert picture(device, scene, ahead, fog=None)[32, 32].tolist() == [254, 0, 0]
    assert triangles(scene, back) == 18 + 24


def test_a_portal_without_a_plane_is_open_both_ways(built):
    wmo = corridor(2)
    wmo.portals[0].plane = [float("nan")] * 4
    scene = built(wmo).scene()
    assert [triangles(scene, gx.Camera((x, 4, 4), (8, 4, 4))) for x in (4, 12)] == [36, 36]


def test_cycles_of_portals_end(built):
    """Every room leads to every other, both ways, through portals that each widen the view a little."""
    pairs = list(itertools.permutations(range(30), 2))
    portals = [
        Portal(rectangle((6, 3 - n / 1000, 3), (6, 5, 5 + n / 1000), 0, -1), *pair)
        for n, pair in enumerate(pairs)
    ]
    rooms = [Group(walls((0, 0, -10 * n), (8, 8, 8 - 10 * n))) for n in range(30)]
    assert triangles(built(WmoFile(rooms, portals=portals)).scene(), gx.Camera((1, 4, 4), (8, 4, 4))) == 360


@pytest.mark.parametrize(
    ("options", "drawn"),
    [
        ({"flags": EXTERIOR}, False),
        ({"flags": INTERIOR}, False),
        ({"flags": 0x10000}, True),
        ({"flags": INTERIOR, "parent": 0}, True),
        ({"flags": 0x10000 | 0x4000000}, False),
        ({"flags": 0x10000, "name": "antiportal"}, False),
    ],
)
def test_which_groups_are_drawn_without_a_portal(built, options, drawn):
    scene = built(corridor(1, Group([Face(rectangle((20, 0, 0), (20, 8, 8), 0))], **options))).scene()
    assert triangles(scene, gx.Camera((4, 4, 4), (8, 4, 4))) == 12 + 2 * drawn


def test_a_cave_shows_its_rooms_from_outside_unless_the_ground_hides_them(built):
    cave, above = built(corridor(3)), gx.Camera((12, 4, 60), (12, 4.1, 0))
    assert triangles(cave.scene(), above) == 18 + 24 + 18
    world = gx.World()
    world.add(cave, in_terrain=True)
    assert triangles(world.scene(), above) == 0


def test_from_under_the_floor_the_rooms_are_seen(built):
    wmo = corridor(2, Group(walls((-1, -1, -9), (17, 9, 9), inward=False), EXTERIOR))
    assert triangles(built(wmo).scene(), gx.Camera((4, 4, -2), (8, 4, 4))) == 18 + 18 + 12


def test_a_missing_group_costs_only_itself(tmp_path):
    path = corridor(3).write(tmp_path)
    (tmp_path / "house_001.wmo").unlink()
    with pytest.warns(gx.GxWarning, match=r"1 group \(house_001.wmo\)"):
        building = gx.load(path)
    assert triangles(building.scene(), gx.Camera((4, 4, 4), (20, 4, 4))) == 18 + 18


def test_a_placement_can_be_moved_and_removed(device, built):
    world, camera = gx.World(), gx.Camera((104, 4, 4), (108, 4, 4))
    placed = world.add(built(corridor(1)))
    scene = world.scene()
    assert triangles(scene, camera) == 0
    placed.transform = glm.translate(glm.vec3(100, 0, 0))
    assert picture(device, scene, camera)[32, 32].tolist() == [254, 0, 0]
    assert placed.visible_groups == [0]
    placed.transform = np.zeros((4, 4))
    assert triangles(scene, camera) == 0
    placed.transform = glm.translate(glm.vec3(100, 0, 0))
    world.remove(placed)
    assert triangles(scene, camera) == 0
