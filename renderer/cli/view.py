"""`gxr view`: a window on anything that `gxr render` takes."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import renderer as gx
from renderer import samples
from renderer.cli import models, sources, tasks
from renderer.cli.terminal import complain

# These name parts of one file, and would be wrong for the next that is dropped on the window.
FOR_THE_SOURCE_ALONE: dict[str, object] = {
    "animation": None,
    "camera": None,
    "geoset": [],
    "texture": [],
    "stage": [],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"{sources.SOURCE_HELP}, or a folder of models (default: the samples)"
    parser.add_argument("source", nargs="?", default=samples.NAMES[0], metavar="SOURCE", help=about)
    sources.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    sources.check_options(args.source, args, FOR_THE_SOURCE_ALONE)
    source, others = args.source, list(samples.NAMES)
    if source.lower() in samples.NAMES:
        source = source.lower()
    elif Path(source).is_dir():
        source, others = None, sorted(_models_under(args.source))

    def opener(name: str, client: gx.Client | None) -> gx.Scene:
        options = vars(args) | ({} if source in (name, None) else FOR_THE_SOURCE_ALONE)
        if client is not None:
            options["client"] = client.name
        return sources.open_scene(name, argparse.Namespace(**options))

    gx.view(source, time=args.time or 0.0, others=others, opener=opener, echo=complain)
    return 0


def _models_under(folder: str) -> Iterator[str]:
    for task in tasks.find([folder], [models.SUFFIX]):
        if task.refusal:
            complain("error", task.refusal)
        else:
            yield str(task.source)
