"""The liquids of a building or of some tiles in their places: culled, coloured and sorted into layers."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.game.scenery import Frame
from renderer.game.water.liquid_layer import Level, LiquidLayer
from renderer.game.water.liquids import LiquidMesh

if TYPE_CHECKING:
    from renderer.game.sky.daylight import Daylight

_SAME_LEVEL = 0.5  # yards


class PlacedLiquids:
    """Each mesh comes with its transform to the world."""

    def __init__(self, placed: Sequence[tuple[LiquidMesh, NDArray[np.float64]]]) -> None:
        self._meshes = [mesh for mesh, _ in placed]
        self._transforms = np.reshape([transform for _, transform in placed], (-1, 4, 4))
        low, high = np.reshape([mesh.box for mesh in self._meshes], (-1, 2, 3)).transpose(1, 0, 2)
        middles = np.einsum("nij,nj->in", self._transforms, np.column_stack([low + high, [2] * len(low)]) / 2)
        reaches = np.einsum("nij,nj->in", abs(self._transforms[:, :3, :3]), (high - low) / 2)
        self._boxes = np.concatenate([middles, reaches])
        self._templates = gx.DrawList()
        self._numbers: dict[tuple[int, gx.Material], int] = {}  # of the templates
        self._daylight: Daylight | None = None
        self._data = np.empty(0, np.float32)

    def layers(
        self, frame: Frame, shown: Sequence[bool] | None = None
    ) -> tuple[list[gx.Layer], list[gx.Layer]]:
        """The opaque layers, of magma and slime, and those of water. `shown` can leave out some meshes."""
        if not self._meshes:
            return [], []
        planes = frame.camera.frustum()
        seen = (np.concatenate([planes, abs(planes[:, :3])], axis=1) @ self._boxes).min(axis=0) >= 0
        alike = defaultdict(list)
        for number in np.flatnonzero(seen if shown is None else seen & shown).tolist():
            alike[self._meshes[number].look.molten, self._meshes[number].indoors].append(number)
        if alike and frame.daylight is not self._daylight:
            self._daylight = frame.daylight
            self._data = np.array([mesh.data(frame.daylight) for mesh in self._meshes], np.float32)
        opaque: list[gx.Layer] = []
        water: list[gx.Layer] = []
        for (molten, indoors), numbers in alike.items():
            templates = [self._template(number, frame.time) for number in numbers]
            draws = self._templates.take(templates, data=self._data.take(numbers, axis=0))
            fog: Any = frame.fog(interior=True) if indoors else ...
            if fog == frame.fog(interior=False):
                fog = ...
            if molten:
                opaque.append(gx.Layer(draws, fog=fog))
            else:
                level = partial(self._main_level, numbers, frame.camera)
                water.append(LiquidLayer(draws, fog=fog, from_below=frame.liquid_type > 0, main_level=level))
        return opaque, water

    def _template(self, number: int, time: float) -> int:
        mesh = self._meshes[number]
        key = number, mesh.look.material(time, indoors=mesh.indoors)
        if (template := self._numbers.get(key)) is None:
            template = self._numbers[key] = self._templates.add(mesh.mesh, key[1], self._transforms[number])
        return template

    def _main_level(self, numbers: Sequence[int], camera: gx.Camera) -> Level:
        """The height whose water takes up the widest angle before the camera."""
        patches = [(self._meshes[number].patches, self._transforms[number]) for number in numbers]
        points = np.concatenate([each[:, :3] @ to[:3, :3].T + to[:3, 3] for each, to in patches])
        areas = np.concatenate([each[:, 3] for each, _ in patches])
        if not len(areas):
            return Level(0.0, 0.0)
        planes, offsets = camera.frustum(), points - camera.eye
        in_view = (points @ planes[:, :3].T + planes[:, 3]).min(axis=1) > -np.sqrt(areas)
        angles = in_view * areas * abs(offsets[:, 2]) / ((offsets**2).sum(axis=1) + areas + 1e-9) ** 1.5
        _, level = np.unique(np.rint(points[:, 2] / _SAME_LEVEL), return_inverse=True)
        totals = np.bincount(level, angles)
        best = np.where(level == totals.argmax(), angles, -1).argmax()
        return Level(float(totals.max()), float(points[best, 2]))
