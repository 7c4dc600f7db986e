"""What an instance's draws tell their shader: the rows of their data, and the variants of their material."""

import numpy as np

from renderer.arrays import Array

# Rows of a draw's data, as in glsl/instances/rows.glsl. A list has only as many as its draws read.
COLOR_ROW, PLACE_ROW, CLOCKS_ROW, LIGHT_ROW, VALUES_ROW, BONES_ROW = 0, 1, 2, 3, 6, 11

# Bits of a draw's variant. The first four choose its material.
OWN_LIGHT = 1
FADING = 2  # a solid batch whose alpha is below 1
MIRRORED = 4
CPU_POSED = 8  # its bones were posed for this frame, and lie in its data
MATERIAL_VARIANTS = 16
WIDE = 16  # its model has draws that read texture weights and matrices, which makes their data longer
INTERIOR = 32  # it takes the fog of rooms


def split(transforms: Array) -> tuple[Array, Array]:
    """Float64 transforms as float32, and the low digits that this rounds off their translations."""
    matrices = transforms.astype(np.float32)
    return matrices, transforms[:, :3, 3] - matrices[:, :3, 3]


def rejoined(matrices: Array, translations_low: Array) -> Array:
    """The float64 transforms that `split` gave these for."""
    transforms = matrices.astype(np.float64)
    transforms[:, :3, 3] += translations_low
    return transforms
