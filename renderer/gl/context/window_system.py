"""Which context is current on this thread, whoever made it. GL calls go to that one, silently."""

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from renderer.errors import GxError

_POINTER = ctypes.c_void_p
_MINUS_ONE = (1 << 8 * ctypes.sizeof(_POINTER)) - 1
_EGL_DRAW, _EGL_READ = 0x3059, 0x305A


class WindowSystem(NamedTuple):
    library: str
    make_current: str
    # The calls that give make_current's arguments, each with its own. The last gives the context.
    getters: tuple[tuple[Any, ...], ...]
    get_proc_address: str = ""
    surface_size: tuple[str, int, int] | None = None  # the call, and its names for width and height

    @property
    def has_display(self) -> bool:
        return self.surface_size is not None

    def address_of(self, name: str) -> int:
        """Of a GL function. It need not be 0 for one that the context lacks."""
        if self.get_proc_address:
            lookup = _function(self.library, self.get_proc_address, 1)
            # Windows' drivers say that they lack a function with 0, 1, 2, 3 or -1.
            if 3 < (address := lookup(name.encode()) or 0) < _MINUS_ONE:
                return int(address)
        return ctypes.cast(getattr(_library(self.library), name, 0), _POINTER).value or 0


EGL = WindowSystem(
    "libEGL.so.1",
    "eglMakeCurrent",
    (
        ("eglGetCurrentDisplay",),
        ("eglGetCurrentSurface", _EGL_DRAW),
        ("eglGetCurrentSurface", _EGL_READ),
        ("eglGetCurrentContext",),
    ),
    "eglGetProcAddress",
    ("eglQuerySurface", 0x3057, 0x3056),
)
GLX = WindowSystem(
    "libGL.so.1",
    "glXMakeContextCurrent",
    (
        ("glXGetCurrentDisplay",),
        ("glXGetCurrentDrawable",),
        ("glXGetCurrentReadDrawable",),
        ("glXGetCurrentContext",),
    ),
    "glXGetProcAddress",
    ("glXQueryDrawable", 0x801D, 0x801E),
)
WGL = WindowSystem(
    "opengl32.dll", "wglMakeCurrent", (("wglGetCurrentDC",), ("wglGetCurrentContext",)), "wglGetProcAddress"
)
CGL = WindowSystem(
    "/System/Library/Frameworks/OpenGL.framework/OpenGL", "CGLSetCurrentContext", (("CGLGetCurrentContext",),)
)
SYSTEMS = {"win32": (WGL,), "darwin": (CGL,)}.get(sys.platform, (EGL, GLX))


class Binding(NamedTuple):
    """A context with its surfaces."""

    system: WindowSystem
    handles: tuple[int | None, ...]

    @property
    def context(self) -> int | None:
        return self.handles[-1]

    def surface_size(self) -> tuple[int, int] | None:
        """Of framebuffer 0, which GL itself does not tell. None where the system does not tell either."""
        if sys.platform == "win32":
            return _window_size(self.handles[0])
        if self.system.surface_size is None:
            return None
        name, *sides = self.system.surface_size
        width, height = values = ctypes.c_int(), ctypes.c_int()
        for side, value in zip(sides, values, strict=True):
            _function(self.system.library, name, 4)(*self.handles[:2], side, ctypes.byref(value))
        return width.value, height.value


def current() -> Binding | None:
    for system in SYSTEMS:
        if _library(system.library) and _call(system, *system.getters[-1]):
            return Binding(system, tuple(_call(system, *getter) for getter in system.getters))
    return None


def switch(old: Binding | None, new: Binding | None) -> None:
    if old == new:
        return
    if old is not None and (new is None or new.system is not old.system):
        # EGL and GLX each refuse a thread on which the other has a context.
        display = old.handles[: old.system.has_display]
        _call(old.system, old.system.make_current, *display, *[None] * (len(old.handles) - len(display)))
    if new is not None:
        _call(new.system, new.system.make_current, *new.handles)
        if _call(new.system, *new.system.getters[-1]) != new.context:
            raise GxError(f"{new.system.make_current} failed; the GL context may have been lost")


def _window_size(device_context: int | None) -> tuple[int, int] | None:
    """On Windows. None for a device context that belongs to no window, such as a pbuffer's."""
    window = _function("user32.dll", "WindowFromDC", 1)(device_context)
    if not window:
        return None
    rectangle = (ctypes.c_int32 * 4)()  # left and top, which are 0, then right and bottom
    _function("user32.dll", "GetClientRect", 2)(window, rectangle)
    return max(1, rectangle[2]), max(1, rectangle[3])  # a minimised window has no area


def _call(system: WindowSystem, name: str, *arguments: int | None) -> int | None:
    return _function(system.library, name, len(arguments))(*arguments)


@cache
def _library(name: str) -> ctypes.CDLL | None:
    with suppress(OSError):
        return ctypes.CDLL(name)
    return None


@cache
def _function(library: str, name: str, arguments: int) -> Callable[..., int | None]:
    prototype = ctypes.CFUNCTYPE(_POINTER, *[_POINTER] * arguments)
    return prototype((name, _library(library)))  # type: ignore[arg-type]
