"""Framing, cameras, lights, geosets, a user's own lists, and damage."""

import math
import pickle
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pyglm import glm

import renderer as gx
from renderer import thumbnail
from tests.support.m2_effects import Emitter, Ribbon
from tests.support.m2_files import (
    Bone,
    Clip,
    Layer,
    M2File,
    Quad,
    Track,
    busy,
    constant,
    samples,
    turn,
    write_example,
)

WHITE = (255,) * 4
SAMPLES = samples()


def reach(scene, time, camera):
    """How far towards the picture's edge the vertices go; 1 is the edge."""
    points = replace(scene, camera=camera).points(time)
    clip = np.c_[points, np.ones(len(points))] @ (camera.projection(np.divide(*scene.size)) @ camera.view).T
    return np.abs(clip[:, :2] / clip[:, 3:]).max()


@pytest.mark.parametrize("size", [(100, 100), (200, 50), (50, 200)])
@pytest.mark.parametrize("turntable", [False, True])
def test_the_whole_animation_fills_the_frame_and_stays_in_it(tmp_path, size, turntable):
    scene = gx.Model.open(write_example(tmp_path)).scene("Run", size=size, turntable=turntable)
    cameras = [scene.camera.orbited(degrees) for degrees in range(0, 360 if turntable else 1, 40)]
    assert (
        0.75 < max(reach(scene, time, camera) for time in np.arange(0, 0.5, 0.07) for camera in cameras) < 1
    )


@pytest.mark.parametrize("degrees", [(0, 0), (90, 0), (-90, 0), (180, 0), (0, -90), (0, 90)])
def test_a_plane_with_one_side_is_seen_from_that_side(tmp_path, device, degrees):
    around, tilt = degrees
    path = M2File(256, [Quad([Layer([])])]).write(tmp_path)
    data = bytearray(path.read_bytes())
    offset = int.from_bytes(data[0x48:0x4C], "little")
    positions = np.frombuffer(data, np.float32, 48, offset).reshape(4, 12)[:, :3]
    spin = glm.rotate(math.radians(around), (0, 0, 1)) * glm.rotate(math.radians(tilt), (0, 1, 0))
    positions[:] = positions @ np.array(spin)[:3, :3].T
    path.write_bytes(data)
    assert (gx.photograph(device, gx.Model.open(path).scene())[..., 0] == 255).mean() > 0.3


def test_an_angle_is_kept(opened):
    assert opened(M2File(), WHITE).scene(angle=(100, -20)).camera.angles == pytest.approx(
        (100, -20), abs=1e-3
    )


def test_a_model_that_fades_in_is_shown_unless_a_time_is_given(opened, device):
    built = M2File(quads=[Quad([Layer(weight=0)])], weights=[Track([(0, 0), (500, 1), (1000, 0)])])
    model = opened(built, WHITE)
    assert gx.photograph(device, model.scene())[8, 8, 0] == 255
    assert gx.photograph(device, model.scene(time=0))[8, 8, 0] < 40


@pytest.mark.parametrize("version", [256, 264, 272])
def test_a_login_scene_has_its_own_camera_and_lights(opened, device, version):
    built = M2File(
        version,
        [Quad([Layer(flags=0)], half=0.01), Quad([Layer(flags=0)], centre=(-0.1, 0, 0), half=0.2)],
        bones=[Bone(), Bone(rotation=constant(turn((0, 1, 0), 60)))],
        cameras=[(-1, 0.1, (4, 0, 0), (0, 0, 0))],
        lights=[(0, 1, (0, 0, 0), (0.2, 0.1, 0), (0, 0.5, 0)), (1, -1, (5, 0, 0), (1, 1, 1), (0, 0, 1))],
    )
    scene = opened(built, WHITE).scene(size=(400, 300))
    assert (scene.camera.eye, scene.camera.target) == ((4, 0, 0), (0, 0, 0))
    assert scene.camera.fov == pytest.approx(math.degrees(0.1) * 3 / 5)
    expected = 0.2, 0.1 + 0.5 * math.sin(math.radians(60)), 1 / (0.7 * 5 + 0.03 * 25)
    assert gx.photograph(device, scene)[8, 8, :3] == pytest.approx(np.multiply(expected, 255), abs=3)


def test_a_portrait_camera_is_used_only_when_asked_for(tmp_path):
    model = gx.Model.open(write_example(tmp_path))
    assert model.scene().camera.eye != (5, 0, 1) == model.scene(camera=0).camera.eye
    with pytest.raises(gx.GxError, match=r"model\.m2: there is no camera 1; it has 1"):
        model.scene(camera=1)


IDS = [0, 3, 2, 102, 402, 401, 701, 702, 802, 1202, 1501, 1502, 1703]


@pytest.mark.parametrize(
    ("type", "chosen", "expected"),
    [
        (1, [], [0, 2, 102, 401, 702, 1501]),
        (1, [3, 1202], [0, 3, 102, 401, 702, 1202, 1501]),
        (11, [], IDS),
    ],
)
def test_a_character_shows_one_geoset_of_each_group(opened, type, chosen, expected):
    built = M2File(quads=[Quad(geoset=id) for id in IDS], textures=[(type, 0, "")])
    model = opened(built, textures={type: gx.Texture.from_array([[WHITE]])}, geosets=chosen)
    model.add_to(draws := gx.DrawList())
    assert [IDS[draw.first // 6] for draw in draws] == expected


def test_what_is_not_drawn_is_said_once(opened, shoot):
    with pytest.warns(gx.GxWarning, match=r"model\.m2: emitter 1 is not drawn: how type 4") as caught:
        shoot(opened(M2File(emitters=[Emitter(), Emitter(shape=4)], ribbons=[Ribbon()]), WHITE))
    assert len(caught) == 1
    with pytest.warns(gx.GxWarning, match="no triangles"):
        assert not shoot(opened(M2File(quads=[]))).any()
    with pytest.warns(gx.GxWarning, match="no geoset 7"):
        opened(M2File(), WHITE, geosets=[7])


def test_models_join_a_list_at_a_transform_and_billboards_still_face_the_camera(opened, device):
    model = opened(M2File(quads=[Quad(half=0.25)], bones=[Bone(flags=0x8)]), WHITE)
    camera, draws = gx.Camera((10, 0, 0), fov=math.degrees(2 * math.atan(0.2))), gx.DrawList()
    turned = glm.translate((0, 1, 1)) * glm.rotate(2.0, (0, 0, 1)) * glm.scale((2, 2, 2))
    assert model.add_to(draws, glm.translate((0, -1, -1)), camera=camera) == range(1)
    assert model.add_to(draws, turned, camera=camera) == range(1, 2)
    expected = np.zeros((16, 16), bool)
    expected[11:13, 3:5] = expected[2:6, 10:14] = True
    assert (gx.photograph(device, gx.Scene(draws, camera))[..., 0] == 255).tolist() == expected.tolist()


def test_a_scene_lists_its_clips_and_files_and_can_be_pickled(tmp_path, device):
    scene = gx.Model.open(write_example(tmp_path)).scene("Run")
    assert [clip[:2] for clip in scene.clips] == [("Stand", 1), ("Run", 0.5), ("EmoteWave", 1), ("Walk", 0.5)]
    assert (scene.clips[1].draws, scene.duration, scene.title) == (scene.draws, 0.5, "model.m2")
    assert {file.name for file in scene.files} == {"model.m2", "model00.skin", "modelSkin.blp", "Glow.blp"}
    assert (
        gx.photograph(device, pickle.loads(pickle.dumps(scene)), 0.2) == gx.photograph(device, scene, 0.2)
    ).all()


def test_materials_stay_the_same_objects_while_their_values_move(tmp_path):
    scene = gx.Model.open(write_example(tmp_path)).scene()
    earlier, later = (scene.draws_at(time, scene.camera).materials for time in (0.1, 0.2))
    assert [a is b for a, b in zip(earlier, later, strict=True)] == [True, True, True]


def test_a_still_model_has_no_duration_and_a_global_sequence_gives_one(opened):
    assert opened(M2File(), WHITE).duration() == 0
    bone = Bone(translation=Track([(0, (0, 0, 0)), (1500, (1, 0, 0))], loop=0))
    assert opened(M2File(bones=[bone], loops=[1500], clips=[Clip(0, 0)]), WHITE).duration() == 1.5


def test_the_mesh_is_the_files_own_bytes(tmp_path):
    mesh = gx.Model.open(write_example(tmp_path)).mesh
    assert (mesh.format.name, len(mesh.vertices)) == ("PBNT2", 12)
    assert mesh.vertices.tobytes() in busy().files()["model.m2"]


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_any_executor_can_make_thumbnails(tmp_path, pool):
    source, targets = write_example(tmp_path), [tmp_path / f"{n}.png" for n in range(4)]
    with pool(2) as executor:
        list(executor.map(partial(thumbnail, size=(24, 16), time=0.3), [source] * 4, targets))
    expected = gx.render(gx.Model.open(source).scene(size=(24, 16), time=0.3), time=0.3)[..., :3]
    assert all(np.array_equal(Image.open(target), expected) for target in targets)


@settings(max_examples=120)
@given(st.sampled_from(SAMPLES), st.integers(0, 2**32))
def test_a_damaged_model_is_drawn_or_refused_by_name(tmp_path_factory, device, files, seed):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("damaged")
    victim = rng.choice(["model.m2"] * 3 + [name for name in files if name.endswith((".skin", ".anim"))])
    for name, data in files.items():
        words = np.frombuffer(data[: len(data) // 4 * 4], "<u4").copy()
        numbers = [0, 1, 3, 200, 0xFFFF, 0x7F7FFFFF, 0x7F800001, 0xFF800000, 2**32 - 1]
        words[rng.choice(np.flatnonzero(words), 2)] = rng.choice(numbers, 2)
        (folder / name).write_bytes(words.tobytes() if name == victim else data)
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", gx.GxWarning)
        try:
            gx.describe(folder / "model.m2")
            model = gx.Model.open(folder / "model.m2")
            for animation in model.animations or [None]:
                assert gx.photograph(device, model.scene(animation, turntable=seed % 2), 0.3).shape == (
                    16,
                    16,
                    4,
                )
        except gx.GxError as error:
            assert str(error).startswith(str(folder / "model.m2"))
