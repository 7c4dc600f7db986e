"""Rows of vec4 that shaders look up: a Buffer's, and our tables of bones, transforms, data and materials."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.gl.context import glenum
from renderer.gl.context.context import Context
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
        self.request(buffer)

    def request(self, buffer: Buffer) -> None:
        if len(buffer) > (limit := self._context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"]):
            raise GxError(f"{buffer!r} is too large for {self._context.name}, whose limit is {limit:,} rows")
        self._rows = buffer.rows

    def upload(self) -> None:
        self.fill(self._rows)
        self._context.gl.check_memory(f"a buffer of {len(self._rows)} rows")
        self._state.counters.uploads += 1


class DrawTables:
    """The transforms and data of one frozen list. Other lists share the device's tables, and refill them."""

    def __init__(self, context: Context, state: State) -> None:
        self.tables = {name: BufferTexture(context, state) for name in ("u_transforms", "u_data")}

    def release(self) -> None:
        for table in self.tables.values():
            table.release()
