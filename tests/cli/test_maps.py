"""`gxr render` and `gxr info` on tiles and maps."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer.cli.main import main
from tests.support.adt_files import Ground, Layer, Placed, Water, adt, map_files, plain_texture
from tests.support.environment import gxr
from tests.support.mpq_files import write_loose

pytestmark = pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")

COLORS = {"Red.blp": (200, 0, 0), "Green.blp": (0, 200, 0), "Blue.blp": (0, 0, 200)}
MAP, TILE = "World/Maps/Isle/Isle.wdt", "World/Maps/Isle/Isle_10_20.adt"


@pytest.fixture(scope="module")
def tree(tmp_path_factory, shared_device):
    """Three tiles of a square of four. The first is red but for its north-eastern chunk, which is green."""
    grounds = {(10, 20): {15: Ground([Layer(1)])}, (11, 20): Ground([Layer(1)]), (10, 21): Ground([Layer(2)])}
    tiles = {
        index: adt(
            index,
            ground,
            textures=list(COLORS),
            buildings=[Placed(f"{index[1]}.wmo", (0, 0, 0))],
            height=lambda x, y: x / 9,
        )
        for index, ground in grounds.items()
    }
    files = map_files(tiles, listed=[*tiles, (11, 21)]) | {
        name: plain_texture(*rgb) for name, rgb in COLORS.items()
    }
    folder = tmp_path_factory.mktemp("game")
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def strongest(path):
    """For each pixel, which of R, G and B is largest; -1 for black."""
    pixels = np.asarray(Image.open(path))
    return np.where(pixels.any(axis=2), pixels.argmax(axis=2), -1)


def test_a_minimap_is_exactly_its_tile_with_north_up(tree, tmp_path):
    assert (
        main(
            ["render", TILE, "--data", str(tree), "--minimap", "--size", "32", "-o", str(tmp_path / "a.png")]
        )
        == 0
    )
    assert (strongest(tmp_path / "a.png") == np.pad(np.ones((2, 2)), ((0, 30), (30, 0)))).all()


@pytest.mark.parametrize(("eye", "warned"), [("0,0,50", True), ("6100,11400,900", False)])
def test_a_camera_far_from_the_tile_is_told_where_it_is(tree, tmp_path, eye, warned):
    options = ["--eye", eye, "--target", "9,9,0", "--size", "16", "--samples", "0", "-o", tmp_path / "a.png"]
    result = gxr("render", TILE, "--data", tree, *options)
    assert ("the middle of the nearest tile is at 6133,11467" in result.stderr) == warned


def test_a_map_gives_a_folder_of_minimaps_or_one_picture(tree, tmp_path):
    for out in ("tiles", "joined.png"):
        result = gxr("render", MAP, "--data", tree, "--minimap", "--size", 16, "-o", tmp_path / out)
        assert (result.returncode, result.stderr.count("\n")) == (0, 1)
        assert "1 tile (Isle_11_21.adt), 2 buildings (20.wmo, 21.wmo)" in result.stderr
    expected = np.kron([[0, 1], [2, -1]], np.ones((16, 16)))
    expected[0, 15] = 1
    assert (strongest(tmp_path / "joined.png") == expected).all()
    assert sorted(path.name for path in (tmp_path / "tiles").iterdir()) == [
        f"Isle_{n}.png" for n in ("10_20", "10_21", "11_20")
    ]
    assert (strongest(tmp_path / "tiles/Isle_10_20.png") == expected[:16, :16]).all()


def test_the_hour(tree, tmp_path):
    reds = []
    for hour in ([], ["--hour", "12"], ["--hour", "0"]):
        assert (
            main(["render", TILE, "--data", str(tree), "--size", "33", *hour, "-o", str(tmp_path / "a.png")])
            == 0
        )
        reds.append(Image.open(tmp_path / "a.png").getpixel((16, 16))[0])
    assert reds[0] == reds[1] > 2 * reds[2] > 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([TILE, "--minimap", "--angle", "0,10"], "a camera of its own"),
        ([TILE, "--minimap", "--size", "20x10"], "a tile is square"),
        ([MAP, "--minimap", "--size", "9000"], "the joined picture"),
        (["Red.blp", "--minimap"], "--minimap is for a map or tile"),
    ],
)
def test_refusals(tree, tmp_path, capsys, words, message):
    assert main(["render", *words, "--data", str(tree), "-o", str(tmp_path / "a.png")]) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_info(tree, tmp_path, capsys):
    def facts(path):
        assert main(["info", str(path), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert facts(tree / MAP).items() >= {"tiles": 4, "tiles_found": 3, "columns": [10, 11]}.items()
    stored = adt(
        (1, 2), {3: Ground(holes=1)}, liquids={0: [Water(5)]}, doodads=[Placed("a.m2", (0, 0, 0))] * 2
    )
    Path(tmp_path, "renamed").write_bytes(stored[".adt"])
    known = {"column": 1, "row": 2, "hole_cells": 4, "wet_cells_by_liquid_type": {"5": 64}, "doodads": 2}
    assert facts(tmp_path / "renamed").items() >= known.items()


def for_the_game(tree, source, patch, *more):
    return main(
        ["render", source, "--data", str(tree), "--minimap", "--format", "blp", "-o", str(patch), *more]
    )


def test_a_minimap_for_the_game_joins_the_list_in_the_data(tree, tmp_path, capsys):
    stock = b"dir: \xe9\r\n\xe9\\map02_59.blp\tb53f.blp\r\ndir: isle\r\nISLE\\map10_20.blp\told.blp\r\n"
    write_loose(tmp_path / "game", {"textures/minimap/MD5translate.trs": stock})
    assert for_the_game(tree, MAP, tmp_path / "patch", "--data", str(tmp_path / "game")) == 0
    folder = tmp_path / "patch/Textures/Minimap"
    ours = [f"Isle\\map{tile}.blp\tIsle_{tile}.blp".encode() for tile in ("10_20", "10_21", "11_20")]
    lines = (folder / "md5translate.trs").read_bytes().split(b"\r\n")
    assert lines == [*stock.split(b"\r\n")[:2], b"dir: Isle", *ours, b""]
    assert "minimap" not in capsys.readouterr().err.replace(str(tmp_path), "")
    data = (folder / "Isle_10_20.blp").read_bytes()
    assert (data[8:12], len(data)) == (bytes([2, 0, 0, 0]), 1172 + 256 * 256 // 2)
    assert (strongest(folder / "Isle_10_20.blp") == np.pad(np.ones((16, 16)), ((0, 240), (240, 0)))).all()
    assert main(["check", str(tmp_path / "patch"), "--strict"]) == 0


def test_one_tile_joins_the_patchs_own_list_as_that_is_spelled(tree, tmp_path):
    own = {
        "textures/minimap/MD5Translate.trs": b"dir: A\nA\\map01_02.blp\ta.blp",
        "textures/minimap/isle_10_20.BLP": b"",
    }
    write_loose(tmp_path, own)
    assert for_the_game(tree, TILE, tmp_path) == 1
    assert all((tmp_path / name).read_bytes() == data for name, data in own.items())
    assert for_the_game(tree, TILE, tmp_path, "--overwrite") == for_the_game(tree, TILE, tmp_path) == 0
    assert gx.Files(tmp_path).names() == sorted(own, key=str.lower)
    listed = (tmp_path / "textures/minimap/MD5Translate.trs").read_bytes()
    assert listed == b"dir: A\nA\\map01_02.blp\ta.blp\ndir: Isle\nIsle\\map10_20.blp\tisle_10_20.BLP\n"


def test_small_numbers_are_padded_and_a_lone_list_is_warned_of(tmp_path, shared_device):
    write_loose(tmp_path, map_files({(2, 9): adt((2, 9))}))
    result = gxr("render", MAP, "--minimap", "--format", "blp", "--size", "8", "-o", ".", cwd=tmp_path)
    listed = (tmp_path / "Textures/Minimap/md5translate.trs").read_bytes()
    assert listed == b"dir: Isle\r\nIsle\\map02_09.blp\tIsle_2_9.blp\r\n"
    assert "its other maps have no minimap" in result.stderr


@pytest.mark.parametrize(
    ("options", "listed", "cause"),
    [
        ("--size 100", b"", "the nearest is 128"),
        ("--transparent", b"", "opaque"),
        ("", b"notes", "line 1 is neither"),
    ],
)
def test_what_the_game_could_not_load_is_refused(tree, tmp_path, capsys, options, listed, cause):
    write_loose(tmp_path, {"Textures/Minimap/md5translate.trs": listed})
    assert for_the_game(tree, MAP, tmp_path, *options.split()) == 1
    assert (cause in capsys.readouterr().err, len(gx.Files(tmp_path).names())) == (True, 1)
