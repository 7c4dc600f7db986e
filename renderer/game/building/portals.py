"""The openings between a building's groups."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pyglm import glm

from renderer.arrays import Array
from renderer.errors import GxError
from renderer.formats.wmo.root import Root

# Left, bottom, right and top, in normalised device coordinates.
ScreenRect = tuple[float, float, float, float]
WHOLE_PICTURE: ScreenRect = (-1.0, -1.0, 1.0, 1.0)

_PLANE_FOR_NAN = (0.0, 0.0, 1.0, 800_000.0)  # what the client puts in its place
_NEAREST_DEPTH = 1e-4


class Portal:
    """A flat polygon. A point's height over its plane is `plane` times (x, y, z, 1)."""

    def __init__(self, corners: list[list[float]], plane: list[float]) -> None:
        self.has_plane = math.isfinite(sum(plane)) and any(plane[:3])
        self.plane = glm.dvec4(*(plane if self.has_plane else _PLANE_FOR_NAN))
        self._points = [glm.dvec4(x, y, z, 1.0) for x, y, z in corners]
        self._low, self._high = (glm.dvec3(*map(end, zip(*corners, strict=True))) for end in (min, max))

    @property
    def corners(self) -> Array:
        """(n, 3)"""
        return np.array(self._points)[:, :3]

    def box_distance(self, point: glm.dvec3) -> float:
        """How far a point is from the box round the portal. The portal itself is never nearer."""
        return glm.distance(point, glm.clamp(point, self._low, self._high))

    def distances(self, points: Array, side: int = 1) -> Array:
        """How far (n, 3) points are from the polygon. It is negative straight behind it, seen from `side`."""
        axes, origin, starts, edges = self._plane_coordinates
        flat = points @ axes + origin
        # As complex numbers, in which each edge runs from 0 to 1.
        along = (flat[:, :1] + 1j * flat[:, 1:2] - starts) / edges
        beside = abs((along - along.real.clip(0, 1)) * edges).min(axis=1, initial=np.inf)
        enclosed = abs(np.angle((along - 1) * along.conj()).sum(axis=1)) > math.pi
        distances: Array = np.where(enclosed, side * flat[:, 2], np.hypot(beside, flat[:, 2]))
        return distances

    def rect(self, to_clip: glm.dmat4) -> ScreenRect | None:
        """The rectangle round the portal in the picture, or None if it is all behind the eye.

        It is not clipped to the near plane, since the room beyond a portal that close is still visible.
        """
        seen = [to_clip * point for point in self._points]
        ahead = [point for point in seen if point.w > _NEAREST_DEPTH]
        if not ahead:
            return None
        if len(ahead) < len(seen):
            for a, b in zip(seen, seen[1:] + seen[:1], strict=True):
                if (a.w > _NEAREST_DEPTH) != (b.w > _NEAREST_DEPTH):
                    crossing = glm.mix(a, b, (_NEAREST_DEPTH - a.w) / (b.w - a.w))
                    ahead.append(glm.dvec4(crossing.xyz, _NEAREST_DEPTH))
        xs, ys = [point.x / point.w for point in ahead], [point.y / point.w for point in ahead]
        return min(xs), min(ys), max(xs), max(ys)

    @cached_property
    def _plane_coordinates(self) -> tuple[Array, Array, Array, Array]:
        """The rotation and offset to (u, v, height), and each edge's start and direction as u + iv."""
        axes = axes_round(self.plane.xyz)
        starts = self.corners @ axes @ [1, 1j, 0]
        edges = np.roll(starts, -1) - starts
        kept = abs(edges) > 1e-6
        return axes, np.array([0, 0, self.plane.w]), starts[kept], edges[kept]


class Doorway(NamedTuple):
    """A portal as one group has it. `side` is the sign of that group's heights over the portal's plane."""

    portal: Portal
    beyond: int  # the group on the other side
    side: int


def doorways(root: Root, ranges: list[range]) -> list[list[Doorway]]:
    """For each group's range of portal references, those that lead to a group."""
    portals: list[Portal | None] = []
    for number, (first, count, plane) in enumerate(root.portals.tolist()):
        corners = root.portal_vertices[first : first + count].tolist()
        if len(corners) < count:
            raise GxError(
                f"damaged: portal {number} ends at corner {first + count}, "
                f"but there are {len(root.portal_vertices)}"
            )
        portals.append(
            Portal(corners, plane.tolist()) if count and math.isfinite(sum(map(sum, corners))) else None
        )
    every = [
        Doorway(portal, beyond, 1 if side > 0 else -1)
        if number < len(portals) and (portal := portals[number]) and beyond < len(root.groups)
        else None
        for number, beyond, side, _ in root.portal_references.tolist()
    ]
    # Groups do not share references. In a damaged file where they do, the work would be quadratic.
    if sum(len(every[own.start : own.stop]) for own in ranges) > 2 * len(every):
        raise GxError(f"damaged: its groups claim far more than its {len(every)} references to portals")
    return [[doorway for doorway in every[own.start : own.stop] if doorway] for own in ranges]


def axes_round(direction: glm.dvec3) -> Array:
    """A rotation whose columns are two axes across a direction, and then that direction."""
    along = np.array(glm.normalize(direction))
    across = np.cross(along, np.eye(3)[abs(along).argmin()])
    across /= np.linalg.norm(across)
    return np.stack([across, np.cross(along, across), along], axis=1)


def overlap(a: ScreenRect, b: ScreenRect) -> ScreenRect | None:
    """What two rectangles have in common, if anything."""
    left, bottom, right, top = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return (left, bottom, right, top) if left < right and bottom < top else None


def union(a: ScreenRect | None, b: ScreenRect) -> ScreenRect:
    """The smallest rectangle that holds both."""
    return b if a is None else (min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3]))
