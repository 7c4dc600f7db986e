"""What decides a program's source, and nothing else, so that states which draw alike share a program.

A field that is a tuple of options has one entry for a plain draw. Merged draws list all that they use,
and pick among them by a row of the material table.
"""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from renderer.gl.programs import glsl
from renderer.gx.blend import EGxBlend
from renderer.gx.combiner import STAGE_TEXELS, TEX_OPS, EGxTexGen, EGxTexOp, TexOpRow
from renderer.gx.enums import GL
from renderer.gx.vertex import EGxVertexAttrib, EGxVertexBufferFormat
from renderer.scene.material import Material, Stage
from renderer.scene.shader import Shader


class Drawing(Enum):
    """How a GL draw is made, which decides where a vertex finds its transform."""

    SINGLE = auto()
    INSTANCED = auto()
    MERGED = auto()
    POOLED = auto()  # from the pools, with a call for each command
    INDIRECT = auto()  # from the pools, in a multi-draw
    INDIRECT_BY_BASE_INSTANCE = auto()  # likewise, on a driver that `reads_base_instance`


class Probing(Enum):
    """What a probe or a pick is drawing for."""

    COVERAGE = auto()  # which primitives cover the pixel, with no test, culling or blending
    VALUES = auto()  # one of a fragment's values, likewise
    EFFECT = auto()  # what one fragment does to the framebuffer
    SURFACES = auto()  # each pixel's draw, depth and normal, with no blending


class FrameKey(NamedTuple):
    """The device's part of a key."""

    lights: tuple[bool, ...] | None = None  # for each light, whether it is a point; None: unlit
    fog: bool = False
    fog_rate: bool = False
    clipped: bool = False
    probed: bool = False
    coverage_only: bool = False
    surfaces: bool = False
    masks_samples: bool = False  # whether the alpha test clears the sample mask, in place of a discard


class MeshKey(NamedTuple):
    """The mesh's part of a key."""

    format: EGxVertexBufferFormat
    skinned: bool = False
    extra_coords: bool = False


class StageKey(NamedTuple):
    color_ops: tuple[TexOpRow, ...] = ()  # none under a shader
    alpha_ops: tuple[TexOpRow, ...] = ()
    targets: tuple[GL, ...] = ()  # none where nothing reads a texture through the stage
    coords: tuple[str, ...] = ()  # functions of texgen.glsl
    matrix: bool = False
    projective: bool = False
    window: bool = False
    in_slot: bool = False  # its texture is a layer of one of a multi-draw's arrays, and `targets` is empty
    white: bool = False  # an op reads the texel of a stage that has no texture


class ShaderKey(NamedTuple):
    source: str
    name: str
    vertex: str
    defines: tuple[tuple[str, str], ...]
    constants: tuple[tuple[str, str], ...]  # each one's name and GLSL type
    # A constant is a uniform, unless it is in one of these.
    in_table: tuple[str, ...] = ()  # these follow the material's rows in the pool
    compiled_in: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, shader: Shader) -> "ShaderKey":
        types = tuple((name, constant.glsl_type) for name, constant in shader.constants.stored.items())
        # A name that is only a define for another function is a label, and makes no program of its own.
        defines = dict(shader.defines)
        name = defines.pop(shader.name, shader.name)
        return cls(shader.source, name, shader.vertex, tuple(defines.items()), types)

    @property
    def uniforms(self) -> dict[str, str]:
        """The constants that are uniforms, with their types."""
        others = {*self.in_table, *dict(self.compiled_in)}
        return {name: glsl_type for name, glsl_type in self.constants if name not in others}

    @property
    def define_words(self) -> frozenset[str]:
        return _words("", "", self.defines)

    def vertex_names(self, word: str) -> bool:
        return word in glsl.words(self.vertex)

    def names(self, word: str) -> bool:
        """Whether either source or any define's value has the word, or could paste it together."""
        words = _words(self.source, self.vertex, self.defines)
        return word in words or "##" in words


@lru_cache(maxsize=256)
def _words(source: str, vertex: str, defines: tuple[tuple[str, str], ...]) -> frozenset[str]:
    return glsl.words(source) | glsl.words(vertex) | glsl.words(" ".join(text for _, text in defines))


class MaterialKey(NamedTuple):
    """The material's part of a key."""

    stages: tuple[StageKey, ...]
    alpha_test: bool
    lit: bool
    fogged: bool
    specular: bool
    shader: ShaderKey | None = None

    def skins_itself(self, format: EGxVertexBufferFormat) -> bool:
        """Whether its shader supplies the bones for a mesh of that format."""
        has_hook = self.shader is not None and self.shader.vertex_names("bone_matrix")
        return has_hook and EGxVertexAttrib.BlendIndices in format.attributes


class OutputKey(NamedTuple):
    """Fixed state that a merged program takes over from GL. See output.frag."""

    blends: tuple[tuple[int, ...], ...] = ()
    by_fetch: bool = False
    in_bytes: bool = False
    tests_depth: bool = False
    culls: bool = False


class ProgramKey(NamedTuple):
    attributes: tuple[EGxVertexAttrib, ...]
    skinned: bool
    extra_coords: bool
    stages: tuple[StageKey, ...]
    shader: ShaderKey | None
    alpha_test: bool
    specular: bool
    frame: FrameKey
    drawing: Drawing
    output: OutputKey


PASS_THROUGH = StageKey((EGxTexOp.PassThru.row,), (EGxTexOp.PassThru.row,))
# A program that chooses among ops holds all of the table's, so that many materials and lists share it.
EVERY_OP = tuple(sorted(TexOpRow(op.op, op.scale, *op.args) for op in TEX_OPS.values()))
_BY_NORMAL = {texgen.client_name for texgen in (EGxTexGen.Reflection, EGxTexGen.Normal, EGxTexGen.Sphere)}


def material_key(material: Material, alpha_ref: int) -> MaterialKey:
    tested, specular = alpha_ref > 0, any(material.specular)
    if material.shader is not None:
        # Its GLSL may read the lights and the fog, whatever the material says of them.
        shader = material.shader
        sampled = tuple(
            _sampled(n, stage, _reads_stage(shader, n)) for n, stage in enumerate(material.stages)
        )
        # A test that passes everything costs a blended draw little, and lets more of them share a program.
        tested = tested or material.blend is not EGxBlend.Opaque
        return MaterialKey(sampled, tested, True, True, specular, ShaderKey.of(shader))
    ops = [[TexOpRow(op.op, op.scale, *op.args) for op in stage._ops] for stage in material.stages]
    sources = [{source for op in pair for source in op.args} for pair in ops]
    stages = []
    for number, (stage, (color, alpha)) in enumerate(zip(material.stages, ops, strict=True)):
        read = GL.TEXTURE in sources[number] or any(STAGE_TEXELS[number] in named for named in sources)
        key = _sampled(number, stage) if read and stage.texture is not None else StageKey(white=read)
        stages.append(key._replace(color_ops=(color,), alpha_ops=(alpha,)))
    return MaterialKey(tuple(stages), tested, material.lit, material.fogged, specular)


def _reads_stage(shader: Shader, number: int) -> bool:
    """Whether it names a stage's texel or coordinates, which take four of a driver's 64 varyings."""
    return not glsl.words(shader.source).isdisjoint(
        {f"texel{number}", f"coord{number}", f"sample{number}", "##"}
    )


def _sampled(number: int, stage: Stage, with_coords: bool = True) -> StageKey:
    targets = () if stage.texture is None else (stage.texture.target.gl,)
    if not with_coords:
        return StageKey(targets=targets)
    coord_set = min(number, 1) if stage.coord_set is None else stage.coord_set
    return StageKey(
        targets=targets,
        coords=(f"TexCoord{coord_set}" if stage.texgen is EGxTexGen.Off else stage.texgen.client_name,),
        matrix=stage.matrix is not None,
        projective=stage.matrix is not None and stage.matrix[3] != (0, 0, 0, 1),
        window=stage.texture is not None and not stage.texture.levels,
    )


def program_key(
    material: MaterialKey,
    mesh: MeshKey,
    frame: FrameKey,
    drawing: Drawing = Drawing.SINGLE,
    output: OutputKey = OutputKey(),  # noqa: B008 (it is immutable)
) -> ProgramKey:
    if not material.lit:
        frame = frame._replace(lights=None)
    if not material.alpha_test:
        frame = frame._replace(masks_samples=False)
    if not material.fogged:
        frame = frame._replace(fog=False, fog_rate=False)
    read = dict.fromkeys((EGxVertexAttrib.BlendWeight, EGxVertexAttrib.BlendIndices), mesh.skinned)
    if material.shader is None:
        coords = {coord for stage in material.stages for coord in stage.coords}
        sources = {source for s in material.stages for op in s.color_ops + s.alpha_ops for source in op.args}
        sets = {coord for coord in coords if coord.startswith("TexCoord")}
        read |= {
            EGxVertexAttrib.Normal: frame.lights is not None or frame.surfaces or bool(coords & _BY_NORMAL),
            EGxVertexAttrib.Color1: material.specular or GL.SECONDARY_COLOR in sources,
            EGxVertexAttrib.TexCoord0: bool(sets),
            EGxVertexAttrib.TexCoord1: bool(sets - {"TexCoord0"}),
        }
    attributes = tuple(attribute for attribute in mesh.format.attributes if read.get(attribute, True))
    shading = material.stages, material.shader, material.alpha_test, material.specular
    return ProgramKey(attributes, mesh.skinned, mesh.extra_coords, *shading, frame, drawing, output)
