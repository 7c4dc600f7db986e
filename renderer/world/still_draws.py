"""The draws of placements that are solid and never change, kept for as long as the camera stays near."""

from dataclasses import replace

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array

# They are culled with so much room to spare, as a share of their distance, that the lists still hold after
# the camera has turned by that many radians. A software rasteriser pays more for each further vertex.
SPARE, SPARE_IN_SOFTWARE = 0.1, 0.03
INDOORS = gx.Fog(0, 1)  # stands for whichever fog is indoors when the lists are drawn


def depths_inside(planes: Array, spheres: Array) -> Array:
    """How far each sphere reaches inside all the planes. `spheres` is (5, n): x, y, z, 1 and the radius."""
    depths: Array = (planes @ spheres[:4]).min(axis=0) + spheres[4]
    return depths


class StillView:
    """Which of some spheres are in sight of a camera, and of all the cameras near it."""

    def __init__(self, camera: gx.Camera, planes: Array, spheres: Array) -> None:
        self._planes, self._eye = planes, np.array([*camera.eye, 1])
        self._spare = SPARE_IN_SOFTWARE if camera.software else SPARE
        offsets = spheres[:3] - self._eye[:3, None]
        distances = np.sqrt(np.einsum("in,in->n", offsets, offsets))
        depths = depths_inside(planes, spheres)
        seen = distances[depths >= 0]
        # How far the planes may move.
        self._step = self._spare * (seen.mean() if len(seen) else camera.distance)
        self.inside: Array = depths + self._spare * distances + self._step >= 0
        self.layers: list[gx.Layer] = []

    def holds_for(self, planes: Array) -> bool:
        """Whether these planes are so near that nothing that was left out can be inside them."""
        if planes.shape != self._planes.shape:
            return False
        change = planes - self._planes
        turns = np.einsum("pi,pi->p", change[:, :3], change[:, :3])
        return bool(turns.max() <= self._spare**2 and abs(change @ self._eye).max() <= self._step)

    def in_fog(self, interior_fog: gx.Fog | None) -> list[gx.Layer]:
        return [
            replace(each, fog=interior_fog or ...) if each.fog is INDOORS else each for each in self.layers
        ]
