"""What a pick, the arrays of surfaces, an edit and a ray cost, beside a frame of the same view.

python -m benchmarks.picking [--tile FILE.adt]
"""

import argparse
import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

import renderer as gx
from benchmarks.racing import drawn
from benchmarks.terrain import TILE_FILE, walking

SIZE = 1280, 720


def milliseconds(step: Callable[[int], object], count: int) -> float:
    """The median of process CPU time. A first round compiles the programs."""
    times = []
    for number in [*range(count)] * 2:
        start = time.process_time()
        step(number)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times[count:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tile", type=Path, default=TILE_FILE)
    warnings.simplefilter("ignore", gx.GxWarning)
    terrain, world = gx.Terrain.open(parser.parse_args().tile), gx.World()
    world.add(terrain)
    (camera,) = walking(terrain, [0])
    scene, pixels = world.scene(camera), np.random.default_rng(0).integers(0, SIZE, (40, 2))
    doodad = world.tile_objects(terrain.tiles[0])[-1]
    with gx.Device.offscreen(SIZE) as device:

        def frame(number: int) -> None:
            drawn(device, scene, number / 60, (0, 0, 1, 1))

        def drag(number: int) -> None:
            transform = doodad.transform.copy()
            transform[0, 3] += 0.1
            doodad.transform = transform
            frame(number)

        few = 5 if device.software else 40
        steps: dict[str, tuple[Callable[[int], object], int]] = {
            "Frame": (frame, few),
            "Pick": (lambda n: gx.pick(device, scene, pixels[n, 0], pixels[n, 1]), len(pixels)),
            "Surfaces": (lambda n: gx.surfaces(device, scene), few),
            "Move and frame": (drag, few),
            "Ray": (lambda n: world.cast_ray(*camera.ray(pixels[n, 0], pixels[n, 1], SIZE)), len(pixels)),
        }
        print(f"| {' | '.join(steps)} |")
        print(f"| {' | '.join(f'{milliseconds(*each):.1f}' for each in steps.values())} |")


if __name__ == "__main__":
    main()
