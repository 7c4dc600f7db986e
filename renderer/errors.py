"""What the library raises and warns with."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class GxError(Exception):
    """The base of every error raised on purpose. The text says what was wrong and what would be right."""


class GxWarning(UserWarning):
    """The picture was drawn, but something that the input asks for is not in it."""


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn a GxError or OSError raised inside into a GxError that starts with the file's name."""
    try:
        yield
    except GxError as error:
        raise GxError(f"{os.fspath(path)}: {error}") from None
    except OSError as error:
        raise GxError(f"{os.fspath(path)}: {error.strerror or error}") from None
