"""A model's sequences, bones and attachment points, which are in the model itself or in a .skel file."""

from typing import Any, NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.errors import GxError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import check_indexes, chunk_rows, chunks, record, table
from renderer.formats.signatures import refuse_lfs_pointer
from renderer.limits import MAX_MODEL_BONES

INSIDE, OWN_KEYS, ALIAS = 0x130, 0x20, 0x40  # of a sequence's flags
# The chunks of an .anim file: the keys of the model's tracks, and of a skeleton's bones and attachments.
MODEL_KEYS, BONE_KEYS, ATTACHMENT_KEYS = ANIM_CHUNKS = b"AFM2", b"AFSB", b"AFSA"


class Sequence(NamedTuple):
    id: int
    variation: int
    start: int  # on the shared timeline of a file before Wrath; in milliseconds, like the duration
    duration: int
    source: int  # the sequence whose keys it plays: itself, unless it is an alias without keys
    external: bool  # whether those keys are in an .anim file
    inherited: bool = False  # whether it is the parent skeleton's, among whose sequences `source` then counts


class Timeline(NamedTuple):
    """All that is needed to read the keys of a group of tracks."""

    data: bytes  # that the tracks' offsets count from
    version: int
    loops: Array  # the lengths of the global sequences
    sequences: list[Sequence]
    anim_files: dict[tuple[int, int], int]  # file numbers, by a sequence's id and variation
    anim_chunk: bytes = MODEL_KEYS


class Rig(NamedTuple):
    bones: Array
    bone_timeline: Timeline
    attachments: Array  # one for each id
    attachment_timeline: Timeline
    parent: int = 0  # the file number of a skeleton's parent


def read_rig(data: bytes, header: Any, version: int, anim_files: dict[tuple[int, int], int]) -> Rig:
    """The rig inside a model."""
    timeline = _timeline(data, header, version, anim_files)
    return Rig(_bones(data, header, version), timeline, _attachments(data, header, version), timeline)


def read_skeleton(data: bytes) -> Rig:
    """A .skel file. Any of its chunks can be absent."""
    refuse_lfs_pointer(data)
    if not data.startswith((b"SK", b"AFID", b"BFID")):
        raise GxError(f"not a skeleton file: it starts with {ascii(data[:4])[1:]}, not 'SKL1'")
    found, version = chunks(data, (b"SKS1", b"SKB1", b"SKA1", b"SKPD", b"AFID")), layouts.CATACLYSM

    def chunk(tag: bytes, layout: layouts.Record) -> tuple[bytes, Any]:
        body = found.get(tag, bytes(layout.itemsize))
        return body, record(body, 0, layout, f"fields of {tag.decode()}")

    timeline = _timeline(*chunk(b"SKS1", layouts.SKELETON_SEQUENCES), version, anim_files(found))
    bones, attachments = chunk(b"SKB1", layouts.SKELETON_BONES), chunk(b"SKA1", layouts.SKELETON_ATTACHMENTS)
    return Rig(
        _bones(*bones, version),
        timeline._replace(data=bones[0], anim_chunk=BONE_KEYS),
        _attachments(*attachments, version),
        timeline._replace(data=attachments[0], anim_chunk=ATTACHMENT_KEYS),
        int(chunk(b"SKPD", layouts.SKELETON_PARENT)[1]["file"]),
    )


def anim_files(found: dict[bytes, bytes]) -> dict[tuple[int, int], int]:
    """The AFID chunk among those of a model or a skeleton."""
    return {
        (id, variation): file for id, variation, file in chunk_rows(found, b"AFID", layouts.ANIM_FILE) if file
    }


def bone_depths(parents: Array) -> Array:
    """How many ancestors each bone has."""
    check_indexes(parents, len(parents), "damaged: a bone's parent is bone", "bones")
    above = np.append(np.maximum(parents, -1), -1)  # so that index -1 is a root above all roots
    depths = (above >= 0).astype(np.int64)
    for _ in range(len(parents).bit_length()):
        depths, above = depths + depths[above], above[above]
    if above.max() >= 0:
        raise GxError(f"damaged: the bones form a cycle, in which bone {above.max()} is its own ancestor")
    return depths[:-1]


def chain_ends(links: Array) -> Array:
    """For records that each link to one, or to themselves: where following the links leads."""
    for _ in range(len(links).bit_length()):  # each round doubles the number of links followed
        links = links[links]
    return links


def _timeline(data: bytes, header: Any, version: int, files: dict[tuple[int, int], int]) -> Timeline:
    records = table(data, header["sequences"], layouts.layouts(version).sequence, "sequences")
    loops = table(data, header["loops"], "<u4", "loops")
    return Timeline(data, version, loops, _sequences(records, version < layouts.WRATH), files)


def _sequences(records: Array, old: bool) -> list[Sequence]:
    numbers = np.arange(len(records))
    is_alias = (records["flags"] & (ALIAS | OWN_KEYS) == ALIAS) & (records["alias"] < len(records))
    source = chain_ends(np.where(is_alias, records["alias"], numbers))
    played = records[source]
    start = played["start"].astype(np.int64) if old else np.zeros_like(numbers)
    durations = np.maximum(played["end"] - start, 0)
    external = (played["flags"] & INSIDE == 0) & (not old)
    columns = records["id"], records["variation"], start, durations, source, external
    return [Sequence(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def _bones(data: bytes, header: Any, version: int) -> Array:
    """A bone stores its own key bone id, but the client goes by the lookup, so that outranks it."""
    bones = table(data, header["bones"], layouts.layouts(version).bone, "bones", MAX_MODEL_BONES)
    lookup = table(data, header["key_bones"], "<i2", "key bones")
    ids = np.flatnonzero((lookup >= 0) & (lookup < len(bones)))
    if (bones["key_bone"][lookup[ids]] != ids).any():
        bones = bones.copy()
        bones["key_bone"][lookup[ids]] = ids
    return bones


def _attachments(data: bytes, header: Any, version: int) -> Array:
    """Of two records with one id, the lookup says which counts. A few that it leaves out are kept too."""
    records = table(data, header["attachments"], layouts.layouts(version).attachment, "attachments")
    if not len(records):
        return records
    lookup = table(data, header["attachment_lookup"], "<i2", "attachment lookups").tolist()
    ids = records["id"].tolist()
    places = {id: place for place, id in reversed(list(enumerate(ids)))}
    places |= {id: place for id, place in enumerate(lookup) if 0 <= place < len(ids) and ids[place] == id}
    chosen: Array = records[[places[id] for id in sorted(places)]]
    return chosen
