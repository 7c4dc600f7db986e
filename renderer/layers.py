"""Drawing a scene's layers, each with its own settings."""

import math
from collections.abc import Iterable, Sequence
from contextlib import nullcontext

from renderer import validate
from renderer.gl.device import Device
from renderer.scene.camera import Camera
from renderer.scene.layer import Layer
from renderer.scene.scene import Drawn, Scene, as_layers, value_at


def draw_layers(device: Device, layers: Iterable[Layer]) -> None:
    """Submit each layer's draws. What a layer does not set is as the device has it, and stays so."""
    for layer in layers:
        if not validate.instance("a layer", layer, Layer).draws:
            continue
        settings: dict[str, object] = {"lights": layer.lights, "fog": layer.fog}
        settings = {name: value for name, value in settings.items() if value is not ...}
        if layer.scissor is not None:
            settings["scissor"] = _pixels(device, validate.numbers("a layer's scissor", layer.scissor, 4))
        if layer.constants:
            settings["constants"] = (
                {**device.constants, **layer.constants} if device.constants else layer.constants
            )
        with device.preserved(**settings) if settings else nullcontext():
            device.submit(layer.draws)


def draw_backdrop(device: Device, scene: Scene, camera: Camera) -> None:
    """Clear to the scene's background and draw its backdrop, at the device's time."""
    device.clear(value_at(scene.background, device.time, camera))
    backdrop: Drawn | None = value_at(scene.backdrop, device.time, camera)
    if backdrop:
        draw_layers(device, as_layers(backdrop))


def _pixels(device: Device, fractions: Sequence[float]) -> tuple[int, ...]:
    """The pixels that the rectangle touches, inside the viewport and any scissor that the device has."""
    viewport = device.viewport or (0, 0, *device.size)
    outer, corner, size = device.scissor or viewport, [], []
    for axis in (0, 1):
        low, high = (
            min(max(share, 0), 1) for share in (fractions[axis], fractions[axis] + fractions[axis + 2])
        )
        start = max(viewport[axis] + math.floor(low * viewport[axis + 2] + 1e-6), outer[axis])
        end = min(viewport[axis] + math.ceil(high * viewport[axis + 2] - 1e-6), outer[axis] + outer[axis + 2])
        corner.append(start)
        size.append(max(end - start, 0))
    return *corner, *size
