"""The PKWARE Data Compression Library's method, which archives call imploding."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from renderer.errors import GxError, UnsupportedError

LENGTH_CODE_BITS = (2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 7, 7)
LENGTH_BASES = (3, 2, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 40, 72, 136, 264)
LENGTH_EXTRA_BITS = (0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8)
DISTANCE_CODE_BITS = (2, *[4] * 2, *[5] * 4, *[6] * 15, *[7] * 26, *[8] * 16)
END = 519  # the length that ends the data


@cache
def _decoder(code_bits: Sequence[int]) -> list[tuple[int, int]]:
    """For any next eight bits, the symbol and its code's length. Codes are canonical, but inverted."""
    table: list[tuple[int, int]] = []
    for symbol, bits in enumerate(code_bits):
        table += [(symbol, bits)] * (256 >> bits)
    return [table[int(f"{ahead ^ 0xFF:08b}"[::-1], 2)] for ahead in range(256)]


def explode(data: bytes, size: int) -> bytes:
    """The unpacked bytes. It stops once it has `size` of them."""
    if len(data) < 2 or data[0] > 1 or not 4 <= data[1] <= 6:
        raise GxError("its PKWARE data has no valid header")
    if data[0]:
        raise UnsupportedError("its PKWARE data is in the mode for text, which is not read")
    lengths, distances = _decoder(LENGTH_CODE_BITS), _decoder(DISTANCE_CODE_BITS)
    # For each byte, the eight from it on: enough for any one literal or copy.
    windows = np.ndarray(len(data), "<u8", data + bytes(8), strides=(1,)).copy().data
    window_bits, out, at, end = data[1], bytearray(), 16, 8 * len(data)
    while at < end and len(out) < size:
        bits = windows[at >> 3] >> (at & 7)
        if not bits & 1:
            out.append(bits >> 1 & 0xFF)
            at += 9
            continue
        symbol, used = lengths[bits >> 1 & 0xFF]
        extra = LENGTH_EXTRA_BITS[symbol]
        length = LENGTH_BASES[symbol] + (bits >> 1 + used & (1 << extra) - 1)
        if length == END:
            break
        used += 1 + extra
        high, code_bits = distances[bits >> used & 0xFF]
        used += code_bits
        low_bits = 2 if length == 2 else window_bits
        distance = (high << low_bits) + (bits >> used & (1 << low_bits) - 1) + 1
        at += used + low_bits
        if (start := len(out) - distance) < 0:
            raise GxError("its PKWARE data copies from before its start")
        copied = out[start : start + length]
        out += copied if length <= distance else (copied * (length // distance + 1))[:length]
    if at > end:
        raise GxError("its PKWARE data ends early")
    return bytes(out)
