"""MCAL and MCSH: how much of each texture layer shows, and where the ground lies in shadow."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.formats.chunks import Bytes

SIDE = 64

# For each control byte of a compressed map: how far on the next one is.
_RUN_BYTES = np.concatenate([np.arange(1, 129), np.full(128, 2)]).astype(np.int32)


class StoredMap(NamedTuple):
    """One layer's alpha map."""

    data: Bytes  # up to the next layer's, or to the end of MCAL
    compressed: bool


def are_8_bit(maps: Sequence[StoredMap], side: int, wdt_says: bool) -> bool:
    """The maps' sizes decide where they can, because a tile is often opened without its WDT."""
    if sizes := sorted(len(data) for data, compressed in maps if not compressed):
        return sizes[len(sizes) // 2] >= side * side
    # A map of 4-bit alphas ignores the flag that says "compressed".
    return wdt_says or any(len(data) != side * side // 2 for data, _ in maps)


def decode_alphas(maps: Sequence[StoredMap], side: int, eight_bit: bool) -> NDArray[np.uint8]:
    """(n, 64, 64). What a map lacks is 0. `side` is the width at which they are stored."""
    texels = side * side
    if eight_bit:
        runs = iter(_decompress([data for data, compressed in maps if compressed], texels))
        alphas = _rows([next(runs) if compressed else data for data, compressed in maps], texels)
    else:
        pairs = _rows([data for data, _ in maps], texels // 2).astype("<u2")
        alphas = (((pairs | pairs << 4) & 0x0F0F) * 17).view(np.uint8)
    alphas = alphas.reshape(-1, side, side)
    return alphas if side == SIDE else alphas.repeat(SIDE // side, 1).repeat(SIDE // side, 2)


def decode_shadows(maps: Sequence[Bytes]) -> NDArray[np.uint8]:
    """(n, 64, 64), with 255 for shadow."""
    bits = np.unpackbits(_rows(maps, SIDE * SIDE // 8), axis=1, bitorder="little")
    return (bits * np.uint8(255)).reshape(-1, SIDE, SIDE)


def fix_last_texels(maps: NDArray[np.uint8], which: NDArray[np.bool_]) -> None:
    """Old maps hold 63 by 63 texels, and junk in the last column and row. The client repeats the 63rd."""
    maps[which, :, -1] = maps[which, :, -2]
    maps[which, -1] = maps[which, -2]


def _rows(maps: Sequence[Any], length: int) -> NDArray[np.uint8]:
    """Each is cut to the length, or filled up with zeros."""
    whole = [data if len(data) == length else bytes(data[:length]).ljust(length, b"\0") for data in maps]
    return np.frombuffer(bytearray().join(whole), np.uint8).reshape(-1, length)


def _decompress(maps: Sequence[Bytes], texels: int) -> list[NDArray[np.uint8]]:
    """A control byte has a count in its low 7 bits. With 0x80 the next byte repeats; else that many follow.

    Each control byte says where the next one is, so a map cannot be read in one array operation. Instead
    all the maps are walked side by side, one run at a time.
    """
    if not maps:
        return []
    maps = [data[: 2 * texels] for data in maps]  # the longest that one can be: a run for each texel
    lengths = np.array([len(data) for data in maps], np.int32)
    ends = np.cumsum(lengths, dtype=np.int32)
    stored = np.frombuffer(b"".join([*maps, bytes(2)]), np.uint8)
    places, filled = ends - lengths, np.zeros(len(maps), np.int32)
    repeats = np.ones(len(stored), np.intp)  # how often each stored byte is written out
    used_to, active = places.copy(), np.flatnonzero(lengths)
    while len(active):
        # A few steps are taken at once, and those that went past the end of a map are then dropped.
        steps = [places[active]]
        for _ in range(32):
            steps.append(steps[-1] + _RUN_BYTES.take(stored.take(steps[-1], mode="clip")))
        walked = np.array(steps[:-1])
        controls = stored.take(walked, mode="clip")
        counts = controls & 0x7F
        totals = filled[active] + np.cumsum(counts, axis=0, dtype=np.int32)
        real = (walked + 1 < ends[active]) & (totals - counts < texels)
        repeats[walked[real]] = 0
        fills = real & (controls >= 0x80)
        repeats[walked[fills] + 1] = counts[fills]
        places[active], filled[active] = steps[-1], totals[-1]
        used_to[active] = np.maximum(used_to[active], np.where(real, steps[1:], 0).max(axis=0))
        active = active[real[-1]]
    spans = zip((ends - lengths).tolist(), np.minimum(used_to, ends).tolist(), strict=True)
    return [stored[start:end].repeat(repeats[start:end]) for start, end in spans]
