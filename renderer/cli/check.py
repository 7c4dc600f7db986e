"""`gxr check`: what in a patch would break or look wrong in the client."""

import argparse
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from renderer.cli import check_output, inputs, options
from renderer.cli.check_jobs import check_all
from renderer.cli.inputs import Input
from renderer.cli.terminal import printable
from renderer.errors import GxError, collecting_warnings
from renderer.files.disk import replacing
from renderer.files.file import File, folded
from renderer.files.folder import holding_listings
from renderer.formats.parts import owner_name
from renderer.lint import baseline
from renderer.lint.assets import SUFFIXES
from renderer.lint.findings import Finding, game_name
from renderer.lint.inspection import Target
from renderer.lint.patches import check_archive, check_names, left_out
from renderer.lint.rules import CHECK_FAILED, RULES
from renderer.lint.stock import Stock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file, a folder or an archive; on disk, else in the data")
    options.add_data(parser)
    add("--stock", metavar="FILE", help="a list of the stock client's files, which then count as present")
    options.add_client(add, "each file's own")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--baseline", metavar="FILE", help="accept the findings in this file, and report only others")
    either("--write-baseline", type=options.output, metavar="FILE", help="record today's findings there")
    names = [name for name in RULES if name != CHECK_FAILED]
    about = "leave out the findings of this name; repeatable"
    add("--ignore", action="append", default=[], choices=names, metavar="NAME", help=about)
    about = "leave out the findings in these files or folders, as 'World/Old' or '*.wdl'; repeatable"
    add("--ignore-path", action="append", default=[], metavar="PATTERN", help=about)
    add("--strict", action="store_true", help="fail on warnings too")
    add("--json", action="store_true", help="print one JSON object, with every finding")
    add("--verbose", action="store_true", help="print every finding, and not just the first of each name")


def run(args: argparse.Namespace) -> int:
    target = Target(args.client, args.data, File.at(args.stock).parse(Stock) if args.stock else Stock())
    accepted = File.at(args.baseline).parse(baseline.read_baseline) if args.baseline else baseline.Baseline()
    if args.write_baseline:
        _check_replaceable(args.write_baseline)
    sources, found = _sources(args)
    with holding_listings():
        checked, files = check_all(sources, target)
    relative = partial(_relative, {_whole_path(each) for each in (*args.paths, *args.places)})
    found = [
        each
        for each in {*found, *checked}
        if each.name not in args.ignore and not _is_ignored(each.file, relative(each.file), args.ignore_path)
    ]
    # A baseline must not let a run pass that has checked nothing, as after a mistyped path.
    given = set(map(_whole_path, args.paths))
    unopened = [each for each in found if each.name == "unreadable" and _whole_path(each.file) in given]
    if unopened and (args.baseline or args.write_baseline):
        raise GxError(unopened[0].message, unopened[0].file)
    if args.write_baseline:
        accepted = baseline.baseline_of(found, lambda file: game_name(relative(file)))
        with replacing(args.write_baseline) as file:
            file.write(baseline.write_baseline(accepted))
    findings = baseline.not_accepted(found, accepted, _whole_path) if accepted else found
    findings.sort(key=lambda each: (each.is_error, each.file, each.name, each.where or "", each.message))
    _print(findings, files, len(found) - len(findings), args)
    return int(any(each.is_error or args.strict for each in findings))


def _print(findings: list[Finding], files: int, accepted: int, args: argparse.Namespace) -> None:
    if args.json:
        print(check_output.as_json(findings, files, accepted))
        return
    for line in check_output.as_lines(findings, args.verbose):
        print(line)
    if any(each.is_error and each.name.startswith("missing-") for each in findings) and not args.baseline:
        if not (args.data or args.stock):
            print("note: for the stock client's files, give it as --data, or a list of them as --stock")
        print("note: --write-baseline FILE records today's findings; --baseline FILE then accepts them")
    if args.write_baseline:
        print(printable(f"wrote {args.write_baseline}"))
    print(check_output.last_line(findings, files, accepted))


def _check_replaceable(path: str) -> None:
    """Refuse to overwrite a file that is not a baseline, such as an archive given in the wrong place."""
    if os.path.isfile(path):
        head = File.at(path).read(4096).replace(b"\0", b"")  # in UTF-16, every other byte is zero
        if Path(path).stat().st_size and baseline.FORMAT.encode() not in head:
            raise GxError("this file is not a baseline, so it is not replaced; name another", path)


def _sources(args: argparse.Namespace) -> tuple[list[Input], list[Finding]]:
    """The files that the user gave, less the parts of others among them; and the findings of their names."""
    findings: list[Finding] = []

    def under(name: str) -> Iterator[Input]:
        try:
            with collecting_warnings(lambda warning: findings.append(left_out(warning))):
                listed = inputs.under(name, args.data, lambda _: True)
        except GxError as error:  # a damaged archive must not hide what is wrong with the rest
            listed = [Input(name, "", refusal=error.within(Path(name).absolute()))]
        findings.extend(check_names(each.name for each in listed if not (each.in_data or each.refusal)))
        for archive in {each.archive for each in listed if each.archive}:
            findings.extend(check_archive(archive, args.client))
        is_one_file = len(listed) == 1 and inputs.one_file(name, args.data)
        for each in listed:
            if each.name.lower().endswith(".mpq") and not (each.refusal or each.in_data):
                yield from under(each.name)
            elif each.refusal or each.name.lower().endswith(SUFFIXES) or is_one_file:
                yield each

    found = inputs.distinct(each for name in args.paths for each in under(name))
    if not found:
        raise GxError(f"found no {', '.join(SUFFIXES)} file in {', '.join(args.paths)}")
    names = {str(each).lower() for each in found}

    def is_part(name: str) -> bool:
        return not name.endswith(".wmo") and owner_name(name) in names  # only its content tells a group

    return [each for each in found if each.refusal or not is_part(str(each).lower())], findings


def _whole_path(path: str) -> str:
    return folded(os.path.abspath(path)).rstrip("/")


def _relative(tops: set[str], file: str) -> str:
    """A file's folded name under the innermost of the given folders and archives that holds it."""
    parts = _whole_path(file).split("/")
    ends = (end for end in range(len(parts) - 1, 0, -1) if "/".join(parts[:end]) in tops)
    return "/".join(parts[next(ends, -1) :])


def _is_ignored(file: str, relative: str, patterns: list[str]) -> bool:
    """A pattern with a slash counts from the working folder or the patch's top. Others match any part."""
    for text in patterns:
        pattern = inputs.literal_brackets(folded(text)).removeprefix("./").rstrip("/")
        names = [folded(file), _whole_path(file), relative, game_name(relative)]
        if "/" not in pattern:
            names = [folded(file).partition("/")[0], *relative.split("/")]
        if any(fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*") for name in names):
            return True
    return False
