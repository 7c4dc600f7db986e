"""Finding and reading a file in an archive. The archive is never read whole."""

import struct
import zlib
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError, naming
from renderer.formats.mpq.cipher import decrypt, decrypt_sectors, file_key, hash_name
from renderer.formats.mpq.header import ENTRY_BYTES, read_header
from renderer.formats.mpq.methods import has_own_checksum, unpack
from renderer.formats.mpq.tables import EncryptedTable
from renderer.formats.unpacking import ReadAt, check_growth
from renderer.limits import MAX_FILE_BYTES

IMPLODED = 0x00000100
COMPRESSED = 0x00000200
ENCRYPTED = 0x00010000
KEY_BY_OFFSET = 0x00020000
PATCH = 0x00100000
ONE_UNIT = 0x01000000
DELETE_MARKER = 0x02000000
CHECKSUMS = 0x04000000
EXISTS = 0x80000000

FIRST_FREE_MARK = 0xFFFFFFFE  # this and 0xFFFFFFFF stand in a free hash entry in place of a block
HASH_ENTRY = np.dtype([("checks", "<u8"), ("locale", "<u2"), ("platform", "<u2"), ("block", "<u4")])
NO_CHECKSUM = 0, 0xFFFFFFFF
PATCH_HEADER = struct.Struct("<I4xI16x")


class Block(NamedTuple):
    """An entry of the block table."""

    offset: int
    stored: int
    size: int
    flags: int


class Archive:
    """An archive of `file_bytes` bytes, which `read` gives. Names are bytes, in any letter case."""

    def __init__(self, read: ReadAt, file_bytes: int) -> None:
        self._read, self._file_bytes = read, file_bytes
        self.header = read_header(read, file_bytes)
        self._hashes = EncryptedTable("hash table", self.header.hashes, self._exactly)
        self._blocks = EncryptedTable("block table", self.header.blocks, self._exactly)

    def find(self, name: bytes) -> Block | None:
        """The name's block. The neutral locale's is preferred, as the game's languages are whole archives."""
        found = None
        for locale, number in self._hashes.matches(*hash_name(name)):
            if number < self.header.blocks.entries and (block := self._block(number)).flags & EXISTS:
                if not locale:
                    return block
                found = found or block
        return found

    def flags_of(self, checks: NDArray[np.uint64]) -> NDArray[np.uint32]:
        """The flags of many names' blocks, given their `name_checks`; 0 for a name that is not here."""
        entries, flags = self._entries()
        if not len(entries):
            return np.zeros(len(checks), np.uint32)
        entries = entries[np.lexsort((entries["locale"], entries["checks"]))]
        nearest = entries[np.searchsorted(entries["checks"].copy(), checks).clip(max=len(entries) - 1)]
        return np.where(nearest["checks"] == checks, flags[nearest["block"]], 0)

    def count_files_besides(self, checks: NDArray[np.uint64]) -> int:
        """How many files it holds that none of these names leads to. Delete markers are not counted."""
        entries, flags = self._entries()
        others = flags & (EXISTS | DELETE_MARKER) == EXISTS
        others[entries["block"][np.isin(entries["checks"], checks)]] = False
        return int(others.sum())

    def count_garbled_entries(self) -> int:
        """How many entries of the hash table are neither free nor lead to a block. Files are lost in them."""
        blocks = np.frombuffer(self._hashes.whole().data, HASH_ENTRY)["block"]
        return int(((blocks >= self.header.blocks.entries) & (blocks < FIRST_FREE_MARK)).sum())

    def read(self, name: bytes, block: Block, most: int = MAX_FILE_BYTES) -> bytes:
        """The bytes of a block, or the first `most`. An incremental patch gives its PTCH file."""
        offset, stored, size, flags = block
        key = file_key(name) if flags & ENCRYPTED else 0
        if flags & KEY_BY_OFFSET:
            key = (key + offset) ^ size
        offset += self.header.start
        if flags & PATCH:
            skipped, size = PATCH_HEADER.unpack(self._exactly(offset, PATCH_HEADER.size))
            offset, stored = offset + skipped, stored - skipped
        if not size:
            return b""
        if not 0 <= stored <= self._file_bytes - offset:
            raise GxError(f"truncated or damaged: its {stored:,} bytes would run past the archive's end")
        packed = flags & (IMPLODED | COMPRESSED)
        check_growth(stored if packed else size, size)

        step = size if flags & ONE_UNIT else self.header.sector_bytes
        starts = range(0, min(size, max(most, 1)), step)
        if packed and not flags & ONE_UNIT:
            # For a whole file, one read fetches the table of sectors and the sectors.
            table_bytes = 4 * len(starts) + 4
            data = self._exactly(offset, max(table_bytes, stored if most >= size else 0))
            table = decrypt(data[:table_bytes], key - 1) if flags & ENCRYPTED else data
            edges = list(struct.unpack_from(f"<{len(starts) + 1}I", table))
            if edges != sorted(edges) or edges[-1] > stored:
                raise GxError("its table of sectors is damaged")
        else:
            data, edges = b"", [0, stored] if packed else [*starts, min(size, starts[-1] + step)]
        if len(data) < edges[-1]:
            data = self._exactly(offset, edges[-1])
        if not packed and not flags & ENCRYPTED:
            return data[:most]
        pieces = [data[start:end] for start, end in pairwise(edges)]
        if flags & ENCRYPTED:
            pieces = decrypt_sectors(pieces, key)
        imploded = not flags & COMPRESSED
        sizes = [step] * (len(pieces) - 1) + [min(step, size - starts[-1])]
        if flags & CHECKSUMS and packed and not flags & ONE_UNIT:
            self._verify(pieces, sizes, Block(offset, stored, size, flags), key)
        return b"".join(map(unpack, pieces, sizes, repeat(imploded)))[:most]

    def _verify(self, pieces: list[bytes], sizes: list[int], block: Block, key: int) -> None:
        """Compare sectors with the archive's checksums, unless their compression has a checksum itself."""
        imploded = not block.flags & COMPRESSED
        numbers = [n for n, piece in enumerate(pieces) if imploded or not has_own_checksum(piece, sizes[n])]
        checksums = self._checksums(block, key) if numbers else ()
        for n in numbers if checksums else ():
            if checksums[n] not in NO_CHECKSUM and checksums[n] != zlib.adler32(pieces[n], 0):
                raise GxError(f"it is damaged: sector {n} does not match its checksum")

    def _checksums(self, block: Block, key: int) -> tuple[int, ...]:
        """They follow the last sector, as one more. Many archives set the flag and store none."""
        count = -(-block.size // self.header.sector_bytes)
        table = self._exactly(block.offset, min(4 * count + 8, block.stored)).ljust(4 * count + 8, b"\0")
        first, *_, start, end = struct.unpack(
            f"<{count + 2}I", decrypt(table, key - 1) if block.flags & ENCRYPTED else table
        )
        if first != len(table) or not start < end <= min(block.stored, start + 4 * count):
            return ()
        with naming("its checksums"):
            return struct.unpack(
                f"<{count}I", unpack(self._exactly(block.offset + start, end - start), 4 * count)
            )

    def _entries(self) -> tuple[NDArray[np.void], NDArray[np.uint32]]:
        """The hash entries that lead to a block that exists, and the flags of all blocks."""
        entries = np.frombuffer(self._hashes.whole().data, HASH_ENTRY)
        flags = np.frombuffer(self._blocks.whole().data, "<u4")[3::4]
        entries = entries[entries["block"] < len(flags)]
        return entries[flags[entries["block"]] >= EXISTS], flags

    def _block(self, number: int) -> Block:
        first, data, _ = self._blocks.page(number)
        offset, stored, size, flags = struct.unpack_from("<4I", data, (number - first) * ENTRY_BYTES)
        if self.header.high_offsets:
            offset |= int.from_bytes(self._exactly(self.header.high_offsets + 2 * number, 2), "little") << 32
        return Block(offset, stored, size, flags)

    def _exactly(self, offset: int, size: int) -> bytes:
        data = self._read(offset, size) if size <= self._file_bytes - offset else b""
        if len(data) != size:
            raise GxError(
                f"truncated or damaged: {size:,} bytes at {offset:,} lie outside its {self._file_bytes:,}"
            )
        return data
