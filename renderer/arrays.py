"""The numpy idioms that several parts share. A box is (2, 3): its low corner and its high one."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

_CORNER_ENDS = np.array(list(product((0, 1), repeat=3)))


def finite(values: ArrayLike) -> Array:
    """The values, with 0 in place of each NaN and infinity, which damaged files have."""
    cleaned: Array = np.where(np.isfinite(values), values, 0)
    return cleaned


def unit(vectors: Array) -> Array:
    """The vectors at length 1. Zero stays zero."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return scaled


def transformed(points: Array, matrices: Array) -> Array:
    """(n, 3) points after one 4x4 transform, or (k, n, 3) after each of k."""
    moved: Array = points @ matrices[..., :3, :3].swapaxes(-1, -2) + matrices[..., None, :3, 3]
    return moved


def box_of(points: Array) -> Array:
    """The box round (n, 3) points. With none, it is all zeros."""
    columns = np.ascontiguousarray(points.T)  # whose rows reduce far faster
    return np.array([columns.min(axis=1), columns.max(axis=1)]) if len(points) else np.zeros((2, 3))


def boxes_of_runs(points: Array, starts: ArrayLike) -> Array:
    """The box round each run of points, given where each run starts."""
    starts = np.asarray(starts)
    return np.stack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)], axis=1)


def box_round(boxes: Array) -> Array:
    """One box round several. With none, it is all zeros."""
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]) if len(boxes) else np.zeros((2, 3))


def box_corners(boxes: Array) -> Array:
    """The (..., 8, 3) corners of (..., 2, 3) boxes. Corners n and 7 - n are opposite."""
    return boxes[..., _CORNER_ENDS, np.arange(3)]


def cell_middle(point: Sequence[float], side: float) -> tuple[float, ...]:
    """The middle of the cube that holds the point, in a grid of cubes with this side."""
    return tuple([(place // side + 0.5) * side for place in point])


def run_edges(values: Array) -> NDArray[np.intp]:
    """Where each run of equal values starts, and then where the last one ends."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))


def rows_in_spans(starts: Array | int, counts: Array) -> NDArray[np.intp]:
    """`range(start, start + count)` for each span, end to end."""
    counts = counts.astype(np.intp, copy=False)  # a file's are unsigned
    ends = counts.cumsum()
    rows: NDArray[np.intp] = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)
    return rows
