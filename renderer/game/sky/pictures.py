"""The sky's textures: the game's where the data has them, or else generated ones."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

import renderer as gx
from renderer.errors import warn
from renderer.game.sky.light_tables import Find
from renderer.game.textures import shared_texture

_SIDE = 128


def picture(find: Find, name: str) -> gx.Texture | None:
    """The game's texture of this name, or a generated one. The second moon has none of those."""
    if file := find(f"Textures/{name}.blp"):
        try:
            return shared_texture(file)
        except gx.GxError as error:
            warn("damaged-file", f"{error.text}; the sky is drawn without it", file, file)
    return built_in(name) if name in _PAINTERS else None


@cache
def built_in(name: str) -> gx.Texture:
    """A generated texture, which is made on first use."""
    x, y = np.meshgrid(*[(np.arange(_SIDE) + 0.5) / _SIDE * 2 - 1] * 2)
    grey, alpha = np.broadcast_arrays(*_PAINTERS[name](np.hypot(x, y)))
    texture = gx.Texture.from_array(np.dstack([grey, grey, grey, alpha]).clip(0, 1))
    texture.name = f"built-in {name}"
    return texture


def value_noise(side: int, cells: int, octaves: int, seed: int) -> NDArray[np.float64]:
    """Noise that tiles. The first octave runs from -1 to 1, and each further one is half as strong."""
    random, total = np.random.default_rng(seed), np.zeros((side, side))
    for octave in range(octaves):
        count = cells << octave
        apart = abs(((np.arange(side)[:, None] + 0.5) * count / side - np.arange(count) + 1) % count - 1)
        weights = (1 + np.cos(np.pi * np.minimum(apart, 1))) / 2
        total += weights @ random.uniform(-1, 1, (count, count)) @ weights.T / 2**octave
    return total


Plane = NDArray[np.float64]


def _inside(radius: Plane, edge: float, softness: float) -> Plane:
    return np.clip((edge - radius) / softness, 0, 1)


def _sun(radius: Plane) -> tuple[ArrayLike, ArrayLike]:
    return 1.0, _inside(radius, 0.4, 0.08) + 0.7 * _inside(radius, 1, 1) ** 2


def _moon(radius: Plane) -> tuple[ArrayLike, ArrayLike]:
    seas = np.clip(value_noise(_SIDE, 6, 3, 4), 0, 0.7)
    face = _inside(radius, 0.55, 0.03)
    return 1 - face * (0.08 + 0.45 * seas), face + 0.5 * _inside(radius, 1, 1) ** 2


def _glare(radius: Plane) -> tuple[ArrayLike, ArrayLike]:
    return 1.0, 0.36 * np.exp(-6 * radius) * _inside(radius, 1, 0.6)


def _star(radius: Plane) -> tuple[ArrayLike, ArrayLike]:
    return 1.0, _inside(radius, 1, 0.8) ** 2


# Each gives a grey and an alpha.
_PAINTERS: dict[str, Callable[[Plane], tuple[ArrayLike, ArrayLike]]] = {
    "sunCenter": _sun,
    "moon": _moon,
    "sunGlare": _glare,
    "moonGlare": _glare,
    "star": _star,
}
