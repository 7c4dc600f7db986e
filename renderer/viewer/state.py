"""All that the viewer remembers, and each way to change it. Nothing here needs a window or GL."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

import renderer as gx
from renderer import samples
from renderer.files.folder import noting_misses
from renderer.viewer.opening import Opener, Source, open_source
from renderer.viewer.overrides import Overrides
from renderer.viewer.stepping import stepped
from renderer.viewer.watch import Watch

Echo = Callable[[str, str], object]  # "error", "warning" or "note", and the text
Switch = Literal["wireframe", "paused", "overlay", "help", "wants_screenshot"]

BACKGROUNDS = {"black": (0.0, 0.0, 0.0), "grey": (0.5, 0.5, 0.5), "white": (1.0, 1.0, 1.0)}
ZOOM_RANGE = 1000.0  # nearer or farther than the scene's camera
MAX_MESSAGES = 100


class Viewer:
    scene: gx.Scene
    listed: gx.DrawList  # the scene's own draws in the last picture

    # The user's changes. None is the scene's own.
    camera: gx.Camera
    overrides: Overrides
    client: gx.Client | None
    clip: int | None
    variant: str | None  # one of the scene's `variants`
    fog: str | None  # one of `fogs`
    water: gx.Water | None
    background: str | None  # one of BACKGROUNDS

    def __init__(
        self,
        source: Source | None = None,
        *,
        time: float = 0.0,
        others: Sequence[str] = samples.NAMES,
        opener: Opener = open_source,
        echo: Echo | None = None,
    ) -> None:
        self._others, self._opener, self._echo = list(others), opener, echo
        self._start = float(time)
        self._clock: float | None = None
        self.messages: dict[str, str] = {}  # text: kind
        self.overlay, self.help, self.paused, self.wireframe = True, False, False, False
        self.finished = self.wants_screenshot = self.outlined = False
        self.stale = True  # whether the picture must be drawn again
        self.touched = True  # whether the overlay's text may be out of date by more than the clock
        with self._hearing_warnings():
            self._open_first(self._others if source is None else [source])
        self.aspect = self.scene.size[0] / (self.scene.size[1] or 1)

    # What is shown

    @property
    def title(self) -> str:
        name = self.scene.title or (self._source if isinstance(self._source, str) else "")
        return f"{name} - gxr" if name else "gxr"

    @property
    def client_in_use(self) -> gx.Client:
        return next(c for c in (self.client, self.scene.client, gx.Client.LEGION) if c is not None)

    @property
    def clip_in_use(self) -> gx.Clip | None:
        clips = self.scene.clips
        if self.clip is not None and self.clip < len(clips):
            return clips[self.clip]
        return next((clip for clip in clips if clip.draws == self.scene.draws), None)

    @property
    def duration(self) -> float:
        clip = self.clip_in_use  # the scene knows better than its clip whether anything moves in it
        return clip.duration if clip and clip.draws != self.scene.draws else self.scene.duration

    @property
    def moving(self) -> bool:
        water = self.scene.water
        return not self.paused and bool(self.duration or (water and (water.ripples or water.flipbook)))

    @property
    def fogs(self) -> dict[str, gx.Fog | None]:
        """The choices beside the scene's own. A scene with no fog is offered one that reaches across it."""
        fog, distance = self._now(self.scene.fog), self.scene.camera_in_use().distance
        if fog is None:
            return {"trial": gx.Fog(0.7 * distance, 1.3 * distance, self._now(self._background))}
        slots = zip(gx.FogSlot, fog, strict=True) if isinstance(fog, gx.FogInfo) else ()
        return {"off": None} | {slot.name: each for slot, each in slots if each}

    def own_draws(self, time: float | None = None, camera: gx.Camera | None = None) -> gx.DrawList:
        """The scene's draws, without the user's changes to them."""
        clip, time = self.clip_in_use, self.time if time is None else time
        return (gx.Scene(clip.draws) if clip else self.scene).draws_at(time, camera or self.camera)

    def shown(self) -> gx.Scene:
        """The scene with every change made to it."""
        scene = self.scene
        return replace(
            scene,
            draws=self._draws,
            camera=self.camera,
            client=self.client_in_use,
            background=self._background,
            backdrop=None if self.background else scene.backdrop,
            fog=self.fogs.get(self.fog, scene.fog) if self.fog else scene.fog,
            water=self.water or scene.water,
        )

    def _draws(self, time: float, camera: gx.Camera) -> Sequence[gx.Layer]:
        clip, client = self.clip_in_use, self.client_in_use
        layers = (gx.Scene(clip.draws) if clip else self.scene).layers_at(time, camera)
        if camera == self.camera:  # and not its mirror image
            self.listed = gx.Scene(layers).draws_at(time, camera)
        lacks = f"the {client.name.title()} client has no {{0.client_name}}; draws that use it are left out"
        return self.overrides.applied(layers, client, lambda blend: self.tell("warning", lacks.format(blend)))

    def _now(self, varying: Any) -> Any:
        """A scene's field as it is for this moment and camera."""
        return varying(self.time, self.camera) if callable(varying) else varying

    @property
    def _background(self) -> Any:
        return BACKGROUNDS[self.background] if self.background else self.scene.background

    # Sources

    def open(self, source: Source) -> None:
        """If this fails, nothing has changed."""
        source = os.fspath(source) if isinstance(source, os.PathLike) else source
        with noting_misses() as misses:
            self._take(source, None, None)
        self._source = self._place = source
        self._watch = Watch(() if isinstance(source, gx.Scene) else self.scene.files, misses)
        self._forget_changes()

    def _open_first(self, sources: Sequence[Source]) -> None:
        """A broken model at the head of a folder must not keep the user from the rest."""
        if not sources:
            raise gx.GxError("there is nothing to view; give a source, or others")
        for source in sources[:-1]:
            with self.guarded():
                return self.open(source)
        self.open(sources[-1])

    def reload(self) -> None:
        """The changes stay, and so does the camera if it has been moved."""
        moved = self.camera is not self.scene.camera
        with noting_misses() as misses:
            try:
                self._take(self._source, self.client, self.variant)
            finally:  # a file whose absence made this fail is waited for too
                self._watch.follow(self.scene.files, misses)
        self.camera = self.camera if moved else self.scene.camera_in_use()
        self.overrides.forget_materials()
        self.water = self.water and self.scene.water and replace(self.scene.water, detail=self.water.detail)

    def _take(self, source: Source, client: gx.Client | None, variant: str | None) -> None:
        self.messages.clear()
        scene = self._opener(source, client) if isinstance(source, str) else source
        made = scene() if callable(scene) else scene
        if not isinstance(made, gx.Scene):
            raise gx.GxError(f"the viewer needs a Scene, a name or a file, not a {type(made).__name__}")
        if variant and variant in made.variants and variant != made.variant:
            self.messages.clear()  # they were about the first variant
            made = replace(
                made.variants[variant](), size=made.size, samples=made.samples, background=made.background
            )
        made = replace(made)  # the caller's scene is not given a camera
        made.camera_in_use()
        self.scene, self.listed = made, gx.DrawList()
        self.stale = self.touched = True

    def step_source(self, step: int) -> None:
        if not self._others:
            raise gx.GxError("there is nothing else to show")
        self._place = stepped(self._others, self._place, step)  # first, so that a broken file can be passed
        self.open(self._place)

    def tick(self, now: float) -> None:
        """Let time pass, to this reading of a clock in seconds."""
        if self.moving and self._clock is not None:
            self.time += now - self._clock
            self.stale = True
        self._clock = now if self.moving else None
        if self._watch.changed(now):
            self.reload()

    # Changes

    def reset(self) -> None:
        reopened = self.variant or (self.client is not None and isinstance(self._source, str))
        self._forget_changes()
        if reopened:
            self.reload()

    def _forget_changes(self) -> None:
        self.camera, self.time, self.overrides = self.scene.camera_in_use(), self._start, Overrides()
        self.client = self.clip = self.variant = self.fog = self.water = self.background = None
        self.wireframe, self._clock = False, None

    def step_blend(self, step: int) -> None:
        self.overrides.step_blend(self.own_draws(), self.client_in_use, step)

    def step_tex_blend(self, step: int) -> None:
        self.overrides.step_tex_blend(self.own_draws(), step)

    def step_selection(self, step: int) -> None:
        self.overrides.select(self.own_draws(), step)
        self.outlined = True

    def isolate(self) -> None:
        if self.overrides.selected is None:
            raise gx.GxError("no draw is selected; D selects one")
        self.overrides.alone = not self.overrides.alone

    def step_client(self, step: int) -> None:
        self.client = stepped(tuple(gx.Client), self.client_in_use, step)
        if isinstance(self._source, str):  # a sheet's labels and a model's alpha tests depend on it
            self.reload()

    def step_clip(self, step: int) -> None:
        clips = self.scene.clips
        if not clips:
            raise gx.GxError("this scene has no animations to choose from")
        current = next((n for n, clip in enumerate(clips) if clip is self.clip_in_use), None)
        self.clip, self.time = stepped(range(len(clips)), current, step), 0.0

    def step_variant(self, step: int) -> None:
        if not self.scene.variants:
            raise gx.GxError("this scene has no displays to choose from; a creature's come from --data")
        # It is noted first, so that a broken one can be passed.
        self.variant = stepped(list(self.scene.variants), self.variant or self.scene.variant, step)
        self.reload()

    def step_fog(self, step: int) -> None:
        self.fog = stepped([None, *self.fogs], self.fog, step)

    def step_water(self, step: int) -> None:
        if (water := self.water or self.scene.water) is None:
            raise gx.GxError("this scene has no water")
        self.water = replace(water, detail=stepped(tuple(gx.WaterDetail), water.detail, step))

    def step_background(self, step: int) -> None:
        self.background = stepped([None, *BACKGROUNDS], self.background, step)

    def seek(self, seconds: float) -> None:
        self.paused, self.time = True, self.time + seconds

    def zoom(self, factor: float) -> None:
        home, distance = self.scene.camera_in_use().distance, self.camera.distance
        wanted = max(home / ZOOM_RANGE, min(home * ZOOM_RANGE, distance * factor))
        self.camera = self.camera.zoomed(wanted / distance)

    def frame(self) -> None:
        draws = self.own_draws()
        if (number := self.overrides.number(draws)) is not None:
            draws = gx.DrawList([draws[number]])
        old = self.camera
        new = gx.Camera.framing(gx.Scene(draws).points(), *old.angles, fov=old.fov, aspect=self.aspect)
        # A framed part can be tiny, and the rest of the scene must stay inside the far plane.
        far = max(new.depth_range[1], self.scene.camera_in_use().depth_range[1])
        self.camera = replace(new, orthographic=old.orthographic, far=far if number is not None else None)

    def toggle(self, switch: Switch) -> None:
        setattr(self, switch, not getattr(self, switch))

    def quit(self) -> None:
        self.finished = True

    # Messages

    def tell(self, kind: str, text: str) -> None:
        if text not in self.messages and len(self.messages) < MAX_MESSAGES:
            self.messages[text] = kind
            if self._echo:
                self._echo(kind, text)

    def dismiss(self) -> None:
        """A key has been pressed."""
        self.messages.clear()
        self.outlined, self.touched = False, True

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A GxError or a warning inside the block becomes a message."""
        try:
            with self._hearing_warnings():
                yield
        except gx.GxError as error:
            self.tell("error", str(error))

    @contextmanager
    def _hearing_warnings(self) -> Iterator[None]:
        with warnings.catch_warnings(action="always", category=gx.GxWarning):
            warnings.showwarning = lambda message, *_, **__: self.tell("warning", str(message))
            yield
