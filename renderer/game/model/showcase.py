"""The scene of one model alone: which animation, from where, and in what light."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer import validate
from renderer.errors import warn
from renderer.formats.m2.arrays import Array
from renderer.game.model import cameras, framing, lights
from renderer.game.model.attachments import swept
from renderer.game.model.effects.survey import FROM_THE_SIDE, with_effects
from renderer.game.model.instancing.single import SingleModel
from renderer.scene_options import (
    SceneFields,
    checked_angle,
    checked_size,
    refuse_with_a_camera,
    scene_with,
)

SCENE_SIZE = (1024, 768)  # the proportions that login scenes were painted for


class _Framing(NamedTuple):
    """What takes long to find out for a model's scene, and is kept for the next with the same arguments."""

    stand_in: "gx.Model | None"  # the model to draw in its place
    number: int  # of the sequence
    start: float
    points: Array
    camera: gx.Camera


def showcase(
    model: "gx.Model",
    animation: int | str | None,
    size: Sequence[int] | None,
    angle: Sequence[float] | None,
    camera: gx.Camera | int | None,
    turntable: bool,
    time: float | None,
    speed: float | None,
    still: bool,
    fields: SceneFields,
) -> gx.Scene:
    """What `Model.scene` gives."""
    same: dict[str, Any] = {"size": size, "angle": angle, "camera": camera, "time": time, "speed": speed}
    asked = partial(gx.Model.scene, animation=animation, still=still, **same, **fields)
    m2, number = model._assembly.m2, model._animation_number(animation)
    is_scene, angle = cameras.is_scene(m2), checked_angle(angle)
    width, height = size = checked_size(size, SCENE_SIZE if is_scene else gx.Scene.size)
    moment, start, points = 0.0 if time is None else validate.number("time", time), 0.0, None
    speed = None if speed is None else validate.number("speed", speed, -1e6, 1e6)
    if isinstance(camera, gx.Camera):
        refuse_with_a_camera(angle=angle, turntable=turntable)
    if not is_scene and (camera is None or isinstance(camera, gx.Camera)):
        key = None if animation is None else number, angle, time, speed, still, width / height, turntable
        found = model._framings.get(key) or model._framings.put(key, _framed(model, *key))
        model, number, start, points = found.stand_in or model, found.number, found.start, found.points
        camera = camera or found.camera
    elif not isinstance(camera, gx.Camera):
        own = validate.integer("camera", camera or 0, 0)
        camera = cameras.own_camera(m2, own, model._animation(number), moment, width / height, model.scale)
        if angle:
            camera = camera.at_angles(*angle)
    clips, effects = _clips(model, number, start, speed), model._effects(number)
    has_lights = is_scene and len(m2.lights)
    scene = gx.Scene(
        clips[number].draws if clips else SingleModel(model, number, start, speed),
        camera,
        client=model.client,
        lights=lights.own_lights(m2, model._animation(number), moment, camera)
        if has_lights
        else lights.studio_lights(camera),
        duration=effects.loop
        or max((each.model.duration(each.animation) for each in model.attached), default=0.0),
        bounds=partial(_unchanging, points)
        if effects and points is not None
        else partial(SingleModel(model, number, start, speed).points, camera),
        size=size,
        title=model.path.name,
        clips=list(clips.values()),
        files=_paths(model),
        variant=f"Display {model.display}" if model.display else "",
        variants={f"Display {id}": partial(_variant, model, id, asked) for id in model.displays},
    )
    return scene_with(scene, fields) if fields else scene


def _framed(
    model: "gx.Model",
    animation: int | None,
    angle: framing.Angle | None,
    time: float | None,
    speed: float | None,
    still: bool,
    aspect: float,
    turntable: bool,
) -> _Framing:
    shown, number, survey = _shown(model, animation if model.animations else None, angle, time, speed)
    if still and time is None and survey.close_up is not None:
        survey = survey._replace(points=survey.close_up)
    points = _with_attached_points(shown, number, survey, time or 0.0)
    camera = framing.camera_for(points, survey.angle, aspect, turntable)
    return _Framing(
        None if shown is model else shown, number, survey.fullest if time is None else 0.0, points, camera
    )


def _unchanging(points: Array, time: float) -> Array:
    """A scene's bounds. Its draws do not tell where a shader puts the particles."""
    return points


def _variant(model: "gx.Model", display: int, scene: Callable[["gx.Model"], gx.Scene]) -> gx.Scene:
    return scene(model.with_display(display))


def _shown(
    model: "gx.Model",
    animation: int | str | None,
    angle: framing.Angle | None,
    time: float | None,
    speed: float | None,
) -> tuple["gx.Model", int, framing.Survey]:
    """The model to show, its sequence and what that shows. It gets stand-ins if nothing else would show."""
    number, survey = _survey(model, animation, angle, time, speed)
    if len(survey.points):
        return model, number, survey
    model = model._with_stand_ins()
    number, survey = _survey(model, animation, angle, time, speed)
    m2 = model._assembly.m2
    if (
        not len(survey.points)
        and time is None
        and model._assembly.drawn.batches
        and not len(m2.particles) + len(m2.ribbons)
    ):
        where = "any of its animations" if animation is None else f"its animation {model.animations[number]}"
        text = f"nothing shows in {where}: every batch is transparent or scaled to nothing"
        warn("blank-picture", text, model.path)
    return model, number, survey


def _survey(
    model: "gx.Model",
    animation: int | str | None,
    angle: framing.Angle | None,
    time: float | None,
    speed: float | None,
) -> tuple[int, framing.Survey]:
    """The sequence to show, and what it shows."""
    number = model._animation_number(animation)
    survey = _survey_of(model, number, angle, time or 0.0, speed)
    if len(survey.points) or not (model._assembly.drawn.batches or model._assembly.effects.slots):
        return number, survey
    for other in _clips(model, number, 0.0) if animation is None else ():
        found = _survey_of(model, other, angle, time or 0.0, speed, thorough=False)
        if len(found.points):
            return other, found
    return number, survey


def _survey_of(
    model: "gx.Model",
    number: int,
    angle: framing.Angle | None,
    time: float,
    speed: float | None,
    thorough: bool = True,
) -> framing.Survey:
    flying = model._flying_speed(number) if speed is None else speed
    angle = angle or (FROM_THE_SIDE if flying else None)
    survey = framing.survey(model._assembly.drawn, model._animation(number), angle, time, thorough=thorough)
    return with_effects(survey, model._effects(number), flying, time)


def _clips(model: "gx.Model", playing: int, start: float, speed: float | None = None) -> dict[int, gx.Clip]:
    """The animations whose keyframes are in the model or in an .anim file that was found."""
    return {
        n: gx.Clip(
            each.name,
            model._effects(n).loop if n == playing and model._effects(n) else each.seconds,
            SingleModel(model, n, start if n == playing else 0.0, speed),
        )
        for n, each in enumerate(model.sequences)
        if n == playing or not each.missing_file
    }


def _with_attached_points(model: "gx.Model", number: int, survey: framing.Survey, time: float) -> Array:
    """The survey's points and those of the attached models, at the model's scale."""
    clouds, towards = [survey.points], framing.facing_at(*survey.angle)
    for each in model.attached:
        other, own = each.model, each.model._animation_number(each.animation)
        seen = _survey_of(other, own, survey.angle, time, 0.0, thorough=False)
        points = _with_attached_points(other, own, seen, time) * (each.scale_on(model) / other.scale)
        clouds += swept(each.point, points, model._animation(number), towards, time)
    scaled: Array = np.concatenate(clouds) * model.scale
    return scaled


def _paths(model: "gx.Model") -> tuple[Path, ...]:
    attached = (path for other, *_ in model.attached for path in _paths(other))
    return tuple(dict.fromkeys([*model._search.paths, *attached]))
