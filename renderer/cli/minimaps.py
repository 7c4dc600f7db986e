"""`gxr render MAP.wdt --minimap`: a picture of each tile, all of them in one, or the game's own files."""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import renderer as gx
from renderer.cli import options, sources
from renderer.cli.batch import Outcome, run_batch
from renderer.cli.inputs import Input
from renderer.cli.report import report
from renderer.cli.tasks import plan
from renderer.cli.thumbnails import write_picture
from renderer.errors import collecting_warnings, naming, warn
from renderer.files import textures
from renderer.files.disk import refuse_an_input, replacing
from renderer.files.file import File
from renderer.files.folder import listing
from renderer.files.pictures import check_image_path, write_image
from renderer.files.search import Search
from renderer.formats import minimap_list
from renderer.formats.adt.grid import TileIndex
from renderer.formats.blp_writing import loadable_size, write_blp
from renderer.formats.picture import Picture
from renderer.formats.pixels import check_size
from renderer.game.terrain.terrain import minimap_size
from renderer.thumbnails import SIZE, picture_of

Tiles = dict[Input, TileIndex]  # each input's `relative` is the name of its picture

_maps: dict[Input, gx.Terrain] = {}  # a process keeps the map open, so that its tiles share their models


def render_map(source: Input, args: argparse.Namespace) -> int:
    """Write the pictures, and return the exit status."""
    if args.frames is not None:
        raise gx.GxError("--frames takes one tile, not the minimap of a map")
    args.size = minimap_size(args.size or SIZE)
    _maps.clear()
    terrain = _opened(source, args)
    if not terrain.tiles:
        raise gx.GxError("this map is one building, and has no tiles for --minimap", source)
    roots = {terrain.tiles[0]: terrain._files.lone} if terrain._files.lone else terrain._files.roots
    tiles = {
        Input(str(root), f"{terrain._files.stem_of(index)}.{args.format}", in_data=root.path is None): index
        for index, root in roots.items()
    }
    out = Path(args.output)
    if args.format == "blp":
        outcomes = _write_for_the_game(source, tiles, terrain.name, terrain._assets.search, args)
    elif options.names_a_file(args.output):
        refuse_an_input(out, terrain._assets.search.paths)
        outcomes = _write_joined(source, tiles, out, args)
    else:
        outcomes = _draw_tiles(source, tiles, out, args)
    for warning in (each for outcome in outcomes for each in outcome.result or ()):
        terrain._assets.summary.add(warning)
    terrain._assets.summary.tell()
    return report(outcomes, verbose=args.verbose)


def _draw_tiles(source: Input, tiles: Tiles, folder: Path, args: argparse.Namespace) -> list[Outcome]:
    tasks = plan(tiles, folder, lambda tile: Path(tile.relative).suffix, overwrite=args.overwrite)
    return run_batch(partial(_minimap, source, tiles, args), tasks)


def _minimap(
    source: Input, tiles: Tiles, args: argparse.Namespace, tile: Input, target: Path
) -> list[gx.GxWarning]:
    """Draw one tile. Its warnings are returned, so that the whole map gets one summary of them."""
    if source not in _maps:
        _maps[source] = _opened(source, args)
    terrain, warnings = _maps[source], list[gx.GxWarning]()
    with collecting_warnings(lambda warning: warnings.extend(warning.details or [warning])):
        scene = terrain.minimap(tiles[tile], size=args.size, hour=args.hour, doodads=bool(args.doodads))
        scene = sources.with_options(scene, args)
        if args.format == "blp":
            _write_tile(target, picture_of(scene, target, args.time or 0.0, args.transparent, args.samples))
        else:
            write_picture(scene, args, target)
    return warnings


def _opened(source: Input, args: argparse.Namespace) -> gx.Terrain:
    file = source.open(args.data)
    return gx.Terrain.open(file, data=args.data, doodads=bool(args.doodads), client=args.client)


def _write_for_the_game(
    source: Input, tiles: Tiles, map_name: str, search: Search, args: argparse.Namespace
) -> list[Outcome]:
    """Write BLP tiles into a patch's folder, and add them to the list by which the client finds them."""
    if args.transparent:
        raise gx.GxError("the game's minimaps are opaque; leave out --transparent")
    if (nearest := loadable_size(*args.size)) != args.size:
        raise gx.GxError(f"the client cannot load a tile of that --size; the nearest is {nearest[0]}")
    if Path(args.output).suffix.lower() in textures.SUFFIXES and not Path(args.output).is_dir():
        raise gx.GxError("--format blp writes many files; name the folder of a patch", args.output)
    if search.file.file_id and "/" not in search.file.name:
        raise gx.GxError("the game finds a minimap by its map's name; give a listfile as --data", search.file)
    if not map_name.isprintable():
        raise gx.GxError("a map of this name cannot be put in the list of minimaps", search.file)
    folder = _as_spelled(Path(args.output), minimap_list.FOLDER)
    list_path = _as_spelled(folder, minimap_list.FILE_NAME)
    # A patch's list replaces the client's whole list, so it must have all the lines of that one too.
    stored_name, listed = f"{minimap_list.FOLDER}/{minimap_list.FILE_NAME}", minimap_list.MinimapList()
    own = File.at(list_path) if list_path.is_file() else None
    found = search.data.find(stored_name), search.as_stored(stored_name), own
    for file in dict.fromkeys(filter(None, found)):
        file.parse(listed.read)
    names = {tile: _as_spelled(folder, tile.relative).name for tile in tiles}
    tiles = {tile._replace(relative=names[tile]): index for tile, index in tiles.items()}
    outcomes = _draw_tiles(source, tiles, folder, args)
    if written := {tiles[task.source]: task.target.name for task, error, *_ in outcomes if not error}:
        listed.add(map_name, written)
        with replacing(list_path) as output:
            output.write(listed.to_bytes())
        if listed.map_count() == 1:
            text = (
                "the client's own list is not found, and with this one alone its other maps have no minimap"
            )
            warn("missing-minimap-list", text, list_path, minimap_list.FILE_NAME)
    return outcomes


def _as_spelled(folder: Path, name: str) -> Path:
    """The path of a name in the letter case that the folder already has it in, so that there are not two."""
    for part in name.split("/"):
        folder /= next(iter(listing(str(folder)).get(part.lower(), ())), part)
    return folder


def _write_tile(target: Path, pixels: np.ndarray) -> None:
    """Opaque DXT1 with one level, as the game's own are."""
    opaque = np.pad(pixels, [(0, 0), (0, 0), (0, 1)], constant_values=255)
    with replacing(target) as file:
        file.write(write_blp(Picture.of(opaque), "dxt1", with_mips=False))


def _write_joined(source: Input, tiles: Tiles, out: Path, args: argparse.Namespace) -> list[Outcome]:
    check_image_path(out)
    side, indices = args.size[0], np.array(list(tiles.values()))
    corners = dict(zip(tiles, ((indices - indices.min(axis=0)) * side).tolist(), strict=True))
    width, height = ((np.ptp(indices, axis=0) + 1) * side).tolist()
    with naming("the joined picture, whose tiles are each of --size"):
        check_size(width, height)
    with TemporaryDirectory() as folder:
        outcomes = _draw_tiles(source, tiles, Path(folder), args)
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
