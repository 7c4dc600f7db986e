"""The draws of solid placements that stay in their places, kept for as long as the camera stays near."""

from collections.abc import Iterator

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.instancing.draw_data import LIGHT_ROW, PLACE_ROW

# They are culled with so much room to spare, as a share of their distance, that the lists still hold after
# the camera has turned by that many radians. A software rasteriser pays more for each further vertex.
SPARE, SPARE_IN_SOFTWARE = 0.05, 0.03
INDOORS = gx.Fog(0, 1)  # stands for whichever fog is indoors when the lists are drawn


def depths_inside(planes: Array, spheres: Array) -> Array:
    """How far each sphere reaches inside all the planes. `spheres` is (5, n): x, y, z, 1 and the radius."""
    depths: Array = (planes @ spheres[:4]).min(axis=0) + spheres[4]
    return depths


class SteadyView:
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
        self.draws: SteadyDraws

    def holds_for(self, planes: Array) -> bool:
        """Whether these planes are so near that nothing that was left out can be inside them."""
        if planes.shape != self._planes.shape:
            return False
        change = planes - self._planes
        turns = np.einsum("pi,pi->p", change[:, :3], change[:, :3])
        return bool(turns.max() <= self._spare**2 and abs(change @ self._eye).max() <= self._step)


class SteadyDraws:
    """Layers in which only the frames of the `moving` placements change. Those are rows of the table."""

    def __init__(self, layers: list[gx.Layer], moving: Array, ids: Array) -> None:
        """`ids` are those of `moving`, which rise with the rows."""
        self.moving, self._layers = moving, list[tuple[gx.Layer, Array | slice, Array]]()
        for layer in layers:
            mine = np.isin(layer.ids, ids).nonzero()[0]
            owners = ids.searchsorted(np.take(layer.ids, mine))
            self._layers.append((layer, slice(None) if len(mine) == len(layer.draws) else mine, owners))
            if not len(mine):
                layer.draws.freeze()

    def layers(self, moving_data: Array | None, interior_fog: gx.Fog | None) -> Iterator[gx.Layer]:
        """`moving_data` is the first rows of each moving placement's data, with its frames for this time."""
        for layer, mine, owners in self._layers:
            draws = layer.draws
            if moving_data is not None and len(owners):
                data = draws.data.copy()
                data[mine, PLACE_ROW:LIGHT_ROW] = moving_data[:, PLACE_ROW:].take(owners, axis=0)
                draws = draws.take(np.arange(len(draws)), draws.transforms, data)
            yield gx.Layer(
                draws, fog=interior_fog if interior_fog and layer.fog is INDOORS else ..., ids=layer.ids
            )
