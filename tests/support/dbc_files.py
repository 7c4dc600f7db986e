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


def wdb2(rows, fields=None, indexed=True):
    """The same as a WDB2 file, which may have an index of ids before its rows."""
    plain, ids = dbc(rows, fields), [row[0] for row in rows]
    lowest, highest = (min(ids), max(ids)) if indexed else (0, 0)
    index = b"\xee" * 6 * (highest - lowest + 1) * indexed
    return b"WDB2" + plain[4:20] + struct.pack("<7I", 0, 15595, 0, lowest, highest, 1, 0) + index + plain[20:]


def samples():
    """Tables with the layout of LightSkybox."""
    return [make([[1, "a", 0], [7, "bc", 2]]) for make in (dbc, wdb2)]


def write_dbc(tree, name, rows, fields=None):
    """Write DBFilesClient/NAME.dbc under a game tree."""
    path = tree / "DBFilesClient" / f"{name}.dbc"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(dbc(rows, fields))
    return path
