"""The liquids of built tiles and buildings, against arithmetic."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.formats.adt.grid import tile_corner
from renderer.game.scenery import Scenery
from tests.support import wmo_files
from tests.support.adt_files import CHUNK, Water, adt, plain_texture
from tests.support.blp_files import bgra_blp
from tests.support.drawing import assert_close, assert_probes_match
from tests.support.light_files import light, light_tables, params
from tests.terrain.views import PLAIN, WHITE_LIGHT, drawn, open_map, over_chunk
from tests.water.pond import RED, at, pixel_of, reflectance, square

RIVER = np.array([(0, 200, 0), (0, 0, 200)])  # shallow and deep, with alphas 0.5 and 1
OCEAN = np.array([(200, 0, 0), (200, 200, 0)])  # with alphas 0.75 and 1
BANDS = {16: [(0, 0x00C800)], 17: [(0, 0x0000C8)], 14: [(0, 0xC80000)], 15: [(0, 0xC8C800)]}
UNDER = params(0x000000, bands={7: [(0, 0x2040FF)]}, fog=(10, -1), glow=0)
TABLES = light_tables([light([1, 2] * 4)], [params(0xFFFFFF, bands=BANDS, glow=0), UNDER])
LAKE, SEA, LAVA = (
    "XTextures/River/lake_a.%d.blp",
    "XTextures/Ocean/ocean_h.%d.blp",
    "XTextures/Lava/lava.%d.blp",
)
STILL = {name % 1: plain_texture(0, 0, 0, 0) for name in (LAKE, SEA)}


def tile(liquids, files=STILL, index=(32, 32)):
    return open_map({index: adt(index, liquids=liquids)}, TABLES | files)


def mix(low, high, share):
    return np.add(low, np.subtract(high, low) * share)


@pytest.mark.parametrize(
    ("type", "depth", "color", "alpha"),
    [
        (1, 0, RIVER[0], 0.5),
        (5, 21, mix(*RIVER, 0.5), 0.75),
        (1, 200, RIVER[1], 1),
        (9999, 21, mix(*RIVER, 0.5), 0.75),
        (2, 51, mix(*OCEAN, 0.2), 0.8),
        (2, 255, OCEAN[1] * 0.9, 1),
    ],
)
def test_water_is_its_lit_ramp_plus_its_flipbook(shared_device, type, depth, color, alpha):
    frames = {name % 1: plain_texture(10, 20, 30, 40) for name in (LAKE, SEA)}
    sun = [gx.Light(direction=(0.8, 0, -0.6), ambient=(0.2,) * 3, diffuse=(0.5,) * 3)]  # 0.5 on the level
    terrain = tile({0: [Water(type, 2.0, depth=depth)]}, frames)
    bed = drawn(shared_device, terrain, over_chunk(1), lights=sun)[32, 32]
    pixels = drawn(shared_device, terrain, over_chunk(0), lights=sun)
    assert_close(pixels, mix(bed, 0.5 * color + (10, 20, 30) + 0.25 * 40, alpha))


@pytest.mark.parametrize(("time", "frame"), [(0, 1), (0.24, 1), (0.25, 2), (1.24, 5), (1.25, 1), (-0.1, 5)])
def test_the_frames_that_the_data_has_fill_the_period(shared_device, time, frame):
    frames = {LAVA % n: plain_texture(40 * n, 7, 0, 9) for n in (1, 2, 3, 4, 5, 7)}
    terrain = tile({0: [Water(3, 2.0, format=1)]}, frames)
    dark = [gx.Light(direction=(0, 0, -1), diffuse=(0, 0, 0))]  # magma is unlit and opaque
    assert (drawn(shared_device, terrain, over_chunk(0), time, dark) == (40 * frame, 7, 0)).all()


def test_magma_scrolls(shared_device):
    stripes = np.zeros((1, 8, 4), np.uint8)
    stripes[0, :, 0] = 30 * np.arange(8)
    terrain = tile({0: [Water(3, 2.0, format=1, coords=(16, 0))]}, {LAVA % 1: bgra_blp(stripes)})
    reds = [drawn(shared_device, terrain, over_chunk(0), time)[32, 32].max() for time in (0, 5, 10)]
    assert_close(reds, [30, 60, 90], 1)  # 16 * 3/256 is the middle of texel 1, and 5 s move it by 1/8


def test_water_repeats_every_four_cells_across_tiles(shared_device):
    frame = bgra_blp(np.random.default_rng(0).integers(0, 50, (8, 8, 4), np.uint8))
    pictures = [
        drawn(shared_device, tile({n: [Water(1, 2.0)]}, {LAKE % 1: frame}, index), over_chunk(n, index))
        for n, index in ((0, (32, 32)), (37, (33, 30)))
    ]
    assert pictures[0][..., 0].std() > 5
    assert_close(pictures[0][:32, :32], pictures[0][32:, 32:])
    assert_close(*pictures, 3)


@pytest.mark.parametrize(("type", "strongest"), [(1, 2), (3, 0), (4, 1), (15, 1)])
def test_without_frames_ours_move_and_loop(shared_device, type, strongest):
    terrain = tile({0: [Water(type, 2.0, format=None)]}, {})
    first, later, looped = (drawn(shared_device, terrain, over_chunk(0), time) for time in (0, 0.3, 40))
    assert first.mean(axis=(0, 1)).argmax() == strongest and first.std(axis=(0, 1)).max() > 1
    assert (first != later).any(axis=2).mean() > 0.3
    assert_close(first, looped, 1)


def test_a_damaged_frame_costs_only_itself(shared_device):
    terrain = tile({0: [Water(3, 2.0, format=None)]}, {LAVA % 1: b"BLP2", LAVA % 2: plain_texture(1, 2, 3)})
    with pytest.warns(gx.GxWarning, match=r"(?i)lava\.1\.blp.*built-in frame"):
        assert drawn(shared_device, terrain, over_chunk(0))[..., 0].mean() > 100
    assert (drawn(shared_device, terrain, over_chunk(0), 1.0) == (1, 2, 3)).all()


def test_many_heights_are_one_draw_whose_materials_stay(shared_device):
    terrain = tile({n: [Water(1, 1.0 + n)] for n in range(200)}, {})
    scene = terrain.scene(size=(64, 64), **PLAIN)

    def water(time):
        return [draw for draw in scene.draws_at(time, scene.camera) if "liquid" in draw.material.name]

    (first,), (second,) = water(0.1), water(1.35)
    assert first.material is second.material
    away = replace(scene.camera, target=tuple(np.multiply(scene.camera.eye, 2) - scene.camera.target))
    assert not scene.draws_at(0, away.for_picture(64, 64))
    assert_probes_match(tile({0: [Water(1, 2.0)]}, {}).scene(over_chunk(0), size=(32, 32)))


@pytest.mark.parametrize("detail", [0, 1, 2])
def test_in_a_liquid_all_is_its_fog_and_there_is_no_sky(shared_device, detail):
    terrain, middle = tile({n: [Water(1, 30.0)] for n in range(256)}), (-250, -250)
    under, over = (
        terrain.scene(gx.Camera((*middle, z), (-200, -250, z)), water_detail=detail) for z in (15, 45)
    )
    assert_close(gx.photograph(shared_device, under)[..., :3], (0x20, 0x40, 0xFF), 1)
    assert (gx.photograph(shared_device, over)[0, :, :3] == 255).all()


@pytest.mark.parametrize(
    ("flags", "tiles", "expected"),
    [
        (wmo_files.EXTERIOR, 0, RIVER[1] * 0.5),
        (wmo_files.INTERIOR, 0, (255, 51, 0)),
        (wmo_files.EXTERIOR, 2, (100, 100, 100)),
        (wmo_files.INTERIOR, 2, (100, 20, 0)),
    ],
)
def test_a_buildings_liquid_has_one_colour(shared_device, flags, tiles, expected):
    pool = wmo_files.liquid((0, 0, 3), [[tiles] * 4] * 4, material=1)
    room = wmo_files.Group(wmo_files.walls((0, 0, 0), (16, 16, 8)), flags, chunks=pool)
    house = wmo_files.WmoFile([room], [wmo_files.Material(), wmo_files.Material(diffuse=(255, 51, 0))])
    data = (
        house.files()
        | TABLES
        | STILL
        | {"A.blp": plain_texture(9, 9, 9), LAVA % 1: plain_texture(100, 100, 100)}
    )
    scene = replace(
        gx.Building.open("house.wmo", data=data).scene(),
        camera=gx.Camera((8, 8, 6), (8, 8, 0), up=(1, 0, 0)),
        lights=[gx.Light(direction=(0, 0, -1), diffuse=(0.5,) * 3)],
        fog=None,
    )
    assert_close(gx.photograph(shared_device, scene)[..., :3], expected)


class Markers(Scenery):
    """Red squares that stand in a world."""

    def __init__(self, *centres):
        self.draws = gx.DrawList(square(centre, RED, 1.5, lit=False) for centre in centres)

    def _place_in(self, world, transform):
        return self

    def _layers(self, frame):
        return [gx.Layer(self.draws, phase="opaque")]


def two_ponds(index, camera, markers, detail):
    """Deep blue ponds side by side, at heights 2 and 4."""
    corner = np.array([*tile_corner(index), 0])
    world = gx.World()
    world.add(tile({0: [Water(1, 2.0)], 16: [Water(1, 4.0)]}, index=index))
    world.add(Markers(*(corner + each for each in markers)))
    camera = replace(camera, eye=corner + camera.eye, target=corner + camera.target)
    plain = PLAIN | {"background": (0, 0, 0)}
    return world.scene(camera, lights=WHITE_LIGHT, water_detail=detail, **plain)


@pytest.mark.parametrize("detail", [0, 1, 2])
@pytest.mark.parametrize("index", [(32, 32), (1, 62)], ids=["at the origin", "far from it"])
def test_each_pond_reflects_at_its_own_height(device, detail, index):
    camera = gx.Camera((-CHUNK, -40, 9), (-CHUNK, -10, 4), near=0.5)
    markers = [(-CHUNK + 6, -5, 7), (-CHUNK - 6, -5, 7)]
    picture = gx.photograph(device, two_ponds(index, camera, markers, detail))
    for (x, y, z), height in zip(markers, (2, 4), strict=True):
        image = x, y, 2 * height - z
        centre = pixel_of(image, camera)
        red = np.argwhere(picture[..., 0] > 255 * reflectance(image, camera) / 2) + 0.5
        red = red[(abs(red - centre) < 16).all(axis=1)]
        assert (len(red) > 100) == bool(detail)
        if detail:  # Ripples move it by a few pixels. At the other pond's height it would lie 18 away.
            assert np.linalg.norm(red.mean(axis=0) - centre) < 5


@pytest.mark.parametrize(("detail", "reflects"), [(1, False), (2, True)])
@pytest.mark.parametrize(("x", "height"), [(-CHUNK / 2, 2), (-CHUNK * 1.5, 4)])
def test_the_pond_that_shows_most_mirrors_what_is_off_screen(device, detail, reflects, x, height):
    camera = gx.Camera((x, -30, height + 5), (x, -20, height - 1), near=0.5)
    picture = gx.photograph(device, two_ponds((32, 32), camera, [(x, -10, height + 6)], detail))
    assert (at(picture, (x, -10, height - 6), camera)[0] > 20) == reflects


@pytest.mark.parametrize("detail", [0, 2])
def test_a_height_that_is_no_number_costs_only_its_own_water(shared_device, detail):
    terrain = tile({0: [Water(1, 2.0)], 1: [Water(1, float("nan"))], 2: [Water(2, float("inf"))]})
    scene = terrain.scene(over_chunk(0), lights=WHITE_LIGHT, water_detail=detail, **PLAIN)
    red, green, blue = gx.photograph(shared_device, scene)[32, 32, :3]
    assert max(red, green) < 30 < 150 < blue


def test_the_mirror_is_at_the_height_of_the_water_that_shows_most(shared_device):
    """The two waters are in different layers, since one is a building's."""
    world, mirrored = gx.World(), []
    world.add(tile({0: [Water(1, 2.0)]}))
    pool = wmo_files.Group([], wmo_files.EXTERIOR, chunks=wmo_files.liquid((-18, -18, 5), [[0]]))
    world.add(gx.load("house.wmo", data=wmo_files.WmoFile([pool]).files()))

    def note(time, camera):
        mirrored.extend([camera.eye[2]] if camera.mirror_of else [])

    camera = gx.Camera((-2, -2, 20), (-16, -16, 2), fov=70)
    gx.draw_scene(shared_device, world.scene(camera, water_detail=2, backdrop=note))
    assert set(mirrored) == {2 * 2.0 - 20}


@pytest.mark.parametrize(("height", "from_below"), [(9, False), (3, True)])
def test_a_surface_is_shaded_as_seen_from_the_cameras_side(height, from_below):
    camera = gx.Camera((-5, -5, height), (-15, -15, 6))
    layers = tile({0: [Water(1, 6.0)]}).scene(camera).layers_at(0, camera)
    assert [layer.from_below for layer in layers if layer.phase == "liquid"] == [from_below]
