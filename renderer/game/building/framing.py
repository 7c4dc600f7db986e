"""Choosing a camera that shows a building from outside, or one of its rooms from inside."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.arrays import Array, box_corners, box_of, transformed
from renderer.game.building.contents import Contents
from renderer.game.building.culling import as_glm
from renderer.game.building.loading import Wmo
from renderer.game.building.visibility import IN_EXTERIOR_FOG
from renderer.game.model.framing import camera_for, tightest_eye
from renderer.game.model.posed_vertices import STRAY_GAP
from renderer.gx.wmo import WmoGroupFlag

_ASIDE, _SUN_AZIMUTH = 35.0, 45.0  # in degrees
_ELEVATION, _CUTAWAY_ELEVATION = 20.0, 45.0
_MARGIN = 1.08
# The core is the groups nearest the middle that have this fraction of the vertices. A group that reaches this
# many times as far as the core is a backdrop.
_BACKDROP_GAP, _CORE_SHARE = 2.0, 0.9
_SAMPLED_POINTS = 4096
_DOODAD_REACH = 1.0  # how far beyond the building a doodad is still framed, in the building's longest sides
_EYE_HEIGHT, _INDOOR_FOV = 2.0, 65.0
_DARKNESS = 0.05  # the score of a black wall; a white one scores 1 more
_EYES, _HEADINGS = 24, 48  # how many eye positions and directions are tried in a room
_TURNS = np.linspace(0, 2 * math.pi, _HEADINGS, endpoint=False)
# For each heading, the neighbouring headings that are within the field of view, and their weights.
_FAN, _FAN_WEIGHTS = (np.arange(_HEADINGS)[:, None] + np.arange(-5, 6)) % _HEADINGS, np.hanning(13)[1:-1]
_MAX_WALLS = 20_000


def from_outside(
    contents: Contents,
    group: int | None,
    sets: Collection[int],
    angle: Sequence[float] | None,
    aspect: float,
    turntable: bool,
) -> gx.Camera:
    """A camera that shows one group, or all. By default it looks at the front door, or down into a cave."""
    wmo = contents.wmo
    angle = angle or (_three_quarter_view(_front(wmo)), _CUTAWAY_ELEVATION if wmo.is_cutaway else _ELEVATION)
    by_group = {n: wmo.points(n, drawn=True) for n in (wmo.drawn_groups if group is None else [group])}

    def camera_on(groups: Collection[int]) -> gx.Camera:
        points = _without_backdrop([by_group[number] for number in groups])
        if len(points):
            points = np.concatenate([points, *_doodad_corners(contents, groups, sets, points)])
        camera = camera_for(points, angle, aspect, turntable)
        return camera if turntable or not len(points) else _moved_in(camera, points)

    camera = camera_on(by_group)
    # Rooms with no outside, such as a deep cellar, are hidden unless a portal shows them.
    if group is None and not (turntable or wmo.is_cutaway) and len(wmo.groups) == len(wmo.flags):
        to_clip = as_glm(camera.projection(aspect) @ camera.precise_view)
        states = contents.visibility.through_portals(to_clip, glm.dvec3(*camera.eye), None).groups
        seen = [number for number in by_group if states[number] >= IN_EXTERIOR_FOG]
        if seen and not np.array_equal(wmo.box_of(np.array(seen)), wmo.box_of()):
            return camera_on(seen)
    return camera


def _without_backdrop(groups: list[Array]) -> Array:
    """The groups' points, without distant backdrops that would make the building tiny in the picture."""
    groups = [points for points in groups if len(points)]
    every = np.concatenate([np.empty((0, 3), np.float32), *groups])
    if not groups:
        return every
    middle = np.median(every[:: len(every) // _SAMPLED_POINTS + 1], axis=0)
    distances = [abs(points - middle).max(axis=1) for points in groups]
    reaches = np.repeat([each.max() for each in distances], list(map(len, groups)))  # of each point's group
    own = np.concatenate(distances)
    kept = reaches <= _BACKDROP_GAP * np.quantile(reaches, _CORE_SHARE, method="higher")
    kept &= own <= STRAY_GAP * np.quantile(own, _CORE_SHARE, method="higher")
    return every if kept.all() else every[kept]


def _doodad_corners(
    contents: Contents, groups: Collection[int], sets: Collection[int], points: Array
) -> Iterator[Array]:
    """The box corners of the groups' outdoor doodads, except those that reach far beyond the points."""
    doodads, (low, high) = contents.doodads, box_of(points)
    listed = doodads.listed[np.isin(doodads.listing_groups, list(groups))]
    outdoors = listed[~doodads.indoors[listed]]
    margin = _DOODAD_REACH * (high - low).max()
    for model, numbers in doodads.of_sets(sets).items():
        if len(transforms := doodads.transforms[np.intersect1d(numbers, outdoors)]):
            corners = transformed(box_corners(model.bounds()), transforms)
            is_near = ((corners > low - margin) & (corners < high + margin)).all(axis=(1, 2))
            yield corners[is_near].reshape(-1, 3)


def _moved_in(camera: gx.Camera, points: Array) -> gx.Camera:
    """Centre the points and move closer, since perspective leaves the far side of the picture empty."""
    axes = camera.precise_view[:3, :3]
    fov = 2 * math.degrees(math.atan(math.tan(math.radians(camera.fov) / 2) / _MARGIN))
    right, up, depth = tightest_eye(points, axes, camera.aspect, fov)
    middle = camera.target @ axes[2]
    depth = max(depth, middle + _MARGIN * ((points @ axes[2]).max() - middle))
    if depth <= middle:  # all the points coincide
        return camera
    return replace(camera, eye=tuple((right, up, depth) @ axes), target=tuple((right, up, middle) @ axes))


def _three_quarter_view(front: float) -> float:
    """An azimuth a little to the sunlit side of `front`, so that two walls show."""
    return front + math.copysign(_ASIDE, math.sin(math.radians(_SUN_AZIMUTH - front)))


def _front(wmo: Wmo) -> float:
    """The azimuth that the largest upright portal between a room and the outside faces."""
    doors = [
        (float(np.ptp(portal.corners, axis=0) @ np.ptp(portal.corners, axis=0)), side * portal.plane)
        for number in wmo.groups_with(WmoGroupFlag.EXTERIOR)
        for portal, beyond, side in wmo.doorways[number]
        if wmo.indoor[beyond] and abs(portal.plane.z) < 0.5
    ]
    plane = max(doors, key=lambda door: door[0])[1] if doors else None
    return math.degrees(math.atan2(plane.y, plane.x)) if plane else 0.0


@np.errstate(all="ignore")
def from_inside(wmo: Wmo, number: int, angle: Sequence[float] | None) -> gx.Camera | None:
    """A camera at eye height, where the view is longest and best lit. None without a floor and walls."""
    group = wmo.groups[number]
    indices = group.batch_indices()
    corners = group.positions[indices].reshape(-1, 3, 3).astype(np.float64)
    light = np.zeros(len(group.positions)) if group.light is None else group.light[:, :3].max(axis=1) / 255
    is_finite = np.isfinite(corners).all(axis=(1, 2))
    corners, light = corners[is_finite], light[indices].reshape(-1, 3).mean(axis=1)[is_finite] + _DARKNESS
    # The headings go round from the one that was asked for, if any.
    headings = -np.exp(1j * (math.radians(angle[0] if angle else 0) + _TURNS))
    views = []
    for eye, share, floor in _eye_positions(corners, wmo.boxes[number, 1, 2]):
        free, walls = _free_distances(corners, eye, headings)
        # With the square root, one near obstacle outweighs a little extra depth elsewhere.
        scores = np.sqrt(free * (light[walls] + light[floor]))[_FAN] @ _FAN_WEIGHTS * share**0.25
        best = 0 if angle else int(scores.argmax())
        views.append((scores[best], eye, headings[best], free[_FAN[best]].mean()))
    if not any(score > 0 for score, *_ in views):
        return None
    _, eye, heading, reach = max(views, key=lambda view: view[0])
    down = math.radians(angle[1] if angle else 0)
    ahead = np.array([heading.real * math.cos(down), heading.imag * math.cos(down), -math.sin(down)])
    target = eye + ahead * max(reach / 2, 1.0)
    return gx.Camera(tuple(eye), tuple(target), fov=_INDOOR_FOV, near=0.1, far=2000.0)


def _eye_positions(corners: Array, top: float) -> list[tuple[Array, float, int]]:
    """Random eyes over the floors, each with the fraction of floor at its level and its triangle."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    floors = np.flatnonzero(normals[:, 2] > 0.7 * np.linalg.norm(normals, axis=1))
    areas = normals[floors, 2]
    if not len(floors):
        return []
    rng = np.random.default_rng(0)
    chosen = rng.choice(floors, _EYES, p=areas / areas.sum())
    feet = np.einsum("nc,ncx->nx", rng.dirichlet((1, 1, 1), _EYES), corners[chosen])
    shares = (abs(feet[:, None, 2] - feet[:, 2]) < 1).mean(axis=1)
    feet[:, 2] += np.clip((top - feet[:, 2]) / 2, 0.1, _EYE_HEIGHT)
    return list(zip(feet, shares.tolist(), chosen.tolist(), strict=True))


def _free_distances(corners: Array, eye: Array, headings: Array) -> tuple[Array, Array]:
    """The distance that each horizontal ray travels, and the triangle that it hits.

    The distance is 0 for a back face or no hit. Horizontal points and headings are complex numbers here.
    """
    above = corners[..., 2] > eye[2]
    cut = (above.sum(axis=1) % 3 > 0).nonzero()[0][:_MAX_WALLS]
    if not len(cut):
        return np.zeros(len(headings)), np.zeros(len(headings), int)
    start, above = corners[cut] - eye, above[cut]
    end = np.roll(start, -1, axis=1)
    shares = start[..., 2:] / (start[..., 2:] - end[..., 2:])
    crossings = (start + (end - start) * shares) @ [1, 1j, 0]
    # Seen from its front, a wall's edge rises at its right end and falls at its left end.
    right, left = (
        crossings[edges][:, None] / headings
        for edges in (~above & np.roll(above, -1, axis=1), above & ~np.roll(above, -1, axis=1))
    )
    distances = right.real + (left - right).real * right.imag / (right - left).imag
    distances = np.where((right.imag * left.imag <= 0) & (distances > 0), distances, np.inf)
    nearest = distances.min(axis=0)
    faces_us = ((distances == nearest) & (left.imag > right.imag)).any(axis=0)
    return np.where(faces_us & (nearest < np.inf), nearest, 0.0), cut[distances.argmin(axis=0)]
