"""One of the client's tables, read by the names of its columns."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.formats.dbc import WDB2, read_dbc
from renderer.formats.table_layouts import LAYOUTS, Cells, Column, table_name, versions_of

_DTYPES = {"uint": "<u4", "int": "<i4", "float": "<f4", "text": "<u4"}


class Table:
    """`columns` has those that this table's version has, and `versions` the clients whose layout it fits.

    Both are empty for a table that has no entry in `LAYOUTS`, which offers only its `cells` and `strings`.
    `file` is where it came from, for messages.
    """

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
        """A table of `LAYOUTS` with no rows, which stands in for one that is not found."""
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
        offsets = self[column]
        distinct, places = np.unique(offsets, return_inverse=True)  # thousands of rows share a few strings
        strings = np.array([self.string(offset) for offset in distinct.tolist()], object)
        return list(strings[places.reshape(offsets.shape)].tolist())

    def string(self, offset: int) -> str:
        """The text that begins at an offset in the table's strings."""
        if offset >= len(self.strings):
            raise GxError(
                f"{self.file or self.name}: a row has text at offset {offset:,}, "
                f"past the end of the table's {len(self.strings) - 1:,} bytes of strings"
            )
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


def read_table(stem: str, data: bytes, file: object = None) -> Table:
    """The table in a file of this name. One of `LAYOUTS` is refused unless it fits one of its versions."""
    name = table_name(stem)
    cells, strings = read_dbc(data)
    if name not in LAYOUTS:
        return Table(name, {}, cells, strings, file=file)
    versions = versions_of(name, cells, is_wdb2=data.startswith(WDB2))
    return Table(name, LAYOUTS[name][versions[0]].columns, cells, strings, versions, file)
