"""Text as a texture, in the font that comes with Pillow."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import renderer as gx


@cache
def font(height: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(height)


class Lettering:
    """A transparent picture to write on, which becomes one white texture."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._coverage = Image.new("L", size)
        self._pen = ImageDraw.Draw(self._coverage)

    def write(
        self, text: str, x: float, y: float, height: int, *, anchor: str = "ms", ink: int = 255
    ) -> None:
        """`anchor` is Pillow's: by default (x, y) is the middle of the baseline."""
        self._pen.text((round(x), round(y)), text, fill=ink, font=font(height), anchor=anchor)

    def texture(self) -> gx.Texture:
        white = np.asarray(self._coverage).astype("<u4") << 24 | 0xFFFFFF
        return gx.Texture(gx.EGxTexFormat.Abgr8888, self._coverage.size, white)
