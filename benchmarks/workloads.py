"""Seeded frames for `benchmarks.frames`. Every contender draws the same values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.gx.fog import NEUTRAL_FOG
from renderer.samples.shapes import grid

SIZE = (512, 512)
CLEAR = (0.1, 0.1, 0.2, 1.0)
BLENDED = ("Alpha", "Add", "Mod", "Mod2x", "NoAlphaAdd", "Screen")

Pixels = NDArray[np.uint8]
Painter = Callable[[NDArray[np.float32]], Pixels]  # draws a frame with these transforms, and reads it back


def has_pixels() -> bool:
    """Whether the driver draws. One over no GPU does not even clear."""
    with gx.Device.offscreen((4, 4)) as device:
        device.clear(CLEAR)
        return bool(np.allclose(device.read() / 255, CLEAR, atol=0.01))


@dataclass
class Workload:
    """PNCT2 triangle lists in clip space. Each material has one or two stages."""

    draws: gx.DrawList
    light: gx.Light | None = None
    fog: gx.Fog | None = None
    shader: gx.Shader | None = (
        None  # which gives the picture of the materials' stages, and takes a row of data
    )

    def transforms(self, frame: int) -> NDArray[np.float32]:
        moved = self.draws.transforms.copy()
        moved[:, :2, 3] += frame % 16 / 1024
        return moved

    def sorted_order(self) -> NDArray[np.intp]:
        """The draws with each stretch of opaque ones sorted by material and mesh, as a rival would."""
        draws = self.draws
        fixed = np.zeros(len(draws), bool)
        fixed[draws.numbers_where(lambda material: material.blend.row.enabled)] = True
        stretches = np.cumsum(fixed | np.roll(fixed, 1))
        return np.lexsort((draws._range_numbers, draws._material_numbers, stretches))

    def fog_grey(self, material: gx.Material) -> int:
        """0..255; always 0 without fog, so that no contender sets it for nothing."""
        return NEUTRAL_FOG.get(material.blend, round(self.fog.color[0] * 255)) if self.fog else 0


def _mesh(rng: np.random.Generator, columns: int = 1, rows: int = 1, jitter: float = 0.2) -> gx.Mesh:
    u, v, indices = grid(columns, rows)
    position = np.stack([2 * u - 1, 1 - 2 * v, 0 * u], axis=1)
    position[:, :2] += rng.uniform(-jitter, jitter, (len(u), 2)) / (columns, rows)
    normal = rng.normal(0, 0.3, position.shape) + np.array([0, 0, 1])
    tc, color = np.stack([u, v], axis=1), rng.uniform(0.6, 1, (len(u), 4))
    return gx.Mesh.from_arrays(position, normal=normal, color=color, tc=tc, tc1=1 - tc, indices=indices)


def _texture(rng: np.random.Generator, side: int = 64, format: str = "Abgr8888") -> gx.Texture:
    return gx.Texture(format, (side, side), rng.bytes(gx.EGxTexFormat.of(format).byte_size(side, side)))


def _material(rng: np.random.Generator, blended: bool, *textures: gx.Texture) -> gx.Material:
    blend = str(rng.choice(BLENDED if blended else ["Opaque", "Opaque", "AlphaKey"]))
    stages = [gx.Stage(texture, int(rng.integers(8)), filter="Linear") for texture in textures]
    return gx.Material(blend, stages, depth_write=not blended)


def small_draws(
    seed: int,
    blended: float = 0.3,
    *,
    count: int = 5000,
    rich: bool = False,
    quads: int = 1,
    pixels: float = 5,
    opaque_first: bool = False,
) -> Workload:
    """16 meshes, about `pixels` across, with 48 materials and 32 textures, in random order."""
    rng = np.random.default_rng(seed)
    meshes = [_mesh(rng, quads) for _ in range(16)]
    formats = ("Abgr8888", "Argb4444", "Rgb565", "Dxt1", "Dxt5")
    textures = [_texture(rng, 16 << n % 5, formats[n // 2 % 5]) if rich else _texture(rng) for n in range(32)]
    materials = [
        _material(rng, n < round(48 * blended), *[textures[n % 32], textures[rng.integers(32)]][: 1 + rich])
        for n in range(48)
    ]
    draws = gx.DrawList()
    for mesh, material in rng.integers((16, 48), size=(count, 2)):
        draws.add(meshes[mesh], materials[material])
    turn, scale = rng.uniform(0, 2 * np.pi, count), rng.uniform(0.7, 1.3, count) * pixels / SIZE[0]
    cos, sin = np.cos(turn) * scale, np.sin(turn) * scale
    draws.transforms[:, :2, :2] = np.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2)
    draws.transforms[:, 2, 2] = scale
    draws.transforms[:, :3, 3] = rng.uniform((-0.95, -0.95, -0.95), (0.95, 0.95, -0.05), (count, 3))
    if opaque_first:
        later = draws.numbers_where(lambda material: not material.depth_write)
        draws = gx.DrawList(draws.take(np.concatenate([np.delete(np.arange(count), later), later])))
    if not rich:
        return Workload(draws)
    return Workload(
        draws, gx.Light(direction=(1, -1, -2), ambient=(0.3, 0.3, 0.3)), gx.Fog(0.2, 1.5, (0.4,) * 3)
    )


def interface(seed: int) -> Workload:
    """2,000 quads from 200 textures of 16 sizes, half of them DXT. One in ten adds its light."""
    rng = np.random.default_rng(seed)
    quad, materials = _mesh(rng, jitter=0), []
    for number in range(200):
        format, size = (
            gx.EGxTexFormat.of("Dxt5" if number % 2 else "Abgr8888"),
            (16 << rng.integers(4, size=2)).tolist(),
        )
        stage = gx.Stage(gx.Texture(format, size, rng.bytes(format.byte_size(*size))), filter="Linear")
        materials.append(gx.Material("Alpha" if number % 10 else "Add", [stage], depth_write=False))
    draws = gx.DrawList(
        [gx.Draw(quad, materials[n], np.diag([0.02, 0.02, 1, 1])) for n in rng.integers(200, size=2000)]
    )
    draws.transforms[:, :2, 3] = rng.uniform(-0.95, 0.95, (2000, 2))
    source = "Shaded shade() { return Shaded(texel0.rgb, vec3(0.0), texel0.a); }"
    return Workload(draws, shader=gx.Shader(source, vertex="void begin_vertex() { color0 *= draw_data(0); }"))


def layers(seed: int) -> Workload:
    rng = np.random.default_rng(seed)
    screen, large = _mesh(rng, jitter=0), np.diag([1.1, 1.1, 1, 1])
    draws = gx.DrawList()
    for _ in range(20):
        draws.add(screen, _material(rng, True, _texture(rng, 256)), large)
    return Workload(draws)


def million_triangles(seed: int, copies: int = 1) -> Workload:
    rng = np.random.default_rng(seed)
    side = round((500_000 / copies) ** 0.5)
    mesh, material = _mesh(rng, side, side), gx.Material(stages=[gx.Stage(_texture(rng), filter="Linear")])
    draws = gx.DrawList()
    for _ in range(copies):
        transform = np.diag([copies**-0.5] * 3 + [1.0])
        transform[:3, 3] = rng.uniform(-0.9, 0.9, 3) * (copies > 1)
        draws.add(mesh, material, transform)
    return Workload(draws)


WORKLOADS: dict[str, Callable[[int], Workload]] = {
    "30% blended, the opaque first": partial(small_draws, opaque_first=True),
    "30% blended, interleaved": small_draws,
    "too large to merge": partial(small_draws, count=2000, quads=80),
    "interface quads in one Shader": interface,
    "all opaque": partial(small_draws, blended=0),
    "all blended": partial(small_draws, blended=1),
    "mixed textures, two stages, light, fog": partial(small_draws, rich=True),
    "500 draws": partial(small_draws, count=500),
    "50,000 draws": partial(small_draws, count=50_000),
    "16 pixels across": partial(small_draws, pixels=16),
    "48 pixels across": partial(small_draws, count=1000, pixels=48),
    "20 triangles a draw": partial(small_draws, quads=10, pixels=10),
    "20 full-screen layers": layers,
    "a million triangles": million_triangles,
    "a million triangles in 500 draws": partial(million_triangles, copies=500),
}
