"""The transform of an emitter or a ribbon within its model, sampled over time."""

from typing import NamedTuple

import numpy as np

from renderer.arrays import Array, box_of, unit
from renderer.formats.m2.model import M2
from renderer.game.model.animation import Animation, milliseconds, moment_in
from renderer.game.model.curves import SEQUENCE
from renderer.game.model.effects.instances import EffectInstances
from renderer.game.model.effects.loops import common_period, divides, fitted
from renderer.game.model.effects.tracks import seconds_of
from renderer.game.model.skeleton import BILLBOARD, Skeleton

SAMPLES_A_SECOND, MIN_SAMPLES, MAX_SAMPLES = 240, 64, 4096
MAX_POSES = 1 << 17  # of the chain's bones, at all the samples together
QUARTER_TURN = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])  # an emitter is turned by this from its bone


class BoneSamples(NamedTuple):
    """A bone's poses at the `sample_times` of its period. Billboard bones are posed as if seen from +X."""

    period: float  # 0 for a bone that stands still, which has one sample
    poses: Array  # (samples, 3, 4)
    # (samples, 4, 4): the nearest billboard ancestor's pivot and axes. The last column has its flags.
    billboard: Array | None


class Bounds(NamedTuple):
    """The bounds of an effect in a model that does not move, valid for any rotation of the model."""

    box: Array  # (2, 3) corners
    radius: float  # of a sphere about the box's centre, which is far tighter than one round the box


class BoneChain:
    """One bone with its ancestors. `cycles` are the periods of their tracks, in seconds."""

    def __init__(self, m2: M2, animation: Animation, bone: int) -> None:
        self._m2, self._animation, self._bone, numbers = m2, animation, bone, list[int]()
        while 0 <= bone < len(m2.bones):
            numbers.append(bone)
            bone = int(m2.bones["parent"][bone])
        self._numbers = np.array(numbers[::-1], np.intp)
        self._bones = bones = m2.bones[self._numbers]
        bones["parent"], bones["pivot"] = np.arange(len(bones)) - 1, animation.skeleton.pivots[self._numbers]
        periods = np.array([curves.periods[self._numbers] for curves in animation.bone_curves])
        self._seconds, self.follows_sequence = seconds_of(animation, periods), SEQUENCE in periods
        self.cycles = set(self._seconds.ravel().tolist()) - {0}

    def sampled(self, loop: float) -> BoneSamples:
        """The bone's poses over its period.

        Global sequences are stretched to fit the loop, except those that also move the mesh.
        """
        known, key = self._animation.bone_samples, (self._bone, loop)
        samples: BoneSamples = known.get(key) or known.put(key, self._sample(loop))
        return samples

    def _sample(self, loop: float) -> BoneSamples:
        paces, periods = np.ones(self._seconds.shape), []
        for cycle in self.cycles:
            tracks = self._seconds == cycle
            kept = divides(cycle, loop) or self._moves_the_mesh(tracks.any(axis=0))
            periods.append(cycle if kept else fitted(cycle, loop))
            paces[tracks] = cycle / periods[-1]
        period = common_period(periods)
        poses = self._poses(period, paces) if len(self._bones) else np.eye(4)[None, None]
        return BoneSamples(period, poses[:, -1, :3].copy(), self._billboard(poses))

    def _moves_the_mesh(self, chosen: Array) -> bool:
        vertices, parents = self._m2.vertices, self._m2.bones["parent"]
        bones = np.unique(vertices["blend_indices"][vertices["blend_weight"] > 0]).astype(np.intp)
        while len(bones := bones[(bones >= 0) & (bones < len(parents))]):
            if np.isin(bones, self._numbers[chosen]).any():
                return True
            bones = np.unique(parents[bones])
        return False

    def _poses(self, period: float, paces: Array) -> Array:
        """(samples, bones, 4, 4), with each track's time multiplied by its entry in `paces`."""
        count, animation = len(self._bones), self._animation
        times = sample_times(period, min(MAX_SAMPLES, MAX_POSES // count))
        tracks, moments = np.tile(self._numbers, len(times))[:, None], milliseconds(times).repeat(count)
        moments = moment_in(animation.period, moments, once=False)
        values = (
            curves.pick(tracks, moments, milliseconds(np.outer(times, pace).ravel())).reshape(
                len(times), count, -1
            )
            for curves, pace in zip(animation.bone_curves, paces, strict=True)
        )
        skeleton = Skeleton(self._bones, np.arange(count))
        poses = skeleton.pose(skeleton.local(*values), np.eye(3))
        return np.nan_to_num(poses).clip(-1e12, 1e12).astype(float)

    def _billboard(self, poses: Array) -> Array | None:
        if not len(found := np.flatnonzero(self._bones["flags"] & BILLBOARD)):
            return None
        bone, poses = self._bones[found[-1]], poses[:, found[-1], :3]
        rows = np.full((len(poses), 4, 4), float(bone["flags"] & BILLBOARD))
        rows[:, 0, :3] = poses @ np.pad(np.nan_to_num(bone["pivot"]), (0, 1), constant_values=1)
        rows[:, 1:, :3] = unit(poses[..., :3].swapaxes(1, 2))
        return rows


class BonePath:
    """A space that is fixed to a bone. `matrices` are its (samples, 3, 4) transforms to the model's space."""

    def __init__(self, bone: BoneSamples, position: Array, turn: Array) -> None:
        on_bone = np.eye(4)
        on_bone[:3, :3], on_bone[:3, 3] = turn, position
        self.matrices = bone.poses @ on_bone
        self.period, self.billboard = bone.period, bone.billboard
        # The diagonal of the box in which its origin moves.
        self.sweep = float(np.linalg.norm(np.ptp(self.matrices[..., 3], axis=0)))
        self.largest_scale = float(np.linalg.norm(self.matrices[..., :3], axis=1).max())

    def bounds(self, points: Array, margin: float) -> Bounds:
        """The bounds, over all time, of points that are given in this space, grown by a margin."""
        low, high = box_of(points)
        middle, axes = (low + high) / 2, self.matrices[..., :3]
        centres, halves = axes @ middle + self.matrices[..., 3], np.abs(axes) @ (high - middle)
        # This is an upper bound on how much each matrix lengthens a vector.
        stretches = np.sqrt(np.abs(axes.swapaxes(1, 2) @ axes).sum(axis=1).max(axis=1))
        radii = stretches * np.linalg.norm(points - middle, axis=1).max()
        if self.billboard is not None:
            radii += np.linalg.norm(centres - self.billboard[:, 0, :3], axis=1)
            centres, halves = self.billboard[:, 0, :3], radii[:, None]
        box = np.array([(centres - halves).min(axis=0) - margin, (centres + halves).max(axis=0) + margin])
        radius = (np.linalg.norm(centres - box.mean(axis=0), axis=1) + radii).max() + margin
        return Bounds(np.nan_to_num(box).clip(-1e12, 1e12), float(np.fmin(radius, 1e12)))

    def nearest_samples(self, clocks: Array) -> Array:
        """The indices of the samples that are nearest to these times."""
        return self._places(clocks).round().astype(np.intp)

    def in_world(self, instances: EffectInstances, ages: Array) -> Array:
        """(instances, ages or 1, 3, 4): its past transforms, relative to each instance's position now."""
        on_bone = (
            interpolated(
                self.matrices,
                self._places(instances.clocks[:, None] - np.maximum(ages, instances.ages[:, :1])),
            )
            if self.period
            else self.matrices
        )
        transforms = instances.matrices(ages)
        matrices: Array = transforms[..., :3] @ on_bone
        matrices[..., 3] += transforms[..., 3]
        return matrices

    def rows(self, follow: Array | None = None) -> Array:
        """The table that frame.glsl reads. `follow` is as for `follow_line`."""
        rows = np.zeros((len(self.matrices), 4 if self.billboard is None else 8, 4))
        rows[:, :3] = self.matrices
        if follow is not None and self.period:
            moves = np.diff(self.matrices[:, :, 3], axis=0)
            speeds = np.linalg.norm(moves, axis=1, keepdims=True) * len(moves) / self.period
            slope, start = follow_line(follow)
            rows[1:, 3, :3] = np.cumsum(moves * (slope * speeds + start).clip(0, 1), axis=0)
        if self.billboard is not None:
            rows[:, 4:] = self.billboard
        return rows

    def _places(self, clocks: Array) -> Array:
        return clocks / (self.period or 1) % 1 * (len(self.matrices) - 1)


def sample_times(period: float, most: int = MAX_SAMPLES) -> Array:
    """Even steps from the start of a period to just before its end. For no period, the one time 0."""
    steps = min(max(round(period * SAMPLES_A_SECOND), MIN_SAMPLES), most) if period else 0
    return np.linspace(0, period, steps + 1).clip(max=max(period - 1e-6, 0))


def follow_line(follow: Array) -> tuple[float, float]:
    """The slope and intercept of the line from an emitter's speed to how far its particles follow it.

    `follow` is two points on that line. A value of 1 means that particles take all of the emitter's movement.
    """
    (slow, least), (fast, most) = follow.tolist()
    if slow == fast:
        return 0.0, 0.0
    slope = (most - least) / (fast - slow)
    return slope, least - slope * slow


def interpolated(samples: Array, places: Array) -> Array:
    """Interpolate linearly along the first axis, at fractional indices."""
    before = places.astype(np.intp).clip(0, len(samples) - 2)
    part = (places - before).reshape(places.shape + (1,) * (samples.ndim - 1))
    mixed: Array = samples[before] + (samples[before + 1] - samples[before]) * part
    return mixed
