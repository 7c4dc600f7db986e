"""Parting the draws that hide the surface by their depth from those that must be drawn after it."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

import renderer as gx


class _Parted:
    def __init__(self, draws: gx.DrawList) -> None:
        self.contents = [list(column) for column in _contents(draws)]
        traits = [(not m.blend.row.enabled, m.depth_test and m.depth_write) for m in draws.materials]
        unblended, writes = np.array(traits, bool).reshape(-1, 2)[draws.material_of].T
        solid = unblended & writes
        if solid.any():  # what is painted behind the first solid draw, such as a sky, stays there
            solid[: solid.argmax()] = unblended[: solid.argmax()]
        self.picks = np.flatnonzero(solid), np.flatnonzero(~solid)
        self.lists = [gx.DrawList(draws[number] for number in pick.tolist()) for pick in self.picks]


_parted: WeakKeyDictionary[gx.DrawList, _Parted] = WeakKeyDictionary()


def solid_and_blended(draws: gx.DrawList) -> list[gx.DrawList]:
    """The same two lists for as long as only the transforms change, so that a device plans them once."""
    parted = _parted.get(draws)
    if parted is None or parted.contents != _contents(draws):
        parted = _parted[draws] = _Parted(draws)
    for part, pick in zip(parted.lists, parted.picks, strict=True):
        part.transforms = draws.transforms[pick]
    return parted.lists


def _contents(draws: gx.DrawList) -> list[Sequence[object]]:
    return [draws.parts, draws.materials, draws.part_of, draws.material_of]
