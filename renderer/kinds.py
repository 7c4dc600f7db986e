"""The one table of file kinds, behind `gx.load`, the command and the viewer.

A row names its code and does not import it, so a kind costs nothing until a file of it is opened.
"""

import importlib
import os
import re
from typing import Any, NamedTuple

import renderer as gx
from renderer import validate
from renderer.errors import naming
from renderer.files.file import File
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.formats.images import is_image
from renderer.formats.signatures import HEAD_BYTES, M2_TAGS, refuse_not_drawn


class Kind(NamedTuple):
    """A kind of file that is read."""

    name: str  # with its article, for messages
    signature: bytes  # a pattern for the start of a file
    suffixes: tuple[str, ...]  # of the files to take from a folder, in lower case
    command: str  # its module in renderer/cli; see `KindCommands` there
    class_name: str | None = None  # of the public class whose `open` reads it; None if it cannot be drawn
    converts_to: tuple[str, ...] = ()  # the suffixes that `gxr convert --format` offers; the first is usual


_TERRAIN_SIGNATURE = rb"REVM.{4}\x12\0\0\0(DHPM|RDHM|PMAM|XETM|DIDM|XDMM|FDDM)"

TEXTURE = Kind("a texture file", rb"BLP\d", (".blp",), "textures", "Texture", (".png", ".tga", ".blp"))
MODEL = Kind("a model", b"|".join(M2_TAGS), (".m2", ".mdx"), "models", "Model", (".glb",))
TERRAIN = Kind("a map or tile", _TERRAIN_SIGNATURE, (".adt", ".wdt"), "maps", "Terrain")
BUILDING = Kind("a building", rb"REVM.{8}(DHOM|PGOM|OMOM)", (".wmo",), "buildings", "Building", (".glb",))
KINDS = (
    TEXTURE,  # and any other picture
    MODEL,
    TERRAIN,
    BUILDING,
    Kind("a cache", rb"[A-Z]{3}W", (".wdb",), "caches", converts_to=(".json", ".csv")),
    Kind("a DBC table", rb"WDBC", (".dbc",), "tables", converts_to=(".json", ".csv")),
    Kind("a DB2 table", rb"WDB[2-6]|WDC[1-5]|1SLC", (".db2",), "tables", converts_to=(".json", ".csv")),
)
DRAWABLE = [kind for kind in KINDS if kind.class_name]


def kind_of(file: File) -> Kind:
    """By content. Where that tells nothing, by name, so that the reader that was meant says what is wrong."""
    head = file.read(HEAD_BYTES)
    for kind in KINDS:
        if re.match(kind.signature, head, re.DOTALL):
            return kind
    with naming(file):
        refuse_not_drawn(head)
    named = kind_named(file.name)
    return TEXTURE if named is TEXTURE or is_image(file.read()) else named


def suffix_for_content(file: File) -> str:
    """The suffix that suits a file's content; "" if it cannot be read, which its reader will explain."""
    from renderer.formats.adt.wdt import is_wdt

    try:
        kind, is_map = kind_of(file), is_wdt(file.read(HEAD_BYTES))
    except gx.GxError:
        return ""
    return ".wdt" if is_map else kind.suffixes[0]


def kind_named(name: str) -> Kind:
    """The kind that a file's name suggests."""
    return next((kind for kind in KINDS if name.lower().endswith(kind.suffixes)), TEXTURE)


def drawable_kind_of(file: File) -> Kind:
    """As `kind_of`, but a kind that cannot be drawn is refused."""
    kind = kind_of(file)
    if kind not in DRAWABLE:
        raise gx.GxError(f"this is {kind.name}, which holds nothing to draw; `gxr info` describes it", file)
    return kind


def class_of(file: File) -> Any:
    """Texture, Model, Building or Terrain: the one whose `open` reads this file."""
    return getattr(gx, str(drawable_kind_of(file).class_name))


def load(source: SourceLike, *, data: DataLike = (), **options: Any) -> Any:
    """The Texture, Model, Building or Terrain in a file, which is told by its content and not by its name.

    The source is a path on disk, else a name or a file id in the data. Other options go to its `open`.
    """
    search = Search.of(source, data)
    return class_of(search.file).open(search, **options)


def describe(
    thing: "gx.Texture | gx.Model | gx.Building | gx.Terrain | SourceLike", *, data: DataLike = ()
) -> dict[str, Any]:
    """What `gxr info --json` prints, for a thing that `load` gave.

    It also takes a source as `load` does, and then opens none of its textures or doodads.
    """
    if isinstance(thing, str | int | os.PathLike | File | Search):
        thing = Search.of(thing, data)
        name = drawable_kind_of(thing.file).class_name
    else:
        classes = {each.__name__ for each in type(thing).__mro__}
        name = next((kind.class_name for kind in KINDS if kind.class_name in classes), None)
    if name is None:
        raise validate.wrong("the thing to describe", "a Texture, Model, Building, Terrain or file", thing)
    package = gx._MODULE_OF[name].rpartition(".")[0]  # each kind's describe.py lies beside its class
    facts: dict[str, Any] = importlib.import_module(f"renderer.{package}.describe").describe(thing)
    return facts
