"""The client's DBC tables. Types are not stored, so the caller says what a field holds."""

import struct
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError, UnsupportedError

MAGIC = b"WDBC"
HEADER = struct.Struct("<4s4I")


class Dbc:
    """A table of four-byte fields. `ints`, `uints` and `floats` are (rows, fields) views of the same bytes.

    The number of `fields` tells the client's version. Field 0 is the id in nearly every table.
    """

    def __init__(self, data: bytes) -> None:
        if not data.startswith(MAGIC):
            raise GxError(f"not a DBC table: it begins {data[:4]!r}, not {MAGIC!r}")
        if len(data) < HEADER.size:
            raise GxError(f"truncated: a table's header is {HEADER.size} bytes, and there are {len(data)}")
        _, rows, fields, row_bytes, string_bytes = HEADER.unpack_from(data)
        end = HEADER.size + rows * row_bytes
        if end + string_bytes > len(data):
            raise GxError(
                f"truncated: {rows:,} rows and their strings take {end + string_bytes:,} bytes, "
                f"and there are {len(data):,}"
            )
        if not fields or row_bytes != 4 * fields:
            raise UnsupportedError(
                f"its rows are {row_bytes} bytes for {fields} fields; each field must be 4 bytes"
            )
        self.fields: int = fields
        self.uints: NDArray[np.uint32] = np.ndarray((rows, fields), "<u4", data, HEADER.size)
        self.ints: NDArray[np.int32] = self.uints.view("<i4")
        self.floats: NDArray[np.float32] = self.uints.view("<f4")
        self.strings = data[end : end + string_bytes] + b"\0"

    def __len__(self) -> int:
        return len(self.uints)

    def require(self, fields: int) -> None:
        """Refuse a table that has fewer fields than the caller is about to read."""
        if self.fields < fields:
            raise GxError(f"the table has {self.fields} fields; at least {fields} are needed")

    def row(self, id: int) -> int | None:
        """The number of the row with this id, or None. Of two with one id, the later counts."""
        return self._rows.get(int(id))

    def text(self, row: int, field: int) -> str:
        """The string that a field points at."""
        start = int(self.uints[row, field])
        if start >= len(self.strings):
            raise GxError(f"field {field} of row {row} points past the end of the table's strings")
        return self.strings[start : self.strings.index(0, start)].decode(errors="replace")

    def texts(self, field: int) -> list[str]:
        """That field's string in every row."""
        _, firsts, places = np.unique(self.uints[:, field], return_index=True, return_inverse=True)
        distinct = [self.text(row, field) for row in firsts.tolist()]  # thousands of rows share a few strings
        return [distinct[place] for place in places.tolist()]

    @cached_property
    def _rows(self) -> dict[int, int]:
        return dict(zip(self.uints[:, 0].tolist(), range(len(self)), strict=True))
