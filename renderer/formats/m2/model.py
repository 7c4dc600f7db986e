"""The .m2 file itself."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from renderer.arrays import Array
from renderer.errors import GxError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import check_indexes, chunk_rows, chunks, record, table, text
from renderer.formats.m2.rig import MODEL_KEYS, Rig, Sequence, Timeline, anim_files, bone_depths, read_rig
from renderer.formats.signatures import M2_TAGS
from renderer.gx.combiner import EGxTexBlend
from renderer.gx.vertex import EGxVertexBufferFormat
from renderer.limits import MAX_MODEL_EMITTERS, MAX_MODEL_RECORDS

HAS_COMBINERS, LATE_EMITTERS = 0x8, 0x200  # of the model's flags

HEADER_BYTES = 512  # which hold the header of any version


class TextureSlot(NamedTuple):
    type: int  # 0: the name says which file; otherwise the game chooses one
    flags: int
    name: str


class FileNumbers(NamedTuple):
    """How a chunked file names other files."""

    textures: list[int]
    skins: list[int]
    skeleton: int
    unborrowed: list[int]  # the ids of animations that it must not take from its skeleton's parent


@dataclass(frozen=True, eq=False)
class M2:
    """The arrays are views of `data`, with the fields that `layouts` gives them."""

    data: bytes
    header: Any
    version: int
    name: str
    flags: int
    numbers: FileNumbers | None  # None: the file has no MD21 wrapper
    chunks: dict[bytes, bytes]  # the wrapper's other chunks, by tag
    rig: Rig
    parent: Rig | None  # the skeleton that its own borrows sequences from
    sequences: list[Sequence]  # the rig's, then the borrowed ones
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

    @property
    def layout(self) -> layouts.Layouts:
        return layouts.layouts(self.version)

    def table(self, field: str, dtype: DTypeLike, most: float = MAX_MODEL_RECORDS) -> Array:
        """The array that a field of the header leads to. This serves for those that drawing does not need."""
        return _table(self.data, self.header, field, dtype, most)

    @property
    def bounds(self) -> Any:
        return self.header["bounds"]

    @property
    def bones(self) -> Array:
        return self.rig.bones

    @property
    def attachments(self) -> Array:
        return self.rig.attachments

    @property
    def timeline(self) -> Timeline:
        """For the tracks that never leave the model: all but those of bones and attachment points."""
        return self.rig.bone_timeline._replace(data=self.data, anim_chunk=MODEL_KEYS)

    def bones_in(self, sequence: Sequence) -> tuple[Array, Timeline]:
        """The bones as a sequence moves them: one that is borrowed brings the parent's keys and pivots."""
        if not (sequence.inherited and self.parent):
            return self.bones, self.rig.bone_timeline
        bones, shared = _without_keys(self.bones), min(len(self.bones), len(self.parent.bones))
        for field in ("translation", "rotation", "scale", "pivot"):
            bones[field][:shared] = self.parent.bones[field][:shared]
        return bones, self.parent.bone_timeline


def read_m2(data: bytes) -> M2:
    """The model in a file, without what its .skel, .skin and .anim files hold."""
    found = _unwrap(data)
    numbers = _file_numbers(found) if found else None
    data = found.pop(b"MD21", data)
    header = _header(data)
    version = int(header["version"])
    layout, read = layouts.layouts(version), partial(_table, data, header)
    rig = read_rig(data, header, version, anim_files(found))
    old = version < layouts.WRATH
    views = read("views", layouts.VIEW) if old else np.empty(0, layouts.VIEW)
    late = version >= layouts.CATACLYSM or (version > layouts.WRATH and header["flags"] & LATE_EMITTERS)
    return M2(
        data=data,
        header=header,
        version=version,
        name=text(data, header["name"], "name's letters"),
        flags=int(header["flags"]),
        numbers=numbers,
        chunks=found,
        rig=rig,
        parent=None,
        sequences=rig.bone_timeline.sequences,
        depths=bone_depths(rig.bones["parent"]),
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
    )


def read_bounds(head: bytes) -> Array:
    """A model's record of bounds, from the first HEADER_BYTES of its file."""
    bounds: Array = _header(head[8:] if head.startswith(b"MD21") else head)["bounds"]
    return bounds


def with_skeleton(m2: M2, rig: Rig, parent: Rig | None = None) -> M2:
    """The model with a .skel file's rig in place of its own, and the sequences that a parent lends it."""
    sequences = rig.bone_timeline.sequences
    if parent:
        refused = {sequence.id for sequence in sequences} | set(m2.numbers.unborrowed if m2.numbers else ())
        lent = [each for each in parent.bone_timeline.sequences if each.id not in refused]
        sequences = [*sequences, *(each._replace(inherited=True) for each in lent)]
    # Where the child has no bones or attachment points, its parent's stand in, without their keys.
    if parent and not len(rig.bones):
        rig = rig._replace(bones=_without_keys(parent.bones))
    if parent and not len(rig.attachments):
        rig = rig._replace(attachments=_without_keys(parent.attachments))
    return replace(m2, rig=rig, parent=parent, sequences=sequences, depths=bone_depths(rig.bones["parent"]))


def _without_keys(records: Array) -> Array:
    records = records.copy()
    for field in {"translation", "rotation", "scale", "shown"}.intersection(records.dtype.names or ()):
        records[field]["times"] = (0, 0)
    return records


def _unwrap(data: bytes) -> dict[bytes, bytes]:
    """The chunks of a newer file, in whatever order they come. An older file has none."""
    if data.startswith(b"MD20"):
        return {}
    try:
        found = chunks(data, M2_TAGS)
    except GxError:
        if data.startswith(M2_TAGS):
            raise
        return {}
    if b"MD21" not in found and data.startswith(M2_TAGS):
        raise GxError("damaged or cut short: there is no MD21 chunk")
    return found if b"MD21" in found else {}


def _file_numbers(found: dict[bytes, bytes]) -> FileNumbers:
    unborrowed = chunk_rows(found, b"PABC", "<u2")
    if len(unborrowed) % 8 == 0:  # the chunk may be padded with zeros to 16 bytes
        unborrowed = list(np.trim_zeros(unborrowed, "b"))
    skeleton = max(chunk_rows(found, b"SKID"), default=0)
    return FileNumbers(chunk_rows(found, b"TXID"), chunk_rows(found, b"SFID"), skeleton, unborrowed)


def _header(data: bytes) -> Any:
    if not data.startswith(b"MD20"):
        raise GxError(f"not an M2 model: it starts with {ascii(data[:4])[1:]}, not 'MD20' or 'MD21'")
    version = int(record(data, 4, "<u4", "header's fields"))
    if not layouts.OLDEST <= version <= layouts.NEWEST:
        raise GxError(f"M2 version {version} is not read; versions {layouts.OLDEST} to {layouts.NEWEST} are")
    return record(data, 0, layouts.layouts(version).header, "header's fields")


def _table(data: bytes, header: Any, field: str, dtype: DTypeLike, most: float = MAX_MODEL_RECORDS) -> Array:
    return table(data, header[field], dtype, field.replace("_lookup", " lookups").replace("_", " "), most)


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
