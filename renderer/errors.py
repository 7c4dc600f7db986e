"""What the library raises and warns with."""

import errno
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class GxError(Exception):
    """The base of every error raised on purpose.

    `text` says what was wrong and what would be right. `file` is the file that has the problem, if it is
    known. The message is the two together.
    """

    def __init__(self, text: str, file: object = None) -> None:
        self.text, self.file = text, None if file is None else str(file)
        super().__init__(f"{self.file}: {text}" if self.file else text)

    def within(self, file: object) -> str:
        """The message, for a place that already names a file. It names its own only if that is another."""
        return self.text if self.file == str(file) else str(self)

    def __reduce__(self) -> tuple[object, ...]:
        """Errors come back from worker processes, whatever arguments a subclass's constructor takes."""
        return Exception.__new__, (type(self), *self.args), vars(self)


class UnsupportedError(GxError):
    """The input may well be sound, but it is past one of our limits, or of a variety that we do not read.

    `file` names the input, and `text` the limit or the variety.
    """


class MissingFileError(GxError):
    """A file that was asked for, or that the source cannot be read without, is not found.

    `file` is the one that was asked for, and `text` says what is missing.
    """


class SeveralGamesError(GxError):
    """An install holds several games, and nothing says which is meant."""


class TextureSizeError(GxError):
    """The client cannot load a texture that has these sides."""


class NoDeviceError(GxError):
    """The device for a picture cannot be made, so every other picture like it would fail too."""


class GxWarning(UserWarning):
    """The work was done, but something that the input asks for is not in the result.

    `code` names the kind of problem, and stays the same from release to release. `text` describes it, and
    `file` is the file that has it. `subject` is the thing that it is about, such as the name of a texture
    that was not found. A warning that sums up many has each of them in `details`.
    """

    def __init__(
        self,
        code: str,
        text: str,
        file: object = None,
        subject: object = None,
        details: tuple["GxWarning", ...] = (),
    ) -> None:
        self.code, self.text, self.details = code, text, details
        self.file = None if file is None else str(file)
        self.subject = None if subject is None else str(subject)
        super().__init__(code, text, self.file, self.subject, details)  # so that it can be pickled

    def __str__(self) -> str:
        return f"{self.file}: {self.text}" if self.file else self.text


_collector: ContextVar[Callable[[GxWarning], None] | None] = ContextVar("collector", default=None)


def warn(code: str, text: str, file: object = None, subject: object = None) -> None:
    """Report a problem that does not stop the work. The text does not repeat the file's name."""
    give_warning(GxWarning(code, text, file, subject))


def give_warning(warning: GxWarning) -> None:
    """Hand a warning to whoever is collecting them, or else to Python's `warnings`."""
    if collect := _collector.get():
        collect(warning)
    else:
        warnings.warn(warning, stacklevel=_callers_level())


def _callers_level() -> int:
    """The `stacklevel` of the innermost call from outside this package, which is the user's own line."""
    import inspect

    ours = "renderer", "contextlib", "functools", "numpy"  # the last three decorate our functions
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ours:
        frame, level = frame.f_back, level + 1
    return level


@contextmanager
def collecting_warnings(collect: Callable[[GxWarning], None]) -> Iterator[None]:
    """Hand this thread's warnings to a function. `warnings.catch_warnings` would take every thread's."""
    token = _collector.set(collect)
    try:
        yield
    finally:
        _collector.reset(token)


def counted(count: int, noun: str) -> str:
    """For messages: "1 file", or "1,200 files"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def cause_of(error: OSError) -> str:
    """The system's reason, without the file's name. An absent file is worded alike on every system."""
    return os.strerror(errno.ENOENT) if isinstance(error, FileNotFoundError) else str(error.strerror or error)


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Turn a GxError or OSError raised inside into a GxError whose `file` is this one."""
    try:
        yield
    except (GxError, OSError) as error:
        name = str(os.fspath(path) if isinstance(path, os.PathLike) else path)
        if isinstance(error, GxError) and error.file == name:
            raise
        cause = cause_of(error) if isinstance(error, OSError) else str(error)
        kind = GxError
        if isinstance(error, UnsupportedError):
            kind = UnsupportedError
        elif isinstance(error, TextureSizeError):
            kind = TextureSizeError
        elif isinstance(error, MissingFileError | FileNotFoundError):
            kind = MissingFileError
        raise kind(cause, name) from None
