"""An evening sky, and the light that it gives."""

import numpy as np

import renderer as gx
from renderer.samples.lake.painting import ease, fractal, gradient, look_up, mix
from renderer.samples.shapes import Floats, grid

RADIUS = 2500.0
HAZE = (0.55, 0.5, 0.66)


def _heading(azimuth: Floats, elevation: Floats) -> Floats:
    flat = np.cos(elevation)
    return np.stack(
        np.broadcast_arrays(flat * np.cos(azimuth), flat * np.sin(azimuth), np.sin(elevation)), -1
    )


SUN = _heading(*np.radians([71.0, 4.9], dtype=np.float32))
# The glow of the whole western sky shades the land. The sun itself only glints on the water.
GLOW = gx.Light(direction=(-0.95, -0.08, -0.3), diffuse=(1.15, 0.72, 0.42), ambient=(0.36, 0.41, 0.56))
GLINT = gx.Light(direction=tuple(-SUN), diffuse=(0, 0, 0), specular=(0.9, 0.65, 0.35))


def dome() -> gx.DrawList:
    u, v, indices = grid(48, 20)
    elevation = np.where(v < 1, _elevation(v / 0.95), -np.pi / 2)  # the last ring closes it below
    position = RADIUS * _heading(-2 * np.pi * u, elevation)
    mesh = gx.Mesh.from_arrays(position, tc=np.stack([u, v / 0.95], 1), indices=indices)
    stage = gx.Stage(gx.Texture.from_array(_picture(256, 1536)), wrap=("Wrap", "Clamp"))
    draws = gx.DrawList()
    draws.add(mesh, gx.Material(stages=[stage], lit=False, fogged=False, depth_test=False))
    return draws


def _elevation(v: Floats) -> Floats:
    """Most rows lie near the horizon, where the clouds are finest."""
    return np.asarray(np.pi / 2 * (0.3 * (1 - v) + 0.7 * (1 - v) ** 3))


def _picture(rows: int, columns: int) -> Floats:
    v, u = ((np.arange(side, dtype=np.float32) + 0.5) / side for side in (rows, columns))
    elevation = _elevation(v)[:, None]
    ray, degrees = _heading(-2 * np.pi * u, elevation), np.degrees(elevation)
    from_sun = np.degrees(np.arccos(np.minimum(ray @ SUN, 1)))
    away = {0.0: (0.9, 0.62, 0.6), 7: (0.66, 0.58, 0.72), 15: (0.3, 0.43, 0.7), 35: (0.15, 0.28, 0.56)}
    towards = {0.0: (1, 0.5, 0.22), 6: (1, 0.7, 0.38), 12: (0.86, 0.72, 0.62), 22: (0.36, 0.5, 0.72)}
    zenith = {90.0: (0.08, 0.17, 0.4)}
    warmth = np.exp(-((from_sun / 38) ** 2))
    color = mix(gradient(degrees, {**away, **zenith}), gradient(degrees, {**towards, **zenith}), warmth)

    # A level sheet of cloud, lit along the edges that face the sun.
    vapour = fractal(20, (384, 384), (9, 9), 6)
    row, column = (ray[..., axis] / (ray[..., 2] + 0.1) * scale for axis, scale in ((1, 62), (0, 40)))
    density, sunward = look_up(vapour, row, column), look_up(vapour, row + 3, column + 1)
    bright = mix((0.98, 0.62, 0.58), (1.0, 0.8, 0.5), warmth)
    cloud = mix((0.43, 0.37, 0.54), bright, ease(-0.3, 0.25, density - sunward + 0.45 * (0.5 - density)))
    color = mix(color, cloud, 0.9 * ease(-0.05, 0.6, density) * ease(2, 9, degrees))

    shine = 0.55 * np.exp(-from_sun / 4.5) + ease(1.1, 0.6, from_sun)
    return np.asarray(np.clip(color + shine[..., None] * np.array([1, 0.8, 0.5], np.float32), 0, 1))
