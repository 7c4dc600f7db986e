"""An install with CASC storage as a place, and file ids as sources."""

import csv
import pickle
import re
import warnings
from dataclasses import replace
from hashlib import md5
from pathlib import Path

import numpy as np
import pytest

import renderer as gx
from renderer.cli import workers
from renderer.cli.main import main
from renderer.errors import MissingFileError, UnsupportedError
from renderer.files import casc
from tests.support import adt_files, db2_files, m2_skeletons, wmo_files
from tests.support.adt_files import plain_texture
from tests.support.casc_files import (
    DE_DE,
    EN_US,
    FR_FR,
    HIGH_RESOLUTION,
    KEY_LIST,
    LAYOUTS,
    LOW_VIOLENCE,
    NOT_LOADED,
    Storage,
    Stored,
    by_id,
    write_install,
)
from tests.support.db2_files import creature_tables
from tests.support.environment import modern
from tests.support.m2_files import Layer, M2File, Quad
from tests.support.mpq_files import write_loose

TEXT = b"".join(b"%d bottles" % number for number in range(200))
RED, GREEN, BLUE = plain_texture(200, 0, 0), plain_texture(0, 200, 0), plain_texture(0, 0, 200)


@pytest.mark.parametrize("install", ["root-bare", "root-12", "root-v2"])
def test_the_installs_that_casclib_read_give_its_results(tmp_path, install):
    (tmp_path / "keys.txt").write_text(KEY_LIST, encoding="utf-8")
    game = gx.Files(modern(f"made-casc/{install}"), tmp_path / "keys.txt")
    with modern("made-casc/expected.tsv").open(encoding="utf-8") as table:
        _, *rows = csv.reader(table, delimiter="\t")

    def result(name, zeros):
        source = int(name) if name.isdecimal() else name
        try:
            return md5(game.find(source).read_around_locks() if zeros else game.read(source)).hexdigest()
        except gx.GxError:
            return "unreadable"

    assert len(rows) == 608
    assert [[name, zeros, result(name, zeros)] for name, zeros, _ in rows] == rows


@pytest.mark.parametrize("layout", LAYOUTS)
def test_files_by_id_and_by_name_in_every_layout(tmp_path, layout):
    stored = [
        Stored(7, TEXT, "Creature\\Wolf\\Wolf.m2", modes="NZZN"),
        Stored(5, b"in the journal", where="journal", table=False),
        Stored(6, b"moved", where="moved"),
        Stored(9, b"", modes="N"),
    ]
    game = pickle.loads(pickle.dumps(gx.Files(write_install(tmp_path, stored, layout=layout, filler=500))))
    assert [game.read(each.id) for each in stored] == [each.data for each in stored]
    assert (game.read("CREATURE/wolf/wolf.M2"), game.find(np.int64(7)).read(5)) == (TEXT, TEXT[:5])
    assert [each in game for each in (7, 8, -1, 2**40, "a", "7", True)] == [True] + [False] * 6


@pytest.mark.parametrize(
    ("variants", "options", "expected"),
    [
        ([(LOW_VIOLENCE, EN_US), (NOT_LOADED, EN_US), (0, DE_DE), (0, EN_US)], {}, 3),
        ([(0, FR_FR), (0, EN_US), (0, DE_DE)], {"locale": "dede"}, 2),
        ([(0, FR_FR), (0, EN_US)], {"locale": "deDE"}, 1),
        ([(0, FR_FR), (0, 0)], {}, 1),
        ([(NOT_LOADED, EN_US), (LOW_VIOLENCE, FR_FR)], {}, 1),
        ([(HIGH_RESOLUTION, EN_US, "nowhere"), (0, EN_US, "zeros"), (0, FR_FR)], {}, 2),
    ],
)
@pytest.mark.parametrize("layout", ["bare", "version 2"])
def test_the_best_variant_that_is_installed_is_read(tmp_path, layout, variants, options, expected):
    stored = [
        Stored(1, b"%d" % n, flags=flags, locales=locales, where=(*where, "index")[0])
        for n, (flags, locales, *where) in enumerate(variants)
    ]
    assert gx.Files(write_install(tmp_path, stored, layout=layout), **options).read(1) == b"%d" % expected


def test_the_locale_is_the_one_that_the_game_is_set_to(tmp_path):
    stored = [Stored(1, b"%d" % locales, locales=locales) for locales in (EN_US, DE_DE, FR_FR)]
    write_install(tmp_path, stored, tags="deDE frFR")
    write_loose(tmp_path, {"_retail_/WTF/Config.wtf": b'SET textLocale "frFR"'})
    assert [int(gx.Files(tmp_path / each).read(1)) for each in ("", "Data", "_retail_")] == [
        DE_DE,
        DE_DE,
        FR_FR,
    ]
    with pytest.raises(gx.GxError, match="no locale german; choose from deDE"):
        gx.Files(tmp_path, locale="german")
    with pytest.raises(gx.GxError, match="is for an install that has CASC storage"):
        gx.Files({}, locale="deDE")


def test_one_of_several_games_is_chosen_by_its_folder_or_its_product(tmp_path):
    storage = Storage()
    for product in "wow", "wow_classic", "wow_classic_era":
        storage.add_game([Stored(1, product.encode())], product=product)
    flavor = b"Product Flavor!STRING:0\r\nwow_classic\r\n"
    write_loose(
        storage.write(tmp_path), {"_retail_/a": b"", "_classic_era_/a": b"", "old/.flavor.info": flavor}
    )
    games = [gx.Files(tmp_path / each) for each in ("_retail_", "old", "_classic_era_")]
    games.append(pickle.loads(pickle.dumps(gx.Files(gx.Files(tmp_path, product="wow_classic")))))
    assert [game.read(1) for game in games] == [b"wow", b"wow_classic", b"wow_classic_era", b"wow_classic"]
    for options, cause in (
        ({}, "several games: wow .*, wow_classic_era"),
        ({"product": "x"}, "no product x; it has wow"),
    ):
        with pytest.raises(gx.GxError, match=cause):
            gx.Files(tmp_path, **options)
    info = tmp_path / ".build.info"
    info.write_bytes(info.read_bytes().replace(b"us|1", b"us|0", 2))
    assert gx.Files(tmp_path).read(1) == b"wow_classic_era"
    info.unlink()
    with pytest.raises(gx.GxError, match=r"not the \.build\.info"):
        gx.Files(tmp_path)


def test_errors_say_which_it_is(tmp_path):
    absent = [Stored(n, b"%d" % n, where=where) for n, where in enumerate(("nowhere", "zeros", "deleted"), 2)]
    write_install(tmp_path, [Stored(5, TEXT, modes="ZE"), Stored(6, b"to be harmed", modes="N"), *absent])
    data = tmp_path / "Data/data/data.001"
    data.write_bytes(data.read_bytes().replace(b"harmed", b"HARMED"))
    write_loose(
        tmp_path, {"keys.txt": KEY_LIST.encode("utf-16"), "wrong.txt": KEY_LIST.replace("0F", "FF").encode()}
    )
    for id, keys, kind, cause in [
        (1, [], MissingFileError, "file id 1: it is not in this build"),
        *((each.id, [], MissingFileError, "in this build, but not installed") for each in absent),
        (5, [], UnsupportedError, "locked by the key 1122334455667788"),
        (5, [tmp_path / "wrong.txt"], UnsupportedError, "the one that was given is wrong"),
        (6, [], gx.GxError, "6: it is damaged: frame 0 does not match"),
        ("a.m2", [], MissingFileError, "needs a listfile"),
    ]:
        with pytest.raises(gx.GxError, match=cause) as raised:
            gx.Files(tmp_path, *keys).read(id)
        assert raised.type is kind
    assert gx.Files(tmp_path / "keys.txt", tmp_path).read(5) == TEXT


def test_an_update_is_noticed_and_nothing_is_written_or_held(tmp_path):
    game = gx.Files(write_install(tmp_path, {1: b"old"}))
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    found = game.find(1)
    assert found.read() == b"old"
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    (tmp_path / "Data").rename(tmp_path / "Old")  # which Windows refuses while a file in it is open
    write_install(tmp_path, {2: b"new", 1: b"updated"}, tags="enUS enGB")
    assert (game.read(1), game.read(2), game.find(1) != found) == (b"updated", b"new", True)


def test_the_encoding_table_is_not_read_whole(tmp_path, monkeypatch):
    write_install(tmp_path, {1: TEXT}, filler=20_000)
    sizes, read_part = [], casc.read_part
    monkeypatch.setattr(casc, "read_part", lambda *where: sizes.append(where[-1]) or read_part(*where))
    assert gx.Files(tmp_path).read(1) == TEXT
    assert sum(sizes) < 20_000 * 38 * 0.75  # the root is nearly all of that


def test_a_listfile_gives_names_and_folders_and_lets_a_patch_outrank_the_install(tmp_path):
    install = write_install(tmp_path / "WoW", {1: b"1", 2: b"2", 3: b"3", 5: b"5"})
    lines = b"1;Creature/Wolf/Wolf.m2\n2;creature/wolf/grey.blp\n3;creature/wolfrider/a.blp\n"
    lines += b"4;creature/gone.blp\n5;../up"
    write_loose(tmp_path, {"names.csv": lines, "patch/Creature/Wolf/Grey.blp": b"patched"})
    assert (gx.Files(install).names(), [each.code for each in gx.Files(install).left_out()]) == (
        [],
        ["unlisted-files"],
    )
    game = gx.Files(tmp_path / "patch", gx.Files(install), tmp_path / "names.csv")
    assert game.names("CREATURE/wolf") == ["Creature/Wolf/Grey.blp", "Creature/Wolf/Wolf.m2"]
    assert (len(game.names()), list(game.names_in("creature/wolf", "w"))) == (3, ["Wolf.m2"])
    assert [game.read(each) for each in ("creature/WOLF/wolf.m2", 2, 5)] == [b"1", b"patched", b"5"]
    assert [game.find(id).name for id in (1, 5)] == ["Creature/Wolf/Wolf.m2", "5"]
    (tmp_path / "names.csv").rename(install / "listfile.csv")
    assert len(gx.Files(install / "Data").names()) == 3


def test_a_file_id_is_found_in_an_export_too(tmp_path):
    write_loose(tmp_path, {"listfile.csv": b"1;a/b c.blp", "a/bc.blp": RED, "unknown/2.blp": GREEN})
    assert [tuple(gx.load(id, data=tmp_path).to_array()[0, 0, :2]) for id in (1, "2")] == [(200, 0), (0, 200)]
    with pytest.raises(MissingFileError, match="file id 3: it is not found; a file id needs"):
        gx.load(3, data=tmp_path)


def picture(device, source, data=()):
    return gx.photograph(device, gx.load(source, data=data).scene(size=device.size))


def test_the_real_tree_draws_from_an_install_as_it_does_loose(device, tmp_path):
    path = modern("md21/world/kalimdor/winterspring/passivedoodads/trees/newwinterspringtree02.m2")
    files = {each.name: each.read_bytes() for each in path.parent.iterdir()}
    install = write_install(tmp_path, by_id(files, newwinterspringtree02=1, newwinterspringtree0200=508030))
    loose = picture(device, path)
    assert len(np.unique(loose.reshape(-1, 4), axis=0)) > 100
    assert np.array_equal(picture(device, 1, install), loose)


def test_a_model_finds_its_skin_skeletons_and_animations(tmp_path):
    model = gx.load(1, data=write_install(tmp_path, by_id(m2_skeletons.family(), model=1)))
    heights = [model.pose(name)[0, 2, 3] for name in ("Stand", "Run", "EmoteDance")]
    assert heights == [1, 2, 5]


@pytest.mark.filterwarnings("ignore:.*the built-in day is used")
def test_a_building_finds_its_groups_textures_and_doodads(device, tmp_path):
    doodad = M2File(274, chunked=True).files()
    house = wmo_files.maze((1, 1, 1), doors=0, materials=1, modern=True)
    house = replace(house, materials=[wmo_files.Material([7])], doodads=[wmo_files.Doodad(8, (1, 1, 1))])
    house.groups[0].doodads = [0]
    groups = {f"house_{n:03}": 500 + n for n in range(len(house.groups))}
    files = by_id(house.files() | doodad | {"7.blp": GREEN, "100.blp": RED}, house=1, model=8, **groups)
    loose = write_loose(tmp_path / "loose", house.files() | doodad | {"7.blp": GREEN, "100.blp": RED})
    (loose / "model.m2").rename(loose / "8.m2")
    drawn = picture(device, 1, write_install(tmp_path / "WoW", files))
    assert np.array_equal(drawn, picture(device, loose / "house.wmo"))
    assert (drawn[..., 1] > 2 * drawn[..., 2].astype(int)).any()


def write_map(top):
    parts = adt_files.adt(textures=(77,), split=True)
    wdt = adt_files.wdt([(32, 32)], 0x200, file_ids={(32, 32): (1, 2, 3)})
    return write_install(
        top, {9: wdt, 1: parts[".adt"], 2: parts["_obj0.adt"], 3: parts["_tex0.adt"], 77: GREEN}
    )


def test_a_map_finds_its_tiles_and_says_that_light_tables_are_not_read(device, tmp_path):
    terrain = gx.load(9, data=write_map(tmp_path))
    with pytest.warns(gx.GxWarning, match="light tables of clients from 6.0 on are not read"):
        red, green, blue, _ = gx.photograph(device, terrain.minimap((32, 32), size=device.size))[32, 32]
    assert (terrain.tiles, green > 100 > max(red, blue)) == (((32, 32),), True)


def test_the_commands_on_a_map_that_has_only_an_id(tmp_path, capsys):
    data = ["--data", str(write_map(tmp_path / "game"))]
    assert main(["check", "9", *data]) == 0
    assert main(["render", "9", *data, "--minimap", "--format", "blp", "-o", str(tmp_path / "out")]) == 1
    assert "give a listfile" in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_check_fails_on_an_id_that_is_not_installed(tmp_path, capsys):
    assert (
        main(["check", "7", "--data", str(write_install(tmp_path, [Stored(7, GREEN, where="nowhere")]))]) == 1
    )
    assert "not installed" in capsys.readouterr().out


WOLF = M2File(
    274,
    [Quad(), Quad([Layer([1])]), *(Quad(geoset=id) for id in (1, 101, 102, 201, 901))],
    [(11, 0, ""), (5, 0, "")],
    chunked=True,
)


def wolf_files(version=3, locked=0):
    """The wolf is file 1. Display 10 lacks its skin, and display 40 is of another model."""
    displays = {
        10: (3, [99, 0, 0, 0]),
        20: (3, [11, 0, 0, 13]),
        30: (3, [12, 0, 0, 13], {4: 2.0, 5: 0x1A33, 9: 6}),
        40: (4, [11, 0, 0, 0]),
    }
    moved = 2 * (version == 5)
    models = {3: [1, {16 + moved: 7, 19 + moved: 1.5}], 4: [2]}
    tables = creature_tables(displays, models, [(30, 102), (30, 201)], version=version, locked=locked)
    colors = {6: dict.fromkeys(range(3), [0xFF00FF00] * 3)}
    tables[db2_files.PARTICLE_COLORS] = db2_files.wdc(colors, 3, db2_files.PARTICLE_COLORS)[0]
    return by_id(WOLF.files(), model=1) | {11: RED, 12: GREEN, 13: BLUE} | tables


def skins(model):
    model.add_to(draws := gx.DrawList())
    textures = dict.fromkeys(draw.material.stages[0].texture for draw in draws)
    return "".join("RGB"[texture.to_array()[0, 0, :3].argmax()] for texture in textures)


@pytest.mark.parametrize("version", [3, 4, 5])
def test_a_creature_is_dressed_from_db2(tmp_path, version):
    install = write_install(tmp_path, wolf_files(version))
    wolf, chosen = gx.load(1, data=install), gx.Model.open(display=30, data=install)
    assert (wolf.displays, wolf.display, skins(wolf), wolf.geosets) == ((10, 20, 30), 20, "RB", {0, 901})
    assert (skins(chosen), chosen.geosets, chosen.scale, chosen.opacity) == ("GB", {0, 102, 201, 901}, 3, 0.2)
    assert chosen.particle_colors[11][0] == (0, 1, 0)
    assert pickle.loads(pickle.dumps(wolf)).with_display(30).scale == 3
    with pytest.raises(gx.GxError, match=r"display 40 is of 2\.m2"):
        wolf.with_display(40)


def test_a_loose_model_takes_its_skins_from_the_install_by_its_name(tmp_path):
    stored = [Stored(id, data, "creature/wolf/wolf.m2" * (id == 1)) for id, data in wolf_files().items()]
    path = write_loose(tmp_path, {"mod/Creature/Wolf/Wolf.m2": WOLF.files()["model.m2"]})
    assert (
        skins(gx.load(path / "mod/Creature/Wolf/Wolf.m2", data=write_install(tmp_path / "WoW", stored)))
        == "RB"
    )


def test_a_tables_locked_section_costs_only_its_rows(tmp_path):
    files = wolf_files(locked=2)
    table = files.pop(db2_files.DISPLAYS)
    locked = Stored(db2_files.DISPLAYS, table, modes="ZE", cuts=[int.from_bytes(table[120:124], "little")])
    write_install(tmp_path, [locked, *(Stored(*pair) for pair in files.items())])
    assert gx.load(1, data=tmp_path).displays == (10, 20)
    with pytest.raises(gx.GxError, match="no display 30; 2 of its rows are locked"):
        gx.load(1, data=tmp_path, display=30)
    write_loose(tmp_path, {"keys.txt": KEY_LIST.encode()})
    assert gx.load(1, data=[tmp_path, tmp_path / "keys.txt"]).displays == (10, 20, 30)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({db2_files.MODELS: b"WDB6 of Legion"}, "unsupported-table"),
        (by_id(M2File(274, textures=[(1, 0, "")], chunked=True).files(), model=1), "unsupported-character"),
    ],
    ids=["Legion", "character"],
)
def test_what_is_left_out_gets_a_warning(tmp_path, changes, code):
    with warnings.catch_warnings(record=True, action="always") as caught:
        gx.load(1, data=write_install(tmp_path, wolf_files() | changes))
    assert [each.message.code for each in caught].count(code) == 1


@pytest.fixture
def gxr(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "worker_count", lambda: 1)
    write_install(tmp_path / "WoW", wolf_files() | {50: b"M3DT and so on"})
    Path("names.csv").write_bytes(
        b"1;creature/wolf/wolf.m2\n11;creature/wolf/red.blp\n12;creature/wolf/green.blp"
    )
    return lambda line: (main(line.split()), *capsys.readouterr())


def middle(path):
    pixels = gx.Texture.open(path).to_array()
    return "RGB"[pixels[len(pixels) // 2, len(pixels) // 2, :3].argmax()]


@pytest.mark.parametrize(
    ("line", "made"),
    [
        ("render 1 -o a.png --geoset 0 --texture 5=11", {"a.png": "R"}),
        ("render --display 30 --texture 5=12 -o a.png", {"a.png": "G"}),
        ("render 1 12 --texture 5=11 -o out", {"out/1.png": "R"}),
        ("convert 11 12 -o out", {"out/11.png": "R", "out/12.png": "G"}),
        ("convert creature --data names.csv -o out", {"out/wolf/red.png": "R", "out/wolf/green.png": "G"}),
        ("convert creature/*/g* --data names.csv -o out", {"out/green.png": "G"}),
    ],
)
def test_the_command_takes_ids_folders_and_patterns(gxr, line, made):
    view = " --size 16 --angle 0,0" * line.startswith("render")
    assert gxr(f"{line} --data WoW --product wow{view}")[::2] == (0, "")
    assert {name: middle(name) for name in made} == made


@pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")
def test_the_command_draws_a_maps_minimaps(gxr):
    write_map(Path("Map"))
    assert gxr("render 9 --data Map --minimap --size 16 -o out")[0] == 0
    assert middle("out/9_32_32.png") == "G"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("77", "77: .*not in this build"),
        ("50", "an M3 model"),
        ("creature", "needs a listfile"),
        ("*.m2", "needs a listfile"),
    ],
)
def test_the_command_says_why_a_source_is_not_drawn(gxr, source, cause):
    status, _, error = gxr(f"render {source} --data WoW -o out")
    assert (status, bool(re.search(cause, error))) == (1, True), error


def test_info_and_check_take_a_file_id(gxr):
    assert "10, 20, 30" in gxr("info 1 --data WoW")[1]
    assert gxr("check 11 --data WoW")[1].startswith("1 file checked")
    assert "check-failed" not in gxr("check 1 --data WoW")[1]
