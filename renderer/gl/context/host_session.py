"""Access to a host program's context."""

from collections.abc import Iterator
from contextlib import contextmanager

from renderer.gl.context.host import HostContext
from renderer.gl.context.host_framebuffer import bound_target
from renderer.gl.context.session import Session
from renderer.gl.resources.store import Resources


class HostSession(Session):
    def __init__(self) -> None:
        super().__init__()
        self._context = HostContext()
        with self._context.borrowed():
            self.resources = Resources(self._context)

    @contextmanager
    def _claim(self) -> Iterator[None]:
        if self.depth:
            self._context.require_current()
            yield
            return
        with self._context.borrowed() as saved:
            self.target = bound_target(self._context, saved)
            self.resources.state.forget()
            self.resources.state.before_binding = saved.note_unit
            yield

    def _release(self) -> None:
        # Otherwise the host has destroyed the context, or will, and our objects end with it.
        if self._context.is_current:
            self.resources.release()
            self._context.unmark()
        self._context.mgl.release()

    def abandon(self) -> None:
        """Left alone: by then another context can have the old one's address, and other objects our names."""
