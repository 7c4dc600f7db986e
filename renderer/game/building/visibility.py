"""Portal culling: which of a building's groups a camera can see."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pyglm import glm

from renderer.arrays import Array
from renderer.game.building.floors import Room
from renderer.game.building.loading import Wmo
from renderer.game.building.portals import WHOLE_PICTURE, Portal, ScreenRect, overlap, union
from renderer.gx.wmo import WmoGroupFlag
from renderer.scene.frustum import box_columns, box_depths

# A group's visibility states, from least to most visible. A DOODADS_ONLY group is not drawn, but its doodads
# can reach into the picture. An OUT_OF_VIEW group is outside the frustum, but no wall hides it.
HIDDEN, DOODADS_ONLY, OUT_OF_VIEW, IN_EXTERIOR_FOG, IN_INTERIOR_FOG = range(5)

_OF_CHILD = {OUT_OF_VIEW: DOODADS_ONLY}  # a split group can reach beyond its parent
_LEADS_OUT = int(WmoGroupFlag.EXTERIOR | WmoGroupFlag.ALWAYS_DRAWN)
_SHOWS_SKY = int(_LEADS_OUT | WmoGroupFlag.EXTERIOR_LIT | WmoGroupFlag.SHOWS_SKY | WmoGroupFlag.SHOWS_SKYBOX)
# Floors do not end exactly under their portals, so an eye this near to one counts as being on both sides.
_DOORWAY_DEPTH = 1.0
_MAX_VISITS = 6  # after which a group is given the whole picture, so that cycles of portals end at once


class VisibleGroups(NamedTuple):
    """What a camera sees of one building."""

    groups: bytes  # each group's visibility state
    outdoors: ScreenRect | None  # the part of the picture in which the world outside shows, if any
    sky: bool  # whether any sky can be seen


class Visibility:
    """Walks the portals. Unlike the client's walk it has no limit on its depth, which would leave holes."""

    def __init__(self, wmo: Wmo) -> None:
        self._wmo = wmo
        self._flags, self._indoor, self._doorways = wmo.flags, wmo.indoor, wmo.doorways
        low, high = wmo.boxes.transpose(1, 0, 2)
        self._boxes = box_columns((low + high) / 2, (high - low) / 2)
        self._always = wmo.groups_with(WmoGroupFlag.ALWAYS_DRAWN)
        self._exterior = wmo.groups_with(WmoGroupFlag.EXTERIOR)
        self._parents = {
            number: group.parent
            for number, group in wmo.groups.items()
            if group.parent is not None and 0 <= group.parent < len(wmo.flags)
        }

    @cached_property
    def _under_the_sky(self) -> list[int]:
        return [*self._wmo.groups_with(WmoGroupFlag.OUTDOORS), *self._wmo.roofless]

    def in_view(self, to_clip: glm.dmat4, rect: ScreenRect = WHOLE_PICTURE) -> Array:
        """For each group, whether its box reaches into this part of the picture."""
        left, bottom, right, top = rect
        sides = [(1, 0, 0, -left), (-1, 0, 0, right), (0, 1, 0, -bottom), (0, -1, 0, top), (0, 0, -1, 1)]
        planes = np.array(sides, float) @ np.array(to_clip)
        inside: Array = box_depths(planes, self._boxes).min(axis=0) >= 0
        return inside

    def without_portals(self, room: Room | None) -> VisibleGroups:
        """Every group is visible. This is for cameras from which walls may hide nothing."""
        states = bytes(IN_INTERIOR_FOG if room and indoor else IN_EXTERIOR_FOG for indoor in self._indoor)
        return VisibleGroups(states, WHOLE_PICTURE, sky=True)

    def through_portals(self, to_clip: glm.dmat4, eye: glm.dvec3, room: Room | None) -> VisibleGroups:
        """The groups that are seen from the camera's room, or from outside."""
        walk = _Walk(self, to_clip, eye)
        if room:
            start = self._parents.get(room.group, room.group)
            walk.enter([(start, WHOLE_PICTURE, self._indoor[start])])
        # A camera under the open sky sees over the walls, whatever its group.
        in_the_open = not room or not room.roofed
        outdoors = WHOLE_PICTURE if in_the_open else walk.outdoors
        if outdoors:
            starts = self._under_the_sky if in_the_open else self._exterior
            in_view = self.in_view(to_clip, outdoors).tolist()
            walk.enter([(number, outdoors, False) for number in starts if in_view[number]])
            for number in starts:
                walk.groups[number] = walk.groups[number] or (OUT_OF_VIEW if in_the_open else DOODADS_ONLY)
        if self._always:
            in_view = self.in_view(to_clip).tolist()
            for number in self._always:
                walk.groups[number] = IN_EXTERIOR_FOG if in_view[number] else OUT_OF_VIEW
        for child, parent in self._parents.items():
            walk.groups[child] = max(walk.groups[child], _OF_CHILD.get(state := walk.groups[parent], state))
        return VisibleGroups(bytes(walk.groups), outdoors, in_the_open or walk.sky)


class _Walk:
    """The state of one walk through the portals."""

    def __init__(self, building: Visibility, to_clip: glm.dmat4, eye: glm.dvec3) -> None:
        self._building, self._to_clip, self._eye = building, to_clip, eye
        self.groups = bytearray(len(building._flags))
        self.outdoors: ScreenRect | None = None
        self.sky = False
        self._rects: dict[Portal, ScreenRect | None] = {}

    def enter(self, waiting: list[tuple[int, ScreenRect, bool]]) -> None:
        """Walk on from some groups. Each has a rectangle, and whether only indoor groups lead to it."""
        flags, indoor, doorways = self._building._flags, self._building._indoor, self._building._doorways
        eye, point = self._eye, glm.dvec4(self._eye, 1)
        seen: dict[tuple[int, bool], ScreenRect] = {}
        visits: Counter[int] = Counter()
        for number, rect, indoors in waiting:  # the loop appends to this list
            if earlier := seen.get((number, indoors)):
                if (rect := union(earlier, rect)) == earlier:
                    continue
                visits[number] += 1
                rect = rect if visits[number] < _MAX_VISITS else WHOLE_PICTURE
            seen[number, indoors] = rect
            self.groups[number] = max(self.groups[number], IN_EXTERIOR_FOG + indoors)
            self.sky = self.sky or bool(flags[number] & _SHOWS_SKY)
            for portal, beyond, side in doorways[number]:
                height = side * glm.dot(portal.plane, point) if portal.has_plane else 0.0
                if -_DOORWAY_DEPTH < height <= 0.01 and portal.box_distance(eye) < _DOORWAY_DEPTH:
                    narrowed: ScreenRect | None = rect
                elif height < 0:
                    continue
                else:
                    if portal not in self._rects:
                        self._rects[portal] = portal.rect(self._to_clip)
                    narrowed = (through := self._rects[portal]) and overlap(rect, through)
                if narrowed and flags[beyond] & _LEADS_OUT:
                    self.outdoors, self.sky = union(self.outdoors, narrowed), True
                elif narrowed:
                    waiting.append((beyond, narrowed, indoors and indoor[beyond]))
