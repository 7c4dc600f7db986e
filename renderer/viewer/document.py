"""The source that is open: its scene, and all that makes the viewer open it again."""

import os
from dataclasses import replace

import renderer as gx
from renderer.files.folder import noting_misses
from renderer.viewer.messages import Messages
from renderer.viewer.opening import Opener, Source
from renderer.viewer.watch import Watch


class Document:
    def __init__(self, source: Source, opener: Opener, messages: Messages) -> None:
        self.source = os.fspath(source) if isinstance(source, os.PathLike) else source
        self._opener, self._messages = opener, messages
        # The user's choices, which `reload` puts into effect. None is the source's own.
        self.client: gx.Client | None = None
        self.variant: str | None = None
        with noting_misses() as misses:
            self.scene = self._opened()
        self.watch = Watch(() if isinstance(source, gx.Scene) else self.scene.files, misses)

    @property
    def name(self) -> str | None:
        """None for a Scene or a function, which cannot be opened for another client."""
        return self.source if isinstance(self.source, str) else None

    @property
    def client_in_use(self) -> gx.Client:
        return next(c for c in (self.client, self.scene.client, gx.Client.LEGION) if c is not None)

    def reload(self) -> None:
        """If this fails, the scene stays as it was."""
        with noting_misses() as misses:
            try:
                self.scene = self._opened()
            finally:  # a file whose absence made this fail is waited for too
                self.watch.follow(self.scene.files, misses)

    def _opened(self) -> gx.Scene:
        self._messages.clear()
        given = self._opener(self.source, self.client) if isinstance(self.source, str) else self.source
        scene = given() if callable(given) else given
        if not isinstance(scene, gx.Scene):
            raise gx.GxError(f"the viewer needs a Scene, a name or a file, not a {type(scene).__name__}")
        if self.variant and self.variant in scene.variants and self.variant != scene.variant:
            self._messages.clear()  # they were about the first variant
            other = scene.variants[self.variant]()
            scene = replace(other, size=scene.size, samples=scene.samples, background=scene.background)
        scene = replace(scene)  # the caller's scene is not given a camera
        scene.camera_in_use()
        return scene
