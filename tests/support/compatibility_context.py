"""A context with Mesa's fixed-function pipeline, for the tests and the benchmarks."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

os.environ["PYOPENGL_PLATFORM"] = "egl"

from OpenGL import EGL, GL
from OpenGL.raw.GL.VERSION import GL_1_0 as unwrapped

__all__ = ["GL", "CompatibilityContext"]  # PyOpenGL must be imported after the variable is set
_SURFACELESS = 0x31DD


class CompatibilityContext:
    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self._display = EGL.eglGetPlatformDisplay(_SURFACELESS, None, None)
        EGL.eglInitialize(self._display, None, None)
        EGL.eglBindAPI(EGL.EGL_OPENGL_API)
        wanted = [EGL.EGL_SURFACE_TYPE, EGL.EGL_PBUFFER_BIT, EGL.EGL_RENDERABLE_TYPE, EGL.EGL_OPENGL_BIT]
        wanted += [EGL.EGL_RED_SIZE, 8, EGL.EGL_ALPHA_SIZE, 8, EGL.EGL_DEPTH_SIZE, 24, EGL.EGL_NONE]
        config = EGL.EGLConfig()
        EGL.eglChooseConfig(self._display, wanted, ctypes.pointer(config), 1, ctypes.pointer(EGL.EGLint()))
        self._context = EGL.eglCreateContext(self._display, config, EGL.EGL_NO_CONTEXT, None)
        with self.current():
            # Not a pbuffer, which is stored upside down and so breaks ties the other way.
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
            formats = {GL.GL_COLOR_ATTACHMENT0: GL.GL_RGBA8, GL.GL_DEPTH_ATTACHMENT: GL.GL_DEPTH_COMPONENT24}
            for attachment, format in formats.items():
                GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer := GL.glGenRenderbuffers(1))
                GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, format, *size)
                GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)
            GL.glViewport(0, 0, *size)
            GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
            self._packed = GL.glGenBuffers(1)
            GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, self._packed)
            GL.glBufferData(GL.GL_PIXEL_PACK_BUFFER, 4 * size[0] * size[1], None, GL.GL_STREAM_READ)
            GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, 0)

    @contextmanager
    def current(self) -> Iterator[None]:
        nowhere = EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE
        EGL.eglMakeCurrent(self._display, *nowhere, self._context)
        try:
            yield
        finally:
            EGL.eglMakeCurrent(self._display, *nowhere, EGL.EGL_NO_CONTEXT)

    def read(self) -> NDArray[np.uint8]:
        """RGBA, top row first. It comes through a buffer as a device's does, so that a race is fair."""
        pixels, pack = np.empty((*self.size[::-1], 4), np.uint8), GL.GL_PIXEL_PACK_BUFFER
        GL.glBindBuffer(pack, self._packed)
        unwrapped.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, None)
        mapped = (ctypes.c_char * pixels.nbytes).from_address(GL.glMapBuffer(pack, GL.GL_READ_ONLY))
        pixels[::-1] = np.ndarray(pixels.shape, np.uint8, mapped)
        GL.glUnmapBuffer(pack)
        GL.glBindBuffer(pack, 0)
        return pixels

    def close(self) -> None:
        EGL.eglDestroyContext(self._display, self._context)
