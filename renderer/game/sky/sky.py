"""The sky as a value, the light and fog that it gives a frame, and putting a scene under it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import renderer as gx
from renderer import validate
from renderer.files.lookup import DataLike
from renderer.game.sky.day_night import DayNight
from renderer.game.sky.daylight import FAR_CLIP, NOON, PLAYER_HEIGHT, Daylight
from renderer.game.sky.discs import brightest
from renderer.game.sky.screen_effects import ScreenEffect
from renderer.game.sky.sky_draws import SkyState
from renderer.limits import MAX_LIGHTS
from renderer.scene.frame import Frame
from renderer.scene.scene import FromSky

_BUILT_IN_DAY = DayNight()


@dataclass(frozen=True, init=False)
class Sky:
    """Light, fog, sky and screen effect for `under_sky`, from the light tables in `data` or the built-in day.

    `place` is where the scene's origin lies on the map `map_id`. `visibility` multiplies the fog's distances
    in air, and `wind` the speed of the clouds. With no `data`, terrain and buildings bring their own tables.
    """

    hour: float  # from 0 to 24. `under_sky` gives the scene at another.
    effect: str  # one of `ScreenEffect.NAMES`. `with_effect` gives the scene with another.
    place: tuple[float, ...]
    visibility: float
    wind: float
    if TYPE_CHECKING:  # as fields, they would show in `repr` and `help`
        _day_night: DayNight | None
        _needs_scenery: bool  # a world's default sky applies only while it has terrain or buildings

    def __init__(
        self,
        data: DataLike = (),
        map_id: int | None = None,
        *,
        place: Sequence[float] = (0.0, 0.0, 0.0),
        visibility: float = 1.0,
        wind: float = 1.0,
    ) -> None:
        map_id = None if map_id is None else validate.integer("map_id", map_id, 0)
        has_data = not (isinstance(data, tuple | list) and not data)
        if map_id is not None and not has_data:
            raise gx.GxError("map_id picks lights from the tables in `data`, and no data is given")
        validate.set_fields(
            self,
            hour=NOON,
            effect="glow",
            place=validate.numbers("place", place, 3),
            visibility=validate.positive("visibility", visibility),
            wind=validate.number("wind", wind),
            _day_night=DayNight(data, map_id) if has_data else None,
            _needs_scenery=False,
        )

    @property
    def to_disc(self) -> Sequence[float]:
        """The unit vector toward the sun, or at night toward the moon. The light does not come from there."""
        return brightest(self.hour).direction(self.hour)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sky) and vars(self) == vars(other)

    def _changed(
        self, hour: float | None = None, effect: str | None = None, needs_scenery: bool | None = None
    ) -> Self:
        changes: dict[str, Any] = {
            "hour": self.hour if hour is None else validate.number("the hour", hour, 0, 24),
            "effect": self.effect if effect is None else ScreenEffect(effect).name,
            "_needs_scenery": (self._needs_scenery and hour is None)
            if needs_scenery is None
            else needs_scenery,
        }
        other = object.__new__(type(self))
        validate.set_fields(other, **vars(self) | changes)
        return other

    def _state(self, frame: Frame, world: "gx.World | None") -> SkyState:
        """The light and fog at the place where the frame has found the camera."""
        location = frame.location
        day_night = self._day_night or location.day_night or _BUILT_IN_DAY
        # No sky is seen from inside a liquid, except through the surface of the scene's own Water.
        in_air = None if location.liquid_type and not location.under_water else self._in_air(frame, day_night)
        if location.liquid_type or in_air is None:
            liquid = {"liquid_type": location.liquid_type, "depth": location.liquid_depth}
            daylight = self._at(frame.camera.eye, day_night, underwater=True, **liquid)
        else:
            daylight = in_air
        fogs = gx.FogInfo(*[daylight.fog] * len(gx.FogSlot))
        fogs = world._fogs(frame, daylight, fogs) if world else fogs
        fog = fogs.choose(interior=location.interior, underwater=location.liquid_type > 0) or daylight.fog
        background = (in_air.fog if in_air and location.under_water else fog).color
        seen = in_air if location.sky_seen else None
        return SkyState(day_night.sky_draws, daylight, fogs, background, seen, self.wind, self.effect)

    def _in_air(self, frame: Frame, day_night: DayNight) -> Daylight:
        """The light above water. A high camera takes that of the ground below, with the fog pushed back.

        Otherwise the fog would hide the ground. With no scenery, the camera's target counts as the ground.
        """
        location, eye = frame.location, frame.camera.eye
        distance = location.ground_distance if location.in_scenery else frame.camera.distance
        lift = 0.0 if location.interior else distance - PLAYER_HEIGHT
        if lift > 0 and location.ground:
            eye = [a + (b - a) * PLAYER_HEIGHT / distance for a, b in zip(location.ground, eye, strict=True)]
        # The tables' fog is made for the client's distances, so it is stretched for a longer view.
        distance = frame.view_distance or FAR_CLIP
        daylight = self._at(eye, day_night, far_clip=min(distance, FAR_CLIP))
        if (stretch := self.visibility * max(distance / FAR_CLIP, 1.0)) != 1:
            start, end = stretch * daylight.fog.start, stretch * daylight.fog.end
            daylight = replace(daylight, fog=replace(daylight.fog, start=start, end=end))
        return daylight.from_the_air(lift) if lift > 0 else daylight

    def _at(self, point: Sequence[float], day_night: DayNight, **options: Any) -> Daylight:
        on_the_map = [a + b for a, b in zip(self.place, point, strict=True)]
        return day_night.at(on_the_map, self.hour, dead=self.effect == "death", **options)


def under_sky(scene: gx.Scene, hour: float | None = None, *, sky: Sky | None = None) -> gx.Scene:
    """The scene at an hour from 0 to 24, under the sky that it has. The scene that is given stays as it is.

    One that has none gets `sky`, or the built-in day, at noon by default. That takes the place of its fog,
    background, backdrop and directional lights.
    """
    if own := validate.instance("scene", scene, gx.Scene).sky:
        if sky is not None:
            raise gx.GxError("this scene has a sky already; under_sky can only change its hour")
        return with_sky(scene, own._changed(hour))
    chosen = [effect.name for effect in scene.effects if isinstance(effect, ScreenEffect)]
    sky = validate.instance("sky", Sky() if sky is None else sky, Sky)._changed(
        hour, chosen[-1] if chosen else None
    )
    lights = () if callable(scene.lights) else scene.lights or ()
    lamps = tuple(light for light in lights if light.direction is None)[: MAX_LIGHTS - 1]
    others = [each for each in scene.effects if not isinstance(each, FromSky | ScreenEffect)]
    supplied = sky_fields(sky, scene.world, lamps)
    supplied["effects"] = (*supplied["effects"], *others)
    return with_sky(replace(scene, **supplied), sky)


def with_effect(scene: gx.Scene, name: str) -> gx.Scene:
    """The scene with one of `ScreenEffect.NAMES` in place of the screen effect that it has.

    Under a sky, the light tables give the glow, "glow" turns into "underwater" in a liquid, and "death"
    brings the light of the dead.
    """
    effect, sky = ScreenEffect(name), validate.instance("scene", scene, gx.Scene).sky
    effects = [each for each in scene.effects if not isinstance(each, ScreenEffect)]
    if sky is None:
        return replace(scene, effects=(*effects, effect))
    if not any(isinstance(each, FromSky) for each in effects):
        effects.append(FromSky("effects", sky, scene.world))
    return with_sky(replace(scene, effects=tuple(effects)), sky._changed(effect=name))


def sky_fields(sky: Sky | None, world: "gx.World | None", lamps: tuple[gx.Light, ...] = ()) -> dict[str, Any]:
    """The values for a scene's fields that make it take its light, fog, backdrop and effects from a sky."""
    whole = {name: FromSky(name, sky, world, lamps) for name in ("lights", "fog", "background", "backdrop")}
    return {**whole, "effects": (FromSky("effects", sky, world),)}


def with_sky(scene: gx.Scene, sky: Sky) -> gx.Scene:
    """The scene with another sky, which supplies the same fields as the one that it has."""

    def under(value: Any) -> Any:
        return replace(value, sky=sky) if isinstance(value, FromSky) else value

    changes = {
        name: under(getattr(scene, name)) for name in ("draws", "lights", "fog", "background", "backdrop")
    }
    return replace(scene, sky=sky, effects=tuple(map(under, scene.effects)), **changes)
