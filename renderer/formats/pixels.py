"""The client's pixel formats, on the CPU."""

from functools import cache

import numpy as np

from renderer.errors import GxError
from renderer.gx.texture import EGxTexFormat
from renderer.limits import MAX_TEXTURE_SIDE

# The (shift, bits) of R, G, B and A in a 16-bit word.
PACKED_FIELDS = {
    EGxTexFormat.Argb4444: ((8, 4), (4, 4), (0, 4), (12, 4)),
    EGxTexFormat.Argb1555: ((10, 5), (5, 5), (0, 5), (15, 1)),
    EGxTexFormat.Rgb565: ((11, 5), (5, 6), (0, 5)),
}

# Pillow's block codec goes by Direct3D 10's numbers: BC1, BC2, BC3.
BC_NUMBERS = {EGxTexFormat.Dxt1: 1, EGxTexFormat.Dxt3: 2, EGxTexFormat.Dxt5: 3}


def check_size(width: int, height: int) -> None:
    if not (1 <= width <= MAX_TEXTURE_SIDE and 1 <= height <= MAX_TEXTURE_SIDE):
        raise GxError(f"the picture is {width}x{height}; a side must be 1 to {MAX_TEXTURE_SIDE} pixels")


def decode(format: EGxTexFormat, width: int, height: int, data: bytes, *, opaque: bool = False) -> np.ndarray:
    """A new (height, width, 4) RGBA array, top row first: what a shader would sample.

    It is float32 for Uv88, Gr1616F, R32F and D24X8, and uint8 for the rest. `opaque` makes alpha 1.
    """
    needed = format.byte_size(width, height)
    if len(data) != needed:
        raise GxError(f"{width}x{height} pixels of {format.name} are {needed} bytes, not {len(data)}")
    if format is EGxTexFormat.Abgr8888:
        pixels = np.frombuffer(data, np.uint8).copy()
    elif format is EGxTexFormat.Argb8888:
        pixels = _through_pillow(width, height, data, "raw", "BGRA")
    elif format in BC_NUMBERS:
        pixels = _through_pillow(width, height, data, "bcn", BC_NUMBERS[format], format.name.upper())
    elif format in PACKED_FIELDS:
        pixels = look_up(_every_colour(format), np.frombuffer(data, "<u2"))
    else:
        return _floats(format, data).reshape(height, width, 4)
    if opaque:
        words = pixels.view("<u4")
        words |= 0xFF000000
    return pixels.reshape(height, width, 4)


def look_up(table: np.ndarray, indexes: np.ndarray) -> np.ndarray:
    """(n, 4) uint8: the colours at some indexes, from a table that has each colour as one 32-bit word."""
    step = 1 << 14  # `take` widens its indexes to eight bytes each; this many stay in the cache
    if len(indexes) <= step:
        words = table.take(indexes, mode="wrap")
    else:
        words = np.empty(len(indexes), np.uint32)
        for start in range(0, len(indexes), step):
            table.take(indexes[start : start + step], out=words[start : start + step], mode="wrap")
    return words.view(np.uint8).reshape(-1, 4)


def _through_pillow(width: int, height: int, data: bytes, codec: str, *arguments: object) -> np.ndarray:
    from PIL import Image  # a program that draws no such texture starts sooner without it

    # The image borrows the array's memory: copying the result out would take as long as decoding it.
    pixels = np.empty((height, width, 4), np.uint8)
    image = Image.frombuffer("RGBA", (width, height), pixels, "raw", "RGBA", 0, 1)
    image.readonly = 0
    image.frombytes(data, codec, arguments)
    return pixels


@cache
def _every_colour(format: EGxTexFormat) -> np.ndarray:
    words = np.arange(1 << 16)
    colours = np.full((len(words), 4), 255, np.uint8)
    for channel, (shift, bits) in enumerate(PACKED_FIELDS[format]):
        most = (1 << bits) - 1
        colours[:, channel] = np.rint((words >> shift & most) * (255 / most))
    return colours.view(np.uint32).ravel()


def _floats(format: EGxTexFormat, data: bytes) -> np.ndarray:
    pixels = np.zeros((len(data) // format.row.block_bytes, 4), np.float32)
    pixels[:, 3] = 1
    if format is EGxTexFormat.Uv88:
        # GL reads both -128 and -127 as -1, so that 0 is exact.
        pixels[:, :2] = np.frombuffer(data, np.int8).reshape(-1, 2).clip(-127, 127) / np.float32(127)
    elif format is EGxTexFormat.Gr1616F:
        with np.errstate(invalid="ignore"):  # a signalling NaN is a texel like any other
            pixels[:, :2] = np.frombuffer(data, "<f2").reshape(-1, 2)
    elif format is EGxTexFormat.R32F:
        pixels[:, 0] = np.frombuffer(data, "<f4")
    else:
        pixels[:, :3] = (np.frombuffer(data, "<u4")[:, None] >> 8) / 0xFFFFFF
    return pixels
