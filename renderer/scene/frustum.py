"""Testing bounding spheres and boxes against a camera's planes, as `Camera.frustum` gives them."""

import math
from collections.abc import Sequence

import numpy as np

from renderer.arrays import Array


def depths_inside(planes: Array, spheres: Array) -> Array:
    """How far each of (n, 4) centres and radii reaches inside all the planes. Below 0 it is out of view."""
    depths: Array = (planes[:, :3] @ spheres[:, :3].T + planes[:, 3:]).min(axis=0) + spheres[:, 3]
    return depths


def is_near(planes: Array, others: Array, eye: Sequence[float], turn: float, step: float) -> bool:
    """Whether no plane differs from its other by more than `turn` radians, or by `step` yards at the eye."""
    x, y, z = eye
    return planes.shape == others.shape and all(
        math.hypot(a, b, c) <= turn and abs(a * x + b * y + c * z + d) <= step
        for a, b, c, d in (planes - others).tolist()
    )


def box_columns(middles: Array, halves: Array) -> Array:
    """Boxes as `box_depths` takes them, from their (n, 3) middles and half sides."""
    return np.concatenate([middles.T, np.ones((1, len(middles))), halves.T])


def box_depths(planes: Array, boxes: Array) -> Array:
    """(planes, n): how far each box reaches inside each plane. With any below 0 it is out of view."""
    depths: Array = np.concatenate([planes, abs(planes[:, :3])], axis=1) @ boxes
    return depths
