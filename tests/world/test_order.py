"""The order of a world's draws, and that culling and instancing change no pixel."""

from dataclasses import replace
from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.game.model.instancing import draws as model_draws
from renderer.game.model.instancing.prototypes import Part, opaque_order
from tests.support.m2_files import Bone, Layer, M2File, Quad, Track, constant, write_example
from tests.world.conftest import FRONT, at
from tests.world.test_poses import random_rig

ALPHA, ADD, NO_DEPTH_WRITE = 2, 4, 0x10
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)


def pane(opened, color, blend=ALPHA, flags=0):
    return opened(M2File(quads=[Quad([Layer(blend=blend, flags=1 | flags)])]), color)


def test_a_glow_that_is_added_first_does_not_erase_the_model_behind_it(opened, world_for, shoot):
    glow, wall = pane(opened, RED, ADD), pane(opened, BLUE, 0)
    world = world_for(wall)
    world.add(glow, at(x=1))
    world.add(wall)
    assert shoot(world)[32, 32].tolist() == [255, 0, 255]


def test_blended_batches_are_sorted_across_models_from_either_side(opened, world_for, shoot):
    """One model has a pane before the other model's, and one behind it."""
    both_sides = [Layer([n], ALPHA, 0x5) for n in (0, 1)]
    quads = [Quad([both_sides[0]], (1, 0, 0)), Quad([both_sides[1]], (-1, 0, 0))]
    outer = opened(M2File(quads=quads), (255, 0, 0, 128), (0, 0, 255, 128))
    world = world_for(outer)
    world.add(outer)
    world.add(pane(opened, (0, 255, 0, 128), flags=0x4))
    assert shoot(world)[32, 32] == pytest.approx([128, 64, 32], abs=1)
    assert shoot(world, camera=FRONT.orbited(180))[32, 32] == pytest.approx([32, 64, 128], abs=1)


@pytest.mark.parametrize("loop", [-1, 0])
def test_a_blended_batch_is_sorted_where_its_bone_has_taken_it(opened, world_for, shoot, loop):
    passing = Bone(translation=Track([(0, (-1, 0, 0)), (1000, (1, 0, 0))], loop=loop))
    quads = [Quad([Layer([n], ALPHA, 1 | NO_DEPTH_WRITE)], bone=n) for n in (0, 1)]
    model = opened(M2File(quads=quads, bones=[passing, Bone()], loops=[1000]), RED, BLUE)
    world = world_for(model)
    world.add(model)
    assert [shoot(world, time)[32, 32].tolist() for time in (0.4, 0.6)] == [[0, 0, 255], [255, 0, 0]]


def test_priority_outranks_distance_within_a_model_only(opened, world_for, shoot):
    far, near = (Layer([n], ALPHA, 1 | NO_DEPTH_WRITE, priority=1 - n) for n in (0, 1))
    model = opened(M2File(quads=[Quad([far], (-0.1, 0, 0)), Quad([near], (0.1, 0, 0))]), RED, BLUE)
    world = world_for(model)
    world.add(model)
    assert shoot(world)[32, 32].tolist() == [255, 0, 0]
    world.add(pane(opened, GREEN), at(x=1))
    assert shoot(world)[32, 32].tolist() == [0, 255, 0]


def scattered(rng, count, spread, size):
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, :3] = (
        np.linalg.qr(rng.normal(size=(count, 3, 3)))[0] * rng.uniform(0.5, 1.5, (count, 1, 3)) * size
    )
    matrices[:, :3, 3] = rng.uniform(-spread, spread, (count, 3))
    return matrices


@pytest.mark.parametrize("seed", range(4))
def test_regrouping_saves_draws_and_changes_no_pixel(opened, shoot, device, monkeypatch, seed):
    rng, world = np.random.default_rng(seed), gx.World()
    for blend, flags in [(ALPHA, 0), (ALPHA, 0x10), (ADD, 0x10), (3, 0x10), (ADD, 0), (6, 0x10)]:
        # Adding whole bytes rounds the same in any order.
        color = (*rng.integers(0, 200, 3), 150 if blend == ALPHA else 255)
        world.add(pane(opened, color, blend, flags | 0x4), scattered(rng, 100, 2, 0.08))
    camera = replace(FRONT, orthographic=False, eye=(1.5, 0, 0), fov=90) if seed % 2 else FRONT

    def changes():
        return np.count_nonzero(
            np.diff(world.scene(camera).draws_at(0, camera.for_picture(64, 64, True))._code_array)
        )

    regrouped, fewer = shoot(world, camera=camera), changes()
    monkeypatch.setattr(model_draws, "_FEW_CHANGES", 1e9)
    assert (shoot(world, camera=camera) == regrouped).all()
    assert fewer < changes() * 2 / 3


@pytest.mark.parametrize("seed", range(4))
def test_culling_drops_draws_and_changes_no_pixel(opened, shoot, monkeypatch, seed):
    rng, world = np.random.default_rng(seed), gx.World()
    model = opened(random_rig(rng, detached=(0, 0x4)))
    world.add(model, scattered(rng, 200, 20, 0.5), offsets=rng.uniform(0, 9, 200), tints=rng.random((200, 3)))
    cameras = [gx.Camera(rng.uniform(-9, 9, 3), fov=20).for_picture(64, 64) for _ in range(6)]
    culled = [shoot(world, 1.0, camera) for camera in cameras]
    fewer = len(world.scene(FRONT).draws_at(1.0, cameras[0]))
    monkeypatch.setattr(gx.Camera, "frustum", lambda _: np.array([[0, 0, 0, 1.0]]))
    assert np.array_equal(culled, [shoot(world, 1.0, camera) for camera in cameras])
    assert np.any(culled)
    assert fewer < len(world.scene(FRONT).draws_at(1.0, cameras[0]))


def test_a_model_whose_bone_carries_it_into_view_is_drawn_on_the_first_frame(opened, shoot):
    away = Bone(translation=Track([(0, (0, 0, 0)), (1000, (0, -100, 0))]))
    world = gx.World()
    world.add(opened(M2File(bones=[away]), RED), [at(y=50)] * 9)
    assert shoot(world, 0.5)[32, 32].tolist() == [255, 0, 0]


def test_a_crowd_is_one_gl_draw_for_each_batch(tmp_path, device, shoot):
    model, world, rng = gx.Model.open(write_example(tmp_path)), gx.World(), np.random.default_rng(1)
    world.add(
        model, [at(*place, scale=0.05) for place in rng.uniform(-1.5, 1.5, (300, 3))], offsets=rng.random(300)
    )
    shoot(world)
    assert device.counters.gl_draws == 3


@pytest.mark.parametrize("time", [0.0, 0.13, 0.77, 12.5])
def test_a_world_shows_what_add_to_shows(tmp_path, world_for, shoot, device, time):
    """The example has a billboard, global sequences, and a moving colour and texture."""
    model, draws = gx.Model.open(write_example(tmp_path)), gx.DrawList()
    camera, light = gx.Camera((7, 3, 2)), [gx.Light(direction=(-1, 0, -1), ambient=(0.3, 0.3, 0.3))]
    model.add_to(draws, at(z=-0.5), time=time + 0.25, camera=camera)
    expected = gx.photograph(device, gx.Scene(draws, camera, lights=light, background=(0, 0, 0)))[..., :3]
    world = world_for(model)
    world.add(model, at(z=-0.5), offsets=0.25)
    # A baked pose can move an edge across a pixel's middle.
    assert (abs(shoot(world, time, camera, lights=light) - expected).max(axis=2) > 2).sum() <= 4


@pytest.mark.parametrize("flags", [0, 0x8, 0x40])
def test_a_mirrored_model_is_the_mirror_image(opened, world_for, shoot, device, flags):
    bone = Bone(pivot=(0, 0.5, 0), flags=flags, translation=constant((0, 0.25, 0)))
    model = opened(M2File(quads=[Quad(centre=(0, 0.5, 0))], bones=[bone]), [[RED, BLUE]])
    world, mirror, draws = world_for(model), at(scale=(1, -1, 1)), gx.DrawList()
    group = world.add(model)
    expected = shoot(world)[:, ::-1]
    group.transforms = mirror
    model.add_to(draws, mirror, camera=FRONT)
    added = gx.photograph(device, gx.Scene(draws, FRONT, background=(0, 0, 0)))[..., :3]
    assert expected.any()
    assert abs(shoot(world) - expected).max() <= 2  # filtering rounds differently from the other side
    assert abs(added - expected).max() <= 2
    assert not shoot(world, camera=FRONT.orbited(180)).any() or flags


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize(("software", "most"), [(True, 3), (False, 5)])  # times as many as are in sight
def test_still_models_keep_their_draws_and_never_go_missing(opened, orthographic, software, most):
    """The camera wanders in small steps. Each model whose middle is in sight must be drawn."""
    rng, world = np.random.default_rng(5), gx.World()
    places = world.add(pane(opened, RED, 0), scattered(rng, 3000, 50, 0.01)).transforms[:, :, 3]
    camera, kept = gx.Camera((20, 0, 0), orthographic=orthographic, far=50).for_picture(64, 64, software), []
    for _ in range(80):
        camera = camera.orbited(*rng.normal(0.3, 0.3, 2)).panned(*rng.normal(0, 0.01, 2))
        kept += [layer.draws for layer in world.scene(camera).layers_at(0, camera)]
        in_sight = places[(places @ camera.frustum().T).min(axis=1) > 0]
        assert np.isin(in_sight[:, 0].astype("f4"), kept[-1].transforms[:, 0, 3]).all()
        assert 0 < len(in_sight) <= len(kept[-1]) < most * len(in_sight)
    assert 2 < len(set(map(id, kept))) < 50


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=5), max_size=20))
def test_parts_are_gathered_by_state_and_each_model_keeps_its_order(models):
    keys = [
        opaque_order(SimpleNamespace(parts=[Part(ord(s), n, True, False) for s in states], keeps_order=True))
        for n, states in enumerate(models)
    ]
    for own in keys:
        assert (np.diff(own) > 0).all()
    states, order = [each for own in models for each in own], np.concatenate([[], *keys]).argsort()
    # Each round has each state at most once, and no model needs more rounds than it has parts.
    assert len(list(groupby(states[part] for part in order))) <= 3 * max(map(len, models), default=0)


def test_an_orthographic_camera_sorts_by_depth_and_not_by_distance(opened, world_for, shoot):
    near, far = (pane(opened, color, flags=NO_DEPTH_WRITE) for color in (RED, BLUE))
    world = world_for(near)
    world.add(near, at(x=0.1, y=8, scale=10))
    world.add(far)
    assert shoot(world)[32, 32].tolist() == [255, 0, 0]
