"""How a world tells `draw_scene` which of its layers are water."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import renderer as gx


class Level(NamedTuple):
    """A height at which water lies, and roughly how much of the picture that water fills."""

    prominence: float
    height: float


@dataclass(frozen=True, kw_only=True)
class LiquidLayer(gx.Layer):
    """Draws of old water, for which `draw_scene` puts a reflecting surface at details 1 and 2."""

    from_below: bool
    main_level: Callable[[], Level]
