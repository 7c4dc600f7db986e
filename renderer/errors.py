"""What the library raises and warns with."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collector: ContextVar[Callable[[str], None] | None] = ContextVar("collector", default=None)


class GxError(Exception):
    """The base of every error raised on purpose. The text says what was wrong and what would be right."""


class UnsupportedError(GxError):
    """The input may well be sound, but it is past one of our limits, or of a variety that we do not read."""


class GxWarning(UserWarning):
    """The picture was drawn, but something that the input asks for is not in it."""


def warn(message: str, stacklevel: int = 2) -> None:
    """Give a GxWarning, or hand it to whoever is collecting them. `stacklevel` counts from the caller."""
    if collect := _collector.get():
        collect(message)
    else:
        warnings.warn(message, GxWarning, stacklevel=stacklevel + 1)


@contextmanager
def collecting_warnings(collect: Callable[[str], None]) -> Iterator[None]:
    """Hand this thread's `warn` calls to a function. `warnings.catch_warnings` would take every thread's."""
    token = _collector.set(collect)
    try:
        yield
    finally:
        _collector.reset(token)


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Turn a GxError or OSError raised inside into a GxError that starts with the file's name, once."""
    try:
        yield
    except (GxError, OSError) as error:
        name = os.fspath(path) if isinstance(path, os.PathLike) else path
        cause = str(getattr(error, "strerror", None) or error)
        kind = UnsupportedError if isinstance(error, UnsupportedError) else GxError
        raise kind(cause if cause.startswith(f"{name}: ") else f"{name}: {cause}") from None
