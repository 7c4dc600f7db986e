"""The one way to find a game file by its name."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from renderer import validate
from renderer.errors import GxError, GxWarning, MissingFileError
from renderer.files.archives import NameSet
from renderer.files.client import archive_places, folder_place
from renderer.files.disk import StrPath
from renderer.files.file import File, clean_name, is_sidecar
from renderer.files.stack import Stack
from renderer.files.supplied import Reader, Supplied

PlaceLike: TypeAlias = "StrPath | Files | Mapping[str, bytes] | Reader"
DataLike: TypeAlias = "PlaceLike | Iterable[PlaceLike] | None"  # what `data=` takes


class Files:
    """Game files by name, in any letter case and with either slash. The first place that has a file wins.

    A place is a folder, an MPQ archive, an installed client, a listfile, another `Files`, a mapping from
    names to bytes, or a function that gives a name's bytes or None.
    """

    def __init__(self, *places: PlaceLike) -> None:
        self._given: list[PlaceLike] = []
        self._stack = Stack()
        self.listfiles: list[File] = []
        for place in places:
            self._add(place)

    @classmethod
    def of(cls, data: DataLike) -> "Files":
        """The `Files` for a `data=` argument: itself, or one or several places."""
        if isinstance(data, Files):
            return data
        if isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping):
            return cls(*data)
        return cls() if data is None else cls(data)

    def find(self, name: StrPath) -> File | None:
        """The file of that name, or None."""
        clean = clean_name(_text(name))
        return self._stack.find(clean) if clean else None

    def read(self, name: StrPath) -> bytes:
        """The bytes of the file of that name."""
        if (file := self.find(name)) is None:
            raise MissingFileError(f"{os.fspath(name)}: there is no such file in the data")
        return file.read()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str | os.PathLike) and self.find(name) is not None

    def names(self, folder: StrPath = "") -> list[str]:
        """The name of each file, or of each under a folder, in order and with forward slashes."""
        top = _text(folder).replace("\\", "/").strip("/")
        clean = clean_name(top) if top else ""
        names = [] if clean is None else self._stack.names(clean)
        return sorted((name for name in names if not is_sidecar(name)), key=str.lower)

    def left_out(self) -> list[GxWarning]:
        """Warnings about the files in archives that `names` cannot list: unlisted or oddly named ones."""
        archives = list(self._stack.archives())
        listed = NameSet(list({name for archive in archives for name in archive.names("")}))
        found = (warning for archive in archives for warning in archive.left_out(listed))
        return list({str(warning): warning for warning in found}.values())

    def names_in(self, folder: str, start: str = "") -> Iterable[str]:
        """The base names in one folder that begin with `start`. Some may repeat, or be no file."""
        return self._stack.names_in(folder, start.lower())

    def __bool__(self) -> bool:
        return bool(self._given)

    def __reduce__(self) -> tuple[object, ...]:
        """Only the places travel to another process, which opens them again."""
        return Files, tuple(self._given)

    def __repr__(self) -> str:
        shown = (repr(each) if isinstance(each, str) else f"<{type(each).__name__}>" for each in self._given)
        return f"Files({', '.join(shown)})"

    def _add(self, place: PlaceLike) -> None:
        if isinstance(place, Files):
            self._given += place._given
            self._stack.places += place._stack.places
            self.listfiles += place.listfiles
        elif isinstance(place, str | os.PathLike):
            self._add_path(Path(place))
            self._given.append(str(Path(place).absolute()))
        elif isinstance(place, Mapping) or callable(place):
            self._given.append(place)
            self._stack.places.append(Supplied(place))
        else:
            raise GxError(f"game data is a path, a mapping or a function, not {type(place).__name__}")

    def _add_path(self, path: Path) -> None:
        if os.path.isdir(path):  # noqa: PTH112 (Path raises on a name that is too long)
            self._stack.places.append(folder_place(str(path.absolute())))
        elif not os.path.lexists(path):
            raise MissingFileError(f"{path}: no such folder or archive to look for files in")
        elif path.suffix.lower() == ".csv":
            self.listfiles.append(File.at(path.absolute()))
        else:
            self._stack.places += archive_places(str(path.absolute()))


def _text(name: StrPath) -> str:
    if not isinstance(name, str | os.PathLike):
        raise validate.wrong("a name in the data", "text or a path", name)
    return os.fspath(name)
