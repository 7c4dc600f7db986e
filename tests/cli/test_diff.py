"""`gxr diff`, on a small patch in which one thing at a time is changed."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image

from renderer.cli.diff import command, pictures
from renderer.cli.main import main
from tests.support import adt_files, light_files, m2_files, wmo_files
from tests.support.adt_files import Ground, Layer, Placed, adt, map_files, plain_texture
from tests.support.creature_files import display, write_displays
from tests.support.dbc_files import dbc
from tests.support.m2_files import M2File, Quad
from tests.support.mpq_files import DELETED, write_loose, write_mpq

pytestmark = pytest.mark.filterwarnings("default::renderer.errors.GxWarning")

RED, BLUE = plain_texture(200, 0, 0), plain_texture(0, 0, 200)
MIDDLE = (*np.subtract(adt_files.corner((32, 32)), 266), 5)
TREE, ROCK, WOLF, HUT = "World/Tree.m2", "World/Rock.m2", "Creature/Wolf/Wolf.m2", "World/Hut.wmo"
WOODS, PLAIN = "World/Maps/Isle/Isle_32_32.adt", "World/Maps/Isle/Isle_33_32.adt"
DISPLAYS = [display(1, skins=["Grey"]), display(2, skins=["Black"]), display(3, skins=["Black"], scale=2.0)]


def model(name, texture, type=0, **options):
    folder, stem = name[:-3].rsplit("/", 1)
    files = M2File(textures=[(type, 0, texture)], **options).files(stem)
    return {f"{folder}/{each}": data for each, data in files.items()}


def hut():
    room = wmo_files.Group(wmo_files.walls((-3, -3, 0), (3, 3, 3), inward=False), flags=0x8, doodads=[0])
    building = wmo_files.WmoFile([room], doodads=[wmo_files.Doodad("World\\Rock.mdx", (0, 0, 5))])
    return {f"World/{name}": data for name, data in building.files("Hut").items()}


def tiles(**plain):
    doodads = [Placed("WORLD\\TREE.MDX", MIDDLE, scale=60)]
    woods = adt((32, 32), Ground([Layer(0)]), textures=["Tileset\\Moss.blp"], doodads=doodads)
    plain = {"ground": Ground([Layer(0)])} | plain
    return map_files(
        {
            (32, 32): woods,
            (33, 32): adt((33, 32), textures=["Tileset\\Sand.blp", "Tileset\\Blue.blp"], **plain),
        }
    )


@pytest.fixture(scope="module")
def stock(tmp_path_factory, shared_device):
    files = model(TREE, "Textures\\Bark.blp") | model(ROCK, "Textures\\Stone.blp") | model(WOLF, "", 11)
    names = "Textures/Bark Textures/Stone Tileset/Moss Tileset/Sand Interface/Icon Other/Bark"
    files |= {f"{name}.blp": RED for name in [*names.split(), "Creature/Wolf/Grey", "Creature/Wolf/Black"]}
    write_loose(
        folder := tmp_path_factory.mktemp("stock"), files | hut() | tiles() | {"Tileset/Blue.blp": BLUE}
    )
    write_displays(folder, DISPLAYS)
    return folder


@pytest.fixture
def diff(stock, tmp_path, monkeypatch, capsys, batches_in_one_process):
    """Makes old and new. The function gives the status, what differs, and how many were drawn."""
    monkeypatch.chdir(tmp_path)
    for name in "old", "new":
        shutil.copytree(stock, name)

    def run(line="old new -o out"):
        status = main(["diff", *line.split(), "--size", "64", "--samples", "0"])
        printed = capsys.readouterr()
        *lines, totals = printed.out.splitlines() or ["0"]
        run.errors, run.lines = printed.err, lines
        return status, {each.partition(": ")[0] for each in lines}, int(totals.split()[0])

    return run


@pytest.mark.parametrize("mistake", ["--data nowhere", "--client nobody", "--minimap --fov 20"])
def test_a_mistaken_option_is_not_taken_for_a_difference(diff, mistake):
    assert diff(f"old new -o out {mistake}")[0] == command.TROUBLE


def shown_on_the_page(folder="out"):
    page = Path(folder, "index.html").read_text(encoding="utf-8")
    links = [unquote(link) for link in re.findall(r'<img src="([^"]+)"', page)]
    assert sorted(links) == sorted(
        path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.png")
    )
    return set(re.findall("<b>(.*?)</b>", page))


@pytest.mark.parametrize(
    ("changes", "different", "drawn"),
    [
        ({}, set(), 0),
        ({"notes.txt": b"", "DBFilesClient/Spell.dbc": dbc([[1]])}, set(), 0),
        ({"Textures/Bark.blp": BLUE}, {TREE, WOODS}, 2),
        ({"Textures/Stone.blp": BLUE}, {ROCK, HUT}, 2),
        ({"Other/Bark.blp": BLUE}, {"Other/Bark.blp"}, 1),
        ({"Tileset/Sand.blp": BLUE}, {PLAIN}, 1),
        ({"Creature/Wolf/Grey.blp": BLUE}, {WOLF}, 1),
        ({"Creature/Wolf/Black.blp": BLUE}, {f"{WOLF}, display 2"}, 1),
        ({"Interface/Icon.blp": RED + b"padding"}, set(), 1),
        ({"World/Rock00.skin": model(ROCK, "")["World/Rock00.skin"] + bytes(16)}, set(), 2),
        (model("World/New.m2", "Textures\\Bark.blp"), {"World/New.m2"}, 1),
        (tiles(ground={0: Ground([Layer(1)])}), {PLAIN}, 1),
        ({"World/Maps/Isle/Isle.wdt": adt_files.wdt([(32, 32), (33, 32), (1, 1)])}, set(), 0),
    ],
)
def test_a_change_is_followed_to_the_pictures_that_it_reaches_and_no_further(diff, changes, different, drawn):
    write_loose(Path("new"), changes)
    assert diff() == (int(bool(different)), different, drawn)
    assert shown_on_the_page() == different


@pytest.mark.parametrize(
    ("rows", "different"),
    [
        ([display(1, skins=["Grey"], scale=0.5), *DISPLAYS[1:]], {WOLF}),
        ([*DISPLAYS[:2], display(3, skins=["Black"], scale=2.0, alpha=99)], {f"{WOLF}, display 3"}),
        ([*DISPLAYS, display(4, skins=["Grey"])], {f"{WOLF}, display 4"}),
        ([*DISPLAYS, display(4, model=77)], set()),
    ],
)
def test_a_table_reaches_only_the_displays_whose_rows_changed(diff, rows, different):
    write_displays(Path("new"), rows)
    assert diff() == (int(bool(different)), different, len(different))


def test_a_light_table_reaches_what_is_outdoors(diff):
    red = light_files.params(bands={band: [(0, 0xFF2020)] for band in range(18)})
    write_loose(Path("new"), light_files.light_tables([light_files.light([1] * 5)], [red]))
    assert diff() == (1, {HUT, WOODS, PLAIN}, 3)


def test_what_a_patch_changes_in_the_data_is_found(diff, stock):
    write_mpq(Path("old.mpq"), {"Interface/Icon.blp": RED})
    write_loose(Path("repo/data/patch"), {"textures/BARK.blp": BLUE})
    shutil.move("old", "game")
    assert diff("old.mpq repo --data game -o out") == (1, {TREE, WOODS}, 2)
    assert diff.lines[-1].endswith("through textures/BARK.blp")
    assert diff("old.mpq repo --data game -o own --patch-only") == (1, {"textures/BARK.blp"}, 1)


def test_one_folder_of_a_patch_still_has_the_rest(diff):
    write_loose(Path("new"), model(ROCK, "Tileset\\Blue.blp"))
    assert diff("old/World new/World -o out")[:2] == (1, {"Rock.m2", "Hut.wmo"})
    assert "Blue.blp" not in diff.errors


def panels(path):
    pixels = np.asarray(Image.open(path))[pictures.HEADING :]
    pitch = len(pixels) + pictures.GAP
    return [pixels[:, n * pitch :][:, : len(pixels)] for n in range(3)]


def test_two_files_are_drawn_with_one_camera_that_holds_both(diff):
    write_displays(Path("new"), [display(1, skins=["Grey"], scale=2.0)])
    assert diff(f"old/{WOLF} new/{WOLF} -o a.png")[0] == 1
    old, new, marks = panels("a.png")
    before, after = ((each != each[0, 0]).any(axis=2) for each in (old, new))
    assert 3.3 < after.sum() / before.sum() < 4.8
    assert not (after[0].any() or after[-1].any())
    assert np.array_equal(marks[..., 0] > marks[..., 1], (old != new).any(axis=2))


def test_two_files_that_are_the_same_and_the_tolerance(diff):
    assert diff(f"old/{HUT} new/{HUT} -o same.png") == (0, set(), 1)
    assert np.array_equal(*panels("same.png")[:2])
    Path("a.blp").write_bytes(plain_texture(200, 0, 3))
    assert [diff(f"a.blp old/Other/Bark.blp -o a.png --tolerance {n}")[0] for n in (2, 3)] == [1, 0]


def test_a_change_that_the_first_view_hides_is_seen_from_behind(diff):
    for folder, blend in ("old", 0), ("new", 5):
        two_sided = [m2_files.Layer(flags=0x5)], [m2_files.Layer(flags=0x5, blend=blend)]
        quads = [Quad(two_sided[0]), Quad(two_sided[1], centre=(-0.1, 0, 0), half=0.4)]
        write_loose(Path(folder), model(ROCK, "Textures\\Stone.blp", quads=quads))
    assert diff(f"old/{ROCK} new/{ROCK} -o a.png")[0] == 1
    assert diff.lines[0].endswith("(from behind)")


def test_a_change_inside_a_building_is_seen_from_its_room(diff):
    shell = wmo_files.Group(wmo_files.walls((-9, -9, -1), (9, 9, 9), inward=False), flags=0x8)
    rooms = [wmo_files.Group(wmo_files.walls((n - 8, -3, 0), (n - 7, 3, 3))) for n in range(10)]
    for face in rooms[-1].faces:
        face.material = 1
    for folder, texture in ("old", "Tileset/Sand.blp"), ("new", "Tileset/Blue.blp"):
        materials = [wmo_files.Material([name], flags=0x1) for name in ("Tileset/Moss.blp", texture)]
        write_loose(Path(folder), wmo_files.WmoFile([shell, *rooms], materials).files("World/Inn"))
    assert diff()[:2] == (1, {"World/Inn.wmo"})
    assert "in group 10" in diff.lines[0]


def test_a_painting_and_a_delete_marker_are_changes(diff):
    Path("none").mkdir(), Path("art/Textures").mkdir(parents=True)
    Image.new("RGB", (8, 8), "blue").save("art/Textures/Stone.png")
    assert ROCK in diff("none art --data old --prefer-png -o out")[1]
    write_mpq(Path("a.mpq"), {"Textures/Stone.blp": DELETED})
    assert ROCK in diff("none a.mpq --data old -o out2")[1]


def test_a_mended_texture_differs_and_an_archive_in_a_folder_is_mentioned(diff):
    write_loose(Path(), {"old/Interface/Icon.blp": RED[:100]})
    write_mpq(Path("new/dist/patch-x.mpq"), {"Interface/Icon.blp": BLUE})
    assert diff()[:2] == (1, {"Interface/Icon.blp"})
    assert "its old version cannot be drawn" in diff.errors and "dist/patch-x.mpq, are skipped" in diff.errors


def test_a_broken_file_is_on_the_page_without_our_paths(diff, tmp_path):
    Path("new", WOLF).write_bytes(b"MD20")
    assert diff(f"{tmp_path / 'old'} {tmp_path / 'new'} -o out") == (2, set(), 1)
    assert shown_on_the_page() == {WOLF}
    assert tmp_path.name not in Path("out/index.html").read_text(encoding="utf-8")
    assert diff("new old -o mended") == (1, {WOLF}, 1)


def test_names_stay_text_and_inside_the_folder_and_one_file_holds_all(diff):
    write_mpq(Path("a.mpq"), {"Interface/Icon.blp": RED})
    write_mpq(
        Path("b.mpq"), {"Interface/Icon.blp": RED, "a&b #1.blp": BLUE, "../up.blp": RED, ".../x.blp": RED}
    )
    assert diff("a.mpq b.mpq -o out") == (1, {"a&b #1.blp"}, 1)
    assert (shown_on_the_page(), list(Path().glob("*.png"))) == ({"a&amp;b #1.blp"}, [])
    assert diff("a.mpq b.mpq -o all.html")[0] == 1
    assert re.findall('src="([^,]+)', Path("all.html").read_text(encoding="utf-8")) == [
        "data:image/jpeg;base64"
    ]


def test_other_peoples_files_are_kept(diff):
    write_loose(
        Path(),
        {"new/Interface/Icon.blp": BLUE, "out/Interface/Icon.blp.png": b"mine", "out/index.html": b"mine"},
    )
    assert diff()[0] == command.TROUBLE
    assert [path.read_bytes() for path in Path("out").rglob("*.*")] == [b"mine"] * 2
    assert diff("old new -o out --overwrite")[0] == diff()[0] == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"old new/{ROCK} -o x", "compare a file with a file"),
        (f"old/{HUT} new/{ROCK} -o x.png", "cannot be compared with a building"),
        ("old gone -o x", "gone: No such file"),
        ("old new -o x.png", "name a folder"),
        (f"old/{HUT} new/{HUT} -o x.png --animation Run", "--animation is for a model"),
        ("a.png old/Other/Bark.blp -o a.png", "is an input"),
    ],
)
def test_mistakes(diff, line, cause):
    Image.new("RGB", (1, 1)).save("a.png")
    assert (diff(line)[0], cause in diff.errors, list(Path().glob("x*"))) == (2, True, [])
    assert Image.open("a.png").size == (1, 1)
