"""Running the checks of `gxr check` on every core: the given files first, then those that they lead to."""

from collections.abc import Hashable
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from renderer.cli.inputs import Input
from renderer.cli.workers import map_in_workers
from renderer.errors import GxError
from renderer.files.file import File, suffix_of
from renderer.files.search import Search
from renderer.formats.adt.grid import TileIndex
from renderer.lint.assets import compare, inspect
from renderer.lint.findings import Finding, shown, shown_path
from renderer.lint.inspection import Inspection, Listing, Target
from renderer.lint.rules import CHECK_FAILED

BATCH = 16  # files that a process is sent at once; most take less time than the sending does


class Role(IntEnum):
    """Why a file is checked, which decides the findings that count. A file with several takes the lowest."""

    GIVEN = 0  # The user gave it. All of its findings count.
    NAMED = 1  # Another file names it. Its errors count.
    STOCK = 2  # As NAMED, but in an archive of the data. The files that it lacks do not count.
    NEIGHBOUR = 3  # It is read only to be compared with another. Nothing counts.


class Job(NamedTuple):
    """A file to check."""

    source: Input
    role: Role = Role.GIVEN
    # If set, the source is a part, and the file to check is the one of this name beside it. Only a search
    # that starts at the part sees both the patch's parts and an owner that lies in the data.
    owner: str | None = None
    listed_in: tuple[Input, TileIndex] | None = None  # for a tile: the WDT that led to it, and its index


class Result(NamedTuple):
    """What a job found, and the files that it leads to. Each key is a `File.key`."""

    key: Hashable
    role: Role
    file: str | None  # its name in findings; None if it is a part of another file
    findings: list[Finding]
    summaries: list[object]
    further: list[tuple[Hashable, Job]]


def check_all(sources: list[Input], target: Target) -> tuple[set[Finding], int]:
    """The findings, and the number of files that were checked."""
    jobs = [Job(source) for source in sources]
    results: dict[Hashable, Result] = {}
    neighbours: dict[Hashable, Job] = {}
    while jobs:
        latest = _results(jobs, target)
        results.update((result.key, result) for result in latest)
        further = [pair for result in latest for pair in result.further if pair[0] not in results]
        chosen = dict(sorted(further, key=lambda pair: -pair[1].role))  # the last, lowest role wins
        neighbours |= {key: job for key, job in chosen.items() if job.role is Role.NEIGHBOUR}
        jobs = [job for job in chosen.values() if job.role is not Role.NEIGHBOUR]
    checked = len({result.file for result in results.values() if result.file})
    unchecked = [job for key, job in neighbours.items() if key not in results]
    everything = [*results.values(), *_results(unchecked, target)]
    own = {result.file for result in everything if result.role <= Role.NAMED}
    summaries = [each for result in everything for each in result.summaries]
    compared = {each for each in compare(summaries) if each.file in own}
    # A model for another client may well lack its skins, but its version is the cause.
    foreign = {each.file for each in compared if each.name == "version"}
    found = {each for result in everything for each in result.findings if each.file not in foreign}
    return compared | found, checked


def _results(jobs: list[Job], target: Target) -> list[Result]:
    def died(job: Job, reason: str) -> Result:
        return _failed(job.source, CHECK_FAILED, reason)

    return [
        result for _, result in map_in_workers(partial(_check, target), jobs, batch_size=BATCH, died=died)
    ]


def _check(target: Target, job: Job) -> Result:
    source = job.source
    try:
        search = Search.of(source.open(target.data), source.data_for(target.data))
        if job.owner and (owner := search.beside([job.owner])):
            search = search.at(owner)
        listing = Listing(job.listed_in[0].open(target.data), job.listed_in[1]) if job.listed_in else None
        return _result(job, inspect(search, target, listing))
    except GxError as error:
        return _failed(source, "unreadable", error.within(source))
    except Exception as error:  # a fault of ours fails the run, but must not cost the other files
        return _failed(source, CHECK_FAILED, f"{type(error).__name__}: {error}".strip(": "))


def _result(job: Job, inspection: Inspection) -> Result:
    file, role = inspection.search.file, job.role

    def role_of(other: File, own: Role) -> Role:
        return own if other.path or other.holder == file.holder else max(own, Role.STOCK)

    def job_for(other: File, own: Role, index: TileIndex | None = None) -> tuple[Hashable, Job]:
        on_disk = Input(str(other.path), other.name) if other.path else None
        return other.key, Job(
            on_disk or Input(other.name, other.name, True, job.source.archive, file_id=other.file_id),
            role_of(other, own),
            listed_in=(job.source, index) if index else None,
        )

    if owner := inspection.owner:
        owners_job = Job(job.source, role_of(owner, role), owner.base_name)
        return Result(file.key, role, None, [], [], [(owner.key, owners_job)])
    further = []
    if role <= Role.NAMED:
        # A map's tiles, or its one building, are as much its own as a building's groups are.
        of_named = role if suffix_of(file.name) == ".wdt" else Role.NAMED
        further = [job_for(each, of_named) for each in inspection.named]
        further += [job_for(each, role, index) for each, index in inspection.tiles.items()]
        further += [job_for(each, Role.NEIGHBOUR) for each in inspection.neighbours]
    findings = [each for each in inspection.findings if _counts(each, role, file)]
    return Result(file.key, role, shown(file), findings, inspection.summaries, further)


def _counts(finding: Finding, role: Role, file: File) -> bool:
    if role is Role.STOCK:  # the patch may have replaced some of its parts, and those are its own
        in_stock = finding.file.startswith(f"{shown_path(file.holder or '')}/")
        return not in_stock or (finding.is_error and not finding.subject)
    return role is Role.GIVEN or (role is Role.NAMED and finding.is_error)


def _failed(source: Input, name: str, message: str) -> Result:
    file = shown_path(str(source)) if source.archive or not source.in_data else source.name
    return Result(source, Role.GIVEN, file, [Finding(file, name, message)], [], [])
