"""Files whose bytes come from the program's own file system."""

from collections.abc import Callable, Iterable, Mapping

from renderer.errors import GxError
from renderer.files.file import File, clean_name

Reader = Callable[[str], bytes | None]


class SuppliedFile(File):
    """Bytes with a name."""

    def __init__(self, name: str, data: bytes) -> None:
        if not isinstance(data, bytes | bytearray | memoryview):
            raise GxError(f"{name}: a supplied file must be bytes, not {type(data).__name__}")
        self.name, self._data = name, bytes(data)
        self.key = name.lower(), len(self._data), hash(self._data)

    def _read(self, most: int) -> bytes:
        return self._data[:most]

    def __str__(self) -> str:
        return self.name


class Supplied:
    """A place made of a mapping from names to bytes, or of a function that gives a name's bytes or None."""

    def __init__(self, source: Mapping[str, bytes] | Reader) -> None:
        self._source = source
        keys = source if isinstance(source, Mapping) else ()
        self._keys = {name.lower(): (name, key) for key in keys if (name := clean_name(str(key)))}

    def find(self, name: str) -> File | None:
        """The file of that name."""
        if isinstance(self._source, Mapping):
            known = self._keys.get(name.lower())
            return None if known is None else SuppliedFile(known[0], self._source[known[1]])
        try:
            data = self._source(name)
        except (KeyError, FileNotFoundError):
            return None
        return None if data is None else SuppliedFile(name, data)

    def names(self) -> Iterable[str]:
        """A mapping's names. A function has none to list."""
        return [name for name, _ in self._keys.values()]

    def names_in(self, folder: str) -> Iterable[str]:
        """The base names of the files in one folder."""
        split = (name.rpartition("/") for name in self.names())
        return [base for way, _, base in split if way.lower() == folder.lower()]
