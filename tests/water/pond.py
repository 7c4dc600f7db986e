"""A small scene whose reflections can be worked out by hand: still, colourless water before a black sky."""

import math

import numpy as np

import renderer as gx

SIZE = 160, 120
RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
CAMERA = gx.Camera((0, -10, 2), (0, 0, 0), fov=40)
UPRIGHT = gx.Mesh.from_arrays([(-1, 0, -1), (1, 0, -1), (-1, 0, 1), (1, 0, 1)], primitive="TriangleStrip")
LEVEL = gx.Mesh.from_arrays([(-1, -1, 0), (1, -1, 0), (-1, 1, 0), (1, 1, 0)], primitive="TriangleStrip")


def square(centre, color, half=0.4, blend="Opaque", mesh=UPRIGHT, **options):
    transform = np.diag([half, half, half, 1.0])
    transform[:3, 3] = centre
    return gx.Draw(mesh, gx.Material(blend, color=color, **options), transform)


def pond(detail, *draws, camera=CAMERA, water=(), **options):
    clear = {"shallow": (0, 0, 0, 0), "deep": (0, 0, 0, 0), "ripples": 0}
    surface = gx.Water(detail=detail, **clear | dict(water))
    return gx.Scene(gx.DrawList(draws), camera, water=surface, **{"background": (0, 0, 0), **options})


def pixel_of(point, camera=CAMERA, size=SIZE):
    """(row, column) by a pinhole's arithmetic, with none of the package's matrices."""
    ahead = np.subtract(camera.target, camera.eye)
    distance = np.linalg.norm(ahead)
    ahead = ahead / distance
    right = np.cross(ahead, camera.up)
    right /= np.linalg.norm(right)
    offset = np.subtract(point, camera.eye)
    depth = distance if camera.orthographic else offset @ ahead
    scale = size[1] / 2 / math.tan(math.radians(camera.fov / 2)) / depth
    return np.array(
        [size[1] / 2 - scale * offset @ np.cross(right, ahead), size[0] / 2 + scale * offset @ right]
    )


def at(picture, point, camera=CAMERA):
    row, column = pixel_of(point, camera, picture.shape[1::-1]).astype(int)
    assert row >= 0 and column >= 0
    return picture[row, column, :3].astype(int)


def reflectance(point, camera=CAMERA):
    """The documented Fresnel term where a ray to this point meets the water."""
    ray = np.subtract(point, camera.eye)
    return 0.06 + 0.94 * (1 - abs(ray[2]) / np.linalg.norm(ray)) ** 3
