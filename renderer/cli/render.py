"""`gxr render`: a picture, an animation, or a folder of thumbnails."""

import argparse
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.cli import options, sources
from renderer.cli.inputs import Input
from renderer.cli.terminal import progress
from renderer.files.disk import refuse_an_input
from renderer.files.pictures import check_image_path, write_image

STILL_LOOP_SECONDS = 4.0  # an animation's length where the source has none of its own


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help=sources.SOURCE_HELP)
    options.add_output(parser, "a picture; for a folder or several sources, a folder")
    add("--transparent", action="store_true", help="leave the background out")
    about = "for --minimap: blp writes the tiles and the list that the game loads, into a patch's folder"
    add("--format", type=str.lower, choices=("png", "blp"), default="png", help=about)

    add = parser.add_argument_group("animated pictures, of one source").add_argument
    add("--frames", type=int, metavar="N", help="write one loop as an animated .gif, .webp or .png")
    add(
        "--turntable", action="store_true", help="circle the camera once (36 frames unless --frames is given)"
    )
    add("--path", metavar="FILE", help="fly along this camera path; OUT is an animation, or a folder")
    add("--fps", type=options.positive, metavar="N", help="frames a second of a --path (default: 25)")
    sources.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.transparent and args.background:
        raise gx.GxError("--transparent leaves the background out; give it or --background, not both")
    frames = 36 if args.frames is None and args.turntable else args.frames
    args.sources = sources.named(args)
    if not args.sources:
        raise gx.GxError("name a source to draw; see `gxr render --help`")
    source = sources.one_source(args.sources[0], args.data) if len(args.sources) == 1 else None
    if args.format == "blp" and not (args.minimap and source):
        raise gx.GxError("--format blp is for the --minimap of one map or one tile")
    if args.path is not None:
        from renderer.cli.flights import render_flight

        if source is None:
            raise gx.GxError("--path takes one source, not a folder or several")
        return render_flight(source, args)
    if args.fps is not None:
        raise gx.GxError("--fps is for a --path; for a loop, give --frames")
    if args.minimap and source and (_is_whole_map(source, args) or args.format == "blp"):
        from renderer.cli.minimaps import render_map

        return render_map(source, args)
    if source is None or not (source.refusal or options.names_a_file(args.output)):
        if frames is not None:
            raise gx.GxError("--frames and --turntable take one source and one file to write, not a folder")
        from renderer.cli.thumbnails import render_many

        return render_many(args)
    args.output = Path(args.output)
    if (suffix := args.output.suffix.lower()) in (".blp", ".glb"):
        raise gx.GxError(f"`gxr convert` writes a {suffix} file; `gxr render` makes pictures", args.output)
    sources.check_source(source, args)
    still = frames is None and args.output.suffix.lower() != ".gif"
    if still:
        check_image_path(args.output)
    scene = sources.open_scene(source, args)
    refuse_an_input(args.output, scene.files)
    if args.water_detail is not None and not (scene.water or scene.sky):
        raise gx.GxError(f"{source} has no water for --water-detail to change")
    if still:
        from renderer.thumbnails import picture_of

        if scene.world:
            # A building or a map has dozens of programs, and llvmpipe takes longer to optimise them than it
            # saves in one picture. The pixels are the same.
            os.environ.setdefault("GALLIVM_PERF", "nopt")
        write_image(args.output, picture_of(scene, source, args.time or 0.0, args.transparent, args.samples))
    else:
        from renderer.files.animations import write_animation

        count, seconds = 1 if frames is None else frames, _loop_seconds(scene, args)
        write_animation(args.output, partial(_frames, scene, seconds, args), count, scene.size, seconds)
    return 0


def _is_whole_map(source: Input, args: argparse.Namespace) -> bool:
    from renderer.game.terrain.map_files import is_whole_map

    sources.check_source(source, args)
    return is_whole_map(source.open(args)[0])


def _loop_seconds(scene: gx.Scene, args: argparse.Namespace) -> float:
    if not scene.duration:
        return STILL_LOOP_SECONDS
    # A whole number of the source's loops, so that a short one does not set the turntable spinning.
    return scene.duration * (max(1, round(STILL_LOOP_SECONDS / scene.duration)) if args.turntable else 1)


def _frames(
    scene: gx.Scene, seconds: float, args: argparse.Namespace, count: int
) -> Iterator[NDArray[np.uint8]]:
    from renderer.rendering import device_for

    camera, start = scene.camera_in_use(), args.time or 0.0
    with device_for(scene, samples=args.samples) as device:
        for frame in progress(range(count), count, "frame"):
            turned = replace(scene, camera=camera.orbited(360 * frame / count)) if args.turntable else scene
            yield gx.photograph(device, turned, start + seconds * frame / count, transparent=args.transparent)
