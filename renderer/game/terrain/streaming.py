"""Terrain in a world: the tiles that the camera needs are loaded, and those that it has left are dropped."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.grid import TILE, TileIndex, in_tiles, tile_corner
from renderer.game.scenery import Frame, Scenery, SceneryLayers
from renderer.game.sky.day_night import DayNight
from renderer.game.sky.daylight import FAR_CLIP, PLAYER_HEIGHT
from renderer.game.terrain.ground import Ground
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.objects import Claim, Matrix, claims_of, objects_in
from renderer.game.terrain.tile_store import FEW_TILES, TileStore
from renderer.game.water.placed import PlacedLiquids
from renderer.loading import is_live, work_off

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
        self._store, self._objects = store, objects_in(world)
        self._day_night = day_night
        self._transform, self._inverse = transform, np.linalg.inv(transform)
        self._indices = list(indices)
        self._numbers = {index: number for number, index in enumerate(indices)}
        self._middles = np.reshape([tile_corner(index) for index in indices], (-1, 2)) - TILE / 2
        self._claims: dict[TileIndex, list[Claim]] = {}
        self._spare: list[LoadedTile] = []
        self._wanted: list[TileIndex] = []
        self._in_reach: set[TileIndex] = set()
        self._steps: Iterator[None] | None = None
        self._ground: Ground | None = None
        self._liquids = PlacedLiquids([])

    def locate(self, frame: Frame) -> None:
        camera, eye = frame.camera, self._eye(frame.camera)
        frame.day_night = self._day_night
        nearest = self._nearest(eye)
        x, y = eye[:2]
        if nearest:
            x = min(max(x, nearest.corner[0] - TILE), nearest.corner[0])
            y = min(max(y, nearest.corner[1] - TILE), nearest.corner[1])
        ground = x, y, min(nearest.height(x, y), eye[2]) if nearest else eye[2]
        distance = math.dist(eye, ground)
        if nearest:
            frame.note_ground((self._transform[:3] @ (*ground, 1.0)).tolist())
        if nearest and [x, y] == eye[:2]:
            frame.drop = min(frame.drop, nearest.drop(*eye))
            if found := nearest.immersion(*eye):
                frame.liquid_type, frame.liquid_depth = found
        if len(self._indices) <= FEW_TILES:
            self._wanted, self._in_reach = self._indices, set(self._indices)
        else:
            frame.sight = min(frame.sight, self._choose_tiles(camera, eye, ground[2], distance))
        self._catch_up()

    def layers(self, frame: Frame) -> SceneryLayers:
        if not self.tiles or not frame.outdoors_seen:
            return SceneryLayers()
        if self._ground is None or self._ground.software != frame.camera.software:
            tiles = [self.tiles[index] for index in sorted(self.tiles)]
            self._ground = Ground(tiles, frame.camera.software)
            self._liquids = PlacedLiquids([(mesh, self._at(tile)) for tile in tiles for mesh in tile.liquids])
        planes = frame.camera.frustum() @ self._transform
        ground = self._ground.layer(planes, self._eye(frame.camera), self._transform)
        molten, water = self._liquids.layers(frame)
        return SceneryLayers([ground, *molten], water)

    def points(self) -> NDArray[np.float64]:
        points = self._store.points(self._indices)
        return np.asarray(points @ self._transform[:3, :3].T + self._transform[:3, 3])

    def leave(self) -> None:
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

    def _choose_tiles(self, camera: gx.Camera, eye: list[float], ground: float, distance: float) -> float:
        """Decide which tiles belong in the world, and return how far one can see before they end.

        Those in reach are a circle round the eye. As the eye rises, the circle moves to where it looks.
        """
        lift, height = max(distance - PLAYER_HEIGHT, 0.0), eye[2] - ground
        x, y, z = (self._inverse[:3, :3] @ np.subtract(camera.target, camera.eye)).tolist()
        level = math.hypot(x, y) or 1e-9
        ahead = min(2 * lift, height * level / -z if z < 0 else math.inf)
        radius = FAR_CLIP + min(lift, _MAX_EXTRA_REACH)
        distances = self._distances((eye[0] + x / level * ahead, eye[1] + y / level * ahead))
        near = np.flatnonzero(distances < radius)
        near = near[np.argsort(distances[near], kind="stable")]
        planes = camera.frustum() @ self._transform
        inside = self._middles[near] @ planes[:, :2].T + planes[:, 2:] @ (ground, 1.0)
        seen = (inside + abs(planes[:, :3]) @ (TILE / 2, TILE / 2, _RELIEF)).min(axis=1) >= 0
        # A live camera may turn at any moment, so the tiles behind it are loaded too, after the others.
        self._wanted = [self._indices[n] for n in [*near[seen], *(near[~seen] if is_live() else ())]]
        self._in_reach = {self._indices[number] for number in near}
        return math.hypot(ahead + radius, height)

    def _catch_up(self) -> None:
        if self._steps is None:
            for index in self._claims.keys() - self.tiles.keys():
                if not self._store.is_damaged(index):
                    del self._claims[index]
            if self._in_reach.issuperset(self.tiles) and all(index in self._claims for index in self._wanted):
                return
            self._steps = self._loading()
        steps, self._steps = self._steps, None
        if work_off(steps):
            self._store.assets.warn()
        else:
            self._steps = steps

    def _loading(self) -> Iterator[None]:
        """Small steps toward the tiles that are wanted, which may be others after any of them."""
        while True:
            bare = [index for index in self._wanted if index not in self._claims]
            if left := next((index for index in self.tiles if index not in self._in_reach), None):
                yield from self._drop(left)
            elif unread := next((index for index in bare if index not in self.tiles), None):
                if tile := (yield from self._store.get_in_steps(unread)):
                    self.tiles[unread], self._ground = tile, None
                else:
                    self._claims[unread] = []
                yield
            elif bare:
                claims = self._claims[bare[0]] = []
                for claim in claims_of(self.tiles[bare[0]], self._store.assets, self._transform):
                    if claim:
                        self._objects.add(claim)
                        claims.append(claim)
                    yield
            else:
                return

    def _drop(self, index: TileIndex) -> Iterator[None]:
        claims = self._claims.get(index, [])
        while claims:
            self._objects.remove(claims.pop())
            yield
        self._claims.pop(index, None)
        self._spare, self._ground = [self.tiles.pop(index), *self._spare][:_SPARE_TILES], None
