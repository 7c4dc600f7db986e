"""Boxes that hold a model's parts throughout an animation."""

import numpy as np

from renderer.arrays import Array
from renderer.game.model.animation import Animation
from renderer.game.model.instancing.baking import BakedPoses
from renderer.game.model.skeleton import NO_SCALE, NO_TRANSLATION
from renderer.game.model.skinned_mesh import BoneBoxes

UNBOUNDED = 1e18  # a radius that nothing culls, and whose square is still a float32
_FRAMES_AT_ONCE = 128


@np.errstate(all="ignore")
def swept(boxes: BoneBoxes, count: int, animation: Animation, baked: BakedPoses | None) -> Array:
    """(count, 2, 3): the low and high corner that hold each owner's boxes, wherever their bones take them.

    Before baking they are loose, since they depend only on how far each bone can move.
    """
    known = np.zeros(len(animation.skeleton.pivots), bool) if baked is None else baked.plain
    centres, halves, radii, bones = _lifted(boxes, animation, known)
    low, high = centres - halves - radii, centres + halves + radii
    if baked is not None and len(moved := np.flatnonzero(bones >= 0)):
        points = np.pad(centres[moved], ((0, 0), (0, 1)), constant_values=1)[..., None]
        low[moved], high[moved], poses = np.inf, -np.inf, baked.poses
        for start in range(0, len(poses), _FRAMES_AT_ONCE):
            # For each box, the rows of its bone's matrix in all these frames.
            rows = (
                poses[start : start + _FRAMES_AT_ONCE].swapaxes(0, 1)[bones[moved]].reshape(len(moved), -1, 4)
            )
            reach = (abs(rows[..., :3]) @ (halves + radii)[moved, :, None]).reshape(len(moved), -1, 3)
            middles = (rows @ points).reshape(reach.shape)
            low[moved] = np.fmin(low[moved], np.fmin.reduce(middles - reach, axis=1))
            high[moved] = np.fmax(high[moved], np.fmax.reduce(middles + reach, axis=1))
    corners: Array = np.full((count, 2, 3), np.inf) * [[1], [-1]]
    np.fmin.at(corners[:, 0], boxes.owners, low)
    np.fmax.at(corners[:, 1], boxes.owners, high)
    return corners.clip(-UNBOUNDED, UNBOUNDED)


def sphere_of(corners: Array) -> Array:
    """(..., 4) centres and radii, from (..., 2, 3) boxes. An empty box gives a point."""
    low, high = corners[..., 0, :], corners[..., 1, :]
    radii = np.linalg.norm(np.maximum(high - low, 0), axis=-1, keepdims=True) / 2
    return np.concatenate([(low + high) / 2, radii], axis=-1)


def _lifted(boxes: BoneBoxes, animation: Animation, known: Array) -> tuple[Array, Array, Array, Array]:
    """Conservative bounds: each box grows by the largest motion of its ancestors whose poses are not known.

    It gives centres, half sides, the radii by which those are widened, and bones.
    """
    skeleton, scaling = animation.skeleton, animation.bone_curves[2]
    translations, rotations, scales = (curves.largest() for curves in animation.bone_curves)
    shifts, stretches = np.linalg.norm(translations, axis=1), scales.max(axis=1, initial=0)
    turns = rotations[:, :3].any(axis=1) | (scaling.periods != 0) | (scaling.constant != 1).any(axis=1)
    turns |= skeleton.flags > 0
    shifts[skeleton.flags & (NO_SCALE | NO_TRANSLATION) > 0] = UNBOUNDED  # it escapes its parent's bounds
    centres, halves, bones = boxes.centres.astype(float), boxes.halves.astype(float), boxes.bones.copy()
    radii, stop = np.zeros(len(bones)), np.pad(known, (0, 1), constant_values=True)
    while len(rising := np.flatnonzero(~stop[bones])):
        turning = rising[turns[bones[rising]]]
        pivots = skeleton.pivots[bones[turning]]
        arms = np.linalg.norm(abs(centres[turning] - pivots) + halves[turning], axis=1)
        centres[turning], halves[turning] = pivots, 0
        radii[turning] = (radii[turning] + arms) * stretches[bones[turning]]
        radii[rising] += shifts[bones[rising]]
        bones[rising] = skeleton.parents[bones[rising]]
    return centres, halves, np.fmin(radii, UNBOUNDED)[:, None], bones
