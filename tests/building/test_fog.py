"""The four fog slots, filled from MFOG."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import renderer as gx
from renderer.game.sky.day_night import DayNight
from renderer.scene.frame import Frame
from tests.building.looking import middle, mix
from tests.support.drawing import assert_close
from tests.support.m2_files import M2File, turn
from tests.support.wmo_files import (
    EXTERIOR,
    Doodad,
    Face,
    Fog,
    Group,
    Material,
    Portal,
    WmoFile,
    liquid,
    rectangle,
    walls,
)

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
BASE = Fog(((100, 0.1, RED), (40, -0.5, BLUE)))
OUTDOOR = gx.Fog(200, 600, (1, 1, 1))
DOOR = ((0, 2, 0), (0, 6, 6))


def hall(*fogs, indexes=(0, 0, 0, 0), **options):
    """A black hall, 100 long, with a door at x = 0 and a black wall outside it."""
    black = {"color": (0, 0, 0, 0)}
    inside = Group(walls((0, 0, 0), (100, 8, 8), [DOOR], **black), fogs=indexes, **options)
    outside = Group([Face(rectangle((-20, -50, -50), (-20, 50, 50), 0), **black)], EXTERIOR | 0x4)
    return WmoFile([inside, outside], portals=[Portal(rectangle(*DOOR, 0), 0, 1)], fogs=fogs)


def frame_at(building, eye, **daylight):
    (world := gx.World()).add(building)
    world._locate(frame := Frame(0, gx.Camera(eye, np.add(eye, (1, 0, 0)))))
    fogs = world._fogs(frame, replace(DayNight().at(), **daylight), gx.FogInfo(*[OUTDOOR] * 4))
    return SimpleNamespace(fogs=fogs, **vars(frame.location))


def numbers(fog):
    return pytest.approx([fog.start, fog.end, fog.rate, *fog.color], abs=1e-4)


def test_one_record_or_a_camera_outside_changes_nothing(built):
    assert frame_at(built(hall(BASE)), (50, 4, 4)).fogs == (OUTDOOR,) * 4
    outside = frame_at(built(hall(BASE, BASE)), (-5, 4, 4))
    assert (outside.fogs, outside.interior) == ((OUTDOOR,) * 4, False)


def test_deep_inside_all_four_slots_are_filled(built):
    frame = frame_at(built(hall(BASE, Fog())), (50, 4, 4))
    assert frame.interior
    assert list(map(numbers, frame.fogs)) == [
        [10, 100, 1, 1, 1, 1],
        [10, 100, 1, 1, 0, 0],
        [-20, 40, 1, 1, 1, 1],
        [-20, 40, 1, 0, 0, 1],
    ]


@pytest.mark.parametrize(("eye", "distance"), [((10, 4, 4), 10), ((3, 7.6, 7.2), np.hypot(3, 2))])
def test_near_a_door_it_fades_to_the_outdoor_fog(built, eye, distance):
    expected = mix(np.array([200, 600, 1, 1, 1, 1]), np.array([10, 100, 1, 1, 0, 0]), distance / 25)
    assert numbers(frame_at(built(hall(BASE, Fog())), eye).fogs.interior) == expected.tolist()


def test_the_groups_records_are_mixed_in_from_the_farthest(built):
    near = Fog(((300, 0.1, GREEN),) * 2, (55, 4, 4), (0, 10))
    far = Fog(((200, 0.1, BLUE),) * 2, (70, 4, 4), (30, 40))
    ignored, beyond = Fog(position=(50, 4, 4), radii=(9, 9), flags=1), Fog(position=(0, 4, 4), radii=(0, 49))
    building = built(hall(BASE, near, far, ignored, beyond, indexes=(1, 2, 3, 4)))
    assert numbers(frame_at(building, (50, 4, 4)).fogs.interior) == [25, 250, 1, 0, 0.5, 0.5]


@pytest.mark.parametrize(
    ("end", "daylight", "expected"),
    [(10, {}, [2.5, 30, 1]), (900, {}, [194.25, 777, 1]), (500, {"curved_fog": True}, [125, 777, 2.875])],
)
def test_the_end_is_bounded_and_curved_fog_reaches_the_far_clip(built, end, daylight, expected):
    building = built(hall(Fog(((end, 0.25, RED),) * 2), Fog()))
    assert numbers(frame_at(building, (50, 4, 4), **daylight).fogs.interior) == [*expected, 1, 0, 0]


@pytest.mark.parametrize(
    ("nibble", "flags", "color", "outdoor_color"),
    [(0, 0, (0, 0, 1), (1, 1, 1)), (2, 0, (1, 1, 1), (1, 1, 1)), (2, 0x100, (0, 0, 1), (0, 0, 1))],
)
def test_in_liquid_the_underwater_half_holds_but_magma_needs_a_flag(
    built, nibble, flags, color, outdoor_color
):
    building = built(hall(replace(BASE, flags=flags), Fog(), chunks=liquid((48, 2, 5), [[nibble]])))
    frame = frame_at(building, (50, 4, 4))
    fogs = [frame.fogs.choose(interior=inside, underwater=frame.liquid_type > 0) for inside in (True, False)]
    assert [fog.color for fog in fogs] == [color, outdoor_color]


def test_the_room_has_its_own_fog_and_what_is_outside_the_door_has_the_outdoor_colour(device, built):
    scene, outdoor = built(hall(BASE, Fog()), client="wrath").scene(), np.array(DayNight().at().fog.color)
    inward, outward = (gx.Camera((45, 4, 4), (x, 4, 4), fov=1) for x in (100, 0))
    assert_close(middle(device, scene, inward), np.multiply(RED, 45 / 90))
    assert_close(middle(device, scene, outward), outdoor * 255 * 55 / 90)


@pytest.mark.parametrize(("flags", "fog"), [(0, 0.5), (0x2, 0)])
def test_a_transition_batch_mixes_the_two_fog_colours(device, built, flags, fog):
    wmo = hall(BASE, Fog())
    wmo.flags, wmo.materials = 0x1, [Material(flags=flags)]
    for face in wmo.groups[0].faces:
        face.kind, face.color = "A", (0, 0, 0, 51)
    expected = mix(np.array(RED), np.multiply(DayNight().at().fog.color, 255), 0.2) * fog
    scene = built(wmo).scene(gx.Camera((45, 4, 4), (100, 4, 4), fov=1), size=(8, 8))
    assert_close(middle(device, scene, scene.camera), expected)
    wall = [hit for hit in gx.probe(scene, 4, 4) if hit.passed][-1]
    assert (wall.shaded.diffuse, wall.shaded.emissive) == ((1, 1, 1), (0, 0, 0))
    assert wall.fog_visibility == pytest.approx(1 - fog, abs=0.01)
    assert_close(np.multiply(wall.fog_color, 255 * fog), expected)


def test_a_doodad_has_the_fog_of_the_group_that_lists_it(device, built):
    """It is black, 55 yards away, and in the hall or beyond its door."""
    wmo = hall(BASE, Fog())
    wmo.doodads = [Doodad("model.m2", (99, 4, 4), turn((0, 0, 1), 180)), Doodad("model.m2", (-11, 4, 4))]
    wmo.groups[0].doodads, wmo.groups[1].doodads = [0], [1]
    scene = built(wmo, {"B.blp": (0, 0, 0)}, M2File(textures=[(0, 0, "B.blp")]).files()).scene()
    inward, outward = (middle(device, scene, gx.Camera((44, 4, 4), (x, 4, 4), fov=1)) for x in (100, 0))
    assert_close([inward, outward], np.array([RED, np.multiply(DayNight().at().fog.color, 255)]) / 2)


def test_a_large_building_is_not_lost_in_the_outdoor_fog(device, built):
    city = built(
        WmoFile([Group(walls((0, 0, 0), (2000, 2000, 500), inward=False), EXTERIOR)], [Material(flags=1)])
    )
    scene = city.scene()
    assert middle(device, scene, scene.camera).min() > 250
