"""GLSL that a material runs in place of the fixed-function stages."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from renderer import validate
from renderer.errors import GxError
from renderer.limits import MAX_SHADER_BUFFERS
from renderer.scene.buffer import Buffer
from renderer.scene.constants import NO_CONSTANTS, Constants


@dataclass(frozen=True)
class Shader:
    """`source` defines `Shaded name()`, which gives a fragment's diffuse, emissive and alpha.

    `vertex` may define the hooks `begin_vertex`, `bone_matrix` and `end_vertex`. Each of `constants` is a
    uniform of that name in both. Skinning, light, fog, the alpha test and blending stay in the pipeline.
    """

    source: str
    name: str = "shade"
    _: KW_ONLY
    vertex: str = ""
    constants: Constants = NO_CONSTANTS

    if TYPE_CHECKING:  # any mapping goes in, and Constants come out

        def __init__(
            self, source: str, name: str = ..., *, vertex: str = ..., constants: Mapping[str, Any] = ...
        ) -> None: ...

    def __post_init__(self) -> None:
        validate.instance("a shader's source", self.source, str)
        validate.instance("a shader's vertex source", self.vertex, str)
        validate.glsl_name(self.name)
        validate.set_fields(self, constants=Constants.of(self.constants))
        buffers = sum(isinstance(constant.value, Buffer) for constant in self.constants.stored.values())
        if buffers > MAX_SHADER_BUFFERS:
            raise GxError(f"the shader has {buffers} buffers; the limit is {MAX_SHADER_BUFFERS}")

    def __repr__(self) -> str:
        return f"<Shader {self.name}>"
