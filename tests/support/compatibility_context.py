"""A context with Mesa's fixed-function pipeline, for the tests and the benchmarks."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

if sys.platform != "win32":
    os.environ["PYOPENGL_PLATFORM"] = "egl"

from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_1_0 as unwrapped

__all__ = ["GL", "CompatibilityContext"]  # PyOpenGL must be imported after the variable is set

if sys.platform == "win32":

    class _NativeContext:
        """WGL, on a hidden window. It is not one of glfw's, because other tests terminate glfw."""

        def __init__(self) -> None:
            user, gdi, self._wgl = (ctypes.WinDLL(name) for name in ("user32", "gdi32", "opengl32"))
            for function in (user.CreateWindowExW, user.GetDC, self._wgl.wglCreateContext):
                function.restype = _Handle
            window = user.CreateWindowExW(0, "STATIC", None, 0, 0, 0, 1, 1, None, None, None, None)
            self._window_dc = user.GetDC(window)
            # A PIXELFORMATDESCRIPTOR: its size, version 1, OpenGL in a window, RGBA, 32 bits.
            wanted = struct.pack("<HHIBB30x", 40, 1, 0x24, 0, 32)
            gdi.SetPixelFormat(self._window_dc, gdi.ChoosePixelFormat(self._window_dc, wanted), wanted)
            self._context = self._wgl.wglCreateContext(self._window_dc)

        def make_current(self, on: bool) -> None:
            self._wgl.wglMakeCurrent(*((self._window_dc, self._context) if on else (None, None)))

        def close(self) -> None:
            self._wgl.wglDeleteContext(self._context)

    class _Handle(ctypes.c_void_p):
        """ctypes turns a plain c_void_p result into an integer, and would pass that on as 32 bits."""

else:
    from OpenGL import EGL

    _SURFACELESS = 0x31DD

    class _NativeContext:
        """EGL, with no display."""

        def __init__(self) -> None:
            self._display = EGL.eglGetPlatformDisplay(_SURFACELESS, None, None)
            EGL.eglInitialize(self._display, None, None)
            EGL.eglBindAPI(EGL.EGL_OPENGL_API)
            wanted = [EGL.EGL_SURFACE_TYPE, EGL.EGL_PBUFFER_BIT, EGL.EGL_RENDERABLE_TYPE, EGL.EGL_OPENGL_BIT]
            wanted += [EGL.EGL_RED_SIZE, 8, EGL.EGL_ALPHA_SIZE, 8, EGL.EGL_DEPTH_SIZE, 24, EGL.EGL_NONE]
            config, count = EGL.EGLConfig(), EGL.EGLint()
            EGL.eglChooseConfig(self._display, wanted, ctypes.pointer(config), 1, ctypes.pointer(count))
            self._context = EGL.eglCreateContext(self._display, config, EGL.EGL_NO_CONTEXT, None)

        def make_current(self, on: bool) -> None:
            context = self._context if on else EGL.EGL_NO_CONTEXT
            EGL.eglMakeCurrent(self._display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)

        def close(self) -> None:
            EGL.eglDestroyContext(self._display, self._context)


class CompatibilityContext(_NativeContext):
    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self.size = size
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
        self.make_current(True)
        try:
            yield
        finally:
            self.make_current(False)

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
