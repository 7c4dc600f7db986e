"""The draws of one model at one moment, with its effects and all that hangs on it."""

from collections.abc import Iterator
from functools import partial
from operator import itemgetter

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.attachments import AttachmentPoint
from renderer.game.model.draw_order import OrderedDraw
from renderer.game.model.effects import immediate
from renderer.game.model.effects.model_particles import model_copies
from renderer.game.model.skeleton import facing

WHITE = np.ones(4)


def sorted_draws(
    model: "gx.Model",
    number: int,
    time: float,
    camera: gx.Camera,
    transform: Array,
    past: immediate.Past | None = None,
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
    tint: Array = WHITE,
    past: immediate.Past | None = None,
) -> Iterator[OrderedDraw]:
    """`past` gives what `transform` was at earlier times."""
    playing, transform = model.loaded_animation(number), transform @ model.scaling
    tint, towards = tint * (1, 1, 1, model.opacity), facing(camera.view @ transform)
    pose = playing.bones(time, towards)
    yield from model.drawn.draws(
        pose if playing.leaves_rest else None, playing.paint(time), camera, transform, tint
    )

    def was(times: Array) -> Array:
        return past(times) @ model.scaling if past else np.broadcast_to(transform, (len(times), 4, 4))

    def hung(point: AttachmentPoint, times: Array) -> Array:
        return was(times) @ point.matrix(playing.bones(times, towards).swapaxes(0, 1))

    if effects := model.effects(number):
        placed = immediate.place(effects, transform, time, tint, was if past else None)
        yield from immediate.ordered_draws(effects, placed, camera)
        for particles, other in effects.model_emitters():
            for place, color, age, _ in zip(*model_copies(particles, placed), strict=True):
                yield from _ordered(other, other.animation_number(None), age, camera, place, color)
    for other, point, _ in model.attached:
        if playing.attachments_shown(time)[point.number]:
            place, way = transform @ point.matrix(pose), partial(hung, point)
            yield from _ordered(other, other.animation_number(None), time, camera, place, tint, way)
