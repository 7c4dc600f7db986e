"""A building's frames beside a model's and a C loop's, and its opening beside the reading of its files.

python -m benchmarks.buildings [inn] [dungeon] [opening] [--seconds 2]

The inn and the model are the real ones that the tests use. Without them only the built dungeon is timed.
"""

import argparse
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

import renderer as gx
from benchmarks.racing import Painter, drawn, race
from benchmarks.rivals.model_loop import Frame, c_loop
from benchmarks.workloads import CLEAR, SIZE, Pixels, has_pixels
from benchmarks.world import MAX_DIFFERING, NOTICED
from renderer.game import textures
from renderer.game.model.lights import studio_lights
from tests.support import wmo_files
from tests.support.environment import DATA
from tests.support.m2_files import M2File, Quad

INN = DATA / "game/gob-retroport/world/wmo/azeroth/buildings/goldshireinn/goldshireinn.wmo"
ROOMS, ROOM_SIDE, DOODADS_A_ROOM, KINDS, MATERIALS, TEXTURE_SIDE = (20, 10, 1), 8, 25, 50, 40, 256
HANDED_FRAMES = 5  # the C loop goes round these
Clock = Callable[[], float]


@contextmanager
def painter(scene: gx.Scene, cameras: Sequence[gx.Camera]) -> Iterator[Painter]:
    """The cameras take turns. The frames of a first round, which prepares the device, are not read back."""
    with gx.Device.offscreen(SIZE) as device:

        def paint(frame: int) -> Pixels:
            scene.camera = cameras[frame % len(cameras)]
            return drawn(device, scene, frame / 60)

        for camera in cameras[::20]:
            gx.draw_scene(device, replace(scene, camera=camera))
        yield paint


def circling(scene: gx.Scene) -> list[gx.Camera]:
    return [scene.camera_in_use().orbited(degrees) for degrees in range(360)]


def inn_frames(seconds: float, clock: Clock) -> None:
    """All are the scenes that the command shows, sky and all, with a camera that circles its target."""
    inn, model = gx.load(INN), gx.load(next(DATA.glob("m2/**/[Rr]abbit*.[Mm]2")))
    scenes = {"One model": model.scene(), "The inn from outside": inn.scene()}
    scenes |= {"In its hall": inn.scene(group=4), "In its doorway": inn.scene(group=0)}
    with ExitStack() as stack:
        times = race([stack.enter_context(painter(s, circling(s))) for s in scenes.values()], seconds, clock)
    print("| Scene | ms | Times the model's |\n|---|---|---|")
    for title, each in zip(scenes, times, strict=True):
        print(f"| {title} | {each:.2f} | {each / times[0]:.2f} |")


def write_dungeon(folder: Path) -> tuple[Path, wmo_files.WmoFile]:
    """Rooms joined by doors, with no outside. Each texture is one colour, so filtering cannot differ."""
    rng, wmo = np.random.default_rng(1), wmo_files.maze(ROOMS, doors=1, materials=MATERIALS)
    wmo.groups, wmo.portals = (
        wmo.groups[:-1],
        [p for p in wmo.portals if max(p.front, p.back) < np.prod(ROOMS)],
    )
    wmo.materials = [wmo_files.Material([f"T{n}.blp"]) for n in range(MATERIALS)]
    doodads: list[wmo_files.Doodad] = []
    for group, cell in zip(wmo.groups, np.ndindex(ROOMS), strict=True):
        group.doodads = range(len(doodads), len(doodads) + DOODADS_A_ROOM)
        for place in (cell + rng.uniform(0.1, 0.9, (DOODADS_A_ROOM, 3)) * (1, 1, 0.3)) * ROOM_SIDE:
            doodads.append(wmo_files.Doodad(f"kind{rng.integers(KINDS)}.mdx", place, scale=0.2))
        for face in group.faces:
            face.color = (255, 255, 255, 0)
    wmo.doodads = doodads
    for kind in range(KINDS):
        quads = [Quad(), Quad(centre=(0, 0, 2))]
        M2File(quads=quads, textures=[(0, 0, f"T{MATERIALS + kind}.blp")]).write(folder, f"kind{kind}")
    colors = rng.integers(0, 256, (MATERIALS + KINDS, 4), np.uint8) | np.array([0, 0, 0, 255], np.uint8)
    pictures = {
        f"T{n}.blp": np.tile(color, (TEXTURE_SIDE, TEXTURE_SIDE, 1)) for n, color in enumerate(colors)
    }
    return wmo.write(folder, textures=pictures), wmo


def handed_frames(path: Path, wmo: wmo_files.WmoFile, cameras: Sequence[gx.Camera]) -> Iterator[Frame]:
    """The batches of the groups that the portals show, and those of their doodads that are in view."""
    world = gx.World()
    placed, rooms = world.add(gx.load(path)), []
    materials = [
        gx.Material(stages=[gx.Stage(gx.Texture.open(path.parent / str(each.textures[0])))], lit=False)
        for each in wmo.materials
    ]
    models = {f"kind{n}.mdx": gx.load(path.parent / f"kind{n}.m2") for n in range(KINDS)}
    for group in wmo.groups:
        indices = np.arange(len(group.faces))[:, None] * 4 + [0, 1, 2, 0, 2, 3]
        corners = np.concatenate([face.corners for face in group.faces])
        mesh = gx.Mesh.from_arrays(corners, indices=indices, blend_weight=(1, 0, 0, 0))
        draws = (
            gx.Draw(mesh, materials[face.material], np.eye(4, dtype="f4"), 6 * n, 6)
            for n, face in enumerate(group.faces)
        )
        rooms.append(gx.DrawList(draw._replace(data=np.ones((1, 4), np.float32)) for draw in draws))
    for camera in (each.for_picture(*SIZE) for each in cameras):
        world.scene(camera).layers_at(0, camera)
        frame, planes = Frame([rooms[number] for number in placed.visible_groups], camera), camera.frustum()
        for doodad in (
            wmo.doodads[n] for number in placed.visible_groups for n in wmo.groups[number].doodads
        ):
            transform = np.diag([doodad.scale] * 3 + [1.0])
            transform[:3, 3] = doodad.position
            if (planes @ transform[:, 3]).min() > -4 * doodad.scale:
                frame.placements.append(draws_of_one := gx.DrawList())
                models[str(doodad.name)].add_to(draws_of_one, transform, camera=camera)
        yield frame


def dungeon_frames(path: Path, wmo: wmo_files.WmoFile, seconds: float, clock: Clock) -> None:
    """Ours finds what is visible in every frame. The C loop is handed it, sorted, and draws no sky or fog."""
    scene = replace(gx.load(path).scene(), background=CLEAR, backdrop=None, fog=None)
    x, y, z = middle = (np.multiply(ROOMS, ROOM_SIDE) / 2 + (4, 4, 0)).tolist()  # of a room
    paths = {
        "Seen whole, from above": circling(scene),
        "Flying low over it": circling(
            replace(scene, camera=gx.Camera((x + 30, y + 30, z + 30), middle, fov=60))
        ),
        "In a room": circling(replace(scene, camera=gx.Camera((x + 3, y, z), middle, fov=60))),
    }
    print(
        "\n| 200 groups, 5,000 doodads | C loop's draws | Ours | C loop | C loop / ours |\n"
        + "|---" * 5
        + "|"
    )
    for title, cameras in paths.items():
        frames = list(handed_frames(path, wmo, cameras[:: len(cameras) // HANDED_FRAMES]))
        with painter(scene, cameras) as ours, c_loop(frames, studio_lights(cameras[0])) as theirs:
            differing = (abs(ours(0).astype(int) - theirs(0))[..., :3].max(axis=2) > NOTICED).mean()
            if differing > MAX_DIFFERING and has_pixels():
                raise SystemExit(f"{title}: the pictures differ in {differing:.1%} of the pixels")
            own, loop = race([ours, theirs], seconds, clock)
        draws = sum(len(each) for frame in frames for each in frame.placements) // len(frames)
        print(f"| {title} | {draws:,} | {own:.2f} | {loop:.2f} | {loop / own:.2f} |", flush=True)


def opening(title: str, path: Path, clock: Clock) -> None:
    """Ours runs from the path to the end of a first frame of every group, with no texture cached."""
    files, triangle = gx.load(path).scene().files, gx.Mesh.from_arrays(np.eye(3))
    with gx.Device.offscreen((16, 16)) as device:

        def floor() -> None:
            for file in files:
                if file.suffix.lower() == ".blp":
                    device.draw(triangle, gx.Material(stages=[gx.Stage(gx.Texture.open(file))]))
                else:
                    file.read_bytes()
            device.read()

        def ours(draw: bool) -> None:
            with patch.object(textures, "_shared", textures.TextureCache()):
                building = gx.load(path)
            if draw:
                gx.photograph(device, building.scene(portals=False))

        works = floor, lambda: ours(draw=False), lambda: ours(draw=True)
        least, opened, drawn = (1000 * min(timeit.repeat(work, timer=clock, number=1)) for work in works)
    print(f"| {title} | {least:.0f} | {opened:.0f} | {drawn:.0f} | {drawn / least:.1f} |", flush=True)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="any of inn, dungeon and opening")
    parser.add_argument("--seconds", type=float, default=1.5, help="for each comparison")
    args = parser.parse_args(argv)
    only = args.only or ["inn", "dungeon", "opening"]
    with gx.Device.offscreen((1, 1)) as device:
        clock = time.perf_counter if device.info["software"] else time.process_time
        print(f"{device.info['renderer']}; median ms a frame, by {clock.__name__}\n")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        dungeon, wmo = write_dungeon(Path(folder))
        if "inn" in only and INN.exists():
            inn_frames(args.seconds, clock)
        if "dungeon" in only:
            dungeon_frames(dungeon, wmo, args.seconds, clock)
        if "opening" in only:
            print("\n| Opening, ms | Read and upload | Open | Open and draw | Times |\n" + "|---" * 5 + "|")
            for title, path in (("The inn", INN), ("The dungeon", dungeon)):
                if path.exists():
                    opening(title, path, clock)


if __name__ == "__main__":
    main()
