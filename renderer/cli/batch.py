"""Running one job over many files, on every core, and reporting what failed."""

import os
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from renderer.cli.tasks import Task
from renderer.cli.terminal import complain
from renderer.errors import GxError, GxWarning

Job = Callable[[Path, Path], object]

# About what it takes to start a Python that has numpy and Pillow loaded, and to earn that back.
WORTH_WORKERS_SECONDS = 0.6


class Outcome(NamedTuple):
    error: str | None = None
    warnings: tuple[str, ...] = ()


def run_batch(job: Job, tasks: list[Task], *, workers: int | None = None) -> int:
    """Call `job(source, target)` for each task, report what failed, and return the exit status.

    The job must be picklable. With `workers` given, that many processes run it from the start, so that
    even a crash costs one file. By default it runs here until there proves to be enough work.
    """
    failures = [task.refusal for task in tasks if task.refusal]
    queue = deque(task for task in tasks if not task.refusal)
    bar = tqdm(total=len(queue), unit="file", disable=None if len(queue) > 1 else True)
    with bar, closing(_outcomes(job, queue, workers)) as outcomes:
        for outcome in outcomes:
            bar.update()
            if outcome.error:
                failures.append(outcome.error)
            for message in outcome.warnings:
                with bar.external_write_mode(sys.stderr):
                    warnings.warn(message, GxWarning, stacklevel=1)
    for failure in sorted(failures):
        complain("error", failure)
    if failures and len(tasks) > 1:
        complain("error", f"{len(failures)} of {len(tasks)} files failed")
    return 1 if failures else 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _outcomes(job: Job, queue: deque[Task], workers: int | None) -> Generator[Outcome, None, None]:
    if workers is None:
        workers = _cores()
        started, done = time.perf_counter(), 0
        while queue:
            yield _attempt(job, queue.popleft())
            done += 1
            spent = time.perf_counter() - started
            # The first file also pays for imports, so it says little about the rest.
            telling = done > 2 or spent > WORTH_WORKERS_SECONDS
            if telling and min(workers, len(queue)) > 1 and spent / done * len(queue) > WORTH_WORKERS_SECONDS:
                break
    if queue:
        from renderer.cli.workers import in_workers

        yield from in_workers(partial(_attempt, job), queue, workers, _lost)


def _attempt(job: Job, task: Task) -> Outcome:
    def named(message: object) -> str:
        return str(message) if str(message).startswith(f"{task.source}: ") else f"{task.source}: {message}"

    error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GxWarning)
        try:
            job(task.source, task.target)
        except GxError as failure:
            error = named(failure)
        except Exception as failure:  # one file in thousands must not cost the rest, whatever the cause
            error = named(f"{type(failure).__name__}: {failure}")
    return Outcome(error, tuple(dict.fromkeys(named(warning.message) for warning in caught)))


def _lost(task: Task, status: int | None) -> Outcome:
    return Outcome(f"{task.source}: the process working on it died (status {status})")
