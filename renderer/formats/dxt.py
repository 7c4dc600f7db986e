"""Encoding pictures as DXT1, DXT3 and DXT5 blocks.

Intel's ISPC compressor encodes most colour blocks. Two kinds are encoded here: those with transparent
texels, which it does not know, and those that DXT holds without loss, on which it would lose 3 dB. These are
flat colours, and pictures that were compressed before.

A colour block has two end colours, and each texel lies a whole number of steps from the first to the second.
There are three steps, or two in a block that can have holes. In the arrays here, the block is the last axis.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from renderer.gx.texture import EGxTexFormat

CHUNK_BLOCKS = 16384  # this many are worked on at once, so that the arrays stay in the cache
FOUR_TEXELS = np.dtype("V16")
LARGEST_565 = np.array([31, 63, 31], np.float32)[:, None]
ROUNDING_ERROR = 1.0  # the most by which a decoder's rounding moves a channel
TINY = np.float32(1e-9)  # keeps a flat block from dividing by zero
CLEAR_INDEX = 3
CLEAR_BLOCK = 0xFFFFFFFF_00000000


def encode_dxt(format: EGxTexFormat, levels: Sequence[np.ndarray]) -> list[bytes]:
    """The blocks of each (height, width, 4) uint8 picture. In DXT1, an alpha under 128 is transparent."""
    if not levels:
        return []
    blocks = [_blocks(pixels) for pixels in levels]
    words, ends = np.concatenate(blocks), np.cumsum([len(each) for each in blocks])
    # Reading a BLP remakes its thinnest levels here, and should not have to load the library for those.
    use_library = min(levels[0].shape[:2]) >= 4
    chunks = np.array_split(words, -(-len(words) // CHUNK_BLOCKS))
    encoded = np.concatenate([_encode_blocks(format, chunk, use_library) for chunk in chunks])
    return [part.tobytes() for part in np.split(encoded, ends[:-1])]


def _blocks(pixels: np.ndarray) -> np.ndarray:
    """A row of 16 RGBA words for each block. The edge of the picture is repeated to fill its blocks."""
    height, width = pixels.shape[:2]
    if height % 4 or width % 4:
        rows, columns = (np.minimum(np.arange(side + -side % 4), side - 1) for side in (height, width))
        pixels = pixels[rows[:, None], columns]
    runs = np.ascontiguousarray(pixels).reshape(len(pixels) // 4, 4, -1).view(FOUR_TEXELS)
    return runs.swapaxes(1, 2).copy().view("<u4").reshape(-1, 16)


def _encode_blocks(format: EGxTexFormat, words: np.ndarray, use_library: bool) -> np.ndarray:
    texels = words.T.copy()
    alpha, colours = (texels >> 24).astype(np.uint8), np.full(len(words), CLEAR_BLOCK, "<u8")
    whole = (alpha.min(axis=0) >= 128) | (format is not EGxTexFormat.Dxt1)
    if (holed := ~whole & (alpha.max(axis=0) >= 128)).any():
        colours[holed] = _fitted(texels.compress(holed, axis=1), steps=2)
    if not use_library:
        colours[whole] = _fitted(texels.compress(whole, axis=1), steps=3)
    else:
        exact, blocks = _lossless(texels & 0xFFFFFF, whole)
        colours[exact], whole[exact] = blocks, False
        if whole.any():
            colours[whole] = _by_library(words.compress(whole, axis=0))
    if format is EGxTexFormat.Dxt1:
        return colours
    alphas = _packed((alpha + np.uint16(8)) // 17, 4) if format is EGxTexFormat.Dxt3 else _alpha_blocks(alpha)
    return np.stack([alphas, colours], axis=1)


def _by_library(words: np.ndarray) -> np.ndarray:
    from ispc_texcomp import RGBASurface, compress_blocks_bc1

    side_by_side = RGBASurface(words.view(FOUR_TEXELS).T.tobytes(), 4 * len(words), 4)
    blocks = np.frombuffer(compress_blocks_bc1(side_by_side), "<u8", len(words))  # the other half is junk
    # Equal ends mean two steps, and then an index could stand for a hole.
    return np.where(blocks & 0xFFFF == blocks >> 16 & 0xFFFF, blocks & 0xFFFFFFFF, blocks)


def _lossless(texels: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the wanted blocks that are flat or that need lose nothing, and their colour blocks."""
    # Colours on a line are in order when their words are. These are the lowest two and the highest two.
    low, high = texels.min(axis=0), texels.max(axis=0)
    second = np.minimum((texels - (low + 1)).min(axis=0) + low + 1, high)  # the lowest wraps round
    third = np.maximum((texels - high).max(axis=0) + high, second)
    tried = np.flatnonzero(wanted & ((texels <= second) | (texels >= third)).all(axis=0))
    four = np.array([low, second, third, high]).take(tried, axis=1)
    colours, flat = _channels(four), four[0] == four[3]
    ends, left = np.zeros((2, 3, len(tried)), np.float32), np.flatnonzero(~flat)
    ends[..., flat] = _flat_ends()[:, np.arange(3)[:, None], colours[:, 0, flat].astype(int)]
    for used in (0, 3), (0, 2), (1, 3), (1, 2):  # the places of low and high; a block need not use its ends
        if len(left):
            given = colours[:, ::3].take(left, axis=2).swapaxes(0, 1)
            ends[..., left] = guess = _quantized(
                _along(given, (np.array([0, 3]) - used[0]) / (used[1] - used[0]))
            )
            left = left[np.abs(_along(_expanded(guess), np.divide(used, 3)) - given).max(axis=(0, 1)) >= 1]
    places, misses = _nearest_places(colours, ends, 3)
    places[:, flat] = 1
    kept = np.flatnonzero(flat | (np.abs(misses).max(axis=(0, 1)) <= ROUNDING_ERROR))
    texels, four, places = texels.take(tried[kept], axis=1), four[:, kept], places[:, kept].astype(np.uint8)
    every = places[0] + sum((texels > four[n]) * (places[n + 1] - places[n]) for n in range(3))
    return tried[kept], _colour_blocks(ends[..., kept], every, 3)


def _along(ends: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """The points at these fractions of the way from the first end to the second."""
    return np.asarray(ends[0] + (ends[1] - ends[0]) * fractions.astype(np.float32)[:, None, None])


def _channels(texels: np.ndarray) -> np.ndarray:
    """Red, green and blue, in front of the words' own axes."""
    return np.moveaxis(texels[..., None].view(np.uint8), -1, 0)[:3].astype(np.float32, order="C")


def _fitted(texels: np.ndarray, steps: int) -> np.ndarray:
    """Colour blocks whose ends lie on their texels' principal axis, and are then refined by least squares."""
    colours = _channels(texels)
    shown = ((texels >= 128 << 24) | (steps == 3)).astype(np.float32)
    weights = shown / shown.sum(axis=0)
    mean = (colours * weights).sum(axis=1)
    offsets = (colours - mean[:, None]) * shown
    covariance = np.einsum("itb,jtb->ijb", offsets, offsets)
    axis = covariance[np.einsum("iib->bi", covariance).argmax(axis=1), :, np.arange(mean.shape[1])].T
    axis = _dot(covariance, axis[:, None])
    axis /= np.sqrt(_dot(axis, axis)) + TINY
    along = _dot(offsets, axis[:, None])
    ends = _quantized(np.array([mean + axis * along.min(axis=0), mean + axis * along.max(axis=0)]))

    places, _ = _nearest_places(colours, ends, steps)
    middle = (places * weights).sum(axis=0)
    spread = (places - middle) * shown
    step = (offsets * spread).sum(axis=1) / (_dot(spread, spread) + TINY)
    ends = _quantized(np.array([mean - step * middle, mean + step * (steps - middle)]))
    blocks = _colour_blocks(ends, _nearest_places(colours, ends, steps)[0], steps)
    return np.asarray(blocks | _packed((shown == 0) * np.uint8(CLEAR_INDEX), 2) << 32)


def _nearest_places(colours: np.ndarray, ends: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """How many steps from the first end each texel is best placed, and by how much its colour is missed."""
    first, second = _expanded(ends)[:, :, None]
    step, misses = (second - first) / steps, colours - first
    places = np.rint(_dot(misses, step / (_dot(step, step) + TINY))).clip(0, steps)
    misses -= places * step
    return places, misses


def _colour_blocks(ends: np.ndarray, places: np.ndarray, steps: int) -> np.ndarray:
    """The order of the two words tells a decoder how many steps there are: three, if the larger is first."""
    first, second = (ends[:, 0] * 2048 + ends[:, 1] * 32 + ends[:, 2]).astype(np.uint64)
    swap = first < second if steps == 3 else first > second
    indexes = _indexes(np.abs(places.astype(np.int8) - swap * np.int8(steps)), steps)
    return np.asarray(np.where(swap, second | first << 16, first | second << 16) | _packed(indexes, 2) << 32)


def _alpha_blocks(alpha: np.ndarray) -> np.ndarray:
    """DXT5's alpha has seven steps, from the block's highest value to its lowest."""
    high, low = alpha.max(axis=0), alpha.min(axis=0)
    places = (high - alpha) * (np.float32(7) / (high - low).clip(1)) + np.float32(0.5)
    indexes = _indexes(places.astype(np.int8), 7)
    return np.asarray(high | low.astype(np.uint16) << 8 | _packed(indexes, 3) << 16)


def _indexes(places: np.ndarray, steps: int) -> np.ndarray:
    """The two ends have the indexes 0 and 1, and the places between them count on from 2."""
    return np.asarray((places + (places > 0) - (places == steps) * np.int8(steps)).view(np.uint8))


def _quantized(ends: np.ndarray) -> np.ndarray:
    """From 8 bits a channel to 5, 6 and 5."""
    return np.asarray(np.rint(ends.clip(0, 255) * (LARGEST_565 / 255)))


def _expanded(ends: np.ndarray) -> np.ndarray:
    """From 5, 6 and 5 bits to 8. A decoder repeats a channel's high bits in its low bits."""
    return np.asarray(np.floor(ends * np.array([33 / 4, 65 / 16, 33 / 4], np.float32)[:, None]))


@cache
def _flat_ends() -> np.ndarray:
    """(end, channel, value): two close ends whose first step of three comes nearest to the value."""
    first = np.minimum(np.arange(64).repeat(7), LARGEST_565)
    pairs = np.array([first, (first + np.tile(np.arange(-3, 4), 64)).clip(0, LARGEST_565)], np.float32)
    start, end = _expanded(pairs)[:, :, None]
    misses = np.abs((2 * start + end) // 3 - np.arange(256)[:, None]) + np.abs(end - start) / 100
    return np.take_along_axis(pairs, misses.argmin(axis=2)[None], axis=2)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The sum of products over the first axis."""
    return np.asarray(np.einsum("i...,i...->...", first, second))


def _packed(fields: np.ndarray, bits: int) -> np.ndarray:
    """Each block's 16 fields as one word, low bits first."""
    while len(fields) > 1:
        wide = fields.astype(np.min_scalar_type(4**bits - 1), copy=False)
        fields, bits = wide[::2] | wide[1::2] << bits, 2 * bits
    return np.asarray(fields[0], np.uint64)
