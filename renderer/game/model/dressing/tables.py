"""Reading one of the client's tables, which a patch may not have."""

from collections.abc import Iterator
from contextlib import contextmanager

from renderer.errors import naming
from renderer.files.search import Search
from renderer.files.tables import open_table
from renderer.formats.dbc import HEADER, MAGIC, Dbc


@contextmanager
def reading(search: Search, name: str, fields: int) -> Iterator[Dbc]:
    """The table, with at least so many fields; one that is absent has no rows. Errors get its file's name."""
    if (file := search.table(name)) is None:
        yield Dbc(HEADER.pack(MAGIC, 0, fields, 4 * fields, 0))
        return
    table = open_table(search.note(file))
    with naming(file):
        table.require(fields)
        yield table
