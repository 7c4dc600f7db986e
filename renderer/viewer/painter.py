"""Putting a viewer's state on the screen."""

from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

import renderer as gx
from renderer.loading import loading_for
from renderer.viewer.bones import draw_bones
from renderer.viewer.outline import draw_outline
from renderer.viewer.overlay import Overlay, Panel
from renderer.viewer.panels import Panels
from renderer.viewer.quality import FULL, Governor, Quality
from renderer.viewer.screenshot import drawing_into
from renderer.viewer.state import Viewer

LOADING_SECONDS, MAX_LOADING_SECONDS = 0.008, 0.1  # of each frame, while a scene has tiles to load


class Painter:
    """The scene goes into a texture with its own multisampling, as offscreen; the window shows the texture.

    That makes the two pictures equal, lets the overlay change alone, and keeps the last good picture.
    """

    def __init__(self, device: gx.Device) -> None:
        self.device, self._overlay, self._panels, self._governor = device, Overlay(), Panels(), Governor()
        self.quality = FULL  # of the picture that is shown
        self._picture = gx.Texture(gx.EGxTexFormat.Abgr8888, (1, 1))
        self._window_size = self._picture.size
        self._on_screen: object = None
        self._loading, self._loading_seconds = False, LOADING_SECONDS

    @property
    def settled(self) -> bool:
        """False while the window needs another frame although nothing has changed."""
        return self._on_screen is not None and not self._loading

    def paint(self, viewer: Viewer, scale: float, swap: Callable[[], object]) -> None:
        """Draw and swap, unless the window already shows just this."""
        started, resized = perf_counter(), viewer.size != self._window_size
        hurried = viewer.software and (viewer.navigation.in_motion or self._loading)
        redraws = viewer.stale or resized or self._loading or (self.quality != FULL and not hurried)
        viewer.stale, self._window_size = False, viewer.size
        if not redraws and self._on_screen == (self._panels.of(viewer, started), scale):
            return
        spent_loading = 0.0
        with viewer.messages.guarded(), self.device.batch():
            if redraws:
                with viewer.messages.guarded():
                    spent_loading = self._draw_scene(viewer, self._governor.quality if hurried else FULL)
            panels = self._panels.of(viewer, started)
            # Mesa's software drivers resize the window's buffers at a swap, so a resize takes two frames.
            self._on_screen = None if resized else (panels, scale)
            self._show(viewer, panels, scale)
        swap()
        if redraws:
            seconds = perf_counter() - started
            self._panels.note_frame(seconds)
            if viewer.software:
                self._governor.note(drawing := seconds - spent_loading, in_motion=hurried)
                # Loading may add half as much again to a slow frame, or a map would take minutes to fill.
                self._loading_seconds = min(max(LOADING_SECONDS, drawing / 2), MAX_LOADING_SECONDS)

    def _draw_scene(self, viewer: Viewer, quality: Quality) -> float:
        """Returns the seconds that went into loading."""
        device, size, allowed = self.device, quality.size(viewer.size), self._loading_seconds
        picture = self._picture if self._picture.size == size else gx.Texture(self._picture.format, size)
        self.quality, self._loading = quality, False
        device.reset_counters()
        scene = viewer.shown()
        scene = scene if quality.reflecting else replace(scene, water_detail=gx.WaterDetail.OldWater)
        samples = scene.samples * quality.multisampled
        with drawing_into(picture, viewer, device, samples), loading_for(allowed) as allowance:
            gx.draw_scene(device, scene, viewer.time)
        self._picture, self._loading = picture, allowance.work_left
        counters = device.counters
        self._panels.note_draws(counters.draws, counters.gl_draws, loading=self._loading)
        return allowed - allowance.seconds

    def _show(self, viewer: Viewer, panels: list[Panel], scale: float) -> None:
        device, size = self.device, viewer.size
        with device.preserved():
            self._overlay.draw_picture(device, self._picture, size)
            if viewer.outlined and viewer.overlay:
                with viewer.messages.guarded():
                    draw_outline(viewer, device)
            if viewer.bones:
                with viewer.messages.guarded():
                    draw_bones(viewer, device, scale)
            self._overlay.draw_panels(device, panels, size, scale)
