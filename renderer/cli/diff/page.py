"""The page that shows what differs. It has no script and no path of this machine, so it can be shared."""

import argparse
import base64
import io
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from renderer.cli import gallery
from renderer.cli.batch import Outcome
from renderer.cli.gallery import as_html
from renderer.files.disk import replacing

MAX_CAUSES = 5  # the most changed files that are named for one picture
STYLE = """figure { margin: 0 0 28px }
figcaption { margin-bottom: 6px; overflow-wrap: anywhere }
img { max-width: 100% }
.failed { color: #f07070 }
"""


class Difference(NamedTuple):
    """What the comparison of one thing found."""

    share: float  # the share of the pixels that differ
    summary: str
    causes: tuple[str, ...] = ()  # the changed files that reach it

    def __str__(self) -> str:
        more = len(self.causes) - MAX_CAUSES
        causes = ", ".join(self.causes[:MAX_CAUSES]) + f" and {more:,} more" * (more > 0)
        return f"{self.summary}, through {causes}" if causes else self.summary


def differing(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Those whose pictures differ."""
    return [outcome for outcome in outcomes if not outcome.error and outcome.result.share]


def totals(outcomes: Sequence[Outcome]) -> str:
    """One line that counts the outcomes."""
    different, failed = len(differing(outcomes)), sum(bool(outcome.error) for outcome in outcomes)
    same = len(outcomes) - different - failed
    return f"{len(outcomes):,} drawn: {different:,} different, {same:,} the same, {failed:,} failed"


def write_folder_page(folder: Path, outcomes: Sequence[Outcome], args: argparse.Namespace) -> None:
    """The folder's index.html, which links to the pictures beside it."""
    text = _page(outcomes, args, partial(gallery.linked_picture, folder))
    gallery.write_index(folder, text, overwrite=args.overwrite)


def write_single_page(path: Path, outcomes: Sequence[Outcome], args: argparse.Namespace) -> None:
    """A page that holds its pictures, to be attached as one file."""
    with replacing(path) as file:
        file.write(_page(outcomes, args, _embedded_picture).encode())


def _page(outcomes: Sequence[Outcome], args: argparse.Namespace, picture: Callable[[Path], str]) -> str:
    old, new = (Path(os.path.abspath(name)).name for name in (args.old, args.new))
    parts = [f"<p>{as_html(totals(outcomes))}</p>\n"]
    for outcome in outcomes:
        if outcome.error:
            reason = as_html(_without_paths(outcome.error.text, args))
            parts.append(f'<p class="failed"><b>{_name(outcome)}</b> cannot be drawn: {reason}</p>\n')
    for outcome in differing(outcomes):
        caption = f"<figcaption><b>{_name(outcome)}</b>: {as_html(outcome.result)}</figcaption>"
        parts.append(f"<figure>{caption}{picture(outcome.task.target)}</figure>\n")
    title = f"From {old} to {new}" if old != new else f"Changes to {new}"
    return gallery.page(title, STYLE, f"<h1>{as_html(title)}</h1>\n{''.join(parts)}")


def _name(outcome: Outcome) -> str:
    source = outcome.task.source
    return as_html(source.name if source.in_data else source.relative)


def _without_paths(text: str, args: argparse.Namespace) -> str:
    """A message can name another file by its place on this machine."""
    places = {str(Path(place).absolute().parent) for place in (args.old, args.new, *args.places)}
    for place in sorted(places, key=len, reverse=True):
        text = text.replace(place + os.sep, "")
    return text


def _embedded_picture(path: Path) -> str:
    with Image.open(path) as image:
        image.save(packed := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return f'<img src="data:image/jpeg;base64,{base64.b64encode(packed.getvalue()).decode()}" alt="">'
