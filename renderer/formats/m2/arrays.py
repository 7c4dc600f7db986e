"""Following a file's counts, offsets and indexes, none of which is trusted."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from renderer.arrays import Array, finite
from renderer.errors import GxError, UnsupportedError
from renderer.limits import MAX_MODEL_RECORDS


def record(data: bytes, offset: int, dtype: DTypeLike, what: str) -> Any:
    """The one record at an offset. `what` is a plural, for messages."""
    return table(data, (1, offset), dtype, what)[0]


def table(data: bytes, where: Any, dtype: DTypeLike, what: str, most: float = MAX_MODEL_RECORDS) -> Array:
    """A view of an array. `where` is its count and offset: two ints, or a record from the file."""
    count, offset = where if isinstance(where, tuple) else where.item()
    end = offset + count * np.dtype(dtype).itemsize
    if count and end > len(data):
        raise _outside(what, end, data)
    if count > most:
        raise UnsupportedError(f"there are {count:,} {what}; the limit is {most:,}")
    return np.frombuffer(data, dtype, count, offset if count else 0)


def gather(data: bytes, offsets: Array, counts: Array, dtype: DTypeLike, what: str) -> Array:
    """Many arrays, one after another. `offsets` and `counts` are int64."""
    size = np.dtype(dtype).itemsize
    lengths = counts * size
    end = int(((offsets + lengths) * (counts > 0)).max(initial=0))
    if end > len(data):
        raise _outside(what, end, data)
    if not end:
        return np.empty(0, dtype)
    ends = lengths.cumsum()
    places = (offsets + lengths - ends).repeat(counts) + np.arange(0, ends[-1], size)
    at_every_byte: Array = np.ndarray(end - size + 1, f"V{size}", data, strides=(1,))
    return np.frombuffer(at_every_byte[places], dtype)


def check_indexes(indexes: Array, count: int, what: str, among: str) -> None:
    """Refuse an index outside a table of `count` records."""
    if indexes.size and (highest := int(indexes.max())) >= count:
        raise GxError(f"{what} {highest}, but there are {count} {among}")


def tamed(values: Array) -> Array:
    """The floats, with 0 for any that is not finite, and with none so large that arithmetic overflows."""
    return finite(values).clip(-1e9, 1e9)


def text(data: bytes, where: Any, what: str) -> str:
    """A name's stated length can be short, so it is read to the NUL."""
    length, start = where if isinstance(where, tuple) else where.item()
    if not length:
        return ""
    if start >= len(data):
        raise _outside(what, start + 1, data)
    return data[start : start + 512].partition(b"\0")[0].decode(errors="replace")


def chunks(data: bytes, wanted: tuple[bytes, ...]) -> dict[bytes, bytes]:
    """The wanted chunks, by tag. Unlike those of buildings and terrain, these tags are not reversed."""
    found, place = {}, 0
    while place + 8 <= len(data):
        tag, size = struct.unpack_from("<4sI", data, place)
        if not any(tag):  # padding
            break
        place += 8 + size
        if place > len(data):
            raise _outside(f"bytes of chunk {ascii(tag)[1:]}", place, data)
        if tag in wanted:
            found[tag] = data[place - size : place]
    return found


def chunk_rows(found: dict[bytes, bytes], tag: bytes, dtype: DTypeLike = "<u4") -> list[Any]:
    """The whole records of a chunk that is nothing but a list. One that is absent has none."""
    body = found.get(tag, b"")
    count = len(body) // np.dtype(dtype).itemsize
    return list(table(body, (count, 0), dtype, f"entries of {tag.decode()}").tolist())


def _outside(what: str, end: int, data: bytes) -> GxError:
    return GxError(f"damaged or cut short: the {what} end at byte {end:,}, but there are {len(data):,} bytes")
