"""Doing one thing to many items on every core.

A process that dies costs only the item that it was working on. With ProcessPoolExecutor it would cost all.
"""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from renderer.cli.signals import children_ignoring_ctrl_c, unwind_when_told_to_end
from renderer.cli.terminal import progress
from renderer.errors import GxError
from renderer.files.folder import holding_listings

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

MAX_WINDOWS_WORKERS = 61  # Windows waits on at most 63 handles at once


def _fail(item: object, reason: str) -> NoReturn:
    raise GxError(reason, item)


def map_in_workers(
    work: Callable[[T], R],
    items: Sequence[T],
    *,
    batch_size: int = 1,
    died: Callable[[T, str], R] = _fail,
    clear_up: Callable[[T, int], None] = lambda item, process_id: None,
) -> Generator[tuple[T, R], None, None]:
    """Each item with `work(item)`, in any order. All three must be picklable.

    A process is sent up to `batch_size` items at once. If there are no more than that, none is started.
    An item that kills its process gives `died(item, reason)`. `clear_up(item, process_id)` is called for each
    item whose process died or was stopped, since that could not clear up after itself.
    """
    if len(items) <= batch_size:
        with holding_listings():
            yield from ((item, work(item)) for item in items)
        return
    # Each batch takes items from all over the list, since slow files, such as tiles, lie together.
    count = max(-(-len(items) // batch_size), min(len(items), 4 * worker_count()))
    batches = deque(items[start::count] for start in range(count))
    with closing(_in_processes(work, batches, died, clear_up)) as results:
        yield from progress(results, len(items), "file")


def worker_count() -> int:
    """How many processes may work at once."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, MAX_WINDOWS_WORKERS) if sys.platform == "win32" else cores


def _in_processes(
    work: Callable[[T], R],
    queue: deque[Sequence[T]],
    died: Callable[[T, str], R],
    clear_up: Callable[[T, int], None],
) -> Generator[tuple[T, R], None, None]:
    from multiprocessing import connection, get_context  # which a run on one file need not load

    # A fork starts at once, with the code loaded and the archives open, but it cannot draw if GL was used.
    forks = sys.platform == "linux" and not _has_used_gl()
    context: Any = get_context("fork" if forks else "spawn")
    processes: dict[Connection, Any] = {}
    busy: dict[Connection, Sequence[T]] = {}
    most = worker_count()

    def assign(pipe: "Connection") -> None:
        busy[pipe] = queue.popleft()
        with suppress(OSError):  # a dead worker is noticed when its answer is read
            pipe.send(busy[pipe])

    def start() -> "Connection":
        ours, theirs = connection.Pipe()
        arguments = (theirs, work, [ours, *processes]) if forks else (theirs, None, [])
        process = context.Process(target=_serve, args=arguments, daemon=True)
        # Ctrl-C reaches every process of the terminal, and this one alone must act on it.
        with children_ignoring_ctrl_c():
            process.start()
            processes[ours] = process
        theirs.close()
        if not forks:  # Handing this to `start` could keep it waiting, deaf to Ctrl-C, while the child loads.
            with suppress(OSError):
                ours.send(work)
        return ours

    def end(pipe: "Connection") -> int:
        """Wait until the process has ended, and give its exit status."""
        pipe.close()
        process = processes.pop(pipe)
        process.join()
        for item in busy.pop(pipe, ()):
            clear_up(item, process.pid)
        return int(process.exitcode)

    try:
        while queue or busy:
            while queue and len(busy) < most:
                assign(start())
            ready = connection.wait(busy)
            for pipe, batch in [pair for pair in busy.items() if pair[0] in ready]:
                try:
                    results = pipe.recv()
                except (EOFError, OSError):
                    status = end(pipe)
                    if len(batch) > 1:  # try each alone, to find the one that kills its process
                        queue.extend([item] for item in batch)
                    else:
                        yield batch[0], died(batch[0], f"the process working on it died (status {status})")
                else:
                    del busy[pipe]
                    if queue:
                        assign(pipe)
                    yield from zip(batch, results, strict=True)
    finally:
        for pipe, process in processes.items():
            pipe.close()
            if pipe in busy:
                process.terminate()
        for pipe in list(processes):
            end(pipe)


def _has_used_gl() -> bool:
    session = sys.modules.get("renderer.gl.context.session")  # a job that does not draw need not load it
    return bool(session and session._driver_pid)


def _serve(pipe: "Connection", work: Callable[[T], R] | None, inherited: "list[Connection]") -> None:
    for parents_end in inherited:  # while a copy is open, no worker would see the parent close its own
        parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    unwind_when_told_to_end()
    # Without held listings, each output written among the inputs would have their folder listed again.
    with suppress(EOFError, OSError), holding_listings():
        do = work or pipe.recv()
        while True:
            pipe.send([do(item) for item in pipe.recv()])
