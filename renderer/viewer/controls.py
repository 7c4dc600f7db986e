"""What the keys and the mouse do. The help and the manual's table are made from these rows."""

from collections.abc import Callable

import renderer as gx
from renderer.viewer.events import (
    Click,
    Close,
    Damage,
    Drag,
    Drop,
    Event,
    Key,
    Paste,
    Release,
    Repeat,
    Text,
    Wheel,
)
from renderer.viewer.menu import Menu
from renderer.viewer.menu_entries import go_to, open_menu
from renderer.viewer.navigation import FLIGHT_KEYS
from renderer.viewer.outline import frame
from renderer.viewer.picking import pick
from renderer.viewer.screenshot import save_screenshot
from renderer.viewer.state import Viewer

STEP_SECONDS = 1 / 30

MOUSE = {
    "Drag": "Orbit; in flight, look round",
    "Right or Shift drag": "Pan",
    "Wheel": "Zoom; in flight, go forward or set the speed",
    "Click": "Select the draw there, and probe the pixel",
    "Drop a file": "Open it",
    "W A S D, Q E": "In flight: move, sink and rise",
    "/": "Find an animation, display, geoset, look, doodad set, tile or place",
    "Ctrl V": "Go to the place that is on the clipboard",
}

# An action is given the viewer and a step: 1, or -1 with Shift.
KEYS: dict[str, tuple[str, Callable[[Viewer, int], object]]] = {
    "M": ("Fly or orbit", lambda v, _: v.navigation.toggle_flying()),
    "Tab": ("Next sample, or next file of the folder", Viewer.step_source),
    "B": ("Next blend mode", Viewer.step_blend),
    "T": ("Next texture blend, on the last stage", lambda v, n: v.overrides.step_tex_blend(v.own_draws(), n)),
    "D": ("Select the next draw, or all", Viewer.step_selection),
    "I": ("Show the selected draw alone", lambda v, _: v.overrides.isolate()),
    "C": ("Next client", Viewer.step_client),
    "A": ("Next animation", Viewer.step_clip),
    "N": ("Next display of a creature, or doodad set", Viewer.step_variant),
    "K": ("An hour later", lambda v, n: v.settings.step_hour(n)),
    "X": ("Next screen effect", lambda v, n: v.settings.step_effect(n)),
    "V": ("Next fog", lambda v, n: v.settings.step_fog(n)),
    "L": ("Next water detail", lambda v, n: v.settings.step_water_detail(n)),
    "G": ("Next background", lambda v, n: v.settings.step_background(n)),
    "J": ("Show bones and attachment points", lambda v, _: v.toggle_bones()),
    "W": ("Wireframe", lambda v, _: v.toggle("wireframe")),
    "Space": ("Pause", lambda v, _: v.toggle("paused")),
    "Right": ("Pause, and go forward a frame", lambda v, _: v.seek(STEP_SECONDS)),
    "Left": ("Pause, and go back a frame", lambda v, _: v.seek(-STEP_SECONDS)),
    "R": ("Reset the camera and every change", lambda v, _: v.reset()),
    "O": ("Hide or show the overlay", lambda v, _: v.toggle("overlay")),
    "H": ("Show or hide these keys", lambda v, _: v.toggle("help")),
    "Escape": ("Quit", lambda v, _: v.quit()),
}
# These draw a picture of their own.
DRAWING_KEYS: dict[str, tuple[str, Callable[[Viewer, gx.Device], object]]] = {
    "F": ("Frame the scene, or the selected draw", frame),
    "F12": ("Save a PNG in the working directory", save_screenshot),
}
MODIFIERS = {
    "Shift": "Step back; fly faster; click what is behind",
    "Ctrl": "In flight, with W, A or D: its other meaning",
}

HELP = (
    *MOUSE.items(),
    *((key, about) for key, (about, _) in (KEYS | DRAWING_KEYS).items()),
    *MODIFIERS.items(),
)


def handle(viewer: Viewer, event: Event, device: gx.Device) -> None:
    """Change the viewer as the event asks. That the camera has moved is noticed at the next tick."""
    navigation, (width, height), camera = viewer.navigation, viewer.size, viewer.camera
    match event:
        case Key() | Text() | Paste() if viewer.menu:
            _use_menu(viewer, viewer.menu, event)
        case Text("/"):
            viewer.dismiss()
            open_menu(viewer)
        case Key(name, control=False) if name == "Shift" or (navigation.flying and name in FLIGHT_KEYS):
            navigation.press(name)
        case Key(name, shift, control) if name in KEYS and (not control or name in FLIGHT_KEYS):
            viewer.dismiss()
            KEYS[name][1](viewer, -1 if shift else 1)
        case Key(name, control=False) if name in DRAWING_KEYS:
            viewer.dismiss()
            DRAWING_KEYS[name][1](viewer, device)
        case Release(name):
            navigation.release(name)
        case Repeat(name):
            navigation.repeat(name)
        case Paste(text):
            viewer.dismiss()
            go_to(viewer, gx.Gps.parse(text))
        case Click(x, y, shift) if 0 <= x < width and 0 <= y < height:
            viewer.dismiss()
            pick(viewer, device, x, y, behind=shift)
        case Drag(right, down, pans):
            navigation.drag(right, down, pans, width / height)
        case Wheel(notches):
            navigation.wheel(notches)
        case Drop(None):
            raise gx.GxError("the dropped file's name is not UTF-8; rename it, or give it to `gxr view`")
        case Drop(str(path)):
            viewer.open(path)
        case Close():
            viewer.quit()
        case Damage():
            viewer.stale = True
    if viewer.probe and (viewer.camera is not camera or navigation.is_steering):  # its pixel has moved
        viewer.probe, viewer.text_stale = None, True


def _use_menu(viewer: Viewer, menu: Menu, event: Key | Text | Paste) -> None:
    """While the menu is open, it has all the keys."""
    match event:
        case Text(text) | Paste(text):
            menu.type(menu.query + text.replace("\n", " "))
        case Key("Backspace"):
            menu.type(menu.query[:-1])
        case Key("Up" | "Down" as name):
            menu.move(1 if name == "Down" else -1)
        case Key("Escape"):
            viewer.menu = None
        case Key("Enter", stays_open) if entry := menu.current:
            viewer.dismiss()
            viewer.menu = menu if stays_open else None
            entry.choose()
            menu.refresh()
