"""Layers, fields that vary, effects, and the lists that are made from other lists."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from tests.support.drawing import assert_close, place, quad

ABOVE = gx.Camera((0, 0, 1), up=(0, 1, 0))
MESHES, MATERIALS = [quad(), quad()], [gx.Material(blend) for blend in range(3)]


def white():
    return gx.DrawList([(quad(),)])


def sun(*color):
    return [gx.Light(direction=(0, 0, -1), diffuse=color)]


def test_each_layer_has_its_own_light_fog_scissor_and_constants(device):
    shader = gx.Shader("Shaded shade() { return Shaded(vec3(0), glow, 1.0); }", constants={"glow": (0, 0, 0)})
    layers = [
        gx.Layer(white()),
        gx.Layer(white(), lights=sun(0, 1, 0), scissor=(0.25, 0, 0.25, 0.5)),
        gx.Layer(white(), lights=None, fog=gx.Fog(0, 2, (0, 0, 1)), scissor=(0.5, -3, 0.25, 3.5)),
        gx.Layer(
            gx.DrawList([(quad(), gx.Material(shader=shader))]),
            scissor=(0.75, 0, 9, 0.5),
            constants={"glow": (1, 1, 0)},
        ),
    ]
    picture = gx.photograph(device, gx.Scene(layers, ABOVE, lights=sun(1, 0, 0)))[..., :3]
    top = np.repeat([(255, 0, 0), (0, 255, 0), (127.5, 127.5, 255), (255, 255, 0)], 16, axis=0)
    assert_close(picture[:32], np.broadcast_to(top, (32, 64, 3)), 1)
    assert (picture[32:] == (255, 0, 0)).all()
    assert (device.lights, device.scissor, dict(device.constants)) == (None, None, {})


def test_fields_vary_with_time_and_camera_and_effects_come_before_labels(device):
    seen = []

    def halve(device, time, camera):
        seen.append((time, camera.picture))
        device.view = device.projection = np.eye(4)
        device.draw(quad(), gx.Material("Mod", color=(0.5, 0.5, 0.5), depth_test=False, lit=False))

    scene = gx.Scene(
        gx.DrawList([(quad(), gx.Material(), place(-1))]),
        ABOVE,
        background=lambda time, camera: (0, 0, time),
        lights=lambda time, camera: sun(time * camera.distance, 0, 0),
        effects=[halve],
        labels=gx.DrawList([(quad(), gx.Material(lit=False), place(y=1.2))]),
    )
    picture = gx.photograph(device, scene, 0.8)[..., :3]
    assert_close(picture[[40, 40, 2], [10, 50, 32]], [(102, 0, 0), (0, 0, 102), (255, 255, 255)], 1)
    assert seen == [(0.8, (64, 64))]


@pytest.mark.parametrize("orthographic", [False, True])
def test_the_frustum_holds_what_the_projection_keeps(orthographic):
    camera = gx.Camera((3, 1, 2), (0, 1, 0), orthographic=orthographic, near=2, far=5, aspect=2)
    points = np.pad(np.random.default_rng(1).uniform(-4, 4, (2000, 3)), ((0, 0), (0, 1)), constant_values=1)
    clip = points @ (camera.projection(1.5) @ camera.view).T
    kept = (abs(clip[:, :3]) <= clip[:, 3:]).all(axis=1)
    assert 20 < kept.sum() < 1000
    assert np.array_equal((points @ camera.for_picture(30, 20).frustum().T >= 0).all(axis=1), kept)


def plain(draws):
    return [
        (d.mesh, d.material, d.transform[0, 3], d.length, 0 if d.data is None else d.data.sum())
        for d in draws
    ]


lists = st.lists(
    st.tuples(st.integers(0, 1), st.integers(0, 2), st.sampled_from([None, 3]), st.integers(0, 2))
).map(
    lambda rows: gx.DrawList(
        (MESHES[mesh], MATERIALS[material], place(n), 0, length, None, np.ones((data, 4)) if data else None)
        for n, (mesh, material, length, data) in enumerate(rows)
    )
)


@given(lists, lists, st.data())
def test_lists_made_from_lists(one, two, data):
    both, before = gx.DrawList.joined([one, two]), plain(one) + plain(two)
    assert plain(both) == before
    picks = data.draw(st.lists(st.integers(0, len(both) - 1))) if both else []
    taken = both.take(picks)
    assert plain(taken) == [before[n] for n in picks]
    assert set(taken.materials) == {before[n][1] for n in picks}
    alpha = [n for n, draw in enumerate(before) if draw[1] is MATERIALS[2]]
    assert both.numbers_where(lambda material: material.blend == 2).tolist() == alpha
    assert {draw.material for draw in both.with_materials(lambda _: MATERIALS[0])} <= {MATERIALS[0]}
    taken.add(MESHES[0], gx.Material("Add"))
    taken.transforms[:] = 0
    assert plain(both) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1],), "whole numbers below 1"),
        (([0.0],), "whole numbers"),
        (([0], np.eye(4)), r"shape \(1, 4, 4\)"),
    ],
)
def test_take_refuses(arguments, message):
    with pytest.raises(gx.GxError, match=message):
        white().take(*arguments)


@pytest.mark.parametrize("effects", [print, ["glow"]])
def test_effects_must_be_a_list_of_functions(device, effects):
    with pytest.raises(gx.GxError, match="a list of functions"):
        gx.draw_scene(device, gx.Scene(effects=effects))
