"""A texture, a model, a building and terrain all answer to the same calls."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer.cli.main import main
from tests.support.environment import python


def test_scene_takes_the_same_keywords(path):
    thing = gx.load(path)
    scene = thing.scene(
        size=(48, 32),
        angle=(40, 30),
        turntable=False,
        hour=18,
        client="wrath",
        background=(0, 1, 0),
        title="A",
    )
    assert (scene.size, scene.sky.hour, scene.client, scene.title) == ((48, 32), 18, gx.Client.WRATH, "A")
    assert scene.camera.angles == pytest.approx((40, 30))
    assert (scene.background, scene.backdrop) == ((0, 1, 0), None)
    assert thing.scene(camera=scene.camera).camera is scene.camera
    with pytest.raises(gx.GxError, match="did you mean background"):
        thing.scene(backgrund=(0, 0, 0))


def test_a_thumbnail_is_the_picture_that_the_command_makes(path, tmp_path):
    gx.thumbnail(path, tmp_path / "ours.png", size=(40, 24), angle=(-60, 30), client="wrath")
    options = ["--size", "40x24", "--angle=-60,30", "--client", "wrath"]
    assert main(["render", str(path), "-o", f"{tmp_path}/out/", *options]) == 0
    ours = np.array(Image.open(tmp_path / "ours.png"))
    assert ours.shape == (24, 40, 3)
    assert ours.std() > 5
    assert np.array_equal(ours, Image.open(next((tmp_path / "out").glob("*.png"))))


def test_a_thumbnail_hands_each_keyword_to_open_or_to_scene(paths, shared_device, tmp_path):
    green = gx.Texture.from_array([[(0, 255, 0)]])
    gx.thumbnail(paths["Model"], tmp_path / "a.png", textures={11: green}, background=(1, 0, 0))
    pixels = np.array(Image.open(tmp_path / "a.png"))
    assert (pixels.shape, pixels[0, 0].tolist()) == ((256, 256, 3), [255, 0, 0])
    assert ((pixels[..., 0] == 0) & (pixels[..., 1] > 50)).any()
    with pytest.raises(gx.GxError, match="no keyword 'animation'"):
        gx.thumbnail(paths["Building"], tmp_path / "b.png", animation="Run")


def test_a_thumbnail_never_replaces_its_source(shared_device, tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "a.png")
    with pytest.raises(gx.GxError, match="this is an input"):
        gx.thumbnail(tmp_path / "a.png", tmp_path / "a.png")


def test_a_textures_scene_blends_it_over_a_picture(shared_device):
    red, blue = (gx.Texture.from_array([[color] * 4] * 4) for color in ((100, 0, 0), (0, 0, 70)))
    scene = red.scene(blend="Add", over=blue, stages=[gx.Stage(red, "Add")], background=(1, 1, 1))
    assert gx.render(scene)[2, 2].tolist() == [200, 0, 70, 255]


def test_a_textures_thumbnail_loads_none_of_the_game(paths, shared_device, tmp_path):
    code = "import sys, renderer as gx; gx.thumbnail(*sys.argv[1:]); print(*sys.modules)"
    loaded = python("-c", code, str(paths["Texture"]), str(tmp_path / "a.png")).stdout.split()
    assert "renderer.sheets.preview" in loaded
    assert "renderer.game" not in loaded


def test_a_scenes_fields_can_be_wrapped_in_a_users_functions(path):
    scene = gx.load(path).scene(size=(48, 48), hour=9, effect="none")
    fields = {name: getattr(scene, name) for name in ("draws", "lights", "fog", "background", "backdrop")}
    wrapped = {name: partial(value) for name, value in fields.items() if callable(value)}
    assert len(wrapped) >= 4
    own = gx.render(replace(scene, **wrapped), time=0.3)
    assert abs(own.astype(int) - gx.render(scene, time=0.3)).max() <= 1
