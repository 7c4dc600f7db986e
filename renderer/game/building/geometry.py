"""A building's one mesh, and the draws of whichever groups are seen."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.formats.wmo.group import Group
from renderer.formats.wmo.root import Array
from renderer.game.building.colors import light_colors
from renderer.game.building.loading import Wmo
from renderer.game.building.materials import Materials, WmoMaterial
from renderer.game.building.visibility import IN_EXTERIOR_FOG, IN_INTERIOR_FOG, OUT_OF_VIEW
from renderer.gx.wmo import WmoShader

_FORMAT = gx.EGxVertexBufferFormat.PNC2T2
_LONGEST_GAP = 3000  # in indices
_MAX_SORTED = 512  # batches; more are drawn by material, whatever the distance
_SPARE_TEMPLATES = 4096  # past which they are made afresh, so that a roaming camera does not pile them up


class Chosen(NamedTuple):
    """Draws that share a fog slot."""

    draws: gx.DrawList
    interior_fog: bool
    centre: glm.dvec3 = glm.dvec3()  # of blended draws, in the building's own space


class _Range(NamedTuple):
    """The triangles of one batch."""

    group: int
    look: WmoMaterial
    indices: Array


class SortedGeometry:
    """The solid triangles are sorted by material, and then by group with neighbours together.

    So a material is set once in a frame, and the groups in sight mostly lie end to end and are one draw. The
    blended triangles follow, group by group, in the order of their files.
    """

    def __init__(self, wmo: Wmo, materials: Materials) -> None:
        self._centres = np.nan_to_num(wmo.boxes.mean(axis=1))
        solid, blended = _ranges(wmo, materials, self._centres)
        ranges = solid + blended
        self.mesh = _mesh(wmo, np.concatenate([np.empty(0, np.uint32), *(each.indices for each in ranges)]))
        self._materials = [each.look.material for each in ranges]
        self._firsts = [0, *accumulate(len(each.indices) for each in ranges)]
        self._groups = np.array([each.group for each in solid], np.intp)
        # The most that a range's group can be seen as. This keeps some ranges out of the interior fog.
        self._ceilings = np.array([IN_EXTERIOR_FOG + each.look.interior_fog for each in solid], np.uint8)
        self._blends = np.array([each.look.material.blend for each in solid], np.uint8)
        self._lengths = np.diff(self._firsts[: len(solid) + 1])
        self._material_numbers = np.cumsum([0, *(a.look is not b.look for a, b in pairwise(solid))])
        self._blended: list[tuple[_Range, list[tuple[int, int]], glm.dvec3]] = []
        for _, numbers in groupby(range(len(solid), len(ranges)), lambda number: ranges[number].group):
            spans = [(number, number) for number in numbers]
            used = np.concatenate([ranges[number].indices for number, _ in spans])
            centre = np.nan_to_num(self.mesh.vertices["position"][used]).mean(axis=0, dtype=np.float64)
            self._blended.append((ranges[spans[0][0]], spans, glm.dvec3(*centre.tolist())))
        self._templates = gx.DrawList()
        self._template_numbers: dict[tuple[int, int, bool], int] = {}

    def choose(
        self, seen: bytes, transform: Array, mirrored: bool, outward_from: int | None
    ) -> tuple[list[Chosen], list[Chosen]]:
        """The solid draws and the blended ones, for what a `Sight` says of each group.

        With `outward_from`, the nearer a group is to that one, the earlier it is drawn. That makes more
        draws, but fills fewer hidden pixels.
        """
        if len(self._templates) > _SPARE_TEMPLATES + 2 * len(self._materials):
            self._templates, self._template_numbers = gx.DrawList(), {}
        ways = np.minimum(np.frombuffer(seen, np.uint8)[self._groups], self._ceilings)
        solid = [
            Chosen(
                self._draws(self._spans(ways, way, outward_from), transform, mirrored), way == IN_INTERIOR_FOG
            )
            for way in (IN_INTERIOR_FOG, IN_EXTERIOR_FOG)
            if way in ways
        ]
        blended = [
            Chosen(
                self._draws(spans, transform, mirrored),
                first.look.interior_fog and way == IN_INTERIOR_FOG,
                centre,
            )
            for first, spans, centre in self._blended
            if (way := seen[first.group]) >= IN_EXTERIOR_FOG
        ]
        return solid, blended

    def _spans(self, ways: Array, way: int, outward_from: int | None) -> Iterable[tuple[int, int]]:
        """The first and the last of each row of solid ranges that have one material and are seen one way.

        A row runs on through a few triangles that are out of view, since another draw would cost more.
        """
        wanted = (ways == way).nonzero()[0]
        if outward_from is not None and len(wanted) <= _MAX_SORTED:
            distances = np.linalg.norm(self._centres - self._centres[outward_from], axis=1)
            alone = wanted[np.lexsort((distances[self._groups[wanted]], self._blends[wanted]))].tolist()
            return zip(alone, alone, strict=True)
        before, after = wanted[:-1], wanted[1:]
        unwanted = np.cumsum(np.where(ways == OUT_OF_VIEW, self._lengths, _LONGEST_GAP + 1))
        apart = (unwanted[after - 1] - unwanted[before] > _LONGEST_GAP) | (
            self._material_numbers[before] != self._material_numbers[after]
        )
        firsts, lasts = [int(wanted[0]), *after[apart].tolist()], [*before[apart].tolist(), int(wanted[-1])]
        return zip(firsts, lasts, strict=True)

    def _draws(self, spans: Iterable[tuple[int, int]], transform: Array, mirrored: bool) -> gx.DrawList:
        """A span's draw is made when it is first seen, and the device then keeps what it prepared for it."""
        known, numbers = self._template_numbers, []
        for first, last in spans:
            if (number := known.get((first, last, mirrored))) is None:
                material, start = self._materials[first], self._firsts[first]
                if mirrored and material.cull:  # such a transform turns every triangle's winding round
                    material = replace(material, cull=gx.EGxCull.Clockwise)
                number = self._templates.add(self.mesh, material, None, start, self._firsts[last + 1] - start)
                known[first, last, mirrored] = number
            numbers.append(number)
        return self._templates.take(numbers, transform[None].repeat(len(numbers), axis=0))


def _ranges(wmo: Wmo, materials: Materials, centres: Array) -> tuple[list[_Range], list[_Range]]:
    """The solid ranges and the blended ones, each in the order of drawing."""
    groups = wmo.drawn_groups
    bases = dict(
        zip(groups, accumulate((len(g.positions) for g in groups.values()), initial=0), strict=False)
    )
    solid: dict[WmoMaterial, list[_Range]] = defaultdict(list)
    blended: list[_Range] = []
    for number in _neighbours_together(list(groups), centres.tolist()):
        group = groups[number]
        indices = group.indices + np.uint32(bases[number])
        for (first, length), look in zip(group.batch_ranges, materials.of_group(number), strict=True):
            if look and length:
                ranges = solid[look] if look.solid else blended
                ranges.append(_Range(number, look, indices[first : first + length]))

    def order(look: WmoMaterial) -> tuple[int, str]:
        """Cut-outs come last, since they can lie in the plane of a wall. Like shaders go together."""
        return look.material.blend, look.material.shader.source if look.material.shader else ""

    return [each for look in sorted(solid, key=order) for each in solid[look]], blended


def _neighbours_together(numbers: list[int], centres: list[list[float]]) -> list[int]:
    """The numbers in the order of a tree that keeps halving their centres along the longest side."""
    if len(numbers) <= 2:
        return numbers
    sides = [max(along) - min(along) for along in zip(*map(centres.__getitem__, numbers), strict=True)]
    axis, half = sides.index(max(sides)), len(numbers) // 2
    numbers = sorted(numbers, key=lambda number: centres[number][axis])
    return _neighbours_together(numbers[:half], centres) + _neighbours_together(numbers[half:], centres)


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
