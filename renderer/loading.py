"""Slow work that a scene does as it is drawn, such as loading tiles: whole for a picture, piecemeal live."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import perf_counter


@dataclass
class Allowance:
    """The time that one frame may still spend on slow work."""

    seconds: float
    work_left: bool = False  # whether some was put off, so that another frame should follow


_allowance: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def loading_for(seconds: float) -> Iterator[Allowance]:
    """Scenes drawn inside load for about this long, draw what they have, and go on in the next frame."""
    token = _allowance.set(allowance := Allowance(seconds))
    try:
        yield allowance
    finally:
        _allowance.reset(token)


def is_live() -> bool:
    """Whether this frame is drawn inside `loading_for`, and so is one of many."""
    return _allowance.get() is not None


def work_off(steps: Iterator[object]) -> bool:
    """Take steps for as long as the frame allows, and tell whether they came to an end."""
    allowance, end = _allowance.get(), object()
    while allowance is None or allowance.seconds > 0:
        start = perf_counter()
        if next(steps, end) is end:
            return True
        if allowance:
            allowance.seconds -= perf_counter() - start
    allowance.work_left = True
    return False
