"""Reading and writing picture files."""

import zlib
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from renderer.errors import GxError, naming
from renderer.files.disk import StrPath, checked_suffix, read_file, replacing
from renderer.files.file import File
from renderer.formats.blp import is_blp, read_blp, read_header
from renderer.formats.images import open_image, read_image
from renderer.formats.picture import Picture

Facts = dict[str, Any]

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": 0}
SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG", "compress_level": 1},
    ".tga": {"format": "TGA"},
    ".tif": {"format": "TIFF"},
    ".tiff": {"format": "TIFF"},
    ".webp": {"format": "WEBP", "lossless": True, "exact": True, "method": 0},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".bmp": {"format": "BMP"},
}
FORMATS_WITHOUT_ALPHA = ("JPEG", "BMP")


def read_picture(source: StrPath | File) -> Picture:
    """The picture in a file of any supported kind, which is told by its content."""
    file = source if isinstance(source, File) else File.at(source)
    return file.parse(lambda data: read_blp(data) if is_blp(data) else read_image(data))


def read_described_picture(file: File) -> tuple[Picture, Facts]:
    """The picture in a file, and what `describe_picture` says of it."""

    def read(data: bytes) -> tuple[Picture, Facts]:
        return (
            _described_blp(file, data) if is_blp(data) else (read_image(data), describe_picture(file, data))
        )

    return file.parse(read)


def describe_picture(file: File, data: bytes) -> Facts:
    """How the picture in a file's bytes is stored. Of any but a BLP, only the header is read."""
    if is_blp(data):
        return _described_blp(file, data)[1]
    with open_image(data) as image:
        width, height = image.size
        return {
            "file": str(file),
            "format": image.format,
            "mode": image.mode,
            "width": width,
            "height": height,
        }


def _described_blp(file: File, data: bytes) -> tuple[Picture, Facts]:
    header = read_header(data)
    picture = read_blp(data, header)
    return picture, {
        "file": str(file),
        "format": f"BLP{header.version}",
        "encoding": header.encoding,
        "alpha_depth": header.alpha_depth,
        "pixel_format": picture.format.name,
        "width": picture.width,
        "height": picture.height,
        "levels": len(picture.levels),
    }


def check_image_path(path: StrPath) -> str:
    """The suffix of a picture's name. This refuses a wrong one before the work of making the picture."""
    return checked_suffix(path, SAVE_OPTIONS, "a picture")


def write_image(path: StrPath, pixels: np.ndarray) -> None:
    """Save a uint8 (height, width, 3 or 4) array in the format of the suffix, whole or not at all."""
    options = SAVE_OPTIONS[check_image_path(path)]
    with naming(path):
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)) or not pixels.size:
            raise GxError(f"pixels must be uint8 (height, width, 3 or 4), not {pixels.dtype} {pixels.shape}")
        if options["format"] in FORMATS_WITHOUT_ALPHA:
            if (pixels[..., 3:] != 255).any():
                raise GxError(f"{options['format']} cannot hold this picture's alpha; write a .png")
            pixels = pixels[..., :3]
    image = Image.fromarray(pixels)
    if options["format"] == "PNG":
        from PIL.PngImagePlugin import PngInfo

        options = options | {"pnginfo": PngInfo()}
        options["pnginfo"].add_text("Software", _mark(image))
    with replacing(path) as file:
        try:
            image.save(file, **options)
        except ValueError as error:  # a size that the format cannot hold
            raise GxError(str(error)) from None


def is_own_picture(path: StrPath) -> bool:
    """Whether this is a PNG from `write_image` that nobody has painted on since."""
    with suppress(GxError, OSError), open_image(read_file(path)) as image:
        return "Software" in image.info and image.info["Software"] == _mark(image)
    return False


def _mark(image: Image.Image) -> str:
    return f"gxrender (pixels {zlib.crc32(image.tobytes()):08x})"
