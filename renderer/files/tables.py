"""Finding and opening the client's tables."""

from functools import lru_cache

from renderer.files.file import File
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.formats.table import Table, read_table
from renderer.formats.table_layouts import WDB2_VERSIONS


def find_table(where: Files | Search, name: str) -> Table:
    """The table of this name, such as "Light". If it is not found, it has no rows and its `file` is None."""
    if (file := table_file(where, name)) is None:
        return Table.empty(name)
    return open_table(where.note(file) if isinstance(where, Search) else file)


def table_file(where: Files | Search, name: str) -> File | None:
    """The file of a table. An empty DBC file can lie beside the DB2 file that replaced it."""
    suffixes = (".db2", ".dbc") if name in WDB2_VERSIONS else (".dbc",)
    return next(filter(None, (where.find(f"DBFilesClient/{name}{suffix}") for suffix in suffixes)), None)


@lru_cache(maxsize=32)
def open_table(file: File) -> Table:
    """The table in a file, which is kept for the next model or tile. The file's name tells its layout."""
    return file.parse(lambda data: read_table(file.stem, data, file))
