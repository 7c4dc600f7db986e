"""How much of a map a camera sees in full detail, and a cull that serves it for many frames."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.formats.adt.grid import TILE, TileIndex, tile_corner
from renderer.game.sky.daylight import FAR_CLIP, PLAYER_HEIGHT
from renderer.scene.frame import Frame
from renderer.scene.frustum import box_columns, box_depths, is_near

Floats = NDArray[np.float64]

# The disc's middle moves in steps of three cells, which is a number of yards that float32 holds exactly.
STEP_CELLS, STEP = 3, 12.5
OVERLAP = 16.0  # yards by which detailed chunks reach under the far ground, so that no crack opens

# The disc's radius, as a share of the view distance, by the camera's height. It grows as the fog draws back,
# and shrinks to nothing where a pixel covers more ground than the far ground's colours do.
_HEIGHTS, _SHARES = (PLAYER_HEIGHT, 400.0, 1500.0, 2500.0), (1.0, 1.4, 1.4, 0.0)
_USUAL_SLOPE = math.tan(math.radians(10))  # those heights are for a field of view of 20 degrees or more
_RADIUS_STEP = 25
# A cull leaves room for the camera to turn by this many radians. A software rasteriser pays for each vertex.
_TURN, _TURN_IN_SOFTWARE = 0.12, 0.02


class Disc(NamedTuple):
    """The part of a map that is drawn in full detail, in the map's space."""

    x: float
    y: float
    radius: int

    @classmethod
    def of(cls, frame: Frame, middle: Sequence[float], height: float) -> "Disc":
        """The disc round a place, for a camera this far from the ground."""
        camera, distance = frame.camera, frame.view_distance or FAR_CLIP
        # What decides is how much ground a pixel covers, so a narrow view counts as a lower one.
        slope, stretch = math.tan(math.radians(camera.fov) / 2), max(distance / FAR_CLIP, 1.0)
        if camera.orthographic:
            height = max(camera.distance * slope / stretch, _HEIGHTS[1])
        else:
            height = max(
                height * min(slope / _USUAL_SLOPE, 1.0) / stretch, min(height / stretch, _HEIGHTS[1])
            )
        radius = distance
        if height > _HEIGHTS[0]:
            radius = distance * float(np.interp(height, _HEIGHTS, _SHARES)) // _RADIUS_STEP * _RADIUS_STEP
        if not camera.orthographic:
            radius = min(radius, camera.depth_range[1] // 1)
        return cls(round(middle[0] / STEP) * STEP, round(middle[1] / STEP) * STEP, int(radius))

    def distances(self, boxes: Floats) -> Floats:
        """On the level, from its middle to the nearest point of each of `box_columns`."""
        north, west = np.maximum(abs(boxes[:2] - [[self.x], [self.y]]) - boxes[4:6], 0)
        distances: Floats = np.sqrt(north * north + west * west)
        return distances


class View:
    """A camera's frustum with room to spare, so that what is culled with it can be kept while it moves.

    `transform` takes the map to the world. Boxes are in the map's space, as `box_columns` gives them.
    So are the `eye` and its `height` above the ground. Unless the map `is_cut`, all its tiles are detailed.
    """

    def __init__(
        self,
        frame: Frame,
        transform: Floats,
        eye: Sequence[float],
        disc: Disc,
        height: float,
        *,
        is_cut: bool,
    ) -> None:
        self.height, self.is_cut = height, is_cut
        self.disc, self.eye, self.software, self.size = disc, eye, frame.software, frame.size
        self._transform, self.world_eye = transform, frame.camera.eye
        self._world_planes, self.planes = frame.planes, frame.planes @ transform
        self._turn = _TURN_IN_SOFTWARE if frame.software else _TURN
        self._step = self._turn * 100  # how far the planes may move
        self.scale = float(np.linalg.norm(transform[:3, :3], axis=0).max())  # from the map's yards

    def holds_for(self, frame: Frame, disc: Disc) -> bool:
        """Whether all that this frame can see has been kept."""
        if (disc, frame.software, frame.size) != (self.disc, self.software, self.size):
            return False
        if math.dist(frame.camera.eye, self.world_eye) > STEP * self.scale:
            return False
        return is_near(frame.planes, self._world_planes, self.world_eye, self._turn, self._step)

    def sees(self, boxes: Floats, *, beyond_far_plane: bool = False) -> NDArray[np.bool_]:
        planes = np.delete(self.planes, 1, axis=0) if beyond_far_plane else self.planes
        corners = abs(boxes[:3] - np.reshape(self.eye, (3, 1))) + boxes[4:]
        farthest = np.sqrt(np.einsum("in,in->n", corners, corners)) * self.scale
        seen: NDArray[np.bool_] = box_depths(planes, boxes).min(axis=0) + self._turn * farthest >= -self._step
        return seen

    @property
    def origin_cells(self) -> tuple[int, int]:
        """The disc's middle, in cells north and west of the map's middle."""
        return round(self.disc.x / STEP) * STEP_CELLS, round(self.disc.y / STEP) * STEP_CELLS

    def transforms(self, count: int) -> NDArray[np.float32]:
        """For draws that count their vertices from the disc's middle, where float32 is fine enough."""
        moved = self._transform.astype(np.float32)
        moved[:, 3] = self._transform @ (self.disc.x, self.disc.y, 0.0, 1.0)
        return np.tile(moved, (count, 1, 1))


def tile_boxes(indices: Sequence[TileIndex]) -> Floats:
    """The squares of these tiles, as boxes with no height."""
    middles = np.reshape([(*tile_corner(index), TILE / 2) for index in indices], (-1, 3)) - TILE / 2
    return box_columns(middles, np.tile((TILE / 2, TILE / 2, 0.0), (len(middles), 1)))
