"""The flying camera, and the coarse pictures that keep up with a moving one."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import renderer as gx
from renderer.loading import work_off
from renderer.viewer import loop, painter
from renderer.viewer.controls import handle
from renderer.viewer.events import Drag, Key, Release, Repeat, Wheel
from renderer.viewer.quality import FULL, GOAL_SECONDS, LADDER, Governor
from renderer.viewer.state import Viewer
from tests.viewer.driving import Screen, count_in_steps, halves

NORTHWARD = gx.Camera((0, 0, 0), (100, 0, 0))


def flier(*events):
    viewer = Viewer(gx.Scene(camera=NORTHWARD, fly_speed=10))
    for event in events:
        handle(viewer, event, None)
    return viewer


@pytest.mark.parametrize(
    ("keys", "travel"),
    [("W", (1, 0, 0)), ("S", (-1, 0, 0)), ("A E", (0, 1, 1)), ("D Q", (0, -1, -1)), ("Shift W", (5, 0, 0))],
)
def test_held_keys_fly_at_the_scenes_speed_whatever_the_frame_rate(keys, travel):
    viewer = flier(*map(Key, keys.split()))
    viewer.tick(7)
    start = viewer.camera.eye
    for now in (7.01, 7.3, 7.5, 9.4):
        viewer.tick(now)
    for key in keys.split():
        handle(viewer, Release(key), None)
    viewer.tick(9.6)  # the keys are taken to have been held for half of this frame
    viewer.tick(11)
    assert np.subtract(viewer.camera.eye, start) == pytest.approx(np.multiply(travel, 25))
    assert (viewer.camera.angles, viewer.wireframe, viewer.messages) == (NORTHWARD.angles, False, {})


def test_a_tap_between_two_frames_moves_and_the_wheel_sets_the_speed_while_steering():
    viewer = flier(Key("W"), Wheel(1), Release("W"))
    for now in (0, 1):
        viewer.tick(now)
    assert viewer.camera.eye == pytest.approx((12.5 / 30, 0, 0))
    assert flier(Wheel(2)).camera.eye == pytest.approx((5, 0, 0))


def test_a_key_that_was_held_within_one_slow_frame_flies_for_as_long_as_its_repeats_show():
    viewer = flier()
    viewer.tick(1)
    for event in Key("W"), *[Repeat("W")] * 25, Release("W"):
        handle(viewer, event, None)
    viewer.tick(4)
    assert viewer.camera.eye == pytest.approx((15, 0, 0))


def test_a_drag_turns_the_head_in_flight_and_m_goes_back_to_orbiting():
    camera = flier(Drag(1, 0)).camera
    assert (*camera.eye, *camera.target) == pytest.approx((0, 0, 0, 0, -100, 0))
    assert flier(Drag(0, 0.5)).camera.target[2] < 0
    viewer = flier(Key("M"), Drag(1, 0), Key("W"))
    assert (*viewer.camera.eye, viewer.wireframe) == pytest.approx((200, 0, 0, True))
    assert flier(Key("W", control=True)).wireframe


def test_on_the_way_in_the_lens_widens_and_the_near_plane_comes_close():
    viewer, sizes = flier(), []
    for _ in range(39):
        handle(viewer, Wheel(1), None)
        sizes.append(50 - viewer.camera.project([(100, 0, 1)], (100, 100))[0, 1])
    assert (np.diff(sizes) > 0).all()
    assert (viewer.camera.fov, *viewer.camera.depth_range) == pytest.approx((60, 0.1, 20000))


@pytest.mark.parametrize("pixel_seconds", [0.01, 0.04, 0.1, 0.2, 9])
def test_the_governor_meets_the_goal_without_being_twice_as_quick(pixel_seconds):
    def seconds(quality):
        pixels = quality.scale**2 * (3 if quality.multisampled else 1) * (1 if quality.reflecting else 0.7)
        return 0.01 + pixel_seconds * pixels

    governor, chosen = Governor(), []
    governor.note(seconds(FULL), in_motion=False)
    for number in range(12):
        chosen.append(quality := governor.quality)
        governor.note(seconds(quality) + (number == 9), in_motion=True)  # one frame compiles a shader
    assert set(chosen[6:]) == {quality}
    assert seconds(quality) > GOAL_SECONDS / 2 or quality == FULL
    assert seconds(quality) <= GOAL_SECONDS or quality == LADDER[-1]
    assert (quality == FULL) == (seconds(FULL) <= GOAL_SECONDS)


@pytest.fixture
def slow_clock(monkeypatch):
    """By this clock, each frame takes seconds."""
    for module in (loop, painter):
        monkeypatch.setattr(module, "perf_counter", itertools.count(0, 5).__next__)


@pytest.mark.parametrize("software", [True, False])
def test_only_a_software_rasteriser_draws_coarsely_and_only_in_motion(
    device, slow_clock, monkeypatch, software
):
    monkeypatch.setattr(gx.Device, "software", software)
    sizes, still = [], halves()

    def draws(time, camera):
        sizes.append(camera.picture)
        return still.draws

    viewer = Viewer(scene := replace(still, draws=draws, samples=4))
    screen = Screen(device, viewer)
    screen.run(Key("O"))
    moving, resting = screen.run(Drag(0.1, 0.1, True)), screen.run()
    assert sizes == ([(64, 64), (16, 16), (64, 64)] if software else [(64, 64)] * 2)
    assert (resting == gx.render(replace(scene, camera=viewer.camera))).all()
    assert abs(moving.astype(int) - resting).mean() < 6  # the coarse picture fills the window


def test_frames_follow_until_all_is_loaded_and_keys_do_not_wait_for_it(device, slow_clock, monkeypatch):
    monkeypatch.setattr("renderer.loading.perf_counter", itertools.count(0, 9).__next__)
    done, still = [], halves()

    def draws(time, camera):
        work_off(partial(count_in_steps, done, 4))
        return still.draws

    screen = Screen(device, Viewer(replace(still, draws=draws)))
    screen.run(Key("B"), Key("D"), Key("V"))
    assert done == [0]
    for _ in range(7):
        screen.run()
    assert (len(done), screen.painter.quality, screen.waits[1:4]) == (4, FULL, [0] * 3)
    assert screen.waits[-1] > 0
