"""What every texture reader returns."""

from typing import NamedTuple

import numpy as np

from renderer.formats.pixels import decode
from renderer.gx.texture import EGxTexFormat


class Picture(NamedTuple):
    """A mip chain in one of the client's formats.

    Level n is exactly `format.byte_size(max(1, width >> n), max(1, height >> n))` bytes, top row first.
    """

    format: EGxTexFormat
    width: int
    height: int
    levels: tuple[bytes, ...]
    opaque: bool = False  # alpha reads as 1 whatever the bytes say: DXT1 with alpha depth 0

    @classmethod
    def of(cls, pixels: np.ndarray) -> "Picture":
        """The picture of one level that a (height, width, 4) uint8 array is."""
        return cls(EGxTexFormat.Abgr8888, pixels.shape[1], pixels.shape[0], (pixels.tobytes(),))

    def pixels(self, level: int = 0) -> np.ndarray:
        """One level as a (height, width, 4) RGBA array."""
        size = max(1, self.width >> level), max(1, self.height >> level)
        return decode(self.format, *size, self.levels[level], opaque=self.opaque)
