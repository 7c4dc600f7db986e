"""The numbers that the shaders read: a material's rows, and the frame's matrices, lights and fog."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from renderer.checks import IDENTITY, Matrix
from renderer.gl.programs.keys import Features
from renderer.gx.fog import NEUTRAL_FOG
from renderer.gx.texture import EGxTexTarget
from renderer.limits import MAX_LIGHTS, MAX_STAGES
from renderer.scene.fog import Fog
from renderer.scene.light import Light
from renderer.scene.material import Material

Rectangle = tuple[int, ...]  # x, y from the top left, width, height


class Row(IntEnum):
    """Where each vec4 of a material lies. Values in brackets are read by merged draws alone."""

    OUTPUT = 0  # alpha ref, [blend option, constant alpha, the facing that is culled]
    DEPTH = 1  # [passes when less, equal, greater; writes]
    FOG_COLOR = 2  # see fog.glsl
    CHOICES = 3  # for each stage: [colour op, alpha op, sampler, layer]
    CONSTANT = CHOICES + MAX_STAGES
    COLOR = CONSTANT + MAX_STAGES  # the fragment shader reads nothing from here on
    EMISSIVE = COLOR + 1  # and whether the material is lit
    SPECULAR = COLOR + 2  # and shininess
    WINDOW = COLOR + 3  # for each stage: scale of u and v, offset of v, [coordinate option]
    MATRIX = WINDOW + MAX_STAGES
    MATERIAL_ROWS = MATRIX + 4 * MAX_STAGES


_BLANK = np.zeros((Row.MATERIAL_ROWS, 4), np.float32)
_BLANK[Row.WINDOW : Row.MATRIX, :2] = 1
_BLANK[Row.MATRIX :] = np.tile(IDENTITY, (MAX_STAGES, 1))


def material_rows(material: Material, alpha_ref: int) -> NDArray[np.float32]:
    rows = _BLANK.copy()
    neutral = NEUTRAL_FOG.get(material.blend)
    rows[Row.OUTPUT] = alpha_ref, 0, material.constant_alpha, 0
    rows[Row.FOG_COLOR] = (neutral or 0) / 255, neutral is None, material.fogged, 0
    rows[Row.COLOR : Row.WINDOW] = (
        material.color,
        (*material.emissive, material.lit),
        (*material.specular, material.shininess),
    )
    for number, stage in enumerate(material.stages):
        rows[Row.CONSTANT + number] = stage.constant
        if stage.matrix is not None:
            rows[Row.MATRIX + 4 * number :][:4] = stage.matrix
        if stage.texture is not None and not stage.texture.levels:  # GL draws from the bottom row up
            in_texels = stage.texture.target is EGxTexTarget.Rectangle
            rows[Row.WINDOW + number, 1:3] = -1, stage.texture.height if in_texels else 1
    return rows


@dataclass(frozen=True, eq=False)
class Frame:
    """The device's settings, which every draw shares."""

    view: Matrix = field(default_factory=lambda: IDENTITY)
    projection: Matrix = field(default_factory=lambda: IDENTITY)
    lights: Sequence[Light] | None = None
    fog: Fog | None = None
    clip_plane: Sequence[float] | None = None
    viewport: Rectangle | None = None
    scissor: Rectangle | None = None
    wireframe: bool = False

    @cached_property
    def features(self) -> Features:
        return Features(
            lights=None if self.lights is None else tuple(light.direction is None for light in self.lights),
            fog=self.fog is not None,
            fog_rate=self.fog is not None and self.fog.rate != 1,
            clipped=self.clip_plane is not None,
        )

    @cached_property
    def uniforms(self) -> dict[str, bytes]:
        values: dict[str, object] = {"u_view": self.view, "u_projection": self.projection}
        if self.clip_plane is not None:
            values["u_clip_plane"] = self.clip_plane
        if self.fog is not None:
            values["u_fog"] = self.fog.end, 1 / (self.fog.end - self.fog.start), self.fog.rate
            values["u_fog_color"] = self.fog.color
        if self.lights is not None:
            rows = values["u_lights"] = np.zeros((MAX_LIGHTS, 5, 4))
            for light, row in zip(self.lights, rows, strict=False):
                row[:, :3] = (
                    self._place(light),
                    light.ambient,
                    light.diffuse,
                    light.specular,
                    light.attenuation,
                )
        return {name: np.asarray(value, np.float32).tobytes() for name, value in values.items()}

    def _place(self, light: Light) -> NDArray[np.floating]:
        """In eye space: a point light's position, or the unit vector towards a directional one."""
        if light.position is not None:
            return np.asarray(self.view[:3] @ np.array((*light.position, 1.0)))
        towards = -self.view[:3, :3] @ np.array(light.direction)
        return np.asarray(towards / (np.linalg.norm(towards) or 1.0))
