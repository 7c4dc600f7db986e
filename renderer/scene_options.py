"""The keywords that `scene` takes for every kind of thing, and what they do to a scene."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from numpy.typing import ArrayLike

import renderer as gx
from renderer import validate
from renderer.scene.scene import Drawn, Effect, FromSky, Varying


class SceneFields(TypedDict, total=False):
    """`hour` and `effect` are as in `under_sky` and `with_effect`. `fov` is the camera's.

    The others are fields of `Scene`.
    """

    fov: float | None
    hour: float | None
    effect: str | None
    sky: "gx.Sky | None"
    client: gx.Client | int | str | None
    background: Varying[Sequence[float]] | None
    lights: Varying[Sequence[gx.Light] | None]
    fog: Varying[gx.Fog | gx.FogInfo | None]
    interior: bool
    water: gx.Water | None
    water_detail: gx.WaterDetail | int | str | None
    doodad_distance: float
    view_distance: float | None
    clutter_distance: float
    backdrop: Varying[Drawn | None]
    labels: gx.DrawList | None
    effects: Sequence[Effect]
    bounds: Callable[[float], ArrayLike] | None
    duration: float
    samples: int
    title: str
    fly_speed: float
    clips: Sequence[gx.Clip]
    variant: str
    variants: Mapping[str, Callable[[], gx.Scene]]
    files: Collection[Path]


class SceneOptions(SceneFields, total=False):
    """The same with the size, for a `scene` that frames its camera only afterwards."""

    size: Sequence[int] | None


DISTANCES = ("view_distance", "doodad_distance", "clutter_distance")  # the fields that only a world has
_NONE_KEEPS = {"size", "client", "background", "fov"}  # for these, None stands for the scene's own


def checked_size(size: Sequence[int] | None, default: Sequence[int] = gx.Scene.size) -> tuple[int, int]:
    return validate.size("the size", default if size is None else size)


def checked_angle(angle: Sequence[float] | None) -> tuple[float, ...] | None:
    return None if angle is None else validate.numbers("angle", angle, 2)


def refuse_with_a_camera(**framing: object) -> None:
    """These keywords say how to choose a camera, so beside a given one they would do nothing."""
    for name, value in framing.items():
        if value is not None and value is not False:
            raise gx.GxError(f"{name} says how to choose a camera, so it cannot be given with one")


def scene_with(scene: gx.Scene, options: Mapping[str, Any]) -> gx.Scene:
    """The scene with those of `SceneOptions` that are given. A field that is given outranks the sky."""
    validate.refuse_other_keywords("scene", options, SceneOptions.__annotations__)
    given = {name: value for name, value in options.items() if value is not None or name not in _NONE_KEEPS}
    if not given:
        return scene
    for name in () if scene.world or isinstance(scene.draws, FromSky) else DISTANCES:
        if given.get(name, getattr(scene, name)) != getattr(scene, name):
            raise gx.GxError(f"{name} is for a map or a world, and this scene has none")
    hour, effect, sky = (given.pop(name, None) for name in ("hour", "effect", "sky"))
    if sky is not None or hour is not None or scene.sky:
        from renderer.game.sky.sky import with_sky

        if sky is not None and scene.sky:
            scene = with_sky(scene, validate.instance("sky", sky, gx.Sky)._changed(effect=scene.sky.effect))
        scene = gx.under_sky(scene, hour, sky=None if scene.sky else sky)
    if "background" in given:
        given.setdefault("backdrop", None)
    if "size" in given:
        given["size"] = checked_size(given["size"])
    if "fov" in given:
        given["camera"] = replace(scene.camera_in_use(), fov=given.pop("fov"), aspect=0.0)
    if "client" in given:
        given["client"] = gx.Client.of(given["client"])
    if given.get("water_detail") is not None:
        given["water_detail"] = gx.WaterDetail.of(given["water_detail"])
    scene = replace(scene, **given)
    return scene if effect is None else gx.with_effect(scene, effect)
