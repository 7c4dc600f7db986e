"""The ground, from the lake's bed to the mountains. It is laid out in rings, which widen with distance."""

from typing import Any

import numpy as np

import renderer as gx
from renderer.samples.lake.painting import ease, fractal, look_up, mix, noise
from renderer.samples.lake.sky import GLOW, SUN
from renderer.samples.shapes import Floats, grid

RINGS, SPOKES = 384, 1024  # of the heights and of the picture
STEP = 4  # texels to a quad
RADIUS, GROWTH = 1000.0, 5.0
LIT_RINGS = 192  # beyond these the light is painted in, which shows crags smaller than a quad
CAMP = (-5.0, -2.0)
SHOAL = (6.5, -14.5)


def _radius(ring: Any) -> Any:
    return RADIUS * np.expm1(GROWTH * ring / RINGS) / float(np.expm1(GROWTH))


def _bump(x: Floats, y: Floats, centre: tuple[float, float], reach: tuple[float, float]) -> Floats:
    return np.asarray(np.exp(-(((x - centre[0]) / reach[0]) ** 2) - ((y - centre[1]) / reach[1]) ** 2))


class Land:
    def __init__(self) -> None:
        shape = RINGS, SPOKES
        self._r = r = _radius(np.arange(RINGS, dtype=np.float32))[:, None]
        self._angle = angle = np.arange(SPOKES, dtype=np.float32) * (2 * np.pi / SPOKES)
        x, y = r * np.cos(angle), r * np.sin(angle)
        self._rough = rough = fractal(1, shape, (12, 20), 6)

        # Metres inland. The lake reaches furthest towards the sun, which shines down a valley.
        valley = np.exp(14 * (np.cos(angle - float(np.arctan2(SUN[1], SUN[0]))) - 1))
        inland = r * (1 + 0.13 * rough) - (50 + 30 * np.maximum(np.sin(angle), 0) + 70 * valley)
        ground = np.where(inland < 0, 4.5 * np.tanh(inland / 16), 16 * np.tanh(inland / 90))
        spit = np.maximum(_bump(x, y, CAMP, (9, 6.5)), 1.15 * _bump(x, y, (-30, 9), (27, 11)))
        ground += np.maximum(1.3 - ground, 0) * np.tanh(1.75 * spit * (1 + 0.2 * rough)) * 0.97
        ground += 4.15 * _bump(x, y, SHOAL, (9, 6)) + 5.4 * _bump(x, y, (27, 38), (11, 8))
        ground += 0.1 * rough * ease(0, 8, r)

        crags = fractal(43, shape, (9, 13), 7, ridged=True)
        foothills = ease(10, 170, inland) * (16 + 9 * rough) * (1 - 0.7 * valley)
        peaks = ease(300, 720, r) * ease(RADIUS, 720, r) * (120 + 52 * crags) * (1 - 0.8 * valley)
        self._z: Floats = ground + foothills + peaks

    def height(self, x: Any, y: Any) -> Floats:
        ring = np.log1p(np.hypot(x, y) / RADIUS * np.expm1(GROWTH)) * RINGS / GROWTH
        spoke = np.arctan2(y, x) * SPOKES / (2 * np.pi)
        return look_up(self._z[::STEP, ::STEP], ring / STEP, spoke / STEP)

    def add_to(self, draws: gx.DrawList) -> None:
        normals = self._normals()
        columns, rows = SPOKES // STEP, RINGS // STEP - 1
        u, v, indices = grid(columns, rows)
        ring, spoke = np.rint(v * rows).astype(int) * STEP, np.rint(u * columns).astype(int) * STEP
        at = ring, spoke % SPOKES
        r, angle = _radius(ring), self._angle[at[1]]
        mesh = gx.Mesh.from_arrays(
            np.stack([r * np.cos(angle), r * np.sin(angle), self._z[at]], 1),
            normal=normals[at],
            tc=np.stack([(spoke + 0.5) / SPOKES, (ring + 0.5) / RINGS], 1),
            indices=indices,
        )
        paint = gx.Stage(gx.Texture.from_array(self._picture(normals)), "Mod2x", wrap=("Wrap", "Clamp"))
        grain = 0.5 + 0.1 * noise(7, (128, 128), (64, 64)) + 0.07 * fractal(8, (128, 128), (6, 6), 3)
        detail = gx.Stage(
            gx.Texture.from_array(np.dstack([grain] * 3)),
            "Mod2xNA",
            texgen=gx.EGxTexGen.World,
            matrix=np.diag([0.25, 0.25, 1, 1]),
            wrap="Wrap",
            filter="LinearMipNearest",
        )
        near, half = LIT_RINGS // STEP * columns * 6, (0.5, 0.5, 0.5)
        draws.add(mesh, gx.Material(stages=[paint, detail], color=half), length=near)
        draws.add(mesh, gx.Material(stages=[paint], color=half, lit=False), first=near)

    def _normals(self) -> Floats:
        z, r, cos, sin = self._z, self._r, np.cos(self._angle), np.sin(self._angle)
        outward = np.gradient(z, axis=0) / np.gradient(r, axis=0)
        around = (np.roll(z, -1, 1) - np.roll(z, 1, 1)) / (np.maximum(r, 1) * (4 * np.pi / SPOKES))
        normals = np.dstack([around * sin - outward * cos, -around * cos - outward * sin, np.ones_like(z)])
        return np.asarray(normals / np.sqrt(1 + outward**2 + around**2)[..., None])

    def _picture(self, normals: Floats) -> Floats:
        z, rough, level = self._z, self._rough, normals[..., 2]
        speckle = noise(9, z.shape, (RINGS // 2, SPOKES // 2))
        color = mix((0.2, 0.29, 0.12), (0.4, 0.4, 0.16), ease(-0.6, 0.9, rough + 0.3 * speckle))
        color = mix(color, (0.62, 0.53, 0.39), ease(0.6, 0.3, z + 0.2 * rough + 0.08 * speckle))  # sand
        color = mix(color, (0.42, 0.39, 0.29), ease(0.16, 0.04, z))  # wet
        color = mix(color, (0.08, 0.16, 0.12), ease(2, 7, z + speckle))  # under the trees
        color = mix(color, (0.36, 0.32, 0.34), ease(50, 80, z + 12 * speckle))  # rock
        color = mix(color, (0.96, 0.95, 0.98), ease(135, 150, z + 120 * (level - 0.6) + 14 * rough))  # snow
        towards = -np.float32(GLOW.direction) / np.linalg.norm(GLOW.direction)
        facing = np.maximum(normals[LIT_RINGS:] @ towards, 0)
        color[LIT_RINGS:] *= mix(GLOW.ambient, np.add(GLOW.ambient, GLOW.diffuse), facing)
        return np.clip(color, 0, 1)
