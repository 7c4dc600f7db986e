"""The doodads and buildings of tiles, each put into a world once however many tiles list it."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary, proxy

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.placements import Placements
from renderer.world.assets import Assets, Reference
from renderer.world.scenery import Scenery

Matrix = NDArray[np.float64]


class Claim(NamedTuple):
    """Some placements of one model or building, which one tile lists."""

    thing: Any
    name: Reference
    placed: dict[Hashable, tuple[Matrix, tuple[int, ...]]]  # the transform and doodad sets, by identity


def claims_of(
    placements: Placements, buildings: bool, assets: Assets, opened: dict[Any, Any], transform: Matrix
) -> Iterator[Claim | None]:
    """A claim for each model or building in turn, or None for one that cannot be had. Each opens one file."""
    rows: dict[Reference, list[int]] = {}
    for row, name in enumerate(placements.names):
        rows.setdefault(name.lower() if isinstance(name, str) else name, []).append(row)
    transforms = transform @ placements.transforms
    # Editors give one id to different things, so the same thing also has the same name and place.
    identities = list(
        zip(placements.unique_ids, map(tuple, transforms[:, :3, 3].round().tolist()), strict=True)
    )
    for name, own in rows.items():
        if name not in opened:
            stored = placements.names[own[0]]
            opened[name] = assets.building(stored) if buildings else assets.model(stored)
        placed: dict[Hashable, Any] = {
            identities[row]: (transforms[row], placements.doodad_sets[row] if buildings else ())
            for row in own
        }
        yield None if opened[name] is None else Claim(opened[name], name, placed)


def add_building(
    world: "gx.World", building: "gx.Building", transform: Matrix, sets: Iterable[int], *, in_terrain: bool
) -> Scenery:
    """Maps name doodad sets that a building lacks. It then shows its first alone."""
    known = [number for number in sets if number < len(building.doodad_sets)]
    placed: Scenery = world.add(building, transform, doodad_set=known, in_terrain=in_terrain)
    return placed


class Objects:
    """What tiles have put into one world. Tiles that were opened apart share it too."""

    def __init__(self, world: "gx.World") -> None:
        self._world = proxy(world)
        self._claims: Counter[Hashable] = Counter()
        self._doodads: dict[Reference, dict[Hashable, Matrix]] = {}
        self._added: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()  # the world holds these

    def add(self, claim: Claim) -> None:
        """Place whatever of the claim no other tile has placed."""
        new = {key: each for key, each in claim.placed.items() if not self._claims[claim.name, key]}
        self._claims.update((claim.name, key) for key in claim.placed)
        if not isinstance(claim.thing, gx.Model):
            for key, (transform, sets) in new.items():
                self._added[claim.name, key] = add_building(
                    self._world, claim.thing, transform, sets, in_terrain=True
                )
        elif new:
            self._doodads.setdefault(claim.name, {}).update({key: each[0] for key, each in new.items()})
            self._regroup(claim)

    def remove(self, claim: Claim) -> None:
        """Take out whatever of the claim no other tile lists."""
        self._claims.subtract((claim.name, key) for key in claim.placed)
        gone = [key for key in claim.placed if not self._claims[claim.name, key]]
        for key in gone:
            del self._claims[claim.name, key]
            if isinstance(claim.thing, gx.Model):
                del self._doodads[claim.name][key]
            else:
                self._world.remove(self._added.pop((claim.name, key)))
        if gone and isinstance(claim.thing, gx.Model):
            self._regroup(claim)

    def _regroup(self, claim: Claim) -> None:
        """All placements of one model are one group, in an order that does not depend on the tiles' own."""
        old = self._added.pop(claim.name, None)
        if placed := self._doodads[claim.name]:
            transforms = np.array([placed[key] for key in sorted(placed)])  # type: ignore[type-var]
            self._added[claim.name] = self._world.add(claim.thing, transforms)
        else:
            del self._doodads[claim.name]
        # It goes last, or the world would forget the model's poses and work them out again.
        if old is not None:
            self._world.remove(old)


_of_world: "WeakKeyDictionary[gx.World, Objects]" = WeakKeyDictionary()


def objects_in(world: "gx.World") -> Objects:
    """The one record of this world."""
    return _of_world.setdefault(world, Objects(world))
