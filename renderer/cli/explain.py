"""`gxr explain`: a table row as the GL calls and GLSL that it stands for."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import renderer as gx
from renderer.gx.enums import GxEnum
from renderer.gx.fog import NEUTRAL_FOG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="[TABLE] NAME",
        help="such as Mod2x, GxTexBlend_Fade, PNCT or `blend 3`; with none, the names are listed",
    )
    parser.add_argument("--client", default="legion", metavar="NAME", help="legion, cataclysm or wrath")


def run(args: argparse.Namespace) -> int:
    client, words = gx.Client.of(args.client), args.words
    word = words[0].lower().replace("-", "").replace("_", "") if words else ""
    tables = [enum for name, enum in TABLES.items() if word in (name, enum.__name__.lower())]
    names = words[1:] if tables else words
    tables = tables or list(TABLES.values())
    if not names:
        print(_listing(tables))
    texts = ["\n".join(EXPLAINERS[type(row)](row, client)) for name in names for row in _rows(name, tables)]
    if texts:
        print("\n\n".join(texts))
    return 0


def _rows(name: str, tables: list[type[GxEnum]]) -> list[GxEnum]:
    """A bare name such as Mod2x is in several tables, and all are shown."""
    if len(tables) == 1:
        return [tables[0].of(name)]
    rows = []
    for table in tables:
        with suppress(gx.GxError):
            rows.append(table.of(name))
    if not rows:
        raise gx.GxError(
            f"{name!r} is no blend, texture blend, op or vertex format; `gxr explain` lists them"
        )
    return rows


def _listing(tables: list[type[GxEnum]]) -> str:
    named = [(name, table) for name, table in TABLES.items() if table in tables]
    return "\n".join(f"{name} ({table.__name__}): {' '.join(table.__members__)}" for name, table in named)


def _blend(blend: gx.EGxBlend, client: gx.Client) -> Iterator[str]:
    state = gx.blend_state(blend, client)
    yield f"// {blend.client_name} ({blend.value}) in the {client.name.title()} client"
    yield f"gl{'Enable' if state.enabled else 'Disable'}(GL_BLEND);"
    yield f"glBlendFuncSeparate({', '.join(f'GL_{factor.name}' for factor in state.factors)});"
    if state.color:
        yield "glBlendColor(constant_alpha, constant_alpha, constant_alpha, constant_alpha);"
    yield "// GLSL"
    if blend in NEUTRAL_FOG:
        yield f"fog_color = vec3({NEUTRAL_FOG[blend]}.0 / 255.0);"
    yield (
        f"if (round(color.a * 255.0) < {state.alpha_ref}.0) discard;"
        if state.alpha_ref
        else "// no alpha test"
    )


def _tex_blend(blend: gx.EGxTexBlend, client: gx.Client) -> Iterator[str]:
    color, alpha = blend.row
    yield f"// {blend.client_name} ({blend.value}): colour {color.client_name}, alpha {alpha.client_name}"
    yield from _combiner(color, alpha)


def _tex_op(op: gx.EGxTexOp, client: gx.Client) -> Iterator[str]:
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


def _format(format: gx.EGxVertexBufferFormat, client: gx.Client) -> Iterator[str]:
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


TABLES: dict[str, type[GxEnum]] = {
    "blend": gx.EGxBlend,
    "texblend": gx.EGxTexBlend,
    "texop": gx.EGxTexOp,
    "format": gx.EGxVertexBufferFormat,
}
EXPLAINERS: dict[type[GxEnum], Callable[[Any, gx.Client], Iterator[str]]] = dict(
    zip(TABLES.values(), (_blend, _tex_blend, _tex_op, _format), strict=True)
)
