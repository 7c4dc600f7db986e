"""A model's bones as nodes, and its animations as their channels.

A bone's node stands at its pivot, so its tracks carry over as they are. That is not so for a bone that faces
the camera, or that ignores some of its parent's movement. Its node hangs from the model's, and its keys are
sampled from `model.pose`.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

import renderer as gx
from renderer.errors import UnsupportedError
from renderer.gltf.glb import Document, Json, sanitized
from renderer.limits import MAX_MODEL_KEYS
from renderer.records import Track

PATHS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}  # with their values at rest
_IGNORES_PARENT = 0x7  # of a bone's flags
_SAMPLE_SECONDS, _FINEST_SECONDS = 1 / 15, 2e-4
_SAMPLE_ERROR = 0.001  # of the model's size
_MAX_EVEN_SAMPLES = 256
_BONES_AT_ONCE = 1500  # with more in one call, numpy starts threads that cost more than they save


class Rig:
    """`joints` has each bone's node, and last the model's own, for the vertices that follow no bone."""

    def __init__(
        self, document: Document, model: "gx.Model", root: int, animations: Sequence[int], used: Iterable[int]
    ) -> None:
        """`used` are the bones that something follows. No other is worth sampling."""
        self._document, self._model = document, model
        self._tracks = {number: model.bone_tracks(number) for number in animations}
        self.pivots = np.array([*(bone.pivot for bone in model.bones), (0, 0, 0)], float)
        positions = sanitized(model.mesh.vertices["position"])
        self._size = float(np.ptp(positions, axis=0).max()) if len(positions) else 1.0
        self._sampled = {
            bone.number
            for bone in (model.bones[number] for number in self._with_ancestors(used))
            if bone.billboard
            or bone.flags & _IGNORES_PARENT
            or any(tracks[bone.number].pivot != bone.pivot for tracks in self._tracks.values())
        }
        parents = [
            -1 if bone.parent is None or bone.number in self._sampled else bone.parent for bone in model.bones
        ]
        self._rests = self.pivots[:-1] - self.pivots[parents]
        self.joints = [
            document.node(
                None,
                name=bone.name or f"Bone {bone.number}",
                translation=rest.tolist(),
                extras={"bone": bone.number, "parent": bone.parent, "flags": bone.flags},
            )
            for bone, rest in zip(model.bones, self._rests, strict=True)
        ] + [root]
        for node, parent in zip(self.joints, parents, strict=False):
            document.lists["nodes"][self.joints[parent]].setdefault("children", []).append(node)
        if any(model.bones[number].billboard for number in self._sampled):
            document.losses.add("billboards")

    def add_skin(self) -> int:
        inverse_binds = np.tile(np.eye(4), (len(self.joints), 1, 1))
        inverse_binds[:, 3, :3] = -self.pivots  # glTF stores a matrix column by column
        skin = {"joints": self.joints, "inverseBindMatrices": self._document.accessor(inverse_binds)}
        return self._document.add("skins", skin | {"skeleton": self.joints[-1]})

    def add_animations(self) -> None:
        """Each as long as its sequence. A model that is always at rest gets none."""
        found = {number: list(self._channels(number)) for number in self._tracks}
        if all(len(channels) == 1 for channels in found.values()):
            return
        for number, channels in found.items():
            sequence = self._model.sequences[number]
            animation: Json = {"name": sequence.name, "channels": [], "samplers": []}
            for node, path, (times, values, smooth, _) in channels:
                target = {"node": node, "path": path}
                animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
                sampler = {
                    "input": self._document.accessor(times, bounded=True),
                    "output": self._document.accessor(values),
                }
                animation["samplers"].append(sampler if smooth else sampler | {"interpolation": "STEP"})
            animation["extras"] = {"id": sequence.id, "variation": sequence.variation}
            self._document.add("animations", animation)

    def _channels(self, number: int) -> Iterator[tuple[int, str, Track]]:
        """The node, path and keys of each track that leaves its rest. The first only gives the length."""
        bones = self._tracks[number]
        seconds = self._length(number)
        ends = np.unique([0, seconds])
        yield self.joints[-1], "translation", Track(ends, np.zeros((len(ends), 3)), False, None)
        sampled = self._sample(number, seconds)
        for bone, tracks in enumerate(bones):
            for (path, rest), track in zip(PATHS.items(), sampled.get(bone) or tracks[:3], strict=True):
                if len(track.times) > 1 or track.values[0].tolist() != list(rest):
                    track = _within(track, seconds)
                    offset = self._rests[bone] if path == "translation" else 0
                    yield self.joints[bone], path, track._replace(values=track.values + offset)

    def _length(self, number: int) -> float:
        """That of the sequence; or where only global sequences move anything, whole turns of the longest."""
        seconds = self._model.sequences[number].seconds
        loops = {track.loop for bone in self._tracks[number] for track in bone[:3] if len(track.times) > 1}
        if longest := None not in loops and max(filter(None, loops), default=0):
            seconds = longest * max(1, math.ceil(seconds / longest))
        if any(loop and abs(math.remainder(seconds, loop)) > 1e-3 for loop in loops):
            self._document.losses.add("loops that outlast their animation")
        return seconds

    def _sample(self, number: int, seconds: float) -> dict[int, list[Track]]:
        """Poses at every key that moves these bones, and between those wherever they do not move evenly."""
        if not (bones := sorted(self._sampled)):
            return {}
        moving = [track for bone in self._with_ancestors(bones) for track in self._tracks[number][bone][:3]]
        keys = [_within(track, seconds).times for track in moving if len(track.times) > 1]
        end = max(seconds - _FINEST_SECONDS, 0)  # at the end itself, the next turn begins
        even = np.linspace(0, end, min(int(end / _SAMPLE_SECONDS) + 2, _MAX_EVEN_SAMPLES) if keys else 1)
        ticks = np.rint(np.concatenate([even, *keys]).clip(0, end) / _FINEST_SECONDS)
        times = np.unique(ticks) * _FINEST_SECONDS
        # A turn moves a vertex by less than this share of the model's size.
        tolerance = _SAMPLE_ERROR * np.array([2, 2, 2, self._size])
        poses, starts = self._poses(number, times, bones), np.arange(len(times) - 1)
        while len(starts := starts[np.diff(times)[starts] > 1.5 * _FINEST_SECONDS]):
            _check_count(len(times) * len(bones))
            middles = (times[starts] + times[starts + 1]) / 2
            between = self._poses(number, middles, bones)
            errors = np.abs(between - (poses[starts] + poses[starts + 1]) / 2)
            uneven = (errors > tolerance).any(axis=(1, 2, 3))
            starts = starts[uneven]
            times = np.insert(times, starts + 1, middles[uneven])
            poses = np.insert(poses, starts + 1, between[uneven], 0)
            starts = starts + np.arange(len(starts))  # where those keys are now
            starts = np.sort(np.concatenate([starts, starts + 1]))  # both halves are tested next
        poses[..., 3] -= self.pivots[bones]
        return {
            bone: [_thinned(Track(times, values, True, None)) for values in decomposed(poses[:, place])]
            for place, bone in enumerate(bones)
        }

    def _poses(self, number: int, times: np.ndarray, bones: list[int]) -> np.ndarray:
        """(times, bones, 3, 4): the axes of each bone's node, and the place of its pivot."""
        chunks = np.array_split(times, min(len(times), 1 + len(times) * len(self.pivots) // _BONES_AT_ONCE))
        poses = sanitized(np.concatenate([self._model.pose(number, each)[:, bones, :3] for each in chunks]))
        poses[..., 3] += np.einsum("tbij,bj->tbi", poses[..., :3], self.pivots[bones])
        return poses

    def _with_ancestors(self, bones: Iterable[int]) -> set[int]:
        found: set[int] = set()
        for first in bones:
            bone: int | None = first
            while bone is not None and bone not in found:
                found.add(bone)
                bone = self._model.bones[bone].parent
        return found


def decomposed(matrices: np.ndarray) -> list[np.ndarray]:
    """The translations, rotations and scales that come nearest to (n, 3 or 4, 4) matrices."""
    axes = matrices[:, :3, :3]
    scales = np.linalg.norm(axes, axis=1) * np.where(np.linalg.det(axes) < 0, -1, 1)[:, None]
    rotations = axes / np.where(scales, scales, 1)[:, None]
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    # Bar-Itzhack's method: the nearest rotation is this matrix's last eigenvector.
    symmetric = [
        [xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, yy - xx - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, zz - xx - yy, yx - xy],
        [zy - yz, xz - zx, yx - xy, xx + yy + zz],
    ]
    return [matrices[:, :3, 3], np.linalg.eigh(np.transpose(symmetric, (2, 0, 1)))[1][..., -1], scales]


def _thinned(track: Track) -> Track:
    """With one key, if all are alike."""
    is_still = np.ptp(track.values, axis=0).max() < 1e-6
    return track._replace(times=track.times[:1], values=track.values[:1]) if is_still else track


def _within(track: Track, seconds: float) -> Track:
    """The track from 0 to `seconds` as glTF wants it: with rising times, and rotations of length 1."""
    times, values = np.maximum.accumulate(track.times), sanitized(track.values)
    if values.shape[1] == 4:
        lengths = np.linalg.norm(values, axis=1, keepdims=True)
        values = np.where(lengths > 1e-9, values / lengths.clip(1e-9), PATHS["rotation"])
        # Not every program turns the short way.
        flips = np.einsum("ij,ij->i", values[1:], values[:-1]) < -1e-3
        values[1:] *= np.cumprod(1 - 2 * flips)[:, None]
    if len(times) == 1:
        return Track(np.zeros(1), values, False, None)
    if track.loop:
        times, values = _cut(times, values, track.smooth, track.loop)
        _check_count(len(times) * (turns := max(1, math.ceil(seconds / track.loop - 1e-9))))
        times = (times + track.loop * np.arange(turns)[:, None]).ravel()
        return _within(Track(times, np.tile(values, (turns, 1)), track.smooth, None), seconds)
    times, values = _cut(times, values, track.smooth, seconds)
    # Two keys at one time are a jump. The earlier is moved back, by no less than a float32 can tell.
    gaps = np.arange(len(times)) * max(1e-5, seconds * 5e-7)
    times = np.minimum.accumulate((times - gaps)[::-1])[::-1] + gaps
    return Track(times[times > -1e-9].clip(0), values[times > -1e-9], track.smooth, None)


def _cut(times: np.ndarray, values: np.ndarray, smooth: bool, end: float) -> tuple[np.ndarray, np.ndarray]:
    """The keys after 0 and up to `end`, with a key at each of those."""
    inside = (times > 0) & (times <= end)
    last = [end] if end > times[inside].max(initial=0) else []
    ends = np.array([_value_at(times, values, smooth, time) for time in (0.0, *last)])
    return np.concatenate([[0.0], times[inside], last]), np.concatenate([ends[:1], values[inside], ends[1:]])


def _value_at(times: np.ndarray, values: np.ndarray, smooth: bool, time: float) -> np.ndarray:
    before = max(int(times.searchsorted(time, "right")) - 1, 0)
    after = min(before + 1, len(times) - 1)
    part = smooth * min(max(time - times[before], 0) / max(times[after] - times[before], 1e-9), 1)
    weights = np.array([1 - part, part])
    if values.shape[1] == 4 and (angle := math.acos(np.clip(values[before] @ values[after], -1, 1))) > 1e-4:
        weights = np.sin(angle * weights) / math.sin(angle)
    return np.asarray(weights @ values[[before, after]])


def _check_count(keys: int) -> None:
    if keys > MAX_MODEL_KEYS:
        raise UnsupportedError(
            f"an animation would need {keys:,} keys in glTF; the limit is {MAX_MODEL_KEYS:,}"
        )
