"""Writes tables.md and findings.md from the code, and draws the pictures. Run it with `make docs`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import renderer as gx
from renderer import samples
from renderer.gx.enums import GxEnum
from renderer.gx.fog import NEUTRAL_FOG
from renderer.gx.wmo import LAST_WRATH_SHADER
from renderer.lint.rules import RULES

DOCS = Path(__file__).parent
PICTURES = ("blends.png", "combiners.png", "formats.png", "textures.png", "shaders.jpg")


def table(heading: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def names(constants: Iterable[gx.GL | GxEnum]) -> list[str]:
    return [constant.name for constant in constants]


def blends() -> str:
    def row(blend: gx.EGxBlend) -> list[object]:
        state = gx.blend_state(blend)
        ref = "the client's" if blend is gx.EGxBlend.AlphaKey else state.alpha_ref or ""
        fog = f"#{f'{NEUTRAL_FOG[blend]:02X}' * 3}" if blend in NEUTRAL_FOG else "its own"
        return [blend.value, blend.name, "yes" if state.enabled else "no", *names(state.factors), ref, fog]

    factors = ["Src colour", "Dst colour", "Src alpha", "Dst alpha"]
    return table(["Idx", "EGxBlend", "Blends", *factors, "Alpha ref", "Fog colour"], map(row, gx.EGxBlend))


def m2_shaders() -> list[str]:
    tables = gx.tables()

    def short(name: str) -> str:
        return name.removeprefix("Combiners_").removeprefix("Diffuse_")

    def by_ops(name: str) -> dict[str, str]:
        return {", ".join(row["ops"]): short(row["value"]) for row in tables[name]}

    def special(row: dict[str, Any]) -> list[str]:
        cataclysm = next(other for other in tables["m2idcataclysm"] if other["id"] == row["id"])
        pixel = short(row["pixel"]) + f" (Cataclysm: {short(cataclysm['pixel'])})" * (cataclysm != row)
        wrath = [f"{other['id']:#06x}" for other in tables["m2idwrath"] if other | {"id": row["id"]} == row]
        return [f"{row['id']:#06x}", pixel, short(row["vertex"]), "".join(wrath)]

    pixels = [
        ("Wrath" if row["number"] is None else row["number"], row["name"], row["textures"])
        for row in tables["m2pixel"]
    ]
    vertices = [(row["name"], ", ".join(row["coords"])) for row in tables["m2vertex"]]
    modes = [
        (
            row["index"],
            row["blend"],
            row["fading_blend"],
            "the client's" if row["alpha_ref"] is None else row["alpha_ref"] or "",
            row["grey"] or "",
        )
        for row in tables["m2blend"]
    ]
    later, flags = by_ops("m2ops"), ", ".join(f"{row['value']:#x} {row['name']}" for row in tables["m2flag"])
    return [
        "## M2 blend modes and flags",
        table(["Mode", "EGxBlend", "While fading", "Alpha ref", "Grey in place of colour and light"], modes),
        f"A material's flags are {flags}. From version 265, a batch's flag 0x40 gives the pixel shader each "
        "texture's weight. Without it, the first weight multiplies the batch's alpha.",
        "## M2 shaders",
        "![A ball under each M2 shader](pictures/shaders.jpg)",
        "Each is the function of its name in [pixel.glsl](../glsl/m2/pixel.glsl) or "
        "[vertex.glsl](../glsl/m2/vertex.glsl).",
        table(["Number", "Pixel shader", "Textures"], pixels),
        table(["Vertex shader", "Coordinates of each texture"], vertices),
        "T1 and T2 are the vertex's two sets, and Env is the sphere map. The first texture's matrix moves "
        "every T1, and T2 takes the matrix of the first texture that reads it.",
        "## M2 shader ids",
        "An id with bit 0x8000 is a row of this table.",
        table(["Id", "Pixel shader", "Vertex shader", "Id in Wrath"], map(special, tables["m2id"])),
        "Any other id holds an EGxTexBlend for the first texture in bits 4 to 6, and for the second in bits "
        "0 to 2. With 0x80 the first texture reads Env, with 0x8 the second does, and with 0x4000 the last "
        "reads T2. In Wrath a second texture never reads T1, and a pair that is not listed is Mod_Mod. "
        "Later, a first blend that is not Opaque counts as Mod.",
        table(
            ["Blends", "In Wrath", "From Cataclysm"],
            ((ops, name, later.get(ops, "")) for ops, name in by_ops("m2opswrath").items()),
        ),
    ]


def wmo_shaders() -> list[str]:
    tables = gx.tables()
    wrath = {row["index"]: row["pixel"] for row in tables["wmoshaderwrath"]}
    rows = [
        (
            *(row[field] for field in ("index", "name", "vertex", "pixel", "textures")),
            wrath.get(row["index"], "the same") if row["index"] <= LAST_WRATH_SHADER else "",
        )
        for row in tables["wmoshader"]
    ]
    return [
        "## WMO shaders",
        "Each is the function of its name in [pixel.glsl](../glsl/wmo/pixel.glsl) or "
        "[vertex.glsl](../glsl/wmo/vertex.glsl). Those that Wrath lacks are "
        "[less sure](buildings.md#which-client). A material's blend mode is an EGxBlend.",
        table(["Id", "Name", "Vertex shader", "Pixel shader", "Textures", "Pixel shader in Wrath"], rows),
    ]


def page() -> str:
    clients = [
        (
            c.name,
            "its own factors" if c.row.separate_alpha else "the colour factors",
            c.row.alpha_key_ref,
            len(c.blends),
        )
        for c in gx.Client
    ]
    ops = [
        (op.value, op.name, op.row.op.name, op.row.scale, *names(op.row[2:]), f"`{gx.tex_op_formula(op)}`")
        for op in gx.EGxTexOp
    ]
    formats = [
        (f.value, f.name, f.stride, ", ".join(f"{a.name} {offset}" for a, offset in f.offsets.items()))
        for f in gx.EGxVertexBufferFormat
    ]
    attributes = [
        (
            a.value,
            a.name,
            a.size,
            f"`{a.row.field}`",
            f"{a.row.components} x `{a.row.scalar}`" + ", BGRA" * a.row.bgra,
        )
        for a in gx.EGxVertexAttrib
    ]
    pixels = [
        (
            f.value,
            f.name,
            f.row.block_bytes * 8 // f.row.block_side**2 or "",
            f.row.oldest_known_support or "?",
        )
        for f in gx.EGxTexFormat
    ]
    targets = [(t.value, t.name, t.client_name, t.gl.name) for t in gx.EGxTexTarget]
    others: list[type[GxEnum]] = [gx.EGxTexFilter, gx.EGxTexWrapMode, gx.EGxTexGen, gx.EGxPrim, gx.EGxCull]
    others += [gx.EGxDepthFunc, gx.FogSlot, gx.WaterDetail]
    parts = [
        "# The Gx tables",
        "`make docs` writes this page from [renderer/gx](../renderer/gx). The tables follow wowdev.wiki's "
        '"Rendering" page; [Fidelity](fidelity.md) says what else went into them. `gxr explain NAME` '
        "prints a row as GL calls and GLSL.",
        "## EGxBlend",
        "![One picture under each blend mode](pictures/blends.png)",
        blends(),
        "A fragment survives when its alpha, as a byte, is at least the reference.",
        table(["Client", "Alpha is blended with", "AlphaKey ref", "Blend modes"], clients),
        "## EGxTexBlend and EGxTexOp",
        "![Two textures under each texture blend](pictures/combiners.png)",
        table(
            ["Idx", "EGxTexBlend", "Colour op", "Alpha op"],
            ((b.value, b.name, *names(b.row)) for b in gx.EGxTexBlend),
        ),
        table(["Idx", "EGxTexOp", "Op", "Scale", "Arg0", "Arg1", "Arg2", "Result"], ops),
        "Each stage's result is clamped to 0..1.",
        "## EGxVertexBufferFormat and EGxVertexAttrib",
        "![One ball in each vertex format](pictures/formats.png)",
        table(["Idx", "Format", "Stride", "Attributes and offsets"], formats),
        table(["Idx", "Attribute", "Bytes", "Field", "Stored as"], attributes),
        "## EGxTexFormat and EGxTexTarget",
        "![One picture in each texture format and target](pictures/textures.png)",
        table(["Idx", "EGxTexFormat", "Bits a texel", "Oldest known support"], pixels),
        table(["Idx", "EGxTexTarget", "The client's name", "OpenGL"], targets),
        *m2_shaders(),
        *wmo_shaders(),
        "## The other enums",
        table(["Enum", "Members, from 0"], ((enum.__name__, ", ".join(names(enum))) for enum in others)),
    ]
    return "\n\n".join(parts) + "\n"


def findings_page() -> str:
    def listed(severity: str) -> str:
        rules = ((f"`{name}`", *rule[1:]) for name, rule in RULES.items() if rule.severity == severity)
        return table(["Name", "Meaning", "Effect", "Certainty"], rules)

    parts = [
        "# The findings of `gxr check`",
        "`make docs` writes this page from [renderer/lint/rules.py](../renderer/lint/rules.py). "
        "[Checking a patch](guides/gate-a-patch.md) says how to run the check, and what a certainty means.",
        *("## Errors", listed("error")),
        *("## Warnings", listed("warning")),
    ]
    return "\n\n".join(parts) + "\n"


def lake_pictures() -> dict[str, Any]:
    """The README's, and each water detail from above and from below."""
    lake = gx.under_sky(samples.sample("lake"), 19.9)
    diving = replace(gx.under_sky(lake, 12), camera=gx.Camera((-9, -26, -1.2), (0, -10, -0.2), near=0.3))
    pictures = {"lake.jpg": gx.render(lake, (1600, 800))}
    for detail in gx.WaterDetail:
        views = [gx.render(replace(scene, water_detail=detail), (400, 220)) for scene in (lake, diving)]
        pictures[f"water-{detail.value}.jpg"] = np.vstack(views)
    return pictures


if __name__ == "__main__":
    (DOCS / "tables.md").write_text(page(), encoding="utf-8")
    (DOCS / "findings.md").write_text(findings_page(), encoding="utf-8")
    sheets = {name: gx.render(samples.sample(Path(name).stem)) for name in PICTURES}
    for name, pixels in (sheets | lake_pictures()).items():
        Image.fromarray(pixels[..., :3]).save(DOCS / "pictures" / name, optimize=True, quality=88)
