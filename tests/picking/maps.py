"""Small maps with a doodad and a building that are easy to find from above."""

import struct

import numpy as np

import renderer as gx
from tests.support import m2_files, wmo_files
from tests.support.adt_files import Placed, plain_texture
from tests.terrain.views import PLAIN, WHITE_LIGHT, from_above

RUG, HUT = "World/Things/Rug.m2", "World/wmo/Hut.wmo"


def files(roof=(200, 100, 50), rug=(40, 80, 240), blend=0):
    """The rug is an unlit square of 2 yards. The hut is a roof in two groups, of 4 yards, under a rug."""
    model = m2_files.M2File(
        quads=[m2_files.Quad([m2_files.Layer(blend=blend)])], textures=[(0, 0, "Textures/Rug.blp")]
    )
    halves = [wmo_files.rectangle((-2, y, 2), (2, y + 2, 2), 2) for y in (-2, 0)]
    groups = [
        wmo_files.Group([wmo_files.Face(each, color=(0, 0, 0, 255))], 0x8, doodads=[1]) for each in halves
    ]
    on_top = wmo_files.Doodad(RUG, (1.5, 0, 3), m2_files.turn((0, 1, 0), -90), 0.5)
    hut = wmo_files.WmoFile(
        groups, [wmo_files.Material(["Textures/Roof.blp"], blend=blend, flags=0x3)], doodads=[on_top] * 2
    )
    textures = {"Textures/Rug.blp": plain_texture(*rug), "Textures/Roof.blp": plain_texture(*roof)}
    model_files = model.files(RUG[:-3])
    # With a bounding box in its header, it is opened only when the camera comes near.
    box = struct.pack("<7f", 0, -1, -1, 0, 1, 1, 1.5)
    model_files[RUG] = model_files[RUG][:0xA0] + box + model_files[RUG][0xA0 + len(box) :]
    return model_files | hut.files(HUT[:-4]) | textures


def rug(x, y, unique_id=7, **options):
    return Placed("World\\Things\\Rug.mdx", (x, y, 1), unique_id, (-90, 0, 0), **options)


def hut(x, y, unique_id=9, **options):
    """It is turned so that its own axes are the world's."""
    return Placed(HUT.replace("/", "\\"), (x, y, 0), unique_id, **{"rotation": (0, -180, 0)} | options)


def world_of(*things):
    world = gx.World()
    for thing in things:
        world.add(thing)
    return world


def over(world, x, y, width=16):
    """On a picture of 64 by 64, pixel (32 + 4a, 32 + 4b) is a yards east of the place and b south."""
    return world.scene(from_above(x + 1 / 8, y + 1 / 8, width), lights=WHITE_LIGHT, **PLAIN)


def shown(device, world, x, y):
    return gx.photograph(device, over(world, x, y))[..., :3].astype(int)


def moved(transform, x, y):
    result = np.array(transform)
    result[:2, 3] = x, y
    return result
