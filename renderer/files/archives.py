"""An MPQ archive on disk, as a place that has files."""

import os
import re
import stat
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError, GxWarning, MissingFileError, naming
from renderer.files.file import File, as_prefix, clean_name, directly_in, starting_with
from renderer.files.versions import LatestVersions, read_part, version_of
from renderer.formats.mpq.archive import DELETE_MARKER, EXISTS, PATCH, Archive, Block
from renderer.formats.mpq.cipher import name_checks
from renderer.formats.mpq.header import find_header
from renderer.limits import MAX_ARCHIVE_ENTRIES

BOOKKEEPING = frozenset({"(listfile)", "(attributes)", "(signature)", "(patch_metadata)", "(user data)"})
# Files with these names are not searched for an archive that follows a stub.
GAME_SUFFIXES = (".blp", ".m2", ".mdx", ".wmo", ".adt", ".wdt", ".wdb", ".dbc", ".png", ".tga")
LONGEST_NAME = 1024
FEW_NAMES = 100  # looking up this many one by one is quicker than decrypting a large archive's tables
# A model asks about only a folder or two, so the first few questions scan the listfile and do not sort it.
SCANS_BEFORE_SORTING = 8
_LINES = bytes.maketrans(b"\r;\\", b"\n\n/")
_LOWER_CASE = _LINES.lower()


class OpenArchive:
    """One version of an archive. No handle is held, so it is safe in threads and forks, and locks nothing."""

    def __init__(self, path: str, status: os.stat_result) -> None:
        self.path, self.status, self.version = Path(path), status, version_of(status)
        self.archive = Archive(partial(read_part, path, self.version), status.st_size)
        self._listings_asked = 0

    def listed(self, start: bytes) -> Sequence[bytes]:
        """The names that it lists and that begin with a lower-case `start`, with forward slashes."""
        self._listings_asked += 1
        scans = self._listings_asked <= SCANS_BEFORE_SORTING
        if scans and start not in self._listfile.translate(_LOWER_CASE):
            return []
        return starting_with(self._ordered, start)

    @cached_property
    def _listfile(self) -> bytes:
        block = self.archive.find(b"(listfile)")
        if block is None or block.flags & (DELETE_MARKER | PATCH):
            return b""
        with naming("(listfile)"):
            return self.archive.read(b"(listfile)", block).removeprefix(b"\xef\xbb\xbf")

    @cached_property
    def _ordered(self) -> list[bytes]:
        """The listed names, sorted without regard to case, so that those of one folder lie together."""
        text = self._listfile.replace(b"\r\n", b"\n").translate(_LINES)
        if (lines := text.count(b"\n")) > MAX_ARCHIVE_ENTRIES:
            raise GxError(f"its (listfile) has {lines:,} lines; the limit is {MAX_ARCHIVE_ENTRIES:,}")
        return sorted(text.split(b"\n"), key=bytes.lower)


_open_archives = LatestVersions(OpenArchive, 256)


def open_archive(path: str) -> OpenArchive:
    """The archive at a path, as it is now."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise GxError("this is a device, not an archive")
    return _open_archives.get(path, status)


def is_archive(path: str) -> bool:
    """Whether the file at a path holds an archive's header, at its start or after a stub."""
    read = partial(read_part, path, None)
    with suppress(GxError, OSError):  # whoever reads the file says what is wrong with it
        if not path.lower().endswith(GAME_SUFFIXES) or read(0, 3) == b"MPQ":
            find_header(read)
            return True
    return False


class ArchivedFile(File):
    """A file in an archive. It may be a delete marker or an incremental patch, which a `Stack` resolves."""

    def __init__(self, name: str, stored_name: bytes, block: Block, source: OpenArchive) -> None:
        self.name, self._stored_name, self._block = name, stored_name, block
        self.holder, self._status = source.path, source.status
        self.key: Hashable = source.path, source.version, stored_name.lower()
        self.is_deleted, self.is_patch = bool(block.flags & DELETE_MARKER), bool(block.flags & PATCH)

    def _read(self, most: int) -> bytes:
        """If the archive has changed since the file was found, this reads what it holds now."""
        path, name = str(self.holder), self._stored_name
        if self._block.size:  # so the archive is read, which fails if it has changed
            try:
                return _open_archives.get(path, self._status).archive.read(name, self._block, most)
            except GxError:
                pass  # if it has not changed, the error comes again below
        archive = open_archive(path).archive
        block = archive.find(name)
        if block is None or (block.flags ^ self._block.flags) & (DELETE_MARKER | PATCH):
            raise MissingFileError("the archive has changed, and no longer has this file")
        return archive.read(name, block, most)

    def __str__(self) -> str:
        return f"{self.holder}/{self.name}"


class ArchivePlace:
    """The files of an archive whose names begin with `prefix`, without it. A changed archive is reopened."""

    def __init__(self, path: str, prefix: str = "") -> None:
        self.path, self.prefix = path, prefix.lower()
        with naming(path):
            open_archive(self.path)

    def find(self, name: str) -> ArchivedFile | None:
        """The entry of that name."""
        try:
            source = open_archive(self.path)
            for stored in _encodings(self.prefix + name):
                if block := source.archive.find(stored):
                    return ArchivedFile(name, stored, block, source)
        except (GxError, OSError):
            with naming(self.path):  # only here, since each archive of a client is asked for each name
                raise
        return None

    def names(self, folder: str) -> Iterable[str]:
        """The usable names in its listfile under a folder. The list can be stale, so some may be no file."""
        return [
            name for name in self._listed(as_prefix(folder)) if _is_usable(name) and name not in BOOKKEEPING
        ]

    def names_in(self, folder: str, start: str) -> Iterable[str]:
        """The base names that it lists in one folder and that begin with `start`."""
        return directly_in(folder, self._listed(as_prefix(folder) + start))

    def _listed(self, start: str) -> list[str]:
        known = re.sub(r"[^\x00-\x7f].*", "", self.prefix + start)  # only ASCII has the same bytes everywhere
        with naming(self.path):
            lines = open_archive(self.path).listed(known.encode())
        names = [_decoded(line)[len(self.prefix) :] for line in lines]
        return names if start.isascii() else [name for name in names if name.lower().startswith(start)]

    def entries_for(self, names: "NameSet") -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For many names at once: whether it has an entry, and whether that is a delete marker."""
        flags = np.zeros(len(names.names), np.uint32)
        if many := len(flags) > FEW_NAMES:
            with naming(self.path):
                flags = open_archive(self.path).archive.flags_of(names.checks(self.prefix))
        for number in names.not_ascii if many else range(len(flags)):
            file = self.find(names.names[number])
            flags[number] = EXISTS | DELETE_MARKER * file.is_deleted if file else 0
        return flags != 0, flags & DELETE_MARKER != 0

    def left_out(self, names: "NameSet") -> Iterator[GxWarning]:
        """A warning for each way in which it holds files that a listing with these names leaves out."""
        with naming(self.path):
            source = open_archive(self.path)
            own = [*source.listed(b""), *map(str.encode, BOOKKEEPING)]
            unlisted = source.archive.count_files_besides(
                np.append(names.checks(self.prefix), name_checks(own))
            )
            odd = [
                name for line in own if not _is_usable(name := _decoded(line)) and source.archive.find(line)
            ]
        if unlisted:
            text = f"{unlisted:,} of its files {'is' if unlisted == 1 else 'are'} left out"
            yield GxWarning("unlisted-files", f"{text}, since no name in a (listfile) leads there", self.path)
        for name in dict.fromkeys(odd):
            text = "is left out, since its name is not a plain path inside the game's folders"
            yield GxWarning("unusable-name", f"{name[:LONGEST_NAME]} {text}", self.path, name[:LONGEST_NAME])


class NameSet:
    """Names to look for in several archives, hashed once."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.not_ascii = [number for number, name in enumerate(names) if not name.isascii()]
        self._checks: dict[str, NDArray[np.uint64]] = {}

    def checks(self, prefix: str) -> NDArray[np.uint64]:
        """The pair of hashes that identifies each name in a hash table, with `prefix` put before it."""
        if prefix not in self._checks:
            self._checks[prefix] = name_checks(
                [(prefix + name).encode(errors="replace") for name in self.names]
            )
        return self._checks[prefix]


def _is_usable(name: str) -> bool:
    return len(name) <= LONGEST_NAME and clean_name(name) == name


def _encodings(name: str) -> list[bytes]:
    """Archives do not say how names are encoded. Editors have used UTF-8 and Windows' code pages."""
    if name.isascii():
        return [name.encode()]
    return [name.encode(errors="replace"), name.encode("latin-1", errors="replace")]


def _decoded(name: bytes) -> str:
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode("latin-1")
