"""What the overlay says in each corner."""

from renderer.viewer.controls import HELP
from renderer.viewer.overlay import Panel, Row
from renderer.viewer.state import Viewer
from renderer.viewer.status import camera_status, clock, status

READING_SECONDS = 0.5  # between changes of the text while a scene moves; faster text could not be read
MESSAGES_SHOWN = 6
DENSE_COLOR, TROUBLE_COLOR = (0.04, 0.05, 0.07, 0.94), (0.4, 0.06, 0.05, 0.92)


class Panels:
    def __init__(self) -> None:
        self._readings: list[Panel] = []
        self._draw_rows: tuple[Row, ...] = ()
        self._next_reading = 0.0
        self._seconds: list[float] = []  # of the frames since the last reading
        self._frame_time = self._draw_count = ""
        self._loading = False

    def note_frame(self, seconds: float) -> None:
        self._seconds.append(seconds)

    def note_draws(self, draws: int, gl_draws: int, *, loading: bool) -> None:
        self._draw_count, self._loading = f"draws: {draws} ({gl_draws} in GL)", loading

    def of(self, viewer: Viewer, now: float) -> list[Panel]:
        """The panels to show now. Those at the top left come last, as `Overlay.draw_panels` needs."""
        is_changing = viewer.moving or viewer.navigation.in_motion or self._loading
        if viewer.text_stale or now >= self._next_reading or not is_changing:
            self._readings = self._read(viewer, now)
            viewer.text_stale = False
        panels = self._readings.copy() if viewer.overlay else []
        if viewer.help:
            panels.append(Panel(HELP, (0, 1), DENSE_COLOR))
        # Errors are shown even with the overlay off, since they explain why the picture stopped changing.
        rows = [(kind, text) for text, kind in viewer.messages.items() if viewer.overlay or kind == "error"]
        if viewer.probe and viewer.overlay:
            panels.append(viewer.probe)
        if viewer.menu:
            panels.append(Panel(viewer.menu.rows(), (0, 0), DENSE_COLOR))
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
        parts = "loading" * self._loading, clock(viewer), self._frame_time, self._draw_count, "H: keys"
        # These corners are the emptiest in the samples. A probe needs the room of the status, and says more.
        meter = Panel((("", "     ".join(filter(None, parts))),), (1, 0))
        if viewer.probe:
            return [meter]
        if viewer.text_stale or not viewer.navigation.in_motion:
            self._draw_rows = tuple(status(viewer))
        return [Panel((*self._draw_rows, *camera_status(viewer)), (1, 1)), meter]
