"""A map by its id, a player's place, a map's totals, and flights along a path."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import renderer as gx
from renderer.cli.main import main
from tests.support import m2_files
from tests.support.adt_files import TILE, Placed, Water, adt, map_files, plain_texture, wdl
from tests.support.dbc_files import dbc
from tests.support.environment import gxr
from tests.support.mpq_files import write_loose

SIGN = np.array([-200.0, -300.0, 2.0])  # a red square, 2 yards wide, that faces north
PRINTED = """Map: 7 (Isle) Zone: 12 (Wood) Area: 9 (Vale) Phase: 1
X: -190.000000 Y: -300.000000 Z: 0.000000 Orientation: 3.141593
grid[15,31]cell[1,6] InstanceID: 0
 ZoneX: 48.1 ZoneY: 42.9
GroundZ: 5 FloorZ: 5 Have height data (Map: 1 VMap: 1 MMap: 1)"""


@pytest.fixture(scope="module")
def tree(tmp_path_factory, shared_device):
    sign = [Placed("sign.m2", tuple(SIGN), 1)]
    tiles = {(32, 32): adt(doodads=sign), (33, 32): adt((33, 32), doodads=sign, liquids={0: [Water(5)]})}
    files = map_files(tiles) | m2_files.M2File(quads=[m2_files.Quad([m2_files.Layer(flags=0x7)])]).files(
        "sign"
    )
    files |= {"Textures/A.blp": plain_texture(255, 0, 0), "Tileset/0.blp": plain_texture(0, 90, 0)}
    files["World/Maps/Isle/Isle.wdl"] = wdl(dict.fromkeys(tiles, lambda x, y: 0))
    files["DBFilesClient/Map.dbc"] = dbc([[0, "Absent"], [7, "ISLE"]], 66)
    write_loose(folder := tmp_path_factory.mktemp("game"), files)
    return folder


def render(tree, *words):
    return main(["render", "--data", str(tree), "--size", "64", "--samples", "0", *map(str, words)])


def red_square(picture):
    """Its middle, and its side, in pixels."""
    pixels = np.asarray(picture.convert("RGB")).astype(int)
    rows, columns = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 2] < 90))
    return columns.mean() + 0.5, rows.mean() + 0.5, math.sqrt(len(rows))


def side_at(distance, fov=60):
    return 64 / (distance * math.tan(math.radians(fov / 2)))


@pytest.mark.parametrize(
    ("words", "fov"),
    [
        (["--gps", PRINTED], 60),
        (["--gps", ".go xyz -190 -300 0 7 3.14159"], 60),
        (["--map", 7, "--gps", "-190,-300,0,3.14159", "--fov", 20], 20),
    ],
)
def test_a_place_gives_what_a_player_sees(tree, tmp_path, words, fov):
    assert render(tree, *words, "-o", tmp_path / "a.png") == 0
    assert red_square(Image.open(tmp_path / "a.png")) == pytest.approx((32, 32, side_at(10, fov)), abs=1)


def test_llvmpipe_draws_the_same_pixels_whether_or_not_it_optimises(tree, tmp_path, monkeypatch):
    for name, flags in ("quick.png", "nopt"), ("usual.png", ""):
        monkeypatch.setenv("GALLIVM_PERF", flags)
        gxr("render", "--data", tree, "--gps", PRINTED, "--size", 64, "--samples", 0, "-o", tmp_path / name)
    assert (tmp_path / "quick.png").read_bytes() == (tmp_path / "usual.png").read_bytes()


def test_a_facing_turns_from_north_toward_west():
    camera = gx.Gps(1, 2, 3, math.pi / 2).camera()
    assert camera.eye == (1, 2, 5)
    assert np.subtract(camera.target, camera.eye) / camera.distance == pytest.approx((0, 1, 0))
    assert gx.Gps.parse(str(gx.Gps.of(camera, 4))) == gx.Gps(1, 2, 3, 1.57, 4)


@given(st.text("XYZO:Map .goxyz-+e0123456789,", max_size=40))
def test_any_text_is_a_place_or_an_error(text):
    try:
        assert gx.Gps.parse(text).camera().distance == pytest.approx(10)
    except gx.GxError as error:
        assert "not a place" in str(error) or "must be" in str(error)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--map", 3], "Map.dbc: it has no map 3"),
        (["--map", 0], "map 0 is World/Maps/Absent/Absent.wdt, which is not found"),
        (["--map", 0, "--gps", PRINTED], "--map is 0, but --gps is on map 7"),
        (["World/Maps/Isle/Isle.wdt", "--map", 0], "this is map 7, not map 0"),
        (["--gps", PRINTED, "--eye", "0,0,0"], "leave out --eye"),
        (["--map", 7, "--no-doodads", "--clutter-distance", 9], "they take no distance"),
        (["sign.m2", "--sheathed"], "--sheathed is for the weapons"),
        (["--map", 7, "--fps", 5], "--fps is for a --path"),
    ],
)
def test_refusals(tree, tmp_path, capsys, words, message):
    assert render(tree, *words, "-o", tmp_path / "a.png") == 1
    assert message in capsys.readouterr().err


def test_a_flight_sums_up_its_warnings_once(tmp_path, shared_device):
    lost = [Placed(f"lost{x}.wmo", (x, -300, 0), x % 7, radius=5) for x in (-100, -400)]
    write_loose(
        tmp_path, map_files({(32, 32): adt(buildings=lost)}) | {"way": b"0 -250 -300 0 0\n1 -250 -300 0 3"}
    )
    words = "--path", "way", "--frames", 2, "--size", 16, "-o", "out"
    result = gxr("render", "World/Maps/Isle/Isle.wdt", *words, cwd=tmp_path)
    lines = [line for line in result.stderr.splitlines() if "lost-" in line]
    assert [(line.count("lost-"), line.count("Isle.wdt")) for line in lines] == [(2, 1)]


def test_the_doodad_distance(tree, tmp_path):
    for factor, shown in (("0.05", False), ("inf", True)):
        assert render(tree, "--gps", PRINTED, "--doodad-distance", factor, "-o", tmp_path / "a.png") == 0
        assert (Image.open(tmp_path / "a.png").getpixel((32, 30))[0] > 240) == shown


def test_a_maps_totals(tree, capsys):
    assert main(["info", "--map", "7", "--data", str(tree), "--json"]) == 0
    known = {"map_id": 7, "doodads": 1, "doodad_models": 1, "textures": 1, "horizon_tiles": 2, "buildings": 0}
    known |= {"wet_cells_by_liquid_type": {"5": 64}, "y": [round(-2 * TILE, 2), 0], "tiles_damaged": 0}
    assert json.loads(capsys.readouterr().out).items() >= known.items()


@pytest.mark.parametrize(
    "text",
    [
        "time,x,y,z,facing\n0,-188,-300,0,3.14159\n2,-196,-300,0,-3.14159\n",
        "\ufeff# toward the sign\n1 -188 -300 2  -200 -300 2\r\n\n3 -196 -300 2  -200 -300 2 # the end\n",
    ],
)
def test_a_flight_as_pictures_and_as_an_animation(tree, tmp_path, text):
    (way := tmp_path / "way.csv").write_bytes(text.encode())
    for out in "frames", "flight.png":
        assert render(tree, "--map", 7, "--path", way, "--fps", 1, "--fov", 60, "-o", tmp_path / out) == 0
    assert sorted(each.name for each in (tmp_path / "frames").iterdir()) == [
        f"0000{n}.png" for n in (1, 2, 3)
    ]
    with Image.open(tmp_path / "flight.png") as animation:
        for number, distance in enumerate((12, 8, 4)):
            animation.seek(number)
            assert animation.info["duration"] == 1000
            for picture in animation, Image.open(tmp_path / f"frames/0000{number + 1}.png"):
                assert red_square(picture) == pytest.approx((32, 32, side_at(distance)), abs=1)


@pytest.mark.filterwarnings("always::renderer.errors.GxWarning")
def test_a_flight_leaves_other_files_alone(tmp_path, capsys, shared_device):
    write_loose(tmp_path, {"way": b"0 0 -3 0 0 0 0\n1 0 -4 0 0 0 0", "out/00002.png": b"mine"})
    words = "blends", "--path", tmp_path / "way", "-o", tmp_path / "out", "--frames"
    assert render(tmp_path, *words, 2) == 1
    assert [each.read_bytes() for each in (tmp_path / "out").iterdir()] == [b"mine"]
    assert render(tmp_path, *words, 1) == 0
    assert "00002.png: it is left from a longer flight" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 2 3 0", "two or more rows"),
        ("0 1 2 3 0\n1 2 x 4 0", "line 2 has something other than numbers"),
        ("0 1 2 3 0\n\n1 2 3 4", "line 3 has 4 numbers, but the first row has 5"),
        ("1 1 2 3 0\n1 2 3 4 0", "row 2 of the path is not later"),
        ("0 1 2 3 0\n1 nan 3 4 0", "row 2 of the path has a number beyond"),
        ("0 1 2 3 1 2 3\n1 0 0 0 1 2 3", "row 1 of the path has its eye on its target"),
    ],
)
def test_a_bad_path_gets_one_clear_error(tmp_path, capsys, text, cause):
    (tmp_path / "way.txt").write_text(text)
    assert render(tmp_path, "blends", "--path", tmp_path / "way.txt", "-o", tmp_path / "out") == 1
    error = capsys.readouterr().err
    assert ("way.txt: " in error, cause in error, (tmp_path / "out").exists()) == (True, True, False)


def test_a_path_passes_its_rows_smoothly_and_stops_where_a_place_is_repeated():
    path = gx.CameraPath([(t, x, 0, 0, 0) for t, x in ((0, 0), (1, 10), (3, 70), (4, 70), (5, 0))])

    def x(time):
        return path.camera(time).eye[0]

    assert [x(time) for time in (-1, 1, 3, 3.5, 9)] == pytest.approx([0, 10, 70, 70, 0])
    assert (x(1) - x(0.999)) * 1000 == pytest.approx(15, abs=0.1)  # the harmonic mean of 10 and 30
    assert (x(1.001) - x(1)) * 1000 == pytest.approx(15, abs=0.1)
