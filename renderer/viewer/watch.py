"""Noticing that files have changed on disk, or that missing ones have arrived."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from renderer.files.folder import Miss, listing
from renderer.kinds import TEXTURE

LOOK_SECONDS = 0.15
FILES_A_LOOK = 300  # more than these, as a map has, are looked at less often


class Awaited(NamedTuple):
    """What was looked for in one folder and not found."""

    folder: str
    names: frozenset[str | None]  # in lower case; None is any texture, since skins are guessed from a listing


Watched = Path | Awaited
Stamps = dict[Watched, object]


class Watch:
    def __init__(self, files: Iterable[Path], misses: Iterable[Miss] = ()) -> None:
        self._reported = self._seen = _stamps([*map(Path, files), *_by_folder(misses)])
        self._next_look = 0.0

    def changed(self, now: float) -> bool:
        """True once for each change, when the files have been the same for two looks: a save takes time."""
        if now < self._next_look:
            return False
        self._next_look = now + LOOK_SECONDS * max(1, len(self._seen) / FILES_A_LOOK)
        before, self._seen = self._seen, _stamps(self._seen)
        if self._seen != before or self._seen == self._reported:
            return False
        self._reported = self._seen
        return True

    def add(self, files: Iterable[Path]) -> None:
        """Watch these too, as they are now, unless they are watched already."""
        new = _stamps(path for path in map(Path, files) if path not in self._seen)
        self._reported, self._seen = self._reported | new, self._seen | new

    def follow(self, files: Iterable[Path], misses: Iterable[Miss] = ()) -> None:
        """Watch these from now on. Known files keep their stamps, so a save during a reload is not missed."""
        stamps = _stamps([*map(Path, files), *_by_folder(misses)])
        self._reported = self._seen = {path: self._reported.get(path, new) for path, new in stamps.items()}


def _by_folder(misses: Iterable[Miss]) -> list[Awaited]:
    names = defaultdict(set)
    for folder, name in misses:
        names[folder].add(name)
    return [Awaited(folder, frozenset(wanted)) for folder, wanted in names.items()]


def _stamps(watched: Iterable[Watched]) -> Stamps:
    return {each: _stamp(each) if isinstance(each, Path) else _arrivals(each) for each in watched}


def _arrivals(awaited: Awaited) -> object:
    there = listing(awaited.folder)
    arrived = (each for name in awaited.names if name for each in there.get(name, ()))
    textures = [name for name in there if name.endswith(TEXTURE.suffixes)] if None in awaited.names else []
    return {name: _stamp(Path(awaited.folder, name)) for name in arrived}, textures


def _stamp(path: Path) -> tuple[int, ...] | None:
    """None for a file that is missing."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
