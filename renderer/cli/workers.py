"""A pool of processes that loses only one item when a process dies. ProcessPoolExecutor would lose all."""

import signal
import sys
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from multiprocessing import connection, get_context
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from renderer.cli.signals import children_ignoring_ctrl_c, unwind_when_told_to_end
from renderer.files.folder import holding_listings

T = TypeVar("T")
R = TypeVar("R")


def in_workers(
    work: Callable[[T], R], queue: deque[T], count: int, lost: Callable[[T, int, int | None], R]
) -> Generator[R, None, None]:
    """`work(item)` for each item as it ends, or `lost(item, process_id, status)` if its process died."""
    # A fork starts at once and has the archives open already, but cannot draw if its parent has used GL.
    forks = sys.platform == "linux" and "moderngl" not in sys.modules
    context: Any = get_context("fork" if forks else "spawn")
    processes: dict[Connection, Any] = {}
    busy: dict[Connection, T] = {}

    def assign(pipe: Connection) -> None:
        busy[pipe] = queue.popleft()
        with suppress(OSError):  # a dead worker is noticed when its answer is read
            pipe.send(busy[pipe])

    def start() -> Connection:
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

    try:
        while queue or busy:
            while queue and len(busy) < count:
                assign(start())
            ready = connection.wait(busy)
            for pipe in [pipe for pipe in busy if pipe in ready]:
                item = busy.pop(pipe)
                try:
                    result = pipe.recv()
                except (EOFError, OSError):
                    pipe.close()
                    dead = processes.pop(pipe)
                    dead.join()
                    result = lost(item, dead.pid, dead.exitcode)
                else:
                    if queue:
                        assign(pipe)
                yield result
    finally:
        for pipe, process in processes.items():
            pipe.close()
            if pipe in busy:
                process.terminate()
        for pipe, process in processes.items():
            process.join()
            if pipe in busy:  # on Windows it was killed outright, and could not clear up after itself
                lost(busy[pipe], process.pid, process.exitcode)


def _serve(pipe: Connection, work: Callable[[T], R] | None, inherited: list[Connection]) -> None:
    for parents_end in inherited:  # while a copy is open, no worker would see the parent close its own
        parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    unwind_when_told_to_end()
    # Without held listings, each output written among the inputs would have their folder listed again.
    with suppress(EOFError, OSError), holding_listings():
        do = work or pipe.recv()
        while True:
            pipe.send(do(pipe.recv()))
