"""The scene as a file, without the overlay."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import renderer as gx
from renderer.files.pictures import write_image
from renderer.viewer.state import Viewer


def save_screenshot(viewer: Viewer, device: gx.Device) -> None:
    """The full picture, under a name that is not taken."""
    canvas = gx.Texture(gx.EGxTexFormat.Abgr8888, viewer.size)
    with drawing_into(canvas, viewer, device, viewer.scene.samples):
        pixels = gx.photograph(device, viewer.shown(), viewer.time)
    names = (f"gxr-{number:03}.png" for number in itertools.count(1))
    name = next(name for name in names if not os.path.lexists(name))
    write_image(name, pixels[..., :3])
    viewer.messages.tell("note", f"saved {name}")


@contextmanager
def drawing_into(canvas: gx.Texture, viewer: Viewer, device: gx.Device, samples: int) -> Iterator[None]:
    """As in `gx.render`, a driver with fewer samples uses all that it has."""
    samples = min(samples, cast(int, device.info["max_samples"]))
    with device.preserved(wireframe=viewer.wireframe), device.render_to(canvas, samples=samples):
        yield
