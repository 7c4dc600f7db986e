"""Turning an option's text into its value."""

import argparse
import math
import re

from PIL import ImageColor

from renderer.errors import naming
from renderer.formats.pixels import check_size


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})(?:[xX,]([0-9]{1,9}))?", text.strip())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is no size; write WIDTHxHEIGHT, such as 800x600")
    width, height = int(match[1]), int(match[2] or match[1])
    with naming("--size"):
        check_size(width, height)
    return width, height


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def angle(text: str) -> tuple[float, float]:
    try:
        azimuth, _, elevation = text.partition(",")
        return finite(azimuth), finite(elevation or "15")
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is no angle; write AZIMUTH,ELEVATION in degrees"
        ) from None


def color(text: str) -> tuple[float, ...]:
    try:
        return tuple(channel / 255 for channel in ImageColor.getrgb(text)[:3])
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no colour; write a name or #RRGGBB") from None
