"""How far a model's arrays reach, in all of its sequences at once. Drawing reads only those that it needs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from renderer.errors import UnsupportedError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import Array, gather, record, table
from renderer.formats.m2.model import M2
from renderer.formats.m2.rig import Timeline
from renderer.formats.m2.tracks import KeyType, bone_rotation
from renderer.limits import MAX_MODEL_KEYS

# The bytes of a record in each of the header's arrays that nothing draws with.
_UNDRAWN = {
    "sequence_lookup": 2,
    "key_bones": 2,
    "replaceable": 2,
    "collision_indices": 2,
    "collision_positions": 12,
    "collision_normals": 12,
    "camera_lookup": 2,
}
# By a track's name. Any other holds floats, or for compressed gravity as many bytes.
_KINDS = {
    KeyType.VECTOR: "translation scale color ambient diffuse",
    KeyType.FRACTION: "alpha weight",
    KeyType.FLAG: "shown visible enabled",
    KeyType.INDEX: "cell",
    KeyType.VECTOR_SPLINE: "eye_path target_path",
    KeyType.FLOAT_SPLINE: "roll fov_path",
}
_KEY_TYPE_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}


class _Column(NamedTuple):
    """The times or the values of many tracks."""

    arrays: Array
    looped: Array  # whether each follows a global sequence
    size: int  # of one key


def check_undrawn(m2: M2) -> None:
    """Refuse a model whose collision mesh or lookups are not all in the file."""
    header = _header(m2)
    for field, size in _UNDRAWN.items():
        table(m2.data, header[field], f"V{size}", field.strip("_").replace("_", " "), most=np.inf)


def check_shadow_batches(m2: M2, skin: bytes) -> None:
    """Likewise for the last array of a skin, which came with Cataclysm."""
    if m2.version > layouts.WRATH:
        where = record(skin, 4 + layouts.VIEW.itemsize, layouts.ARRAY, "header's fields")
        # A skin that was converted from Wrath's can have its vertices in the place of this field.
        if record(skin, 4, layouts.VIEW, "header's fields")["vertices"]["offset"] > 4 + layouts.VIEW.itemsize:
            table(skin, where, "V12", "shadow batches")


def key_extents(m2: M2) -> Iterator[tuple[Timeline, int, dict[int, int]]]:
    """Each timeline, the bytes that its keys need in its own data, and by sequence in their .anim files."""
    rotation = bone_rotation(m2)
    events = table(m2.data, _header(m2)["events"], layouts.layouts(m2.version).event, "events")
    own = m2.colors, m2.weights, m2.transforms, m2.lights, m2.cameras, m2.ribbons, m2.particles, events
    groups = [
        (m2.timeline, [each for records in own for each in _columns(records, KeyType.QUATERNION)]),
        (m2.rig.bone_timeline, list(_columns(m2.bones, rotation))),
        (m2.rig.attachment_timeline, list(_columns(m2.attachments, rotation))),
    ]
    if m2.parent:
        groups.append((m2.parent.bone_timeline, list(_columns(m2.parent.bones, rotation))))
    for timeline, columns in groups:
        ends = _ends(timeline, columns).tolist()
        played = [(n, each) for n, each in enumerate(timeline.sequences) if each.source == n]
        inside = max([ends[-1], *(ends[n] for n, each in played if not each.external)])
        yield timeline, inside, {n: ends[n] for n, each in played if each.external}


def _header(m2: M2) -> Any:
    return record(m2.data, 0, layouts.layouts(m2.version).header, "header's fields")


def _columns(records: Array, rotation: KeyType) -> Iterator[_Column]:
    for name in (records.dtype.names or ()) if len(records) else ():
        if "loop" in (fields := records.dtype[name].names or ()):
            tracks, looped = records[name], records[name]["loop"] >= 0
            scalar, _, stored = (
                rotation if name == "rotation" else _KEY_TYPE_OF.get(name, KeyType.FLOAT)
            ).value
            sizes = {"ranges": 8, "times": 4, "values": np.dtype(scalar).itemsize * stored}
            yield from (_Column(tracks[field], looped, sizes[field]) for field in fields if field in sizes)


def _ends(timeline: Timeline, columns: list[_Column]) -> Array:
    """Where the keys of each sequence end, and last where those end that belong to no one sequence."""
    ends = np.zeros(len(timeline.sequences) + 1, np.int64)
    if not columns:
        return ends
    arrays = np.concatenate([each.arrays.view("<u8") for each in columns]).view(layouts.ARRAY)
    sizes = np.repeat([each.size for each in columns], [len(each.arrays) for each in columns])
    owners = np.full(len(arrays), -1)
    if timeline.version >= layouts.WRATH:  # each array is then a list of arrays, one for each sequence
        counts, offsets = arrays["count"].astype(np.int64), arrays["offset"].astype(np.int64)
        gather(timeline.data, offsets + 8 * (counts - 1), counts.clip(0, 1), layouts.ARRAY, "track lists")
        looped = np.concatenate([each.looped for each in columns])
        counts = np.minimum(counts, np.where(looped, 1, max(len(timeline.sequences), 1)))
        if counts.sum() > MAX_MODEL_KEYS:
            raise UnsupportedError(f"its tracks have {counts.sum():,} lists; the limit is {MAX_MODEL_KEYS:,}")
        arrays, sizes = (
            gather(timeline.data, offsets, counts, layouts.ARRAY, "track lists"),
            sizes.repeat(counts),
        )
        places = np.arange(len(arrays)) - (np.cumsum(counts) - counts).repeat(counts)
        owners = np.where(looped.repeat(counts), -1, places)
    np.maximum.at(ends, owners, (arrays["offset"] + arrays["count"] * sizes) * (arrays["count"] > 0))
    return ends
