"""The doodads and buildings of tiles, each put into a world once however many tiles list it."""

from collections.abc import Iterable, Sequence

import numpy as np

import renderer as gx
from renderer.caches import InUse
from renderer.formats.adt.placements import TileObjects
from renderer.formats.chunks import Reference
from renderer.game.assets import Assets
from renderer.game.building.placed_buildings import PlacedBuildings
from renderer.game.building.placement import PlacedBuilding
from renderer.game.model.instancing.table import new_settings, scenery_ids
from renderer.game.scenery import Scenery
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.tile_object import (
    Identity,
    Origin,
    TileObject,
)
from renderer.game.terrain.tile_object import Matrix as Matrix
from renderer.game.terrain.tile_object import TileReference as TileReference

Key = tuple[Reference, Identity]


def references_of(placements: TileObjects, transform: Matrix) -> list[TileReference]:
    """One for each file that the placements name. `transform` takes the map to the world."""
    transforms, sets = transform @ placements.transforms, placements.doodad_sets or [()] * len(placements)
    # Editors give one id to different things, so the same thing also has the same name and place.
    identities = np.column_stack([placements.unique_ids, transforms[:, :3, 3].round()]).tolist()
    rows: dict[Reference, dict[Identity, int]] = {}
    for row, name in enumerate(placements.names):
        rows.setdefault(name.lower() if isinstance(name, str) else name, {})[tuple(identities[row])] = row
    return [
        TileReference(
            name,
            placements.names[own[0]],
            list(by_identity),
            transforms[own],
            [sets[n] for n in own],
            bool(placements.doodad_sets),
        )
        for name, by_identity in rows.items()
        for own in [list(by_identity.values())]
    ]


def place_building(
    buildings: PlacedBuildings,
    building: "gx.Building",
    transform: Matrix,
    sets: Iterable[int],
    *,
    in_terrain: bool,
) -> PlacedBuilding:
    """Maps name doodad sets that a building lacks. It then shows its first alone."""
    known = {0, *(number for number in sets if number < len(building.doodad_sets))}
    options = {"portals": True, "in_terrain": in_terrain}
    return PlacedBuilding(building._contents, buildings, transform, known, doodads_fade=True, **options)


class Objects(Scenery):
    """What tiles have put into one world. Tiles that were opened apart share it too."""

    def __init__(self, world: "gx.World") -> None:
        self._instances, self._buildings = world._instances, world._shared_scenery(PlacedBuildings)
        self.handles: dict[int | PlacedBuilding, TileObject] = {}  # of those in the world, by row or building
        self.edited: dict[Key, TileObject] = {}
        self._in_world: dict[Key, TileObject] = {}
        self._absent: InUse[Key, TileObject] = InUse()  # those that a user may still hold
        self.shows_doodads = True
        self.changes = 0  # counts the edits, and the changes of which tiles list what was edited

    # Tiles

    def origin_of(self, tile: LoadedTile, assets: Assets, transform: Matrix) -> Origin:
        """For a tile that arrives. If its file has been saved, it may no longer list what was edited."""
        origin = Origin(assets, transform.tobytes(), tile.index)
        if edited := [each for each in self.edited.values() if any(map(origin.is_like, each._origins))]:
            references = _all_references(tile, assets, transform)
            listed = {(each.name, identity) for each in references for identity in each.identities}
            for handle in edited:
                if handle._key not in listed and len(handle._origins) > 1:
                    handle._origins = tuple(each for each in handle._origins if not each.is_like(origin))
                    self.changes += 1
                elif handle._key not in listed:
                    handle.reset()
        return origin

    def of_tile(self, tile: LoadedTile, assets: Assets, transform: Matrix) -> list[TileObject]:
        """The handles of all that the tile lists. No file is opened for them."""
        origin = Origin(assets, transform.tobytes(), tile.index)
        references = _all_references(tile, assets, transform)
        handles = [handle for each in references for handle in self._handles(each, origin)]
        self._absent.update({each._key: each for each in handles if each._placed is None})
        return handles

    def add(self, reference: TileReference, thing: "gx.Model | gx.Building", origin: Origin) -> None:
        """Place those of the reference's placements that no other tile has placed."""
        self.hold(self._handles(reference, origin), thing)

    def remove(self, references: Iterable[TileReference]) -> None:
        """Take out those of the references' placements that no other tile lists."""
        self.let_go([self._in_world[each.name, one] for each in references for one in each.identities])

    # Edits

    def note_edit(self, handle: TileObject) -> None:
        if handle._is_edited:
            self.edited[handle._key] = handle
        else:
            self.edited.pop(handle._key, None)
        self.changes += 1
        self._apply(handle)

    def _hide(self, kinds: frozenset[str]) -> None:
        self.shows_doodads = "doodads" not in kinds
        doodads = {row: each._visible for row, each in self.handles.items() if isinstance(row, int)}
        visible = np.array(list(doodads.values()), bool) & self.shows_doodads
        self._instances.table.show(np.array(list(doodads), np.intp), visible)

    def _apply(self, handle: TileObject) -> None:
        """Make what is in the world agree with its handle."""
        placed, table = handle._placed, self._instances.table
        if isinstance(placed, PlacedBuilding):
            if not np.array_equal(placed.transform, handle.transform):
                placed.transform = handle.transform
            placed.tint, placed.visible = handle.tint, handle.visible
        elif placed is not None:
            settings = table.settings[rows := np.array([placed])]
            settings["tint"] = handle.tint
            table.edit(rows, transforms=handle.transform, settings=settings)
            table.show(rows, np.array([handle.visible and self.shows_doodads]))

    # Coming and going

    def _handles(self, reference: TileReference, origin: Origin) -> list[TileObject]:
        handles, absent = [], self._absent or None
        for number, identity in enumerate(reference.identities):
            key = reference.name, identity
            handle = self._in_world.get(key) or (absent.get(key) if absent else None)
            handle = handle or TileObject(self, reference, number)
            if origin not in handle._origins:
                # The same tile may have been opened again, and the earlier terrain must not be kept alive.
                others = (each for each in handle._origins if each.tile != origin.tile)
                handle._origins = (*others, origin) if handle._origins else (origin,)
                self.changes += key in self.edited
            handles.append(handle)
        return handles

    def hold(self, handles: list[TileObject], thing: "gx.Model | gx.Building") -> None:
        """They are all of this model or building. Those that are not in the world are put there."""
        new = [each for each in handles if each._placed is None]
        placed: Sequence[int | PlacedBuilding]
        if isinstance(thing, gx.Building):
            sets = [each._reference.doodad_sets[each._number] for each in new]
            placed = [
                place_building(self._buildings, thing, each.transform, own, in_terrain=True)
                for each, own in zip(new, sets, strict=True)
            ]
        else:
            placed = self._add_doodads(new, thing) if new else []
        for handle, where in zip(new, placed, strict=True):
            handle._placed, self.handles[where], self._in_world[handle._key] = where, handle, handle
            if handle._is_edited:
                self._apply(handle)
        for handle in handles:
            handle._holds += 1

    def _add_doodads(self, handles: list[TileObject], model: "gx.Model") -> list[int]:
        """Gives their rows. They stand where their tile says."""
        library, settings = self._instances.library, new_settings(len(handles))
        library.hold(model, len(handles))
        settings["playing"]["prototype"], settings["fades"] = library.number_of(model), True
        settings["id"] = scenery_ids(str(handles[0]._key[0]), np.array([each._key[1] for each in handles]))
        transforms = np.array([each._reference.transforms[each._number] for each in handles])
        rows = self._instances.add_scenery(transforms, settings)
        self._instances.table.visible[rows] = self.shows_doodads
        for handle in handles:
            handle._model = model
        numbers: list[int] = rows.tolist()
        return numbers

    def let_go(self, handles: list[TileObject]) -> None:
        """Take out those that nothing else holds."""
        rows = []
        for handle in handles:
            handle._holds -= 1
            if handle._holds or (placed := handle._placed) is None:
                continue
            del self.handles[placed]
            self._absent[handle._key] = self._in_world.pop(handle._key)
            if isinstance(placed, PlacedBuilding):
                placed._leave()
            else:
                rows.append(placed)
                self._instances.library.release(handle._model)
            handle._placed = handle._model = None
        self._instances.remove_scenery(np.array(rows, np.intp))


def _all_references(tile: LoadedTile, assets: Assets, transform: Matrix) -> list[TileReference]:
    doodads = references_of(tile.doodads, transform) if assets.doodads else []
    return references_of(tile.buildings, transform) + doodads
