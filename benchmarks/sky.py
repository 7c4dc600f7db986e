"""What the sky and each screen effect add to a frame, while the camera turns.

python -m benchmarks.sky [--size 512 512] [--samples 0] [--frames 60]
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace

import renderer as gx
from benchmarks.racing import drawn

ROUNDS = 4


def milliseconds(device: gx.Device, scene: gx.Scene, cameras: Sequence[gx.Camera]) -> float:
    """The process's CPU time for a frame. Each is read back, so that it is really finished."""
    scenes, start = [replace(scene, camera=camera) for camera in cameras], time.process_time()
    for frame, each in enumerate(scenes):
        drawn(device, each, frame / 60)
    return (time.process_time() - start) * 1000 / len(scenes)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(512, 512), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--samples", type=int, default=0)
    parser.add_argument("--frames", type=int, default=60)
    args = parser.parse_args(arguments)
    level = gx.Camera((-1, -1, 0), (0, 0, 0.1), fov=50)  # half the picture is sky, toward the sun
    cameras = [level.orbited(20 * (frame / args.frames - 0.5)) for frame in range(args.frames)]
    bare = gx.Scene(camera=level)
    day = gx.with_effect(gx.under_sky(bare), "none")
    scenes = {
        "An empty scene": bare,
        "The sky at noon": day,
        "At midnight, with stars": gx.under_sky(day, 0),
        "At 19:00, with the sun's glare": gx.under_sky(day, 19),
        **{f"`{name}` alone": gx.with_effect(bare, name) for name in ("glow", "underwater", "death")},
    }
    with gx.Device.offscreen(args.size, samples=args.samples) as device:
        print(f"{args.size[0]}x{args.size[1]}, {args.samples} samples, {device.info['renderer']}\n")
        # In turns, so that other load on the machine falls on all alike. The first round compiles.
        rounds = [[milliseconds(device, scene, cameras) for scene in scenes.values()] for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds[1:], strict=True)]
    print("| Scene | CPU ms a frame | More than empty |\n|---|---|---|")
    for name, cost in zip(scenes, best, strict=True):
        print(f"| {name} | {cost:.2f} | {cost - best[0]:.2f} |")


if __name__ == "__main__":
    main()
