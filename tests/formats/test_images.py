import io
import struct
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import BlpImagePlugin, Image

from renderer.errors import GxError
from renderer.files.pictures import SAVE_OPTIONS, check_image_path, read_picture, write_image
from renderer.formats.images import read_image
from renderer.gx.texture import EGxTexFormat
from tests.support.blp_files import noise, solid_dxt_blp
from tests.support.environment import python


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def pixels_of(data):
    picture = read_image(data)
    assert picture.format is EGxTexFormat.Abgr8888
    return np.frombuffer(picture.levels[0], np.uint8).reshape(picture.height, picture.width, 4)


def png(width, height, rows, depth=1, interlaced=False):
    header = struct.pack(">2I5B", width, height, depth, 0, 0, 0, interlaced)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows, 0), b"IEND"
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def psd(channels, bits=8, mode=3):
    """One pixel, whose channel n is 10 * (n + 1)."""
    header = b"8BPS" + struct.pack(">H6xH2I2H", 1, channels, 1, 1, bits, mode)
    return header + bytes(14) + bytes(range(10, 10 * channels + 1, 10)) * (bits // 8)


def dds(dxgi_format, block):
    header = struct.pack("<4s7I44x2I4s40x", b"DDS ", 124, 0x1007, 4, 4, 0, 0, 1, 32, 4, b"DX10")
    return header + struct.pack("<5I", dxgi_format, 3, 0, 1, 0) + block


@pytest.mark.parametrize("name", ["a.blp", "a.png", "a"])
def test_a_blp_by_any_name_never_reaches_pillows_plugin(tmp_path, monkeypatch, name):
    monkeypatch.setattr(BlpImagePlugin.BlpImageFile, "_open", lambda self: pytest.fail("reached the plugin"))
    data = solid_dxt_blp(1, 4, 4, [0xFFFF])
    (tmp_path / name).write_bytes(data)
    assert read_picture(tmp_path / name).format is EGxTexFormat.Dxt1
    with pytest.raises(GxError, match="known kind"):
        read_image(data)


def test_a_png_named_blp_is_a_png(tmp_path):
    (tmp_path / "a.blp").write_bytes(saved(Image.new("LA", (1, 1), (9, 70))))
    assert read_picture(tmp_path / "a.blp").levels == (bytes([9, 9, 9, 70]),)


@pytest.mark.parametrize(
    ("format", "transparency", "alphas"), [("PNG", b"\x80\xff", [128, 255]), ("GIF", 1, [255, 0])]
)
def test_palette_transparency(format, transparency, alphas):
    image = Image.frombytes("P", (2, 1), b"\0\1")
    image.putpalette([10, 20, 30, 40, 50, 60])
    pixels = pixels_of(saved(image, format, transparency=transparency))
    assert pixels.tolist() == [[[10, 20, 30, alphas[0]], [40, 50, 60, alphas[1]]]]


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bit_greys_are_scaled(format):
    image = Image.fromarray(np.array([[0, 257, 100 * 257, 65535]], np.uint16))
    assert pixels_of(saved(image, format)).tolist() == [[[v, v, v, 255] for v in (0, 1, 100, 255)]]


def test_sixteen_bit_grey_with_a_transparent_value():
    image = Image.fromarray(np.array([[1000, 1001]], np.uint16))
    assert pixels_of(saved(image, transparency=1000))[..., 3].tolist() == [[0, 255]]


def test_float_greys_run_from_0_to_1():
    image = Image.fromarray(np.array([[-1, 0.2, 1, 7, np.nan]], np.float32))
    assert pixels_of(saved(image, "TIFF"))[..., 0].tolist() == [[0, 51, 255, 255, 0]]


@pytest.mark.parametrize(("descriptor", "order"), [(0x08, -1), (0x28, 1), (0x00, -1)])
def test_tga_rows_run_either_way(descriptor, order):
    data = struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, 1, 2, 32, descriptor) + bytes(range(1, 9))
    assert pixels_of(data).tolist() == [[[3, 2, 1, 4]], [[7, 6, 5, 8]]][::order]


@pytest.mark.parametrize(
    ("alpha_bits", "stored", "read"), [(0, [0, 0], [255, 255]), (0, [0, 9], [0, 9]), (8, [0, 0], [0, 0])]
)
def test_a_tgas_undeclared_zero_alpha_is_padding(alpha_bits, stored, read):
    header = struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, 2, 1, 32, alpha_bits)
    data = header + b"".join(bytes([1, 2, 3, alpha]) for alpha in stored)
    assert pixels_of(data).tolist() == [[[3, 2, 1, alpha] for alpha in read]]


def test_a_psd_keeps_its_alpha():
    assert pixels_of(psd(4)).tolist() == [[[10, 20, 30, 40]]]


@pytest.mark.parametrize(("format", "alpha"), [(72, b""), (75, b"\xff" * 8), (78, b"\xff" + bytes(7))])
def test_a_dds_marked_srgb(format, alpha):
    assert pixels_of(dds(format, alpha + b"\x00\xf8" + bytes(6)))[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize(("interlaced", "length"), [(False, 12), (True, 15)])
def test_a_png_must_hold_all_of_its_rows(interlaced, length):
    assert pixels_of(png(3, 3, bytes(length), 8, interlaced)).shape == (3, 3, 4)
    with pytest.raises(GxError, match=f"need {length} bytes; the PNG's data ends at {length - 4}"):
        read_image(png(3, 3, bytes(length - 4), 8, interlaced))


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_exif_rotation(format):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be shown turned a quarter clockwise
    stored = noise(3, 2)
    assert np.array_equal(pixels_of(saved(Image.fromarray(stored), format, exif=exif)), np.rot90(stored, -1))


def test_pillows_own_limit_neither_applies_nor_changes(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert pixels_of(saved(Image.new("L", (16384, 2)))).shape == (2, 16384, 4)
    assert Image.MAX_IMAGE_PIXELS == 10


REFUSED = {
    "16385x1; a side must be 1 to 16384": png(16385, 1, bytes(2050)),
    "too large; a side must be 1 to 16384": png(2**31 - 1, 2**31 - 1, b""),
    "bytes cannot hold 16384x16384": png(16384, 16384, bytes(2049)),
    "truncated": saved(Image.fromarray(noise(32, 32)))[:2000],
    "known kind of picture": b"words",
    "the file is empty": b"",
    "not a BLP": b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 4 4\n%%EndComments\n",
    "a PSD in RGB mode with 5 channels": psd(5),
    "a PSD in greyscale mode with 2 channels": psd(2, mode=1),
    "a PSD with 16 bits a channel": psd(3, bits=16),
    "the DDS cannot be read: .* 10": dds(10, bytes(128)),
    "the PNG's header is damaged": b"\x89PNG\n\x1a\n" + bytes(30),
    "a Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
    "header is 148 bytes": b"BLP2",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_errors_name_the_file_and_the_cause(tmp_path, cause):
    (tmp_path / "bad.png").write_bytes(REFUSED[cause])
    with pytest.raises(GxError, match=rf"bad\.png: .*{cause}"):
        read_picture(tmp_path / "bad.png")


def test_a_missing_file_is_a_gxerror(tmp_path):
    with pytest.raises(GxError, match=r"gone\.png: No such file"):
        read_picture(tmp_path / "gone.png")


@given(st.sampled_from(["PNG", "TGA", "GIF", "BMP", "DDS"]), st.integers(0, 130), st.integers(0, 255))
def test_damage_gives_a_whole_picture_or_a_gxerror(format, place, value):
    data = bytearray(saved(Image.fromarray(noise(6, 6)), format))
    before, data[place] = data[place], value
    try:
        picture = read_image(bytes(data))
    except GxError:
        assert before != value
    else:
        assert len(picture.levels[0]) == picture.width * picture.height * 4


def test_blp_and_png_load_few_plugins(tmp_path):
    (tmp_path / "a.blp").write_bytes(solid_dxt_blp(1, 4, 4, [0]))
    script = """
import sys, numpy
from renderer.files.pictures import read_picture, write_image
def plugins(): return sum(name.endswith("ImagePlugin") for name in sys.modules)
read_picture("a.blp")
print(plugins())
write_image("a.png", numpy.zeros((1, 1, 4), "u1"))
read_picture("a.png")
print(plugins())
"""
    after_blp, after_png = map(int, python("-c", script, cwd=tmp_path).stdout.split())
    assert after_blp == 0
    assert after_png <= 5


@pytest.mark.parametrize("name", ["a.png", "A.PNG", "a.tga", "a.tiff", "a.webp"])
@pytest.mark.parametrize("channels", [3, 4])
def test_written_pixels_are_exact(tmp_path, name, channels):
    pixels = noise(9, 5)[::-1, :, :channels]
    pixels[0, :, 3:] = 0
    write_image(tmp_path / "new" / name, pixels)
    with Image.open(tmp_path / "new" / name) as image:
        assert image.format == name[2:].upper()
        assert np.array_equal(image, pixels)


@pytest.mark.parametrize("name", ["a.jpg", "a.bmp"])
def test_formats_without_alpha_take_opaque_pictures_only(tmp_path, name):
    write_image(tmp_path / name, np.full((8, 8, 4), (200, 100, 50, 255), np.uint8))
    with pytest.raises(GxError, match="cannot hold this picture's alpha"):
        write_image(tmp_path / name, noise(8, 8))
    with Image.open(tmp_path / name) as image:
        assert image.getpixel((3, 3)) == pytest.approx((200, 100, 50), abs=2)


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("a.blp", noise(1, 1)),
        ("a.png", np.zeros((1, 1, 4))),
        ("a.png", noise(2, 2)[..., 0]),
        ("a.webp", noise(16384, 1)),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, name, pixels):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(GxError, match=name):
        write_image(tmp_path / name, pixels)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_disk_that_fills_is_an_error_in_every_format(tmp_path):
    script = """
import os, resource, numpy
from renderer import GxError
from renderer.files.pictures import SAVE_OPTIONS, write_image
pixels = numpy.random.default_rng(1).integers(0, 256, (64, 64, 3), "u1")
_, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
for suffix in SAVE_OPTIONS:
    write_image("a" + suffix, pixels)
    size = os.path.getsize("a" + suffix)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size - 100, hard))
    try:
        write_image("a" + suffix, pixels)
    except GxError as error:
        print(error, os.path.getsize("a" + suffix) == size)
    resource.setrlimit(resource.RLIMIT_FSIZE, (hard, hard))
"""
    lines = python("-B", "-c", script, cwd=tmp_path).stdout.splitlines()
    assert lines == [f"a{suffix}: File too large True" for suffix in SAVE_OPTIONS]
    assert len(list(tmp_path.iterdir())) == len(SAVE_OPTIONS)


def test_check_image_path_lists_the_suffixes():
    with pytest.raises(GxError, match=r"shot: .*\.png, \.tga"):
        check_image_path("shot")
