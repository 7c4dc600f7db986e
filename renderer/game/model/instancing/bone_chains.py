"""Splitting each bone's matrix into links that can be baked, because each follows one clock.

A bone's matrix is the product of its ancestors' movements and its own. Some of those follow the sequence,
some a global sequence, and a billboard follows the camera. Neighbours with the same clock are multiplied into
one link, and the vertex shader multiplies the links. Most bones are plain: one link, on the sequence's clock.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.game.model.animation import IDENTITY_ROTATION, ONE, ZERO, Animation
from renderer.game.model.curves import CONSTANT, SEQUENCE
from renderer.game.model.skeleton import BILLBOARD, DETACHED, SPHERICAL, about

LONGEST_CHAIN, MAX_LINKS = 16, 2048  # real models have up to five links in a chain, and a few hundred in all
MAX_CLOCKS = 5  # the sequence and four global sequences, which is what a draw's data has room for


class Factor(IntEnum):
    """A part of a bone's matrix. The first three are in the order of `Animation.bone_curves`."""

    TRANSLATION = 0
    ROTATION = 1
    SCALE = 2
    PARENT = 3  # the pose of a plain parent
    # These two are not multiplied. The shader applies the bone's flags, with the pivot in the last column.
    DETACHED = 4
    BILLBOARD = 5  # it also has the bone's own rotation


_APPLIES = {Factor.DETACHED: DETACHED, Factor.BILLBOARD: BILLBOARD}


class Link(NamedTuple):
    """The product of an earlier link, or of nothing, and one more factor."""

    earlier: int | None
    factor: Factor
    bone: int
    period: int  # as in `Curves.periods`


class BoneChains:
    """`chains` has the links of each bone that is not plain, from the root outwards."""

    def __init__(self, animation: Animation) -> None:
        self._animation, skeleton = animation, animation.skeleton
        self._periods = np.array([curves.periods for curves in animation.bone_curves])
        self.plain = ~skeleton.with_descendants(
            (self._periods > 0).any(axis=0) | (skeleton.flags & BILLBOARD > 0)
        )
        self.links: list[Link] = []
        self.chains: dict[int, list[int]] = {}
        # Each clock is named by its period. The sequence's comes first.
        self.clocks = [SEQUENCE, *sorted(set(self._periods[self._periods > 0].tolist()))]
        self.possible = len(self.clocks) <= MAX_CLOCKS and all(
            self._add_chain(bone) for bone in skeleton.order[~self.plain[skeleton.order]].tolist()
        )

    def columns(self, period: int) -> list[int]:
        """The links that are baked on one clock. On the sequence's they follow a column for every bone."""
        used = sorted({number for chain in self.chains.values() for number in chain})
        return [number for number in used if (self.links[number].period or SEQUENCE) == period]

    @np.errstate(all="ignore")
    def matrices(self, period: int, times: Array) -> Array:
        """(times, columns, 3, 4): all that is baked on one clock, at these milliseconds."""
        skeleton = self._animation.skeleton
        values = [curves.at(times, times, only=period) for curves in self._animation.bone_curves]
        pose = np.empty((len(times), 0, 4, 4), np.float32)
        if period == SEQUENCE:
            pose = skeleton.pose(skeleton.local(*values), np.eye(3))
        products: dict[int, Array] = {}
        for number, link in enumerate(self.links):
            if link.period in (period, CONSTANT):
                factor = self._factor(link, [each[:, link.bone] for each in values], pose)
                products[number] = factor if link.earlier is None else products[link.earlier] @ factor
        columns = [pose, *(products[number][:, None] for number in self.columns(period))]
        return np.concatenate([column[..., :3, :] for column in columns], axis=1, dtype=np.float32)

    def flags(self, number: int) -> int:
        """The bone's flags that a link applies; 0 for a link that is multiplied."""
        link = self.links[number]
        return int(self._animation.skeleton.flags[link.bone]) & _APPLIES.get(link.factor, 0)

    def _add_chain(self, bone: int) -> bool:
        """False if that is past the limits."""
        skeleton = self._animation.skeleton
        parent, flags = int(skeleton.parents[bone]), int(skeleton.flags[bone])
        chain = self.chains[bone] = list(self.chains.get(parent, ()))
        if parent >= 0 and self.plain[parent]:
            self._extend(chain, Factor.PARENT, bone, SEQUENCE)
        if flags & DETACHED:
            self._extend(chain, Factor.DETACHED, bone, CONSTANT)
        for factor, rest in zip(Factor, (ZERO, IDENTITY_ROTATION, ONE), strict=False):
            period = int(self._periods[factor, bone])
            if period or tuple(self._animation.bone_curves[factor].constant[bone]) != rest:
                self._extend(chain, factor, bone, period)
        if flags & BILLBOARD:
            period = int(self._periods[Factor.ROTATION, bone]) if flags & SPHERICAL else CONSTANT
            self._extend(chain, Factor.BILLBOARD, bone, period)
        return len(chain) <= LONGEST_CHAIN and len(self.links) <= MAX_LINKS

    def _extend(self, chain: list[int], factor: Factor, bone: int, period: int) -> None:
        last, earlier = self.links[chain[-1]] if chain else None, None
        if (
            last
            and not _APPLIES.keys() & {last.factor, factor}
            and len({last.period, period} - {CONSTANT}) < 2
        ):
            earlier, period = chain.pop(), period or last.period
        chain.append(len(self.links))
        self.links.append(Link(earlier, factor, bone, period))

    def _factor(self, link: Link, values: list[Array], pose: Array) -> Array:
        skeleton = self._animation.skeleton
        pivot, (translation, rotation, scale) = skeleton.pivots[link.bone], values
        if link.factor is Factor.PARENT:
            return pose[:, skeleton.parents[link.bone]]
        if link.factor in _APPLIES:
            matrices = about(pivot, rotation, np.where(scale < 0, -1, 1))
            matrices[:, :3, 3] = pivot
            return matrices
        if link.factor is Factor.ROTATION:
            return about(pivot, rotation, np.ones(1))
        matrices = np.tile(np.eye(4), (len(scale), 1, 1))
        if link.factor is Factor.SCALE:
            matrices[:, :3, :3] *= scale[:, None]
        matrices[:, :3, 3] = pivot - pivot * scale if link.factor is Factor.SCALE else translation
        return matrices
