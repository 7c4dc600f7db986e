"""A texture that the game supplies: one file, or a character's body composed of several."""

from typing import NamedTuple

import numpy as np
from PIL import Image

import renderer as gx
from renderer.files.file import File

BODY, ITEM, HAIR, FUR = 1, 2, 6, 8  # texture types


class BodyArea(NamedTuple):
    """A part of the body's texture, in eighths of its side from the top left."""

    x: int
    y: int
    width: int
    height: int


UPPER_ARM, LOWER_ARM, HAND = BodyArea(0, 0, 4, 2), BodyArea(0, 2, 4, 2), BodyArea(0, 4, 4, 1)
UPPER_FACE, LOWER_FACE = BodyArea(0, 5, 4, 1), BodyArea(0, 6, 4, 2)
UPPER_TORSO, LOWER_TORSO = BodyArea(4, 0, 4, 2), BodyArea(4, 2, 4, 1)
UPPER_LEG, LOWER_LEG, FOOT = BodyArea(4, 3, 4, 2), BodyArea(4, 5, 4, 2), BodyArea(4, 7, 4, 1)


class Supply(NamedTuple):
    """The files that the tables, or a guess, give for one texture type."""

    file: File | None
    overlays: tuple[tuple[BodyArea, File], ...] = ()  # from the bottom up
    guessed: bool = False
    missing: tuple[str, ...] = ()  # the names that the tables give, and that were not found


def composed(base: gx.Texture, overlays: list[tuple[BodyArea, gx.Texture]], guessed: bool) -> gx.Texture:
    """The base, made opaque, with each overlay stretched to its region and blended by its alpha."""
    if guessed:  # later clients have another layout, so a guessed overlay is used only if its shape fits
        overlays = [
            (region, each)
            for region, each in overlays
            if base.width == base.height and each.width * region.height == each.height * region.width
        ]
    if not overlays:
        return base
    # The body takes the resolution of its sharpest overlay, up to the largest that any client composes.
    detailed = min(max(each.width * 8 // region.width for region, each in overlays), 2048)
    eighth = -(-max(base.width, detailed) // 8)
    body = _image(base, 8 * eighth, 8 * eighth, "RGB")
    for (x, y, width, height), texture in overlays:
        overlay = _image(texture, width * eighth, height * eighth, "RGBA")
        body.paste(overlay, (x * eighth, y * eighth), overlay)
    return gx.Texture.from_array(np.asarray(body))


def _image(texture: gx.Texture, width: int, height: int, mode: str) -> Image.Image:
    return (
        Image.fromarray(texture.to_array()).convert(mode).resize((width, height), Image.Resampling.BILINEAR)
    )
