"""DBC tables, built from Python values."""

import struct


def dbc(rows, fields=None):
    """A row is a list of ints, floats and strings, or {field: value}. Fields that are not given are 0."""
    rows = [row if isinstance(row, dict) else dict(enumerate(row)) for row in rows]
    fields = fields or max(max(row) for row in rows) + 1
    strings, offsets, body = bytearray(1), {"": 0}, bytearray()
    for row in rows:
        for value in (row.get(field, 0) for field in range(fields)):
            if isinstance(value, str):
                if value not in offsets:
                    offsets[value] = len(strings)
                    strings += value.encode() + b"\0"
                value = offsets[value]
            body += struct.pack("<f", value) if isinstance(value, float) else struct.pack("<I", value % 2**32)
    return struct.pack("<4s4I", b"WDBC", len(rows), fields, 4 * fields, len(strings)) + body + strings


def write_dbc(tree, name, rows, fields=None):
    """Write DBFilesClient/NAME.dbc under a game tree."""
    path = tree / "DBFilesClient" / f"{name}.dbc"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(dbc(rows, fields))
    return path
