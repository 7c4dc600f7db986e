"""One fragment at a probed pixel."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from renderer.scene.draw_list import Draw
from renderer.scene.material import Material

Values = tuple[float, ...]
Test = Literal["cull", "discard", "alpha", "depth"]


class StageValues(NamedTuple):
    """What one stage read, and what it made of it. A stage that reads no texture has no coordinates."""

    texture: str  # its name
    coord: Values | None
    texel: Values | None
    result: Values | None  # the colour after this stage; None under a shader


class Shaded(NamedTuple):
    """What a Shader's function returned."""

    diffuse: Values
    emissive: Values
    alpha: float


@dataclass(frozen=True)
class Hit:
    """A fragment's way through the pipeline, as the real shaders report it. Colours run from 0 to 1.

    What the fragment did not reach, because its shader discarded it, is None.
    """

    draw: Draw
    number: int  # of the draw, among all that the frame makes into the picture
    primitive: int  # the triangle's number in the draw
    depth: float
    light: Values  # the sum of the lights; white where the material is unlit
    color: Values  # the vertex colour, times the material's and the light
    stages: tuple[StageValues, ...]
    shaded: Shaded | None  # None also with no shader
    fog_visibility: float | None
    fog_color: Values | None  # what the fragment fades to
    source: Values | None  # the finished fragment, before the alpha test and blending
    alpha_ref: int
    stored_depth: float  # what the depth test compared it with
    failed: Test | None
    blend_factors: tuple[str, ...] | None  # the arguments of glBlendFuncSeparate; None where blending is off
    before: tuple[int, ...]  # the framebuffer's R, G, B and A bytes
    after: tuple[int, ...]

    @property
    def material(self) -> Material:
        return self.draw.material

    @property
    def passed(self) -> bool:
        """Whether the fragment reached the framebuffer."""
        return self.failed is None
