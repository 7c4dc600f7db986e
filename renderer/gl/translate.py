"""From the client's tables to OpenGL's terms. Needs no context, so any renderer can use it."""

from collections.abc import Iterable
from typing import NamedTuple

from renderer import validate
from renderer.errors import GxError
from renderer.gl.programs import glsl
from renderer.gx.blend import ALPHA_REFS, EGxBlend
from renderer.gx.client import Client
from renderer.gx.combiner import OP_FORMULAS, SOURCES, STAGE_TEXELS, TEX_OPS, EGxTexBlend, EGxTexOp, TexOpRow
from renderer.gx.enums import GL
from renderer.gx.raster import DEPTH_FUNCS, FRONT_FACES
from renderer.gx.vertex import EGxVertexAttrib, EGxVertexBufferFormat
from renderer.scene.material import Material, tex_op_row

# EGxBlend -> glBlendFuncSeparate


class BlendState(NamedTuple):
    """What an EGxBlend means in OpenGL."""

    enabled: bool  # glEnable(GL_BLEND)
    factors: tuple[GL, GL, GL, GL]  # glBlendFuncSeparate(*factors)
    color: tuple[float, float, float, float] | None  # glBlendColor(*color), where a factor reads it
    alpha_ref: int  # a fragment survives when alpha >= alpha_ref / 255; 0 is no test


def blend_state(
    blend: EGxBlend | int | str, client: Client | int | str = Client.LEGION, *, constant_alpha: float = 1.0
) -> BlendState:
    """The GL calls and the alpha reference that a blend mode comes to in that client."""
    blend, client = EGxBlend.of(blend), Client.of(client)
    if blend not in client.blends:
        having = " or ".join(other.name for other in Client if blend in other.blends)
        raise GxError(f"the {client.name} client has no {blend.client_name}; it needs {having}")
    row, constant_alpha = blend.row, validate.number("constant_alpha", constant_alpha, 0, 1)
    color = (row.src_color, row.dst_color)
    alpha = (row.src_alpha, row.dst_alpha) if client.row.separate_alpha else color
    constant = (constant_alpha,) * 4 if GL.CONSTANT_ALPHA in color else None
    alpha_ref = client.row.alpha_key_ref if blend is EGxBlend.AlphaKey else ALPHA_REFS.get(blend, 0)
    return BlendState(row.enabled, (*color, *alpha), constant, alpha_ref)


# Material -> the state that is no shader's business


class RasterState(NamedTuple):
    """A material's blending, depth test, culling and masks in OpenGL."""

    blend_factors: tuple[int, int, int, int] | None  # None: blending is off
    blend_color: tuple[float, ...] | None
    depth_func: GL  # ALWAYS with no writes is a depth test that is off
    depth_write: bool
    front_face: GL | None  # None: culling is off
    color_mask: tuple[bool, ...]
    polygon_offset: tuple[float, ...]

    @property
    def ignores_clear_fragments(self) -> bool:
        """Whether a fragment of alpha 0 leaves colour and depth as they are."""
        if self.depth_write or self.blend_factors is None:
            return False
        src_color, dst_color, _, dst_alpha = self.blend_factors
        return src_color == GL.SRC_ALPHA and {dst_color, dst_alpha} <= {GL.ONE, GL.ONE_MINUS_SRC_ALPHA}


def raster_state(material: Material, client: Client | int | str = Client.LEGION) -> RasterState:
    """A material's blending, depth, culling, colour mask and polygon offset, in GL's terms."""
    validate.instance("material", material, Material)
    blend = blend_state(material.blend, client, constant_alpha=material.constant_alpha)
    return RasterState(
        blend.factors if blend.enabled else None,
        blend.color,
        DEPTH_FUNCS[material.depth_func] if material.depth_test else GL.ALWAYS,
        material.depth_write and material.depth_test,  # in GL and Direct3D alike, no test means no write
        FRONT_FACES[material.cull],
        tuple(material.color_mask),
        tuple(material.polygon_offset),
    )


def alpha_ref_in_force(material: Material, client: Client) -> int:
    """The reference that the material's fragments are tested against; 0 is no test."""
    ref = blend_state(material.blend, client).alpha_ref if material.alpha_ref is None else material.alpha_ref
    # A test that could change nothing is left out, because a shader that discards is slower.
    return 0 if ref == 1 and raster_state(material, client).ignores_clear_fragments else ref


# EGxTexOp -> GLSL

SOURCE_NAMES = {
    GL.PREVIOUS: "previous",
    GL.TEXTURE: "texel",
    GL.CONSTANT: "constant",
    GL.PRIMARY_COLOR: "color0",
    GL.SECONDARY_COLOR: "color1",
    **{source: f"texel{stage}" for stage, source in enumerate(STAGE_TEXELS)},
}
PARAMETERS = GL.PREVIOUS, GL.TEXTURE, GL.CONSTANT  # of a combiner's function


def snippet_name(row: TexOpRow) -> str:
    """The file in glsl/texop for a row. One that a user wrote borrows that of a row with its op."""
    same = [
        op for op, known in TEX_OPS.items() if (known.op, known.scale, known.args) == (*row[:2], row.args)
    ]
    alike = [op for op, known in TEX_OPS.items() if known.op is row.op]
    return (same or alike)[0].name if alike else "ModAdd"


def tex_op_call(row: TexOpRow) -> str:
    arguments = ", ".join(SOURCE_NAMES[source] for source in row.args)
    return f"GxTexOp_{snippet_name(row)}({arguments}, {row.scale})"


def tex_op_snippets(rows: Iterable[TexOpRow]) -> str:
    """The functions that the rows call."""
    names = dict.fromkeys(map(snippet_name, rows))
    return "\n".join(_once(f"GxTexOp_{name}", glsl.text(f"texop/{name}.glsl")) for name in names)


def _once(name: str, declaration: str) -> str:
    """A declaration that can stand in a shader several times."""
    return f"#ifndef HAS_{name}\n#define HAS_{name}\n{declaration.rstrip()}\n#endif\n"


def combiner_glsl(
    blend: EGxTexBlend | int | str = EGxTexBlend.Mod,
    *,
    color_op: EGxTexOp | TexOpRow | int | str | None = None,
    alpha_op: EGxTexOp | TexOpRow | int | str | None = None,
    name: str = "combine",
) -> str:
    """GLSL for `vec4 name(vec4 previous, vec4 texel, vec4 constant)`, with all that it needs.

    Any other source that a row names, such as `texel0` or `color0`, is a global to set before the call.
    """
    validate.glsl_name(name)
    row = EGxTexBlend.of(blend).row
    color = tex_op_row(row.color_op if color_op is None else color_op)
    alpha = tex_op_row(row.alpha_op if alpha_op is None else alpha_op)
    function = glsl.filled("combine.glsl", name=name, color=tex_op_call(color), alpha=tex_op_call(alpha))
    others = [SOURCE_NAMES[s] for s in SOURCES if s in color.args + alpha.args and s not in PARAMETERS]
    variables = [_once(other, f"vec4 {other} = vec4(1.0);") for other in others]
    return "\n".join([*variables, tex_op_snippets([color, alpha]), function])


def tex_op_formula(op: EGxTexOp | TexOpRow | int | str) -> str:
    """The op as arithmetic, for people to read: `previous * texel * 2`."""
    row = tex_op_row(op)
    formula = OP_FORMULAS[row.op].format(*(SOURCE_NAMES[source] for source in row.args))
    if row.scale == 1:
        return formula
    is_sum = row.op in (GL.ADD, GL.MODULATE_ADD)
    return f"({formula}) * {row.scale:g}" if is_sum else f"{formula} * {row.scale:g}"


# EGxVertexBufferFormat -> glVertexAttribPointer


class AttribPointer(NamedTuple):
    """The arguments of glVertexAttribPointer for one attribute of a vertex format."""

    attribute: EGxVertexAttrib
    name: str  # in GLSL
    components: int
    gl_type: GL
    normalized: bool
    integer: bool  # set with glVertexAttribIPointer
    stride: int
    offset: int

    @property
    def glsl_type(self) -> str:
        return f"{'u' if self.integer else ''}vec{self.components}"

    @property
    def moderngl_format(self) -> str:
        return f"{self.components}{'u1' if self.integer else 'f1' if self.normalized else 'f4'}"


def vertex_layout(format: EGxVertexBufferFormat | int | str) -> tuple[AttribPointer, ...]:
    """The arguments of glVertexAttribPointer for each attribute of a vertex format.

    A colour reaches the shader as stored, so read it as `.bgra`.
    """
    format = EGxVertexBufferFormat.of(format)
    pointers = []
    for attribute, offset in format.offsets.items():
        row = attribute.row
        gl_type = GL.UNSIGNED_BYTE if row.scalar == "u1" else GL.FLOAT
        integer = gl_type is GL.UNSIGNED_BYTE and not row.normalized
        described = (f"a_{row.field}", row.components, gl_type, row.normalized, integer)
        pointers.append(AttribPointer(attribute, *described, format.stride, offset))
    return tuple(pointers)
