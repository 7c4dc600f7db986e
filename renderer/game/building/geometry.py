"""A building's one mesh, and its groups as prototypes for a world's table of instances."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array, box_round, boxes_of_runs, finite
from renderer.formats.wmo.group import Group
from renderer.game.building.colors import light_colors
from renderer.game.building.loading import Wmo
from renderer.game.building.materials import Materials, WmoMaterial, fading
from renderer.game.model.instancing.bounds import sphere_of
from renderer.game.model.instancing.draw_data import FADING, MIRRORED
from renderer.game.model.instancing.prototypes import Part, Prototype, name_of, only_adds, state_of
from renderer.gx.wmo import WmoShader
from renderer.scene.constants import Constants

_FORMAT = gx.EGxVertexBufferFormat.PNC2T2


class _Range(NamedTuple):
    """Triangles of one material, as a range of the building's indices."""

    material: WmoMaterial
    first: int
    length: int


class GroupRanges(NamedTuple):
    """The solid batches of one group, or its blended ones."""

    group: int
    ranges: list[_Range]


class Geometry:
    """A group's solid batches of one material are joined. Its blended ones keep the order of its file."""

    def __init__(self, wmo: Wmo, materials: Materials) -> None:
        self.name = wmo.search.file.base_name
        self.groups: list[GroupRanges] = []
        chunks, base, first = [np.empty(0, np.uint32)], 0, 0
        for number, group in wmo.drawn_groups.items():
            indices, base = group.indices + np.uint32(base), base + len(group.positions)
            solid: dict[WmoMaterial, list[Array]] = defaultdict(list)
            blended: list[tuple[WmoMaterial, list[Array]]] = []
            for (start, length), material in zip(group.batch_ranges, materials.of_group(number), strict=True):
                if material and length and material.solid:
                    solid[material].append(indices[start : start + length])
                elif material and length:
                    blended.append((material, [indices[start : start + length]]))
            for batches in filter(None, (list(solid.items()), blended)):
                self.groups.append(GroupRanges(number, []))
                for material, pieces in batches:
                    self.groups[-1].ranges.append(_Range(material, first, length := sum(map(len, pieces))))
                    chunks += pieces
                    first += length
        used = {each.material for group in self.groups for each in group.ranges}
        self.parts = {material: _part(material) for material in used}
        self.mesh = _mesh(wmo, np.concatenate(chunks))


class GroupPrototype(Prototype):
    """A group's solid or blended batches. `room_ambient` is that of a doodad set that has its own."""

    def __init__(self, geometry: Geometry, group: GroupRanges, room_ambient: Array | None) -> None:
        super().__init__()
        self._mesh, self._ranges, self._room_ambient = geometry.mesh, group.ranges, room_ambient
        self.parts = [geometry.parts[each.material] for each in group.ranges]

    def new_draw(self, part: int, variant: int, frame_table: gx.Buffer) -> tuple[Any, ...]:
        own, first, length = self._ranges[part]
        material = fading(own.material) if variant & FADING else own.material
        if variant & MIRRORED and material.cull:  # such a transform reverses every triangle's winding
            material = replace(material, cull=gx.EGxCull.Clockwise)
        if self._room_ambient is not None:
            material = replace(
                material, constants=Constants({**material.constants, "room_ambient": self._room_ambient})
            )
        return self._mesh, material, None, first, length

    def spheres(self) -> Array:
        boxes = boxes_of_runs(self._points(), [each.first - self._ranges[0].first for each in self._ranges])
        return sphere_of(np.concatenate([boxes, box_round(boxes)[None]]).astype(np.float64))

    def sort_centres(self) -> Array:
        """A group's blended batches are sorted as one, by the mean of their vertices."""
        centre = np.zeros(3) if self.parts[0].solid else self._points().mean(axis=0, dtype=np.float64)
        return np.tile(centre, (len(self.parts), 1))

    def _points(self) -> Array:
        indices, last = self._mesh.indices, self._ranges[-1]
        assert indices is not None
        used = indices[self._ranges[0].first : last.first + last.length]
        return finite(self._mesh.vertices["position"][used])


def _part(own: WmoMaterial) -> Part:
    """Cut-outs are drawn after the opaque batches, because they can lie in the plane of a wall."""
    material = own.material
    state = state_of(material.blend, material.shader and material.shader.defines, material.cull)
    return Part(
        state,
        name_of(material.name, material.stages),
        own.solid,
        only_adds(material.blend, material.depth_write),
        outdoor_fog=not own.interior_fog,
    )


def _mesh(wmo: Wmo, indices: Array) -> gx.Mesh:
    groups = wmo.drawn_groups
    count = sum(len(group.positions) for group in groups.values())
    vertices, start = np.zeros(count, _FORMAT.dtype), 0
    sets = max((len(group.coordinates) for group in groups.values()), default=0)
    further: dict[str, Any] = {f"tc{n}": np.zeros((count, 2), np.float32) for n in range(2, sets)}
    blending = set(np.flatnonzero(wmo.root.materials["shader"] == WmoShader.Shader23).tolist())
    for number, group in groups.items():
        rows = slice(start, start := start + len(group.positions))
        columns = {"position": group.positions, "normal": group.normals}
        columns |= {"color": light_colors(wmo, number), "color1": _second_colors(group, blending)}
        for name, column in columns.items():
            vertices[name][rows] = column
        for n, column in enumerate([vertices["tc"], vertices["tc1"], *further.values()]):
            if group.coordinates:  # the last set stands in for those that a group lacks
                column[rows] = group.coordinates[min(n, len(group.coordinates) - 1)]
    return gx.Mesh(_FORMAT, vertices, indices if count > 2**16 else indices.astype(np.uint16), **further)


def _second_colors(group: Group, blending: set[int]) -> Array:
    """Colour set 1. The materials in `blending` read MOC2 and not that set, so their vertices hold MOC2."""
    colors = np.array([0, 0, 0, 255], np.uint8) if group.layer_weights is None else group.layer_weights
    if not blending:
        return colors
    colors = np.broadcast_to(colors, (len(group.positions), 4)).copy()
    for (first, length), material in zip(group.batch_ranges, group.batch_materials.tolist(), strict=True):
        if material in blending:
            used = group.indices[first : first + length]
            colors[used] = (0, 0, 255, 0) if group.blend_weights is None else group.blend_weights[used]
    return colors
