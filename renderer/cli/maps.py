"""The options and commands that are particular to maps and tiles. Their code is loaded on first use."""

import argparse
import math
from collections.abc import Sequence

import renderer as gx
from renderer.errors import warn
from renderer.files.file import File
from renderer.files.search import Search


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a tile from straight above; for a map, each tile into a folder, or all joined into one picture"
    add = parser.add_argument_group("maps").add_argument
    add("--minimap", action="store_true", help=about)
    add(
        "--doodads",
        action=argparse.BooleanOptionalAction,
        help="draw them or not (default: not on a minimap)",
    )


def check_options(args: argparse.Namespace) -> None:
    if args.minimap and (args.angle or args.eye or args.target or getattr(args, "turntable", False)):
        raise gx.GxError(
            "--minimap has a camera of its own; leave out --angle, --eye, --target and --turntable"
        )


def open_scene(source: File, args: argparse.Namespace) -> gx.Scene:
    check_options(args)
    terrain = gx.Terrain.open(
        source,
        data=args.data,
        doodads=not args.minimap if args.doodads is None else args.doodads,
        client=args.client,
    )
    if args.minimap:
        return terrain.minimap(size=args.size, hour=args.hour, doodads=bool(args.doodads))
    if args.eye and args.target:
        _warn_if_far_away(terrain, source, [args.eye, args.target])
    return terrain.scene(hour=args.hour, size=args.size, angle=args.angle)


def _warn_if_far_away(terrain: "gx.Terrain", source: File, points: list[Sequence[float]]) -> None:
    """It is easy to count from the tile's own corner, and the picture is then nothing but sky."""
    from renderer.formats.adt.grid import TILE, tile_corner

    middles = [(x - TILE / 2, y - TILE / 2) for x, y in map(tile_corner, terrain.tiles)]
    if middles and all(math.dist(point[:2], middle) > 2 * TILE for point in points for middle in middles):
        x, y = min(middles, key=lambda middle: math.dist(points[0][:2], middle))
        warn(
            "camera-far-away",
            "--eye and --target are places in the world, and far from all of its ground; "
            f"the middle of the nearest tile is at {x:.0f},{y:.0f}",
            source,
        )


def describe(source: File, args: argparse.Namespace) -> dict[str, object]:
    from renderer.game.terrain.describe import describe

    return describe(Search.of(source, args.data))
