"""What a placed model's draws tell their shader: the rows of their data, and the variants of their GLSL."""

import numpy as np

from renderer.formats.m2.arrays import Array

# Rows of a draw's data, as in glsl/world/rows.glsl. A list has only as many as its variants read.
COLOR_ROW, PLACE_ROW, CLOCKS_ROW, LIGHT_ROW, PAINT_ROW, BONES_ROW = 0, 1, 2, 3, 6, 11

# Bits of a draw's variant. The first five choose its material.
MIRRORED = 1
FADING = 2  # a solid batch whose alpha is below 1
OWN_LIGHT = 4
PAINTED = 8  # it reads texture weights and matrices
CARRIED = 16  # its bones are in its data, not baked
INTERIOR = 32
MATERIAL_VARIANTS = 32


def vertex_source(variant: int, *, posed: bool, chained: bool, palette: bool) -> str:
    """The GLSL that `BatchMaterial.material` takes."""
    switches = {
        "OWN_LIGHT": variant & OWN_LIGHT,
        "PAINTED": variant & PAINTED,
        "CHAINED": chained,
        "PALETTE": palette,
    }
    files = ["placement", "carried_bones" if variant & CARRIED else "baked_bones"][: 1 + posed]
    lines = [f"#define {name} {int(bool(on))}" for name, on in switches.items()]
    return "\n".join(lines + [f'#include "world/{file}.glsl"' for file in files])


def split(transforms: Array) -> tuple[Array, Array]:
    """Float64 transforms as float32, and what that rounds off their translations."""
    matrices = transforms.astype(np.float32)
    return matrices, transforms[:, :3, 3] - matrices[:, :3, 3]


def rejoined(matrices: Array, nudges: Array) -> Array:
    """The float64 transforms that `split` gave these for."""
    transforms = matrices.astype(np.float64)
    transforms[:, :3, 3] += nudges
    return transforms
