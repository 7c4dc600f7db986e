"""Fixed-function lights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from renderer import validate
from renderer.errors import GxError


@dataclass(frozen=True, kw_only=True)
class Light:
    """Directional with `direction` (the way that it shines), or a point with `position`; in world space."""

    direction: Sequence[float] | None = None
    position: Sequence[float] | None = None
    ambient: Sequence[float] = (0.0, 0.0, 0.0)
    diffuse: Sequence[float] = (1.0, 1.0, 1.0)
    specular: Sequence[float] = (0.0, 0.0, 0.0)
    attenuation: Sequence[float] = (1.0, 0.0, 0.0)  # constant, linear, quadratic; of a point light

    def __post_init__(self) -> None:
        if (self.direction is None) == (self.position is None):
            raise GxError("a light takes either a direction or a position")
        for name in ("direction" if self.position is None else "position", "attenuation"):
            validate.set_fields(self, **{name: validate.numbers(name, getattr(self, name), 3)})
        for name in ("ambient", "diffuse", "specular"):
            validate.set_fields(self, **{name: validate.rgba(name, getattr(self, name))[:3]})
        if self.direction is not None and not math.hypot(*self.direction):
            raise GxError("a light's direction must not be (0, 0, 0)")
        if min(self.attenuation) < 0 or not any(self.attenuation):
            raise validate.wrong("attenuation", "three numbers of at least 0, one above it", self.attenuation)
