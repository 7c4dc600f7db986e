"""Slow work that a scene does as it is drawn, such as loading tiles.

The work is ordinary code that calls `pause` between its steps. A single picture waits for all of it. A live
frame, which is one of many, stops it at a pause when its time is up.
"""

import gc
from collections.abc import Callable, Generator, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Thread
from time import perf_counter
from typing import Any, TypeVar

from renderer.caches import BoundedCache

T = TypeVar("T")
Work = Callable[[], object]

_MAX_PAUSED_CALLS = 4
_AHEAD_SECONDS = 0.1  # the most that a frame spends on work that its picture does not need


@dataclass
class TimeBudget:
    """The time that one frame may still spend on slow work."""

    seconds: float
    interrupted: Callable[[], bool] | None = None  # asked after each step; True ends the time early
    spent: float = 0.0  # in seconds
    work_left: bool = False  # whether some was put off, so that another frame should follow
    incomplete: bool = False  # whether some of that would have shown in this frame's picture
    _ahead: list[Work] = field(default_factory=list, repr=False)  # from `work_ahead`


class _Stopped(BaseException):
    """Raised by `pause`, to end the work."""


_budget: ContextVar[TimeBudget | None] = ContextVar("budget", default=None)
_pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


@contextmanager
def loading_for(seconds: float, interrupted: Callable[[], bool] | None = None) -> Iterator[TimeBudget]:
    """Scenes drawn inside load for about this long, draw what they have, and go on in the next frame."""
    token = _budget.set(budget := TimeBudget(seconds, interrupted))
    try:
        yield budget
        # A picture that has taken long is shown now, and does not wait for work that it has no use for.
        budget.seconds = min(budget.seconds, _AHEAD_SECONDS - budget.spent)
        for work in budget._ahead:
            work_off(work, shows=False)
    finally:
        _budget.reset(token)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Make Python's full garbage collections rare. With a map open, each stops a frame for up to 200 ms.

    Tiles and models are freed without the collector, so it has next to nothing to find.
    """
    young, middle, full = gc.get_threshold()
    gc.set_threshold(young, middle, 30 * full)
    try:
        yield
    finally:
        gc.set_threshold(young, middle, full)


def is_live() -> bool:
    """Whether this frame is drawn inside `loading_for`, and so is one of many."""
    return _budget.get() is not None


def pause() -> None:
    """End a step of slow work. Never call it under a lock or in a cached_property."""
    if end_step := _pause.get():
        end_step()


def work_off(work: Work, *, shows: bool = True) -> bool:
    """Do the work for as long as the frame allows, and tell whether it came to an end.

    If it did not, a later frame calls it again, so it must save what it has done before each `pause`.
    `shows` says that the frame's picture needs the work.
    """
    if (budget := _budget.get()) is None:
        work()
        return True
    step_start = perf_counter()

    def end_step() -> None:
        nonlocal step_start
        seconds = perf_counter() - step_start
        step_start += seconds
        budget.seconds, budget.spent = budget.seconds - seconds, budget.spent + seconds
        if budget.interrupted and budget.interrupted():
            budget.seconds = 0.0
        if budget.seconds <= 0:
            raise _Stopped

    token = _pause.set(end_step)
    try:
        if budget.seconds > 0:
            work()
            return True
    except _Stopped:
        pass
    finally:
        _pause.reset(token)
    ask_for_another_frame(shows=shows)
    return False


def work_ahead(work: Work) -> None:
    """Do work that only later pictures need. A live frame does it last, in whatever time it has left."""
    if budget := _budget.get():
        budget._ahead.append(work)
    else:
        work()


def ask_for_another_frame(*, shows: bool = True) -> None:
    """Say that a live frame has put off some work."""
    if budget := _budget.get():
        budget.work_left, budget.incomplete = True, budget.incomplete or shows


class LongCalls:
    """Calls that cannot save what they have done, such as reading a tile. They wait at their `pause`.

    A waiting call keeps alive all that it refers to, so it must not refer to the owner of this object.
    """

    def __init__(self) -> None:
        self._paused = BoundedCache[Hashable, Generator[None, None, Any]](_MAX_PAUSED_CALLS)

    def result(self, key: Hashable, call: Callable[[], T]) -> T:
        """What the call returns. If an earlier frame began one with this key, that one goes on."""
        if key not in self._paused and _pause.get() is None:
            return call()
        steps = self._paused.pop(key) if key in self._paused else _on_a_thread(call)
        try:
            while True:
                next(steps)
                pause()
        except StopIteration as end:
            result: T = end.value
            return result
        except _Stopped:
            self._paused.put(key, steps)
            raise

    def cancel(self) -> None:
        """End all that are waiting."""
        self._paused.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy begins its calls again."""
        return LongCalls, ()


def _on_a_thread(call: Callable[[], T]) -> Generator[None, None, T]:
    """Each step runs the call up to its next `pause`. The caller waits, so the two never run at once."""
    orders, reports = SimpleQueue[bool](), SimpleQueue[None]()
    outcome: Future[T] = Future()

    def wait() -> None:
        reports.put(None)
        if not orders.get():
            raise _Stopped

    def run() -> None:
        _pause.set(wait)
        try:
            outcome.set_result(call())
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
