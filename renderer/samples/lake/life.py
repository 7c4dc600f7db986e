"""What moves: the fire and the fish. Only their transforms change, so the scene's list is planned once."""

from collections.abc import Sequence

import numpy as np

import renderer as gx
from renderer.samples.lake.land import TURN
from renderer.samples.lake.painting import ease, gradient
from renderer.samples.lake.props import faceted, turned
from renderer.samples.shapes import Floats, card, texel_centres

FLAMES, SPARKS, FISH = 18, 16, 28


class Life:
    def __init__(self, draws: gx.DrawList, hearth: Sequence[float], duration: float) -> None:
        self._draws, self._hearth, self._duration = draws, np.array(hearth), duration
        random = np.random.default_rng(2)
        body = turned((0, 0.07, 0.09, 0.02, 0.1), (0.3, 0.2, 0.02, -0.24, -0.38), 6)[..., [2, 0, 1]]
        fish, scales = (
            faceted(body * (1, 0.45, 1)),
            gx.Material(color=(1, 0.6, 0.25), cull=gx.EGxCull.Off, name="fish"),
        )
        self._fish = [draws.add(fish, scales) for _ in range(FISH)]
        self._rounds = random.uniform((0, 1, -1, -1, -1), (1, 1.8, 1, 1, 1), (FISH, 5)).T
        self._rounds[2:] = self._rounds[2:] * [[1], [1], [0.5]] + np.tile(
            [[9, 3], [-4, -21], [-1.7, -1.2]], FISH // 2
        )

        sprite, (flame, glow) = card(), map(_additive, ("flame", "glow"), _pictures())
        self._sprites = [draws.add(sprite, look) for look in [glow] + [flame] * (FLAMES + SPARKS)]
        self._drift = random.normal(0, 1, (FLAMES + SPARKS, 3)) * (1, 1, 0)
        self._births = np.concatenate([np.arange(FLAMES) / FLAMES, random.random(SPARKS)])

    def __call__(self, time: float, camera: gx.Camera) -> gx.DrawList:
        phase = time / self._duration % 1
        self._draws.transforms[self._fish] = TURN @ self._swimming(phase)
        self._draws.transforms[self._sprites] = self._burning(phase, camera)
        return self._draws

    def _swimming(self, phase: float) -> Floats:
        start, radius, x, y, z = self._rounds
        angle = 2 * np.pi * (start + phase)
        heading = angle + np.pi / 2 + 0.15 * np.sin(12 * angle)
        transforms = np.tile(np.eye(4), (FISH, 1, 1))
        transforms[:, 0, 0] = transforms[:, 1, 1] = np.cos(heading)
        transforms[:, 1, 0], transforms[:, 0, 1] = np.sin(heading), -np.sin(heading)
        transforms[:, :3, 3] = np.stack([x + radius * np.cos(angle), y + radius * np.sin(angle), z], 1)
        return transforms

    def _burning(self, phase: float, camera: gx.Camera) -> Floats:
        """Cards that face the camera. Each lives a whole number of times in a loop, growing and dwindling."""
        spark = np.arange(FLAMES + SPARKS) >= FLAMES
        age = (self._births + phase * np.where(spark, 2, 6)) % 1
        size = np.sin(np.pi * age**0.6) * np.where(spark, 0.11, 0.8)
        spread = np.where(spark, 0.1 + 0.4 * age, 0.19 * (1 - 0.8 * age))[:, None]
        rise = np.where(spark, 3.6, 1.25) * age + 0.25
        offsets = self._drift * spread + rise[:, None] * (0.1, 0, 1)
        flicker = 5.5 + 0.25 * np.sin(2 * np.pi * 11 * phase) + 0.2 * np.sin(2 * np.pi * 17 * phase)
        right, up, back = camera.view[:3, :3]
        transforms = np.tile(np.eye(4), (len(self._sprites), 1, 1))
        transforms[:, :3, :3] = np.stack([right, -back, up], 1) * np.append(flicker, size)[:, None, None]
        transforms[1:, :3, 2] *= 1.6
        transforms[:, :3, 3] = self._hearth + np.vstack([back * 2 + (0, 0, 0.7), offsets])
        return transforms


def _additive(name: str, picture: Floats) -> gx.Material:
    texture = gx.Texture.from_array(picture)
    texture.name = name
    stage = gx.Stage(texture, filter="LinearMipLinear")
    return gx.Material(gx.EGxBlend.Add, [stage], depth_write=False, lit=False, name=name)


def _pictures() -> tuple[Floats, Floats]:
    x, y = texel_centres(64)
    tongue = ease(1, 0, np.hypot((x + 0.12 * np.sin(5 * y)) / (0.62 + 0.36 * y), y))
    flame = gradient(tongue, {0: (0, 0, 0), 0.35: (0.5, 0.1, 0.01), 1: (0.85, 0.42, 0.1)})
    radius = np.hypot(x, y)
    return flame, (np.exp(-4 * radius) * ease(1, 0.5, radius))[..., None] * (0.8, 0.34, 0.08)
