"""VAOs from the vertex-format registry, and a mesh's buffers."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import moderngl
from numpy.typing import NDArray

from renderer.gl.context.context import Context
from renderer.gl.programs.program import Program
from renderer.gl.state import State
from renderer.gl.translate import vertex_layout
from renderer.gx.vertex import EGxVertexBufferFormat
from renderer.scene.mesh import Geometry

Content = tuple[Any, ...]  # moderngl's (buffer, format, *attribute names)


@cache
def _moderngl_layout(format: EGxVertexBufferFormat) -> tuple[str, ...]:
    pointers = vertex_layout(format)
    return " ".join(p.moderngl_format for p in pointers), *(p.name for p in pointers)


def refill(buffer: moderngl.Buffer, data: NDArray[Any]) -> None:
    """Give the buffer new storage, so that draws still reading the old need not be waited for."""
    buffer.orphan(data.nbytes)
    buffer.write(data)


class VertexBuffers:
    """Geometry on the device, with a VAO for each program that draws it."""

    def __init__(self, context: Context, geometry: Geometry) -> None:
        self._context, self.geometry = context, geometry
        self._vertices = context.mgl.buffer(geometry.vertices)
        self._indices = None if geometry.indices is None else context.mgl.buffer(geometry.indices)
        self._arrays: dict[Program, moderngl.VertexArray] = {}
        context.gl.check_memory(f"a mesh of {len(geometry.vertices)} vertices")

    def array(self, program: Program, more: Sequence[Content] = ()) -> moderngl.VertexArray:
        """`more` feeds the program's other attributes, and is the same for it each time."""
        if (array := self._arrays.get(program)) is None:
            indices = self.geometry.indices
            array = self._arrays[program] = self._context.mgl.vertex_array(
                program.mgl,
                [(self._vertices, *_moderngl_layout(self.geometry.format)), *more],
                self._indices,
                4 if indices is None else indices.itemsize,
                skip_errors=True,  # on attributes that the program does not read
            )
        return array

    def release(self) -> None:
        for each in (*self._arrays.values(), self._vertices, self._indices):
            if each is not None:
                each.release()


class GpuMesh:
    """What a device knows of a mesh. `geometry` is that of the draws being made; it is uploaded on demand."""

    def __init__(self, context: Context, state: State, geometry: Geometry) -> None:
        self._context, self._state, self.geometry = context, state, geometry
        self._buffers: VertexBuffers | None = None

    def buffers(self) -> VertexBuffers:
        if self._buffers is None or self._buffers.geometry is not self.geometry:
            self.release()
            self._buffers = VertexBuffers(self._context, self.geometry)
            self._state.counters.uploads += 1
        return self._buffers

    def release(self) -> None:
        if self._buffers is not None:
            self._buffers.release()
            self._buffers = None
