"""The end of a batch: its warnings grouped by code, and its errors by class."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PureWindowsPath

from renderer.cli.advice import Adviser
from renderer.cli.batch import Outcome
from renderer.cli.inputs import Input
from renderer.cli.terminal import complain
from renderer.errors import GxError, GxWarning, counted

# Without --verbose, this many messages of a group are printed one by one.
MAX_WARNINGS_LISTED, MAX_ERRORS_LISTED = 3, 10


def report(outcomes: Sequence[Outcome], *, verbose: bool = False) -> int:
    """Print the warnings and then the errors, and return the exit status."""
    by_code: dict[str, list[tuple[Input, GxWarning]]] = defaultdict(list)
    by_class: dict[type, list[tuple[Input, GxError | GxWarning]]] = defaultdict(list)
    for task, error, warnings, _ in outcomes:
        for warning in warnings:
            by_code[warning.code].append((task.source, warning))
        if error:
            by_class[type(error)].append((task.source, error))
    verbose = verbose or len(outcomes) == 1
    adviser, left_out = Adviser(), 0

    def tell(kind: str, source: Input, problem: GxError | GxWarning, lead: str = "") -> None:
        complain(kind, adviser.advised(problem, f"{lead}{source}: {message_within(source, problem)}"))

    for alike in sorted(by_code.values(), key=len, reverse=True):
        if verbose or len(alike) <= MAX_WARNINGS_LISTED:
            for source, warning in alike:
                tell("warning", source, warning)
        else:
            files, subjects = len(dict(alike)), Counter(warning.subject for _, warning in alike)
            example = max(alike, key=lambda pair: subjects[pair[1].subject])  # of the commonest subject
            tell("warning", *example, lead=f"{counted(files, 'file')}, such as ")
            left_out += len(alike) - 1
    for errors in by_class.values():  # errors of one class differ too much for one to stand for the rest
        listed = errors if verbose else errors[:MAX_ERRORS_LISTED]
        for source, error in listed:
            tell("error", source, error)
        left_out += len(errors) - len(listed)

    if left_out:
        warned = sum(bool(each.warnings) for each in outcomes)
        totals = f"{warned:,} of {len(outcomes):,} files have warnings; " if warned else ""
        complain("note", f"{totals}--verbose prints {counted(left_out, 'more message')}")
    failed = sum(map(len, by_class.values()))
    if failed and len(outcomes) > 1:
        complain("error", f"{failed:,} of {len(outcomes):,} files failed")
    return 1 if failed else 0


def message_within(source: Input, problem: GxError | GxWarning) -> str:
    """The message, for a place that already names the source. It names its file only if that is another."""
    # The full name of a file in the data starts with that of its folder or archive.
    file, name = (
        f"/{PureWindowsPath(each).as_posix()}".lower() for each in (problem.file or "", source.name)
    )
    return problem.text if file.endswith(name) else str(problem)
