"""Attachment points, and the models that hang on them."""

import math

import numpy as np
import pytest
from pyglm import glm

import renderer as gx
from renderer.cli.main import main
from tests.support.creature_files import display, write_displays
from tests.support.environment import game_tree
from tests.support.m2_files import (
    VERSIONS,
    Bone,
    Clip,
    Layer,
    M2File,
    Point,
    Quad,
    Track,
    turn,
    write_texture,
)

HAND = Point(1, 1, (0, -1, 0))
ARM = [Bone(), Bone(0, rotation=Track([(0, turn((1, 0, 0), 0)), (1000, turn((1, 0, 0), -180))]))]


def square(folder, color, *, blend=0, half=0.5, x=0, **options):
    write_texture(folder / "A.blp", color)
    quads = [Quad([Layer(blend=blend, flags=0x11 if blend else 0x1)], (x, 0, 0), half)]
    return M2File(quads=quads, **options).write(folder, "Wolf")


@pytest.fixture
def sword(tmp_path):
    return gx.Model.open(square(tmp_path / "sword", (0, 0, 255, 255)))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_points_matrix_follows_its_bone_at_any_moment(tmp_path, version):
    points = [Point(11), HAND, Point(200, 0xFFFF, (1, 2, 3))]
    model = gx.Model.open(square(tmp_path, (0,) * 4, version=version, bones=ARM, attachments=points))
    assert model.attachment_points == ("HandRight", "Helm", "200")
    expected = glm.rotate(math.radians(-45), glm.vec3(1, 0, 0)) * glm.translate(glm.vec3(0, -1, 0))
    for name in 1, "1", "HandRight", "hand-right", "RIGHT_HAND":
        assert model.attachment(name, time=0.25) == pytest.approx(np.array(expected), abs=1e-3)
    assert model.attachment(200)[:3, 3].tolist() == [1, 2, 3]
    for name in "Back", -1:
        with pytest.raises(
            gx.GxError, match=r"Wolf\.m2: there is no attachment point .*; it has HandRight, Helm"
        ):
            model.attachment(name)


def test_what_hangs_on_a_point_moves_with_it_and_is_framed(tmp_path, shoot, sword):
    bare = gx.Model.open(square(tmp_path, (255, 0, 0, 255), bones=ARM, attachments=[HAND]))
    armed = bare.with_attached(bare, 1).with_attached(sword, 1)
    assert (bare.attached, len(armed.attached), armed.mesh) == ((), 1, bare.mesh)
    for time, place in (0, (8, 4)), (0.5, (4, 8)):
        picture = shoot(armed, time)
        assert (picture[place].tolist(), picture[8, 8].tolist()) == ([0, 0, 255], [255, 0, 0])
        covered = gx.render(armed.scene(size=(32, 32)), time=time, transparent=True)[..., 3]
        assert covered.sum() == covered[1:-1, 1:-1].sum()
    assert sword.path in armed.scene().files


def test_an_attached_model_is_sorted_with_its_parents_batches(tmp_path, shoot, sword):
    glow = gx.Model.open(square(tmp_path, (255, 0, 0, 255), blend=4, x=1, attachments=[Point(0)]))
    assert shoot(glow.with_attached(sword, 0))[8, 8].tolist() == [255, 0, 255]


def test_an_attached_model_takes_its_parents_scale_and_opacity(tmp_path, shoot, sword):
    write_displays(tmp_path, [display(1, scale=2.0, alpha=51)])
    point = Point(0, 0, (0, 0.5, 0.5))
    with pytest.warns(gx.GxWarning, match="would not find its texture"):
        model = gx.Model.open(square(tmp_path / "Creature/Wolf", (0,) * 4, half=0.01, attachments=[point]))
    assert model.attachment(0)[:3].tolist() == [[2, 0, 0, 0], [0, 2, 0, 1], [0, 0, 2, 1]]
    blue = shoot(model.with_attached(sword, 0))[..., 2]
    assert np.count_nonzero(blue) == blue[:8, 8:].size
    assert blue[:8, 8:] == pytest.approx(51, abs=1)


def test_a_point_can_hide_what_hangs_on_it(tmp_path, sword):
    point = Point(0, shown=Track([(0, 1), (500, 0)], smooth=False))
    model = gx.Model.open(square(tmp_path, (0,) * 4, attachments=[point])).with_attached(sword, 0)
    assert [len(model.add_to(gx.DrawList(), time=time)) for time in (0.4, 0.6)] == [2, 1]


def test_a_still_model_loops_with_what_moves_on_it(tmp_path):
    flag = gx.Model.open(square(tmp_path / "flag", (0,) * 4, bones=ARM, clips=[Clip(0, 1500)]))
    pole = gx.Model.open(square(tmp_path, (0,) * 4, attachments=[Point(0)]))
    assert pole.with_attached(flag, 0).scene().duration == 1.5


def test_the_command_attaches(tmp_path, sword, capsys):
    path, out = (
        square(tmp_path, (255, 0, 0, 255), half=0.1, x=-1, attachments=[Point(11)]),
        tmp_path / "out.png",
    )
    words = ["render", str(path), "-o", str(out), "--size", "8", "--angle", "0,0", "--attach"]
    assert main([*words, f"helm={sword.path}"]) == 0
    assert gx.Texture.open(out).to_array()[4, 4].tolist() == [0, 0, 255, 255]
    for option, message in (
        ("helm", "POINT=MODEL"),
        (f"back={sword.path}", "it has Helm"),
        ("11=no.m2", "no.m2"),
    ):
        assert main([*words, option]) == 1
        assert message in capsys.readouterr().err


def test_the_real_goblins_points_are_where_their_names_say():
    goblin = gx.Model.open("Character/Goblin/Male/GoblinMale.m2", data=game_tree("worgoblin"))
    helm, right, left, foot = (
        goblin.attachment(name)[:3, 3] for name in ("Helm", "HandRight", "HandLeft", "FootLeft")
    )
    assert right[1] < -0.1 < 0.1 < left[1]
    assert helm[2] > left[2] > foot[2]
