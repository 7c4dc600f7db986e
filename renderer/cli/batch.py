"""Running one job over many files, on every core."""

import filecmp
import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from renderer.cli.inputs import Input
from renderer.cli.tasks import Task
from renderer.cli.terminal import progress
from renderer.errors import GxError, GxWarning, NoDeviceError
from renderer.files.disk import is_own_text, remove_partial_files
from renderer.files.pictures import is_own_picture
from renderer.files.textures import is_own_texture
from renderer.gltf.glb import is_own_glb

T = TypeVar("T")
R = TypeVar("R")
Job = Callable[[Input, Path], object]

RENAMED = "renamed-output"  # the code of the warning that an output was numbered
OWN_FILE_TESTS = is_own_glb, is_own_picture, is_own_texture, is_own_text
_DIED = "the process working on it died (status {})"
MAX_WINDOWS_WORKERS = 61  # Windows waits on at most 63 handles at once


class Outcome(NamedTuple):
    """What became of a task."""

    task: Task
    error: GxError | GxWarning | None = None  # PYTHONWARNINGS=error makes a warning one
    warnings: tuple[GxWarning, ...] = ()
    result: Any = None  # what the job returned


def run_batch(job: Job, tasks: list[Task]) -> list[Outcome]:
    """Call `job(source, target)` for each task, and give the outcomes in the tasks' order.

    Several tasks run in other processes, so that a crash loses only one file. The job must be picklable.
    """
    outcomes = {task: Outcome(task, GxError(task.refusal, task.source)) for task in tasks if task.refusal}
    queue = deque(task for task in tasks if not task.refusal)
    # This process owns the folder for trial runs, since a worker that is killed cannot remove one.
    with TemporaryDirectory() if any(task.guarded for task in queue) else nullcontext() as scratch:
        attempt = partial(_attempt, job, scratch)
        results = _in_workers(attempt, queue) if len(tasks) > 1 else (attempt(task) for task in queue)
        with closing(results):
            for outcome in results:
                if isinstance(outcome.error, NoDeviceError):
                    raise outcome.error
                outcomes[outcome.task] = outcome
    return [outcomes[task] for task in tasks]


def map_in_workers(
    work: Callable[[T], R], items: Sequence[T], batch_size: int, died: Callable[[T, str], R]
) -> Iterator[R]:
    """`work(item)` for each item, in any order. They are sent in batches, for work that is quick to do.

    An item that kills its process gives `died(item, reason)` instead.
    """
    from renderer.cli.workers import in_workers

    # Each batch takes items from all over the list, since slow files, such as tiles, lie together.
    count = max(-(-len(items) // batch_size), min(len(items), 4 * worker_count()))
    batches = deque(items[start::count] for start in range(count))

    def lost(batch: Sequence[T], process_id: int, status: int | None) -> list[R]:
        if len(batch) > 1:  # try each alone, to find the one that kills its process
            batches.extend([item] for item in batch)
            return []
        return [died(batch[0], _DIED.format(status))]

    with closing(in_workers(partial(_each, work), batches, worker_count(), lost)) as results:
        yield from progress(chain.from_iterable(results), len(items), "file")


def _each(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return list(map(work, items))


def worker_count() -> int:
    """How many processes a batch may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, MAX_WINDOWS_WORKERS) if sys.platform == "win32" else cores


def _in_workers(attempt: Callable[[Task], Outcome], queue: deque[Task]) -> Generator[Outcome, None, None]:
    from renderer.cli.workers import in_workers

    with closing(in_workers(attempt, queue, worker_count(), _lost)) as outcomes:
        yield from progress(outcomes, len(queue), "file")


def _attempt(job: Job, scratch: str | None, task: Task) -> Outcome:
    error = result = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", GxWarning, append=True)
        try:
            if task.guarded and not any(is_own(task.target) for is_own in OWN_FILE_TESTS):
                result = _compare(job, task, scratch)
            else:
                result = job(task.source, task.target)
        except (GxError, GxWarning) as failure:
            error = failure
        except Exception as failure:  # whatever goes wrong with one file, the others are still done
            error = GxError(f"{type(failure).__name__}: {failure}")
    heard = [_as_ours(each.message) for each in caught]
    if task.renamed:
        heard.insert(0, GxWarning(RENAMED, f"its output's name is taken: it goes to {task.target}"))
    return Outcome(task, error, tuple({each.args: each for each in heard}.values()), result)


def _as_ours(warning: Warning | str) -> GxWarning:
    """A warning of another library gets its class's name for a code."""
    return warning if isinstance(warning, GxWarning) else GxWarning(type(warning).__name__, str(warning))


def _compare(job: Job, task: Task, scratch: str | None) -> object:
    """Do the job in a scratch folder. It has succeeded if the target already holds the same bytes."""
    with TemporaryDirectory(dir=scratch) as aside:
        result = job(task.source, trial := Path(aside, task.target.name))
        if trial.exists() and not filecmp.cmp(trial, task.target, shallow=False):
            raise GxError(f"a different file is in the way: {task.target}; --overwrite replaces it")
    return result


def _lost(task: Task, process_id: int, status: int | None) -> Outcome:
    remove_partial_files(task.target, process_id)
    return Outcome(task, GxError(_DIED.format(status)))
