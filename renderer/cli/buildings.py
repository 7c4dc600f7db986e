"""What the subcommands do with a WMO building. The building code is loaded on first use."""

from __future__ import annotations

import argparse
from pathlib import Path

import renderer as gx
from renderer.files.file import File


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that only a building takes."""
    add = parser.add_argument_group("buildings (.wmo)").add_argument
    add("--group", type=int, metavar="N", help="look at one group, from inside if it is a room")
    add("--doodad-set", metavar="SET", help="a set of furnishings to show beside set 0, by number or name")


def open_scene(source: File, args: argparse.Namespace) -> gx.Scene:
    """The building's scene, as the options ask for it."""
    return gx.Building.open(source, data=args.data, client=args.client).scene(
        group=args.group,
        doodad_set=args.doodad_set or 0,
        hour=args.hour,
        size=args.size,
        angle=args.angle,
        turntable=args.turntable,
    )


def convert(source: File, target: Path, args: argparse.Namespace) -> None:
    """Write the building as glTF."""
    building = gx.Building.open(source, data=args.data, client=args.client)
    gx.write_gltf(building, target, doodad_set=args.doodad_set or 0)
