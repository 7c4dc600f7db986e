"""Rows of vec4 that shaders look up: a Buffer's, and our tables of bones, transforms, data and materials."""

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.gl.context import raw
from renderer.gl.context.context import Context
from renderer.gl.state import State
from renderer.gl.vertex_arrays import refill
from renderer.scene.buffer import Buffer


class BufferTexture:
    target = raw.TEXTURE_BUFFER

    def __init__(self, context: Context, state: State) -> None:
        self._state, self._holds = state, object()
        self._buffer = context.mgl.buffer(reserve=16, dynamic=True)
        self.name = context.gl.integer(context.gl.GenTextures, 1)
        state.edit(self)
        context.gl.TexBuffer(self.target, raw.RGBA32F, self._buffer.glo)

    def fill(self, rows: NDArray[np.float32], identity: object = None) -> None:
        """The rows are not sent again for an equal `identity`."""
        if identity is None or identity != self._holds:
            refill(self._buffer, rows)
            self._holds = identity

    def release(self) -> None:
        self._state.delete_texture(self.name)
        self._buffer.release()


class GpuBuffer:
    """A Buffer on the device. Making one calls no GL; `upload` does."""

    target = BufferTexture.target

    def __init__(self, context: Context, state: State, buffer: Buffer) -> None:
        self._context, self._state = context, state
        self._texture: BufferTexture | None = None
        self.name, self._released = 0, False
        self.request(buffer)

    def request(self, buffer: Buffer) -> None:
        if len(buffer) > (limit := self._context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"]):
            raise GxError(f"{buffer!r} is too large for {self._context.name}, whose limit is {limit:,} rows")
        self._rows = buffer.rows

    def upload(self) -> None:
        if self._released:
            return
        self._texture = self._texture or BufferTexture(self._context, self._state)
        self._texture.fill(self._rows)
        self._context.gl.check_memory(f"a buffer of {len(self._rows)} rows")
        self.name = self._texture.name
        self._state.counters.uploads += 1

    def release(self) -> None:
        self._released = True
        if self._texture is not None:
            self._texture.release()
