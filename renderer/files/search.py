"""Finding a source, and then the files that belong to it: beside it, in its own tree, and in the data."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, KeysView
from copy import copy
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TypeAlias, cast

from renderer.errors import warn
from renderer.files.disk import StrPath, checked_path
from renderer.files.exports import GAME_FOLDERS, MANIFEST_SUFFIX, exported_models, read_manifest
from renderer.files.file import File, Place, base_name, clean_name, suffix_of
from renderer.files.folder import Folder, while_held
from renderer.files.listfile import LISTFILE_NAMES, open_listfile
from renderer.files.lookup import DataLike, Files, as_file_id
from renderer.files.stand_ins import PaintedFolder, StandIn, painted_file

SourceLike: TypeAlias = "StrPath | int | File | Search"

PICTURE_SUFFIXES = (".blp", ".png", ".tga")
OLD_MODEL_SUFFIXES = (".mdx", ".mdl")  # tables, buildings and terrain still call an .m2 file so


class Search:
    """Made by `Search.of`. `file` is the source, and `data` the `Files` that its parts may come from.

    A source on disk has a tree of its own: its folder and those above. A source in the data has none.
    """

    def __init__(self, file: File, data: Files, folder: str = "") -> None:
        self.file, self.data = file, data
        self._folder = folder  # where the search began: an absolute path, or "" for a source in the data
        self._paths: dict[Path, None] = {}
        self._records: tuple[set[Path], ...] = ()
        self.note(file)

    @classmethod
    def of(cls, source: SourceLike, data: DataLike = ()) -> "Search":
        """The search for a path on disk, else for a name or file id in the data. A `Search` is kept."""
        if isinstance(source, Search):
            return source
        files = Files.of(data)
        if isinstance(source, File):
            if source.path is None or (files and files.find(source.name) == source):
                return cls(source, files)
            if source.name == source.path.name and not files.prefer_png:  # so it need not be looked up again
                return cls(source, files, os.path.dirname(os.path.abspath(source.path)))
            source = source.path
        if (id := as_file_id(source)) is not None:
            if not (file := files._by_id(id)):
                raise files._not_found(id)
            return cls(file, files)
        path = cast(StrPath, source)
        source = checked_path(path)
        if files and not os.path.isfile(source):
            if file := _first(map(files.find, _model_names(source))):
                return cls(file, files)
            if not os.path.lexists(source):
                if id := file_id_in(source):
                    return cls.of(id, files)
                raise files._not_found(source, "on disk or in the data")
        folder = os.path.dirname(os.path.abspath(source))
        return cls(painted_file(Path(path)) if files.prefer_png else File.at(path), files, folder)

    def at(self, file: File) -> "Search":
        """The search for a file that this one found. It has the same tree and data, and adds to `paths`."""
        other = copy(self)
        other.file = self.note(file)
        vars(other).pop("manifest", None)
        return other

    def recording(self, paths: set[Path]) -> "Search":
        """The same search, which also adds to this set what it notes, and what those made from it note."""
        other = copy(self)
        other._records = (*self._records, paths)
        return other

    def record(self, paths: Iterable[Path]) -> None:
        """Add to the sets of `recording`."""
        for record in self._records:
            record.update(paths)

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that were noted, or their archives, for the viewer to watch."""
        return tuple(self._paths)

    @property
    def growing_paths(self) -> Collection[Path]:
        """A view of `paths` that also gains the files that are noted later."""
        return KeysView(self._paths)  # which can be pickled, unlike `keys()`

    def note(self, file: File) -> File:
        """Add a file that is being read to `paths`, and give it back."""
        if file.holder:
            self._paths[file.holder] = None
            self.record([file.holder])
        return file

    @property
    def full_name(self) -> str:
        """The source's name with all its known folders. If it has a name in the game, this ends with it."""
        return "/".join((*self._folder_parts, self.file.name)) if self._in_first_folder else self.file.name

    def beside(self, names: Iterable[str]) -> File | None:
        """The first of these that is in the source's folder, on disk or in the data, or at the data's top."""
        return self._or_stand_in(_first(file for name in names for file in self._beside(base_name(name))))

    def names_beside(self, start: str = "") -> list[str]:
        """The lower-case base names in the source's folder that begin with `start`, in order."""
        folder, start = self.file.name.rpartition("/")[0], start.lower()
        near = self._tree if folder else self._tree[:1]
        listings = [top.names_in(folder, start) for top in near]
        listings += [self.data.names_in(home, start) for home in self._folder_names_in_data()]
        return sorted(set(map(str.lower, chain(*listings))))

    def find(self, stored: str) -> File | None:
        """The file for a name stored in a file. If that could lead out of a folder, its base name is used."""
        file = _first(file for name in _model_names(stored) for file in self._candidates(name))
        if not file and (joined := "".join(stored.split())) != stored and self.manifest:
            return self.find(joined)  # wow.export drops white space from the names that it writes
        return self._or_stand_in(file)

    def as_stored(self, stored: str) -> File | None:
        """As `find`, but only where the client would look: in the folders that the name has."""
        names = filter(None, map(clean_name, _model_names(stored)[:1]))
        return _first(map(self._in_tree_or_data, names))

    def texture(self, stored: str) -> File | None:
        """As `find`, for a picture. The client reads the .blp file, whatever suffix the name has."""
        stem, suffix = os.path.splitext(stored)
        names = [stored] * (suffix.lower() in PICTURE_SUFFIXES[1:]) + [f"{stem}.blp"]
        return _first(map(self.find, names))

    def warn_if_misplaced(self, stored: str, found: File) -> None:
        """Warn if a texture was found only by looking where the client does not.

        A source outside the game's folders is no part of a patch, so its textures may lie anywhere.
        """
        name = clean_name(os.path.splitext(stored)[0] + os.path.splitext(found.name)[1])
        if not name or "/" not in name or found.name.lower() == name.lower():
            return
        in_game = GAME_FOLDERS.intersection(self.full_name.lower().split("/")[:-1])
        if in_game and not (self.as_stored(name) or self.manifest):
            text = f"the client would not find its texture {stored}; the one that is drawn is {found}"
            warn("misplaced-texture", text, self.file, stored)

    def by_id(self, number: int, suffix: str) -> File | None:
        """The file with a file id, given its suffix, such as ".blp". The id 0 means none."""
        if number and self.file.file_id:
            return self.data._by_id(number, suffix)
        return _first(self._numbered(number, suffix)) if number else None

    def part(self, name: str, number: int) -> File | None:
        """A part of the source that has a classic name and perhaps a file id, such as a building's group.

        In CASC storage the id decides. Elsewhere the name does, so that an edited file beside it counts.
        """
        by_name, by_id = partial(self.beside, [name]), partial(self.by_id, number, name[name.rindex(".") :])
        return (by_id() or by_name()) if self.file.file_id else (by_name() or by_id())

    def own_file_id(self) -> int | None:
        """The source's file id: by its storage, its manifest, a listfile, an install's names, or its name."""
        if self.file.file_id:
            return self.file.file_id
        if exported := exported_models([self._manifest_file()]):
            return next(iter(exported))
        for home in self._folder_names_in_data():
            name = f"{home}/{self.file.base_name}"
            ids = [id for listfile in self._listfiles for id in open_listfile(listfile).ids(name)]
            if id := next(
                filter(None, [*ids, *(install.id_of(name) for install in self.data._installs)]), None
            ):
                return id
        return file_id_in(self.file.stem)

    @cached_property
    def manifest(self) -> dict[str, dict[int | str, str]]:
        """What wow.export wrote beside the source: for "textures", "skins" and so on, paths by file id."""
        file = self._manifest_file()
        return self.note(file).parse(read_manifest) if file else {}

    def from_manifest(self, relative: str) -> File | None:
        """The file at a manifest's path, which may climb from the source's folder but not out of its tree."""
        parts = relative.replace("\\", "/").split("/")
        if parts[0] == ".." and self.file.name.lower().endswith(".wmo"):
            del parts[0]  # a building's paths count from its file, as though that were a folder
        climbs = next((n for n, part in enumerate(parts) if part != ".."), 0)
        folders = self.full_name.split("/")[:-1]
        name = clean_name("/".join(parts[climbs:]))
        if name and climbs <= len(folders):
            reached = folders[: len(folders) - climbs]
            if not self._in_first_folder:
                return self._in_tree_or_data("/".join([*reached, name])) or self.beside([name])
            in_game = GAME_FOLDERS.intersection(map(str.lower, [*reached, name.partition("/")[0]]))
            if (not climbs or in_game) and (file := self._tree[climbs].find(name)):
                return file
        return self.beside([relative])

    @cached_property
    def _tree(self) -> list[Folder]:
        """The folder where the search began, and then each one above it."""
        paths = [self._folder] if self._folder else []
        while paths and (above := os.path.dirname(paths[-1])) != paths[-1]:
            paths.append(above)
        return list(map(PaintedFolder if self.data.prefer_png else Folder, paths))

    @cached_property
    def _folder_parts(self) -> tuple[str, ...]:
        """The names on the way to that folder, without the drive."""
        return Path(self._folder).parts[1:]

    def _or_stand_in(self, file: File | None) -> File | None:
        """The source's own tree goes before the data, except that a PNG in the data stands in for its BLP."""
        may_have_one = self.data.prefer_png and self._folder
        if not (may_have_one and file and file.path and suffix_of(file.name) == ".blp"):
            return file
        parts = file.path.parts
        found = (self.data.find("/".join(parts[start:])) for start in range(1, len(parts) - 1))
        return next((each for each in found if isinstance(each, StandIn)), file)

    def _manifest_file(self) -> File | None:
        return None if self.file.file_id else self.beside([f"{self.file.stem}{MANIFEST_SUFFIX}"])

    @property
    def _in_first_folder(self) -> bool:
        """Whether the file lies in the folder on disk where the search began."""
        return bool(self._folder) and "/" not in self.file.name

    def _folder_names_in_data(self) -> list[str]:
        """The names that the source's folder may have in the data."""
        if self._in_first_folder:
            return ["/".join(self._folder_parts[start:]) for start in range(len(self._folder_parts))]
        return [self.file.name.rpartition("/")[0]]

    def _in_tree_or_data(self, name: str) -> File | None:
        for top in self._tree if "/" in name else self._tree[:1]:
            if file := top.find(name):
                return file
        return self.data.find(name) if self.data else None

    def _beside(self, base: str) -> Iterator[File | None]:
        """What each place for a base name has, the best place first."""
        if not clean_name(base):
            return
        if self._in_first_folder:
            yield self._tree[0].find(base)
            if self.data:
                yield self.data.find(base)
                yield from (self.data.find(f"{home}/{base}") for home in self._folder_names_in_data())
        else:
            if folder := self.file.name.rpartition("/")[0]:
                yield self._in_tree_or_data(f"{folder}/{base}")
            yield self._in_tree_or_data(base)

    def _candidates(self, stored: str) -> Iterator[File | None]:
        """As `_beside`, for a stored name that may have folders."""
        beside = self._beside(base_name(stored))
        if self._in_first_folder:  # a file beside a loose source outranks the one at the stored path
            yield next(beside, None)
        if (name := clean_name(stored)) and "/" in name:
            yield self._in_tree_or_data(name)
        yield from beside

    def _numbered(self, number: int, suffix: str) -> Iterator[File | None]:
        allowed = PICTURE_SUFFIXES if suffix in PICTURE_SUFFIXES else (suffix,)
        for paths in self.manifest.values():
            if paths.get(number, "").lower().endswith(allowed):
                yield self.from_manifest(paths[number])
        yield self.beside([f"{number}{suffix}", f"{self.file.stem}_{number}{suffix}"])
        for listfile in self._listfiles:
            if (name := open_listfile(listfile).name(number)) and name.lower().endswith(allowed):
                yield self.find(name) or self.find("".join(name.split()))  # wow.export drops white space
        yield self._in_tree_or_data(f"unknown/{number}{suffix}")
        if self.data._installs:
            yield self.data._by_id(number, suffix)
        yield self.beside(self._names_by_ending().get(f"{number}{suffix}", ()))
        if suffix == ".m2" and self.manifest and (name := self._exported_models.get(number)):
            yield self._in_tree_or_data(name)

    def _names_by_ending(self) -> dict[str, list[str]]:
        """The names beside the source, by what follows their last underscore. A folder's models share it."""

        def make(_: object) -> dict[str, list[str]]:
            names: dict[str, list[str]] = {}
            for name in self.names_beside():
                if "_" in name:
                    names.setdefault(name.rpartition("_")[2], []).append(name)
            return names

        return while_held((self._folder, self.file.name.rpartition("/")[0], self.data), make)

    @cached_property
    def _exported_models(self) -> dict[int, str]:
        """A building's manifest leaves out its doodads. Each has a manifest of its own, with its file id."""
        own_folder = self.file.name.rpartition("/")[0]
        names = [f"{own_folder}/{name}".lstrip("/") for name in self.names_beside()]
        # An export keeps every building under one of these two folders, so the export's top is above that.
        climbs = [
            n
            for n, part in enumerate(reversed(self._folder_parts), 1)
            if part.lower() in ("world", "unknown")
        ]
        tops: list[Place] = [*(self._tree[n] for n in climbs[:1]), self.data]
        names += [name for top in tops for folder in sorted(GAME_FOLDERS) for name in top.names(folder)]
        manifests = (name for name in names if name.lower().endswith(MANIFEST_SUFFIX))
        return exported_models(map(self._in_tree_or_data, manifests))

    @cached_property
    def _listfiles(self) -> list[File]:
        tops: list[Place] = [*self._tree, self.data]
        found = (top.find(name) for top in tops for name in LISTFILE_NAMES)
        return list(dict.fromkeys([*self.data._opened_listfiles, *filter(None, found)]))


def file_id_in(text: str) -> int | None:
    """The file id that a source's text is, if it is one."""
    return int(text) if re.fullmatch("[0-9]{1,10}", text) else None


def _first(files: Iterable[File | None]) -> File | None:
    return next(filter(None, files), None)


def _model_names(name: str) -> list[str]:
    return [f"{name[:-4]}.m2", name] if name.lower().endswith(OLD_MODEL_SUFFIXES) else [name]
