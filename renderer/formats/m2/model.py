"""The .m2 file itself."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from renderer.errors import GxError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import Array, check_indexes, chunks, record, table, text
from renderer.gx.combiner import EGxTexBlend
from renderer.gx.vertex import EGxVertexBufferFormat
from renderer.limits import MAX_MODEL_BONES, MAX_MODEL_EMITTERS

EMITTER_CHUNKS = b"EXPT", b"EXP2", b"PGD1", b"GPID", b"RPID"
HAS_COMBINERS, LATE_EMITTERS = 0x8, 0x200  # of the model's flags
INSIDE, OWN_KEYS, ALIAS = 0x130, 0x20, 0x40  # of a sequence's


class Sequence(NamedTuple):
    id: int
    variation: int
    start: int  # on the shared timeline of a file before Wrath; in milliseconds, like the duration
    duration: int
    source: int  # the sequence whose keys it plays: itself, unless it is an alias without keys
    external: bool  # whether those keys are in an .anim file


class TextureSlot(NamedTuple):
    type: int  # 0: the name says which file; otherwise the game chooses one
    flags: int
    name: str


class FileNumbers(NamedTuple):
    """How a chunked file names other files."""

    textures: list[int]
    skins: list[int]
    anims: dict[tuple[int, int], int]  # by a sequence's id and variation
    skeleton: int


@dataclass(frozen=True, eq=False)
class M2:
    """The arrays are views of `data`, with the fields that `layouts` gives them."""

    data: bytes
    version: int
    name: str
    flags: int
    numbers: FileNumbers | None  # None: the file has no MD21 wrapper
    loops: Array  # the lengths of the global sequences
    sequences: list[Sequence]
    bones: Array
    depths: Array  # how many ancestors each bone has
    vertices: Array
    views: Array  # empty from Wrath on, where they are .skin files
    view_count: int
    colors: Array
    textures: list[TextureSlot]
    weights: Array
    transforms: Array
    materials: Array
    bone_lookup: Array
    texture_lookup: Array
    coord_lookup: Array
    weight_lookup: Array
    transform_lookup: Array
    combiners: Array
    lights: Array
    cameras: Array
    ribbons: Array
    particles: Array  # the emitters
    chunks: dict[bytes, bytes]  # those of an MD21 file that add to its emitters


def read_m2(data: bytes) -> M2:
    whole = data
    data, numbers = _unwrap(data) if data.startswith(b"MD21") else (data, None)
    version = _version(data)
    layout = layouts.layouts(version)
    header = record(data, 0, layout.header, "header's fields")

    def read(field: str, dtype: Any, **limit: float) -> Array:
        return table(data, header[field], dtype, field.replace("_lookup", " lookups"), **limit)

    bones = read("bones", layout.bone, most=MAX_MODEL_BONES)
    old = version < layouts.WRATH
    views = read("views", layouts.VIEW) if old else np.empty(0, layouts.VIEW)
    late = version >= layouts.CATACLYSM or (version > layouts.WRATH and header["flags"] & LATE_EMITTERS)
    return M2(
        data=data,
        version=version,
        name=text(data, header["name"], "name's letters"),
        flags=int(header["flags"]),
        numbers=numbers,
        loops=read("loops", "<u4"),
        sequences=_sequences(read("sequences", layout.sequence), old),
        bones=bones,
        depths=_depths(bones["parent"]),
        vertices=read("vertices", EGxVertexBufferFormat.PBNT2.dtype, most=math.inf),
        views=views,
        view_count=len(views) if old else int(header["view_count"]),
        colors=read("colors", layout.color),
        textures=_textures(data, read("textures", layouts.TEXTURE), numbers.textures if numbers else []),
        weights=read("weights", layout.weight),
        transforms=read("transforms", layout.transform),
        materials=read("materials", layouts.MATERIAL),
        bone_lookup=read("bone_lookup", "<u2"),
        texture_lookup=read("texture_lookup", "<u2"),
        coord_lookup=read("coord_lookup", "<u2"),
        weight_lookup=read("weight_lookup", "<u2"),
        transform_lookup=read("transform_lookup", "<u2"),
        combiners=_combiners(data, header),
        lights=read("lights", layout.light),
        cameras=read("cameras", layout.camera),
        ribbons=read("ribbons", layout.ribbon, most=MAX_MODEL_EMITTERS),
        particles=read("particles", layout.late_emitter if late else layout.emitter, most=MAX_MODEL_EMITTERS),
        chunks=chunks(whole, EMITTER_CHUNKS) if numbers else {},
    )


def _unwrap(data: bytes) -> tuple[bytes, FileNumbers]:
    found = chunks(data, (b"MD21", b"TXID", b"SFID", b"AFID", b"SKID"))

    def rows(tag: bytes, dtype: Any = "<u4") -> list[Any]:
        body = found.get(tag, b"")
        return list(table(body, (len(body) // np.dtype(dtype).itemsize, 0), dtype, "file numbers").tolist())

    anims = {(id, variation): file for id, variation, file in rows(b"AFID", layouts.ANIM_FILE)}
    numbers = FileNumbers(rows(b"TXID"), rows(b"SFID"), anims, max(rows(b"SKID"), default=0))
    return found.get(b"MD21", b""), numbers


def _version(data: bytes) -> int:
    if not data.startswith(b"MD20"):
        raise GxError(f"not an M2 model: it starts with {ascii(data[:4])[1:]}, not 'MD20' or 'MD21'")
    version = int(record(data, 4, "<u4", "header's fields"))
    if not layouts.OLDEST <= version <= layouts.NEWEST:
        raise GxError(f"M2 version {version} is not read; versions {layouts.OLDEST} to {layouts.NEWEST} are")
    return version


def _sequences(records: Array, old: bool) -> list[Sequence]:
    numbers = np.arange(len(records))
    is_alias = (records["flags"] & (ALIAS | OWN_KEYS) == ALIAS) & (records["alias"] < len(records))
    source = np.where(is_alias, records["alias"], numbers)
    for _ in range(len(records).bit_length()):  # each round doubles the links followed
        source = source[source]
    played = records[source]
    start = played["start"].astype(np.int64) if old else np.zeros_like(numbers)
    external = (played["flags"] & INSIDE == 0) & (not old)
    columns = records["id"], records["variation"], start, (played["end"] - start).clip(0), source, external
    return [Sequence(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _depths(parents: Array) -> Array:
    check_indexes(parents, len(parents), "damaged: a bone's parent is bone", "bones")
    above = np.pad(parents.clip(-1), (0, 1), constant_values=-1)  # so that index -1 is a root above all roots
    depths = (above >= 0).astype(np.int64)
    for _ in range(len(parents).bit_length()):
        depths, above = depths + depths[above], above[above]
    if above.max() >= 0:
        raise GxError(f"damaged: the bones form a cycle, in which bone {above.max()} is its own ancestor")
    return depths[:-1]


def _textures(data: bytes, records: Array, numbers: list[int]) -> list[TextureSlot]:
    files = {slot: f"{number}.blp" for slot, number in enumerate(numbers) if number}
    return [
        TextureSlot(type, flags, text(data, name, "texture names") or files.get(slot, ""))
        for slot, (type, flags, name) in enumerate(records.tolist())
    ]


def _combiners(data: bytes, header: Any) -> Array:
    nothing, old = np.empty(0, "<u2"), header["version"] < layouts.WRATH
    if not header["flags"] & HAS_COMBINERS:
        return nothing
    try:
        ops = table(data, record(data, header.nbytes, layouts.ARRAY, "header's fields"), "<u2", "combiners")
        if old:
            check_indexes(ops, len(EGxTexBlend), "a combiner is", "combiners")
    except GxError:
        if old:  # converted from a newer file, it kept the flag without the table
            return nothing
        raise
    return ops
