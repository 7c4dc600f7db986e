"""Finding and opening the client's tables."""

from functools import lru_cache

from renderer.errors import MissingFileError, UnsupportedError, naming, warn
from renderer.files.file import File
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.formats.db2_layouts import DB2_LAYOUTS
from renderer.formats.table import Table, read_table
from renderer.formats.table_layouts import WDB2_VERSIONS


def find_table(where: Files | Search, name: str) -> Table:
    """The table of this name, such as "Light". If it is not found, it has no rows and its `file` is None.

    The same holds, with a warning, for a table of 6.0 or later that is not installed or that we do not read.
    """
    if (file := table_file(where, name)) is None:
        return Table.empty(name)
    try:
        return open_table(where.note(file) if isinstance(where, Search) else file)
    except (UnsupportedError, MissingFileError) as error:
        if not is_of_casc_client(file, name):
            raise
        warn("unsupported-table", f"the table {name} is left out: {error.text}", file, name)
        return Table.empty(name)


def table_file(where: Files | Search, name: str) -> File | None:
    """The file of a table: DBC or DB2, by its name or by its file id."""
    data = where.data if isinstance(where, Search) else where
    layout = DB2_LAYOUTS.get(name)
    by_id = data._by_id(layout.file_id, ".db2") if layout and data._installs else None
    if by_id and isinstance(where, Search) and where.file.file_id:
        return by_id
    # An empty DBC file can lie beside the WDB2 file that replaced it.
    suffixes = (".db2", ".dbc") if name in WDB2_VERSIONS else (".dbc", ".db2") if layout else (".dbc",)
    return next(filter(None, (where.find(f"DBFilesClient/{name}{suffix}") for suffix in suffixes)), by_id)


def is_of_casc_client(file: File, name: str) -> bool:
    """Whether a table's file comes from a client of 6.0 or later, through its install or an export."""
    return bool(file.file_id) or (name in DB2_LAYOUTS and file.name.lower().endswith(".db2"))


@lru_cache(maxsize=32)
def open_table(file: File) -> Table:
    """The table in a file, which is kept for the next model or tile."""
    with naming(file):
        return read_table(file.stem, file.read_around_locks(), file)
