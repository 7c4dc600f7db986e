"""A small scene, and a viewer driven with no window."""

import renderer as gx
from renderer.loading import pause
from renderer.viewer.controls import handle
from renderer.viewer.events import Key
from renderer.viewer.loop import turn
from renderer.viewer.painter import Painter
from tests.support.drawing import place, quad, solid

SIZE = (64, 64)
TOP_DOWN = gx.Camera((0, 0, 1), up=(0, 1, 0), fov=90, orthographic=True)
LEFT, RIGHT = place(-0.5, scale=(0.5, 1, 1)), place(0.5, scale=(0.5, 1, 1))
HALF_RED = gx.Stage(solid(200, 0, 0, 128))


def halves(left="Alpha", right="Add", **options):
    draws = gx.DrawList()
    for blend, transform in ((left, LEFT), (right, RIGHT)):
        draws.add(quad(), gx.Material(blend, [HALF_RED]), transform)
    return gx.Scene(draws, TOP_DOWN, background=(0.2, 0.4, 0.8), size=SIZE, samples=0, **options)


def press(viewer, keys, device=None):
    """A key with ^ before it is pressed with Shift."""
    for key in keys.split():
        with viewer.messages.guarded():
            handle(viewer, Key(key.removeprefix("^"), key.startswith("^")), device)


def drawn(viewer):
    return viewer.shown().draws_at(viewer.time, viewer.camera)


def blends(viewer):
    return [draw.material.blend.name for draw in drawn(viewer)]


class Screen:
    """Stands where a Window does, and counts its swaps."""

    def __init__(self, device, viewer):
        self.size, self.scale, self.visible = device.size, 1.0, True
        self._device, self._viewer, self.painter = device, viewer, Painter(device)
        self.swaps, self.waits = 0, []

    def run(self, *events):
        self._events = list(events)
        turn(self._viewer, self, self.painter)
        return self._device.read()

    def events(self, wait):
        self.waits.append(wait)
        return self._events

    def has_events(self):
        return False

    def name(self, title):
        self.title = title

    def swap(self):
        self.swaps += 1


def count_in_steps(done, steps):
    """Slow work for `work_off`: each step appends its number to the list."""
    while len(done) < steps:
        done.append(len(done))
        pause()
