"""Rows of vec4 that a vertex shader looks up: bones, and merged draws' transforms and materials."""

import numpy as np
from numpy.typing import NDArray

from renderer.gl.context import raw
from renderer.gl.context.context import Context
from renderer.gl.state import State
from renderer.gl.vertex_arrays import refill


class BufferTexture:
    target = raw.TEXTURE_BUFFER

    def __init__(self, context: Context, state: State, unit: int) -> None:
        self._gl, self._state, self._unit = context.gl, state, unit
        self._buffer = context.mgl.buffer(reserve=16, dynamic=True)
        self._holds: object = None
        self.name = self._gl.integer(self._gl.GenTextures, 1)

    def bind(self, rows: NDArray[np.float32], identity: object = None) -> None:
        """Bind the table with these rows in it. They are not sent again for an equal `identity`."""
        if identity is None or identity != self._holds:
            refill(self._buffer, rows)
            self._state.edit(self)
            self._gl.TexBuffer(self.target, raw.RGBA32F, self._buffer.glo)
            self._holds = identity
        self._state.bind(self._unit, self)

    def release(self) -> None:
        self._state.delete_texture(self.name)
        self._buffer.release()
