"""`gxr check`: what in a patch would break or look wrong in the client."""

import argparse
import json
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from renderer.cli import inputs, options
from renderer.cli.batch import worker_count
from renderer.cli.inputs import Input
from renderer.cli.terminal import printable, progress
from renderer.cli.workers import in_workers
from renderer.errors import GxError
from renderer.files.file import File
from renderer.files.search import Search
from renderer.gx.client import Client
from renderer.lint.assets import SUFFIXES, inspect, owner_name
from renderer.lint.findings import ERRORS, WARNINGS, Finding
from renderer.lint.inspection import Target
from renderer.lint.stock import Stock

LISTED = {"warning": 3, "error": 20}  # of each name, without --verbose
FEW_FILES = 16  # so many are checked sooner than processes are started


class FileToCheck(NamedTuple):
    """A file to check."""

    source: Input
    given: bool = True  # by the user, and not just named by another file
    foreign: bool = False  # it lies in an archive of the data, and another place's file names it


class Result(NamedTuple):
    """What a job found, and the files that it leads to. Each key is a `File.key`."""

    key: Hashable
    findings: list[Finding]
    named: dict[Hashable, FileToCheck]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file, a folder or an archive; on disk, else in the data")
    options.add_data(parser)
    add("--stock", metavar="FILE", help="a list of the stock client's files, which then count as present")
    add("--client", metavar="NAME", help="legion, cataclysm or wrath (default: each file's own)")
    about = "leave out the findings of this name; repeatable"
    add("--ignore", action="append", default=[], choices=[*ERRORS, *WARNINGS], metavar="NAME", help=about)
    add("--json", action="store_true", help="print one JSON object, with every finding")
    add("--verbose", action="store_true", help="print every finding, and not just the first of each name")


def run(args: argparse.Namespace) -> int:
    client = None if args.client is None else Client.of(args.client)
    target = Target(client, args.data, File.at(args.stock).parse(Stock) if args.stock else Stock())
    jobs = [FileToCheck(source) for source in _sources(args)]
    findings: set[Finding] = set()
    checked: set[Hashable] = set()
    while jobs:  # each round checks the files that the round before it named
        results = list(_results(jobs, target))
        checked.update(result.key for result in results)
        findings.update(
            each for result in results for each in result.findings if each.name not in args.ignore
        )
        named = [pair for result in results for pair in result.named.items() if pair[0] not in checked]
        jobs = list(dict(sorted(named, key=lambda pair: not pair[1].foreign)).values())
    ordered = sorted(
        findings, key=lambda each: (each.severity == "error", each.file, each.name, each.message)
    )
    counts = Counter(each.severity for each in ordered)
    if args.json:
        totals = {"files": len(checked), "errors": counts["error"], "warnings": counts["warning"]}
        records = [{"severity": each.severity, **each._asdict()} for each in ordered]
        print(json.dumps(totals | {"findings": records}, indent=2))
    else:
        for line in _lines(ordered, args):
            print(printable(line))
        totals = {"file": len(checked), "error": counts["error"], "warning": counts["warning"]}
        print("{} checked: {}, {}".format(*(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in totals.items())))
    return int(counts["error"] > 0)


def _sources(args: argparse.Namespace) -> list[Input]:
    """The files that the user gave, less those that are checked as a part of another of them."""

    def under(name: str) -> Iterator[Input]:
        try:
            listed = inputs.under(name, args.data, lambda file: file.lower().endswith((*SUFFIXES, ".mpq")))
        except GxError as error:  # a damaged archive must not hide what is wrong with the rest
            listed = [Input(name, "", refusal=str(error).removeprefix(f"{Path(name).absolute()}: "))]
        for each in listed:
            if each.refusal or not each.name.lower().endswith(".mpq"):
                yield each
            elif not each.in_data:
                yield from under(each.name)

    found = inputs.distinct((each for name in args.paths for each in under(name)), ())
    if not found:
        raise GxError(f"found no {', '.join(SUFFIXES)} file in {', '.join(args.paths)}")
    names = {str(each).lower() for each in found}
    return [each for each in found if each.refusal or owner_name(str(each).lower()) not in names]


def _results(jobs: list[FileToCheck], target: Target) -> Iterator[Result]:
    if len(jobs) < FEW_FILES:
        yield from map(partial(_check, target), jobs)
        return
    with closing(in_workers(partial(_check, target), deque(jobs), worker_count(), _lost)) as results:
        yield from progress(results, len(jobs), "file")


def _check(target: Target, job: FileToCheck) -> Result:
    source = job.source
    try:
        file, opened = source.open(argparse.Namespace(data=target.data))
        inspection = inspect(Search.of(file, opened.data), target)
    except GxError as error:
        return _failed(source, "unreadable", str(error).removeprefix(f"{source}: "))
    except Exception as error:  # a fault of ours must cost neither the other files nor the build
        return _failed(source, "not-checked", f"the check failed: {type(error).__name__}: {error}")
    findings = [each for each in inspection.findings if job.given or each.severity == "error"]
    if job.foreign:  # what a stock file lacks in turn is not the patch's fault
        return Result(file.key, [each for each in findings if each.subject is None], {})
    return Result(file.key, findings, {each.key: _job_for(each, file, source) for each in inspection.named})


def _job_for(named: File, by: File, source: Input) -> FileToCheck:
    if named.path:
        return FileToCheck(Input(str(named.path), named.name), given=False)
    return FileToCheck(Input(named.name, named.name, True, source.archive), False, named.holder != by.holder)


def _lost(job: FileToCheck, process_id: int, status: int | None) -> Result:
    return _failed(job.source, "not-checked", f"the process working on it died (status {status})")


def _failed(source: Input, name: str, message: str) -> Result:
    return Result(source, [Finding(str(source), name, message)], {})


def _lines(findings: Iterable[Finding], args: argparse.Namespace) -> Iterator[str]:
    totals: Counter[tuple[str, str]] = Counter()
    for each in findings:
        totals[each.severity, each.name] += 1
        if args.verbose or totals[each.severity, each.name] <= LISTED[each.severity]:
            yield f"{each.file}: {each.severity}: {each.message} [{each.name}]"
    for (severity, name), count in totals.items():
        if not args.verbose and count > LISTED[severity]:
            yield f"{severity}: {count:,} of {name} in all; --verbose prints every one"
    if not (args.data or args.stock) and any(name in ERRORS and "missing" in name for _, name in totals):
        yield "note: for files that the stock client has, give it as --data, or a list of them as --stock"
