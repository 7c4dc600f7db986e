"""`gxr render MAP.wdt --minimap`: a picture of each tile, made on every core, or all of them in one."""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import renderer as gx
from renderer.cli import maps, options, sources
from renderer.cli.batch import Outcome, run_batch
from renderer.cli.inputs import Input
from renderer.cli.report import report
from renderer.cli.tasks import guarding, plan
from renderer.cli.thumbnails import SIZE, write_picture
from renderer.errors import collecting_warnings, naming
from renderer.formats.adt.grid import TileIndex
from renderer.formats.images import check_image_path, write_image
from renderer.formats.pixels import check_size
from renderer.terrain.terrain import minimap_size

_maps: dict[Input, "gx.Terrain"] = {}  # a process keeps the map open, so that its tiles share their models


def render_map(source: Input, args: argparse.Namespace) -> int:
    """Write the pictures, and return the exit status."""
    maps.check_options(args)
    if args.frames is not None:
        raise gx.GxError("--frames takes one tile, not the minimap of a map")
    args.size = minimap_size(args.size or SIZE)
    _maps.clear()
    file, opened_args = source.open(args)
    terrain = gx.Terrain.open(file, data=opened_args.data)
    if not terrain.tiles:
        raise gx.GxError(f"{source}: this map is one building, and has no tiles for --minimap")
    tiles = {
        Input(str(root), f"{terrain.files.stem_of(index)}.adt", in_data=root.path is None): index
        for index, root in terrain.files.roots.items()
    }
    job, out = partial(_minimap, source, tiles, args), Path(args.output)
    if not options.names_a_file(args.output):
        terrain.assets.warn()
        tasks = plan(tiles, out, lambda _: ".png")
        outcomes = run_batch(job, tasks if args.overwrite else guarding(tasks, args.places))
        return report(outcomes, verbose=args.verbose)

    check_image_path(out)
    sources.check_output(out, gx.Scene(files=terrain.assets.search.paths))
    first, side = np.min(terrain.tiles, axis=0), args.size[0]
    width, height = ((np.max(terrain.tiles, axis=0) - first + 1) * side).tolist()
    with naming("the joined picture, whose tiles are each of --size"):
        check_size(width, height)
    terrain.assets.warn()
    with TemporaryDirectory() as folder:
        outcomes = run_batch(job, plan(tiles, Path(folder), lambda _: ".png"))
        corners = {
            each: ((tiles[each.task.source] - first) * side).tolist() for each in outcomes if not each.error
        }
        if corners:
            write_image(out, _joined(corners, (width, height), args))
    return report(outcomes, verbose=args.verbose)


def _minimap(
    source: Input, tiles: dict[Input, TileIndex], args: argparse.Namespace, tile: Input, target: Path
) -> None:
    scene = _open_map(source, args).minimap(
        tiles[tile], size=args.size, hour=args.hour, doodads=bool(args.doodads)
    )
    write_picture(target, sources.with_options(maps.for_client(scene, args), args), args, target)


def _open_map(source: Input, args: argparse.Namespace) -> "gx.Terrain":
    if source not in _maps:
        file, args = source.open(args)
        _maps[source] = gx.Terrain.open(file, data=args.data)
        with collecting_warnings(lambda _: None):  # the tiles that it lacks have been reported already
            _maps[source].assets.warn()
    return _maps[source]


def _joined(corners: dict[Outcome, list[int]], size: tuple[int, int], args: argparse.Namespace) -> np.ndarray:
    pixels = np.zeros((size[1], size[0], 4 if args.transparent else 3), np.uint8)
    if args.background:
        pixels[:] = np.rint(np.multiply(args.background, 255))
    for outcome, (x, y) in corners.items():
        with Image.open(outcome.task.target) as picture:
            pixels[y : y + picture.height, x : x + picture.width] = picture
    return pixels
