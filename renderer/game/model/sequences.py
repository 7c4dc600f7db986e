"""All of a model's animations: their names, how one is asked for, and their keys once they are played."""

from collections.abc import Iterable
from copy import copy
from difflib import get_close_matches
from functools import cached_property

import numpy as np

import renderer as gx
from renderer.errors import warn
from renderer.files.search import Search
from renderer.files.tables import find_table
from renderer.formats.m2.model import M2
from renderer.formats.m2.names import ANIMATIONS, sequence_names
from renderer.game.model.animation import Animation, HeldBones
from renderer.game.model.search import missing_anim
from renderer.game.model.skeleton import Skeleton
from renderer.records import Sequence

STAND, HANDS_CLOSED, MOUNT = 0, 15, 91  # animation ids
FINGERS = {1: range(8, 13), 2: range(13, 18)}  # the key bones of each hand, by the hand's attachment point


class Sequences:
    """A model shares this with the models that are made from it, so their keys are read and baked once."""

    def __init__(self, m2: M2, search: Search) -> None:
        self._m2, self._search = m2, search
        self.ids = [sequence.id for sequence in m2.sequences]
        self.names = tuple(sequence_names(self.ids, _names_by_id(search, set(self.ids))))
        self.skeleton = Skeleton(m2.bones, m2.depths)
        self._loaded: dict[int, Animation] = {}
        self._held: HeldBones | None = None
        self._by_closed_hands: dict[frozenset[int], Sequences] = {}

    def __getitem__(self, number: int) -> Animation:
        if number not in self._loaded:
            self._loaded[number] = Animation(self._m2, self.skeleton, number, self._search, self._held)
        return self._loaded[number]

    def holding(self, points: Iterable[int]) -> "Sequences":
        """The same animations with each hand closed whose attachment point is among these."""
        hands = frozenset(FINGERS.keys() & set(points))
        if not hands or HANDS_CLOSED not in self.ids:
            return self
        if hands not in self._by_closed_hands:
            fingers = np.isin(self._m2.bones["key_bone"], [key for hand in hands for key in FINGERS[hand]])
            closed = [curves.at(0, 0) for curves in self[self.ids.index(HANDS_CLOSED)].bone_curves]
            other = copy(self)
            other._loaded, other._by_closed_hands = {}, {}
            other._held = HeldBones(self.skeleton.with_descendants(fingers), closed)
            self._by_closed_hands[hands] = other
        return self._by_closed_hands[hands]

    @cached_property
    def records(self) -> tuple[Sequence, ...]:
        """The public record of each."""
        return tuple(
            Sequence(
                number,
                self.names[number],
                each.id,
                each.variation,
                each.duration / 1000,
                each.external,
                missing_anim(self._m2, self._search, number),
            )
            for number, each in enumerate(self._m2.sequences)
        )

    def number(self, animation: int | str | None) -> int:
        """The sequence with this number or name, or with the game's id, as in "id:69". None is Stand."""
        if animation is None:
            return self.ids.index(STAND) if STAND in self.ids else 0
        if isinstance(animation, gx.Camera):  # which the scenes of other kinds take first
            raise gx.GxError("a model's first argument is its animation; give the camera as camera=")
        wanted = str(animation).strip().lower()
        for number, (name, id) in enumerate(zip(self.names, self.ids, strict=True)):
            if wanted in (name.lower(), str(number), f"id:{id}"):
                return number
        usual_names = [name.lower() for name in sequence_names(self.ids)]
        if wanted in usual_names:
            return usual_names.index(wanted)
        known = [f"id:{id}" for id in sorted(set(self.ids))] if wanted.startswith("id:") else self.names
        some = dict.fromkeys([*get_close_matches(wanted.title(), known, 3), *known[:12]])
        rest = f" and {more} more that `gxr info` lists" if (more := len(known) - len(some)) else ""
        raise gx.GxError(
            f"there is no animation {animation!r}; it has {', '.join(some) or 'none'}{rest}",
            self._search.file,
        )


def _names_by_id(search: Search, ids: set[int]) -> dict[int, str]:
    """The names in the data's own AnimationData, and the usual ones where that has none."""
    names = {id: ANIMATIONS[id] for id in ids if id in ANIMATIONS}
    if ids <= {STAND}:  # as in most doodads, which are spared the search for the table
        return names
    try:
        table = find_table(search, "AnimationData")
        return names | {id: name for id in ids if (row := table.get(id)) and (name := row["name"].strip())}
    except gx.GxError as error:
        warn(
            "unreadable-table",
            f"its animations keep their usual names: {error}",
            search.file,
            "AnimationData",
        )
        return names
