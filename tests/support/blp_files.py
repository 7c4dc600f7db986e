"""Builders of BLP files. They share no code with the reader, and a benchmark uses them too."""

import io
import struct
from typing import Any

import numpy as np
from PIL import Image

DXT_CODES = {1: 0, 3: 1, 5: 7}


def sizes_of_levels(width: int, height: int, count: int | None = None) -> list[tuple[int, int]]:
    count = count or max(width, height).bit_length()
    return [(max(1, width >> n), max(1, height >> n)) for n in range(count)]


def blp(
    width: int,
    height: int,
    levels: list[bytes],
    *,
    encoding: int,
    version: int = 2,
    alpha_depth: int = 8,
    pixel_format: int = 8,
    flag: int = 1,
    preamble: bytes = b"",
) -> bytes:
    """`preamble` is what lies between the header and the first level."""
    if version == 1:
        head = b"BLP1" + struct.pack("<6I", encoding, alpha_depth, width, height, 4, flag)
    else:
        fields = min(encoding, 1), encoding, alpha_depth, pixel_format, flag, width, height
        head = b"BLP2" + struct.pack("<I4B2I", *fields)
    sizes = [len(level) for level in levels]
    offsets = [len(head) + 128 + len(preamble) + sum(sizes[:n]) for n in range(len(levels))]
    unused = [0] * (16 - len(levels))
    return head + struct.pack("<32I", *offsets, *unused, *sizes, *unused) + preamble + b"".join(levels)


def with_entry(data: bytes, level: int, *, offset: int | None = None, size: int | None = None) -> bytes:
    """The file with one entry of its level table changed."""
    changed = bytearray(data)
    table = 28 if data[:4] == b"BLP1" else 20
    for place, value in ((table, offset), (table + 64, size)):
        if value is not None:
            struct.pack_into("<I", changed, place + 4 * level, value)
    return bytes(changed)


def noise(width: int, height: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).integers(0, 256, (height, width, 4), dtype=np.uint8)


def palette_colour(index: int) -> tuple[int, int, int]:
    return index, 255 - index, index * 7 % 256


def palette_level(indexes: list[int], alphas: list[int], depth: int) -> bytes:
    """`alphas` are the stored values, of `depth` bits each."""
    plane = bytearray(-(-len(indexes) * depth // 8))
    for n, alpha in enumerate(alphas if depth else ()):
        plane[n * depth // 8] |= alpha << n * depth % 8
    return bytes(indexes) + bytes(plane)


def palette_blp(width: int, height: int, levels: list[bytes], **options: Any) -> bytes:
    palette = b"".join(bytes([*palette_colour(index)[::-1], 0x33]) for index in range(256))
    return blp(width, height, levels, encoding=1, preamble=palette, **options)


def noisy_palette_blp(width: int, height: int, alpha_depth: int = 8, **options: Any) -> bytes:
    random = np.random.default_rng(width)
    levels = [random.bytes(w * h - (-w * h * alpha_depth // 8)) for w, h in sizes_of_levels(width, height)]
    return palette_blp(width, height, levels, alpha_depth=alpha_depth, **options)


def colour_block(first: int, second: int, indexes: list[int]) -> bytes:
    return struct.pack("<HHI", first, second, sum(index << 2 * n for n, index in enumerate(indexes)))


def solid_block(dxt: int, word: int, alpha: int = 255) -> bytes:
    alphas = {1: b"", 3: bytes([alpha // 17 * 17]) * 8, 5: bytes([alpha, 0]) + bytes(6)}
    return alphas[dxt] + colour_block(word, 0, [0] * 16)


def block_count(width: int, height: int) -> int:
    return -(-width // 4) * -(-height // 4)


def dxt_blp(
    dxt: int, width: int, height: int, levels: list[bytes], *, preamble: bytes = bytes(1024), **options: Any
) -> bytes:
    return blp(width, height, levels, encoding=2, pixel_format=DXT_CODES[dxt], preamble=preamble, **options)


def solid_dxt_blp(
    dxt: int, width: int, height: int, words: list[int], alpha: int = 255, **options: Any
) -> bytes:
    """One level for each 565 word."""
    sizes = sizes_of_levels(width, height, len(words))
    levels = [solid_block(dxt, w, alpha) * block_count(*size) for w, size in zip(words, sizes, strict=True)]
    return dxt_blp(dxt, width, height, levels, **options)


def noisy_dxt_blp(dxt: int, width: int, height: int, **options: Any) -> bytes:
    random = np.random.default_rng(dxt)
    block = 8 if dxt == 1 else 16
    levels = [random.bytes(block * block_count(*size)) for size in sizes_of_levels(width, height)]
    return dxt_blp(dxt, width, height, levels, **options)


def bgra_blp(*pictures: np.ndarray, encoding: int = 3, **options: Any) -> bytes:
    """One level for each RGBA array."""
    height, width, _ = pictures[0].shape
    levels = [picture[..., [2, 1, 0, 3]].tobytes() for picture in pictures]
    return blp(width, height, levels, encoding=encoding, **options)


def jpeg_stream(size: tuple[int, int], colour: tuple[int, ...]) -> bytes:
    """A flat RGBA or RGB colour, with red and blue changing places as they do in a BLP."""
    stored = (*colour[2::-1], *colour[3:])
    if len(colour) == 4:  # Pillow inverts CMYK as it saves
        image = Image.new("CMYK", size, tuple(255 - value for value in stored))
    else:
        image = Image.new("RGB", size, stored)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=100)
    return file.getvalue()


def jpeg_blp(
    width: int, height: int, streams: list[bytes], *, version: int = 1, shared: int = 20, **options: Any
) -> bytes:
    preamble = struct.pack("<I", shared) + streams[0][:shared]
    levels = [stream[shared:] for stream in streams]
    return blp(width, height, levels, encoding=0, version=version, preamble=preamble, **options)


def samples() -> list[bytes]:
    """Small valid files, of every kind."""
    return [
        *(noisy_dxt_blp(dxt, 16, 8) for dxt in (1, 3, 5)),
        noisy_dxt_blp(1, 32, 4, alpha_depth=0, preamble=b""),
        noisy_dxt_blp(5, 5, 3),
        dxt_blp(1, 32, 4, [solid_block(1, 0xF800) * count for count in (8, 1, 1)]),
        *(noisy_palette_blp(7, 5, depth) for depth in (0, 1, 4, 8)),
        noisy_palette_blp(8, 8, version=1),
        bgra_blp(noise(4, 2), noise(2, 1), noise(1, 1)),
        jpeg_blp(8, 8, [jpeg_stream(size, (200, 100, 50, 128)) for size in sizes_of_levels(8, 8)]),
        jpeg_blp(9, 4, [jpeg_stream((9, 4), (200, 100, 50))], version=2, alpha_depth=0),
    ]
