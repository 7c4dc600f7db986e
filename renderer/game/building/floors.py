"""Finding the group that the camera is in, which is the one whose floor is straight below it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from pyglm import glm

from renderer.arrays import Array
from renderer.caches import BoundedCache
from renderer.game.building.loading import Wmo
from renderer.game.building.portals import axes_round
from renderer.gx.wmo import WmoGroupFlag

_EXTERIOR = WmoGroupFlag.EXTERIOR.value
_DEEPEST = 1760.0  # how far down the client looks, in yards
_HEADROOM = 10.0  # a camera that is further above a roofless group than this has flown out of it
_CELL, _MAX_CELLS = 2.0, 1024
_EDGE = 1e-6  # so that no ray slips between two triangles
# Floors are raised by this to win ties with the ceilings under them, and portals to win ties with floors.
_LIFT = 1e-3


class Room(NamedTuple):
    """The group that the camera is in."""

    group: int
    floor: float  # how far below the eye
    roofed: bool  # whether any of the building is above the eye


class CameraPlace(NamedTuple):
    """Where a camera is in one building."""

    room: Room | None  # None is outside
    behind_walls: bool = False  # whether it sees back faces, as it does in a wall or under a floor


OUTSIDE = CameraPlace(None)


class _Triangles(NamedTuple):
    corners: Array  # (n, 3, 3), turned so that Z is up
    groups: Array
    solid: Array  # False for detail triangles, which the camera passes through


class _Cell(NamedTuple):
    """The triangles over one square. `rows` times (x, y, 1) gives their barycentric weights and their z."""

    rows: Array
    groups: Array
    solid: Array
    faces_up: Array


class Floors:
    """A horizontal grid of a building's triangles. Each cell is built when the camera first enters it.

    `up` is the world's +Z in the building's own space. A lookup takes the same time however large the
    building is, and does not use the BSP trees, which editors leave coarse or stale.
    """

    def __init__(self, wmo: Wmo, up: glm.dvec3) -> None:
        self._wmo = wmo
        self._axes = axes_round(up)
        self._turn = glm.dmat3(*self._axes.ravel().tolist())
        self._groups: dict[int, tuple[_Triangles, Array]] = {}
        self._cells = BoundedCache[tuple[float, float], _Cell](_MAX_CELLS)

    def locate(self, eye: glm.dvec3) -> CameraPlace:
        """For an eye in the building's own space."""
        x, y, z = self._turn * eye
        left, near, right, far = self._extent
        if not (left <= x <= right and near <= y <= far):
            return OUTSIDE
        cell = self._cell(x // _CELL, y // _CELL)
        values = (cell.rows @ (x, y, 1.0)).reshape(4, -1)
        covering = (values[:3].min(axis=0) >= -_EDGE).nonzero()[0]
        hits = sorted(zip((z - values[3, covering]).tolist(), covering.tolist(), strict=True))
        above, below = [hit for hit in hits if hit[0] < 0], [hit for hit in hits if 0 <= hit[0] <= _DEEPEST]
        over_a_back_face = bool(below) and not cell.faces_up[below[0][1]]
        depth, floor = next((hit for hit in below if cell.solid[hit[1]]), (0.0, None))
        if floor is None or self._is_exterior(cell, floor):
            # A part of a room that no player can reach may have only detail triangles, and no solid floor.
            in_rooms = [not self._is_exterior(cell, face) for _, face in below[:1] + above[-1:]]
            if in_rooms != [True, True]:
                under_a_back_face = bool(above and cell.faces_up[above[-1][1]])
                return CameraPlace(None, over_a_back_face or under_a_back_face or any(in_rooms))
            depth, floor = below[0]
        group = int(cell.groups[floor])
        # A camera above a cave is outside it. In the client, the terrain keeps cameras from there.
        if not above and (over_a_back_face or z > self._boxes[group, 1, 2] + _HEADROOM):
            return CameraPlace(None, over_a_back_face)
        over_another = int(cell.groups[below[0][1]]) != group  # such as a roof of detail triangles
        return CameraPlace(Room(group, depth, roofed=bool(above)), over_a_back_face or over_another)

    def _is_exterior(self, cell: _Cell, face: int) -> bool:
        return bool(self._wmo.flags[cell.groups[face]] & _EXTERIOR)

    @cached_property
    def _boxes(self) -> Array:
        low, high = self._wmo.boxes.transpose(1, 0, 2)
        middle, half = (low + high) / 2 @ self._axes, (high - low) / 2 @ abs(self._axes)
        return np.stack([middle - half, middle + half], axis=1)

    @cached_property
    def _extent(self) -> list[float]:
        """The least and the greatest x and y of the rooms, with the walls round them."""
        rooms = self._boxes[np.bitwise_and(self._wmo.flags, _EXTERIOR) == 0]
        low, high = np.fmin.reduce(rooms[:, 0], initial=np.inf), np.fmax.reduce(rooms[:, 1], initial=-np.inf)
        return [*(low[:2] - _CELL).tolist(), *(high[:2] + _CELL).tolist()]

    @np.errstate(all="ignore")
    def _cell(self, column: float, row: float) -> _Cell:
        if cell := self._cells.get((column, row)):
            return cell
        low, high = np.array([column, row]) * _CELL, np.array([column + 1, row + 1]) * _CELL
        found = [_Triangles(np.empty((0, 3, 3)), np.empty(0, int), np.empty(0, bool))]
        limits = np.concatenate([high, -low], dtype=np.float32)[:, None]
        over = (self._boxes[:, 0, :2] <= high) & (self._boxes[:, 1, :2] >= low)
        for number in np.flatnonzero(over.all(axis=1)).tolist():
            triangles, bounds = self._group(number)
            chosen = np.flatnonzero((bounds <= limits).all(axis=0))
            found.append(_Triangles(*(array[chosen] for array in triangles)))
        corners, groups, solid = map(np.concatenate, zip(*found, strict=True))
        x, y, z = corners.T
        after, before = [1, 2, 0], [2, 0, 1]
        edges = np.stack(
            [y[after] - y[before], x[before] - x[after], x[after] * y[before] - x[before] * y[after]], -1
        )
        areas = edges[..., 2].sum(axis=0)
        weights, z = edges / areas[:, None], z + _LIFT * (areas > 0)
        rows = np.concatenate([weights, (weights * z[..., None]).sum(axis=0, keepdims=True)])
        kept = (abs(areas) > 1e-9) & np.isfinite(rows).all(axis=(0, 2))
        cell = _Cell(rows[:, kept].reshape(-1, 3), groups[kept], solid[kept], areas[kept] > 0)
        return self._cells.put((column, row), cell)

    def _group(self, number: int) -> tuple[_Triangles, Array]:
        """A group's triangles, and their bounds as four rows: min x, min y, -max x and -max y."""
        if number not in self._groups:
            group, turn = self._wmo.groups[number], self._axes.astype(np.float32)
            hatches = self._hatches(number, turn)
            corners = np.concatenate(
                [(group.positions @ turn).take(group.indices, 0).reshape(-1, 3, 3), hatches]
            )
            solid = np.pad(~group.is_detail, (0, len(hatches)), constant_values=True)
            flat = np.ascontiguousarray(corners[..., :2].transpose(1, 2, 0))
            bounds = np.concatenate([flat.min(axis=0), -flat.max(axis=0)])
            self._groups[number] = _Triangles(corners, np.full(len(corners), number), solid), bounds
        return self._groups[number]

    def _hatches(self, number: int, turn: Array) -> Array:
        """The portals in a group's floor, as triangles that face up. Over one, the camera is in the group."""
        fans = [np.empty((0, 3, 3), np.float32)]
        for portal, _, side in self._wmo.doorways[number]:
            if portal.has_plane and side * (self._turn * portal.plane.xyz).z > 0.01:
                corners = portal.corners @ turn + (0, 0, _LIFT)
                fan = np.stack(np.broadcast_arrays(corners[0], corners[1:-1], corners[2:]), axis=1)
                faces_up = np.cross(fan[:, 1] - fan[:, 0], fan[:, 2] - fan[:, 0])[:, 2].sum() > 0
                fans.append(fan if faces_up else fan[:, ::-1])
        return np.concatenate(fans, dtype=np.float32)
