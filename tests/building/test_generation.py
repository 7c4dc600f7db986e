"""1.12's rules for vertex colours, and how they are chosen."""

import numpy as np
import pytest

import renderer as gx
from tests.building.looking import FACING, SUN, WALL, middle, sat
from tests.support.adt_files import Placed, adt, map_files, plain_texture
from tests.support.drawing import assert_close
from tests.support.m2_files import M2File
from tests.support.wmo_files import EXTERIOR, INTERIOR, Doodad, Face, Group, WmoFile, rectangle, texture_files

UNIFIED, NO_FIX, COLORS = 0x2, 0x8, 0x4
TEXEL = np.array([110, 90, 120])
OUTDOOR = sat(np.add(SUN.ambient, np.multiply(SUN.diffuse, FACING)))


def house(flags, grey, group=EXTERIOR, corners=WALL, **options):
    return WmoFile(
        [Group([Face(corners, color=(grey, grey, grey, 0))], group | COLORS)], flags=flags, **options
    )


def models(*versions):
    return {f"{n}.m2": M2File(version).files()["model.m2"] for n, version in enumerate(versions)}


@pytest.mark.parametrize(("flags", "grey"), [(0, 0), (UNIFIED | NO_FIX, 127)])
def test_a_black_or_washed_out_exterior_is_its_texture_in_daylight(device, built, flags, grey):
    scene = built(house(flags, grey), {"A.blp": TEXEL}).scene()
    assert scene.client is gx.Client.VANILLA
    assert_close(middle(device, scene, fog=None), TEXEL * OUTDOOR)


def test_a_room_keeps_its_colours_and_takes_no_ambient(device, built):
    room = house(UNIFIED | NO_FIX, 200, INTERIOR, ambient=(90, 90, 90))
    assert_close(middle(device, built(room, {"A.blp": TEXEL}).scene(), fog=None), TEXEL * 200 / 255)


def test_a_client_that_is_asked_for_wins(device, built):
    black, dim = built(house(0, 0)), built(house(UNIFIED | NO_FIX, 20), {"A.blp": TEXEL})
    assert not middle(device, black.scene(client="wrath"), fog=None).any()
    assert_close(middle(device, dim.scene(), fog=None), TEXEL * (OUTDOOR + 40 / 255))
    assert_close(middle(device, dim.scene(client="vanilla"), fog=None), TEXEL * OUTDOOR)


@pytest.mark.parametrize(
    ("grey", "doodads", "data", "client"),
    [
        (20, [256, 256], [264], "VANILLA"),
        (127, [264], [256], "WRATH"),
        (127, [256, 256, 264], [], "WRATH"),
        (20, [], [256, 256, 264], "VANILLA"),
        (127, [], [256, 264, 264], "WRATH"),
    ],
)
def test_the_versions_of_models_outrank_the_colours(tmp_path, grey, doodads, data, client):
    path = house(UNIFIED, grey, doodads=[Doodad(f"{n}.mdx") for n in range(len(doodads))]).write(tmp_path)
    for name, content in models(*doodads).items():
        (tmp_path / name).write_bytes(content)
    others = {f"Creature/{name}": content for name, content in models(*data).items()}
    assert gx.Building.open(path, data=others).client.name == client


def test_a_maps_buildings_follow_its_client(device):
    roof = house(0, 0, corners=rectangle((-2, -2, 2), (2, 2, 2), 2))
    files = map_files({(32, 32): adt(buildings=[Placed("house.wmo", (-9, -9, 0))])}) | roof.files()
    files |= texture_files({}) | {"Tileset/0.blp": plain_texture(0, 99, 0)}
    isle, above = (
        gx.Terrain.open("World/Maps/Isle/Isle.wdt", data=files),
        gx.Camera((-9.1, -9, 6), (-9, -9, 0)),
    )
    assert middle(device, isle.scene(above), above, fog=None).min() > 100
    assert not middle(device, isle.scene(above, client="wrath"), above, fog=None).any()
