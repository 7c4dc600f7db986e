"""A whole map at 1280x720: a walk beside two C loops, a flight, and the first picture of a new process.

python -m benchmarks.maps [walk] [flight] [first] [--map FILE.wdt] [--data PLACE] [--tiles 35,30 ...]

With no map, one is built. A software rasteriser takes only `first` by default, and a GPU's driver the others.
AMD's driver over no GPU frees few of its buffers, and can run out of addresses in a flight; NVIDIA's holds.
"""

import argparse
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import renderer as gx
from benchmarks.built_map import write_map
from benchmarks.racing import Painter, drawn, race_in_rounds
from benchmarks.rivals import fixed_function
from benchmarks.terrain import against_c, painter_of
from benchmarks.workloads import small_draws
from renderer.formats.adt.grid import TILE, TileIndex, tile_corner
from renderer.loading import loading_for, rare_collections
from renderer.viewer.painter import LOADING_IN_MOTION

SIZE = 1280, 720
SMALL_SIZE = 512, 288  # beside the culling loop, since a driver over no GPU keeps every picture that is read
WALK_FRAMES, YARDS_A_STEP, DEGREES_A_STEP = 40, 7 / 60, 0.3  # a running player, who turns as they go
FLIGHT_SPEED = 50 / 60  # yards a frame, as the viewer flies
FLIGHT_TILES = 7  # at most


def camera_over(terrain: gx.Terrain, x: float, y: float, degrees: float, height: float = 12) -> gx.Camera:
    z, turn = (terrain.height(x, y) or 0.0) + height, math.radians(degrees)
    return gx.Camera(
        (x, y, z), (x + 50 * math.cos(turn), y + 50 * math.sin(turn), z - 5), fov=60, near=0.5, far=4000
    )


def middle_of(tile: TileIndex) -> list[float]:
    return [each - TILE / 2 for each in tile_corner(tile)]


def walk(terrain: gx.Terrain, tile: TileIndex) -> None:
    """There and back, from the middle of the tile."""
    (x, y), steps = middle_of(tile), [*range(WALK_FRAMES // 2), *range(WALK_FRAMES // 2, 0, -1)]
    cameras = [camera_over(terrain, x + YARDS_A_STEP * n, y, 30 + DEGREES_A_STEP * n) for n in steps]
    workloads = small_draws(1, opaque_first=True), small_draws(1)
    with (
        gx.Device.offscreen(SIZE) as device,
        fixed_function.c_loop(workloads[0]) as opaque_first,
        fixed_function.c_loop(workloads[1]) as interleaved,
    ):
        painters: list[Painter] = [
            painter_of(device, terrain.scene(cameras[0]), cameras, (0, 0, 512, 512)),
            lambda _: opaque_first(workloads[0].draws.transforms),
            lambda _: interleaved(workloads[1].draws.transforms),
        ]
        ours, *loops = race_in_rounds(painters, len(cameras))
        device.reset_counters()
        painters[0](0)
        cells = [
            f"{ours:.2f}",
            f"{device.counters.draws:,}",
            str(device.counters.gl_draws),
            *(f"{each:.2f} ({each / ours:.2f})" for each in loops),
        ]
    unfaded = against_c(terrain, cameras, SMALL_SIZE)
    cells += f"{unfaded.ours:.2f}", f"{unfaded.loop:.2f} ({unfaded.loop / unfaded.ours:.2f})"
    print(f"| {tile[0]}_{tile[1]} |", " | ".join(cells), "|")


def flight(terrain: gx.Terrain) -> None:
    """Along the map's longest row and back, in frames that load as the viewer's do while it moves."""
    row = int(np.bincount([row for _, row in terrain.tiles]).argmax())
    columns = [column for column, own in terrain.tiles if own == row]
    columns = sorted(columns)[max(len(columns) - FLIGHT_TILES, 0) // 2 :][:FLIGHT_TILES]
    (x, west), (_, east) = middle_of((min(columns), row)), middle_of((max(columns), row))
    way = np.arange(west, east, -FLIGHT_SPEED)
    heights = np.interp(-way, -way[::100], [terrain.height(x, y) or 0.0 for y in way[::100]]) + 60
    legs = [(way, heights, -50), (way[::-1], heights[::-1], 50)]
    cameras = [
        gx.Camera((x, y, z), (x, y + ahead, z - 8), fov=60, near=1, far=4000)
        for ys, zs, ahead in legs
        for y, z in zip(ys, zs, strict=True)
    ]
    scene, times, memory, lacking = terrain.scene(cameras[0]), [], [], 0
    with gx.Device.offscreen(SIZE) as device, rare_collections():
        gx.draw_scene(device, scene)
        for frame, scene.camera in enumerate(cameras):
            start = time.process_time()
            with loading_for(LOADING_IN_MOTION[0]) as allowance:
                drawn(device, scene, frame / 60, (0, 0, 1, 1))
            lacking += allowance.incomplete
            times.append(1000 * (time.process_time() - start))
            memory.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6)
    median, high = np.percentile(times, (50, 99))
    quick = np.mean(np.less(times, 16))
    print(f"\nOf {len(times):,} frames along {len(columns)} tiles and back, {quick:.1%} take under 16 ms.")
    print(f"The median is {median:.1f} ms, the 99th percentile {high:.1f} and the longest {max(times):.0f}.")
    print(f"In {lacking / len(times):.1%} of them, loading for the view was still under way.")
    sixths = ", ".join(f"{part.max():.0f}" for part in np.array_split(memory, 6))
    print(f"The process holds at most {sixths} MB in each sixth of the way.")


def first_picture(terrain: gx.Terrain, tile: TileIndex, source: Sequence[str]) -> None:
    """The command, with an empty shader cache and then with what that run left in it."""
    camera, seconds = camera_over(terrain, *middle_of(tile), 30), []  # type: ignore[call-arg]
    places = [f"--{name}={','.join(map(str, getattr(camera, name)))}" for name in ("eye", "target")]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "renderer", "render", *source, *places, "--size", "1280x720"]
        for _ in range(2):
            before, cache = os.times(), {"MESA_SHADER_CACHE_DIR": folder}
            subprocess.run(
                [*command, "-o", f"{folder}/out.png"], env=os.environ | cache, check=True, capture_output=True
            )
            seconds.append(sum(os.times()[2:4]) - sum(before[2:4]))
    cold, warm = seconds
    print(f"\nA first picture takes {cold:.1f} s of CPU time, and {warm:.1f} with the shader cache filled.")


def _in_a_new_process(work: Callable[..., None], *arguments: object) -> None:
    """A driver over no GPU frees little, and runs out of addresses."""
    with ProcessPoolExecutor(1, get_context("spawn"), warnings.simplefilter, ("ignore",)) as pool:
        pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="any of walk, flight and first")
    parser.add_argument("--map", type=Path, help="a WDT file")
    parser.add_argument(
        "--data", action="append", default=[], help="a folder or archive with the map's files"
    )
    parser.add_argument("--tiles", nargs="+", metavar="COLUMN,ROW", help="by default, three near its middle")
    args = parser.parse_args()
    with gx.Device.offscreen((1, 1)) as device:
        print(f"{device.info['renderer']}; ms of process CPU time a frame, and (the loop's / ours)\n")
        only = args.only or (["first"] if device.software else ["walk", "flight"])
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        wdt, data = (args.map, args.data) if args.map else (write_map(Path(folder)), [folder])
        terrain = gx.Terrain.open(wdt, data=data)
        middle = np.median(terrain.tiles, axis=0)
        tiles = sorted(terrain.tiles, key=lambda tile: math.dist(tile, middle))[:9:3]
        tiles = [(int(each.split(",")[0]), int(each.split(",")[1])) for each in args.tiles or ()] or tiles
        if "walk" in only:
            print("| Tile | Ours | Draws | GL draws | 5,000 in C | Interleaved | No fade | Culling in C |")
            print("|---" * 8 + "|", flush=True)
            for tile in tiles:
                _in_a_new_process(walk, terrain, tile)
        if "flight" in only:
            _in_a_new_process(flight, terrain)
        if "first" in only:
            first_picture(terrain, tiles[0], [str(wdt), *(f"--data={place}" for place in data)])


if __name__ == "__main__":
    main()
