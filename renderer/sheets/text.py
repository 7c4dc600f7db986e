"""Text as a texture, in the font that comes with Pillow."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import renderer as gx


@cache
def font(height: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(height)


@lru_cache(maxsize=256)
def _written(text: str, height: int, anchor: str) -> tuple[Image.Image, int, int]:
    """The text's coverage, and where that lies from the anchor. Most of an overlay's texts come again."""
    left, top, right, bottom = map(int, font(height).getbbox(text, anchor=anchor))
    coverage = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(coverage).text((-left, -top), text, fill=255, font=font(height), anchor=anchor)
    return coverage, left, top


class Lettering:
    """A transparent picture to write on, which becomes one white texture."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._coverage = Image.new("L", size)

    def write(
        self, text: str, x: float, y: float, height: int, *, anchor: str = "ms", ink: int = 255
    ) -> None:
        """`anchor` is Pillow's: by default (x, y) is the middle of the baseline."""
        coverage, left, top = _written(text, height, anchor)
        self._coverage.paste(ink, (round(x) + left, round(y) + top), coverage)

    def texture(self) -> gx.Texture:
        white = np.asarray(self._coverage).astype("<u4") << 24 | 0xFFFFFF
        return gx.Texture(gx.EGxTexFormat.Abgr8888, self._coverage.size, white)
