"""The keys that many tracks have in one sequence, read all at once."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np

from renderer.arrays import Array, finite
from renderer.errors import GxError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import chunks, gather
from renderer.formats.m2.model import M2
from renderer.formats.m2.rig import ANIM_CHUNKS, MODEL_KEYS, Timeline
from renderer.formats.signatures import refuse_lfs_pointer
from renderer.limits import MAX_MODEL_KEYS


class KeyType(Enum):
    """How a key is stored: the scalar, how many are used, and how many there are."""

    VECTOR = "<f4", 3, 3
    QUATERNION = "<f4", 4, 4
    SHORT_QUATERNION = "<i2", 4, 4
    FRACTION = "<i2", 1, 1
    FLOAT = "<f4", 1, 1
    FLAG = "u1", 1, 1
    INDEX = "<u2", 1, 1
    COMPRESSED_VECTOR = "i1", 4, 4  # a byte each for the direction's x and y, and a short for the length
    VECTOR_SPLINE = "<f4", 3, 9  # two tangents follow the value
    FLOAT_SPLINE = "<f4", 1, 3


class Keys(NamedTuple):
    """`times` and `values` hold each track's keys in turn; the rest have an entry for each track."""

    counts: Array
    times: Array  # milliseconds from the start of the sequence
    values: Array  # (keys, components)
    smooth: Array  # if not, a key holds until the next
    periods: Array  # the length of the global sequence that it follows, or -1


class _Spans(NamedTuple):
    counts: Array
    times: Array  # offsets, as are the values
    values: Array


def bone_rotation(model: M2) -> KeyType:
    """How this model stores the rotations of its bones."""
    return KeyType.QUATERNION if model.version < layouts.BURNING_CRUSADE else KeyType.SHORT_QUATERNION


def read_anim(data: bytes, tag: bytes = MODEL_KEYS) -> bytes:
    """The bytes that offsets into an .anim file count from: those of one chunk, if it has chunks."""
    refuse_lfs_pointer(data)
    return chunks(data, (tag,)).get(tag, b"") if data.startswith(ANIM_CHUNKS) else data


def read_keys(
    timeline: Timeline, tracks: Array, kind: KeyType, sequence: int, anim: Callable[[int], bytes | None]
) -> Keys:
    """`anim` gives the .anim file of an external sequence; where it gives None, there are no such keys."""
    scalar, used, stored = kind.value
    if not tracks["times"]["count"].any():
        none = np.zeros(len(tracks), np.int64)
        return Keys(none, none[:0], _decoded(np.empty((0, used), np.float32), kind), none > 0, none)
    dtype = np.dtype((scalar, (stored,)))
    looped = tracks["loop"] >= 0
    # A global sequence that is not there has no length, so the track keeps its first key.
    periods = np.append(timeline.loops, 0).take(tracks["loop"], mode="clip")
    files = [(timeline.data, np.ones(len(tracks), bool))]
    if timeline.version < layouts.WRATH:
        spans = _shared_timeline(timeline, tracks, looped, sequence, dtype.itemsize)
    else:
        # The client falls back on the first sequence's keys, which is how a constant is stored.
        own = np.where(looped | (tracks["times"]["count"] <= sequence), 0, sequence)
        spans = _own_timeline(timeline, tracks, own)
        for number in {0, sequence}:
            outside = (own == number) & ~looped & (spans.counts > 0)
            if number < len(timeline.sequences) and timeline.sequences[number].external and outside.any():
                files[0][1][outside] = False
                if (data := anim(number)) is None:
                    spans.counts[outside] = 0
                else:
                    files.append((data, outside))
    if (total := spans.counts.sum()) > MAX_MODEL_KEYS:
        raise GxError(f"one sequence's tracks have {total:,} keys; the limit is {MAX_MODEL_KEYS:,}")

    times, values = np.empty(total, np.int64), np.empty((total, used), np.float32)
    for data, inside in files:
        where = "" if data is timeline.data else " in the .anim file"
        keys, counts = np.repeat(inside, spans.counts), spans.counts * inside
        times[keys] = gather(data, spans.times, counts, "<u4", f"times of a track{where}")
        values[keys] = gather(data, spans.values, counts, dtype, f"values of a track{where}")[:, :used]
    if timeline.sequences:
        times -= np.repeat(~looped * timeline.sequences[sequence].start, spans.counts)
    smooth = (tracks["interpolation"] > 0) & (kind is not KeyType.FLAG)  # a switch is never half on
    return Keys(spans.counts, times, _decoded(values, kind), smooth, np.where(looped, periods, -1))


def _shared_timeline(timeline: Timeline, tracks: Array, looped: Array, sequence: int, size: int) -> _Spans:
    """Each sequence has a range of the track's keys, both ends included. With no ranges it has them all."""
    whole = _spans(tracks["times"], tracks["values"])
    ranged = ~looped & (tracks["ranges"]["count"] > sequence)
    first, last = _entries(timeline, tracks["ranges"], sequence, ranged).view("<u4").reshape(-1, 2).T
    final = whole.counts - 1
    first = np.minimum(first, final).clip(0)
    last = np.minimum(np.where(ranged, np.maximum(last, first), final), final)
    return _Spans(last - first + 1, whole.times + 4 * first, whole.values + size * first)


def _own_timeline(timeline: Timeline, tracks: Array, own: Array) -> _Spans:
    present = np.minimum(tracks["times"]["count"], tracks["values"]["count"]) > own
    return _spans(*(_entries(timeline, tracks[field], own, present) for field in ("times", "values")))


def _entries(timeline: Timeline, lists: Array, number: Array | int, present: Array) -> Array:
    """One entry from each track's list of an entry for each sequence."""
    starts, entries = lists["offset"].astype(np.int64), np.zeros(len(lists), layouts.ARRAY)
    ends = starts + layouts.ARRAY.itemsize * (lists["count"].astype(np.int64) - 1)
    for places in (ends, starts + layouts.ARRAY.itemsize * number):  # the last is read to check the count
        entries[present] = gather(
            timeline.data, places, present.astype(np.int64), layouts.ARRAY, "track lists"
        )
    return entries


def _spans(times: Array, values: Array) -> _Spans:
    columns = np.minimum(times["count"], values["count"]), times["offset"], values["offset"]
    return _Spans(*(column.astype(np.int64) for column in columns))


def _decoded(values: Array, kind: KeyType) -> Array:
    if kind is KeyType.SHORT_QUATERNION:
        return np.where(values < 0, values + 32768, values - 32767) / 32767
    if kind is KeyType.COMPRESSED_VECTOR:
        across, length = values[:, :2] / 128, 0.04238648 * (values[:, 2:3] % 256 + 256 * values[:, 3:])
        up = np.sqrt((1 - (across**2).sum(axis=1, keepdims=True)).clip(0))
        return np.hstack([across * np.abs(length), up * length])
    if kind is KeyType.FRACTION:
        return values / 32767
    return finite(values)
