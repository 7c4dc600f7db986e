"""Where a camera is in one placement of a building, and what it sees of it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.arrays import Array
from renderer.game.building.contents import Contents
from renderer.game.building.floors import OUTSIDE, CameraPlace
from renderer.game.building.visibility import VisibleGroups
from renderer.scene.frame import Frame

# Where the picture's shape is not known, this widens the field of view to almost 180 degrees.
_ANY_PICTURE = glm.scale(glm.dvec3(1e-4, 1e-4, 1))


class Culling:
    """With `portals` off, every group in view is drawn. `in_terrain` says that ground surrounds its rooms."""

    def __init__(self, contents: Contents, transform: Array, *, portals: bool, in_terrain: bool) -> None:
        wmo, self._visibility = contents.wmo, contents.visibility
        self._to_world = as_glm(transform)
        self.from_world = glm.inverse(self._to_world)
        flattened = not np.isfinite(np.array(self.from_world)).all()  # such a transform draws nothing
        self._floors = None if flattened else contents.floors(self.from_world[2].xyz)
        # A missing group's walls hide nothing, so the groups behind them have to be drawn.
        self._portals = portals and len(wmo.groups) == len(wmo.flags)
        self.in_terrain, self._cutaway = in_terrain, wmo.is_cutaway and not in_terrain
        low, high = (glm.dvec3(*corner) for corner in wmo.box_of().tolist())
        self._centre = self._to_world * ((low + high) / 2)
        stretch = np.nan if flattened else float(np.linalg.norm(transform[:3, :3], 2))
        self.sphere = *self._centre, stretch * glm.distance(low, high) / 2
        self.has_rooms = wmo.indoor != [False]  # or else it is one outdoor group, which is always drawn

    def locate(self, eye: glm.dvec3, frame: Frame) -> CameraPlace:
        """`eye` is the camera's, in the building's own space."""
        if self._floors is None or frame.camera.orthographic:
            return OUTSIDE
        location = self._floors.locate(eye)
        if room := location.room:
            floor = room.floor / glm.length(self.from_world[2].xyz)  # in the world's yards
            # A room does not count if the ground lies between it and the camera.
            if 0 <= frame.location.height_above_ground < floor:
                return OUTSIDE
            return CameraPlace(room._replace(floor=floor), location.behind_walls)
        return location

    def look(self, frame: Frame, location: CameraPlace) -> VisibleGroups:
        """What the camera sees. An orthographic one has no eye point to look through portals from."""
        camera = frame.camera
        return self._look(_to_clip(camera, frame.size), camera.eye, location, not camera.orthographic)

    def look_from_afar(self, eye: Sequence[float]) -> VisibleGroups:
        """What an eye well outside the building sees of it, whichever way the camera is turned."""
        ahead = self._centre - glm.dvec3(*eye)
        up = glm.dvec3(0, 0, 1) if abs(ahead.z) < 0.9 * glm.length(ahead) else glm.dvec3(1, 0, 0)
        distance = glm.length(ahead)
        projection = glm.dmat4(glm.perspective(glm.radians(120), 1, distance / 1000, distance * 10))
        return self._look(projection * glm.lookAt(glm.dvec3(*eye), self._centre, up), eye, OUTSIDE, True)

    def groups_in_view(self, frame: Frame) -> Array:
        return self._visibility.in_view(_to_clip(frame.camera, frame.size) * self._to_world)

    def _look(
        self, to_clip: glm.dmat4, eye: Sequence[float], location: CameraPlace, from_eye: bool
    ) -> VisibleGroups:
        room, to_clip = location.room, to_clip * self._to_world
        # Back faces are culled, so walls hide nothing from a camera that is behind them.
        exposed = (location.behind_walls and not self.in_terrain) or (self._cutaway and room is None)
        if self._portals and from_eye and not exposed:
            visible = self._visibility.through_portals(to_clip, self.from_world * glm.dvec3(*eye), room)
            if not (self._cutaway and visible.outdoors):
                return visible
        return self._visibility.without_portals(room)


@lru_cache(maxsize=2)
def _to_clip(camera: gx.Camera, size: tuple[int, int] | None) -> glm.dmat4:
    width, height = size or (1, 1)
    to_clip = as_glm(camera.projection(width / height)) * as_glm(camera.precise_view)
    return to_clip if size else _ANY_PICTURE * to_clip


def as_glm(matrix: Array) -> glm.dmat4:
    return glm.dmat4(*matrix.T.ravel().tolist())
