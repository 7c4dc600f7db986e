"""What a model costs beside drawing it: thumbnails, posing, a frame of a login scene, and whole commands.

python -m benchmarks.models [FOLDER] [--runs 7] [--copies 200]

FOLDER holds models; by default it is the real ones that the tests use, or else a built one.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from unittest.mock import patch

import renderer as gx
from renderer.files.pictures import write_image
from renderer.game import textures
from renderer.thumbnails import SIZE, thumbnail
from tests.support.m2_files import write_example

REAL = Path(os.environ.get("GXR_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"), "m2")


def milliseconds(work: Callable[[], object], runs: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=runs)) * 1000


def measure(path: Path, out: Path, device: gx.Device, runs: int) -> tuple[float, ...]:
    """Thumbnail with new and with cached textures, drawing and saving, posing, and drawing."""
    model = gx.Model.open(path)
    scene = model.scene(size=SIZE)
    camera, clock = scene.camera_in_use(), count()
    posed = gx.Scene(scene.draws_at(0, camera), camera, client=scene.client, lights=scene.lights)

    def with_new_textures() -> None:
        with patch.object(textures, "_shared", textures.TextureCache()):
            thumbnail(path, out)

    return (
        milliseconds(with_new_textures, runs),
        milliseconds(lambda: thumbnail(path, out), runs),
        milliseconds(lambda: write_image(out, gx.photograph(device, posed)[..., :3]), runs),
        milliseconds(lambda: scene.draws_at(next(clock) / 60, camera), runs),
        milliseconds(lambda: gx.photograph(device, posed), runs),
    )


def thumbnails(paths: list[Path], out: Path, runs: int) -> list[Path]:
    """Prints the table, and returns the models that could be drawn."""
    print("| Model | Thumbnail, ms | Textures cached | Draw and save | Times that | Pose | Draw |")
    print("|---|---|---|---|---|---|---|")
    ratios = {}
    with gx.Device.offscreen(SIZE, samples=gx.Scene.samples) as device:
        for path in paths:
            try:
                cold, warm, floor, pose, draw = measure(path, out, device, runs)
            except gx.GxError:
                continue
            ratios[path] = cold / floor
            cells = [f"{value:.1f}" for value in (cold, warm, floor, cold / floor)]
            print(f"| {path.stem} | {' | '.join(cells)} | {pose:.2f} | {draw:.1f} |")
    print(
        f"\nThe median thumbnail takes {statistics.median(ratios.values()):.1f} times drawing and saving.\n"
    )
    return list(ratios)


def frame(path: Path, runs: int) -> None:
    """Our share is all that is left when the frame has one pixel to fill, the driver's work included."""
    scene, clock = gx.Model.open(path).scene(), count()
    costs = []
    for size in (scene.size, (1, 1)):
        with gx.Device.offscreen(size, samples=scene.samples) as device:
            costs.append(milliseconds(lambda: gx.photograph(device, scene, next(clock) / 60), runs))
    whole, ours = costs
    print(
        f"A frame of {path.stem} takes {whole:.1f} ms, and {ours:.1f} ms ({ours / whole:.0%}) at one pixel."
    )


def scene_again(paths: list[Path], runs: int) -> None:
    """The best of several runs leaves out the first, which surveys the animation."""
    slowest = max(milliseconds(gx.Model.open(path).scene, max(runs, 2)) for path in paths)
    print(f"A second `scene()` for the same animation takes at most {slowest:.1f} ms.")


def command(title: str, source: Path, out: Path) -> None:
    started = time.perf_counter()
    words = [sys.executable, "-m", "renderer", "render", str(source), "-o", str(out)]
    subprocess.run(words, check=True, capture_output=True)
    print(f"`gxr render` takes {time.perf_counter() - started:.2f} s for {title}.")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=REAL)
    parser.add_argument("--runs", type=int, default=7, help="of which the best counts")
    parser.add_argument("--copies", type=int, default=200, help="of a built model, for the folder command")
    args = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        work = Path(name)
        built = [write_example(work / "built" / str(n)) for n in range(args.copies)]
        found = sorted(path for path in args.folder.rglob("*") if path.suffix.lower() == ".m2")
        drawn = thumbnails(found or built[:1], work / "out.png", args.runs)
        largest = max(drawn, key=lambda path: len(gx.Model.open(path).scene().files))
        frame(largest, args.runs)
        scene_again(drawn, args.runs)
        for path in dict.fromkeys([min(drawn, key=lambda path: path.stat().st_size), largest]):
            command(path.name, path, work / "out.png")
        command(f"a folder of {args.copies} small models", work / "built", work / "out")


if __name__ == "__main__":
    main()
