"""Everything about a draw but its vertices and its place."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from renderer import validate
from renderer.errors import GxError
from renderer.gx.blend import EGxBlend
from renderer.gx.combiner import (
    OP_ARGUMENTS,
    SOURCES,
    STAGE_TEXELS,
    EGxTexBlend,
    EGxTexGen,
    EGxTexOp,
    TexOpRow,
)
from renderer.gx.enums import GL
from renderer.gx.raster import EGxCull, EGxDepthFunc
from renderer.gx.texture import EGxTexFilter, EGxTexTarget, EGxTexWrapMode
from renderer.limits import MAX_SHADER_TEXTURES, MAX_STAGES
from renderer.scene.constants import NO_CONSTANTS, Constants
from renderer.scene.shader import Shader
from renderer.scene.texture import Texture
from renderer.validate import Converted, default

_ZERO = (0.0, 0.0, 0.0)
Choice = int | str  # a member of an enum, or its index or name


@dataclass(frozen=True)
class Stage:
    """One texture, and how it is combined with the previous colour. With no texture the texel is white."""

    texture: Texture | None
    blend: Converted[Choice, EGxTexBlend] = default(EGxTexBlend.Mod)
    _: KW_ONLY
    # None is LinearMipLinear if the texture stores mips, and else Linear.
    filter: Converted[Choice | None, EGxTexFilter | None] = default(None)
    # It takes one mode or one for each axis, and holds those of u, v and w.
    wrap: Converted[Choice | Sequence[Choice], tuple[EGxTexWrapMode, ...]] = default(EGxTexWrapMode.Clamp)
    # For these two, None is the op of `blend`.
    color_op: Converted[Choice | TexOpRow | None, EGxTexOp | TexOpRow | None] = default(None)
    alpha_op: Converted[Choice | TexOpRow | None, EGxTexOp | TexOpRow | None] = default(None)
    coord_set: int | None = None  # None: the stage's own number, or the last set that the format has
    texgen: Converted[Choice, EGxTexGen] = default(EGxTexGen.Off)
    matrix: validate.MatrixLike = None
    constant: Sequence[float] = (0.0, 0.0, 0.0, 0.0)  # what GL.CONSTANT reads

    def __post_init__(self) -> None:
        axes = self.wrap if isinstance(self.wrap, tuple | list) else (self.wrap,) * 3
        if len(axes) not in (2, 3):
            raise validate.wrong("wrap", "one mode, or one for each of two or three axes", self.wrap)
        validate.set_fields(
            self,
            blend=EGxTexBlend.of(self.blend),
            filter=None if self.filter is None else EGxTexFilter.of(self.filter),
            wrap=tuple(EGxTexWrapMode.of(_index(mode)) for mode in (*axes, 0)[:3]),
            color_op=_op(self.color_op),
            alpha_op=_op(self.alpha_op),
            coord_set=None if self.coord_set is None else validate.integer("coord_set", self.coord_set, 0, 3),
            texgen=EGxTexGen.of(self.texgen),
            constant=validate.rgba("constant", self.constant),
        )
        if self.matrix is not None:
            validate.set_fields(
                self, matrix=tuple(map(tuple, validate.matrix("matrix", self.matrix).tolist()))
            )
        if self.texture is not None:
            target = validate.instance("a stage's texture", self.texture, Texture).target
            if target is EGxTexTarget.Rectangle and (any(self.wrap) or self._sampling.uses_mips):
                raise GxError(
                    "a Rectangle texture has no mips and cannot wrap; use Clamp, and Nearest or Linear"
                )

    @property
    def _ops(self) -> tuple[TexOpRow, TexOpRow]:
        """The rows in force for colour and for alpha."""
        color = self.blend.row.color_op if self.color_op is None else self.color_op
        alpha = self.blend.row.alpha_op if self.alpha_op is None else self.alpha_op
        return tex_op_row(color), tex_op_row(alpha)

    @property
    def _sampling(self) -> EGxTexFilter:
        """The filter in force."""
        if self.filter is not None:
            return self.filter
        return (
            EGxTexFilter.LinearMipLinear if self.texture and self.texture._has_mips else EGxTexFilter.Linear
        )


@dataclass(frozen=True)
class Material:
    """How a draw is shaded and blended. With a `shader`, the stages bring its textures and coordinates."""

    blend: Converted[Choice, EGxBlend] = default(EGxBlend.Opaque)
    stages: Converted[Sequence[Stage], tuple[Stage, ...]] = default(())
    color: Sequence[float] = (1.0, 1.0, 1.0, 1.0)  # multiplies the vertex colour
    _: KW_ONLY
    alpha_ref: int | None = None  # 0..255; None: the blend mode's
    constant_alpha: float = 1.0
    depth_test: bool = True
    depth_write: bool = True
    depth_func: Converted[Choice, EGxDepthFunc] = default(EGxDepthFunc.LessEqual)
    cull: Converted[Choice, EGxCull] = default(EGxCull.CounterClockwise)  # True and False also serve
    color_mask: Sequence[bool] = (True, True, True, True)
    polygon_offset: Sequence[float] = (0.0, 0.0)  # factor and units
    lit: bool = True
    fogged: bool = True
    emissive: Sequence[float] = _ZERO
    specular: Sequence[float] = _ZERO  # scales the lights' highlights and the vertex's Color1
    shininess: float = 0.0
    shader: Shader | None = None
    constants: Converted[Mapping[str, Any], Constants] = default(NO_CONSTANTS)  # they outrank the shader's
    name: str = field(default="", compare=False)  # a label for the viewer and for probes

    def __post_init__(self) -> None:
        most_stages = MAX_STAGES if self.shader is None else MAX_SHADER_TEXTURES
        validate.set_fields(
            self,
            blend=EGxBlend.of(self.blend),
            stages=validate.instances("stages", self.stages, Stage, most_stages),
            color=validate.rgba("color", self.color),
            alpha_ref=None
            if self.alpha_ref is None
            else validate.integer("alpha_ref", self.alpha_ref, 0, 255),
            constant_alpha=validate.number("constant_alpha", self.constant_alpha, 0, 1),
            depth_test=bool(self.depth_test),
            depth_write=bool(self.depth_write),
            depth_func=EGxDepthFunc.of(self.depth_func),
            cull=EGxCull.of(_index(self.cull)),
            color_mask=tuple(map(bool, validate.numbers("color_mask", self.color_mask, 4))),
            polygon_offset=validate.numbers("polygon_offset", self.polygon_offset, 2),
            lit=bool(self.lit),
            fogged=bool(self.fogged),
            emissive=validate.rgba("emissive", self.emissive)[:3],
            specular=validate.rgba("specular", self.specular)[:3],
            shininess=validate.number("shininess", self.shininess, 0, 128),
            constants=Constants.of(self.constants),
            name=str(self.name),
        )
        if self.shader is not None:
            declared = validate.instance("a material's shader", self.shader, Shader).constants
            for name, constant in self.constants.stored.items():
                if name not in declared.stored:
                    raise GxError(
                        f"the shader has no constant {name!r}; it has {', '.join(declared) or 'none'}"
                    )
                constant.require_type(name, declared.stored[name].glsl_type)
        elif self.constants:
            raise GxError("a material's constants are for its shader, and this one has none")
        for stage in self.stages:
            if stage.color_op is not None or stage.alpha_op is not None:
                for source in STAGE_TEXELS[len(self.stages) :]:
                    if any(source in op.args for op in stage._ops):
                        raise GxError(f"an op reads {source.name}, but there are {len(self.stages)} stages")

    def __getstate__(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def _hash(self) -> int:
        """It is cached because every draw needs it. It depends on addresses, so it is not pickled."""
        return hash(_field_values(self))

    def __hash__(self) -> int:
        return self._hash


_field_values = attrgetter(*(each.name for each in fields(Material) if each.compare))


def tex_op_row(op: EGxTexOp | TexOpRow | int | str) -> TexOpRow:
    """The table's row for a member, index or name; a row of the user's own, checked."""
    if not isinstance(op, TexOpRow):
        return EGxTexOp.of(op).row
    for values, choices in ((op[:1], tuple(OP_ARGUMENTS)), (op[2:], SOURCES)):
        for value in values:
            if value not in choices:
                raise validate.wrong("this part of a TexOpRow", f"one of {[c.name for c in choices]}", value)
    return TexOpRow(GL(op.op), validate.number("scale", op.scale, 0, 255), *map(GL, op[2:]))


def _index(value: int) -> int:
    """True and False serve for an enum whose 0 is off and whose 1 is the usual choice."""
    return int(value) if isinstance(value, bool | np.bool_) else value


def _op(op: EGxTexOp | TexOpRow | None) -> EGxTexOp | TexOpRow | None:
    if op is None:
        return None
    return tex_op_row(op) if isinstance(op, TexOpRow) else EGxTexOp.of(op)
