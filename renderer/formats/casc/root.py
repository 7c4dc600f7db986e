"""The root, which leads from a file id or the hash of a name to the content keys of that file's variants."""

import struct
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError, UnsupportedError
from renderer.formats.casc.config import LOCALES
from renderer.formats.casc.jenkins import name_hash
from renderer.formats.number_index import LOW_BITS, NumberIndex
from renderer.formats.unpacking import ReadAt
from renderer.limits import MAX_CASC_PIECES, MAX_FILE_IDS

MAGIC = b"TSFM"
KEY_BYTES, HASH_BYTES = 16, 8
LOW_VIOLENCE, NOT_LOADED, NO_NAMES = 0x80, 0x100, 0x10000000  # flags of a block
OLD_BLOCK, NEW_BLOCK = struct.Struct("<3I"), struct.Struct("<4IB")


class RootLayout(NamedTuple):
    """One of the four ways in which a root is laid out."""

    header_bytes: int
    block_header: struct.Struct
    interleaved: bool = False  # whether each key is followed by its name's hash


BARE = RootLayout(0, OLD_BLOCK, interleaved=True)  # from 6.0
COUNTED = RootLayout(12, OLD_BLOCK)  # from 8.2
VERSIONED = {1: RootLayout(24, OLD_BLOCK), 2: RootLayout(24, NEW_BLOCK)}  # from 10.1.7, and from 11.1


class Block(NamedTuple):
    """Files that have the same flags and locales."""

    first: int  # the number of its first entry in the whole root
    entries: int
    flags: int
    locales: int
    keys_at: int


class Root:
    """A root of `size` bytes. Its file ids are read at once, and its names and keys when asked for."""

    def __init__(self, read: ReadAt, size: int) -> None:
        self._read, self._size = read, size
        head = read(0, 12)
        if head.startswith(b"TVFS"):
            raise UnsupportedError("this build lists its files only in TVFS, which is not read")
        header_bytes, version = struct.unpack_from("<2I", head.ljust(12), 4)
        self._layout = COUNTED if head.startswith(MAGIC) else BARE
        # The older header has the numbers of files and of named files where the newer has these two.
        if self._layout is COUNTED and header_bytes == 24 and not self._fits(COUNTED, files=24):
            if version not in VERSIONED:
                raise UnsupportedError(f"it has version {version}; only 1 and 2 are read")
            self._layout = VERSIONED[version]
        self._blocks = self._read_blocks(self._layout)
        self._firsts = [block.first for block in self._blocks]
        self.ids = NumberIndex(np.concatenate([np.empty(0, np.uint32), *map(self._ids_of, self._blocks)]))

    def content_keys(self, id: int, locale: str) -> list[bytes]:
        """The keys of a file's variants, the best for a locale first. Only some may be installed."""

        def rank(block: Block) -> tuple[bool, bool, bool]:
            masks = LOCALES[locale], LOCALES["enUS"]
            foreign = [bool(block.locales) and not block.locales & mask for mask in masks]
            return bool(block.flags & LOW_VIOLENCE), foreign[0], foreign[0] and foreign[1]

        found = [(self._blocks[bisect_right(self._firsts, entry) - 1], entry) for entry in self.ids.find(id)]
        stride = KEY_BYTES + HASH_BYTES * self._layout.interleaved
        return [
            self._read(block.keys_at + stride * (entry - block.first), KEY_BYTES)
            for block, entry in sorted(found, key=lambda pair: rank(pair[0]))
            if not block.flags & NOT_LOADED
        ]

    def id_of(self, name: str) -> int | None:
        """The file id of a name, if the root has its hash. Most files of recent builds have none."""
        index, high_halves, ids = self._names
        hash = name_hash(name)
        return next((int(ids[n]) for n in index.find(hash & LOW_BITS) if high_halves[n] == hash >> 32), None)

    @cached_property
    def _names(self) -> tuple[NumberIndex, NDArray[np.uint32], NDArray[np.uint32]]:
        """For each entry with a name: the low half of its hash, the high half, and its file id."""
        named = [block for block in self._blocks if self._has_names(block.flags, self._layout)]
        columns, at = np.empty((3, sum(block.entries for block in named)), np.uint32), 0
        for block in named:
            count = block.entries
            if self._layout.interleaved:
                halves = self._words(block.keys_at, 6 * count).reshape(-1, 6)[:, 4:]
            else:
                halves = self._words(block.keys_at + KEY_BYTES * count, 2 * count).reshape(-1, 2)
            columns[:2, at : at + count], columns[2, at : at + count] = halves.T, self._ids_of(block)
            at += count
        return NumberIndex(columns[0]), columns[1], columns[2]

    def _fits(self, layout: RootLayout, files: int) -> bool:
        try:
            return sum(block.entries for block in self._read_blocks(layout)) == files
        except GxError:
            return False

    def _read_blocks(self, layout: RootLayout) -> list[Block]:
        blocks: list[Block] = []
        at, first, header = layout.header_bytes, 0, layout.block_header
        while at + header.size <= self._size:
            count, *fields = header.unpack(self._read(at, header.size))
            if header is NEW_BLOCK:
                locales, flags = fields[0], fields[1] | fields[2] | fields[3] << 17
            else:
                flags, locales = fields
            blocks.append(Block(first, count, flags, locales, at + header.size + 4 * count))
            at = blocks[-1].keys_at + count * (KEY_BYTES + HASH_BYTES * self._has_names(flags, layout))
            first += count
            if at <= self._size and (first > MAX_FILE_IDS or len(blocks) > MAX_CASC_PIECES):
                limits = f"{MAX_FILE_IDS:,} entries or {MAX_CASC_PIECES:,} blocks"
                raise UnsupportedError(f"it has over {limits}, which is the limit")
        if at != self._size:
            raise GxError(f"its blocks end at byte {at:,} of {self._size:,}")
        return blocks

    def _ids_of(self, block: Block) -> NDArray[np.uint32]:
        """Each id is stored as the gap after the one before."""
        gaps = self._words(block.keys_at - 4 * block.entries, block.entries)
        return np.asarray(
            np.cumsum(gaps, dtype=np.uint32) + np.arange(block.entries, dtype=np.uint32), np.uint32
        )

    def _words(self, offset: int, count: int) -> NDArray[np.uint32]:
        return np.frombuffer(self._read(offset, 4 * count), "<u4")

    @staticmethod
    def _has_names(flags: int, layout: RootLayout) -> bool:
        return layout.interleaved or not flags & NO_NAMES
