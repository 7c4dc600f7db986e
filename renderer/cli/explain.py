"""`gxr explain`: a table's row as the GL calls and GLSL that it stands for, or as data."""

import argparse
import json
from collections.abc import Iterator

import renderer as gx
from renderer.cli import explain_programs, explain_vectors, options
from renderer.cli.explain_rows import described
from renderer.gx.m2_ids import SPECIAL
from renderer.gx.tables import TABLES, Row, rows_of

PREFIXES = "combiners_", "diffuse_"  # these can be left off a name
NUMBERS = "index", "number", "id"  # the fields by which a row can be asked for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "words",
        nargs="*",
        metavar="[TABLE] NAME",
        help="such as Mod2x, PNCT, Opaque_AddAlpha, 0x8003 or `blend 3`; with none, the names are listed. "
        "`material NAME...` and `batch MODEL N` print a whole pair of shaders",
    )
    options.add_client(add, "a file's own, or else legion")
    add("--json", action="store_true", help="print data: the rows asked for, or with no NAME whole tables")
    add("--vectors", action="store_true", help="print test vectors as JSON, for --client or else for all")
    about = "print a material's or a batch's shaders as GLSL ES 3.00, for WebGL 2"
    add("--es", action="store_true", help=about)
    add("--only", choices=("vertex", "fragment"), help="print one shader of a material or a batch")
    options.add_data(parser)


def run(args: argparse.Namespace) -> int:
    if args.vectors:
        return explain_vectors.run(args)
    word = args.words[0].lower().replace("-", "").replace("_", "") if args.words else ""
    if word in explain_programs.SUBJECTS:
        return explain_programs.run(word, args)
    if option := options.first_given(args, ["only", "es"]):
        raise gx.GxError(f"{option} is for `gxr explain material` and `gxr explain batch`")
    client = args.client or gx.Client.LEGION
    chosen = [name for name, table in TABLES.items() if word in (name, table.title.lower())]
    names, tables = args.words[1:] if chosen else args.words, chosen or list(TABLES)
    found = [pair for name in names for pair in _find(name, tables, client)]
    if args.json:
        data = {} if names else {table: rows_of(TABLES[table]) for table in tables}
        for table, row in found:
            data.setdefault(table, []).append(row)
        print(json.dumps(data, indent=2))
    elif names:
        print("\n\n".join("\n".join(described(table, row, client)) for table, row in found))
    else:
        print("\n".join(map(_listing, tables)))
    return 0


def _find(name: str, tables: list[str], client: gx.Client) -> list[tuple[str, Row]]:
    """A bare name such as Mod2x is in several tables, and all are shown. A bare 0x... is a shader id."""
    wanted = name.strip().lower()
    if tables == ["m2id"] or (len(tables) > 1 and wanted.startswith("0x")):
        return [("m2id", row) for row in _id_rows(name, client)]
    found = [
        (table, row)
        for table in tables
        for row in rows_of(TABLES[table])
        if wanted in _spellings(row, alone=len(tables) == 1)
    ]
    if not found:
        if len(tables) == 1:
            raise gx.GxError(f"{name!r} is no row of {_listing(tables[0])}")
        raise gx.GxError(f"{name!r} is no blend, op, format, shader or other row; `gxr explain` lists them")
    return found


def _spellings(row: Row, alone: bool) -> Iterator[str]:
    """`alone` says that the user named the table, so that a row without a name can be told by its key."""
    for field in ("name", "client_name"):
        name = row.get(field, "").lower()
        yield from filter(None, [name, *(name.removeprefix(prefix) for prefix in PREFIXES)])
    if "name" in row or alone:
        numbers = [row.get(field) for field in (*NUMBERS, *["value"] * (alone and "name" in row))]
        yield from (text for n in numbers if isinstance(n, int) for text in (str(n), f"{n:#x}", f"{n:#04x}"))
        yield from row.get("client_name", "").lower().split("_")[1:] * alone  # such as 2d, of GxTex_2d
    if alone:
        yield _label(row).lower()


def _id_rows(name: str, client: gx.Client) -> Iterator[Row]:
    """An id without the special bit means one thing with one texture, and another with more."""
    id = explain_programs.shader_id(name)
    for textures in (2,) if id & SPECIAL else (1, 2):
        pair = explain_programs.shader_pair(id, textures, client)
        yield {"id": id, "textures": pair.rows[0].textures, **pair._asdict()}


def _label(row: Row) -> str:
    key = row.get("name", next(iter(row.values())))
    return f"{key:#06x}" if isinstance(key, int) else "+".join(key) if isinstance(key, list) else str(key)


def _listing(table: str) -> str:
    return f"{table} ({TABLES[table].title}): {' '.join(map(_label, rows_of(TABLES[table])))}"
