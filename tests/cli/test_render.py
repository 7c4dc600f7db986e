import numpy as np
import pytest
from PIL import Image, ImageSequence

import renderer as gx
from renderer import samples
from renderer.cli.main import main
from tests.support import specification as spec
from tests.support.drawing import assert_close, noise, place, quad
from tests.support.environment import WINDOWS, gxr, real_files

TEXEL, BEHIND = np.array((200, 100, 40, 128)), np.array((40, 80, 160))

TOO_LONG = "" if WINDOWS else "File name too long"  # Windows and Wine each word the cause in their own way


@pytest.fixture
def render(shared_device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGBA", (8, 4), tuple(TEXEL)).save("glow.png")
    Image.new("RGB", (16, 12), tuple(BEHIND)).save("wall.png")

    def run(*words, out="out.png"):
        assert main(["render", *map(str, words), "-o", out]) == 0
        return Image.open(out)

    return run


@pytest.mark.parametrize("name", samples.NAMES)
@pytest.mark.parametrize("client", ["legion", "Wrath"])
def test_sample(render, name, client):
    picture = render(name, "--size", "300x200", "--client", client)
    assert (picture.size, picture.mode) == ((300, 200), "RGB")
    assert len(picture.getcolors(300 * 200)) > 1000


def test_the_dxt1_cell_has_the_outline_of_the_other_one_bit_alpha():
    textures = [draw.material.stages[0].texture for draw in samples.sample("textures").draws]
    pixels = {texture.format.name: texture.to_array() for texture in textures}
    solid = pixels["Dxt1"][..., 3] > 0
    assert np.array_equal(solid, pixels["Argb1555"][..., 3] > 0)
    assert pixels["Dxt1"][solid, :3].max(axis=1).min() > 100


def test_the_command_needs_no_display(shared_device, tmp_path):
    result = gxr("render", "BLENDS", "-o", "new/out.png", cwd=tmp_path, DISPLAY=None, WAYLAND_DISPLAY=None)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert Image.open(tmp_path / "new/out.png").size == samples.sample("blends").size


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], (TEXEL[:3] + BEHIND) / 2),
        (["--blend", "opaque"], TEXEL[:3]),
        (["--blend", "GxBlend_Add"], TEXEL[:3] / 2 + BEHIND),
        (["--blend", "1"], TEXEL[:3]),
        (["--blend", "1", "--client", "wrath"], BEHIND),
        (["--blend", "opaque", "--stage", "add:wall.png"], TEXEL[:3] + BEHIND),
        (
            ["--blend", "0", "--stage", "add:wall.png", "--stage", "mod:wall.png"],
            (TEXEL[:3] + BEHIND) * BEHIND / 255,
        ),
    ],
)
def test_a_texture_over_a_picture(render, options, expected):
    pixels = np.array(render("glow.png", "--over", "wall.png", *options))
    assert pixels.shape == (12, 16, 3)
    assert_close(pixels[4:8, 4:12], expected, 1)
    assert (pixels[:4] == BEHIND).all()


def test_a_background_takes_the_place_of_the_bands(render):
    assert_close(render("glow.png", "--background", "#2850A0"), (TEXEL[:3] + BEHIND) / 2, 1)


def test_a_texture_is_shown_upright_and_texel_for_pixel(render):
    pixels = noise(np.random.default_rng(1), 300, 513)
    Image.fromarray(pixels).save("noise.png")
    assert_close(render("noise.png", "--blend", "opaque"), pixels[..., :3], 1)


@pytest.mark.parametrize("client", ["LEGION", "WRATH"])
def test_the_sheet_has_every_mode_of_the_client(render, mesa, client):
    sheet = np.array(render("glow.png", "--over", "wall.png", "--blend", "ALL", "--client", client))
    texture, columns = gx.Texture.open("glow.png"), (sheet.shape[1] - 16) // 272
    for number, blend in enumerate(spec.blends_of(client)):
        draw = quad(), gx.Material(blend, [gx.Stage(texture)], constant_alpha=0.5), None
        expected = mesa.frame([draw], (*BEHIND / 255, 1), client=client)[0, 0, :3]
        assert_close(sheet[44 + 311 * (number // columns) + 128, 144 + 272 * (number % columns)], expected)


def test_a_real_texture(render):
    path = next(path for path in real_files(".blp") if path.name == "dxt5.blp")
    mean = np.array(render(path, "--blend", "opaque")).mean(axis=(0, 1))
    assert_close(mean, (48.72, 43.11, 45.90), 0.75)


@pytest.mark.parametrize(
    ("blend", "expected"),
    [("opaque", (200, 100, 40, 255)), ("alpha", TEXEL), ("add", (255, 128, 51, 100))],
)
def test_transparent_is_coverage_and_keeps_a_glow(render, blend, expected):
    pixels = np.array(render("glow.png", "--over", "wall.png", "--blend", blend, "--transparent"))
    assert_close(pixels[4:8, 4:12], np.array(expected))
    assert not pixels[:4].any()


@pytest.mark.parametrize("suffix", ["gif", "WEBP", "png"])
@pytest.mark.parametrize("transparent", [False, True])
def test_a_turntable(render, suffix, transparent):
    options = ["--transparent"] if transparent else ["--background", "black"]
    lopsided = np.full((4, 8, 3), 255, np.uint8)
    lopsided[:, :3, 1] = 0  # or Pillow would join two frames that are alike
    Image.fromarray(lopsided).save("card.png")
    picture = render(
        "card.png", "--blend", "0", "--size", 64, "--turntable", "--frames", 6, *options, out=f"a.{suffix}"
    )
    frames = [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(picture)]
    widths = [np.count_nonzero(frame[32, :, 3 if transparent else 0] > 100) for frame in frames]
    assert widths == pytest.approx([64, 32, 32, 64, 32, 32], abs=1)


def test_frames_follow_time(render):
    frames = [
        np.array(f)
        for f in ImageSequence.Iterator(render("lake", "--size", "64x32", "--frames", 2, out="a.png"))
    ]
    halfway = samples.sample("lake").duration / 2
    assert np.array_equal(frames[1], render("lake", "--size", "64x32", "--time", halfway))
    assert not np.array_equal(*frames)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("blendz -o out.png", "blendz: no such file, and no sample; choose from blends"),
        ("gone.blp -o out.png", "gone.blp: No such file"),
        ("junk.blp -o out.png", "junk.blp: "),
        ("glow.png --over junk.blp -o out.png", "junk.blp: "),
        ("glow.png --blend screeen -o out.png", "choose from Opaque"),
        ("glow.png --blend blendadd --client wrath -o out.png", "WRATH client has no GxBlend_BlendAdd"),
        ("glow.png --stage wall.png -o out.png", "TEXBLEND:FILE"),
        ("glow.png" + " --stage 1:wall.png" * 4 + " -o out.png", "the limit is 4"),
        ("glow.png -o glow.png", "this is an input"),
        ("blends --blend add -o out.png", "for a texture file"),
        ("blends --animation Run -o out.png", "--animation is for a model, and blends is not one"),
        ("glow.png --camera 0 -o out.png", "--camera is for a model"),
        ("glow.png --texture 11=wall.png -o out.png", "--texture is for a model"),
        ("blends --water-detail 1 -o out.png", "no water"),
        ("blends --transparent --background red -o out.png", "--transparent leaves the background out"),
        ("blends --size 0 --frames 2 -o out.gif", "--size: the picture is 0x0"),
        pytest.param("a" * 300 + " -o out.png", f"aaa: {TOO_LONG}", id="long source"),
        pytest.param("blends -o " + "a" * 300 + ".png", f"aaa.png: {TOO_LONG}", id="long output"),
        ("blends --samples 999 -o out.png", "samples"),
        ("blends --size 99999x1 -o out.png", "16384"),
        ("blends -o out.xyz", "must end in"),
        ("blends -o glow.png/out.png", "out.png: " + ("" if WINDOWS else "Not a directory")),
        ("blends --frames 0 -o out.gif", "1 to"),
        ("blends --frames 99999 -o out.gif", "frames, not 99999"),
        ("blends --frames 2 -o out.jpg", ".gif, .webp, .png"),
    ],
)
def test_bad_input_is_one_line_and_no_file(render, tmp_path, capsys, words, message):
    (tmp_path / "junk.blp").write_bytes(b"BLP2 and no more")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["render", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("gxr: error: ")
    assert message in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_animations_limit_comes_before_its_framebuffer(render, monkeypatch, capsys):
    monkeypatch.setattr(gx.Device, "offscreen", lambda *_, **__: pytest.fail("allocated"))
    assert main(["render", "glow.png", "--size", "16384", "--frames", "3", "-o", "a.gif"]) == 1
    assert "1 to 2 frames, not 3" in capsys.readouterr().err


def test_drawing_a_scene_leaves_the_devices_settings(device):
    device.view = place(1, 2, 3)
    gx.draw_scene(device, samples.sample("formats", "wrath"))
    assert (device.view.tolist(), device.lights, device.client) == (
        place(1, 2, 3).tolist(),
        None,
        gx.Client.LEGION,
    )
