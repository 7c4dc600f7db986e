"""Characters and NPCs, dressed by the tables."""

import warnings

import numpy as np
import pytest

import renderer as gx
from renderer.cli.main import main
from tests.support.creature_files import (
    ORC,
    REDS,
    display,
    item,
    npc,
    paint,
    write_displays,
    write_items,
    write_orc,
)
from tests.support.dbc_files import write_dbc
from tests.support.environment import game_tree
from tests.support.m2_effects import Emitter
from tests.support.m2_files import M2File, write_texture

NAMES = {red: name for name, red in REDS.items()}
# The middle of each region of the body, as (y, x) in pixels of 512.
PLACES = {
    "arm": (64, 128), "forearm": (192, 128), "brow": (352, 200), "scalp": (352, 56), "chin": (448, 128),
    "chest": (64, 384), "thigh": (256, 384), "shin": (384, 384), "foot": (480, 384),
}  # fmt: skip
NAKED = {0, 401, 501, 702, 1301, 1501}
either_client = pytest.mark.parametrize("old", [False, True], ids=["3.3.5", "1.12"])


def textures(model):
    """The different textures of its draws, in order, as arrays."""
    model.add_to(draws := gx.DrawList())
    return [each.to_array() for each in dict.fromkeys(draw.material.stages[0].texture for draw in draws)]


def body(model, places):
    pixels = textures(model)[0]
    rows = [np.multiply(PLACES[place], len(pixels)) // 512 for place in places.split()]
    return " ".join(NAMES[pixels[y, x, 0]] for y, x in rows)


def others(model):
    return [NAMES[pixels[0, 0, 0]] for pixels in textures(model)[1:]]


@either_client
def test_a_character_gets_a_composed_body_and_the_clients_geosets(tmp_path, old):
    model = gx.Model.open(write_orc(tmp_path, old))
    assert body(model, "arm chest chin brow scalp thigh") == "Skin0 Skin0 Lower0 Upper0 Upper0 Pelvis"
    assert model.geosets == NAKED | {1, 101, 201, 301} | (set() if old else {1702})


@either_client
def test_each_choice_is_an_option(tmp_path, old):
    look = gx.Appearance(skin_color=1, face=1, hair_style=2, hair_color=1, facial_style=1)
    model = gx.Model.open(write_orc(tmp_path, old), appearance=look)
    assert body(model, "arm chin brow scalp") == "Skin1 Lower1 Upper1 Scalp"
    assert others(model) == ["Hair1"]
    assert model.geosets - {1702} == NAKED | {3, 102, 201, 303}


@pytest.mark.parametrize(
    ("facial", "hair"),
    [
        ([2, 0, 0, 9, 9, 9, 2, 3, 2, 0, 0], [1, 2, 0, 0, 3, 0]),
        ([77, 2, 0, 0, 2, 3, 2, 0, 0], [1, 2, 0, 0, 3, 0]),
        ([77, 2, 0, 0, 2, 3, 2, 0, 0], [1, 2, 0, 0, 2, 3, 0, 0, 0]),
    ],
    ids=["2.4.3", "4.3.4", "5.4.8"],
)
def test_hair_and_beards_in_the_tables_of_other_clients(tmp_path, facial, hair):
    path = write_orc(tmp_path)
    write_dbc(tmp_path, "CharacterFacialHairStyles", [facial])
    write_dbc(tmp_path, "CharHairGeosets", [hair])
    assert gx.Model.open(path).geosets == NAKED | {3, 102, 202, 303}


def test_a_choice_that_is_not_made_is_the_lowest_whose_file_is_found(tmp_path):
    path = write_orc(tmp_path)
    for name in "Skin0", "Lower0", "Hair0":
        (tmp_path / f"Orc/{name}.blp").unlink()
    model = gx.Model.open(path, appearance=gx.Appearance(hair_style=1))
    assert (body(model, "arm chin"), others(model)) == ("Skin1 Lower1", ["Hair1"])


def test_a_chosen_skin_that_is_absent_is_not_replaced_by_a_guess(tmp_path):
    path = write_orc(tmp_path)
    (tmp_path / "Orc/Skin1.blp").rename(path.with_name("OrcMaleSkin00_00.blp"))
    with pytest.warns(gx.GxWarning) as told:
        gx.Model.open(path, appearance=gx.Appearance(skin_color=1))
    assert ["not found: Skin1.blp" in str(each.message) for each in told] == [True]


def test_a_beard_on_a_bald_head_takes_the_hair_of_style_1(tmp_path):
    assert others(gx.Model.open(write_orc(tmp_path), geosets=[2])) == ["Hair0"]


def test_a_patch_with_only_the_table_of_sections_is_enough(tmp_path):
    path = write_orc(tmp_path)
    for table in (tmp_path / "DBFilesClient").iterdir():
        table.unlink()
    write_dbc(tmp_path, "CharSections", [[1, 2, 0, 0, "Any\\OrcMaleSkin.blp", "", "", 1, 0, 0]])
    write_texture(tmp_path / "Any/OrcMaleSkin.blp", (REDS["Skin1"], 0, 0, 255))
    assert body(gx.Model.open(path), "arm") == "Skin1"


def test_without_tables_the_body_is_composed_of_the_files_whose_names_and_shapes_fit(tmp_path):
    path = M2File(textures=[(1, 0, "")]).write(tmp_path, "OrcMale")
    files = {
        "Skin00_00": "Skin0",
        "Skin00_01": "Skin1",
        "FaceLower00_01": "Lower1",
        "NakedPelvisSkin00_01": "Pelvis",
    }
    for name, red in files.items():
        shape = (4, 8, 4) if "Face" in name else (16, 16, 4)
        write_texture(tmp_path / f"OrcMale{name}.blp", np.full(shape, (REDS[red], 0, 0, 255)))
    with pytest.warns(gx.GxWarning, match=r"guessed by its name: OrcMaleSkin00_01\.blp"):
        model = gx.Model.open(path, appearance=gx.Appearance(skin_color=1))
    assert body(model, "arm chin thigh") == "Skin1 Lower1 Skin1"


def test_a_choice_that_the_race_lacks_is_refused_with_those_that_it_has(tmp_path, capsys):
    path = write_orc(tmp_path)
    assert main(["render", str(path), "-o", str(tmp_path / "out.png"), "--hair-style", "7"]) == 1
    assert "OrcMale.m2: there is no hair style 7; it has 0, 1, 2" in capsys.readouterr().err
    with pytest.raises(gx.GxError, match="face"):
        gx.Appearance(face=-1)


@either_client
def test_an_npc_brings_its_baked_texture_helm_and_shoulders(tmp_path, old):
    write_orc(tmp_path, old, [npc(7, "Baked.blp", (1, 1, 2, 1, 1), head=1, shoulders=2)])
    pads = ["LPad.mdx", "RPad.mdx"], ["PadTan", "PadTan"]
    write_items(tmp_path, [item(1, ["Helm.mdx"], ["HelmBlue"], helmet_rule=9), item(2, *pads)], old)
    write_dbc(tmp_path, "HelmetGeosetVisData", [[9, 1 << 2, 1 << 3, 0, 0, -1]], 6 if old else 8)
    paint(tmp_path, "Textures/BakedNpcTextures", "Baked")
    for folder, texture, *models in ("Head", "HelmBlue", "Helm_OrM"), ("Shoulder", "PadTan", "LPad", "RPad"):
        paint(tmp_path, f"Item/ObjectComponents/{folder}", texture)
        for name in models:
            M2File(textures=[(2, 0, "")]).write(tmp_path / "Item/ObjectComponents" / folder, name)
    model = gx.Model.open(data=tmp_path, display=7)
    assert (body(model, "arm chin"), others(model)) == ("Baked Baked", ["HelmBlue", "PadTan"])
    worn = {each.point.name: each.model.path.stem for each in model.attached}
    assert worn == {"Helm": "Helm_OrM", "ShoulderLeft": "LPad", "ShoulderRight": "RPad"}
    assert model.geosets - {1702} == NAKED - {702} | {1, 102, 201, 303, 701}
    assert gx.Model.open(ORC, data=tmp_path).display == 51  # the plain one, though 7 is lower
    assert not model.with_display(51).attached


@either_client
def test_an_npc_without_a_baked_texture_is_composed_with_its_clothes(tmp_path, old):
    write_orc(tmp_path, old, [npc(7, shirt=1, chest=2, boots=3)])
    shirt, boots = dict.fromkeys((0, 1, 3), "Shirt"), dict.fromkeys((6, 7), "Boots")
    robe = item(2, geosets=(0, 0, 1), overlays=dict.fromkeys((3, 5, 6), "Robe"))
    write_items(tmp_path, [item(1, overlays=shirt), robe, item(3, overlays=boots)], old)
    for folder in "ArmUpper ArmLower TorsoUpper LegUpper LegLower Foot".split():  # noqa: SIM905
        paint(tmp_path, f"Item/TextureComponents/{folder}Texture", "Shirt_U", "Robe_M", "Boots_U")
    model = gx.Model.open(data=tmp_path, display=7)
    assert body(model, "arm chest thigh shin foot chin") == "Shirt_U Robe_M Robe_M Robe_M Boots_U Lower0"


@pytest.mark.parametrize(
    ("items", "shown", "hidden"),
    [
        ({"gloves": (1, 0, 0), "chest": (1, 0, 0)}, {402}, {401}),
        ({"chest": (1, 0, 0)}, {802}, set()),
        ({"shirt": (1, 1, 0)}, {802, 1002}, set()),
        ({"shirt": (0, 1, 0), "tabard": (1, 0, 0), "legs": (1, 0, 0)}, {1202}, set()),
        ({"boots": (1, 0, 0), "legs": (1, 1, 0)}, {502, 1102}, {501}),
        ({"legs": (3, 1, 0)}, {902, 1104}, {1301}),
        (
            {"chest": (0, 0, 1), "boots": (1, 0, 0), "tabard": (1, 0, 0), "legs": (1, 1, 0)},
            {1302},
            {501, 1301},
        ),
        ({"cape": (1, 0, 0), "belt": (1, 0, 0)}, {1502, 1802}, {1501}),
    ],
)
def test_clothes_bring_their_geosets(tmp_path, items, shown, hidden):
    write_orc(tmp_path, npcs=[npc(7, **{slot: id for id, slot in enumerate(items, 1)})])
    write_items(tmp_path, [item(id, (), ["CapeRed"], values) for id, values in enumerate(items.values(), 1)])
    paint(tmp_path, "Item/ObjectComponents/Cape", "CapeRed")
    model = gx.Model.open(data=tmp_path, display=7)
    assert model.geosets - {1, 101, 201, 301, 1702} == NAKED - hidden | shown
    assert others(model) == ["CapeRed"] * ("cape" in items)


def test_what_an_npc_lacks_is_named(tmp_path):
    write_orc(tmp_path, npcs=[npc(7, "Baked.blp", head=1, chest=44)])
    write_items(tmp_path, [item(1, ["Helm.mdx"])])
    with warnings.catch_warnings(record=True, action="always") as told:
        assert body(gx.Model.open(data=tmp_path, display=7), "arm chin") == "Skin0 Lower0"
    for message, lack in zip(told, ["items 44", "Baked.blp", "Head/Helm_OrM.m2"], strict=True):
        assert lack in str(message.message)


def test_a_model_that_only_npcs_use_shows_the_first_whose_baked_texture_is_found(tmp_path):
    path = write_orc(tmp_path, npcs=[npc(7, "Gone.blp"), npc(8, "Baked.blp")])
    write_displays(tmp_path, [display(id, 2, npc=id) for id in (7, 8)])
    paint(tmp_path, "Textures/BakedNpcTextures", "Baked")
    assert gx.Model.open(path).display == 8


@either_client
@pytest.mark.parametrize(("stem", "skin"), [("HELM_OrM", "HelmBlue"), ("RPad", "PadTan")])
def test_an_item_takes_the_first_texture_that_the_table_gives_it_and_that_is_found(tmp_path, old, stem, skin):
    helms = [item(id, ["Helm.mdx"], [name]) for id, name in ((9, "CapeRed"), (5, "HelmBlue"), (2, "Gone"))]
    write_items(tmp_path, [*helms, item(3, ["LPad.mdx", "RPad.mdx"], ["CapeRed", "PadTan"])], old)
    paint(tmp_path, "Item", "CapeRed", "HelmBlue", "PadTan")
    [pixels] = textures(gx.Model.open(M2File(textures=[(2, 0, "")]).write(tmp_path / "Item", stem)))
    assert NAMES[pixels[0, 0, 0]] == skin


def test_the_real_goblin_has_his_face_on_his_face():
    tree = game_tree("worgoblin")
    model = gx.Model.open("Character/Goblin/Male/GoblinMale.m2", data=tree)
    composed = textures(model)[0]
    skin, face = (
        gx.Texture.open(tree / f"character/goblin/male/goblinmale{name}00_00.blp").to_array()
        for name in ("skin", "facelower")
    )
    assert np.array_equal(composed[:320, :256, :3], skin[:320, :256, :3])
    opaque = face[..., 3] == 255
    assert np.array_equal(composed[384:, :256][opaque], face[opaque])
    assert model.geosets == {0, 19, 106, 202, 311, 401, 501, 1301, 1501}


@pytest.mark.parametrize("texture_type", [0, 2])
def test_an_items_particles_take_the_colour_of_its_row(tmp_path, texture_type):
    write_orc(tmp_path, npcs=[npc(7, head=2)])
    rows = [item(id, ["Helm.mdx"], ["HelmBlue"]) | {24: color} for id, color in ((1, 4), (2, 5))]
    write_items(tmp_path, rows)
    write_dbc(tmp_path, "ParticleColor", [[4, *[0xFF0000] * 9], [5, *[0x00FF00] * 9]])
    paint(tmp_path, "Item/ObjectComponents/Head", "HelmBlue")
    helm = M2File(textures=[(texture_type, 0, "HelmBlue.blp")], emitters=[Emitter(color_index=12)])
    alone = gx.Model.open(helm.write(tmp_path / "Item/ObjectComponents/Head", "Helm_OrM"))
    worn = gx.Model.open(data=tmp_path, display=7).attached[0].model
    assert [each.particle_colors[12][0] for each in (alone, worn)] == [(1, 0, 0), (0, 1, 0)]
