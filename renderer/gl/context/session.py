"""Access to a device's context: from its own thread and process only, and only while it is open."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress

from renderer.errors import GxError
from renderer.gl.context import glenum, window_system
from renderer.gl.context.context import Context
from renderer.gl.context.offscreen import OwnContext, open_context
from renderer.gl.resources.framebuffers import Framebuffer, RenderTarget
from renderer.gl.resources.store import Resources

FORKED = (
    "this process was forked from one that had used OpenGL, whose driver would hang in it; "
    'start workers with multiprocessing.get_context("spawn")'
)

_sessions: "weakref.WeakSet[Session]" = weakref.WeakSet()
_abandoned: "list[Session]" = []  # of devices that died without being closed
_driver_pid: int | None = None  # the process that first made a context


class Session:
    resources: Resources
    target: RenderTarget  # where draws land, outside `render_to`

    def __init__(self) -> None:
        global _driver_pid
        _driver_pid = _driver_pid or os.getpid()
        if _driver_pid != os.getpid():
            raise GxError(FORKED)
        self.thread: int | None = threading.get_ident()  # None once it cannot be used
        self.depth = 0  # of nested `entered` blocks
        _sessions.add(self)
        with suppress(IndexError):  # other threads may be emptying the list too
            while session := _abandoned.pop():
                session.thread = self.thread  # its context is current nowhere, so any thread can close it
                session.close()

    def check(self) -> None:
        if self.thread == threading.get_ident():
            return
        if _driver_pid != os.getpid():
            raise GxError(FORKED)
        if self.thread is None:
            raise GxError("this device has been closed")
        raise GxError("a device can be used only on the thread that made it; give each thread its own")

    @contextmanager
    def entered(self) -> Iterator[Resources]:
        """GL calls are made inside this block alone."""
        self.check()
        with self._claim():
            self.depth += 1
            try:
                yield self.resources
            finally:
                self.depth -= 1
                if self.thread is not None:
                    self.resources.sweep()

    def abandon(self) -> None:
        """Have it closed when that is safe. The collector can call this at any moment, on any thread."""
        if self.thread is not None:
            _abandoned.append(self)

    def close(self) -> None:
        if self.thread is not None:
            self.check()
            self.thread = None
            self._release()

    def _claim(self) -> AbstractContextManager[object]:
        raise NotImplementedError

    def _release(self) -> None:
        raise NotImplementedError


class OwnSession(Session):
    def __init__(self, size: tuple[int, int], samples: int, adapter: int | str | None, fewer: bool) -> None:
        """With `fewer`, a driver that has not that many samples gives as many as it has."""
        super().__init__()
        self._context: OwnContext = open_context(adapter)
        self._parts = ExitStack()
        try:
            with self._claim():
                self.resources = Resources(self._context)
                self._parts.callback(self.resources.release)
                if fewer and samples > (most := self._context.mgl.max_samples):
                    samples = most if most > 1 else 0
                framebuffer = Framebuffer(self._context, self.resources.state, RenderTarget(0, size, samples))
                self._parts.callback(framebuffer.release)
                self.target = framebuffer.target
        except GxError:
            self.close()
            raise

    def _claim(self) -> AbstractContextManager[object]:
        return nullcontext() if self.depth else self._context.entered()

    def _release(self) -> None:
        with suppress(GxError), self._claim():  # a context that is lost has taken our objects with it
            self._parts.close()
        self._context.destroy()


class WindowSession(Session):
    """In the context of a window of our own, which stays current and has no depth buffer.

    Nothing else draws there, so no state has to be asked for and handed back, as a host's does.
    """

    def __init__(self, size: Callable[[], tuple[int, int]]) -> None:
        super().__init__()
        if (binding := window_system.current()) is None:
            raise GxError("the window's OpenGL context did not become current")
        self._size = size
        self.resources = Resources(Context(binding))

    def _claim(self) -> AbstractContextManager[object]:
        self.target = RenderTarget(0, self._size(), color=glenum.RGB8, depth=0)
        return nullcontext()

    def _release(self) -> None:
        self.resources.release()
        self.resources.context.mgl.release()

    def abandon(self) -> None:
        """Its objects end with the window."""


def _after_fork() -> None:
    for session in _sessions:
        session.thread = None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
