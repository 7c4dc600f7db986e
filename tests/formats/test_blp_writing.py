"""Writing BLP. Pillow's plugin and `struct` read the files, so that our reader is not the only judge."""

import io
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import renderer as gx
from renderer.formats.blp import read_blp
from renderer.formats.blp_writing import ENCODINGS, is_own_blp, write_blp
from renderer.formats.picture import Picture
from tests.support import blp_files
from tests.support.environment import real_files

GREEN = (60, 200, 90)


def painting(width=64, height=32, alpha=255):
    y, x = np.mgrid[:height, :width]
    channels = 128 + 100 * np.sin(x / 9), 128 + 100 * np.cos((x + y) / 11), 40 + 150 * y / height
    return np.dstack([*channels, np.broadcast_to(alpha, x.shape)]).astype(np.uint8)


def distance(side=64):
    return np.hypot(*np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j])


def sprite(alpha, hidden=(0, 0, 0)):
    """Green where it shows."""
    return np.dstack([np.where(alpha[..., None] > 0, GREEN, hidden), alpha]).astype(np.uint8)


def written(pixels, encoding=None, **options):
    return write_blp(Picture.of(pixels), encoding, **options)


def levels_of(data):
    picture = read_blp(data)
    return [picture.pixels(level) for level in range(len(picture.levels))]


def psnr(first, second):
    return 10 * np.log10(255**2 / max(np.square(first.astype(float) - second).mean(), 1e-6))


RAMP, STRIPES = np.arange(64) * 4, np.arange(64) // 5 % 2 * 255


@pytest.mark.parametrize(
    ("alpha", "encoding", "fields", "bits"),
    [
        (255, None, (2, 0, 0), 4),
        (STRIPES, None, (2, 1, 0), 4),
        (RAMP, None, (2, 8, 7), 8),
        (RAMP, "dxt3", (2, 8, 1), 8),
        (RAMP, "dxt1", (2, 1, 0), 4),
        (255, "palette", (1, 0, 8), 8),
        (RAMP, "palette", (1, 8, 8), 16),
    ],
)
def test_the_header_and_pillows_reading(alpha, encoding, fields, bits):
    data = written(pixels := painting(alpha=alpha), encoding)
    assert struct.unpack_from("<4sI4B2I", data) == (b"BLP2", 1, *fields, 1, 64, 32)
    least = 4 if fields[0] == 2 else 1
    sizes = [max(64 >> n, least) * max(32 >> n, least) * bits // 8 for n in range(7)]
    ends = (1172 + np.cumsum([0, *sizes])).tolist()
    assert struct.unpack_from("<32I", data, 20) == (*ends[:-1], *[0] * 9, *sizes, *[0] * 9)
    assert len(data) == ends[-1]

    back, shown = np.asarray(Image.open(io.BytesIO(data)).convert("RGBA")), pixels[..., 3] >= 128
    assert psnr(back[shown, :3], pixels[shown, :3]) > 30
    alphas = back[..., 3] if encoding != "palette" else levels_of(data)[0][..., 3]  # Pillow loses those
    assert np.abs(alphas.astype(int) - (shown * 255 if bits == 4 else pixels[..., 3])).max() <= 8


@given(st.integers(0, 2**32), st.sampled_from(ENCODINGS), st.integers(3, 6), st.integers(3, 6))
def test_any_opaque_picture_stays_opaque_and_keeps_its_mean(seed, encoding, across, down):
    random = np.random.default_rng(seed)
    spread = random.choice([1, 3, 60])  # colours that nearly agree can give a block equal ends
    pixels = random.integers(0, 196, 4) + random.integers(0, spread, (2**down, 2**across, 4))
    pixels = pixels.astype(np.uint8) | np.uint8([0, 0, 0, 255])
    data = bytearray(written(pixels, encoding))
    data[9] = data[9] or encoding == "dxt1"  # with an alpha depth of 1, a transparent index would show
    levels = levels_of(bytes(data))
    assert len(levels) == max(across, down) + 1
    for level in levels:
        assert level[..., 3].min() == 255
        assert np.abs(level.mean(axis=(0, 1)) - pixels.mean(axis=(0, 1))).max() < 12


def test_every_flat_grey_is_kept_within_one():
    greys = np.arange(256, dtype=np.uint8).reshape(16, 16).repeat(4, 0).repeat(4, 1)
    pixels = np.dstack([greys, greys, greys, greys | 255])
    assert np.abs(levels_of(written(pixels))[0].astype(int) - pixels).max() <= 1


def test_a_picture_that_was_compressed_before_loses_nearly_nothing():
    once = levels_of(written(painting(128, 128)))[0]
    assert psnr(once, painting(128, 128)) < 45 < 60 < psnr(levels_of(written(once))[0], once)


def test_a_palette_and_bgra_lose_nothing_that_they_can_hold():
    random = np.random.default_rng(0)
    pixels = random.integers(0, 256, (256, 4), np.uint8)[random.integers(0, 256, (64, 64))]
    pixels[..., 3] = random.integers(1, 256, (64, 64))
    assert np.array_equal(levels_of(written(pixels, "palette"))[0], pixels)
    assert np.array_equal(levels_of(written(soft := sprite(np.tile(RAMP, (8, 1))), "bgra"))[0], soft)


def test_a_palette_has_room_for_the_blends_in_its_mips():
    checks = (np.indices((8, 8)).sum(axis=0) % 2 * 255).astype(np.uint8)
    levels = levels_of(written(np.dstack([checks, checks, checks, checks | 255]), "palette"))
    assert np.array_equal(levels[0][..., 0], checks)
    assert np.abs(levels[1].astype(int) - (128, 128, 128, 255)).max() <= 1


NET = (np.indices((64, 64)) % 8 == 0).any(axis=0)


@pytest.mark.parametrize("shown", [NET, distance() < 0.6, np.random.default_rng(0).random((64, 64)) < 0.2])
@pytest.mark.parametrize("encoding", [None, "dxt5", "palette"])
def test_a_cut_out_keeps_its_coverage_and_its_colour(shown, encoding):
    levels = levels_of(written(sprite(shown * 255), encoding))
    assert np.array_equal(levels[0][..., 3], shown * 255)
    for level in levels:
        visible = level[level[..., 3] > 0]
        assert len(visible) == round(shown.mean() * level.size / 4)
        assert np.abs(visible.astype(int) - (*GREEN, 255)).max(initial=0) <= 5


def test_a_net_stays_spread_out_when_its_texels_are_all_alike():
    alpha = levels_of(written(sprite(NET * 255)))[3][..., 3]
    assert alpha[:4].any() and alpha[4:].any()


@pytest.mark.parametrize("hidden", [(0, 0, 0), (255, 255, 255)])
def test_a_soft_edge_has_no_fringe_even_when_filtered(hidden):
    for level in levels_of(written(sprite(((0.7 - distance()) * 900).clip(0, 255), hidden))):
        padded = np.pad(level[..., 3] > 0, 1)
        sampled = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).any(axis=(2, 3))
        assert np.abs(level[sampled, :3].astype(int) - GREEN).max() <= 5


def test_the_painting_under_a_mask_is_kept():
    pixels = painting(alpha=STRIPES // 2)
    first, *_, last = levels_of(written(pixels))
    assert psnr(first[..., :3], pixels[..., :3]) > 33
    assert np.abs(last[0, 0] - pixels.mean(axis=(0, 1))).max() <= 3


@pytest.mark.parametrize(
    ("size", "encoding", "nearest"),
    [((100, 60), None, "128x64"), ((4, 16), None, "8x16"), ((2048, 1024), "palette", "1024x512")],
)
def test_a_size_that_the_client_cannot_load(size, encoding, nearest):
    pixels = np.full((*size[::-1], 4), (*GREEN, 255), np.uint8)
    with pytest.raises(gx.GxError, match=f"it is {size[0]}x{size[1]}, .* the nearest is {nearest}"):
        written(pixels, encoding)
    level = levels_of(written(pixels, encoding, resize=True))[0]
    assert "{1}x{0}".format(*level.shape) == nearest
    assert np.abs(level.astype(int) - (*GREEN, 255)).max() <= 1


def test_a_resized_cut_out_is_still_one():
    data = written(sprite((shown := distance(50) < 0.6) * 255), resize=True)
    visible = (level := levels_of(data)[0])[level[..., 3] > 0]
    assert (data[8:11], len(visible)) == (bytes([2, 1, 0]), round(shown.mean() * 64 * 64))
    assert np.abs(visible[:, :3].astype(int) - GREEN).max() <= 5


def test_stored_levels_are_kept_and_the_chain_is_completed():
    short = read_blp(blp_files.solid_dxt_blp(3, 16, 16, [0xF800, 0x001F]))
    whole = read_blp(write_blp(short))
    assert (whole.format, whole.levels[:2], len(whole.levels)) == (short.format, short.levels, 5)
    assert whole.pixels(4).tolist() == [[[0, 0, 255, 255]]]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_we_know_our_own_file_until_it_is_edited(encoding):
    data = written(painting(), encoding)
    assert is_own_blp(data)
    assert not is_own_blp(data[:-1] + bytes([data[-1] ^ 1]))
    assert not is_own_blp(blp_files.noisy_dxt_blp(1, 8, 8))


def test_a_texture_saves_itself(tmp_path):
    texture = gx.Texture.from_array(pixels := painting(alpha=RAMP))
    texture.save(tmp_path / "a.png")
    texture.save(tmp_path / "a.BLP", encoding="bgra")
    for name in "a.png", "a.BLP":
        assert np.array_equal(gx.Texture.open(tmp_path / name).to_array(), pixels)


@pytest.mark.parametrize(
    ("texture", "name", "options", "cause"),
    [
        (gx.Texture("Abgr8888", (8, 8)), "a.blp", {}, "on the device"),
        (gx.Texture("R32F", (8, 8), bytes(256)), "a.blp", {}, "only a flat colour texture"),
        (gx.Texture.from_array(np.zeros((6, 8, 8, 3)), target="CubeMap"), "a.blp", {}, "only a flat"),
        (gx.Texture.from_array(painting()), "a.blp", {"encoding": "bc7"}, "choose from dxt1"),
        (gx.Texture.from_array(painting()), "a.png", {"resize": True}, "only a BLP"),
        (gx.Texture.from_array(painting()), "a.txt", {}, "must end in one of"),
    ],
)
def test_what_cannot_be_saved(tmp_path, texture, name, options, cause):
    with pytest.raises(gx.GxError, match=cause):
        texture.save(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")
def test_real_textures_survive_the_round_trip():
    ratios = {"DXT": [], "palette": []}
    for path, expected in real_files(".blp").items():
        pixels = gx.Texture.open(path).to_array()
        sides, shown = pixels.shape[:2], pixels[..., 3] > 0
        if all(side >= 32 and side.bit_count() == 1 for side in sides) and shown.any():
            back = levels_of(written(pixels))[0]
            assert psnr(back[..., 3], pixels[..., 3]) > 30, path
            ratios["DXT" if "dxt" in expected else "palette"].append(psnr(back[shown, :3], pixels[shown, :3]))
    assert np.median(ratios["DXT"]) > 50 and min(ratios["DXT"]) > 36 and np.median(ratios["palette"]) > 32
