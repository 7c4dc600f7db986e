"""The liquids of a building or of some tiles in their places: culled, coloured and sorted into layers."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.arrays import transformed
from renderer.caches import BoundedCache
from renderer.game.sky.daylight import Daylight
from renderer.game.water.flipbooks import FRAMES
from renderer.game.water.liquid_layer import Level, LiquidLayer
from renderer.game.water.liquids import LiquidMesh
from renderer.scene.frame import Frame
from renderer.scene.frustum import box_columns, box_depths, depths_inside
from renderer.scene.layer import LIQUID
from renderer.scene.templates import Templates

_SAME_LEVEL = 0.5  # yards


class _List(NamedTuple):
    """The meshes in view that can share a layer."""

    molten: bool
    in_a_room: bool
    numbers: list[int]
    data: NDArray[np.float32]
    draws: BoundedCache[tuple[int, ...], gx.DrawList]  # by the frames of the flipbooks


class PlacedLiquids:
    """Each mesh comes with its transform to the world."""

    def __init__(self, placed: Sequence[tuple[LiquidMesh, NDArray[np.float64]]]) -> None:
        self._meshes = [mesh for mesh, _ in placed]
        self._transforms = np.reshape([transform for _, transform in placed], (-1, 4, 4))
        low, high = np.reshape([mesh.box for mesh in self._meshes], (-1, 2, 3)).transpose(1, 0, 2)
        axes = self._transforms[:, :3, :3]
        middles = np.einsum("nij,nj->ni", axes, (low + high) / 2) + self._transforms[:, :3, 3]
        self._boxes = box_columns(middles, np.einsum("nij,nj->ni", abs(axes), (high - low) / 2))
        self._templates, self._types = (
            Templates(),
            list(dict.fromkeys(mesh.materials for mesh in self._meshes)),
        )
        self._lists: list[_List] = []
        self._made_for: object = None

    def layers(
        self, frame: Frame, shown: NDArray[np.bool_] | None = None, disc: Sequence[float] | None = None
    ) -> list[gx.Layer]:
        """Magma and slime are opaque, and water is a liquid. `shown` can leave out some meshes.

        With a `disc`, which is an X, a Y and a radius in the world, the liquids end at its edge.
        """
        if not self._meshes or (sky := frame.lighting.sky) is None:
            return []
        seen = box_depths(frame.planes, self._boxes).min(axis=0) >= 0
        seen, indoors = seen if shown is None else seen & shown, frame.lighting.interior_fog
        if (key := (seen.tobytes(), sky.daylight, indoors is ..., disc)) != self._made_for:
            self._made_for, self._lists = key, self._sorted(seen, sky.daylight, indoors is not ..., disc)
        frames, layers = tuple(materials.frame_at(frame.time) for materials in self._types), list[gx.Layer]()
        for molten, in_a_room, numbers, data, by_frames in self._lists:
            if (draws := by_frames.get(frames)) is None:
                templates = [self._template(number, frame.time) for number in numbers]
                draws = by_frames.put(frames, self._templates.take(templates, data=data))
            fog = indoors if in_a_room else ...
            if molten:
                layers.append(gx.Layer(draws, fog=fog, phase="opaque", source=LIQUID))
            else:
                level, from_below = partial(self._main_level, numbers, frame), frame.location.liquid_type > 0
                layers.append(LiquidLayer(draws, fog=fog, from_below=from_below, main_level=level))
        return layers

    def _sorted(
        self, seen: NDArray[np.bool_], daylight: Daylight, rooms_apart: bool, disc: Sequence[float] | None
    ) -> list[_List]:
        alike: dict[tuple[bool, bool], list[int]] = {}
        for number in np.flatnonzero(seen).tolist():
            mesh = self._meshes[number]
            alike.setdefault((mesh.materials.molten, mesh.indoors and rooms_apart), []).append(number)
        cut, lists = (disc[0], disc[1], 1 / max(disc[2], 1e-3), 0) if disc else (0, 0, 0, 0), []
        for (molten, in_a_room), numbers in alike.items():
            data = np.array([(*self._meshes[number].data(daylight), cut) for number in numbers], np.float32)
            lists.append(_List(molten, in_a_room, numbers, data, BoundedCache(2 * FRAMES)))
        return lists

    def _template(self, number: int, time: float) -> int:
        mesh = self._meshes[number]
        material = mesh.materials.material(time, indoors=mesh.indoors)
        return self._templates.number(
            (number, material), lambda: (mesh.mesh, material, self._transforms[number])
        )

    def _main_level(self, numbers: Sequence[int], frame: Frame) -> Level:
        """The height of the water that covers the largest solid angle in the camera's view."""
        patches = [(self._meshes[number].patches, self._transforms[number]) for number in numbers]
        points = np.concatenate([transformed(each[:, :3], to) for each, to in patches])
        areas = np.concatenate([each[:, 3] for each, _ in patches])
        if not len(areas):
            return Level(0.0, 0.0)
        offsets = points - frame.camera.eye
        in_view = depths_inside(frame.planes, np.column_stack([points, np.sqrt(areas)])) > 0
        angles = in_view * areas * abs(offsets[:, 2]) / ((offsets**2).sum(axis=1) + areas + 1e-9) ** 1.5
        _, level = np.unique(np.rint(points[:, 2] / _SAME_LEVEL), return_inverse=True)
        totals = np.bincount(level, angles)
        best = np.where(level == totals.argmax(), angles, -1).argmax()
        return Level(float(totals.max()), float(points[best, 2]))
