"""Models of the later games, as wow.export writes them."""

import json
import struct
from itertools import permutations

import pytest

import renderer as gx
from tests.support.m2_files import Clip, Layer, M2File, Quad, write_texture
from tests.support.m2_skeletons import SkelFile, chunk, family

GREEN, BLUE = (0, 255, 0, 255), (0, 0, 255, 255)


def colors(model):
    model.add_to(draws := gx.DrawList())
    return [tuple(draw.material.stages[0].texture.to_array()[0, 0]) for draw in draws]


def test_chunks_come_in_any_order_among_unknown_ones(tmp_path):
    files = M2File(274, chunked=True).files()
    body = files["model.m2"][: 8 + struct.unpack_from("<I", files["model.m2"], 4)[0]]
    chunks = (
        body,
        chunk(b"SFID", struct.pack("<I", 200)),
        chunk(b"TXID", b"d" + bytes(15)),
        chunk(b"NEW1", b"x"),
    )
    texture = write_texture(tmp_path / "100.blp", GREEN).read_bytes()
    for order in permutations(chunks):
        data = files | {"model.m2": b"".join(order), "100.blp": texture}
        assert colors(gx.load("model.m2", data=data)) == [GREEN]
    with pytest.raises(gx.GxError, match="there is no MD21 chunk"):
        gx.load("model.m2", data={"model.m2": b"".join(chunks[1:])})


@pytest.mark.parametrize(
    ("texture", "helper", "text"),
    [
        ("creature/x/100.blp", None, None),
        ("creature/x/model_100.blp", None, None),
        ("unknown/100.blp", None, None),
        ("world/bigtree/bark.blp", "community-listfile.csv", "7;a.blp\r\n100;world/big tree/bark.blp\r\n"),
        (
            "world/bark.blp",
            "creature/x/model.manifest.json",
            json.dumps({"textures": [{"fileDataID": 100, "file": "..\\..\\world\\bark.blp"}]}),
        ),
    ],
)
def test_a_texture_is_found_by_its_number(tmp_path, texture, helper, text):
    path = M2File(274, chunked=True).write(tmp_path / "creature/x")
    write_texture(tmp_path / texture, GREEN)
    if helper:
        (tmp_path / helper).write_text(text)
    assert colors(gx.Model.open(path)) == [GREEN]


def test_the_manifests_other_textures_are_the_chosen_skins_in_the_models_order(tmp_path):
    slots = [(12, 0, ""), (0, 0, ""), (11, 0, ""), (1, 0, "")]
    path = M2File(274, [Quad([Layer([n])]) for n in range(4)], slots, chunked=True).write(tmp_path)
    entries = [{"fileDataID": id, "file": f"t{n}.blp"} for n, id in enumerate([900, 101, 800, "data-1"])]
    (tmp_path / "model.manifest.json").write_text(json.dumps({"fileDataID": 1, "textures": entries}))
    for n in range(4):
        write_texture(tmp_path / f"t{n}.blp", (n, 0, 0, 255))
    assert [red for red, *_ in colors(gx.Model.open(path))] == [0, 1, 2, 3]


def test_an_export_without_its_skin_says_which_switch_writes_it():
    with pytest.raises(gx.GxError, match=r"model00\.skin.*wow\.export.*switch for skin files"):
        gx.Model.open("model.m2", data={"model.m2": M2File(274, chunked=True).files()["model.m2"]})


def test_a_skeleton_brings_bones_sequences_and_attachment_points():
    model = gx.Model.open("model.m2", data=family())
    assert [model.pose(name)[0, 2, 3] for name in ("Stand", "Run")] == [1, 2]
    assert model.pose("Run", 1.0)[1, 0, 3] == pytest.approx(2)  # on a global sequence
    assert model.attachment("Helm", "Run")[:3, 3].tolist() == [0, 1, 2]
    helmed = model.with_attached(model, "Helm")
    assert [len(helmed.add_to(gx.DrawList(), animation=name)) for name in ("Stand", "Run")] == [2, 1]


def test_a_child_plays_its_parents_other_animations_with_the_parents_bones():
    model = gx.Model.open("model.m2", data=family())
    assert model.animations == ("Stand", "Run", "Walk", "EmoteDance")
    assert model.pose("Walk")[0, :3].tolist() == [[2, 0, 0, -1], [0, 2, 0, 0], [0, 0, 2, 4]]
    assert model.pose("EmoteDance")[0, 2, 3] == 5
    assert [clip.duration for clip in model.scene().clips] == [1, 0.5, 0.7, 0.9]
    assert gx.Model.open("model.m2", data=family(unborrowed=[4])).animations == ("Stand", "Run", "EmoteDance")


@pytest.mark.parametrize(("clips", "stand"), [([], 3), ([Clip(0)], 0)])
def test_a_child_without_bones_or_points_takes_its_parents(clips, stand):
    model = gx.Model.open("model.m2", data=family(SkelFile(bones=[], clips=clips, parent=600)))
    assert (model.pose("Stand")[0, 2, 3], model.pose("Walk")[0, 2, 3]) == (stand, 4)
    assert model.attachment_points == ("HandRight",)


def test_a_skeleton_is_also_found_by_the_models_name():
    files = family()
    files["model.skel"] = files.pop("500.skel")
    assert gx.Model.open("model.m2", data=files).pose()[0, 2, 3] == 1


@pytest.mark.parametrize(("lost", "animations"), [("500.skel", ()), ("600.skel", ("Stand", "Run"))])
def test_a_skeleton_that_is_absent_is_a_warning_and_one_that_is_damaged_an_error(lost, animations):
    files = family()
    whole = files.pop(lost)
    with pytest.warns(gx.GxWarning, match=lost):
        assert gx.Model.open("model.m2", data=files).animations == animations
    with pytest.raises(gx.GxError, match=rf"{lost}: damaged or cut short"):
        gx.Model.open("model.m2", data=files | {lost: whole[:100]})
