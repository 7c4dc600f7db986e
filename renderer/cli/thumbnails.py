"""`gxr render` on many files: a small picture of each, and a page that shows them all."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import renderer as gx
from renderer.cli import sources
from renderer.cli.batch import BatchError, run_batch
from renderer.cli.gallery import write_gallery
from renderer.cli.inputs import Input
from renderer.cli.kind_commands import commands_of
from renderer.cli.report import report
from renderer.cli.tasks import plan
from renderer.files.pictures import SAVE_OPTIONS, write_image

SIZE = (256, 256)

_devices: dict[object, "gx.Device"] = {}  # this process keeps them from one picture to the next


def render_many(args: argparse.Namespace) -> int:
    """Draw every source into the output folder, and return the exit status."""
    out = Path(args.output)
    if out.suffix.lower() in (*SAVE_OPTIONS, ".gif") and not out.is_dir():
        raise gx.GxError("a folder or several files cannot go into one picture; name a folder", out)
    if args.water_detail is not None:
        raise gx.GxError("--water-detail takes one source, not a folder")
    found = sources.find(args.sources, args.data)
    if args.minimap:  # A folder's tiles are listed themselves, so its maps would only repeat them.
        found = [each for each in found if not each.name.lower().endswith(".wdt")] or found
    kinds = sources.kinds_by_name(found)
    sources.check_options(", ".join(args.sources), kinds, args)
    gx.Client.of(args.client or gx.Client.LEGION)
    for commands in map(commands_of, filter(None, kinds)):
        if hasattr(commands, "check_options"):
            commands.check_options(args)
    args.size = args.size or SIZE
    tasks = plan(found, out, lambda _: ".png", overwrite=args.overwrite)
    outcomes = run_batch(partial(_thumbnail, args), tasks)
    status = report(outcomes, verbose=args.verbose)
    write_gallery(out, outcomes, overwrite=args.overwrite)
    return status


def _thumbnail(args: argparse.Namespace, source: Input, target: Path) -> None:
    write_picture(source, sources.open_scene(source, args), args, target)


def write_picture(source: object, scene: gx.Scene, args: argparse.Namespace, target: Path) -> None:
    """Draw one picture of a batch, and save it."""
    sources.check_output(target, scene)
    write_image(target, picture_of(source, scene, args))


def picture_of(source: object, scene: gx.Scene, args: argparse.Namespace) -> np.ndarray:
    """The pixels of one picture of a batch, drawn on a device that this process keeps."""
    from renderer.game.model.blank import warn_if_blank

    pixels = gx.photograph(
        _device(scene, args.samples), scene, args.time or 0.0, transparent=args.transparent
    )
    warn_if_blank(source, pixels, scene, args.time or 0.0)
    return pixels if args.transparent else pixels[..., :3]


def _device(scene: gx.Scene, samples: int | None) -> "gx.Device":
    from renderer.rendering import device_for

    if (key := (scene.size, scene.samples)) not in _devices:
        try:
            _devices[key] = device_for(scene, samples=samples)
        except gx.GxError as error:
            raise BatchError(str(error)) from None
    return _devices[key]
