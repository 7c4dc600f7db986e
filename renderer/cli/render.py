"""`gxr render`: a picture, an animation, or a folder of thumbnails."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer import samples
from renderer.cli import sources
from renderer.formats.images import check_image_path, write_image
from renderer.rendering import device_for

STILL_LOOP_SECONDS = 4.0  # an animation's length where the source has none of its own


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help=f"{sources.SOURCE_HELP}, or a folder of models")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="a picture; for a folder, a folder")
    add("--transparent", action="store_true", help="leave the background out")
    add("--frames", type=int, metavar="N", help="write one loop as an animated .gif, .webp or .png")
    add(
        "--turntable", action="store_true", help="circle the camera once (36 frames unless --frames is given)"
    )
    sources.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.transparent and args.background:
        raise gx.GxError("--transparent leaves the background out; give it or --background, not both")
    frames = 36 if args.frames is None and args.turntable else args.frames
    if args.source.lower() not in samples.NAMES and Path(args.source).is_dir():
        if frames is not None:
            raise gx.GxError("--frames and --turntable take one source, not a folder")
        from renderer.cli.thumbnails import render_folder

        return render_folder(Path(args.source), args)
    sources.check_options(args.source, [sources.kind_of_source(args.source)], args)
    still = frames is None and args.output.suffix.lower() != ".gif"
    if still:
        check_image_path(args.output)
    scene = sources.open_scene(args.source, args)
    _check_options(scene, args)
    if still:
        pixels = gx.render(scene, time=args.time or 0.0, transparent=args.transparent)
        write_image(args.output, pixels if args.transparent else pixels[..., :3])
    else:
        from renderer.formats.animations import write_animation

        count, seconds = 1 if frames is None else frames, _loop_seconds(scene, args)
        write_animation(args.output, partial(_frames, scene, seconds, args), count, scene.size, seconds)
    return 0


def _check_options(scene: gx.Scene, args: argparse.Namespace) -> None:
    if args.output.exists() and any(args.output.samefile(file) for file in scene.files if file.exists()):
        raise gx.GxError(f"{args.output}: this is an input; name another file to write")
    if args.water_detail is not None and scene.water is None:
        raise gx.GxError(f"{args.source} has no water for --water-detail to change")


def _loop_seconds(scene: gx.Scene, args: argparse.Namespace) -> float:
    if not scene.duration:
        return STILL_LOOP_SECONDS
    # A whole number of the source's loops, so that a short one does not set the turntable spinning.
    return scene.duration * (max(1, round(STILL_LOOP_SECONDS / scene.duration)) if args.turntable else 1)


def _frames(
    scene: gx.Scene, seconds: float, args: argparse.Namespace, count: int
) -> Iterator[NDArray[np.uint8]]:
    from tqdm import trange

    camera, start = scene.camera_in_use(), args.time or 0.0
    with device_for(scene) as device:
        for frame in trange(count, unit="frame", leave=False, delay=1, disable=None):
            turned = replace(scene, camera=camera.orbited(360 * frame / count)) if args.turntable else scene
            yield gx.photograph(device, turned, start + seconds * frame / count, transparent=args.transparent)
