"""Bringing blended draws of the same kind together, where that cannot change the picture.

Two draws commute if they do not overlap on the screen, or if both only add light. Each draw gets the lowest
level that keeps it after all that it does not commute with, and the draws of a level are sorted by kind.
"""

import numpy as np

from renderer.arrays import Array, rows_in_spans
from renderer.scene.frame import Frame

_MAX_CELLS = 64  # along a side of the grid in which overlaps are found
_CELLS_A_DRAW = 5  # on average; the grid is made coarser until that holds
# No draw leaves its slab of the sorted draws, which bounds the rounds that finding levels takes.
_SLAB_A_KIND, _DEEPEST_SLAB = 20, 2000


def regrouped(kinds: Array, additive: Array, spheres: Array, frame: Frame) -> Array:
    """A new order for draws that are sorted from far to near. `spheres` is (4, n), in eye space."""
    # Additive draws share the last rank, so they never keep each other apart.
    last = kinds.max() + 1
    ranks = np.where(additive, last, kinds)
    if (ranks[1:] >= ranks[:-1]).all():
        return np.lexsort((kinds, ranks))
    depth = min(_SLAB_A_KIND * len(np.bincount(kinds).nonzero()[0]), _DEEPEST_SLAB)
    slabs = np.arange(len(ranks)) // depth
    levels = _levels(ranks, slabs, *_cells(_rectangles(spheres, frame)))
    keys: Array = ((slabs * depth + levels) * 2 + additive) * last + kinds
    return keys.argsort(kind="stable")


@np.errstate(all="ignore")
def _rectangles(spheres: Array, frame: Frame) -> Array:
    """(low and high, x and y, n) that hold the spheres on the screen, scaled to run from 0 to 1."""
    radii, depths = spheres[3], -spheres[2]
    ends: Array = spheres[:2] + np.array([-1, 1])[:, None, None] * radii
    if not frame.camera.orthographic:
        near, far = ends / (depths - radii), ends / (depths + radii)
        ends[0], ends[1] = np.minimum(near[0], far[0]), np.maximum(near[1], far[1])
        ends[:, :, ~(depths > radii)] = np.nan
    ends[:, :, ~(radii < 1e9)] = np.nan
    # The grid spans the middles that are in the picture, so that a huge draw does not make it coarse.
    edges = 1 / frame.camera.projection(frame.aspect).diagonal()[:2, None]
    middles = np.minimum(np.maximum((ends[0] + ends[1]) / 2, -edges), edges)
    low, high = np.fmin.reduce(middles, axis=1, keepdims=True), np.fmax.reduce(middles, axis=1, keepdims=True)
    ends -= low
    ends /= high - low
    ends[0], ends[1] = np.fmin(np.fmax(ends[0], 0), 1), np.fmax(np.fmin(ends[1], 1), 0)  # NaN covers all
    return ends


def _cells(rectangles: Array) -> tuple[Array, Array]:
    """The cells that each draw touches, one draw after another, and how many each has."""
    side = _MAX_CELLS
    while True:
        (left, bottom), (right, top) = (rectangles * (side - 1e-3)).astype(np.intp)
        widths = right - left + 1
        counts = widths * (top - bottom + 1)
        if counts.sum() <= _CELLS_A_DRAW * len(counts):
            break
        side = side * 2 // 3
    rows, columns = np.divmod(rows_in_spans(0, counts), widths.repeat(counts))
    return ((bottom * side + left).repeat(counts) + rows * side + columns).astype(np.uint16), counts


def _levels(ranks: Array, slabs: Array, cells: Array, counts: Array) -> Array:
    """Each draw's level within its slab."""
    order = cells.argsort(kind="stable")
    draws, cells = np.arange(len(ranks)).repeat(counts).take(order), cells.take(order)
    # A stack is the draws of one slab in one cell. A draw needs a higher level than the one under it only if
    # it has a lower rank. With those steps taken out, and each stack lifted above the last, one running
    # maximum settles all the stacks. That can raise a draw in its other stacks, so it is repeated.
    in_stacks, slabs = ranks.take(draws), slabs.take(draws)
    apart = (cells[1:] != cells[:-1]) | (slabs[1:] != slabs[:-1])
    steps, levels = np.zeros(len(draws), np.int64), np.zeros(len(ranks), np.int64)
    steps[1:] = np.where(apart, -len(ranks), in_stacks[1:] < in_stacks[:-1]).cumsum()
    while True:
        lifted = levels.take(draws) - steps
        needed = np.maximum.accumulate(lifted)
        if not len(raised := (needed > lifted).nonzero()[0]):
            return levels
        np.maximum.at(levels, draws.take(raised), needed.take(raised) + steps.take(raised))
