import json

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer.cli.main import main
from tests.support.m2_files import M2File
from tests.support.wmo_files import Doodad, Material, maze

pytestmark = pytest.mark.filterwarnings("default::renderer.errors.GxWarning")


@pytest.fixture
def house(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sets = [("Default", 0, 0), ("Set_A", 0, 1)]
    wmo = maze((2, 1, 1), doors=1, doodads=[Doodad("chair.mdx", (4, 4, 2), scale=3)], sets=sets)
    wmo.groups[0].doodads = [0]
    M2File(textures=[(0, 0, "A.blp")]).write(tmp_path / "in", "chair")
    return wmo.write(tmp_path / "in")


def pixels(name):
    with Image.open(name) as image:
        return np.asarray(image.convert("RGB"))


def test_the_command_draws_what_the_library_does(house, capsys):
    line = (
        "render in/house_001.wmo -o one.png --size 40x30 --samples 0 --group 0 --doodad-set set_a --hour 22"
    )
    assert (main(line.split()), capsys.readouterr().err) == (0, "")
    scene = gx.load(house).scene(size=(40, 30), group=0, doodad_set=1, hour=22)
    assert (pixels("one.png") == gx.render(scene, samples=0)[..., :3]).all()


def test_eye_and_target_can_stand_inside(house):
    line = "render in/house.wmo -o one.png --size 16 --samples 0 --eye 7,4,2 --target 4,4,2"
    assert main([*line.split(), "--doodad-set", "1"]) == 0
    assert pixels("one.png")[8, 8].min() > 250
    assert main([*line.split(), "--overwrite"]) == 0
    assert pixels("one.png")[8, 8].min() < 250


def test_a_folder_gets_one_thumbnail_for_each_building(house, tmp_path):
    assert main(["render", "in", "-o", "out", "--size", "16", "--samples", "0"]) == 0
    assert sorted(path.name for path in (tmp_path / "out").glob("*.png")) == ["chair.png", "house.png"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in/house.wmo --group 3", "from 0 to 2"),
        ("in/house.wmo --doodad-set 2", "1 (Set_A)"),
        ("in/chair.m2 --group 0", "--group is for a building"),
    ],
)
def test_a_wrong_option_is_one_line(house, tmp_path, capsys, line, cause):
    assert main(f"render {line} -o one.png".split()) != 0
    (error,) = capsys.readouterr().err.splitlines()
    assert cause in error
    assert not (tmp_path / "one.png").exists()


def test_info_gives_numbers_and_fields(tmp_path, capsys):
    wmo = maze((2, 1, 1), doors=1, doodads=[Doodad("Gone.mdx")] * 2)
    wmo.materials, wmo.groups[1].doodads = [Material(["A.blp", "B.blp"], 5, 1)], [0, 1]
    path = wmo.write(tmp_path)
    (tmp_path / "house_000.wmo").unlink()
    assert main(["info", str(path), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["version"], facts["client"], facts["portals"]) == (17, "vanilla", len(wmo.portals))
    assert facts["triangles"] == 2 * sum(len(group.faces) for group in wmo.groups[1:])
    assert [group["file"] for group in facts["groups"]] == [None, "house_001.wmo", "house_002.wmo"]
    assert [group["number"] for group in facts["groups"]] == [0, 1, 2]
    assert facts["groups"][1]["box"] == [[8, 0, 0], [16, 8, 8]]
    assert [facts["materials"][0][field] for field in ("shader", "blend")] == ["EnvMetal", "AlphaKey"]
    assert [texture["file"] for texture in facts["textures"]] == [str(tmp_path / "A.blp"), None]
    assert facts["doodad_models"] == [{"name": "Gone.mdx", "file": None, "count": 2}]
    assert main(["info", str(path)]) == 0
    assert "house_002.wmo" in capsys.readouterr().out
