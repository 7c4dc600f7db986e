"""A layer of water, with what a reflecting surface needs to take its place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import renderer as gx
from renderer.scene.layer import LIQUID, Phase

# The liquids of terrain and buildings ripple as this water does. Its period is four flipbook loops.
_RIPPLES = gx.Water(ripples=0.025, ripple_size=10.0, period=5.0)


class Level(NamedTuple):
    """A height at which water lies, and roughly how much of the picture that water fills."""

    prominence: float
    height: float


@dataclass(frozen=True, kw_only=True)
class LiquidLayer(gx.Layer):
    """Draws of old water. At details 1 and 2 they are given the materials of a reflecting surface."""

    phase: Phase | None = "liquid"
    source: object = LIQUID
    from_below: bool
    main_level: Callable[[], Level]
    ripples: gx.Water = _RIPPLES
