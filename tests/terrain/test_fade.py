"""Doodads fade with distance. The expected values are worked out here, from the client's table."""

import math

import numpy as np
import pytest

import renderer as gx
from renderer.loading import loading_for
from tests.support import wmo_files
from tests.support.adt_files import Placed, adt, map_files, plain_texture
from tests.support.m2_files import Layer, M2File, Quad
from tests.support.wmo_files import Group, WmoFile, walls
from tests.terrain.views import PLAIN, open_map

PLACE = np.array([-500.0, -250.0, 60.0])
FILES = M2File(quads=[Quad([Layer(flags=0x7)], half=0.5)], box=(0, -0.5, -0.5, 0, 0.5, 0.5)).files("sign")
FILES["Textures/A.blp"] = plain_texture(255, 255, 255)
BLACK = PLAIN | {"background": (0, 0, 0)}


def map_with_sign(side, place=PLACE):
    """A white square of this side stands above flat ground."""
    return open_map({(32, 32): adt(doodads=[Placed("sign.m2", tuple(place), scale=side)])}, FILES)


def opacity(device, scene, distance, place=PLACE, **options):
    scene.camera = gx.Camera(place + np.array([distance, 0, 0]), place, fov=0.2, near=5, far=3000, **options)
    return gx.photograph(device, scene)[31, 32, 0] / 255


@pytest.mark.parametrize(("side", "gone_at", "length"), [(0.9, 30, 5), (1.1, 150, 10), (14, 300, 15)])
def test_a_doodad_fades_over_the_last_yards_of_its_class(device, side, gone_at, length):
    scene = map_with_sign(side).scene(gx.Camera((0, 0, 9)), **BLACK)
    for left in (-1, length + 1, length / 4, length * 3 / 4, -0.2, length + 10):
        assert opacity(device, scene, gone_at - left) == pytest.approx(np.clip(left / length, 0, 1), abs=0.01)


def test_the_distance_can_be_scaled_and_turned_off(device):
    scene = map_with_sign(0.9).scene(gx.Camera((0, 0, 9)), doodad_distance=2, **BLACK)
    assert opacity(device, scene, 58) == pytest.approx(2 / 5, abs=0.01)
    scene.doodad_distance = math.inf
    assert opacity(device, scene, 100) == 1


def test_nothing_fades_from_the_air_or_without_perspective(device):
    high = PLACE + np.array([0, 0, 200])
    assert opacity(device, map_with_sign(0.9, high).scene(gx.Camera((0, 0, 9)), **BLACK), 100, high) == 1
    assert (
        opacity(device, map_with_sign(0.9).scene(gx.Camera((0, 0, 9)), **BLACK), 100, orthographic=True) == 1
    )


def test_a_model_that_a_user_places_does_not_fade(device):
    world, transform = gx.World(), np.eye(4)
    transform[:3, 3] = PLACE
    world.add(open_map({(32, 32): adt()}))
    group = world.add(gx.load("sign.m2", data=FILES), transform)
    scene = world.scene(gx.Camera((0, 0, 9)), **BLACK)
    assert opacity(device, scene, 100) == 1
    group.fades[0] = True
    assert opacity(device, scene, 28) == pytest.approx(2 / 5, abs=0.01)


def test_a_scene_with_no_world_refuses_a_distance():
    with pytest.raises(gx.GxError, match="view_distance is for a map"):
        gx.Model.open("sign.m2", data=FILES).scene(view_distance=5)


def test_a_picture_of_a_map_gives_one_warning(device):
    terrain = map_with_a_sign_in_a_hut(Placed("lost.wmo", tuple(PLACE), 9), lacking="sign.m2")
    with pytest.warns(gx.GxWarning) as given:
        opacity(device, terrain.scene(gx.Camera((0, 0, 9)), **BLACK), 10)
    assert [[each.subject for each in one.message.details] for one in given] == [["lost.wmo", "sign.m2"]]


def test_in_a_room_high_above_the_ground_doodads_fade_as_on_the_ground(device, tmp_path):
    high, world = PLACE + np.array([0, 0, 90]), gx.World()
    world.add(map_with_sign(0.9, high))
    room = WmoFile([Group(walls(high - 50, high + 50, color=(0, 0, 0, 0)))]).write(tmp_path)
    world.add(gx.load(room), portals=False)
    scene = world.scene(gx.Camera((0, 0, 9)), **BLACK)
    assert opacity(device, scene, 28, high) == pytest.approx(2 / 5, abs=0.01)


def map_with_a_sign_in_a_hut(*others, lacking=None):
    floor = wmo_files.Group(
        [wmo_files.Face(wmo_files.rectangle((-2, -2, -9), (2, 2, -9), 2))], 0x8, doodads=[0]
    )
    files = FILES | wmo_files.WmoFile([floor], doodads=[wmo_files.Doodad("sign.m2", scale=0.9)]).files("hut")
    buildings = [Placed("hut.wmo", tuple(PLACE)), *others]
    files |= map_files({(n, 32): adt((n, 32), buildings=buildings) for n in (32, 33)})
    files |= dict.fromkeys(["A.blp", "Tileset/0.blp"], plain_texture(0, 0, 0))
    files.pop(lacking, None)
    return gx.load("World/Maps/Isle/Isle.wdt", data=files)


def test_a_live_frame_loads_a_buildings_doodads_before_what_is_behind_the_camera(device):
    behind = [Placed("hut.wmo", (PLACE[0] + 300, PLACE[1], PLACE[2]), n, radius=5) for n in range(10, 20)]
    camera = gx.Camera((PLACE[0] + 10, *PLACE[1:]), PLACE)
    scene, seen = map_with_a_sign_in_a_hut(*behind).scene(camera, view_distance=777, **BLACK), []
    while not seen or seen[-1][0].work_left:
        with loading_for(1e-9) as allowance:  # one step a frame
            shows = gx.photograph(device, scene)[..., :3].any()
        seen.append((allowance, shows))
    assert [shows for allowance, shows in seen if not allowance.incomplete][:10] == [True] * 10


def test_a_buildings_doodad_is_opened_only_when_it_is_near_enough_to_show(device):
    scene = map_with_a_sign_in_a_hut().scene(gx.Camera((0, 0, 9)), **BLACK)

    def models():
        return len(scene.world._instances._models())

    assert (opacity(device, scene, 200), models()) == (0, 0)
    assert (opacity(device, scene, 28), models()) == (pytest.approx(2 / 5, abs=0.01), 1)
