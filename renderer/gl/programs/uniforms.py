"""The numbers that the shaders read: a material's rows, and the frame's matrices, lights and fog."""

import math
import struct
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.gl.programs.keys import FrameKey, Probing
from renderer.gx.client import Client
from renderer.gx.fog import NEUTRAL_FOG
from renderer.gx.texture import EGxTexTarget
from renderer.limits import MAX_LIGHTS, MAX_SHADER_TEXTURES, MAX_STAGES
from renderer.scene.constants import NO_CONSTANTS, Constants
from renderer.scene.fog import Fog
from renderer.scene.light import Light
from renderer.scene.material import Material
from renderer.validate import IDENTITY, Matrix

Rectangle = tuple[int, ...]  # x, y from the top left, width, height


class Row(IntEnum):
    """Where each vec4 of a material lies. material.glsl names the numbers in them."""

    OUTPUT = 0
    DEPTH = 1
    FOG = 2
    OPTIONS = 3  # one for each stage, as are the constants
    CONSTANTS = OPTIONS + MAX_STAGES
    COLOR = CONSTANTS + MAX_STAGES  # the fragment shader reads nothing from here on
    EMISSIVE = COLOR + 1
    SPECULAR = COLOR + 2
    STAGES = COLOR + 3


ROWS_A_STAGE = 5  # where its picture lies in the GL texture, and then its matrix


class Report(IntEnum):
    """The values that gx.frag can report to a probe."""

    FRAGMENT = 0
    LIGHT = 1
    COLOR = 2
    DIFFUSE = 3
    EMISSIVE = 4
    FOG = 5
    SOURCE = 6
    KEPT = 7
    STAGES = 8


STAGE_REPORTS = 3  # its coordinates, its texel and its result


def stage_row(stage: int) -> int:
    return Row.STAGES + ROWS_A_STAGE * stage


def row_count(stages: int) -> int:
    return stage_row(max(stages, MAX_STAGES))


_PLAIN_STAGE = np.vstack([(1, 1, 0, 0), IDENTITY])
_BLANK = np.vstack([np.zeros((Row.STAGES, 4)), *[_PLAIN_STAGE] * MAX_SHADER_TEXTURES], dtype=np.float32)


def material_rows(material: Material, alpha_ref: int) -> NDArray[np.float32]:
    rows = _BLANK[: row_count(len(material.stages))].copy()
    neutral = NEUTRAL_FOG.get(material.blend)
    rows[Row.OUTPUT] = alpha_ref, material.blend, material.constant_alpha, 0
    rows[Row.FOG] = (neutral or 0) / 255, neutral is None, material.fogged, 0
    rows[Row.COLOR : Row.STAGES] = (
        material.color,
        (*material.emissive, material.lit),
        (*material.specular, material.shininess),
    )
    for number, stage in enumerate(material.stages):
        if material.shader is None:
            rows[Row.CONSTANTS + number] = stage.constant
        if stage.matrix is not None:
            rows[stage_row(number) + 1 :][:4] = stage.matrix
        if stage.texture is not None and not stage.texture.levels:  # GL draws from the bottom row up
            in_texels = stage.texture.target is EGxTexTarget.Rectangle
            rows[stage_row(number), 1:3] = -1, stage.texture.height if in_texels else 1
    return rows


class FrameSettings(NamedTuple):
    """The device's settings, which every draw shares."""

    client: Client = Client.LEGION
    view: Matrix = IDENTITY
    projection: Matrix = IDENTITY
    lights: tuple[Light, ...] | None = None
    fog: Fog | None = None
    clip_plane: Sequence[float] | None = None
    viewport: Rectangle | None = None
    scissor: Rectangle | None = None
    wireframe: bool = False
    time: float = 0.0
    constants: Constants = NO_CONSTANTS
    probing: Probing | None = None
    probed: tuple[int, int, int] = (-1, 0, 0)  # as probe.frag or surface.frag takes it

    @property
    def key(self) -> FrameKey:
        lights = None if self.lights is None else tuple([light.direction is None for light in self.lights])
        fog = self.fog
        surfaces = self.probing is Probing.SURFACES
        probed = self.probing is not None and not surfaces, self.probing is Probing.COVERAGE, surfaces
        fogs = fog is not None, fog is not None and fog.rate != 1
        return FrameKey(lights, *fogs, self.clip_plane is not None, *probed)

    def uniforms(self, size: tuple[int, int]) -> dict[str, bytes]:
        """The values of frame.glsl, on a framebuffer of that size."""
        fog = self.fog or _NO_FOG
        return {
            **_in_view(self.view.astype(np.float64).tobytes(), self.lights or ()),
            "projection": self.projection.tobytes("F"),
            "viewport": _four(*from_bottom(self.viewport or (0, 0, *size), size)),
            "time": _one(self.time),
            "u_time_digits": _four(*_time_digits(self.time)),
            "alpha_key": _one(self.client.row.alpha_key_ref / 255),
            "u_clip_plane": _four(*self.clip_plane or (0, 0, 0, 0)),
            "u_probe": struct.pack("3i", *self.probed),
            "fog_color": _three(*fog.color),
            "u_fog_end": _one(fog.end),
            "u_fog_slope": _one(1 / (fog.end - fog.start)),
            "u_fog_rate": _one(fog.rate),
        }


def _time_digits(time: float) -> tuple[float, ...]:
    """The time in base 256, lowest digit first, for `cycle_phase`. All are 0 where `time` itself will do."""
    if abs(time) < 256:
        return 0, 0, 0, 0
    return time % 256, time // 256 % 256, time // 256**2 % 256, time // 256**3 % 256


def from_bottom(rectangle: Rectangle, size: tuple[int, int]) -> Rectangle:
    """As GL counts it."""
    x, y, width, height = rectangle
    return x, size[1] - y - height, width, height


_ANCHOR_SPACING = 64.0
_NO_FOG = Fog(0, 1, (0, 0, 0))
_one, _three, _four = (struct.Struct(f"{count}f").pack for count in (1, 3, 4))


@lru_cache(maxsize=64)
def _in_view(view: bytes, lights: tuple[Light, ...]) -> dict[str, bytes]:
    """All that follows from the view, which is given in float64."""
    to_eye, rows = np.frombuffer(view).reshape(4, 4), []
    for light in lights:
        if light.position is not None:
            place = (to_eye[:3] @ (*light.position, 1)).tolist()
        else:
            shining = (to_eye[:3, :3] @ np.array(light.direction)).tolist()
            place = [-each / (math.hypot(*shining) or 1.0) for each in shining]
        values = place, light.ambient, light.diffuse, light.specular, light.attenuation
        rows += [_four(*value, 0) for value in values]
    try:
        position = np.linalg.inv(to_eye)[:3, 3].tolist()
    except np.linalg.LinAlgError:  # a flattened view has no position
        position = [0.0] * 3
    anchor = [
        round(each / _ANCHOR_SPACING) * _ANCHOR_SPACING if abs(each) < 1e9 else 0.0 for each in position
    ]
    return {
        "view": to_eye.astype(np.float32).tobytes("F"),
        "camera_position": _three(*position),
        "u_anchor": _three(*anchor),
        "u_anchor_eye": _four(*(to_eye @ (*anchor, 1)).tolist()),
        "u_lights": b"".join(rows).ljust(MAX_LIGHTS * 5 * 16, b"\0"),
    }
