"""A building's root file: its materials, portals, doodads and fog, and the list of its groups."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.errors import GxError, UnsupportedError
from renderer.formats.chunks import Bytes, Chunks, Reference, name_at
from renderer.gx.wmo import WmoRootFlag
from renderer.limits import MAX_BUILDING_DOODADS, MAX_BUILDING_GROUPS, MAX_BUILDING_RECORDS

VERSION = 17
DOODAD_NAME_BITS = 24  # the low bits of a doodad's first field; the rest are its flags
COLOR = ("u1", 4)  # B, G, R, A
VECTOR = ("<f4", 3)
BOX = ("<f4", (2, 3))

# fmt: off
MOHD = np.dtype([("counts", "<u4", 7), ("ambient", *COLOR), ("id", "<u4"), ("box", *BOX), ("flags", "<u2"),
                 ("lods", "<u2")])
MOMT = np.dtype([("flags", "<u4"), ("shader", "<u4"), ("blend", "<u4"), ("texture1", "<u4"), ("sidn", *COLOR),
                 ("scratch", "V4"), ("texture2", "<u4"), ("diffuse", *COLOR), ("ground", "<u4"),
                 ("more_textures", "<u4", 7)])
MOGI = np.dtype([("flags", "<u4"), ("box", *BOX), ("name", "<i4")])
MOPT = np.dtype([("first", "<u2"), ("count", "<u2"), ("plane", "<f4", 4)])
MOPR = np.dtype([("portal", "<u2"), ("beyond", "<u2"), ("side", "<i2"), ("padding", "V2")])
MOLT = np.dtype([("type", "u1"), ("attenuate", "u1"), ("padding", "V2"), ("color", *COLOR),
                 ("position", *VECTOR), ("intensity", "<f4"), ("unknown", "V16"), ("range", "<f4", 2)])
MODS = np.dtype([("name", "S20"), ("first", "<u4"), ("count", "<u4"), ("padding", "V4")])
MODD = np.dtype([("name_and_flags", "<u4"), ("position", *VECTOR), ("rotation", "<f4", 4), ("scale", "<f4"),
                 ("color", *COLOR)])
FOG_HALF = np.dtype([("end", "<f4"), ("start_fraction", "<f4"), ("color", *COLOR)])
MFOG = np.dtype([("flags", "<u4"), ("position", *VECTOR), ("inner", "<f4"), ("outer", "<f4"),
                 ("halves", FOG_HALF, 2)])  # in air, then under water
MAVG = np.dtype([("position", *VECTOR), ("range", "<f4", 2), ("colors", "u1", (3, 4)), ("flags", "<u4"),
                 ("doodad_set", "<u2"), ("padding", "V10")])
# fmt: on

_MODERN_CHUNKS = ("GFID", "MODI", "MOSI", "MOUV", "MAVG", "MAVD")
_THREE_AMBIENTS = 0x1


class DoodadSet(NamedTuple):
    """A named run of a building's doodads. Set 0 is always shown."""

    name: str
    first: int
    length: int


@dataclass(frozen=True, eq=False)
class Root:
    """The chunks of a root file. Each array has the record type that is named after its chunk."""

    flags: WmoRootFlag
    modern: bool  # whether it has a chunk that only Legion and later write
    ambient: Array
    ambient_volumes: Array  # MAVG, or else MAVD
    materials: Array
    texture_names: Bytes | None  # None: materials hold file ids
    scrolls: Array  # MOUV: (u, v) speeds of coordinate sets 0 and 1, for each material
    groups: Array
    group_names: Bytes
    group_ids: list[int]  # of the groups at full detail; empty before Legion
    skybox: Reference
    portal_vertices: Array
    portals: Array
    portal_references: Array
    lights: Array
    doodad_sets: list[DoodadSet]
    doodads: Array
    doodad_names: Bytes | Array  # MODN, or the file ids of MODI
    doodad_intensities: Array
    fogs: Array

    def textures(self, material: int) -> list[Reference]:
        """A material's nine texture fields. Those that its shader does not read hold junk."""
        row = self.materials[material]
        fields = [int(row["texture1"]), int(row["texture2"]), *row["more_textures"].tolist()]
        names = self.texture_names
        return [field if names is None else name_at(names, field) for field in fields]

    @property
    def model_names(self) -> Array:
        """For each doodad, what `doodad_model` takes."""
        names: Array = self.doodads["name_and_flags"] & (1 << DOODAD_NAME_BITS) - 1
        return names

    def doodad_model(self, name: int) -> Reference:
        """The model that one of `model_names` stands for."""
        if isinstance(self.doodad_names, np.ndarray):
            return int(self.doodad_names[name]) if name < len(self.doodad_names) else 0
        return name_at(self.doodad_names, name)

    def ambients(self, doodad_set: int = 0) -> Array:
        """The light of the rooms from the sky, the horizon and the ground, as three stored colours."""
        if not len(volumes := self.ambient_volumes):
            return np.tile(self.ambient, (3, 1))
        volume = volumes[np.argmax(volumes["doodad_set"] == doodad_set)]
        return np.array(volume["colors"][[0, 1, 2] if volume["flags"] & _THREE_AMBIENTS else [0, 0, 0]])


def rgb(stored: Array) -> Array:
    """R, G, B from 0 to 1, for stored colours."""
    return stored[..., 2::-1] / 255


def is_group(data: Bytes) -> bool:
    """Whether these first bytes of a WMO file are those of a group, and not of a root."""
    return bytes(data[12:16]) == b"PGOM"


def checked_chunks(data: Bytes) -> Chunks:
    """The chunks of a root or a group, once its version is known to be the one that we read."""
    chunks = Chunks(data)
    if (version := int(chunks.header("MVER", "<u4"))) != VERSION:
        raise GxError(f"it is of version {version}; buildings of 1.12 and later have version {VERSION}")
    return chunks


def limited(chunks: Chunks, tag: str, dtype: Any, what: str, most: int = MAX_BUILDING_RECORDS) -> Array:
    """A chunk's records, unless there are too many."""
    if len(found := chunks.array(tag, dtype)) > most:
        raise UnsupportedError(f"there are {len(found):,} {what}; the limit is {most:,}")
    return found


def read_root(data: Bytes) -> Root:
    """Every count comes from its chunk's size, because those in the header go stale."""
    chunks = checked_chunks(data)
    header = chunks.header("MOHD", MOHD)
    if "MOM3" in chunks and "MOMT" not in chunks:
        raise UnsupportedError("its materials are in a MOM3 chunk, whose layout is not known")
    chunks.header("MOGI", MOGI)
    if chunks.lacking and "MFOG" not in chunks:  # MFOG is the last chunk that every root has.
        raise GxError(f"cut short: it ends inside a chunk, at byte {len(data):,}")
    groups = limited(chunks, "MOGI", MOGI, "groups", MAX_BUILDING_GROUPS)
    return Root(
        flags=WmoRootFlag(int(header["flags"])),
        modern="MOTX" not in chunks or any(tag in chunks for tag in _MODERN_CHUNKS),
        ambient=header["ambient"],
        ambient_volumes=chunks.array("MAVG" if len(chunks["MAVG"]) else "MAVD", MAVG),
        materials=limited(chunks, "MOMT", MOMT, "materials"),
        texture_names=bytes(chunks["MOTX"]) if "MOTX" in chunks else None,
        scrolls=chunks.array("MOUV", ("<f4", 4)),
        groups=groups,
        group_names=bytes(chunks["MOGN"]),
        group_ids=chunks.array("GFID", "<u4")[: len(groups)].tolist(),
        skybox=_skybox(chunks),
        portal_vertices=chunks.array("MOPV", VECTOR),
        portals=_portals(chunks),
        portal_references=limited(chunks, "MOPR", MOPR, "references to portals"),
        lights=chunks.array("MOLT", MOLT),
        doodad_sets=[
            DoodadSet(name_at(name, 0), first, length)
            for name, first, length, _ in limited(chunks, "MODS", MODS, "doodad sets").tolist()
        ],
        doodads=limited(chunks, "MODD", MODD, "doodads", MAX_BUILDING_DOODADS),
        doodad_names=chunks.array("MODI", "<u4") if "MODI" in chunks else bytes(chunks["MODN"]),
        doodad_intensities=chunks.array("MDDI", "<f4"),
        fogs=chunks.array("MFOG", MFOG),
    )


def _portals(chunks: Chunks) -> Array:
    portals = limited(chunks, "MOPT", MOPT, "portals")
    if (corners := int(portals["count"].sum())) > MAX_BUILDING_RECORDS:  # their ranges can overlap
        raise UnsupportedError(f"the portals have {corners:,} corners; the limit is {MAX_BUILDING_RECORDS:,}")
    return portals


def _skybox(chunks: Chunks) -> Reference:
    """MOSB can hold an artist's whole path, or junk."""
    if len(ids := chunks.array("MOSI", "<u4")):
        return int(ids[0])
    name = name_at(chunks["MOSB"], 0)
    start = name.lower().replace("/", "\\").find("environments\\")
    return name[max(start, 0) :] if name.lower().endswith((".mdx", ".mdl", ".m2")) else ""
