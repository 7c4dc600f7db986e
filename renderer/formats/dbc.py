"""The DBC files in which clients up to 5.4 keep their tables, and the WDB2 files that 4.0 added."""

import struct

import numpy as np

from renderer.errors import GxError

WDBC, WDB2 = b"WDBC", b"WDB2"
COUNTS = struct.Struct("<4x4I")
WDB2_IDS = struct.Struct("<32x2I8x")  # the whole of that header; these are the lowest and the highest id
WDB2_INDEX_BYTES = 6  # for each id in that range


def read_dbc(data: bytes) -> tuple[np.ndarray, int, bytes]:
    """The bytes of each row, the number of fields in one, and the strings."""
    if not data.startswith((WDBC, WDB2)):
        raise GxError(f"not a DBC table: it begins {data[:4]!r}, not {WDBC!r}")
    start = (WDB2_IDS if data.startswith(WDB2) else COUNTS).size
    if len(data) < start:
        raise GxError(f"truncated: a table's header is {start} bytes, and there are {len(data)}")
    rows, fields, row_bytes, string_bytes = COUNTS.unpack_from(data)
    if data.startswith(WDB2):
        lowest, highest = WDB2_IDS.unpack_from(data)
        start += WDB2_INDEX_BYTES * max(highest - lowest + 1, 0) if highest else 0
    end = start + rows * row_bytes
    if end + string_bytes > len(data):
        raise GxError(
            f"truncated: {rows:,} rows and their strings take {end + string_bytes:,} bytes, "
            f"and there are {len(data):,}"
        )
    return np.ndarray((rows, row_bytes), np.uint8, data, start), fields, data[end : end + string_bytes]
