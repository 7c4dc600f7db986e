"""One building in its place in a World."""

import math
from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from renderer import validate
from renderer.arrays import Array, box_corners, transformed
from renderer.game.building.contents import Contents
from renderer.game.building.culling import Culling
from renderer.game.building.geometry import GroupPrototype
from renderer.game.building.lighting import room_ambient
from renderer.game.building.visibility import HIDDEN, IN_INTERIOR_FOG, OUT_OF_VIEW
from renderer.game.model.instancing import fade
from renderer.game.model.instancing.table import new_settings, scenery_ids
from renderer.game.scenery import WHITE, Placed
from renderer.loading import pause

if TYPE_CHECKING:
    from renderer.game.building.placed_buildings import PlacedBuildings


class PlacedBuilding(Placed, validate.FixedAttributes):
    """What `World.add` gives for a building. Assign to `transform`, `tint` and `visible` to change it.

    Its groups and then its doodads are rows of the world's table of instances.
    """

    @validate.made_by("World.add")
    def __init__(
        self,
        contents: Contents,
        buildings: "PlacedBuildings",
        transform: Array,
        sets: Collection[int],
        *,
        doodads_fade: bool,
        **culling: bool,
    ) -> None:
        self._contents, self._buildings, self._culling_options = contents, buildings, culling
        self._instances, geometry = buildings.instances, contents.geometry
        library = self._instances.library
        library.hold(contents)
        self._held: list[object] = [contents]
        own = room_ambient(contents.wmo, max(sets))
        ambient = None if np.array_equal(own, room_ambient(contents.wmo)) else own
        groups = [
            library.number(contents, (n, str(ambient)), partial(GroupPrototype, geometry, each, ambient))
            for n, each in enumerate(geometry.groups)
        ]
        self._groups = np.array([each.group for each in geometry.groups], np.intp)
        self._doodads = np.empty(0, np.intp)  # the numbers of those that have rows
        self._pending, self._doodads_fade = contents.doodads.in_sets(sets), doodads_fade
        self._first_id = buildings.free_id(int(scenery_ids(geometry.name, transform[:3, 3][None])[0]))
        self._settings = settings = new_settings(len(groups))
        settings["playing"]["prototype"], settings["id"] = groups, self._first_id + np.arange(len(groups))
        # The eye and the distances for which doodads were last added, and how far off the next one was.
        self._last_added: tuple[Sequence[float], fade.Distances, float] | None = None
        self._seen: bytes | None = None  # each group's visibility state in the last frame
        self._rows = self._instances.add_scenery(self._set_transform(transform), settings)
        self._tint, self._visible = WHITE, True
        buildings.add(self)
        self._hide()
        if not doodads_fade:
            self._add_doodads(np.ones(len(self._pending), bool))

    @property
    def transform(self) -> Array:
        """From the building's own space to the world, as a read-only 4x4 array."""
        return self._transform

    @transform.setter
    def transform(self, value: Any) -> None:
        validate.matrix("transform", value)
        self._edit(transforms=self._set_transform(value))
        self._buildings.note_change()

    @property
    def tint(self) -> tuple[float, ...]:
        """R, G, B and A, which multiply its colour and that of its doodads. An alpha below 1 fades them."""
        return self._tint

    @tint.setter
    def tint(self, value: Any) -> None:
        if (tint := validate.rgba("tint", value)) != self._tint:
            self._tint = self._settings["tint"] = tint
            self._edit()

    @property
    def visible(self) -> bool:
        """Whether it is drawn, with its doodads and liquids. No camera is in the rooms of a hidden one."""
        return self._visible

    @visible.setter
    def visible(self, value: bool) -> None:
        if bool(value) != self._visible:
            self._visible = bool(value)
            self._hide()
            self._buildings.note_change()

    @property
    def visible_groups(self) -> list[int]:
        """The numbers of the groups that the last frame drew."""
        if (frame := self._buildings.last_frame) is None or not self._is_shown:
            return []
        seen = np.frombuffer(self._seen, np.uint8) >= OUT_OF_VIEW if self._seen else True
        numbers: list[int] = (self._culling.groups_in_view(frame) & seen).nonzero()[0].tolist()
        return numbers

    @property
    def _is_shown(self) -> bool:
        return self._visible and "buildings" not in self._buildings.hidden

    def _add_doodads_near(self, eye: Sequence[float], distances: fade.Distances, reach: float) -> None:
        """Add the doodads that can show from within `reach` of the eye."""
        if (last := self._last_added) and last[1] == distances and math.dist(eye, last[0]) + reach < last[2]:
            return
        doodads, pending = self._contents.doodads, self._pending
        fades = fade.fades_of(doodads.boxes(pending), self._transform @ doodads.transforms[pending])
        gaps = -fade.margins(fades, np.array(eye), distances)  # how far the eye must move for each to show
        near = doodads.sharing_models(pending, pending[~(gaps > reach)])
        if near.any():
            self._add_doodads(near)
        self._last_added = eye, distances, gaps[~near].min(initial=math.inf)
        pause()

    def _add_doodads(self, which: Array) -> None:
        """Give rows to those of the pending doodads that a mask picks."""
        doodads, library = self._contents.doodads, self._instances.library
        by_model = doodads.by_model(self._pending[which])
        for model in by_model:
            library.hold(model)
            self._held.append(model)
        numbers = np.concatenate([self._doodads[:0], *by_model.values()])
        settings, counts = new_settings(len(numbers)), list(map(len, by_model.values()))
        settings["playing"]["prototype"] = np.repeat(list(map(library.number_of, by_model)), counts)
        settings["id"] = self._first_id + len(self._groups) + numbers
        settings["interior"], settings["fades"] = doodads.indoors[numbers], self._doodads_fade
        transforms, settings["light"] = doodads.placed(numbers, self._transform)
        settings["tint"] = self._tint
        self._rows = np.concatenate([self._rows, self._instances.add_scenery(transforms, settings)])
        self._settings = np.concatenate([self._settings, settings], dtype=settings.dtype)
        self._doodads, self._pending = np.concatenate([self._doodads, numbers]), self._pending[~which]
        self._hide()
        if seen := self._seen:
            self._seen = None
            self._show(seen)

    def _id_of(self, group: int) -> int | None:
        """A group's id in the table of instances. One with nothing to draw has none."""
        places = (self._groups == group).nonzero()[0]
        return self._first_id + int(places[0]) if len(places) else None

    def _hide(self) -> None:
        """Hide those of its rows that it or the world leaves out, and show the others."""
        if self in self._buildings:
            visible = np.full(len(self._rows), self._is_shown)
            visible[len(self._groups) :] &= "doodads" not in self._buildings.hidden
            self._instances.table.show(self._rows, visible)

    def _edit(self, **columns: Array) -> None:
        if self in self._buildings:  # once it has left, its rows are another's
            table = self._instances.table
            self._settings["interior"] = table.settings["interior"][self._rows]
            table.edit(self._rows, settings=self._settings, **columns)

    def _show(self, seen: bytes) -> bool:
        """Set each group's visibility state, and return whether any has changed."""
        if seen == self._seen:
            return False
        self._seen, states, doodads = seen, np.frombuffer(seen, np.uint8), self._contents.doodads
        of_groups, of_doodads = states[self._groups], doodads.highest_states(states)[self._doodads]
        occluded = np.concatenate([of_groups < OUT_OF_VIEW, of_doodads == HIDDEN])
        interior = np.concatenate([of_groups, of_doodads]) == IN_INTERIOR_FOG
        self._instances.occlude(self._rows, occluded, interior)
        return True

    def _points(self) -> Array:
        """The corners of its groups' boxes."""
        boxes = self._contents.wmo.boxes
        corners = box_corners(boxes[np.isfinite(boxes).all(axis=(1, 2))]).reshape(-1, 3)
        return transformed(corners, self._transform)

    def _leave(self) -> None:
        self._buildings.remove(self)
        self._instances.remove_scenery(self._rows)
        for owner in self._held:
            self._instances.library.release(owner)

    def _set_transform(self, transform: Any) -> Array:
        """Set its transform and its doodads' lights, and return the transform of each of its rows."""
        self._transform = np.array(transform, np.float64)
        self._transform.flags.writeable = False
        self._last_added = None
        self._culling = Culling(self._contents, self._transform, **self._culling_options)
        count = len(self._groups)
        doodads, self._settings["light"][count:] = self._contents.doodads.placed(
            self._doodads, self._transform
        )
        return np.concatenate([np.tile(self._transform, (count, 1, 1)), doodads])
