"""All the terrain of a world: its tiles' handles, rays at its ground, and what was moved far."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

import renderer as gx
from renderer import validate
from renderer.formats.adt.grid import TILE, TILES, TileIndex
from renderer.game.scenery import Scenery
from renderer.game.terrain.objects import Objects
from renderer.game.terrain.ray_cast import cast_ray, checked_ray
from renderer.game.terrain.tile_object import Origin, TileObject
from renderer.scene.frame import Frame

if TYPE_CHECKING:
    from renderer.game.terrain.streaming import PlacedTerrain

_MAX_LISTED = 20


class PlacedTerrains(Scenery):
    """What was moved can be in sight while its tile is not loaded. It is then held from here."""

    def __init__(self, world: "gx.World") -> None:
        self.objects, self.placed = world._shared_scenery(Objects), list["PlacedTerrain"]()
        self._moved, self._places = list[TileObject](), np.empty((0, 2))
        self._changes = self.objects.changes  # when those two were made
        self._in_sight: dict[TileObject, bool] = {}  # False for one whose file could not be opened
        world._terrains = self

    def add(self, terrain: "PlacedTerrain") -> None:
        self.placed.append(terrain)
        self._find_moved()

    def remove(self, terrain: "PlacedTerrain") -> None:
        self.placed.remove(terrain)
        self._find_moved()
        self._keep_only(self._moved)

    @property
    def indices(self) -> set[TileIndex]:
        """Of all their tiles, loaded or not."""
        return {index for each in self.placed for index in each._indices}

    def has(self, handle: object) -> TypeGuard[TileObject]:
        return isinstance(handle, TileObject) and handle._objects is self.objects

    def tile_objects(self, tile: Sequence[int]) -> list[TileObject]:
        column, row = validate.integers("a tile", tile, 2, 0, TILES - 1)
        if not (having := [each for each in self.placed if (column, row) in each._numbers]):
            known = [f"{a}_{b}" for a, b in sorted(self.indices)]
            listed = ", ".join(known[:_MAX_LISTED]) + ", ..." * (len(known) > _MAX_LISTED)
            raise gx.GxError(f"the world has no tile {column}_{row}; it has {listed or 'none'}")
        handles: list[TileObject] = []
        for each in having:
            handles += self.objects.of_tile(
                each._store.read((column, row)), each._store.assets, each._transform
            )
        return list(dict.fromkeys(handles))

    def cast_ray(self, start: validate.Floats, direction: validate.Floats) -> gx.Pick | None:
        ray = checked_ray(start, direction)
        met = (cast_ray(each._store, each._indices, each._transform, ray, each) for each in self.placed)
        return min(filter(None, met), key=lambda each: each.distance, default=None)

    def _locate(self, frame: Frame) -> None:
        """Have in the world those that have been moved to within sight, wherever they came from."""
        if self._changes != self.objects.changes:
            self._find_moved()
        if not self._moved and not self._in_sight:
            return
        reach = frame.location.sight + TILE if frame.location.sight > 0 else 0  # from high up, nothing shows
        in_sight = np.hypot(*(self._places - frame.camera.eye[:2]).T) < reach
        self._keep_only(near := [self._moved[number] for number in in_sight.nonzero()[0].tolist()])
        for handle in (each for each in near if each not in self._in_sight):
            assets, name = handle._origins[-1].assets, handle._reference.stored_name
            thing = assets.building(name, gx.Building) if handle.kind == "building" else assets.model(name)
            if thing is not None:
                self.objects.hold([handle], thing)
            self._in_sight[handle] = thing is not None
            assets.summary.tell()

    def _find_moved(self) -> None:
        """What was moved comes and goes with its terrain."""
        moved = (each for each in self.objects.edited.values() if each._moved_to is not None)
        self._moved = [each for each in moved if any(_lists(terrain, each) for terrain in self.placed)]
        self._places = np.reshape([each.transform[:2, 3] for each in self._moved], (-1, 2))
        self._changes = self.objects.changes

    def _keep_only(self, wanted: list[TileObject]) -> None:
        if leaving := self._in_sight.keys() - wanted:
            self.objects.let_go([each for each in leaving if self._in_sight.pop(each)])


def _lists(terrain: "PlacedTerrain", handle: TileObject) -> bool:
    own = partial(Origin, terrain._store.assets, terrain._transform.tobytes())
    return any(each.tile in terrain._numbers and each.is_like(own(each.tile)) for each in handle._origins)
