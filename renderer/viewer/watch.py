"""Noticing that files have changed on disk, or that missing ones have arrived."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from renderer.files.folder import Miss, listing
from renderer.kinds import TEXTURE

LOOK_SECONDS = 0.15  # between two looks at the same file
FILES_A_SECOND = 3000  # A map has thousands. Each frame looks at its share of them, so that none is late.


class Awaited(NamedTuple):
    """What was looked for in one folder and not found."""

    folder: str
    names: frozenset[str | None]  # in lower case; None is any texture, since skins are guessed from a listing


Watched = Path | Awaited
Stamps = dict[Watched, object]  # a stamp changes when its file does


class Watch:
    """Looks at the files in rounds, a few at each call."""

    def __init__(self) -> None:
        self._reported: Stamps = {}
        self._changing: Stamps = {}  # those that differed from what was reported, as they were when last seen
        self._round: list[Watched] = []  # those that this round has yet to look at
        self._next_round = self._next_check = self._last_call = 0.0

    def changed(self, now: float) -> set[Watched]:
        """Gives each change once. A save takes time, so the files must first stay the same for a moment."""
        changed = set[Watched]()
        if self._changing and now >= self._next_check:
            stamps, self._next_check = _stamps(self._changing), now + LOOK_SECONDS
            if stamps == self._changing:
                changed = {each for each, stamp in stamps.items() if stamp != self._reported[each]}
                self._reported.update(stamps)
                stamps = {}
            self._changing = stamps
        if not self._round and now >= self._next_round:
            self._round, self._next_round = list(self._reported), now + LOOK_SECONDS
        share, self._last_call = max(round((now - self._last_call) * FILES_A_SECOND), 1), now
        for each, stamp in _stamps(self._round[-share:]).items():
            if stamp != self._reported[each] and each not in self._changing:
                self._changing[each], self._next_check = stamp, now + LOOK_SECONDS
        del self._round[-share:]
        return changed

    def add(self, files: Iterable[Path]) -> None:
        """Watch these too, as they are now, unless they are watched already."""
        self._reported |= _stamps(path for path in map(Path, files) if path not in self._reported)

    def follow(self, files: Iterable[Path], misses: Iterable[Miss] = ()) -> None:
        """Watch only these. Known files keep their stamps, so that a save during a reload is not missed."""
        stamps = _stamps([*map(Path, files), *_by_folder(misses)])
        self._reported = {path: self._reported.get(path, new) for path, new in stamps.items()}
        self._changing, self._round = {}, []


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
