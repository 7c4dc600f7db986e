"""The one way to find a game file by its name."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TypeAlias, cast

from renderer import validate
from renderer.errors import GxError, GxWarning, MissingFileError
from renderer.files.archives import NameSet
from renderer.files.client import archive_places, folder_place
from renderer.files.disk import StrPath
from renderer.files.file import File, clean_name, is_sidecar
from renderer.files.folder import listing
from renderer.files.install import Install, open_keys
from renderer.files.listfile import LISTFILE_NAMES, open_listfile
from renderer.files.stack import Stack
from renderer.files.stand_ins import painted_place
from renderer.files.supplied import Reader, Supplied

PlaceLike: TypeAlias = "StrPath | Files | Install | Mapping[str, bytes] | Reader"
DataLike: TypeAlias = "PlaceLike | Iterable[PlaceLike] | None"  # what `data=` takes


class Files(validate.ReadOnly):
    """Game files by name, in any letter case and with either slash. The first place that has a file wins.

    A place is a folder, an MPQ archive, an installed client, a listfile, a list of keys, another `Files`, a
    mapping from names to bytes, or a function that gives a name's bytes or None. In an install that has CASC
    storage, `product` chooses one of its games and `locale` a language. With `prefer_png`, a loose NAME.png
    stands in for NAME.blp, compressed as that file would be.
    """

    def __init__(
        self,
        *places: PlaceLike,
        product: str | None = None,
        locale: str | None = None,
        prefer_png: bool = False,
    ) -> None:
        self.prefer_png: bool = prefer_png or any(
            isinstance(place, Files) and place.prefer_png for place in places
        )
        self._given: list[PlaceLike] = []
        self._stack = Stack()
        self._listfiles: list[Path] = []
        self._key_lists: list[Path] = []
        for name, value in ("product", product), ("locale", locale):
            if value is not None:
                validate.instance(name, value, str)
        installs = [self._add(place, product, locale) for place in places]
        if (product or locale) and not any(installs):
            raise GxError("a product or a locale is for an install that has CASC storage, and none is given")
        # Listfiles and keys serve every install, wherever among the places they come.
        self._stack.places = [
            replace(place, listfiles=tuple(self._listfiles), key_lists=tuple(self._key_lists))
            if isinstance(place, Install)
            else place
            for place in self._stack.places
        ]
        if self.prefer_png:
            self._stack.places = list(map(painted_place, self._stack.places))
        self._installs = [place for place in self._stack.places if isinstance(place, Install)]
        self._is_made = True

    @classmethod
    def of(cls, data: DataLike) -> Files:
        """The `Files` for a `data=` argument: itself, or one or several places."""
        if isinstance(data, Files):
            return data
        if isinstance(data, Iterable) and not isinstance(data, (str, bytes, Mapping)):
            return cls(*data)
        return cls() if data is None else cls(data)

    def find(self, name: StrPath | int) -> File | None:
        """The file of that name or file id, or None."""
        if (id := as_file_id(name)) is not None:
            return self._by_id(id)
        clean = clean_name(_text(name))
        return self._stack.find(clean) if clean else None

    def _by_id(self, id: int, suffix: str = "") -> File | None:
        """The file with a file id. If no listfile names it, it goes by that number and `suffix`."""
        names = (clean_name(open_listfile(file).name(id) or "") for file in self._opened_listfiles)
        name = next((name for name in names if name and name.lower().endswith(suffix)), None)
        places = self._stack.places
        for number, place in enumerate(places):
            if isinstance(place, Install) and (file := place.by_id(id, name or f"{id}{suffix}")):
                return (Stack(places[:number]).find(name) if name else None) or file  # a patch outranks it
        # As wow.export writes them: without white space, and in one folder if they have no name.
        names_there = [name, "".join(name.split())] if name else []
        names_there += [f"unknown/{each}" for each in self.names_in("unknown", f"{id}{suffix or '.'}")]
        return next(
            (file for each in names_there if not each.endswith(".json") and (file := self.find(each))), None
        )

    @property
    def _opened_listfiles(self) -> list[File]:
        """Those that were given, and those at the top of a folder that was."""
        return list(map(File.at, self._listfiles))

    def read(self, name: StrPath | int) -> bytes:
        """The bytes of the file of that name or file id."""
        if (file := self.find(name)) is None:
            raise self._not_found(name)
        return file.read()

    def _not_found(self, name: StrPath | int, where: str = "in the data") -> MissingFileError:
        """The error for a name or a file id that `find` does not find."""
        if (id := as_file_id(name)) is None:
            return MissingFileError(f"there is no such file {where}{self._why_no_name}", _text(name))
        if self._installs:
            return MissingFileError(f"it is not in this build of {self._installs[0].top}", f"file id {id}")
        text = (
            "it is not found; a file id needs an install that has CASC storage, or an export with a listfile"
        )
        return MissingFileError(text, f"file id {id}")

    @property
    def _why_no_name(self) -> str:
        """A clause for the end of a message about a name that is not found, where there is more to say."""
        if not self._installs:
            return ""
        if self._listfiles:
            return "; it is not in this build, or the listfile lacks its name"
        return "; it is not in this build, or needs a listfile: without one, CASC storage knows few names"

    def __contains__(self, name: object) -> bool:
        return (isinstance(name, str | os.PathLike) or as_file_id(name) is not None) and bool(
            self.find(cast(str, name))
        )

    def names(self, folder: StrPath = "") -> list[str]:
        """The name of each file, or of each under a folder, in order and with forward slashes."""
        names = [] if (clean := _clean_folder(folder)) is None else self._stack.names(clean)
        return sorted((name for name in names if not is_sidecar(name)), key=str.lower)

    def left_out(self) -> list[GxWarning]:
        """Warnings about the files in archives that `names` cannot list: unlisted or oddly named ones."""
        archives = list(self._stack.archives())
        listed = NameSet(list({name for archive in archives for name in archive.names("")}))
        found = (warning for archive in archives for warning in archive.left_out(listed))
        unnamed = [] if self._listfiles else self._installs
        text = "its files are left out, since only a listfile can list CASC storage"
        return [
            *{str(warning): warning for warning in found}.values(),
            *(GxWarning("unlisted-files", text, install.top) for install in unnamed),
        ]

    def names_in(self, folder: str, start: str = "") -> Iterable[str]:
        """The base names in one folder that begin with `start`. Some may repeat, or be no file."""
        return [] if (clean := _clean_folder(folder)) is None else self._stack.names_in(clean, start.lower())

    def __bool__(self) -> bool:
        return bool(self._given)

    def __reduce__(self) -> tuple[object, ...]:
        """Only the places travel to another process, which opens them again."""
        return partial(Files, prefer_png=self.prefer_png), tuple(self._given)

    def __repr__(self) -> str:
        given = (each.top if isinstance(each, Install) else each for each in self._given)
        shown = (repr(each) if isinstance(each, str) else f"<{type(each).__name__}>" for each in given)
        return f"Files({', '.join(shown)})"

    def _add(self, place: PlaceLike, product: str | None, locale: str | None) -> bool:
        """Add a place, and say whether it is the folder of an install."""
        if isinstance(place, Files):
            self._given += place._given
            self._stack.places += place._stack.places
            self._listfiles += place._listfiles
            self._key_lists += place._key_lists
        elif isinstance(place, Install):
            self._given.append(place)
            self._stack.places.append(place)
            self._listfiles += place.listfiles
        elif isinstance(place, str | os.PathLike):
            path = str(Path(place).absolute())
            if os.path.isdir(path) and (install := Install.at(path, product, locale)):
                beside = dict.fromkeys([*_listfiles_in(path), *_listfiles_in(install.top)])
                self._add(replace(install, listfiles=tuple(beside)), product, locale)
                return True
            self._add_path(Path(place))
            self._given.append(path)
        elif isinstance(place, Mapping) or callable(place):
            self._given.append(place)
            self._stack.places.append(Supplied(place))
        else:
            raise GxError(f"game data is a path, a mapping or a function, not {type(place).__name__}")
        return False

    def _add_path(self, path: Path) -> None:
        whole = path.absolute()
        if os.path.isdir(path):
            self._stack.places.append(folder_place(str(whole)))
            self._listfiles += _listfiles_in(str(whole))
        elif not os.path.lexists(path):
            raise MissingFileError("no such folder or archive to look for files in", path)
        elif path.suffix.lower() == ".csv":
            self._listfiles.append(whole)
        elif path.suffix.lower() == ".txt":
            open_keys(File.at(whole))  # which refuses a file that has none
            self._key_lists.append(whole)
        else:
            self._stack.places += archive_places(str(whole))


def as_file_id(source: object) -> int | None:
    """The number, if this is an integer of Python or of numpy."""
    return None if isinstance(source, (str, bool)) or not isinstance(source, Integral) else int(source)


def _listfiles_in(folder: str) -> list[Path]:
    return [Path(folder, spelling) for name in LISTFILE_NAMES for spelling in listing(folder).get(name, ())]


def _clean_folder(folder: StrPath) -> str | None:
    """As `clean_name`, but the top of the data is a folder too, and has an empty name."""
    name = _text(folder).replace("\\", "/").strip("/")
    return clean_name(name) if name else ""


def _text(name: object) -> str:
    if not isinstance(name, (str, os.PathLike)):
        raise validate.wrong("a name in the data", "text, a path or a file id", name)
    return str(os.fspath(name))
