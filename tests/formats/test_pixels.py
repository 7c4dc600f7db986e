import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from renderer.errors import GxError
from renderer.formats.dxt import encode_dxt
from renderer.formats.pixels import decode, look_up
from renderer.gx.texture import EGxTexFormat as Format
from tests.support.blp_files import colour_block, noise, solid_block

RED, BLUE, WHITE = 0xF800, 0x001F, 0xFFFF
FORMATS = [format for format in Format if format is not Format.Unknown]
DXT = [Format.Dxt1, Format.Dxt3, Format.Dxt5]


@pytest.mark.parametrize(
    ("format", "data", "expected"),
    [
        (Format.Abgr8888, b"\1\2\3\4", [1, 2, 3, 4]),
        (Format.Argb8888, b"\1\2\3\4", [3, 2, 1, 4]),
        (Format.Argb4444, struct.pack("<H", 0x8F31), [255, 51, 17, 136]),
        (Format.Argb1555, struct.pack("<H", 0b1_11111_10000_00011), [255, 132, 25, 255]),
        (Format.Argb1555, struct.pack("<H", 0b0_00000_00001_11111), [0, 8, 255, 0]),
        (Format.Rgb565, struct.pack("<H", 0b00011_100000_11111), [25, 130, 255, 255]),
    ],
)
def test_colour_formats(format, data, expected):
    pixels = decode(format, 1, 1, data)
    assert pixels.dtype == np.uint8
    assert pixels.tolist() == [[expected]]
    assert decode(format, 1, 1, data, opaque=True).tolist() == [[[*expected[:3], 255]]]


@pytest.mark.parametrize(
    ("format", "data", "expected"),
    [
        (Format.Uv88, struct.pack("<2b", 127, -64), [1, -64 / 127, 0, 1]),
        (Format.Uv88, struct.pack("<2b", -128, 0), [-1, 0, 0, 1]),
        (Format.Gr1616F, struct.pack("<2e", 0.25, -300), [0.25, -300, 0, 1]),
        (Format.R32F, struct.pack("<f", 1e10), [1e10, 0, 0, 1]),
        (Format.D24X8, struct.pack("<I", 0x555555FF), [1 / 3, 1 / 3, 1 / 3, 1]),
        (Format.D24X8, struct.pack("<I", 0xFFFFFF00), [1, 1, 1, 1]),
    ],
)
def test_float_formats(format, data, expected):
    pixels = decode(format, 1, 1, data)
    assert pixels.dtype == np.float32
    assert pixels[0, 0].tolist() == pytest.approx(expected, rel=1e-7)


def test_first_row_is_the_top():
    assert decode(Format.Argb8888, 2, 3, bytes(range(24)))[..., 3].tolist() == [[3, 7], [11, 15], [19, 23]]


def test_dxt1_has_four_colours_when_the_larger_word_is_first():
    row = decode(Format.Dxt1, 4, 4, colour_block(RED, BLUE, [0, 1, 2, 3] * 4))[0]
    assert row.tolist() == [[255, 0, 0, 255], [0, 0, 255, 255], [170, 0, 85, 255], [85, 0, 170, 255]]


@pytest.mark.parametrize(("opaque", "alpha"), [(False, 0), (True, 255)])
def test_dxt1_otherwise_has_three_and_a_hole(opaque, alpha):
    row = decode(Format.Dxt1, 4, 4, colour_block(BLUE, RED, [0, 1, 2, 3] * 4), opaque=opaque)[0]
    assert row.tolist() == [[0, 0, 255, 255], [255, 0, 0, 255], [127, 0, 127, 255], [0, 0, 0, alpha]]


@pytest.mark.parametrize("format", [Format.Dxt3, Format.Dxt5])
def test_the_three_colour_rule_is_for_dxt1_alone(format):
    pixels = decode(format, 4, 4, b"\xff" * 8 + colour_block(BLUE, RED, [3] * 16))
    assert (pixels == [170, 0, 85, 255]).all()


def test_dxt3_alpha_is_low_nibble_first():
    pixels = decode(Format.Dxt3, 4, 4, bytes.fromhex("1032547698badcfe") + solid_block(1, WHITE))
    assert pixels.reshape(16, 4).tolist() == [[255, 255, 255, 17 * n] for n in range(16)]


@pytest.mark.parametrize(
    "expected", [[210, 70, 190, 170, 150, 130, 110, 90], [50, 200, 80, 110, 140, 170, 0, 255]]
)
def test_both_dxt5_alpha_ramps(expected):
    indexes = sum(n % 8 << 3 * n for n in range(16)).to_bytes(6, "little")
    pixels = decode(Format.Dxt5, 4, 4, bytes(expected[:2]) + indexes + solid_block(1, WHITE))
    assert pixels[..., 3].ravel().tolist() == expected * 2


def test_part_blocks_are_cut_off():
    pixels = decode(Format.Dxt1, 5, 6, b"".join(solid_block(1, word) for word in (RED, BLUE, BLUE, RED)))
    assert pixels[..., 0].tolist() == [[255] * 4 + [0]] * 4 + [[0] * 4 + [255]] * 2


@given(st.sampled_from(FORMATS), st.integers(1, 9), st.integers(1, 9), st.randoms())
def test_any_bytes_give_a_fresh_writable_array(format, width, height, random):
    data = random.randbytes(format.byte_size(width, height))
    first, second = decode(format, width, height, data), decode(format, width, height, data)
    assert first.shape == (height, width, 4)
    assert first.flags.writeable and first.flags.c_contiguous
    assert not np.shares_memory(first, second)
    np.testing.assert_array_equal(first, second)


def test_wrong_length_and_unknown_format_are_refused():
    with pytest.raises(GxError, match="5x4 pixels of Dxt1 are 16 bytes, not 8"):
        decode(Format.Dxt1, 5, 4, bytes(8))
    with pytest.raises(GxError, match="GxTex_Unknown"):
        decode(Format.Unknown, 1, 1, b"")


def test_look_up_across_its_steps():
    colours, indexes = noise(256, 1)[0], noise(100, 101).ravel()
    assert np.array_equal(look_up(colours.view(np.uint32).ravel(), indexes), colours[indexes])


@pytest.mark.parametrize("format", DXT)
@pytest.mark.parametrize("turned", [False, True])
def test_encoding_keeps_a_gradient(format, turned):
    x = np.arange(30)
    pixels = (
        np.stack([x * 8, 255 - x * 8, x * 0 + 90, 15 + x * 8], axis=1)[None].repeat(2, 0).astype(np.uint8)
    )
    pixels = pixels.swapaxes(0, 1) if turned else pixels
    expected = pixels.astype(int)
    if format is Format.Dxt1:
        expected[..., 3] = 255
        expected[pixels[..., 3] < 128] = 0
    decoded = decode(format, pixels.shape[1], pixels.shape[0], encode_dxt(format, [pixels])[0])
    assert np.abs(decoded - expected).max() <= 8
