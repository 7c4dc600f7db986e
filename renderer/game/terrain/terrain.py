"""A map, or one of its tiles, with its doodads and buildings."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self, Unpack

import numpy as np

import renderer as gx
from renderer import validate
from renderer.errors import collecting_warnings
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.formats.adt.grid import TILES, TileIndex, in_tiles
from renderer.game.assets import Assets
from renderer.game.model.instancing import fade
from renderer.game.sky.day_night import DayNight
from renderer.game.sky.daylight import NOON
from renderer.game.sky.light_tables import map_id
from renderer.game.terrain import framing, ray_cast
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.map_files import MapFiles, wdt_of
from renderer.game.terrain.objects import Matrix, TileReference, references_of
from renderer.game.terrain.one_building import OneBuilding, PlacedOneBuilding
from renderer.game.terrain.streaming import PlacedTerrain
from renderer.game.terrain.tile_store import TileStore
from renderer.limits import MAX_TEXTURE_SIDE
from renderer.scene_options import SceneFields, checked_angle, checked_size, refuse_with_a_camera

SCENE_SIZE = (1024, 768)
MINIMAP_SIZE = (512, 512)

_LOOP_SECONDS = 5.0  # four turns of a liquid's flipbook
_FLY_SPEED = 50.0  # yards a second


class Terrain(validate.ReadOnly):
    """One tile or a whole map, made by `Terrain.open`.

    `tiles` is the column and row of each tile that it has, as in their names.
    `name` is the map's, and `map_id` its row in Map.dbc, or None.
    """

    @validate.made_by("Terrain.open")
    def __init__(self, assets: Assets, *, specular: bool = True) -> None:
        self._assets, self._specular = assets, bool(specular)
        self._files = files = MapFiles(assets)
        self.name, self._one_building = files.name, None
        with collecting_warnings(assets.summary.add):
            self._day_night = DayNight(assets.search, map_id(assets.search, self.name))
        self.map_id = self._day_night.map_id
        self._store = TileStore(files, assets, self.map_id, specular=self._specular)
        self.tiles: tuple[TileIndex, ...] = self._store.indices
        self._by_client: dict[gx.Client, Terrain] = {}
        self._doodads: list[tuple[gx.Model, TileReference]] = []
        if files.lone:  # a map's buildings and doodads are opened only as they come into view
            self._open_objects(self._store.read(self.tiles[0]))
        elif files.wdt and files.wdt.building is not None:
            self._one_building = OneBuilding(files.wdt.building, assets)
        self._is_made = True

    @classmethod
    def open(
        cls,
        source: "SourceLike | None" = None,
        *,
        data: DataLike = (),
        map_id: int | None = None,
        specular: bool = True,
        doodads: bool = True,
        client: gx.Client | int | str | None = None,
    ) -> Self:
        """A tile (.adt) with all that it needs, or a map (.wdt), whose tiles are read when in view.

        A map can be given by its `map_id` in the data's Map.dbc, in place of a source.
        """
        if (source is None) == (map_id is None):
            raise gx.GxError("give either a source or a map_id")
        data = gx.Files.of(data)
        source = wdt_of(map_id or 0, data) if source is None else source
        assets = Assets(Search.of(source, data), None if client is None else gx.Client.of(client))
        terrain = cls(assets if doodads else assets.without_doodads(), specular=specular)
        if terrain._files.lone or terrain._one_building:
            terrain._assets.summary.tell()
        elif not terrain.tiles:
            lacked = [each.subject for each in terrain._assets.summary.untold if each.code == "missing-tile"]
            cause = f"none of its tiles, such as {lacked[0]}, is found" if lacked else "it lists no tiles"
            raise gx.GxError(cause, terrain._assets.search.file)
        return terrain

    def height(self, x: float, y: float) -> float | validate.MaybeNone:
        """The height of the ground at a place, or None where there is no tile."""
        column, row = in_tiles(validate.number("x", x), validate.number("y", y))
        tile = self._store.get((math.floor(column), math.floor(row)))
        return None if tile is None else tile.height(x, y)

    def cast_ray(self, start: validate.Floats, direction: validate.Floats) -> gx.Pick | None:
        """Where a ray first meets the visible side of the ground, or None. It goes through holes."""
        return ray_cast.cast_ray(
            self._store, self.tiles, np.eye(4), ray_cast.checked_ray(start, direction), None
        )

    def scene(
        self,
        camera: gx.Camera | None = None,
        *,
        size: Sequence[int] | None = None,
        angle: Sequence[float] | None = None,
        turntable: bool = False,
        **fields: Unpack[SceneFields],
    ) -> gx.Scene:
        """The terrain under its sky. With no camera it is seen from the air, at `angle` (azimuth, elevation).

        That view fills the picture from every side, so it is the same for a `turntable`.
        """
        client = self._assets.client if (given := fields.get("client")) is None else gx.Client.of(given)
        if client is not None and client is not self._assets.client:
            if client not in self._by_client:  # its buildings may be lit differently
                self._by_client[client] = Terrain(self._assets.for_client(client), specular=self._specular)
            return self._by_client[client].scene(camera, size=size, angle=angle, **fields)
        width, height = size = checked_size(size, SCENE_SIZE)
        world = gx.World()
        world.add(self)
        defaults: SceneFields = {
            "duration": _LOOP_SECONDS,
            "fly_speed": _FLY_SPEED,
            "title": self._assets.search.file.base_name,
            "files": self._assets.search.growing_paths,
        }
        if camera is not None:
            refuse_with_a_camera(angle=angle, turntable=turntable)
        else:
            if self._one_building:
                camera = self._one_building.camera(size, checked_angle(angle))
            else:
                camera = framing.from_the_air(
                    world.points(), self._doodads, checked_angle(angle), width / height
                )
            if self._one_building or camera.eye[2] - world.points()[:, 2].max() < fade.IN_THE_AIR:
                defaults["doodad_distance"] = math.inf  # the default view shows all, even from low down
        options: Any = {**defaults, **fields, "client": client, "size": size}
        return world.scene(camera, **options)

    def minimap(
        self,
        tile: Sequence[int] | None = None,
        *,
        size: Sequence[int] | None = None,
        hour: float | None = None,
        doodads: bool = False,
    ) -> gx.Scene:
        """Exactly one tile from straight above, north up, without fog or sky. A map must be told which.

        Trees would hide the roads, so doodads are left out unless they are asked for.
        """
        if self._assets.doodads and not doodads:
            return self._bare.minimap(tile, size=size, hour=hour)
        if doodads and not self._assets.doodads:
            raise gx.GxError(
                "it was opened without doodads, so its minimap has none", self._assets.search.file
            )
        if tile is None and len(self.tiles) != 1:
            raise gx.GxError(
                f"a minimap is of one tile, and it has {len(self.tiles)}", self._assets.search.file
            )
        size, loaded = (
            minimap_size(size),
            self._store.read(self._index(self.tiles[0] if tile is None else tile)),
        )
        world = gx.World()
        # Under one light for the whole map, the pictures of neighbours join without a seam.
        world.add(self, tiles=[loaded.index], zones=False)
        return world.scene(
            framing.from_above(loaded),
            hour=NOON if hour is None else hour,
            fog=None,
            backdrop=None,
            effects=(),
            background=(0.0, 0.0, 0.0, 1.0),
            client=self._assets.client,
            size=size,
            title=self._files.stem_of(loaded.index),
            files=self._assets.search.paths,
        )

    def _place_in(
        self,
        world: "gx.World",
        transform: Matrix,
        /,
        *,
        tiles: Iterable[Sequence[int]] | None = None,
        zones: bool = True,
    ) -> PlacedTerrain | PlacedOneBuilding:
        """For `World.add`. `tiles` picks some of the map's. Without `zones` it has one light all over."""
        if not np.isfinite(transform).all() or not np.linalg.det(transform) > 0:
            raise validate.wrong(
                "terrain's transform", "finite, and neither flat nor mirrored", transform.tolist()
            )
        indices = None if tiles is None else list(dict.fromkeys(map(self._index, tiles)))
        day_night = self._day_night if zones else self._day_night.without_zones()
        if self._one_building:
            return PlacedOneBuilding(self._one_building, world, transform, day_night)
        return PlacedTerrain(self._store, world, transform, indices, day_night)

    def __repr__(self) -> str:
        return f"<Terrain {self.name!r}, {len(self.tiles)} tiles>"

    def _open_objects(self, tile: LoadedTile) -> None:
        assets = self._assets
        for reference in references_of(tile.buildings, np.eye(4)):
            building = assets.building(reference.stored_name, gx.Building)
            tile.opened[reference.name] = building and building._with_doodads_open()
        for reference in references_of(tile.doodads, np.eye(4)) if assets.doodads else ():
            if model := tile.opened.setdefault(reference.name, assets.model(reference.stored_name)):
                self._doodads.append((model, reference))

    @cached_property
    def _bare(self) -> "Terrain":
        return Terrain(self._assets.without_doodads(), specular=self._specular)

    def _index(self, tile: Sequence[int]) -> TileIndex:
        column, row = validate.integers("a tile", tile, 2, 0, TILES - 1)
        if (column, row) not in self.tiles:
            raise gx.GxError(f"it has no tile {column}_{row}", self._assets.search.file)
        return column, row


def minimap_size(size: Sequence[int] | None) -> tuple[int, ...]:
    """The checked size, or the default one."""
    width, height = validate.integers(
        "the size", MINIMAP_SIZE if size is None else size, 2, 1, MAX_TEXTURE_SIDE
    )
    if width != height:
        raise gx.GxError(f"a tile is square, so its minimap cannot be {width}x{height}")
    return width, height
