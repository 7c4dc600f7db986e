"""A building's one mesh, and the draws of whichever groups are seen."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.building.colors import light_colors
from renderer.building.materials import SOLID_BLENDS, Materials
from renderer.building.parts import Parts
from renderer.building.visibility import IN_EXTERIOR_FOG, IN_INTERIOR_FOG
from renderer.formats.wmo.group import Group
from renderer.formats.wmo.root import Array
from renderer.gx.wmo import WmoShader

_FORMAT = gx.EGxVertexBufferFormat.PNC2T2


class Chosen(NamedTuple):
    """Draws that share a fog slot."""

    draws: gx.DrawList
    interior_fog: bool
    centre: glm.dvec3 = glm.dvec3()  # of blended draws, in the building's own space


class _Range(NamedTuple):
    """The triangles that one group draws with one material."""

    group: int
    material: gx.Material
    interior_fog: bool
    indices: list[Array]


class Geometry:
    """The solid triangles are sorted by material and then by group, so a material is set once in a frame.

    The blended ones follow, group by group, in the order of their files.
    """

    def __init__(self, parts: Parts, materials: Materials) -> None:
        solid, blended = _ranges(parts, materials)
        ranges = solid + blended
        indices = np.concatenate(
            [np.empty(0, np.uint32), *(piece for each in ranges for piece in each.indices)]
        )
        self.mesh = _mesh(parts, indices)
        self.templates, first = gx.DrawList(), 0
        middles: dict[int, list[Array]] = defaultdict(list)
        for number, each in enumerate(ranges):
            length = sum(map(len, each.indices))
            self.templates.add(self.mesh, each.material, None, first, length)
            if number >= len(solid):
                middles[each.group].append(self.mesh.vertices["position"][indices[first : first + length]])
            first += length
        self._solid = len(solid)
        self._groups = np.array([each.group for each in ranges], np.intp)
        # The most that a range's group can be seen as. This keeps some ranges out of the interior fog.
        self._ceilings = np.array([IN_EXTERIOR_FOG + each.interior_fog for each in ranges], np.uint8)
        with np.errstate(all="ignore"):
            self._centres = {
                group: glm.dvec3(*np.nan_to_num(np.concatenate(points).mean(axis=0)).tolist())
                for group, points in middles.items()
            }

    def choose(self, seen: bytes, transform: Array, mirrored: bool) -> tuple[list[Chosen], list[Chosen]]:
        """The solid draws and the blended ones, for what a `Sight` says of each group."""
        templates = self._mirrored if mirrored else self.templates
        ways = np.minimum(np.frombuffer(seen, np.uint8)[self._groups], self._ceilings)

        def taken(numbers: Array) -> gx.DrawList:
            return templates.take(numbers, transform[None].repeat(len(numbers), axis=0))

        solid = [
            Chosen(taken(numbers), way == IN_INTERIOR_FOG)
            for way in (IN_INTERIOR_FOG, IN_EXTERIOR_FOG)
            if len(numbers := (ways[: self._solid] == way).nonzero()[0])
        ]
        blended = [
            Chosen(taken(numbers), ways[numbers[0]] == IN_INTERIOR_FOG, self._centres[group])
            for group, numbers in self._blended_numbers.items()
            if seen[group] >= IN_EXTERIOR_FOG
        ]
        return solid, blended

    @cached_property
    def _blended_numbers(self) -> dict[int, Array]:
        return {
            group: (self._groups[self._solid :] == group).nonzero()[0] + self._solid
            for group in self._centres
        }

    @cached_property
    def _mirrored(self) -> gx.DrawList:
        """A transform that mirrors turns every triangle's winding round."""
        return self.templates.with_materials(
            lambda material: replace(material, cull=gx.EGxCull.Clockwise) if material.cull else material
        )


def _ranges(parts: Parts, materials: Materials) -> tuple[list[_Range], list[_Range]]:
    """The solid ranges and the blended ones, each in the order of drawing."""
    solid: dict[tuple[gx.Material, bool], dict[int, list[Array]]] = defaultdict(dict)
    blended, base = [], 0
    for number, group in parts.drawn_groups.items():
        indices = group.indices.astype(np.uint32) + np.uint32(base)
        base += len(group.positions)
        for batch, (first, length) in enumerate(group.batches[["first", "length"]].tolist()):
            if length >= 3 and (found := materials.of_batch(number, batch)):
                (material, light), triangles = found, indices[first : first + length // 3 * 3]
                if material.blend in SOLID_BLENDS:
                    solid[material, light.interior_fog].setdefault(number, []).append(triangles)
                else:
                    blended.append(_Range(number, material, light.interior_fog, [triangles]))
    # Cut-outs come last, since they can lie in the plane of a wall. Like shaders go together.
    order = sorted(solid, key=lambda key: (key[0].blend, key[0].shader.source if key[0].shader else ""))
    return [_Range(group, *key, pieces) for key in order for group, pieces in solid[key].items()], blended


def _mesh(parts: Parts, indices: Array) -> gx.Mesh:
    groups = parts.drawn_groups
    count = sum(len(group.positions) for group in groups.values())
    vertices, start = np.zeros(count, _FORMAT.dtype), 0
    sets = max((len(group.coordinates) for group in groups.values()), default=0)
    further: dict[str, Any] = {f"tc{n}": np.zeros((count, 2), np.float32) for n in range(2, sets)}
    for number, group in groups.items():
        rows = slice(start, start := start + len(group.positions))
        columns = {"position": group.positions, "normal": group.normals}
        columns |= {"color": light_colors(parts, number), "color1": _second_colors(parts, group)}
        for name, column in columns.items():
            vertices[name][rows] = column
        for n, column in enumerate([vertices["tc"], vertices["tc1"], *further.values()]):
            if group.coordinates:  # the last set stands in for those that a group lacks
                column[rows] = group.coordinates[min(n, len(group.coordinates) - 1)]
    return gx.Mesh(_FORMAT, vertices, indices if count > 2**16 else indices.astype(np.uint16), **further)


def _second_colors(parts: Parts, group: Group) -> Array:
    """Colour set 1. The one shader that reads MOC2 does not read that set, so its vertices hold MOC2."""
    colors = np.array([0, 0, 0, 255], np.uint8) if group.layer_weights is None else group.layer_weights
    blending = np.isin(
        group.batch_materials, (parts.root.materials["shader"] == WmoShader.Shader23).nonzero()[0]
    )
    if blending.any():
        colors = np.broadcast_to(colors, (len(group.positions), 4)).copy()
        for first, length in group.batches[blending][["first", "length"]].tolist():
            used = group.indices[first : first + length]
            colors[used] = (0, 0, 255, 0) if group.blend_weights is None else group.blend_weights[used]
    return colors
