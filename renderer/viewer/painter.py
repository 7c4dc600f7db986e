"""Drawing the viewer's scene and overlay into the window."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from time import perf_counter

import renderer as gx
from renderer.loading import TimeBudget, loading_for
from renderer.viewer.bones import draw_bones
from renderer.viewer.outline import draw_outline
from renderer.viewer.overlay import Overlay, Panel
from renderer.viewer.panels import Panels
from renderer.viewer.quality import FULL, Governor, Quality
from renderer.viewer.screenshot import drawing_into
from renderer.viewer.state import Viewer

# The time that a frame may spend on loading, as (least seconds, most seconds, factor). Within those limits it
# is the factor times what the last frame's drawing took beyond SMOOTH_FRAME, so that slow frames load more.
# With the camera at rest, loading stops early at any input.
LOADING_IN_MOTION, LOADING_AT_REST = (0.002, 0.25, 0.5), (0.1, 5.0, 8.0)
SMOOTH_FRAME = 0.016  # in seconds
LOADING_SCALE = 0.35  # of each side of the pictures that a software rasteriser draws meanwhile
POLL_SECONDS = 0.02  # between looks for input during that wait


class Painter:
    """The scene is drawn into a texture, with its own multisampling, and the window shows that texture.

    So the picture equals the offscreen one, the overlay can change without a new picture, and the last good
    picture stays after an error.
    """

    def __init__(self, device: gx.Device) -> None:
        self.device, self._overlay, self._panels, self._governor = device, Overlay(), Panels(), Governor()
        self.quality = FULL  # of the picture that is shown
        self._picture = gx.Texture(gx.EGxTexFormat.Abgr8888, (1, 1))
        self._window_size = self._picture.size
        self._on_screen: object = None
        self._work_left = False
        self._incomplete = False  # whether the picture lacks something that is still loading
        self._drawing_seconds = 0.0  # of the last frame, without its loading

    @property
    def settled(self) -> bool:
        """False while the window needs another frame although nothing has changed."""
        return self._on_screen is not None and not self._work_left

    def paint(
        self, viewer: Viewer, scale: float, swap: Callable[[], object], has_events: Callable[[], bool]
    ) -> None:
        """Draw and swap, unless the window already shows the same."""
        started, resized = perf_counter(), viewer.size != self._window_size
        quality, in_motion = FULL, viewer.navigation.in_motion
        if viewer.software and in_motion:
            quality = self._governor.quality
        elif viewer.software and self._incomplete:
            # Without multisampling, llvmpipe would compile each program twice before the full picture.
            quality = Quality(LOADING_SCALE, multisampled=True)
        redraws = viewer.stale or resized or self._work_left or (self.quality != FULL and quality == FULL)
        viewer.stale, self._window_size = False, viewer.size
        if not redraws and self._on_screen == (self._panels.of(viewer, started), scale):
            return
        spent_loading = 0.0
        with viewer.messages.guarded(), self.device.batch():
            if redraws:
                with viewer.messages.guarded():
                    spent_loading = self._draw_scene(viewer, quality, has_events)
            panels = self._panels.of(viewer, started)
            # Mesa's software drivers resize the window's buffers at a swap, so a resize takes two frames.
            self._on_screen = None if resized else (panels, scale)
            self._show(viewer, panels, scale)
        swap()
        if redraws:
            seconds = perf_counter() - started
            self._panels.note_frame(seconds)
            self._drawing_seconds = seconds - spent_loading
            if viewer.software and (in_motion or quality == FULL):
                self._governor.note(self._drawing_seconds, in_motion=in_motion)

    def _loading(self, viewer: Viewer, has_events: Callable[[], bool]) -> AbstractContextManager[TimeBudget]:
        waits = self._incomplete and not viewer.navigation.in_motion
        least, most, factor = LOADING_AT_REST if waits else LOADING_IN_MOTION
        next_poll = 0.0

        def interrupted() -> bool:
            nonlocal next_poll
            if (now := perf_counter()) < next_poll:
                return False
            next_poll = now + POLL_SECONDS
            return has_events()

        return loading_for(
            min(max(least, factor * (self._drawing_seconds - SMOOTH_FRAME)), most),
            interrupted if waits else None,
        )

    def _draw_scene(self, viewer: Viewer, quality: Quality, has_events: Callable[[], bool]) -> float:
        """Gives the seconds that went into loading."""
        device, size = self.device, quality.size(viewer.size)
        picture = self._picture if self._picture.size == size else gx.Texture(self._picture.format, size)
        self.quality, loading = quality, self._loading(viewer, has_events)
        self._work_left = self._incomplete = False
        device.reset_counters()
        scene = viewer.shown()
        scene = scene if quality.reflecting else replace(scene, water_detail=gx.WaterDetail.OldWater)
        samples = scene.samples * quality.multisampled
        with drawing_into(picture, viewer, device, samples), loading as budget:
            gx.draw_scene(device, scene, viewer.time)
        self._picture, self._work_left, self._incomplete = picture, budget.work_left, budget.incomplete
        counters = device.counters
        self._panels.note_draws(counters.draws, counters.gl_draws, loading=self._incomplete)
        return budget.spent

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
