"""Terrain in a world: the tiles that the camera needs are loaded, and those that it has left are dropped."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.grid import TILE, TileIndex, in_tiles, tile_corner
from renderer.game.model.instancing.fade import fade_scale
from renderer.game.scenery import Scenery
from renderer.game.sky.day_night import DayNight
from renderer.game.sky.daylight import FAR_CLIP, PLAYER_HEIGHT
from renderer.game.terrain.ground import Ground
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.objects import Matrix, Objects
from renderer.game.terrain.placed_terrains import PlacedTerrains
from renderer.game.terrain.tile_contents import TileContents, Viewpoint, viewpoint
from renderer.game.terrain.tile_store import FEW_TILES, TileStore
from renderer.game.water.placed import PlacedLiquids
from renderer.loading import is_live, work_off
from renderer.scene.frame import Frame
from renderer.scene.frustum import box_columns, box_depths

_MAX_EXTRA_REACH = 300.0  # for a camera high in the air
_SPARE_TILES = 4  # that have gone out of reach are kept open, in case the camera turns back
# Until a tile is read its heights are unknown. They are taken to be within this of the ground by the camera.
_RELIEF = 1800.0


class PlacedTerrain(Scenery):
    """What `World.add` gives for a Terrain. `tiles` are those that are in the world now."""

    def __init__(
        self,
        store: TileStore,
        world: "gx.World",
        transform: Matrix,
        indices: Sequence[TileIndex],
        day_night: DayNight,
    ) -> None:
        self.tiles: dict[TileIndex, LoadedTile] = {}
        self._store, self._objects = store, world._shared_scenery(Objects)
        self._terrains = world._shared_scenery(PlacedTerrains)
        self._day_night = day_night
        self._transform, self._inverse = transform, np.linalg.inv(transform)
        self._indices = list(indices)
        self._numbers = {index: number for number, index in enumerate(indices)}
        self._middles = np.reshape([tile_corner(index) for index in indices], (-1, 2)) - TILE / 2
        halves = np.tile((TILE / 2, TILE / 2, _RELIEF), (len(indices), 1))
        self._boxes = box_columns(np.pad(self._middles, ((0, 0), (0, 1))), halves)
        self._contents: dict[TileIndex, TileContents] = {}
        self._unreadable: set[TileIndex] = set()
        self._viewpoint: Viewpoint = ()
        self._spare: list[LoadedTile] = []
        self._wanted: list[TileIndex] = []
        self._in_reach: set[TileIndex] = set()
        self._steps: Iterator[None] | None = None
        self._ground: Ground | None = None
        self._liquids = PlacedLiquids([])
        self._terrains.add(self)

    def _locate(self, frame: Frame) -> None:
        location, eye = frame.location, self._eye(frame.camera)
        location.day_night = self._day_night
        nearest = self._nearest(eye)
        x, y = eye[:2]
        if nearest:
            x = min(max(x, nearest.corner[0] - TILE), nearest.corner[0])
            y = min(max(y, nearest.corner[1] - TILE), nearest.corner[1])
        ground = x, y, min(nearest.height(x, y), eye[2]) if nearest else eye[2]
        distance = math.dist(eye, ground)
        if nearest:
            location.note_ground(frame.camera.eye, (self._transform[:3] @ (*ground, 1.0)).tolist())
        if nearest and [x, y] == eye[:2]:
            location.drop = min(location.drop, nearest.drop(*eye))
            if found := nearest.immersion(*eye):
                location.liquid_type, location.liquid_depth = found
        if len(self._indices) <= FEW_TILES:
            self._wanted, self._in_reach = self._indices, set(self._indices)
        else:
            location.sight = min(location.sight, self._choose_tiles(frame, eye, ground[2], distance))
        self._viewpoint = viewpoint(tuple(frame.camera.eye), fade_scale(frame))
        self._catch_up()

    def _layers(self, frame: Frame) -> Sequence[gx.Layer]:
        if not self.tiles or not frame.location.outdoors_seen:
            return ()
        if self._ground is None or self._ground.software != frame.software:
            tiles = [self.tiles[index] for index in sorted(self.tiles)]
            self._ground = Ground(tiles, frame.software)
            self._liquids = PlacedLiquids([(mesh, self._at(tile)) for tile in tiles for mesh in tile.liquids])
        planes = frame.planes @ self._transform
        ground = self._ground.layer(planes, self._eye(frame.camera), self._transform)
        return [ground, *self._liquids.layers(frame)]

    def _points(self) -> NDArray[np.float64]:
        points = self._store.points(self._indices)
        return np.asarray(points @ self._transform[:3, :3].T + self._transform[:3, 3])

    def _leave(self) -> None:
        self._terrains.remove(self)
        self._steps, self._wanted, self._in_reach = None, [], set()
        for _ in self._loading():
            pass

    def _at(self, tile: LoadedTile) -> Matrix:
        """From a tile's corner to the world."""
        return np.column_stack([self._transform[:, :3], self._transform @ (*tile.corner, 0.0, 1.0)])

    def _eye(self, camera: gx.Camera) -> list[float]:
        eye: list[float] = (self._inverse[:3] @ (*camera.eye, 1.0)).tolist()
        return eye

    def _nearest(self, eye: list[float]) -> LoadedTile | None:
        """The tile under the eye, or else the one nearest to it."""
        if len(self._indices) <= 1:
            return self._store.get(self._indices[0]) if self._indices else None
        column, row = in_tiles(eye[0], eye[1])
        if (index := (math.floor(column), math.floor(row))) not in self._numbers:
            index = self._indices[int(self._distances(eye).argmin())]
        return self._store.get(index)

    def _distances(self, place: Sequence[float]) -> NDArray[np.float64]:
        """From a place to the square of each tile, on the level."""
        return np.asarray(np.hypot(*(abs(self._middles - place[:2]) - TILE / 2).clip(0).T))

    def _choose_tiles(self, frame: Frame, eye: list[float], ground: float, distance: float) -> float:
        """Decide which tiles belong in the world, and return how far one can see before they end.

        Those in reach are a circle round the eye. As the eye rises, the circle moves to where it looks.
        """
        lift, height = max(distance - PLAYER_HEIGHT, 0.0), eye[2] - ground
        x, y, z = (self._inverse[:3, :3] @ np.subtract(frame.camera.target, frame.camera.eye)).tolist()
        level = math.hypot(x, y) or 1e-9
        ahead = min(2 * lift, height * level / -z if z < 0 else math.inf)
        radius = FAR_CLIP + min(lift, _MAX_EXTRA_REACH)
        distances = self._distances((eye[0] + x / level * ahead, eye[1] + y / level * ahead))
        near = np.flatnonzero(distances < radius)
        near = near[np.argsort(distances[near], kind="stable")]
        boxes = self._boxes.take(near, axis=1)
        boxes[2] = ground
        seen = box_depths(frame.planes @ self._transform, boxes).min(axis=0) >= 0
        # A live camera may turn at any moment, so the tiles behind it are loaded too, after the others.
        self._wanted = [self._indices[n] for n in [*near[seen], *(near[~seen] if is_live() else ())]]
        self._in_reach = {self._indices[number] for number in near}
        return math.hypot(ahead + radius, height)

    def _catch_up(self) -> None:
        if self._steps is None:
            self._unreadable = set(filter(self._store.is_damaged, self._unreadable))
            if self._in_reach.issuperset(self.tiles) and not self._incomplete():
                return
            self._steps = self._loading()
        steps, self._steps = self._steps, None
        if work_off(steps):
            self._store.assets.summary.tell()
        else:
            self._steps = steps

    def _incomplete(self) -> list[TileIndex]:
        """The wanted tiles that have yet to be read, or whose buildings and doodads are not all there."""
        contents, readable = (
            self._contents,
            (index for index in self._wanted if index not in self._unreadable),
        )
        return [
            index
            for index in readable
            if index not in contents or not contents[index].is_complete(self._viewpoint)
        ]

    def _loading(self) -> Iterator[None]:
        """Small steps toward the tiles that are wanted, which may be others after any of them."""
        while True:
            incomplete = self._incomplete()
            if left := next((index for index in self.tiles if index not in self._in_reach), None):
                self._contents.pop(left).leave()
                self._spare, self._ground = [self.tiles.pop(left), *self._spare][:_SPARE_TILES], None
                yield
            elif unread := next((index for index in incomplete if index not in self.tiles), None):
                if tile := (yield from self._store.get_in_steps(unread)):
                    self._contents[unread] = TileContents(
                        tile, self._store.assets, self._objects, self._transform
                    )
                    self.tiles[unread], self._ground = tile, None
                else:
                    self._unreadable.add(unread)
                yield
            elif incomplete:
                yield from self._contents[incomplete[0]].steps(self._viewpoint)
            else:
                return
