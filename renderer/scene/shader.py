"""GLSL that a material runs in place of the fixed-function stages."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from renderer import validate
from renderer.errors import GxError
from renderer.limits import MAX_SHADER_BUFFERS
from renderer.scene.buffer import Buffer
from renderer.scene.constants import NO_CONSTANTS, Constants
from renderer.validate import Converted, default


@dataclass(frozen=True)
class Shader:
    """GLSL that a material runs in place of its stages' ops.

    `source` defines `Shaded name()`, which gives a fragment's diffuse, emissive and alpha.

    `vertex` may define the hooks `begin_vertex`, `bone_matrix` and `end_vertex`. Each of `constants` is a
    variable of that name in both, and each of `defines` a #define. Skinning, light, fog, the alpha test and
    blending stay in the pipeline.

    `switches` names the constants that choose between branches. A software rasteriser runs both sides of a
    branch, so there each of their values gets a program of its own.
    """

    source: str
    name: str = "shade"
    _: KW_ONLY
    vertex: str = ""
    constants: Converted[Mapping[str, Any], Constants] = default(NO_CONSTANTS)
    defines: Converted[Mapping[str, float | str], tuple[tuple[str, str], ...]] = default(())
    switches: Converted[Iterable[str], tuple[str, ...]] = default(())

    def __post_init__(self) -> None:
        validate.instance("a shader's source", self.source, str)
        validate.instance("a shader's vertex source", self.vertex, str)
        validate.glsl_name(self.name)
        validate.set_fields(
            self,
            constants=Constants.of(self.constants),
            defines=_defines(self.defines),
            switches=validate.instances("a shader's switches", self.switches, str, len(self.constants)),
        )
        for name in self.switches:
            if name not in self.constants or self.constants.stored[name].glsl_type != "float":
                raise GxError(f"the switch {name!r} must be one of the shader's constants, and one number")
        buffers = sum(isinstance(constant.value, Buffer) for constant in self.constants.stored.values())
        if buffers > MAX_SHADER_BUFFERS:
            raise GxError(f"the shader has {buffers} buffers; the limit is {MAX_SHADER_BUFFERS}")

    def __repr__(self) -> str:
        return f"<Shader {self.name}>"


def _defines(given: Any) -> tuple[tuple[str, str], ...]:
    """As pairs of a name and its text, which `dataclasses.replace` hands back."""
    try:
        pairs = dict(given).items()
    except (TypeError, ValueError):
        raise validate.wrong("a shader's defines", "a dict of names and values", given) from None
    texts = {validate.glsl_name(name): str(int(v) if isinstance(v, int) else v) for name, v in pairs}
    if any(len(text.splitlines()) > 1 for text in texts.values()):
        raise GxError("the value of a shader's define must be one line")
    return tuple(sorted(texts.items()))
