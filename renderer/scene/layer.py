"""Draws with their own light, fog and scissor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import EllipsisType
from typing import Any, Literal, get_args

from numpy.typing import ArrayLike

from renderer import validate
from renderer.scene.constants import NO_CONSTANTS
from renderer.scene.draw_list import DrawList
from renderer.scene.fog import Fog
from renderer.scene.light import Light

Phase = Literal["opaque", "liquid", "blended"]
PHASES: tuple[Phase, ...] = get_args(Phase)  # in the order of drawing
GROUND, LIQUID = "ground", "liquid"


@dataclass(frozen=True)
class Layer:
    """A part of a scene, such as a room seen through a door. `...` keeps the scene's lights or fog."""

    draws: DrawList
    _: KW_ONLY
    lights: Sequence[Light] | EllipsisType | None = ...
    fog: Fog | EllipsisType | None = ...
    scissor: Sequence[float] | None = None  # x, y, width, height, in fractions from the top left
    constants: Mapping[str, Any] = NO_CONSTANTS  # they take the place of shaders' constants of those names
    # When it is drawn in relation to water. With None, each draw's material decides.
    phase: Phase | None = None
    # A number for each draw, or one for all, that tells it from other copies of its mesh in every frame.
    ids: ArrayLike = field(default=0, compare=False)
    # What a pick takes its draws for: GROUND, LIQUID, or the table of instances whose ids they have.
    source: object = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        validate.instance("a layer's draws", self.draws, DrawList)
        if self.phase is not None and self.phase not in PHASES:
            raise validate.wrong("a layer's phase", f"one of {', '.join(PHASES)}, or None", self.phase)
