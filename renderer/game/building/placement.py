"""One building in its place in a World."""

from collections.abc import Collection
from typing import Any

import numpy as np
from pyglm import glm

import renderer as gx
from renderer import validate
from renderer.formats.liquids import LIQUID_TYPES
from renderer.formats.wmo.root import Array
from renderer.game.building.contents import Contents
from renderer.game.building.culling import Culling
from renderer.game.building.doodads import PlacedDoodads
from renderer.game.building.floors import OUTSIDE
from renderer.game.building.geometry import Chosen
from renderer.game.building.lighting import room_ambient
from renderer.game.building.visibility import IN_EXTERIOR_FOG, Sight
from renderer.game.model.boxes import box_corners
from renderer.game.scenery import Frame, Scenery, SceneryLayers
from renderer.game.water.placed import PlacedLiquids


class PlacedBuilding(Scenery):
    """What `World.add` gives for a building. Assign to `transform` to move it."""

    def __init__(
        self, contents: Contents, world: gx.World, transform: Array, sets: Collection[int], **culling: bool
    ) -> None:
        self._contents, self._wmo, self._culling_options = contents, contents.wmo, culling
        self._id = world.models.library.new_ids(1)
        self._doodads = PlacedDoodads(contents.doodads, sets, world, transform)
        self._constants: dict[str, Any] = {}
        if ((ambient := room_ambient(self._wmo, max(sets))) != room_ambient(self._wmo)).any():
            self._constants["room_ambient"] = ambient
        # What `locate` found, for the calls that follow it in the same frame.
        self._eye, self._location = glm.dvec3(), OUTSIDE
        self._sight: Sight | None = None
        # The last frame's draws and layers, and what they were made for.
        self._solid: list[Chosen] = []
        self._blended: list[Chosen] = []
        self._layers: tuple[list[gx.Layer], list[gx.Layer]] = [], []
        self._seen = b""
        self._first: int | None = None
        self._light: object = None
        self._stand_at(transform)

    @property
    def transform(self) -> Array:
        """From the building's own space to the world, as a read-only 4x4 array."""
        return self._transform

    @transform.setter
    def transform(self, value: Any) -> None:
        validate.matrix("transform", value)
        self._stand_at(value)
        self._doodads.move(self._transform)

    @property
    def visible_groups(self) -> list[int]:
        """The numbers of the groups that the last frame drew."""
        return [number for number, way in enumerate(self._seen) if way >= IN_EXTERIOR_FOG]

    def locate(self, frame: Frame) -> None:
        """Find the camera's group. From a room the portals are walked now, since they can hide all else."""
        camera, contents = frame.camera, self._contents
        self._eye = eye = self._culling.from_world * glm.dvec3(*camera.eye)
        self._location = self._culling.locate(eye, camera, frame.drop)
        room = self._location.room
        self._sight = sight = self._culling.look(eye, camera, self._location) if room else None
        if contents.liquids.types and (liquid := contents.liquids.at(eye, room.group if room else None)):
            frame.liquid_type, frame.liquid_depth = liquid
        if room and sight and room.floor <= frame.floor:
            frame.floor, frame.interior = room.floor, self._wmo.indoor[room.group]
            frame.outdoors_seen, frame.sky_seen = sight.outdoors is not None, sight.sky
            if any(n == room.group or sight.groups[n] >= IN_EXTERIOR_FOG for n in contents.skybox_groups):
                frame.skybox = contents.skybox

    def change_fog(self, frame: Frame) -> None:
        """In a room, the building's own fog takes the place of the outdoor one."""
        room, fogs = self._location.room, self._contents.fogs
        if room and fogs and room.floor == frame.floor:
            types = frame.day_night.liquid_types if frame.day_night else LIQUID_TYPES
            flags = types[frame.liquid_type].flags if frame.liquid_type in types else 0
            frame.fogs = fogs.slots(room.group, self._eye, frame.fogs, frame.daylight, flags)

    def layers(self, frame: Frame) -> SceneryLayers:
        """The draws are chosen again only when other groups have come into sight."""
        sight = None if frame.camera.mirror_of else self._sight
        seen = (sight or self._culling.look(self._eye, frame.camera, self._location)).groups
        to_world, room = self._culling.to_world, self._location.room
        first = room.group if room and frame.camera.software else None  # there, pixels cost more than draws
        if seen != self._seen or first != self._first:
            self._seen, self._first, self._light = seen, first, None
            self._doodads.show(seen)
            mirrored = glm.determinant(to_world) < 0
            self._solid, self._blended = self._contents.geometry.choose(
                seen, self._transform, mirrored, first
            )
        outdoors, indoors = frame.fog(interior=False), frame.fog(interior=True)
        fogs = None if indoors is outdoors or indoors == outdoors else (outdoors, indoors)
        if (light := (frame.daylight.night, fogs)) != self._light:
            self._light = light
            if fogs:
                self._doodads.choose_fogs()
            self._layers = self._lit(self._solid, *light), self._lit(self._blended, *light)
        solid, blended = self._layers
        eye = glm.dvec3(*frame.camera.eye)
        distances = [glm.distance(to_world * each.centre, eye) for each in self._blended]
        water: list[gx.Layer] = []
        if self._liquids:
            shown = [any(seen[n] >= IN_EXTERIOR_FOG for n in groups) for _, groups in self._contents.pools]
            molten, water = self._liquids.layers(frame, shown)
            solid = solid + molten
        return SceneryLayers(solid, water, list(zip(distances, blended, strict=True)))

    def points(self) -> Array:
        """The corners of its groups' boxes."""
        boxes = self._wmo.boxes[np.isfinite(self._wmo.boxes).all(axis=(1, 2))]
        corners = box_corners(boxes).reshape(-1, 3)
        placed: Array = corners @ self._transform[:3, :3].T + self._transform[:3, 3]
        return placed

    def leave(self) -> None:
        """Its doodads leave with it."""
        self._doodads.remove()

    def _stand_at(self, transform: Any) -> None:
        self._transform = np.array(transform, np.float64)
        self._transform.flags.writeable = False
        self._culling = Culling(self._contents, self._transform, **self._culling_options)
        pools = self._contents.pools
        self._liquids = PlacedLiquids([(mesh, self._transform) for mesh, _ in pools]) if pools else None
        self._seen = b""

    def _lit(
        self, chosen: list[Chosen], night: float, fogs: tuple[gx.Fog | None, gx.Fog | None] | None
    ) -> list[gx.Layer]:
        """`fogs` are the exterior and the interior one, where they differ."""
        constants, layers = self._constants | ({"night": night} if night else {}), []
        for each in chosen:
            if each.interior_fog and fogs:
                doorways = {"exterior_fog": (*fogs[0].color, 1.0)} if fogs[0] else {}
                layers.append(gx.Layer(each.draws, fog=fogs[1], constants=constants | doorways, ids=self._id))
            else:
                layers.append(gx.Layer(each.draws, constants=constants, ids=self._id))
        return layers
