"""VAOs from the vertex-format registry, and a mesh's buffers."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import moderngl
from numpy.typing import NDArray

from renderer.gl.context.context import Context
from renderer.gl.programs.program import Program
from renderer.gl.resources.weak_cache import Releasable
from renderer.gl.state import State
from renderer.gl.translate import vertex_layout
from renderer.gx.vertex import EGxVertexBufferFormat
from renderer.scene.mesh import Geometry

Layout = tuple[tuple[str, str, int], ...]  # each attribute's name in GLSL, moderngl format and bytes
_EXTRA_COORDS: Layout = (("a_tc2", "2f4", 8), ("a_tc3", "2f4", 8))


@cache
def _layout(format: EGxVertexBufferFormat) -> Layout:
    return tuple((p.name, p.moderngl_format, p.attribute.size) for p in vertex_layout(format))


def _content(program: Program, buffer: moderngl.Buffer, layout: Layout) -> list[tuple[Any, ...]]:
    """As moderngl takes it, with padding in place of the attributes that the program does not read."""
    formats = [format if name in program.names else f"{size}x" for name, format, size in layout]
    names = [name for name, _, _ in layout if name in program.names]
    return [(buffer, " ".join(formats), *names)] if names else []


class VertexArrays:
    """The VAOs of one set of buffers: one for each program that draws from them, while that program lives."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._arrays: WeakKeyDictionary[Program, moderngl.VertexArray] = WeakKeyDictionary()

    def get(
        self,
        program: Program,
        format: EGxVertexBufferFormat,
        buffers: Mapping[str, moderngl.Buffer],  # by the geometry's field
        index_bytes: int,
        more: Sequence[tuple[Any, ...]],  # what feeds the program's other attributes
    ) -> moderngl.VertexArray:
        if (array := self._arrays.get(program)) is None:
            content = [*_content(program, buffers["vertices"], _layout(format)), *more]
            if "extra_coords" in buffers:
                content += _content(program, buffers["extra_coords"], _EXTRA_COORDS)
            array = self._context.mgl.vertex_array(program.mgl, content, buffers.get("indices"), index_bytes)
            self._arrays[program] = array
            program.objects.arrays.add(array)
        return array

    def release(self) -> None:
        for program, array in list(self._arrays.items()):
            program.objects.arrays.discard(array)
            array.release()
        self._arrays.clear()


def refill(buffer: moderngl.Buffer, data: NDArray[Any]) -> None:
    """Give the buffer new storage, so that draws still reading the old need not be waited for."""
    buffer.orphan(max(data.nbytes, 16))
    buffer.write(data)


class GpuMesh:
    """A mesh on the device. `geometry` is that of the draws being made, and is uploaded on first use."""

    def __init__(self, context: Context, state: State, geometry: Geometry) -> None:
        self._context, self._state, self.geometry = context, state, geometry
        self.changing = False  # whether the mesh has been updated while on this device
        self.pooled: Releasable | None = None  # its copy among other meshes, for multi-draws
        self._uploaded: Geometry | None = None
        self._buffers: dict[str, moderngl.Buffer] = {}  # by the geometry's field
        self._arrays = VertexArrays(context)

    def array(self, program: Program, more: Sequence[tuple[Any, ...]] = ()) -> moderngl.VertexArray:
        """`more` feeds the program's other attributes, and is the same for it each time."""
        geometry = self.geometry
        if geometry is not self._uploaded:
            self._upload()
        index_bytes = 4 if geometry.indices is None else geometry.indices.itemsize
        return self._arrays.get(program, geometry.format, self._buffers, index_bytes, more)

    def leave_pool(self) -> None:
        if self.pooled:
            self.pooled.release()
            self.pooled = None

    def release(self) -> None:
        self.leave_pool()
        self._arrays.release()
        while self._buffers:
            self._buffers.popitem()[1].release()
        self._uploaded = None

    def _upload(self) -> None:
        """Refill the buffers whose contents are new. The VAOs last for as long as the layout does."""
        new, old = self.geometry.arrays, self._uploaded.arrays if self._uploaded else {}
        if old and [each.dtype for each in old.values()] != [each.dtype for each in new.values()]:
            self.release()
        for field, data in new.items():
            if field not in self._buffers:
                self._buffers[field] = self._context.mgl.buffer(data)
            elif data is not old[field]:
                refill(self._buffers[field], data)
        self._context.gl.check_memory(f"a mesh of {len(self.geometry.vertices)} vertices")
        self._uploaded = self.geometry
        self._state.counters.uploads += 1
