"""A view's triangles as a Mesh, and where they are in a pose."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array, boxes_of_runs, finite
from renderer.formats.m2.arrays import check_indexes
from renderer.formats.m2.model import M2
from renderer.formats.m2.view import View
from renderer.limits import MAX_BONES


class Points(NamedTuple):
    """Points at rest, each with the bone that moves it most (-1: none) and the number of its section."""

    positions: Array
    bones: Array
    sections: Array


class BoneBoxes(NamedTuple):
    """Boxes at rest, each with the bone that moves it (-1: none) and the number of what it belongs to."""

    centres: Array
    halves: Array  # of its sides
    bones: Array
    owners: Array


class SkinnedMesh:
    """`centres` and `boxes` have an entry for each drawn section, by rising number."""

    @np.errstate(all="ignore")
    def __init__(self, m2: M2, view: View, sections: Collection[int], mesh: gx.Mesh | None = None) -> None:
        """`mesh` is that of the same view, if one has been made."""
        self.view = view
        self.palettes: dict[int, Array] = {}  # by section, where the model has too many bones for a byte
        whole_triangles = np.resize(view.indices, -(-len(view.indices) // 3) * 3)
        vertices, indices = m2.vertices, view.vertices[whole_triangles]
        if len(m2.bones) > MAX_BONES:
            # A vertex's bone indexes are bytes. As the client does, use the view's, which index a palette.
            vertices, indices = _with_view_bones(m2, view), whole_triangles
            used = int(np.extract(vertices["blend_weight"], vertices["blend_indices"]).max(initial=0)) + 1
            check_indexes(m2.bone_lookup, len(m2.bones), "damaged: the bone lookup names bone", "bones")
            lookup = np.pad(m2.bone_lookup, (0, 1))
            for number in sections:
                first = view.sections[number].first_bone
                self.palettes[number] = lookup.take(np.arange(first, first + used), mode="clip")
        elif len(m2.bones):
            weighted = np.extract(vertices["blend_weight"], vertices["blend_indices"])
            check_indexes(weighted, len(m2.bones), "damaged: a vertex follows bone", "bones")
        self.mesh = mesh or gx.Mesh(gx.EGxVertexBufferFormat.PBNT2, vertices, indices)

        drawn = [view.sections[number] for number in sections]
        self.corners = np.concatenate([indices[:0], *(indices[s.first : s.first + s.length] for s in drawn)])
        owners = np.repeat(np.fromiter(sections, np.int64), [section.length for section in drawn])
        pairs = np.sort(owners << 16 | self.corners)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        self.pairs, self._skinned = pairs, bool(len(m2.bones))  # each is a section << 16 | a vertex
        positions, bones, weights = self.influences()
        starts, lengths = _runs(pairs >> 16)
        self.boxes = boxes_of_runs(positions, starts)
        # Blended sections are sorted by their centres. A centre moves with its nearest vertex's main bone.
        middles = self.boxes.mean(axis=1)
        distances = np.abs(positions - np.repeat(middles, lengths, axis=0)).sum(axis=1)
        nearest = np.lexsort((distances, pairs >> 16))[starts]
        self.centres = Points(middles, bones[nearest, weights[nearest].argmax(axis=1)], pairs[starts] >> 16)

    @cached_property
    def bone_boxes(self) -> BoneBoxes:
        """For each section and bone, the box round the vertices that it moves. An owner indexes `boxes`."""
        positions, bones, weights = self.influences()
        rows, places = weights.nonzero()
        keys = self.centres.sections.searchsorted(self.pairs[rows] >> 16) << 16 | bones[rows, places] + 1
        order = keys.argsort()
        starts, _ = _runs(keys[order])
        (low, high), keys = boxes_of_runs(positions[rows[order]], starts).swapaxes(0, 1), keys[order[starts]]
        return BoneBoxes((low + high) / 2, (high - low) / 2, (keys & 0xFFFF) - 1, keys >> 16)

    def bones_for(self, section: int, pose: Array) -> Array | None:
        return pose[self.palettes[section]] if self.palettes else pose if len(pose) else None

    def influences(self) -> tuple[Array, Array, Array]:
        """The positions, bones and weights of the vertices of `pairs`. One with no weights gets bone -1."""
        vertices, sections = self.mesh.vertices.take(self.pairs & 0xFFFF), self.pairs >> 16
        bones, weights = vertices["blend_indices"].astype(np.int64), vertices["blend_weight"] * self._skinned
        for section, palette in self.palettes.items():
            span = slice(*np.searchsorted(sections, [section, section + 1]))
            bones[span] = palette.take(bones[span], mode="clip")
        loose = weights.view(np.uint32)[:, 0] == 0
        bones[loose, 0], weights[loose, 0] = -1, 1
        return finite(vertices["position"]), bones, weights


def _with_view_bones(m2: M2, view: View) -> Array:
    if len(view.bones) < len(view.vertices):
        raise gx.GxError(
            f"damaged: the view has {len(view.vertices)} vertices, but bones for {len(view.bones)}"
        )
    vertices: Array = m2.vertices[view.vertices[: 1 << 16]]
    vertices["blend_indices"] = view.bones[: len(vertices)]
    return vertices


def _runs(values: Array) -> tuple[Array, Array]:
    """Where each run of equal values starts, and its length."""
    starts = np.flatnonzero(np.diff(values, prepend=-1))
    return starts, np.diff(starts, append=len(values))


@np.errstate(all="ignore")
def placed(points: Points, pose: Array) -> Array:
    """(..., points, 3) in each of the (..., bones, 4, 4) poses, whose last rows may be left out."""
    result = np.empty((*pose.shape[:-3], *points.positions.shape))
    result[...], moved = points.positions, points.bones >= 0
    matrices = pose[..., points.bones[moved], :3, :]
    result[..., moved, :] = (
        np.einsum("...ij,...j->...i", matrices[..., :3], points.positions[moved]) + matrices[..., 3]
    )
    return result
