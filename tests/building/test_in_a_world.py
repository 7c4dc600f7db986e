"""A building among the sky, the ground, liquids and other models."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from tests.building.looking import WALL, middle
from tests.support.adt_files import Ground, Water, adt, plain_texture
from tests.support.drawing import assert_close, assert_probes_match, place
from tests.support.m2_effects import Emitter
from tests.support.m2_files import Layer, M2File, Quad
from tests.support.wmo_files import (
    EXTERIOR,
    INTERIOR,
    Doodad,
    Face,
    Fog,
    Group,
    Material,
    WmoFile,
    liquid,
    maze,
    rectangle,
    walls,
)
from tests.terrain.views import open_map

GREEN = (0, 200, 0)


def as_shown(device, scene, camera, time=0.0):
    scene.camera = camera
    return gx.photograph(device, scene, time)[32, 32, :3]


@pytest.mark.parametrize(("flags", "eye", "shown"), [(0x40000, 4, True), (0, 4, False), (0x40000, 40, False)])
def test_the_skybox_shows_from_a_group_that_asks_for_it(device, built, flags, eye, shown):
    yard = Group([Face(rectangle((0, 0, 0), (8, 8, 0), 2))], INTERIOR | flags)
    sky = M2File(quads=[Quad([Layer(flags=0x7)], centre=(-20, 0, 0), half=5)], textures=[(0, 0, "B.blp")])
    building = built(WmoFile([yard], skybox="Environments\\Sky.mdx"), {"B.blp": GREEN}, sky.files("sky"))
    pixel = as_shown(device, building.scene(), gx.Camera((eye, 4, 2), (0, 4, 2)))
    assert (tuple(pixel) == GREEN) == shown


@pytest.mark.parametrize(("height", "holes", "indoors"), [(-3, 0, True), (1, 0, False), (1, 0xFFFF, True)])
def test_the_ground_keeps_the_camera_out_of_a_cellar_beneath_it(built, height, holes, indoors):
    """An eave is above the camera, so only the ground tells that it is outside."""
    cellar = Group(walls((-20, -20, -9), (-4, -4, -1)))
    eave = Group([Face(rectangle((-20, -20, 5), (-4, -4, 5), 2, -1))], EXTERIOR)
    world = gx.World()
    tiles = {(32, 32): adt(ground=Ground(holes=holes))}
    world.add(open_map(tiles, {"Tileset/0.blp": plain_texture(100, 100, 100)}))
    placed = world.add(built(WmoFile([cellar, eave])), in_terrain=True)
    world.scene().layers_at(0, gx.Camera((-10, -10, height), (-12, -10, height)))
    assert (0 in placed.visible_groups) == indoors


def test_a_pool_is_drawn_with_its_room(device, built):
    """Magma is opaque and unlit, and indoors its material's colour multiplies it."""
    room = Group(walls((0, 0, 0), (8, 8, 8), color=(0, 0, 0, 0)), chunks=liquid((0, 0, 1), [[2, 15]]))
    wmo = WmoFile([room], [Material(diffuse=(255, 128, 0))])
    scene = built(wmo, {"XTextures/lava/lava.1.blp": (200, 200, 200)}).scene()
    assert scene.duration == 1.25
    wet, dry = (middle(device, scene, gx.Camera((x, 2, 6), (x, 2.1, 0))) for x in (2, 6))
    assert_close([wet, dry], [(200, 100, 0), (0, 0, 0)])


@pytest.mark.parametrize(("x", "expected"), [(-1, (128, 0, 64)), (1, (64, 0, 128))])
def test_blended_batches_are_sorted_among_models(device, built, tmp_path, x, expected):
    wmo = WmoFile([Group([Face(WALL)], EXTERIOR)], [Material(blend=2, flags=1)])
    pane = M2File(quads=[Quad([Layer(blend=2, flags=0x11)])], textures=[(0, 0, "B.blp")])
    building = built(wmo, {"A.blp": (255, 0, 0, 128), "B.blp": (0, 0, 255, 128)}, pane.files("pane"))
    world = gx.World()
    world.add(building)
    world.add(gx.load(building.path.with_name("pane.m2")), place(x))
    assert_close(middle(device, world.scene(), background=(0, 0, 0)), expected)


def test_a_doodads_particles_are_drawn(device, built):
    torch = M2File(quads=[], emitters=[Emitter()], textures=[(0, 0, "A.blp")])
    room = Group(walls((-8, -8, -8), (8, 8, 8), color=(0, 0, 0, 0)), doodads=[0])
    scene = built(WmoFile([room], doodads=[Doodad("torch.mdx")]), files=torch.files("torch")).scene()
    scene.camera = gx.Camera((6, 0, 0), fov=90)
    assert gx.photograph(device, scene, 0.5)[..., :3].any()


def test_a_probe_ends_at_the_pixel(device, built):
    wmo = maze((2, 1, 1), doors=1, materials=2)
    wmo.materials, wmo.groups[0].faces[0].kind = [Material(), Material(blend=3)], "A"
    assert_probes_match(replace(built(wmo).scene(group=0, size=(16, 16)), backdrop=None, effects=()))


def test_a_scene_moved_far_from_the_origin_looks_the_same(device, built):
    building, pictures = built(maze((2, 2, 1), doors=1)), []
    for x, y in ((0, 0), (17_000, -16_000)):
        world = gx.World()
        world.add(building, place(x, y))
        camera = gx.Camera((x + 1.3, y + 2.1, 3.2), (x + 9, y + 7, 3), fov=80)
        pictures.append(gx.photograph(device, world.scene(camera, effect="none", backdrop=None)))
    assert np.ptp(pictures[0][..., 0]) > 50
    assert_close(*pictures, edge_pixels=4)


CLOSED_ROOM = WmoFile([Group(walls((-20, -20, 1), (-4, -4, 9)))])
IN_THE_ROOM = gx.Camera((-6, -10, 4), (-12, -10, 4), near=0.5, far=500)


@pytest.mark.parametrize(
    "outside",
    [{"height": lambda x, y: np.where(x < -12, 7.0, 0.0)}, {"liquids": {0: [Water(1, 20.0)]}}],
    ids=["a hill", "a lake"],
)
def test_the_terrain_does_not_reach_into_a_closed_room(device, built, outside):
    pictures = []
    for tile in (adt(), adt(**outside)):
        world = gx.World()
        world.add(open_map({(32, 32): tile}))
        world.add(built(CLOSED_ROOM), in_terrain=True)
        pictures.append(gx.photograph(device, world.scene(IN_THE_ROOM, effect="none")))
    assert np.array_equal(*pictures)


def test_no_sky_is_drawn_from_a_closed_room(built):
    world = gx.World()
    world.add(built(CLOSED_ROOM), in_terrain=True)
    backdrop = world.scene().backdrop
    assert backdrop(0, replace(IN_THE_ROOM, eye=(30, -10, 4))) and not backdrop(0, IN_THE_ROOM)


def test_an_orthographic_camera_is_in_no_room(built):
    dense = Fog(((40, 0.5, (255, 0, 0)),) * 2)
    fog = built(replace(CLOSED_ROOM, fogs=[dense, dense])).scene().fog
    assert fog(0, IN_THE_ROOM).end == 40
    assert fog(0, replace(IN_THE_ROOM, orthographic=True)).end > 400


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_buildings_the_camera_is_in_the_one_whose_floor_is_nearer(device, built, order):
    floor = [Face(rectangle((0, 0, 0), (8, 8, 0), 2))]
    sky = M2File(quads=[Quad([Layer(flags=0x7)], centre=(-20, 0, 0), half=5)], textures=[(0, 0, "B.blp")])
    upper = WmoFile([Group(floor, INTERIOR | 0x40000)], skybox="Sky.mdx")
    both = [(built(upper, {"B.blp": GREEN}, sky.files("sky")), 0), (built(WmoFile([Group(floor)])), -5)]
    world = gx.World()
    for building, z in both[::order]:
        world.add(building, place(z=z))
    assert tuple(as_shown(device, world.scene(effect="none"), gx.Camera((4, 4, 2), (0, 4, 2)))) == GREEN


def test_a_doodad_shows_when_its_building_is_just_out_of_view(device, built):
    """From the closed room, where the camera was before, the doodad was hidden."""
    sign = M2File(quads=[Quad([Layer(flags=0x7)])], textures=[(0, 0, "B.blp")])
    box = (0, 0, 0), (8, 8, 8)
    groups = [Group(walls(*box)), Group(walls(*box, inward=False), EXTERIOR, doodads=[0])]
    wmo = WmoFile(groups, doodads=[Doodad("sign.mdx", (20, 4, 4))])
    scene = built(wmo, {"B.blp": GREEN}, sign.files("sign")).scene()
    pixels = [tuple(as_shown(device, scene, gx.Camera((x, 4, 4), (20, 4, 4)))) for x in (4, 15)]
    assert [each == GREEN for each in pixels] == [False, True]


def test_a_mirrored_building_is_not_inside_out(device, built):
    world = gx.World()
    world.add(built(WmoFile([Group([Face(WALL)], EXTERIOR)], [Material(flags=1)])), place(scale=(1, -1, 1)))
    assert middle(device, world.scene())[0] > 100


def test_a_glow_without_its_texture_is_left_out(device, built):
    with pytest.warns(gx.GxWarning, match="Gone.blp"):
        building = built(WmoFile([Group([Face(WALL)], EXTERIOR)], [Material(["Gone.blp"], blend=3, flags=1)]))
    assert_close(middle(device, building.scene(), background=(0, 0, 0)), 0)
