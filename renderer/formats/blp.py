"""BLP1 and BLP2 texture files."""

import io
import struct
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from renderer.errors import GxError, warn
from renderer.formats.dxt import encode_dxt
from renderer.formats.picture import Picture
from renderer.formats.pixels import check_size, decode, look_up
from renderer.gx.texture import EGxTexFormat

BLP1 = struct.Struct("<4x6I32I")
BLP2 = struct.Struct("<4xI4B2I32I")

ENCODINGS = {0: "JPEG", 1: "palette", 2: "DXT", 3: "BGRA", 4: "BGRA"}
DXT_FORMATS = {0: EGxTexFormat.Dxt1, 1: EGxTexFormat.Dxt3, 7: EGxTexFormat.Dxt5}
ALPHA_DEPTHS = (8, 4, 1, 0)
PALETTE_BYTES = 1024
MAX_PALETTED_PIXELS = 1024 * 1024  # the client expands a palette into a buffer of this size

# For each byte of a packed alpha plane, the alphas that it holds, low bits first.
UNPACKED_ALPHA = {
    depth: ((np.arange(256)[:, None] >> np.arange(0, 8, depth) & most) * (255 // most)).astype(np.uint8)
    for depth, most in ((1, 1), (4, 15))
}

# A JPEG spends at least one bit on each block of 8x8 pixels.
JPEG_PIXELS_PER_BYTE = 512


class Header(NamedTuple):
    version: int
    encoding: str
    format: EGxTexFormat  # of the Picture
    alpha_depth: int
    width: int
    height: int
    offsets: tuple[int, ...]
    sizes: tuple[int, ...]
    end: int  # where the palette or the shared JPEG header starts

    @property
    def opaque(self) -> bool:
        return self.format is EGxTexFormat.Dxt1 and self.alpha_depth == 0

    def is_thin_dxt(self, level: int) -> bool:
        """Whether real files store the level too short: they count its pixels, not its blocks."""
        return self.encoding == "DXT" and min(self.level_size(level)) < 4

    def level_size(self, level: int) -> tuple[int, int]:
        return self.width >> level or 1, self.height >> level or 1

    def stored_bytes(self, level: int) -> int:
        """What a whole level takes in the file. A JPEG level is as long as the table says."""
        width, height = self.level_size(level)
        if self.encoding == "JPEG":
            return self.sizes[level]
        if self.encoding == "palette":
            return width * height + -(-width * height * self.alpha_depth // 8)
        return self.format.byte_size(width, height)


def is_blp(head: bytes) -> bool:
    return head[:4] in (b"BLP0", b"BLP1", b"BLP2")


def read_header(data: bytes) -> Header:
    """The header of a whole file, with the alpha depth that its pixels really have."""
    if data[:4] not in (b"BLP1", b"BLP2"):
        raise GxError(f"the file starts with {data[:4]!r}; only BLP1 and BLP2 can be read")
    version, layout = (1, BLP1) if data[:4] == b"BLP1" else (2, BLP2)
    if len(data) < layout.size:
        raise GxError(f"truncated: a BLP{version} header is {layout.size} bytes, the file {len(data)}")
    # The mip flag is not read: real files set it with one level, and give it five different values.
    if version == 1:
        code, depth, width, height, _, _, *table = layout.unpack_from(data)
    else:
        direct, code, depth, dxt, _, width, height, *table = layout.unpack_from(data)
        code = code if direct else 0
    check_size(width, height)
    if code not in ENCODINGS or (version == 1 and code > 1):
        raise GxError(f"BLP{version} has no encoding {code}")
    encoding = ENCODINGS[code]
    format = EGxTexFormat.Argb8888 if encoding == "BGRA" else EGxTexFormat.Abgr8888
    if encoding == "DXT":
        if dxt not in DXT_FORMATS:
            raise GxError(f"pixel format {dxt} is none of 0 (DXT1), 1 (DXT3) and 7 (DXT5)")
        format = DXT_FORMATS[dxt]
    depth = depth if depth in ALPHA_DEPTHS else depth & 8  # 9 and 136 are 8 with other bits set
    offsets, sizes = tuple(table[:16]), tuple(table[16:])
    header = Header(version, encoding, format, depth, width, height, offsets, sizes, layout.size)
    if encoding == "palette" and _room(header, data) < header.stored_bytes(0):
        # Some writers declare an alpha plane that they do not store.
        others = (header._replace(alpha_depth=other) for other in ALPHA_DEPTHS)
        return next((other for other in others if other.stored_bytes(0) == sizes[0]), header)
    return header


def read_blp(data: bytes, header: Header | None = None) -> Picture:
    """Every level that the file holds. DXT and BGRA stay as they are; the rest becomes Abgr8888."""
    header = header or read_header(data)
    first = _first_level(header, data)
    expand = _expander(header, data)
    levels = [expand(0, first)]
    taken = [(0, header.end), (header.offsets[0], header.offsets[0] + len(first))]
    furthest = taken[1][1]
    for level in range(1, max(header.width, header.height).bit_length()):
        start, needed = header.offsets[level], header.stored_bytes(level)
        stop = min(start + min(header.sizes[level], needed), len(data))
        # Tables go on with zeros, with junk, or with the first level's entry over again.
        if stop <= start or (start < furthest and any(start < end and begin < stop for begin, end in taken)):
            break
        taken.append((start, stop))
        furthest = max(furthest, stop)
        if stop - start == needed:
            try:
                levels.append(expand(level, data[start:stop]))
            except GxError:
                break
        elif header.is_thin_dxt(level):
            blocks = _whole_blocks(header, data[start:stop])
            levels.append(blocks + _halved(header, level, levels[-1])[len(blocks) :])
        else:
            break
    return Picture(header.format, header.width, header.height, tuple(levels), header.opaque)


def _room(header: Header, data: bytes) -> int:
    """The bytes from the start of level 0 to whatever comes next."""
    start = header.offsets[0]
    return min([len(data), *[offset for offset in header.offsets if offset > start]]) - start


def _first_level(header: Header, data: bytes) -> bytes:
    start, stated, needed = header.offsets[0], header.sizes[0], header.stored_bytes(0)
    if not header.end <= start < len(data):
        raise GxError(f"truncated or damaged: the pixels start at byte {start} of {len(data)}")
    there = len(data) - start if stated >= needed else _room(header, data)
    if there >= needed or header.encoding == "JPEG":
        return data[start : start + needed]
    if header.is_thin_dxt(0) and stated <= there and (blocks := _whole_blocks(header, data[start:][:stated])):
        warn("short-texture", "the file holds only part of the picture, which is repeated")
        return (blocks * -(-needed // len(blocks)))[:needed]
    raise GxError(f"truncated: {header.width}x{header.height} pixels need {needed} bytes; {there} are there")


def _whole_blocks(header: Header, stored: bytes) -> bytes:
    return stored[: len(stored) - len(stored) % header.format.row.block_bytes]


def _expander(header: Header, data: bytes) -> Callable[[int, bytes], bytes]:
    """What turns a level's number and stored bytes into bytes of the Picture's format."""
    if header.encoding == "palette":
        # An entry's bytes B, G, R, X become R, G, B, 255: X is not alpha, whatever it holds.
        palette = data[header.end : header.end + PALETTE_BYTES].ljust(PALETTE_BYTES, b"\0")
        entries = np.frombuffer(palette, ">u4")
        return partial(_from_palette, header, (entries >> 8 | 0xFF000000).astype("<u4"))
    if header.encoding == "JPEG":
        start = header.end + 4
        length = int.from_bytes(data[header.end : start], "little")
        return partial(_from_jpeg, header, data[start : start + length])
    return lambda _, stored: stored


def _from_palette(header: Header, colours: np.ndarray, level: int, stored: bytes) -> bytes:
    width, height = header.level_size(level)
    count = width * height
    pixels = look_up(colours, np.frombuffer(stored, np.uint8, count))
    if header.alpha_depth:
        alpha = np.frombuffer(stored, np.uint8, offset=count)
        if header.alpha_depth in UNPACKED_ALPHA:
            alpha = UNPACKED_ALPHA[header.alpha_depth].take(alpha, axis=0).ravel()[:count]
        pixels[:, 3] = alpha
    return pixels.tobytes()


def _from_jpeg(header: Header, shared: bytes, level: int, stored: bytes) -> bytes:
    from PIL.JpegImagePlugin import JpegImageFile  # few files need it, and it slows the start

    size = width, height = header.level_size(level)
    stream = shared + stored
    try:
        image = JpegImageFile(io.BytesIO(stream))
        if image.width < width or image.height < height:
            raise ValueError(f"it is {image.width}x{image.height}, and the header says {width}x{height}")
        check_size(*image.size)
        if image.width * image.height > len(stream) * JPEG_PIXELS_PER_BYTE:
            raise ValueError(f"{len(stream)} bytes cannot hold {image.width}x{image.height} pixels")
        if image.mode == "CMYK":
            # Four channels are B, G, R, A as they stand: no inversion, and no colour transform.
            image.tile = [image.tile[0]._replace(args=("CMYK", "CMYK"))]
            channels = np.asarray(image)
        else:
            channels = np.asarray(image.convert("RGBA"))
    except Exception as error:  # damage reaches us from Pillow as IndexError, SyntaxError and more
        raise GxError(f"the JPEG inside is damaged: {error}") from None
    bgra = channels[:height, :width].tobytes()
    return decode(EGxTexFormat.Argb8888, *size, bgra, opaque=not header.alpha_depth).tobytes()


def _halved(header: Header, level: int, above: bytes) -> bytes:
    """A DXT level made from the one above it."""
    larger = decode(header.format, *header.level_size(level - 1), above, opaque=header.opaque)
    # Pillow weighs RGBA by alpha. That is right for DXT1, whose clear texels have no colour. The others
    # keep theirs for Opaque to show, and CMYK is four channels that are averaged each on its own.
    mode = "RGBA" if header.format is EGxTexFormat.Dxt1 else "CMYK"
    image = Image.frombytes(mode, header.level_size(level - 1), larger.tobytes())
    smaller = np.asarray(image.resize(header.level_size(level), Image.Resampling.BOX))
    return encode_dxt(header.format, [smaller])[0]
