"""Effects in a World: the same as alone, and left behind by what moves."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.game.model.effects import effects
from tests.effects.conftest import CAMERA, SIDE
from tests.effects.test_against_stepping import (
    FOUNTAIN,
    PLACED,
    RIBBON,
    RIBBON_MATERIAL,
    SHOWN,
    SWINGING,
    TILTED,
    assert_alike,
    bone_of,
    drawn,
    expected,
)
from tests.support import m2_effects as fx
from tests.support import stepping
from tests.support.drawing import assert_probes_match
from tests.support.m2_files import Bone, Layer, Point, Quad, Track, constant
from tests.support.stepping import translation

WHITE = 255, 255, 255, 255
FAR = translation((0, 900, 0))


def crowded(world, model):
    """With many placements a world bakes and culls. These are out of the picture."""
    world.add(model, [FAR] * 8)
    return world.scene(CAMERA)


def way(time):
    """It stands until 0, and then goes along two straight lines."""
    return translation((np.interp(time, (0, 0.5, 1), (0, 0, 1.5)), np.interp(time, (0, 0.5), (-1.5, 1)), 0))


@pytest.mark.parametrize("many", [False, True])
def test_a_world_draws_what_the_model_does_alone(many, effect, shoot):
    smoke = replace(FOUNTAIN, flags=SHOWN | fx.SORTED, blend=2, priority=1)
    model = effect(FOUNTAIN, smoke, ribbons=[RIBBON], bones=[SWINGING], quads=RIBBON_MATERIAL)
    world = gx.World()
    world.add(model, PLACED, offsets=0.5)
    scene = crowded(world, model) if many else world.scene(CAMERA)
    assert_alike(shoot(scene, 0.3), shoot(model, 0.8, transform=PLACED))
    assert_probes_match(replace(scene, size=(32, 32)))


@pytest.mark.parametrize("by_function", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"flags": SHOWN | fx.LOCAL},
        {"flags": SHOWN | fx.INHERITS, "inheritance": 10, "life": 0.23},
        {"flags": SHOWN | fx.FOLLOWS, "follow": (0, 0, 6, 1), "life": 0.23},
    ],
    ids=["left behind", "local", "inherits", "follows"],
)
def test_a_moving_placement_leaves_its_particles_behind(changes, by_function, effect, shoot):
    emitter, world = replace(FOUNTAIN, **changes), gx.World()
    model = effect(emitter, bones=[TILTED])
    group = world.add(model, way if by_function else way(0))
    scene = crowded(world, model)
    for time in () if by_function else np.arange(9) / 10:
        group.transforms[0] = way(time)
        world.add(model, FAR)  # so that its row changes hands
        scene.layers_at(time, CAMERA)
    assert_alike(shoot(scene, 0.8), expected(shoot, emitter, bone_of(model, way), 0.8))


def test_a_moving_placement_leaves_its_ribbon_behind(effect, shoot):
    model, world = effect(ribbons=[RIBBON], bones=[TILTED], quads=RIBBON_MATERIAL), gx.World()
    world.add(model, way)
    wanted = drawn(shoot, stepping.ribbon_quads(RIBBON, bone_of(model, way), 0.81, CAMERA.view))
    assert_alike(shoot(world.scene(CAMERA), 0.81), wanted)


def test_a_trail_is_seen_when_its_placement_has_left_the_picture_and_then_ends(effect, shoot):
    model, world = effect(fx.Emitter(rate=100), pictures=[WHITE]), gx.World()
    group, scene = world.add(model), crowded(world, model)
    for time, y in enumerate([0, 1, 40, 41]):
        group.transforms[0, 1, 3] = y
        picture = shoot(scene, time / 10)
    assert picture.any()
    assert not shoot(scene, 1.5).any()


@pytest.mark.parametrize("time", [1.0, 0.5])
def test_a_placement_that_is_put_elsewhere_with_no_time_passing_has_no_trail(time, effect, shoot):
    model, world = effect(FOUNTAIN), gx.World()
    group, scene = world.add(model), world.scene(CAMERA)
    shoot(scene, 1.0)
    group.transforms[0] = PLACED
    assert_alike(shoot(scene, time), shoot(model, time, transform=PLACED))


def test_particles_are_not_culled_with_their_small_model(effect, shoot):
    model, world = effect(fx.Emitter(gravity=20, rate=50), quads=[Quad(half=0.01)]), gx.World()
    world.add(model, translation((0, 0, 8)) @ np.diag([0.1, 0.1, 0.1, 1]))
    assert shoot(crowded(world, model)).any()


def test_once_emits_only_during_the_animation(effect, shoot):
    model, world = effect(FOUNTAIN, bones=[SWINGING]), gx.World()
    world.add(model, PLACED, once=True)
    scene, bone = world.scene(CAMERA), bone_of(model)
    for time in (0.5, 1.3):
        alive = stepping.particles(FOUNTAIN, bone, time, start=0, stop=1)
        assert_alike(
            shoot(scene, time), drawn(shoot, stepping.particle_quads(FOUNTAIN, alive, None, CAMERA.view))
        )
    assert not shoot(scene, 2.5).any()


def test_tint_and_own_light(effect, shoot):
    model, world = effect(fx.Emitter(fx.HEAD, rate=1, size=[(0, (1, 1))]), pictures=[WHITE]), gx.World()
    world.add(model, tints=(1, 0.5, 1, 0.5), lights=[(0.2, 0.2, 0), (0.6, 0.6, 0.4), (0, 0, -1)])
    assert shoot(world.scene(CAMERA))[SIDE // 2, SIDE // 2] == pytest.approx((102, 51, 51), abs=1)


def test_what_hangs_on_a_moving_bone_leaves_its_particles_behind(effect, shoot):
    torch = effect(FOUNTAIN, stem="torch")
    swinging = Bone(translation=SWINGING.translation)
    holder = effect(bones=[swinging], quads=RIBBON_MATERIAL, attachments=[Point(1)])
    wanted = expected(shoot, FOUNTAIN, bone_of(holder, lambda time: np.eye(4)), 1.8)
    assert_alike(shoot(holder.with_attached(torch, 1), 1.8), wanted)
    world = gx.World()
    world.add(holder.with_attached(torch, 1))
    scene = world.scene(CAMERA)
    for time in np.arange(6, 18) / 10:
        scene.layers_at(time, CAMERA)
    assert_alike(shoot(scene, 1.8), wanted)


@pytest.mark.parametrize("flags", [0, fx.LOCAL])
def test_model_particles(flags, effect, shoot):
    growing = Bone(scale=Track([(0, (1, 1, 1)), (1000, (2, 2, 2))]))
    leaf = effect(stem="leaf", quads=[Quad([Layer(blend=4, flags=0x15)])], bones=[growing])
    emitter = replace(FOUNTAIN, flags=flags, model="leaf.mdl", rate=5, tumble=(2, 0, 0, 2, 0, 0))
    model = effect(emitter, bones=[replace(TILTED, translation=constant((0, 0.5, 0)))])
    bone, copies = bone_of(model, lambda time: np.eye(4)), gx.World()
    frame = stepping.frame_of(emitter, bone, 0.4)
    for particle in stepping.particles(emitter, bone, 0.4):
        color, (x, y), *_ = stepping.look(emitter, particle.age / particle.life, old=False)
        cos, sin = np.cos(2 * particle.age), np.sin(2 * particle.age)
        body = np.eye(4)
        body[:3, :3] = [[1, 0, 0], [0, cos, -sin], [0, sin, cos]] @ np.diag([x, y, (x + y) / 2])
        place = translation(particle.place)
        place = frame @ place if flags else place @ translation(-frame[:3, 3]) @ frame
        copies.add(leaf, place @ body, tints=color, offsets=particle.age)
    wanted, world = shoot(copies.scene(CAMERA)), gx.World()
    world.add(model)
    assert_alike(shoot(world.scene(CAMERA), 0.4), wanted)
    assert_alike(shoot(model, 0.4), wanted)
    assert_alike(shoot(replace(model.scene(time=0), camera=CAMERA), 0.4), wanted)


def test_many_additive_effects_are_one_draw_for_each_emitter(effect, shoot, device):
    model, world, draws = effect(FOUNTAIN, replace(FOUNTAIN, speed=1)), gx.World(), gx.DrawList()
    places = [translation((x / 10, -x / 7, 0)) for x in range(-10, 10)]
    world.add(model, places)
    for place in places:
        model.add_to(draws, place, camera=CAMERA)
    wanted = shoot(gx.Scene(draws, CAMERA))
    device.reset_counters()
    assert_alike(shoot(world.scene(CAMERA)), wanted)
    assert device.counters.gl_draws == 2


def test_where_not_all_can_be_sorted_the_nearest_is(effect, shoot, monkeypatch):
    monkeypatch.setattr(effects, "MAX_SORTED", 0)  # which leaves room for one placement
    model, pictures = effect(replace(FOUNTAIN, flags=FOUNTAIN.flags | fx.SORTED, blend=2, rate=200)), []
    for transforms in ([np.eye(4)], [FAR, np.eye(4)]):
        world = gx.World()
        world.add(model, transforms)
        pictures.append(shoot(world.scene(CAMERA), 0.4))
    assert pictures[0].any() and np.array_equal(*pictures)
