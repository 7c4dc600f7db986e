"""Values that change through the day: the bands of a LightParams row, and the client's fixed curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

Color = tuple[float, float, float]
Band = Sequence[tuple[float, float]]  # (hour, value), in the file's order
ColorBand = Sequence[tuple[float, int]]  # (hour, 0xRRGGBB)

COLOR_BANDS = 18
FLOAT_BANDS = 6


class SkyModel(NamedTuple):
    """A row of LightSkybox.dbc, and how strongly it shows."""

    name: str
    flags: int = 0  # 0x1: its animation spans the day. 0x2: it is drawn over the ordinary sky.
    weight: float = 1.0

    @property
    def covers(self) -> bool:
        """Whether it hides the sky and the sky models that are drawn before it."""
        return self.weight > 0.99 and not self.flags & 0x2


@dataclass(frozen=True, eq=False)
class LightParams:
    """A row of LightParams.dbc with its bands: the light of one place in one weather, over a whole day."""

    colors: Sequence[ColorBand]
    floats: Sequence[Band]  # the first, the fog's end, is in yards
    highlight: float = 0.0
    glow: float = 0.5
    water_alphas: Sequence[float] = (0.5, 1.0, 0.75, 1.0)  # river shallow and deep, ocean shallow and deep
    sky_model: SkyModel | None = None


def value_at(band: Band, hour: float) -> float:
    """The band's value at an hour from 0 to 24. It is linear between keys, and wraps at midnight."""
    before, after, fraction = _enclosing_keys(band, hour)
    return before + (after - before) * fraction


def color_at(band: ColorBand, hour: float) -> Color:
    """Like `value_at`, for each channel. The result runs from 0 to 1."""
    before, after, fraction = _enclosing_keys(band, hour)
    red, green, blue = (
        ((int(before) >> shift & 0xFF) * (1 - fraction) + (int(after) >> shift & 0xFF) * fraction) / 255
        for shift in (16, 8, 0)
    )
    return red, green, blue


def _enclosing_keys(band: Band, hour: float) -> tuple[float, float, float]:
    """The values of the first two keys that enclose the hour, and the fraction of the way between them.

    Some bands of 1.12 are not in order of time. The client does not sort them, so neither do we.
    """
    for (start, before), (end, after) in zip(band, [*band[1:], *band[:1]], strict=True):
        span, passed = (end - start) % 24, (hour - start) % 24
        if span and passed <= span:
            return before, after, passed / span
    return (band[0][1], band[0][1], 0.0) if band else (0, 0, 0.0)
