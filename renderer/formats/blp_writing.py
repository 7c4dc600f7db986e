"""Writing the BLP2 files that the clients from 1.12 on load."""

import math
import zlib

import numpy as np
from PIL import Image

from renderer.errors import GxError, TextureSizeError
from renderer.formats import mips
from renderer.formats.blp import BLP2, DXT_FORMATS, MAX_PALETTED_PIXELS, PALETTE_BYTES
from renderer.formats.dxt import encode_dxt
from renderer.formats.picture import Picture
from renderer.gx.texture import EGxTexFormat

DXT_ENCODINGS = {format.name.lower(): (code, format) for code, format in DXT_FORMATS.items()}
ENCODINGS = (*DXT_ENCODINGS, "palette", "bgra")
MIN_SIDE = 8
# No reader uses the fourth byte of a palette's entry. In the first 32, its low bit holds our checksum.
MARK = slice(BLP2.size + 3, BLP2.size + 4 * 32, 4)


def write_blp(
    picture: Picture, encoding: str | None = None, *, resize: bool = False, with_mips: bool = True
) -> bytes:
    """The file's bytes. By default DXT stays as it is, and any other picture gets the DXT for its alpha.

    The picture's own levels are kept, and the rest of the chain is made from the last of them.
    """
    if encoding is not None and encoding not in ENCODINGS:
        raise GxError(f"there is no encoding {encoding!r}; choose from {', '.join(ENCODINGS)}")
    if encoding is None and picture.format in DXT_FORMATS.values():
        encoding = picture.format.name.lower()
    size = loadable_size(picture.width, picture.height, paletted=encoding == "palette")
    if size != (picture.width, picture.height):
        if not resize:
            raise _size_error(picture, size)
        picture = Picture.of(mips.resized(picture.pixels(), size))

    levels = [picture.pixels(level) for level in range(len(picture.levels) if with_mips else 1)]
    has_alpha = bool(levels[0][..., 3].min() < 255)
    encoding = encoding or ("dxt5" if has_alpha and not mips.is_cut_out(levels[0]) else "dxt1")
    levels = _completed(levels, encoding, has_alpha, with_mips)
    palette = np.zeros((256, 4), np.uint8)
    if encoding in DXT_ENCODINGS:
        code, format = DXT_ENCODINGS[encoding]
        fields = 2, (int(has_alpha) if format is EGxTexFormat.Dxt1 else 8), code
        kept = picture.levels[: len(levels)] if picture.format is format else ()
        stored = [*kept, *encode_dxt(format, levels[len(kept) :])]
    elif encoding == "palette":
        fields = 1, 8 * has_alpha, 8
        palette[:, 2::-1], indexes = _paletted(levels)
        alphas = (level[..., 3].tobytes() if has_alpha else b"" for level in levels)
        stored = [first + second for first, second in zip(indexes, alphas, strict=True)]
    else:
        fields = 3, 8 * has_alpha, 2
        stored = [level.take([2, 1, 0, 3], axis=2).tobytes() for level in levels]

    palette[:, 3] = 255
    sizes, unused = [len(level) for level in stored], [0] * (16 - len(stored))
    offsets = [BLP2.size + PALETTE_BYTES + sum(sizes[:level]) for level in range(len(sizes))]
    data = bytearray(BLP2.pack(1, *fields, with_mips, *size, *offsets, *unused, *sizes, *unused))
    data[:4] = b"BLP2"
    return _marked(data + b"".join([palette.tobytes(), *stored]))


def is_own_blp(data: bytes) -> bool:
    """Whether `write_blp` made this file, and nobody has edited it since."""
    return data.startswith(b"BLP2") and len(data) > MARK.stop and _marked(bytearray(data)) == data


def loadable_size(width: int, height: int, *, paletted: bool = False) -> tuple[int, int]:
    """The nearest size that the client loads."""
    width, height = (max(MIN_SIDE, 2 ** round(math.log2(side))) for side in (width, height))
    while paletted and width * height > MAX_PALETTED_PIXELS:
        width, height = max(MIN_SIDE, width // 2), max(MIN_SIDE, height // 2)
    return width, height


def _size_error(picture: Picture, nearest: tuple[int, int]) -> TextureSizeError:
    rule = f"sides that are powers of two, from {MIN_SIDE}"
    if nearest != loadable_size(picture.width, picture.height):
        rule += ", and with a palette no more pixels than 1024x1024"
    given = f"{picture.width}x{picture.height}"
    return TextureSizeError(
        f"it is {given}, but the client needs {rule}; the nearest is {nearest[0]}x{nearest[1]}"
    )


def _completed(levels: list[np.ndarray], encoding: str, has_alpha: bool, with_mips: bool) -> list[np.ndarray]:
    """The whole chain, with the alpha that the encoding holds, and no blank colour beside what shows."""
    if encoding == "dxt1":
        for level in levels:
            level[..., 3] = (level[..., 3] >= (128 if has_alpha else 0)) * np.uint8(255)
    if with_mips:
        levels += mips.smaller_levels(levels[-1])
    if encoding == "dxt1" or not mips.hides_only_blank(levels[0]):
        return levels
    exact = int(encoding == "bgra")  # whoever asks for that wants the picture as it is
    return levels[:exact] + [mips.bled(level) for level in levels[exact:]]


def _paletted(levels: list[np.ndarray]) -> tuple[np.ndarray, list[bytes]]:
    """256 colours, and each level's indexes. The first level chooses first, and loses no colour that fits."""
    first, *others = (Image.fromarray(level).convert("RGB") for level in levels)
    first = first.quantize(256, Image.Quantize.MEDIANCUT)
    colours = bytes(first.getpalette() or ())[: 3 * (int(np.asarray(first).max()) + 1)]
    if others and (spare := 256 - len(colours) // 3):  # black and white need a grey for their mips
        blends = np.concatenate([level.reshape(1, -1, 4)[..., :3] for level in levels[1:]], axis=1)
        extra = Image.fromarray(blends).quantize(spare, Image.Quantize.FASTOCTREE).getpalette()
        colours += bytes(extra or ())[: 3 * spare]
    first.putpalette(colours)
    indexed = [first, *(image.quantize(palette=first, dither=Image.Dither.NONE) for image in others)]
    palette = np.frombuffer(colours.ljust(768, b"\0"), np.uint8).reshape(-1, 3)
    return palette, [each.tobytes() for each in indexed]


def _marked(data: bytearray) -> bytes:
    data[MARK] = b"\xff" * 32
    checksum = zlib.crc32(data)
    data[MARK] = bytes(254 | checksum >> bit & 1 for bit in range(32))
    return bytes(data)
