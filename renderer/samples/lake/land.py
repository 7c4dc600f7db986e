"""The ground, from the lake's bed to the mountains, laid out in rings that widen with distance."""

import math
from typing import Any

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.samples.lake.painting import ease, fractal, look_up, mix, noise
from renderer.samples.shapes import Floats, grid

CAMP = (-5.0, -2.0)
FIRE = (-2.8, -4.2)
SHOAL = (7.0, -14.0)
ISLET = (44.0, 52.0)
VALLEY = 71.0  # its azimuth, in degrees
# From these coordinates to the scene's, in which the valley lies toward the sun, at 45 degrees.
TURN = np.array(glm.rotate(math.radians(45 - VALLEY), glm.vec3(0, 0, 1)))

# The heights and the picture have a texel at each radius and angle. The mesh has a vertex at every few.
RADII = np.concatenate([14 * np.expm1(np.arange(192) / 60), np.linspace(330, 900, 161)], dtype=np.float32)
ANGLES = np.linspace(0, 2 * np.pi, 1792, endpoint=False, dtype=np.float32)
RING_STEP, SPOKE_STEP = 4, 8
NEAR_RINGS = 176  # beyond these each texel has a normal, which shows crags smaller than a quad

_CRAGS = gx.Shader(
    """
Shaded crags() {
    float facing = max(dot(mat3(view) * (texel1.xyz * 2.0 - 1.0), light_direction(0)), 0.0);
    return Shaded(texel0.rgb * (light_ambient(0) + light_diffuse(0) * facing), vec3(0.0), 1.0);
}
""",
    "crags",
)


class Land:
    def __init__(self) -> None:
        r, shape = RADII[:, None], (len(RADII), len(ANGLES))
        x, y = r * np.cos(ANGLES), r * np.sin(ANGLES)
        self._rough = rough = look_up(fractal(1, (512, 512), (7, 7), 6), 1.7 * x, 1.7 * y)

        shingle = look_up(fractal(30, (64, 64), (8, 8), 3), 2 * x[:NEAR_RINGS], 2 * y[:NEAR_RINGS])
        self._trodden = ease(3.2, 1.2, np.hypot(x - FIRE[0], y - FIRE[1])[:NEAR_RINGS] + shingle)
        rough[:NEAR_RINGS] += 0.55 * shingle * ease(90, 30, r[:NEAR_RINGS])

        def mound(centre: tuple[float, float], reach_x: float, reach_y: float) -> Floats:
            spread = ((x - centre[0]) / reach_x) ** 2 + ((y - centre[1]) / reach_y) ** 2
            return ease(1.9, 0.3, np.sqrt(spread) + 0.14 * rough)

        # Metres inland. The lake reaches furthest towards the sun, which shines down a valley.
        valley = np.exp(16 * (np.cos(ANGLES - math.radians(VALLEY)) - 1))
        inland = r + 12 * rough - (58 + 55 * np.maximum(np.sin(ANGLES), 0) + 110 * valley)
        ground = np.where(inland < 0, 9 * np.tanh(inland / 24), 13 * np.tanh(inland / 70))
        spit = 1 - (1 - mound(CAMP, 10, 8)) * (1 - mound((-32, 10), 36, 12))
        for top, share in ((0.95, spit), (-0.2, mound(SHOAL, 8, 5.5)), (0.9, mound(ISLET, 14, 12))):
            ground += np.maximum(top - ground, 0) * share

        foothills = ease(20, 200, inland) * (20 + 9 * rough) * (1 - 0.9 * valley)
        self._z: Floats = ground + foothills + 0.12 * rough
        crags = fractal(130, (shape[0] - NEAR_RINGS, shape[1]), (2, 19), 7, ridged=True)
        range_ = ease(300, 680, r[NEAR_RINGS:]) * ease(900, 700, r[NEAR_RINGS:]) * (1 - 0.8 * valley)
        self._z[NEAR_RINGS:] += range_ * (126 + 56 * crags)

    def height(self, x: Any, y: Any) -> Floats:
        ring = np.interp(np.hypot(x, y), RADII[::RING_STEP], np.arange(len(RADII[::RING_STEP])))
        spoke = np.arctan2(y, x) / ANGLES[SPOKE_STEP]
        return look_up(self._z[::RING_STEP, ::SPOKE_STEP], ring, spoke)

    def add_to(self, draws: gx.DrawList) -> None:
        normals = self._normals()
        columns, rows = len(ANGLES) // SPOKE_STEP, len(RADII) // RING_STEP
        u, v, indices = grid(columns, rows)
        ring = np.rint(v * rows).astype(int) * RING_STEP
        spoke = np.rint(u * columns).astype(int) % columns * SPOKE_STEP
        r, angle = RADII[ring], ANGLES[spoke]
        mesh = gx.Mesh.from_arrays(
            np.stack([r * np.cos(angle), r * np.sin(angle), self._z[ring, spoke]], 1),
            normal=normals[ring, spoke],
            tc=np.stack([u + 0.5 / len(ANGLES), (ring + 0.5) / len(RADII)], 1),
            indices=indices,
        )
        # Half the colour, doubled after lighting, lets the fire make the ground brighter than its paint.
        paint = gx.Stage(gx.Texture.from_array(self._picture(normals)), "Mod2x", wrap=("Wrap", "Clamp"))
        near, half = NEAR_RINGS // RING_STEP * columns * 6, (0.5, 0.5, 0.5)
        draws.add(mesh, gx.Material(stages=[paint, _grain()], color=half, name="shore"), length=near)
        relief = gx.Stage(
            gx.Texture.from_array(0.5 + 0.5 * normals @ TURN[:3, :3].T), wrap=paint.wrap, coord_set=0
        )
        draws.add(
            mesh, gx.Material(stages=[paint, relief], shader=_CRAGS, lit=False, name="mountains"), first=near
        )

    def _normals(self) -> Floats:
        z, r, cos, sin = self._z, RADII[:, None], np.cos(ANGLES), np.sin(ANGLES)
        outward = np.gradient(z, axis=0) / np.gradient(r, axis=0)
        around = (np.roll(z, -1, 1) - np.roll(z, 1, 1)) / (np.maximum(r, 0.1) * ANGLES[2])
        normals = np.dstack([around * sin - outward * cos, -around * cos - outward * sin, np.ones_like(z)])
        return np.asarray(normals / np.sqrt(1 + outward**2 + around**2)[..., None])

    def _picture(self, normals: Floats) -> Floats:
        z, rough = self._z[:NEAR_RINGS], self._rough[:NEAR_RINGS]
        near = mix((0.17, 0.3, 0.1), (0.34, 0.4, 0.14), ease(-0.7, 0.7, rough))
        near = mix(near, (0.6, 0.52, 0.39), ease(0.5, 0.3, z + 0.15 * rough))  # sand
        near = mix(near, (0.33, 0.33, 0.25), ease(0.16, 0.04, z))  # wet sand
        near = mix(near, (0.46, 0.36, 0.25), self._trodden)
        forest = (0.1, 0.18, 0.13)
        near = mix(near, forest, ease(1.2, 4, z))

        z, normals = self._z[NEAR_RINGS:], normals[NEAR_RINGS:]
        speckle = noise(9, (len(z), len(ANGLES)), (80, 800))
        far = mix(forest, (0.3, 0.27, 0.31), ease(45, 75, z + 12 * speckle))  # rock
        far = mix(far, (1, 0.98, 1), ease(108, 120, z + 150 * (normals[..., 2] - 0.7) + 9 * speckle))  # snow
        return np.asarray(np.vstack([near, far]).clip(0, 1))


def _grain() -> gx.Stage:
    grey = 0.5 + 0.06 * noise(7, (128, 128), (64, 64)) + 0.06 * fractal(8, (128, 128), (6, 6), 3)
    return gx.Stage(
        gx.Texture.from_array(np.dstack([grey] * 3)),
        gx.EGxTexBlend.Mod2xNA,
        texgen=gx.EGxTexGen.World,
        matrix=np.diag([0.25, 0.25, 1, 1]),
        wrap="Wrap",
        filter="LinearMipNearest",
    )
