"""What the subcommands ask of each kind of file, and which options belong to which kind."""

from __future__ import annotations

import argparse
import importlib
from functools import cache
from pathlib import Path
from typing import Any, Protocol, cast

import renderer as gx
from renderer.files.file import File
from renderer.kinds import Kind


class KindCommands(Protocol):
    """The module that a row of `KINDS` names. It has the functions that its row calls for.

    Every run of `render` and `view` imports the modules of all drawable kinds for their options, so each
    imports its readers inside its functions. `args.data` is a `Files`.
    """

    def describe(self, source: File, args: argparse.Namespace) -> dict[str, object]:
        """For a kind that cannot be drawn: the facts for `gxr info`."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        """For a drawable kind: its own options."""

    def open_scene(self, source: File, args: argparse.Namespace) -> gx.Scene:
        """For a drawable kind. It applies its own options, and `size`, `angle`, `client` and `hour`.

        Those are None where the user gave none. The other shared options are applied to the result.
        """

    def convert(self, source: File, target: Path, args: argparse.Namespace) -> None:
        """For a kind with `converts_to`: write it in the format that the target's suffix names."""


def commands_of(kind: Kind) -> KindCommands:
    """The kind's module."""
    return cast(KindCommands, importlib.import_module(f"renderer.cli.{kind.command}"))


@cache
def own_options(kind: Kind) -> dict[str, Any]:
    """The options that a drawable kind adds, with their defaults."""
    parser = argparse.ArgumentParser()
    commands_of(kind).add_arguments(parser)
    return vars(parser.parse_args([]))
