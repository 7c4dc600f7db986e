"""Creatures, dressed by the tables."""

import pickle

import numpy as np
import pytest

import renderer as gx
from renderer.cli.main import main
from renderer.viewer.state import Viewer
from renderer.viewer.status import status
from tests.support.creature_files import REDS, WOLF, display, write_wolf
from tests.support.dbc_files import write_dbc
from tests.support.environment import game_tree
from tests.support.m2_files import M2File, Point, Quad, write_texture

GREY, RED, GONE = ("WolfGrey", "Saddle"), ("WOLFRED", "saddle"), ("WolfGone", "Saddle")
either_client = pytest.mark.parametrize("old", [False, True], ids=["3.3.5", "1.12"])


def skins(draws):
    """The names of the pictures on the first two draws."""
    names = {red: name for name, red in REDS.items()}
    return [names.get(draws[n].material.stages[0].texture.to_array()[0, 0, 0]) for n in range(2)]


def drawn(model):
    model.add_to(draws := gx.DrawList())
    return draws


@either_client
def test_the_default_is_the_lowest_display_whose_skins_are_found(tmp_path, old):
    rows = [
        display(9, 1, GREY),
        display(7, 1, RED, scale=1.5),
        display(3, 1, GONE),
        display(2),
        display(1, 3, GREY),
    ]
    path = write_wolf(tmp_path, rows, old, model_scale=2.0)
    for model in gx.Model.open(WOLF, data=tmp_path), gx.Model.open(path):
        assert (model.display, model.displays, model.scale) == (7, (2, 3, 7, 9), 3)
        assert skins(drawn(model)) == ["WolfRed", "Saddle"]
        assert np.ptp(model.scene().points(), axis=0) == pytest.approx([0, 6, 6])


@either_client
def test_a_display_is_chosen_with_or_without_the_models_name(tmp_path, old):
    write_wolf(tmp_path, [display(1, 1, GREY), display(2, 1, RED)], old)
    for source in WOLF, None:
        assert skins(drawn(gx.Model.open(source, data=tmp_path, display=2))) == ["WolfRed", "Saddle"]


def test_a_copy_outside_the_game_goes_by_its_name_and_takes_its_own_skins_first(tmp_path):
    write_wolf(tmp_path / "game", [display(1, 1, GREY)])
    copy = write_wolf(tmp_path / "other", [display(1)]).parent.rename(tmp_path / "work")
    (copy / "Saddle.blp").unlink()
    (copy / "WolfRed.blp").replace(copy / "WolfGrey.blp")
    assert skins(drawn(gx.Model.open(copy / "Wolf.m2", data=tmp_path / "game"))) == ["WolfRed", "Saddle"]


def test_a_skin_that_is_absent_is_guessed_by_default_but_not_for_a_display_that_was_asked_for(tmp_path):
    path = write_wolf(tmp_path, [display(1, 1, ["WolfGone", "Lost"]), display(2, 1, GONE)])
    with pytest.warns(gx.GxWarning) as told:
        assert skins(drawn(gx.Model.open(path))) == ["WolfGrey", "Saddle"]
    assert "not found: WolfGone.blp" in str(told[0].message)
    assert "type 11 (skin1) is guessed by its name: WolfGrey.blp" in str(told[1].message)
    with pytest.warns(gx.GxWarning, match="not found: WolfGone.blp"):
        assert skins(drawn(gx.Model.open(path, display=2))) == [None, "Saddle"]


def test_a_display_picks_geosets_and_the_user_outranks_it(tmp_path):
    path = write_wolf(tmp_path, [display(1, 1, GREY), display(2, 1, GREY, geosets=0x02)])
    assert gx.Model.open(path).geosets == {0, 101, 102, 201}
    assert gx.Model.open(path, display=2).geosets == {0, 102, 201}
    chosen = gx.Model.open(path, display=2, geosets=[101], textures={11: path.with_name("WolfRed.blp")})
    assert (chosen.geosets, skins(drawn(chosen))) == ({0, 101, 201}, ["WolfRed", "Saddle"])


@pytest.mark.parametrize(("alpha", "opacity"), [(255, 1), (51, 0.2), (0, 1)])
def test_a_display_fades_its_model(tmp_path, shoot, alpha, opacity):
    path = write_wolf(tmp_path, [display(1, 1, ["White"], alpha=alpha)])
    M2File(textures=[(11, 0, "")]).write(path.parent, "Wolf")
    write_texture(path.with_name("White.blp"), (255,) * 4)
    assert shoot(gx.Model.open(path))[8, 8] == pytest.approx([255 * opacity] * 3, abs=1)


def test_a_display_gives_colours_to_particles(tmp_path):
    path = write_wolf(tmp_path, [display(1, 1, GREY, particles=4)])
    write_dbc(tmp_path, "ParticleColor", [[4, 0xFF0000, 0, 0, 0x80_00FF00, 0, 0, 0xFF, 0, 0xFFFFFF]])
    colors = gx.Model.open(path).particle_colors
    assert (colors[11], colors[13][2]) == (((1, 0, 0), (0, 1, 0), (0, 0, 1)), (1, 1, 1))


def test_a_doodad_takes_no_scale_from_the_creature_tables(tmp_path):
    write_wolf(tmp_path, [display(1, 1, scale=3.0)])
    write_texture(tmp_path / "Textures/A.blp", (0, 0, 0, 255))
    creature, doodad = (M2File().write(tmp_path / folder, "Wolf") for folder in ("Creature/Wolf", "World"))
    assert [gx.Model.open(creature, display=id).scale for id in (None, 0)] == [3, 1]
    assert gx.Model.open(doodad).scale == 1


@pytest.mark.parametrize(
    ("source", "id", "message"),
    [
        (WOLF, 5, r"CreatureDisplayInfo\.dbc: there is no display 5"),
        (WOLF, 2, r"display 2 is of Character.*OrcMale\.mdx; this model's displays are 1$"),
        (None, 2, r"OrcMale\.mdx, which is not in the data"),
        (None, 3, r"CreatureModelData\.dbc: there is no model 77"),
        (WOLF, -1, "display"),
        (None, None, "neither was given"),
    ],
)
def test_a_display_that_cannot_be_had_is_refused(tmp_path, source, id, message):
    write_wolf(tmp_path, [display(1, 1, GREY), display(2, 2), display(3, 77)])
    with pytest.raises(gx.GxError, match=message):
        gx.Model.open(source, data=tmp_path, display=id)


def test_tables_that_are_absent_or_damaged_are_named(tmp_path):
    path, table = (
        write_wolf(tmp_path, [display(1, 1, GREY)]),
        tmp_path / "DBFilesClient/CreatureModelData.dbc",
    )
    table.write_bytes(table.read_bytes()[:40])
    with pytest.raises(gx.GxError, match=r"CreatureModelData\.dbc: truncated"):
        gx.Model.open(path)
    table.unlink()
    with pytest.raises(gx.GxError, match=r"display 1 needs CreatureDisplayInfo\.dbc and"):
        gx.Model.open(path, display=1)


def test_the_command_draws_a_display_without_a_source(tmp_path):
    write_wolf(tmp_path, [display(1, 1, GREY), display(2, 1, RED)])
    options = ["--display", "2", "--data", str(tmp_path), "--size", "8", "--angle", "0,0"]
    assert main(["render", *options, "-o", str(tmp_path / "out.png")]) == 0
    assert gx.Texture.open(tmp_path / "out.png").to_array()[4, 4].tolist() == [REDS["WolfRed"], 0, 0, 255]


def test_another_display_keeps_what_the_user_chose(tmp_path):
    path = write_wolf(tmp_path, [display(1, 1, GREY), display(2, 1, RED, scale=2.0)])
    wolf = gx.Model.open(path, geosets=[102])
    mounted = pickle.loads(
        pickle.dumps(wolf.with_textures({12: path.with_name("WolfGrey.blp")}).with_attached(wolf, 0))
    )
    other = mounted.with_display(2)
    assert (other.scale, other.geosets, len(other.attached)) == (2, {0, 102, 201}, 1)
    assert skins(drawn(other)) == ["WolfRed", "WolfGrey"]


def test_the_viewer_steps_through_the_displays(tmp_path):
    viewer = Viewer(write_wolf(tmp_path, [display(1, 1, GREY), display(5, 1, RED), display(8, 1, GREY)]))
    viewer.step_variant(1)
    viewer.reload()
    assert (dict(status(viewer))["Variant"], skins(viewer.own_draws().layers[0].draws)[0]) == (
        "Display 5, 2 of 3",
        "WolfRed",
    )
    viewer.reset()
    viewer.step_variant(-1)
    assert viewer.scene.variant == "Display 8"


@pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")
@pytest.mark.parametrize(
    ("tree", "name", "id", "scale", "files"),
    [
        ("improved-models", "Rabbit2", 328, 1, ["rabbitskin2_default"]),
        ("improved-models", "DoomGuard2", 68, 1, ["doomguard2_body_blue", "doomguard2_wings_blue"]),
        ("worgoblin", "Hobgoblin", 32385, 0.75, ["hobgoblin1green", "hobgoblin2"]),
    ],
)
def test_real_creatures_take_their_skins(tree, name, id, scale, files):
    model = gx.Model.open(f"Creature/{name}/{name}.m2", data=game_tree(tree))
    pictures = [path.stem for path in model.scene().files if path.suffix == ".blp"]
    assert (model.display, model.scale) == (id, scale)
    assert sorted(stem for stem in pictures if stem.startswith(name.lower()[:6])) == files


def test_an_attached_model_keeps_its_own_opacity(tmp_path, shoot):
    path = write_wolf(tmp_path, [display(1, 1, ["White"], alpha=51)])
    M2File(textures=[(11, 0, "")]).write(path.parent, "Wolf")
    write_texture(path.with_name("White.blp"), (255,) * 4)
    write_texture(tmp_path / "Textures/A.blp", (255,) * 4)
    holder = M2File(quads=[Quad(centre=(0, 0, 9))], attachments=[Point(1)]).write(tmp_path, "holder")
    assert shoot(gx.load(holder).with_attached(gx.load(path), 1))[8, 8] == pytest.approx([51] * 3, abs=1)


def test_the_camera_allows_for_a_displays_scale(tmp_path):
    path = write_wolf(tmp_path, [display(1, 1, GREY), display(2, 1, GREY, scale=3.0)])
    small, large = (gx.Model.open(path, display=id).scene().camera.distance for id in (1, 2))
    assert large == pytest.approx(3 * small)
