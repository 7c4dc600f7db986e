"""A scene under the open sky: the fields that follow the hour, and changing the hour or the effect."""

import math
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, Self

import renderer as gx
from renderer import validate
from renderer.files.lookup import DataLike
from renderer.game.sky.day_night import DayNight
from renderer.game.sky.daylight import NOON, PLAYER_HEIGHT, Daylight
from renderer.game.sky.discs import brightest
from renderer.game.sky.screen_effects import ScreenEffect
from renderer.game.sky.sky_draws import Outlook, SkyDraws
from renderer.limits import MAX_LIGHTS


class Sky:
    """Light, fog, sky and screen effect for `under_sky`, from the light tables in `data` or the built-in day.

    `place` is where the scene's origin lies on the map `map_id`. `visibility` multiplies the fog's distances
    in air, and `wind` the speed of the clouds.
    """

    def __init__(
        self,
        data: DataLike = (),
        map_id: int | None = None,
        *,
        place: Sequence[float] = (0.0, 0.0, 0.0),
        visibility: float = 1.0,
        wind: float = 1.0,
    ) -> None:
        self._day_night = DayNight(data, None if map_id is None else validate.integer("map_id", map_id, 0))
        self._place = validate.numbers("place", place, 3)
        self._visibility, self._wind = (
            validate.positive("visibility", visibility),
            validate.number("wind", wind),
        )
        self._hour, self._effect = NOON, "glow"
        self._lamps: tuple[gx.Light, ...] = ()
        self._water: gx.Water | None = None
        self._draws: dict[DayNight, SkyDraws] = {}  # shared with the copies for other hours
        self._supplies_a_scene = False
        # The last picture's camera and outlook, and the camera for which the sky was last drawn.
        self._last: tuple[gx.Camera, Outlook] | None = None
        self._drawn_for: gx.Camera | None = None

    @property
    def hour(self) -> float:
        """From 0 to 24. `under_sky` gives the scene at another."""
        return self._hour

    @property
    def effect(self) -> str:
        """One of `ScreenEffect.NAMES`. `with_effect` gives the scene with another."""
        return self._effect

    @property
    def to_disc(self) -> Sequence[float]:
        """The unit vector toward the sun, or at night toward the moon. The light does not come from there."""
        return brightest(self._hour).direction(self._hour)

    def begin_picture(self, water: gx.Water | None) -> None:
        """`draw_scene` calls this first, with the water that the scene has now."""
        if not self._supplies_a_scene:
            raise gx.GxError(
                "a Sky is given to a scene by under_sky(scene, sky=...), not by setting its field"
            )
        self._water = water

    # These supply the scene's fields.

    def _lights(self, time: float, camera: gx.Camera) -> Sequence[gx.Light]:
        return self._outlook(time, camera).daylight.lights + self._lamps

    def _fog(self, time: float, camera: gx.Camera) -> gx.Fog | gx.FogInfo | None:
        air = self._in_air(camera).fog
        if self._water is None:
            return air
        murk = self._under_water(camera).fog
        return gx.FogInfo(air, air, murk, murk)

    def _background(self, time: float, camera: gx.Camera) -> Sequence[float]:
        return self._in_air(camera).fog.color

    def _backdrop(self, time: float, camera: gx.Camera) -> list[gx.Layer]:
        outlook = self._outlook(time, camera)
        if self._is_under_water(camera):  # a Water shows the sky through its surface
            outlook = outlook._replace(daylight=self._daylight(camera, outlook.day_night))
        elif outlook.daylight.underwater or not outlook.sky_seen:
            return []
        elif not camera.mirror_of:
            self._drawn_for = camera
        if outlook.day_night not in self._draws:
            self._draws.clear()
            self._draws[outlook.day_night] = SkyDraws(outlook.day_night)
        return self._draws[outlook.day_night].layers(outlook, time, camera, self._wind)

    def _draw_glare(self, device: gx.Device, time: float, camera: gx.Camera) -> None:
        if self._drawn_for is camera and not camera.orthographic:
            outlook = self._outlook(time, camera)
            self._draws[outlook.day_night].draw_glare(device, outlook, time, camera, self._wind)

    def _draw_screen_effect(self, device: gx.Device, time: float, camera: gx.Camera) -> None:
        if self._effect != "none":
            daylight = self._outlook(time, camera).daylight
            name = "underwater" if daylight.underwater and self._effect == "glow" else self._effect
            # In whole steps of a byte, the glow stays the same for many frames on the way between two lights.
            _screen_effect(name, glow=round(daylight.glow * 255) / 255)(device, time, camera)

    def _outlook(self, time: float, camera: gx.Camera) -> Outlook:
        """Found once for a picture, since `draw_scene` hands each picture's functions a new camera."""
        camera = camera.mirror_of or camera
        if self._last is None or self._last[0] is not camera or camera.picture is None:
            self._last = camera, self._look(time, camera)
        return self._last[1]

    def _look(self, time: float, camera: gx.Camera) -> Outlook:
        light_at = self._under_water if self._is_under_water(camera) else self._in_air
        return Outlook(self._day_night, light_at(camera))

    def _is_under_water(self, camera: gx.Camera) -> bool:
        return self._water is not None and self._water.covers((camera.mirror_of or camera).eye)

    def _in_air(self, camera: gx.Camera) -> Daylight:
        """A camera that stands far back from its target is not to lose it in the fog."""
        daylight = self._daylight(camera, self._day_night)
        if self._visibility != 1:
            start, end = (self._visibility * each for each in (daylight.fog.start, daylight.fog.end))
            daylight = replace(daylight, fog=replace(daylight.fog, start=start, end=end))
        lift = camera.distance - PLAYER_HEIGHT
        return daylight.from_the_air(lift, math.inf) if lift > 0 else daylight

    def _under_water(self, camera: gx.Camera) -> Daylight:
        return self._daylight(camera, self._day_night, underwater=True)

    def _daylight(self, camera: gx.Camera, day_night: DayNight, *, underwater: bool = False) -> Daylight:
        eye = [a + b for a, b in zip(self._place, (camera.mirror_of or camera).eye, strict=True)]
        return day_night.at(eye, self._hour, underwater=underwater, dead=self._effect == "death")

    def _supplying(self, scene: gx.Scene, keep: Collection[str] = (), **more: Any) -> gx.Scene:
        """The scene with this sky's fields, but for those named in `keep`."""
        self._supplies_a_scene = True
        others = [effect for effect in scene.effects if not isinstance(effect, ScreenEffect)]
        own: dict[str, Any] = {
            "lights": self._lights,
            "fog": self._fog,
            "background": self._background,
            "backdrop": None if "background" in keep else self._backdrop,
            "effects": (self._draw_glare, self._draw_screen_effect, *others),
        }
        return replace(scene, sky=self, **{name: v for name, v in (own | more).items() if name not in keep})

    def _changed(self, hour: float | None = None, effect: str | None = None) -> Self:
        other = copy(self)
        other._last = other._drawn_for = None
        other._hour = self._hour if hour is None else validate.number("the hour", hour, 0, 24)
        other._effect = self._effect if effect is None else ScreenEffect(effect).name
        return other


_screen_effect = lru_cache(maxsize=4)(ScreenEffect)


def under_sky(scene: gx.Scene, hour: float | None = None, *, sky: Sky | None = None) -> gx.Scene:
    """The scene at an hour from 0 to 24, under the sky that it has. The scene that is given stays as it is.

    One that has none gets `sky`, or the built-in day, at noon by default. That takes the place of its fog,
    background, backdrop and directional lights.
    """
    if own := validate.instance("scene", scene, gx.Scene).sky:
        if sky is not None:
            raise gx.GxError("this scene has a sky already; under_sky can only change its hour")
        return _handed_over(scene, own._changed(hour))
    chosen = [effect.name for effect in scene.effects if isinstance(effect, ScreenEffect)]
    sky = validate.instance("sky", Sky() if sky is None else sky, Sky)._changed(hour, *chosen[-1:])
    lights = () if callable(scene.lights) else scene.lights or ()
    sky._lamps = tuple(light for light in lights if light.direction is None)[: MAX_LIGHTS - 1]
    return sky._supplying(scene)


def with_effect(scene: gx.Scene, name: str) -> gx.Scene:
    """The scene with one of `ScreenEffect.NAMES` in place of the screen effect that it has.

    Under a sky, the light tables give the glow, "glow" turns into "underwater" in a liquid, and "death"
    brings the light of the dead.
    """
    effect, sky = ScreenEffect(name), validate.instance("scene", scene, gx.Scene).sky
    effects = [each for each in scene.effects if not isinstance(each, ScreenEffect)]
    if sky is None:
        return replace(scene, effects=(*effects, effect))
    if sky._draw_screen_effect not in effects:
        effects.append(sky._draw_screen_effect)
    return _handed_over(replace(scene, effects=effects), sky._changed(effect=name))


def _handed_over(scene: gx.Scene, sky: Sky) -> gx.Scene:
    """The scene with each method of its own sky replaced by the same method of another."""

    def moved(value: Any) -> Any:
        return getattr(sky, value.__name__) if getattr(value, "__self__", None) is scene.sky else value

    changes: dict[str, Any] = {field.name: moved(getattr(scene, field.name)) for field in fields(scene)}
    changes.update(sky=sky, effects=tuple(map(moved, scene.effects)))
    return gx.Scene(**changes)
