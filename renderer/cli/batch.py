"""Running one job over many files, on every core."""

import filecmp
import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from renderer.cli.inputs import Input
from renderer.cli.tasks import Task
from renderer.errors import GxError, GxWarning
from renderer.files.disk import remove_partial_files
from renderer.files.pictures import is_own_output

Job = Callable[[Input, Path], object]

MAX_WINDOWS_WORKERS = 61  # Windows waits on at most 63 handles at once


class BatchError(GxError):
    """A job raises this where every other file would fail alike, and the batch ends."""


class Outcome(NamedTuple):
    """What became of a task. The messages do not repeat the name of its source."""

    task: Task
    error: str | None = None
    warnings: tuple[str, ...] = ()
    result: Any = None  # what the job returned


def run_batch(job: Job, tasks: list[Task]) -> list[Outcome]:
    """Call `job(source, target)` for each task, and give the outcomes in the tasks' order.

    Several tasks run in other processes, so that even a crash costs one file. The job must be picklable.
    """
    outcomes = {task: Outcome(task, _unnamed(task.refusal, task.source)) for task in tasks if task.refusal}
    queue = deque(task for task in tasks if not task.refusal)
    for outcome in _in_workers(job, queue) if len(tasks) > 1 else map(partial(_attempt, job), queue):
        if isinstance(outcome, BatchError):
            raise outcome
        outcomes[outcome.task] = outcome
    return [outcomes[task] for task in tasks]


def worker_count() -> int:
    """How many processes a batch may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, MAX_WINDOWS_WORKERS) if sys.platform == "win32" else cores


def _in_workers(job: Job, queue: deque[Task]) -> Iterator[Outcome | BatchError]:
    from renderer.cli.terminal import progress
    from renderer.cli.workers import in_workers

    with closing(in_workers(partial(_attempt, job), queue, worker_count(), _lost)) as outcomes:
        yield from progress(outcomes, len(queue), "file")


def _attempt(job: Job, task: Task) -> Outcome | BatchError:
    error = result = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GxWarning, append=True)
        try:
            if task.guarded and not is_own_output(task.target):
                _compare(job, task)
            else:
                result = job(task.source, task.target)
        except BatchError as failure:
            return failure
        except (GxError, GxWarning) as failure:
            error = _unnamed(failure, task.source)
        except Exception as failure:  # one file in thousands must not cost the rest, whatever the cause
            error = f"{type(failure).__name__}: {failure}"
    messages = [task.warning, *(_unnamed(warning.message, task.source) for warning in caught)]
    return Outcome(task, error, tuple(dict.fromkeys(filter(None, messages))), result)


def _compare(job: Job, task: Task) -> None:
    """Do the job aside. It has succeeded if the target already holds the result."""
    with TemporaryDirectory() as aside:
        job(task.source, result := Path(aside, task.target.name))
        if not filecmp.cmp(result, task.target, shallow=False):
            raise GxError(f"a different file is in the way: {task.target}; --overwrite replaces it")


def _unnamed(message: object, source: Input) -> str:
    """The message without the source's name in front. A name in the data comes behind that of its place."""
    name, _, rest = str(message).partition(": ")
    same = name.replace("\\", "/").lower().endswith(Path(source.name).as_posix().lower())
    return rest if same and rest else str(message).removeprefix(f"{source}: ")


def _lost(task: Task, process_id: int, status: int | None) -> Outcome:
    remove_partial_files(task.target, process_id)
    return Outcome(task, f"the process working on it died (status {status})")
