"""`gxr render` on many files: a small picture of each, and a page that shows them all."""

import argparse
from functools import partial
from pathlib import Path

import renderer as gx
from renderer.cli import models, sources
from renderer.cli.batch import run_batch
from renderer.cli.gallery import write_gallery
from renderer.cli.inputs import Input
from renderer.cli.report import report
from renderer.cli.tasks import plan
from renderer.files.pictures import SAVE_OPTIONS
from renderer.kinds import MODEL
from renderer.thumbnails import SIZE


def render_many(args: argparse.Namespace) -> int:
    """Draw every source into the output folder, and return the exit status."""
    out = Path(args.output)
    if args.path is not None:
        raise gx.GxError("--path takes one source, not a folder or several")
    if args.frames is not None:
        raise gx.GxError("--frames and --turntable take one source and one file to write, not a folder")
    if out.suffix.lower() in (*SAVE_OPTIONS, ".gif") and not out.is_dir():
        raise gx.GxError("a folder or several files cannot go into one picture; name a folder", out)
    if args.water_detail is not None:
        raise gx.GxError("--water-detail takes one source, not a folder")
    found = sources.find(args.sources, args.data)
    if args.minimap:  # A folder's tiles are listed themselves, so its maps would only repeat them.
        found = [each for each in found if not each.name.lower().endswith(".wdt")] or found
    kinds = sources.kinds_by_name(found)
    sources.check_options(", ".join(args.sources), kinds, args)
    if MODEL in kinds:
        models.check_files(args)
    args.size = args.size or SIZE
    tasks = plan(found, out, lambda _: ".png", overwrite=args.overwrite)
    outcomes = run_batch(partial(_thumbnail, args), tasks)
    status = report(outcomes, verbose=args.verbose)
    write_gallery(out, outcomes, overwrite=args.overwrite)
    return status


def _thumbnail(args: argparse.Namespace, source: Input, target: Path) -> None:
    write_picture(sources.open_scene(source, args), args, target)


def write_picture(scene: gx.Scene, args: argparse.Namespace, target: Path) -> None:
    """Draw one picture of a batch, and save it."""
    gx.thumbnail(scene, target, time=args.time, transparent=args.transparent, samples=args.samples)
