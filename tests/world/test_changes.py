"""A scene draws its world as it is now, and what has left a world leaves nothing behind."""

import gc
import weakref

import numpy as np
import pytest

import renderer as gx
from renderer.game.model.instancing import effects
from tests.support import adt_files, wmo_files
from tests.support.adt_files import Placed, Water, adt, map_files, plain_texture
from tests.support.m2_effects import Emitter
from tests.support.m2_files import Bone, Clip, Layer, M2File, Quad, Track
from tests.terrain.views import open_map
from tests.world.conftest import FRONT, at, crowded

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


def scenery(kind, folder):
    if kind == "building":
        return gx.load(wmo_files.maze((1, 1, 1)).write(folder)), gx.Camera((30, 20, 15), (4, 4, 4))
    terrain = gx.load("World/Maps/Isle/Isle.wdt", data=adt_files.example_map())
    return terrain, gx.Camera((-100, -100, 50), (-200, -200, -20), near=1, far=900)


@pytest.mark.parametrize("kind", ["building", "terrain"])
def test_a_scene_that_was_made_first_shows_what_is_added_later(device, tmp_path, kind):
    world, (thing, camera) = gx.World(), scenery(kind, tmp_path)
    scene = world.scene(camera)
    empty = gx.photograph(device, scene)
    placed = world.add(thing)
    shown = gx.photograph(device, scene)
    assert (shown != empty).any()
    assert (shown == gx.photograph(device, world.scene(camera))).all()
    world.remove(placed)
    assert (gx.photograph(device, scene) == empty).all()


def test_add_to_sorts_blended_batches_as_a_world_does(device, opened, shoot):
    """The red pane is nearer along the view, though its middle is further from the eye."""
    quads = [
        Quad([Layer([n], 2, 0x11)], centre, half=3) for n, centre in enumerate([(0.1, 2.5, 0), (0, 0, 0)])
    ]
    model, world, draws = opened(M2File(quads=quads), RED, BLUE), gx.World(), gx.DrawList()
    world.add(model)
    model.add_to(draws, camera=FRONT)
    assert shoot(world)[32, 32].tolist() == [255, 0, 0]
    assert gx.photograph(device, gx.Scene(draws, FRONT, lights=None))[32, 32, :3].tolist() == [255, 0, 0]


def test_a_draw_that_is_interrupted_costs_a_tile_nothing(device):
    places = [(-100, -60 - 20 * n, 10) for n in range(5)]
    doodads = [Placed(f"m{n}.m2", place, n, scale=8) for n, place in enumerate(places)]
    quad = M2File(256, quads=[Quad([Layer(flags=5)])]).files()["model.m2"]
    files = map_files({(32, 32): adt(doodads=doodads)}) | {f"m{n}.m2": quad for n in range(5)}
    files |= {"Tileset/0.blp": plain_texture(9, 99, 9), "Textures/A.blp": plain_texture(*RED)}
    files, interruptions = {name.lower(): data for name, data in files.items()}, [KeyboardInterrupt()]

    def read(name):
        if name.endswith("m1.m2") and interruptions:
            raise interruptions.pop()
        return files.get(name.lower())

    camera = gx.Camera((-5, -100, 15), (-100, -100, 10), near=1, far=900)
    first, second = (gx.Terrain.open("World/Maps/Isle/Isle.wdt", data=read).scene(camera) for _ in range(2))
    with pytest.raises(KeyboardInterrupt):
        gx.draw_scene(device, first)
    assert (gx.photograph(device, first) == gx.photograph(device, second)).all()


@pytest.mark.parametrize(("eye", "is_wet"), [((-16, -16, -6), False), ((-30, -30, -6), True)])
def test_a_dry_room_below_the_sea_is_not_under_water(eye, is_wet):
    world = gx.World()
    world.add(open_map({(32, 32): adt(height=lambda x, y: -20.0, liquids={0: [Water()]})}))
    room = wmo_files.WmoFile([wmo_files.Group(wmo_files.walls((-20, -20, -9), (-12, -12, -3)))])
    world.add(gx.load("house.wmo", data=room.files() | {"A.blp": plain_texture(*RED)}), in_terrain=True)
    frame = world.scene()._frame_at(0.0, gx.Camera(eye, (0, 0, -6)))
    assert bool(frame.location.liquid_type) == is_wet


def test_the_models_that_all_placements_emit_are_capped_together(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(effects, "MAX_FRAME_MODEL_PARTICLES", 100)
    M2File(quads=[Quad([Layer([])])], textures=[]).write(tmp_path, "chip")
    model, world = opened(M2File(quads=[], emitters=[Emitter(rate=20, model="chip.m2")]), RED), gx.World()
    world.add(model, [at(x=-n) for n in range(50)])
    assert 40 <= len(world.scene(FRONT).draws_at(5.0, FRONT)) <= 100


def test_placements_on_a_path_can_be_removed_one_by_one(opened):
    world, places = gx.World(), np.array([at(x=-n) for n in range(1200)])
    swarm = world.add(opened(M2File(), RED), lambda _: places)
    for _ in range(1199):
        swarm.remove(0)
    assert [
        draw.transform[0, 3] for draw in world.scene(FRONT).draws_at(1.0, gx.Camera((9, 0, 0), far=2000))
    ] == [-1199]


def test_a_group_that_was_emptied_lets_go_of_its_model(opened, shoot):
    world, model = gx.World(), opened(M2File(), RED)
    group, held = world.add(model, [at()] * 9), weakref.ref(model)
    assert shoot(world).any()
    group.remove(range(9))
    del group, model
    assert not shoot(world).any()
    gc.collect()
    assert held() is None


@pytest.mark.parametrize(("eye", "target"), [((10, 50, 0), (0, 50, 0)), ((10, 0, 0), (0, 50, 0))])
def test_what_was_culled_shows_once_the_camera_has_moved_or_turned(opened, shoot, eye, target):
    model = opened(M2File(quads=[Quad(half=3)]), (255, 0, 0, 255))
    world = crowded(gx.World(), model)
    world.add(model, [at(), at(y=50)])
    cameras = [gx.Camera(*ends, near=1, far=200) for ends in (((10, 0, 0), (0, 0, 0)), (eye, target))]
    assert [shoot(world, camera=each)[31:33, 31:33, 0].max() for each in cameras] == [255, 255]


def test_a_model_is_not_culled_between_two_animations_that_are_both_out_of_view(opened, shoot):
    sides = Bone(translation=Track({0: [(0, (0, 30, 0))], 1: [(0, (0, -30, 0))]}))
    model = opened(M2File(bones=[sides], clips=[Clip(0), Clip(5)]), (255, 0, 0, 255))
    world = crowded(gx.World(), model)
    world.add(model).play("Run", at=1, blend=1)
    assert [shoot(world, time)[32, 32, 0] for time in (0.5, 1.5, 2.5)] == [0, 255, 0]
