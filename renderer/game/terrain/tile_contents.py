"""Bringing one tile's buildings and doodads into a world. A file is opened only when it can be seen."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.game.assets import Assets
from renderer.game.model.instancing import fade
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.objects import Matrix, Objects, TileReference, references_of
from renderer.game.terrain.view import STEP, View
from renderer.loading import LongCalls, pause
from renderer.scene.frustum import box_columns

_AHEAD = 50.0  # yards by which a live camera opens doodads early, so that it finds them ready
_OVERHANG = 40.0  # yards by which particles, animation and a building's doodads may leave a stored box
_LEAVING_AT_ONCE = 16  # models whose doodads are taken out in one step
_BOUNDLESS = 1e9


class Viewpoint(NamedTuple):
    """What decides which of a tile's objects are needed."""

    view: View
    distances: fade.Distances
    all_round: bool  # whether those in every direction are needed, and some that are a little too far


class _Doodads(NamedTuple):
    """The placements of one model, before it is opened."""

    reference: TileReference
    fades: Matrix  # rows of `fades_of`
    radii: Matrix  # of their bounding spheres, in the world


class TileContents:
    """Each step is complete in itself, so an error or a Ctrl-C in one loses nothing."""

    def __init__(self, tile: LoadedTile, assets: Assets, objects: Objects, transform: Matrix) -> None:
        self._tile, self._assets, self._objects = tile, assets, objects
        self._origin = objects.origin_of(tile, assets, transform)
        self._inverse = np.linalg.inv(transform)
        self._buildings = [references_of(each, transform)[0] for each in tile.buildings.one_by_one()]
        low, high = np.nan_to_num(tile.buildings.boxes).swapaxes(0, 1)
        halves = np.where(np.isnan(tile.buildings.boxes[:, 0]), _BOUNDLESS, (high - low) / 2)
        self._building_boxes = box_columns((low + high) / 2, halves)
        self._standing = np.zeros(len(self._buildings), bool)  # which of the buildings are in the world
        self._transform = transform
        self._unmeasured: list[TileReference] | None = None if assets.doodads else []  # None: not yet listed
        self._waiting: dict[int, _Doodads] = {}
        self._joined: tuple[Matrix, Matrix, Matrix] | None = None  # their fades, boxes and keys
        self._added: list[TileReference] = []
        self._complete_for: Viewpoint | None = None

    def fill(self, seen_from: Viewpoint, calls: LongCalls) -> None:
        """Add all that can be seen from there, and take out the buildings that cannot."""
        opened, assets, done = self._tile.opened, self._assets, self._complete_for
        if done is None or done[:2] != seen_from[:2]:
            self._complete_for = None
        elif done.all_round >= seen_from.all_round:
            return
        for number in self._sort_buildings(seen_from):
            reference = self._buildings[number]
            if reference.name not in opened:
                read = partial(assets.building, reference.stored_name, gx.Building)
                opened[reference.name] = calls.result(("building", reference.name), read)
                pause()
            self._add(reference)
            self._standing[number] = True
            pause()
        if self._unmeasured is None:
            self._unmeasured = references_of(self._tile.doodads, self._transform)
            pause()
        while self._unmeasured:
            measured = _measured(self._unmeasured[-1], assets)
            self._unmeasured.pop()
            self._waiting[len(self._unmeasured)], self._joined = measured, None
            pause()
        for key in self._near_doodads(seen_from):
            reference = self._waiting[key].reference
            if reference.name not in opened:
                opened[reference.name] = assets.model(reference.stored_name)
                pause()
            self._add(reference)
            self._added.append(self._waiting.pop(key).reference)
            pause()
        self._complete_for = seen_from

    def leave(self) -> None:
        """Take out all that it has added. It cannot be used afterwards."""
        self._take_out(self._standing)
        while self._added:
            leaving, self._added = self._added[-_LEAVING_AT_ONCE:], self._added[:-_LEAVING_AT_ONCE]
            self._remove(leaving)
            pause()

    def _sort_buildings(self, seen_from: Viewpoint) -> list[int]:
        """Take out those beyond the disc, and give the numbers of those that should be added."""
        if not self._buildings or (self._standing.all() and not seen_from.view.is_cut):
            return []
        boxes, view = self._building_boxes, seen_from.view
        near = view.disc.distances(boxes) < (view.disc.radius if view.is_cut else math.inf)
        self._take_out(self._standing & ~near)
        near &= ~self._standing
        if near.any() and not seen_from.all_round:
            near &= view.sees(boxes + np.reshape([0, 0, 0, 0, *[_OVERHANG] * 3], (7, 1)))
        numbers: list[int] = near.nonzero()[0].tolist()
        return numbers

    def _take_out(self, which: NDArray[np.bool_]) -> None:
        if numbers := which.nonzero()[0].tolist():
            self._standing[numbers] = False
            self._remove([self._buildings[number] for number in numbers])

    def _near_doodads(self, seen_from: Viewpoint) -> list[int]:
        if not self._waiting:
            return []
        if self._joined is None:
            _, fades, radii = zip(*self._waiting.values(), strict=True)
            rows, halves = np.concatenate(fades), np.concatenate(radii) * np.linalg.norm(self._inverse[:3, 0])
            middles = rows[:, :3] @ self._inverse[:3, :3].T + self._inverse[:3, 3]
            boxes = box_columns(middles, np.tile(halves[:, None] + _OVERHANG, 3))
            self._joined = rows, boxes, np.repeat(list(self._waiting), list(map(len, fades)))
        (rows, boxes, keys), (view, distances, all_round) = self._joined, seen_from
        slack = STEP * view.scale + _AHEAD * all_round
        near = np.flatnonzero(~(fade.margins(rows, np.array(view.world_eye), distances) + slack <= 0))
        if len(near) and not all_round:
            near = near[view.sees(boxes.take(near, axis=1))]
        if needed := [key for key in np.unique(keys[near]).tolist() if key in self._waiting]:
            self._joined = None
        return needed

    def _add(self, reference: TileReference) -> None:
        if (thing := self._tile.opened[reference.name]) is not None:
            self._objects.add(reference, thing, self._origin)

    def _remove(self, references: list[TileReference]) -> None:
        self._objects.remove([each for each in references if self._tile.opened[each.name] is not None])


def _measured(reference: TileReference, assets: Assets) -> _Doodads:
    """From the box in the model's header. A model that has none is needed from anywhere."""
    if (box := assets.model_box(reference.stored_name)) is None:
        return _Doodads(reference, np.array([(0, 0, 0, math.inf, 1)]), np.array([_BOUNDLESS]))
    scales = np.linalg.norm(reference.transforms[:, :3, 0], axis=1)
    return _Doodads(reference, fade.fades_of(box[None], reference.transforms), scales * math.dist(*box) / 2)
