"""Whole frames, from new transforms to pixels in memory, beside the alternatives."""

import argparse
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from benchmarks.rivals.fixed_function import c_loop, pyopengl_loop
from benchmarks.rivals.moderngl_loop import moderngl_loop
from benchmarks.rivals.panda import panda3d
from benchmarks.workloads import CLEAR, SIZE, WORKLOADS, Painter, Pixels, Workload, small_draws

# Contenders round positions differently, so an edge or an alpha test can go either way in a few pixels.
MAX_DIFFERING = 0.005
TURNS = 7


@contextmanager
def gxrender(workload: Workload, one_call_each: bool = False) -> Iterator[Painter]:
    draws = gx.DrawList(workload.draws)
    if workload.shader:
        draws = draws.with_materials(lambda material: replace(material, shader=workload.shader))
    pairs, frames = [(draw.mesh, draw.material) for draw in draws], count()
    data = np.ones((len(draws), 1, 4), np.float32) if workload.shader else None
    with gx.Device.offscreen(SIZE) as device:
        device.lights, device.fog = workload.light and [workload.light], workload.fog

        def paint(transforms: NDArray[np.float32]) -> Pixels:
            device.clear(CLEAR)
            if one_call_each:
                for (mesh, material), transform in zip(pairs, transforms, strict=True):
                    device.draw(mesh, material, transform, data=None if data is None else data[0])
            elif workload.shader:  # each frame has a new list, in which every quad has another texture
                device.submit(draws.take(np.roll(np.arange(len(draws)), next(frames)), transforms, data))
            else:
                draws.transforms = transforms
                device.submit(draws)
            return device.read()

        yield paint


CONTENDERS: dict[str, Callable[[Workload], AbstractContextManager[Painter]]] = {
    "submit": gxrender,
    "draw": partial(gxrender, one_call_each=True),
    "C loop": c_loop,
    "moderngl": moderngl_loop,
    "PyOpenGL": pyopengl_loop,
    "Panda3D": panda3d,
}


def turn(
    paint: Painter, workload: Workload, first_frame: int, seconds: float, clock: Callable[[], float]
) -> list[float]:
    """The seconds that each frame took, of frames drawn back to back as a render loop draws them.

    A lone frame after a rival's long, single-threaded one would find the other cores asleep.
    """
    times: list[float] = []
    while sum(times) < seconds:
        transforms, start = workload.transforms(first_frame + len(times)), clock()
        paint(transforms)
        times.append(clock() - start)
    return times


def race(workload: Workload, names: list[str], seconds: float, cpu: bool) -> dict[str, float]:
    """Each contender's median milliseconds a frame. They take turns, so that all meet the same noise.

    With `cpu` it is the process's CPU time, for a driver over no GPU, which has no pixels to compare.
    """
    clock = time.process_time if cpu else time.perf_counter
    with ExitStack() as stack:
        painters = {name: stack.enter_context(CONTENDERS[name](workload)) for name in names}
        pictures = {name: paint(workload.transforms(0)).astype(int) for name, paint in painters.items()}
        for name, picture in pictures.items():
            differing = (abs(picture - pictures[names[0]]).max(axis=2) > 2).mean()
            if not cpu and differing > MAX_DIFFERING:
                raise SystemExit(f"{name} and {names[0]} differ in {differing:.1%} of the pixels")
        times: dict[str, list[float]] = {name: [] for name in names}
        for _ in range(TURNS):
            for name, paint in painters.items():
                times[name] += turn(
                    paint, workload, len(times[name]) + 1, seconds / TURNS / len(names), clock
                )
    return {name: 1000 * statistics.median(each) for name, each in times.items()}


def peak_megabytes(workload: Workload) -> float:
    """Of Python and numpy, from an empty DrawList to the end of the first frame."""
    tracemalloc.start()
    with gxrender(workload) as paint:
        paint(workload.draws.transforms)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="parts of the workloads' names")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10, help="for each workload")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, and compare no pictures")
    args = parser.parse_args()
    with gx.Device.offscreen((1, 1)) as device:
        print(f"{device.info['renderer']}, {device.info['version']}; median ms a frame\n")
    print(
        "| Work |", " | ".join(args.contenders), "| C loop / submit | moderngl / submit | moderngl / draw |"
    )
    print("|---" * (len(args.contenders) + 4) + "|")
    for title, make in WORKLOADS.items():
        if args.only and not any(part in title for part in args.only):
            continue
        workload = make(args.seed)
        names = [name for name in args.contenders if name != "Panda3D" or not workload.light]
        ms = race(workload, names, args.seconds, args.cpu)
        cells = [f"{ms[name]:.1f}" if name in ms else "" for name in args.contenders]
        ratios = ("C loop", "submit"), ("moderngl", "submit"), ("moderngl", "draw")
        cells += [
            f"{ms[rival] / ms[ours]:.2f}" if {rival, ours} <= ms.keys() else "" for rival, ours in ratios
        ]
        print("|", title, "|", " | ".join(cells), "|", flush=True)
    if not args.only:
        few, many = (peak_megabytes(small_draws(args.seed, count=n)) for n in (5000, 50_000))
        print(
            f"\nPeak memory: {few:.1f} MB for 5,000 draws, {many:.1f} MB for 50,000 ({many / few:.1f} times)"
        )


if __name__ == "__main__":
    main()
