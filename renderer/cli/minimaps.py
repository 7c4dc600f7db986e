"""`gxr render MAP.wdt --minimap`: a picture of each tile, made on every core, or all of them in one."""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import renderer as gx
from renderer.cli import maps, options, sources
from renderer.cli.batch import Job, Outcome, run_batch
from renderer.cli.inputs import Input
from renderer.cli.report import report
from renderer.cli.tasks import plan
from renderer.cli.thumbnails import SIZE, write_picture
from renderer.errors import collecting_warnings, naming
from renderer.files.pictures import check_image_path, write_image
from renderer.formats.adt.grid import TileIndex
from renderer.formats.pixels import check_size
from renderer.game.terrain.terrain import minimap_size

_maps: dict[Input, "gx.Terrain"] = {}  # a process keeps the map open, so that its tiles share their models


def render_map(source: Input, args: argparse.Namespace) -> int:
    """Write the pictures, and return the exit status."""
    maps.check_options(args)
    if args.frames is not None:
        raise gx.GxError("--frames takes one tile, not the minimap of a map")
    args.size = minimap_size(args.size or SIZE)
    _maps.clear()
    terrain = _opened(source, args)
    if not terrain.tiles:
        raise gx.GxError("this map is one building, and has no tiles for --minimap", source)
    tiles = {
        Input(str(root), f"{terrain.files.stem_of(index)}.adt", in_data=root.path is None): index
        for index, root in terrain.files.roots.items()
    }
    job, out = partial(_minimap, source, tiles, args), Path(args.output)
    if options.names_a_file(args.output):
        sources.check_output(out, gx.Scene(files=terrain.assets.search.paths))
        outcomes = _write_joined(job, tiles, out, args)
    else:
        outcomes = run_batch(job, plan(tiles, out, lambda _: ".png", overwrite=args.overwrite))
    for warning in (each for outcome in outcomes for each in outcome.result or ()):
        terrain.assets.summary.add(warning)
    terrain.assets.summary.tell()
    return report(outcomes, verbose=args.verbose)


def _minimap(
    source: Input, tiles: dict[Input, TileIndex], args: argparse.Namespace, tile: Input, target: Path
) -> list[gx.GxWarning]:
    """Gives its warnings, for the one summary of the whole map."""
    if source not in _maps:
        _maps[source] = _opened(source, args)
    terrain, warnings = _maps[source], list[gx.GxWarning]()
    with collecting_warnings(lambda warning: warnings.extend(warning.details or [warning])):
        scene = terrain.minimap(tiles[tile], size=args.size, hour=args.hour, doodads=bool(args.doodads))
        write_picture(target, sources.with_options(scene, args), args, target)
    return warnings


def _opened(source: Input, args: argparse.Namespace) -> "gx.Terrain":
    file, args = source.open(args)
    return gx.Terrain.open(file, data=args.data, doodads=bool(args.doodads), client=args.client)


def _write_joined(
    job: Job, tiles: dict[Input, TileIndex], out: Path, args: argparse.Namespace
) -> list[Outcome]:
    check_image_path(out)
    side, indices = args.size[0], np.array(list(tiles.values()))
    corners = dict(zip(tiles, ((indices - indices.min(axis=0)) * side).tolist(), strict=True))
    width, height = ((np.ptp(indices, axis=0) + 1) * side).tolist()
    with naming("the joined picture, whose tiles are each of --size"):
        check_size(width, height)
    with TemporaryDirectory() as folder:
        outcomes = run_batch(job, plan(tiles, Path(folder), lambda _: ".png"))
        pixels = np.zeros((height, width, 4 if args.transparent else 3), np.uint8)
        if args.background:
            pixels[:] = np.rint(np.multiply(args.background, 255))
        drawn = [outcome.task for outcome in outcomes if not outcome.error]
        for task in drawn:
            x, y = corners[task.source]
            with Image.open(task.target) as picture:
                pixels[y : y + side, x : x + side] = picture
    if drawn:
        write_image(out, pixels)
    return outcomes
