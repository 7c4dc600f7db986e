"""An archive's header, which says where its tables are."""

import struct
from typing import NamedTuple

from renderer.errors import GxError
from renderer.formats.signatures import refuse_not_drawn
from renderer.formats.unpacking import ReadAt
from renderer.limits import MAX_ARCHIVE_ENTRIES

MAGIC, USER_DATA = b"MPQ\x1a", b"MPQ\x1b"
ENTRY_BYTES = 16
HEADER_BYTES = (32, 44, 44, 208)  # the least for each version
HEADER_SEARCH_BYTES = 1 << 24  # an archive can follow a program or a map's own header


class TableSpan(NamedTuple):
    """Where a table is. It is compressed if it is stored in less than its entries take."""

    offset: int
    entries: int
    stored: int


class Header(NamedTuple):
    """Offsets here count from the start of the file. Those of blocks count from `start`."""

    start: int
    version: int
    sector_bytes: int
    hashes: TableSpan
    blocks: TableSpan
    high_offsets: int  # of the table with bits 32 to 47 of each block's offset; 0 if there is none


def read_header(read: ReadAt, file_bytes: int) -> Header:
    """Find the header, and check that the tables lie in the file."""
    start = find_header(read)
    data = read(start, HEADER_BYTES[-1])
    version = int.from_bytes(data[12:14], "little")
    if version >= len(HEADER_BYTES):
        raise GxError(f"its header has version {version}; only 0 to 3 are known")
    if len(data) < HEADER_BYTES[version]:
        raise GxError(f"truncated: its header is {HEADER_BYTES[version]} bytes, and there are {len(data)}")
    header_bytes, shift, hash_at, block_at, hashes, blocks = struct.unpack_from("<4xI6xBx4I", data)
    high_at, hash_high, block_high = struct.unpack_from("<Q2H", data, 0x20) if version else (0, 0, 0)
    hash_at, block_at = hash_at | hash_high << 32, block_at | block_high << 32
    if not hashes:
        raise GxError("it has no hash table; an archive with only HET and BET tables is not read")
    if max(hashes, blocks) > MAX_ARCHIVE_ENTRIES:
        raise GxError(f"a table has {max(hashes, blocks):,} entries; the limit is {MAX_ARCHIVE_ENTRIES:,}")
    if hashes & (hashes - 1):
        raise GxError(f"its hash table has {hashes:,} entries, which is not a power of two")

    ends = [hash_at, block_at, high_at] if version else []
    if version == 2 and min(header_bytes, len(data)) >= 68:
        ends += struct.unpack_from("<3Q", data, 0x2C)
    stated = struct.unpack_from("<2Q", data, 0x44) if version == 3 else (0, 0)

    def span(name: str, at: int, entries: int, stored: int) -> TableSpan:
        whole = entries * ENTRY_BYTES
        stored = min(whole, stored or min((end - at for end in ends if end > at), default=whole))
        if entries and start + at + stored > file_bytes:
            raise GxError(
                f"truncated: its {name} table ends at byte {start + at + stored:,} of {file_bytes:,}"
            )
        return TableSpan(start + at, entries, stored)

    tables = span("hash", hash_at, hashes, stated[0]), span("block", block_at, blocks, stated[1])
    return Header(start, version, 512 << shift, *tables, high_at and start + high_at)


def find_header(read: ReadAt) -> int:
    """Where the header begins. It can follow a program's stub, or a block of user data."""
    if (head := read(0, 64)).startswith(MAGIC):
        return 0
    if not head.startswith(USER_DATA):
        refuse_not_drawn(head)
    for base in range(0, HEADER_SEARCH_BYTES, 1 << 18):
        if not (data := read(base, 1 << 18)):
            break
        for at in range(0, len(data), 512):
            skip = int.from_bytes(data[at + 8 : at + 12], "little") if data.startswith(USER_DATA, at) else 0
            if data.startswith((MAGIC, USER_DATA), at) and read(base + at + skip, 4) == MAGIC:
                return base + at + skip
    raise GxError("not an MPQ archive: it has no header")
