"""Each format and target, sampled on the device and compared with values worked out here."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from tests.support.drawing import assert_close, nearest, noise, place, quad, shown, solid
from tests.support.environment import missing, real_files

RED, BLUE = 0xF800, 0x001F
ROWS_0123 = bytes([0x00, 0x55, 0xAA, 0xFF])  # colour index n in row n
RED_TO_BLUE = [(255, 0, 0), (0, 0, 255), (170, 0, 85), (85, 0, 170)]
ALPHA_ROWS_0127 = int("".join(f"{index:03b}" * 4 for index in (7, 2, 1, 0)), 2).to_bytes(6, "little")

# A format's bytes for a 1x1 picture, and the texel.
TEXELS = {
    "Abgr8888": (bytes([10, 20, 30, 40]), (10, 20, 30, 40)),
    "Argb8888": (bytes([10, 20, 30, 40]), (30, 20, 10, 40)),
    "Argb4444": (struct.pack("<H", 0x1F83), (255, 136, 51, 17)),
    "Argb1555": (struct.pack("<H", 0b0_11111_10000_00001), (255, 132, 8, 0)),
    "Rgb565": (struct.pack("<H", 0b11111_100000_00001), (255, 130, 8, 255)),
    "Uv88": (struct.pack("<bb", 127, 51), (255, 102, 0, 255)),
    "Gr1616F": (struct.pack("<ee", 0.25, 0.75), (64, 191, 0, 255)),
    "R32F": (struct.pack("<f", 0.2), (51, 0, 0, 255)),
    "D24X8": (struct.pack("<I", 0x666666FF), (102, 102, 102, 255)),
}
# Format, opaque, one block, and its four rows.
BLOCKS = [
    ("Dxt1", False, struct.pack("<HH", RED, BLUE), [(*rgb, 255) for rgb in RED_TO_BLUE]),
    (
        "Dxt1",
        False,
        struct.pack("<HH", BLUE, RED),
        [(0, 0, 255, 255), (255, 0, 0, 255), (127, 0, 127, 255), (0,) * 4],
    ),
    (
        "Dxt1",
        True,
        struct.pack("<HH", BLUE, RED),
        [(0, 0, 255, 255), (255, 0, 0, 255), (127, 0, 127, 255), (0, 0, 0, 255)],
    ),
    (
        "Dxt3",
        False,
        struct.pack("<6H", 0x0000, 0x5555, 0xAAAA, 0xFFFF, RED, BLUE),
        [(*rgb, alpha) for rgb, alpha in zip(RED_TO_BLUE, (0, 85, 170, 255), strict=True)],
    ),
    (  # the smaller colour first must not bring in DXT1's black
        "Dxt5",
        False,
        bytes([210, 70]) + ALPHA_ROWS_0127 + struct.pack("<HH", BLUE, RED),
        [(*rgb[::-1], alpha) for rgb, alpha in zip(RED_TO_BLUE, (210, 70, 190, 90), strict=True)],
    ),
]


def sampled(device, texture, **options):
    return shown(device, (quad(), gx.Material(stages=[nearest(texture, **options)])))


def enlarged(pixels):
    return np.repeat(np.repeat(pixels, 64 // pixels.shape[0], 0), 64 // pixels.shape[1], 1)


def at(*coordinates):
    """A texture matrix that sends every vertex to one point."""
    return place(*coordinates, scale=0)


@pytest.fixture(params=["decoded", "compressed"])
def dxt_path(request, device, monkeypatch):
    """A function that asserts that a texture took the path."""
    compressed = request.param == "compressed"
    with device._bound() as resources:
        if compressed and "GL_EXT_texture_compression_s3tc" not in resources.context.extensions:
            missing("a driver with DXT")
        monkeypatch.setattr(resources.context, "keeps_dxt", compressed)

    def assert_taken(texture):
        with device._bound() as resources:
            gl = resources.context.gl
            resources.state.edit(resources.texture(texture))
            assert gl.integer(gl.GetTexLevelParameteriv, gx.GL.TEXTURE_2D, 0, 0x86A1) == compressed

    return assert_taken


@pytest.mark.parametrize("format", TEXELS)
def test_format(device, format):
    data, expected = TEXELS[format]
    texture = gx.Texture(format, (3, 3), data * 9)  # rows that are no multiple of four bytes
    assert_close(sampled(device, texture), np.array(expected), 1)
    pixels = texture.to_array()
    assert_close(pixels * (1 if pixels.dtype == np.uint8 else 255), np.array(expected), 1)


def test_uv88_is_signed(device):
    texture = gx.Texture("Uv88", (1, 1), struct.pack("<bb", -32, 32))
    material = gx.Material(stages=[nearest(texture, "Add")], color=(0.5, 0.5, 0.5))
    assert_close(shown(device, (quad(), material)), np.array((63, 192, 128, 255)), 1)


@pytest.mark.parametrize(("format", "opaque", "block", "rows"), BLOCKS)
def test_dxt(device, dxt_path, format, opaque, block, rows):
    texture = gx.Texture(format, (4, 4), block + ROWS_0123, opaque=opaque)
    assert_close(sampled(device, texture), enlarged(np.array(rows)[:, None]), 1)
    assert_close(texture.to_array(), np.array(rows)[:, None], 1)
    dxt_path(texture)


@pytest.mark.parametrize("format", ["Dxt1", "Dxt3", "Dxt5"])
def test_dxt_paths_agree_on_any_blocks_in_every_level(device, dxt_path, format):
    rng, format = np.random.default_rng(3), gx.EGxTexFormat.of(format)
    texture = gx.Texture(format, (64, 64), [rng.bytes(format.byte_size(64 >> n, 64 >> n)) for n in range(7)])
    texture.update(rng.bytes(format.byte_size(8, 4)), 4, 12, level=1, size=(8, 4))
    material = gx.Material(stages=[gx.Stage(texture, filter="NearestMipNearest")])
    for level in range(7):
        device.viewport = 0, 0, 64 >> level, 64 >> level
        assert_close(shown(device, (quad(), material))[: 64 >> level, : 64 >> level], texture.to_array(level))
        texture.update(rng.bytes(format.byte_size(1, 1)), level=6, size=(1, 1))
    dxt_path(texture)


def test_software_rasterisers_get_decoded_dxt(device):
    assert device.info["dxt"] == "decoded on the CPU" or not device.info["software"]


def test_real_files_look_on_the_device_as_they_decode(dxt_path, device):
    for path in list(real_files(".blp"))[::4]:
        texture = gx.Texture.open(path)
        corner = texture.to_array()[:64, :64]
        window = place(scale=(64 / texture.width, 64 / texture.height, 1))
        assert_close(sampled(device, texture, matrix=window)[: len(corner), : corner.shape[1]], corner)


@pytest.mark.parametrize("target", ["GxTex_2d", "NonPow2"])
def test_v_zero_is_the_top_row(device, target):
    pixels = noise(np.random.default_rng(1), 2, 4)
    assert np.array_equal(sampled(device, gx.Texture.from_array(pixels, target=target)), enlarged(pixels))


def test_rectangle_takes_texels(device):
    pixels = noise(np.random.default_rng(1), 3, 5)
    texture = gx.Texture.from_array(pixels, target="Rectangle")
    assert (sampled(device, texture, matrix=at(4.5, 1.5)) == pixels[1, 4]).all()


def test_cube_faces(device):
    pixels = noise(np.random.default_rng(1), 6, 2, 2)
    cube = gx.Texture.from_array(pixels, target="CubeMap")
    # Towards each face's top right texel, by OpenGL's table of cube map axes.
    directions = [(2, 1, -1), (-2, 1, 1), (1, 2, -1), (1, -2, 1), (1, 1, 2), (-1, 1, -2)]
    for face, direction in enumerate(directions):
        assert (sampled(device, cube, matrix=at(*direction)) == pixels[face, 0, 1]).all()


def test_volume_wraps_on_each_axis(device):
    pixels = noise(np.random.default_rng(1), 4, 2, 3)
    volume = gx.Texture.from_array(pixels, target="Volume")
    assert (sampled(device, volume, matrix=at(1.5, 1.2, 1.3), wrap=(1, 0, 1)) == pixels[1, 1, 1]).all()
    assert (sampled(device, volume, matrix=at(1.5, 1.2, 1.3), wrap=(0, 1, 0)) == pixels[3, 0, 2]).all()
    volume.update(solid(9, 8, 7, 6).to_array(), 2, 0, layer=3)
    assert (sampled(device, volume, matrix=at(0.9, 0.1, 0.9)) == (9, 8, 7, 6)).all()


@pytest.mark.parametrize("format", ["Abgr8888", "Dxt1"])
def test_mips_are_generated_when_a_filter_first_wants_them(device, dxt_path, format):
    stripes = {"Abgr8888": bytes([255] * 16 + [0, 0, 0, 255] * 12), "Dxt1": b"\xff\xff\0\0\0\x55\x55\x55"}
    texture = gx.Texture(format, (4, 4), stripes[format])
    far = {"wrap": True, "matrix": place(0.1, 0.1, scale=64)}
    assert sampled(device, texture, **far).max() == 255
    blurred = shown(
        device, (quad(), gx.Material(stages=[gx.Stage(texture, filter="LinearMipLinear", **far)]))
    )
    assert_close(blurred, np.array((64, 64, 64, 255)), 1)


def test_anisotropic_keeps_what_trilinear_blurs(device):
    stripes = gx.Texture.from_array(np.tile(np.repeat([0, 255] * 4, 8)[None, :, None], (64, 1, 4)))

    def contrast(filter):
        stage = gx.Stage(stripes, filter=filter, wrap=True, matrix=place(scale=(1, 16, 1)))
        return np.ptp(shown(device, (quad(), gx.Material(stages=[stage])))[..., 0])

    assert contrast("LinearMipLinear") < 10
    assert contrast("Anisotropic") > 150


@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.integers(1, 8), st.booleans()), max_size=80)
)
def test_updates_reach_the_device(shared_device, edits):
    rng = np.random.default_rng(len(edits))
    expected = noise(rng, 8, 8)
    texture = gx.Texture.from_array(expected)
    for x, y, side, look in [*edits, (0, 0, 1, True)]:
        patch = expected[y : y + side, x : x + side]
        patch[:] = noise(rng, *patch.shape[:2])
        texture.update(patch, x, y)
        if look:
            assert np.array_equal(sampled(shared_device, texture), enlarged(expected))


def test_more_updates_than_are_remembered(device):
    texture = solid(0, 0, 0, 0, side=16)
    sampled(device, texture)
    for y, x in np.ndindex(16, 16):
        texture.update(np.full((1, 1, 4), 200, np.uint8), x, y)
    assert (sampled(device, texture) == 200).all()


def test_an_update_leaves_no_stale_mip(device, dxt_path):
    texture = gx.Texture("Dxt1", (4, 4), [struct.pack("<HHI", RED, RED, 0)] * 3)
    material = gx.Material(stages=[gx.Stage(texture, wrap=True, matrix=place(scale=64))])
    assert (shown(device, (quad(), material)) == (255, 0, 0, 255)).all()
    texture.update(np.full((2, 4, 4), (0, 255, 0, 255)))
    assert_close(shown(device, (quad(), material)), np.array((128, 128, 0, 255)), 1)


@pytest.mark.parametrize("samples", [0, 4])
@pytest.mark.parametrize("target", ["2d", "Rectangle"])
def test_a_texture_that_was_drawn_into_is_the_right_way_up(device, samples, target):
    pixels = noise(np.random.default_rng(1), 4, 8)
    canvas = gx.Texture("Abgr8888", (8, 4), target=target)
    assert not sampled(device, canvas).any()
    device.viewport = device.scissor = 1, 1, 2, 2
    with device.render_to(canvas, samples=samples):
        assert device.size == (8, 4)
        assert np.array_equal(sampled(device, gx.Texture.from_array(pixels)), pixels)
    assert device.viewport == device.scissor == (1, 1, 2, 2)
    device.viewport = device.scissor = None
    matrix = place(scale=(8, 4, 1)) if target == "Rectangle" else None
    assert np.array_equal(sampled(device, canvas, matrix=matrix), enlarged(pixels))


@pytest.mark.parametrize(("format", "expected"), [("R32F", (159, 0, 0, 255)), ("Gr1616F", (159, 80, 0, 255))])
def test_a_float_texture_holds_more_than_one(device, format, expected):
    canvas = gx.Texture(format, (4, 4))
    with device.render_to(canvas):
        held = shown(device, *[(quad(), gx.Material("NoAlphaAdd", color=(0.5, 0.25, 0)))] * 5)
    assert held[0, 0, 0] == 2.5
    quarter = gx.Material(stages=[nearest(canvas)], color=(0.25, 0.25, 0.25))
    assert_close(shown(device, (quad(), quarter)), np.array(expected), 1)


def test_a_depth_texture_takes_the_depth(device):
    canvas = gx.Texture("D24X8", (2, 2))
    with device.render_to(canvas):
        shown(device, (quad(), gx.Material(), place(-1, 1, -0.6)))
    assert_close(sampled(device, canvas)[..., 1], enlarged(np.array([[51, 255], [255, 255]])), 1)


def test_a_draw_can_sample_the_texture_that_it_draws_into(device):
    canvas = gx.Texture("Abgr8888", (64, 64))
    device.clear((0.8, 0.4, 0.2, 1))
    device.capture(canvas)
    with device.render_to(canvas):
        shown(device, (quad(), gx.Material(stages=[nearest(canvas)], color=(0.5, 0.5, 0.5))))
    assert_close(sampled(device, canvas), np.array((102, 51, 26, 255)), 1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gx.Texture("Unknown", (1, 1), b""), "GxTex_Unknown has no pixel layout"),
        (
            lambda: gx.Texture("R32F", (1, 1), bytes(4), target="Internal"),
            "GxTex_Internal has no OpenGL target",
        ),
        (lambda: gx.Texture("Dxt5", (5, 5), bytes(16)), "take 64 bytes, not 16"),
        (lambda: gx.Texture("R32F", (2**31, 1), b""), "from 1 to 16384"),
        (lambda: gx.Texture("R32F", (1, 1), [bytes(4)] * 2), "has at most 1"),
        (lambda: gx.Texture("R32F", (2, 1), bytes(48), target="CubeMap"), "must be square"),
        (lambda: gx.Texture("D24X8", (1, 1, 1), bytes(4), target="Volume"), "no depth volumes"),
        (lambda: gx.Texture("Dxt1", (4, 4)), "one of Abgr8888"),
        (lambda: gx.Texture("R32F", (4, 4)).to_array(), "on the device"),
        (lambda: gx.Texture.from_array(np.zeros((4, 4, 2))), "height, width, 3 or 4"),
        (lambda: gx.Texture.from_array(np.zeros((0, 4, 4))), "from 1 to 16384"),
        (lambda: solid(0, 0, 0, 0).to_array(1), "level must be a whole number from 0 to 0"),
        (lambda: solid(0, 0, 0, 0).update(np.zeros((1, 1, 4)), 1), "ends at x = 2"),
        (lambda: gx.Texture("Dxt1", (8, 4), bytes(16)).update(bytes(8), 2, size=(4, 4)), "whole blocks"),
        (lambda: gx.Texture("R32F", (1, 1), bytes(4)).update(np.zeros((1, 1, 4))), "its own bytes"),
        (lambda: gx.Stage(gx.Texture("R32F", (1, 1), target="Rectangle"), wrap=True), "cannot wrap"),
    ],
)
def test_bad_input_says_what_would_be_right(make, message):
    with pytest.raises(gx.GxError, match=message):
        make()
