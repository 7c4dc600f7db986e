"""The vertices of many draws, laid end to end in the one format that can hold them all."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from renderer.arrays import rows_in_spans
from renderer.gl.batching.commands import GpuRange
from renderer.gx.raster import EGxPrim
from renderer.gx.vertex import EGxVertexBufferFormat
from renderer.scene.mesh import Geometry, pack

FORMAT = EGxVertexBufferFormat.PNC2T2

# Each merged vertex looks up its draw's matrix and material. Past these sizes that costs more than a GL draw.
MAX_VERTICES = 128
MAX_INDICES = 6 * MAX_VERTICES
INDICES_A_LIST = 1 << 22  # each draw's mesh is copied, so a very long list merges only its smaller ones

Numbers = NDArray[np.intp]


class Triangles(NamedTuple):
    vertices: NDArray[np.uint8]  # a row of bytes for each
    indices: Numbers
    first: NDArray[np.float32]  # the first triangle's corners, as columns of x, y, z, 1


class Stream(NamedTuple):
    geometry: Geometry
    draw_of_vertex: Numbers
    index_starts: Numbers  # of each draw, and of the end


_converted: WeakKeyDictionary[Geometry, dict[tuple[int, int], Triangles | None]] = WeakKeyDictionary()
NOTHING = Triangles(np.empty((0, FORMAT.stride), np.uint8), np.empty(0, np.intp), np.ones((4, 3), np.float32))


def triangles_of(part: GpuRange) -> Triangles | None:
    """The range as a triangle list in FORMAT, or None if it is not one to merge."""
    geometry = part.geometry
    if part.bones is not None or part.length > MAX_INDICES or geometry.primitive.row.corners != 3:
        return None
    if part.mesh.changing or geometry.extra_coords is not None:
        return None
    known = _converted.setdefault(geometry, {})
    if (part.first, part.length) not in known:
        # Ranges that cut the mesh up are all remembered. Ever new ones that overlap are not.
        if len(known) * part.length > 4 * geometry.span(0, None) + 16 * MAX_INDICES:
            known.clear()
        known[part.first, part.length] = _convert(geometry, part.first, part.length)
    return known[part.first, part.length]


def most_indices(draws: int) -> int:
    """How many indices one merged draw may have in a list this long. The 36 of a cube are always allowed."""
    return max(36, INDICES_A_LIST // draws)


def _convert(geometry: Geometry, first: int, length: int) -> Triangles | None:
    vertices, indices = geometry.excerpt(first, length)
    if len(vertices) > MAX_VERTICES or length < 3:
        return None
    if geometry.primitive is EGxPrim.Triangles:
        indices = indices[: length - length % 3]
    else:
        n = np.arange(length - 2)
        if geometry.primitive is EGxPrim.TriangleFan:
            order = [0 * n, n + 1, n + 2]
        else:  # every second triangle of a strip is turned over
            order = [n + n % 2, n + 1 - n % 2, n + 2]
        indices = indices[np.stack(order, axis=1).ravel()]
    widened = pack(FORMAT, len(vertices), {a: vertices[a.row.field] for a in geometry.format.attributes})
    corners = NOTHING.first.copy()
    corners[:3] = vertices["position"][indices[:3]].T
    return Triangles(widened.view(np.uint8).reshape(-1, FORMAT.stride), indices, corners)


def lay_out(parts: list[Triangles], part_of: Numbers) -> Stream:
    vertex_rows, draw_of_vertex, vertex_starts = _expand([len(part.vertices) for part in parts], part_of)
    index_rows, draw_of_index, index_starts = _expand([len(part.indices) for part in parts], part_of)
    vertices = np.concatenate([part.vertices for part in parts]).take(vertex_rows, axis=0)
    indices = np.concatenate([part.indices for part in parts])[index_rows] + vertex_starts[draw_of_index]
    geometry = Geometry(
        FORMAT, EGxPrim.Triangles, vertices.view(FORMAT.dtype).ravel(), indices.astype(np.uint32)
    )
    return Stream(geometry, draw_of_vertex, index_starts)


def _expand(lengths: list[int], part_of: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """With the parts end to end: the rows that the draws take in turn, each row's draw, each draw's start."""
    counts = np.array(lengths)[part_of]
    starts = np.concatenate([[0], counts.cumsum()])
    draws = np.repeat(np.arange(len(part_of)), counts)
    return rows_in_spans(np.cumsum([0, *lengths])[part_of], counts), draws, starts
