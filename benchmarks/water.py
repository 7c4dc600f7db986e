"""What each level of water costs, as a ratio to the same lake drained.

python -m benchmarks.water [--size 1280 640] [--samples 4] [--frames 9]
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace

import renderer as gx
from benchmarks.racing import drawn
from renderer.samples import sample


def milliseconds(device: gx.Device, scene: gx.Scene, moment: float) -> float:
    """The CPU time of one frame, read back so that it is really finished."""
    start = time.process_time()
    drawn(device, scene, moment)
    return (time.process_time() - start) * 1000


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 640), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--samples", type=int, default=4)
    parser.add_argument("--frames", type=int, default=9)
    args = parser.parse_args(arguments)
    lake = sample("lake")
    scenes = {"none": replace(lake, water=None)}
    for detail in gx.WaterDetail:
        scenes[f"{detail.value}, {detail.name}"] = replace(lake, water_detail=detail)
    with gx.Device.offscreen(args.size, samples=args.samples) as device:
        print(f"lake, {args.size[0]}x{args.size[1]}, {args.samples} samples, {device.info['renderer']}\n")
        # In turns, so that other load on the machine falls on all alike. The first round compiles and plans.
        moments = (frame / 30 for frame in range(args.frames + 1))
        rounds = [[milliseconds(device, scene, moment) for scene in scenes.values()] for moment in moments]
    best = [min(times) for times in zip(*rounds[1:], strict=True)]
    print(f"| Water | CPU ms a frame, best of {args.frames} | Ratio to dry |\n|---|---|---|")
    for name, cost in zip(scenes, best, strict=True):
        print(f"| {name} | {cost:.1f} | {cost / best[0]:.2f} |")


if __name__ == "__main__":
    main()
