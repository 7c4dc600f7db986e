"""The light and fog round a building that is shown alone."""

from dataclasses import replace
from typing import Self

from pyglm import glm

import renderer as gx
from renderer.arrays import Array
from renderer.game.building.loading import Wmo
from renderer.game.scenery import Scenery
from renderer.game.sky.day_night import DayNight
from renderer.game.sky.daylight import Daylight
from renderer.scene.frame import Frame

# The fog recedes by this many times the camera's distance, which keeps the building's far side clear of it.
_PUSH = 3.0


class Surroundings(Scenery):
    """The default light of the building's data, with a fog that recedes as the camera moves away."""

    def __init__(self, wmo: Wmo) -> None:
        self._day_night = DayNight(wmo.search)
        self._low, self._high = (glm.dvec3(*corner) for corner in wmo.box_of().tolist())

    def _place_in(self, world: "gx.World", transform: Array, /) -> Self:
        return self

    def _locate(self, frame: Frame) -> None:
        frame.location.day_night = self._day_night

    def _fogs(self, frame: Frame, daylight: Daylight, fogs: gx.FogInfo) -> gx.FogInfo:
        """A camera that shows a whole city is beyond the client's fog, so the fog is pushed back."""
        eye, fog = glm.dvec3(*frame.camera.eye), fogs.exterior
        if fog and (push := _PUSH * glm.distance(eye, glm.clamp(eye, self._low, self._high))) > 0:
            fog = replace(fog, start=fog.start + push, end=fog.end + push)
            return fogs._replace(exterior=fog, interior=fog)
        return fogs
