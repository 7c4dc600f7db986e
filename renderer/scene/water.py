"""A flat body of water."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from renderer import validate
from renderer.errors import GxError
from renderer.gx.liquid import WaterDetail
from renderer.scene.texture import Texture
from renderer.validate import Converted, default

Grid = tuple[tuple[float, ...], ...]
MAX_FLIPBOOK_FRAMES = 256


@dataclass(frozen=True)
class Water:
    """A level surface at z = `height`, over the rectangle `bounds`: least x and y, then greatest x and y."""

    height: float = 0.0
    bounds: Sequence[float] = (-50.0, -50.0, 50.0, 50.0)
    detail: Converted[int | str, WaterDetail] = default(WaterDetail.DynamicReflection)
    _: KW_ONLY
    shallow: Sequence[float] = (0.16, 0.5, 0.48, 0.15)  # the ramp's colour and alpha at the shore
    deep: Sequence[float] = (0.03, 0.16, 0.26, 0.85)  # and from `deep_at` down
    deep_at: float = 3.0
    ripples: float = 0.02  # the surface's typical slope; 0 is still water
    ripple_size: float = 8.0  # of one tile of the pattern
    period: float = 6.0  # seconds after which the surface repeats
    # Old water alone reads these two. The depths are its vertices': rows of rising y, across `bounds`.
    # With none, the water is deep everywhere.
    depths: Converted[ArrayLike | None, Grid | None] = field(default=default(None), repr=False)
    flipbook: Sequence[Texture] = field(default=(), repr=False)  # none: frames made from the ripples

    def __post_init__(self) -> None:
        validate.set_fields(
            self,
            height=validate.number("height", self.height),
            bounds=validate.numbers("bounds", self.bounds, 4),
            detail=WaterDetail.of(self.detail),
            shallow=_color("shallow", self.shallow),
            deep=_color("deep", self.deep),
            ripples=validate.number("ripples", self.ripples, 0, 1),
            depths=None if self.depths is None else _grid(self.depths),
            flipbook=validate.instances("flipbook frames", self.flipbook, Texture, MAX_FLIPBOOK_FRAMES),
        )
        for name in ("deep_at", "ripple_size", "period"):
            validate.set_fields(self, **{name: validate.positive(name, getattr(self, name))})
        west, south, east, north = self.bounds
        if west >= east or south >= north:
            raise validate.wrong("bounds", "least x and y, then greater x and y", self.bounds)

    def covers(self, point: validate.Floats) -> bool:
        """Whether the point is under the surface."""
        (x, y, z), (west, south, east, north) = validate.numbers("point", point, 3), self.bounds
        return z < self.height and west <= x <= east and south <= y <= north


def _color(name: str, given: Any) -> tuple[float, ...]:
    return tuple(
        validate.number(f"each number of {name}", value, 0, 1) for value in validate.rgba(name, given)
    )


def _grid(given: Any) -> Grid:
    values = validate.array("depths", given)
    if values.ndim != 2 or min(values.shape) < 2:
        raise GxError(f"depths must have shape (rows, columns), two or more of each, not {values.shape}")
    if not np.isfinite(values).all():
        raise GxError("depths must be finite; give dry land a depth of 0 or less")
    return tuple(map(tuple, values.astype(float).tolist()))
