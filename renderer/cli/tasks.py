"""Which files a command is to read, and where the output of each goes."""

import os
import warnings
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from renderer.errors import GxError, GxWarning, naming
from renderer.files.disk import StrPath


class Task(NamedTuple):
    source: Path
    target: Path
    refusal: str | None = None  # why it will not be run


def find(inputs: Collection[StrPath], suffixes: Collection[str]) -> list[Task]:
    """A task for each named file, and for each file under a named folder with one of the lower-case suffixes.

    Its target is the file's place under that folder.
    """
    found: dict[Path, Task] = {}
    for root in map(Path, inputs):
        with naming(root):
            sources = _walk(root, suffixes) if root.is_dir() else [(root, None)]
        for source, refusal in sources:
            place = Path(source.name) if source == root else source.relative_to(root)
            found.setdefault(source.absolute(), Task(source, place, refusal))
    if not found:
        raise GxError(f"found no {' or '.join(suffixes)} file in {', '.join(map(str, inputs))}")
    return list(found.values())


def plan(
    inputs: Collection[StrPath],
    out: StrPath,
    suffixes: Collection[str],
    new_suffix: str | Callable[[Path], str],
) -> list[Task]:
    """What `find` finds, with targets under `out` that end in `new_suffix`, or in what it returns."""
    out = Path(out)
    with naming(out):
        if out.exists() and not out.is_dir():
            raise GxError("this is a file; name a folder to write into")
    tasks = []
    for source, place, refusal in find(inputs, suffixes):
        suffix = new_suffix if isinstance(new_suffix, str) else new_suffix(source)
        tasks.append(Task(source, out / place.parent / (place.stem + suffix), refusal))
    return _sparing_inputs(_told_apart(tasks))


def plan_one(source: StrPath, target: StrPath) -> list[Task]:
    """The plan for one file whose output the user has named."""
    return _sparing_inputs([Task(Path(source), Path(target))])


def _walk(root: Path, suffixes: Collection[str]) -> Iterable[tuple[Path, str | None]]:
    """Each wanted file, and each folder that cannot be listed with the reason."""
    seen = set()
    folders = deque([root])
    while folders:
        folder = folders.pop()
        if (identity := _identity(folder)) in seen:
            continue
        seen.add(identity)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield folder, f"{folder}: {error.strerror}"
            continue
        for entry in entries:
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif entry.is_symlink() and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
                folders.appendleft(path)  # last, so that a folder that is also here keeps its own name
            elif path.suffix.lower() in suffixes:
                yield path, None


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of one file; None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _told_apart(tasks: list[Task]) -> list[Task]:
    """Number the outputs that would land on an earlier one."""

    def key(path: Path) -> str:
        return str(path).casefold()  # on most players' disks, letter case does not tell files apart

    wanted = {key(task.target) for task in tasks}
    numbers: Counter[str] = Counter()
    for index, (source, target, refusal) in enumerate(tasks):
        numbers[key(target)] += 1
        if numbers[key(target)] > 1:
            while key(free := target.with_stem(f"{target.stem}-{numbers[key(target)]}")) in wanted:
                numbers[key(target)] += 1
            warnings.warn(f"{source}: {target} is taken, so its output is {free}", GxWarning, stacklevel=3)
            tasks[index] = Task(source, free, refusal)
    return tasks


def _sparing_inputs(tasks: list[Task]) -> list[Task]:
    sources = {_identity(task.source) for task in tasks} - {None}
    return [
        task._replace(refusal=f"{task.source}: the output {task.target} is an input; name another output")
        if _identity(task.target) in sources
        else task
        for task in tasks
    ]
