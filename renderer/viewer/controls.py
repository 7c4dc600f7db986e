"""What the keys and the mouse do. The help and the manual's table are made from these rows."""

from collections.abc import Callable
from typing import NamedTuple

from renderer.errors import GxError
from renderer.viewer.events import Close, Damage, Drag, Drop, Event, Key, Wheel
from renderer.viewer.state import Viewer

DEGREES_A_HEIGHT = 180
ZOOM_A_NOTCH = 0.85
STEP_SECONDS = 1 / 30


class Binding(NamedTuple):
    help: str
    action: Callable[[Viewer, int], object]  # the number is 1, or -1 with Shift


MOUSE = {
    "Drag": "Orbit",
    "Right or Shift drag": "Pan",
    "Wheel": "Zoom",
    "Drop a file": "Open it",
}

KEYS = {
    "Tab": Binding("Next sample, or next model of the folder", Viewer.step_source),
    "B": Binding("Next blend mode", Viewer.step_blend),
    "T": Binding("Next texture blend, on the last stage", Viewer.step_tex_blend),
    "D": Binding("Select the next draw, or all", Viewer.step_selection),
    "I": Binding("Show the selected draw alone", lambda viewer, _: viewer.isolate()),
    "C": Binding("Next client", Viewer.step_client),
    "A": Binding("Next animation", Viewer.step_clip),
    "N": Binding("Next display of a creature", Viewer.step_variant),
    "V": Binding("Next fog", Viewer.step_fog),
    "L": Binding("Next water detail", Viewer.step_water),
    "G": Binding("Next background", Viewer.step_background),
    "W": Binding("Wireframe", lambda viewer, _: viewer.toggle("wireframe")),
    "Space": Binding("Pause", lambda viewer, _: viewer.toggle("paused")),
    "Right": Binding("Pause, and go forward a frame", lambda viewer, _: viewer.seek(STEP_SECONDS)),
    "Left": Binding("Pause, and go back a frame", lambda viewer, _: viewer.seek(-STEP_SECONDS)),
    "F": Binding("Frame the scene, or the selected draw", lambda viewer, _: viewer.frame()),
    "R": Binding("Reset the camera and every change", lambda viewer, _: viewer.reset()),
    "O": Binding("Hide or show the overlay", lambda viewer, _: viewer.toggle("overlay")),
    "H": Binding("Show or hide these keys", lambda viewer, _: viewer.toggle("help")),
    "F12": Binding(
        "Save a PNG in the working directory", lambda viewer, _: viewer.toggle("wants_screenshot")
    ),
    "Escape": Binding("Quit", lambda viewer, _: viewer.quit()),
}

HELP = (
    *MOUSE.items(),
    *((key, binding.help) for key, binding in KEYS.items()),
    ("Shift", "With a key that steps: go back"),
)


def handle(viewer: Viewer, event: Event, size: tuple[int, int]) -> None:
    viewer.aspect = aspect = size[0] / size[1] if all(size) else viewer.aspect
    match event:
        case Key(name, shift) if name in KEYS:
            viewer.dismiss()
            viewer.stale = True  # now, since the action may fail halfway
            KEYS[name].action(viewer, -1 if shift else 1)
        case Drag(right, down, pans=False):
            viewer.camera = viewer.camera.orbited(-right * DEGREES_A_HEIGHT, down * DEGREES_A_HEIGHT)
        case Drag(right, down, pans=True):
            viewer.camera = viewer.camera.panned(-right, down, aspect)
        case Wheel(notches):
            viewer.zoom(ZOOM_A_NOTCH ** max(-20, min(20, notches)))
        case Drop(None):
            raise GxError("the dropped file's name is not UTF-8; rename it, or give it to `gxr view`")
        case Drop(str(path)):
            viewer.open(path)
        case Close():
            viewer.quit()
        case Damage():
            pass
        case _:
            return
    viewer.stale = True
