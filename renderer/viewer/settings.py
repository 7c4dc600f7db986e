"""The user's changes to a scene as a whole: its animation, hour, screen effect, fog, water and background."""

from dataclasses import replace

import renderer as gx
from renderer.scene.scene import FromSky, value_at
from renderer.scene_options import scene_with
from renderer.viewer.stepping import stepped

BACKGROUNDS = {"black": (0.0, 0.0, 0.0), "grey": (0.5, 0.5, 0.5), "white": (1.0, 1.0, 1.0)}
FOG_OFF, TRIAL_FOG = "off", "trial"


class Settings:
    """Each of them is None while the scene's own holds."""

    def __init__(self, scene: gx.Scene) -> None:
        self.clip: int | None = None
        self.hour: float | None = None
        self.effect: str | None = None
        self.fog: str | None = None  # FOG_OFF, TRIAL_FOG or the name of a FogSlot
        self.water_detail: gx.WaterDetail | None = None
        self.background: str | None = None  # one of BACKGROUNDS
        self.apply_to(scene)

    def apply_to(self, own: gx.Scene) -> None:
        """Set `scene` to what these settings make of a source's own scene."""
        options = {
            "hour": self.hour,
            "effect": self.effect,
            "water_detail": self.water_detail,
            "background": BACKGROUNDS[self.background] if self.background else None,
        }
        self._own = own
        scene = scene_with(own, {name: value for name, value in options.items() if value is not None})
        # The scene knows better than its own clip whether anything moves in it.
        if (clip := self.clip_in_use) and clip.draws != own.draws:
            scene = replace(scene, draws=clip.draws, duration=clip.duration)
        self._with_own_fog = scene
        self.scene = replace(scene, fog=_fogs(scene).get(self.fog, scene.fog)) if self.fog else scene

    @property
    def clip_in_use(self) -> gx.Clip | None:
        clips = self._own.clips
        if self.clip is not None and self.clip < len(clips):
            return clips[self.clip]
        return next((clip for clip in clips if clip.draws == self._own.draws), None)

    @property
    def water_detail_in_use(self) -> gx.WaterDetail | None:
        """None where there can be no water."""
        scene = self.scene
        if scene.water is None and not self._own.sky:
            return None
        own = scene.water.detail if scene.water else gx.WaterDetail.OldWater
        return own if scene.water_detail is None else gx.WaterDetail.of(scene.water_detail)

    def choose_clip(self, number: int) -> None:
        self.clip = number
        self.apply_to(self._own)

    def step_hour(self, step: int) -> None:
        """A scene with no sky is first put under one, at noon."""
        sky = self.scene.sky
        self.hour = (sky.hour + step) % 24 if sky else 12.0
        self.apply_to(self._own)

    def step_effect(self, step: int) -> None:
        self.effect = stepped(gx.ScreenEffect.NAMES, effect_of(self.scene), step)
        self.apply_to(self._own)

    def step_fog(self, step: int) -> None:
        self.fog = stepped([None, *_fogs(self._with_own_fog)], self.fog, step)
        self.apply_to(self._own)

    def step_water_detail(self, step: int) -> None:
        if self.water_detail_in_use is None:
            raise gx.GxError("this scene has no water")
        self.water_detail = stepped(tuple(gx.WaterDetail), self.water_detail_in_use, step)
        self.apply_to(self._own)

    def step_background(self, step: int) -> None:
        self.background = stepped([None, *BACKGROUNDS], self.background, step)
        self.apply_to(self._own)


def effect_of(scene: gx.Scene) -> str:
    """The name of the scene's screen effect."""
    names = [effect.name for effect in scene.effects if isinstance(effect, gx.ScreenEffect)]
    return scene.sky.effect if scene.sky else names[-1] if names else "none"


def _fogs(scene: gx.Scene) -> dict[str, gx.Fog | None]:
    """The choices beside the scene's own. A scene with no fog is offered one that reaches across it."""
    if scene.fog is None or (isinstance(scene.fog, FromSky) and not scene.sky):
        camera, background = scene.camera_in_use(), scene.background
        color = value_at(background, 0.0, camera)
        return {TRIAL_FOG: gx.Fog(0.7 * camera.distance, 1.3 * camera.distance, color)}
    slots = zip(gx.FogSlot, scene.fog, strict=True) if isinstance(scene.fog, gx.FogInfo) else ()
    return {FOG_OFF: None, **{slot.name: fog for slot, fog in slots if fog}}
