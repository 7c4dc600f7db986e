"""Boulders, a jetty, a tent and firewood."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

import renderer as gx
from renderer.samples.lake.land import CAMP, FIRE, SHOAL, Land
from renderer.samples.shapes import Floats, grid


def add_to(draws: gx.DrawList, land: Land) -> None:
    random = np.random.default_rng(11)
    for name, faces, color in (
        ("stones", _stones(land, random), (0.5, 0.47, 0.46)),
        ("timber", _timber(land, random), (0.5, 0.35, 0.23)),
        ("tent", _tent(land), (0.9, 0.72, 0.5)),
    ):
        draws.add(faceted(np.concatenate(faces)), gx.Material(color=color, cull=gx.EGxCull.Off, name=name))


def faceted(triangles: Floats) -> gx.Mesh:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return gx.Mesh.from_arrays(triangles.reshape(-1, 3), normal=normals.repeat(3, axis=0))


def turned(
    radii: Sequence[float], heights: Sequence[float], sides: int, jitter: Floats | float = 1
) -> Floats:
    """The triangles of a shape turned about Z, from its top to its bottom."""
    _, _, indices = grid(sides, len(radii) - 1)
    angle, radius = (np.arange(sides) + 0.5) * 2 * np.pi / sides, np.array(radii)[:, None] * jitter
    x, y, z = np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), np.array(heights)[:, None])
    points = np.dstack([x, y, z])
    return np.asarray(np.hstack([points, points[:, :1]]).reshape(-1, 3)[indices].reshape(-1, 3, 3))


def _placed(triangles: Floats, at: Sequence[float], size: ArrayLike, turn: float, tilt: float = 0) -> Floats:
    rotation = glm.rotate(turn, glm.vec3(0, 0, 1)) * glm.rotate(tilt, glm.vec3(0, 1, 0))
    return np.asarray(np.multiply(triangles, size) @ np.array(rotation)[:3, :3].T + at)


def _stones(land: Land, random: np.random.Generator) -> list[Floats]:
    ring = np.exp(2j * np.pi * np.arange(10) / 10) * 0.75 + complex(*FIRE)
    spots = [(spot.real, spot.imag, 0.19) for spot in ring]
    for centre, spread, count, depth in ((SHOAL, 3.5, 46, 0.7), (CAMP, 8, 420, 0.35), ((0, 0), 20, 50, 20)):
        xs, ys = random.normal(centre, spread, (count, 2)).T
        sizes, ground = 0.13 + 0.6 * random.random(count) ** 3, land.height(xs, ys)
        spots += np.stack([xs, ys, sizes], 1)[(-depth < ground) & (ground < 0.35)].tolist()
    stones = []
    for x, y, size in spots:
        shape = turned(
            (0, 0.5, 0.9, 1, 0.6), (0.8, 0.72, 0.38, -0.05, -0.6), 7, random.uniform(0.8, 1.2, (5, 7))
        )
        at = x, y, float(land.height(x, y))
        stones.append(_placed(shape, at, size * random.uniform(0.8, 1.3, 3), *random.uniform(0, (6, 0.4))))
    return stones


def _timber(land: Land, random: np.random.Generator) -> list[Floats]:
    log, plank = (turned((0, 1, 1, 0), (1, 1, 0, 0), sides) for sides in (7, 4))
    ground = float(land.height(*FIRE))
    pieces = [_placed(log, (FIRE[0] - 2.2, FIRE[1] - 0.5, ground + 0.2), (0.2, 0.2, 1.8), 1.0, np.pi / 2)]
    for turn in np.arange(5) * 1.26:
        at = FIRE[0] + 0.5 * np.cos(turn), FIRE[1] + 0.5 * np.sin(turn), ground
        pieces.append(_placed(log, at, (0.07, 0.07, 0.8), turn, -0.75))
    for n in range(22):
        x, y = CAMP[0] + 5.6 + 0.34 * n, CAMP[1] + 0.8
        pieces.append(_placed(plank, (x, y, 0.45), (0.21, 1.1, 0.07), random.normal(0, 0.03)))
        for side in (-0.75, 0.75) if n % 7 == 0 else ():
            pieces.append(_placed(log, (x, y + side, -9), (0.09, 0.09, random.uniform(9.8, 10.1)), 0))
    return pieces


def _tent(land: Land) -> list[Floats]:
    x, y = CAMP[0] - 1.2, CAMP[1] + 0.4
    at = x, y, float(land.height(x, y)) - 0.2
    cloth = turned((0.06, 0.75, 1.65), (2.8, 1.3, 0), 9).reshape(2, 9, 2, 3, 3)
    cloth = np.concatenate([cloth[0], cloth[1, 1:]]).reshape(-1, 3, 3)  # one panel is the door
    pole = turned((0.025, 0.025), (0.6, -0.1), 4)
    poles = [_placed(pole, (x, y, at[2] + 2.7), (1, 1, 1), turn, 0.4) for turn in (0, 1.7, 3.2, 4.6)]
    return [_placed(cloth, at, (1, 1, 1), -1.7), *poles]
