"""The options and commands that are particular to M2 models."""

import argparse
from pathlib import Path

MAGICS = (b"MD20", b"MD21")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models").add_argument
    add("--animation", metavar="NAME", help="a name such as Run, or a sequence's number (default: Stand)")
    add(
        "--data",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a game tree to find textures in",
    )
    add(
        "--texture", action="append", default=[], metavar="TYPE=FILE", help="a texture that the game supplies"
    )


def is_model(head: bytes) -> bool:
    return head.startswith(MAGICS)
