"""The tracks of many prototypes as one set of curves, so that a frame samples them all in one call."""

import numpy as np

from renderer.arrays import Array
from renderer.game.model.curves import Curves


class JoinedTracks:
    def __init__(self) -> None:
        self._members: dict[int, Curves] = {}  # by the prototype's number
        self._joined: tuple[Curves, Array] | None = None  # with each prototype's first track

    def set(self, number: int, curves: Curves | None) -> None:
        if self._members.pop(number, None) or curves:
            self._joined = None
        if curves:
            self._members[number] = curves

    def pick(self, numbers: Array, tracks: Array, moments: Array, clocks: Array) -> Array:
        """As `Curves.pick`, where each row of `tracks` counts within the prototype that `numbers` names."""
        if self._joined is None:
            counts = np.array([len(curves.periods) for curves in self._members.values()])
            firsts = np.zeros(max(self._members) + 1, np.intp)
            firsts[list(self._members)] = counts.cumsum() - counts
            self._joined = Curves.joined(list(self._members.values())), firsts
        curves, firsts = self._joined
        return curves.pick(tracks + firsts.take(numbers)[:, None], moments, clocks)
