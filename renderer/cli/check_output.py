"""Printing the findings of `gxr check`: as lines, as JSON, or as annotations for GitHub Actions."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from renderer.cli.terminal import printable
from renderer.errors import counted
from renderer.lint.findings import Finding

LISTED = {"warning": 3, "error": 20}  # of each name, without --verbose


def as_json(findings: Sequence[Finding], files: int, accepted: int) -> str:
    """One object with the totals and every finding."""
    errors = sum(each.is_error for each in findings)
    totals = {"files": files, "errors": errors, "warnings": len(findings) - errors, "accepted": accepted}
    records = [
        {
            "severity": each.rule.severity,
            **each._asdict(),
            "effect": each.rule.effect,
            "certainty": each.rule.certainty,
        }
        for each in findings
    ]
    return json.dumps(totals | {"findings": records}, indent=2)


def as_lines(findings: Sequence[Finding], verbose: bool) -> Iterator[str]:
    """A line for each finding. Unless `verbose`, many of one name end in a total."""
    on_github = os.environ.get("GITHUB_ACTIONS") == "true"
    totals: Counter[tuple[str, str]] = Counter()
    for each in findings:
        totals[each.rule.severity, each.name] += 1
        if verbose or totals[each.rule.severity, each.name] <= LISTED[each.rule.severity]:
            yield _annotation(each) if on_github else _line(each)
    for (severity, name), count in totals.items():
        if not verbose and count > LISTED[severity]:
            yield f"{severity}: {count:,} of {name} in all; --verbose prints every one"


def last_line(findings: Sequence[Finding], files: int, accepted: int) -> str:
    """The totals."""
    errors = sum(each.is_error for each in findings)
    warnings = len(findings) - errors
    line = f"{counted(files, 'file')} checked: {counted(errors, 'error')}, {counted(warnings, 'warning')}"
    return line + f"; {accepted:,} accepted by the baseline" * (accepted > 0)


def _line(finding: Finding) -> str:
    rule, where = finding.rule, finding.where
    if where and finding.occurrences > 1:
        where += f" and {finding.occurrences - 1:,} more"
    what = f"{where}: {finding.message}" if where else finding.message
    effect = f"{rule.certainty.title()}: {rule.effect}"
    return printable(f"{finding.file}: {rule.severity}: {what}. {effect}. [{finding.name}]")


def _annotation(finding: Finding) -> str:
    """A workflow command, which attaches the line to the file, or to the archive that holds it."""
    path = Path(finding.file).absolute()
    on_disk = next((each for each in (path, *path.parents) if os.path.isfile(each)), path)
    top = Path(os.environ.get("GITHUB_WORKSPACE", "")).absolute()
    name = printable((on_disk.relative_to(top) if on_disk.is_relative_to(top) else on_disk).as_posix())
    file = name.replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    return f"::{finding.rule.severity} file={file},title={finding.name}::{_line(finding).replace('%', '%25')}"
