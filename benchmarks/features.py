"""The rest of the API, each on a small and a large input. Time should grow no faster than the job."""

import statistics
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import renderer as gx
from renderer.samples.shapes import card

Job = tuple[str, Callable[[], object]]
rng = np.random.default_rng(1)


def jobs(device: gx.Device, side: int) -> Iterator[Job]:
    """`side` is that of the textures; meshes have a quarter as many vertices as they have texels."""
    pixels = rng.integers(0, 256, (side, side, 4), np.uint8)
    blocks, points = rng.bytes(side * side), rng.uniform(-1, -0.99, (side * side // 4, 3))
    square, texture, mesh = (
        card(),
        gx.Texture.from_array(pixels),
        gx.Mesh.from_arrays(points, primitive="Points"),
    )
    material, canvas = gx.Material(stages=[gx.Stage(texture)]), gx.Texture("Abgr8888", (side, side))
    weights: dict[str, Any] = {
        "blend_weight": (0.4, 0.3, 0.2, 0.1),
        "blend_indices": rng.integers(0, 256, (len(points), 4)),
    }
    skinned, bones = (
        gx.Mesh.from_arrays(points, primitive="Points", **weights),
        np.tile(np.eye(4), (256, 1, 1)),
    )

    def shown(mesh: gx.Mesh = square, material: gx.Material = material, **options: np.ndarray) -> None:
        device.draw(mesh, material, bones=options.get("bones"))
        device.read()

    def first_use(texture: gx.Texture, filter: str = "Linear") -> None:
        shown(material=gx.Material(stages=[gx.Stage(texture, filter=filter)]))

    def patched() -> None:
        texture.update(pixels[:16, :16], 16, 16)
        shown()

    def moved() -> None:
        mesh.update(position=points)
        shown(mesh)

    def drawn_into() -> None:
        with device.render_to(canvas):
            device.clear()
        first_use(canvas)

    def listed() -> None:
        draws = gx.DrawList()
        for transform in np.broadcast_to(bones[0], (side * 16, 4, 4)):
            draws.add(square, material, transform)

    yield "New RGBA texture, drawn", lambda: first_use(gx.Texture.from_array(pixels))
    yield "The same, with generated mips", lambda: first_use(gx.Texture.from_array(pixels), "LinearMipLinear")
    yield "New DXT5 texture, drawn", lambda: first_use(gx.Texture("Dxt5", (side, side), blocks))
    yield "A 16x16 update, drawn", patched
    yield "`render_to`, cleared and sampled", drawn_into
    yield "`Mesh.from_arrays`", lambda: gx.Mesh.from_arrays(points, normal=points, color=(1, 0, 0))
    yield "A mesh, drawn", lambda: shown(mesh)
    yield "The same, updated first", moved
    yield "The same, skinned by 4 of 256 bones", lambda: shown(skinned, bones=bones)
    yield "`DrawList.add`, 16 draws for each texel of a side", listed
    yield "A device of that size, opened and closed", lambda: gx.Device.offscreen((side, side)).close()


def main() -> None:
    sides = (64, 512, 2048)
    rows: dict[str, list[str]] = {}
    with gx.Device.offscreen((16, 16)) as device:
        for side in sides:
            for name, job in jobs(device, side):
                seconds = statistics.median(timeit.repeat(job, number=1, repeat=7))
                rows.setdefault(name, []).append(f"{seconds * 1000:.2f}")
    print("| Median ms |", " | ".join(f"{side}², {side * side // 4:,} vertices" for side in sides), "|")
    print("|---" * (len(sides) + 1) + "|")
    for name, cells in rows.items():
        print("|", name, "|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
