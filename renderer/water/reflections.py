"""The shaders of water details 1 and 2, and the pictures that they read."""

import math
from dataclasses import replace
from functools import cache
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

import renderer as gx
from renderer.water import ripples
from renderer.water.old import SURFACE

_SQUARE = gx.Mesh.from_arrays(
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], primitive=gx.EGxPrim.TriangleStrip
)
_FOUR = (0.0, 0.0, 0.0, 0.0)
_CAMERA = {"world_to_clip": np.eye(4), "eye": _FOUR, "unproject": _FOUR, "screen": _FOUR}
_MARCH = gx.Shader('#include "water/march.frag"', "water_march", constants=_CAMERA)


@cache
def _surface_shader(above: bool) -> gx.Shader:
    constants = {
        **dict.fromkeys(("mirror", "shallow", "deep"), _FOUR),
        **dict.fromkeys(("deep_at", "ripple_tiles", "ripple_slope", "ripple_angle"), 0.0),
        **dict.fromkeys(("to_sun", "sun_color"), _FOUR[:3]),
    }
    source = f'#define ABOVE {above:d}\n#include "water/surface.frag"'
    return gx.Shader(source, "water_surface", constants=_CAMERA | constants)


class _Pictures:
    """The textures that one size of framebuffer needs, with the materials that read them."""

    def __init__(self, size: tuple[int, int], shrink: int) -> None:
        self.made_for = size, shrink
        # It is sized by the framebuffer, so that viewports of any size can share it.
        self.reflection = gx.Texture(gx.EGxTexFormat.Abgr8888, [math.ceil(side / shrink) for side in size])
        self.captured = {
            (role, depth): gx.Texture(gx.EGxTexFormat.D24X8 if depth else gx.EGxTexFormat.Abgr8888, size)
            for role in ("bed", "frame")
            for depth in (True, False)
        }
        frame = [gx.Stage(self.captured["frame", depth], filter="Nearest") for depth in (True, False)]
        self.march = gx.Material(
            gx.EGxBlend.Alpha, frame, shader=_MARCH, cull=False, depth_test=False, lit=False, fogged=False
        )
        stages = [
            gx.Stage(self.captured["bed", True], filter="Nearest"),
            gx.Stage(self.captured["bed", False], filter="Linear"),
            gx.Stage(self.reflection, filter="Linear"),
            gx.Stage(ripples.slopes(), filter="LinearMipLinear", wrap="Wrap"),
        ]
        self.surfaces = [
            replace(SURFACE, stages=tuple(stages), shader=_surface_shader(above), alpha_ref=0)
            for above in (False, True)
        ]


_pictures: WeakKeyDictionary[gx.Device, dict[int, _Pictures]] = WeakKeyDictionary()


class Reflections:
    """One frame's water, as seen by the camera that the device has now.

    `side` is 1 above it and -1 below. The reflection has one pixel for every `shrink` along each side.
    """

    def __init__(self, device: gx.Device, water: gx.Water, side: int, shrink: int) -> None:
        self._device, self._water, self._side, size = device, water, side, device.size
        kept = _pictures.setdefault(device, {})
        if shrink not in kept or kept[shrink].made_for != (size, shrink):
            kept[shrink] = _Pictures(size, shrink)
        self._pictures = kept[shrink]
        self.texture = self._pictures.reflection
        viewport = device.viewport or (0, 0, *size)
        used = (math.ceil(min(pair) / shrink) for pair in zip(viewport[2:], size, strict=True))
        self.viewport = (0, 0, *used)
        eye_to_world = np.linalg.inv(device.view)
        self._camera = {
            "world_to_clip": device.projection @ device.view,
            "eye": eye_to_world[:, 3] if device.projection[3, 2] else eye_to_world[:, 2],
            "unproject": device.projection[2:, 2:].ravel(),
            "screen": _window(viewport, size),
        }

    def capture(self, role: Literal["bed", "frame"], *, depth: bool) -> None:
        self._device.capture(self._pictures.captured[role, depth])

    def draw_marched(self) -> None:
        """For the mirrored camera: what each reflected ray meets in the captured frame."""
        self._draw(self._pictures.march, {})

    def draw_surface(self, phase: float) -> None:
        water = self._water
        constants: dict[str, object] = {
            "mirror": _window(self.viewport, self.texture.size),
            "shallow": water.shallow,
            "deep": water.deep,
            "deep_at": water.deep_at,
            "ripple_tiles": 1 / water.ripple_size,
            "ripple_slope": water.ripples * ripples.SLOPE_RANGE,
            "ripple_angle": 2 * math.pi * phase,
        }
        if suns := [light for light in self._device.lights or () if light.direction and any(light.specular)]:
            direction = np.array(suns[0].direction)
            constants |= {"to_sun": -direction / np.linalg.norm(direction), "sun_color": suns[0].specular}
        self._draw(self._pictures.surfaces[self._side > 0], constants)

    def _draw(self, material: gx.Material, constants: dict[str, object]) -> None:
        west, south, east, north = self._water.bounds
        transform = np.diag([east - west, north - south, 1, 1])
        transform[:3, 3] = west, south, self._water.height
        with self._device.preserved():
            self._device.constants = self._camera | constants
            self._device.draw(_SQUARE, material, transform)


def _window(viewport: tuple[int, ...], size: tuple[int, ...]) -> tuple[float, ...]:
    """A viewport's centre and half its size, in the coordinates of a texture whose bottom row is first."""
    (x, y, width, height), (columns, rows) = viewport, size
    return (x + width / 2) / columns, 1 - (y + height / 2) / rows, width / 2 / columns, height / 2 / rows
