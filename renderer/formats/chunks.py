"""The container of WMO, ADT and WDT files: chunks of a reversed four-letter tag, a size and data."""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from renderer.errors import GxError

Bytes = bytes | memoryview
Reference = str | int  # to another file: its path, or from 8.1 its file id. "" and 0 name nothing.

_HEADER = struct.Struct("<4sI")
_LONGEST_NAME = 512


def walk(data: Bytes) -> Iterator[tuple[str, memoryview]]:
    """Each chunk's tag, as it is written in documents ("MVER"), and its data, without a copy.

    Real files end in junk, or in a chunk that claims more bytes than are left. So the walk stops at the
    first tag that is not letters and digits, and the last chunk is cut to the end of the data.
    """
    view, place = memoryview(data), 0
    while place + _HEADER.size <= len(view):
        tag, size = _HEADER.unpack_from(view, place)
        if not tag.isalnum():
            return
        start = place + _HEADER.size
        place = start + size
        yield tag[::-1].decode(), view[start:place]


class Chunks:
    """The chunks of a file or of another chunk, by tag. One that is absent reads as empty."""

    def __init__(self, data: Bytes) -> None:
        self.in_order = list(walk(data))
        self._found: dict[str, list[memoryview]] = {}
        self.lacking = 0  # the bytes that the last chunk claims beyond those that are left
        place = 0
        for tag, body in self.in_order:
            self._found.setdefault(tag, []).append(body)
            self.lacking = _HEADER.unpack_from(data, place)[1] - len(body)
            place += _HEADER.size + len(body)

    def __contains__(self, tag: str) -> bool:
        return tag in self._found

    def __getitem__(self, tag: str) -> memoryview:
        """The data of the first chunk with this tag."""
        return self._found[tag][0] if tag in self._found else memoryview(b"")

    def every(self, tag: str) -> list[memoryview]:
        """The data of all chunks with this tag, in the file's order."""
        return self._found.get(tag, [])

    def array(self, tag: str, dtype: DTypeLike) -> NDArray[Any]:
        """The first chunk with this tag, as a read-only array of the whole records that it holds."""
        return records(self[tag], dtype)

    def header(self, tag: str, dtype: DTypeLike) -> Any:
        """The one record that a chunk must start with."""
        if tag not in self:
            raise GxError(f"damaged or cut short: there is no {tag} chunk")
        if not len(found := self.array(tag, dtype)):
            needed = np.dtype(dtype).itemsize
            raise GxError(f"damaged or cut short: {tag} has {len(self[tag])} bytes, but needs {needed}")
        return found[0]

    def check_whole(self, forgiven: int = 0) -> None:
        """Refuse the data if its last chunk lacks more bytes than are forgiven."""
        if self.lacking > forgiven:
            raise GxError(f"cut short: its last chunk lacks {self.lacking:,} bytes")


def records(data: Bytes, dtype: DTypeLike) -> NDArray[Any]:
    """The whole records in the data, without a copy. Counts in headers go stale, but sizes do not."""
    record = np.dtype(dtype)
    return np.frombuffer(data, record, len(data) // record.itemsize)


def name_at(names: Bytes, offset: int) -> str:
    """The NUL-ended name at an offset in a chunk of names. It is empty if the offset is outside the chunk."""
    if offset < 0:
        return ""
    return bytes(names[offset : offset + _LONGEST_NAME]).partition(b"\0")[0].decode(errors="replace")
