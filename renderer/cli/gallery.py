"""The index.html of a folder of thumbnails: one plain page, with no script."""

import html
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from renderer.cli.advice import Adviser
from renderer.cli.batch import RENAMED, Outcome
from renderer.cli.report import message_within
from renderer.cli.terminal import complain, printable
from renderer.errors import naming
from renderer.files.disk import read_file, replacing

# A page that starts with this was written here, and can be replaced.
START = '<!doctype html>\n<meta charset="utf-8">\n<meta name="generator" content="gxrender">\n'
HEAD = """<title>Thumbnails</title>
<style>
body { font: 14px sans-serif; background: #15171c; color: #ddd }
figure { display: inline-block; vertical-align: top; margin: 6px; width: 256px; overflow-wrap: anywhere }
img { width: 256px; height: 256px; object-fit: contain }
summary { cursor: pointer }
.incomplete { outline: 2px solid #e0a020 }
.failed { outline: 2px solid #e04040 }
#only:checked ~ .complete { display: none }
</style>
"""


def write_gallery(folder: Path, outcomes: Sequence[Outcome], *, overwrite: bool = False) -> None:
    """Show each picture under its source's name, and mark those that are incomplete or failed."""
    page = folder / "index.html"
    with naming(page):
        exists = os.path.exists(page)  # noqa: PTH110 (Path raises on a name that is too long)
        ours = exists and read_file(page, len(START)) == START.encode()
    if not ours and all(outcome.error for outcome in outcomes):
        return  # there is nothing to show, and no earlier page that would now be wrong
    if exists and not ours and not overwrite:
        complain("warning", f"{page}: this is another page, so it is kept; --overwrite replaces it")
        return
    states = [_state(outcome) for outcome in outcomes]
    totals = ", ".join(f"{states.count(state):,} {state}" for state in ("complete", "incomplete", "failed"))
    switch = '<input type="checkbox" id="only"><label for="only">Hide the complete ones</label><br>'
    figures = "".join(_figure(outcome, folder) for outcome in outcomes)
    with replacing(page) as file:
        file.write(f"{START}{HEAD}<p>{totals}</p>\n{switch}\n{figures}".encode())


def _state(outcome: Outcome) -> str:
    if outcome.error:
        return "failed"
    return "incomplete" if any(each.code != RENAMED for each in outcome.warnings) else "complete"


def _figure(outcome: Outcome, folder: Path) -> str:
    task, state, picture = outcome.task, _state(outcome), ""
    if not outcome.error:
        link = quote(os.fsencode(task.target.relative_to(folder).as_posix()))
        picture = f'<a href="{link}"><img src="{link}" alt="" loading="lazy"></a>'
    caption = _text(task.source.relative or task.source)
    if state != "complete":
        adviser, problems = Adviser(), [each for each in (outcome.error, *outcome.warnings) if each]
        texts = (adviser.advised(each, message_within(task.source, each)) for each in problems)
        reasons = "".join(f"<p>{_text(text)}</p>" for text in texts)
        caption += f"<details{' open' * bool(outcome.error)}><summary>{state}</summary>{reasons}</details>"
    return f'<figure class="{state}">{picture}<figcaption>{caption}</figcaption></figure>\n'


def _text(value: object) -> str:
    return html.escape(printable(value))
