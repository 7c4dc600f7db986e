"""`gxr info`: what is in a file, or with no file, what the GL device is."""

import argparse
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import renderer
from renderer.cli import options
from renderer.cli.kind_commands import commands_of
from renderer.cli.terminal import printable
from renderer.kinds import kind_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="told by content, not by name")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options.add_data(parser)
    add_salvage(parser)


def add_salvage(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--salvage", action="store_true", help="keep the whole records of a damaged cache")


def run(args: argparse.Namespace) -> int:
    if args.file is None:
        with renderer.Device.offscreen((1, 1)) as device:
            facts = device.info
    else:
        facts = {"file": str(args.file), **commands_of(kind_of(args.file)).describe(args.file, args)}
    print(json.dumps(facts, indent=2) if args.json else "\n".join(_lines(facts)))
    return 0


def _lines(facts: Mapping[str, object], indent: str = "") -> Iterator[str]:
    labels = [printable(name).replace("_", " ") + ":" for name in facts]
    width = max(map(len, labels), default=0)
    for label, value in zip(labels, facts.values(), strict=True):
        if isinstance(value, Mapping):
            yield indent + label
            yield from _lines(value, indent + "  ")
        else:
            yield f"{indent}{label:{width}} {_text(value)}".rstrip()


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else printable(value)
