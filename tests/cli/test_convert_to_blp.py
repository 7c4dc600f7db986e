"""`gxr convert` from pictures to BLP, and `--prefer-png`, which shows the result before it is written."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer.cli.main import main
from renderer.viewer.state import Viewer
from tests.support import blp_files, mpq_files
from tests.support.m2_files import M2File, write_texture

pytestmark = pytest.mark.filterwarnings("default::renderer.errors.GxWarning")


@pytest.fixture
def gxr(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(line.split()), capsys.readouterr().err.replace(os.sep, "/"))


def paint(name, color=(200, 40, 40, 255), size=(16, 16)):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(color) if isinstance(color, np.ndarray) else Image.new("RGBA", size, color)).save(name)


def fields(name):
    return tuple(Path(name).read_bytes()[8:11])


def test_a_folder_gets_the_encodings_that_the_client_needs_and_passes_the_check(gxr):
    expected = {
        "World/Rock": (2, 0, 0),
        "Spells/Glow": (2, 8, 7),
        "Character/Orc/Male/Any": (1, 0, 8),
        "Item/TextureComponents/HandTexture/Glow": (1, 8, 8),
        "Character/my project/Interface/Icon": (2, 0, 0),
        "loose/OrcMaleSkin00_03": (1, 0, 8),
        "loose/Plate_A_01_Chest_TU_U": (1, 0, 8),
    }
    for name in expected:
        paint(
            f"art/{name}.{'TGA' if 'Rock' in name else 'png'}", (9, 99, 199, 100 if "Glow" in name else 255)
        )
    write_texture(Path("art/Old.blp"), (0, 0, 0, 255))
    assert gxr("convert art --format blp -o patch") == (0, "")
    assert {name: fields(f"patch/{name}.blp") for name in expected} == expected
    assert len(list(Path("patch").rglob("*.blp"))) == len(expected)
    assert main(["check", "patch", "--strict"]) == 0


def test_the_outputs_place_and_the_option_choose_too(gxr):
    paint("a.png")
    assert (
        gxr("convert a.png -o Character/Orc/a.blp")
        == gxr("convert a.png -o a.blp --encoding DXT5")
        == (0, "")
    )
    assert (fields("Character/Orc/a.blp"), fields("a.blp")) == ((1, 0, 8), (2, 8, 7))


def test_an_odd_size_is_refused_or_resized(gxr):
    paint("a.png", size=(30, 9))
    status, errors = gxr("convert a.png -o a.blp")
    assert (status, Path("a.blp").exists()) == (1, False)
    assert "a.png: it is 30x9" in errors and "the nearest is 32x8; `gxr convert --resize`" in errors
    assert (gxr("convert a.png -o a.blp --resize"), gx.Texture.open("a.blp").size) == ((0, ""), (32, 8))


def test_only_our_own_blp_is_replaced_unasked(gxr):
    original = write_texture(Path("art/a.blp"), (1, 2, 3, 255)).read_bytes()
    paint("art/a.png")
    status, errors = gxr("convert art --format blp -o art")
    assert (status, "--overwrite" in errors, Path("art/a.blp").read_bytes()) == (1, True, original)
    assert gxr("convert art --format blp -o art --overwrite") == (0, "")
    paint("art/a.png", (0, 0, 255, 255))
    assert gxr("convert art --format blp -o art") == (0, "")
    assert gx.Texture.open("art/a.blp").to_array()[0, 0].tolist() == [0, 0, 255, 255]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.png -o out.tga --resize", "are for writing BLP"),
        ("a.png -o out --encoding dxt1", "are for writing BLP"),
        ("a.png -o out.png --format blp", "does not end in .blp"),
        (". --format blp -o out.blp", "name a folder"),
        (". --format csv -o out", "found no .wdb, .dbc or .db2 file"),
    ],
)
def test_mistakes(gxr, line, cause):
    paint("a.png")
    status, errors = gxr(f"convert {line}")
    assert (status, errors.count("\n"), list(Path().glob("out*"))) == (1, 1, [])
    assert cause in errors


@pytest.mark.parametrize(
    "source", ["patch/Creature/model.m2", "patch/Textures/A.blp", "Textures/A.blp --data patch"]
)
def test_a_png_is_drawn_as_its_converted_file_is(gxr, shared_device, source):
    def picture(options=""):
        assert gxr(f"render {source} --size 64 -o out.png {options}") == (0, "")
        return np.asarray(Image.open("out.png"))

    M2File().write(Path("patch/Creature"))
    write_texture(Path("patch/Textures/A.blp"), (0, 255, 0, 255))
    paint("patch/Textures/a.PNG", blp_files.noise(16, 16) | np.uint8([0, 0, 0, 255]))
    old, previewed = picture(), picture("--prefer-png")
    gxr("convert patch/Textures/a.PNG -o patch/Textures/A.blp")
    assert np.array_equal(previewed, picture())
    assert not np.array_equal(previewed, old)


def test_a_png_in_the_data_stands_in_for_a_texture_in_the_sources_own_tree(gxr):
    model = M2File().write(Path("game/Creature"))
    write_texture(Path("game/Textures/A.blp"), (0, 255, 0, 255))
    paint("art/Textures/A.png", (255, 0, 0, 255))
    scene = gx.load(model, data=gx.Files("art", prefer_png=True)).scene()
    (draw,) = scene.draws_at(0, scene.camera_in_use())
    assert draw.material.stages[0].texture.to_array()[0, 0].tolist() == [255, 0, 0, 255]


def test_a_png_stands_in_for_a_texture_in_an_archive_and_in_another_process(gxr):
    mpq_files.write_client(Path("game"), {"common": {"Textures/A.blp": blp_files.noisy_dxt_blp(1, 8, 8)}})
    paint("game/Textures/A.png", (255, 0, 0, 255))
    painted = pickle.loads(pickle.dumps(gx.Files(gx.Files("game", prefer_png=True))))
    assert gx.Texture.open("textures\\a.blp", data=painted).to_array()[0, 0].tolist() == [255, 0, 0, 255]
    assert gx.Texture.open("textures\\a.blp", data="game").size == (8, 8)


def test_the_viewer_follows_a_png_that_appears_changes_and_goes(gxr, device):
    model, png = M2File().write(Path("patch")), Path("patch/Textures/A.png")
    write_texture(Path("patch/Textures/A.blp"), (0, 255, 0, 255))
    viewer = Viewer(lambda: gx.Model.open(model, data=gx.Files(prefer_png=True)).scene(size=device.size))
    clock = iter(range(100))

    def strongest_channel():
        for _ in range(3):
            viewer.tick(next(clock))
        return gx.photograph(device, viewer.scene)[32, 32, :3].argmax()

    seen = [strongest_channel()]
    for change in (lambda: paint(png, (255, 0, 0, 255)), lambda: paint(png, (0, 0, 255, 255)), png.unlink):
        change()
        seen.append(strongest_channel())
    assert seen == [1, 0, 2, 1]
