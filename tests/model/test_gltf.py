"""glTF files, read back and played by a reader of the tests' own."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import renderer as gx
from renderer.cli.main import main
from tests.support import m2_effects, m2_files, m2_skeletons, wmo_files
from tests.support.creature_files import display, write_displays
from tests.support.environment import game_tree, real_files
from tests.support.gltf_files import Glb, worst_error
from tests.support.m2_files import (
    Bone,
    Clip,
    Layer,
    M2File,
    Point,
    Quad,
    Track,
    constant,
    turn,
    write_texture,
)
from tests.support.mpq_files import write_loose

pytestmark = pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")

VALIDATOR = """
(async () => { for (const file of process.argv.slice(1)) {
  const bytes = new Uint8Array(require("fs").readFileSync(file));
  const {issues} = await require("gltf-validator").validateBytes(bytes);
  for (const each of issues.messages) if (each.severity < 2) console.log(file, each.code, each.pointer);
}})()
"""
SPIN = [(time, turn((2 / 7, 3 / 7, 6 / 7), time * 0.9)) for time in range(0, 1001, 125)]


def exported(thing, folder, **options):
    gx.write_gltf(thing, path := folder / "out.glb", **options)
    return Glb(path)


def limbs(version=264, flags=0):
    """An arm that spins and grows, a hand with these flags, and a finger on a global sequence."""
    bones = [
        Bone(pivot=(0, 0, 1), rotation=Track(SPIN), scale=Track([(0, (1, 1, 1)), (700, (2, 2, 2))])),
        Bone(
            parent=0, pivot=(0, 2, 1), flags=flags, rotation=Track(SPIN[2:6]), translation=constant((0, 1, 0))
        ),
        Bone(parent=1, pivot=(0, 3, 2), translation=Track([(0, (0, 0, 0)), (300, (0, 0, 2))], loop=0)),
        Bone(parent=0, translation=Track([(0, (0, 0, 0)), (450, (3, 0, 0))], smooth=False)),
    ]
    quads = [Quad(centre=(0, n, 1), bone=n) for n in range(4)]
    return M2File(version, quads, bones=bones, clips=[Clip(duration=1000)], loops=[400])


@pytest.mark.parametrize(
    ("version", "flags"), [(256, 0), *((264, each) for each in (0, 1, 2, 4, 7, 8, 0x10, 0x40))]
)
def test_a_played_file_has_the_vertices_of_the_pose(tmp_path, version, flags):
    model = gx.Model.open(limbs(version, flags).write(tmp_path))
    glb, times = exported(model, tmp_path), [0, *np.random.default_rng(0).random(30)]
    assert worst_error(glb, model, "Stand", times) < (0.002 if flags else 1e-4)
    assert np.abs(glb.corners("Stand", 0.3)[2][2] - glb.corners()[2][2]).max() > 1


def built_models(folder):
    for number, files in enumerate([*m2_files.samples(), *m2_effects.samples(), m2_skeletons.family()]):
        write_loose(folder / str(number), files)
        yield gx.Model.open(folder / str(number) / next(name for name in files if name.endswith(".m2")))


def real_models():
    tree = game_tree("improved-models")
    yield from (gx.Model.open(path) for path in sorted(tree.rglob("*.[mM]2")) if path.stat().st_size < 10**6)
    yield gx.Model.open(next(path for path in real_files(".m2") if path.name == "Rabbit.m2"))


@pytest.mark.parametrize("real", [False, True])
def test_every_animation_of_other_models(tmp_path, real):
    for model in real_models() if real else built_models(tmp_path):
        glb = exported(model, tmp_path)
        for sequence in model.sequences[:6]:
            assert (
                worst_error(glb, model, sequence.name, np.array([0, 0.37, 0.91]) * sequence.seconds) < 0.005
            )


def test_khronos_finds_nothing_wrong(tmp_path):
    node = shutil.which("node")
    if not node or subprocess.run([node, "-e", 'require("gltf-validator")'], capture_output=True).returncode:
        pytest.skip("needs node, and NODE_PATH to lead to gltf-validator")
    things = [*built_models(tmp_path), gx.load(limbs(flags=8).write(tmp_path)), gx.load(furnished(tmp_path))]
    for number, thing in enumerate([*things, *real_models()]):
        gx.write_gltf(thing, tmp_path / f"{number}.glb")
    result = subprocess.run([node, "-e", VALIDATOR, *tmp_path.glob("*.glb")], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    ("blend", "mode", "texel"),
    [
        ("Opaque", None, [200, 100, 0]),
        ("AlphaKey", "MASK", [200, 100, 0, 102]),
        ("Alpha", "BLEND", [200, 100, 0, 102]),
        ("Add", "BLEND", [255, 128, 0, 80]),  # over black, 200 * 102 / 255 of red
        ("NoAlphaAdd", "BLEND", [255, 128, 0, 200]),
        ("Mod", "BLEND", [0, 0, 0, 155]),
        ("Mod2x", "BLEND", [0, 0, 0, 55]),
    ],
)
def test_each_blend_gets_the_nearest_and_keeps_its_state(tmp_path, blend, mode, texel):
    write_texture(tmp_path / "A.blp", (200, 100, 0, 102))
    file = M2File(
        quads=[Quad([Layer(blend=gx.M2Blend[blend].value, flags=0x14)])], textures=[(0, 1, "A.blp")]
    )
    glb = exported(gx.load(file.write(tmp_path)), tmp_path)
    [material] = glb["materials"]
    assert (material.get("alphaMode"), material["doubleSided"]) == (mode, True)
    assert np.abs(glb.picture(material)[0, 0].astype(int) - texel).max() <= 1
    assert material.get("alphaCutoff") == (224 / 255 if mode == "MASK" else None)
    assert (glb["samplers"][0]["wrapS"], glb["samplers"][0]["wrapT"]) == (10497, 33071)
    state = material["extras"]["gx"]
    assert (state["blend"], state["depth_write"], state["stages"][0]["texture"]) == (blend, False, "A.blp")


def test_one_warning_says_what_is_lost_and_a_plain_model_has_none(tmp_path, recwarn):
    write_texture(tmp_path / "Textures/A.blp", (9, 9, 9, 255))
    exported(gx.load(M2File().write(tmp_path)), tmp_path)
    assert not recwarn
    exported(gx.load(M2File(quads=[Quad([Layer(blend=4)])], bones=[Bone(flags=8)]).write(tmp_path)), tmp_path)
    [warning] = [each.message for each in recwarn]
    assert (warning.code, warning.text.endswith("billboards, the blend mode Add")) == (
        "approximate-gltf",
        True,
    )


def test_the_command_dresses_a_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bones = [Bone(translation=Track({1: [(0, (0, 0, 0)), (1000, (0, 0, 4))]}))]
    clips, points = [Clip(), Clip(id=5)], [Point(1, 0, (0, 3, 0))]
    wolf = M2File(textures=[(11, 0, "")], bones=bones, clips=clips, attachments=points)
    wolf.write(Path("Creature/Wolf"), "Wolf")
    M2File().write(Path(), "Sword")
    write_texture(Path("Creature/Wolf/Red.blp"), (255, 0, 0, 255))
    write_displays(Path(), [display(1), display(2, skins=["Red"], scale=2.0)])
    line = "convert --data . --display 2 --attach HandRight=Sword.m2 --animation Run -o a.glb"
    assert main(line.split()) == 0
    glb = Glb(Path("a.glb"))
    (_, _, sword), (_, skin, body) = glb.corners("Run", 0.5)
    assert ([each["name"] for each in glb["animations"]], glb.picture(skin).tolist()) == (
        ["Run"],
        [[[255, 0, 0]]],
    )
    assert np.allclose([body.min(axis=0), body.max(axis=0)], [(0, -2, 2), (0, 2, 6)], atol=1e-5)
    assert np.allclose([sword.min(axis=0), sword.max(axis=0)], [(0, 4, 2), (0, 8, 6)], atol=1e-5)


def furnished(folder):
    M2File(bones=[Bone(translation=constant((0, 0, 1)))]).write(folder, "Lamp")
    room = wmo_files.Group(wmo_files.walls((0, 0, 0), (8, 6, 4), color=(128, 64, 0, 0)), doodads=[0, 1])
    doodads = [wmo_files.Doodad("Lamp.m2", (4, 3, 0), turn((0, 0, 1), 90), 0.5), wmo_files.Doodad("Lamp.m2")]
    return wmo_files.WmoFile([room], doodads=doodads, sets=[("Default", 0, 1), ("More", 1, 1)]).write(folder)


def test_a_building_has_its_baked_light_and_the_doodads_of_its_sets(tmp_path):
    glb = exported(building := gx.Building.open(furnished(tmp_path)), tmp_path)
    (node, material, walls), (_, _, lamp) = glb.corners()
    assert np.allclose([walls.min(axis=0), walls.max(axis=0)], [(0, 0, 0), (8, 6, 4)], atol=1e-5)
    assert np.allclose([lamp.min(axis=0), lamp.max(axis=0)], [(3.5, 3, 0), (4.5, 3, 1)], atol=1e-5)
    colors = glb.array(glb["meshes"][node["mesh"]]["primitives"][0]["attributes"]["COLOR_0"])
    assert np.allclose(colors ** (1 / 2.2) * 255, (128, 64, 0), atol=1)
    assert "KHR_materials_unlit" in material["extensions"]
    both = exported(building, tmp_path, doodad_set="More")
    assert (len(both.corners()), len(both["meshes"])) == (3, 2)


def test_the_command_takes_a_buildings_client(tmp_path):
    source, ours, wanted = furnished(tmp_path), tmp_path / "a.glb", tmp_path / "b.glb"
    assert main(["convert", str(source), "--client", "vanilla", "-o", str(ours)]) == 0
    for client, is_same in ("vanilla", True), ("wrath", False):
        gx.write_gltf(gx.Building.open(source, client=client), wanted)
        assert (ours.read_bytes() == wanted.read_bytes()) == is_same


def test_a_folder_and_the_files_that_are_not_ours(tmp_path, batches_in_one_process):
    furnished(tmp_path / "in")
    line = ["convert", str(tmp_path / "in"), "--format", "glb", "-o", str(tmp_path / "out")]
    assert main(line) == main([*line, "--doodad-set", "More"]) == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["Lamp.glb", "house.glb"]
    edited = (path := tmp_path / "out/Lamp.glb").read_bytes().replace(b'"Lamp"', b'"Mine"')
    path.write_bytes(edited)
    assert (main(line), path.read_bytes()) == (1, edited)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o a.png", "a model converts to .glb"),
        ("-o a.glb --animation Dance", "there is no animation 'Dance'"),
        ("-o a.glb --doodad-set 1", "--doodad-set is for a building"),
        ("-o a.glb --camera 0", "--camera is for a picture"),
    ],
)
def test_mistakes(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["convert", str(M2File().write(tmp_path)), *options.split()]) == 1
    assert (cause in capsys.readouterr().err, list(tmp_path.glob("a.*"))) == (True, [])
