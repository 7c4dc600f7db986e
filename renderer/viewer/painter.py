"""Putting a viewer's state on the screen, or in a file."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter
from typing import cast

import renderer as gx
from renderer.formats.images import write_image
from renderer.loading import loading_for
from renderer.sheets.sheet import FLAT
from renderer.viewer.controls import HELP
from renderer.viewer.overlay import Overlay, Panel
from renderer.viewer.state import Viewer
from renderer.viewer.status import clock, status

Size = tuple[int, int]

READING_SECONDS = 0.5  # while a scene moves, text changes no more often: it could not be read, and it costs
LOADING_SECONDS = 0.008  # of each frame, while a scene has tiles to load
MESSAGES_SHOWN = 6
TROUBLE_COLOR = (0.4, 0.06, 0.05, 0.92)
OUTLINE = replace(FLAT, blend=gx.EGxBlend.Alpha, color=(1.0, 0.85, 0.1, 0.8))


class Painter:
    """The scene goes into a texture with its own multisampling, as offscreen; the window shows the texture.

    That makes the two pictures equal, lets the overlay change alone, and keeps the last good picture.
    """

    def __init__(self, device: gx.Device) -> None:
        self._device, self._overlay = device, Overlay()
        self._picture = gx.Texture(gx.EGxTexFormat.Abgr8888, (1, 1))
        self._drawn_size = self._picture.size
        self._max_samples = cast(int, device.info["max_samples"])
        self._on_screen: object = None
        self._readings: list[Panel] = []
        self._next_reading = 0.0
        self._loading_seconds = LOADING_SECONDS
        self._seconds: list[float] = []  # of the frames since the last reading
        self._frame_time = self._draw_count = ""

    @property
    def settled(self) -> bool:
        """False while the window needs another frame although nothing has changed."""
        return self._on_screen is not None

    def paint(self, viewer: Viewer, size: Size, scale: float, swap: Callable[[], object]) -> None:
        """Draw and swap, unless the window already shows just this."""
        started, resized = perf_counter(), size != self._drawn_size
        redraws, viewer.stale, self._drawn_size = viewer.stale or resized, False, size
        if not redraws and self._on_screen == (self._panels(viewer, started), scale):
            return
        with viewer.guarded(), self._device.batch():
            if redraws:
                with viewer.guarded():
                    self._draw_scene(viewer, size)
            panels = self._panels(viewer, started)
            # Mesa's software drivers resize the window's buffers at a swap, so a resize takes two frames.
            self._on_screen = None if resized else (panels, scale)
            self._show(viewer, panels, size, scale)
        swap()
        if redraws:
            self._seconds.append(perf_counter() - started)

    def save(self, viewer: Viewer, size: Size) -> None:
        """The scene without the overlay, under a name that is not taken."""
        viewer.wants_screenshot = False
        with self._drawing(viewer, size):
            pixels = gx.photograph(self._device, viewer.shown(), viewer.time)
        names = (f"gxr-{number:03}.png" for number in itertools.count(1))
        name = next(name for name in names if not os.path.lexists(name))
        write_image(name, pixels[..., :3])
        viewer.tell("note", f"saved {name}")

    @contextmanager
    def _drawing(self, viewer: Viewer, size: Size) -> Iterator[None]:
        device = self._device
        picture = self._picture if self._picture.size == size else gx.Texture(self._picture.format, size)
        samples = min(viewer.scene.samples, self._max_samples)
        with device.preserved(), device.render_to(picture, samples=samples):
            device.wireframe = viewer.wireframe
            yield
        self._picture = picture

    def _draw_scene(self, viewer: Viewer, size: Size) -> None:
        self._device.reset_counters()
        started, allowed = perf_counter(), self._loading_seconds
        with self._drawing(viewer, size), loading_for(allowed) as allowance:
            gx.draw_scene(self._device, viewer.shown(), viewer.time)
        viewer.stale |= allowance.work_left
        # Where drawing is slow, loading may add half as much again, or a map would take minutes to fill.
        drawing = perf_counter() - started - (allowed - allowance.seconds)
        self._loading_seconds = max(LOADING_SECONDS, drawing / 2)
        counters = self._device.counters
        self._draw_count = f"draws: {counters.draws} ({counters.gl_draws} in GL)"

    def _show(self, viewer: Viewer, panels: list[Panel], size: Size, scale: float) -> None:
        device = self._device
        with device.preserved():
            # Held to the bottom left, where GL starts: not every system tells the device of a resize.
            device.viewport = 0, device.size[1] - size[1], *size
            self._overlay.draw_picture(device, self._picture, size)
            if viewer.outlined and viewer.overlay:
                with viewer.guarded():
                    self._outline(viewer, size)
            self._overlay.draw_panels(device, panels, size, scale)

    def _outline(self, viewer: Viewer, size: Size) -> None:
        device, draws = self._device, viewer.own_draws()
        if (number := viewer.overrides.number(draws)) is not None:
            with device.preserved():
                device.view, device.projection = (
                    viewer.camera.precise_view,
                    viewer.camera.projection(size[0] / size[1]),
                )
                device.wireframe = True
                device.draw(*draws[number]._replace(material=OUTLINE))

    def _panels(self, viewer: Viewer, now: float) -> list[Panel]:
        if viewer.touched or now >= self._next_reading or not viewer.moving:
            viewer.touched = False
            self._readings = self._read(viewer, now)
        panels = self._readings.copy() if viewer.overlay else []
        if viewer.help:
            panels.append(Panel(HELP, (0, 1), (0.04, 0.05, 0.07, 0.94)))
        # Trouble is shown even with the overlay off, or a picture that stopped changing would be a riddle.
        rows = [(kind, text) for text, kind in viewer.messages.items() if viewer.overlay or kind == "error"]
        if rows:
            panel = Panel(tuple(rows[-MESSAGES_SHOWN:]), (0, 0))
            panels.append(panel._replace(color=TROUBLE_COLOR) if "error" in dict(rows) else panel)
        return panels

    def _read(self, viewer: Viewer, now: float) -> list[Panel]:
        if now >= self._next_reading and self._seconds:
            self._frame_time = f"{1000 * sum(self._seconds) / len(self._seconds):.1f} ms"
            self._seconds, self._next_reading = [], now + READING_SECONDS
        if not viewer.overlay:
            return []
        meter = "     ".join(filter(None, (clock(viewer), self._frame_time, self._draw_count, "H: keys")))
        # These corners are the emptiest in the samples.
        return [Panel(tuple(status(viewer)), (1, 1)), Panel((("", meter),), (1, 0))]
