"""Where the picture is taken from. The world is right-handed with Z up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from renderer import validate
from renderer.errors import GxError

_POINTS_AT_ONCE = 4096  # so that the products fit in the CPU's cache
_STEEPEST = 89.5  # degrees; at the pole, left and right have no meaning


@dataclass(frozen=True)
class Camera:
    """An eye that looks at a target."""

    eye: Sequence[float] = (0.0, -3.0, 0.0)
    target: Sequence[float] = (0.0, 0.0, 0.0)
    _: KW_ONLY
    up: Sequence[float] = (0.0, 0.0, 1.0)
    fov: float = 40.0  # degrees, from top to bottom
    aspect: float = 0.0  # a narrower picture than this widens the view, so that nothing leaves its sides
    orthographic: bool = False  # its extent is that of the perspective view at the target
    near: float | None = None  # None: a fiftieth of the distance to the target
    far: float | None = None  # None: 200 times that distance
    # The width and height of the picture being drawn. `draw_scene` sets it for the scene's functions.
    picture: tuple[int, int] | None = field(default=None, compare=False, repr=False)
    # Whether a software rasteriser draws it, where pixels are costly and draws are cheap. It is set likewise.
    software: bool = field(default=False, compare=False, repr=False)
    # The scene's own camera, where this one is its image in water. Light and fog follow that one.
    mirror_of: Camera | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("eye", "target", "up"):
            validate.set_fields(self, **{name: validate.numbers(name, getattr(self, name), 3)})
        validate.number("fov", self.fov, 0.01, 179)
        validate.number("aspect", self.aspect, 0)
        if not self.distance or not any(self.up):
            raise GxError("a camera's eye and target must differ, and its up must not be (0, 0, 0)")
        near, far = self.depth_range
        if not 0 < validate.number("near", near) < validate.number("far", far):
            raise GxError(f"a camera needs 0 < near < far, not {near} and {far}")

    @classmethod
    def framing(
        cls,
        points: ArrayLike,
        azimuth: float = -60.0,
        elevation: float = 20.0,
        *,
        fov: float = 30.0,
        aspect: float = 1.0,
        margin: float = 1.08,
    ) -> Self:
        """The nearest camera at these angles that shows all the points. Azimuth 0 stands on +X, 90 on +Y."""
        cloud = validate.array("points", points)
        if cloud.size and cloud.shape[-1:] != (3,):
            raise GxError(f"points must be rows of x, y, z, not an array of shape {cloud.shape}")
        axes = np.array(cls(_heading(azimuth, elevation)).view[:3, :3], np.float64)
        slope = math.tan(math.radians(fov) / 2) / margin
        # In eye space: the three axes, and four directions that give the eye distance each side needs.
        sides = np.array([(1 / aspect, 0), (-1 / aspect, 0), (0, 1), (0, -1)]) / slope
        directions = np.vstack([np.eye(3), np.hstack([sides, np.ones((4, 1))])])
        low, high = _extremes(cloud.reshape(-1, 3), directions @ axes)
        centre = (low[:3] + high[:3]) / 2
        reaches = high - directions @ centre
        # Far enough for the sides, and for the nearest point to clear the near plane.
        distance = max(reaches[3:].max(), 1.1 * reaches[2]) if (high > low).any() else 1.0
        target = centre @ axes
        return cls(tuple(target + axes[2] * distance), tuple(target), fov=fov, aspect=aspect)

    @property
    def distance(self) -> float:
        return math.dist(self.eye, self.target)

    @property
    def depth_range(self) -> tuple[float, float]:
        near = self.distance / 50 if self.near is None else self.near
        return near, self.distance * 200 if self.far is None else self.far

    @property
    def angles(self) -> tuple[float, float]:
        """The eye's azimuth and elevation about the target, in degrees."""
        x, y, z = np.subtract(self.eye, self.target)
        return math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y)))

    @cached_property
    def view(self) -> validate.Matrix:
        """From world space to eye space."""
        return validate.matrix("view", self.precise_view)

    @cached_property
    def precise_view(self) -> validate.Matrix:
        """The same in float64, which keeps the picture from jittering far from the origin."""
        eye, target = glm.dvec3(*self.eye), glm.dvec3(*self.target)
        # Where the camera looks straight along its up, another axis has to serve.
        ups = (glm.dvec3(*up) for up in (self.up, (0, 1, 0), (0, 0, 1)))
        up = next(up for up in ups if glm.length(glm.cross(up, (eye - target) / self.distance)) > 1e-9)
        return validate.matrix("view", glm.lookAt(eye, target, up), precise=True)

    def projection(self, aspect: float) -> validate.Matrix:
        """For a picture of this width / height."""
        slope = self._slope(aspect)
        if not self.orthographic:
            return validate.matrix(
                "projection", glm.perspective(2 * math.atan(slope), aspect, *self.depth_range)
            )
        top = slope * self.distance
        return validate.matrix(
            "projection", glm.ortho(-top * aspect, top * aspect, -top, top, *self.depth_range)
        )

    def for_picture(self, width: int, height: int, software: bool = False) -> Self:
        """The same camera, with `picture` and `software` set."""
        sized = object.__new__(type(self))
        validate.set_fields(sized, **{**self.__dict__, "picture": (width, height), "software": software})
        return sized

    def frustum(self) -> NDArray[np.float64]:
        """World-space planes (a, b, c, d), with ax + by + cz + d the distance inside each.

        They are the near and far planes and, where `picture` is known, the four sides.
        """
        near, far = self.depth_range
        planes = [(0.0, 0.0, -1.0, -near), (0.0, 0.0, 1.0, far)]
        if self.picture is not None:
            aspect = self.picture[0] / self.picture[1]
            top = self._slope(aspect)
            for x, y, slope in ((1, 0, top * aspect), (-1, 0, top * aspect), (0, 1, top), (0, -1, top)):
                length = math.hypot(1, slope)
                leaning = x / length, y / length, -slope / length, 0.0
                planes.append((x, y, 0.0, slope * self.distance) if self.orthographic else leaning)
        in_world: NDArray[np.float64] = np.array(planes) @ self.precise_view
        return in_world

    def project(self, points: ArrayLike, size: Sequence[int]) -> NDArray[np.float64]:
        """Where points fall in a picture of that size: x and y in pixels from its top left, and eye depth.

        The pixel (0, 0) runs from 0 to 1. A point behind the camera has a negative depth.
        """
        (width, height), world = validate.size("the size", size), validate.array("points", points)
        if world.shape[-1:] != (3,):
            raise GxError(f"points must be rows of x, y, z, not an array of shape {world.shape}")
        eye = world @ self.precise_view[:3, :3].T + self.precise_view[:3, 3]
        depth = -eye[..., 2]
        with np.errstate(all="ignore"):
            pixels = (
                height / 2 / self._slope(width / height) / (self.distance if self.orthographic else depth)
            )
        return np.stack([width / 2 + eye[..., 0] * pixels, height / 2 - eye[..., 1] * pixels, depth], axis=-1)

    def ray(self, x: float, y: float, size: Sequence[int]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The start and unit direction of the ray through the middle of that pixel, from the top left."""
        (width, height), (right, up, back) = validate.size("the size", size), self.precise_view[:3, :3]
        x, y = validate.number("x", x) + 0.5, validate.number("y", y) + 0.5
        across = (x - width / 2) * right + (height / 2 - y) * up
        across *= 2 * self._slope(width / height) / height
        if self.orthographic:
            return self.eye + across * self.distance, -back
        return np.array(self.eye), (across - back) / np.linalg.norm(across - back)

    def orbited(self, azimuth: float, elevation: float = 0.0) -> Self:
        """Turned about the target by these degrees."""
        around, above = self.angles
        return self.at_angles(around + azimuth, above + elevation)

    def at_angles(self, azimuth: float, elevation: float) -> Self:
        """Turned about the target until it has these `angles`."""
        eye = np.multiply(_heading(azimuth, elevation), self.distance) + self.target
        return replace(self, eye=tuple(eye))

    def panned(self, right: float, up: float, aspect: float = 1.0) -> Self:
        """Moved sideways; 1 is the picture's height at the target."""
        step = (right * self.view[0, :3] + up * self.view[1, :3]) * 2 * self._slope(aspect) * self.distance
        return replace(self, eye=tuple(step + self.eye), target=tuple(step + self.target))

    def zoomed(self, factor: float) -> Self:
        """With the distance to the target multiplied."""
        return replace(self, eye=tuple(np.subtract(self.eye, self.target) * factor + self.target))

    def _slope(self, aspect: float) -> float:
        return math.tan(math.radians(self.fov) / 2) * max(
            1.0, self.aspect / validate.positive("aspect", aspect)
        )


def _extremes(points: NDArray[Any], directions: NDArray[np.float64]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The least and the greatest dot product of the finite points with each direction; 0 for no points."""
    ends = []
    for start in range(0, len(points), _POINTS_AT_ONCE):
        some = points[start : start + _POINTS_AT_ONCE].T
        if not np.isfinite(some).all():
            some = some[:, np.isfinite(some).all(axis=0)]
        if (along := directions @ some.astype(np.float64)).size:
            ends += [along.min(axis=1), along.max(axis=1)]
    both = np.array(ends or [np.zeros(len(directions))])
    return both.min(axis=0), both.max(axis=0)


def _heading(azimuth: float, elevation: float) -> tuple[float, float, float]:
    around, above = math.radians(azimuth), math.radians(max(-_STEEPEST, min(_STEEPEST, elevation)))
    return math.cos(around) * math.cos(above), math.sin(around) * math.cos(above), math.sin(above)
