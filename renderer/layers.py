"""Drawing a scene's layers, each with its own settings."""

import math
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import groupby
from operator import itemgetter

from renderer import validate
from renderer.gl.device import Device
from renderer.scene.constants import Constants
from renderer.scene.frame import Frame
from renderer.scene.layer import Layer
from renderer.scene.scene import Scene


def draw_layers(device: Device, layers: Iterable[Layer]) -> None:
    """Submit each layer's draws. What a layer does not set is as the device has it, and stays so."""
    drawn = (layer for layer in layers if validate.instance("a layer", layer, Layer).draws)
    # Each change of settings makes the device work out its uniforms, so equal neighbours share one.
    for settings, alike in groupby([(layer, _settings(device, layer)) for layer in drawn], itemgetter(1)):
        with device.preserved(**settings) if settings else nullcontext():
            for layer, _ in alike:
                device.submit(layer.draws)


def draw_backdrop(device: Device, scene: Scene, frame: Frame) -> None:
    """Clear to the frame's background, and draw the scene's backdrop."""
    device.clear(frame.lighting.background)
    draw_layers(device, scene._backdrop(frame))


def _settings(device: Device, layer: Layer) -> dict[str, object]:
    settings: dict[str, object] = {"lights": layer.lights, "fog": layer.fog}
    settings = {name: value for name, value in settings.items() if value is not ...}
    if layer.scissor is not None:
        settings["scissor"] = _pixels(device, validate.numbers("a layer's scissor", layer.scissor, 4))
    if layer.constants:
        own = Constants.of(layer.constants)
        settings["constants"] = Constants({**device.constants, **own}) if device.constants else own
    return settings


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
