"""One of the client's tables as JSON or CSV, written some rows at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from renderer.errors import warn
from renderer.files.disk import StrPath
from renderer.files.text_export import csv_rows, shortest, text_cell, write_json_list
from renderer.formats.table import Table, map_values

CHUNK_CELLS = 2**18


def write_json(table: Table, path: StrPath) -> None:
    """The table's name, the versions whose layout it has, and "rows", each an object with its columns."""
    rows = (
        dict(zip(table.columns, row, strict=True))
        for columns in _chunks(table, str)
        for row in zip(*(column.tolist() for column in columns), strict=True)
    )
    write_json_list(path, {"table": table.name, "versions": table.versions}, "rows", rows)


def write_csv(table: Table, path: StrPath) -> None:
    """A line of names, then a line for each row. An array has a column for each of its values."""
    with csv_rows(path) as write:
        write(
            name if column.length is None else f"{name}.{place}"
            for name, column in table.columns.items()
            for place in range(column.length or 1)
        )
        for columns in _chunks(table, text_cell):
            for row in np.column_stack(columns).tolist():
                write(row)


def _chunks(table: Table, guard: Callable[[str], str]) -> Iterator[list[np.ndarray]]:
    """For some rows at a time, each column as an array of the Python values to print."""
    stray: dict[int, None] = {}

    def text(offset: int) -> str | int:
        if offset >= len(table.strings):
            stray[offset] = None
            return offset
        stored = table.strings[offset : table.strings.index(0, offset)]
        return guard(stored.decode(errors="surrogateescape"))

    def number(word: int) -> float | str:
        value = float(np.uint32(word).view(np.float32))
        short = value and shortest(value)
        return guard(short) if isinstance(short, str) else short

    step = max(1, CHUNK_CELLS // table.cells.shape[1])
    for start in range(0, len(table), step):
        columns = []
        for name, column in table.columns.items():
            values = table[name][start : start + step]
            if column.type in ("text", "float"):
                values = map_values(text if column.type == "text" else number, values.view("<u4"))
            columns.append(values.astype(object))
        yield columns
    if stray:
        message = f"some text fields point past the strings, and are written as numbers, such as {min(stray)}"
        warn("stray-text", message, table.file)
