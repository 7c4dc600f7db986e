import struct
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from renderer.errors import GxError, GxWarning
from renderer.formats.blp import read_blp, read_header
from renderer.formats.pixels import decode
from renderer.gx.texture import EGxTexFormat as Format
from tests.support import blp_files as build
from tests.support.blp_files import with_entry
from tests.support.environment import real_files

RED, GREEN, BLUE, WHITE = 0xF800, 0x07E0, 0x001F, 0xFFFF
CHAIN = build.solid_dxt_blp(5, 16, 16, [RED, GREEN, BLUE, WHITE, RED])
SAMPLES = build.samples()


def levels(data):
    format, width, height, stored, opaque = read_blp(data)
    sizes = build.sizes_of_levels(width, height, len(stored))
    return [decode(format, *size, level, opaque=opaque) for size, level in zip(sizes, stored, strict=True)]


def corners(data):
    return [level[-1, -1].tolist() for level in levels(data)]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("depth", "stored", "alphas"),
    [
        (0, [], [255] * 9),
        (1, [1, 0, 0, 1, 1, 0, 0, 0, 1], [255, 0, 0, 255, 255, 0, 0, 0, 255]),
        (4, [0, 1, 2, 3, 8, 9, 13, 14, 15], [0, 17, 34, 51, 136, 153, 221, 238, 255]),
        (8, [0, 1, 2, 3, 4, 99, 128, 254, 255], [0, 1, 2, 3, 4, 99, 128, 254, 255]),
    ],
)
def test_palette(version, depth, stored, alphas):
    indexes = [0, 1, 2, 30, 40, 50, 200, 254, 255]
    chain = [build.palette_level(indexes, stored, depth), build.palette_level([9], stored[-1:], depth)]
    data = build.palette_blp(3, 3, chain, alpha_depth=depth, version=version)
    large, small = levels(data)
    assert read_blp(data).format is Format.Abgr8888
    assert large[..., :3].reshape(9, 3).tolist() == [list(build.palette_colour(n)) for n in indexes]
    assert large[..., 3].ravel().tolist() == alphas
    assert small.tolist() == [[[9, 246, 63, 255]]]


@pytest.mark.parametrize(
    ("declared", "plane", "alpha"), [(136, b"\x40", 64), (9, b"\x40", 64), (9, b"", 255), (8, b"", 255)]
)
def test_odd_alpha_depths(declared, plane, alpha):
    assert corners(build.palette_blp(1, 1, [b"\1" + plane], alpha_depth=declared)) == [[1, 254, 7, alpha]]


@pytest.mark.parametrize(("dxt", "format", "alpha"), [(1, "Dxt1", 255), (3, "Dxt3", 85), (5, "Dxt5", 85)])
@pytest.mark.parametrize("preamble", [b"", bytes(1024)], ids=["no palette", "palette"])
def test_dxt_stays_compressed(dxt, format, alpha, preamble):
    data = build.solid_dxt_blp(dxt, 6, 5, [WHITE, RED, BLUE], 85, preamble=preamble)
    assert read_blp(data).format.name == format
    assert corners(data) == [[255, 255, 255, alpha], [255, 0, 0, alpha], [0, 0, 255, alpha]]


@pytest.mark.parametrize(("depth", "alpha"), [(0, 255), (1, 0)])
def test_dxt1_with_alpha_depth_0_is_opaque(depth, alpha):
    data = build.dxt_blp(1, 4, 4, [build.colour_block(0, RED, [3] * 16)], alpha_depth=depth)
    assert corners(data) == [[0, 0, 0, alpha]]


@pytest.mark.parametrize(("encoding", "depth"), [(3, 8), (4, 8), (3, 136)])
def test_bgra(encoding, depth):
    pictures = build.noise(3, 2), build.noise(1, 1)
    data = build.bgra_blp(*pictures, encoding=encoding, alpha_depth=depth)
    assert read_blp(data).format is Format.Argb8888
    assert [level.tolist() for level in levels(data)] == [picture.tolist() for picture in pictures]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("depth", "alpha"), [(8, 60), (9, 60), (0, 255)])
def test_jpeg(version, depth, alpha):
    streams = [build.jpeg_stream((16, 9), (200, 100, 20, 60)), build.jpeg_stream((8, 4), (5, 50, 250, 60))]
    data = build.jpeg_blp(16, 9, streams, version=version, alpha_depth=depth)
    assert corners(data) == [[200, 100, 20, alpha], [5, 50, 250, alpha]]


def test_jpeg_with_three_channels_or_larger_than_its_level():
    (level,) = levels(build.jpeg_blp(3, 2, [build.jpeg_stream((8, 8), (200, 100, 20))], shared=0))
    assert level.shape == (2, 3, 4)
    assert np.abs(level - np.array([200, 100, 20, 255])).max() <= 1


def test_damaged_small_jpeg_ends_the_chain():
    good = build.jpeg_stream((8, 8), (1, 2, 3, 4))
    assert corners(build.jpeg_blp(8, 8, [good, good[:20] + b"junk" * 9])) == [[1, 2, 3, 4]]


@pytest.mark.parametrize("flag", [0, 1, 2, 5, 17])
@pytest.mark.parametrize("words", [[RED], [RED, BLUE], [RED] * 4])
def test_the_table_says_how_many_levels_there_are(flag, words):
    assert len(levels(build.solid_dxt_blp(1, 8, 8, words, flag=flag))) == len(words)


@pytest.mark.parametrize(
    ("level", "entry", "count"),
    [
        (2, {"size": 4294963340}, 5),
        (2, {"size": 256}, 5),
        (0, {"size": 0}, 5),
        (5, {"offset": 200, "size": 16}, 5),
        (4, {"offset": len(CHAIN), "size": 4294963340}, 4),
        (3, {"offset": 0, "size": 256}, 3),
        (3, {"size": 0}, 3),
        (2, {"offset": 2**32 - 1}, 2),
        (1, {"offset": 1172, "size": 256}, 1),
        (1, {"size": 16}, 1),
    ],
)
def test_odd_table_entries_keep_the_sound_levels(level, entry, count):
    expected = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255] * 4, [255, 0, 0, 255]]
    assert corners(with_entry(CHAIN, level, **entry)) == expected[:count]


@pytest.mark.parametrize("data", SAMPLES, ids=range(len(SAMPLES)))
def test_a_cut_after_level_0_never_costs_the_picture(data):
    header, whole = read_header(data), read_blp(data)
    for length in range(header.offsets[0] + header.sizes[0], len(data), 7):
        assert read_blp(data[:length]).levels[0] == whole.levels[0]


@pytest.mark.parametrize(("dxt", "alpha"), [(1, 255), (3, 85), (5, 85)])
@pytest.mark.parametrize("size", [(64, 4), (4, 64)])
def test_levels_stored_too_short_are_made_from_the_one_above(dxt, alpha, size):
    red, blue = build.solid_block(dxt, RED, alpha), build.solid_block(dxt, BLUE, alpha)
    chain = levels(build.dxt_blp(dxt, *size, [red * 8 + blue * 8, red, red, red, red]))
    assert len(chain) == 5
    for level in chain[1:4]:
        first, second = np.split(level, 2, axis=int(size[0] > size[1]))
        assert (first == [255, 0, 0, alpha]).all()
        assert (second == [0, 0, 255, alpha]).all()


def test_a_thin_first_level_stored_too_short_opens_with_a_warning():
    with pytest.warns(GxWarning, match="only part of the picture"):
        (level,) = levels(build.dxt_blp(1, 32, 2, [build.solid_block(1, RED)]))
    assert level.shape == (2, 32, 4)
    assert (level == [255, 0, 0, 255]).all()


def claiming_to_be(side):
    stream = build.jpeg_stream((8, 8), (1, 2, 3, 4))
    return stream.replace(b"\x08\0\x08\0\x08\x04", struct.pack(">BHHB", 8, side, side, 4))


REFUSED = {
    "only BLP1 and BLP2": b"BLP0" + bytes(200),
    "header is 148 bytes, the file 100": CHAIN[:100],
    "need 256 bytes; 28 are there": CHAIN[:1200],
    "need 128 bytes; 64 are there": build.noisy_palette_blp(8, 8)[: 1172 + 64],
    "start at byte 4000000000": with_entry(CHAIN, 0, offset=4_000_000_000),
    "start at byte 0": with_entry(CHAIN, 0, offset=0),
    "2147483648x4; a side must be 1 to 16384": build.dxt_blp(1, 2**31, 4, [bytes(8)]),
    "4x0; a side": build.dxt_blp(1, 4, 0, [bytes(8)]),
    "need 1073741824 bytes": build.blp(16384, 16384, [bytes(64)], encoding=3),
    "need 536870912 bytes": build.palette_blp(16384, 16384, [bytes(64)]),
    "cannot hold 16384x16384": build.jpeg_blp(16384, 16384, [claiming_to_be(16384)]),
    "it is 8x8, and the header says 9000x9000": build.jpeg_blp(9000, 9000, [claiming_to_be(8)]),
    "JPEG inside is damaged": build.jpeg_blp(8, 8, [claiming_to_be(8)[:-30]]),
    "BLP2 has no encoding 9": build.blp(4, 4, [bytes(64)], encoding=9),
    "BLP1 has no encoding 2": build.blp(4, 4, [bytes(64)], encoding=2, version=1),
    "pixel format 11": build.blp(4, 4, [bytes(16)], encoding=2, pixel_format=11),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refused_with_the_cause_and_before_allocating(cause):
    tracemalloc.start()
    try:
        with pytest.raises(GxError, match=cause):
            read_blp(REFUSED[cause])
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_the_longest_side_opens():
    assert corners(build.solid_dxt_blp(1, 16384, 4, [BLUE])) == [[0, 0, 255, 255]]


@settings(max_examples=400)
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(4, 40) | st.integers(0, 2000), st.integers(0, 255)), max_size=5),
    st.none() | st.integers(0, 1500),
)
def test_damage_gives_a_whole_picture_or_a_gxerror(data, changes, length):
    damaged = bytearray(data)
    for place, value in changes:
        damaged[place % len(data)] = value
    try:
        with warnings.catch_warnings(action="ignore", category=GxWarning):
            picture = read_blp(bytes(damaged[:length]))
    except GxError:
        assert changes or length is not None
        return
    sizes = build.sizes_of_levels(picture.width, picture.height)
    assert 1 <= len(picture.levels) <= len(sizes)
    for level, size in zip(picture.levels, sizes, strict=False):
        assert len(level) == picture.format.byte_size(*size)


def test_damage_to_any_byte_of_a_jpeg_gives_a_picture_or_a_gxerror():
    data = build.jpeg_blp(8, 8, [build.jpeg_stream((8, 8), (1, 2, 3, 4))])
    refused = 0
    for place in range(160, len(data)):
        for value in (b"\0", b"\2", b"\xff"):
            try:
                assert len(read_blp(data[:place] + value + data[place + 1 :]).levels[0]) == 256
            except GxError:
                refused += 1
    assert refused


def test_real_files_have_their_known_size_and_mean():
    files = real_files(".blp")
    assert files
    for path, expected in files.items():
        pixels = levels(path.read_bytes())[0]
        _, _, _, size, *mean = expected.split()
        assert size == f"{pixels.shape[1]}x{pixels.shape[0]}", path
        if mean:
            known = [float(value) for value in mean[0].removeprefix("mean=").split(",")]
            assert pixels.mean(axis=(0, 1)).tolist() == pytest.approx(known, abs=0.75), path


def test_war3net_files_match_their_pngs():
    files = [path for path in real_files(".blp") if "War3Net" in path.parts]
    assert files
    for path in files:
        png = path.with_name("color.png") if path.name.startswith("color") else path.with_suffix(".png")
        with Image.open(png) as image:
            expected = np.asarray(image.convert("RGBA"), int)
        assert np.abs(levels(path.read_bytes())[0] - expected).max() <= 2, path


def test_real_short_levels_look_like_the_level_above():
    checked = 0
    for path in real_files(".blp"):
        data = path.read_bytes()
        header, picture = read_header(data), read_blp(data)
        for n in range(1, len(picture.levels)):
            if header.encoding == "DXT" and header.sizes[n] < len(picture.levels[n]):
                above, level = (level.mean(axis=(0, 1)) for level in levels(data)[n - 1 : n + 1])
                assert np.abs(level - above).max() < 6, (path, n)
                checked += 1
    assert checked
