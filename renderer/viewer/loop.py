"""Wait for input, change the state, draw what changed."""

from collections.abc import Sequence
from time import perf_counter

from renderer import samples
from renderer.loading import rare_collections
from renderer.viewer.controls import handle
from renderer.viewer.document import Opener, Source, open_source
from renderer.viewer.messages import Echo, Wording
from renderer.viewer.painter import Painter
from renderer.viewer.state import Viewer
from renderer.viewer.window import Window

IDLE_SECONDS = 0.2  # between looks at the scene's files while nothing moves


def view(
    source: Source | None = None,
    *,
    time: float = 0.0,
    others: Sequence[str] = samples.NAMES,
    opener: Opener = open_source,
    echo: Echo | None = None,
    wording: Wording = str,
) -> None:
    """Show a scene in a window, until the window is closed.

    `source` is a Scene, a function that makes one, a sample's name or a file. Tab steps through `others`.
    `opener(name, client)` opens those and dropped files, and `echo(kind, text)` hears of each message.
    `wording(problem)` gives the text for a GxError or a GxWarning.
    """
    viewer = Viewer(source, time=time, others=others, opener=opener, echo=echo, wording=wording)
    with Window(viewer.scene.size) as window, window.open_device() as device, rare_collections():
        painter = Painter(device)
        while not viewer.finished:
            turn(viewer, window, painter)


def turn(viewer: Viewer, window: Window, painter: Painter) -> None:
    busy = viewer.moving or viewer.stale or viewer.navigation.is_steering or not painter.settled
    events = window.events(wait=0 if busy and window.visible else IDLE_SECONDS)
    if window.visible:
        viewer.size, viewer.software = window.size, painter.device.software
    for event in events:
        with viewer.messages.guarded():
            handle(viewer, event, painter.device)
    with viewer.messages.guarded():
        viewer.tick(perf_counter())
    window.name(viewer.title)
    if window.visible:
        painter.paint(viewer, window.scale, window.swap, window.has_events)
