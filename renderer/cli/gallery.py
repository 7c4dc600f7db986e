"""Plain pages with no script, and the index.html of a folder of thumbnails."""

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
BODY_STYLE = "body { font: 14px sans-serif; background: #15171c; color: #ddd }\n"
STYLE = """figure { display: inline-block; vertical-align: top; margin: 6px; width: 256px }
figcaption { overflow-wrap: anywhere }
img { width: 256px; height: 256px; object-fit: contain }
summary { cursor: pointer }
.incomplete { outline: 2px solid #e0a020 }
.failed { outline: 2px solid #e04040 }
#only:checked ~ .complete { display: none }
"""


def write_gallery(folder: Path, outcomes: Sequence[Outcome], *, overwrite: bool = False) -> None:
    """Show each picture under its source's name, and mark those that are incomplete or failed."""
    if all(outcome.error for outcome in outcomes) and not _has_own_index(folder):
        return  # there is nothing to show, and no earlier page that would now be wrong
    states = [_state(outcome) for outcome in outcomes]
    totals = ", ".join(f"{states.count(state):,} {state}" for state in ("complete", "incomplete", "failed"))
    switch = '<input type="checkbox" id="only"><label for="only">Hide the complete ones</label><br>'
    figures = "".join(_figure(outcome, folder) for outcome in outcomes)
    write_index(
        folder, page("Thumbnails", STYLE, f"<p>{totals}</p>\n{switch}\n{figures}"), overwrite=overwrite
    )


def page(title: str, style: str, body: str) -> str:
    """A whole page. The body is HTML, and the title is text."""
    return f"{START}<title>{as_html(title)}</title>\n<style>\n{BODY_STYLE}{style}</style>\n{body}"


def write_index(folder: Path, text: str, *, overwrite: bool) -> None:
    """Save a page as the folder's index.html, unless somebody else's is there."""
    path = folder / "index.html"
    if os.path.exists(path) and not overwrite and not _has_own_index(folder):
        complain("warning", f"{path}: this is another page, so it is kept; --overwrite replaces it")
        return
    with replacing(path) as file:
        file.write(text.encode())


def linked_picture(folder: Path, picture: Path) -> str:
    """The HTML that shows a picture under the page's folder."""
    link = quote(os.fsencode(picture.relative_to(folder).as_posix()))
    return f'<a href="{link}"><img src="{link}" alt="" loading="lazy"></a>'


def as_html(value: object) -> str:
    """The value as text in a page."""
    return html.escape(printable(value))


def _has_own_index(folder: Path) -> bool:
    with naming(path := folder / "index.html"):
        exists = os.path.exists(path)
        return exists and read_file(path, len(START)) == START.encode()


def _state(outcome: Outcome) -> str:
    if outcome.error:
        return "failed"
    return "incomplete" if any(each.code != RENAMED for each in outcome.warnings) else "complete"


def _figure(outcome: Outcome, folder: Path) -> str:
    task, state = outcome.task, _state(outcome)
    picture = "" if outcome.error else linked_picture(folder, task.target)
    caption = as_html(task.source.relative or task.source)
    if state != "complete":
        adviser, problems = Adviser(), [each for each in (outcome.error, *outcome.warnings) if each]
        texts = (adviser.advised(each, message_within(task.source, each)) for each in problems)
        reasons = "".join(f"<p>{as_html(text)}</p>" for text in texts)
        caption += f"<details{' open' * bool(outcome.error)}><summary>{state}</summary>{reasons}</details>"
    return f'<figure class="{state}">{picture}<figcaption>{caption}</figcaption></figure>\n'
