"""The doodads and buildings of tiles, each put into a world once however many tiles list it."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.placements import TileObjects
from renderer.formats.chunks import Reference
from renderer.game.assets import Assets
from renderer.game.in_use import InUse
from renderer.game.scenery import Scenery
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.loading import in_steps

Matrix = NDArray[np.float64]
Identity = tuple[float, ...]  # a unique id and a place
Placed = dict[Identity, tuple[Matrix, tuple[int, ...]]]  # the transform and the doodad sets of each


class Claim(NamedTuple):
    """Some placements of one model or building, which one tile lists."""

    thing: Any
    name: Reference
    placed: Placed


def claims_of(tile: LoadedTile, assets: Assets, transform: Matrix) -> Iterator[Claim | None]:
    """A claim for each building and model of a tile, opened on the way. A step that has none gives None."""
    for name, stored, placed in _by_name(tile.buildings, transform):
        if name not in tile.opened:
            tile.opened[name] = yield from in_steps(partial(assets.building, stored))
        yield None if tile.opened[name] is None else Claim(tile.opened[name], name, placed)
    for name, stored, placed in _by_name(tile.doodads, transform) if assets.doodads else ():
        if name not in tile.opened:
            tile.opened[name] = assets.model(stored)
        yield None if tile.opened[name] is None else Claim(tile.opened[name], name, placed)


def _by_name(placements: TileObjects, transform: Matrix) -> Iterator[tuple[Reference, Reference, Placed]]:
    """For each file: its name in lower case, its name as stored, and where it stands."""
    rows: dict[Reference, list[int]] = {}
    for row, name in enumerate(placements.names):
        rows.setdefault(name.lower() if isinstance(name, str) else name, []).append(row)
    transforms, sets = transform @ placements.transforms, placements.doodad_sets or [()] * len(placements)
    # Editors give one id to different things, so the same thing also has the same name and place.
    identities = np.column_stack([placements.unique_ids, transforms[:, :3, 3].round()]).tolist()
    for name, own in rows.items():
        yield name, placements.names[own[0]], {tuple(identities[n]): (transforms[n], sets[n]) for n in own}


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
        self._weak_world = ref(world)  # or `_of_world` would keep it alive
        self._claims: Counter[Hashable] = Counter()
        self._doodads: dict[Reference, dict[Identity, Matrix]] = {}
        self._added: InUse[Hashable, Any] = InUse()  # the world holds these

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_weak_world": self._world}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _weak_world=ref(state["_weak_world"]))
        _of_world[self._world] = self

    @property
    def _world(self) -> "gx.World":
        return cast("gx.World", self._weak_world())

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
            transforms = np.array([placed[key] for key in sorted(placed)])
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
