"""Where the output of each input goes, and which existing files must be left alone."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from renderer.cli.inputs import Input
from renderer.errors import GxError, naming
from renderer.files.disk import identity


class Task(NamedTuple):
    """One input and its output. It is not run if the input has a refusal."""

    source: Input
    target: Path
    renamed: bool = False  # the target has a number, since another task has its name
    guarded: bool = False  # the target exists, and is to be kept if it is somebody's work


def plan(
    inputs: Iterable[Input], out: Path, new_suffix: Callable[[Input], str], *, overwrite: bool = False
) -> list[Task]:
    """A task for each input, with a target under `out` that ends in the new suffix.

    We choose these names, so a file that already has one is guarded, unless the user asks to overwrite.
    """
    check_folder(out)
    tasks = [
        Task(each, out if each.refusal else out / (os.path.splitext(each.relative)[0] + new_suffix(each)))
        for each in inputs
    ]
    return [
        task._replace(guarded=not overwrite and os.path.isfile(task.target))
        for task in sparing_inputs(_told_apart(tasks))
    ]


def check_folder(out: Path) -> None:
    """Refuse to take an existing file for the output folder."""
    with naming(out):
        if out.exists() and not out.is_dir():
            raise GxError("this is a file; name a folder to write into")


def sparing_inputs(tasks: list[Task]) -> list[Task]:
    """The tasks, with a refusal for each whose target is one of the inputs."""
    on_disk = {task.source.archive if task.source.in_data else task.source.name for task in tasks}
    sources = {identity(path) for path in on_disk if path} - {None}

    def checked(task: Task) -> Task:
        if task.source.refusal or identity(task.target) not in sources:
            return task
        refusal = f"the output {task.target} is an input; name another output"
        return task._replace(source=task.source._replace(refusal=refusal))

    return list(map(checked, tasks))


def _told_apart(tasks: list[Task]) -> list[Task]:
    """Number the outputs that would land on an earlier one."""

    def key(path: Path) -> str:
        return str(path).casefold()  # on most players' disks, letter case does not tell files apart

    wanted = {key(task.target) for task in tasks}
    numbers: Counter[str] = Counter()
    for index, (source, target, *_) in enumerate(tasks):
        numbers[key(target)] += 1
        if numbers[key(target)] > 1 and not source.refusal:
            while key(free := target.with_stem(f"{target.stem}-{numbers[key(target)]}")) in wanted:
                numbers[key(target)] += 1
            tasks[index] = Task(source, free, renamed=True)
    return tasks
