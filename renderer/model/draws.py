"""The draws of one model at one moment, with its effects and all that hangs on it."""

from collections.abc import Iterator
from operator import itemgetter

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.model.draw_order import OrderedDraw
from renderer.model.effects import lone
from renderer.model.skeleton import facing


def sorted_draws(
    model: "gx.Model",
    number: int,
    time: float,
    camera: gx.Camera,
    transform: Array,
    past: lone.Past | None = None,
) -> list[gx.Draw]:
    """In the client's order. `number` is the sequence's."""
    ordered = sorted(_ordered(model, number, time, camera, transform, past=past), key=itemgetter(0))
    return [gx.Draw(*draw) for _, draw in ordered]


def _ordered(
    model: "gx.Model",
    number: int,
    time: float,
    camera: gx.Camera,
    transform: Array,
    opacity: float = 1.0,
    past: lone.Past | None = None,
) -> Iterator[OrderedDraw]:
    playing, transform, opacity = (
        model.loaded_animation(number),
        transform @ model.scaling,
        opacity * model.opacity,
    )
    pose = playing.bones(time, facing(camera.view @ transform))
    bones = pose if playing.leaves_rest else None
    yield from model.figure.draws(bones, playing.paint(time), camera, transform, opacity)
    if effects := model.effects(number):
        scaled = (lambda times: past(times) @ model.scaling) if past else None
        yield from lone.ordered_draws(effects, lone.place(effects, transform, time, opacity, scaled), camera)
    for other, point, _ in model.attached:
        if playing.attachments_shown(time)[point.number]:
            place = transform @ point.matrix(pose)
            yield from _ordered(other, other.animation_number(None), time, camera, place, opacity)
