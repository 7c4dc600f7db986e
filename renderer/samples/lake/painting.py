"""Noise and gradients, from which the lake's pictures and heights are made."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from renderer.samples.shapes import Floats


def ease(low: Any, high: Any, values: Any) -> Floats:
    """GLSL's smoothstep; `low` may be the greater."""
    t = np.clip((values - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t), np.float32)


def mix(under: ArrayLike, over: ArrayLike, share: Floats) -> Floats:
    """Colours, by one share for each."""
    start = np.asarray(under, np.float32)
    return np.asarray(start + (np.asarray(over, np.float32) - start) * share[..., None])


def gradient(values: Floats, stops: dict[float, tuple[float, float, float]]) -> Floats:
    channels = zip(*stops.values(), strict=True)
    return np.stack([np.interp(values, list(stops), channel) for channel in channels], -1, dtype=np.float32)


def noise(seed: int, shape: tuple[int, int], cells: tuple[int, int]) -> Floats:
    """Smooth values, mostly within -1 to 1, that wrap at the edges. Both sizes are (rows, columns)."""
    knots = np.pad(np.random.default_rng(seed).uniform(-1, 1, cells).astype(np.float32), 2, mode="wrap")
    box = 2, 2, 2 + cells[1], 2 + cells[0]
    return np.asarray(Image.fromarray(knots).resize(shape[::-1], Image.Resampling.BICUBIC, box))


def fractal(
    seed: int, shape: tuple[int, int], cells: tuple[int, int], octaves: int, *, ridged: bool = False
) -> Floats:
    total = np.zeros(shape, np.float32)
    for n in range(octaves):
        layer = noise(seed + n, shape, (cells[0] << n, cells[1] << n))
        total += 0.52**n * (0.8 - 2 * abs(layer) if ridged else layer)
    return total


def look_up(picture: Floats, row: Any, column: Any) -> Floats:
    """Between the texels of a picture that wraps."""
    rows, columns = picture.shape
    top, left = np.floor(row), np.floor(column)
    padded = np.pad(picture, (0, 1), mode="wrap").ravel()
    at = top.astype(np.intp) % rows * (columns + 1) + left.astype(np.intp) % columns
    upper, lower = (padded[n] + (padded[n + 1] - padded[n]) * (column - left) for n in (at, at + columns + 1))
    return np.asarray(upper + (lower - upper) * (row - top))
