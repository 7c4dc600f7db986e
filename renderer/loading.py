"""Slow work that a scene does as it is drawn, such as loading tiles.

A single picture waits for all of it. A live frame, which is one of many, does a few short steps.
"""

import gc
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Thread
from time import perf_counter
from typing import Any, TypeVar

T = TypeVar("T")
# A piece of work: a key that names it, and a function that begins its steps. One with no key is not resumed.
Job = tuple[tuple[Any, ...] | None, Callable[[], Iterator[None]]]

_AHEAD_SECONDS = 0.1  # the most that a frame spends on work that its picture does not need


@dataclass
class TimeBudget:
    """The time that one frame may still spend on slow work."""

    seconds: float
    interrupted: Callable[[], bool] | None = None  # asked after each step; True ends the time early
    spent: float = 0.0  # in seconds
    work_left: bool = False  # whether some was put off, so that another frame should follow
    incomplete: bool = False  # whether some of that would have shown in this frame's picture
    _ahead: list[Iterator[None]] = field(default_factory=list, repr=False)  # from `work_ahead`


_budget: ContextVar[TimeBudget | None] = ContextVar("budget", default=None)


@contextmanager
def loading_for(seconds: float, interrupted: Callable[[], bool] | None = None) -> Iterator[TimeBudget]:
    """Scenes drawn inside load for about this long, draw what they have, and go on in the next frame."""
    token = _budget.set(budget := TimeBudget(seconds, interrupted))
    try:
        yield budget
        # A picture that has taken long is shown now, and does not wait for work that it has no use for.
        budget.seconds = min(budget.seconds, _AHEAD_SECONDS - budget.spent)
        for steps in budget._ahead:
            work_off(steps, shows=False)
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


def work_off(steps: Iterator[object], *, shows: bool = True) -> bool:
    """Take steps for as long as the frame allows, and tell whether they came to an end.

    `shows` says that the frame's picture needs the work.
    """
    budget, end = _budget.get(), object()
    while budget is None or budget.seconds > 0:
        start = perf_counter()
        if next(steps, end) is end:
            return True
        if budget:
            budget.seconds -= (seconds := perf_counter() - start)
            budget.spent += seconds
            if budget.interrupted and budget.interrupted():
                budget.seconds = 0.0
    ask_for_another_frame(shows=shows)
    return False


def work_ahead(steps: Iterator[None]) -> None:
    """Take steps that only later pictures need. A live frame does so last, in whatever time it has left."""
    if budget := _budget.get():
        budget._ahead.append(steps)
    else:
        work_off(steps)


def ask_for_another_frame(*, shows: bool = True) -> None:
    """Say that a live frame has put off some work."""
    if budget := _budget.get():
        budget.work_left, budget.incomplete = True, budget.incomplete or shows


class Jobs:
    """Work that has been begun. Each frame lists what it needs, and takes up a job where it was left."""

    def __init__(self) -> None:
        self._begun: dict[tuple[Any, ...], Iterator[None]] = {}

    def steps(self, jobs: Iterable[Job]) -> Iterator[None]:
        """The steps of these jobs in turn. Leaving them unfinished does not end the job that is under way."""
        for key, begin in jobs:
            steps = (self._begun.pop(key, None) if key else None) or begin()
            while next(steps, self) is not self:  # one that raises an error is forgotten, and so begins again
                if key:
                    self._begun[key] = steps
                yield
                self._begun.pop(key or (), None)

    def cancel(self, is_needless: Callable[[tuple[Any, ...]], bool]) -> None:
        """End the jobs whose keys pass the test."""
        self._begun = {key: steps for key, steps in self._begun.items() if not is_needless(key)}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy begins its work again."""
        return Jobs, ()


class _Abandoned(BaseException):
    """Raised inside work whose steps have been dropped, so that its thread ends."""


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
