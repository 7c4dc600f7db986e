"""The options that several subcommands share, and the types that turn an option's text into its value."""

import argparse
import math
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import renderer as gx
from renderer.errors import naming
from renderer.formats.pixels import check_size


def add_data(parser: argparse.ArgumentParser, *, prefer_png: bool = False) -> None:
    """Add --data. The command opens `args.places` once, as `args.data`."""
    about = "a game folder, an MPQ archive, an installed client, a listfile or a list of keys; repeatable"
    add = parser.add_argument_group("game data, for every source").add_argument
    add("--data", dest="places", action="append", default=[], metavar="PLACE", help=about)
    add("--product", metavar="NAME", help="which game of a CASC install, such as wow_classic")
    add("--locale", metavar="NAME", help="which language of a CASC install, such as deDE")
    if prefer_png:
        add("--prefer-png", action="store_true", help="draw NAME.png for NAME.blp, as if it were compressed")


def add_output(parser: argparse.ArgumentParser, about: str) -> None:
    """Add -o, and the options of a batch."""
    add = parser.add_argument
    add("-o", "--output", type=output, required=True, metavar="OUT", help=about)
    add("--overwrite", action="store_true", help="replace files in the output folder that gxr did not write")
    add("--verbose", action="store_true", help="print every file's messages in place of totals")


def add_salvage(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--salvage", action="store_true", help="keep the whole records of a damaged cache")


def add_map_id(add: Callable[..., object]) -> None:
    add("--map", type=int, metavar="ID", help="a map by its id in Map.dbc, in place of a source")


def add_client(add: Callable[..., object], default: str) -> None:
    """Add --client, which is None unless it is given. `default` says in the help what holds then."""
    about = f"vanilla, tbc, wrath, cataclysm or legion (default: {default})"
    add("--client", type=lambda name: gx.Client.of(name), metavar="NAME", help=about)


def first_given(args: argparse.Namespace, names: Iterable[str]) -> str | None:
    """The first of these options that is on the command line, spelled as it is there."""
    return next((f"--{name.replace('_', '-')}" for name in names if name in args.given), None)


def changed(args: argparse.Namespace, **values: Any) -> argparse.Namespace:
    """A copy of the options, with other values for some."""
    return argparse.Namespace(**vars(args) | values)


def output(text: str) -> str:
    if text in ("-", ""):
        raise argparse.ArgumentTypeError("name a file or a folder; nothing is written to standard output")
    return text


def names_a_file(output: str) -> bool:
    """Whether -o means one file: it has a suffix and no closing slash, and is no folder."""
    return bool(os.path.splitext(output)[1]) and not os.path.isdir(output)


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})(?:[xX,]([0-9]{1,9}))?", text.strip())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size; write WIDTHxHEIGHT, such as 800x600")
    width, height = int(match[1]), int(match[2] or match[1])
    with naming("--size"):
        check_size(width, height)
    return width, height


def finite(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    raise argparse.ArgumentTypeError(f"{text!r} is not a finite number")


def positive(text: str) -> float:
    return number_from(math.ulp(0), math.inf, "above 0")(text)


def number_from(low: float, high: float, wording: str = "") -> Callable[[str], float]:
    """The type of an option that takes a finite number in this range."""

    def number(text: str) -> float:
        if not low <= (value := finite(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not {wording or f'from {low:g} to {high:g}'}")
        return value

    return number


def angle(text: str) -> tuple[float, float]:
    try:
        azimuth, _, elevation = text.partition(",")
        return finite(azimuth), finite(elevation or "15")
    except argparse.ArgumentTypeError:
        raise argparse.ArgumentTypeError(f"{text!r} is not AZIMUTH,ELEVATION in degrees") from None


def point(text: str) -> tuple[float, ...]:
    try:
        x, y, z = map(finite, text.split(","))
    except (ValueError, argparse.ArgumentTypeError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a point; write X,Y,Z, such as 10,-2.5,3") from None
    return x, y, z


def hour(text: str) -> float:
    try:
        hours, _, minutes = text.partition(":")
        value = finite(hours) + finite(minutes or "0") / 60
    except argparse.ArgumentTypeError:
        value = math.nan
    if not 0 <= value <= 24:
        raise argparse.ArgumentTypeError(f"{text!r} is not an hour from 0 to 24, such as 18.5 or 18:30")
    return value


def color(text: str) -> tuple[float, ...]:
    from PIL import ImageColor

    try:
        return tuple(channel / 255 for channel in ImageColor.getrgb(text)[:3])
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a colour; write a name or #RRGGBB") from None
