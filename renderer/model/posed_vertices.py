"""Where a model's drawn vertices are at several moments, for framing a camera."""

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.model.skinned_mesh import SkinnedMesh

COLLAPSED = 1e-5  # a bone that is scaled below this hides its vertices
FARTHEST = 1e9

# Vertices are strays if they are few, if all the others are this many times nearer to the model's middle,
# and if their triangles would fill no more than this share of a picture that held them.
STRAY_SHARE, STRAY_COUNT, STRAY_GAP, STRAY_AREA = 0.02, 12, 8.0, 0.03


class PosedVertices:
    """The vertices of the drawn sections, skinned as the device skins them. Each section has its own."""

    def __init__(self, shape: SkinnedMesh, bone_count: int) -> None:
        numbers = shape.centres.sections.tolist()
        lengths = [shape.view.sections[number].length for number in numbers]
        owners = np.repeat(np.array(numbers, np.int64), lengths)
        pairs, corners = np.unique(owners << 32 | shape.corners, return_inverse=True)
        vertices = shape.mesh.vertices[pairs & 0xFFFFFFFF]
        self.sections, self.triangles = pairs >> 32, corners.reshape(-1, 3)
        bones = vertices["blend_indices"].astype(np.int64)
        weights = vertices["blend_weight"].astype(np.float32) * bool(bone_count)
        for number in numbers:
            if (palette := shape.bones_for(number, np.arange(bone_count))) is not None:
                span = slice(*np.searchsorted(self.sections, [number, number + 1]))
                bones[span] = palette.take(bones[span], mode="clip")
        loose = ~weights.any(axis=1)
        bones[loose, 0], weights[loose, 0] = bone_count, 1  # one more bone, which stands still
        weights /= weights.sum(axis=1, keepdims=True)
        positions = np.pad(vertices["position"], ((0, 0), (0, 1)), constant_values=1)
        # One matrix product serves all the vertices that have a bone in the same one of their four places.
        rows, places = np.nonzero(weights)
        keys = bones[rows, places] * 4 + places
        order = np.argsort(keys, kind="stable")
        rows, places, keys = rows[order], places[order], keys[order]
        weighted, starts = positions[rows] * weights[rows, places, None], np.flatnonzero(np.diff(keys)) + 1
        groups = zip(
            np.split(keys // 4, starts), np.split(rows, starts), np.split(weighted, starts), strict=True
        )
        self._influences = [(int(bone[0]), moved, parts) for bone, moved, parts in groups if len(bone)]

    @np.errstate(all="ignore")
    def clouds(self, poses: Array, shown: Array) -> list[Array]:
        """For each of (moments, bones, 4, 4) poses, the (3, n) points that a picture of it must hold.

        `shown` is (moments, sections): whether each section is drawn then.
        """
        matrices = np.concatenate([poses, np.tile(np.eye(4, dtype="f4"), (len(poses), 1, 1, 1))], axis=1)
        # The last row is spare, so it carries the bone's scale to its vertices.
        matrices[..., 3, 3] = np.abs(matrices[..., :3, :3]).max(axis=(2, 3))
        by_bone = matrices.transpose(1, 3, 0, 2).reshape(matrices.shape[1], 4, -1)
        posed = np.zeros((len(self.sections), by_bone.shape[2]), np.float32)
        for bone, rows, weighted in self._influences:
            posed[rows] += weighted @ by_bone[bone]
        clouds = []
        for moment, sections in zip(posed.T.reshape(len(poses), 4, -1), shown, strict=True):
            points, scales = np.ascontiguousarray(moment[:3]), moment[3]
            seen = sections[self.sections] & (scales > COLLAPSED) & (np.abs(points).max(axis=0) < FARTHEST)
            clouds.append(points.compress(self._without_strays(points, seen), axis=1))
        return clouds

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
