"""The programs of water details 1 and 2, and the pictures that they read."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from renderer.gl.device import Device
from renderer.gl.programs import glsl
from renderer.gl.programs.program import Program
from renderer.gl.programs.uniforms import Frame, Rectangle
from renderer.gl.resources.store import Resources
from renderer.gl.translate import raster_state
from renderer.gx.blend import EGxBlend
from renderer.gx.raster import EGxCull, EGxPrim
from renderer.gx.texture import EGxTexFilter, EGxTexFormat, EGxTexWrapMode
from renderer.scene.material import Material
from renderer.scene.mesh import Mesh
from renderer.scene.texture import Texture
from renderer.scene.water import Water

# The offset pushes the surface back, so that what floats exactly on it is in front.
SURFACE = Material(EGxBlend.Alpha, cull=EGxCull.Off, lit=False, polygon_offset=(1, 1))
_MARCHED = Material(EGxBlend.Alpha, cull=EGxCull.Off, depth_test=False)
_SQUARE = Mesh.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], primitive=EGxPrim.TriangleStrip)


class Input(NamedTuple):
    texture: Texture
    filter: EGxTexFilter = EGxTexFilter.Nearest
    wrap: EGxTexWrapMode = EGxTexWrapMode.Clamp


class _Kept:
    """What a device keeps from frame to frame."""

    def __init__(self, resources: Resources) -> None:
        self._context, self._state = resources.context, resources.state
        self._programs: dict[tuple[object, ...], Program] = {}
        self._textures: dict[tuple[str, EGxTexFormat], Texture] = {}

    def texture(self, role: str, format: EGxTexFormat, size: tuple[int, int]) -> Texture:
        texture = self._textures.get((role, format))
        if texture is None or texture.size != size:
            texture = self._textures[role, format] = Texture(format, size)
        return texture

    def program(self, file: str, defines: Mapping[str, int], inputs: Mapping[str, Input]) -> Program:
        key = file, *defines.values()
        if key not in self._programs:
            vertex, fragment = (glsl.header(defines) + glsl.text(name) for name in ("water/water.vert", file))
            units = {name: unit for unit, name in enumerate(inputs)}
            self._programs[key] = Program(self._context, vertex, fragment, units)
            self._state.counters.programs_compiled += 1
        return self._programs[key]

    def release(self) -> None:
        while self._programs:
            self._programs.popitem()[1].release()


class Liquid:
    """One frame's water, as seen by the camera that the device has now.

    `side` is 1 above it and -1 below. The reflection has one pixel for every `shrink` along each side.
    """

    def __init__(self, device: Device, water: Water, side: int, shrink: int) -> None:
        self._device, self._water, self._side, self._size = device, water, side, device.size
        viewport = device.viewport or (0, 0, *self._size)
        with device._bound() as resources:
            self._kept = resources.extra(_Kept)
        # Sized by the framebuffer, so that viewports of any size can share it.
        width, height = (math.ceil(pixels / shrink) for pixels in self._size)
        self.reflection = self._kept.texture(f"mirror {shrink}", EGxTexFormat.Abgr8888, (width, height))
        used = (math.ceil(min(pair) / shrink) for pair in zip(viewport[2:], self._size, strict=True))
        self.reflection_viewport: Rectangle = (0, 0, *used)
        eye_to_world = np.linalg.inv(device.view)
        (zz, zw), (wz, ww) = device.projection[2:, 2:]
        self._shared: dict[str, object] = {
            "u_bounds": water.bounds,
            "u_plane": (water.height, side),
            "u_eye": eye_to_world[:, 3] if wz else eye_to_world[:, 2],
            "u_world_to_clip": device.projection @ device.view,
            "u_unproject": (zz, zw, wz, ww),
            "u_screen": _window(viewport, self._size),
        }

    def capture(self, role: Literal["bed", "frame"], *, depth: bool) -> None:
        self._device.capture(self._captured(role, depth=depth))

    def draw_marched(self) -> None:
        """For the mirrored camera: what each reflected ray meets in the captured frame."""
        inputs = {
            "u_depth": Input(self._captured("frame", depth=True)),
            "u_color": Input(self._captured("frame", depth=False)),
        }
        self._draw("water/march.frag", _MARCHED, inputs, {}, {})

    def draw_surface(self, slopes: Texture, slope_range: float, phase: float) -> None:
        water, fog = self._water, self._device.fog
        inputs = {
            "u_depth": Input(self._captured("bed", depth=True)),
            "u_color": Input(self._captured("bed", depth=False), EGxTexFilter.Linear),
            "u_reflection": Input(self.reflection, EGxTexFilter.Linear),
            "u_slopes": Input(slopes, EGxTexFilter.LinearMipLinear, EGxTexWrapMode.Wrap),
        }
        suns = [light for light in self._device.lights or () if light.direction and any(light.specular)]
        values: dict[str, object] = {
            "u_mirror": _window(self.reflection_viewport, self.reflection.size),
            "u_ramp": (water.shallow, water.deep),
            "u_deep_at": water.deep_at,
            "u_ripples": (1 / water.ripple_size, water.ripples * slope_range, 2 * math.pi * phase),
        }
        if suns:
            direction = np.array(suns[0].direction)
            values["u_sun"] = -direction / np.linalg.norm(direction), suns[0].specular
        defines = {
            "ABOVE": self._side > 0,
            "SUN": bool(suns),
            "FOG": fog is not None,
            "FOG_RATE": fog is not None and fog.rate != 1,
        }
        self._draw("water/surface.frag", SURFACE, inputs, defines, values)

    def _captured(self, role: str, *, depth: bool) -> Texture:
        return self._kept.texture(role, EGxTexFormat.D24X8 if depth else EGxTexFormat.Abgr8888, self._size)

    def _draw(
        self,
        file: str,
        material: Material,
        inputs: Mapping[str, Input],
        defines: Mapping[str, int],
        values: Mapping[str, object],
    ) -> None:
        device = self._device
        with device._bound() as resources:
            state, program = resources.state, self._kept.program(file, defines, inputs)
            for unit, (texture, filter, wrap) in enumerate(inputs.values()):
                copy = resources.texture(texture, filter.uses_mips)
                state.bind(unit, copy, resources.samplers.get(filter, (wrap,) * 3))
            state.set_raster(raster_state(material, device.client))
            program.set_frame(Frame(device.view, device.projection, fog=device.fog))
            for name, value in {**self._shared, **values}.items():
                program.write(name, np.asarray(value, np.float32).tobytes())
            resources.mesh(_SQUARE).buffers().array(program).render(_SQUARE.primitive.row.gl_mode)
            state.counters.draws += 1
            state.counters.gl_draws += 1


def _window(viewport: Rectangle, size: tuple[int, ...]) -> tuple[float, ...]:
    """A viewport's centre and half its size, in the coordinates of a texture whose bottom row is first."""
    (x, y, width, height), (columns, rows) = viewport, size
    return (x + width / 2) / columns, 1 - (y + height / 2) / rows, width / 2 / columns, height / 2 / rows
