"""Slow work that a scene does as it is drawn, such as loading tiles: whole for a picture, piecemeal live."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")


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


class _Abandoned(BaseException):
    """Unwinds work whose steps nobody takes any longer."""


_pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


def pause() -> None:
    """End a step, if this work is done `in_steps`. Never call it under a lock or in a cached_property."""
    if wait := _pause.get():
        wait()


def in_steps(work: Callable[[], T]) -> Generator[None, None, T]:
    """For a live frame, cut one long call into steps at each `pause` inside it. Otherwise just make the call.

    It runs on a thread, but only while its caller waits, so nothing is ever done at the same time.
    """
    if not is_live():
        return work()
    orders, reports = SimpleQueue[bool](), SimpleQueue[None]()
    outcome: Future[T] = Future()

    def wait() -> None:
        reports.put(None)
        if not orders.get():
            raise _Abandoned

    def run() -> None:
        _pause.set(wait)
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)
        reports.put(None)

    Thread(target=run, daemon=True).start()
    try:
        reports.get()
        while not outcome.done():
            yield
            orders.put(True)
            reports.get()
    finally:
        orders.put(False)
    return outcome.result()
