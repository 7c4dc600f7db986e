"""Opening the client's tables."""

from functools import lru_cache

from renderer.files.file import File
from renderer.formats.dbc import Dbc


@lru_cache(maxsize=32)
def open_table(file: File) -> Dbc:
    """The table in a file, kept for the next model or tile. Read its strings inside `naming(file)`."""
    return file.parse(Dbc)
