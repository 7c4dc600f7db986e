"""How far a model's arrays reach, in all of its sequences at once. Drawing reads only those that it needs."""

from collections.abc import Iterator

import numpy as np

from renderer.errors import UnsupportedError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import Array, gather, record, table
from renderer.formats.m2.model import M2
from renderer.formats.m2.rig import Timeline
from renderer.formats.m2.tracks import Kind, bone_rotation
from renderer.limits import MAX_MODEL_KEYS

# The bytes of a record in each of the header's arrays that nothing draws with. An event's are at least these.
_UNDRAWN = {
    "_sequence_lookup": 2,
    "_key_bones": 2,
    "_replaceable": 2,
    "_collision_indices": 2,
    "_collision_positions": 12,
    "_collision_normals": 12,
    "_events": 36,
    "_camera_lookup": 2,
}
# By a track's name. Any other holds floats, or for compressed gravity as many bytes.
_KINDS = {
    Kind.VECTOR: "translation scale color ambient diffuse",
    Kind.FRACTION: "alpha weight",
    Kind.FLAG: "shown visible enabled",
    Kind.INDEX: "cell",
    Kind.VECTOR_SPLINE: "eye_path target_path",
    Kind.FLOAT_SPLINE: "roll fov_path",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}


def check_undrawn(m2: M2) -> None:
    """Refuse a model whose collision mesh, events or lookups are not all in the file."""
    header = record(m2.data, 0, layouts.layouts(m2.version).header, "header's fields")
    for field, size in _UNDRAWN.items():
        table(m2.data, header[field], f"V{size}", field.strip("_").replace("_", " "), most=np.inf)


def key_extents(m2: M2) -> Iterator[tuple[Timeline, int, dict[int, int]]]:
    """Each timeline, the bytes that its keys need in its own data, and by sequence in their .anim files."""
    rotation = bone_rotation(m2)
    own = m2.colors, m2.weights, m2.transforms, m2.lights, m2.cameras, m2.ribbons, m2.particles
    groups = [
        (m2.timeline, [each for records in own for each in _tracks(records, Kind.QUATERNION)]),
        (m2.rig.bone_timeline, list(_tracks(m2.bones, rotation))),
        (m2.rig.attachment_timeline, list(_tracks(m2.attachments, rotation))),
    ]
    if m2.parent:
        groups.append((m2.parent.bone_timeline, list(_tracks(m2.parent.bones, rotation))))
    for timeline, tracks in groups:
        ends = _ends(timeline, tracks).tolist()
        played = [(n, each) for n, each in enumerate(timeline.sequences) if each.source == n]
        inside = max([ends[-1], *(ends[n] for n, each in played if not each.external)])
        yield timeline, inside, {n: ends[n] for n, each in played if each.external}


def _tracks(records: Array, rotation: Kind) -> Iterator[tuple[Array, int]]:
    """Each column of tracks, and the bytes of one of its values."""
    for name in (records.dtype.names or ()) if len(records) else ():
        if "loop" in (records.dtype[name].names or ()):
            scalar, _, stored = (rotation if name == "rotation" else _KIND_OF.get(name, Kind.FLOAT)).value
            yield records[name], np.dtype(scalar).itemsize * stored


def _ends(timeline: Timeline, columns: list[tuple[Array, int]]) -> Array:
    """Where the keys of each sequence end, and last where those end that belong to no one sequence."""
    ends = np.zeros(len(timeline.sequences) + 1, np.int64)
    if not columns:
        return ends
    tracks = np.concatenate([column for column, _ in columns], dtype=columns[0][0].dtype)
    arrays = np.concatenate([tracks["times"], tracks["values"]])
    value_sizes = np.repeat([size for _, size in columns], [len(column) for column, _ in columns])
    sizes = np.concatenate([np.full(len(tracks), 4), value_sizes])
    owners = np.full(len(arrays), -1)
    if timeline.version >= layouts.WRATH:  # each array is then a list of arrays, one for each sequence
        counts, offsets = arrays["count"].astype(np.int64), arrays["offset"].astype(np.int64)
        gather(timeline.data, offsets + 8 * (counts - 1), counts.clip(0, 1), layouts.ARRAY, "track lists")
        looped = np.tile(tracks["loop"] >= 0, 2)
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
