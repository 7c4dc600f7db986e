"""Running a job that writes one output for each of many files, and noting what became of each."""

import filecmp
import warnings
from collections.abc import Callable
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from renderer.cli.inputs import Input
from renderer.cli.tasks import Task
from renderer.cli.workers import map_in_workers
from renderer.errors import GxError, GxWarning, NoDeviceError
from renderer.files.disk import is_own_text, remove_partial_files
from renderer.files.pictures import is_own_picture
from renderer.files.textures import is_own_texture
from renderer.gltf.glb import is_own_glb

Job = Callable[[Input, Path], object]

RENAMED = "renamed-output"  # the code of the warning that an output was numbered
OWN_FILE_TESTS = is_own_glb, is_own_picture, is_own_texture, is_own_text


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
    refused = [task for task in tasks if task.source.refusal]
    outcomes = {task: Outcome(task, GxError(str(task.source.refusal), task.source)) for task in refused}
    accepted = [task for task in tasks if task not in outcomes]
    # This process owns the folder for trial runs, since a worker that is killed cannot remove one.
    with TemporaryDirectory() if any(task.guarded for task in accepted) else nullcontext() as scratch:
        results = map_in_workers(
            partial(_attempt, job, scratch),
            accepted,
            died=lambda task, reason: Outcome(task, GxError(reason)),
            clear_up=lambda task, process_id: remove_partial_files(task.target, process_id),
        )
        with closing(results):
            for task, outcome in results:
                if isinstance(outcome.error, NoDeviceError):
                    raise outcome.error
                outcomes[task] = outcome
    return [outcomes[task] for task in tasks]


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
    reported = [_as_ours(each.message) for each in caught]
    if task.renamed:
        reported.insert(0, GxWarning(RENAMED, f"its output's name is taken: it goes to {task.target}"))
    return Outcome(task, error, tuple({each.args: each for each in reported}.values()), result)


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
