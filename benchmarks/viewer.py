"""The share of the viewer's frame that is spent in our Python, and its use of the CPU while paused.

It opens a window: xvfb-run -a python -m benchmarks.viewer [MODEL.m2]
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import moderngl

import renderer as gx
from renderer.gl.context.raw import RawGL
from renderer.viewer.loop import turn
from renderer.viewer.painter import Painter
from renderer.viewer.state import Viewer
from renderer.viewer.window import Window

GOAL = 0.2
PAUSED_SECONDS = 1


class Driver:
    """Times GL's calls and the swap. All else counts as ours: numpy, Pillow, events, and this timing."""

    seconds = 0.0

    def timed(self, call: Callable[..., Any]) -> Callable[..., Any]:
        def timed_call(*arguments: Any) -> Any:
            started = time.perf_counter()
            result = call(*arguments)
            self.seconds += time.perf_counter() - started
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
            patch.object(moderngl.VertexArray, "render", self.timed(moderngl.VertexArray.render)),
            patch.object(Window, "swap", self.timed(Window.swap)),
        ):
            yield


def measure(source: str, frames: int) -> str:
    viewer, driver = Viewer(source), Driver()
    with driver.watched(), Window(viewer.scene.size) as window, gx.Device.attach() as device:
        painter = Painter(device)
        for number in range(-3, frames):  # the first three compile and upload
            if number == 0:
                started, driver.seconds = time.perf_counter(), 0.0
            viewer.stale = True
            turn(viewer, window, painter)
        frame = (time.perf_counter() - started) / frames
        ours = frame - driver.seconds / frames

        viewer.paused = True
        for _ in range(4):  # until the overlay has its last reading
            turn(viewer, window, painter)
        started, used = time.perf_counter(), time.process_time()
        while time.perf_counter() - started < PAUSED_SECONDS:
            turn(viewer, window, painter)
        paused = (time.process_time() - used) / (time.perf_counter() - started)
        size = "x".join(map(str, window.size))
    cells = f"{1000 * frame:.1f} | {1000 * ours:.1f} | {ours / frame:.1%} | {GOAL:.0%} | {paused:.1%}"
    return f"| {viewer.scene.title} | {size} | {cells} |"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL.m2", help="to measure after the lake")
    parser.add_argument("--frames", type=int, default=60)
    args = parser.parse_args(argv)
    print("| Scene | Size | Frame, ms | Our Python, ms | Share | Goal | CPU while paused |")
    print("|---|---|---|---|---|---|---|")
    for source in ("lake", *args.models):
        print(measure(source, max(1, args.frames)))


if __name__ == "__main__":
    main()
