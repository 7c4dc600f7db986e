"""The picture files that Pillow would misread without a word, or refuse without saying why."""

import struct
import zlib
from collections.abc import Iterator

from PIL import Image

from renderer.errors import GxError

# By Photoshop's colour mode: its name, and the numbers of channels that Pillow reads in full.
PSD_MODES = {
    0: ("bitmap", (1,)),
    1: ("greyscale", (1,)),
    2: ("indexed", (1,)),
    3: ("RGB", (3, 4)),
    4: ("CMYK", (4,)),
}
# BC1 to BC3 marked as sRGB hold the same bytes as the plain formats, which are all that Pillow knows.
DXGI_PLAIN = {72: 71, 75: 74, 78: 77}
DXGI_OFFSET = 128

PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # by colour type
# The first column, first row, column step and row step of each pass of an interlaced PNG.
ADAM7 = ((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2))


def prepared(data: bytes) -> bytes:
    """The bytes to give Pillow."""
    if data.startswith(b"8BPS") and len(data) >= 26:
        _check_psd(*struct.unpack_from(">H6xH8xHH", data, 4))
    if data.startswith(b"DDS ") and data[84:88] == b"DX10":
        format = int.from_bytes(data[DXGI_OFFSET : DXGI_OFFSET + 4], "little")
        if format in DXGI_PLAIN:
            return data[:DXGI_OFFSET] + struct.pack("<I", DXGI_PLAIN[format]) + data[DXGI_OFFSET + 4 :]
    return data


def mend(image: Image.Image, data: bytes) -> None:
    """Correct or refuse what Pillow has decoded from the data."""
    if image.format == "PNG":
        _check_png_length(image, data)
    # A TGA that declares no alpha bits often has alpha all the same, but if that is all zero it is padding.
    elif image.format == "TGA" and image.mode == "RGBA" and not data[17] & 0x0F and not image.getbbox():
        image.putalpha(255)


def _check_psd(version: int, channels: int, bits: int, mode: int) -> None:
    name, readable = PSD_MODES.get(mode, ("", ()))
    if version != 1:
        unread = "in the large document format"
    elif bits > 8:
        unread = f"with {bits} bits a channel"
    elif not name:
        unread = f"in colour mode {mode}"
    elif channels not in readable:
        unread = f"in {name} mode with {channels} channels"
    else:
        return
    raise GxError(
        f"a PSD {unread} is not read; save it as 8-bit RGB with one alpha channel or none, or as PNG"
    )


def _check_png_length(image: Image.Image, data: bytes) -> None:
    """Where the compressed data ends cleanly but early, Pillow leaves the remaining rows zero."""
    width, height, depth, color_type, interlaced = struct.unpack_from(">2I2B2xB", data, 16)
    if not interlaced and any(image.crop((0, height - 1, width, height)).tobytes()):
        return
    needed = 0
    for x, y, x_step, y_step in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        if bits := len(range(x, width, x_step)) * depth * PNG_CHANNELS[color_type]:
            needed += len(range(y, height, y_step)) * (1 + (bits + 7) // 8)
    found = len(zlib.decompressobj().decompress(b"".join(_png_data(data)), needed))
    if found < needed:
        raise GxError(
            f"truncated: {width}x{height} pixels need {needed} bytes; the PNG's data ends at {found}"
        )


def _png_data(data: bytes) -> Iterator[bytes]:
    start = 8
    while start + 8 <= len(data):
        length, tag = struct.unpack_from(">I4s", data, start)
        if tag == b"IDAT":
            yield data[start + 8 : start + 8 + length]
        start += length + 12
