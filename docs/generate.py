"""Writes api.md, tables.md and findings.md from the code, and draws the pictures. Run it with `make docs`."""

import ast
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import renderer as gx
from renderer import samples, wdb
from renderer.gx.enums import GxEnum
from renderer.gx.fog import NEUTRAL_FOG
from renderer.gx.wmo import LAST_WRATH_SHADER
from renderer.lint.rules import RULES

DOCS = Path(__file__).parent
PICTURES = ("blends.png", "combiners.png", "formats.png", "textures.png", "shaders.jpg")
# The sections of the API page, and the public names in each. The enums are on the page of tables.
API = {
    "From a file to a picture": "load render thumbnail describe view write_gltf Files File",
    "What `load` gives": "Texture Model Building Terrain",
    "Scenes": "Scene draw_scene photograph Camera CameraPath Gps Layer draw_layers Clip",
    "Drawing": "Device DrawList Draw Mesh Material Stage TexOpRow Shader Buffer m2_shader",
    "Light, sky and water": "Light Fog FogInfo under_sky with_effect Sky ScreenEffect Water",
    "Worlds and outfits": "World Placements PlacedBuilding PlacedTerrain TileObject Appearance Item",
    "Picking": "pick surfaces probe Surfaces",
    "The translation alone": "blend_state raster_state combiner_glsl tex_op_formula vertex_layout "
    "material_glsl tables",
    "Errors and warnings": "GxError MissingFileError UnsupportedError GxWarning",
}
# Plain values that calls give back. The page lists only their attributes.
RESULTS = (
    "Pick Thing Hit Attached AttachmentPoint Counters BlendState RasterState AttribPointer ProgramSource"
)
# Programs get these classes from a call and do not construct them, so their constructors are left out.
NOT_CONSTRUCTED = (
    "File Model Building Terrain Device Placements PlacedBuilding PlacedTerrain TileObject Surfaces "
    + API["Errors and warnings"]
)
# Members that serve our own code. They are no part of the API, and may change in any release.
UNLISTED: dict[type, str] = {
    gx.File: "key holder at parse read_around_locks",
    gx.GxError: "within",
    gx.Attached: "worn keeps_size",
    gx.AttribPointer: "moderngl_format",
    gx.RasterState: "ignores_clear_fragments",
    wdb.Cache: "origin",
}


def table(heading: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    top, *body = (f"| {' | '.join(map(str, line))} |" for line in (heading, *rows))
    return "\n".join([top, "|---" * len(heading) + "|", *body])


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


def tables_page() -> str:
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
    vertex_attributes = [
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
        table(["Idx", "Attribute", "Bytes", "Field", "Stored as"], vertex_attributes),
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
        "[A guide](guides/gate-a-patch.md) says how to run the check.",
        "An error is something that working files were never seen to do. Its effect is *certain* if it is "
        "evident or several sources describe it, *likely* if one does or it follows from the format, and "
        "*possible* if it is doubtful. None has been tried in a running client.",
        "A file that the patch names is checked in turn, for errors only. Stock table rows name files that "
        "no client has, so a row's missing file is an error only if the same table in `--data` lacks that "
        "name. Sounds, scripts and the DB2 tables of Legion and later are not checked.",
        *("## Errors", listed("error")),
        *("## Warnings", listed("warning")),
    ]
    return "\n\n".join(parts) + "\n"


def signature(function: Callable[..., Any]) -> str:
    """Its arguments without their types. A default that is not a short plain value is shown as `...`."""
    words: list[str] = []
    for each in inspect.signature(function).parameters.values():
        if each.name == "self" or each.name.startswith("_"):
            continue
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        word = str(each.replace(annotation=each.empty, default=each.empty))
        if each.default is not each.empty:
            value = repr(each.default.name if isinstance(each.default, Enum) else each.default)
            word += f"={value if len(value) < 32 and not {*value} & {*'<{'} else '...'}"
        words.append(word.replace("Ellipsis", "...").replace("slice(None, None, None)", "slice(None)"))
    return f"({', '.join(words)})"


def summary(value: object) -> str:
    """The first paragraph of its docstring."""
    return " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())


def call_entry(name: str, function: Callable[..., Any]) -> str:
    return f"- `{name}{signature(function)}`: {summary(function)}"


def is_listed(kind: type, name: str) -> bool:
    return not name.startswith("_") and name not in UNLISTED.get(kind, "").split()


def methods(kind: type) -> dict[str, Callable[..., Any]]:
    found = {name: getattr(kind, name) for name in vars(kind) if is_listed(kind, name)}
    return {name: each for name, each in found.items() if inspect.isfunction(each) or inspect.ismethod(each)}


def attributes(kind: type) -> list[str]:
    """Its fields, its properties, and what its methods store on `self`."""
    found = [name for base in kind.__mro__[::-1] for name in inspect.get_annotations(base)]
    found += [
        node.attr
        for node in ast.walk(ast.parse(inspect.getsource(kind)))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self"
    ]
    found += [name for name in vars(kind) if name not in methods(kind)]
    return [name for name in dict.fromkeys(found) if is_listed(kind, name)]


def quoted(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def class_entry(name: str, kind: type) -> str:
    arguments = "" if name in NOT_CONSTRUCTED.split() else signature(kind)
    lines = [f"- **`{name}{arguments}`**: {summary(kind)}"]
    taken = inspect.signature(kind).parameters if arguments else {}
    if others := [each for each in attributes(kind) if each not in taken and f"`{each}`" not in lines[0]]:
        lines[0] += f" Attributes: {quoted(others)}."
    for each, method in methods(kind).items():
        lines.append("  " + call_entry(f"{name}.{each}" if inspect.ismethod(method) else each, method))
    return "\n".join(lines)


def api_page() -> str:
    def entries(module: object, listed: str, prefix: str = "") -> str:
        values = {prefix + name: getattr(module, name) for name in listed.split()}
        return "\n".join(
            (class_entry if inspect.isclass(value) else call_entry)(name, value)
            for name, value in values.items()
        )

    parts = [
        "# The API",
        "After `import renderer as gx`, each name here is an attribute of `gx`. `make docs` writes this page "
        "from the code, and `help(gx.Model)` and the like give the types and the rest of each description. "
        "[Drawing](drawing.md) has the conventions, and [The Gx tables](tables.md) the enums.",
    ]
    for heading, listed in API.items():
        parts += [f"## {heading}", entries(gx, listed)]
    results = (f"- **`{name}`**: {quoted(attributes(getattr(gx, name)))}" for name in RESULTS.split())
    parts += ["## What calls give back", "\n".join(results)]
    parts += ["## Caches", "These need `from renderer import wdb`; see [WDB caches](wdb.md)."]
    parts += [entries(wdb, "read Cache write_json write_csv", "wdb.")]
    return "\n\n".join(parts) + "\n"


PAGES = {"api.md": api_page, "tables.md": tables_page, "findings.md": findings_page}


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
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), encoding="utf-8")
    sheets = {name: gx.render(samples.sample(Path(name).stem)) for name in PICTURES}
    for name, pixels in (sheets | lake_pictures()).items():
        Image.fromarray(pixels[..., :3]).save(DOCS / "pictures" / name, optimize=True, quality=88)
