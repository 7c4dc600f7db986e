"""The scene of one model alone: which animation, from where, and in what light."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import renderer as gx
from renderer import validate
from renderer.errors import warn
from renderer.formats.m2.arrays import Array
from renderer.game.model import cameras, framing, lights
from renderer.game.model.attachments import swept
from renderer.game.model.effects.survey import FROM_THE_SIDE, with_effects
from renderer.game.model.player import Player
from renderer.game.model.search import missing_anim
from renderer.game.model.skeleton import facing
from renderer.limits import MAX_TEXTURE_SIDE

SCENE_SIZE = (1024, 768)  # the proportions that login scenes were painted for


def showcase(
    model: "gx.Model",
    animation: int | str | None,
    size: Sequence[int] | None,
    angle: Sequence[float] | None,
    camera: int | None,
    turntable: bool,
    time: float | None,
    client: gx.Client | int | str | None,
    speed: float | None,
    still: bool,
) -> gx.Scene:
    """What `Model.scene` gives."""
    asked = partial(
        gx.Model.scene,
        animation=animation,
        size=size,
        angle=angle,
        camera=camera,
        time=time,
        client=client,
        speed=speed,
        still=still,
    )
    m2, number = model.assembly.m2, model.animation_number(animation)
    playing, is_scene = model.loaded_animation(number), cameras.is_scene(m2)
    if size is None:
        size = SCENE_SIZE if is_scene else gx.Scene.size
    width, height = validate.integers("the size", size, 2, 1, MAX_TEXTURE_SIDE)
    angle = None if angle is None else validate.numbers("angle", angle, 2)
    moment, start = 0.0 if time is None else validate.number("time", time), 0.0
    speed = None if speed is None else validate.number("speed", speed, -1e6, 1e6)
    if camera is None and not is_scene:
        model, number, survey = _shown(model, animation, angle, time, speed)
        if still and time is None and survey.close_up is not None:
            survey = survey._replace(points=survey.close_up)
        points = _with_attached_points(model, number, survey, moment)
        playing = model.loaded_animation(number)
        bounds = partial(_unchanging, points) if model.effects(number) else None
        eye = framing.camera_for(points, survey.angle, width / height, turntable)
        start = survey.fullest if time is None else 0.0
    else:
        bounds = None
        eye = cameras.own_camera(
            m2, validate.integer("camera", camera or 0, 0), playing, moment, width / height, model.scale
        )
        if angle:
            eye = eye.orbited(angle[0] - eye.angles[0], angle[1] - eye.angles[1])
    own = is_scene and len(m2.lights)
    clips = _clips(model, number, start, speed)
    return gx.Scene(
        clips[number].draws if clips else Player(model, number, start, speed),
        eye,
        client=model.client if client is None else gx.Client.of(client),
        lights=lights.own_lights(m2, playing, moment, eye) if own else lights.studio_lights(eye),
        duration=model.effects(number).loop
        or max((other.duration() for other, *_ in model.attached), default=0.0),
        bounds=bounds or gx.Scene(Player(model, number, start, speed).posed, eye).points,
        size=(width, height),
        title=model.path.name,
        clips=list(clips.values()),
        files=_paths(model),
        variant=f"Display {model.display}" if model.display else "",
        variants={f"Display {id}": partial(_variant, model, id, asked) for id in model.displays},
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
    m2 = model.assembly.m2
    if (
        not len(survey.points)
        and time is None
        and model.drawn.batches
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
    number = model.animation_number(animation)
    survey = _survey_of(model, number, angle, time or 0.0, speed)
    if len(survey.points) or not (model.drawn.batches or model.assembly.effects.slots):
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
    flying = Player(model, number, 0.0, speed).speed
    angle = angle or (FROM_THE_SIDE if flying else None)
    survey = framing.survey(model.drawn, model.loaded_animation(number), angle, time, thorough=thorough)
    return with_effects(survey, model.effects(number), flying, time)


def _clips(model: "gx.Model", playing: int, start: float, speed: float | None = None) -> dict[int, gx.Clip]:
    """The animations whose keyframes are in the model or in an .anim file that was found."""
    return {
        n: gx.Clip(
            name,
            model.effects(n).loop if n == playing and model.effects(n) else each.duration / 1000,
            Player(model, n, start if n == playing else 0.0, speed),
        )
        for n, (name, each) in enumerate(zip(model.animations, model.assembly.m2.sequences, strict=True))
        if n == playing or not missing_anim(model.assembly.m2, model.search, n)
    }


def _with_attached_points(model: "gx.Model", number: int, survey: framing.Survey, time: float) -> Array:
    """The survey's points and those of the attached models, at the model's scale."""
    clouds, towards = [survey.points], facing(gx.Camera.framing([], *survey.angle).view)
    for other, point, _ in model.attached:
        own = other.animation_number(None)
        seen = _survey_of(other, own, survey.angle, time, 0.0, thorough=False)
        points = _with_attached_points(other, own, seen, time)
        clouds += swept(point, points, model.loaded_animation(number), towards, time)
    scaled: Array = np.concatenate(clouds) * model.scale
    return scaled


def _paths(model: "gx.Model") -> tuple[Path, ...]:
    attached = (path for other, *_ in model.attached for path in _paths(other))
    return tuple(dict.fromkeys([*model.search.paths, *attached]))
