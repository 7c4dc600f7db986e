"""A folder of loose files, found in any letter case. Only the folders on a file's path are listed."""

import os
import re
import stat
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import TypeVar, cast

from renderer.files.file import File, LooseFile, clean_name, is_sidecar, starting_with
from renderer.files.versions import LatestVersions

CLOCK_TICK_NS = 20_000_000  # two changes to a folder that are closer than this can get the same time

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Miss = tuple[str, str | None]  # a folder, and the lower-case name that it lacked; None for any name

_misses: ContextVar[set[Miss] | None] = ContextVar("misses", default=None)
_held: ContextVar[dict[Hashable, object] | None] = ContextVar("held", default=None)


class FolderEntries(dict[str, list[str]]):
    """What is in a folder, by lower-case name. On Linux there can be several spellings of one."""

    @cached_property
    def ordered(self) -> list[str]:
        """The lower-case names, in order."""
        return sorted(self)


class Folder:
    """A place on disk. The files whose names match `unlisted` are found, but `names` leaves them out."""

    def __init__(self, path: str, unlisted: re.Pattern[str] | None = None) -> None:
        self.path, self.unlisted = path, unlisted

    def find(self, name: str) -> File | None:
        """The file of that name. Of several that differ only in case, the exact spelling is preferred."""
        spellings = self._spellings(name)
        if len(spellings) > 1:
            spellings.sort(key=lambda each: (each != name, each))
        for spelling in spellings:
            with suppress(OSError):
                path = Path(self.path, spelling)
                if stat.S_ISREG((status := path.stat()).st_mode):
                    return LooseFile(spelling, path, status)
        return None

    def names(self, folder: str) -> Iterator[str]:
        """The names of the files under a folder."""
        for way in self._spellings(folder):
            names = _walk(f"{self.path}/{way}", f"{way}/" if way else "", ())
            yield from filterfalse(self.unlisted.match, names) if self.unlisted else names

    def names_in(self, folder: str, start: str) -> Iterable[str]:
        """The base names in one folder that begin with `start`."""
        names: list[str] = []
        for way in self._spellings(folder):
            _note_miss(path := f"{self.path}/{way}", None)
            names += starting_with(listing(path).ordered, start)
        return names

    def _spellings(self, name: str) -> list[str]:
        """Each path from the top that spells the name in some letter case."""
        ways = [""]
        for part in name.lower().split("/") if name else ():
            above, ways = ways, []
            for way in above:
                if spellings := listing(path := f"{self.path}/{way}").get(part):
                    ways += [f"{way}/{each}" if way else each for each in spellings]
                else:
                    _note_miss(path, part)
            if not ways:
                break
        return ways


def _note_miss(folder: str, name: str | None) -> None:
    if (misses := _misses.get()) is not None:
        misses.add((folder, name))


def _walk(path: str, prefix: str, above: tuple[Path, ...]) -> Iterator[str]:
    """The names of all files under a folder. Links are followed, unless they lead to a folder above."""
    real = Path(os.path.realpath(path))
    if any(folder.is_relative_to(real) for folder in above):
        return
    with suppress(OSError), os.scandir(path) as entries:
        for entry in entries:
            with suppress(OSError):  # a loop of links
                if entry.is_dir():
                    yield from _walk(entry.path, f"{prefix}{entry.name}/", (*above, real))
                elif entry.is_file() and clean_name(name := prefix + entry.name) == name:
                    yield name


@contextmanager
def holding_listings() -> Iterator[None]:
    """List each folder only once inside the block. That suits a batch, or a file that names many others."""
    held = _held.get()
    token = _held.set({} if held is None else held)
    try:
        yield
    finally:
        _held.reset(token)


@contextmanager
def noting_misses() -> Iterator[set[Miss]]:
    """Collect what is looked for inside the block and not found, so that the viewer can wait for it."""
    misses: set[Miss] = set()
    token = _misses.set(misses)
    try:
        yield misses
    finally:
        _misses.reset(token)


def while_held(key: K, make: Callable[[K], T]) -> T:
    """What `make(key)` works out from listings. Inside `holding_listings`, that is done once for each key."""
    if (held := _held.get()) is None:
        return make(key)
    if key not in held:
        held[key] = make(key)
    return cast(T, held[key])


def listing(folder: str) -> FolderEntries:
    """What is in a folder, by lower-case name. It is kept, so that thousands of models share one listing."""
    return while_held(folder, _current_listing)


def subfolder(folder: str, name: str) -> str | None:
    """The folder of a lower-case name inside another, however it is spelt."""
    paths = (f"{folder}/{each}" for each in listing(folder).get(name, ()))
    return next(filter(os.path.isdir, paths), None)


def _current_listing(folder: str) -> FolderEntries:
    try:
        status = os.stat(folder)
        if 0 <= time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < CLOCK_TICK_NS:
            return _list(folder)
        return _listings.get(folder, status)
    except OSError:
        return FolderEntries()


def _list(folder: str) -> FolderEntries:
    names = FolderEntries()
    for name in sorted(os.listdir(Path(folder))):  # noqa: PTH208 (a Path for each name costs more than the listing)
        if not is_sidecar(name):
            names.setdefault(name.lower(), []).append(name)
    return names


_listings = LatestVersions(lambda folder, _: _list(folder), 1024)
