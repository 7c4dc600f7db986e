"""A World's crowd and doodads, beside a C loop that is handed finished poses and only draws.

python -m benchmarks.world [crowd] [doodads] [tenfold] [--models FOLDER] [--seed 1] [--count 1000]

FOLDER holds models; by default it is the real ones that the tests use, or else some are built.
"""

import argparse
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from benchmarks.racing import MAX_FRAMES, Painter, drawn, race
from benchmarks.rivals.model_loop import Frame, c_loop
from benchmarks.workloads import CLEAR, SIZE, Pixels, has_pixels
from renderer.game.model.lights import studio_lights
from tests.support.environment import DATA
from tests.support.m2_files import Bone, Clip, M2File, Quad, Track, turn, write_texture

HANDED_FRAMES = 3  # the C loop goes round these
# The C loop has one texture a batch and its own texture filtering, and rounds positions differently.
MAX_DIFFERING, NOTICED = 0.01, 24


class Group(NamedTuple):
    model: gx.Model
    animation: str | None
    transforms: NDArray[np.float64]
    offsets: NDArray[np.float64]


class Field(NamedTuple):
    """Models on a square, seen whole by a camera that circles it, so that culling wins nothing."""

    groups: list[Group]
    camera: gx.Camera

    def camera_at(self, frame: int) -> gx.Camera:
        return self.camera.orbited(frame / 10)


def field(models: Sequence[gx.Model], count: int, seed: int, animation: str | None = None) -> Field:
    """Each model is scaled to about two yards, and stands at random with nine square yards to itself."""
    rng, half, groups = np.random.default_rng(seed), 1.5 * count**0.5, []
    for model, some in zip(models, np.array_split(np.arange(count), len(models)), strict=True):
        turns = rng.uniform(0, 2 * np.pi, len(some))
        transforms = np.tile(np.eye(4), (len(some), 1, 1))
        transforms[:, :2, :2] = np.transpose(
            [[np.cos(turns), np.sin(turns)], [-np.sin(turns), np.cos(turns)]]
        )
        transforms[:, :3, :3] *= 2 / model.scale / np.ptp(model.mesh.vertices["position"], axis=0).max()
        transforms[:, :2, 3] = rng.uniform(-half, half, (len(some), 2))
        groups.append(Group(model, animation, transforms, rng.uniform(0, 10, len(some))))
    rim = [(1.45 * half * np.cos(at), 1.45 * half * np.sin(at), 0) for at in np.linspace(0, 2 * np.pi, 32)]
    return Field(groups, gx.Camera.framing(rim, 30, 35, fov=45))


@contextmanager
def gxrender(field: Field) -> Iterator[Painter]:
    world = gx.World()
    for model, animation, transforms, offsets in field.groups:
        world.add(model, transforms, animation=animation, offsets=offsets)
    scene, cameras = (
        world.scene(field.camera, background=CLEAR),
        [field.camera_at(n) for n in range(MAX_FRAMES)],
    )
    with gx.Device.offscreen(SIZE) as device:

        def paint(frame: int) -> Pixels:
            scene.camera = cameras[frame % len(cameras)]
            return drawn(device, scene, frame / 60)

        yield paint


def posed_frames(field: Field) -> list[Frame]:
    """What the C loops are handed."""
    frames = [Frame([], field.camera_at(number)) for number in range(HANDED_FRAMES)]
    for number, (placements, camera) in enumerate(frames):
        for model, animation, transforms, offsets in field.groups:
            for transform, offset in zip(transforms, offsets, strict=True):
                placements.append(draws := gx.DrawList())
                model.add_to(draws, transform, animation=animation, time=number / 60 + offset, camera=camera)
    return frames


def against_c(title: str, field: Field, seconds: float) -> None:
    frames, lights = posed_frames(field), studio_lights(field.camera)
    with (
        gxrender(field) as ours,
        c_loop(frames, lights) as by_material,
        c_loop(frames, lights, False) as in_turn,
    ):
        start = time.process_time()
        picture = ours(0).astype(int)
        first = time.process_time() - start
        differing = (abs(picture - by_material(0))[..., :3].max(axis=2) > NOTICED).mean()
        if has_pixels() and differing > MAX_DIFFERING:
            raise SystemExit(f"{title}: the pictures differ in {differing:.1%} of the pixels")
        world, *loops = race([ours, by_material, in_turn], seconds)
    checked = f"{differing:.2%}" if has_pixels() else "no pixels"
    cells = " | ".join(f"{loop:.2f} ({loop / world:.2f} times)" for loop in loops)
    print(f"| {title} | {world:.2f} | {cells} | {first * 1000:.0f} | {checked} |", flush=True)


def tenfold(fields: Sequence[Field], seconds: float) -> None:
    """The memory is the peak of Python and numpy, without the models and their baked poses."""
    with ExitStack() as stack:
        painters, peaks = [], []
        for each in fields:
            with gxrender(each) as warm_up:
                warm_up(0)
            tracemalloc.start()
            painters.append(stack.enter_context(gxrender(each)))
            painters[-1](0)
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        few, many = race(painters, seconds)
    print(f"\nTen times the crowd takes {many / few:.1f} times the time ({many:.1f} ms)", end=" ")
    print(f"and {peaks[1] / peaks[0]:.1f} times the memory ({peaks[1]:.1f} MB).")


def opened(paths: Sequence[Path], wanted: Callable[[gx.Model], bool], count: int) -> list[gx.Model]:
    """The first that are wanted. Where there are too few, they are opened again, as further kinds."""
    found: list[gx.Model] = []
    for path in paths:
        try:
            model = gx.Model.open(path, display=0)
        except gx.GxError:
            continue
        if model._assembly.drawn.batches and wanted(model) and len(found := [*found, model]) == count:
            break
    return found + [
        gx.Model.open(model.path, display=0) for model in islice(cycle(found), count - len(found))
    ]


def is_creature(model: gx.Model) -> bool:
    """One that runs, and has no particles, which the C loop cannot draw."""
    runs = "Run" in model.animations and len(model.pose()) > 2
    return runs and not model._effects(model._animation_number("Run"))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="any of crowd, doodads and tenfold")
    parser.add_argument("--models", type=Path, default=DATA)
    parser.add_argument("--seed", type=int, default=1, help="chooses the models and their places")
    parser.add_argument("--seconds", type=float, default=6, help="for each line")
    parser.add_argument("--count", type=int, default=1000, help="of creatures; the doodads are tenfold")
    args = parser.parse_args(argv)
    only = args.only or ["crowd", "doodads", "tenfold"]
    with gx.Device.offscreen((1, 1)) as device:
        print(f"{device.info['renderer']}; median ms of process CPU time a frame\n")
    print("| Work | World | C, by material | C, model by model | First frame | Pixels that differ |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        paths = sorted(path for path in args.models.rglob("*") if path.suffix.lower() == ".m2")
        paths = [paths[n] for n in np.random.default_rng(args.seed).permutation(len(paths))]
        paths = paths or built_models(Path(folder))
        creatures, count, seed = opened(paths, is_creature, 4), args.count, args.seed
        if "crowd" in only:
            names = ", ".join(model.path.stem for model in creatures)
            against_c(f"{count:,} running: {names}", field(creatures, count, seed, "Run"), args.seconds)
        if "doodads" in only:
            doodads = field(opened(paths, lambda model: not model.duration(), 100), 10 * count, seed)
            against_c(f"{10 * count:,} still doodads of 100 kinds", doodads, args.seconds)
        if "tenfold" in only:
            tenfold([field(creatures, times * count, seed, "Run") for times in (1, 10)], args.seconds)


def built_models(folder: Path) -> list[Path]:
    """One model, which runs, and whose Stand is still."""
    write_texture(folder / "Textures" / "A.blp", (200, 150, 90, 255))
    sway = Track(
        {1: [(time, turn((1, 0, 0), degrees)) for time, degrees in ((0, -30), (500, 30), (1000, -30))]}
    )
    quads, bones = (
        [Quad(), Quad(centre=(0, 0, 2), bone=2)],
        [Bone(), Bone(0), Bone(1, (0, 0, 1), rotation=sway)],
    )
    runner = M2File(quads=quads, bones=bones, clips=[Clip(0), Clip(5)])
    return [runner.write(folder, "runner")]


if __name__ == "__main__":
    main()
