"""The closed forms, as the shaders draw them, against a simulation that steps as the client does."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import renderer as gx
from tests.effects.conftest import CAMERA, atlas
from tests.support import m2_effects as fx
from tests.support import stepping
from tests.support.m2_files import VERSIONS, Bone, Layer, Quad, Track, constant, turn

SHOWN = fx.UNLIT | fx.HEAD
TIMES = 0.3, 1.8  # both are whole frames, and neither is a birth or a death
# It is tilted, so that the frame's axes and the world's cannot be mixed up unseen.
TILTED = Bone(rotation=constant(turn((1, 0, 0), 35)))
SWINGING = Bone(
    translation=Track([(0, (0, -1, 0)), (400, (0, 1, 0)), (700, (1, 0, 0)), (1000, (0, -1, 0))]),
    rotation=Track([(0, turn((1, 0, 0), -40)), (500, turn((1, 0, 0), 40)), (1000, turn((1, 0, 0), -40))]),
    scale=Track([(0, (1, 1, 1)), (500, (1.5, 1.5, 1.5)), (1000, (1, 1, 1))]),
)
PLACED = np.array([[0, -1.2, 0, 0.2], [0.96, 0, -0.72, 0.3], [0.72, 0, 0.96, -0.4], [0, 0, 0, 1]])
FOUNTAIN = fx.Emitter(
    position=(0, 0.3, -0.5),
    speed=3,
    gravity=2.5,
    life=1.13,
    rows=4,
    columns=4,
    color=[(0, (1, 0.2, 0.2)), (0.4, (0.2, 1, 0.6)), (1, (0.4, 0.4, 1))],
    alpha=[(0, 0.6), (0.4, 1), (1, 0.4)],
    size=[(0, (0.1, 0.2)), (0.4, (0.25, 0.15)), (1, (0.15, 0.1))],
    head_cell=[(0, 0), (0.4, 7), (0.4, 8), (1, 19)],
    tail_cell=[(0, 15), (1, 3)],
    old_head_cells=(0, 7, 1, 15, 8, 2),
    old_tail_cells=(3, 5, 9, 6),
    tail_length=0.2,
)
SWITCHED = Track([(0, 0), (100, 1), (600, 0)], smooth=False)

CASES = {
    "gravity": (TILTED, {}),
    "drag": (TILTED, {"drag": 3, "speed": 8}),
    "heavy drag": (TILTED, {"drag": 20, "speed": 10, "gravity": -50}),
    "negative drag": (TILTED, {"drag": -0.8, "speed": 2}),
    "wind that stops": (TILTED, {"wind": (0, 6, 1, 0.41), "drag": 1}),
    "compressed gravity": (TILTED, {"flags": SHOWN | fx.COMPRESSED, "gravity": (20, 70, -90)}),
    "z-source": (TILTED, {"shape": fx.SPHERE, "a": 0.5, "b": 0.5, "z_source": -0.7}),
    "sphere": (TILTED, {"shape": fx.SPHERE, "a": 0.5, "b": 0.5}),
    "rising sphere": (TILTED, {"flags": SHOWN | fx.RISES, "shape": fx.SPHERE, "a": 0.5, "b": 0.5}),
    "dies leaving": (
        TILTED,
        {"flags": SHOWN | fx.DIES_LEAVING, "shape": fx.SPHERE, "a": 2, "b": 2, "speed": -3},
    ),
    "left in the world": (SWINGING, {}),
    "local": (SWINGING, {"flags": SHOWN | fx.LOCAL, "wind": (2, 0, 0, 9), "speed": 2}),
    "scaled": (SWINGING, {"flags": SHOWN | fx.SCALED}),
    "inherited velocity": (SWINGING, {"flags": SHOWN | fx.INHERITS, "inheritance": 10}),
    "follow": (SWINGING, {"flags": SHOWN | fx.FOLLOWS, "follow": (2, 0.2, 6, 0.9)}),
    "spin": (TILTED, {"angle": (0.5, 0), "spin": (3, 0)}),
    "an angle without spin": (TILTED, {"angle": (0.8, 0)}),
    "spin about the edge": (TILTED, {"flags": SHOWN | fx.ABOUT_EDGE, "spin": (3, 0)}),
    "flat": (TILTED, {"flags": SHOWN | fx.FLAT, "spin": (2, 0)}),
    "flat and local": (SWINGING, {"flags": SHOWN | fx.FLAT | fx.LOCAL, "spin": (2, 0)}),
    "along the velocity": (TILTED, {"flags": SHOWN | fx.ALONG_VELOCITY}),
    "tail": (TILTED, {"flags": fx.UNLIT | fx.TAIL}),
    "short tail": (TILTED, {"flags": fx.UNLIT | fx.TAIL, "tail_length": 0.001}),
    "growing tail and head": (TILTED, {"flags": SHOWN | fx.TAIL | fx.GROWING_TAIL, "tail_length": 0.4}),
    "twinkle's scale": (TILTED, {"twinkle": (0, 1, 1.5, 1.5)}),
    "switched": (TILTED, {"enabled": SWITCHED}),
    "changing rate": (TILTED, {"rate": Track([(0, 30), (100, 0), (400, 10)], smooth=False)}),
    "changing speed": (TILTED, {"speed": Track([(0, 1), (500, 4), (1000, 1)])}),
    "bursts": (TILTED, {"flags": SHOWN | fx.BURSTS, "enabled": SWITCHED, "rate": 2.9, "alpha": [(0, 0.3)]}),
    "on a billboard": (replace(TILTED, flags=0x208, pivot=(0, 0, 0.5)), {"flags": SHOWN | fx.LOCAL}),
    "on an upright billboard": (replace(SWINGING, flags=0x240), {"flags": SHOWN | fx.LOCAL}),
}


def drawn(shoot, quads):
    """The quads, through the fixed-function stages."""
    positions, colors, points = (np.array([corner[n] for quad in quads for corner in quad]) for n in range(3))
    indices = (4 * np.arange(len(quads))[:, None] + (0, 1, 2, 3, 2, 1)).ravel()
    mesh = gx.Mesh.from_arrays(positions, color=colors, tc=points, indices=indices)
    stage = gx.Stage(gx.Texture.from_array(atlas()), filter="LinearMipLinear")
    material = gx.Material("Add", [stage], cull=False, depth_write=False)
    return shoot(gx.Scene(gx.DrawList([(mesh, material, np.linalg.inv(CAMERA.view))]), CAMERA))


def assert_alike(picture, expected):
    """An edge can fall on the other side of a pixel's centre, and each byte of a vertex colour is rounded."""
    lit = (expected.max(axis=2) > 8).sum()
    assert lit > 30
    wrong = (np.abs(picture - expected).max(axis=2) > 8).sum()
    assert wrong <= 0.03 * lit


def bone_of(model, place=lambda time: PLACED):
    def bone(time):
        # A billboard faces the camera as the model sees it.
        eye, target, up = (
            np.array([[*CAMERA.eye, 1], [*CAMERA.target, 1], [0, 0, 1, 0]]) @ np.linalg.inv(place(time)).T
        )
        return place(time) @ model.pose(time=time, camera=gx.Camera(eye[:3], target[:3], up=up[:3]))[0]

    return cache(bone)


def expected(shoot, emitter, bone, time, old=False, **options):
    alive = stepping.particles(emitter, bone, time, start=-2, **options)
    look = options.get("child", emitter)
    return drawn(
        shoot, stepping.particle_quads(look, alive, stepping.frame_of(emitter, bone, time), CAMERA.view, old)
    )


@pytest.mark.parametrize("case", CASES)
def test_particles(case, effect, shoot):
    emitter = replace(FOUNTAIN, **CASES[case][1])
    model = effect(emitter, bones=[CASES[case][0]], version=272)
    # How fast a bone is followed is measured in the model, so that case is placed without scaling.
    placed = PLACED @ np.diag([1 / 1.2] * 3 + [1]) if case == "follow" else PLACED
    bone = bone_of(model, lambda time: placed)
    for time in TIMES:
        assert_alike(shoot(model, time, transform=placed), expected(shoot, emitter, bone, time))


@pytest.mark.parametrize("case", CASES)
def test_the_bounds_that_a_world_culls_by_hold_them(case, effect):
    emitter = replace(FOUNTAIN, **CASES[case][1])
    model = effect(emitter, bones=[CASES[case][0]], version=272)
    bone, ((low, high), radius) = bone_of(model), model._effects(0).parts[0].bounds
    alive, frame = stepping.particles(emitter, bone, 0.3, start=-1), stepping.frame_of(emitter, bone, 0.3)
    quads = stepping.particle_quads(emitter, alive, frame, CAMERA.view)
    corners = np.array([[*corner[0], 1] for quad in quads for corner in quad])
    in_model = (corners @ np.linalg.inv(CAMERA.view @ PLACED).T)[:, :3]
    assert ((low <= in_model) & (in_model <= high)).all()
    assert np.linalg.norm(in_model - (low + high) / 2, axis=1).max() <= radius


@pytest.mark.parametrize("version", VERSIONS)
def test_every_version(version, effect, shoot):
    emitter = replace(FOUNTAIN, flags=SHOWN | fx.TAIL, size=[(at, (x, x)) for at, (x, _) in FOUNTAIN.size])
    model = effect(emitter, bones=[TILTED], version=version)
    wanted = expected(shoot, emitter, bone_of(model), 0.3, old=version < 264)
    assert_alike(shoot(model, 0.3, transform=PLACED), wanted)


@pytest.mark.parametrize("flags", [0, fx.INHERITS])
def test_child_emitters(flags, effect, shoot):
    child = replace(FOUNTAIN, flags=SHOWN | flags, shape=fx.SPHERE, speed=1.5, gravity=0, life=0.42, rate=6)
    effect(child, stem="spark")
    parent = replace(FOUNTAIN, flags=0, rate=2, child_model="Spark.mdx")
    model = effect(parent, bones=[SWINGING])
    upright = stepping.translation((0, 0.2, 0))
    wanted = expected(shoot, parent, bone_of(model, lambda time: upright), 0.8, child=child)
    assert_alike(shoot(model, 0.8, transform=upright), wanted)


RIBBON = fx.Ribbon(
    position=(0, 0, 0.8),
    color=Track([(0, (1, 0.3, 0.3)), (500, (0.3, 1, 1)), (1000, (1, 0.3, 0.3))]),
    alpha=constant(0.8),
    above=Track([(0, 0.1), (500, 0.4), (1000, 0.1)]),
    rate=29.2,
    life=0.7,
    rows=4,
    columns=4,
    cell=Track([(0, 2), (500, 9)], smooth=False),
)
# A ribbon's material is one of the model's, which only a batch can bring. This batch is too small to see.
RIBBON_MATERIAL = [Quad([Layer(blend=4, flags=0x15)], half=0)]


@pytest.mark.parametrize("version", [256, 264])
@pytest.mark.parametrize("changes", [{}, {"gravity": 2}, {"life": 0.1}, {"enabled": SWITCHED}], ids=str)
def test_ribbons(version, changes, effect, shoot):
    ribbon = replace(RIBBON, **changes)
    model = effect(ribbons=[ribbon], bones=[SWINGING], quads=RIBBON_MATERIAL, version=version)
    for time in (0.29, 1.81):
        wanted = drawn(shoot, stepping.ribbon_quads(ribbon, bone_of(model), time, CAMERA.view))
        assert_alike(shoot(model, time, transform=PLACED), wanted)
