"""How doodads fade out with distance, by the client's five classes of size."""

import math
from typing import NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.scene.frame import Frame

# For each class: the longest side that it takes, the distance at which it is gone, and how long the fade is.
_LARGEST = np.array([1.0, 4.0, 15.0, 100.0])
_GONE_AT = np.array([30.0, 100.0, 200.0, 750.0, 1250.0])
_RANGE = np.array([5.0, 10.0, 15.0, 20.0, 50.0])
_BEST_SETTING = np.array([1.0, 1.5, 1.5, 1.5, 1.0])  # `environmentDetail` at its highest moves three of them
_FAINTEST, _FULL = 0.01, 0.99

# The rule is made for a player. Between these distances from the ground it draws back, until nothing fades.
NEAR_THE_GROUND, IN_THE_AIR = 100.0, 200.0


class Distances(NamedTuple):
    """How far doodads are drawn in a frame."""

    scale: float  # multiplies the distances of the classes
    sight: float  # on the level. All fade out by here, where a map's detailed ground ends.

    @classmethod
    def of(cls, frame: Frame) -> "Distances":
        location = frame.location
        share = (IN_THE_AIR - location.ground_distance) / (IN_THE_AIR - NEAR_THE_GROUND)
        if share <= 0 or frame.camera.orthographic:
            return cls(math.inf, location.sight)
        return cls(frame.doodad_distance / (1.0 if location.interior else min(share, 1.0)), location.sight)

    @property
    def are_endless(self) -> bool:
        return self.scale == self.sight == math.inf

    def rounded_up(self) -> "Distances":
        """Ones that are no shorter, and that stay the same while the camera's height changes a little."""
        return (
            self
            if self.scale == math.inf
            else self._replace(scale=2 ** (math.ceil(4 * math.log2(self.scale)) / 4))
        )


def fades_of(boxes: Array, matrices: Array) -> Array:
    """(n, 5): each placed box's middle, the distance at which it is gone, and the length of its fade."""
    axes, low, high = matrices[:, :3, :3], boxes[:, 0], boxes[:, 1]
    classes = _LARGEST.searchsorted(np.einsum("nij,nj->ni", abs(axes), high - low).max(axis=1))
    middles = np.einsum("nij,nj->ni", axes, (low + high) / 2) + matrices[:, :3, 3]
    return np.column_stack([middles, (_GONE_AT * _BEST_SETTING).take(classes), _RANGE.take(classes)])


def margins(fades: Array, eye: Array, distances: Distances) -> Array:
    """How many yards nearer than the place where it is gone each one is."""
    away = fades[:, :3] - eye
    left: Array = fades[:, 3] * distances.scale - np.sqrt(np.einsum("ni,ni->n", away, away))
    if distances.sight < math.inf:
        in_sight = distances.sight - np.sqrt(np.einsum("ni,ni->n", away[:, :2], away[:, :2]))
        np.minimum(left, in_sight, out=left, where=fades[:, 3] < math.inf)
    return left


def alphas(fades: Array, eye: Array, distances: Distances) -> Array:
    shares = margins(fades, eye, distances) / fades[:, 4]
    return np.where(shares > _FULL, 1.0, np.where(shares > _FAINTEST, shares, 0.0))
