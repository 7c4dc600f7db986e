"""Where a camera is in one placement of a building, and what it sees of it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.formats.wmo.root import Array
from renderer.game.building.contents import Contents
from renderer.game.building.floors import OUTSIDE, Location
from renderer.game.building.portals import WHOLE_PICTURE
from renderer.game.building.visibility import DOODADS_ONLY, HIDDEN, IN_EXTERIOR_FOG, Sight

_ANY_PICTURE = glm.scale(glm.dvec3(1e-4, 1e-4, 1))  # widens the view to nearly half of all space


class _View(NamedTuple):
    """A camera as glm values, which are quicker than arrays for one point at a time."""

    to_clip: glm.dmat4
    planes: list[glm.dvec4]


class Culling:
    """With `portals` off, every group in view is drawn. `in_terrain` says that the ground hides its back."""

    def __init__(self, contents: Contents, transform: Array, *, portals: bool, in_terrain: bool) -> None:
        wmo, self._visibility = contents.wmo, contents.visibility
        self.to_world = _as_glm(transform)
        self.from_world = glm.inverse(self.to_world)
        self._flattened = not np.isfinite(np.array(self.from_world)).all()  # such a transform draws nothing
        self._floors = None if self._flattened else contents.floors(self.from_world[2].xyz)
        # A missing group's walls hide nothing, so the groups behind them have to be drawn.
        self._portals = portals and len(wmo.groups) == len(wmo.flags)
        self._in_terrain, self._cutaway = in_terrain, wmo.is_cutaway and not in_terrain
        low, high = (glm.dvec3(*corner) for corner in wmo.box_of().tolist())
        self._centre = self.to_world * glm.dvec4((low + high) / 2, 1)
        stretch = 0.0 if self._flattened else float(np.linalg.norm(transform[:3, :3], 2))
        self._radius = stretch * glm.distance(low, high) / 2
        aside = bytes(HIDDEN if indoor else DOODADS_ONLY for indoor in wmo.indoor)
        self._out_of_view = Sight(aside, WHOLE_PICTURE, sky=True)
        self._is_one_outside = wmo.indoor == [False]

    def locate(self, eye: glm.dvec3, camera: gx.Camera, drop: float) -> Location:
        """`eye` is the camera's, in the building's own space. The terrain is `drop` yards below it."""
        if self._floors is None or camera.orthographic:
            return OUTSIDE
        location = self._floors.locate(eye)
        if room := location.room:
            floor = room.floor / glm.length(self.from_world[2].xyz)  # in the world's yards
            return Location(room._replace(floor=floor), location.behind_walls) if floor <= drop else OUTSIDE
        return location

    def look(self, eye: glm.dvec3, camera: gx.Camera, location: Location) -> Sight:
        """Most of a map's buildings are out of view or have one group, and cost next to nothing here."""
        view, room = _view(camera, camera.picture), location.room
        if room is None:
            if self._flattened or not all(
                glm.dot(each, self._centre) >= -self._radius for each in view.planes
            ):
                return self._out_of_view
            if self._is_one_outside:
                return _ONE_GROUP
        to_clip = view.to_clip * self.to_world
        # Walls hide nothing from behind, and the rays of an orthographic or a mirrored camera do not
        # come from the eye.
        exposed = (location.behind_walls and not self._in_terrain) or (self._cutaway and room is None)
        if self._portals and not (exposed or camera.orthographic or camera.mirror_of):
            sight = self._visibility.through_portals(to_clip, eye, room)
            if not (self._cutaway and sight.outdoors):
                return sight
        return self._visibility.without_portals(to_clip, room)


_ONE_GROUP = Sight(bytes([IN_EXTERIOR_FOG]), WHOLE_PICTURE, sky=True)


@lru_cache(maxsize=2)
def _view(camera: gx.Camera, picture: tuple[int, int] | None) -> _View:
    """All of a frame's buildings share it. Cameras compare without their picture, so that is given too."""
    width, height = picture or (1, 1)
    to_clip = _as_glm(camera.projection(width / height)) * _as_glm(camera.precise_view)
    to_clip = to_clip if picture else _ANY_PICTURE * to_clip
    x, y, z, w = (glm.row(to_clip, number) for number in range(4))
    planes = w + x, w - x, w + y, w - y, w - z
    return _View(to_clip, [plane / glm.length(plane.xyz) for plane in planes])


def _as_glm(matrix: Array) -> glm.dmat4:
    return glm.dmat4(*matrix.T.ravel().tolist())
