"""All that the viewer remembers, and the changes that touch several of its parts. Nothing here needs GL."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import renderer as gx
from renderer import samples
from renderer.loading import loading_for
from renderer.scene.frame import Frame, FrameSource, Location
from renderer.viewer.document import Document, Opener, Source, open_source
from renderer.viewer.listing import Listing
from renderer.viewer.menu import Menu
from renderer.viewer.messages import Echo, Messages, Wording
from renderer.viewer.model_changes import Change, ModelChanges, shown_model
from renderer.viewer.navigation import Navigation
from renderer.viewer.overlay import Panel
from renderer.viewer.overrides import Overrides
from renderer.viewer.settings import FOG_OFF, Settings
from renderer.viewer.stepping import stepped

Switch = Literal["wireframe", "paused", "overlay", "help"]


class _ShownDraws(FrameSource):
    """The scene's draws with the user's changes."""

    def __init__(self, viewer: "Viewer") -> None:
        self._viewer = viewer

    def layers(self, frame: Frame) -> Sequence[gx.Layer]:
        self._viewer.location = frame.location
        return self._viewer._changed(self._viewer.scene._layers(frame), is_mirrored=frame.is_mirrored)

    def __call__(self, time: float, camera: gx.Camera) -> Sequence[gx.Layer]:
        return self._viewer.shown().layers_at(time, camera)


class Viewer:
    def __init__(
        self,
        source: Source | None = None,
        *,
        time: float = 0.0,
        others: Sequence[str] = samples.NAMES,
        opener: Opener = open_source,
        echo: Echo | None = None,
        wording: Wording = str,
    ) -> None:
        self._others, self._opener, self._start = list(others), opener, float(time)
        self.messages = Messages(echo, wording)
        self.overlay, self.help, self.paused, self.finished = True, False, False, False
        self.bones = False  # whether a model's bones are marked
        self.stale = True  # whether the picture must be drawn again
        self.text_stale = True  # whether the overlay's text may be out of date by more than the clock
        self.probe: Panel | None = None  # what the last click found
        self.fragment: int | None = None  # which of that pixel's fragments it chose
        self._clock: float | None = None  # at the last tick, if time was passing
        with self.messages.hearing_warnings():
            self._open_first(self._others if source is None else [source])
        self.size, self.software = self.scene.size, False  # the loop sets both from the window

    # What is shown

    @property
    def scene(self) -> gx.Scene:
        """The source's scene, with the user's settings."""
        return self.settings.scene

    @property
    def camera(self) -> gx.Camera:
        return self.navigation.camera

    @property
    def is_map(self) -> bool:
        return self.location.ground is not None

    @property
    def map_id(self) -> int | None:
        return self.location.day_night.map_id if self.location.day_night else None

    @property
    def title(self) -> str:
        name = self.scene.title or self.document.name
        return f"{name} - gxr" if name else "gxr"

    @property
    def moving(self) -> bool:
        water = self.scene.water
        return not self.paused and bool(self.scene.duration or (water and (water.ripples or water.flipbook)))

    def own_draws(self) -> Listing:
        """The scene's draws in the window now, without the user's changes. Nothing is loaded for them."""
        camera = self.camera.for_picture(*self.size, self.software)
        with loading_for(0):
            return Listing(self.scene.layers_at(self.time, camera))

    def shown(self) -> gx.Scene:
        """The scene with every change made to it."""
        return replace(
            self.scene, draws=_ShownDraws(self), camera=self.camera, client=self.document.client_in_use
        )

    def _changed(self, own: Sequence[gx.Layer], *, is_mirrored: bool) -> Sequence[gx.Layer]:
        draws, client = Listing(own), self.document.client_in_use
        if not is_mirrored:
            self.listed = draws
        layers = self.overrides.applied(draws, client, self.messages)
        return [replace(layer, fog=None) for layer in layers] if self.settings.fog == FOG_OFF else layers

    def tick(self, now: float) -> None:
        """Let time pass, to this reading of a clock in seconds."""
        self.stale |= self.navigation.tick(now)
        if self.moving and self._clock is not None:
            self.time += now - self._clock
            self.stale = True
        self._clock = now if self.moving else None
        self.document.watch_new_files()
        # Looking at the files takes time, and nobody saves one while moving the camera.
        if not self.navigation.in_motion and (changed := self.document.changed(now)):
            if self.document.reload_parts(changed):
                self.stale = self.text_stale = True
            else:
                self.reload()

    # Sources

    def open(self, source: Source) -> None:
        """If this fails, nothing has changed."""
        self.document = Document(source, self._opener, self.messages)
        self._tabbed_to: object = self.document.source  # Tab goes on from this one of the others
        self._forget_changes()

    def reload(self) -> None:
        """The changes stay, and so does the camera if it has been moved."""
        self.document.reload()
        self._apply_changes()
        self.navigation.follow(self.scene)
        if self.menu:
            self.menu.refresh()

    def _apply_changes(self) -> None:
        self.settings.apply_to(self._model_changes.applied(self.document.scene, self.messages))
        self.stale = self.text_stale = True

    def step_source(self, step: int) -> None:
        if not self._others:
            raise gx.GxError("there is nothing else to show")
        # This is noted first, so that the next Tab gets past a file that cannot be opened.
        self._tabbed_to = name = stepped(self._others, self._tabbed_to, step)
        self.open(name)

    def step_client(self, step: int) -> None:
        self.document.client = stepped(tuple(gx.Client), self.document.client_in_use, step)
        if self.document.name:  # a sheet's labels depend on it
            self.reload()

    def step_variant(self, step: int) -> None:
        if not self.scene.variants:
            raise gx.MissingFileError(
                "this scene has no displays to choose from; they need the game's tables"
            )
        current = self.document.variant or self.scene.variant
        self.choose_variant(stepped(list(self.scene.variants), current, step))

    def choose_variant(self, name: str) -> None:
        self.document.variant = name  # first, so that a broken one can be stepped past
        self.reload()

    def _open_first(self, sources: Sequence[Source]) -> None:
        """A broken model at the head of a folder must not keep the user from the rest."""
        if not sources:
            raise gx.GxError("there is nothing to view; give a source, or others")
        for source in sources[:-1]:
            with self.messages.guarded():
                return self.open(source)
        self.open(sources[-1])

    # Changes

    def reset(self) -> None:
        document = self.document
        reopened = document.variant or (document.client is not None and document.name)
        document.client = document.variant = None
        self._forget_changes()
        if reopened:
            self.reload()

    def step_clip(self, step: int) -> None:
        clips, playing = self.scene.clips, self.settings.clip_in_use
        if not clips:
            raise gx.GxError("this scene has no animations to choose from")
        current = next((number for number, clip in enumerate(clips) if clip is playing), None)
        self.choose_clip(stepped(range(len(clips)), current, step))

    def choose_clip(self, number: int) -> None:
        self.settings.choose_clip(number)
        self.time = 0.0

    def change_model(self, subject: str, change: Change) -> None:
        self._model_changes.choose(subject, change)
        self._apply_changes()

    def step_blend(self, step: int) -> None:
        """A model's own scene is made again, since a batch's blend mode also decides its shader and order."""
        own, now = shown_model(self.document.scene), shown_model(self.scene)
        selected, client = self.overrides.selected, self.document.client_in_use
        if own and now and (selected is None or selected.name in now.blends()):
            self._model_changes.step_blend(own, now, selected.name if selected else None, client, step)
            self._apply_changes()
        else:
            self.overrides.step_blend(self.own_draws(), client, step)

    def toggle_bones(self) -> None:
        if not shown_model(self.scene):
            raise gx.GxError("this scene is not that of one model, so it has no bones to show")
        self.bones = not self.bones

    def step_selection(self, step: int) -> None:
        self.overrides.step_selection(self.own_draws(), step)
        self.outlined = True

    def seek(self, seconds: float) -> None:
        self.paused, self.time = True, self.time + seconds

    def toggle(self, switch: Switch) -> None:
        setattr(self, switch, not getattr(self, switch))

    def quit(self) -> None:
        self.finished = True

    def dismiss(self) -> None:
        """Before a key or a click acts: take away what the last one left, and have the window drawn again."""
        self.messages.clear()
        self.outlined, self.probe = False, None
        self.stale = self.text_stale = True

    def _forget_changes(self) -> None:
        scene = self.document.scene
        self.settings, self.navigation, self.overrides = Settings(scene), Navigation(scene), Overrides()
        self._model_changes = ModelChanges()
        self.bones = False
        self.menu: Menu | None = None  # while it is open
        self.time, self._clock = self._start, None
        self.location = Location()  # where the camera was in the last picture
        self.listed = Listing()  # the scene's own draws in the last picture
        self.wireframe, self.outlined, self.probe = False, False, None
        self.stale = self.text_stale = True
