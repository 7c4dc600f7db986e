"""A pass's own copies of a DrawList.

A device plans a list for one set of conditions, so passes that shared a list would plan it twice a frame.
"""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

import renderer as gx

Picks = Sequence[NDArray[np.intp]]
Picker = Callable[[gx.DrawList], Picks]


class _Copies:
    def __init__(self, draws: gx.DrawList, picks: Picks) -> None:
        self.contents = [list(column) for column in _contents(draws)]
        self.picks = picks
        self.lists = [gx.DrawList(draws[number] for number in pick.tolist()) for pick in picks]


_made: WeakKeyDictionary[gx.DrawList, dict[Picker, _Copies]] = WeakKeyDictionary()


def copies(draws: gx.DrawList, picker: Picker) -> list[gx.DrawList]:
    """A list for each pick: the same objects, for as long as only the transforms change."""
    known = _made.setdefault(draws, {})
    if picker not in known or known[picker].contents != _contents(draws):
        known[picker] = _Copies(draws, picker(draws))
    made = known[picker]
    for copy, pick in zip(made.lists, made.picks, strict=True):
        copy.transforms = draws.transforms[pick]
    return made.lists


def as_given(draws: gx.DrawList) -> Picks:
    return [np.arange(len(draws))]


def solid_and_blended(draws: gx.DrawList) -> Picks:
    """The draws that hide the surface by their depth, and those that must be drawn after it to be seen."""
    traits = [(not m.blend.row.enabled, m.depth_test and m.depth_write) for m in draws.materials]
    unblended, writes = np.array(traits, bool).reshape(-1, 2)[draws.material_of].T
    solid = unblended & writes
    if solid.any():  # what is painted behind the first solid draw, such as a sky, stays there
        solid[: solid.argmax()] = unblended[: solid.argmax()]
    return [np.flatnonzero(solid), np.flatnonzero(~solid)]


def solid_then_blended(draws: gx.DrawList) -> Picks:
    return [np.concatenate(solid_and_blended(draws))]


def _contents(draws: gx.DrawList) -> list[Sequence[object]]:
    return [draws.parts, draws.materials, draws.part_of, draws.material_of]
