"""The options and commands that are particular to maps and tiles. Their code is loaded on first use."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from typing import Any

import renderer as gx
from renderer.cli import options
from renderer.errors import warn
from renderer.files.file import File
from renderer.limits import MAX_CLUTTER_DISTANCE, MAX_VIEW_DISTANCE
from renderer.scene_options import DISTANCES

# The options that choose a camera, and those that would do nothing beside each.
_EXCLUDES = {
    "minimap": ("angle", "eye", "target", "turntable", "gps", "fov", *DISTANCES),
    "gps": ("angle", "eye", "target"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("maps (.wdt) and tiles (.adt)").add_argument
    options.add_map_id(add)
    about = "stand where a player does: X,Y,Z,FACING, or the text that a server's .gps prints"
    add("--gps", type=_gps, metavar="PLACE", help=about)
    about = "a tile from straight above; for a map, each tile into a folder, or all joined into one picture"
    add("--minimap", action="store_true", help=about)
    add(
        "--doodads",
        action=argparse.BooleanOptionalAction,
        help="draw them or not (default: not on a minimap)",
    )
    about = "how far a map is drawn in full detail (default: 777)"
    add("--view-distance", type=options.number_from(1, MAX_VIEW_DISTANCE), metavar="YARDS", help=about)
    about = "how far grass and pebbles are drawn (default: 70); 0 leaves them out"
    add("--clutter-distance", type=options.number_from(0, MAX_CLUTTER_DISTANCE), metavar="YARDS", help=about)
    about = "multiplies the distances at which doodads fade out; with inf, none fade"
    add("--doodad-distance", type=_doodad_distance, metavar="FACTOR", help=about)


def _gps(text: str) -> gx.Gps:
    try:
        return gx.Gps.parse(text)
    except gx.GxError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _doodad_distance(text: str) -> float:
    return math.inf if text.lower() in ("inf", "off") else options.positive(text)


def default_source(args: argparse.Namespace) -> str | None:
    return None if (map_id := _map_id(args)) is None else source_of(map_id, args.data)


def source_of(map_id: int, data: gx.Files) -> str:
    """The name or the file id of a map's file."""
    from renderer.game.terrain.map_files import wdt_of

    file = wdt_of(map_id, data)
    return str(file.file_id or file.name)


def _map_id(args: argparse.Namespace) -> int | None:
    in_text = args.gps.map_id if args.gps else None
    if in_text is not None and args.map not in (None, in_text):
        raise gx.GxError(f"--map is {args.map}, but --gps is on map {in_text}")
    return in_text if args.map is None else int(args.map)


def check_options(args: argparse.Namespace) -> None:
    """Refuse options that contradict each other."""
    for option, others in _EXCLUDES.items():
        if option in args.given and (other := options.first_given(args, others)):
            raise gx.GxError(f"--{option} has a camera of its own; leave out {other}")
    if args.doodads is False and (args.doodad_distance or args.clutter_distance):
        raise gx.GxError("--no-doodads leaves out doodads and clutter, so they take no distance")


def open_scene(source: File, args: argparse.Namespace) -> gx.Scene:
    terrain = gx.Terrain.open(
        source,
        data=args.data,
        doodads=not args.minimap if args.doodads is None else args.doodads,
        client=args.client,
    )
    if (wanted := _map_id(args)) is not None and terrain.map_id not in (None, wanted):
        raise gx.GxError(f"this is map {terrain.map_id}, not map {wanted}", source)
    if args.minimap:
        return terrain.minimap(size=args.size, hour=args.hour, doodads=bool(args.doodads))
    fields: Any = {name: value for name in DISTANCES if (value := getattr(args, name)) is not None}
    camera = args.gps.camera() if args.gps else None
    if camera or (args.eye and args.target):
        _warn_if_far_away(terrain, source, [camera.eye] if camera else [args.eye, args.target])
    if args.eye:  # only the default view shows every doodad
        fields.setdefault("doodad_distance", 1.0)
    return terrain.scene(camera, hour=args.hour, size=args.size, angle=args.angle, **fields)


def _warn_if_far_away(terrain: gx.Terrain, source: File, points: list[Sequence[float]]) -> None:
    """Users often count from the tile's own corner, and then get a picture of nothing but sky."""
    from renderer.formats.adt.grid import TILE, tile_corner

    middles = [(x - TILE / 2, y - TILE / 2) for x, y in map(tile_corner, terrain.tiles)]
    if middles and all(math.dist(point[:2], middle) > 2 * TILE for point in points for middle in middles):
        x, y = min(middles, key=lambda middle: math.dist(points[0][:2], middle))
        warn(
            "camera-far-away",
            "the camera's place counts from the middle of the world, and is far from all of this ground; "
            f"the middle of the nearest tile is at {x:.0f},{y:.0f}",
            source,
        )
