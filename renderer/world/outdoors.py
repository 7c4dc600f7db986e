"""A world's frames under the sky: where the light comes from, and the order of all that is drawn."""

import math
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import renderer as gx
from renderer import checks
from renderer.sky.daylight import NOON, PLAYER_HEIGHT, Daylight, DayNight
from renderer.world.scenery import Frame


class Outdoors:
    """Supplies the fields of a world's scene that follow the hour and the camera's place."""

    def __init__(self, world: "gx.World", hour: float | None) -> None:
        self.world = world
        self.hour = NOON if hour is None else checks.number("the hour", hour, 0, 24)
        self._frame: Frame | None = None

    def applied_to(self, scene: gx.Scene, keep: Collection[str]) -> gx.Scene:
        """The scene outdoors, but for the fields named in `keep`. The sky and screen effects belong here."""
        fields = {"draws": self.layers, "lights": self.lights, "fog": self.fog, "background": self.background}
        return replace(scene, **{name: value for name, value in fields.items() if name not in keep})

    def frame(self, time: float, camera: gx.Camera) -> Frame:
        """Where the camera is, and the light there. It is worked out once for all the fields of a picture."""
        if camera.mirror_of:
            frame = copy(self.frame(time, camera.mirror_of))
            frame.camera = camera
            return frame
        frame = self._frame
        if frame and frame.camera is camera and (frame.time, frame.hour) == (time, self.hour):
            return frame
        frame = self._frame = Frame(time, camera, self.hour)
        for scenery in self.world.each_scenery():
            scenery.locate(frame)
        frame.daylight = self._daylight(frame)
        frame.fogs = gx.FogInfo(*[frame.daylight.fog] * len(gx.FogSlot))
        for scenery in self.world.each_scenery():
            scenery.change_fog(frame)
        return frame

    def lights(self, time: float, camera: gx.Camera) -> Sequence[gx.Light]:
        return self.frame(time, camera).daylight.lights

    def fog(self, time: float, camera: gx.Camera) -> gx.Fog | None:
        return self.frame(time, camera).fog(interior=False)

    def background(self, time: float, camera: gx.Camera) -> Sequence[float]:
        frame = self.frame(time, camera)
        return (frame.fog(frame.interior) or frame.daylight.fog).color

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

    def _daylight(self, frame: Frame) -> Daylight:
        """The light of a player at the camera, or of one as near to it as the ground allows."""
        day_night, eye = frame.day_night or self._built_in_day, frame.camera.eye
        if frame.liquid_type:
            kind, depth = frame.liquid_type, frame.liquid_depth
            return day_night.at(eye, self.hour, underwater=True, liquid_type=kind, depth=depth)
        ground = frame.ground or eye
        if (distance := math.dist(eye, ground)) <= PLAYER_HEIGHT or frame.interior:
            return day_night.at(eye, self.hour)
        place = [low + (high - low) * PLAYER_HEIGHT / distance for low, high in zip(ground, eye, strict=True)]
        return day_night.at(place, self.hour).from_the_air(distance - PLAYER_HEIGHT, frame.sight)

    @cached_property
    def _built_in_day(self) -> DayNight:
        return DayNight()
