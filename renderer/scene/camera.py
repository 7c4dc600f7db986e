"""Where the picture is taken from. The world is right-handed with Z up."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from renderer import checks
from renderer.errors import GxError

_STEEPEST = 89.5  # degrees; at the pole, left and right have no meaning


@dataclass(frozen=True)
class Camera:
    eye: Sequence[float] = (0.0, -3.0, 0.0)
    target: Sequence[float] = (0.0, 0.0, 0.0)
    _: KW_ONLY
    up: Sequence[float] = (0.0, 0.0, 1.0)
    fov: float = 40.0  # degrees, from top to bottom
    aspect: float = 0.0  # a narrower picture than this widens the view, so that nothing leaves its sides
    orthographic: bool = False  # shows at every depth what the perspective camera shows at the target
    near: float | None = None  # None: a fiftieth of the distance to the target
    far: float | None = None  # None: 200 times that distance

    def __post_init__(self) -> None:
        for name in ("eye", "target", "up"):
            checks.set_fields(self, **{name: checks.numbers(name, getattr(self, name), 3)})
        checks.number("fov", self.fov, 0.01, 179)
        checks.number("aspect", self.aspect, 0)
        if not self.distance or not any(self.up):
            raise GxError("a camera's eye and target must differ, and its up must not be (0, 0, 0)")
        near, far = self.depth_range
        if not 0 < checks.number("near", near) < checks.number("far", far):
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
        cloud = checks.array("points", points)
        if cloud.size and cloud.shape[-1:] != (3,):
            raise GxError(f"points must be rows of x, y, z, not an array of shape {cloud.shape}")
        cloud = cloud.reshape(-1, 3).astype(np.float64)
        cloud = cloud[np.isfinite(cloud).all(axis=1)]
        if not len(cloud):
            cloud = np.zeros((1, 3))
        axes = np.array(cls(_heading(azimuth, elevation)).view[:3, :3], np.float64)
        seen = cloud @ axes.T
        centre = (seen.min(axis=0) + seen.max(axis=0)) / 2
        seen -= centre
        slope = math.tan(math.radians(fov) / 2) / margin
        reach = np.maximum(abs(seen[:, 0]) / aspect, abs(seen[:, 1])) / slope
        # Far enough for the sides, and for the nearest point to clear the near plane.
        distance = max((reach + seen[:, 2]).max(), 1.1 * seen[:, 2].max()) or 1.0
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

    # As glm.lookAt, glm.ortho and glm.perspective. Loading pyglm would add 5% to each `gxr render`.

    @cached_property
    def view(self) -> checks.Matrix:
        back = np.subtract(self.eye, self.target) / self.distance
        # Where the camera looks straight along its up, another axis has to serve.
        sides = (np.cross(up, back) for up in (self.up, (0, 1, 0), (0, 0, 1)))
        right = next(side / length for side in sides if (length := math.hypot(*side)) > 1e-9)
        matrix = np.eye(4)
        matrix[:3, :3] = right, np.cross(back, right), back
        matrix[:3, 3] = -matrix[:3, :3] @ self.eye
        return checks.matrix("view", matrix)

    def projection(self, aspect: float) -> checks.Matrix:
        """For a picture of this width / height."""
        near, far = self.depth_range
        zoom = 1 / (self._slope(aspect) * (self.distance if self.orthographic else 1))
        matrix = np.diag([zoom / aspect, zoom, 0, 0])
        if self.orthographic:
            matrix[2:, 2:] = (2 / (near - far), (far + near) / (near - far)), (0, 1)
        else:
            matrix[2:, 2:] = ((far + near) / (near - far), 2 * far * near / (near - far)), (-1, 0)
        return checks.matrix("projection", matrix)

    def orbited(self, azimuth: float, elevation: float = 0.0) -> Self:
        """Turned about the target by these degrees."""
        around, above = self.angles
        eye = np.multiply(_heading(around + azimuth, above + elevation), self.distance) + self.target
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
            1.0, self.aspect / checks.positive("aspect", aspect)
        )


def _heading(azimuth: float, elevation: float) -> tuple[float, float, float]:
    around, above = math.radians(azimuth), math.radians(max(-_STEEPEST, min(_STEEPEST, elevation)))
    return math.cos(around) * math.cos(above), math.sin(around) * math.cos(above), math.sin(above)
