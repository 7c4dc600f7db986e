"""The effects of one placement, as draws for a list that is made anew for each frame."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.model.draw_order import BLENDED, COAT, OrderedDraw
from renderer.model.effects.effects import Effects
from renderer.model.effects.placed import FrameTable, Placed, Trails

AFTER_BATCHES = 1 << 16  # above any batch's layer or priority
Past = Callable[[Array], Array]  # gives a placement's (n, 4, 4) transforms at n times


def place(effects: Effects, transform: Array, time: float, opacity: float, past: Past | None) -> Placed:
    """The one placement. With no `past` it has stood still."""
    trails = None
    if past and effects.parts:
        times = Trails.sample_times(time, effects.memory)
        trails = Trails.through(past(times)[None], times)
    return Placed.alike(transform, np.array([time]), np.array([1, 1, 1, opacity]), trails)


@np.errstate(all="ignore")
def ordered_draws(effects: Effects, placed: Placed, camera: gx.Camera) -> Iterator[OrderedDraw]:
    """As `Figure.draws`."""
    table, transform = FrameTable(), placed.transforms[0]
    data, to_eye = effects.data(placed, camera.view, table), camera.view @ transform
    constants: Any = {} if (rows := table.rows()) is None else {"frame_table": gx.Buffer(rows)}
    for (draw, _), own in zip(effects.draws, data[:, 0], strict=True):
        distance = float(((to_eye[:3, :3] @ draw.centre + to_eye[:3, 3]) ** 2).sum())
        key = (COAT, AFTER_BATCHES) if draw.solid else (BLENDED, draw.priority, -distance)
        material = replace(draw.material, constants=constants) if constants else draw.material
        yield (*key, AFTER_BATCHES + draw.turn), (draw.mesh, material, transform, 0, draw.length, None, own)
