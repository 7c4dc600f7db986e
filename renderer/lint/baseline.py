"""A baseline: the findings that a team has accepted, so that only others fail its build."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable

from renderer.errors import GxError
from renderer.files.file import folded
from renderer.lint.findings import Finding
from renderer.lint.rules import CHECK_FAILED
from renderer.lint.stock import stock_name

FORMAT, VERSION = "gxr-check-baseline", 1

# A file's name in the game, a rule's name and a subject. It has no message and no place in the file, so it
# still fits when a message is reworded or records are renumbered.
Key = tuple[str, str, str]
Baseline = Counter[Key]  # how many occurrences are accepted


def baseline_of(findings: Iterable[Finding], name_of: Callable[[str], str]) -> Baseline:
    """The baseline that accepts these findings. `name_of` gives a file's name in the game."""
    accepted: Baseline = Counter()
    for each in findings:
        if each.name != CHECK_FAILED:
            accepted[name_of(each.file), each.name, stock_name(each.subject or "")] += each.occurrences
    return accepted


def write_baseline(accepted: Baseline) -> bytes:
    """JSON with one sorted line for each entry, so that a change shows well in a diff."""
    entries = (
        {"file": file, "name": name, **({"subject": subject} if subject else {}), "count": count}
        for (file, name, subject), count in sorted(accepted.items())
    )
    lines = ",".join(f"\n    {json.dumps(entry)}" for entry in entries)
    return f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'.encode()


def read_baseline(data: bytes) -> Baseline:
    """The entries of a baseline file. Those of rules that this release lacks are kept, and match nothing."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise GxError(f"it is not a baseline, since it is not JSON: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise GxError(f'it is not a baseline, which has "format": "{FORMAT}"')
    if (version := document.get("version")) != VERSION:
        raise GxError(f"it is a baseline of version {version}, but this release reads version {VERSION}")
    if not isinstance(entries := document.get("findings"), list):
        raise GxError('it has no list of "findings"')
    accepted: Baseline = Counter()
    for number, entry in enumerate(entries):
        match {"subject": ""} | entry if isinstance(entry, dict) else None:
            case {"file": str(file), "name": str(name), "subject": str(subject), "count": int(count)}:
                accepted[folded(file), name, stock_name(subject)] += count
            case _:
                raise GxError(f'entry {number} must have a "file", a "name" and a whole "count"')
    return accepted


def not_accepted(
    findings: Collection[Finding], accepted: Baseline, path_of: Callable[[str], str]
) -> list[Finding]:
    """The findings that the baseline does not cover. `path_of` gives a file's whole path.

    An entry stands for the files whose path ends with its name. Where they have more occurrences than it
    accepts, there is no telling which are new, so all of them count.
    """
    matched: defaultdict[Key | None, list[Finding]] = defaultdict(list)
    for each in findings:
        parts, subject = folded(path_of(each.file)).split("/"), stock_name(each.subject or "")
        keys = (("/".join(parts[start:]), each.name, subject) for start in range(len(parts)))
        key = next((key for key in keys if key in accepted and each.name != CHECK_FAILED), None)
        matched[key].append(each)
    return [
        each
        for key, group in matched.items()
        if key is None or sum(each.occurrences for each in group) > accepted[key]
        for each in group
    ]
