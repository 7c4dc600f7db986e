"""Every table by name, as plain data. `gxr explain` lists, finds and prints whatever is in TABLES."""

from collections.abc import Mapping
from enum import Enum
from typing import Any, NamedTuple

from renderer.gx import blend, combiner, fog, liquid, m2_ids, m2_materials, raster, texture, vertex, wmo
from renderer.gx.client import Client
from renderer.gx.enums import GxEnum
from renderer.gx.m2_ids import CLIENT_SPECIALS
from renderer.gx.m2_shaders import PIXEL_SHADERS, VERTEX_SHADERS

Row = dict[str, Any]


class Table(NamedTuple):
    """One of the client's tables."""

    title: str
    rows: type[Enum] | Mapping[Any, Any]  # an enum, whose members may have a `row`, or a dict
    more: tuple[str, ...] = ()  # properties of the members or of the dict's values that belong in the data
    glsl: Mapping[str, str] = {}  # for each field that names a GLSL function, the file that holds it
    key: str = ""  # what a dict's keys are called, unless they are the rows' names


M2_PIXEL, M2_VERTEX = "m2/pixel.glsl", "m2/vertex.glsl"
M2_GLSL = {"pixel": M2_PIXEL, "vertex": M2_VERTEX}
WMO_GLSL = {"pixel": "wmo/pixel.glsl", "vertex": "wmo/vertex.glsl"}

# fmt: off
TABLES = {
    "blend":          Table("EGxBlend", blend.EGxBlend),
    "alpharef":       Table("alpha test references", blend.ALPHA_REFS, key="blend"),
    "neutralfog":     Table("the grey that a blend mode fades to", fog.NEUTRAL_FOG, key="blend"),
    "texblend":       Table("EGxTexBlend", combiner.EGxTexBlend),
    "texop":          Table("EGxTexOp", combiner.EGxTexOp),
    "texgen":         Table("EGxTexGen", combiner.EGxTexGen),
    "format":         Table("EGxVertexBufferFormat", vertex.EGxVertexBufferFormat, ("stride", "offsets")),
    "attribute":      Table("EGxVertexAttrib", vertex.EGxVertexAttrib, ("size",)),
    "texformat":      Table("EGxTexFormat", texture.EGxTexFormat),
    "textarget":      Table("EGxTexTarget", texture.EGxTexTarget, ("gl",)),
    "texfilter":      Table("EGxTexFilter", texture.EGxTexFilter),
    "texwrap":        Table("EGxTexWrapMode", texture.EGxTexWrapMode),
    "prim":           Table("EGxPrim", raster.EGxPrim),
    "cull":           Table("EGxCull", raster.EGxCull),
    "depthfunc":      Table("EGxDepthFunc", raster.EGxDepthFunc),
    "fogslot":        Table("FogSlot", fog.FogSlot),
    "waterdetail":    Table("WaterDetail", liquid.WaterDetail),
    "client":         Table("Client", Client),
    "m2blend":        Table("M2 blend modes", m2_materials.M2Blend),
    "m2flag":         Table("M2 material flags", m2_materials.M2MaterialFlag),
    "m2batchflag":    Table("M2 batch flags", m2_materials.M2BatchFlag),
    "m2pixel":        Table("M2 pixel shaders", PIXEL_SHADERS, ("textures",), {"name": M2_PIXEL}),
    "m2vertex":       Table("M2 vertex shaders", VERTEX_SHADERS, ("matrices",), {"name": M2_VERTEX}),
    "m2id":           Table("M2 shader ids with bit 0x8000", m2_ids.SPECIALS, glsl=M2_GLSL, key="id"),
    "m2idcataclysm":  Table("M2 shader ids in Cataclysm", CLIENT_SPECIALS[Client.CATACLYSM], key="id"),
    "m2idwrath":      Table("M2 shader ids in Wrath", CLIENT_SPECIALS[Client.WRATH], key="id"),
    "m2ops":          Table("M2 pixel shaders by an id's ops", m2_ids.PIXEL_SHADERS_BY_OPS, key="ops"),
    "m2opswrath":     Table("M2 pixel shaders by ops in Wrath", m2_ids.WRATH_PIXEL_SHADERS_BY_OPS, key="ops"),
    "wmoshader":      Table("WMO shaders", wmo.WMO_SHADERS, glsl=WMO_GLSL),
    "wmoshaderwrath": Table("WMO shaders that differ in Wrath", wmo.WRATH_WMO_SHADERS, glsl=WMO_GLSL),
    "wmoflag":        Table("WMO material flags", wmo.WmoMaterialFlag),
    "wmogroupflag":   Table("WMO group flags", wmo.WmoGroupFlag),
    "wmorootflag":    Table("WMO root flags", wmo.WmoRootFlag),
    "wmolightmode":   Table("WMO light modes", wmo.WmoLightMode),
}
# fmt: on


def tables() -> dict[str, list[Row]]:
    """Every table as a list of rows that JSON can hold. Members of enums stand as their names."""
    return {name: rows_of(table) for name, table in TABLES.items()}


def rows_of(table: Table) -> list[Row]:
    """One table's rows, as `tables` gives them."""
    if isinstance(table.rows, Mapping):
        pairs = table.rows.items()
        rows = [_key(key, table) | _fields(value, value, table) for key, value in pairs]
    else:
        rows = [_names(member) | _fields(getattr(member, "row", ()), member, table) for member in table.rows]
    return [_plain(row) for row in rows]


def _key(key: object, table: Table) -> Row:
    return {table.key: key} if table.key else _names(key) if isinstance(key, Enum) else {}


def _names(member: Enum) -> Row:
    if not isinstance(member, GxEnum):
        return {"value": member.value, "name": member.name}
    return {"index": member.value, "name": member.name, "client_name": member.client_name}


def _fields(row: Any, owner: object, table: Table) -> Row:
    fields: Row = row._asdict() if hasattr(row, "_asdict") else {} if row == () else {"value": row}
    return fields | {name: getattr(owner, name) for name in table.more}


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value
