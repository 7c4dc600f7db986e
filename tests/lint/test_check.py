"""`gxr check` as a whole: what it follows, what it holds against a patch, and what it prints."""

import csv
import json
import os
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import renderer as gx
from renderer.cli.check_jobs import check_all
from renderer.cli.inputs import Input
from renderer.cli.main import main
from renderer.errors import collecting_warnings
from renderer.files.search import Search
from renderer.lint import assets
from renderer.lint.inspection import Target
from renderer.lint.stock import Stock
from tests.lint.patch import (
    ANIM,
    BLP,
    DISPLAYS,
    EAST,
    GLOW,
    GROUP,
    MODEL,
    MODELS,
    POINTER,
    ROOT,
    SKIN,
    TILE,
    WDL,
    WDT,
    bounded,
    displays,
    house,
    model,
    png,
    put,
    sound,
    start,
    tile,
    without,
    wolf,
    word,
    write,
)
from tests.support import m2_files, wmo_files
from tests.support.adt_files import wdt
from tests.support.blp_files import solid_dxt_blp
from tests.support.chunk_files import chunk
from tests.support.creature_files import display
from tests.support.dbc_files import dbc
from tests.support.environment import game_tree, python
from tests.support.m2_files import busy
from tests.support.m2_skeletons import family
from tests.support.mpq_files import write_mpq

SOUND = sound()


def cut(name, lost):
    return {name: SOUND[name][:-lost]}


def names(found):
    return {name for name, _ in found}


def test_a_sound_patch_passes_loose_and_packed(check, tmp_path):
    write(tmp_path / "patch", {name.upper(): data for name, data in SOUND.items()} | {"notes.txt": b""})
    write_mpq(tmp_path / "dist/patch-x.mpq", SOUND)
    assert check("patch", "dist", "--client", "wrath") == check("patch") == set()


def test_oddities_of_the_games_own_files_pass(check, tmp_path):
    group = SOUND[GROUP]
    oddities = {
        "Interface/Icon.blp": solid_dxt_blp(1, 32, 32, [0], flag=0),
        GROUP: put(group, 16, "I", len(group) + 12),
        TILE: put(SOUND[TILE], start(SOUND[TILE], "MODF") + 56, "H", 0x5558),  # a building's flags
        "World/House_777.wmo": SOUND[ROOT],  # a root with the name of a group
        "World/House_777_000.wmo": group,
        "World/House_777_001.wmo": SOUND["World/House_001.wmo"],
    }
    assert check(write(tmp_path / "patch", SOUND | oddities)) == set()
    write(tmp_path / "patch", {"World/House_777.wmo": SOUND[ROOT][:-8]})
    assert check("patch") == {("damaged", "World/House_777.wmo")}


def test_an_archive_is_held_to_its_names(check, tmp_path):
    files = SOUND | {"Creature/Wolf/Glow.blp": SOUND[GLOW]} | cut(ANIM, 16)
    write_mpq(tmp_path / "patch.mpq", {name: data for name, data in files.items() if name != GLOW})
    assert check("patch.mpq") == {("missing-texture", MODEL), ("damaged", ANIM)}


@pytest.mark.parametrize(
    ("name", "loaded"),
    [("patch-10.MPQ", False), ("my-mod.mpq", False), ("patch-Z.MPQ", True), ("patch-enUS-4.MPQ", True)],
)
def test_the_name_of_an_archive(check, tmp_path, name, loaded):
    write_mpq(tmp_path / "dist" / name, {GLOW: BLP})
    assert check("dist") == (set() if loaded else {("archive-name", name)})


def test_files_that_an_archive_does_not_list(findings, tmp_path):
    write_mpq(tmp_path / "patch-a.mpq", {GLOW: BLP, "Other.blp": b""}, listed=[GLOW])
    write_mpq(tmp_path / "patch-b.mpq", {GLOW: BLP, "C:\\Other.blp": b""})
    found = findings("patch-a.mpq", "patch-b.mpq")
    assert [(each["name"], each["file"]) for each in found] == [
        ("unlisted-files", f"patch-{x}.mpq") for x in "ab"
    ]


def test_a_garbled_hash_table_is_an_error(check, tmp_path):
    data = write_mpq(
        tmp_path / "dist/patch-a.mpq", {f"Interface/{n}.blp": BLP for n in range(20)}
    ).read_bytes()
    assert check("dist") == set()
    hashes = word(data, 16)
    write(tmp_path / "dist", {"patch-a.mpq": put(data, hashes, "B", data[hashes] ^ 1)})
    assert ("damaged", "patch-a.mpq") in check("dist")


def test_a_building_with_a_later_shader_is_noticed_without_a_client(check, tmp_path):
    later = house(wmo_files.Material(["World\\Wall.blp"] * 2, shader=9))
    assert check(write(tmp_path / "patch", sound("building") | later).name) == {("mixed-versions", ROOT)}


def test_a_fault_of_a_tile_hides_no_step(check, tmp_path):
    raised = tile((33, 32), height=lambda x, y: 20)[EAST]
    files = sound("map") | {WDT: wdt([(32, 32), (33, 32)], 4), WDL: None, EAST: put(raised, 24, "I", 0)}
    assert check(write(tmp_path / "patch", files).name) == {
        ("bad-offset", EAST),
        ("step", EAST),
        ("step", TILE),
    }


def test_one_file_leads_to_the_errors_of_all_that_it_names(check, tmp_path):
    write(
        tmp_path / "patch",
        SOUND | cut("World/Leaf.blp", 99) | {"World/Wall.blp": solid_dxt_blp(1, 32, 32, [0])},
    )
    assert check(f"patch/{WDT}") == check(WDT, "--data", "patch") == {("damaged", "World/Leaf.blp")}


READERS = {256: "vanilla", 260: "tbc", 264: "wrath", 272: "cataclysm", 274: "legion"}


@pytest.mark.parametrize("version", m2_files.VERSIONS)
def test_each_client_reads_its_own_version(check, tmp_path, version):
    write(tmp_path / "patch", wolf(version) | {GLOW: BLP})
    assert check("patch") == check("patch", "--client", READERS[version]) == set()
    expected = {256: {"version"}, 260: {"version"}, 264: {"old-version"}, 272: set(), 274: {"version"}}
    assert names(check("patch", "--client", "cataclysm")) == expected[version]
    assert names(check("patch", "--client", "tbc")) == (set() if version == 260 else {"version"})


def test_a_wrath_model_in_a_patch_for_vanilla_has_a_wrong_version_and_no_missing_skin(check, tmp_path):
    old = model("Spells/Old", version=256, textures=[(0, 0, GLOW)])
    write(tmp_path / "patch", wolf() | without(SKIN) | old | {GLOW: BLP})
    assert check("patch") == check("patch", "--client", "vanilla") == {("version", MODEL)}
    write(tmp_path / "other", wolf() | {GLOW: BLP})
    assert check("other", "patch/Spells") == set()  # they are two patches
    write(tmp_path / "other", model("Spells/New", textures=[(0, 0, GLOW)]) | old)
    assert check("other") == {("mixed-versions", "Spells/Old.m2")}


def test_a_map_for_vanilla_lacks_what_came_with_wrath(check, tmp_path):
    files = tile(doodads=[], buildings=[], encoding=4) | {WDT: wdt([(32, 32)], 0), "Tileset/0.blp": BLP}
    assert check(write(tmp_path / "patch", files).name, "--client", "vanilla") == {("never-drawn", TILE)}
    write(tmp_path / "patch", tile(doodads=[], buildings=[], liquids=None) | {WDT: SOUND[WDT]})
    assert check("patch", "--client", "tbc") == {("version", WDT)}


def test_a_split_tile_is_checked_with_its_parts(check, tmp_path):
    files = tile(split=True, doodads=[], buildings=[]) | {"Tileset/0.blp": BLP}
    assert check(write(tmp_path / "sound", files)) == set()
    assert check(write(tmp_path / "a", files | without(TILE.replace(".", "_obj0."))).name) == {
        ("missing-tile", TILE)
    }
    assert check(write(tmp_path / "b", files | without(TILE.replace(".", "_tex0."))).name) == {
        ("missing-tile", TILE)
    }
    assert check(write(tmp_path / "c", files | without("Tileset/0.blp")).name) == {("missing-texture", TILE)}


@pytest.mark.parametrize(
    ("change", "name", "file"),
    [
        (without("500.skel"), "missing-skeleton", "model.m2"),
        (without("600.skel"), "missing-skeleton", "model.m2"),
        (without("603.anim"), "missing-anim", "model.m2"),
        ({"200.skin": put(family()["200.skin"], 48, "I", 999)}, "damaged", "200.skin"),  # shadow batches
        ({"502.anim": chunk("BSFA")}, "damaged", "502.anim"),
        (
            {"model.m2": bounded(family())["model.m2"] + b"SFID" + struct.pack("<3I", 8, 200, 9)},
            "missing-skin",
            "model.m2",
        ),
    ],
)
def test_files_that_go_by_id(check, tmp_path, change, name, file):
    files, ignoring = bounded(family()) | {"tree_100.blp": BLP}, "--ignore=no-texture"
    assert check(write(tmp_path / "sound", files), "--client", "legion", ignoring) == set()
    assert check(write(tmp_path / "patch", files | change), ignoring) == {(name, file)}


def test_the_models_of_one_folder_share_one_pass_over_its_names(check, tmp_path, monkeypatch):
    passes, names_beside = [], Search.names_beside
    monkeypatch.setattr(Search, "names_beside", lambda *args: passes.append(0) or names_beside(*args))
    data = bounded(busy(274, chunked=True).files())["model.m2"]
    assert len(check(write(tmp_path / "patch", {f"{n}.m2": data for n in range(9)}))) > 9
    assert len(passes) == 1


def test_stock_files_come_from_the_data_or_from_a_list(check, capsys, tmp_path):
    write(tmp_path / "patch", {name: SOUND[name] for name in (TILE, MODEL, ROOT)})
    # The stock tree lacks its texture, which is no fault of the patch.
    write_mpq(tmp_path / "game/Data/common.mpq", {k: v for k, v in SOUND.items() if "Leaf" not in k})
    main(["info", "/", "--data", "game", "--list"])
    (tmp_path / "stock.txt").write_text(capsys.readouterr().out, "utf-16")
    (tmp_path / "ids.csv").write_text("".join(f"{n};{name.lower()}\r\n" for n, name in enumerate(SOUND)))
    missing = names(check("patch"))
    assert missing == {f"missing-{kind}" for kind in ("texture", "skin", "anim", "group", "doodad")}
    for words in ("--data", "game"), ("--stock", "stock.txt"), ("--stock", "ids.csv"):
        assert check("patch", *words) == set()
    assert check("patch", *(f"--ignore={name}" for name in missing)) == set()


def test_a_part_is_checked_with_its_owner_in_the_data(check, tmp_path):
    write_mpq(tmp_path / "game.mpq", SOUND)
    write(tmp_path / "patch", cut(ANIM, 16) | cut(GROUP, 20))
    assert check("patch", "--data", "game.mpq") == {("damaged", ANIM), ("damaged", GROUP)}


def test_a_tile_is_compared_with_its_neighbours_in_the_data(check, tmp_path):
    write_mpq(tmp_path / "game.mpq", SOUND | {WDT: wdt([(32, 32), (33, 32)], 4)})
    write(tmp_path / "patch", tile((33, 32), height=lambda x, y: 3))
    assert check("patch", "--data", "game.mpq") == {("step", EAST)}


def test_only_the_displays_that_a_patch_changes_count(check, tmp_path):
    stock = display(8, 2), display(9, 1, ["Lost"])
    models = dbc([{0: 1, 2: "Creature\\Wolf\\Wolf.mdx"}, {0: 2, 2: "Creature\\Gone.mdx"}], 28)
    write_mpq(tmp_path / "game.mpq", SOUND | displays(*stock) | {MODELS: models})

    def found(*rows):
        write(tmp_path / "patch", displays(*stock, *rows))
        return names(check("patch", "--data", "game.mpq"))

    assert found(display(20, 1, ["Grey"])) == set()
    assert found(display(20, 1, ["Red"])) == {"missing-display-skin"}
    assert found(display(20, 2)) == {"missing-model"}
    assert found(display(20, 55)) == {"missing-model", "missing-row"}


@pytest.mark.parametrize(
    ("table", "fields", "field", "stored", "file", "name"),
    [
        ("CreatureModelData", 28, 2, "World\\Tree.mdx", "World/Tree.m2", "missing-model"),
        ("GameObjectDisplayInfo", 19, 1, "World\\House.wmo", ROOT, "missing-building"),
        ("SpellVisualEffectName", 7, 2, "World\\Tree.mdl", "World/Tree.m2", "missing-model"),
        ("CreatureDisplayInfoExtra", 21, 20, "A.blp", "Textures/BakedNpcTextures/A.blp", "missing-texture"),
        ("ItemDisplayInfo", 25, 3, "A", "Item/ObjectComponents/Shield/A.blp", "missing-texture"),
        ("ItemDisplayInfo", 25, 5, "A.tga", "Interface/Icons/A.blp", "missing-texture"),
        ("ItemDisplayInfo", 25, 1, "A.mdx", "Item/ObjectComponents/Head/A_HuM.m2", "missing-model"),
        ("ItemDisplayInfo", 25, 17, "A", "Item/TextureComponents/HandTexture/A_F.blp", "missing-texture"),
        ("LiquidType", 45, 15, "XTextures\\a.%d.blp", "XTextures/a.1.blp", "missing-texture"),
        ("Map", 66, 1, "Isle", WDT, "missing-map"),
    ],
)
def test_the_files_that_new_rows_name(check, tmp_path, table, fields, field, stored, file, name):
    path, dead = f"DBFilesClient/{table}.dbc", {0: 1, field: "Dead.mdx"}
    write(tmp_path / "game", {path: dbc([dead], fields)})
    write(tmp_path / "patch", {path: dbc([dead, {0: 2, field: stored}], fields)})
    (tmp_path / "stock.txt").write_text(file)
    assert check("patch", "--data", "game") == {(name, path)}
    assert check("patch", "--data", "game", "--stock", "stock.txt") == set()


def test_a_table_is_held_to_the_layout_of_the_one_in_the_data(check, tmp_path):
    other = "DBFilesClient/Spell.dbc"
    write(tmp_path / "game", {other: dbc([[1]], 9)} | displays())
    write(tmp_path / "patch", {other: dbc([[1]], 8), DISPLAYS: dbc([], 12)})
    assert check("patch", "--data", "game") == {("table-layout", other), ("version", DISPLAYS)}


def test_a_stock_table_makes_one_warning(findings, tmp_path):
    write(tmp_path / "patch", {MODELS: dbc([{0: n, 2: f"{n}.mdx"} for n in range(101)], 28)})
    assert [(each["name"], each["occurrences"]) for each in findings("patch")] == [("missing-row-file", 101)]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("world/old", {"New"}),
        ("World\\Old\\", {"New"}),
        ("./patch/World/Old", {"New"}),
        ("OLD", {"New"}),
        ("*/New/a.blp", {"Old"}),
        ("*.blp", set()),
        ("Ol", {"Old", "New"}),
        ("Old/World", {"Old", "New"}),
    ],
)
def test_findings_are_ignored_by_path(check, tmp_path, pattern, left):
    write(tmp_path / "patch", {f"World/{folder}/a.blp": png() for folder in ("Old", "New")})
    assert {file.split("/")[1] for _, file in check("patch", "--ignore-path", pattern)} == left


def test_brackets_in_an_ignored_path_are_plain_letters(findings, tmp_path):
    write(tmp_path / "patch", {"WoW [3.3.5]/a.blp": png(), "WoW 3/a.blp": png()})
    assert ["WoW 3" in each["file"] for each in findings("patch", "--ignore-path", "WoW [3.3.5]")] == [True]


def test_tiles_in_the_data_are_held_to_the_patchs_wdt(check, tmp_path):
    write(tmp_path / "game", sound("map"))
    for flags, expected in (4, set()), (0, {("alpha-format", TILE)}):
        write(tmp_path / "patch", {WDT: wdt([(32, 32)], flags)})
        assert check("patch", "--data", "game") == expected


def test_strict_fails_on_a_warning(findings, tmp_path):
    write(tmp_path / "patch", {GLOW: solid_dxt_blp(1, 32, 32, [0])})
    assert [main(["check", "patch", *words]) for words in ((), ("--strict",))] == [0, 1]


def test_a_line_says_where_what_and_how_sure(findings, capsys, tmp_path):
    data = SOUND[MODEL]
    vertices = struct.unpack_from("<I", data, 0x40)[0]
    write(
        tmp_path / "patch",
        sound("model") | {MODEL: put(put(data, vertices + 60, "B", 9), vertices + 108, "B", 0)},
    )
    main(["check", "patch"])
    assert capsys.readouterr().out.replace("\\", "/").splitlines()[0] == (
        f"patch/{MODEL}: warning: vertex 1 and 1 more: its bone weights add up to 9, not 255. "
        "Likely: the vertex is pulled out of place. [bad-weights]"
    )


def test_annotations_on_github(findings, capsys, tmp_path, monkeypatch):
    write(tmp_path / "patch", {"a,b%0A.blp": png()})
    write_mpq(tmp_path / "patch/patch-x.mpq", {GLOW: solid_dxt_blp(1, 32, 32, [0])})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.chdir(tmp_path / "patch")
    assert main(["check", "."]) == 1
    warning, error, _ = capsys.readouterr().out.splitlines()
    assert warning.startswith(f"::warning file=patch/patch-x.mpq,title=no-mips::patch-x.mpq/{GLOW}: ")
    assert error.startswith("::error file=patch/a%2Cb%250A.blp,title=not-blp::a,b%250A.blp: error: ")
    assert len(findings(".")) == 2  # JSON stays JSON


def test_bad_paths_fail(check, capsys, tmp_path):
    assert check("no/such.m2") == {("unreadable", "such.m2")}
    assert main(["check", str(write(tmp_path / "text", {"notes.txt": b""}))]) == 1
    assert "found no .blp" in capsys.readouterr().err
    assert check("text/notes.txt") == {("not-checked", "notes.txt")}
    write(tmp_path / "dist", {"patch.mpq": POINTER, GLOW: png()})
    assert check("dist") == {("unreadable", "patch.mpq"), ("not-blp", GLOW)}


def test_a_fault_of_ours_fails_the_run_and_spares_the_other_files(check, tmp_path, monkeypatch):
    monkeypatch.setitem(assets.CHECKS, ".dbc", lambda _: 1 / 0)
    write(tmp_path / "patch", {GLOW: png(), MODELS: b""})
    assert check("patch") == {("check-failed", MODELS), ("not-blp", GLOW)}


@pytest.mark.skipif(os.name == "nt", reason="only a forked process inherits the changed check")
def test_a_process_that_dies_costs_one_file(tmp_path):
    write(tmp_path / "patch", {f"{n}.blp": png() for n in range(99)} | {"a.dbc": b""})
    fatal = "import os; from renderer.lint.assets import CHECKS; CHECKS['.dbc'] = lambda _: os._exit(3)"
    result = python(
        "-c",
        f"{fatal}; from renderer.cli.main import command; command()",
        "check",
        "patch",
        "--json",
        cwd=tmp_path,
    )
    found = [each["name"] for each in json.loads(result.stdout)["findings"]]
    assert (result.returncode, found.count("not-blp"), found.count("check-failed")) == (1, 99, 1)


def test_many_files_in_processes_with_no_gl(tmp_path):
    write(tmp_path / "patch", SOUND | {f"Bad/{n}\x9b.blp": png() for n in range(25)})
    blocked = "import sys; sys.modules.update(glcontext=None, glfw=None, **{'renderer.gl': None})"
    code = f"{blocked}; from renderer.cli.main import command; command()"
    result = python("-c", code, "check", "patch", cwd=tmp_path, GITHUB_ACTIONS=None)
    *listed, total, last = result.stdout.splitlines()
    assert (result.returncode, result.stderr, len(listed)) == (1, "", 20)
    assert "\x9b" not in result.stdout
    assert total.startswith("error: 25 of not-blp")
    assert last == "38 files checked: 25 errors, 0 warnings"


def first(name, files):
    return {name: files[name]} | files


SAMPLES = [
    *m2_files.samples(),
    *wmo_files.samples(),
    family(),
    wolf(256),
    first(MODEL, sound("model")),
    first(MODELS, sound("model")),
    first(ROOT, sound("building")),
    {TILE: SOUND[TILE]},
]


def _explains(finding):
    """Whether loading may refuse a file that has this finding. A missing texture is no reason to."""
    return finding.name == "not-checked" or (
        finding.is_error and finding.name not in ("missing-texture", "missing-doodad")
    )


@settings(max_examples=150)
@given(st.data())
def test_damage_raises_nothing_and_what_loading_refuses_is_an_error(data):
    files = dict(SAMPLES[data.draw(st.integers(0, len(SAMPLES) - 1))])
    name = data.draw(st.sampled_from([name for name in files if not name.endswith(".blp")]))
    place = data.draw(st.integers(0, min(len(files[name]) // 4, 4000) - 1)) * 4
    number = data.draw(st.sampled_from([None, 0, 1, 255, 0xFFFF, 2**31, 2**32 - 1]))
    files[name] = files[name][:place] if number is None else put(files[name], place, "I", number)
    game, source = gx.Files(files), next(iter(files))
    found, _ = check_all([Input(source, source, in_data=True)], Target(None, game, Stock()))
    assert "check-failed" not in {each.name for each in found}, found
    if not source.endswith(".dbc") and not any(_explains(each) for each in found):
        with collecting_warnings(lambda _: None):
            gx.load(source, data=game)


def test_real_files_that_are_whole_pass(check):
    jade = game_tree("jadeforest")
    assert check(jade / "world/wmo", jade / "tileset", "--client", "wrath") == set()
    assert names(check(game_tree("wow-spells"), "--client", "wrath")) == {"odd-value"}  # junk in four lookups


def test_real_files_have_no_error_but_for_the_files_that_they_lack(findings):
    trees = "improved-models gob-retroport mdbot2 patch-5 warcraft-net wowser dbc-112 dbc-335 dbc-430"
    errors = [each for each in findings(*map(game_tree, trees.split())) if each["severity"] == "error"]
    assert errors
    assert [each for each in errors if not each["name"].startswith("missing-")] == []


def test_real_tiles_lack_what_the_index_says(findings):
    tile = game_tree("jadeforest") / "world/maps/jadeforest/jadeforest_33_30.adt"
    with game_tree("MISSING.tsv").open(encoding="utf-8") as index:
        absent = {name for file, name in csv.reader(index, delimiter="\t") if file.endswith(tile.name)}
    found = {each["subject"] for each in findings(tile) if each["file"].endswith(".adt") and each["subject"]}
    assert {name.lower().replace("\\", "/") for name in found} == {
        n.lower().replace("\\", "/") for n in absent
    }
