"""One of the client's tables, read by the names of its columns."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError, UnsupportedError
from renderer.formats import db2
from renderer.formats.db2_layouts import DB2_LAYOUTS, EARLY_LAYOUTS, LAST, MOVED_FROM_WIDTH, PARENT
from renderer.formats.dbc import WDB2, read_dbc
from renderer.formats.table_layouts import LAYOUTS, Cells, Column, table_name, versions_of

_DTYPES = {"uint": "<u4", "int": "<i4", "float": "<f4", "text": "<u4"}


class Table:
    """`columns` has those that this table's version has, and `versions` the clients whose layout it fits.

    Both are empty for a table that has no entry in `LAYOUTS`, which offers only its `cells` and `strings`.
    A DB2 table of `DB2_LAYOUTS` has no versions, and its cells are only the columns that are named there.
    `file` is where it came from, for messages.
    """

    locked_rows = 0  # that a DB2 table has besides these, and that cannot be read without a key

    def __init__(
        self,
        name: str,
        columns: Mapping[str, Column],
        cells: Cells,
        strings: bytes = b"",
        versions: tuple[str, ...] = (),
        file: object = None,
    ) -> None:
        self.name, self.columns, self.versions, self.file = name, columns, versions, file
        self.cells, self.strings = cells, strings + b"\0"

    @classmethod
    def empty(cls, name: str) -> "Table":
        """A table with no rows, which stands in for one that is not found."""
        if name not in LAYOUTS:
            columns = dict.fromkeys(["id", *DB2_LAYOUTS[name].columns], Column("uint", 0))
            return cls(name, columns, np.zeros((0, 1), np.uint32))
        *_, newest = LAYOUTS[name].values()
        return cls(name, newest.columns, np.zeros((0, newest.fields), np.uint32))

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, column: str) -> NDArray[Any]:
        """A column of every row: (rows,), or (rows, length) for an array. Text is given as its offset."""
        return self._views[column]

    def row(self, id: int) -> int | None:
        """The number of the row with this id, or None. Of two with one id, the later counts."""
        return self._rows.get(int(id))

    def get(self, id: int) -> "Record | None":
        """The values of the row with this id, or None."""
        return None if (row := self.row(id)) is None else self.record(row)

    def record(self, row: int) -> "Record":
        """The values of the row with this number."""
        return Record(self, row)

    def where(self, **wanted: int) -> "list[Record]":
        """The values of each row whose columns have these values, in the file's order."""
        matches = np.logical_and.reduce([self[column] == value for column, value in wanted.items()])
        return [self.record(row) for row in np.flatnonzero(matches).tolist()]

    def texts(self, column: str) -> list[Any]:
        """A text column of every row: a string each, or for an array a list of them."""
        return list(map_values(self.string, self[column]).tolist())

    def string(self, offset: int) -> str:
        """The text that begins at an offset in the table's strings."""
        if offset >= len(self.strings):
            end = f"the end of the table's {len(self.strings) - 1:,} bytes of strings"
            raise GxError(f"a row has text at offset {offset:,}, past {end}", self.file or self.name)
        return self.strings[offset : self.strings.index(0, offset)].decode(errors="replace")

    @cached_property
    def _views(self) -> dict[str, NDArray[Any]]:
        return {
            name: self.cells.view(_DTYPES[type])[:, field if length is None else slice(field, field + length)]
            for name, (type, field, length) in self.columns.items()
        }

    @cached_property
    def _rows(self) -> dict[int, int]:
        return dict(zip(self["id"].tolist(), range(len(self)), strict=True))


class Record(Mapping[str, Any]):
    """A row's values by column; an array is a list. Junk in a column that nobody reads does no harm."""

    def __init__(self, table: Table, row: int) -> None:
        self._table, self._row = table, row

    def __getitem__(self, column: str) -> Any:
        table = self._table
        value = table[column][self._row].tolist()
        if table.columns[column].type != "text":
            return value
        return list(map(table.string, value)) if isinstance(value, list) else table.string(value)

    def __iter__(self) -> Iterator[str]:
        return iter(self._table.columns)

    def __len__(self) -> int:
        return len(self._table.columns)


def map_values(function: Callable[[int], Any], cells: NDArray[Any]) -> NDArray[Any]:
    """The function's result for each cell. Many rows share a few values, so each is converted once."""
    distinct, places = np.unique(cells, return_inverse=True)
    return np.array([function(value) for value in distinct.tolist()], object)[places.reshape(cells.shape)]


def read_table(stem: str, data: bytes, file: object = None) -> Table:
    """The table in a file of this name. One of `LAYOUTS` is refused unless it fits one of its versions."""
    if re.match(db2.SIGNATURES, data):
        return _from_db2(db2.Db2(data), file)
    name = table_name(stem)
    rows, fields, strings = read_dbc(data)
    if (width := rows.shape[1]) != 4 * fields or not fields:
        raise UnsupportedError(f"its rows are {width} bytes for {fields} fields; each field must be 4 bytes")
    cells = rows.view("<u4")
    if name not in LAYOUTS:
        return Table(name, {}, cells, strings, file=file)
    versions = versions_of(name, cells, is_wdb2=data.startswith(WDB2))
    return Table(name, LAYOUTS[name][versions[0]].columns, cells, strings, versions, file)


def _from_db2(source: db2.Db2, file: object) -> Table:
    name = next(
        (name for name, layout in DB2_LAYOUTS.items() if layout.table_hash == source.table_hash), None
    )
    if name is None:
        raise UnsupportedError(f"of the DB2 tables, only {', '.join(DB2_LAYOUTS)} are read")
    if source.layout_hash in EARLY_LAYOUTS:
        raise UnsupportedError(f"it has the layout {source.layout_hash:08X} of {name}, which is not read")
    columns, arrays, field = {"id": Column("uint", 0)}, [source.ids[:, None]], 1
    for label, column in DB2_LAYOUTS[name].columns.items():
        number = column.moved if column.moved and source.width >= MOVED_FROM_WIDTH else column.number
        if number == PARENT:
            values = source.parents()[:, None]
        elif number < source.width or not column.optional:
            values = source.column(source.width - 1 if number == LAST else number, column.bits)
        else:
            continue
        length = column.length or 1
        columns[label] = Column(column.type, field, column.length)
        arrays.append(np.pad(values[:, :length], [(0, 0), (0, max(length - values.shape[1], 0))]))
        field += length
    table = Table(name, columns, np.hstack(arrays), file=file)
    table.locked_rows = source.locked_rows
    return table
