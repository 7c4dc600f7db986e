"""One tile's frames beside a C loop, and the time to open it.

python -m benchmarks.terrain [frames] [opening] [--tile FILE.adt]

The default tile is the real one that the tests use.
"""

import argparse
import math
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import renderer as gx
from benchmarks.racing import Painter, drawn, race_in_rounds
from benchmarks.rivals.terrain_loop import c_loop
from benchmarks.workloads import SIZE, Pixels
from renderer.formats.adt.grid import TILE, tile_corner
from renderer.game import textures
from tests.support.environment import DATA

TILE_FILE = DATA / "game/jadeforest/world/maps/jadeforest/jadeforest_33_30.adt"
# A round is some stretches of the camera's way, in degrees of its circle. A software rasteriser's frames are
# slow, and there it hardly matters how far the camera has moved since the last.
SMOOTH_ROUND = [start + step / 2 for start in range(0, 360, 90) for step in range(10)]
SHORT_ROUND = list(range(0, 360, 60))
NOTICED = 24  # of 255: the C loop shades batches more simply, and its pixels are counted from here on


def walking(terrain: gx.Terrain, degrees: Sequence[float]) -> list[gx.Camera]:
    """A round of the tile, ten yards above the ground, looking across its middle."""
    middle, cameras = np.subtract(tile_corner(terrain.tiles[0]), TILE / 2), []
    for turn in np.radians(degrees):
        x, y = middle + np.multiply((math.cos(turn), math.sin(turn)), 0.4 * TILE)
        z = (terrain.height(x, y) or 0.0) + 10
        cameras.append(gx.Camera((x, y, z), (*middle, z - 20), fov=60, near=0.5, far=1000))
    return cameras


def circling(terrain: gx.Terrain, degrees: Sequence[float]) -> list[gx.Camera]:
    """A round in the air, which sees the whole tile."""
    camera = terrain.scene(size=SIZE).camera_in_use()
    return [camera.orbited(turn) for turn in degrees]


class Result(NamedTuple):
    ours: float  # in milliseconds
    loop: float
    gl_draws: float
    loop_draws: float
    differing: float | None  # the share of the pixels, where there are any


def painter_of(
    device: gx.Device, scene: gx.Scene, cameras: Sequence[gx.Camera], read: Sequence[int] | None = None
) -> Painter:
    """`read` is the rectangle that is read back, where a rival's picture is smaller."""

    def paint(frame: int) -> Pixels:
        scene.camera = cameras[frame % len(cameras)]
        return drawn(device, scene, frame / 60, read)

    return paint


def batches_seen(scene: gx.Scene, cameras: Sequence[gx.Camera], size: tuple[int, int]) -> list[gx.Draw]:
    """The batches of doodads and buildings that any of the cameras sees."""
    formats, seen = (gx.EGxVertexBufferFormat.PBNT2, gx.EGxVertexBufferFormat.PNC2T2), {}
    for camera in cameras[:: max(len(cameras) // 8, 1)]:
        for draw in scene.draws_at(0.0, camera.for_picture(*size)):
            if draw.mesh.format in formats and draw.material.stages and draw.material.stages[0].texture:
                seen[draw.mesh, draw.first, draw.transform.tobytes()] = draw
    return list(seen.values())


def against_c(terrain: gx.Terrain, cameras: list[gx.Camera], size: tuple[int, int]) -> Result:
    """Both draw the ground, liquids, buildings and all the doodads, with no sky, glow or clutter."""
    scene = terrain.scene(cameras[0], backdrop=None, effects=(), doodad_distance=math.inf, clutter_distance=0)
    batches = batches_seen(scene, cameras, size)
    assert scene.world and scene.world._terrains and callable(scene.fog)
    tiles = list(scene.world._terrains.placed[0].tiles)
    with gx.Device.offscreen(size) as device, c_loop(terrain, tiles, batches, size) as (prepare, counts):
        fogs = [scene.fog(0.0, camera) for camera in cameras]
        days = [replace(terrain._day_night.at(), fog=fog) for fog in fogs if isinstance(fog, gx.Fog)]
        frames = [prepare(camera, day) for camera, day in zip(cameras, days, strict=True)]
        painters: list[Painter] = [painter_of(device, scene, cameras), lambda n: frames[n % len(cameras)]()]
        ours, loop = race_in_rounds(painters, len(cameras))
        device.reset_counters()
        gap = abs(painters[0](0).astype(int) - painters[1](0))[..., :3].max(axis=2)
        differing = float((gap > NOTICED).mean()) if device.software else None
        return Result(ours, loop, device.counters.gl_draws, counts[-1], differing)


def frames(path: Path, degrees: Sequence[float]) -> None:
    print("| Camera | Ours | C loop | C loop / ours | GL draws | Its draws | Differing |")
    print("|---" * 7 + "|")
    terrain, bare = gx.Terrain.open(path), gx.Terrain.open(path, doodads=False)
    for title, own, cameras in (
        ("Near the ground", terrain, walking(terrain, degrees)),
        ("In the air", terrain, circling(terrain, degrees)),
        ("In the air, no doodads", bare, circling(bare, degrees)),
    ):
        ours, loop, gl_draws, loop_draws, differing = against_c(own, cameras, SIZE)
        shown = "no pixels" if differing is None else f"{differing:.1%}"
        print(
            f"| {title} | {ours:.2f} | {loop:.2f} | {loop / ours:.2f} | {gl_draws} | {loop_draws} | {shown} |"
        )


def opening(path: Path) -> None:
    """Both sides start with no texture in memory, on a device that has compiled its programs."""
    scene = gx.Terrain.open(path).scene(size=(16, 16))
    quad = gx.Mesh.from_arrays(np.zeros((3, 3)), tc=(0, 0))
    files = list(scene.files)

    def upload(device: gx.Device) -> None:
        for file in files:
            if file.suffix.lower() == ".blp":
                device.draw(quad, gx.Material(stages=[gx.Stage(gx.Texture.open(file))]))
                device.flush()
            else:
                file.read_bytes()

    def first_frame(device: gx.Device) -> None:
        gx.draw_scene(device, gx.Terrain.open(path).scene(size=device.size))

    works: list[Callable[[gx.Device], object]] = [upload, lambda _: gx.Terrain.open(path), first_frame]
    times: list[list[float]] = [[] for _ in works]
    del scene
    with gx.Device.offscreen((16, 16)) as device:
        for _ in range(4):
            for work, own in zip(works, times, strict=True):
                textures._shared = textures.TextureCache()
                start = time.process_time()
                work(device)
                device.read()
                own.append(time.process_time() - start)
    floor, opened, drawn = (1000 * min(own[1:]) for own in times)
    print(f"\nReading its {len(files)} files and uploading their textures takes {floor:.0f} ms of CPU time.")
    print(f"Opening takes {opened:.0f} ms ({opened / floor:.1f} times that), and with a first frame", end=" ")
    print(f"{drawn:.0f} ms ({drawn / floor:.1f} times).")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="any of frames and opening")
    parser.add_argument("--tile", type=Path, default=TILE_FILE)
    args = parser.parse_args(argv)
    only = args.only or ["frames", "opening"] * args.tile.exists()
    with gx.Device.offscreen((1, 1)) as device:
        print(f"{device.info['renderer']}; median ms of process CPU time a frame\n")
        degrees: Sequence[float] = SHORT_ROUND if device.software else SMOOTH_ROUND
    with warnings.catch_warnings(action="ignore"):
        if "frames" in only:
            frames(args.tile, degrees)
        if "opening" in only:
            opening(args.tile)


if __name__ == "__main__":
    main()
