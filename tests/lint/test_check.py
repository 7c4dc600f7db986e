"""`gxr check` on a patch that is sound, and then damaged in one way at a time."""

import csv
import io
import json
import re
import struct
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import renderer as gx
from renderer.cli.main import main
from renderer.files.search import Search
from renderer.lint import assets
from renderer.lint.findings import ERRORS, WARNINGS
from renderer.lint.inspection import Target
from renderer.lint.stock import Stock
from tests.support import adt_files, m2_files, wmo_files
from tests.support.adt_files import Ground, Placed, adt, map_files, wdt
from tests.support.blp_files import noisy_dxt_blp, noisy_palette_blp, solid_dxt_blp, with_entry
from tests.support.chunk_files import chunk
from tests.support.creature_files import display
from tests.support.dbc_files import dbc
from tests.support.environment import ROOT, game_tree, python
from tests.support.m2_effects import Emitter
from tests.support.m2_files import Layer, M2File, Quad, busy
from tests.support.m2_skeletons import family
from tests.support.mpq_files import write_mpq
from tests.support.wmo_files import Doodad, Material, maze

BLP = noisy_dxt_blp(1, 32, 32)
WOLF, HOUSE, ISLE = "Creature/Wolf/Wolf", "World/House", "World/Maps/Isle/Isle"
GLOW, ANIM, TILE = "Spells/Glow.blp", f"{WOLF}0067-00.anim", f"{ISLE}_32_32.adt"
DISPLAYS, MODELS = "DBFilesClient/CreatureDisplayInfo.dbc", "DBFilesClient/CreatureModelData.dbc"
VIEW_COUNT = 0x44  # its place in the header
POINTER = b"version https://git-lfs.github.com/spec/v1\n" * 9


def put(data, place, number):
    return data[:place] + struct.pack("<I", number) + data[place + 4 :]


def png():
    Image.new("RGB", (4, 4)).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def wolf(version=264, **changes):
    return replace(busy(version), **changes).files(WOLF)


def house(*materials, doodad="Creature\\Wolf\\Wolf.mdx", listed=(0,)):
    built = maze((1, 1, 1), doodads=[Doodad(doodad)])
    built.materials, built.groups[0].doodads = materials or [Material(["World\\Wall.blp"])], listed
    return built.files(HOUSE)


def isle(flags=4, listed=None, **options):
    placed = {
        "doodads": [Placed("World\\Tree.m2", (0, 0, 0))],
        "buildings": [Placed("World\\House.wmo", (0, 0, 0))],
    }
    ground = {0: Ground([adt_files.Layer(0), adt_files.Layer(0, 100)])}
    return map_files({(32, 32): adt(ground=ground, **placed | options)}, flags, listed=listed)


def displays(*rows):
    return {DISPLAYS: dbc([display(1, 1, ["Grey", "ForNoSlot"]), *rows], 16)}


SOUND = {
    **wolf(),
    f"{WOLF}.m2": put(wolf()[f"{WOLF}.m2"], VIEW_COUNT, 2),
    f"{WOLF}01.skin": wolf()[f"{WOLF}00.skin"],
    **M2File(textures=[(0, 0, "World\\Leaf.tga")]).files("World/Tree"),
    **house(),
    **isle(),
    **displays(),
    MODELS: dbc([{0: 1, 2: "Creature\\Wolf\\Wolf.mdx"}, {0: 2, 2: "Creature\\Gone.mdx"}], 28),
    **dict.fromkeys(
        [GLOW, "Creature/Wolf/Grey.blp", "World/Wall.blp", "World/Leaf.blp", "Tileset/0.blp"], BLP
    ),
}


def without(*names):
    return dict.fromkeys(names)


def cut(name, lost):
    return {name: SOUND[name][:-lost]}


def write(folder, files):
    for name, data in files.items():
        if data is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    return folder


@pytest.fixture
def check(capsys, tmp_path, monkeypatch):
    """Gives the name and the file of each finding, once the status is seen to agree with them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("renderer.cli.check.FEW_FILES", 1000)

    def run(*words):
        status = main(["check", *map(str, words), "--json"])
        findings = json.loads(capsys.readouterr().out)["findings"]
        assert status == any(each["severity"] == "error" for each in findings)
        return {(each["name"], each["file"].replace("\\", "/").partition("/")[2]) for each in findings}

    return run


def one_layer(**options):
    return M2File(quads=[Quad([Layer(**options)])], textures=[(0, 0, GLOW)]).files("World/Tree")


# What is changed, the finding's name, and the file that it is about.
FAULTS = [
    (without(GLOW), "missing-texture", f"{WOLF}.m2"),
    (without("World/Wall.blp"), "missing-texture", f"{HOUSE}.wmo"),
    (without("Tileset/0.blp"), "missing-texture", TILE),
    (without("World/Leaf.blp") | {"World/Leaf.tga": png()}, "missing-texture", "World/Tree.m2"),
    (cut(GLOW, 400), "damaged", GLOW),
    (cut(GLOW, 1), "damaged", GLOW),
    ({GLOW: b""}, "damaged", GLOW),
    ({GLOW: POINTER}, "damaged", GLOW),
    ({GLOW: png()}, "not-blp", GLOW),
    ({GLOW: noisy_dxt_blp(1, 32, 24)}, "not-power-of-two", GLOW),
    ({GLOW: noisy_palette_blp(8, 8, version=1)}, "version", GLOW),
    ({GLOW: solid_dxt_blp(1, 32, 32, [0])}, "no-mips", GLOW),
    (without(GLOW) | {"Creature/Wolf/Glow.blp": BLP}, "misplaced", f"{WOLF}.m2"),
    (without(f"{WOLF}00.skin"), "missing-skin", f"{WOLF}.m2"),
    (without(f"{WOLF}01.skin"), "missing-skin", f"{WOLF}.m2"),
    (cut(f"{WOLF}00.skin", 30), "damaged", f"{WOLF}00.skin"),
    (cut(f"{WOLF}01.skin", 30), "damaged", f"{WOLF}01.skin"),
    (without(ANIM), "missing-anim", f"{WOLF}.m2"),
    (cut(ANIM, 16), "damaged", ANIM),
    ({ANIM: POINTER}, "damaged", ANIM),
    (cut(f"{WOLF}.m2", 200), "damaged", f"{WOLF}.m2"),
    ({f"{WOLF}.m2": put(SOUND[f"{WOLF}.m2"], 0xD8, 9999)}, "damaged", f"{WOLF}.m2"),  # collision triangles
    ({f"{WOLF}.m2": put(SOUND[f"{WOLF}.m2"], 0x100, 9999)}, "damaged", f"{WOLF}.m2"),  # events
    ({f"{WOLF}.m2": put(SOUND[f"{WOLF}.m2"], 4, 999)}, "damaged", f"{WOLF}.m2"),
    (wolf(272), "version", f"{WOLF}.m2"),
    (wolf(256), "version", f"{WOLF}.m2"),
    (one_layer(blend=7), "blend-mode", "World/Tree.m2"),
    (one_layer(blend=8), "blend-mode", "World/Tree.m2"),
    (wolf(emitters=[Emitter(blend=7, texture=1)]), "blend-mode", f"{WOLF}.m2"),
    (wolf(emitters=[Emitter(model="Gone.mdx", texture=1)]), "missing-model", f"{WOLF}.m2"),
    (wolf(emitters=[Emitter(texture=5)]), "bad-index", f"{WOLF}.m2"),
    (one_layer(shader=0x8009), "shader", "World/Tree.m2"),
    (wolf(textures=[*busy().textures, (0, 0, "Gone.blp")]), "missing-unused", f"{WOLF}.m2"),
    (wolf(textures=[(11, 0, ""), (0, 0, "")]), "unnamed", f"{WOLF}.m2"),
    (without("Creature/Wolf/Grey.blp"), "missing-display-skin", f"{WOLF}.m2"),
    (displays(display(2, 1, ["Red"])), "missing-display-skin", f"{WOLF}.m2"),
    (cut(MODELS, 3) | without(DISPLAYS), "damaged", MODELS),
    ({DISPLAYS: dbc([display(1, 1)], 12)}, "version", DISPLAYS),
    (without(f"{HOUSE}_001.wmo"), "missing-group", f"{HOUSE}.wmo"),
    (cut(f"{HOUSE}_000.wmo", 20), "damaged", f"{HOUSE}_000.wmo"),
    ({f"{HOUSE}_000.wmo": SOUND[f"{HOUSE}_000.wmo"].partition(b"VCOM")[0]}, "damaged", f"{HOUSE}_000.wmo"),
    (cut(f"{HOUSE}.wmo", 8), "damaged", f"{HOUSE}.wmo"),
    ({f"{HOUSE}.wmo": SOUND[f"{HOUSE}.wmo"].partition(b"GOFM")[0]}, "damaged", f"{HOUSE}.wmo"),
    ({f"{HOUSE}_000_lod1.wmo": SOUND[f"{HOUSE}_000.wmo"][:200]}, "damaged", f"{HOUSE}_000_lod1.wmo"),
    (house(doodad="Gone.mdx"), "missing-doodad", f"{HOUSE}.wmo"),
    (house(listed=[0, 7]), "bad-index", f"{HOUSE}.wmo"),
    (house(Material([GLOW], blend=13)), "blend-mode", f"{HOUSE}.wmo"),
    (house(Material([GLOW] * 2, shader=13)), "shader", f"{HOUSE}.wmo"),
    (house(Material([77])) | {"World/77.blp": BLP}, "version", f"{HOUSE}.wmo"),
    (without("World/Tree.m2", "World/Tree00.skin"), "missing-doodad", TILE),
    (without(*house()), "missing-building", TILE),
    (without(TILE), "missing-tile", f"{ISLE}.wdt"),
    (
        {f"{ISLE}.wdt": wdt(building=Placed("Gone.wmo", (0, 0, 0)))} | without(TILE),
        "missing-building",
        f"{ISLE}.wdt",
    ),
    (cut(TILE, 3000), "damaged", TILE),
    (cut(TILE, 4), "damaged", TILE),
    ({TILE: isle(gap=bytes(8))[TILE][:-4]}, "damaged", TILE),
    ({f"{ISLE}.wdt": wdt([(32, 32)], 0)}, "alpha-format", TILE),
    ({f"{ISLE}.wdt": wdt([], 4)}, "unlisted-tile", TILE),
    (isle(split=True), "version", TILE),
    ({"Stray00.skin": SOUND[f"{WOLF}00.skin"]}, "no-owner", "Stray00.skin"),
    # Our own gaps.
    ({"Bytes.dbc": struct.pack("<4s4I", b"WDBC", 1, 2, 2, 1) + bytes(3)}, "not-checked", "Bytes.dbc"),
    ({f"{HOUSE}.wmo": SOUND[f"{HOUSE}.wmo"].replace(b"TMOM", b"3MOM")}, "not-checked", f"{HOUSE}.wmo"),
]


@pytest.mark.parametrize(
    ("change", "name", "file"), FAULTS, ids=[f"{name} {file}" for _, name, file in FAULTS]
)
def test_each_fault_is_found_alone(check, tmp_path, change, name, file):
    write(tmp_path / "patch", SOUND | change)
    assert check("patch", "--client", "wrath") == {(name, file)}


def test_a_sound_patch_passes_loose_and_packed(check, tmp_path):
    write(tmp_path / "patch", {name.upper(): data for name, data in SOUND.items()} | {"notes.txt": b""})
    write_mpq(tmp_path / "dist/patch-x.mpq", SOUND)
    assert check("patch", "dist", "--client", "wrath") == set()


def test_oddities_of_the_games_own_files_pass(check, tmp_path):
    group = SOUND[f"{HOUSE}_001.wmo"]
    oddities = {
        GLOW: with_entry(BLP[:-8], 5, size=4294963340),
        "Interface/Icon.blp": solid_dxt_blp(1, 32, 32, [0]),
        f"{HOUSE}_001.wmo": put(group, 16, len(group) + 12),
        TILE: put(SOUND[TILE], SOUND[TILE].index(b"FDOM") + 8 + 56, 0x5558),  # a building's flags
        "Tileset/0.blp": None,
        "Tileset/0_s.blp": BLP,
    }
    assert check(write(tmp_path / "patch", SOUND | oddities | cut(f"{HOUSE}_000.wmo", 4))) == set()


def test_an_archive_is_held_to_its_names(check, tmp_path):
    files = SOUND | {"Creature/Wolf/Glow.blp": SOUND[GLOW]} | cut(ANIM, 16)
    write_mpq(tmp_path / "patch.mpq", {name: data for name, data in files.items() if name != GLOW})
    assert check("patch.mpq") == {("missing-texture", f"{WOLF}.m2"), ("damaged", ANIM)}


def test_one_file_leads_to_the_errors_of_all_that_it_names(check, tmp_path):
    write(tmp_path / "patch", SOUND | cut(GLOW, 1) | {"World/Wall.blp": solid_dxt_blp(1, 32, 32, [0])})
    assert check(f"patch/{ISLE}.wdt") == check(f"{ISLE}.wdt", "--data", "patch") == {("damaged", GLOW)}


@pytest.mark.parametrize("version", m2_files.VERSIONS)
def test_without_a_client_each_version_is_its_own(check, tmp_path, version):
    write(tmp_path / "patch", wolf(version) | {GLOW: BLP})
    assert check("patch") == set()
    expected = {256: {"version"}, 260: {"version"}, 264: {"old-version"}, 272: set(), 274: {"version"}}
    assert {name for name, _ in check("patch", "--client", "cataclysm")} == expected[version]


@pytest.mark.parametrize(
    ("change", "name", "file"),
    [
        (without("500.skel"), "missing-skeleton", "model.m2"),
        (without("600.skel"), "missing-skeleton", "model.m2"),
        (without("603.anim"), "missing-anim", "model.m2"),
        ({"200.skin": put(family()["200.skin"], 48, 999)}, "damaged", "200.skin"),  # shadow batches
        ({"502.anim": chunk("BSFA")}, "damaged", "502.anim"),
        (
            {"model.m2": family()["model.m2"] + b"SFID" + struct.pack("<3I", 8, 200, 9)},
            "missing-skin",
            "model.m2",
        ),
    ],
)
def test_files_that_go_by_id(check, tmp_path, change, name, file):
    files = family() | {"100.blp": BLP}
    assert check(write(tmp_path / "sound", files), "--client", "legion") == set()
    assert check(write(tmp_path / "patch", files | change)) == {(name, file)}


def test_stock_files_come_from_the_data_or_from_a_list(check, capsys, tmp_path):
    own = {name: SOUND[name] for name in (TILE, f"{WOLF}.m2", f"{HOUSE}.wmo")}
    write(tmp_path / "patch", own)
    # The stock tree lacks its texture, which is no fault of the patch.
    write_mpq(tmp_path / "game/Data/common.mpq", {k: v for k, v in SOUND.items() if "Leaf" not in k})
    main(["info", "/", "--data", "game", "--list"])
    (tmp_path / "stock.txt").write_text(capsys.readouterr().out, "utf-16")
    (tmp_path / "ids.csv").write_text("".join(f"{n};{name.lower()}\r\n" for n, name in enumerate(SOUND)))
    names = {name for name, _ in check("patch")}
    assert names == {f"missing-{kind}" for kind in ("texture", "skin", "anim", "group", "doodad")}
    for words in ("--data", "game"), ("--stock", "stock.txt"), ("--stock", "ids.csv"):
        assert check("patch", *words) == set()
    assert check("patch", *(f"--ignore={name}" for name in names)) == set()


def test_a_part_is_checked_against_its_owner_in_the_data(check, tmp_path):
    write_mpq(tmp_path / "game.mpq", SOUND)
    write(tmp_path / "patch", cut(ANIM, 16) | cut(f"{HOUSE}_001.wmo", 20))
    assert check("patch", "--data", "game.mpq") == {("damaged", ANIM), ("damaged", f"{HOUSE}_001.wmo")}


def test_only_the_rows_that_a_patch_changes_count(check, tmp_path):
    stock = display(8, 2), display(9, 1, ["Lost"])
    write_mpq(tmp_path / "game.mpq", SOUND | displays(*stock))

    def found(*rows):
        write(tmp_path / "patch", displays(*stock, *rows))
        return {name for name, _ in check("patch", "--data", "game.mpq")}

    assert found(display(20, 1, ["Grey"])) == set()
    assert found(display(20, 1, ["Red"])) == {"missing-display-skin"}
    assert found(display(20, 2)) == found(display(20, 55)) == {"missing-model"}
    write(tmp_path / "moved", {MODELS: SOUND[MODELS].replace(b"Wolf.mdx", b"Worg.mdx")})
    assert check("moved", "--data", "game.mpq") == {("missing-model", MODELS)}


def test_bad_paths_fail(check, capsys, tmp_path):
    assert check("no/such.m2") == {("unreadable", "such.m2")}
    assert main(["check", str(tmp_path)]) == 1
    assert "found no .blp" in capsys.readouterr().err
    write(tmp_path / "dist", {"patch.mpq": POINTER, GLOW: png()})
    assert check("dist") == {("unreadable", "patch.mpq"), ("not-blp", GLOW)}


def test_a_fault_of_ours_fails_no_build(check, tmp_path, monkeypatch):
    monkeypatch.setitem(assets.CHECKS, ".blp", lambda _: 1 / 0)
    assert check(write(tmp_path / "patch", {GLOW: BLP}).name) == {("not-checked", GLOW)}


def test_many_files_in_processes_with_no_gl(tmp_path):
    write(tmp_path / "patch", SOUND | {f"Bad/{n}\x1b.blp": png() for n in range(25)})
    blocked = "import sys; sys.modules.update(glcontext=None, glfw=None, **{'renderer.gl': None})"
    code = f"{blocked}; from renderer.cli.main import command; command()"
    result = python("-c", code, "check", "patch", cwd=tmp_path)
    *listed, total, last = result.stdout.splitlines()
    assert (result.returncode, result.stderr, len(listed)) == (1, "", 20)
    assert "\x1b" not in result.stdout
    assert total.startswith("error: 25 of not-blp")
    assert last == "37 files checked: 25 errors, 0 warnings"


@settings(max_examples=150)
@given(st.data())
def test_any_damage_is_a_finding_and_no_exception(data):
    files = dict(data.draw(st.sampled_from(SAMPLES)))
    name = data.draw(st.sampled_from([name for name in files if not name.endswith(".blp")]))
    place = data.draw(st.integers(0, len(files[name]) // 4 - 1)) * 4
    number = data.draw(st.sampled_from([None, 0, 1, 255, 0xFFFF, 2**31, 2**32 - 1]))
    files[name] = files[name][:place] if number is None else put(files[name], place, number)
    game = gx.Files(files)
    inspection = assets.inspect(Search.of(next(iter(files)), game), Target(None, game, Stock()))
    assert {each.name for each in inspection.findings} <= {*ERRORS, *WARNINGS}


SAMPLES = [*m2_files.samples(), *wmo_files.samples(), family(), wolf(emitters=[Emitter()])]


def test_the_manual_lists_every_finding():
    page = (ROOT / "docs/check.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `(\w[\w-]+)` \|", page, re.M) == [*ERRORS, *WARNINGS]


def test_real_files_that_are_whole_pass(check):
    jade = game_tree("jadeforest")
    assert check(game_tree("wow-spells"), jade / "world/wmo", jade / "tileset", "--client", "wrath") == set()
    assert {name for name, _ in check(game_tree("improved-models"))} <= set(WARNINGS)


def test_real_tiles_lack_what_the_index_says(capsys):
    tile = game_tree("jadeforest") / "world/maps/jadeforest/jadeforest_33_30.adt"
    with game_tree("MISSING.tsv").open(encoding="utf-8") as index:
        absent = {name for file, name in csv.reader(index, delimiter="\t") if file.endswith(tile.name)}
    assert main(["check", str(tile), "--json"]) == 1
    found = [
        each for each in json.loads(capsys.readouterr().out)["findings"] if each["file"].endswith(".adt")
    ]
    assert {each["subject"].lower().replace("\\", "/") for each in found} == {
        n.lower().replace("\\", "/") for n in absent
    }
