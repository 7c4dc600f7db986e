"""One building in its place in a World."""

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from renderer import validate
from renderer.formats.wmo.root import Array
from renderer.game.building.contents import Contents
from renderer.game.building.culling import Culling
from renderer.game.building.geometry import GroupPrototype
from renderer.game.building.lighting import room_ambient
from renderer.game.building.visibility import HIDDEN, IN_INTERIOR_FOG, OUT_OF_VIEW
from renderer.game.model.boxes import box_corners
from renderer.game.model.instancing.table import new_settings, scenery_ids
from renderer.game.scenery import Placed

if TYPE_CHECKING:
    from renderer.game.building.placed_buildings import PlacedBuildings


class PlacedBuilding(Placed):
    """What `World.add` gives for a building. Assign to `transform` to move it.

    Its groups and then its doodads are rows of the world's table of instances.
    """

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
        library, by_model = self._instances.library, contents.doodads.of_sets(sets)
        self._held = [contents, *by_model]
        for owner in self._held:
            library.hold(owner)
        own = room_ambient(contents.wmo, max(sets))
        ambient = None if np.array_equal(own, room_ambient(contents.wmo)) else own
        groups = [
            library.number(contents, (n, str(ambient)), partial(GroupPrototype, geometry, each, ambient))
            for n, each in enumerate(geometry.groups)
        ]
        self._groups = np.array([each.group for each in geometry.groups], np.intp)
        self._doodads = np.concatenate([np.empty(0, np.intp), *by_model.values()])
        models = np.repeat(
            [library.number_of(model) for model in by_model], list(map(len, by_model.values()))
        )
        self._settings = settings = new_settings(len(groups) + len(models))
        settings["playing"]["prototype"] = np.concatenate([groups, models])
        settings["id"] = scenery_ids(geometry.name, transform[:3, 3][None]) + np.arange(len(settings))
        settings["interior"][len(groups) :] = contents.doodads.indoors[self._doodads]
        settings["fades"][len(groups) :] = doodads_fade
        self._seen: bytes | None = None  # what a `Sight` last said of each group
        self._rows = self._instances.add_scenery(self._stand_at(transform), settings)
        buildings.add(self)

    @property
    def transform(self) -> Array:
        """From the building's own space to the world, as a read-only 4x4 array."""
        return self._transform

    @transform.setter
    def transform(self, value: Any) -> None:
        validate.matrix("transform", value)
        table, transforms = self._instances.table, self._stand_at(value)
        self._settings["interior"] = table.settings["interior"][self._rows]
        table.edit(self._rows, transforms=transforms, settings=self._settings)
        self._buildings.note_change()

    @property
    def visible_groups(self) -> list[int]:
        """The numbers of the groups that the last frame drew."""
        if (frame := self._buildings.last_frame) is None:
            return []
        seen = np.frombuffer(self._seen, np.uint8) >= OUT_OF_VIEW if self._seen else True
        numbers: list[int] = (self._culling.groups_in_view(frame) & seen).nonzero()[0].tolist()
        return numbers

    def _show(self, seen: bytes) -> bool:
        """Take what a `Sight` says of each group, and say whether that is news."""
        if seen == self._seen:
            return False
        self._seen, ways, doodads = seen, np.frombuffer(seen, np.uint8), self._contents.doodads
        of_groups, of_doodads = ways[self._groups], doodads.best_ways(ways)[self._doodads]
        occluded = np.concatenate([of_groups < OUT_OF_VIEW, of_doodads == HIDDEN])
        interior = np.concatenate([of_groups, of_doodads]) == IN_INTERIOR_FOG
        self._instances.occlude(self._rows, occluded, interior)
        return True

    def _points(self) -> Array:
        """The corners of its groups' boxes."""
        boxes = self._contents.wmo.boxes
        corners = box_corners(boxes[np.isfinite(boxes).all(axis=(1, 2))]).reshape(-1, 3)
        placed: Array = corners @ self._transform[:3, :3].T + self._transform[:3, 3]
        return placed

    def _leave(self) -> None:
        self._buildings.remove(self)
        self._instances.remove_scenery(self._rows)
        for owner in self._held:
            self._instances.library.release(owner)

    def _stand_at(self, transform: Any) -> Array:
        """Gives the transforms of its rows, and writes its doodads' lights into their settings."""
        self._transform = np.array(transform, np.float64)
        self._transform.flags.writeable = False
        self._culling = Culling(self._contents, self._transform, **self._culling_options)
        count = len(self._groups)
        doodads, self._settings["light"][count:] = self._contents.doodads.placed(
            self._doodads, self._transform
        )
        return np.concatenate([np.tile(self._transform, (count, 1, 1)), doodads])
