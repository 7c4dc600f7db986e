"""`gxr convert`: textures to PNG, caches to JSON or CSV."""

import argparse
from functools import partial
from pathlib import Path

from renderer.cli import inputs, options
from renderer.cli.batch import run_batch
from renderer.cli.info import add_salvage
from renderer.cli.inputs import Input
from renderer.cli.kind_commands import commands_of
from renderer.cli.report import report
from renderer.cli.tasks import plan, plan_one
from renderer.errors import GxError
from renderer.files.pictures import SAVE_OPTIONS
from renderer.kinds import KINDS, kind_named, kind_of

CONVERTIBLE = [kind for kind in KINDS if kind.converts_to]
OUTPUT_SUFFIXES = (*SAVE_OPTIONS, ".json", ".csv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a file, or a folder or archive for its .blp and .wdb files; on disk, else in the data"
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=about)
    options.add_output(parser, "a folder; or for one file, a name whose suffix picks the format")
    parser.add_argument(
        "--level", type=int, default=0, metavar="N", help="the mip level (default 0, largest)"
    )
    options.add_data(parser)
    add_salvage(parser)


def run(args: argparse.Namespace) -> int:
    if args.level < 0:
        raise GxError(f"--level is {args.level}; levels count up from 0, the largest")
    out, to_file = Path(args.output), options.names_a_file(args.output)
    if to_file and len(args.sources) == 1 and (source := inputs.one_file(args.sources[0], args.data)):
        tasks = plan_one(source, out)
    elif to_file and out.suffix.lower() in OUTPUT_SUFFIXES:
        raise GxError("a folder or several files cannot go into one file; name a folder", out)
    else:
        if not (found := inputs.find(args.sources, args.data, CONVERTIBLE)):
            raise inputs.nothing_found(args.sources, CONVERTIBLE)
        tasks = plan(found, out, partial(_new_suffix, args), overwrite=args.overwrite)
    return report(run_batch(partial(_convert, args), tasks), verbose=args.verbose)


def _convert(args: argparse.Namespace, input: Input, target: Path) -> None:
    source, args = input.open(args)
    kind = kind_of(source)
    if not kind.converts_to:
        commands_of(kind).describe(source, args)  # a file that only has such a name is told so
        raise GxError(f"this is {kind.name}; `gxr render` makes a picture of one", source)
    commands_of(kind).convert(source, target, args)


def _new_suffix(args: argparse.Namespace, source: Input) -> str:
    """By content; but to look into each file of an archive would mean unpacking it twice."""
    try:
        kind = kind_named(source.name) if source.in_data else kind_of(source.open(args)[0])
        return kind.converts_to or ".png"
    except GxError:
        return ".png"  # the conversion meets the same error, and reports it
