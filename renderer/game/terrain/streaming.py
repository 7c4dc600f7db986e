"""Terrain in a world: the tiles that the camera needs are loaded, and those that it has left are dropped."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer import validate
from renderer.errors import warn
from renderer.formats.adt.grid import TILE, TileIndex, in_tiles
from renderer.game.model.instancing import fade
from renderer.game.scenery import Scenery
from renderer.game.sky.day_night import DayNight
from renderer.game.sky.daylight import PLAYER_HEIGHT
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.objects import Matrix, Objects
from renderer.game.terrain.placed_terrains import PlacedTerrains
from renderer.game.terrain.relief import Relief
from renderer.game.terrain.terrain_draws import TerrainDraws
from renderer.game.terrain.tile_contents import TileContents, Viewpoint
from renderer.game.terrain.tile_store import FEW_TILES, TileStore
from renderer.game.terrain.view import OVERLAP, STEP, Disc, View, tile_boxes
from renderer.loading import LongCalls, ask_for_another_frame, is_live, pause, work_ahead, work_off
from renderer.scene.frame import Frame
from renderer.scene.frustum import box_depths

_SPARE_TILES = 4  # that have just gone out of reach are kept open, in case the camera turns back
# Until a tile is read its heights are unknown. They are taken to be within this of the ground by the camera.
_RELIEF = 1800.0


class PlacedTerrain(Scenery, validate.ReadOnly):
    """What `World.add` gives for a Terrain. `tiles` are those that are in the world now, in full detail."""

    @validate.made_by("World.add")
    def __init__(
        self,
        store: TileStore,
        world: "gx.World",
        transform: Matrix,
        indices: Sequence[TileIndex] | None,
        day_night: DayNight,
    ) -> None:
        """With no `indices`, it is the whole map."""
        self.tiles: dict[TileIndex, LoadedTile] = {}
        self._store, self._objects, self._day_night = store, world._shared_scenery(Objects), day_night
        self._transform, self._inverse = transform, np.linalg.inv(transform)
        self._indices = list(store.indices if indices is None else indices)
        self._numbers = {index: number for number, index in enumerate(self._indices)}
        self._boxes = tile_boxes(self._indices)
        self._calls, self._relief = LongCalls(), Relief(store)
        self._draws = TerrainDraws(
            store, self.tiles, transform, self._indices, self._calls, is_whole=indices is None
        )
        self._contents: dict[TileIndex, TileContents] = {}
        self._leaving: list[TileContents] = []  # those of dropped tiles, whose objects are still in the world
        self._unreadable: set[TileIndex] = set()
        self._spare: list[LoadedTile] = []
        # What the last frame found.
        self._view: View | None = None
        self._seen_from: Viewpoint | None = None
        self._in_reach: dict[TileIndex, None] = {}  # from near to far
        self._reach_boxes = self._boxes
        self._nearest_tile: LoadedTile | None = None  # which this keeps open, even when it is not drawn
        self._ground: tuple[float, float, float] | None = None  # its nearest point, in the map's space
        self._is_under_ground = self._has_warned = False
        self._complete_for: object = None
        self._terrains = world._shared_scenery(PlacedTerrains)
        self._terrains.add(self)
        self._is_made = True

    def _locate(self, frame: Frame) -> None:
        location, camera = frame.location, frame.camera
        location.day_night, eye = self._day_night, self._in_map(camera.eye)
        nearest = self._nearest_index(eye)
        is_cut = len(self._indices) > FEW_TILES or frame.view_distance is not None
        height = self._find_ground(frame, eye, nearest, is_cut=is_cut)
        disc = Disc.of(frame, self._in_map(camera.target) if camera.orthographic else eye, height)
        view = self._view
        if view is None or view.is_cut != is_cut or not view.holds_for(frame, disc):
            self._view = view = View(frame, self._transform, eye, disc, height, is_cut=is_cut)
            self._find_tiles_in_reach(view)
        if is_cut:
            aside = math.dist(camera.eye[:2], camera.target[:2]) if camera.orthographic else 0.0
            location.sight = min(
                location.sight, (disc.radius - STEP) * view.scale + aside * (disc.radius > 0)
            )
        self._load(frame, view, nearest)

    def _load(self, frame: Frame, view: View, nearest: TileIndex | None) -> None:
        """Load what the frame needs, unless the last one needed the same."""
        wanted = list(self._in_reach)
        if view.is_cut and wanted:
            seen = box_depths(frame.planes @ self._transform, self._reach_boxes).min(axis=0) >= 0
            wanted = list(compress(wanted, seen.tolist()))
        # What is behind the camera can show in a reflection.
        seen_from = Viewpoint(view, fade.Distances.of(frame).rounded_up(), all_round=frame.may_reflect)
        self._seen_from = seen_from
        if mended := [index for index in self._unreadable if not self._store.is_damaged(index)]:
            self._unreadable, self._complete_for = self._unreadable.difference(mended), None
        needs = seen_from, wanted, nearest, frame.clutter_distance, is_live()
        if needs != self._complete_for:
            self._complete_for = None
            if work_off(partial(self._load_needed, frame, seen_from, wanted, nearest)):
                work_ahead(partial(self._load_ahead, seen_from, needs))

    def _layers(self, frame: Frame) -> Sequence[gx.Layer]:
        if self._view is None or not frame.location.outdoors_seen:
            return ()
        if self._is_under_ground and not (frame.location.in_building or self._has_warned):
            self._has_warned, depth = True, -frame.location.height_above_ground
            text = f"the camera is {depth:.1f} yards under the ground, which cannot be seen from below"
            warn("camera-under-ground", text, self._store.assets.search.file)
        return self._draws.layers(frame, self._view)

    def _late_layers(self, frame: Frame) -> Sequence[gx.Layer]:
        if self._complete_for:  # by now the far ground and the buildings' doodads have been loaded too
            self._store.assets.summary.tell()
        if self._view is None or not (frame.location.outdoors_seen and self._objects.shows_doodads):
            return ()
        return self._draws.clutter_layers(frame, self._view)

    def _points(self) -> NDArray[np.float64]:
        points = self._store.points(self._indices)
        return np.asarray(points @ self._transform[:3, :3].T + self._transform[:3, 3])

    def _reload(self, changed: set[Path]) -> bool:
        self._calls.cancel()
        self._complete_for = None
        if (changes := self._store.reload(changed)) is None:
            return False
        replaced = [index for index in changes.tiles if index in self.tiles]
        for index in replaced:
            self._drop(index)
        self._spare = [tile for tile in self._spare if tile.index not in changes.tiles]
        self._relief = Relief(self._store)
        self._draws.note_saved(changes.far_tiles)
        # This is done at once, so that no frame shows a hole.
        self._clear_away()
        self._read(replaced)
        if self._seen_from:
            self._fill(replaced, self._seen_from)
        self._store.assets.summary.tell()
        return True

    def _leave(self) -> None:
        self._terrains.remove(self)
        self._calls.cancel()
        self._view = self._seen_from = self._complete_for = None
        for index in list(self.tiles):
            self._drop(index)
        self._clear_away()

    # Where the camera is

    def _in_map(self, point: Sequence[float]) -> list[float]:
        in_map: list[float] = (self._inverse[:3] @ (*point, 1.0)).tolist()
        return in_map

    def _nearest_index(self, eye: list[float]) -> TileIndex | None:
        """The tile under the eye, or else the one nearest to it."""
        if len(self._indices) <= 1:
            return self._indices[0] if self._indices else None
        column, row = in_tiles(eye[0], eye[1])
        if (index := (math.floor(column), math.floor(row))) in self._numbers:
            return index
        return self._indices[int(Disc(eye[0], eye[1], 0).distances(self._boxes).argmin())]

    def _find_ground(self, frame: Frame, eye: list[float], index: TileIndex | None, *, is_cut: bool) -> float:
        """Tell the frame of the ground and the liquid at the eye, and give the distance to the ground."""
        location, (x, y, z), tile = frame.location, eye, None
        self._is_under_ground = False
        # A live frame does not wait for the tile. Until it is read, the ground is as high as it last was.
        if index and (self._ground is None or not is_live() or self._store.is_open(index)):
            tile = self._nearest_tile = self._store.get(index)
        elif index and not self._store.is_damaged(index):
            ask_for_another_frame()
        if tile:
            x = min(max(x, tile.corner[0] - TILE), tile.corner[0])
            y = min(max(y, tile.corner[1] - TILE), tile.corner[1])
            self._ground = x, y, tile.height(x, y)
        else:
            last = self._ground if is_live() else None
            self._ground = x, y, last[2] if last else self._rough_height(index, z)
        if tile and [x, y] == eye[:2]:
            location.tile = tile.index
            if not tile.has_hole(x, y):
                location.height_above_ground = min(location.height_above_ground, z - self._ground[2], key=abs)
                is_seen_from_above = not (tile.is_ceiling or frame.camera.orthographic)
                self._is_under_ground = is_seen_from_above and z < self._ground[2]
            if found := tile.immersion(*eye):
                location.liquid_type, location.liquid_depth = found
        level = self._ground[2]
        if index and is_cut and z - level > PLAYER_HEIGHT:
            level = min(max(level, self._relief.height(x, y, index)), z - PLAYER_HEIGHT)
        nearest = x, y, min(level, z)
        if index:
            location.note_ground(frame.camera.eye, (self._transform[:3] @ (*nearest, 1.0)).tolist())
        return math.dist(eye, nearest)

    def _rough_height(self, index: TileIndex | None, eye_height: float) -> float:
        """Of a tile that cannot be read: what the WDL says, or else sea level."""
        outline = self._store.stored_outlines.get(index) if index else None
        return min(eye_height, 0.0) if outline is None else float(outline.mean())

    def _find_tiles_in_reach(self, view: View) -> None:
        distances = view.disc.distances(self._boxes)
        reach = view.disc.radius and view.disc.radius + OVERLAP if view.is_cut else math.inf
        near = np.flatnonzero(distances < reach)
        near = near[np.argsort(distances[near], kind="stable")]
        self._in_reach = dict.fromkeys(self._indices[number] for number in near.tolist())
        self._reach_boxes = self._boxes.take(near, axis=1)
        self._reach_boxes[2::4] = [[self._ground[2] if self._ground else 0.0], [_RELIEF]]

    # Loading

    def _load_needed(
        self, frame: Frame, seen_from: Viewpoint, wanted: list[TileIndex], nearest: TileIndex | None
    ) -> None:
        """Load what the frame's picture lacks, with the most important first."""
        for index in [index for index in self.tiles if index not in self._in_reach]:
            self._drop(index)
        self._clear_away()
        if self._spare:
            disc = seen_from.view.disc
            near = disc.distances(tile_boxes([tile.index for tile in self._spare])) < disc.radius + TILE
            self._spare = list(compress(self._spare, near))
        if nearest and not self._store.is_open(nearest) and not self._store.is_damaged(nearest):
            self._nearest_tile = self._open(nearest)
            pause()
        self._read(wanted)
        if is_live():  # a still picture does this when it knows its fog
            self._draws.load_far_ground()
        self._draws.load_clutter(frame, seen_from.view)
        # A tile out of view can still have a building that must go. A live frame leaves that for later.
        self._fill(wanted if is_live() else list(self._in_reach), seen_from)

    def _load_ahead(self, seen_from: Viewpoint, needs: object) -> None:
        """A live camera may turn at any moment, so what is behind it is loaded too."""
        if seen_from is not self._seen_from:  # another frame has been drawn since, or the terrain has left
            return
        if is_live():
            self._read(indices := list(self._in_reach))
            self._fill(indices, seen_from._replace(all_round=True))
            self._store.assets.summary.tell()
        self._calls.cancel()  # any that still wait are for what the camera has left behind
        self._complete_for = needs

    def _open(self, index: TileIndex) -> LoadedTile | None:
        return self._calls.result(("tile", index), partial(self._store.get, index))

    def _read(self, indices: list[TileIndex]) -> None:
        """Put the ground of these tiles into the world."""
        for index in [each for each in indices if each not in self.tiles and each not in self._unreadable]:
            if tile := self._open(index):
                self._contents[index] = TileContents(tile, self._store.assets, self._objects, self._transform)
                self.tiles[index] = tile
                self._draws.note_new_tiles()
            else:
                self._unreadable.add(index)
            pause()

    def _fill(self, indices: list[TileIndex], seen_from: Viewpoint) -> None:
        """Put the buildings and doodads of these tiles into the world."""
        for contents in filter(None, map(self._contents.get, indices)):
            contents.fill(seen_from, self._calls)

    def _drop(self, index: TileIndex) -> None:
        self._leaving.append(self._contents.pop(index))
        self._spare = [self.tiles.pop(index), *self._spare][:_SPARE_TILES]
        self._draws.note_new_tiles()

    def _clear_away(self) -> None:
        """Take the objects of the dropped tiles out of the world."""
        while self._leaving:
            self._leaving[-1].leave()
            self._leaving.pop()
