"""A view's triangles as a Mesh, and where they are in a pose."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array, check_indexes
from renderer.formats.m2.model import M2
from renderer.formats.m2.view import View
from renderer.limits import MAX_BONES


class Points(NamedTuple):
    """Points at rest, each with the bone that moves it most (-1: none) and the number of its section."""

    positions: Array
    bones: Array
    sections: Array


class SkinnedMesh:
    @np.errstate(all="ignore")
    def __init__(self, m2: M2, view: View, sections: Collection[int]) -> None:
        self.view = view
        self._palettes: dict[int, Array] = {}
        whole_triangles = np.resize(view.indices, -(-len(view.indices) // 3) * 3)
        vertices, indices = m2.vertices, view.vertices[whole_triangles]
        if len(m2.bones) > MAX_BONES:
            # A vertex's own indexes are bytes. As in the client, the view's take their place.
            vertices, indices = _with_view_bones(m2, view), whole_triangles
            used = int(np.extract(vertices["blend_weight"], vertices["blend_indices"]).max(initial=0)) + 1
            check_indexes(m2.bone_lookup, len(m2.bones), "damaged: the bone lookup names bone", "bones")
            lookup = np.pad(m2.bone_lookup, (0, 1))
            for number in sections:
                first = view.sections[number].first_bone
                self._palettes[number] = lookup.take(np.arange(first, first + used), mode="clip")
        elif len(m2.bones):
            weighted = np.extract(vertices["blend_weight"], vertices["blend_indices"])
            check_indexes(weighted, len(m2.bones), "damaged: a vertex follows bone", "bones")
        self.mesh = gx.Mesh(gx.EGxVertexBufferFormat.PBNT2, vertices, indices)

        drawn = [view.sections[number] for number in sections]
        self.corners = np.concatenate([indices[:0], *(indices[s.first : s.first + s.length] for s in drawn)])
        owners = np.repeat(np.fromiter(sections, np.int64), [section.length for section in drawn])
        pairs = np.sort(owners << 16 | self.corners)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        points = self._points(vertices[pairs & 0xFFFF], pairs >> 16, bool(len(m2.bones)))
        self.centres = _centres(points)

    def bones_for(self, section: int, pose: Array) -> Array | None:
        return pose[self._palettes[section]] if self._palettes else pose if len(pose) else None

    def _points(self, vertices: Array, sections: Array, skinned: bool) -> Points:
        rows, heaviest = np.arange(len(vertices)), vertices["blend_weight"].argmax(axis=1)
        bones = vertices["blend_indices"][rows, heaviest].astype(np.int64)
        for section, palette in self._palettes.items():
            span = slice(*np.searchsorted(sections, [section, section + 1]))
            bones[span] = palette.take(bones[span], mode="clip")
        bones[(vertices["blend_weight"][rows, heaviest] == 0) | (not skinned)] = -1
        return Points(np.nan_to_num(vertices["position"], posinf=0, neginf=0), bones, sections)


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


def _centres(points: Points) -> Points:
    """The middle of each section, by which the blended ones are sorted."""
    starts, lengths = _runs(points.sections)
    middles = (
        np.minimum.reduceat(points.positions, starts) + np.maximum.reduceat(points.positions, starts)
    ) / 2
    distances = np.abs(points.positions - np.repeat(middles, lengths, axis=0)).sum(axis=1)
    nearest = np.lexsort((distances, points.sections))[starts]
    return Points(middles, points.bones[nearest], points.sections[starts])


@np.errstate(all="ignore")
def placed(points: Points, pose: Array) -> Array:
    matrices = np.concatenate([pose, np.eye(4, dtype=np.float32)[None]])[points.bones]
    result: Array = np.einsum("nij,nj->ni", matrices[:, :3, :3], points.positions) + matrices[:, :3, 3]
    return result
