"""A context of our own: EGL with no display, or the native one on macOS and Windows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import glcontext

from renderer.errors import GxError
from renderer.gl.context import window_system
from renderer.gl.context.context import Context

INSTALL_HINT = (
    "install Mesa's EGL: `apt-get install libegl1 libgl1-mesa-dri` (Debian, Ubuntu), "
    "`dnf install mesa-libEGL mesa-dri-drivers` (Fedora) or `pacman -S mesa` (Arch)"
)


class OwnContext(Context):
    def __init__(self, native: Any) -> None:
        self._native = native
        binding = window_system.current()
        try:
            if binding is None:
                raise GxError("the new context did not become current")
            super().__init__(binding)
        except GxError:
            window_system.switch(binding, None)
            native.release()
            raise
        window_system.switch(binding, None)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Current inside the block. Afterwards the thread has the context that it had, or none."""
        before = window_system.current()
        window_system.switch(before, self.binding)
        try:
            yield
        finally:
            window_system.switch(self.binding, before)

    def destroy(self) -> None:
        before = window_system.current()
        self.mgl.release()
        self._native.release()
        # On macOS and Windows, releasing a context leaves none current.
        window_system.switch(window_system.current(), before)


def open_context(adapter: int | str | None) -> OwnContext:
    """On the adapter with this number or this in its name; with None, on the first that is hardware."""
    wanted = str(os.environ.get("GXR_ADAPTER", "") if adapter is None else adapter).lower()
    before = window_system.current()
    window_system.switch(before, None)
    seen: list[str] = []
    opened: list[OwnContext] = []
    chosen = None
    try:
        for number, attempt in enumerate(_each_adapter()):
            seen.append(f"{number}: {attempt if isinstance(attempt, Exception) else attempt.name}")
            if isinstance(attempt, Exception):
                continue
            opened.append(attempt)
            named = wanted == str(number) if wanted.isdigit() else wanted in attempt.name.lower()
            if named and (chosen is None or not attempt.software):
                chosen = attempt
                if not attempt.software:
                    break
    finally:
        for context in opened:
            if context is not chosen:
                context.destroy()
        window_system.switch(None, before)
    if chosen is not None:
        return chosen
    if opened:
        raise GxError(f"no GL adapter matches {wanted!r}; choose from {'; '.join(seen)}")
    hint = INSTALL_HINT if window_system.EGL in window_system.SYSTEMS else "update the graphics driver"
    raise GxError(f"no usable OpenGL 3.3 device ({'; '.join(seen) or 'EGL lists none'}); {hint}")


def _each_adapter() -> Iterator[OwnContext | Exception]:
    by_egl = window_system.EGL in window_system.SYSTEMS
    for number in range(64 if by_egl else 1):
        try:
            attempt: OwnContext | Exception = OwnContext(_create(number if by_egl else None))
        except Exception as error:  # glcontext raises nothing more exact
            if "requested device index" in str(error):
                return
            if "not loaded" in str(error) or "eglQueryDevices" in str(error):
                yield error  # the same would befall every other number
                return
            attempt = error
        yield attempt


def _create(egl_device: int | None) -> Any:
    if egl_device is None:
        return glcontext.default_backend()(mode="standalone", glversion=330)
    from glcontext import egl

    # Naming the libraries saves two runs of ldconfig. EGL hands out every GL function, so libGL is spared.
    library = window_system.EGL.library
    return egl.create_context(mode="standalone", libgl=library, libegl=library, device_index=egl_device)
