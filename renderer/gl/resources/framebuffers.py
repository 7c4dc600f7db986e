"""Framebuffers: what draws land in."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.gl.context import glenum
from renderer.gl.context.context import Context
from renderer.gl.programs.uniforms import FrameSettings, Rectangle, from_bottom
from renderer.gl.state import CLEARING, State
from renderer.gx.enums import GL

WHOLE = FrameSettings()


class RenderTarget(NamedTuple):
    """A framebuffer, ours or the host's. Formats are GL's internal ones; a depth of 0 is none."""

    name: int
    size: tuple[int, int]
    samples: int = 0
    color: int = glenum.RGBA8
    # Depth is a float, because a shader can read it and write it back unchanged. See output.frag.
    depth: int = glenum.DEPTH_COMPONENT32F

    @property
    def holds_bytes(self) -> bool:
        return self.color in (glenum.RGBA8, glenum.RGB8)


def clear(context: Context, state: State, color: tuple[float, ...] | None, depth: float | None) -> None:
    gl = context.gl
    state.set_raster(CLEARING)  # the masks hold for a clear too
    gl.ClearColor(*color or (0, 0, 0, 0))
    gl.ClearDepth(depth or 0)
    gl.Clear(glenum.COLOR_BUFFER_BIT * (color is not None) | glenum.DEPTH_BUFFER_BIT * (depth is not None))


class Framebuffer:
    """A new framebuffer with the size and formats of `like`. It starts as transparent black at depth 1."""

    def __init__(self, context: Context, state: State, like: RenderTarget) -> None:
        gl, (width, height) = context.gl, like.size
        limit = min(context.limits["GL_MAX_RENDERBUFFER_SIZE"], *context.limits["GL_MAX_VIEWPORT_DIMS"])
        if max(like.size) > limit:
            raise GxError(f"{width}x{height} is too large for {context.name}, whose limit is {limit} a side")
        if like.samples > (most := context.mgl.max_samples):
            raise GxError(f"{like.samples} samples are too many for {context.name}, whose limit is {most}")
        self._gl, self._state = gl, state
        self.target = like._replace(name=gl.integer(gl.GenFramebuffers, 1))
        self._buffers = []
        state.set_region(self.target.name, like.size, WHOLE)
        for attachment, format in (
            (glenum.COLOR_ATTACHMENT0, like.color),
            (glenum.DEPTH_ATTACHMENT, like.depth),
        ):
            if format:
                self._buffers.append(gl.integer(gl.GenRenderbuffers, 1))
                gl.BindRenderbuffer(glenum.RENDERBUFFER, self._buffers[-1])
                gl.RenderbufferStorageMultisample(glenum.RENDERBUFFER, like.samples, format, width, height)
                gl.FramebufferRenderbuffer(
                    glenum.DRAW_FRAMEBUFFER, attachment, glenum.RENDERBUFFER, self._buffers[-1]
                )
        if (
            gl.take_errors()
            or gl.CheckFramebufferStatus(glenum.DRAW_FRAMEBUFFER) != glenum.FRAMEBUFFER_COMPLETE
        ):
            self.release()
            raise GxError(f"{context.name} has no room for a {width}x{height} framebuffer; try a smaller one")
        clear(context, state, (0, 0, 0, 0), 1.0)

    def release(self) -> None:
        self._gl.delete(self._gl.DeleteFramebuffers, self.target.name)
        for buffer in self._buffers:
            self._gl.delete(self._gl.DeleteRenderbuffers, buffer)
        self._state.forget_region()


class Reader:
    """Reads any target. A multisampled one is resolved into a twin first."""

    def __init__(self, context: Context, state: State) -> None:
        self._context, self._state = context, state
        self._twin: Framebuffer | None = None
        # Pixels come through a buffer that is kept, which spares the driver a staging copy for each frame.
        self._buffer, self._buffer_bytes = 0, 0

    def bind(self, target: RenderTarget, *, depth: bool) -> None:
        """Bind, for reading, a framebuffer with one sample a pixel and the target's colour or depth."""
        gl = self._context.gl
        if depth and not target.depth:
            raise GxError("the host's framebuffer has no depth buffer")
        gl.BindFramebuffer(glenum.READ_FRAMEBUFFER, target.name)
        if not target.samples:
            return
        wanted = target._replace(name=0, samples=0)
        if self._twin is None or self._twin.target._replace(name=0) != wanted:
            self._release_twin()
            self._twin = Framebuffer(self._context, self._state, wanted)
        self._state.set_region(self._twin.target.name, target.size, WHOLE)
        whole = (0, 0, *target.size)
        gl.BlitFramebuffer(
            *whole, *whole, glenum.DEPTH_BUFFER_BIT if depth else glenum.COLOR_BUFFER_BIT, glenum.NEAREST
        )
        gl.BindFramebuffer(glenum.READ_FRAMEBUFFER, self._twin.target.name)

    def read(self, target: RenderTarget, rectangle: Rectangle | None, *, depth: bool) -> NDArray[Any]:
        """The rectangle, or with None all of the target, top row first."""
        x, y, width, height = rectangle = rectangle or (0, 0, *target.size)
        columns, rows = target.size
        if min(x, y) < 0 or x + width > columns or y + height > rows:
            raise GxError(
                f"the rectangle {rectangle} is not inside the framebuffer, which is {columns}x{rows}"
            )
        floats = depth or target.color in (glenum.R32F, glenum.RG16F, glenum.RGBA32F)
        shape, dtype = (height, width) if depth else (height, width, 4), np.float32 if floats else np.uint8
        gl, pixels = self._context.gl, np.empty(shape, dtype)
        if not pixels.size:
            return pixels
        self.bind(target, depth=depth)
        channels = glenum.DEPTH_COMPONENT if depth else glenum.RGBA
        scalar, pack = GL.FLOAT if floats else GL.UNSIGNED_BYTE, glenum.PIXEL_PACK_BUFFER
        self._buffer = self._buffer or gl.integer(gl.GenBuffers, 1)
        gl.BindBuffer(pack, self._buffer)
        try:
            if pixels.nbytes > self._buffer_bytes:
                gl.BufferData(pack, pixels.nbytes, None, glenum.STREAM_READ)
                self._buffer_bytes = pixels.nbytes
            gl.ReadPixels(*from_bottom(rectangle, target.size), channels, scalar, None)
            if not (address := gl.MapBufferRange(pack, 0, pixels.nbytes, glenum.MAP_READ_BIT)):
                self._buffer_bytes = 0
                gl.take_errors()
                raise GxError(f"{self._context.name} has no memory left to read {width}x{height} pixels")
            try:
                mapped = memoryview((ctypes.c_char * pixels.nbytes).from_address(address))
                pixels[::-1] = np.ndarray(shape, dtype, mapped)  # GL's rows go from the bottom up
            finally:
                gl.UnmapBuffer(pack)
        finally:
            gl.BindBuffer(pack, 0)
        return pixels

    def release(self) -> None:
        self._release_twin()
        if self._buffer:
            self._context.gl.delete(self._context.gl.DeleteBuffers, self._buffer)
            self._buffer = self._buffer_bytes = 0

    def _release_twin(self) -> None:
        if self._twin is not None:
            self._twin.release()
            self._twin = None
