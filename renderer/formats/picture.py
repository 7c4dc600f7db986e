"""What every texture reader returns."""

from typing import NamedTuple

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
