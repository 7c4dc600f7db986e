"""Printing progress, and text that came from users' files and file names."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")


def printable(text: object) -> str:
    """The text with control characters spelled out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def complain(kind: str, message: object) -> None:
    """One line on standard error. `kind` is "error", "warning" or "note"."""
    with suppress(OSError):  # the work goes on even if standard error is closed
        print(f"gxr: {kind}: {printable(message)}", file=sys.stderr)


def progress(items: Iterable[T], total: int, unit: str) -> Iterable[T]:
    """The items, with a bar while they come if standard error is a terminal."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would not survive a fork
    return tqdm(items, total=total, unit=unit, leave=False, miniters=1)
