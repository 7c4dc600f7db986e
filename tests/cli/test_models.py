import json
import re

import numpy as np
import pytest
from PIL import Image, ImageSequence

import renderer as gx
from renderer.cli.main import main
from tests.support.creature_files import display, write_wolf
from tests.support.environment import python
from tests.support.m2_effects import Emitter, Ribbon
from tests.support.m2_files import Layer, M2File, Point, Quad, Track, write_example, write_texture

pytestmark = pytest.mark.filterwarnings("default::renderer.errors.GxWarning")


@pytest.fixture
def gxr(tmp_path, monkeypatch, capsys):
    """Runs in the test's folder, and gives the status, the output and the lines of standard error."""
    monkeypatch.chdir(tmp_path)

    def gxr(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        return status, out, [line.replace("in\\", "in/") for line in err.splitlines() if line]

    return gxr


def pixels(name):
    with Image.open(name) as image:
        return np.asarray(image).astype(int)


def test_the_command_and_a_folder_draw_what_the_library_does(gxr, tmp_path):
    path = write_example(tmp_path / "in" / "deep")
    skin = write_texture(tmp_path / "skin.blp", (0, 255, 0, 255))
    options = (
        "--size 40x30 --animation run --time 0.2 --angle=-20,30 --background navy --texture skin1=skin.blp"
    )
    assert gxr(f"render in/deep/model.m2 -o one.png {options}") == (0, "", [])
    assert gxr(f"render in -o out {options}") == (0, "", [])
    scene = gx.Model.open(path, textures={11: skin}).scene("Run", size=(40, 30), angle=(-20, 30), time=0.2)
    scene.background = (0, 0, 128 / 255)
    expected = gx.render(scene, time=0.2)[..., :3]
    assert (expected[..., 1] > 100).any()
    assert np.array_equal(pixels("one.png"), expected)
    assert np.array_equal(pixels("out/deep/model.png"), expected)


def test_a_folder_goes_on_past_failures_and_lists_them_last(gxr, tmp_path):
    moved = write_example(tmp_path / "in").rename(tmp_path / "moved")  # Wine ignores a change of case alone
    moved.rename(tmp_path / "in" / "MODEL.M2")
    (tmp_path / "in" / "bad.m2").write_bytes(b"MD20")
    M2File(emitters=[Emitter()], quads=[Quad([Layer([])])]).write(tmp_path / "in", "fire")
    status, _, err = gxr("render in -o out")
    assert status == 1
    assert [line.split(": ")[1:3] for line in err] == [
        ["warning", "in/fire.m2"],
        ["error", "in/bad.m2"],
        ["error", "1 of 3 files failed"],
    ]
    assert {path.name: pixels(path).shape for path in (tmp_path / "out").glob("*.png")} == dict.fromkeys(
        ["MODEL.png", "fire.png"], (256, 256, 3)
    )


@pytest.mark.parametrize("source", ["model.m2 -o out.png", ". -o out"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--texture skin.blp", "TYPE=FILE"),
        ("--texture cloak=skin.blp", "no texture type"),
        ("--texture 11=absent.blp", "absent.blp"),
        ("--data absent", "absent: no such folder"),
        ("--client classic", "no Client"),
        ("--size 99999", "size"),
        ("--blend Add", "--blend"),
        ("--transparent --background red", "--background"),
    ],
)
def test_a_wrong_option_is_one_error_and_no_file(gxr, tmp_path, source, options, message):
    write_example(tmp_path)
    write_example(tmp_path / "more")
    status, _, err = gxr(f"render {source} {options}")
    assert (status, len(err)) == (1, 1)
    assert message in err[0]
    assert not list(tmp_path.glob("out*"))


def test_a_thumbnail_never_replaces_the_models_own_texture(gxr, tmp_path):
    M2File(textures=[(0, 0, "model.png")]).write(tmp_path)
    Image.new("RGB", (2, 2)).save("model.png")
    status, _, [error] = gxr("render . -o . --overwrite")
    assert (status, pixels("model.png").shape) == (1, (2, 2, 3))
    assert "model.png: this is an input" in error


def test_a_texture_that_nothing_uses_is_a_warning(gxr, tmp_path):
    write_example(tmp_path)
    _, _, err = gxr("render model.m2 -o out.png --size 8 --texture 12=modelSkin.blp")
    assert err == ["gxr: warning: model.m2: it has no texture of type 12 for --texture"]


def test_only_an_unsaid_time_skips_ahead(gxr, tmp_path):
    M2File(quads=[Quad([Layer([], color=0)])], colors=[(None, Track([(0, 0), (500, 1)]))]).write(tmp_path)
    for options, level in [("", 255), ("--time 0", 0), ("--time 0.1", 51)]:
        gxr(f"render model.m2 -o out.png --size 8 --background black {options}")
        gxr(f"render . -o out --size 8 --background black {options}")
        assert [pixels(name)[4, 4, 0] for name in ("out.png", "out/model.png")] == pytest.approx(
            [level] * 2, abs=1
        )


def test_a_transparent_picture_keeps_glows_and_has_no_holes_or_fringes(gxr, tmp_path):
    write_texture(tmp_path / "stone.blp", (200, 220, 240, 0))
    write_texture(tmp_path / "glow.blp", (128, 64, 0, 255))
    quads = [Quad(centre=(0, -1.5, 0)), Quad([Layer([1], blend=4)], centre=(0, 1.5, 0))]
    M2File(quads=quads, textures=[(0, 0, "stone.blp"), (0, 0, "glow.blp")]).write(tmp_path)
    assert gxr("render model.m2 -o out.png --size 64 --angle 5,20 --transparent")[0] == 0
    picture = pixels("out.png")
    assert picture[32, 14].tolist() == [200, 220, 240, 255]
    assert picture[32, 50] == pytest.approx([255, 128, 0, 128], abs=1)
    assert picture[0, 0, 3] == 0
    left = picture[:, :32]
    edge = left[(left[..., 3] > 0) & (left[..., 3] < 255)]
    assert len(edge)
    assert abs(edge[:, :3] - (200, 220, 240)).max() < 8


def test_frames_cover_one_loop(gxr, tmp_path):
    write_example(tmp_path)
    assert gxr("render model.m2 -o out.png --size 32 --animation Run --frames 5")[0] == 0
    with Image.open("out.png") as image:
        frames = [(frame.tobytes(), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]
    assert len(set(frames)) == 5
    assert sum(duration for _, duration in frames) == 500


@pytest.mark.parametrize("name", ["out.gif", "out.png", "out.webp"])
def test_more_frames_than_can_be_played_do_not_slow_the_loop(gxr, tmp_path, name):
    write_example(tmp_path)
    status, _, told = gxr(f"render model.m2 -o {name} --size 16 --animation Run --frames 60")
    with Image.open(name) as image:
        delays = [frame.load() and frame.info["duration"] for frame in ImageSequence.Iterator(image)]
    assert (status, sum(delays), min(delays)) == (0, 500, 20)
    assert "25 frames, not 60" in told[0]


def test_info_describes_a_model_even_without_its_skin(gxr, tmp_path):
    write_example(tmp_path).rename("model.bin")
    (tmp_path / "model0067-00.anim").unlink()
    facts = json.loads(gxr("info model.bin --json")[1])
    assert [facts[key] for key in ("version", "client", "vertices", "triangles", "bones")] == [
        264,
        "wrath",
        12,
        6,
        3,
    ]
    glow, wave, batch = facts["textures"][1], facts["animations"][2], facts["batches"][2]
    assert (glow["name"], glow["file"], glow["flags"]) == (
        "Spells\\Glow.blp",
        str(tmp_path / "Spells/Glow.blp"),
        3,
    )
    assert (wave["name"], wave["seconds"], wave["missing_file"]) == ("EmoteWave", 1, "model0067-00.anim")
    assert (batch["pixel_shader"], batch["vertex_shader"]) == ("Combiners_Opaque", "Diffuse_T1")
    assert (batch["blend"], batch["flags"]) == ("Add", ["Unlit", "TwoSided", "NoDepthWrite"])
    assert (batch["geoset"], batch["textures"]) == (0, [1])
    assert facts["attachments"] == [{"id": 1, "name": "HandRight", "bone": 0, "position": [0, -1, 0]}]
    assert re.search(r"\n  2 +EmoteWave +67 +0 +1.0 +yes +model0067-00.anim\n", gxr("info model.bin")[1])
    (tmp_path / "model00.skin").unlink()
    assert re.search("missing skin: +model00.skin", gxr("info model.bin")[1])


def test_info_lists_displays_and_emitters(gxr, tmp_path):
    path = write_wolf(tmp_path, [display(4, 1, ["Gone"]), display(9, 1, ["WolfRed"], scale=0.5)])
    facts = json.loads(gxr(f"info {path} --json")[1])
    assert (facts["display"], facts["displays"], facts["scale"]) == (9, [4, 9], 0.5)
    assert facts["textures"][0]["file"].endswith("WolfRed.blp")
    M2File(emitters=[Emitter()], ribbons=[Ribbon()]).write(tmp_path)
    facts = json.loads(gxr("info model.m2 --json")[1])
    assert (facts["emitters"][0]["textures"], facts["ribbon_emitters"][0]["textures"]) == ([0], [0])


def test_a_models_text_stays_text(gxr, tmp_path):
    M2File(textures=[(0, 0, "\x1b[2Jx.blp")]).write(tmp_path)
    for text in (gxr("info model.m2")[1], gxr("render model.m2 -o out.png --size 8")[2][0]):
        assert "\\x1b[2Jx.blp" in text


@pytest.mark.parametrize("command", ["info {}", "convert {} -o out/"])
@pytest.mark.parametrize(("name", "message"), [("junk.M2", "not an M2 model"), ("junk.wdb", "WDB")])
def test_a_file_of_no_known_kind_gets_the_error_that_its_name_suggests(gxr, tmp_path, command, name, message):
    (tmp_path / name).write_bytes(b"junk" * 20)
    status, _, [error] = gxr(command.format(name))
    assert status == 1
    assert message in error


def test_convert_sends_a_model_to_render(gxr, tmp_path):
    write_example(tmp_path)
    assert "gxr render" in gxr("convert model.m2 -o out.png")[2][0]


def test_the_options_load_no_model_code():
    script = "import argparse, sys, renderer.cli.render as r; r.add_arguments(argparse.ArgumentParser())"
    result = python("-c", f"{script}; print(*sys.modules)")
    assert "renderer.cli.models" in result.stdout
    assert "renderer.game.model" not in result.stdout
    assert "renderer.formats.m2" not in result.stdout


def test_texture_dresses_every_attached_model_or_the_one_on_a_point(gxr, tmp_path):
    hands = [Point(1, position=(0, -2, 0)), Point(2, position=(0, 2, 0))]
    M2File(quads=[Quad([Layer([])], half=0.1)], textures=[], attachments=hands).write(tmp_path, "body")
    M2File(textures=[(2, 0, "")]).write(tmp_path, "sword")
    for name, color in (("green", (0, 255, 0)), ("red", (255, 0, 0))):
        Image.new("RGB", (2, 2), color).save(tmp_path / f"{name}.png")
    line = (
        "render body.m2 --attach HandRight=sword.m2 --attach HandLeft=sword.m2 --angle 0,0 --size 64 -o o.png"
    )

    def swords(options):
        assert gxr(f"{line} {options}") == (0, "", [])
        with Image.open("o.png") as picture:
            return [picture.getpixel((x, 32))[:3] for x in (12, 52)]

    assert swords("--texture item=green.png") == [(0, 255, 0)] * 2
    assert swords("--texture handleft:item=red.png --texture 2=green.png") == [(0, 255, 0), (255, 0, 0)]
    status, _, errors = gxr(f"{line} --texture Helm:item=red.png")
    assert status == 1 and "no --attach names that point" in errors[-1]
