"""Rows of vec4 that shaders look up: a Buffer's, and our tables of bones, transforms, data and materials."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.gl.context import glenum
from renderer.gl.context.context import Context
from renderer.gl.resources.weak_cache import Releasable
from renderer.gl.state import State
from renderer.gl.vertex_arrays import refill
from renderer.scene.buffer import Buffer


class BufferTexture:
    """It is made in GL when it is first bound or filled, since many programs read no table."""

    target = glenum.TEXTURE_BUFFER

    def __init__(self, context: Context, state: State) -> None:
        self._context, self._state, self._holds = context, state, object()
        self._buffer: moderngl.Buffer | None = None
        self.name = 0

    def create(self) -> moderngl.Buffer:
        if self._buffer is None:
            gl = self._context.gl
            self._buffer = self._context.mgl.buffer(reserve=16, dynamic=True)
            self.name = gl.integer(gl.GenTextures, 1)
            self._state.edit(self)
            gl.TexBuffer(self.target, glenum.RGBA32F, self._buffer.glo)
        return self._buffer

    def fill(self, rows: NDArray[np.float32], identity: object = None) -> None:
        """The rows are not sent again for an equal `identity`."""
        if identity is None or identity != self._holds:
            buffer = self.create()
            if self._context.name.startswith("zink"):
                buffer.orphan(1)  # Its shaders can go on reading the old storage unless the size has changed.
            refill(buffer, rows)
            self._holds = identity

    def release(self) -> None:
        if self._buffer is not None:
            self._state.delete_texture(self.name)
            self._buffer.release()


class GpuBuffer(BufferTexture):
    """A Buffer on the device. Making one calls no GL; `upload` does."""

    def __init__(self, context: Context, state: State, buffer: Buffer) -> None:
        super().__init__(context, state)
        self.changing = False  # whether the Buffer has been updated while on this device
        self.pooled: Releasable | None = None  # its copy among other buffers, for multi-draws
        self._is_uploaded = False
        self._take(buffer)

    def replace(self, buffer: Buffer) -> None:
        """Follow an update."""
        self._take(buffer)
        self._leave_pool()
        self.changing = True
        if self.name:
            self.upload()

    def upload(self) -> None:
        if not self._is_uploaded:
            self.fill(self.rows)
            self._context.gl.check_memory(f"a buffer of {len(self.rows)} rows")
            self._state.counters.uploads += 1
            self._is_uploaded = True

    def release(self) -> None:
        self._leave_pool()
        super().release()

    def _take(self, buffer: Buffer) -> None:
        if len(buffer) > (limit := self._context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"]):
            raise GxError(f"{buffer!r} is too large for {self._context.name}, whose limit is {limit:,} rows")
        self.rows, self._is_uploaded = buffer.rows, False

    def _leave_pool(self) -> None:
        if self.pooled:
            self.pooled.release()
            self.pooled = None


class DrawTables:
    """The tables of one frozen list. Other lists share the device's tables, and refill them."""

    def __init__(self, context: Context, state: State) -> None:
        self.tables = {name: BufferTexture(context, state) for name in ("u_transforms", "u_data", "u_draws")}

    def release(self) -> None:
        for table in self.tables.values():
            table.release()
