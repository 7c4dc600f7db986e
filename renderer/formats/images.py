"""Every kind of picture but BLP, through Pillow."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from renderer.errors import GxError
from renderer.formats import image_quirks
from renderer.formats.blp import JPEG_PIXELS_PER_BYTE
from renderer.formats.picture import Picture
from renderer.formats.pixels import check_size
from renderer.formats.signatures import refuse_not_drawn
from renderer.gx.texture import EGxTexFormat
from renderer.limits import MAX_TEXTURE_SIDE

# Pillow has these loaded already; asking for any other loads all of its plugins.
COMMON_FORMATS = ("PNG", "JPEG", "GIF", "BMP")
# Its BLP plugin is wrong on most real files, IPTC can wrap a BLP, and EPS is a program for Ghostscript.
SHUNNED_FORMATS = ("BLP", "IPTC", "EPS")
# The most that each format can pack. Their decoders invent the pixels that a shorter file lacks.
PIXELS_PER_BYTE = {"JPEG": JPEG_PIXELS_PER_BYTE, "MPO": JPEG_PIXELS_PER_BYTE, "PNG": 1032 * 8, "GIF": 4096}
SIGNATURES = {
    "PNG": (b"\x89PNG",),
    "JPEG": (b"\xff\xd8\xff",),
    "GIF": (b"GIF8",),
    "BMP": (b"BM",),
    "DDS": (b"DDS ",),
    "PSD": (b"8BPS",),
    "TIFF": (b"II*\0", b"MM\0*"),
}

_pillow_settings = threading.Lock()


def read_image(data: bytes) -> Picture:
    """The picture in a file that is no BLP."""
    with open_image(data) as image:
        image.load()
        image_quirks.mend(image, data)
        with suppress(Exception):  # damaged EXIF data does not cost the picture
            ImageOps.exif_transpose(image, in_place=True)
        return Picture(EGxTexFormat.Abgr8888, image.width, image.height, (_rgba(image),))


@contextmanager
def open_image(data: bytes) -> Iterator[Image.Image]:
    """An image of which only the header has been read. What Pillow raises in the block becomes a GxError."""
    try:
        with _our_limit(), _identify(image_quirks.prepared(data)) as image:
            check_size(*image.size)
            densest = PIXELS_PER_BYTE.get(str(image.format), MAX_TEXTURE_SIDE**2)
            if image.width * image.height > len(data) * densest:
                raise GxError(f"truncated: {len(data)} bytes cannot hold {image.width}x{image.height} pixels")
            yield image
    except (GxError, MemoryError):
        raise
    except UnidentifiedImageError:
        if not data:
            raise GxError("the file is empty") from None
        refuse_not_drawn(data)
        if claimed := _format_claimed(data):
            raise GxError(f"the {claimed}'s header is damaged, or of a variety that is not read") from None
        raise GxError("not a BLP, PNG, TGA, JPEG or other known kind of picture") from None
    except Image.DecompressionBombError:
        raise GxError(f"the picture is too large; a side must be 1 to {MAX_TEXTURE_SIDE} pixels") from None
    except Exception as error:  # Pillow's plugins raise every type there is on damaged files
        raise GxError(f"the {_format_claimed(data) or 'picture'} cannot be read: {error}") from None


def is_image(data: bytes) -> bool:
    """Whether `open_image` takes the data."""
    with suppress(GxError), open_image(data):
        return True
    return False


@contextmanager
def _our_limit() -> Iterator[None]:
    """Move Pillow's guard, which is global and refuses twice its setting, to the largest texture."""
    with _pillow_settings, warnings.catch_warnings(action="ignore"):
        before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_TEXTURE_SIDE**2 // 2
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = before


def _identify(data: bytes) -> Image.Image:
    with suppress(UnidentifiedImageError):
        return Image.open(io.BytesIO(data), formats=COMMON_FORMATS)
    Image.init()
    others = [name for name in Image.ID if name not in COMMON_FORMATS + SHUNNED_FORMATS]
    # TGA has no magic, and a true-colour one starts with the four bytes of a cursor.
    return Image.open(io.BytesIO(data), formats=sorted(others, key=lambda name: name == "CUR"))


def _format_claimed(data: bytes) -> str | None:
    """The format whose signature the data starts with."""
    return next((name for name, starts in SIGNATURES.items() if data.startswith(starts)), None)


def _rgba(image: Image.Image) -> bytes:
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion cuts deep greys off at 255, which makes nearly all of them white.
        grey = np.asarray(image)
        white = 1 if image.mode == "F" else 65535
        pixels = np.empty((*grey.shape, 4), np.uint8)
        pixels[..., :3] = np.rint(np.nan_to_num(grey * np.float32(255 / white)).clip(0, 255))[..., None]
        pixels[..., 3] = (grey != image.info.get("transparency")) * np.uint8(255)
        return pixels.tobytes()
    return (image if image.mode == "RGBA" else image.convert("RGBA")).tobytes()
