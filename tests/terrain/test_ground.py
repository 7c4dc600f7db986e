"""The ground's pixels, against layered passes on Mesa's fixed function and against arithmetic."""

import struct

import numpy as np
import pytest

import renderer as gx
from tests.support.adt_files import CELL, CHUNK, TILE, Ground, Layer, adt, corner, plain_texture
from tests.support.blp_files import bgra_blp
from tests.support.chunk_files import chunk
from tests.support.drawing import UPRIGHT, assert_close, assert_probes_match, quad
from tests.terrain.views import BACKGROUND, PLAIN, drawn, from_above, open_map, over_chunk

RANDOM = np.random.default_rng(3)
# 8 by 8 texels a cell, so that each pixel of a picture of one chunk is the centre of one texel.
PICTURES = RANDOM.integers(0, 256, (4, 8, 8, 4), np.uint8)
NAMES = [f"Tileset\\{number}.blp" for number in range(4)]
FILES = {name.replace("\\", "/"): bgra_blp(picture) for name, picture in zip(NAMES, PICTURES, strict=True)}
TEXELS = np.tile(PICTURES, (1, 8, 8, 1)).astype(float)
PAINTED = RANDOM.integers(0, 16, (3, 64, 64)).astype(np.uint8) * 17
WEIGHTS = RANDOM.integers(0, 86, (3, 64, 64), np.uint8)
ROUNDING = 2  # of a filter's weights, on drivers that keep them in 8 bits


def layers(alphas):
    return [Layer(0), *(Layer(number, alpha) for number, alpha in enumerate(alphas, 1))]


def chunk_picture(device, ground, files=FILES, flags=0, time=0.0, **options):
    terrain = open_map({(32, 32): adt(ground={37: ground}, textures=NAMES, **options)}, files, flags)
    return drawn(device, terrain, over_chunk(37), time)


@pytest.mark.parametrize(("encoding", "split"), [(4, False), (8, False), ("runs", True)])
def test_blending_against_layered_passes(device, mesa, encoding, split):
    """Painted layers are drawn with Alpha over each other. Weighted ones are added up on black."""
    alphas = PAINTED if encoding == 4 else WEIGHTS
    first = np.full((64, 64), 255) if encoding == 4 else 255 - alphas.sum(axis=0)
    mesh, passes = quad(tc=UPRIGHT * 8, tc1=UPRIGHT), []
    for picture, alpha in zip(PICTURES, [first, *alphas], strict=True):
        mask = gx.Texture.from_array(np.dstack([np.full((64, 64, 3), 255), alpha]).astype(np.uint8))
        stages = [gx.Stage(gx.Texture.from_array(picture[..., :3]), wrap="Wrap"), gx.Stage(mask)]
        passes.append((mesh, gx.Material("Alpha" if encoding == 4 else "Add", stages), None))
    pixels = chunk_picture(device, Ground(layers(alphas)), encoding=encoding, split=split)
    # Each of the four passes rounds to a byte.
    assert_close(pixels, mesa.frame(passes, (0, 0, 0, 1))[..., :3], ROUNDING + 1)


@pytest.mark.parametrize("software", [False, True])
@pytest.mark.parametrize("kind", ["painted", "weights", "heights"])
def test_eight_layers(device, monkeypatch, kind, software):
    monkeypatch.setattr(gx.Device, "software", software)
    random = np.random.default_rng(8)
    pictures, heights = random.integers(0, 256, (2, 8, 8, 8, 4), np.uint8)
    alphas = (
        random.integers(0, 6, (7, 64, 64)) * 17 if kind == "painted" else random.integers(0, 37, (7, 64, 64))
    )
    files = {f"Tileset/{n}.blp": bgra_blp(picture) for n, picture in enumerate(pictures)}
    files |= {f"Tileset/{n}_h.blp": bgra_blp(picture) for n, picture in enumerate(heights)}
    tile = adt(
        ground={37: Ground(layers(alphas), shadow=False)},
        textures=list(files)[:8],
        encoding=4 if kind == "painted" else 8,
        texture_chunks=chunk("MTXP", struct.pack("<IffI", 0, 2, 0.25, 0) * 8),
    )
    # Its neighbour has four layers, and shares the list of draws.
    terrain = open_map({(32, 32): tile, (31, 32): adt((31, 32))}, files, 0x80 * (kind == "heights"))
    texels, weights = (
        np.tile(pictures[..., :3], (1, 8, 8, 1)),
        np.array([255 - alphas.sum(axis=0), *alphas]) / 255,
    )
    if kind == "heights":
        weights *= np.tile(heights[..., 3], (1, 8, 8)) / 255 * 2 + 0.25
        weights *= 1 - (weights.max(axis=0) - weights).clip(0, 1)
        weights /= weights.sum(axis=0)
    expected = (weights[..., None] * texels).sum(axis=0)
    if kind == "painted":
        expected = texels[0]
        for texel, alpha in zip(texels[1:], alphas[..., None] / 255, strict=True):
            expected = expected * (1 - alpha) + texel * alpha
    assert_close(drawn(device, terrain, over_chunk(37)), expected, ROUNDING)


@pytest.mark.parametrize("start", [7 * 86400, 1_800_000_000, -86400])
def test_scrolling_is_the_same_after_any_whole_number_of_turns(device, start):
    ground = Ground([Layer(0, None, 0x78)])  # a turn a second
    first, later, before = (
        chunk_picture(device, ground, time=time) for time in (0.375, start + 0.375, start)
    )
    assert_close(later, first, ROUNDING)
    assert abs(later - before).mean() > 10


def test_a_map_is_clamped_at_its_own_edges(device):
    files = {"Tileset/0.blp": plain_texture(0, 0, 0), "Tileset/1.blp": plain_texture(255, 255, 255)}
    tile = adt(ground={1: Ground(layers([255]))}, textures=NAMES[:2])
    row = drawn(device, open_map({(32, 32): tile}, files), from_above(-10, -CHUNK, 1))[32, :, 0]
    assert row.tolist() == [0] * 32 + [255] * 32


@pytest.mark.parametrize("software", [False, True])
def test_height_texturing(device, monkeypatch, software):
    monkeypatch.setattr(gx.Device, "software", software)
    scales, offsets = np.array([0, 2, 3, 0.5]), np.array([1, 0.2, 0.1, 0.6])
    rows = (struct.pack("<IffI", 0, *pair, 0) for pair in zip(scales, offsets, strict=True))
    heights = {f"Tileset/{n}_h.blp": bgra_blp(PICTURES[3 - n]) for n in (1, 2, 3)}
    pixels = chunk_picture(
        device,
        Ground(layers(WEIGHTS)),
        FILES | heights,
        0x80,
        split=True,
        texture_chunks=chunk("MTXP", *rows),
    )
    weights = np.array([255 - WEIGHTS.sum(axis=0), *WEIGHTS]) / 255
    weights *= TEXELS[::-1, ..., 3] / 255 * scales[:, None, None] + offsets[:, None, None]
    weights *= 1 - (weights.max(axis=0) - weights).clip(0, 1)
    weights /= weights.sum(axis=0)
    assert_close(pixels, (weights[..., None] * TEXELS[..., :3]).sum(axis=0), ROUNDING)


def test_light_colour_shadow_and_gloss(device):
    shadow, normal, tint = RANDOM.random((64, 64)) < 0.5, np.array([20, -30, 122]), np.array([60, 127, 200])
    sun = gx.Light(
        direction=(-1, 1, -3), ambient=(0.2, 0.3, 0.9), diffuse=(0.6, 0.5, 0.4), specular=(0.5, 0.4, 0)
    )
    tiles = {(32, 32): adt(ground=Ground(shadow=shadow, color=tint, normal=normal))}
    normal, to_sun = normal / np.linalg.norm(normal), np.array([1, -1, 3]) / 11**0.5
    half = np.add(to_sun, (0, 0, 1)) / np.linalg.norm(np.add(to_sun, (0, 0, 1)))
    light = np.minimum(np.add(sun.ambient, np.multiply(sun.diffuse, normal @ to_sun)), 1)
    lit = ~shadow[..., None]
    matte = TEXELS[0, ..., :3] * light * tint / 127 * (0.7 + 0.3 * lit)
    gloss = np.multiply(sun.specular, (normal @ half) ** 20) * TEXELS[0, ..., 3:] * lit
    assert gloss.max() > 60
    plain, shiny = ({name: bgra_blp(PICTURES[0])} for name in ("Tileset/0.blp", "Tileset/0_S.blp"))
    for files, specular, expected in (
        (shiny, True, matte + gloss),
        (plain, True, matte),
        (plain | shiny, False, matte),
    ):
        pixels = drawn(device, open_map(tiles, files, specular=specular), over_chunk(0), lights=[sun])
        assert_close(pixels, expected.clip(0, 255), ROUNDING)


def test_lamp_light_and_an_unlit_layer(device):
    dim = [gx.Light(direction=(0, 0, -1), ambient=(0.3, 0.3, 0.3), diffuse=(0, 0, 0))]
    ground = {0: Ground(lamp_light=(0, 102, 255)), 1: Ground([Layer(0), Layer(0, 51, flags=0x80)])}
    terrain = open_map({(32, 32): adt(ground=ground, split=True)})
    assert_close(
        drawn(device, terrain, over_chunk(0), lights=dim), 100 * np.sqrt(np.add(0.09, (0, 0.4, 1))), 1
    )
    assert_close(drawn(device, terrain, over_chunk(1), lights=dim), 100 * (0.8 * 0.3 + 0.2), 1)


@pytest.mark.parametrize(
    ("flags", "south", "east"), [(0x40 | 7 << 3, 2, 0), (0x45 | 6 << 3, -1, 1), (0x3D, 0, 0)]
)
def test_scrolling(device, flags, south, east):
    pixels = chunk_picture(device, Ground([Layer(0, flags=flags)]), time=128.25)
    assert_close(pixels, np.roll(TEXELS[0, ..., :3], (-south, -east), (0, 1)), ROUNDING)


def test_an_enlarged_texture_runs_on_over_chunks(device):
    picture = RANDOM.integers(0, 256, (128, 128, 4), np.uint8)
    files, flags = {"Tileset/0.blp": bgra_blp(picture)}, chunk("MTXF", struct.pack("<I", 4 << 4))
    pixels = chunk_picture(device, Ground(), files, texture_chunks=flags)  # in row 2 and column 5
    assert_close(pixels, picture[:64, 64:, :3], ROUNDING)


@pytest.mark.parametrize("fine", [False, True])
def test_holes(device, fine):
    cells = (
        RANDOM.random((8, 8)) < 0.4
        if fine
        else np.kron([[0, 1, 0, 0], [0] * 4, [0] * 4, [1, 0, 0, 1]], [[1, 1]] * 2)
    )
    pixels = chunk_picture(
        device, Ground(holes=cells if fine else 0x9002), {"Tileset/0.blp": plain_texture(9, 9, 9)}
    )
    assert ((pixels == BACKGROUND).all(axis=2) == np.kron(cells, np.ones((8, 8)))).all()


@pytest.mark.parametrize("software", [False, True])
def test_each_chunk_has_its_own_textures_and_a_gpu_gets_few_draws(device, monkeypatch, software):
    colors = RANDOM.integers(0, 256, (40, 3))
    pairs = [(number // 7, (number // 7 + 1 + number % 3) % 40) for number in range(256)]
    ground = {number: Ground([Layer(a), Layer(b, 51)]) for number, (a, b) in enumerate(pairs)}
    files = {f"T/{number}.blp": plain_texture(*color) for number, color in enumerate(colors)}
    terrain = open_map({(32, 32): adt(ground=ground, textures=list(files))}, files)
    monkeypatch.setattr(gx.Device, "software", software)
    pixels = drawn(device, terrain, from_above(-TILE / 2, -TILE / 2, TILE))
    assert_close(pixels[1::4, 1::4].reshape(256, 3), [0.8 * colors[a] + 0.2 * colors[b] for a, b in pairs], 1)
    assert software or device.counters.gl_draws <= 4


def hills(x, y):
    return 100.3 + 7 * np.sin(x / 9) * np.cos(y / 13)


def test_the_height_that_is_told_is_that_which_is_drawn(device):
    terrain, camera = open_map({(32, 32): adt(height=lambda x, y: hills(x, y) - 100)}), over_chunk(20)
    drawn(device, terrain, camera)
    near, far = camera.depth_range
    steps = (np.arange(0, 64, 5) + 0.5) * CHUNK / 64
    told = [[terrain.height(-CHUNK - south, -4 * CHUNK - east) for east in steps] for south in steps]
    assert 50 - near - device.read_depth()[::5, ::5] * (far - near) == pytest.approx(np.array(told), abs=0.02)
    assert terrain.height(-CELL, -2 * CELL) == pytest.approx(hills(-CELL, -2 * CELL) - 100, abs=1e-4)
    assert terrain.height(1, 1) is None


def test_far_from_the_origin_nothing_cracks():
    indices = [(0, 0), (1, 0), (0, 1), (1, 1)]
    terrain, (x, y) = open_map({index: adt(index, height=hills) for index in indices}), corner((1, 1))
    with gx.Device.offscreen((256, 256)) as device:
        for step in range(6):
            eye = x + 0.31 * step, y - 0.17 * step, hills(x, y) + 2 + step**3
            camera = gx.Camera(eye, (x, y, hills(x, y)), up=(1, 0.3, 0), fov=60, near=0.1, far=1000)
            assert (drawn(device, terrain, camera) == 100).all()


def test_far_from_the_origin_nothing_jitters(device):
    """The camera creeps by a fifth of float32's step there, and sees just what it does at the origin."""
    fine = {"Tileset/0.blp": bgra_blp(RANDOM.integers(0, 256, (256, 256, 4), np.uint8))}
    terrains = {index: open_map({index: adt(index)}, fine) for index in ((0, 0), (32, 32))}
    for step in range(5):
        pictures = []
        for index, terrain in terrains.items():
            x, y = np.subtract(corner(index), (10 + 0.0004 * step, 10))
            camera = gx.Camera((x, y, 0.05), (x + 0.03, y + 0.02, 0), near=0.01, far=100)
            gx.draw_scene(device, terrain.scene(camera, lights=None, **PLAIN))
            pictures.append(device.read())
        assert_close(*pictures, ROUNDING)


def test_a_probe_ends_at_the_pixel(shared_device):
    terrain = open_map({(32, 32): adt(ground=Ground(layers(WEIGHTS)), textures=NAMES, height=hills)}, FILES)
    assert_probes_match(terrain.scene(size=(32, 32), **PLAIN))


def test_neighbouring_chunks_are_welded_where_their_edges_differ_by_rounding():
    rng = np.random.default_rng(0)
    terrain = open_map({(32, 32): adt(height=lambda x, y: rng.uniform(0, 0.008, np.shape(x)))})
    for along in -CELL * np.arange(1, 8):
        sides = -CHUNK + 1e-4, -CHUNK - 1e-4
        assert np.ptp([terrain.height(along, each) for each in sides]) < 1e-5
        assert np.ptp([terrain.height(each, along) for each in sides]) < 1e-5
