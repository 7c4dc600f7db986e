"""Boxes, each given by its low and its high corner."""

from itertools import product

import numpy as np

from renderer.formats.m2.arrays import Array

_ENDS = np.array(list(product((0, 1), repeat=3)))


def box_corners(boxes: Array) -> Array:
    """The (..., 8, 3) corners of (..., 2, 3) boxes. Corners n and 7 - n are opposite."""
    return boxes[..., _ENDS, np.arange(3)]
