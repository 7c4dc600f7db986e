"""The keys of every track in every sequence, whether in the model, its skeleton or an .anim file."""

from typing import NamedTuple

import numpy as np

from renderer.arrays import Array, rows_in_spans
from renderer.errors import UnsupportedError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import gather
from renderer.formats.m2.model import M2
from renderer.formats.m2.rig import Timeline
from renderer.formats.m2.tracks import KeyType, bone_rotation, read_anim
from renderer.limits import MAX_MODEL_KEYS
from renderer.lint.inspection import Inspection
from renderer.lint.records import Records, owners

ABSURD = 1e6  # as a distance, a scale, a speed or a rate
LAST_INTERPOLATION = 3  # none, linear, Bezier and Hermite
NO_SEQUENCE = -1  # for keys that belong to no one sequence; it picks the extra last entry of a table
# By a track's name. Any other holds floats.
_KINDS = {
    KeyType.VECTOR: "translation scale color ambient diffuse",
    KeyType.QUATERNION: "rotation",
    KeyType.FRACTION: "alpha weight",
    KeyType.FLAG: "shown visible enabled",
    KeyType.INDEX: "cell",
    KeyType.COMPRESSED_VECTOR: "gravity",  # or a float, as a flag of the emitter says
    KeyType.VECTOR_SPLINE: "eye_path target_path",
    KeyType.FLOAT_SPLINE: "roll fov_path",
}
_KEY_TYPE_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}


class _Column(NamedTuple):
    """One track of each record of a table, such as the rotations of all bones."""

    label: str  # with {} for the record's number
    tracks: Array
    size: int  # the bytes of one value; 0 for an event, which has only times
    is_float: bool
    is_bone: bool = False


class _Lists(NamedTuple):
    """Runs of keys. Each array has an entry for each run."""

    track: Array
    times: Array  # each a count and an offset, as are the values
    values: Array
    size: Array
    is_float: Array
    is_bone: Array
    duration: Array  # of the sequence

    def only(self, chosen: Array) -> "_Lists":
        return _Lists(*(column[chosen] for column in self))


def check_tracks(inspection: Inspection, m2: M2) -> None:
    """Report keys that are out of reach, out of order or not finite, and .anim files that are missing."""
    events = m2.table("events", m2.layout.event)
    own = {
        "colour": m2.colors,
        "weight": m2.weights,
        "texture transform": m2.transforms,
        "light": m2.lights,
        "camera": m2.cameras,
        "ribbon": m2.ribbons,
        "emitter": m2.particles,
        "event": events,
    }
    groups = [
        (m2.timeline, own),
        (m2.rig.bone_timeline, {"bone": m2.bones}),
        (m2.rig.attachment_timeline, {"attachment": m2.attachments}),
    ]
    if m2.rig.bone_timeline.data is m2.data:  # it has no skeleton, so one timeline serves for all
        groups = [(m2.timeline, own | {"bone": m2.bones, "attachment": m2.attachments})]
    if m2.parent:
        groups.append((m2.parent.bone_timeline, {"parent's bone": m2.parent.bones}))
    for timeline, tables in groups:
        columns = [each for label, rows in tables.items() if len(rows) for each in _columns(m2, label, rows)]
        _check_timeline(inspection, timeline, columns)


def _columns(m2: M2, label: str, rows: Array) -> list[_Column]:
    columns, layout = [], m2.layout.weight["weight"]
    is_bone = label.endswith("bone")
    for name in rows.dtype.names or ():
        if name == "moments":
            tracks = np.zeros(len(rows), layout)
            for field in layout.names or ():
                tracks[field] = rows[name]["times" if field == "values" else field]
            columns.append(_Column(f"{label} {{}}", tracks, 0, False))
        elif rows.dtype[name].names == layout.names:
            title = f"{label} {{}}, {name.strip('_').replace('_', ' ')}"
            kind = (
                bone_rotation(m2) if is_bone and name == "rotation" else _KEY_TYPE_OF.get(name, KeyType.FLOAT)
            )
            scalar, _, stored = kind.value
            is_float = scalar == "<f4" or (name == "gravity" and m2.version <= layouts.WRATH)
            columns.append(_Column(title, rows[name], np.dtype(scalar).itemsize * stored, is_float, is_bone))
    return columns


def _check_timeline(inspection: Inspection, timeline: Timeline, columns: list[_Column]) -> None:
    if not columns:
        return
    lengths = np.array([len(column.tracks) for column in columns])
    column_of, row_of = owners(lengths), rows_in_spans(0, lengths)

    def label(track: int) -> str:
        return columns[int(column_of[track])].label.format(row_of[track])

    tracks = np.frombuffer(b"".join(column.tracks.tobytes() for column in columns), columns[0].tracks.dtype)
    records, keyed = inspection.records(label), tracks["times"]["count"] > 0
    loops, kinds = tracks["loop"], tracks["interpolation"]
    for used, name in (keyed, "bad-index"), (~keyed, "stale-index"):
        records.index(loops, len(timeline.loops), "global sequence", used & (loops != -1), name)
    records.forbid("odd-value", kinds > LAST_INTERPOLATION, "it has interpolation type {}", kinds)
    ends = np.maximum(
        *(tracks[field]["offset"].astype(np.int64) + tracks[field]["count"] for field in ("times", "values"))
    )
    message = f"it has no keys, but its arrays reach byte {{:,}} of {len(timeline.data):,}"
    records.forbid("stale-index", ~keyed & (ends > len(timeline.data)), message, ends)
    if timeline.version < layouts.WRATH:
        _check_ranges(records, timeline, tracks)
        track, sequence = np.arange(len(tracks)), np.full(len(tracks), NO_SEQUENCE)
        times, values = tracks["times"], tracks["values"]
    else:
        track, sequence, times, values = _lists_by_sequence(records, timeline, tracks)
    sizes, floats, bones = np.array([column[2:] for column in columns])[column_of[track]].T
    durations = np.array([*(each.duration for each in timeline.sequences), np.inf])[sequence]
    lists = _Lists(track, times, values, sizes, floats > 0, bones > 0, durations)
    has_keys = times["count"] > 0

    external = np.array([*(each.external for each in timeline.sequences), False])
    played = np.array([*(each.source == n for n, each in enumerate(timeline.sequences)), True])
    _check_keys(records, timeline.data, lists.only(has_keys & (played & ~external)[sequence]))
    outside = np.flatnonzero(has_keys & external[sequence])
    outside = outside[sequence[outside].argsort(kind="stable")]
    edges = sequence[outside].searchsorted(np.arange(len(external)))  # of each sequence's share of those
    for number in np.flatnonzero(played & external).tolist():
        id, variation, *_ = timeline.sequences[number]
        name = f"{inspection.search.file.stem}{id:04}-{variation:02}.anim"
        file_id = timeline.anim_files.get((id, variation), 0)
        if file := inspection.needs_part(name, file_id, "missing-anim", f"sequence {number}"):
            with (anim := inspection.at(file)).reading():
                own = lists.only(outside[edges[number] : edges[number + 1]])
                _check_keys(anim.records(label), read_anim(file.read(), timeline.anim_chunk), own)


def _check_ranges(records: Records, timeline: Timeline, tracks: Array) -> None:
    """Before Wrath a track has one run of keys, and for each sequence the first and the last that it uses."""
    counts, offsets = _counts_and_offsets(tracks["ranges"])
    if records.span(offsets, 8 * counts, len(timeline.data), "ranges' bytes", "damaged"):
        return
    _check_total(counts, timeline.data)
    ranges, own = gather(timeline.data, offsets, counts, ("<u4", 2), "ranges of a track"), owners(counts)
    keys = tracks["times"]["count"][own]
    message = "a sequence uses its keys up to {}, but there are {}"
    last = ranges.reshape(-1, 2).max(axis=1)
    records.picked(own).forbid("stale-index", (keys > 0) & (last > keys), message, last, keys)


def _lists_by_sequence(records: Records, timeline: Timeline, tracks: Array) -> tuple[Array, ...]:
    """From Wrath on a track has a list of runs, one for each sequence."""
    counts, time_offsets = _counts_and_offsets(tracks["times"])
    others, value_offsets = _counts_and_offsets(tracks["values"])
    message = "it has times for {} sequences, but values for {}"
    records.forbid("wrong-count", others < counts, message, counts, others)
    ends = np.maximum(time_offsets + 8 * counts, value_offsets + 8 * others)
    message = f"its lists of keys end at byte {{:,}}, but there are {len(timeline.data):,} bytes"
    beyond = (ends > len(timeline.data)) & (counts > 0)
    records.forbid("damaged", beyond, message, ends)
    looped = tracks["loop"] >= 0
    played = np.where(looped, 1, max(len(timeline.sequences), 1))
    counts = np.minimum(np.minimum(counts, others), played) * ~beyond
    _check_total(counts, timeline.data)
    track = owners(counts)
    sequence = np.where(looped[track] | (not timeline.sequences), NO_SEQUENCE, rows_in_spans(0, counts))
    times, values = (
        gather(timeline.data, offsets, counts, layouts.ARRAY, "track lists")
        for offsets in (time_offsets, value_offsets)
    )
    return track, sequence, times, values


def _check_keys(tracks: Records, data: bytes, lists: _Lists) -> None:
    if not len(lists.track):
        return
    records = tracks.picked(lists.track)
    (counts, time_offsets), (others, value_offsets) = map(_counts_and_offsets, (lists.times, lists.values))
    ends = np.maximum(time_offsets + 4 * counts, (value_offsets + lists.size * others) * (lists.size > 0))
    message = f"its keys end at byte {{:,}}, but there are {len(data):,} bytes"
    if records.forbid("damaged", ends > len(data), message, ends):
        return
    records.forbid("wrong-count", others < counts, "it has {} times, but {} values", counts, others)
    _check_total(np.maximum(counts, others), data)
    times, own = gather(data, time_offsets, counts, "<u4", "times"), owners(counts)
    backwards = (times[1:] < times[:-1]) & (own[1:] == own[:-1])
    records.picked(own).forbid(
        "bad-keys", backwards, "a key at {} ms follows one at {} ms", times[1:], times[:-1]
    )
    last = times[np.cumsum(counts) - 1]
    message = "its last key is at {:,} ms, but its sequence lasts {:,.0f}"
    records.forbid("bad-keys", (counts > 1) & (last > 2 * lists.duration), message, last, lists.duration)
    numbers = others * lists.size // 4 * lists.is_float
    values = gather(data, value_offsets, numbers, "<f4", "values")
    if (absurd := ~(abs(values) < ABSURD)).any():
        own = owners(numbers)
        fatal = ~np.isfinite(values) & lists.is_bone[own]  # released models have NaN for an emitter's gravity
        records.picked(own).forbid("not-finite", fatal, "a key holds {}", values)
        records.picked(own).forbid("bad-keys", absurd & ~fatal, "a key holds {:.3g}", values)


def _counts_and_offsets(arrays: Array) -> tuple[Array, Array]:
    return arrays["count"].astype(np.int64), arrays["offset"].astype(np.int64)


def _check_total(counts: Array, data: bytes) -> None:
    """Runs can overlap, so a small file could claim any amount of work."""
    if counts.sum() > (most := max(len(data), MAX_MODEL_KEYS)):
        raise UnsupportedError(f"its tracks have {counts.sum():,} entries; the limit is {most:,}")
