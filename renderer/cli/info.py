"""`gxr info`: what is in a file, or with no file, what the GL device is."""

import argparse
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import renderer
from renderer.cli import caches
from renderer.cli.terminal import printable
from renderer.errors import GxError, naming
from renderer.files import read_file
from renderer.formats.blp import is_blp, read_blp, read_header
from renderer.formats.images import read_image
from renderer.formats.picture import Picture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="told by content, not by name")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_salvage(parser)


def add_salvage(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--salvage", action="store_true", help="keep the whole records of a damaged cache")


def run(args: argparse.Namespace) -> int:
    if args.file is None:
        with renderer.Device.offscreen((1, 1)) as device:
            facts = device.info
    else:
        facts = {"file": str(args.file), **describe(args.file, salvage=args.salvage)}
    print(json.dumps(facts, indent=2) if args.json else "\n".join(_lines(facts)))
    return 0


def read_head(path: Path) -> bytes:
    """Enough of a file to tell its kind."""
    with naming(path):
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            raise GxError("this is a folder or a device, not a file")
        with path.open("rb") as file:
            return file.read(64)


def describe(path: Path, *, salvage: bool = False) -> dict[str, object]:
    head = read_head(path)
    readers = [
        (is_blp, _describe_blp),
        (caches.is_cache, lambda path: caches.describe(path, salvage=salvage)),
    ]
    return next((reader for accepts, reader in readers if accepts(head)), _describe_image)(path)


def _describe_blp(path: Path) -> dict[str, object]:
    with naming(path):
        data = read_file(path)
        header, picture = read_header(data), read_blp(data)
    stored = {
        "format": f"BLP{header.version}",
        "encoding": header.encoding,
        "alpha_depth": header.alpha_depth,
    }
    return stored | _picture_facts(picture)


def _describe_image(path: Path) -> dict[str, object]:
    with naming(path):
        kind, picture = read_image(read_file(path))
    return {"format": kind} | _picture_facts(picture)


def _picture_facts(picture: Picture) -> dict[str, object]:
    return {
        "pixel_format": picture.format.name,
        "width": picture.width,
        "height": picture.height,
        "levels": len(picture.levels),
    }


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
