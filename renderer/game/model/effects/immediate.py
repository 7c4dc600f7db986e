"""The effects of one placement, drawn without a world: `Model.add_to` makes them for each frame."""

from collections.abc import Callable

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.draw_order import BLENDED, COAT, OrderedDraw
from renderer.game.model.effects.effects import Effects
from renderer.game.model.effects.placed import FrameTable, Placed, Trails

AFTER_BATCHES = 1 << 16  # above any batch's layer or priority
Past = Callable[[Array], Array]  # gives a placement's (n, 4, 4) transforms at n times


def place(effects: Effects, transform: Array, time: float, tint: Array, past: Past | None) -> Placed:
    """The placement at this time, with its trail. With no `past` it has stood still."""
    trails = None
    if past and effects.memory:
        times = Trails.sample_times(time, effects.memory)
        trails = Trails.through(past(times)[None], times)
    return Placed.alike(transform, np.array([time % effects.clock_period]), tint, trails)


@np.errstate(all="ignore")
def ordered_draws(effects: Effects, placed: Placed, camera: gx.Camera) -> list[OrderedDraw]:
    """The draws, each with its sort key. Their data has the rows that glsl/particles/frame.glsl reads."""
    table, transform, draws = FrameTable(), placed.transforms[0], list[OrderedDraw]()
    trail = table.add(placed.trails.rows())[0] if placed.trails else 0
    orders, to_eye = dict(effects.orders(placed, camera, table)), camera.view @ transform
    buffer = None if (rows := table.rows()) is None else gx.Buffer(rows)
    for number, (draw, _) in enumerate(effects.draws):
        order = orders[number][0] if number in orders else 0
        data = [placed.tints[0], (0, 0, 0, order), (placed.clocks[0], *placed.ages[0], trail)]
        distance = float(((to_eye[:3, :3] @ draw.centre + to_eye[:3, 3]) ** 2).sum())
        key = (COAT, AFTER_BATCHES) if draw.solid else (BLENDED, draw.priority, -distance)
        material = draw.material if buffer is None else draw.material_for(buffer)
        arguments = draw.mesh, material, transform, 0, None, None, np.array(data, np.float32)
        draws.append(((*key, AFTER_BATCHES + draw.turn), arguments))
    return draws
