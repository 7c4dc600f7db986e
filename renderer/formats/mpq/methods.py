"""The ways in which a sector can be compressed. None yields much more than the size that was stated."""

import struct
from collections.abc import Callable

from renderer.errors import GxError, UnsupportedError
from renderer.formats.mpq.pkware import explode
from renderer.formats.unpacking import inflate

SOUND_METHODS = 0x01 | 0x40 | 0x80  # Huffman, and ADPCM in mono and stereo


def _bunzip(data: bytes, size: int) -> bytes:
    import bz2

    try:
        return bz2.BZ2Decompressor().decompress(data, size + 1)
    except OSError:
        raise GxError("its bzip2 data is damaged") from None


def _unlzma(data: bytes, size: int) -> bytes:
    import lzma

    try:
        unfiltered, bits, window = struct.unpack_from("<BBI8x", data)
        if unfiltered != 0:
            raise UnsupportedError("its LZMA data is filtered, which is not read")
        options = {
            "lc": bits % 9,
            "lp": bits // 9 % 5,
            "pb": bits // 45,
            "dict_size": min(window, size + 4096),
        }
        stream = lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA1, **options}])
        return stream.decompress(data[14:], size)
    except (lzma.LZMAError, struct.error):
        raise GxError("its LZMA data is damaged") from None


def expand_runs(data: bytes, size: int, shortest: int) -> bytes:
    """Literal bytes and runs of zeros, after four bytes that are skipped. A run is `shortest` or longer."""
    out, at = bytearray(), 4
    while at < len(data) and len(out) < size:
        control = data[at]
        if control & 0x80:
            out += data[at + 1 : at + control - 0x7E]
            at += control - 0x7E
        else:
            out += bytes(control + shortest)
            at += 1
    return bytes(out[:size])


def _unsparse(data: bytes, size: int) -> bytes:
    return expand_runs(data, min(size, int.from_bytes(data[:4], "big")), 3)


def _sparse_bound(size: int) -> int:
    """The most that sparse data can take: its header, and a control byte for every byte."""
    return 2 * size + 4


METHODS: dict[int, Callable[[bytes, int], bytes]] = {
    0x02: inflate,
    0x08: explode,
    0x10: _bunzip,
    0x12: _unlzma,
    0x20: _unsparse,
    0x22: lambda data, size: _unsparse(inflate(data, _sparse_bound(size)), size),
    0x30: lambda data, size: _unsparse(_bunzip(data, _sparse_bound(size)), size),
}


def has_own_checksum(piece: bytes, size: int) -> bool:
    """Whether `unpack` will itself notice damage to a piece, as it does for zlib."""
    return len(piece) < size and piece.startswith((b"\x02", b"\x22"))


def unpack(piece: bytes, size: int, imploded: bool = False) -> bytes:
    """A sector, or a file stored as one unit. A piece that is no shorter than its true size is plain."""
    if len(piece) >= size:
        return piece[:size]
    if imploded or not piece:
        out = explode(piece, size) if piece else b""
    elif method := METHODS.get(piece[0]):
        out = method(piece[1:], size)
    elif piece[0] & SOUND_METHODS:
        raise UnsupportedError(
            f"its compression method, {piece[0]:#04x}, is one for sound, which is not read"
        )
    else:
        raise GxError(f"its compression method, {piece[0]:#04x}, is unknown")
    if len(out) != size:
        raise GxError(
            f"a piece unpacks to {'more' if len(out) > size else 'less'} than its stated {size:,} bytes"
        )
    return out
