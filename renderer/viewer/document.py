"""The source that is open: its scene, and all that makes the viewer open it again."""

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import renderer as gx
from renderer import samples
from renderer.files.disk import StrPath
from renderer.files.folder import noting_misses
from renderer.scene.scene import FromSky
from renderer.viewer.messages import Messages
from renderer.viewer.settings import effect_of
from renderer.viewer.watch import Watch, Watched

Source = gx.Scene | Callable[[], gx.Scene] | StrPath
Opener = Callable[[str, gx.Client | None], gx.Scene]  # a client of None is the source's own


def open_source(name: str, client: gx.Client | None) -> gx.Scene:
    """The scene of a sample, or of a file of any kind that `gx.load` reads.

    `gxr view` brings its own opener, which applies its options.
    """
    if name.lower() in samples.NAMES:
        return samples.sample(name, gx.Client.LEGION if client is None else client)
    scene: gx.Scene = gx.load(Path(name)).scene(client=client)
    return scene


class Document:
    def __init__(self, source: Source, opener: Opener, messages: Messages) -> None:
        self.source = os.fspath(source) if isinstance(source, os.PathLike) else source
        self._opener, self._messages = opener, messages
        # The user's choices, which `reload` puts into effect. None is the source's own.
        self.client: gx.Client | None = None
        self.variant: str | None = None
        self.scene, self._watch, self._files_watched = gx.Scene(), Watch(), 0
        self.reload()

    @property
    def name(self) -> str | None:
        """None for a Scene or a function, which cannot be opened for another client."""
        return self.source if isinstance(self.source, str) else None

    @property
    def client_in_use(self) -> gx.Client:
        return self.scene._client_or(gx.Client.LEGION) if self.client is None else self.client

    def watch_new_files(self) -> None:
        """A map's files grow in number as it reads tiles."""
        if len(files := self.scene.files) != self._files_watched:
            self._watch.add(islice(files, self._files_watched, None))
            self._files_watched = len(files)

    def changed(self, now: float) -> set[Watched]:
        """The files that should be reloaded. A Scene that was given as it is cannot be."""
        return set() if isinstance(self.source, gx.Scene) else self._watch.changed(now)

    def reload_parts(self, changed: set[Watched]) -> bool:
        """Have a map read again only what rests on these files. It tells whether that was possible."""
        paths, world = {each for each in changed if isinstance(each, Path)}, self.scene.world
        if not (self.name and world and paths == changed):
            return False
        self._messages.clear()
        return world._reload(paths)

    def reload(self) -> None:
        """If this fails, the scene stays as it was."""
        with noting_misses() as misses:
            try:
                self.scene = self._opened()
            finally:  # a file whose absence made this fail is waited for too
                self._watch.follow(self.scene.files, misses)
                self._files_watched = len(self.scene.files)

    def _opened(self) -> gx.Scene:
        self._messages.clear()
        given = self._opener(self.source, self.client) if isinstance(self.source, str) else self.source
        scene = given() if callable(given) else given
        if not isinstance(scene, gx.Scene):
            raise gx.GxError(f"the viewer needs a Scene, a name or a file, not a {type(scene).__name__}")
        if self.variant and self.variant in scene.variants and self.variant != scene.variant:
            self._messages.clear()  # the messages so far were about the default variant
            scene = _with_options_of(scene, scene.variants[self.variant]())
        scene = replace(scene)  # a copy, so that the next line does not change the caller's scene
        scene.camera_in_use()
        return scene


def _with_options_of(first: gx.Scene, variant: gx.Scene) -> gx.Scene:
    """A variant knows nothing of what was done to the first scene after it was made, as by the command."""
    if first.sky:
        variant = gx.under_sky(variant, first.sky.hour, sky=None if variant.sky else first.sky)
    if effect_of(variant) != effect_of(first):
        variant = gx.with_effect(variant, effect_of(first))
    kept = ["size", "samples", "water_detail", "background", "backdrop"]
    if first.fly_speed:
        kept.append("camera")
    values = {name: getattr(first, name) for name in kept}
    return replace(variant, **{name: each for name, each in values.items() if not isinstance(each, FromSky)})
