"""The dome, whose rings have the sky's colours, and the clouds that lie on the same sphere."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import renderer as gx
from renderer.game.sky.bands import Color, value_at
from renderer.game.sky.daylight import Daylight
from renderer.game.sky.pictures import value_noise

Rows = list[Sequence[float]]  # a draw's data

# The sky lies behind everything, and is drawn before it.
SKY_MATERIAL = gx.Material(depth_test=False, depth_write=False, cull=False, lit=False, fogged=False)

# The sphere is lowered until the eye is level with this ring. Polar angles are in units of pi.
_HORIZON = 0.25
_DOME_RINGS = (0.0, 0.17, 0.2, 0.23, 0.24, _HORIZON, 1.0)
_DOME_SEGMENTS = 24
_TWILIGHT = ((3, 0), (6.5, 1), (7, 0), (20.5, 0), (21.5, 1), (23 + 59 / 60, 0))
_SUNWARD = {45: 1.0, 135: 0.0, 180: -0.5, 225: -0.7, 270: -0.5, 315: 0.0}  # twilight's tint, by azimuth

_CLOUD_RINGS = (0.0, 0.025, 0.05, 0.075, 0.1, 0.125, 0.15, 0.175, 0.205, 0.23, 0.245, _HORIZON)
_CLOUD_ALPHAS = (*[1.0] * 9, 0.5, 0.0, 0.0)
_CLOUD_SEGMENTS = 16
_CLOUD_TEXELS = 128  # the side of the client's cloud texture; it measures the distance to the sun in texels
_NOISE_SIDE = 256
_RELIEF = 4.0  # the height scale of the cloud noise, for its normals


def dome(*, closed: bool) -> tuple[gx.Mesh, gx.Material]:
    """`closed` adds the half below the horizon, in the fog's colour, to cover a different background."""
    return _dome_mesh(len(_DOME_RINGS) - (not closed)), _DOME


def dome_data(daylight: Daylight) -> Rows:
    """The dome's draw data, as dome.vert reads it."""
    return [(*color, daylight.highlight * value_at(_TWILIGHT, daylight.hour)) for color in daylight.sky]


@cache
def clouds() -> tuple[gx.Mesh, gx.Material]:
    """The last ring is left out, since all beyond the one before it is clear."""
    ring, azimuth, positions, indices = _rings(_CLOUD_RINGS[:-1], _CLOUD_SEGMENTS)
    colors = np.ones((len(ring), 4))
    colors[:, 3] = np.take(_CLOUD_ALPHAS, ring)
    mesh = gx.Mesh.from_arrays(positions, color=colors, tc=_cloud_coords(ring, azimuth), indices=indices)
    shader = gx.Shader('#include "sky/clouds.frag"', "clouds", vertex='#include "sky/clouds.vert"')
    stage = gx.Stage(gx.Texture.from_array(_cloud_texels()), wrap="Wrap", filter="Linear")
    return mesh, replace(SKY_MATERIAL, blend=gx.EGxBlend.Alpha, stages=(stage,), shader=shader, name="clouds")


def cloud_data(daylight: Daylight, to_light: Color, drift: float) -> Rows:
    """The clouds' draw data, as clouds.vert reads it. `drift` is in texture widths per second."""
    _, (u, v) = _through_clouds(to_light)
    return [
        (*daylight.cloud_base, daylight.cloud_cover),
        (*daylight.cloud_shade, 0.0),
        (*daylight.cloud_sunlit, 0.0),
        (u * _CLOUD_TEXELS, v * _CLOUD_TEXELS, 64.0, drift),
    ]


def cloud_alpha(direction: Color, cover: float, drifted: float) -> float:
    """The clouds' opacity in a direction."""
    alpha, (u, v) = _through_clouds(direction)
    row, column = (math.floor(coord * _NOISE_SIDE) % _NOISE_SIDE for coord in (v, u + drifted))
    thickness = max(_cloud_texels().item(row, column, 3) - 255 * (1 - cover), 0.0)
    return alpha * (1 - math.pow(0.96, 0.6 * thickness))


@lru_cache(maxsize=8)
def _through_clouds(direction: Color) -> tuple[float, list[float]]:
    """The vertex alpha and the texture coordinates where a ray from the eye meets the clouds."""
    x, y, z = direction
    from_zenith = math.acos(max(z, 0.0))
    polar = from_zenith - math.asin(math.cos(math.pi * _HORIZON) * math.sin(from_zenith))
    numbers = range(len(_CLOUD_RINGS))
    ring = np.interp(polar / math.pi, _CLOUD_RINGS, numbers)
    return float(np.interp(ring, numbers, _CLOUD_ALPHAS)), _cloud_coords(ring, math.atan2(y, x)).tolist()


def _cloud_coords(ring: ArrayLike, azimuth: ArrayLike) -> NDArray[np.float64]:
    radius = np.divide(ring, 2 * (len(_CLOUD_RINGS) - 1))
    return np.asarray(0.5 + np.stack([radius * np.cos(azimuth), radius * np.sin(azimuth)], axis=-1))


@cache
def _cloud_texels() -> NDArray[np.uint8]:
    """The cloud texture: a normal in RGB, and the thickness in alpha."""
    noise = value_noise(_NOISE_SIDE, 8, 4, seed=98)
    steepness = _RELIEF * _NOISE_SIDE / _CLOUD_TEXELS / 2
    x, y = ((np.roll(noise, 1, axis) - np.roll(noise, -1, axis)) * steepness for axis in (1, 0))
    normals = np.dstack([x, y, np.ones_like(x)]) / np.sqrt(1 + x * x + y * y)[..., None]
    return np.rint(np.dstack([127.5 + 127.5 * normals, 128 + 64 * noise])).astype(np.uint8)


@cache
def _dome_mesh(rings: int) -> gx.Mesh:
    ring, azimuth, positions, indices = _rings(_DOME_RINGS[:rings], _DOME_SEGMENTS)
    sunward = np.interp(np.degrees(azimuth), list(_SUNWARD), list(_SUNWARD.values()), period=360)
    return gx.Mesh.from_arrays(
        positions, tc=np.stack([np.minimum(ring, 5), sunward], axis=1), indices=indices
    )


def _rings(polar_angles: Sequence[float], segments: int) -> tuple[NDArray[Any], ...]:
    """Each vertex's ring, azimuth and position, and the triangles between the rings."""
    ring, segment = np.divmod(np.arange(len(polar_angles) * segments), segments)
    polar, azimuth = np.pi * np.take(polar_angles, ring), 2 * np.pi * segment / segments
    across, up = np.sin(polar), np.cos(polar) - math.cos(math.pi * _HORIZON)
    here, beside = (ring * segments + np.stack([segment, (segment + 1) % segments]))[:, :-segments]
    indices = np.stack([here, here + segments, beside + segments, here, beside + segments, beside], axis=1)
    return ring, azimuth, np.stack([across * np.cos(azimuth), across * np.sin(azimuth), up], axis=1), indices


_DOME = replace(
    SKY_MATERIAL,
    shader=gx.Shader(
        "Shaded dome() { return Shaded(vec3(1.0), vec3(0.0), 1.0); }",
        "dome",
        vertex='#include "sky/dome.vert"',
    ),
    name="sky dome",
)
