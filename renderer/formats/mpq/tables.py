"""The hash table and the block table. A client's take megabytes, so only what is asked for is decrypted."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from renderer.errors import naming
from renderer.formats.mpq.cipher import LANE, RUN_UP, decrypt, decrypt_middle, file_key
from renderer.formats.mpq.header import ENTRY_BYTES, TableSpan
from renderer.formats.mpq.methods import unpack
from renderer.formats.unpacking import ReadAt

NEVER_USED = 0xFFFFFFFF
PAGE = 2 * LANE  # entries that are decrypted together
WHOLE_AFTER = 1 / 32  # once this share of the pages has been decrypted, the whole has been paid for


class Page(NamedTuple):
    """Decrypted entries, from number `first` on."""

    first: int
    data: bytes
    unused: bytes  # for a hash table, a 1 for each entry that ends a search


class EncryptedTable:
    """Entries of 16 bytes, encrypted as one."""

    def __init__(self, name: str, span: TableSpan, read: ReadAt) -> None:
        self._name, self._span, self._read = name, span, read
        self._key = file_key(f"({name})".encode())
        self._pages: dict[int, Page] = {}
        self._whole: Page | None = None

    def whole(self) -> Page:
        """All the entries."""
        if self._whole is None:
            offset, entries, stored = self._span
            with naming(f"its {self._name}"):
                data = unpack(decrypt(self._read(offset, stored), self._key), entries * ENTRY_BYTES)
            self._whole, self._pages = _page(0, data), {}
        return self._whole

    def page(self, entry: int) -> Page:
        """A page that has this entry."""
        first = entry - entry % PAGE
        if page := self._whole or self._pages.get(first):
            return page
        offset, entries, stored = self._span
        if stored < entries * ENTRY_BYTES or (len(self._pages) + 1) * PAGE > WHOLE_AFTER * entries:
            return self.whole()
        start, end = max(first * ENTRY_BYTES - 4 * RUN_UP, 0), min(first + PAGE, entries) * ENTRY_BYTES
        data = (decrypt_middle if first else decrypt)(self._read(offset + start, end - start), self._key)
        page = self._pages[first] = _page(first, data)
        return page

    def matches(self, slot: int, checks: bytes) -> Iterator[tuple[int, int]]:
        """In a hash table, the locale and block number of each entry for a name, in the order of search."""
        entries = left = self._span.entries
        while left > 0:
            first, data, unused = self.page(slot := slot % entries)
            begin = slot - first
            end = min(len(unused), begin + left)
            gap = unused.find(1, begin, end)
            at, stop = begin * ENTRY_BYTES, (end if gap < 0 else gap) * ENTRY_BYTES
            while (at := data.find(checks, at, stop)) >= 0:
                if not at % ENTRY_BYTES:
                    yield struct.unpack_from("<H2xI", data, at + 8)
                at += 1
            if gap >= 0:
                return
            slot, left = first + end, left - (end - begin)


def _page(first: int, data: bytes) -> Page:
    return Page(first, data, (np.frombuffer(data, "<u4")[3::4] == NEVER_USED).tobytes())
