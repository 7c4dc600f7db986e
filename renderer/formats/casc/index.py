"""An .idx file, which says where in the data files the blob with an encoded key lies."""

import struct
from bisect import bisect_left, bisect_right
from functools import reduce
from operator import xor
from typing import NamedTuple

import numpy as np

from renderer.errors import GxError, UnsupportedError
from renderer.formats.casc.jenkins import hashlittle2

BUCKETS = 16  # an install has one index for each
KEY_BYTES = 9  # an index keeps only the start of each key
ENTRY_BYTES = 18
BLOB_PREFIX_BYTES = 30  # before each blob; real installs can have junk there
HEADER = struct.Struct("<I4xH2x3sB16xI4x")
VERSION, FIELD_WIDTHS = 7, bytes([4, 5, KEY_BYTES])

# The journal follows the sorted entries, in pages of slots. A slot has a guard, an entry and a status.
PAGE_BYTES, SLOT_BYTES, GUARD_BYTES = 512, 24, 4
PRESENT = 0  # the other statuses mean that the blob was deleted, or is not downloaded


class Location(NamedTuple):
    """Where a blob lies."""

    archive: int  # the NNN of data.NNN
    offset: int
    size: int


def bucket_of(key: bytes) -> int:
    """The bucket whose index should have an encoded key."""
    folded = reduce(xor, key[:KEY_BYTES])
    return (folded ^ folded >> 4) & 15


class Index:
    """The entries of one bucket. Its checksums are not read, since each blob is checked when it is."""

    def __init__(self, data: bytes) -> None:
        if len(data) < HEADER.size:
            raise GxError(f"truncated: an index's header is {HEADER.size} bytes, and there are {len(data)}")
        header_bytes, version, widths, self._offset_bits, size = HEADER.unpack_from(data)
        if header_bytes != 16 or size % ENTRY_BYTES or HEADER.size + size > len(data):
            raise GxError("its header does not fit its entries")
        if (version, widths) != (VERSION, FIELD_WIDTHS):
            raise UnsupportedError(f"it is an index of version {version}, or of a layout that is not read")
        self._entries = _in_order(data[HEADER.size : HEADER.size + size])
        self._journal = data[-(-(HEADER.size + size) // PAGE_BYTES) * PAGE_BYTES :]

    def locations(self, key: bytes) -> list[Location]:
        """Where the blob may lie: by the sorted entries, and then by the journal."""
        key, numbers = key[:KEY_BYTES], range(0, len(self._entries), ENTRY_BYTES)

        def key_at(at: int) -> bytes:
            return self._entries[at : at + KEY_BYTES]

        matches = numbers[bisect_left(numbers, key, key=key_at) : bisect_right(numbers, key, key=key_at)]
        entries = [self._entries[at : at + ENTRY_BYTES] for at in matches]
        if (newest := self._newest_in_journal(key)) and newest[ENTRY_BYTES] == PRESENT:
            entries.append(newest)
        return [location for entry in entries if (location := self._location(entry)).size > 0]

    def is_withdrawn(self, key: bytes) -> bool:
        """Whether the journal says that the blob was deleted, or is not downloaded."""
        newest = self._newest_in_journal(key[:KEY_BYTES])
        return newest is not None and newest[ENTRY_BYTES] != PRESENT

    def _newest_in_journal(self, key: bytes) -> bytes | None:
        """The entry with its status. The guard tells a slot from other bytes, wherever the journal starts."""
        end = len(self._journal)
        while (at := self._journal.rfind(key, 0, end)) >= 0:
            if at % PAGE_BYTES % SLOT_BYTES == GUARD_BYTES:
                guard = int.from_bytes(self._journal[at - GUARD_BYTES : at], "little")
                slot = self._journal[at : at + ENTRY_BYTES + 1]
                if len(slot) > ENTRY_BYTES and guard == hashlittle2(slot)[0] | 0x80000000:
                    return slot
            end = at + KEY_BYTES - 1
        return None

    def _location(self, entry: bytes) -> Location:
        archive, offset = divmod(int.from_bytes(entry[KEY_BYTES:14], "big"), 1 << self._offset_bits)
        size = int.from_bytes(entry[14:ENTRY_BYTES], "little")
        return Location(archive, offset + BLOB_PREFIX_BYTES, size - BLOB_PREFIX_BYTES)


def _in_order(entries: bytes) -> bytes:
    table = np.frombuffer(entries, [("high", ">u8"), ("low", "u1"), ("rest", "V9")])
    high = table["high"].astype(np.uint64)
    return entries if (high[1:] > high[:-1]).all() else table[np.lexsort((table["low"], high))].tobytes()
