"""One file, wherever it lies, and the names that files go by."""

import json
import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import AnyStr, Protocol, TypeVar

from renderer.errors import naming
from renderer.files.disk import StrPath, checked_path, read_file
from renderer.files.versions import version_of
from renderer.limits import MAX_FILE_BYTES

Parsed = TypeVar("Parsed")


def clean_name(name: str) -> str | None:
    """The name with single forward slashes, or None if it is empty or could lead out of a folder."""
    parts = name.replace("\\", "/").split("/")
    if not parts[0] or ":" in name or "\0" in name:
        return None
    if ".." in name and any(part.rstrip(" ") == ".." for part in parts):  # Windows drops the spaces
        return None
    if "" in parts or "." in parts:
        parts = [part for part in parts if part not in ("", ".")]
    return "/".join(parts) or None


def base_name(name: str) -> str:
    """The last part of a name, without its folders or drive."""
    return name.replace("\\", "/").rpartition("/")[2].rpartition(":")[2]


def bare_name(name: str) -> str:
    """A stored name without its folders and suffix."""
    return os.path.splitext(base_name(name))[0]


def suffix_of(name: str) -> str:
    """In lower case, with its dot."""
    return os.path.splitext(name)[1].lower()


def folded(name: str) -> str:
    """A name as the client compares it: in lower case, with forward slashes."""
    return name.lower().replace("\\", "/")


def is_sidecar(name: str) -> bool:
    """Whether this is a ._NAME, in which macOS keeps a file's attributes on other systems' disks."""
    return name.startswith("._", name.rfind("/") + 1)


def as_text(data: bytes) -> str:
    """The text of a file that people edit. Windows' editors add a byte order mark, and some write UTF-16."""
    return data.decode(json.detect_encoding(data), errors="replace")


def as_prefix(folder: str) -> str:
    """What the lower-case names under a folder begin with."""
    return f"{folder.lower()}/" if folder else ""


def directly_in(folder: str, names: Iterable[str]) -> list[str]:
    """Of the names under a folder, the base names of those that are in none of its subfolders."""
    start = len(as_prefix(folder))
    return [name[start:] for name in names if name.find("/", start) < 0]


def starting_with(ordered: Sequence[AnyStr], start: AnyStr) -> Sequence[AnyStr]:
    """Of names in the order of their lower case, those that begin with a lower-case `start`."""

    def head(name: AnyStr) -> AnyStr:
        return name.lower()[: len(start)]

    return ordered[bisect_left(ordered, start, key=head) : bisect_right(ordered, start, key=head)]


class File:
    """A file that was found. `str(file)` says where it is, for messages.

    `name` counts from the top of the place that has it, and has forward slashes. `path` is None unless the
    file lies loose on disk; `holder` is that path, or its archive's. `key` is for caches: it changes when the
    file does. Only a file in CASC storage has a `file_id`.
    """

    name: str
    key: Hashable
    path: Path | None = None
    holder: Path | None = None
    file_id: int | None = None

    @staticmethod
    def at(path: StrPath) -> "File":
        """The file at a path on disk."""
        text = checked_path(path)
        with naming(path := path if isinstance(path, Path) else Path(text)):
            return LooseFile(path.name, path, os.stat(path))

    @property
    def base_name(self) -> str:
        """The name without its folders."""
        return self.name.rpartition("/")[2]

    @property
    def stem(self) -> str:
        """The name without its folders and suffix."""
        return os.path.splitext(self.base_name)[0]

    def read(self, most: int = MAX_FILE_BYTES) -> bytes:
        """The file's bytes, or the first `most` of them."""
        with naming(self):
            return self._read(most)

    def read_around_locks(self) -> bytes:
        """The file's bytes, with zeros for any part that is locked by a key. A table can do without those."""
        return self.read()

    def parse(self, parser: Callable[[bytes], Parsed]) -> Parsed:
        """What the parser makes of the bytes. Its errors get the file's name."""
        with naming(self):
            return parser(self._read(MAX_FILE_BYTES))

    def _read(self, most: int) -> bytes:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, File) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<File {str(self)!r}>"


class LooseFile(File):
    """A file on disk."""

    path: Path

    def __init__(self, name: str, path: Path, status: os.stat_result) -> None:
        self.name, self.path, self.holder = name, path, path
        # Some disks have no inode numbers, so the path is part of the key.
        self.key = os.path.abspath(path), version_of(status)

    def _read(self, most: int) -> bytes:
        return read_file(self.path, most)

    def __str__(self) -> str:
        return str(self.path)


class Place(Protocol):
    """Somewhere that has files. Names are those of `clean_name`, and match in any letter case."""

    def find(self, name: str) -> File | None:
        """The file of that name."""

    def names(self, folder: str) -> Iterable[str]:
        """The names of its files under a folder, as far as they are known. "" is the top."""

    def names_in(self, folder: str, start: str) -> Iterable[str]:
        """The base names in one folder that begin with a lower-case `start`. Some may be no file."""
