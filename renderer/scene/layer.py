"""Draws with their own light, fog and scissor."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import EllipsisType
from typing import Any

from numpy.typing import ArrayLike

from renderer import validate
from renderer.scene.constants import NO_CONSTANTS
from renderer.scene.draw_list import DrawList
from renderer.scene.fog import Fog
from renderer.scene.light import Light


@dataclass(frozen=True)
class Layer:
    """A part of a scene, such as a room seen through a door. `...` keeps the scene's lights or fog."""

    draws: DrawList
    _: KW_ONLY
    lights: Sequence[Light] | EllipsisType | None = ...
    fog: Fog | EllipsisType | None = ...
    scissor: Sequence[float] | None = None  # x, y, width, height, in fractions from the top left
    constants: Mapping[str, Any] = NO_CONSTANTS  # they take the place of shaders' constants of those names
    # A number for each draw, or one for all, that tells it from other copies of its mesh in every frame.
    ids: ArrayLike = field(default=0, compare=False)

    def __post_init__(self) -> None:
        validate.instance("a layer's draws", self.draws, DrawList)
