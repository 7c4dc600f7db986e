"""Posing a skeleton: from each bone's local transform to its matrix in the model's space."""

import math

import numpy as np

from renderer.arrays import Array

# A bone's flags: what it does not take from its parent, and how it turns to the camera.
NO_TRANSLATION, NO_SCALE, NO_ROTATION = 0x1, 0x2, 0x4
SPHERICAL, LOCK_X, LOCK_Y, LOCK_Z = 0x8, 0x10, 0x20, 0x40
DETACHED = NO_TRANSLATION | NO_SCALE | NO_ROTATION
BILLBOARD = SPHERICAL | LOCK_X | LOCK_Y | LOCK_Z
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
_SQUARES = np.eye(4).ravel()  # and to its squared length


def about(pivots: Array, rotations: Array, scales: Array) -> Array:
    """(..., 4, 4) matrices that scale and then turn about the pivots."""
    shape = rotations.shape[:-1]
    products = (rotations[..., None] * rotations[..., None, :].astype(np.float64)).reshape(*shape, 16)
    products[..., 15] += 1e-30  # so that a quaternion of zeros is no rotation
    turns = (products @ _ROTATION_TERMS).reshape(*shape, 3, 3)
    turns *= (scales / (products @ _SQUARES).reshape(*shape, 1))[..., None, :]
    matrices = np.zeros((*shape, 4, 4))
    matrices[..., :3, :3] = turns
    matrices[..., :3, 3] = pivots - np.einsum("...ij,...j->...i", turns, pivots)
    matrices[..., 3, 3] = 1
    return matrices


def facing(to_eye: Array) -> Array:
    """The rotation of a billboard: its columns point at the camera, to the right and up.

    In a mirrored model the second points left, so that the billboard is mirrored with the rest.
    """
    axes = to_eye[..., [2, 0, 1], :3].swapaxes(-1, -2)
    axes[..., 1] *= np.where(mirrors(to_eye), -1, 1)[..., None]
    return unit_axes(axes)


def mirrors(transforms: Array) -> Array:
    """Whether each of (..., 4, 4) transforms reverses the winding of triangles."""
    (a, d, g), (b, e, h), (c, f, i) = transforms[..., :3, :3].T
    flipped: Array = (a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0).T
    return flipped


class Skeleton:
    """A model's bones. All its animations share it."""

    def __init__(self, bones: Array, depths: Array) -> None:
        self.pivots, self.parents = np.array(bones["pivot"]), bones["parent"].astype(np.intp).clip(-1)
        self.flags = bones["flags"] & 0x7F
        self.baked_bytes = 0  # of all its animations
        # A generation is the bones of one depth. They are kept in that order, so that each is a slice.
        self.order = np.argsort(depths, kind="stable")
        self._place = np.argsort(self.order)
        self._sorted_pivots = self.pivots[self.order, None]
        parents = np.where(self.parents < 0, -1, self._place[self.parents])[self.order]
        flags = self.flags[self.order]
        ends = np.cumsum(np.bincount(depths)).tolist()
        self._generations = [
            (slice(start, end), parents[start:end], _by_flags(flags[start:end]))
            for start, end in zip([0, *ends], ends, strict=False)
        ]

    def local(self, translations: Array, rotations: Array, scales: Array) -> Array:
        """(..., bones, 4, 4): each bone's transform relative to its parent."""
        local = about(self.pivots, rotations, scales)
        local[..., :3, 3] += translations
        return local

    def pose(self, local: Array, facing: Array) -> Array:
        """(..., bones, 4, 4) from the same of `local`, with one `facing` for all poses or one for each."""
        shape, facing = local.shape, facing.reshape(-1, 3, 3)
        local = local.reshape(math.prod(shape[:-3]), *shape[-3:]).swapaxes(0, 1)[self.order]
        pose = np.empty((len(local) + 1, *local.shape[1:]))
        pose[-1] = np.eye(4)  # the parent of the roots
        for span, parents, special in self._generations:
            np.matmul(pose[parents], local[span], out=pose[span])
            for flags, members in special:
                bones = members + span.start
                pose[bones] = posed_under(
                    flags, pose[parents[members]], local[bones], self._sorted_pivots[bones], facing
                )
        result: Array = pose[self._place].swapaxes(0, 1).astype(np.float32, order="C").reshape(shape)
        return result

    def with_descendants(self, bones: Array) -> Array:
        """A mask of bones, with all their descendants added."""
        marked = np.pad(bones[self.order], (0, 1))
        for span, parents, _ in self._generations:
            marked[span] |= marked[parents]
        return marked[self._place]


def _by_flags(flags: Array) -> list[tuple[int, Array]]:
    return [(kind, np.flatnonzero(flags == kind)) for kind in set(flags.tolist()) - {0}]


def _inherited(flags: int, parents: Array, pivots: Array) -> Array:
    """What bones with these flags take from their parents' matrices, which are changed in place."""
    if flags & (NO_SCALE | NO_ROTATION):
        axes = np.eye(3) * _lengths(parents[..., :3, :3]) if flags & NO_ROTATION else parents[..., :3, :3]
        _set_axes(parents, unit_axes(axes) if flags & NO_SCALE else axes, pivots)
    if flags & NO_TRANSLATION:
        parents[..., :3, 3] = 0
    return parents


def posed_under(flags: int, parents: Array, local: Array, pivots: Array, facing: Array) -> Array:
    """The poses of bones with these flags, from their parents' poses and their local transforms."""
    pose: Array = _inherited(flags, parents, pivots) @ local
    lock = next((axes for flag, axes in LOCKS.items() if flags & flag), None)
    if flags & SPHERICAL:  # its own rotation still applies, so a billboard can spin
        _set_axes(pose, facing @ unit_axes(local[..., :3, :3]) * _lengths(pose[..., :3, :3]), pivots)
    elif lock:
        _set_axes(pose, _locked(pose[..., :3, :3], *lock, facing[..., 0]), pivots)
    return pose


def _locked(axes: Array, kept: int, turned: int, to_camera: Array) -> Array:
    result = unit_axes(axes)
    fixed = result[..., kept]
    front = to_camera - fixed * (fixed * to_camera).sum(axis=-1, keepdims=True)
    length = np.linalg.norm(front, axis=-1, keepdims=True)
    result[..., turned] = np.where(length > 1e-6, front / length, result[..., turned])
    third = 3 - kept - turned
    result[..., third] = np.cross(result[..., third - 2], result[..., third - 1])
    scaled: Array = result * _lengths(axes)
    return scaled


def _set_axes(matrices: Array, axes: Array, pivots: Array) -> None:
    """Replace the rotation and scale, without changing where each matrix puts its pivot."""
    matrices[..., :3, 3] += np.einsum("...ij,...j->...i", matrices[..., :3, :3] - axes, pivots)
    matrices[..., :3, :3] = axes


def _lengths(axes: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("...ij,...ij->...j", axes, axes))[..., None, :]
    return lengths


def unit_axes(axes: Array) -> Array:
    """The same (..., 3, 3) with columns of length 1."""
    unit: Array = axes / np.maximum(_lengths(axes), 1e-30)
    return unit
