"""`gxr info`: what is in a file, a folder or an archive, or with none, what the GL device is."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Mapping

import renderer
from renderer.cli import inputs, options
from renderer.cli.kind_commands import commands_of
from renderer.cli.terminal import complain, printable
from renderer.errors import GxError
from renderer.files.file import File, suffix_of
from renderer.kinds import DRAWABLE, kind_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a file, a folder or an archive; on disk, else in the data"
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=about)
    parser.add_argument("--list", action="store_true", help="print the names in a folder or an archive")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options.add_data(parser)
    options.add_map_id(parser.add_argument)
    options.add_salvage(parser)


def run(args: argparse.Namespace) -> int:
    if args.map is not None:
        if args.source is not None:
            raise GxError("--map takes the place of a source; give one or the other")
        from renderer.cli.maps import source_of

        args.source = source_of(args.map, args.data)
    if args.source is None:
        if args.list or args.data:
            raise GxError("name a file, a folder or an archive; / stands for all of the data")
        with renderer.Device.offscreen((1, 1)) as device:
            facts = device.info
    elif source := inputs.one_file(args.source, args.data):
        file = source.open(args.data)
        if args.list:
            raise GxError(f"--list is for a folder or an archive, and {source} is not one")
        facts = _describe(file, args)
    else:
        return _describe_many(args)
    print(json.dumps(facts, indent=2) if args.json else "\n".join(_lines(facts)))
    return 0


def _describe(file: File, args: argparse.Namespace) -> dict[str, object]:
    if (kind := kind_of(file)) in DRAWABLE:
        return renderer.describe(file, data=args.data)
    return {"file": str(file), **commands_of(kind).describe(file, args)}


def _describe_many(args: argparse.Namespace) -> int:
    found = inputs.under(args.source, args.data, lambda _: True)
    names = [each.name for each in found if not each.refusal]
    suffixes = Counter(suffix_of(name) or "none" for name in names)
    facts = {"source": args.source, "files": len(names), "suffixes": dict(suffixes.most_common())}
    if args.json:
        print(json.dumps(facts | ({"names": names} if args.list else {}), indent=2))
    else:
        for line in map(printable, names) if args.list else _lines(facts):
            print(line)
    for each in found:
        if each.refusal:
            complain("error", f"{each}: {each.refusal}")
    return int(len(names) < len(found))


def _lines(facts: Mapping[str, object], indent: str = "") -> Iterator[str]:
    labels = [printable(name).replace("_", " ") + ":" for name in facts]
    width = max(map(len, labels), default=0)
    for label, value in zip(labels, facts.values(), strict=True):
        if isinstance(value, Mapping):
            yield indent + label
            yield from _lines(value, indent + "  ")
        elif isinstance(value, list) and value and isinstance(value[0], Mapping):
            yield indent + label
            yield from _table(value, indent + "  ")
        else:
            yield f"{indent}{label:{width}} {_text(value)}".rstrip()


def _table(rows: list[Mapping[str, object]], indent: str) -> Iterator[str]:
    """Records with the same fields, one a line. A field that is empty in all of them is left out."""
    names = [name for name in rows[0] if any(row[name] not in (None, "", []) for row in rows)]
    columns = [[name.replace("_", " "), *(_text(row[name]) for row in rows)] for name in names]
    widths = [max(map(len, column)) for column in columns]
    for cells in zip(*columns, strict=True):
        yield (indent + "  ".join(map(str.ljust, cells, widths))).rstrip()


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else printable(value)
