"""Running one job over many files, on every core."""

import os
import signal
import sys
import time
import warnings
from collections import Counter, deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from renderer.cli.terminal import complain
from renderer.errors import GxError, GxWarning, naming
from renderer.files import StrPath

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Job = Callable[[Path, Path], object]

# About what it takes to start a Python that has numpy and Pillow loaded, and to earn that back.
WORTH_WORKERS_SECONDS = 0.6


class Task(NamedTuple):
    source: Path
    target: Path
    refusal: str | None = None  # why it will not be run


class Outcome(NamedTuple):
    source: Path
    error: str | None = None
    warnings: tuple[str, ...] = ()


def plan(
    inputs: Collection[StrPath],
    out: StrPath,
    suffixes: Collection[str],
    new_suffix: str | Callable[[Path], str],
) -> list[Task]:
    """A task for each named file, and for each file under a named folder with one of the lower-case suffixes.

    Outputs lie under the folder `out` as the inputs lie under theirs, and end in `new_suffix`, or in what
    that returns for the input.
    """
    out = Path(out)
    with naming(out):
        if out.exists() and not out.is_dir():
            raise GxError("this is a file; name a folder to write into")
    found: dict[Path, Task] = {}
    for root in map(Path, inputs):
        with naming(root):
            sources = _walk(root, suffixes) if root.is_dir() else [(root, None)]
        for source, refusal in sources:
            relative = Path(source.name) if source == root else source.relative_to(root)
            suffix = new_suffix if isinstance(new_suffix, str) else new_suffix(source)
            target = out / relative.parent / (relative.stem + suffix)
            found.setdefault(source.absolute(), Task(source, target, refusal))
    if not found:
        raise GxError(f"found no {' or '.join(suffixes)} file in {', '.join(map(str, inputs))}")
    return _sparing_inputs(_told_apart(list(found.values())))


def plan_one(source: StrPath, target: StrPath) -> list[Task]:
    """The plan for one file whose output the user has named."""
    return _sparing_inputs([Task(Path(source), Path(target))])


def run_batch(job: Job, tasks: list[Task], *, workers: int | None = None) -> int:
    """Call `job(source, target)` for each task, report what failed, and return the exit status.

    The job must be picklable. With `workers` given, that many processes run it from the start, so that
    even a crash costs one file. By default it runs here until there proves to be enough work.
    """
    failures = [task.refusal for task in tasks if task.refusal]
    queue = deque(task for task in tasks if not task.refusal)
    with closing(_with_bar(_outcomes(job, queue, workers), len(queue))) as outcomes:
        failures += [outcome.error for outcome in outcomes if outcome.error]
    for failure in sorted(failures):
        complain("error", failure)
    if failures and len(tasks) > 1:
        complain("error", f"{len(failures)} of {len(tasks)} files failed")
    return 1 if failures else 0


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


def _with_bar(outcomes: Generator[Outcome, None, None], total: int) -> Generator[Outcome, None, None]:
    from tqdm import tqdm

    with closing(outcomes), tqdm(total=total, unit="file", disable=None if total > 1 else True) as bar:
        for outcome in outcomes:
            bar.update()
            for message in outcome.warnings:
                with bar.external_write_mode(sys.stderr):
                    warnings.warn(message, GxWarning, stacklevel=1)
            yield outcome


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
        yield from _in_workers(job, queue, workers)


def _in_workers(job: Job, queue: deque[Task], count: int) -> Iterator[Outcome]:
    """Each worker has a pipe of its own and one file at a time, so a death has one known cause."""
    from multiprocessing import connection, get_context

    context = get_context("spawn")  # a forked child hangs once its parent has a GL context
    processes = {}
    busy: dict[Connection, Task] = {}

    def assign(pipe: "Connection") -> None:
        busy[pipe] = queue.popleft()
        with suppress(OSError):  # a dead worker is noticed when its answer is read
            pipe.send(busy[pipe])

    def start() -> "Connection":
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(job, theirs), daemon=True)
        # Ctrl-C reaches the whole group. A child inherits this, and so stays quiet even while it starts.
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            process.start()
            processes[ours] = process
        finally:
            signal.signal(signal.SIGINT, before)
        theirs.close()
        return ours

    try:
        while queue or busy:
            while queue and len(busy) < count:
                assign(start())
            ready = connection.wait(busy)
            for pipe in [pipe for pipe in busy if pipe in ready]:
                source = busy.pop(pipe).source
                try:
                    outcome = pipe.recv()
                except (EOFError, OSError):
                    pipe.close()
                    dead = processes.pop(pipe)
                    dead.join()
                    outcome = Outcome(
                        source, f"{source}: the process working on it died (status {dead.exitcode})"
                    )
                else:
                    if queue:
                        assign(pipe)
                yield outcome
    finally:
        for pipe, process in processes.items():
            pipe.close()
            if pipe in busy:
                process.terminate()
        for process in processes.values():
            process.join()


def _serve(job: Job, pipe: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # unwinding removes a half-written file
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(job, pipe.recv()))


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
    return Outcome(task.source, error, tuple(dict.fromkeys(named(warning.message) for warning in caught)))
