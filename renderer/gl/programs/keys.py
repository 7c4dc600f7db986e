"""What decides a program's text, and nothing else, so that states which draw alike share a program.

A field that is a tuple of options has one entry for a plain draw. Merged draws list all that they use,
and pick among them by a row of the material table.
"""

from enum import Enum, auto
from typing import NamedTuple

from renderer.gx.combiner import STAGE_TEXELS, EGxTexGen, EGxTexOp, TexOpRow
from renderer.gx.enums import GL
from renderer.gx.vertex import EGxVertexAttrib, EGxVertexBufferFormat
from renderer.scene.material import Material


class Placement(Enum):
    """Where a draw's transform comes from."""

    UNIFORM = auto()
    INSTANCED = auto()
    MERGED = auto()


class Features(NamedTuple):
    """The device's part of a key."""

    lights: tuple[bool, ...] | None = None  # for each light, whether it is a point; None: unlit
    fog: bool = False
    fog_rate: bool = False
    clipped: bool = False


class StageKey(NamedTuple):
    color_ops: tuple[TexOpRow, ...]
    alpha_ops: tuple[TexOpRow, ...]
    targets: tuple[GL, ...] = ()  # none where no op reads the stage's texel
    coords: tuple[str, ...] = ()  # functions of texgen.glsl
    matrix: bool = False
    projective: bool = False
    window: bool = False
    white: bool = False  # an op reads the texel of a stage that has no texture


class MaterialKey(NamedTuple):
    """The material's part of a key."""

    stages: tuple[StageKey, ...]
    alpha_test: bool
    lit: bool
    fogged: bool
    specular: bool


class Output(NamedTuple):
    """Fixed state that a merged program takes over from GL. See merged.frag."""

    blends: tuple[tuple[int, ...], ...] = ()
    by_fetch: bool = False
    in_bytes: bool = False
    tests_depth: bool = False
    culls: bool = False


class ProgramKey(NamedTuple):
    attributes: tuple[EGxVertexAttrib, ...]
    stages: tuple[StageKey, ...]
    alpha_test: bool
    specular: bool
    features: Features
    placement: Placement
    output: Output


PASS_THROUGH = StageKey((EGxTexOp.PassThru.row,), (EGxTexOp.PassThru.row,))


def material_key(material: Material, alpha_ref: int) -> MaterialKey:
    ops = [[TexOpRow(op.op, op.scale, *op.args) for op in stage.ops] for stage in material.stages]
    sources = [{source for op in pair for source in op.args} for pair in ops]
    stages = []
    for number, (stage, (color, alpha)) in enumerate(zip(material.stages, ops, strict=True)):
        read = GL.TEXTURE in sources[number] or any(STAGE_TEXELS[number] in named for named in sources)
        key = StageKey((color,), (alpha,), white=read and stage.texture is None)
        if read and stage.texture is not None:
            coord_set = min(number, 1) if stage.coord_set is None else stage.coord_set
            key = key._replace(
                targets=(stage.texture.target.gl,),
                coords=(
                    f"TexCoord{coord_set}" if stage.texgen is EGxTexGen.Off else stage.texgen.client_name,
                ),
                matrix=stage.matrix is not None,
                projective=stage.matrix is not None and stage.matrix[3] != (0, 0, 0, 1),
                window=not stage.texture.levels,
            )
        stages.append(key)
    return MaterialKey(tuple(stages), alpha_ref > 0, material.lit, material.fogged, any(material.specular))


def program_key(
    look: MaterialKey,
    format: EGxVertexBufferFormat,
    features: Features,
    placement: Placement = Placement.UNIFORM,
    *,
    skinned: bool = False,
    output: Output = Output(),  # noqa: B008 (it is immutable)
) -> ProgramKey:
    if not look.lit:
        features = features._replace(lights=None)
    if not look.fogged:
        features = features._replace(fog=False, fog_rate=False)
    coords = {coord for stage in look.stages for coord in stage.coords}
    sources = {source for s in look.stages for op in s.color_ops + s.alpha_ops for source in op.args}
    by_normal = {texgen.client_name for texgen in (EGxTexGen.Reflection, EGxTexGen.Normal, EGxTexGen.Sphere)}
    read = {
        EGxVertexAttrib.BlendWeight: skinned,
        EGxVertexAttrib.BlendIndices: skinned,
        EGxVertexAttrib.Normal: features.lights is not None or bool(coords & by_normal),
        EGxVertexAttrib.Color1: look.specular or GL.SECONDARY_COLOR in sources,
        EGxVertexAttrib.TexCoord0: bool(coords & {"TexCoord0", "TexCoord1"}),
        EGxVertexAttrib.TexCoord1: "TexCoord1" in coords,
    }
    attributes = tuple(attribute for attribute in format.attributes if read.get(attribute, True))
    return ProgramKey(attributes, look.stages, look.alpha_test, look.specular, features, placement, output)
