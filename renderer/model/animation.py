"""One sequence of a model, ready to be asked for any moment."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.files.search import Search
from renderer.formats.m2.arrays import Array
from renderer.formats.m2.model import M2
from renderer.formats.m2.tracks import Keys, Kind, bone_rotation
from renderer.model.curves import Curves
from renderer.model.keyframes import Keyframes
from renderer.model.skeleton import Skeleton, about

ZERO, ONE, UNTURNED = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0), (0.0, 0.0, 0.0, 1.0)
TEXTURE_CENTRE = np.array([[0.5, 0.5, 0.0]])


class Paint(NamedTuple):
    """All that a moment decides about materials. The indexes are those of the model's tables."""

    colors: list[list[float]]
    alphas: list[float]
    weights: list[float]
    transforms: list[list[list[float]]]


class Animation:
    def __init__(self, m2: M2, skeleton: Skeleton, number: int, search: Search) -> None:
        self._m2, self._keys, self.path = m2, Keyframes(m2, number, search), search.file
        self._period = self._keys.sequence.duration
        # A sequence that is borrowed from a parent skeleton turns the bones about the parent's pivots.
        self._skeleton = Skeleton(self._keys.bones, m2.depths) if self._keys.sequence.inherited else skeleton
        self._bones = _movement(self._keys.of_bones, bone_rotation(m2))
        self._transforms = _movement(
            lambda field, kind: self._keys.of_model(m2.transforms[field], kind), Kind.QUATERNION
        )
        self._tints = (
            self.curves(m2.colors["color"], Kind.VECTOR, ONE),
            self.curves(m2.colors["alpha"], Kind.FRACTION, [1]),
            self.curves(m2.weights["weight"], Kind.FRACTION, [1]),
        )
        every = (*self._bones, *self._transforms, *self._tints)
        self.reshapes = any(curves.moves for curves in (*self._bones, *self._tints))
        # Where only global sequences move anything, the sequence's own length says nothing about the loop.
        own = self._period if any(curves.follows_sequence for curves in every) else 0
        self.duration = (own or max(curves.longest_loop for curves in every)) / 1000

    def curves(self, tracks: Array, kind: Kind, default: Sequence[float]) -> Curves:
        return Curves(self._keys.of_model(tracks, kind), default)

    def sample(self, curves: Curves, time: float) -> Array:
        if not abs(time) < 1e12:
            raise gx.GxError(f"the time must be a number of seconds below 1e12, not {time}")
        clock = round(time * 1000, 4)  # or 1.001 seconds would fall short of a key at 1001
        return curves.at(clock % self._period if self._period else 0.0, clock)

    @np.errstate(all="ignore")
    def bones(self, time: float, facing: Array) -> Array:
        translations, rotations, scales = (self.sample(curves, time) for curves in self._bones)
        local = about(self._skeleton.pivots, rotations, scales)
        local[:, :3, 3] += translations
        return self._skeleton.pose(local, facing)

    @np.errstate(all="ignore")
    def paint(self, time: float) -> Paint:
        colors, alphas, weights = (self.sample(curves, time) for curves in self._tints)
        transforms = []
        if len(self._m2.transforms):
            translations, rotations, scales = (self.sample(curves, time) for curves in self._transforms)
            matrices = about(TEXTURE_CENTRE, rotations, scales)
            # Unlike a bone, a texture is moved first, and then scaled and turned.
            matrices[:, :3, 3] += np.einsum("nij,nj->ni", matrices[:, :3, :3], translations)
            transforms = matrices.clip(-1e30, 1e30).tolist()
        return Paint(colors.clip(0, 16).tolist(), alphas[:, 0].tolist(), weights[:, 0].tolist(), transforms)

    def attachments_shown(self, time: float) -> Array:
        """For each of the model's attachment points, whether what hangs there is shown."""
        shown: Array = self.sample(self._attachments, time)[..., 0] > 0.5
        return shown

    @cached_property
    def _attachments(self) -> Curves:
        return Curves(self._keys.of_attachments(), [1])


def _movement(keys: Callable[[str, Kind], Keys], rotation: Kind) -> tuple[Curves, Curves, Curves]:
    return (
        Curves(keys("translation", Kind.VECTOR), ZERO),
        Curves(keys("rotation", rotation), UNTURNED),
        Curves(keys("scale", Kind.VECTOR), ONE),
    )
