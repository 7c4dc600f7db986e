"""Files whose bytes come from the program's own file system."""

from collections.abc import Callable, Iterable, Mapping

from renderer.errors import GxError
from renderer.files.file import File, as_prefix, clean_name, directly_in, starting_with

Reader = Callable[[str], bytes | None]


class SuppliedFile(File):
    """Bytes with a name."""

    def __init__(self, name: str, data: bytes) -> None:
        if not isinstance(data, bytes | bytearray | memoryview):
            raise GxError(f"a supplied file must be bytes, not {type(data).__name__}", name)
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
        self._ordered = sorted(self._keys)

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

    def names(self, folder: str) -> Iterable[str]:
        """A mapping's names under a folder. A function has none to list."""
        return [self._keys[key][0] for key in starting_with(self._ordered, as_prefix(folder))]

    def names_in(self, folder: str, start: str) -> Iterable[str]:
        """The base names in one folder that begin with `start`."""
        return directly_in(folder, starting_with(self._ordered, as_prefix(folder) + start))
