"""Frames of particles, beside a C loop that steps them and fills a vertex buffer."""

import argparse
import ctypes
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import renderer as gx
from benchmarks.racing import drawn
from benchmarks.rivals.fixed_function import compiled
from benchmarks.workloads import SIZE, Pixels, has_pixels
from tests.support.compatibility_context import GL, CompatibilityContext
from tests.support.m2_effects import Emitter
from tests.support.m2_files import M2File, Quad, write_texture

FRAME, TURNS = 1 / 60, 7
MAX_FRAMES = 840  # of a workload; Mesa's pretend GPUs keep every picture that is read
Frames = Callable[[], Pixels]  # each call draws the next


class Work(NamedTuple):
    """The emitters of one model, the places where it stands, and the camera."""

    emitters: list[Emitter]
    origins: np.ndarray
    camera: gx.Camera
    logs: float = 0.0  # the half-size of the model's one opaque quad, if it has one

    def cameras(self) -> list[gx.Camera]:
        """One for each frame, in turn. It moves, so that no contender can keep the last frame's order."""
        return [self.camera.orbited(frame / 8, 0) for frame in range(64)]


def emitter(
    rate: float, life: float, sizes: list[float], color: tuple[float, ...], blend: int = 4
) -> Emitter:
    """A plane emitter that fades in and out."""
    times = 0, 0.5, 1
    return Emitter(
        blend=blend,
        rate=rate,
        life=life,
        color=[(time, color) for time in times],
        alpha=list(zip(times, (0.1, 0.5, 0), strict=True)),
        size=[(time, (size, size)) for time, size in zip(times, sizes, strict=True)],
        speed=1,
        speed_variation=0.3,
        vertical=0.2,
        horizontal=np.pi,
        a=0.4,
        b=0.4,
        drag=0.25,
    )


def camp_fires(smoke_blend: int = 2) -> Work:
    """Each has the rates, lives, sizes and blends of the game's own, and a texture for each emitter."""
    flames = emitter(40, 0.65, [0.42, 0.21, 0.1], (1, 0.5, 0.1))
    smoke = emitter(12, 3, [0.25, 0.32, 0.38], (0.3, 0.3, 0.3), smoke_blend)
    sparks = emitter(50, 1.15, [0.04, 0.04, 0.04], (1, 0.8, 0.3))
    origins = np.random.default_rng(1).uniform(-40, 40, (200, 3)) * (1, 1, 0)
    return Work([flames, smoke, sparks], origins, gx.Camera.framing(origins * 1.1, 35, 40), logs=0.4)


def fountain() -> Work:
    """100,000 particles of about two pixels a side."""
    spray = replace(emitter(50_000, 2, [0.03] * 3, (0.1, 0.2, 0.4)), speed=10, vertical=0.5, gravity=9.8)
    return Work([spray], np.zeros((1, 3)), gx.Camera((30, 0, 8), (0, 0, 1)))


def glow() -> np.ndarray:
    """A soft round texture."""
    distances = np.hypot(*np.mgrid[-1:1:32j, -1:1:32j])
    return np.dstack([np.full((32, 32, 3), 255), 255 * (1 - distances).clip(0)]).astype(np.uint8)


@contextmanager
def gxrender(work: Work) -> Iterator[Frames]:
    """A World."""
    with tempfile.TemporaryDirectory() as folder, gx.Device.offscreen(SIZE) as device:
        names = [write_texture(Path(folder, f"{n}.blp"), glow()).name for n in range(len(work.emitters))]
        built = M2File(
            quads=[Quad(half=work.logs)] * (work.logs > 0),
            textures=[(0, 0, name) for name in names],
            emitters=[replace(each, texture=n) for n, each in enumerate(work.emitters)],
        )
        model = gx.Model.open(built.write(Path(folder)))
        transforms = np.tile(np.eye(4), (len(work.origins), 1, 1))
        transforms[:, :3, 3] = work.origins
        world, cameras = gx.World(), work.cameras()
        world.add(model, transforms, offsets=np.random.default_rng(2).uniform(0, 10, len(transforms)))
        scene, frames = world.scene(work.camera, background=(0, 0, 0)), itertools.count()

        def frame() -> Pixels:
            scene.camera = cameras[(number := next(frames)) % len(cameras)]
            return drawn(device, scene, number * FRAME)

        yield frame


@contextmanager
def c_loop(work: Work) -> Iterator[Frames]:
    """rivals/particles.c, after it has run long enough to be full."""
    library, texels = compiled("particles.c"), glow()
    views = itertools.cycle([np.ascontiguousarray(camera.view, np.float32) for camera in work.cameras()])
    kinds, origins = (
        np.array([_kind(each) for each in work.emitters], np.float32),
        work.origins.astype(np.float32),
    )
    with closing(CompatibilityContext(SIZE)) as context:
        with context.current():
            GL.glMatrixMode(GL.GL_PROJECTION)
            GL.glLoadTransposeMatrixf(work.camera.projection(SIZE[0] / SIZE[1]).tolist())
            GL.glMatrixMode(GL.GL_MODELVIEW)
            library.start(
                kinds.ctypes,
                len(kinds),
                origins.ctypes,
                len(origins),
                texels.ctypes,
                len(texels),
                ctypes.c_float(work.logs),
            )
        for _ in range(round(max(each.life for each in work.emitters) / FRAME)):
            library.advance(ctypes.c_float(FRAME))

        def frame() -> Pixels:
            with context.current():
                GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
                library.advance(ctypes.c_float(FRAME))
                library.draw(next(views).ctypes)
                return context.read()

        yield frame


def _kind(each: Emitter) -> list[float]:
    keys = zip(each.color, each.alpha, each.size, strict=True)
    return [
        *(each.rate, each.life, each.speed, each.speed_variation, each.vertical, each.horizontal, each.a),
        *(each.gravity, each.drag, each.blend == 4),
        *(number for (_, color), (_, alpha), (_, size) in keys for number in (*color, alpha, size[0])),
    ]


def race(work: Work, seconds: float) -> list[float]:
    """The median milliseconds of CPU time for a frame of ours, and of the C loop. They take turns."""
    with gxrender(work) as ours, c_loop(work) as rival:
        # Chance differs between the two, so only the amount of light can be compared.
        lights = [float(frames()[..., :3].mean()) for frames in (ours, rival)]
        if has_pixels() and abs(lights[0] - lights[1]) > 0.1 * max(lights):
            raise SystemExit(f"the pictures' mean brightness differs: {lights}")
        times: list[list[float]] = [[], []]
        for _, (frames, own) in itertools.product(range(TURNS), zip((ours, rival), times, strict=True)):
            end = time.process_time() + seconds / TURNS / 2
            for _ in range(MAX_FRAMES // TURNS // 2):
                if (start := time.process_time()) > end:
                    break
                frames()
                own.append(time.process_time() - start)
    return [1000 * statistics.median(each) for each in times]


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4, help="for each workload")
    seconds = parser.parse_args().seconds
    with gx.Device.offscreen((1, 1)) as device:
        print(f"{device.info['renderer']}; median ms of CPU time a frame\n")
    print("| Work | gxrender | C loop | C loop / gxrender |\n|---|---|---|---|")
    works = {
        "200 camp fires": camp_fires(),
        "The same, all additive": camp_fires(4),
        "100,000 particles": fountain(),
    }
    for title, work in works.items():
        ours, rival = race(work, seconds)
        print(f"| {title} | {ours:.2f} | {rival:.2f} | {rival / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
