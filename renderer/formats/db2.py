"""The DB2 files of clients from 8.0 on: WDC2 to WDC5. Columns of numbers are read, and text is not."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError, UnsupportedError
from renderer.formats.number_index import NumberIndex
from renderer.limits import MAX_TABLE_ROWS

Values = NDArray[np.uint32]

SIGNATURES = rb"WDB[3-6]|WDC\d|1SLC"  # of every DB2 file after WDB2, whether or not it is read
HEADER = struct.Struct("<8xI4x2I12x2HI8x4I")
HEADER_AT = {b"WDC2": 4, b"1SLC": 4, b"WDC3": 4, b"WDC4": 4, b"WDC5": 136}  # 1SLC is early Classic's WDC2
SECTION, WDC2_SECTION = struct.Struct("<Q3I4x2I4xI"), struct.Struct("<Q4I4x2I")
COLUMN = struct.Struct("<2H5I")
VARYING_RECORDS, ID_LIST = 0x1, 0x4  # flags
IN_RECORD, BITS, COMMON, PALETTE, PALETTE_ARRAY, SIGNED_BITS = range(6)  # how a column is stored
MAX_ARRAY_LENGTH = 64


class Storage(NamedTuple):
    """How a column is stored."""

    bit_offset: int
    bits: int
    extra_bytes: int  # of its palette, or of its values by id
    kind: int
    default: int  # of a column whose values are stored by id
    unused: int
    length: int  # of an array in a palette


class Section(NamedTuple):
    """A run of rows. Those that the game has not yet revealed are in sections of their own."""

    key_name: int
    offset: int
    rows: int
    string_bytes: int
    id_bytes: int
    relation_bytes: int
    copies: int


class Db2:
    """A table's `ids`, and its columns in the same order. A section that is locked adds to `locked_rows`."""

    def __init__(self, data: bytes) -> None:
        self._data, magic = data, data[:4]
        if magic not in HEADER_AT:
            raise UnsupportedError(f"it is a DB2 table of the kind {magic!r}; only WDC2 to WDC5 are read")
        self._at = HEADER_AT[magic]
        header = HEADER.unpack(self._next(HEADER.size))
        self._record_bytes, self.table_hash, self.layout_hash, flags, id_column, self.width = header[:6]
        storage_bytes, _, palette_bytes, section_count = header[6:]
        if flags & VARYING_RECORDS:
            raise UnsupportedError("its records vary in size, and such a table is not read")
        sections = self._section_table(section_count, is_wdc2=magic in (b"WDC2", b"1SLC"))
        self._element_bits = [
            32 - unused for (unused,) in struct.iter_unpack("<h2x", self._next(4 * self.width))
        ]
        if storage_bytes != COLUMN.size * self.width:
            raise GxError(f"it describes its {self.width} columns in {storage_bytes:,} bytes")
        self._storage = [Storage(*each) for each in COLUMN.iter_unpack(self._next(storage_bytes))]
        self._palettes_at, self._common_at = self._at, self._at + palette_bytes
        listed_ids, copies = self._read_sections(sections)
        self._stored_ids = listed_ids  # which reading a column needs, even the column of ids
        if not flags & ID_LIST:
            self._stored_ids = self._stored(id_column, 32)[:, 0]
        if len(self._stored_ids) != len(self._records):
            raise GxError(f"it has {len(self._stored_ids):,} ids for {len(self._records):,} rows")
        # A copy of a locked row has no original here.
        originals = NumberIndex(self._stored_ids).first_positions(copies[:, 1])
        self.ids: Values = np.concatenate([self._stored_ids, copies[originals >= 0, 0]])
        self._rows = np.concatenate([np.arange(len(self._records)), originals[originals >= 0]])

    def column(self, number: int, bits: int = 32) -> Values:
        """(rows, length): a column or an array. Its type has `bits`; palettes hold junk above those."""
        return self._stored(number, bits).take(self._rows, axis=0)

    def parents(self) -> Values:
        """For each row, the id of the row of another table that it belongs to, or 0."""
        return self._parents.take(self._rows)

    def _section_table(self, count: int, *, is_wdc2: bool) -> list[Section]:
        if is_wdc2:
            entries = WDC2_SECTION.iter_unpack(self._next(WDC2_SECTION.size * count))
            return [
                Section._make([*head, ids, related, copied // 8]) for *head, copied, ids, related in entries
            ]
        return [Section(*each) for each in SECTION.iter_unpack(self._next(SECTION.size * count))]

    def _read_sections(self, sections: list[Section]) -> tuple[Values, Values]:
        """Keep the records and parents of the open sections. Give their ids, and their (copy, original)."""
        if (rows := sum(each.rows + each.copies for each in sections)) > MAX_TABLE_ROWS:
            raise UnsupportedError(f"it has {rows:,} rows; the limit is {MAX_TABLE_ROWS:,}")
        records, ids, copies, parents = [b""], [b""], [b""], [np.empty(0, np.uint32)]
        self.locked_rows = 0
        for section in sections:
            if section.rows and section.offset < self._at:
                raise GxError("its sections overlap")
            self._at = max(self._at, section.offset)
            own_records = self._next(section.rows * self._record_bytes)
            self._at += section.string_bytes
            own_ids, own_copies = self._next(section.id_bytes & ~3), self._next(8 * section.copies)
            relations = self._next(section.relation_bytes)
            if section.key_name and not (own_records + own_ids).strip(b"\0"):
                self.locked_rows += section.rows
                continue
            records.append(own_records)
            ids.append(own_ids)
            copies.append(own_copies)
            parents.append(_parents(relations, section.rows))
        self._parents = np.concatenate(parents)
        self._records = np.frombuffer(b"".join(records), np.uint8).reshape(
            len(self._parents), self._record_bytes
        )
        return np.frombuffer(b"".join(ids), "<u4"), np.frombuffer(b"".join(copies), "<u4").reshape(-1, 2)

    def _stored(self, number: int, bits: int) -> Values:
        """A column of the rows that are no copies."""
        if not 0 <= number < self.width:
            raise GxError(f"it has {self.width} columns, and column {number} is needed")
        storage, mask = self._storage[number], np.uint32((1 << bits) - 1)
        if storage.kind == IN_RECORD:
            element = self._element_bits[number]
            if element not in (8, 16, 32) or not 1 <= storage.bits // element <= MAX_ARRAY_LENGTH:
                raise GxError(f"column {number} has {storage.bits} bits, in elements of {element}")
            starts = range(storage.bit_offset, storage.bit_offset + storage.bits - element + 1, element)
            return np.column_stack([self._bits(start, element) for start in starts])
        if storage.kind == COMMON:
            pairs = self._extra(number, (COMMON,), self._common_at, 2)
            values = np.append(pairs[:, 1], np.uint32(storage.default))
            places = NumberIndex(pairs[:, 0]).first_positions(self._stored_ids)  # -1 picks the default
            return np.asarray(values[places, None] & mask)
        values = self._bits(storage.bit_offset, storage.bits)
        if storage.kind in (PALETTE, PALETTE_ARRAY):
            length = storage.length if storage.kind == PALETTE_ARRAY else 1
            palette = self._extra(number, (PALETTE, PALETTE_ARRAY), self._palettes_at, length)
            if len(values) and values.max() >= len(palette):
                raise GxError(f"column {number} points past the end of its palette")
            return palette[values] & mask
        if storage.kind == SIGNED_BITS and storage.bits:
            sign = np.uint32(1 << storage.bits - 1)
            values = (values ^ sign) - sign
        if storage.kind in (BITS, SIGNED_BITS):
            return values.reshape(-1, 1)
        raise UnsupportedError(f"column {number} is stored in the unknown way {storage.kind}")

    def _bits(self, offset: int, count: int) -> Values:
        """Up to 32 bits of each record."""
        if count > 32 or offset + count > 8 * self._record_bytes:
            raise GxError(
                f"{count} bits at bit {offset} do not fit its records of {self._record_bytes} bytes"
            )
        window = np.zeros((len(self._records), 8), np.uint8)
        piece = self._records[:, offset // 8 : offset // 8 + 5]
        window[:, : piece.shape[1]] = piece
        values = window.view("<u8")[:, 0] >> np.uint64(offset % 8) & np.uint64((1 << count) - 1)
        return np.asarray(values, np.uint32)

    def _extra(self, number: int, kinds: tuple[int, ...], start: int, length: int) -> Values:
        """(entries, length): a column's share of the data that the columns of these kinds have in turn."""
        if not 1 <= length <= MAX_ARRAY_LENGTH:
            raise GxError(f"column {number} is an array of {length:,}")
        start += sum(each.extra_bytes for each in self._storage[:number] if each.kind in kinds)
        size = self._storage[number].extra_bytes
        return np.frombuffer(self._slice(start, size - size % (4 * length)), "<u4").reshape(-1, length)

    def _next(self, size: int) -> bytes:
        self._at += size
        return self._slice(self._at - size, size)

    def _slice(self, start: int, size: int) -> bytes:
        if size and start + size > len(self._data):
            raise GxError(f"truncated: {size:,} bytes at {start:,} lie outside its {len(self._data):,}")
        return self._data[start : start + size]


def _parents(relations: bytes, rows: int) -> Values:
    """From a count, two unused numbers, and then pairs of a parent's id and a row's number."""
    parents, body = np.zeros(rows, np.uint32), relations[12:]
    pairs = np.frombuffer(body, "<u4", len(body) // 8 * 2).reshape(-1, 2)
    pairs = pairs[pairs[:, 1] < rows]
    parents[pairs[:, 1]] = pairs[:, 0]
    return parents
