"""The end of a batch: what went wrong, in totals by cause."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from renderer.cli.batch import Outcome
from renderer.cli.terminal import complain

# The messages of a cause are printed one by one up to this many, and beyond it as a count and an example.
LISTED = {"warning": 3, "error": 10}
CAUSES_SHOWN = 20

_FILE = r"[^:;,]*\.[a-z]\w{1,3}\b"
_LEADING_FILES = re.compile(rf"(?:(?:[a-z]:)?{_FILE}: )+", re.IGNORECASE)
_PARTICULARS = re.compile(r"\(.*?\)|(?<!\w)'.*?'|\S*[\d/\\]\S*|\S+\.\w+|,")


def report(outcomes: Sequence[Outcome], *, verbose: bool = False) -> int:
    """Print the warnings and then the errors, and return the exit status."""
    warned = [(str(each.task.source), text) for each in outcomes for text in each.warnings]
    failed = [(str(each.task.source), each.error) for each in outcomes if each.error]
    verbose = verbose or len(outcomes) == 1
    left_out = _tell("warning", warned, verbose) + _tell("error", failed, verbose)
    if left_out:
        count = sum(bool(each.warnings) for each in outcomes)
        totals = f"{count:,} of {len(outcomes):,} files have warnings; " if count else ""
        complain("note", f"{totals}--verbose prints {left_out:,} more messages")
    if failed and len(outcomes) > 1:
        complain("error", f"{len(failed):,} of {len(outcomes):,} files failed")
    return 1 if failed else 0


def cause_of(message: str) -> str:
    """What messages of one cause share: their first clause, without its names and numbers."""
    if files := _LEADING_FILES.match(message):
        message = message[files.end() :]
    clause = re.split("[:;] ", message, maxsplit=1)[0]
    return " ".join(dict.fromkeys(_PARTICULARS.sub("", clause).split()))


def _tell(kind: str, messages: Iterable[tuple[str, str]], verbose: bool) -> int:
    """Print pairs of a file and a message, the commonest cause first. Return how many were left out."""
    causes = defaultdict(list)
    for file, text in messages:
        causes[cause_of(text)].append((file, text))
    left_out = 0
    for rank, alike in enumerate(sorted(causes.values(), key=len, reverse=True)):
        files = len(dict(alike))
        if not verbose and rank >= CAUSES_SHOWN:
            left_out += len(alike)
        elif not verbose and len(alike) > LISTED[kind]:
            complain(kind, f"{files:,} file{'s' * (files > 1)}, such as {': '.join(alike[0])}")
            left_out += len(alike) - 1
        else:
            for file, text in alike:
                complain(kind, f"{file}: {text}")
    return left_out
