"""`gxr info`: what is in a file, or with no file, what the GL device is."""

import argparse
import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import renderer
from renderer.cli import caches, models
from renderer.cli.terminal import printable
from renderer.errors import GxError, naming
from renderer.files.disk import read_file
from renderer.formats.blp import is_blp, read_blp, read_header
from renderer.formats.images import open_image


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


def kind_of(path: Path) -> str:
    """By content. Where that tells nothing, by name, so that the reader that was meant says why."""
    with naming(path):
        head = read_file(path, 4)
    tests = {".blp": is_blp, ".wdb": caches.is_cache, models.SUFFIX: models.is_model}
    if kind := next((kind for kind, accepts in tests.items() if accepts(head)), None):
        return kind
    suffix = path.suffix.lower()
    return suffix if suffix in (".wdb", models.SUFFIX) and not _is_image(path) else ""


def _is_image(path: Path) -> bool:
    try:
        _describe_image(path)
    except GxError:
        return False
    return True


def describe(path: Path, *, salvage: bool = False) -> dict[str, object]:
    readers: dict[str, Callable[[Path], dict[str, object]]] = {
        ".blp": _describe_blp,
        ".wdb": partial(caches.describe, salvage=salvage),
        models.SUFFIX: models.describe,
    }
    return readers.get(kind_of(path), _describe_image)(path)


def _describe_blp(path: Path) -> dict[str, object]:
    with naming(path):
        data = read_file(path)
        header, picture = read_header(data), read_blp(data)
    return {
        "format": f"BLP{header.version}",
        "encoding": header.encoding,
        "alpha_depth": header.alpha_depth,
        "pixel_format": picture.format.name,
        "width": picture.width,
        "height": picture.height,
        "levels": len(picture.levels),
    }


def _describe_image(path: Path) -> dict[str, object]:
    with naming(path):
        data = read_file(path)
        with open_image(data) as image:
            return {"format": image.format, "mode": image.mode, "width": image.width, "height": image.height}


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
