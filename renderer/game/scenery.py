"""How terrain and buildings take part in a World's frames."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.scene.frame import Frame

if TYPE_CHECKING:
    from renderer.game.sky.daylight import Daylight

WHITE: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # the tint that changes nothing


class Placed:
    """What `World.add` gives for a building or terrain."""

    def _points(self) -> NDArray[np.floating[Any]]:
        """(n, 3) points in the world whose hull holds it, for framing a camera."""
        return np.empty((0, 3))

    def _reload(self, changed: set[Path]) -> bool:
        """Read again what was made from these files. False means that all of it must be opened again."""
        return False

    def _leave(self) -> None:
        """Take out all that it has put into the world."""


class Scenery(Placed):
    """A part of a world that has work to do in each frame. The methods are called in this order."""

    def _hide(self, kinds: frozenset[str]) -> None:
        """Take the new value of `World.hidden`. Only shared scenery is told, and only between frames."""

    def _locate(self, frame: Frame) -> None:
        """Load what the frame needs, and say in `frame.location` where the camera is."""

    def _fogs(self, frame: Frame, daylight: "Daylight", fogs: gx.FogInfo) -> gx.FogInfo:
        """The fog slots, changed where this scenery has fog of its own at the camera's place."""
        return fogs

    def _layers(self, frame: Frame) -> Sequence[gx.Layer]:
        """Its draws that are not in the world's table of instances, each with its phase."""
        return ()

    def _late_layers(self, frame: Frame) -> Sequence[gx.Layer]:
        """Likewise, those that must follow the instances of their phase, since their edges blend."""
        return ()
