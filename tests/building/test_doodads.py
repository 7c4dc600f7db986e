import numpy as np
import pytest

import renderer as gx
from tests.building.looking import SUN, middle
from tests.support.drawing import assert_close
from tests.support.m2_files import Bone, Layer, M2File, Quad, Track, turn
from tests.support.wmo_files import EXTERIOR, Doodad, Group, WmoFile, walls

TEXEL = np.array([200, 220, 240])
MODEL = M2File(quads=[Quad([Layer(flags=0)])], textures=[(0, 0, "B.blp")])  # lit, and facing +X
INSIDE = gx.Camera((6, 0, 0), (0, 0, 0))


@pytest.fixture
def furnished(built):
    """A black room round the origin, and an outside far away."""

    def build(doodads, indoor=None, outdoor=(), model=MODEL, **options):
        listed = range(len(doodads)) if indoor is None else indoor
        room = Group(walls((-8, -8, -8), (8, 8, 8), color=(0, 0, 0, 0)), doodads=listed)
        shell = Group(walls((-9, -9, -9), (9, 9, 9), inward=False), EXTERIOR, doodads=outdoor)
        return built(
            WmoFile([room, shell], doodads=doodads, **options), {"B.blp": TEXEL}, model.files("chair")
        )

    return build


def shown(device, scene, *places):
    return [bool(middle(device, scene, gx.Camera((6, y, 0), (0, y, 0))).any()) for y in places]


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [(0, [1, 0, 0]), (1, [1, 1, 0]), ("2", [1, 0, 1]), ("SET_b", [1, 0, 1]), ([1, 2], [1, 1, 1])],
)
def test_set_0_is_shown_with_the_chosen_one(device, furnished, chosen, expected):
    doodads = [Doodad("World\\Chair.MDX", (0, y, 0)) for y in (-4, 0, 4)]
    building = furnished(doodads, sets=[("Default", 0, 1), ("Set_A", 1, 1), ("Set_B", 2, 99)])
    assert shown(device, building.scene(doodad_set=chosen), -4, 0, 4) == expected


def test_an_unknown_set_is_refused_with_the_choices(furnished):
    with pytest.raises(gx.GxError, match=r"house.wmo: there is no doodad set 3; it has 0 \(Set_\$Default"):
        furnished([]).scene(doodad_set=3)


def test_only_a_group_in_sight_shows_its_doodads(device, furnished):
    doodads = [Doodad("chair.mdl", (0, y, 0)) for y in (-4, 0, 4)]
    assert shown(device, furnished(doodads, [0, 77], [1]).scene(), -4, 0, 4) == [1, 0, 0]


def test_one_that_several_groups_list_is_drawn_once(furnished):
    scene = furnished([Doodad("chair.m2")], [0, 0], [0]).scene(portals=False)
    assert (
        sum(draw.mesh.format.name == "PBNT2" for layer in scene.layers_at(0, INSIDE) for draw in layer.draws)
        == 1
    )


def test_position_rotation_and_scale(device, furnished):
    """Turned to face +Y, it is 4 wide."""
    scene = furnished([Doodad("chair.m2", (3, 0, 0), turn((0, 0, 1), 90), 2)]).scene()
    cameras = [gx.Camera((x, 6, 0), (x, 0, 0)) for x in (0.8, 1.2, 4.8, 5.2)]
    assert [middle(device, scene, camera).any() for camera in cameras] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("color", "ambient", "diffuse"),
    [
        ((192, 96, 0), (96, 48, 0), (192, 96, 0)),
        ((56, 28, 14), (56, 28, 14), (112, 56, 28)),
        ((0, 0, 0), 0, 0),
    ],
)
def test_indoors_it_is_lit_by_its_colour(device, furnished, color, ambient, diffuse):
    scene = furnished([Doodad("chair.m2", color=color)]).scene()
    assert_close(
        middle(device, scene, INSIDE), (np.add(ambient, np.multiply(diffuse, 0.30822))) / 255 * TEXEL
    )


def test_one_that_an_outdoor_group_lists_is_lit_by_the_sun(device, furnished):
    scene = furnished([Doodad("chair.m2", color=(255, 0, 0))], [0], [0]).scene()
    assert_close(middle(device, scene, INSIDE), np.add(SUN.ambient, np.multiply(SUN.diffuse, 0.6)) * TEXEL)


def test_in_later_clients_the_light_comes_from_the_rooms_middle(device, furnished):
    scene = furnished([Doodad("chair.m2", (-4, 0, 0), color=(112, 56, 0))], modern=True).scene()
    assert_close(middle(device, scene, INSIDE), np.array([96 + 112, 48 + 56, 0]) / 255 * TEXEL)


def test_doodads_are_animated(device, furnished):
    sliding = M2File(
        textures=MODEL.textures, bones=[Bone(translation=Track([(0, (0, 0, 0)), (1000, (0, 8, 0))]))]
    )
    scene = furnished([Doodad("chair.m2")], model=sliding).scene()
    assert scene.duration == 1
    assert [middle(device, scene, INSIDE, time).any() for time in (0, 0.5)] == [1, 0]


def test_each_placement_has_its_own_set_and_takes_its_doodads_away(device, furnished):
    building = furnished([Doodad("chair.m2")], sets=[("Default", 0, 0), ("Set_A", 0, 1)])
    world, aside = gx.World(), np.eye(4)
    aside[1, 3] = 30
    world.add(building)
    placed = world.add(building, aside, doodad_set=1)
    scene = world.scene()
    assert shown(device, scene, 0, 30) == [0, 1]
    aside[1, 3] = 31.5
    placed.transform = aside
    assert shown(device, scene, 30, 32) == [0, 1]
    world.remove(placed)
    assert middle(device, scene, gx.Camera((6, 30, 0), (0, 30, 0)), background=(0, 0, 0)).max() == 0
