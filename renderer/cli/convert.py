"""`gxr convert`: textures to PNG, caches to JSON or CSV."""

import argparse
import os
from functools import partial
from pathlib import Path

from renderer.cli import options
from renderer.cli.batch import run_batch
from renderer.cli.info import add_salvage
from renderer.cli.kind_commands import commands_of
from renderer.cli.tasks import plan, plan_one
from renderer.errors import GxError
from renderer.formats.images import SAVE_OPTIONS
from renderer.kinds import KINDS, kind_of

FOLDER_SUFFIXES = [suffix for kind in KINDS if kind.converts_to for suffix in kind.suffixes]
OUTPUT_SUFFIXES = (*SAVE_OPTIONS, ".json", ".csv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="FILE_OR_FOLDER",
        help="folders give their .blp and .wdb files",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        help="a folder; or for one file, a name whose suffix picks the format",
    )
    parser.add_argument(
        "--level", type=int, default=0, metavar="N", help="the mip level (default 0, largest)"
    )
    options.add_data(parser)
    add_salvage(parser)


def run(args: argparse.Namespace) -> int:
    if args.level < 0:
        raise GxError(f"--level is {args.level}; levels count up from 0, the largest")
    # Unlike Path's, these tests never raise, and they see a trailing slash.
    suffix = "" if os.path.isdir(args.output) else os.path.splitext(args.output)[1]  # noqa: PTH112, PTH122
    if suffix and len(args.inputs) == 1 and not os.path.isdir(args.inputs[0]):  # noqa: PTH112
        tasks = plan_one(args.inputs[0], args.output)
    elif suffix.lower() in OUTPUT_SUFFIXES:
        raise GxError(f"{args.output}: a folder or several files cannot go into one file; name a folder")
    else:
        tasks = plan(args.inputs, args.output, FOLDER_SUFFIXES, _new_suffix)
    return run_batch(partial(convert, args), tasks)


def convert(args: argparse.Namespace, source: Path, target: Path) -> None:
    kind = kind_of(source)
    if not kind.converts_to:
        commands_of(kind).describe(source, args)  # a file that only has such a name is told so
        raise GxError(f"{source}: this is {kind.name}; `gxr render` makes a picture of one")
    commands_of(kind).convert(source, target, args)


def _new_suffix(source: Path) -> str:
    try:
        return kind_of(source).converts_to or ".png"
    except GxError:
        return ".png"  # the conversion meets the same error, and reports it
