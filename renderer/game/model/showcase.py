"""The scene of one model alone: choosing its animation, its camera and its lights."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer import validate
from renderer.arrays import Array
from renderer.errors import warn
from renderer.game.model import cameras, framing, lights
from renderer.game.model.effects.survey import FROM_THE_SIDE, with_effects
from renderer.game.model.shown_model import ShownModel
from renderer.scene_options import (
    SceneFields,
    checked_angle,
    checked_size,
    refuse_with_a_camera,
    scene_with,
)

SCENE_SIZE = (1024, 768)  # the proportions that login scenes were painted for


class _Framing(NamedTuple):
    """The slow part of making a model's scene. It is kept for the next scene with the same arguments."""

    stand_in: "gx.Model | None"  # the model with grey for its missing textures, if it shows nothing without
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
    scene_of = partial(gx.Model.scene, animation=animation, still=still, **same, **fields)
    m2, number, shown = model._assembly.m2, model._animation_number(animation), model
    is_scene, angle = cameras.is_scene(m2), checked_angle(angle)
    width, height = size = checked_size(size, SCENE_SIZE if is_scene else gx.Scene.size)
    moment, start = 0.0 if time is None else validate.number("time", time), 0.0
    speed = None if speed is None else validate.number("speed", speed, -1e6, 1e6)
    key = None if animation is None else number, angle, time, speed, still, width / height, turntable
    if isinstance(camera, gx.Camera):
        refuse_with_a_camera(angle=angle, turntable=turntable)
    if not is_scene and (camera is None or isinstance(camera, gx.Camera)):
        # An editor makes a scene for each change. If it leaves nothing to choose, the model is not surveyed.
        is_chosen = time is not None and (animation is not None or len(model.animations) < 2)
        if not (camera and is_chosen and (model._assembly.drawn.batches or model._effects(number))):
            found = _framing(model, key)
            shown, number, start, camera = (
                found.stand_in or model,
                found.number,
                found.start,
                camera or found.camera,
            )
    elif not isinstance(camera, gx.Camera):
        own = validate.integer("camera", camera or 0, 0)
        camera = cameras.own_camera(m2, own, model._animation(number), moment, width / height, model.scale)
        if angle:
            camera = camera.at_angles(*angle)
    playing = partial(ShownModel, model, scene_of, shown, speed=speed)
    draws, effects = playing(number, start), shown._effects(number)
    clips = [
        gx.Clip(each.name, effects.loop if effects else each.seconds, draws)
        if each.number == number
        else gx.Clip(each.name, each.seconds, playing(each.number, 0.0))
        for each in model.sequences
        if each.number == number or not each.missing_file
    ]
    scene = gx.Scene(
        draws,
        camera,
        client=shown.client,
        lights=lights.own_lights(m2, model._animation(number), moment, camera)
        if is_scene and len(m2.lights)
        else lights.studio_lights(camera),
        duration=effects.loop
        or max((each.model.duration(each.animation) for each in model.attached), default=0.0),
        bounds=partial(_surveyed_points, model, key)
        if effects and not is_scene
        else partial(playing(number, start).points, camera),
        size=size,
        title=model.path.name,
        clips=clips,
        files=_paths(model),
        variant=f"Display {model.display}" if model.display else "",
        variants={f"Display {id}": partial(_variant, model, id, scene_of) for id in model.displays},
    )
    return scene_with(scene, fields) if fields else scene


def _framing(model: "gx.Model", key: tuple[Any, ...]) -> _Framing:
    """`key` is the arguments of `_framed`."""
    found: _Framing = model._framings.get(key) or model._framings.put(key, _framed(model, *key))
    return found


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
    shown, number, survey = _what_to_show(model, animation if model.animations else None, angle, time, speed)
    if still and time is None and survey.close_up is not None:
        survey = survey._replace(points=survey.close_up)
    points = _with_attached_points(shown, number, survey, time or 0.0)
    camera = framing.camera_for(points, survey.angle, aspect, turntable)
    return _Framing(
        None if shown is model else shown, number, survey.fullest if time is None else 0.0, points, camera
    )


def _surveyed_points(model: "gx.Model", key: tuple[Any, ...], time: float) -> Array:
    """The bounds of a scene with effects, at any time. Its draws do not tell where the particles are."""
    return _framing(model, key).points


def _variant(model: "gx.Model", display: int, scene: Callable[["gx.Model"], gx.Scene]) -> gx.Scene:
    return scene(model.with_display(display))


def _what_to_show(
    model: "gx.Model",
    animation: int | str | None,
    angle: framing.Angle | None,
    time: float | None,
    speed: float | None,
) -> tuple["gx.Model", int, framing.Survey]:
    """The model to draw, its sequence and their survey. If it would be blank, it gets grey stand-ins."""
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
    playable = (each.number for each in model.sequences if not each.missing_file)
    for other in playable if animation is None else ():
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


def _with_attached_points(model: "gx.Model", number: int, survey: framing.Survey, time: float) -> Array:
    """The survey's points and those of the attached models, at the model's scale."""
    clouds, towards = [survey.points], framing.facing_at(*survey.angle)
    for each in model.attached:
        other, own = each.model, each.model._animation_number(each.animation)
        seen = _survey_of(other, own, survey.angle, time, 0.0, thorough=False)
        points = _with_attached_points(other, own, seen, time) * (each.scale_on(model) / other.scale)
        clouds += framing.attached_corners(each.point, points, model._animation(number), towards, time)
    scaled: Array = np.concatenate(clouds) * model.scale
    return scaled


def _paths(model: "gx.Model") -> tuple[Path, ...]:
    attached = (path for other, *_ in model.attached for path in _paths(other))
    return tuple(dict.fromkeys([*model._search.paths, *attached]))
