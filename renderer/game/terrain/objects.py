"""The doodads and buildings of tiles, each put into a world once however many tiles list it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.placements import TileObjects
from renderer.formats.chunks import Reference
from renderer.game.building.placed_buildings import PlacedBuildings
from renderer.game.building.placement import PlacedBuilding
from renderer.game.model.instancing.table import new_settings, scenery_ids
from renderer.game.scenery import Scenery

Matrix = NDArray[np.float64]
Identity = tuple[float, ...]  # a unique id and a place


class TileReference(NamedTuple):
    """The placements of one model or building that one tile lists."""

    name: Reference  # in lower case
    stored_name: Reference
    identities: list[Identity]
    transforms: Matrix
    doodad_sets: list[tuple[int, ...]]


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
            name, placements.names[own[0]], list(by_identity), transforms[own], [sets[n] for n in own]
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
        # For each name and identity: how many tiles list it, and its PlacedBuilding or its row and model.
        self._placed: dict[Reference, dict[Identity, list[Any]]] = {}

    def add(self, reference: TileReference, thing: "gx.Model | gx.Building") -> None:
        """Place those of the reference's placements that no other tile has placed."""
        known = self._placed.setdefault(reference.name, {})
        new = [n for n, identity in enumerate(reference.identities) if identity not in known]
        if new and isinstance(thing, gx.Model):
            identities, library = [reference.identities[n] for n in new], self._instances.library
            library.hold(thing, len(new))
            settings = new_settings(len(new))
            settings["playing"]["prototype"], settings["fades"] = library.number_of(thing), True
            settings["id"] = scenery_ids(str(reference.name), np.array(identities))
            rows = self._instances.add_scenery(reference.transforms[new], settings).tolist()
            known |= {identity: [0, row, thing] for identity, row in zip(identities, rows, strict=True)}
        elif isinstance(thing, gx.Building):
            for n in new:
                placed = place_building(
                    self._buildings, thing, reference.transforms[n], reference.doodad_sets[n], in_terrain=True
                )
                known[reference.identities[n]] = [0, placed]
        for identity in reference.identities:
            known[identity][0] += 1

    def remove(self, references: Iterable[TileReference]) -> None:
        """Take out those of the references' placements that no other tile lists."""
        rows = []
        for reference in references:
            known = self._placed[reference.name]
            for identity in reference.identities:
                known[identity][0] -= 1
                if not known[identity][0]:
                    _, placed, *model = known.pop(identity)
                    if model:
                        rows.append(placed)
                        self._instances.library.release(model[0])
                    else:
                        placed._leave()
            if not known:
                del self._placed[reference.name]
        self._instances.remove_scenery(np.array(rows, np.intp))
