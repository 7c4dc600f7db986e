"""`gxr render` on a folder: a small picture of each file."""

import argparse
import os
from functools import lru_cache, partial
from pathlib import Path

import renderer as gx
from renderer.cli import sources
from renderer.cli.batch import run_batch
from renderer.cli.kind_commands import DRAWABLE, commands_of
from renderer.cli.tasks import plan
from renderer.formats.images import SAVE_OPTIONS, write_image
from renderer.kinds import TEXTURE

SIZE = (256, 256)
FOLDER_KINDS = [kind for kind in DRAWABLE if kind is not TEXTURE]
FOLDER_SUFFIXES = [suffix for kind in FOLDER_KINDS for suffix in kind.suffixes]


def render_folder(folder: Path, args: argparse.Namespace) -> int:
    if args.output.suffix.lower() in SAVE_OPTIONS and not args.output.is_dir():
        raise gx.GxError(f"{args.output}: a folder's models cannot go into one picture; name a folder")
    sources.check_options(str(folder), FOLDER_KINDS, args)
    gx.Client.of(args.client or gx.Client.LEGION)
    for commands in map(commands_of, FOLDER_KINDS):
        if hasattr(commands, "check_options"):
            commands.check_options(args)
    args.size = args.size or SIZE
    return run_batch(partial(thumbnail, args), plan([folder], args.output, FOLDER_SUFFIXES, ".png"))


def thumbnail(args: argparse.Namespace, source: Path, target: Path) -> None:
    scene = sources.open_scene(str(source), args)
    if os.path.realpath(target) in map(os.path.realpath, scene.files):
        raise gx.GxError(f"{source}: the output {target} is one of its files; name another output")
    device = _device(scene.size, scene.samples)
    pixels = gx.photograph(device, scene, args.time or 0.0, transparent=args.transparent)
    write_image(target, pixels if args.transparent else pixels[..., :3])


@lru_cache(maxsize=2)
def _device(size: tuple[int, int], samples: int) -> "gx.Device":
    return gx.Device.offscreen(size, samples=samples)
