"""`gxr render --frames`, `--turntable` and `--path`: one loop of a scene, or a flight through it."""

import argparse
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.cli import options, sources
from renderer.cli.inputs import Input
from renderer.cli.tasks import check_folder
from renderer.cli.terminal import progress
from renderer.errors import collecting_warnings, naming, warn
from renderer.files.animations import write_animation
from renderer.files.disk import refuse_an_input
from renderer.files.pictures import is_own_picture, write_image
from renderer.game.summary import Summary
from renderer.limits import MAX_FLIGHT_FRAMES
from renderer.rendering import device_for

FPS = 25.0
STILL_LOOP_SECONDS = 4.0  # a loop's length where the source has none of its own

Shot = tuple[gx.Camera, float]  # a frame's camera, and its time in seconds after --time


def write_loop(scene: gx.Scene, out: Path, args: argparse.Namespace) -> None:
    """One loop of the scene's own movement, or one turn of the turntable."""
    seconds, camera = scene.duration or STILL_LOOP_SECONDS, scene.camera_in_use()
    if args.turntable:  # It takes several of a short loop, or the turntable would spin too fast.
        seconds *= max(1, round(STILL_LOOP_SECONDS / seconds))

    def shot(number: int, count: int) -> Shot:
        return camera.orbited(360 * number / count) if args.turntable else camera, seconds * number / count

    count = 1 if args.frames is None else args.frames
    write_animation(out, partial(_frames, scene, shot, args), count, scene.size, seconds)


def write_flight(source: Input, args: argparse.Namespace) -> None:
    """A flight along the --path, as an animation or as numbered pictures."""
    path = gx.CameraPath.open(args.path)
    count, seconds = _frame_count(path, args), path.end - path.start
    first = path.camera(path.start)
    args.eye, args.target = first.eye, first.target
    args.fov = args.fov or (first.fov if path._of_player else None)
    scene, out = sources.open_scene(source, args), Path(args.output)
    start = scene.camera_in_use()
    near, far = start.depth_range

    def shot(number: int, count: int) -> Shot:
        time = path.start + seconds * number / max(count - 1, 1)
        camera = path.camera(time, start)
        # What the first frame has in range stays in range, however near or far the path leads.
        reach = far + math.dist(camera.eye, start.eye)
        return replace(camera, near=min(near, camera.distance / 50), far=reach), time

    frames = partial(_frames, scene, shot, args)
    if options.names_a_file(args.output):
        refuse_an_input(out, [*scene.files, Path(args.path)])
        write_animation(out, frames, count, scene.size, seconds * count / max(count - 1, 1))
    else:
        targets = _numbered(out, count, overwrite=args.overwrite)
        for target, pixels in zip(targets, frames(count), strict=True):
            write_image(target, pixels if args.transparent else pixels[..., :3])


def _frame_count(path: gx.CameraPath, args: argparse.Namespace) -> int:
    """The first frame is at the path's first row, and the last at its last."""
    if args.frames is not None and args.fps is not None:
        raise gx.GxError("give --frames or --fps, not both")
    steps = min((path.end - path.start) * (args.fps or FPS), MAX_FLIGHT_FRAMES)
    count: int = max(round(steps), 1) + 1 if args.frames is None else args.frames
    if not 1 <= count <= MAX_FLIGHT_FRAMES:
        raise gx.GxError(f"a flight must have from 1 to {MAX_FLIGHT_FRAMES:,} frames", args.path)
    return count


def _numbered(folder: Path, count: int, *, overwrite: bool) -> list[Path]:
    check_folder(folder)
    with naming(folder):
        *targets, following = (folder / f"{number:05}.png" for number in range(1, count + 2))
        theirs = [each for each in targets if not overwrite and each.exists() and not is_own_picture(each)]
        if following.exists() and not theirs:
            text = "it is left from a longer flight, and a video of the folder would include it"
            warn("stale-frames", text, following)
    if theirs:
        raise gx.GxError("gxr did not write this file; --overwrite replaces it", theirs[0])
    return targets


def _frames(
    scene: gx.Scene, shot: Callable[[int, int], Shot], args: argparse.Namespace, count: int
) -> Iterator[NDArray[np.uint8]]:
    """The pictures in turn. `shot(number, count)` gives the camera and the time of each."""
    summaries: dict[str | None, Summary] = {}  # one warning for each file, and not one for each frame

    def note(warning: gx.GxWarning) -> None:
        summary = summaries.setdefault(warning.file, Summary(warning.file))
        for each in warning.details or [warning]:
            summary.add(each)

    with device_for(scene, samples=args.samples) as device:
        for number in progress(range(count), count, "frame"):
            camera, time = shot(number, count)
            moved = replace(scene, camera=camera)
            with collecting_warnings(note):
                pixels = gx.photograph(device, moved, time + (args.time or 0.0), transparent=args.transparent)
            yield pixels
    for summary in summaries.values():
        summary.tell()
