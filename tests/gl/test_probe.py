"""A probe's values, against arithmetic and against the rendered picture."""

import json
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.cli.main import main
from renderer.samples import sample
from tests.support import random_frames
from tests.support.drawing import CORNERS, assert_close, assert_probes_match, nearest, place, quad, solid
from tests.support.m2_files import write_example

pytestmark = pytest.mark.usefixtures("shared_device")
ABOVE = gx.Camera(
    (0, 0, 2), up=(0, 1, 0), orthographic=True, fov=2 * np.degrees(np.arctan(0.5)), near=1, far=3
)


def scene_of(*draws, **fields):
    return gx.Scene(gx.DrawList(draws), ABOVE, **{"size": (16, 16), "background": (0, 0, 1, 1), **fields})


def test_every_value_on_a_fragments_way():
    first, second = solid(255, 102, 51, 255), solid(0, 51, 0, 0)
    first.name = "first.blp"
    material = gx.Material("Alpha", [nearest(first), nearest(second, "AddNA")], (1, 1, 1, 0.6), name="wall")
    sun = gx.Light(direction=(0, 0, -1), diffuse=(0.5, 0.5, 0.25), ambient=(0, 0, 0.25))
    (hit,) = gx.probe(scene_of((quad(), material), lights=[sun], fog=gx.Fog(0, 8, (1, 1, 1))), 3, 7)
    close = lambda *values: pytest.approx(values, abs=2e-3)  # noqa: E731
    assert (hit.material.name, hit.number, hit.primitive, hit.passed, hit.shaded) == (
        "wall",
        0,
        0,
        True,
        None,
    )
    assert (hit.light, hit.color) == (close(0.5, 0.5, 0.5), close(0.5, 0.5, 0.5, 0.6))
    one, two = hit.stages
    assert (one.texture, one.coord[:2], one.texel) == (
        "first.blp",
        close(3.5 / 16, 7.5 / 16),
        close(1, 0.4, 0.2, 1),
    )
    assert (one.result, two.result) == (close(0.5, 0.2, 0.1, 0.6), close(0.5, 0.4, 0.1, 0.6))
    assert (hit.fog_visibility, *hit.fog_color, hit.depth, hit.stored_depth) == close(0.75, 1, 1, 1, 0.5, 1)
    assert hit.source == close(0.625, 0.55, 0.325, 0.6)
    assert hit.blend_factors[:2] == ("SRC_ALPHA", "ONE_MINUS_SRC_ALPHA")
    assert hit.before == (0, 0, 255, 255)
    assert_close(hit.after, np.multiply((0.375, 0.33, 0.595, 1), 255), 1)


def test_each_failure_is_named_and_each_triangle_is_its_own_fragment():
    shader = "Shaded shade() { if (position.z > 0.25) discard; return Shaded(vec3(0.5), vec3(0.1), 1.0); }"
    shaded = gx.Material(shader=gx.Shader(shader))
    thrice = gx.Mesh.from_arrays(CORNERS, indices=[0, 1, 2, 2, 1, 3] * 3)
    hits = gx.probe(
        scene_of(
            (quad(), shaded),
            (quad(), gx.Material(), place(5)),
            (quad(), gx.Material(cull="Clockwise")),
            (quad(), shaded, place(z=0.5)),
            (quad(), gx.Material("AlphaKey", color=(1, 1, 1, 0.3))),
            (quad(), gx.Material(), place(z=-0.5)),
            (thrice, gx.Material("Add", color=(0.2, 0, 0))),
        ),
        2,
        13,
    )
    outcomes = [(0, None), (2, "cull"), (3, "discard"), (4, "alpha"), (5, "depth"), *[(6, None)] * 3]
    assert [(hit.number, hit.failed) for hit in hits] == outcomes
    assert hits[0].shaded.diffuse == (0.5, 0.5, 0.5) and hits[2].source is None
    assert [(hit.primitive, hit.after[0]) for hit in hits[-3:]] == [(0, 204), (2, 255), (4, 255)]
    assert all(hit.before == hit.after for hit in hits if not hit.passed)


def test_a_layer_is_probed_only_inside_its_scissor():
    scene = replace(scene_of(), draws=[gx.Layer(gx.DrawList([(quad(),)]), scissor=(0, 0, 0.5, 1))])
    assert [len(gx.probe(scene, x, 3)) for x in (7, 8)] == [1, 0]
    with pytest.raises(gx.GxError, match="x must be a whole number from 0 to 15"):
        gx.probe(scene, 16, 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_last_colour_is_the_pixel_of_a_random_frame(seed):
    assert_probes_match(scene_of(*random_frames.frame(seed, 200, materials=5), size=(32, 32)), seed)


@pytest.mark.parametrize("name", ["blends", "formats", "lake"])
def test_the_last_colour_is_the_pixel_of_each_sample(name):
    assert_probes_match(replace(sample(name), size=(48, 32)))


def test_the_command(tmp_path, capsys):
    write_example(tmp_path)
    words = ["probe", str(next(tmp_path.glob("*.m2"))), "16,16", "--size", "32"]
    assert main([*words, "--json"]) == 0
    last = [each for each in json.loads(capsys.readouterr().out)["fragments"] if each["passed"]][-1]
    assert (
        last["after"][:3] == gx.render(gx.load(words[1]).scene(size=(32, 32)), samples=0)[16, 16, :3].tolist()
    )
    assert main(words) == 0
    text = capsys.readouterr().out
    assert all(part in text for part in (last["name"], last["shader"], ".blp at", str(tuple(last["after"]))))


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_cameras_ray_and_projection_agree_with_the_picture(device, orthographic):
    camera = gx.Camera((3, -4, 2), (0, 0, 0.5), orthographic=orthographic, aspect=1.5)
    point = gx.Mesh.from_arrays([(0.7, 0.4, 0.1)], primitive="Points")
    gx.draw_scene(device, gx.Scene(gx.DrawList([(point,)]), camera, background=(0, 0, 0)))
    ((y, x),) = np.argwhere(device.read()[..., 0])
    assert camera.project((0.7, 0.4, 0.1), (64, 64))[:2].astype(int).tolist() == [x, y]
    start, direction = camera.ray(x, y, (64, 64))
    assert camera.project(start + 3 * direction, (64, 64))[:2] == pytest.approx((x + 0.5, y + 0.5))
    assert device.read((x - 1, y, 3, 2))[..., 0].tolist() == [[0, 255, 0], [0, 0, 0]]
    assert device.read_depth((x, y, 1, 1)) == device.read_depth()[y, x] < 1
    with pytest.raises(gx.GxError, match="not inside the framebuffer, which is 64x64"):
        device.read((60, 0, 5, 1))


def test_equal_materials_keep_their_own_names_and_unread_texels_are_not_reported():
    shader = gx.Shader("Shaded shade() { return Shaded(texel1.rgb, vec3(0.0), 1.0); }")
    stages = [gx.Stage(solid(9, 9, 9, 255)), gx.Stage(solid(255, 0, 0, 255))]
    draws = gx.DrawList([(quad(), gx.Material(stages=stages, shader=shader, name=name)) for name in "ab"])
    hits = gx.probe(gx.Scene(draws, gx.Camera((0, 0, 2), up=(0, 1, 0)), size=(8, 8)), 2, 3)
    assert [hit.material.name for hit in hits] == ["a", "b"]
    assert [stage.texel for stage in hits[0].stages] == [None, (1, 0, 0, 1)]


def test_a_device_probes_the_framebuffer_that_it_is_drawing_into(device):
    red, canvas = gx.Material(color=(1, 0, 0)), gx.Texture("Abgr8888", (8, 8))
    with device.render_to(canvas):
        with device.probing(2, 3) as hits:
            device.draw(quad(), red)
            with device.render_to(gx.Texture("Abgr8888", (8, 8))):
                device.draw(quad())
        device.draw(quad())
    assert [hit.after for hit in hits] == [(255, 0, 0, 255)]
    with device.render_to(canvas, samples=4), pytest.raises(gx.GxError, match="no multisampling"):
        device.probing(2, 3).__enter__()
