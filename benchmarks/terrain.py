"""A tile's frames beside a C loop, the time to open it, and memory on a flight over a built map.

python -m benchmarks.terrain [frames] [opening] [flight] [--tile FILE.adt]

The default tile is the real one that the tests use. Without one, only the flight is measured.
"""

import argparse
import math
import resource
import statistics
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import renderer as gx
from benchmarks.rivals.terrain_loop import c_loop
from benchmarks.workloads import SIZE, Pixels
from benchmarks.world import race
from renderer.formats.adt.grid import TILE, TileIndex, tile_corner
from renderer.formats.adt.liquid_layers import liquids_of
from renderer.formats.adt.tile import Tile
from renderer.game import textures
from renderer.game.terrain.objects import references_of
from renderer.loading import loading_for
from tests.support import adt_files, m2_files
from tests.support.blp_files import noisy_dxt_blp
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


def batches_on(terrain: gx.Terrain, stored: Tile) -> gx.DrawList:
    """The batches of each doodad and building of the tile, and a plain draw for each liquid."""
    tile, draws = terrain._store.read(terrain.tiles[0]), gx.DrawList()
    camera = gx.Camera((*tile.corner, 3000), (*tile.corner, 0), fov=90)

    def add_textured(own: gx.DrawList, mesh: gx.Mesh) -> None:
        for draw in own:
            if draw.mesh is mesh and draw.material.stages and draw.material.stages[0].texture:
                draws.add(*draw[:5])

    for reference in references_of(tile.doodads, np.eye(4)):
        if model := terrain._assets.model(reference.name):
            for transform in reference.transforms:
                model.add_to(own := gx.DrawList(), transform)
                add_textured(own, model.mesh)
    for reference in references_of(tile.buildings, np.eye(4)):
        if building := terrain._assets.building(reference.name, gx.Building):
            for transform in reference.transforms:
                (world := gx.World()).add(building, transform, in_terrain=True)
                add_textured(world.scene(camera).draws_at(0.0, camera), building.mesh)
    blue = gx.Stage(gx.Texture.from_array(np.full((1, 1, 3), (50, 110, 120), np.uint8)))
    water, place = (
        gx.Material("Alpha", [blue], color=(1, 1, 1, 0.8), cull=False, depth_write=False),
        np.eye(4),
    )
    place[:2, 3] = tile.corner
    for liquid in liquids_of(stored.liquids):
        mesh = gx.Mesh.from_arrays(
            liquid.positions, normal=(0, 0, 1), tc=liquid.coords, indices=liquid.triangles
        )
        draws.add(mesh, water, place)
    return draws


def against_c(title: str, terrain: gx.Terrain, tile: Tile, cameras: list[gx.Camera]) -> None:
    """Ours is timed twice: as the C loop draws, with no sky and no glow, and whole."""
    whole = terrain.scene(cameras[0], size=SIZE)
    plain = terrain.scene(cameras[0], size=SIZE, backdrop=None, effects=())
    with (
        gx.Device.offscreen(SIZE) as device,
        c_loop(terrain, tile, batches_on(terrain, tile)) as (prepare, counts),
    ):

        def ours(scene: gx.Scene) -> Callable[[int], Pixels]:
            def paint(frame: int) -> Pixels:
                scene.camera = cameras[frame % len(cameras)]
                gx.draw_scene(device, scene, frame / 60)
                return device.read()

            return paint

        def in_rounds(paint: Callable[[int], Pixels]) -> Callable[[int], Pixels]:
            return lambda number: [paint(number * len(cameras) + step) for step in range(len(cameras))][-1]

        assert callable(plain.fog)
        fogs = [plain.fog(0.0, camera) for camera in cameras]
        days = [replace(terrain._day_night.at(), fog=fog) for fog in fogs if isinstance(fog, gx.Fog)]
        frames = [prepare(camera, day) for camera, day in zip(cameras, days, strict=True)]
        painters = [ours(plain), lambda frame: frames[frame % len(cameras)](), ours(whole)]
        for paint in painters:
            in_rounds(paint)(0)
        while _busy():  # AMD's driver goes on optimising shaders on other threads
            pass
        compared = range(len(cameras) * device.software)
        gaps = [abs(painters[0](n).astype(int) - painters[1](n))[..., :3].max(axis=2) for n in compared]
        device.reset_counters()
        in_rounds(painters[0])(0)
        draws = f"{device.counters.gl_draws / len(cameras):.0f} | {statistics.mean(counts):.0f}"
        times = race([*map(in_rounds, painters)], 1e-3, time.process_time)  # one round a turn
    ms, loop, with_sky = (each / len(cameras) for each in times)
    differing = f"{np.mean(np.array(gaps) > NOTICED):.1%}" if gaps else "no pixels"
    print(
        f"| {title} | {ms:.2f} | {loop:.2f} | {loop / ms:.2f} | {with_sky:.2f} | {draws} | {differing} |",
        flush=True,
    )


def _busy() -> bool:
    start = time.process_time()
    time.sleep(0.3)
    return time.process_time() - start > 0.01


def frames(path: Path, degrees: Sequence[float]) -> None:
    terrain = gx.Terrain.open(path)
    assert terrain._files.lone
    tile = terrain._files.read(terrain._files.lone, None)
    print("| Camera | Ours | C loop | C loop / ours | With sky and glow | Draws | Its draws | Differing |")
    print("|---" * 8 + "|")
    against_c("Near the ground", terrain, tile, walking(terrain, degrees))
    against_c("In the air", terrain, tile, circling(terrain, degrees))
    bare = gx.Terrain.open(path, doodads=False)
    against_c("In the air, no doodads", bare, tile, circling(bare, degrees))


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


def built_map(columns: int, rows: int) -> gx.Terrain:
    """Each column of tiles has textures and a model of its own, and each tile 200 doodads."""
    rng, files, tiles = np.random.default_rng(1), dict[str, bytes](), dict[TileIndex, object]()
    painted = adt_files.Ground([adt_files.Layer(0), *(adt_files.Layer(n, 80) for n in (1, 2, 3))])
    for column in range(columns):
        names = [f"Tileset/{column}_{number}.blp" for number in range(4)]
        files |= {name: noisy_dxt_blp(1, 256, 256) for name in names}
        files |= m2_files.M2File(textures=[(0, 0, names[0])]).files(f"bush{column}")
        for row in range(rows):
            places = tile_corner((column, row)) - rng.uniform(0, TILE, (200, 2))
            ids = range(200 * len(tiles), 200 * len(tiles) + 200)
            bushes = [
                adt_files.Placed(f"bush{column}.m2", (*xy, 1), n) for xy, n in zip(places, ids, strict=True)
            ]
            tiles[column, row] = adt_files.adt(
                (column, row), painted, textures=names, doodads=bushes, encoding="runs"
            )
    return gx.Terrain.open("World/Maps/Isle/Isle.wdt", data=files | adt_files.map_files(tiles, 0x4))


def flight() -> None:
    """Along a map of 34 by 3 tiles and back, in frames that load as the viewer's do."""
    scene, (north, west) = built_map(34, 3).scene(size=(64, 64)), tile_corner((0, 1))
    way = np.linspace(0, 34 * TILE, 600)
    memory, times = [], []
    with gx.Device.offscreen(scene.size) as device:
        for east in [*way, *way[::-1]]:
            eye = north - TILE / 2, west - east, 30
            scene.camera, start = (
                gx.Camera(eye, np.add(eye, (0, -10, -2)).tolist(), near=1, far=1000),
                time.process_time(),
            )
            with loading_for(0.008):
                gx.draw_scene(device, scene)
            device.read()
            times.append(1000 * (time.process_time() - start))
            memory.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6)
    sixths = ", ".join(f"{part.max():.0f}" for part in np.array_split(memory, 6))
    print(f"\nOver 102 tiles and back, the process holds at most {sixths} MB in each sixth of the way.")
    print(f"A frame takes {statistics.median(times):.1f} ms of CPU time, and at most {max(times[50:]):.0f}.")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="any of frames, opening and flight")
    parser.add_argument("--tile", type=Path, default=TILE_FILE)
    args = parser.parse_args(argv)
    only = args.only or (["frames", "opening", "flight"] if args.tile.exists() else ["flight"])
    with gx.Device.offscreen((1, 1)) as device:
        print(f"{device.info['renderer']}; median ms of process CPU time a frame\n")
        degrees: Sequence[float] = SHORT_ROUND if device.software else SMOOTH_ROUND
    with warnings.catch_warnings(action="ignore"):
        if "frames" in only:
            frames(args.tile, degrees)
        if "opening" in only:
            opening(args.tile)
        if "flight" in only:
            flight()


if __name__ == "__main__":
    main()
