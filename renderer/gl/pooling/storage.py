"""GL buffers that many meshes, or many materials and Buffers, share."""

from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.gl.context.context import Context
from renderer.gl.programs.program import Program
from renderer.gl.vertex_arrays import VertexArrays
from renderer.scene.mesh import Geometry
from renderer.spans import SpanAllocator

SMALLEST_BYTES = 1 << 16
MAX_POOL_ROWS = 1 << 24  # of vertices or of materials' values. A float32 holds every whole number up to here.
MAX_POOL_INDICES = 1 << 28
INDEX_BYTES = 4  # for all meshes, since indices of two sizes cannot share a GL call


class Span(NamedTuple):
    """Some rows of a SharedBuffer."""

    buffer: "SharedBuffer"
    start: int
    length: int

    def release(self) -> None:
        self.buffer.free(self)


class SharedBuffer:
    """A GL buffer of rows that doubles as it fills. It keeps its name, so VAOs and textures stay valid."""

    def __init__(self, context: Context, buffer: moderngl.Buffer, row_bytes: int, max_rows: int) -> None:
        self._context, self.buffer, self._row_bytes, self._max_rows = context, buffer, row_bytes, max_rows
        self._spans = SpanAllocator()

    def has_room(self, count: int) -> bool:
        return self._spans.end + count <= self._max_rows

    def add(self, rows: NDArray[Any]) -> Span:
        used = self._spans.end * self._row_bytes
        start = self._spans.allocate(len(rows))
        if (needed := self._spans.end * self._row_bytes) > self.buffer.size:
            self._grow(min(max(2 * needed, SMALLEST_BYTES), self._max_rows * self._row_bytes), used)
        self.buffer.write(np.ascontiguousarray(rows), start * self._row_bytes)
        return Span(self, start, len(rows))

    def free(self, span: Span) -> None:
        self._spans.free(span.start, span.length)
        if not self._spans.end and self.buffer.size > SMALLEST_BYTES:
            self.buffer.orphan(SMALLEST_BYTES)

    def _grow(self, size: int, used: int) -> None:
        mgl = self._context.mgl
        old = mgl.buffer(reserve=max(used, 1))
        mgl.copy_buffer(old, self.buffer, used)
        self.buffer.orphan(size)
        mgl.copy_buffer(self.buffer, old, used)
        old.release()
        self._context.gl.check_memory(f"{size:,} bytes of meshes or materials")


class PooledMesh(NamedTuple):
    """Where a mesh lies in its pool."""

    pool: "MeshPool"
    spans: dict[str, Span]  # by the geometry's field

    def release(self) -> None:
        for span in self.spans.values():
            span.release()


class MeshPool:
    """The meshes of one layout, in one vertex buffer and one index buffer."""

    def __init__(self, context: Context, number: int, like: Geometry) -> None:
        self.number, self.format, self.primitive = number, like.format, like.primitive
        self._shared: dict[str, SharedBuffer] = {}
        fields = _fields(like)
        self.has_extra_coords = "extra_coords" in fields
        for name, rows in fields.items():
            row_bytes, buffer = rows.nbytes // len(rows), context.mgl.buffer(reserve=SMALLEST_BYTES)
            limit = MAX_POOL_INDICES if name == "indices" else MAX_POOL_ROWS
            self._shared[name] = SharedBuffer(context, buffer, row_bytes, limit)
        self._arrays = VertexArrays(context)

    @staticmethod
    def layout_of(geometry: Geometry) -> tuple[object, ...]:
        """Equal for the meshes that can share a pool."""
        return geometry.format, geometry.primitive, geometry.extra_coords is None

    def add(self, geometry: Geometry) -> PooledMesh | None:
        """None if the pool is full."""
        fields = _fields(geometry)
        if not all(self._shared[name].has_room(len(rows)) for name, rows in fields.items()):
            return None
        return PooledMesh(self, {name: self._shared[name].add(rows) for name, rows in fields.items()})

    def array(self, program: Program, draw_numbers: moderngl.Buffer) -> moderngl.VertexArray:
        buffers = {name: shared.buffer for name, shared in self._shared.items()}
        more = [(draw_numbers, "1i4/i", "a_draw_number")] if "a_draw_number" in program.names else []
        return self._arrays.get(program, self.format, buffers, INDEX_BYTES, more)

    def release(self) -> None:
        self._arrays.release()
        for shared in self._shared.values():
            shared.buffer.release()


def _fields(geometry: Geometry) -> dict[str, NDArray[Any]]:
    """The geometry's arrays. A multi-draw is always indexed, so a mesh without indices is given some."""
    indices = np.arange(len(geometry.vertices)) if geometry.indices is None else geometry.indices
    return geometry.arrays | {"indices": indices.astype(np.uint32)}
