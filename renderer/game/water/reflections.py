"""The shaders of water details 1 and 2, and the pictures that they read."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Literal, get_args

import numpy as np

import renderer as gx
from renderer.game.water import ripples
from renderer.game.water.liquid_layer import LiquidLayer
from renderer.game.water.old import RAMP_VERTEX, phase_at

# What a capture shows: all that is beyond the surface, or the whole picture so far.
Role = Literal["bed", "frame"]

MARCHED, MIRRORED = gx.WaterDetail.ScreenSpaceReflection, gx.WaterDetail.DynamicReflection
_DOWNSCALE = {MARCHED: 2, MIRRORED: 1}  # a reflection has one pixel for this many along each side
_MIRROR_REACH = 1.0  # liquids within this of the mirror's height use its picture

_ZEROS = (0.0, 0.0, 0.0, 0.0)
_FRAME = {"screen": _ZEROS, "mirror_plane": (0.0, 0.0)}
_MARCH = gx.Shader(
    '#include "water/march.frag"',
    "water_march",
    # Flipped vertically, a point of a horizontal surface lands where the mirrored camera would see it.
    vertex="void end_vertex(Vertex v) { gl_Position.y = -gl_Position.y; }",
    constants=_FRAME,
)


@cache
def _surface_shader(detail: gx.WaterDetail, above: bool, liquids: bool) -> gx.Shader:
    constants = {
        **dict.fromkeys(("reflection_view", "mirror_view"), _ZEROS),
        **dict.fromkeys(("deep_at", "ripple_tiles", "ripple_slope", "ripple_angle"), 0.0),
        **dict.fromkeys(("to_sun", "sun_color"), _ZEROS[:3]),
    }
    defines = {"ABOVE": above, "LIQUIDS": liquids, "DETAIL": detail.value * liquids}
    source = '#include "water/surface.frag"'
    return gx.Shader(
        source, "water_surface", vertex=RAMP_VERTEX, constants=_FRAME | constants, defines=defines
    )


class _Targets:
    """The textures that one size of framebuffer needs, with the materials that read them."""

    def __init__(self, size: tuple[int, int]) -> None:
        # They are sized by the framebuffer, so that viewports of any size can share them.
        self.reflections = {
            detail: gx.Texture(gx.EGxTexFormat.Abgr8888, [math.ceil(side / downscale) for side in size])
            for detail, downscale in _DOWNSCALE.items()
        }
        self.captured = {
            (role, depth): gx.Texture(gx.EGxTexFormat.D24X8 if depth else gx.EGxTexFormat.Abgr8888, size)
            for role in get_args(Role)
            for depth in (True, False)
        }
        self.marches = {role: self._march(role) for role in get_args(Role)}
        self._surfaces: dict[object, gx.Material] = {}

    def surface(self, old: gx.Material, detail: gx.WaterDetail, above: bool, liquids: bool) -> gx.Material:
        """The reflecting material that replaces a material of old water."""
        key = old.lit, old.depth_write, detail, above, liquids
        if key not in self._surfaces:
            self._surfaces[key] = self._surface(old, detail, above, liquids)
        return self._surfaces[key]

    def _march(self, role: Role) -> gx.Material:
        stages = [gx.Stage(self.captured[role, depth], filter="Nearest") for depth in (True, False)]
        return gx.Material(
            gx.EGxBlend.Alpha, stages, shader=_MARCH, cull=False, depth_test=False, lit=False, fogged=False
        )

    def _surface(self, old: gx.Material, detail: gx.WaterDetail, above: bool, liquids: bool) -> gx.Material:
        pictures = dict.fromkeys([MARCHED, detail] if liquids else [detail])
        stages = (
            gx.Stage(self.captured["bed", True], filter="Nearest"),
            gx.Stage(self.captured["bed", False], filter="Linear"),
            gx.Stage(ripples.slopes(), filter="LinearMipLinear", wrap="Wrap"),
            *(gx.Stage(self.reflections[each], filter="Linear") for each in pictures),
        )
        return replace(old, stages=stages, shader=_surface_shader(detail, above, liquids), alpha_ref=0)


_targets_for = lru_cache(maxsize=2)(_Targets)


class Reflections:
    """One frame's reflecting surfaces, as seen by the camera that the device has now.

    `cut` says that the scene is cut at the surface, as it is for a Water, and not for a world's liquids.
    `mirror_height` is that of the surface whose reflection was drawn, if one was.
    """

    def __init__(self, device: gx.Device, detail: gx.WaterDetail, sky: "gx.Sky | None", *, cut: bool) -> None:
        self._sky, self._cut = sky, cut
        self._device, self.detail, self._view, size = device, detail, device.view, device.size
        self._targets = _targets_for(size)
        viewport = device.viewport or (0, 0, *size)
        self._viewports = {
            detail: (
                0,
                0,
                *(math.ceil(min(pair) / downscale) for pair in zip(viewport[2:], size, strict=True)),
            )
            for detail, downscale in _DOWNSCALE.items()
        }
        self._screen = _viewport_in_texture(viewport, size)
        self.mirror_height: float | None = None

    def capture(self, role: Role, *, depth: bool) -> None:
        """Keep the colour or the depth of what has been drawn."""
        self._device.capture(self._targets.captured[role, depth])

    @contextmanager
    def drawing(self, detail: gx.WaterDetail, mirrored: gx.Camera) -> Iterator[None]:
        """Draws inside the block land in that detail's reflection, as the mirrored camera sees them."""
        device = self._device
        with device.preserved(), device.render_to(self._targets.reflections[detail]):
            device.view, device.viewport = mirrored.precise_view, self._viewports[detail]
            yield

    def draw_marched(self, layers: Sequence[gx.Layer], role: Role) -> None:
        """Ray-march the surfaces' reflections through one role's captures. Call it inside `drawing`."""
        material = self._targets.marches[role]
        with self._device.preserved(view=self._view, clip_plane=None, constants=self._constants({})):
            for layer in layers:
                self._device.submit(layer.draws.with_materials(lambda _: material))

    def surface(self, layer: LiquidLayer) -> gx.Layer:
        """A layer of old water as a reflecting surface."""
        water, above, liquids = layer.ripples, not layer.from_below, not self._cut
        views = {
            detail: _viewport_in_texture(self._viewports[detail], texture.size)
            for detail, texture in self._targets.reflections.items()
        }
        constants: dict[str, object] = {
            "reflection_view": views[MARCHED if liquids else self.detail],
            "mirror_view": views[MIRRORED],
            "deep_at": water.deep_at,
            "ripple_tiles": 1 / water.ripple_size,
            "ripple_slope": water.ripples * ripples.SLOPE_RANGE,
            "ripple_angle": 2 * math.pi * phase_at(water, self._device.time),
        }
        suns = [light for light in self._device.lights or () if light.direction and any(light.specular)]
        if suns and (not liquids or layer.draws[0].material.lit):  # a liquid in a room is not lit by the sun
            to_sun = np.array(self._sky.to_disc) if self._sky else -np.array(suns[0].direction)
            constants |= {"to_sun": to_sun / np.linalg.norm(to_sun), "sun_color": suns[0].specular}
        draws = layer.draws.with_materials(
            lambda old: self._targets.surface(old, self.detail, above, liquids)
        )
        return replace(layer, draws=draws, constants=self._constants(constants))

    def _constants(self, more: Mapping[str, Any]) -> dict[str, Any]:
        plane = (0.0, 0.0) if self.mirror_height is None or self._cut else (self.mirror_height, _MIRROR_REACH)
        return {"screen": self._screen, "mirror_plane": plane, **more}


def _viewport_in_texture(viewport: tuple[int, ...], size: tuple[int, ...]) -> tuple[float, ...]:
    """A viewport's centre and half its size, in the coordinates of a texture whose bottom row is first."""
    (x, y, width, height), (columns, rows) = viewport, size
    return (x + width / 2) / columns, 1 - (y + height / 2) / rows, width / 2 / columns, height / 2 / rows
