"""What stands on tiles, how they are found, and how they come and go as the camera moves."""

import gc
import pickle
import threading
import weakref
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.loading import loading_for
from tests.support import m2_files, wmo_files
from tests.support.adt_files import TILE, VERSION, Placed, Water, adt, corner, map_files, plain_texture, wdt
from tests.support.chunk_files import chunk
from tests.support.dbc_files import dbc
from tests.support.drawing import assert_close
from tests.support.light_files import light, light_tables, params
from tests.terrain.views import BACKGROUND, PLAIN, WHITE_LIGHT, drawn, from_above, open_map

# A square that adds 40 to each channel, 2 yards wide, so that one drawn twice shows. LYING turns it face up.
GLOW = m2_files.M2File(quads=[m2_files.Quad([m2_files.Layer(blend=3, flags=0x7)])]).files("glow")
GLOW["Textures/A.blp"] = plain_texture(40, 40, 40)
LYING = (-90, 0, 0)
TEXTURE = {"Tileset/0.blp": plain_texture(100, 100, 100)}


def glow(x, y, unique_id=1, **options):
    return Placed("Glow.mdx", (x, y, 1), unique_id, LYING, **options)


def slab(**options):
    """A building that is one red roof, 4 yards wide and 2 up."""
    face = wmo_files.Face(wmo_files.rectangle((-2, -2, 2), (2, 2, 2), 2))
    house = wmo_files.WmoFile(
        [wmo_files.Group([face], 0x8, doodads=[0])], [wmo_files.Material(flags=0x3)], **options
    )
    return house.files("slab") | {"A.blp": plain_texture(200, 0, 0)}


def middle(device, scene):
    gx.draw_scene(device, scene)
    return device.read()[32, 32, :3].tolist()


def test_a_doodad_that_two_tiles_list_is_drawn_once(device):
    tiles = {index: adt(index, doodads=[glow(-10, -TILE)]) for index in ((32, 32), (33, 32))}
    camera = from_above(-10, -TILE, 8)
    pixels = drawn(device, open_map(tiles, GLOW), camera)
    assert_close(pixels[:, :, 0], np.pad(np.full((16, 16), 40), 24) + 100, 1)

    world, data = gx.World(), gx.Files(map_files(tiles) | GLOW | TEXTURE)
    apart = [world.add(gx.load(f"World/Maps/Isle/Isle_{column}_32.adt", data=data)) for column in (32, 33)]
    scene = world.scene(
        replace(camera, eye=(-10, -TILE - 0.5, 50), target=(-10, -TILE - 0.5, 0)), lights=WHITE_LIGHT, **PLAIN
    )
    assert middle(device, scene) == [140] * 3
    world.remove(apart[0])
    assert middle(device, scene) == [140] * 3
    world.remove(apart[1])
    assert middle(device, scene) == [255, 0, 255]


def test_things_that_share_an_id_by_mistake_are_all_drawn(device):
    terrain = open_map({(32, 32): adt(doodads=[glow(-10, -8), glow(-10, -12)])}, GLOW)
    assert (drawn(device, terrain, from_above(-10, -10, 8))[..., 0] > 120).sum() == 2 * 16 * 16


def test_a_building_stands_once_with_its_doodad_set(device):
    lamp = wmo_files.Doodad("glow.m2", (0, 0, 3), m2_files.turn((0, 1, 0), -90))
    files = slab(doodads=[lamp], sets=[("Default", 0, 0), ("Lit", 0, 1)]) | GLOW
    for chosen, color in ((0, [200, 0, 0]), (1, [240, 40, 40]), (7, [200, 0, 0])):
        placed = [Placed("Slab.wmo", (-10, -TILE, 0), 5, doodad_set=chosen)]
        terrain = open_map({index: adt(index, buildings=placed) for index in ((32, 32), (33, 32))}, files)
        assert_close(drawn(device, terrain, from_above(-10, -TILE, 8))[32, 32], color, 1)


def test_a_minimap_has_buildings_and_no_doodads_unless_asked(shared_device):
    files = slab(doodads=[wmo_files.Doodad("glow.m2", (0, 0, 3), m2_files.turn((0, 1, 0), -90))]) | GLOW
    place = -TILE / 2, -TILE / 2
    doodads = [Placed("glow.m2", (*place, 4), 1, LYING, scale=20)]
    terrain = open_map(
        {(32, 32): adt(buildings=[Placed("slab.wmo", (*place, 0), scale=20)], doodads=doodads)}, files
    )
    assert_close(gx.render(terrain.minimap(size=(64, 64)))[32, 32, :3], (200, 0, 0), 1)
    assert gx.render(terrain.minimap(size=(64, 64), doodads=True))[32, 32, 1] >= 39


def test_a_map_that_is_one_building(device):
    data = {"Den.wdt": wdt(building=Placed("slab.wmo", (30, 0, 0)))}
    with pytest.raises(
        gx.GxError, match=r"Den\.wdt: all of it is the building slab\.wmo, which is not found"
    ):
        gx.load("Den.wdt", data=data)
    den = gx.load("Den.wdt", data=data | slab())
    assert_close(drawn(device, den, from_above(30, 0, 8))[32, 32], (200, 0, 0), 1)
    assert_close(middle(device, den.scene(**PLAIN)), (200, 0, 0), 1)


def test_terrain_can_be_moved(device):
    world = gx.World()
    turned = np.array([(0, -1, 0, 5000), (1, 0, 0, 0), (0, 0, 1, 3), (0, 0, 0, 1)])
    world.add(open_map({(32, 32): adt(doodads=[glow(-10, -20)])}, GLOW), turned)
    assert middle(device, world.scene(from_above(5020, -10, 8), lights=WHITE_LIGHT, **PLAIN)) == [140] * 3


def test_split_tiles_are_found_by_file_id(device):
    parts = adt(textures=(77,), doodads=[glow(-10, -10)], split=True)
    data = {
        "Isle.wdt": wdt([(32, 32)], 0x200, file_ids={(32, 32): (1, 2, 3)}),
        "77.blp": plain_texture(9, 9, 9, 0),
    }
    data |= {"1.adt": parts[".adt"], "2.adt": parts["_obj0.adt"], "3.adt": parts["_tex0.adt"]}
    assert (
        drawn(device, gx.load("Isle.wdt", data=data | GLOW), from_above(-10, -10, 8))[32, 32].tolist()
        == [49] * 3
    )


@pytest.mark.parametrize("part", ["occ", "preload"])
def test_a_side_file_opens_its_map(part):
    side = {f"World/Maps/Isle/Isle_{part}.wdt": VERSION + chunk("MAOI")}
    assert gx.load(*side, data=map_files({(32, 32): adt()}) | side).tiles == ((32, 32),)
    with pytest.raises(gx.GxError, match=r"a part of the map Isle\.wdt, which is not beside it"):
        gx.load(*side, data=side)


def test_all_that_is_missing_is_told_once_and_costs_only_itself(device):
    things = {
        "doodads": [glow(-10, -10), Placed("Lost.m2", (0, 0, 0))],
        "buildings": [Placed("Gone.wmo", (0, 0, 0))],
    }
    tiles = {(32, 32): adt(**things), (33, 32): adt(textures=["Absent.blp"]), (34, 32): {".adt": b"junk"}}
    data = map_files(tiles, listed=[*tiles, (1, 2)]) | GLOW | TEXTURE
    with pytest.warns(gx.GxWarning) as told:
        terrain = gx.load("World/Maps/Isle/Isle.wdt", data=data)
        pixels = [drawn(device, terrain, from_above(-10, -10, 8))[32, 32].tolist() for _ in range(2)]
    (message,) = (str(each.message) for each in told)
    assert all(
        name in message for name in ("Isle_1_2.adt", "Absent.blp", "Lost.m2", "Gone.wmo", "Isle_34_32.adt")
    )
    assert pixels == [[140] * 3] * 2


def test_the_light_is_that_of_the_map_and_of_the_liquid(device):
    lights = [light([1, 1], map_id=0), light([2, 3], map_id=4)]
    colors = [params(color, fog=(20, 0)) for color in (0x111111, 0x204060, 0x008040)]
    files = light_tables(lights, colors) | {"DBFilesClient/Map.dbc": dbc([[0, "Other"], [4, "ISLE"]], 66)}
    wet = np.tri(8, dtype=bool)
    terrain = open_map({(32, 32): adt(liquids={0: [Water(1, 10.0, wet=wet)]})}, files)

    def fog_at(*eye):
        camera = gx.Camera(eye, np.add(eye, (1, 0, 0)))
        return [round(255 * channel) for channel in terrain.scene(camera).fog(0.0, camera).color]

    assert fog_at(-30, -2, 9.9) == [0, 0x80, 0x40]
    for eye in ((-30, -2, 10.1), (-2, -30, 5), (-30, -2, -1), (30, -2, 5)):  # above, dry, below, outside
        assert fog_at(*eye) == [0x20, 0x40, 0x60]


def test_the_first_view_of_a_tile_is_not_lost_in_thick_fog(device):
    tables = light_tables([light([1])], [params(0xFFFFFF, bands={7: [(0, 0x0000FF)]}, fog=(100, -0.5))])
    pixels = gx.photograph(
        device, open_map({(5, 60): adt((5, 60))}, tables).scene(size=(64, 64), backdrop=None, effects=())
    )
    assert (pixels[..., 0] >= 90).mean() > 0.25


@pytest.mark.parametrize("size", [(64, 48), (48, 64), (64, 64)])
def test_the_first_view_is_filled_by_the_ground_from_its_low_side(size):
    scene = open_map({(32, 32): adt(height=lambda x, y: 0.3 * y)}).scene(size=size, **PLAIN)
    assert scene.camera.eye[1] < -TILE  # it slopes down to the east
    assert (gx.render(scene, samples=0)[..., :3] != BACKGROUND).any(axis=2).mean() > 0.5


@pytest.mark.parametrize(("scale", "azimuth"), [(1, 160), (60, -20)])
def test_the_first_view_of_a_tile_has_its_tall_trees_at_the_back(scale, azimuth):
    """The tree stands in the south, from where level ground is seen."""
    tree = m2_files.M2File(quads=[m2_files.Quad(half=3)]).files("tree")
    tile = adt(doodads=[Placed("Tree.mdx", (90 - TILE, -TILE / 2, 0), scale=scale)])
    terrain = gx.load(
        "World/Maps/Isle/Isle_32_32.adt", data=map_files({(32, 32): tile}) | GLOW | TEXTURE | tree
    )
    assert terrain.scene().camera.angles[0] == pytest.approx(azimuth)


@pytest.mark.filterwarnings("ignore:Importing PyGLM")  # Its own pickles name its old module.
def test_a_pickled_scene_draws_the_same_and_still_places_each_doodad_once(device):
    tile = adt(doodads=[glow(-20, -20)], buildings=[Placed("slab.wmo", (-24, -20, 0))])
    terrain, world = open_map({(32, 32): tile}, GLOW | slab()), gx.World()
    world.add(terrain)
    scene = world.scene(from_above(-20, -20, 16), lights=WHITE_LIGHT, **PLAIN)
    expected = gx.photograph(device, scene)
    assert expected[32, 32, :3].tolist() == [140] * 3
    terrain, world, scene = pickle.loads(pickle.dumps((terrain, world, scene)))
    world.add(terrain)
    assert (gx.photograph(device, scene) == expected).all()
    own = terrain.scene(scene.camera, lights=WHITE_LIGHT, **PLAIN)
    assert (gx.photograph(device, pickle.loads(pickle.dumps(own))) == expected).all()


@pytest.fixture(scope="module")
def strip():
    """A map of 24 by 2 tiles. Every third column has a doodad of its own."""
    plain = adt()
    tiles = {(column, row): plain for column in range(20, 44) for row in (32, 33)}
    for column in range(20, 44, 3):
        tiles[column, 32] = adt((column, 32), doodads=[glow(-10, corner((column, 32))[1] - 10, column)])
    return tiles


def flying(column):
    y = corner((column, 32))[1] - 10
    return gx.Camera((-10, y + 5, 6), (-10, y, 1), far=5000)


def test_tiles_are_freed_behind_the_camera(device, strip):
    world = gx.World()
    placed, seen = world.add(open_map(strip, GLOW)), weakref.WeakSet()
    scene = world.scene(flying(20), lights=WHITE_LIGHT, **PLAIN)
    gc.disable()  # They must go at once, and not when the collector gets round to them.
    try:
        for column in range(20, 44):
            assert (
                middle(device, replace(scene, camera=flying(column))) == [140 if column % 3 == 2 else 100] * 3
            )
            seen.update(placed.tiles.values())
            assert len(seen) <= 14
    finally:
        gc.enable()
    assert world._instances.table.used.sum() == 1


def test_a_live_view_loads_piecemeal_and_ends_at_the_still_picture(device, strip):
    still = drawn(device, open_map(strip, GLOW), flying(29))
    scene = open_map(strip, GLOW).scene(flying(40), lights=WHITE_LIGHT, **PLAIN)
    for frames in range(200):
        with loading_for(1e-9) as allowance:  # one step a frame
            gx.draw_scene(device, replace(scene, camera=flying(max(29, 40 - frames))))
        if frames > 11 and not allowance.work_left:
            break
    assert 12 < frames < 199
    assert (device.read()[..., :3] == still).all()


def test_a_large_building_is_opened_over_many_live_frames(device):
    maze = wmo_files.maze((4, 3, 1))
    files = maze.files("maze") | wmo_files.texture_files({})
    tiles = {(32, 32): adt(buildings=[Placed("maze.wmo", (-50, -50, 1))])}
    camera, threads = from_above(-60, -60, 80), threading.active_count()
    for finish in (True, False):
        scene = open_map(tiles, files).scene(camera, lights=WHITE_LIGHT, **PLAIN)
        while not scene.world._scenery[0].tiles:
            with loading_for(1e-9):
                gx.draw_scene(device, scene)
        for _ in range(12):  # one group a frame
            with loading_for(1e-9) as allowance:
                gx.draw_scene(device, scene)
            assert allowance.work_left
            assert (device.read()[..., :3] == 100).all()
        if finish:  # A still picture takes up the work where it was left.
            gx.draw_scene(device, scene)
            assert (device.read()[..., :3] == drawn(device, open_map(tiles, files), camera)).all()
            assert (device.read()[..., :3] != 100).any()
    waiting = [thread for thread in threading.enumerate() if thread.daemon]
    del scene
    gc.collect()
    waiting[-1].join(5)
    assert threading.active_count() == threads


def test_refusals():
    data = map_files({(32, 32): adt(split=True)}) | TEXTURE
    with pytest.raises(gx.GxError, match=r"Isle\.wdt: none of its tiles, such as Isle_1_2\.adt, is found"):
        gx.load("Isle.wdt", data={"Isle.wdt": wdt([(1, 2)])})
    with pytest.raises(gx.GxError, match=r"a part of the tile a\.adt, which is not beside it"):
        gx.load("a_tex0.adt", data={"a_tex0.adt": data["World/Maps/Isle/Isle_32_32_tex0.adt"]})
    with pytest.raises(gx.GxError, match=r"Isle_1_2\.adt: not an ADT file"):
        gx.load("Isle.wdt", data={"Isle.wdt": wdt([(1, 2)]), "Isle_1_2.adt": b"junk"}).scene()
    terrain = gx.load("World/Maps/Isle/Isle_32_32_obj0.adt", data=data)
    with pytest.raises(gx.GxError, match="has no tile 1_2"):
        terrain.minimap((1, 2))
    with pytest.raises(gx.GxError, match="neither flat nor mirrored"):
        gx.World().add(terrain, np.diag([1, 1, 0, 1]))


@pytest.mark.parametrize("part", [".adt", "_tex0.adt"])
def test_a_tile_that_was_met_half_saved_appears_once_it_is_whole(device, tmp_path, part):
    tiles = {index: adt(index, split=True) for index in ((32, 32), (33, 32))}
    for name, data in (map_files(tiles) | TEXTURE).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    path = tmp_path / f"World/Maps/Isle/Isle_33_32{part}"
    path.write_bytes(tiles[33, 32][part][:999])
    isle = gx.Terrain.open(tmp_path / "World/Maps/Isle/Isle.wdt")
    scene = isle.scene(from_above(-10, -TILE - 50, 8), lights=WHITE_LIGHT, **PLAIN)
    with pytest.warns(gx.GxWarning, match="Isle_33_32"):
        assert middle(device, scene) == list(BACKGROUND)
    assert isle.height(-10, -TILE - 50) is None
    path.write_bytes(tiles[33, 32][part])
    assert middle(device, scene) == [100, 100, 100]
    assert isle.height(-10, -TILE - 50) == 0


def test_a_damaged_layer_of_liquid_is_left_out_with_a_warning():
    tile = adt(liquids={0: [Water()], 1: [Water(cells=(7, 7, 4, 4))]})[".adt"]
    with pytest.warns(gx.GxWarning, match="a liquid is left out: in chunk 1"):
        assert gx.Terrain.open("a.adt", data={"a.adt": tile} | TEXTURE).height(-5, -5) == 0
