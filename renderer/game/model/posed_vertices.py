"""Where a model's drawn vertices are at several moments, for framing a camera."""

from functools import cached_property

import numpy as np

from renderer.arrays import Array
from renderer.game.model.skinned_mesh import SkinnedMesh

COLLAPSED = 1e-5  # a bone that is scaled below this hides its vertices
FARTHEST = 1e9

# Vertices are strays if they are few, if all the others are this many times nearer to the model's middle,
# and if their triangles would fill no more than this share of a picture that held them.
STRAY_SHARE, STRAY_COUNT, STRAY_GAP, STRAY_AREA = 0.2, 12, 8.0, 0.03
_BLOCK, _SAMPLED = 256, 256


class PosedVertices:
    """The vertices of the drawn sections, skinned on the CPU. One that two sections share comes twice."""

    def __init__(self, skinned: SkinnedMesh) -> None:
        positions, bones, weights = skinned.influences()
        bones = np.where(weights > 0, bones, bones[:, :1])
        # Sorted by bone, a block of vertices follows few bones, and one matrix product skins it.
        self._skinned, self._order = skinned, bones[:, 0].argsort(kind="stable")
        self.sections, self._blocks = skinned.pairs[self._order] >> 16, list[tuple[Array, Array]]()
        points = np.vstack([positions[self._order].T, np.ones(len(positions), np.float32)])
        shares = (weights / weights.sum(axis=1, keepdims=True, dtype=np.float32))[self._order]
        for start in range(0, len(bones), _BLOCK):
            block = slice(start, start + _BLOCK)
            own = bones[self._order[block]] + 1
            used = np.bincount(own.ravel()).nonzero()[0]
            cells = used.searchsorted(own) * len(own) + np.arange(len(own))[:, None]
            table = np.bincount(cells.ravel(), shares[block].ravel(), len(used) * len(own)).astype(np.float32)
            self._blocks.append(
                (used, (table.reshape(-1, 1, len(own)) * points[:, block]).reshape(-1, len(own)))
            )

    @cached_property
    def triangles(self) -> Array:
        """(n, 3): the drawn triangles, as indexes into these vertices."""
        skinned, numbers = self._skinned, self._skinned.centres.sections
        owners = numbers.repeat([skinned.view.sections[number].length for number in numbers])
        corners: Array = self._order.argsort()[skinned.pairs.searchsorted(owners << 16 | skinned.corners)]
        return corners.reshape(-1, 3)

    @np.errstate(all="ignore")
    def clouds(self, poses: Array, shown: Array) -> list[Array]:
        """For each of (moments, bones, 4, 4) poses, the (3, n) points that a picture of it must hold.

        `shown` is (moments, sections): whether each section is drawn then.
        """
        # An identity matrix comes first, for the vertices that follow no bone.
        matrices = np.concatenate([np.tile(np.eye(4, dtype="f4"), (len(poses), 1, 1, 1)), poses], axis=1)
        # The unused w gives each vertex its bones' scale. A bone with huge or NaN values gets a scale of 0.
        matrices[..., 3, 3] = np.abs(matrices[..., :3, :3]).reshape(*matrices.shape[:2], 9).sum(axis=2)
        matrices[~(np.abs(matrices).reshape(*matrices.shape[:2], 16).sum(axis=2) < FARTHEST)] = 0
        rows = np.ascontiguousarray(matrices.swapaxes(1, 2))
        moments = np.empty((len(poses), 4, len(self.sections)), np.float32)
        # Each moment has a product of its own. For one large product, BLAS would start threads that cost more
        # time than they save.
        for n, (bones, table) in enumerate(self._blocks):
            own = rows.take(bones, axis=2).reshape(len(poses), 4, -1)
            moments[..., n * _BLOCK : (n + 1) * _BLOCK] = own @ table
        points, seen = moments[:, :3], shown.take(self.sections, axis=1) & (moments[:, 3] > COLLAPSED)
        low, high = points.min(axis=2, initial=FARTHEST), points.max(axis=2, initial=-FARTHEST)
        if not ((low > -FARTHEST) & (high < FARTHEST)).all():
            seen &= np.abs(points).max(axis=1) < FARTHEST
        for n in np.flatnonzero(~_is_spread(points, seen, (high - low).max(axis=1))).tolist():
            seen[n] = self._without_strays(points[n], seen[n])
        return [
            each if mask.all() else each.compress(mask, axis=1)
            for each, mask in zip(points, seen, strict=True)
        ]

    def _without_strays(self, points: Array, seen: Array) -> Array:
        cloud = points.compress(seen, axis=1)
        count = cloud.shape[1]
        few = min(max(STRAY_COUNT, int(count * STRAY_SHARE)), (count - 1) // 2)
        if few < 1:
            return seen
        sample = np.sort(cloud[:, :: count // 64 + 1], axis=1)
        distances = np.abs(points - sample[:, sample.shape[1] // 2, None]).max(axis=0)
        outermost = np.sort(np.partition(distances[seen], -few - 1)[-few - 1 :])
        for gap in np.flatnonzero((outermost[1:] > STRAY_GAP * outermost[:-1]) & (outermost[:-1] > 0)):
            far = seen & (distances > outermost[gap])
            a, b, c = points.T[self.triangles[far[self.triangles].any(axis=1)].T]
            area = np.nansum(np.linalg.norm(np.cross(b - a, c - a), axis=1)) / 2
            if area < STRAY_AREA * np.ptp(cloud, axis=1).max() ** 2:
                kept: Array = seen & ~far
                return kept
        return seen


def _is_spread(points: Array, seen: Array, sizes: Array) -> Array:
    """A quick test, on a sample of the vertices, that finds most of the moments that have no strays.

    Without its strays a model is at most 2 / STRAY_GAP of its size. So there are none if it is larger than
    that even when as many vertices as could be strays are cut from each end of an axis.
    """
    step = seen.shape[1] // _SAMPLED + 1
    ordered = np.sort(np.where(seen[:, None, ::step], points[..., ::step], np.inf), axis=2)
    counts = np.count_nonzero(seen[:, ::step], axis=1)
    if not ordered.size:
        return np.ones(len(points), bool)
    cut = np.minimum(np.maximum(STRAY_COUNT, counts * STRAY_SHARE), counts / 2).astype(np.intp)
    moments = np.arange(len(points))
    widths = ordered[moments, :, counts - 1 - cut] - ordered[moments, :, cut]
    spread: Array = (widths.max(axis=1) > sizes * 2 / STRAY_GAP) & (counts > 0)
    return spread
