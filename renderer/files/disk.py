"""Reading and writing whole files."""

import io
import os
import stat
import sys
import time
import zlib
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from renderer.errors import GxError, UnsupportedError, cause_of, naming
from renderer.files.versions import read_part
from renderer.limits import MAX_FILE_BYTES

StrPath = str | os.PathLike[str]

PARTIAL_NAME = ".gxr-{}-{}.part"  # the writer's process id, and some random letters
HELD_FILE_WAITS = (0.01, 0.03, 0.1, 0.3)  # seconds; virus scanners and thumbnailers soon let go of a file


def checked_path(path: StrPath) -> str:
    """The text of a path that a program has given. Bytes would be a file's content, given by mistake."""
    if not isinstance(path, str | os.PathLike):
        raise GxError(
            f"a file is given by its path or name, not as {type(path).__name__}; "
            "for one in memory, give its name and data={name: content}"
        )
    if "\0" in (text := os.fsdecode(path)):
        raise GxError(f"{text!r} is no path, since it holds a zero character")
    return text


def checked_suffix(path: StrPath, suffixes: Collection[str], what: str) -> str:
    """The lower-case suffix of a file that is to be written. `what` is its kind, such as "a picture"."""
    if (suffix := Path(checked_path(path)).suffix.lower()) not in suffixes:
        raise GxError(f"{what}'s name must end in one of {', '.join(suffixes)}", os.fspath(path))
    return suffix


def read_file(path: StrPath, most: int = MAX_FILE_BYTES) -> bytes:
    """The file's bytes, or the first `most` of them. Call it, and the parser, inside `naming(path)`."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise GxError("this is a folder or a device, not a file")
    if status.st_size > MAX_FILE_BYTES:
        raise UnsupportedError(f"the file is {status.st_size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
    return read_part(path, None, 0, min(most, status.st_size))


def identity(path: StrPath) -> Hashable | None:
    """The same for every name and link of one file or folder; None if there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    # WebDAV and sshfs drives on Windows give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


def refuse_an_input(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Refuse to write over a file that the output is made from."""
    if (existing := identity(output)) and existing in map(identity, inputs):
        raise GxError("this is an input; name another file to write", output)


class _CheckedFile(io.BufferedRandom):
    """Hides its descriptor. Given one, Pillow writes to it directly and does not notice a short write."""

    def fileno(self) -> int:
        raise io.UnsupportedOperation("fileno")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has succeeded, and vanishes otherwise."""
    target = Path(os.path.realpath(checked_path(path)))  # resolve() raises RuntimeError on a loop of links
    partial = target.parent / PARTIAL_NAME.format(os.getpid(), os.urandom(6).hex())
    with naming(path):
        if target.exists() and not target.is_file():
            raise GxError("this is a folder or a device; name a file to write")
        if target.exists() and not target.stat().st_mode & stat.S_IWUSR:  # a rename would not mind
            raise GxError("the file is read-only; make it writable, or name another")
        try:
            with suppress(FileExistsError):  # if that is no folder, opening says so more clearly
                target.parent.mkdir(parents=True)
            with _CheckedFile(io.FileIO(partial, "x+")) as file:
                yield file
            if target.exists():
                partial.chmod(target.stat().st_mode)
            _move_over(partial, target)
        except FileNotFoundError as error:  # as on a drive that is not there; no input is missing
            raise GxError(cause_of(error)) from None
        finally:
            partial.unlink(missing_ok=True)


def _move_over(source: Path, target: Path) -> None:
    """Windows refuses this while a program has either file open."""
    for wait in HELD_FILE_WAITS:
        try:
            source.replace(target)
            return
        except PermissionError:
            if sys.platform != "win32":
                raise
            time.sleep(wait)
    raise GxError("another program has the file open, or it is protected; close it there, or name another")


def remove_partial_files(path: StrPath, process_id: int) -> None:
    """Clear up after a process that was killed while it was `replacing` this path."""
    with suppress(OSError):
        for partial in Path(os.path.realpath(path)).parent.glob(PARTIAL_NAME.format(process_id, "*")):
            partial.unlink()


def mark_text(file: BinaryIO) -> None:
    """End a text file with a line by which `is_own_text` knows it. JSON parsers skip it as white space."""
    file.seek(0)
    checksum = 0
    while block := file.read(1 << 20):
        checksum = zlib.crc32(block, checksum)
    file.write(_text_mark(checksum))


def is_own_text(path: StrPath) -> bool:
    """Whether `mark_text` marked this file, and nobody has edited it since."""
    with suppress(GxError, OSError):
        data, length = memoryview(read_file(path)), len(_text_mark(0))
        return data[-length:] == _text_mark(zlib.crc32(data[:-length]))
    return False


def _text_mark(checksum: int) -> bytes:
    """The checksum's bits as spaces and tabs."""
    return f"{checksum:032b}\n".replace("0", " ").replace("1", "\t").encode()
