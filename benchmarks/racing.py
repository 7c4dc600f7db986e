"""Timing contenders against each other."""

import statistics
import time
from collections.abc import Callable, Sequence

import renderer as gx
from benchmarks.workloads import Pixels

TURNS = 5
MAX_FRAMES = 250  # of each contender in a race. A driver over no GPU keeps every picture that was read.
Painter = Callable[[int], Pixels]  # draws the frame of this number, and reads it back


def race(
    painters: Sequence[Painter], seconds: float, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each one's median milliseconds a frame. They take turns, so that all meet the same noise."""
    times: list[list[float]] = [[] for _ in painters]
    for _ in range(TURNS):
        for paint, own in zip(painters, times, strict=True):
            until = time.perf_counter() + seconds / TURNS / len(painters)
            for _ in range(MAX_FRAMES // TURNS):
                start = clock()
                paint(len(own))
                own.append(clock() - start)
                if time.perf_counter() > until:
                    break
    return [1000 * statistics.median(own) for own in times]


def race_in_rounds(painters: Sequence[Painter], frames: int) -> list[float]:
    """The same in CPU time, where frames differ in their work: each turn is a round of so many frames."""

    def in_rounds(paint: Painter) -> Painter:
        def paint_round(number: int) -> Pixels:
            for frame in range(number * frames, (number + 1) * frames):
                pixels = paint(frame)
            return pixels

        return paint_round

    rounds = [*map(in_rounds, painters)]
    for paint in rounds:
        paint(0)
    while _is_busy():  # AMD's driver goes on optimising shaders on other threads
        pass
    return [each / frames for each in race(rounds, 0)]


def _is_busy() -> bool:
    start = time.process_time()
    time.sleep(0.3)
    return time.process_time() - start > 0.01


def drawn(device: gx.Device, scene: gx.Scene, time: float, read: Sequence[int] | None = None) -> Pixels:
    """One frame, read back. As in a rival's loop, the context stays current between the two."""
    with device.batch():
        gx.draw_scene(device, scene, time)
        return device.read(read)
