"""One building in its place in a World."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np
from pyglm import glm

import renderer as gx
from renderer import checks
from renderer.building.doodads import PlacedDoodads
from renderer.building.floors import Room
from renderer.building.geometry import Chosen
from renderer.building.materials import room_ambient
from renderer.building.portals import WHOLE_PICTURE
from renderer.building.visibility import DOODADS_ONLY, IN_EXTERIOR_FOG, Sight
from renderer.formats.liquids import LIQUID_TYPES
from renderer.formats.wmo.root import Array
from renderer.gx.wmo import WmoGroupFlag
from renderer.world.scenery import Frame, Scenery, SceneryLayers

if TYPE_CHECKING:
    from renderer.building.contents import Contents

_ANY_PICTURE = glm.scale(glm.dvec3(1e-4, 1e-4, 1))  # widens the view to nearly half of all space


class PlacedBuilding(Scenery):
    """What `World.add` gives for a building. Assign to `transform` to move it."""

    def __init__(
        self,
        contents: "Contents",
        world: gx.World,
        transform: Array,
        sets: Collection[int],
        *,
        portals: bool,
        cutaway: bool,
    ) -> None:
        self._contents, self._parts = contents, contents.parts
        self._uses_portals, self._cutaway = portals, cutaway
        self._doodads = PlacedDoodads(contents.doodads, sets, world)
        ambient = room_ambient(self._parts, max(sets))
        self._own_constants = (
            {} if (ambient == room_ambient(self._parts)).all() else {"room_ambient": ambient}
        )
        self._room: Room | None = None
        self._sight: Sight | None = None
        self._drawn_for: object = None  # the night and the fogs that the layers were made for
        self.transform = transform

    @property
    def transform(self) -> Array:
        """From the building's own space to the world, as a read-only 4x4 array."""
        return self._transform

    @transform.setter
    def transform(self, value: Any) -> None:
        checks.matrix("transform", value)
        self._transform = np.array(value, np.float64)
        self._transform.flags.writeable = False
        self._to_world = glm.dmat4(*self._transform.T.ravel().tolist())
        self._from_world = glm.inverse(self._to_world)
        self._determinant = glm.determinant(self._to_world)
        self._flattened = not np.isfinite(np.array(self._from_world)).all()  # such a transform draws nothing
        self._floors = self._contents.floors(
            glm.dvec3(0, 0, 1) if self._flattened else self._from_world[2].xyz
        )
        self._doodads.move(self._transform)
        self._seen, self._drawn_for = b"", None
        self._chosen: tuple[list[Chosen], list[Chosen]] = [], []

    @property
    def visible_groups(self) -> list[int]:
        """The numbers of the groups that the last frame drew."""
        return [number for number, way in enumerate(self._seen) if way >= IN_EXTERIOR_FOG]

    def locate(self, frame: Frame) -> None:
        """Find the camera's group. From a room the portals are walked now, since they can hide all else."""
        camera, contents = frame.camera, self._contents
        self._eye = eye = self._from_world * glm.dvec3(*camera.eye)
        self._room = room = None if camera.orthographic or self._flattened else self._floors.room_at(eye)
        self._sight = self._look(camera) if room else None
        if contents.liquids.types and (liquid := contents.liquids.at(eye, room.group if room else None)):
            frame.liquid_type, frame.liquid_depth = liquid
        if room and self._sight and room.floor <= frame.floor:
            frame.floor, frame.interior = room.floor, self._parts.indoor[room.group]
            frame.outdoors_seen, frame.sky_seen = self._sight.outdoors is not None, self._sight.sky
            if contents.skybox and self._sees_skybox(self._sight):
                frame.skybox = contents.skybox

    def change_fog(self, frame: Frame) -> None:
        """In a room, the building's own fog takes the place of the outdoor one."""
        if (room := self._room) and self._contents.fogs and room.floor == frame.floor:
            liquid = (frame.day_night.liquid_types if frame.day_night else LIQUID_TYPES).get(
                frame.liquid_type
            )
            flags = liquid.flags if liquid else 0
            frame.fogs = self._contents.fogs.slots(room.group, self._eye, frame.fogs, frame.daylight, flags)

    def layers(self, frame: Frame) -> SceneryLayers:
        """The draws are chosen again only when other groups have come into sight."""
        seen = (self._sight or self._look(frame.camera)).groups
        if seen != self._seen:
            self._seen, self._drawn_for = seen, None
            self._doodads.show(seen)
            self._chosen = self._contents.geometry.choose(seen, self._transform, self._determinant < 0)
        solid, blended = self._chosen
        outdoors, indoors = frame.fog(interior=False), frame.fog(interior=True)
        if (
            light := (frame.daylight.night, None if indoors == outdoors else (indoors, outdoors))
        ) != self._drawn_for:
            self._drawn_for = light
            plain: dict[str, Any] = {"constants": {"night": frame.daylight.night, **self._own_constants}}
            inside = plain
            if indoors != outdoors:
                doorway = {"exterior_fog": (*outdoors.color, 1.0)} if outdoors else {}
                inside = {"fog": indoors, "constants": plain["constants"] | doorway}
            self._solid, self._blended = (
                [gx.Layer(each.draws, **(inside if each.interior_fog else plain)) for each in chosen]
                for chosen in (solid, blended)
            )
        eye = glm.dvec3(*frame.camera.eye)
        distances = [glm.distance(self._to_world * each.centre, eye) for each in blended]
        return SceneryLayers(self._solid, (), list(zip(distances, self._blended, strict=True)))

    def points(self) -> Array:
        """The corners of its groups' boxes."""
        boxes = self._parts.boxes[np.isfinite(self._parts.boxes).all(axis=(1, 2))]
        corners = np.where(np.array(list(np.ndindex(2, 2, 2)))[:, None], boxes[:, 1], boxes[:, 0]).reshape(
            -1, 3
        )
        placed: Array = corners @ self._transform[:3, :3].T + self._transform[:3, 3]
        return placed

    def leave(self) -> None:
        """Its doodads leave with it."""
        self._doodads.remove()

    def _look(self, camera: gx.Camera) -> Sight:
        visibility, room = self._contents.visibility, self._room
        if self._flattened:
            return Sight(bytes([DOODADS_ONLY]) * len(self._parts.flags), WHOLE_PICTURE, sky=True)
        to_clip = _world_to_clip(camera) * self._to_world
        # The rays of an orthographic camera do not come from its eye.
        if self._uses_portals and not camera.orthographic and (room or not self._cutaway):
            sight = visibility.through_portals(to_clip, self._eye, room)
            if not (self._cutaway and sight.outdoors):
                return sight
        return visibility.without_portals(to_clip, room)

    def _sees_skybox(self, sight: Sight) -> bool:
        drawn = np.frombuffer(sight.groups, np.uint8) >= IN_EXTERIOR_FOG
        return bool((drawn & self._parts.having(WmoGroupFlag.SHOWS_SKYBOX)).any())


def _world_to_clip(camera: gx.Camera) -> glm.dmat4:
    width, height = camera.picture or (1, 1)
    projection, view = (
        glm.dmat4(*m.T.ravel().tolist()) for m in (camera.projection(width / height), camera.view)
    )
    return (projection if camera.picture else _ANY_PICTURE * projection) * view
