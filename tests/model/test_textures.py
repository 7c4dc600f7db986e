"""Which files a model takes."""

import os
import warnings

import pytest

import renderer as gx
from tests.support.m2_files import Layer, M2File, Quad, write_texture

RED = (255, 0, 0, 255)


def taken(tmp_path, slots, *files, stem="Wolf", **options):
    """For each slot, the file that its texture came from; and the warnings."""
    for number, file in enumerate(files):
        write_texture(tmp_path / file, (number, 0, 0, 255))
    built = M2File(quads=[Quad([Layer([n])]) for n in range(len(slots))], textures=slots)
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = gx.Model.open(built.write(tmp_path / "game/Creature/Wolf", stem), **options)
    model.add_to(draws := gx.DrawList())
    reds = [draw.material.stages[0].texture.to_array()[0, 0, 0] for draw in draws]
    return [dict(enumerate(files)).get(red) for red in reds], [each.message for each in caught]


@pytest.mark.parametrize("stored", ["World\\Rock\\Moss.blp", "WORLD/ROCK/MOSS.BLP", "world\\\\rock/moss.tga"])
@pytest.mark.parametrize(
    "file",
    [
        "game/Creature/Wolf/moss.Blp",
        "game/Creature/Wolf/World/Rock/Moss.blp",
        "game/wORLD/rOCK/MOSS.blp",
        "world/rock/moss.blp",
        "data/World/ROCK/Moss.BLP",
        "data/moss.blp",
    ],
)
def test_a_stored_path_is_found_in_any_case_with_either_slash(tmp_path, stored, file):
    (tmp_path / "data").mkdir()
    (tmp_path / "game/World/Rock").mkdir(parents=True)
    found, told = taken(tmp_path, [(0, 0, stored)], file, data=tmp_path / "data")
    misplaced = [] if "rock" in file.lower() else [("misplaced-texture", stored)]
    assert (found, [(each.code, each.subject) for each in told]) == ([file], misplaced)


def test_a_model_outside_the_games_folders_may_keep_its_textures_beside_it(opened, tmp_path):
    write_texture(tmp_path / "Moss.blp", RED)
    assert tmp_path / "Moss.blp" in opened(M2File(textures=[(0, 0, "World\\Moss.blp")])).scene().files


@pytest.mark.parametrize(
    "stored",
    ["..\\Secret.blp", "x/../../Secret.blp", "{}/Secret.blp", "C:Creature\\Secret.blp", "Secret.blp"],
)
def test_a_stored_path_cannot_lead_out(tmp_path, stored):
    (tmp_path / "game/Creature/Wolf/x").mkdir(parents=True)
    slots = [(0, 0, stored.format(tmp_path / "game/Creature"))]
    found, told = taken(tmp_path, slots, "game/Creature/Secret.blp")
    assert found == [None]
    assert told[0].code == "missing-texture"
    assert taken(tmp_path, slots, "game/Creature/Wolf/secret.blp")[1] == []


def test_folders_off_the_way_are_not_listed(tmp_path, monkeypatch):
    listed, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listed.append(folder.name) or listdir(folder))
    taken(tmp_path, [(0, 0, "World\\Rock\\A.blp")], "game/Sound/Music/A.blp", "game/World/Tree/A.blp")
    assert "World" in listed
    assert not {"Sound", "Music", "Tree"} & set(listed)


@pytest.mark.parametrize(
    ("stem", "types", "names", "expected"),
    [
        ("Wolf", [11], "Bear WOLFSKIN", "WOLFSKIN"),
        ("Wolf", [2], "Bear", "-"),
        ("Wolf", [0], "Wolf", "-"),
        ("Wolf", [11], "WolfGlow WolfEye WolfSkin", "WolfSkin"),
        ("Wolf", [11], "WolfGlow", "-"),
        ("Wolf2", [11], "WolfSkin2_Brown WolfSkin", "WolfSkin2_Brown"),
        ("Wolf", [11, 12], "Wolf1Grey Wolf1Red Wolf2Blue Wolf2Grey", "Wolf1Grey Wolf2Grey"),
        ("Wolf", [11, 12], "Wolf1Green Wolf1Purple Wolf2", "Wolf1Green Wolf2"),
        ("Wolf", [11, 12], "WolfSkinGrey WolfSkinRed", "WolfSkinGrey -"),
        ("Wolf", [11, 12], "Wolf_02", "- Wolf_02"),
        ("Bat", [11, 12], "Bat_Body_Red Bat_Wings Bat_Wings_Red", "Bat_Body_Red Bat_Wings_Red"),
        ("Bat", [11, 12, 13], "Bat_Wings Bat_Saddle", "- - -"),
        ("Wolf", [11, 2, 8], "WolfSkin WolfSkinRed", "WolfSkin - -"),
        ("Orc", [1, 6, 2], "OrcFaceLower00_00 OrcSkin00_00 OrcSkin00_01", "OrcSkin00_00 - -"),
        ("OrcMale", [1], "OrcMaleFaceLower00_00 OrcMaleNakedPelvisSkin00_00", "-"),
        ("Orc", [1, 8], "OrcSkin00_03_Extra OrcSkin00_03", "OrcSkin00_03 OrcSkin00_03_Extra"),
        ("Helm_A_01_HuM", [2], "Helm_A_02Red Helm_A_01Blue", "Helm_A_01Blue"),
        ("LShoulder_A_01", [2], "Shoulder_A_01Tan", "Shoulder_A_01Tan"),
    ],
)  # fmt: skip
def test_without_tables_a_texture_is_guessed_by_its_name_and_announced(
    tmp_path, stem, types, names, expected
):
    files = {name: f"game/Creature/Wolf/{name}.blp" for name in names.split()}
    found, told = taken(tmp_path, [(type, 0, "") for type in types], *files.values(), stem=stem)
    assert found == [files.get(name) for name in expected.split()]
    guesses = {each.subject.removesuffix(".blp") for each in told if each.code == "guessed-texture"}
    assert guesses == set(expected.split()) - {"-"}
    assert ("-" in expected) == any(each.code != "guessed-texture" for each in told)


@pytest.mark.parametrize(
    ("stem", "expected"),
    [("Rabbit2_NoEars", "Brown"), ("RabbitGold2", "Gold"), ("RabbitGold3", None), ("RabbitRider", None)],
)
def test_a_variant_of_a_model_takes_the_skins_of_that(tmp_path, stem, expected):
    M2File().write(tmp_path / "game/Creature/Wolf", "Rabbit2")
    files = {color: f"game/Creature/Wolf/RabbitSkin2_{color}.blp" for color in ("Brown", "Gold")}
    assert taken(tmp_path, [(11, 0, "")], *files.values(), stem=stem)[0] == [files.get(expected)]


def test_a_namesake_with_another_use_is_no_skin(tmp_path):
    M2File().write(tmp_path / "game/Creature/Wolf", "WolfRider")
    armour, rider = "game/Creature/Wolf/Wolf_Armor.blp", "game/Creature/Wolf/WolfRiderSkin.blp"
    found, told = taken(tmp_path, [(11, 0, ""), (0, 0, "X\\WOLF_ARMOR.BLP")], armour, rider)
    assert found == [None, armour]
    assert (told[0].code, told[0].subject) == ("unsupplied-texture", "type 11 (skin1)")


def test_a_model_without_coordinates_takes_no_namesake(opened, tmp_path):
    write_texture(tmp_path / "model.blp", RED)
    with pytest.warns(gx.GxWarning, match="type 2"):
        opened(M2File(quads=[Quad(uv_scale=0)], textures=[(2, 0, "")]))


@pytest.mark.parametrize("type", [11, "11", "Skin1"])
def test_a_given_texture_outranks_a_namesake(tmp_path, type):
    files = "game/Creature/Wolf/WolfSkin.blp", "mine.blp"
    assert taken(tmp_path, [(11, 0, "")], *files, textures={type: tmp_path / "mine.blp"}) == (
        ["mine.blp"],
        [],
    )


def test_a_broken_texture_is_a_warning_if_found_and_an_error_if_given(opened, tmp_path):
    (tmp_path / "A.blp").write_bytes(b"BLP2 and no more")
    with pytest.warns(gx.GxWarning, match=r"a texture is left out: .*A\.blp"):
        opened(M2File())
    with pytest.raises(gx.GxError, match=r"A\.blp"):
        opened(M2File(), textures={11: tmp_path / "A.blp"})


def test_the_skin_is_the_most_detailed_there_is_in_any_case(tmp_path):
    path = M2File(quads=[Quad([Layer([])])]).write(tmp_path)
    skin = (tmp_path / "model00.skin").rename(tmp_path / "MODEL01.Skin")
    (tmp_path / "model02.skin").write_bytes(b"not read")
    assert gx.Model.open(path).scene().files == (path, skin)
    alone = M2File(quads=[Quad([Layer([])])]).write(tmp_path / "alone")
    alone.with_name("model00.skin").unlink()
    with pytest.raises(gx.GxError, match=r"model\.m2: its triangles are in model00\.skin"):
        gx.Model.open(alone)


@pytest.mark.parametrize("options", [{"textures": ["Skin.blp"]}, {"geosets": 401}])
def test_options_of_the_wrong_form_say_what_would_be_right(tmp_path, options):
    with pytest.raises(gx.GxError, match=r"must be a (dict|list) of"):
        gx.Model.open(M2File().write(tmp_path), **options)


def test_an_edit_of_one_models_texture_does_not_reach_a_model_that_is_opened_later(opened):
    def texture_of(model):
        model.add_to(draws := gx.DrawList())
        return draws[0].material.stages[0].texture

    first = opened(M2File(), RED)
    texture_of(first).update([[(0, 255, 0, 255)]])
    assert tuple(texture_of(gx.load(first.path)).to_array()[0, 0]) == RED
