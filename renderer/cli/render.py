"""`gxr render`: a picture, an animation, or a folder of thumbnails."""

import argparse
import os
from pathlib import Path

import renderer as gx
from renderer.cli import options, sources
from renderer.cli.inputs import Input
from renderer.files.disk import refuse_an_input
from renderer.files.pictures import check_image_path, write_image

TURNTABLE_FRAMES = 36
CAMERA_OPTIONS = "angle", "eye", "target", "gps", "turntable", "minimap"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help=sources.SOURCE_HELP)
    options.add_output(parser, "a picture; for a folder or several sources, a folder")
    add("--transparent", action="store_true", help="leave the background out")
    about = "for --minimap: blp writes the tiles and the list that the game loads, into a patch's folder"
    add("--format", type=str.lower, choices=("png", "blp"), default="png", help=about)

    add = parser.add_argument_group("animated pictures, of one source").add_argument
    add("--frames", type=int, metavar="N", help="write one loop as an animated .gif, .webp or .png")
    about = f"circle the camera once ({TURNTABLE_FRAMES} frames unless --frames is given)"
    add("--turntable", action="store_true", help=about)
    add("--path", metavar="FILE", help="fly along this camera path; OUT is an animation, or a folder")
    add("--fps", type=options.positive, metavar="N", help="frames a second of a --path (default: 25)")
    sources.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.transparent and args.background:
        raise gx.GxError("--transparent leaves the background out; give it or --background, not both")
    if args.path is None and args.fps is not None:
        raise gx.GxError("--fps is for a --path; for a loop, give --frames")
    if args.path is not None and (option := options.first_given(args, CAMERA_OPTIONS)):
        raise gx.GxError(f"--path moves the camera; leave out {option}")
    if args.turntable and args.frames is None:
        args.frames = TURNTABLE_FRAMES
    args.sources = sources.named(args)
    if not args.sources:
        raise gx.GxError("name a source to draw; see `gxr render --help`")
    source = sources.one_source(args.sources[0], args.data) if len(args.sources) == 1 else None
    if args.format == "blp" and not (args.minimap and source):
        raise gx.GxError("--format blp is for the --minimap of one map or one tile")
    if source:
        sources.check_source(source, args)

    if source and args.path is not None:
        from renderer.cli.animations import write_flight

        write_flight(source, args)
    elif source and args.minimap and (args.format == "blp" or _is_whole_map(source, args)):
        from renderer.cli.minimaps import render_map

        return render_map(source, args)
    elif source and options.names_a_file(args.output):
        _write_file(source, Path(args.output), args)
    else:
        from renderer.cli.thumbnails import render_many

        return render_many(args)
    return 0


def _is_whole_map(source: Input, args: argparse.Namespace) -> bool:
    from renderer.game.terrain.map_files import is_whole_map

    return is_whole_map(source.open(args.data))


def _write_file(source: Input, out: Path, args: argparse.Namespace) -> None:
    """A still picture, or one loop of an animation."""
    if (suffix := out.suffix.lower()) in (".blp", ".glb"):
        raise gx.GxError(f"`gxr convert` writes a {suffix} file; `gxr render` makes pictures", out)
    if is_still := args.frames is None and suffix != ".gif":
        check_image_path(out)
    scene = sources.open_scene(source, args)
    refuse_an_input(out, scene.files)
    if args.water_detail is not None and not (scene.water or scene.sky):
        raise gx.GxError(f"{source} has no water for --water-detail to change")
    if not is_still:
        from renderer.cli.animations import write_loop

        write_loop(scene, out, args)
        return
    from renderer.thumbnails import picture_of

    if scene.world:
        # A building or a map has dozens of programs, and llvmpipe takes longer to optimise them than it
        # saves in one picture. The pixels are the same.
        os.environ.setdefault("GALLIVM_PERF", "nopt")
    write_image(out, picture_of(scene, source, args.time or 0.0, args.transparent, args.samples))
