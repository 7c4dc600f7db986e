"""The records of a model and a building, and `gx.describe`, against what the tests put into their files."""

import json
import pickle

import numpy as np
import pytest
from PIL import Image
from pyglm import glm

import renderer as gx
from renderer import records
from renderer.cli.main import main
from tests.model.conftest import FRONT
from tests.support.adt_files import example_map
from tests.support.dbc_files import write_dbc
from tests.support.m2_effects import Emitter, Ribbon
from tests.support.m2_files import NONE, Bone, Clip, Layer, M2File, Quad, busy, write_example, write_texture
from tests.support.wmo_files import Doodad, Material, maze

RED, GREEN = (255, 0, 0, 255), (0, 255, 0, 255)
pytestmark = pytest.mark.filterwarnings("ignore::renderer.GxWarning")


def write_house(folder):
    write_example(folder)
    house = maze((2, 1, 1), doors=1, doodads=[Doodad("model.mdx", (1, 2, 3)), Doodad("Gone.mdx")])
    house.materials, house.groups[1].doodads = [Material(["A.blp"], blend=1)], [0, 1]
    path = house.write(folder)
    write_texture(folder / "A.blp", RED)
    return path


@pytest.mark.parametrize("name", ["model.m2", "house.wmo", "A.blp", "picture.png", "*.adt", "*.wdt"])
def test_describe_gives_what_the_command_prints(tmp_path, capsys, name):
    write_house(tmp_path)
    for stored, data in example_map().items():
        (tmp_path / stored).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / stored).write_bytes(data)
    Image.new("LA", (3, 2)).save(tmp_path / "picture.png")
    path = next(tmp_path.rglob(name))
    assert main(["info", str(path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["file"] == str(path)
    assert gx.describe(gx.load(path)) == gx.describe(path) == printed


def test_a_texture_that_no_file_holds_is_described_by_its_values(tmp_path):
    texture = gx.load(write_texture(tmp_path / "A.blp", [[RED] * 2]))
    texture.update([[GREEN]])
    assert [gx.describe(texture)[key] for key in ("file", "width", "height")] == [None, 2, 1]
    with pytest.raises(gx.GxError, match="must be a Texture, Model, Building, Terrain or file"):
        gx.describe(FRONT)


@pytest.mark.parametrize("version", [256, 264, 274])
def test_a_models_records_are_its_files(opened, version):
    built = busy(version)
    built.bones[1].key_bone = 6
    built.emitters, built.ribbons = [Emitter(bone=1, rate=7)], [Ribbon(bone=2)]
    model = opened(built, RED, None)
    assert model.bones[:2] == (
        records.Bone(0, None, (0, 0, 0), None, None, 0x200, False),
        records.Bone(1, 0, (0, 0, 1), 6, "Head", 0x200, False),
    )
    assert model.bones[2].billboard
    assert model.cameras == (records.Camera(0, 0, (5, 0, 1), (0, 0, 1), 0.1, 100),)
    assert model.attachments == (records.Attachment(1, "HandRight", 0, (0, -1, 0)),)
    assert [(each.id, each.seconds) for each in model.sequences[:2]] == [(0, 1), (5, 0.5)]
    assert (model.emitters[0].rate, model.emitters[0].bone, model.ribbons[0].bone) == ((7, 7), 1, 2)
    assert [(each.first, each.triangles) for each in model.batches] == [(0, 2), (6, 2), (12, 2)]
    cutout, glow = model.batches[1:]
    assert (cutout.blend, cutout.flags) == (gx.M2Blend.AlphaKey, gx.M2MaterialFlag.TwoSided)
    assert (cutout.material.blend, cutout.material.cull) == (gx.EGxBlend.AlphaKey, gx.EGxCull.Off)
    assert cutout.material.stages[0].texture is model.textures[0].texture
    assert (glow.material, model.textures[1].texture) == (None, None)
    assert model.missing_files == (records.MissingFile("texture", "101.blp"),)
    assert pickle.loads(pickle.dumps(model)).batches == model.batches


def test_missing_files_of_every_kind_are_listed(tmp_path):
    built = busy()
    built.emitters = [Emitter(model="Spells\\Rock.mdx")]
    path = built.write(tmp_path)
    (tmp_path / "model0067-00.anim").unlink()
    assert {(each.kind, each.name) for each in gx.load(path).missing_files} == {
        ("animation", "model0067-00.anim"),
        ("texture", "Spells\\Glow.blp"),
        ("model", "Spells\\Rock.mdx"),
    }
    (tmp_path / "model00.skin").unlink()
    assert gx.describe(path)["missing_files"][0] == {"kind": "skin", "name": "model00.skin"}


def test_a_merged_layer_keeps_its_number(opened):
    shine = Layer([1], blend=6, coords=[NONE], layer=1)
    model = opened(M2File(quads=[Quad([Layer(), shine]), Quad(centre=(1, 0, 0))]), RED, GREEN)
    assert [(each.number, each.visible, each.shown) for each in model.batches] == [
        (0, True, True),
        (1, True, False),
        (2, True, True),
    ]
    assert (model.batches[0].textures, model.batches[1].pixel_shader) == ((0, 1), None)


def test_the_batches_are_enough_to_draw_the_model(opened, shoot, device):
    built = busy()
    built.colors, built.weights, built.transforms = (), (), ()
    model = opened(built, [[RED, GREEN]], (0, 0, 200, 128))
    draws, pose = gx.DrawList(), model.pose("Run", 0.2, FRONT)
    for batch in model.batches:
        draws.add(model.mesh, batch.material, None, batch.first, 3 * batch.triangles, bones=pose)
    own = gx.photograph(device, gx.Scene(draws, FRONT, background=(0, 0, 0), client=model.client))
    assert own[..., :3].any()
    assert np.array_equal(own[..., :3], shoot(model, 0.2, "Run"))


@pytest.mark.parametrize("version", [256, 264])
def test_bone_tracks_and_batch_values_are_the_files_keys(opened, version):
    model = opened(busy(version), RED, RED)
    root, swaying, pulsing = model.bone_tracks("Run")
    assert root.translation.times.tolist() == [0, 0.25, 0.5]
    assert root.translation.values[:, 2].tolist() == [0, 1, 0]
    assert (root.scale.values.tolist(), pulsing.scale.loop, root.translation.loop) == ([[1, 1, 1]], 0.4, None)
    x, y, z, w = swaying.rotation.values[0]
    about_pivot = (
        glm.translate(swaying.pivot) * glm.mat4_cast(glm.quat(w, x, y, z)) * glm.translate((0, 0, -1))
    )
    assert np.allclose(model.pose("Run", 0.25)[1], glm.translate((0, 0, 1)) * about_pivot, atol=1e-3)
    colors, matrices = model.batch_values("Run", 0.2)
    assert np.allclose(colors, [(1, 1, 1, 1), (1, 1, 1, 1), (1, 0.5, 0.2, 0.75 * 0.9)], atol=1e-3)
    assert np.allclose(matrices[2, 0], [[1, 0, 0.5], [0, 1, 0]])


def test_a_palette_says_which_bones_a_batch_follows(opened):
    model = opened(M2File(272, [Quad(bone=256)], bones=[Bone()] * 257), RED)
    assert model.batches[0].bone_palette == (256,)


def test_an_animation_is_found_by_its_id_and_by_the_datas_own_name(opened, tmp_path):
    built = M2File(clips=[Clip(5, 100), Clip(0, 200), Clip(900, 300), Clip(900, 400, 1), Clip(4, 500)])
    write_dbc(tmp_path, "AnimationData", [[5, "Dash"], [900, "Moonwalk"]], fields=8)
    model = opened(built, RED)
    assert model.animations == ("Dash", "Stand", "Moonwalk", "Moonwalk.1", "Walk")
    asked = {"dash": 0, "Run": 0, "id:5": 0, None: 1, "ID:900": 2, "Animation900.1": 3, 4: 4}
    assert {name: model._animation_number(name) for name in asked} == asked
    with pytest.raises(gx.GxError, match=r"no animation 'id:6'; it has id:0, id:4, id:5, id:900$"):
        model.pose("id:6")


def test_a_damaged_table_of_names_costs_only_a_warning(opened, tmp_path):
    write_dbc(tmp_path, "AnimationData", [[5, "Dash"]], fields=3)
    with pytest.warns(gx.GxWarning, match="keep their usual names"):
        assert opened(M2File(clips=[Clip(5)]), RED).animations == ("Run",)


def test_a_buildings_records_are_its_files(tmp_path):
    house = gx.load(write_house(tmp_path))
    assert [each.name for each in house.group_records] == list(house.groups)
    assert (house.group_records[1].box, house.group_records[1].doodads) == (((8, 0, 0), (16, 8, 8)), 2)
    assert (house.materials[0].blend, house.materials[0].textures) == (gx.EGxBlend.AlphaKey, ("A.blp",))
    assert sum(3 * each.triangles for each in house.batches) == len(house.mesh.indices)
    batch = next(each for each in house.batches if each.group == 1)
    used = house.mesh.vertices["position"][house.mesh.indices[batch.first :][: 3 * batch.triangles]]
    assert (used.min(axis=0).tolist(), batch.material_number) == ([8, 0, 0], 0)
    assert batch.material.stages[0].texture.to_array()[0, 0].tolist() == list(RED)
    found, gone = house.doodads
    assert (found.name, found.sets, found.groups, found.model.path.name) == (
        "model.mdx",
        (0,),
        (1,),
        "model.m2",
    )
    assert (found.transform[:3, 3].tolist(), gone.model) == ([1, 2, 3], None)
