"""Meshes and pictures that several samples use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from renderer.sheets.card import card as card

Floats = NDArray[np.floating[Any]]


def grid(columns: int, rows: int) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """The u and v of each vertex of a sheet of quads, and its triangles; v runs down the front."""
    u, v = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    corner = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    below = columns + 1
    return u.ravel(), v.ravel(), (corner + np.array([below, below + 1, 0, 0, below + 1, 1])).ravel()


def sphere() -> dict[str, Any]:
    """`Mesh.from_arrays` arguments for a ball of diameter 1, with its seam at the back."""
    u, v, indices = grid(32, 16)
    around, down = u * 2 * np.pi, v * np.pi
    normal = np.stack([-np.sin(around) * np.sin(down), np.cos(around) * np.sin(down), np.cos(down)], axis=1)
    return {"position": normal / 2, "normal": normal, "tc": np.stack([u, v], axis=1), "indices": indices}


def texel_centres(side: int) -> tuple[Floats, Floats]:
    """x and y, from -1 to 1, of a square picture; y runs down."""
    steps = (np.arange(side, dtype=np.float32) + 0.5) * (2 / side) - 1
    x, y = np.meshgrid(steps, steps)
    return x, y


def rainbow(turns: Floats) -> Floats:
    """RGB around the colour wheel."""
    phases = turns[..., None] - np.array([0, 1 / 3, 2 / 3], np.float32)
    return np.asarray(0.5 + 0.5 * np.cos(2 * np.pi * phases))


def emblem(side: int = 128) -> Floats:
    """RGBA of a flower with soft edges and a white heart, on transparent black."""
    x, y = texel_centres(side)
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    reach = radius / (0.8 + 0.16 * np.cos(6 * angle + np.pi))
    heart = np.clip(1.25 - 3.2 * radius, 0, 1)[..., None]
    color = rainbow(angle / (2 * np.pi)) * (1 - heart) + heart
    fade = np.clip((1 - reach) * 5, 0, 1)[..., None]
    return np.dstack([color * fade, np.clip((1 - reach) * 2, 0, 1)])
