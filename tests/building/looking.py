"""A wall to look at, a known sun, and a way to read one pixel."""

from dataclasses import replace

import numpy as np

import renderer as gx
from tests.support.wmo_files import rectangle

WALL = rectangle((0, -1, -1), (0, 1, 1), 0)  # it faces +X
FRONT = gx.Camera((2, 0, 0), (0, 0, 0))
SUN = gx.Light(direction=(-0.6, 0, -0.8), ambient=(0.2, 0.3, 0.1), diffuse=(0.9, 0.4, 0.7))
FACING = 0.6  # the wall's normal times the direction toward the sun


def picture(device, scene, camera=FRONT, time=0.0, **fields):
    """RGB under the known sun, with no sky."""
    bare = {"lights": [SUN], "background": (0, 0, 1), "backdrop": None, "effects": ()}
    gx.draw_scene(device, replace(scene, camera=camera, **bare | fields), time)
    return device.read()[..., :3]


def middle(device, scene, camera=FRONT, time=0.0, **fields):
    return picture(device, scene, camera, time, **fields)[31:33, 31:33].mean(axis=(0, 1))


def mix(a, b, t):
    return a + (b - a) * t


def sat(x):
    return np.clip(x, 0, 1)
