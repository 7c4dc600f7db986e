"""What the library raises and warns with."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class GxError(Exception):
    """The base of every error raised on purpose. The text says what was wrong and what would be right."""


class GxWarning(UserWarning):
    """The picture was drawn, but something that the input asks for is not in it."""


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Turn a GxError or OSError raised inside into a GxError that starts with the file's name, once."""
    try:
        yield
    except (GxError, OSError) as error:
        name = os.fspath(path) if isinstance(path, os.PathLike) else path
        cause = str(getattr(error, "strerror", None) or error)
        raise GxError(cause if cause.startswith(f"{name}: ") else f"{name}: {cause}") from None
