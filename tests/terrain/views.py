"""Built tiles, and cameras that put known places on known pixels."""

import math

import numpy as np

import renderer as gx
from tests.support.adt_files import CHUNK, corner, map_files, plain_texture

WHITE_LIGHT = [gx.Light(direction=(0, 0, -1), ambient=(1, 1, 1), diffuse=(0, 0, 0))]
PLAIN = {"fog": None, "backdrop": None, "effects": (), "background": (1, 0, 1, 1)}
BACKGROUND = (255, 0, 255)


def open_map(tiles, files=(), flags=0, **options):
    """`tiles` is {index: what `adt` gave}. Tileset/0.blp is grey unless `files` has another."""
    data = map_files(tiles, flags) | {"Tileset/0.blp": plain_texture(100, 100, 100)} | dict(files)
    return gx.Terrain.open("World/Maps/Isle/Isle.wdt", data=data, **options)


def from_above(x, y, width):
    """North is up, and the picture is `width` yards wide."""
    fov = math.degrees(2 * math.atan(width / 2 / 50))
    return gx.Camera((x, y, 50), (x, y, 0), up=(1, 0, 0), fov=fov, orthographic=True)


def over_chunk(number, index=(32, 32)):
    """On a picture of 64 by 64, each pixel is one texel of that chunk's maps."""
    return from_above(*np.subtract(corner(index), np.add(divmod(number, 16), 0.5) * CHUNK), CHUNK)


def drawn(device, terrain, camera, time=0.0, lights=WHITE_LIGHT):
    gx.draw_scene(device, terrain.scene(camera, lights=lights, **PLAIN), time)
    return device.read()[..., :3].astype(int)
