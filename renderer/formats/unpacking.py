"""What MPQ archives and CASC storage share in unpacking a file."""

import zlib
from collections.abc import Callable

from renderer.errors import GxError, UnsupportedError
from renderer.limits import MAX_FILE_BYTES, MAX_UNPACKED_GROWTH

ReadAt = Callable[[int, int], bytes]  # gives so many bytes from an offset, or fewer at the end


def check_growth(stored: int, size: int) -> None:
    """Refuse a compression bomb by the size that it states."""
    if max(stored, size) > MAX_FILE_BYTES:
        raise UnsupportedError(f"the file is {max(stored, size):,} bytes; the limit is {MAX_FILE_BYTES:,}")
    if size - stored > MAX_UNPACKED_GROWTH:
        raise GxError(
            f"it would unpack from {stored:,} to {size:,} bytes; "
            f"the limit on growth is {MAX_UNPACKED_GROWTH:,}"
        )


def inflate(data: bytes | memoryview, size: int) -> bytes:
    """Unpack a zlib stream. It stops one byte past `size`, so the caller can tell if there was more."""
    stream = zlib.decompressobj()
    try:
        out = stream.decompress(data, size + 1)
    except zlib.error as error:
        raise GxError(f"its zlib data is damaged ({error})") from None
    if len(out) <= size and not stream.eof:
        raise GxError("its zlib data ends early")
    return out


def md5_of(data: bytes) -> bytes:
    """The 16 bytes by which both formats know a file's content."""
    from hashlib import md5  # it loads OpenSSL, which most programs have no need of

    return md5(data, usedforsecurity=False).digest()
