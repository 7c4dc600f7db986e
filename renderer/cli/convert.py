"""`gxr convert`: textures to PNG, caches to JSON or CSV."""

import argparse
import os
from functools import partial
from pathlib import Path

from renderer.cli import caches, models
from renderer.cli.batch import run_batch
from renderer.cli.info import add_salvage, kind_of
from renderer.cli.tasks import plan, plan_one
from renderer.errors import GxError
from renderer.formats.images import SAVE_OPTIONS, check_image_path, read_picture, write_image
from renderer.formats.pixels import decode

FOLDER_SUFFIXES = (".blp", ".wdb")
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
    return run_batch(partial(convert, level=args.level, salvage=args.salvage), tasks)


def convert(source: Path, target: Path, *, level: int = 0, salvage: bool = False) -> None:
    kind = kind_of(source)
    if kind == ".wdb":
        if level:
            raise GxError(f"{source}: --level is for a texture, and this is a cache")
        caches.export(source, target, salvage=salvage)
        return
    if kind == models.SUFFIX:
        models.describe(source)  # a file that is no model is told so
        raise GxError(f"{source}: this is a model; `gxr render` makes a picture of one")
    check_image_path(target)
    format, width, height, levels, opaque = read_picture(source)
    if level >= len(levels):
        raise GxError(f"{source}: there is no level {level}; the last one stored is {len(levels) - 1}")
    size = max(1, width >> level), max(1, height >> level)
    write_image(target, decode(format, *size, levels[level], opaque=opaque))


def _new_suffix(source: Path) -> str:
    try:
        return ".json" if kind_of(source) == ".wdb" else ".png"
    except GxError:
        return ".png"  # the conversion meets the same error, and reports it
