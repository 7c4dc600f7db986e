"""Loops, framing, missiles and limits."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.limits import MAX_LIVE_PARTICLES, MAX_MODEL_PARTICLES
from renderer.viewer.controls import handle
from renderer.viewer.events import Key
from renderer.viewer.state import Viewer
from tests.effects.conftest import SIDE
from tests.support import m2_effects as fx
from tests.support.m2_files import Bone, Clip, Layer, Quad, Track, turn

WHITE = 255, 255, 255, 255
FIRE = fx.Emitter(rate=13.3, life=1.7, speed=2, speed_variation=0.5, vertical=0.5, horizontal=3, a=1, b=1)
MATERIAL = [Quad([Layer(blend=4, flags=0x15)], half=0)]  # for a ribbon; the batch is too small to see


def spinning(milliseconds, loop=-1):
    return Bone(
        rotation=Track([(milliseconds * n // 4, turn((0, 0, 1), 90 * n)) for n in range(5)], loop=loop)
    )


def lit_box(picture):
    rows, columns = picture.any(axis=2).nonzero()
    return columns.min(), rows.min(), columns.max(), rows.max()


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"clips": [Clip(duration=33)]},
        {"clips": []},
        {"bones": [spinning(1000)]},
        {"bones": [spinning(700, loop=0)], "loops": [700]},
        {"bones": [spinning(1000), replace(spinning(1234, loop=0), parent=0)], "loops": [1234]},
    ],
    ids=["still", "short", "no sequence", "sequence", "global", "both"],
)
def test_it_burns_at_0_and_loops_without_a_jump(fields, effect, shoot):
    emitter = replace(FIRE, position=(1, 0, 0), bone=len(fields.get("bones", [0])) - 1)
    model = effect(emitter, pictures=[WHITE], **fields)
    scene = model.scene(time=0)
    assert 0 < scene.duration == model.duration() <= 15
    first, later = shoot(scene, 0), shoot(scene, scene.duration / 3)
    lit = first.any(axis=2).sum()
    assert lit > 0.6 * later.any(axis=2).sum()
    assert (first != later).any(axis=2).sum() > lit / 2
    for time in (scene.duration - 1e-5, -scene.duration, 1e6 * scene.duration):
        assert (first != shoot(scene, time)).any(axis=2).sum() < lit / 20


def test_the_same_file_always_gives_the_same_picture(effect, shoot):
    scene = effect(FIRE).scene()
    picture = shoot(scene, 0.7)
    assert (shoot(effect(FIRE).scene(), 0.7) == picture).all()
    assert (shoot(pickle.loads(pickle.dumps(scene)), 0.7) == picture).all()


@pytest.mark.parametrize("rate", [0.05, 0.5, 2.5, 7.5, 333])
def test_a_loop_keeps_the_rate(rate, effect):
    schedule = effect(replace(FIRE, rate=rate), bones=[spinning(1000)])._effects(0).parts[0].emitted.schedule
    assert len(schedule.times) / schedule.period == pytest.approx(rate, rel=0.03)


def test_the_loop_holds_the_global_sequences_of_a_mesh_that_has_no_other(effect):
    bones = [Bone(), spinning(1600, loop=0), spinning(1800, loop=1)]
    assert effect(FIRE, bones=bones, loops=[1600, 1800]).duration() == pytest.approx(14.4)


def test_a_bone_that_also_moves_the_mesh_keeps_its_pace(effect):
    bones = [spinning(1000), replace(spinning(1234, loop=0), parent=0)]
    model = effect(replace(FIRE, bone=1), bones=bones, loops=[1234], quads=[Quad(bone=1)])
    laps = model._effects(0).parts[0].path.period / 1.234
    assert laps == pytest.approx(round(laps))


@pytest.mark.parametrize(
    "changes", [{}, {"flags": fx.UNLIT | fx.TAIL, "tail_length": 2}, {"gravity": 30}], ids=str
)
def test_the_camera_frames_the_effect(changes, effect, shoot):
    scene = effect(replace(FIRE, **changes), pictures=[WHITE], quads=[Quad(half=0.1)]).scene()
    boxes = np.array([lit_box(shoot(scene, time)) for time in np.linspace(0, scene.duration, 6)])
    assert 0 < boxes.min() < boxes.max() < SIDE - 1
    assert boxes[:, 3].max() - boxes[:, 1].min() > SIDE * 0.6


def test_the_camera_makes_no_room_for_a_clear_texture(effect):
    hidden = effect(replace(FIRE, texture=1), pictures=[WHITE, (255, 255, 255, 0)], quads=[Quad(half=0.1)])
    assert hidden.scene().camera.distance == pytest.approx(
        effect(quads=[Quad(half=0.1)]).scene().camera.distance
    )


def test_a_spell_that_goes_off_once_is_shown_at_its_fullest(effect, shoot):
    flash = replace(FIRE, rate=Track([(0, 0), (400, 200), (500, 0)], smooth=False), life=0.2)
    model = effect(flash, pictures=[WHITE])
    timed = model.scene(time=0)
    amounts = [shoot(timed, time).sum() for time in np.arange(20) / 20]
    assert amounts[0] == 0
    assert shoot(model.scene()).sum() > 0.6 * max(amounts)


def test_a_spell_whose_stand_is_empty_plays_the_animation_that_is_not(effect, shoot):
    held = replace(FIRE, rate=Track({0: [(0, 0)], 1: [(0, 20)]}))
    assert shoot(effect(held, clips=[Clip(), Clip(158)]).scene()).any()


def test_a_missile_is_shown_moving(effect, shoot):
    model = effect(ribbons=[fx.Ribbon()], quads=MATERIAL, pictures=[WHITE])
    assert not shoot(model.scene(speed=0)).any()
    left, _, right, _ = lit_box(shoot(model.scene()))
    assert right - left > SIDE * 0.7


@pytest.mark.parametrize(
    ("stem", "clips", "moves"),
    [
        ("Frost_Missile", [0], True),
        ("bolt", [0, 144], True),
        ("candle", [0], False),
        ("missileman", [0, 5], False),
    ],
)
def test_what_counts_as_a_missile(stem, clips, moves, effect, shoot):
    model = effect(fx.Emitter(), stem=stem, clips=[Clip(id) for id in clips], pictures=[WHITE])
    left, top, right, bottom = lit_box(shoot(model.scene()))
    assert (right - left > 1.5 * (bottom - top)) == moves


@pytest.mark.parametrize(
    "changes",
    [{"rate": 1e30}, {"life": 1e30, "rate": 1e4}, {"rate": 1e9, "flags": fx.HEAD | fx.BURSTS}],
    ids=str,
)
def test_absurd_rates_and_lives_are_capped(changes, effect):
    model = effect(replace(FIRE, **changes))
    with pytest.warns(gx.GxWarning, match="model.m2: its rates are lowered to fit the limits"):
        (part,) = model._effects(0).parts
    assert MAX_LIVE_PARTICLES / 4 < part.slots < MAX_LIVE_PARTICLES * 1.05
    assert len(part.emitted.births) <= MAX_MODEL_PARTICLES


def test_a_missing_particle_model_is_named(effect):
    with pytest.warns(gx.GxWarning, match=r"its particles need Spells\\Leaf.mdx, which is not found"):
        effect(replace(FIRE, model="Spells\\Leaf.mdx"))


def test_a_model_that_names_itself_goes_one_level_deep(effect):
    assert len(effect(replace(FIRE, child_model="model.m2"))._effects(0).parts) == 2


def test_the_viewer_changes_one_emitters_blend_wherever_it_is_sorted(effect):
    viewer = Viewer(effect(*(replace(FIRE, position=(x, 0, 0)) for x in (-3, 3))).scene())
    for key in "DB":
        handle(viewer, Key(key, False), (SIDE, SIDE))
    for eye, order in [((9, 0, 0), 1), ((-9, 0, 0), -1)]:
        draws = viewer.shown().draws_at(0.5, gx.Camera(eye))
        materials = [(draw.material.name, draw.material.blend.name) for draw in draws][::order]
        assert materials == [("model.m2 emitter 0", "Mod"), ("model.m2 emitter 1", "Add")]
