"""Noticing that a file on disk has changed, and keeping what was made from its latest version."""

import os
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Generic, TypeVar

from renderer.errors import GxError

T = TypeVar("T")

# Windows would change line ends without the second flag. Elsewhere a pipe would block without the third.
READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
# Whether `st_ctime` is the time of the last change, which no copy can set back. On Windows it is not.
HAS_CHANGE_TIME = sys.platform != "win32"

Version = tuple[int, int, int, int]


def version_of(status: os.stat_result) -> Version:
    """What tells one state of a file or folder from the next."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns * HAS_CHANGE_TIME, status.st_ino


def read_part(path: str | os.PathLike[str], version: Version | None, offset: int, size: int) -> bytes:
    """Up to `size` bytes of a file, which must still be at `version` if that is given."""
    file = os.open(path, READ_BYTES)  # a file object costs more than unpacking a small file
    try:
        if version and version_of(os.fstat(file)) != version:
            raise GxError("the file changed while it was being read")
        os.lseek(file, offset, os.SEEK_SET)
        data = os.read(file, size)
        while len(data) < size and (more := os.read(file, size - len(data))):  # one read can stop early
            data += more
        return data
    finally:
        os.close(file)


class LatestVersions(Generic[T]):
    """A cache of `make(path, status)` for up to `most` paths. A path's new version replaces its old one."""

    def __init__(self, make: Callable[[str, os.stat_result], T], most: int) -> None:
        self._make = make
        self._slot = lru_cache(most)(self._new_slot)

    @staticmethod
    def _new_slot(path: str) -> list[tuple[Version, T] | None]:
        return [None]

    def get(self, path: str, status: os.stat_result) -> T:
        """What was made from the version that has this status."""
        slot, version = self._slot(path), version_of(status)
        if (kept := slot[0]) is None or kept[0] != version:
            kept = slot[0] = version, self._make(path, status)
        return kept[1]
