"""Noticing that files have changed on disk."""

from collections.abc import Iterable
from pathlib import Path

LOOK_SECONDS = 0.15

Stamps = dict[Path, tuple[int, ...] | None]  # None: the file is missing


class Watch:
    def __init__(self, files: Iterable[Path]) -> None:
        self._reported = self._seen = _stamps(map(Path, files))
        self._next_look = 0.0

    def changed(self, now: float) -> bool:
        """True once for each change, when the files have been the same for two looks: a save takes time."""
        if now < self._next_look:
            return False
        self._next_look = now + LOOK_SECONDS
        before, self._seen = self._seen, _stamps(self._seen)
        if self._seen != before or self._seen == self._reported:
            return False
        self._reported = self._seen
        return True

    def follow(self, files: Iterable[Path]) -> None:
        """Watch these from now on. Known files keep their stamps, so a save during a reload is not missed."""
        stamps = _stamps(map(Path, files))
        self._reported = self._seen = {path: self._reported.get(path, new) for path, new in stamps.items()}


def _stamps(files: Iterable[Path]) -> Stamps:
    return {path: _stamp(path) for path in files}


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
