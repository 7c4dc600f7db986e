"""A table's row in words, GL calls and GLSL. The GLSL is taken from the files that the device compiles."""

from collections.abc import Callable, Iterator

import renderer as gx
from renderer.errors import counted
from renderer.gl.programs import excerpts
from renderer.gx.fog import NEUTRAL_FOG
from renderer.gx.m2_ids import CLIENT_SPECIALS
from renderer.gx.m2_materials import M2Blend, M2MaterialFlag
from renderer.gx.tables import TABLES, Row

FLAG_EFFECTS = {
    M2MaterialFlag.Unlit: "lit=False",
    M2MaterialFlag.Unfogged: "fogged=False",
    M2MaterialFlag.TwoSided: "cull=False",
    M2MaterialFlag.NoDepthTest: "depth_test=False",
    M2MaterialFlag.NoDepthWrite: "depth_write=False",
}


def described(table: str, row: Row, client: gx.Client) -> Iterator[str]:
    """The lines for a row. With no function for its table, those are its fields and the GLSL they name."""
    if table in DESCRIBERS:
        yield from DESCRIBERS[table](row, client)
        return
    fields = ", ".join(f"{field} {_text(value)}" for field, value in row.items() if field != "name")
    yield f"// {TABLES[table].title}: {row['name']}; {fields}" if "name" in row else f"// {table}: {fields}"
    yield from _functions(table, row)


def _text(value: object) -> str:
    return f"({', '.join(map(_text, value))})" if isinstance(value, list) else str(value)


def _functions(table: str, row: Row) -> Iterator[str]:
    for field, file in TABLES[table].glsl.items():
        yield f"// GLSL, from {file}"
        yield excerpts.function(file, row[field])


def _blend(row: Row, client: gx.Client) -> Iterator[str]:
    blend = gx.EGxBlend.of(row["name"])
    yield f"// {blend.client_name} ({blend.value}) in the {client.title} client"
    yield from _blending(blend, gx.blend_state(blend, client).alpha_ref, client)


def _blending(blend: gx.EGxBlend, alpha_ref: int, client: gx.Client) -> Iterator[str]:
    state = gx.blend_state(blend, client)
    yield f"gl{'Enable' if state.enabled else 'Disable'}(GL_BLEND);"
    yield f"glBlendFuncSeparate({', '.join(f'GL_{factor.name}' for factor in state.factors)});"
    if state.color:
        yield "glBlendColor(constant_alpha, constant_alpha, constant_alpha, constant_alpha);"
    yield "// GLSL, from pipeline/gx.frag"
    yield f"#define neutral_grey() ({NEUTRAL_FOG.get(blend, 0)}.0 / 255.0)"
    yield f"#define takes_fog_color() {float(blend not in NEUTRAL_FOG)}"
    yield excerpts.section("pipeline/gx.frag", "FOG")
    if alpha_ref:
        yield f"#define alpha_ref() {alpha_ref}.0"
        yield excerpts.section("pipeline/gx.frag", "ALPHA_TEST")
    else:
        yield "// no alpha test"


def _tex_blend(row: Row, client: gx.Client) -> Iterator[str]:
    blend = gx.EGxTexBlend.of(row["name"])
    color, alpha = blend.row
    yield f"// {blend.client_name} ({blend.value}): colour {color.client_name}, alpha {alpha.client_name}"
    yield from _combiner(color, alpha)


def _tex_op(row: Row, client: gx.Client) -> Iterator[str]:
    op = gx.EGxTexOp.of(row["name"])
    yield f"// {op.client_name} ({op.value}), on both colour and alpha"
    yield from _combiner(op, op)


def _combiner(color: gx.EGxTexOp, alpha: gx.EGxTexOp) -> Iterator[str]:
    yield "glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);"
    for part, op in (("RGB", color), ("ALPHA", alpha)):
        yield f"// {part.lower()} = {gx.tex_op_formula(op)}"
        yield f"glTexEnvi(GL_TEXTURE_ENV, GL_COMBINE_{part}, GL_{op.row.op.name});"
        yield f"glTexEnvf(GL_TEXTURE_ENV, GL_{part}_SCALE, {op.row.scale}f);"
        for place, source in enumerate(op.row[2:]):
            yield f"glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE{place}_{part}, GL_{source.name});"
    yield "// GLSL"
    yield gx.combiner_glsl(color_op=color, alpha_op=alpha).rstrip()


def _format(row: Row, client: gx.Client) -> Iterator[str]:
    format = gx.EGxVertexBufferFormat.of(row["name"])
    pointers = list(enumerate(gx.vertex_layout(format)))
    yield f"// {format.client_name} ({format.value}): {format.stride} bytes a vertex"
    for place, p in pointers:
        kind, normalized = ("I", "") if p.integer else ("", f"GL_{str(p.normalized).upper()}, ")
        arguments = (
            f"{place}, {p.components}, GL_{p.gl_type.name}, {normalized}{p.stride}, (void *){p.offset}"
        )
        yield f"glVertexAttrib{kind}Pointer({arguments});  // {p.attribute.client_name}"
    yield "// GLSL"
    for place, p in pointers:
        yield (
            f"layout(location = {place}) in {p.glsl_type} {p.name};"
            + "  // read as .bgra" * p.attribute.row.bgra
        )
    yield f"// numpy: {format.dtype}"


def _m2_blend(row: Row, client: gx.Client) -> Iterator[str]:
    mode = M2Blend.of(row["name"])
    blend, fading_blend, alpha_ref, grey = mode.row
    yield f"// M2 blend mode {mode.value} is {blend.client_name}, here in the {client.title} client"
    if fading_blend is not blend:
        yield f"// While the batch's alpha is below 1, it is {fading_blend.client_name}."
    if grey is not None:
        yield f"// The batch's colour and the light are replaced by a grey of {grey}."
    yield from _blending(blend, client.row.alpha_key_ref if alpha_ref is None else alpha_ref, client)


def _m2_flag(row: Row, client: gx.Client) -> Iterator[str]:
    effect = FLAG_EFFECTS[M2MaterialFlag(row["value"])]
    yield f"// M2 material flag {row['value']:#04x}, {row['name']}: Material({effect})"


def _m2_pixel(row: Row, client: gx.Client) -> Iterator[str]:
    number = "of Wrath alone" if row["number"] is None else row["number"]
    specials = CLIENT_SPECIALS[client.shader_tables]
    ids = [f"{id:#06x}" for id, pair in specials.items() if pair.pixel == row["name"]]
    yield f"// M2 pixel shader {number}, {row['name']}: {counted(row['textures'], 'texture')}"
    if ids:
        yield f"// In the {client.title} client's table at {', '.join(ids)}"
    yield from _functions("m2pixel", row)


def _m2_id(row: Row, client: gx.Client) -> Iterator[str]:
    batch = f"{row['id']:#06x} with {counted(row['textures'], 'texture')}"
    yield f"// M2 shader id {batch} in the {client.title} client: {row['pixel']}, {row['vertex']}"
    yield from _functions("m2id", row)


DESCRIBERS: dict[str, Callable[[Row, gx.Client], Iterator[str]]] = {
    "blend": _blend,
    "texblend": _tex_blend,
    "texop": _tex_op,
    "format": _format,
    "m2blend": _m2_blend,
    "m2flag": _m2_flag,
    "m2pixel": _m2_pixel,
    "m2id": _m2_id,
}
