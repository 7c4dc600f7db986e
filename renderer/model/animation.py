"""One sequence of a model, ready to be asked for any moment."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.errors import naming
from renderer.files.search import Search
from renderer.formats.m2.arrays import Array
from renderer.formats.m2.model import M2
from renderer.formats.m2.tracks import Kind, bone_rotation, read_anim, read_keys
from renderer.model.curves import Curves
from renderer.model.search import anim_name, find_anim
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
        self._m2, self._skeleton, self._search = m2, skeleton, search
        self._sequence = m2.sequences[number].source if m2.sequences else 0
        self._period = m2.sequences[number].duration if m2.sequences else 0
        self.path = search.file
        self._anims: dict[int, bytes | None] = {}
        self._bones = self._movement(m2.bones, bone_rotation(m2))
        self._transforms = self._movement(m2.transforms, Kind.QUATERNION)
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
        with naming(self.path):
            return Curves(read_keys(self._m2, tracks, kind, self._sequence, self._anim), default)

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

    def _movement(self, records: Array, rotation: Kind) -> tuple[Curves, Curves, Curves]:
        return (
            self.curves(records["translation"], Kind.VECTOR, ZERO),
            self.curves(records["rotation"], rotation, UNTURNED),
            self.curves(records["scale"], Kind.VECTOR, ONE),
        )

    def _anim(self, number: int) -> bytes | None:
        if number not in self._anims:
            if file := find_anim(self._m2, self._search, number):
                self._anims[number] = self._search.note(file).parse(read_anim)
            else:
                self._anims[number] = None
                name = anim_name(self._m2, self._search, number)
                message = f"{self.path}: {name} is not beside it, so it is drawn at rest"
                warnings.warn(message, gx.GxWarning, stacklevel=2)
        return self._anims[number]
