"""`gxr view`: a window on anything that `gxr render` takes."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import renderer as gx
from renderer import samples
from renderer.cli import sources, tasks
from renderer.cli.kind_commands import DRAWABLE, own_options
from renderer.cli.terminal import complain
from renderer.cli.thumbnails import FOLDER_KINDS, FOLDER_SUFFIXES

# A kind's other options name parts of one file, and would be wrong for the next one that is opened.
LASTING_OPTIONS = ("blend", "over", "hour")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"{sources.SOURCE_HELP}, or a folder of models (default: the samples)"
    parser.add_argument("source", nargs="?", default=samples.NAMES[0], metavar="SOURCE", help=about)
    sources.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    defaults = {name: value for kind in DRAWABLE for name, value in own_options(kind).items()}
    forgotten = {name: value for name, value in defaults.items() if name not in LASTING_OPTIONS}
    forgotten |= {"eye": None, "target": None}
    source, others = args.source, list(samples.NAMES)
    if source.lower() in samples.NAMES:
        source = source.lower()
    elif Path(source).is_dir():
        source, others = None, sorted(_models_under(args.source))
    kinds = FOLDER_KINDS if source is None else [sources.kind_of_source(source)]
    sources.check_options(args.source, kinds, args, LASTING_OPTIONS)

    def opener(name: str, client: gx.Client | None) -> gx.Scene:
        options = vars(args) | ({} if source in (name, None) else forgotten)
        if client is not None:
            options["client"] = client.name
        return sources.open_scene(name, argparse.Namespace(**options))

    gx.view(source, time=args.time or 0.0, others=others, opener=opener, echo=complain)
    return 0


def _models_under(folder: str) -> Iterator[str]:
    for task in tasks.find([folder], FOLDER_SUFFIXES):
        if task.refusal:
            complain("error", task.refusal)
        else:
            yield str(task.source)
