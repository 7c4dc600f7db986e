"""Bringing one tile's buildings and doodads into a world. A doodad's model is opened when it can be seen."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

import renderer as gx
from renderer.game.assets import Assets
from renderer.game.model.instancing import fade
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.objects import Matrix, Objects, TileReference, references_of
from renderer.loading import in_steps, is_live

_CELL = 16.0  # yards. What is near enough to be opened is decided for a cube of this side round the eye.
_AHEAD_WHEN_LIVE = 50.0  # yards, so that a moving camera finds its doodads ready
_NEVER_FADES = 0, 0, 0, math.inf, 1  # as a row of `fades_of`

Viewpoint = tuple[float, ...]  # the middle of the eye's cell, and the scale of the fade's distances


def viewpoint(eye: tuple[float, ...], fade_scale: float) -> Viewpoint:
    return *[(place // _CELL + 0.5) * _CELL for place in eye], fade_scale


class TileContents:
    """Each step is complete in itself, so an error or a Ctrl-C in one loses nothing."""

    def __init__(self, tile: LoadedTile, assets: Assets, objects: Objects, transform: Matrix) -> None:
        self._tile, self._assets, self._objects = tile, assets, objects
        self._origin = objects.origin_of(tile, assets, transform)
        self._buildings = references_of(tile.buildings, transform)[::-1]
        self._unmeasured = references_of(tile.doodads, transform) if assets.doodads else []
        self._distant: dict[int, tuple[TileReference, Matrix]] = {}  # with the rows of `fades_of`
        self._fades: tuple[Matrix, Matrix] | None = None  # all their rows, and the key of each
        self._added: list[TileReference] = []
        self._complete_for: Viewpoint | None = None

    def is_complete(self, seen_from: Viewpoint) -> bool:
        return self._complete_for is not None and (not self._distant or self._complete_for == seen_from)

    def steps(self, seen_from: Viewpoint) -> Iterator[None]:
        """Add all that can be seen from there."""
        opened, assets = self._tile.opened, self._assets
        while self._buildings:
            reference = self._buildings[-1]
            if reference.name not in opened:
                read = partial(assets.building, reference.stored_name, gx.Building)
                opened[reference.name] = yield from in_steps(read)
            self._add(self._buildings.pop())
            yield
        while self._unmeasured:
            reference = self._unmeasured[-1]
            box = assets.model_box(reference.stored_name)
            fades = (
                np.array([_NEVER_FADES]) if box is None else fade.fades_of(box[None], reference.transforms)
            )
            self._distant[len(self._unmeasured)], self._fades = (self._unmeasured.pop(), fades), None
            yield
        for key in self._near(seen_from):
            reference = self._distant[key][0]
            if reference.name not in opened:
                opened[reference.name] = assets.model(reference.stored_name)
                yield
            self._add(reference)
            del self._distant[key]
            yield
        self._complete_for = seen_from

    def leave(self) -> None:
        added, self._added = self._added, []
        self._objects.remove(added)

    def _near(self, seen_from: Viewpoint) -> list[int]:
        if not self._distant:
            return []
        if self._fades is None:
            rows = [fades for _, fades in self._distant.values()]
            self._fades = np.concatenate(rows), np.repeat(list(self._distant), list(map(len, rows)))
        (fades, keys), (*eye, scale) = self._fades, seen_from
        reach = _CELL * math.sqrt(3) / 2 + _AHEAD_WHEN_LIVE * is_live()
        near = np.unique(keys[~(fade.margins(fades, np.array(eye), scale) + reach <= 0)]).tolist()
        return [key for key in near if key in self._distant]

    def _add(self, reference: TileReference) -> None:
        if (thing := self._tile.opened[reference.name]) is not None:
            self._objects.add(reference, thing, self._origin)
            self._added.append(reference)
