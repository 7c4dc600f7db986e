"""A map that has no tiles, since all of it is one building: most dungeons."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import renderer as gx
from renderer import validate
from renderer.errors import MissingFileError
from renderer.formats.adt.placements import TileObjects
from renderer.game.assets import Assets
from renderer.game.building.placed_buildings import PlacedBuildings
from renderer.game.scenery import Scenery
from renderer.game.sky.day_night import DayNight
from renderer.game.terrain.objects import Matrix, place_building
from renderer.scene.frame import Frame


class OneBuilding:
    """The building, and where the map has it."""

    def __init__(self, placed: TileObjects, assets: Assets) -> None:
        if not len(placed):
            raise gx.GxError("damaged: its one building has no place", assets.search.file)
        if (file := assets.file(placed.names[0], ".wmo")) is None:
            raise MissingFileError(
                f"all of it is the building {placed.names[0]}, which is not found", assets.search.file
            )
        self.building = gx.Building(assets.search.at(file), assets)
        self.transform, self.doodad_sets = placed.transforms[0], placed.doodad_sets[0]
        self.unique_id = int(placed.unique_ids[0])

    def camera(self, size: Sequence[int], angle: Sequence[float] | None) -> gx.Camera:
        """The building's own first view, moved to its place."""
        own: gx.Camera = self.building.scene(size=size).camera_in_use()
        eye, target = (tuple(self.transform[:3] @ (*point, 1.0)) for point in (own.eye, own.target))
        camera = replace(own, eye=eye, target=target)
        return camera.orbited(angle[0] - camera.angles[0], angle[1] - camera.angles[1]) if angle else camera


class PlacedOneBuilding(Scenery, validate.FixedAttributes):
    """What `World.add` gives for such a map: the building, under the map's lights."""

    def __init__(self, one: OneBuilding, world: "gx.World", transform: Matrix, day_night: DayNight) -> None:
        self._day_night, self._unique_id = day_night, one.unique_id
        self._placed = place_building(
            world._shared_scenery(PlacedBuildings),
            one.building,
            transform @ one.transform,
            one.doodad_sets,
            in_terrain=False,
        )
        corners = self._placed._points()
        self._box = [corners.min(axis=0), corners.max(axis=0)] if len(corners) else []

    def _locate(self, frame: Frame) -> None:
        frame.location.day_night = self._day_night
        if self._box:
            frame.location.note_ground(frame.camera.eye, np.clip(frame.camera.eye, *self._box).tolist())

    def _points(self) -> Matrix:
        return self._placed._points()

    def _leave(self) -> None:
        self._placed._leave()
