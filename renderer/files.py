"""Reading and writing whole files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from renderer.errors import GxError, naming
from renderer.limits import MAX_FILE_BYTES

StrPath = str | os.PathLike[str]


def read_file(path: StrPath) -> bytes:
    """The file's bytes. Call it, and the parser, inside `naming(path)`."""
    size = Path(path).stat().st_size
    if size > MAX_FILE_BYTES:
        raise GxError(f"the file is {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
    with Path(path).open("rb") as file:
        return file.read(size)


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has succeeded, and vanishes otherwise."""
    target = Path(path).resolve()
    partial = target.parent / f".gxr-{os.urandom(6).hex()}.part"
    with naming(path):
        if target.exists() and not target.is_file():
            raise GxError("this is a folder or a device; name a file to write")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("x+b") as file:
                yield file
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
