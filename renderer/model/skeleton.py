"""From each bone's own movement to its matrix in the model's space."""

import numpy as np

from renderer.formats.m2.arrays import Array

# A bone's flags: what it does not take from its parent, and how it turns to the camera.
NO_TRANSLATION, NO_SCALE, NO_ROTATION = 0x1, 0x2, 0x4
SPHERICAL, LOCK_X, LOCK_Y, LOCK_Z = 0x8, 0x10, 0x20, 0x40
# The axis that is kept, then the one that turns to the camera.
LOCKS = {LOCK_X: (0, 2), LOCK_Y: (1, 0), LOCK_Z: (2, 0)}


def _rotation_terms() -> Array:
    """The (16, 9) table that takes the products of a quaternion's parts to its matrix."""
    delta, terms = np.eye(3), np.zeros((4, 4, 3, 3))
    terms[3, 3] = delta
    terms[:3, :3] = 2 * np.einsum("ai,bj->abij", delta, delta) - np.einsum("ab,ij->abij", delta, delta)
    terms[3, :3] = 2 * np.cross(delta[:, None], delta[None]).transpose(0, 2, 1)
    return terms.reshape(16, 9)


_ROTATION_TERMS = _rotation_terms()


def about(pivots: Array, rotations: Array, scales: Array) -> Array:
    """(n, 4, 4) matrices that scale and then turn about the pivots."""
    products = (rotations[:, :, None] * rotations[:, None].astype(np.float64)).reshape(-1, 16)
    products[:, 15] += 1e-30  # so that a quaternion of zeros is no rotation
    turns = products @ _ROTATION_TERMS / products[:, ::5].sum(axis=1, keepdims=True)
    matrices = np.zeros((len(turns), 4, 4))
    matrices[:, :3, :3] = turns.reshape(-1, 3, 3) * scales[:, None]
    matrices[:, :3, 3] = pivots
    matrices[:, :3, 3] -= np.einsum("nij,nj->ni", matrices[:, :3, :3], pivots)
    matrices[:, 3, 3] = 1
    return matrices


class Skeleton:
    def __init__(self, bones: Array, depths: Array) -> None:
        self.pivots = np.array(bones["pivot"])
        # A generation is the bones of one depth. They are kept in that order, so that each is a slice.
        self._order = np.argsort(depths, kind="stable")
        self._place = np.argsort(self._order)
        self._sorted_pivots = self.pivots[self._order]
        parents = np.where(bones["parent"] < 0, -1, self._place[bones["parent"].clip(0)])[self._order]
        flags = bones["flags"][self._order]
        ends = np.cumsum(np.bincount(depths)).tolist()
        self._generations = [
            (slice(start, end), parents[start:end], _by_flags(flags[start:end]))
            for start, end in zip([0, *ends], ends, strict=False)
        ]

    def pose(self, local: Array, facing: Array) -> Array:
        """`facing` is the rotation that turns +X towards the camera and +Z up the picture."""
        local = local[self._order]
        pose = np.empty((len(local) + 1, 4, 4))
        pose[-1] = np.eye(4)  # the parent of the roots
        for span, parents, special in self._generations:
            np.matmul(pose[parents], local[span], out=pose[span])
            for flags, members in special:
                bones = members + span.start
                pose[bones] = _special(
                    flags, pose[parents[members]], local[bones], self._sorted_pivots[bones], facing
                )
        result: Array = pose[self._place].astype(np.float32)
        return result


def _by_flags(flags: Array) -> list[tuple[int, Array]]:
    kinds = flags & 0x7F
    return [(kind, np.flatnonzero(kinds == kind)) for kind in set(kinds.tolist()) - {0}]


def _special(flags: int, parents: Array, local: Array, pivots: Array, facing: Array) -> Array:
    if flags & (NO_SCALE | NO_ROTATION):
        axes = np.eye(3) * _lengths(parents[:, :3, :3]) if flags & NO_ROTATION else parents[:, :3, :3]
        _set_axes(parents, _unit(axes) if flags & NO_SCALE else axes, pivots)
    if flags & NO_TRANSLATION:
        parents[:, :3, 3] = 0
    pose: Array = parents @ local
    lock = next((axes for flag, axes in LOCKS.items() if flags & flag), None)
    if flags & SPHERICAL:  # its own rotation still applies, so a billboard can spin
        _set_axes(pose, facing @ _unit(local[:, :3, :3]) * _lengths(pose[:, :3, :3]), pivots)
    elif lock:
        _set_axes(pose, _locked(pose[:, :3, :3], *lock, facing[:, 0]), pivots)
    return pose


def _locked(axes: Array, kept: int, turned: int, to_camera: Array) -> Array:
    result = _unit(axes)
    fixed = result[:, :, kept]
    front = to_camera - fixed * (fixed @ to_camera)[:, None]
    length = np.linalg.norm(front, axis=1, keepdims=True)
    result[:, :, turned] = np.where(length > 1e-6, front / length, result[:, :, turned])
    third = 3 - kept - turned
    result[:, :, third] = np.cross(result[:, :, third - 2], result[:, :, third - 1])
    scaled: Array = result * _lengths(axes)
    return scaled


def _set_axes(matrices: Array, axes: Array, pivots: Array) -> None:
    """Replace the rotation and scale, and leave each pivot where it was going."""
    matrices[:, :3, 3] += np.einsum("nij,nj->ni", matrices[:, :3, :3] - axes, pivots)
    matrices[:, :3, :3] = axes


def _lengths(axes: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("nij,nij->nj", axes, axes))[:, None]
    return lengths


def _unit(axes: Array) -> Array:
    unit: Array = axes / np.maximum(_lengths(axes), 1e-30)
    return unit
