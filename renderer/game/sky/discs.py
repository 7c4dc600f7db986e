"""The sun, the moons and the stars: their positions at an hour, and the quads that draw them."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.game.sky.bands import Band, Color, value_at
from renderer.game.sky.daylight import heading
from renderer.game.sky.dome import SKY_MATERIAL
from renderer.game.sky.pictures import built_in

DISTANCE = 12.0  # from the eye; sizes are at this distance
STARLIGHT = ((0, 1), (3, 1), (4.5, 0), (22.5, 0))
STAR_MODEL = "Environments/Stars/stars.m2"

_STARS = 1400
_LAST_MINUTE = 23 + 59 / 60


class Disc(NamedTuple):
    """The sun or a moon, with its position and size through the day. Angles are in degrees."""

    texture: str
    azimuth: Band
    polar: Band
    size: Band

    def direction(self, hour: float) -> Color:
        """The unit vector from the eye toward it."""
        return heading(value_at(self.polar, hour), value_at(self.azimuth, hour))


_MOON_POLAR = ((5 / 60, 35), (4, 100), (22, 100), (23 + 55 / 60, 35))
_MOON_SIZE = ((1, 1), (4, 1.5), (22, 1.5), (_LAST_MINUTE, 1))

SUN = Disc(
    "sunCenter",
    ((0, 45),),
    ((5.5, 100), (11 + 55 / 60, 5), (12 + 5 / 60, 5), (21.5, 100)),
    ((6, 2), (6.75, 1), (20.25, 1), (21, 2)),
)
MOON = Disc("moon", ((0, 45),), _MOON_POLAR, [(hour, 1.75 * size) for hour, size in _MOON_SIZE])
SECOND_MOON = Disc("moon02", ((0, 135), (4, 150), (22, 165)), _MOON_POLAR, _MOON_SIZE)

# For each glare's texture: its disc, and its strength through the day.
GLARES = {
    "sunGlare": (SUN, ((6.5, 0), (7.5, 1), (19.5, 1), (21, 0))),
    "moonGlare": (MOON, ((2, 1), (3.25, 0), (22.75, 0), (_LAST_MINUTE, 1))),
}


def brightest(hour: float) -> Disc:
    """The disc whose light falls on clouds and glints on water."""
    return SUN if 4 + 50 / 60 < hour < 22 + 10 / 60 else MOON


def additive_material(*textures: gx.Texture, hook: str = "disc") -> gx.Material:
    """The additive material of a quad. `hook` names a function of disc.vert."""
    vertex = f'#define {hook.upper()}\n#include "sky/disc.vert"\n#define end_vertex {hook}'
    picture, *depth = textures
    stages = (
        gx.Stage(picture, filter="LinearMipLinear"),
        *(gx.Stage(each, filter="Nearest") for each in depth),
    )
    shader = gx.Shader('#include "sky/disc.frag"', "disc", vertex=vertex)
    return replace(SKY_MATERIAL, blend=gx.EGxBlend.Add, stages=stages, shader=shader, name=picture.name)


@cache
def quad() -> gx.Mesh:
    """One quad. The shader takes its position and size from the draw's data."""
    return _quads(np.zeros((1, 3)), np.ones(1), np.ones((1, 3)))


@cache
def stars() -> tuple[gx.Mesh, gx.Material]:
    """Generated stars, for data that lacks the game's model. Most are faint."""
    random = np.random.default_rng(11)
    places = random.normal(size=(_STARS, 3))
    places[:, 2] = abs(places[:, 2])
    places *= DISTANCE / np.linalg.norm(places, axis=1, keepdims=True)
    brightness, warmth = random.random((2, _STARS, 1)) ** [[[4]], [[1]]]
    colors = (0.4 + 0.6 * brightness) * ((0.8, 0.88, 1) + warmth * (0.2, 0.05, -0.15))
    return _quads(places, 0.05 + 0.05 * brightness[:, 0], colors), additive_material(built_in("star"))


def _quads(places: NDArray[np.float64], sides: NDArray[np.float64], colors: NDArray[np.float64]) -> gx.Mesh:
    return gx.Mesh.from_arrays(
        places.repeat(4, axis=0),
        color=colors.repeat(4, axis=0),
        tc=np.tile([(0, 0), (1, 0), (0, 1), (1, 1)], (len(places), 1)),
        tc1=np.stack([sides, sides], axis=1).repeat(4, axis=0),
        indices=4 * np.arange(len(places))[:, None] + (0, 1, 2, 2, 1, 3),
    )
