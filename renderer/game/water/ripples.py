"""One tile of waves, from which all three water details and the built-in flipbooks take their pattern."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

import renderer as gx

SLOPE_RANGE = 3.0  # the slope that a texel of 255 stands for, in standard deviations


@cache
def waves(side: int, longest: float) -> NDArray[np.complex128]:
    """The height, and its slope along x and y, of waves of which about `longest` fit into the tile.

    They are complex: multiplying by exp(i * angle) and taking the real part moves each wave in its direction.
    """
    kx, ky = np.meshgrid(*[np.fft.fftfreq(side, 1 / side)] * 2)
    k = np.maximum(np.hypot(kx, ky), 1e-3)
    downwind = (0.6 + 0.4 * ky / k) ** 2
    strength = downwind * np.exp(-((longest / k) ** 2) - (k / (4 * longest)) ** 2) / k**2
    spectrum = strength * np.exp(2j * np.pi * np.random.default_rng(5).random((side, side)))
    fields = np.fft.ifft2(spectrum * np.stack([np.ones_like(k), 1j * kx, 1j * ky]))
    fields[0] /= fields[0].real.std()
    fields[1:] /= fields[1:].real.std()
    return fields


@cache
def slopes() -> gx.Texture:
    """Red and green: the slope. Blue and alpha: the slope a quarter of a cycle away."""
    x, y = waves(256, 4)[1:]
    texels = 128 + np.dstack([x.real, y.real, x.imag, y.imag]) * (127 / SLOPE_RANGE)
    return gx.Texture.from_array(np.rint(texels).clip(0, 255).astype(np.uint8))
