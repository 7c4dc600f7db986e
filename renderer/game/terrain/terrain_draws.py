"""A placed terrain's layers: ground, far ground, liquids and clutter. Lists are kept while a view holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

import renderer as gx
from renderer.formats.adt.grid import TileIndex
from renderer.game.terrain.clutter import Clutter
from renderer.game.terrain.far_ground import FarGround, Range, water_colors
from renderer.game.terrain.ground import Ground
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.objects import Matrix
from renderer.game.terrain.tile_store import TileStore
from renderer.game.terrain.view import View
from renderer.game.water.placed import PlacedLiquids
from renderer.loading import LongCalls, Work, work_off
from renderer.scene.frame import Frame
from renderer.scene.layer import GROUND, LIQUID

T = TypeVar("T")


class TerrainDraws:
    """`tiles` are the detailed ones, which its owner changes. A map that `is_whole` has all of its WDL."""

    def __init__(
        self,
        store: TileStore,
        tiles: Mapping[TileIndex, LoadedTile],
        transform: Matrix,
        indices: Sequence[TileIndex],
        calls: LongCalls,
        *,
        is_whole: bool,
    ) -> None:
        self._store, self._tiles, self._transform = store, tiles, transform
        self._indices, self._calls, self._is_whole = indices, calls, is_whole
        self._ground: Ground | None = None
        self._liquids = PlacedLiquids([])
        self._clutter = Clutter(store.assets)
        self._far: dict[bool, FarGround] = {}  # for detailed ground that is cut, and for such as is not
        self._far_work: Work | None = None  # loads the far ground that the last frame lacked
        self._mirrored_view: View | None = None
        self._kept: dict[tuple[str, bool], tuple[object, Any]] = {}  # each with what it was made for

    def note_new_tiles(self) -> None:
        self._ground, self._liquids, self._kept = None, PlacedLiquids([]), {}
        self._clutter.keep_only(self._tiles.values())

    def note_saved(self, far_tiles: set[TileIndex] | None) -> None:
        """Make the clutter again, and these far tiles; with None, all of them."""
        self._clutter, self._far_work, self._kept = Clutter(self._store.assets), None, {}
        if far_tiles is None:
            self._far = {}
            vars(self).pop("outlines_alone", None)
        for far in self._far.values():
            far.forget(far_tiles or set())

    def load_far_ground(self) -> None:
        """Load what the last frame's far ground lacked, which a live frame does before the doodads."""
        if work := self._far_work:
            self._far_work = None
            work()

    def load_clutter(self, frame: Frame, view: View) -> None:
        distance = self._clutter_distance(frame)
        self._clutter.load(self._tiles.values() if distance else (), view, distance)

    def layers(self, frame: Frame, view: View) -> list[gx.Layer]:
        """`view` is that of the real camera, also in a mirrored frame."""
        view, layers = self._view_for(frame, view), []
        if self._tiles:
            if self._ground is None or self._ground.software != frame.software:
                tiles = [self._tiles[index] for index in sorted(self._tiles)]
                self._ground = Ground(tiles, frame.software)
                self._liquids = PlacedLiquids(
                    [(mesh, self._at(tile)) for tile in tiles for mesh in tile.liquids]
                )
            layers.append(self._keep("ground", frame, view, partial(self._ground.layer, view)))
        if (far := self._far_ground(view.is_cut)) is not None:
            layers += self._far_layers(far, frame, view)
        cut = None
        if view.is_cut:
            cut = (
                *(self._transform[:2] @ (view.disc.x, view.disc.y, 0, 1)).tolist(),
                view.disc.radius * view.scale,
            )
        return [*(each for each in layers if each.draws), *self._liquids.layers(frame, disc=cut)]

    def clutter_layers(self, frame: Frame, view: View) -> list[gx.Layer]:
        if not (distance := self._clutter_distance(frame)):
            return []
        view = self._view_for(frame, view)
        key = view, distance, self._clutter.changes
        layer = self._keep("clutter", frame, key, partial(self._clutter.layer, view, distance))
        return [layer] if layer and layer.draws else []

    def _far_layers(self, far: FarGround, frame: Frame, view: View) -> list[gx.Layer]:
        """Its water is painted on. It is a layer of its own only where the two must be told apart."""
        reach = Range.of(frame, view.scale)

        def wanted() -> tuple[list[tuple[int, int]], bool]:
            tiles = far.wanted(view, reach)
            return tiles, far.is_complete(tiles)

        while not (found := self._keep("wanted", frame, (view, reach, far.changes), wanted))[1]:
            if not work_off(work := partial(far.load, view, reach, self._calls)):
                self._far_work = work
                break
        tiles, sky = found[0], frame.lighting.sky
        is_wet = any(side for _, side in tiles) and "liquids" not in frame.hidden and frame.picks != "solid"
        water = water_colors(sky.daylight) if sky and is_wet else bytes(16)
        key = view, reach, far.changes, water
        layer = self._keep("far", frame, key, partial(far.layer, view, reach, tiles, water))
        if not (any(water) and (frame.picks or "ground" in frame.hidden)):
            return [layer]
        parts = {GROUND: (1.0, 0.0), LIQUID: (0.0, 1.0)}
        return [replace(layer, source=part, constants={"shows_dry_and_wet": parts[part]}) for part in parts]

    def _far_ground(self, is_cut: bool) -> FarGround | None:
        """Ground that is not cut is all detailed, and has beyond it only those tiles that have no files."""
        if is_cut not in self._far and (
            indices := [*(self._indices if is_cut else ()), *self.outlines_alone]
        ):
            self._far[is_cut] = FarGround(self._store, indices)
        return self._far.get(is_cut)

    @cached_property
    def outlines_alone(self) -> list[TileIndex]:
        """The tiles that the WDL has, and that have no file."""
        return sorted(self._store.stored_outlines.keys() - self._indices) if self._is_whole else []

    def _clutter_distance(self, frame: Frame) -> float:
        return frame.clutter_distance * (self._store.assets.doodads and not frame.camera.orthographic)

    def _view_for(self, frame: Frame, view: View) -> View:
        if not frame.is_mirrored:
            return view
        own = self._mirrored_view
        if own is None or own.is_cut != view.is_cut or not own.holds_for(frame, view.disc):
            eye = np.linalg.solve(self._transform, (*frame.camera.eye, 1.0))[:3].tolist()
            own = self._mirrored_view = View(
                frame, self._transform, eye, view.disc, view.height, is_cut=view.is_cut
            )
        return own

    def _keep(self, name: str, frame: Frame, key: object, make: Callable[[], T]) -> T:
        kept = self._kept.get((name, frame.is_mirrored))
        if kept is None or kept[0] != key:
            kept = self._kept[name, frame.is_mirrored] = key, make()
        value: T = kept[1]
        return value

    def _at(self, tile: LoadedTile) -> Matrix:
        """From a tile's corner to the world."""
        return np.column_stack([self._transform[:, :3], self._transform @ (*tile.corner, 0.0, 1.0)])
