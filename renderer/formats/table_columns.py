"""A name and a type for every field of a table, so that all of it can be shown.

A table's file has neither. Where we know no layout, a field is named by its number, and its type is guessed.
"""

import re

import numpy as np

from renderer.errors import UnsupportedError, warn
from renderer.formats import db2
from renderer.formats.dbc import read_dbc
from renderer.formats.table import Table, read_table
from renderer.formats.table_layouts import Column, ColumnType, table_name
from renderer.limits import MAX_TABLE_ROW_BYTES

SURELY_TEXT = 4  # so many different values that all point at the start of a string are no accident
LIKELY_FLOATS = 1e-12, 1e12  # read as integers, these are all over 700 million


def whole_table(stem: str, data: bytes, file: object = None) -> Table:
    """The table, with a column for each of its fields and in their order."""
    if re.match(db2.SIGNATURES, data):
        table = read_table(stem, data, file)
        warn(
            "partial-table", "of this kind of DB2 table, only the columns that are drawn from are read", file
        )
        return table
    rows, fields, strings = read_dbc(data)
    if not 0 < (width := rows.shape[1]) <= MAX_TABLE_ROW_BYTES:
        raise UnsupportedError(f"its rows are {width:,} bytes; a row must be 1 to {MAX_TABLE_ROW_BYTES:,}")
    if width != 4 * fields:  # some fields are single bytes, and nothing says which
        if width != fields:
            warn("unknown-layout", f"its {fields} fields take {width} bytes, so each byte is a column", file)
        columns = {f"byte_{byte}": Column("uint", byte) for byte in range(width)}
        return Table(table_name(stem), columns, rows.astype(np.uint32), file=file)
    try:
        table = read_table(stem, data, file)
    except UnsupportedError as error:
        warn("unknown-layout", f"its columns get no names: {error}", file)
        table = Table(table_name(stem), {}, rows.view("<u4"), strings, file=file)
    ordered = sorted((dict(table.columns) | _guessed_columns(table)).items(), key=lambda pair: pair[1].field)
    return Table(table.name, dict(ordered), table.cells, strings, table.versions, file)


def is_guessed(column: str) -> bool:
    """Whether the column of this name is one that no known layout has."""
    return re.fullmatch(r"(field|byte)_\d+", column) is not None


def _guessed_columns(table: Table) -> dict[str, Column]:
    known = {field + place for _, field, length in table.columns.values() for place in range(length or 1)}
    values = {
        field: np.unique(cells[cells > 0]) for field, cells in enumerate(table.cells.T) if field not in known
    }
    texts = _text_fields(table, values)
    return {
        f"field_{field}": Column("text" if field in texts else _number_type(each), field)
        for field, each in values.items()
    }


def _text_fields(table: Table, values: dict[int, np.ndarray]) -> set[int]:
    """Text points at the starts of strings. A few values can do so by chance, as 1 always does.

    So a field with few values is text only if it accounts for a string that no other field does.
    """
    is_start = np.frombuffer(b"\0" + table.strings[:-2], np.uint8) == 0
    # Some editors begin the strings with a second zero, which is no text that a field has to account for.
    accounted = np.frombuffer(table.strings, np.uint8) == 0
    for name, column in table.columns.items():
        if column.type == "text":
            accounted[table[name].clip(max=len(accounted) - 1)] = True
    texts = set()
    # Field 0 is nearly always the id. Among equals, a flag is less likely to come before a name than after.
    for field in sorted(values.keys() - {0}, key=lambda field: (-len(values[field]), field)):
        offsets = values[field]
        is_possible = len(offsets) and offsets[-1] < len(is_start) and is_start[offsets].all()
        if is_possible and (len(offsets) >= SURELY_TEXT or not accounted[offsets].all()):
            texts.add(field)
            accounted[offsets] = True
    return texts


def _number_type(values: np.ndarray) -> ColumnType:
    sizes = (values & 0x7FFFFFFF).astype("<u4")
    least, most = np.array(LIKELY_FLOATS, "<f4").view("<u4")
    is_likely = (sizes >= least) & (sizes <= most)
    if is_likely.any() and (is_likely | (sizes == 0)).all():
        return "float"
    # A small negative number is meant as one. With any other, the highest bit is a flag or part of a colour.
    return "int" if (values[values >= 1 << 31] >= 0xFFF00000).all() else "uint"
