"""A world's frames under the sky: where the light comes from, and the order of all that is drawn."""

import math
from collections.abc import Collection, Sequence
from copy import copy

import renderer as gx
from renderer.game.scenery import Frame
from renderer.game.sky.daylight import PLAYER_HEIGHT, Daylight
from renderer.game.sky.sky import Sky
from renderer.game.sky.sky_draws import Outlook

_LAKE = 1  # the LiquidType that a Water counts as


class Outdoors(Sky):
    """The sky of a world, whose scenery says where the camera is and which light and fog hold there."""

    def __init__(self, world: "gx.World") -> None:
        super().__init__()
        self.world = world
        self._frame: Frame | None = None

    def applied_to(
        self, scene: gx.Scene, hour: float | None, effect: str | None, keep: Collection[str]
    ) -> gx.Scene:
        """The scene outdoors, but for the fields named in `keep`."""
        sky = self._changed(hour, effect)
        return sky._supplying(scene, keep, draws=sky.layers)

    def frame(self, time: float, camera: gx.Camera) -> Frame:
        """Where the camera is, and the light there. It is worked out once for all the fields of a picture."""
        if camera.mirror_of:
            mirrored = copy(self.frame(time, camera.mirror_of))
            mirrored.camera = camera
            return mirrored
        frame = self._frame
        if frame and frame.camera is camera and (frame.time, frame.hour) == (time, self.hour):
            return frame
        frame = self._frame = Frame(time, camera, self.hour)
        for scenery in self.world.each_scenery():
            scenery.locate(frame)
        if not frame.liquid_type and self._is_under_water(camera):
            frame.liquid_type = _LAKE
        frame.daylight = self._light_of(frame)
        frame.fogs = gx.FogInfo(*[frame.daylight.fog] * len(gx.FogSlot))
        for scenery in self.world.each_scenery():
            scenery.change_fog(frame)
        return frame

    def layers(self, time: float, camera: gx.Camera) -> list["gx.Layer"]:
        """Opaque scenery, opaque models, liquids, and then all that is blended, from far to near."""
        frame = self.frame(time, camera)
        scenery = [each.layers(frame) for each in self.world.each_scenery()]
        indoors = frame.fog(interior=True)
        self._frame = None  # the world may be edited before the same picture is asked for again
        return [layer for each in scenery for layer in each.opaque] + self.world.models.layers(
            time,
            camera,
            interior_fog=None if indoors == frame.fog(interior=False) else indoors,
            liquids=[layer for each in scenery for layer in each.liquids],
            among=[pair for each in scenery for pair in each.blended],
        )

    def _fog(self, time: float, camera: gx.Camera) -> gx.Fog | None:
        return self.frame(time, camera).fog(interior=False)

    def _background(self, time: float, camera: gx.Camera) -> Sequence[float]:
        frame = self.frame(time, camera)
        return (frame.fog(frame.interior) or frame.daylight.fog).color

    def _look(self, time: float, camera: gx.Camera) -> Outlook:
        frame = self.frame(time, camera)
        day_night = frame.day_night or self._day_night
        return Outlook(day_night, frame.daylight, frame.sky_seen, frame.interior, frame.skybox)

    def _light_of(self, frame: Frame) -> Daylight:
        """The light of a player at the camera, or of one as near to it as the ground allows."""
        day_night, eye, dead = frame.day_night or self._day_night, frame.camera.eye, self.effect == "death"
        if frame.liquid_type:
            kind, depth = frame.liquid_type, frame.liquid_depth
            return day_night.at(eye, self.hour, underwater=True, liquid_type=kind, depth=depth, dead=dead)
        ground = frame.ground or eye
        if (distance := math.dist(eye, ground)) <= PLAYER_HEIGHT or frame.interior:
            return day_night.at(eye, self.hour, dead=dead)
        place = [low + (high - low) * PLAYER_HEIGHT / distance for low, high in zip(ground, eye, strict=True)]
        return day_night.at(place, self.hour, dead=dead).from_the_air(distance - PLAYER_HEIGHT, frame.sight)
