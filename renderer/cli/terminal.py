"""Printing text that came from users' files and file names."""

import sys


def printable(text: object) -> str:
    """The text with control characters spelled out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def complain(kind: str, message: object) -> None:
    """One line on standard error. `kind` is "error" or "warning"."""
    print(f"gxr: {kind}: {printable(message)}", file=sys.stderr)
