"""The viewer's frames at rest and while the camera moves, a click, and its use of the CPU while paused.

It opens a window: xvfb-run -a python -m benchmarks.viewer [FILE...]
"""

import argparse
import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import mean, median
from typing import Any
from unittest.mock import patch

from renderer.gl.batching.plan import Plan
from renderer.gl.context.raw import RawGL
from renderer.viewer.controls import handle
from renderer.viewer.events import Click, Damage, Drag, Event
from renderer.viewer.loop import turn
from renderer.viewer.painter import Painter
from renderer.viewer.quality import FULL
from renderer.viewer.state import Viewer
from renderer.viewer.window import Window

SWING = 0.02  # heights of the window in a frame, at most


class Driver:
    """Times GL's calls, a plan's replay of them, and the swap. All else counts as ours."""

    seconds = 0.0

    def timed(self, call: Callable[..., Any]) -> Callable[..., Any]:
        def timed_call(*arguments: Any) -> Any:
            before, started = self.seconds, time.perf_counter()
            result = call(*arguments)
            self.seconds = before + time.perf_counter() - started  # calls inside this one count once
            return result

        return timed_call

    @contextmanager
    def watched(self) -> Iterator[None]:
        look_up = RawGL.__getattr__

        def look_up_timed(gl: RawGL, name: str) -> Any:
            setattr(gl, name, self.timed(look_up(gl, name)))
            return getattr(gl, name)

        with (
            patch.object(RawGL, "__getattr__", look_up_timed),
            patch.object(Plan, "run", self.timed(Plan.run)),
            patch.object(Window, "swap", self.timed(Window.swap)),
        ):
            yield


class Session:
    """A viewer in its window, with events that the benchmark makes up."""

    def __init__(self, viewer: Viewer, window: Window, painter: Painter) -> None:
        self.viewer, self.window, self.painter = viewer, window, painter

    def turn(self, *events: Event) -> float:
        """One turn of the loop, and the seconds that it took."""
        started = time.perf_counter()
        for event in events:
            handle(self.viewer, event, self.painter.device)
        turn(self.viewer, self.window, self.painter)
        return time.perf_counter() - started

    def settle(self) -> list[float]:
        """The seconds of each turn until all is loaded and the picture is the full one."""
        seconds = [self.turn()]
        while not self.painter.settled or self.painter.quality != FULL:
            seconds.append(self.turn())
        return seconds


def measure(source: str, seconds: float) -> dict[str, str]:
    opened = time.perf_counter()
    viewer, driver = Viewer(source), Driver()
    with driver.watched(), Window(viewer.scene.size) as window, window.open_device() as device:
        session = Session(viewer, window, Painter(device))
        session.turn()
        while session.painter._incomplete or session.painter.quality != FULL:
            session.turn()
        loading = time.perf_counter() - opened
        session.settle()  # which loads what is behind the camera too
        driver.seconds = 0.0
        full = _frames(lambda: session.turn(Damage()), seconds)
        ours = 1 - driver.seconds / sum(full)

        # The view swings to and fro, so that the scene stays in it. The first frames find the quality.
        swings = (Drag(SWING * math.cos(number / 5), 0) for number in itertools.count())
        moving = _frames(lambda: session.turn(next(swings)), 2 * seconds)
        moving, quality = moving[len(moving) // 2 :], session.painter.quality
        settling = sum(session.settle())
        clicks = [session.turn(Click(window.size[0] // 2, window.size[1] * 2 // 3)) for _ in range(2)]

        viewer.paused = True
        for _ in range(4):  # until the overlay has its last reading
            session.turn()
        started, used = time.perf_counter(), time.process_time()
        _frames(session.turn, min(seconds, 1))
        paused = (time.process_time() - used) / (time.perf_counter() - started)
    return {
        "Scene": viewer.scene.title,
        "Size": "{}x{}".format(*viewer.size),
        "Loads in, s": f"{loading:.1f}",
        "Full frame, ms": f"{1000 * median(full):.0f}",
        "Our Python": f"{ours:.0%}",
        "In motion, frames a second": f"{1 / mean(moving):.1f}",
        "At a scale of": f"{quality.scale:.2f}" + ", no reflections" * (not quality.reflecting),
        "Settles in, s": f"{settling:.1f}",
        "Second click, s": f"{clicks[1]:.1f}",
        "CPU while paused": f"{paused:.1%}",
    }


def _frames(frame: Callable[[], float], seconds: float) -> list[float]:
    """The times of as many frames as fill those seconds."""
    times = [frame()]
    while sum(times) < seconds:
        times.append(frame())
    return times


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="FILE", help="to measure after the lake")
    parser.add_argument("--seconds", type=float, default=3, help="for each measurement")
    args = parser.parse_args(argv)
    rows = [measure(source, args.seconds) for source in ("lake", *args.files)]
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
