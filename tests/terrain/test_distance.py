"""The horizon, the cut by distance and views from high up, against arithmetic."""

import math
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.formats.adt.tile import AdtFile, read_heights
from renderer.formats.adt.wdl import outline_of, read_wdl
from renderer.loading import loading_for
from tests.support.adt_files import CHUNK, TILE, Ground, Layer, Placed, Water, adt, plain_texture, wdl
from tests.support.drawing import assert_close
from tests.support.environment import game_tree
from tests.terrain.test_fade import FILES as SIGN
from tests.terrain.test_maps import slab
from tests.terrain.views import BACKGROUND, PLAIN, WHITE_LIGHT, open_map

WDL = "World/Maps/Isle/Isle.wdl"
Y = -TILE / 2  # the middle of column 32
FOGGED = PLAIN | {"fog": gx.Fog(100, 400, (0, 1, 0)), "lights": WHITE_LIGHT}
CLEAR = PLAIN | {"lights": WHITE_LIGHT}


def ridge(x, y):
    """It runs from west to east along the middle of row 29, and is 200.9 yards high."""
    return np.maximum(0, 200.9 - 3 * abs(x - 2.5 * TILE))


@pytest.fixture(scope="module")
def column():
    """Ten tiles from north to south."""
    return dict.fromkeys(((32, row) for row in range(27, 37)), adt()) | {
        (32, 29): adt((32, 29), height=ridge)
    }


def looking_north(x, z=5.0, **lens):
    return gx.Camera((x, Y, z), (x + 100, Y, z), **{"fov": 30, "near": 1, "far": 1000} | lens)


def top_of_the_ground(scene, height=512):
    """The angle above the level, as a tangent, at which the ground ends in the middle of the picture."""
    pixels = gx.render(replace(scene, size=(8, height)), samples=0)[:, 4, :3]
    row = (pixels != BACKGROUND).any(axis=1).argmax()
    return (1 - 2 * row / height) * math.tan(math.radians(scene.camera.fov / 2)), pixels[row + 1].tolist()


@pytest.mark.parametrize(("stored", "height"), [(None, 200), (lambda x, y: 1.5 * ridge(x, y), 301)])
def test_the_horizon_has_the_wdls_heights_or_else_the_tiles(shared_device, column, stored, height):
    terrain = open_map(column, {WDL: wdl({(32, 29): stored})} if stored else {})
    for x in 0, -1200:  # both are beyond the camera's far plane
        slope, color = top_of_the_ground(terrain.scene(looking_north(x), **FOGGED))
        assert slope == pytest.approx((height - 5) / (2.5 * TILE - x), abs=0.0011)
        assert color == [0, 255, 0]
    assert top_of_the_ground(terrain.scene(looking_north(-2000), **FOGGED))[0] < 0.002  # beyond 4 * 777


def test_a_small_map_has_the_horizon_of_tiles_that_it_lacks(shared_device):
    terrain = open_map({(32, 32): adt()}, {WDL: wdl({(32, 29): ridge})})
    slope, _ = top_of_the_ground(terrain.scene(looking_north(-100), **FOGGED))
    assert slope == pytest.approx(195 / (2.5 * TILE + 100), abs=0.0011)


def test_from_the_air_a_tile_that_is_lacking_hides_nothing(device):
    camera = gx.Camera((4 * TILE, Y, 3000), (-TILE / 2, Y, 0), fov=8)
    plain, walled = (
        gx.photograph(device, open_map({(32, 32): adt()}, files).scene(camera))
        for files in ({}, {WDL: wdl({(32, 30): lambda x, y: 1400})})
    )
    assert (plain == walled).all()


def test_a_real_wdl_is_its_tiles_heights_cut_to_whole_yards():
    folder = game_tree("jadeforest") / "world/maps/jadeforest"
    stored = read_wdl((folder / "jadeforest.wdl").read_bytes())
    heights = read_heights(AdtFile((folder / "jadeforest_33_30.adt").read_bytes()))
    assert len(stored) == 103
    assert (np.trunc(outline_of(heights)) == stored[33, 30]).all()


def test_a_damaged_wdl_costs_only_itself(shared_device, column):
    terrain = open_map(column, {WDL: wdl({(32, 29): lambda x, y: 900})[:-200]})
    with pytest.warns(gx.GxWarning, match=r"Isle\.wdl: damaged or cut short: the heights of tile 32_29"):
        slope, _ = top_of_the_ground(terrain.scene(looking_north(0), **FOGGED))
    assert slope == pytest.approx(195 / (2.5 * TILE), abs=0.0011)


def test_a_peak_between_the_horizons_vertices_grows_without_a_pop(device, column):
    """It is 60 yards high and lies inside one chunk, so the far ground is flat there."""
    place = 2 * TILE + 8.25 * CHUNK
    tiles = column | {(32, 29): adt((32, 29), height=lambda x, y: 60.0 * (abs(x - place) < 1))}
    terrain, heights = open_map(tiles), []
    for distance in range(800, 640, -13):
        camera = looking_north(place - distance, 1.0, fov=12)
        pixels = gx.photograph(device, terrain.scene(camera, **CLEAR))[:, 32, :3]
        heights.append(
            (pixels[:32] != BACKGROUND).any(axis=1).sum() / 32 * math.tan(math.radians(6)) * distance
        )
    assert (heights[0], heights[-1]) == pytest.approx((0, 59), abs=2)
    assert np.diff(heights).max() < 18  # a step of the disc can come twice in 13 yards


def test_the_view_distance_decides_what_is_detailed_and_where_the_fog_ends(device, column):
    stripes = Ground([Layer(0), Layer(1, np.arange(64) % 8 // 4 * 255)])  # which are finer than a cell
    tiles = column | {(32, 31): adt((32, 31), stripes, textures=("Tileset/0.blp", "White.blp"))}
    terrain = open_map(tiles, {"White.blp": plain_texture(200, 200, 200)})
    camera = gx.Camera((-500, Y, 90), (400, Y, 0), fov=0.5, near=10, far=5000)
    far, near = (gx.photograph(device, terrain.scene(camera, view_distance=d, **CLEAR)) for d in (None, 1200))
    assert_close(far[..., :3], 150, 1)
    assert (near[32, :, 0].min(), near[32, :, 0].max()) == pytest.approx((100, 200), abs=2)
    usual, short, long = (
        terrain.scene(camera, view_distance=d)._frame_at(0, camera) for d in (None, 200, 1554)
    )
    assert (short.lighting.fog.end, long.lighting.fog.end) == (200, 2 * usual.lighting.fog.end)
    with pytest.raises(gx.GxError, match="view_distance must be"):
        gx.draw_scene(device, terrain.scene(camera, view_distance=1e5))


@pytest.mark.parametrize("encoding", [4, 8])
@pytest.mark.parametrize("height", [3000, 40_000])
def test_from_high_up_the_map_has_the_colours_that_it_has_from_near(device, column, encoding, height):
    ground = Ground(
        [Layer(0), Layer(1, 51), Layer(2, 102)], shadow=True, color=(127, 100, 190), normal=(40, -30, 117)
    )
    names, colors = ("Tileset/0.blp", "R.blp", "B.blp"), {"R.blp": (250, 0, 0), "B.blp": (0, 40, 200)}
    lakes = dict.fromkeys(range(128), (Water(2, 5.0, depth=120),))
    tile = adt(ground=ground, textures=names, encoding=encoding, liquids=lakes)
    terrain = open_map(column | {(32, 32): tile}, {name: plain_texture(*rgb) for name, rgb in colors.items()})
    world = gx.World()
    placed = world.add(terrain)
    for x in -TILE / 4, -3 * TILE / 4:  # the sea, and the land
        pictures = []
        for z in 300, height:
            camera = gx.Camera((x, Y, z), (x, Y, 0), up=(1, 0, 0), fov=math.degrees(100 / z))
            scene = world.scene(camera, effects=(), fog=None, view_distance=777 if z == 300 else 1)
            pictures.append(gx.photograph(device, scene)[..., :3].mean(axis=(0, 1)))
        assert_close(*pictures, 3)
        assert not placed.tiles


@pytest.mark.parametrize(
    ("lens", "is_detailed"),
    [
        ({"fov": 40}, False),
        ({"fov": 3}, True),
        ({"fov": 3, "orthographic": True}, True),
        ({"fov": 90, "orthographic": True}, False),
    ],
)
def test_from_high_up_the_detail_follows_how_much_the_picture_spans(device, column, lens, is_detailed):
    world = gx.World()
    placed = world.add(open_map(column))
    gx.photograph(device, world.scene(gx.Camera((-9, Y, 3000), (-9, Y, 0), up=(1, 0, 0), **lens), **CLEAR))
    assert bool(placed.tiles) == is_detailed


def test_far_ground_and_its_water_are_picked_and_hidden_as_near_ones_are(device, column):
    lakes = dict.fromkeys(range(128), (Water(2, 200.0),))
    world = gx.World()
    world.add(open_map(column | {(32, 32): adt(height=lambda x, y: x / 4, liquids=lakes)}))
    sea, land = (
        world.scene(gx.Camera((x, Y, 3000), (x, Y, 0), up=(1, 0, 0), fov=1), view_distance=1, **CLEAR)
        for x in (-TILE / 4, -3 * TILE / 4)
    )

    def kinds(**options):
        return [(found := gx.pick(device, each, 32, 32, **options)) and found.kind for each in (sea, land)]

    assert (kinds(), kinds(solid=True)) == (["liquid", "ground"], ["ground", "ground"])
    assert gx.pick(device, land, 32, 32).normal == pytest.approx(np.divide((-1, 0, 4), 17**0.5), abs=0.03)
    world.hidden = "ground"
    assert kinds() == ["liquid", None]
    world.hidden = "liquids"
    assert kinds() == ["ground", "ground"]
    assert_close(*(gx.photograph(device, each)[32, 32] for each in (sea, land)), 1)


def test_the_fog_does_not_jump_where_a_flight_passes_over_a_cliff(column):
    mesa = adt((32, 31), height=lambda x, y: 400.0 * (abs(x - TILE / 2) < 100))
    scene, ends = open_map(column | {(32, 31): mesa}).scene(gx.Camera()), []
    for x in range(-300, 260, 10):
        ends.append(scene._frame_at(0, looking_north(x, 480).for_picture(8, 8)).lighting.fog.end)
    assert (ends[0], ends[-1]) == (750 + 6 * 380, 750)
    assert abs(np.diff(ends)).max() < 6 * 10 * 2.1  # the skirt's steepest slope is about 2


def test_water_ends_with_the_detailed_ground(device, column):
    """If it did not, it would be laid over the water that is painted on the far ground."""
    sea = adt(liquids=dict.fromkeys(range(256), (Water(1, 8.0, depth=1),)))
    camera = gx.Camera((-20, Y, 90), (-220, Y, 0), fov=25, far=5000)
    pixels = gx.photograph(
        device, open_map(column | {(32, 32): sea}).scene(camera, view_distance=200, **CLEAR)
    )
    assert_close(pixels[8:20, 24:40].mean(axis=(0, 1)), pixels[44:56, 24:40].mean(axis=(0, 1)), 5)
    assert abs(pixels[50, 32, :3].astype(int) - 100).max() > 15


def test_doodads_fade_out_at_the_edge_of_the_detailed_ground(device):
    place = np.array([-400.0, Y, 60.0])
    terrain = open_map({(32, 32): adt(doodads=[Placed("sign.m2", tuple(place), scale=20)])}, SIGN)
    scene = terrain.scene(gx.Camera((0, 0, 9)), view_distance=200, **PLAIN | {"background": (0, 0, 0)})
    for distance, alpha in (190, 0), (177.5, 0.5), (160, 1):  # they end one step of the disc before it does
        scene.camera = gx.Camera(place + np.array([distance, 0, 0]), place, fov=1, near=5, far=3000)
        assert gx.photograph(device, scene)[31, 32, 0] / 255 == pytest.approx(alpha, abs=0.01)


def test_a_building_comes_and_goes_by_its_own_distance(device):
    house = Placed("slab.wmo", (-400, Y, 0), radius=3)
    scene = open_map({(32, 32): adt(buildings=[house])}, slab()).scene(
        gx.Camera(), view_distance=200, **CLEAR
    )
    for distance, red in (230, 100), (180, 200), (230, 100):
        scene.camera = gx.Camera((distance - 400, Y, 60), (-400, Y, 2), fov=1, near=5, far=3000)
        assert_close(gx.photograph(device, scene)[32, 32, 0], red, 1)


def test_what_is_behind_the_camera_is_opened_only_when_it_turns(device):
    terrain = open_map({(32, 32): adt(buildings=[Placed("gone.wmo", (-400, Y, 0), radius=9)])})
    gx.draw_scene(device, terrain.scene(looking_north(-200)))
    with pytest.warns(gx.GxWarning, match="gone.wmo"):
        gx.draw_scene(device, terrain.scene(looking_north(-200).orbited(180)))


def test_a_picture_does_not_depend_on_the_way_to_it(device, column):
    cameras = [
        gx.Camera((x, Y, z), (x + 300, Y + x / 9, 0), fov=60, far=9000)
        for x, z in ((0, 3000), (9, 500), (600, 40))
    ]
    scene = open_map(column).scene(cameras[0])
    for camera in (*cameras, cameras[2].orbited(3), cameras[0]):
        scene.camera = camera
        for _ in range(400):
            with loading_for(0.01) as allowance:
                live = gx.photograph(device, scene)
            if not allowance.work_left:
                break
        assert (live == gx.photograph(device, open_map(column).scene(camera))).all()


def test_a_camera_under_the_ground_is_warned_once_unless_a_hole_is_over_it(device):
    terrain = open_map({(32, 32): adt(ground={0: Ground(holes=0xFFFF)}, height=lambda x, y: 20.0)})
    gx.draw_scene(device, terrain.scene(gx.Camera((-9, -9, 5))))
    scene = terrain.scene(gx.Camera((-90, -9, 5)))
    with pytest.warns(gx.GxWarning, match=r"15\.0 yards under the ground") as told:
        gx.draw_scene(device, scene)
        gx.draw_scene(device, scene)
    assert [each.message.code for each in told] == ["camera-under-ground"]
