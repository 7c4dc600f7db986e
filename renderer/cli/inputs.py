"""From the names on a command line to files: paths, patterns, folders, archives and names in the data."""

import fnmatch
import glob
import os
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain, takewhile
from pathlib import Path
from typing import NamedTuple

from renderer.errors import GxError, cause_of, give_warning, naming, warn
from renderer.files.archives import is_archive
from renderer.files.disk import identity
from renderer.files.file import File, base_name, clean_name, is_sidecar, suffix_of
from renderer.files.lookup import Files
from renderer.files.search import Search, file_id_in
from renderer.formats.parts import owner_name
from renderer.kinds import Kind, suffix_for_content

Wanted = Callable[[str], bool]  # whether to take the file of this name from a folder


class Input(NamedTuple):
    """A file to work on, in a form that is cheap to send to another process."""

    name: str  # a path on disk, or a name in the data
    relative: str  # its name under the folder or archive that the user gave, with forward slashes
    in_data: bool = False
    archive: str | None = None  # the archive that holds it, if the user gave that as a source
    refusal: str | None = None  # why it cannot be used; this does not repeat its name
    file_id: int | None = None  # set if it is found by its id, and not by its name

    def __str__(self) -> str:
        return f"{self.archive}/{self.name}" if self.archive else self.name

    def data_for(self, data: Files) -> Files:
        """Where its textures and other parts are looked for. Its archive goes ahead of the data."""
        return _with_archive(self.archive, data) if self.archive else data

    def open(self, data: Files) -> File:
        if self.refusal:
            raise GxError(self.refusal, self)
        if not self.in_data:
            return File.at(self.name)
        data = self.data_for(data)
        file = data._by_id(self.file_id, suffix_of(self.name)) if self.file_id else data.find(self.name)
        if file is None:
            raise GxError("the name is listed, but there is no such file", self)
        return file


def one_file(name: str, data: Files) -> Input | None:
    """The input for a name that means one file; None for a folder, an archive or a pattern."""
    if os.path.isdir(name) or _is_archive(name):
        return None
    if os.path.lexists(name):
        return Input(name, Path(name).name)
    for install in data._installs:
        install.open()  # so that an error in the whole install is not taken for this file's absence
    try:
        file = Search.of(name, data).file
    except GxError:
        if _is_pattern(name) or _names(data, name):
            return None
        return Input(name, base_name(name), refusal=_absence(name, data))
    # A file that has only an id gets the suffix of its content, by which a batch tells its kind.
    suffix = "" if not file.file_id or "." in file.base_name else suffix_for_content(file)
    return Input(file.name + suffix, file.base_name + suffix, in_data=True, file_id=file.file_id)


def find(names: Iterable[str], data: Files, kinds: Collection[Kind]) -> list[Input]:
    """Each named file once, and each file of these kinds under a named folder or in a named archive."""
    suffixes = tuple(suffix for kind in kinds for suffix in kind.suffixes)
    found = (under(name, data, lambda file: file.lower().endswith(suffixes)) for name in names)
    return without_parts(distinct(chain.from_iterable(found)))


def distinct(found: Iterable[Input]) -> list[Input]:
    """Each file once, however it was named."""
    unique: dict[object, Input] = {}
    for each in found:
        key = (each.archive, each.name.lower()) if each.in_data else os.path.abspath(each.name)
        unique.setdefault(key, each)
    return list(unique.values())


def without_parts(found: list[Input]) -> list[Input]:
    """Without the files that are parts of others here, as a building's groups are."""
    names = {each.name.lower() for each in found}
    return [each for each in found if owner_name(each.name.lower()) not in names]


def under(name: str, data: Files, wanted: Wanted) -> list[Input]:
    """The inputs that one name stands for. As for a file, what is on disk goes before what is in the data."""
    if single := one_file(name, data):
        return [single]
    if name == "/" and data:
        _warn_of_left_out(data)
        return list(_listed(_names(data, ""), 0, wanted))
    if os.path.isdir(name):
        return list(_walk(Path(name), wanted))
    if os.path.lexists(name):
        if not (names := (archive := Files(name)).names()):
            refusal = "the archive lists no names; give it as --data, and name a file inside it"
            return [Input(name, "", refusal=refusal)]
        _warn_of_left_out(archive)
        return list(_listed(names, 0, wanted, name))
    if not _is_pattern(name):
        return list(_listed(_names(data, name), len(_parts(name)), wanted))
    # The shells of Windows leave patterns to the program, and no shell can see into the data.
    if matches := sorted(glob.glob(literal_brackets(name))):  # noqa: PTH207 (Path.glob wants a root)
        return [each for match in matches for each in under(match, data, wanted)]
    return _matching(name, data, wanted) or [
        Input(name, "", refusal=f"no file matches this pattern{data._why_no_name}")
    ]


def nothing_found(names: Iterable[str], kinds: Iterable[Kind]) -> GxError:
    """The error for folders and archives that have no file of these kinds."""
    *most, last = [suffix for kind in kinds for suffix in kind.suffixes]
    return GxError(f"found no {', '.join(most)} or {last} file in {', '.join(names)}")


def _absence(name: str, data: Files) -> str:
    if id := file_id_in(name):
        return f"there is no such file, and as a file id {data._not_found(id).text}"
    try:
        os.stat(name)
    except OSError as error:
        if archive := next((str(each) for each in Path(name).parents if _is_archive(str(each))), None):
            return f"give {archive} as --data, and as the source the file's name inside it"
        if not data or not isinstance(error, FileNotFoundError):
            return cause_of(error)
    return f"there is no such file or folder, on disk or in the data{data._why_no_name}"


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[\\/]", name) if part not in ("", ".")]


def _matching(pattern: str, data: Files, wanted: Wanted) -> list[Input]:
    """The files in the data that a pattern matches, and the wanted ones under the folders that it matches."""
    top = "/".join(takewhile(lambda part: not _is_pattern(part), _parts(pattern.lower())))
    parts = _parts(literal_brackets(pattern.lower()))
    depth = len(parts)
    matches = [
        name
        for name in _names(data, top)
        if name.count("/") >= depth - 1 and all(map(fnmatch.fnmatchcase, name.lower().split("/"), parts))
    ]
    files = _listed((name for name in matches if name.count("/") < depth), depth - 1, lambda _: True)
    return [*files, *_listed((name for name in matches if name.count("/") >= depth), depth, wanted)]


def _is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def literal_brackets(pattern: str) -> str:
    """Only * and ? are special. Brackets are common in the names of folders, as in `WoW [3.3.5]`."""
    return pattern.replace("[", "[[]")


def _is_archive(name: str) -> bool:
    if not os.path.isfile(name):
        return False
    return name.lower().endswith(".mpq") or is_archive(name)


@lru_cache(maxsize=64)
def _with_archive(path: str, data: Files) -> Files:
    return Files(path, data)


def _warn_of_left_out(data: Files) -> None:
    for warning in data.left_out():
        give_warning(warning)


@lru_cache(maxsize=4)
def _names(data: Files, folder: str) -> list[str]:
    """This is cached, since a client has half a million names to go through."""
    return data.names(folder)


def _listed(names: Iterable[str], depth: int, wanted: Wanted, archive: str | None = None) -> Iterator[Input]:
    """The wanted names of the data or an archive, whose first `depth` folders the user has named."""
    spellings: dict[str, str] = {}  # an archive spells a folder in many ways; the output uses the first
    for name in filter(wanted, names):
        *folders, base = name.split("/")[depth:]
        prefix = ""
        for folder in folders:
            prefix = spellings.setdefault(f"{prefix}{folder}/".lower(), f"{prefix}{folder}/")
        refusal = refusal_of(name)
        yield Input(name, "" if refusal else prefix + base, True, archive, refusal)


def refusal_of(name: str) -> str | None:
    """Why a name from an archive or the data cannot be that of an output, if it cannot."""
    # Windows drops the dots and spaces that end a name, so there ".. " climbs as ".." does.
    if clean_name(name) != name or not all(part.rstrip(". ") for part in name.split("/")):
        return "this name could lead out of a folder"
    return None


def _walk(root: Path, wanted: Wanted) -> Iterator[Input]:
    """Each wanted file, and each folder that cannot be listed with the reason."""
    seen, archives = set(), []
    folders = deque([(root, "")])
    while folders:
        folder, prefix = folders.pop()
        if (this := identity(folder)) in seen:
            continue
        seen.add(this)
        try:
            with naming(folder), os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except GxError as error:
            yield Input(str(folder), "", refusal=error.text)
            continue
        for entry in entries:
            if is_sidecar(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append((folder / entry.name, f"{prefix}{entry.name}/"))
            elif entry.is_symlink() and os.path.isdir(entry):
                # Links are followed last, so that a folder that is also in the tree keeps its real name.
                folders.appendleft((folder / entry.name, f"{prefix}{entry.name}/"))
            elif wanted(entry.name):
                yield Input(str(folder / entry.name), prefix + entry.name)
            elif entry.name.lower().endswith(".mpq"):
                archives.append(entry.name)
    if archives:
        advice = "name one as the source, or give the folder as --data and / as the source"
        warn_of_skipped(archives[0], root, advice)


def warn_of_skipped(archive: str, folder: object, advice: str) -> None:
    """Say that the archives in a folder are not looked into."""
    warn("skipped-archives", f"its archives, such as {archive}, are skipped; {advice}", folder)
