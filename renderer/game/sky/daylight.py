"""The light, fog and sky colours of a place at an hour."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import renderer as gx
from renderer.game.sky.bands import Color, SkyModel

NOON = 12.0
FAR_CLIP = 777.0  # the farthest that Wrath's settings let a player see, in yards
PLAYER_HEIGHT = 100.0  # a camera farther than this from the ground is no player's, and sees farther
FOG_A_YARD_OF_LIFT = 6  # the yards by which its fog ends later, for each yard that it is higher than that


@dataclass(frozen=True, kw_only=True)
class Daylight:
    """All that the light tables say of one place and hour. Colours are R, G, B, from 0 to 1."""

    hour: float
    direction: Color  # the way that the light travels
    diffuse: Color  # band 0
    ambient: Color  # band 1
    sky: tuple[Color, ...]  # bands 2 to 7: the zenith, rings 1 to 4, and the horizon, which is the fog's
    shadow: Color  # band 8
    sun: Color  # band 9: the discs, their glare, and highlights
    cloud_sunlit: Color  # band 10
    cloud_shade: Color  # band 11
    cloud_base: Color  # band 12
    ocean: tuple[Color, Color]  # bands 14 and 15: shallow, deep
    river: tuple[Color, Color]  # bands 16 and 17
    ocean_alphas: tuple[float, float]
    river_alphas: tuple[float, float]
    fog: gx.Fog
    far_clip: float
    curved_fog: bool  # whether this map's fog reaches the far clip, with a rate that keeps its look
    cloud_cover: float
    highlight: float  # how much dawn and dusk tint the dome
    glow: float
    night: float  # 1 while windows glow, 0 by day
    underwater: bool
    sky_models: tuple[SkyModel, ...]  # in the order of drawing

    @cached_property
    def lights(self) -> tuple[gx.Light]:
        """The sun or moon, for `Scene.lights`."""
        light = gx.Light(
            direction=self.direction, ambient=self.ambient, diffuse=self.diffuse, specular=self.sun
        )
        return (light,)

    def from_the_air(self, lift: float) -> "Daylight":
        """With its fog pushed back for a camera that is `lift` yards higher than a player's would be.

        The client's fog is made for the ground, and would hide all from the air.
        """
        end = self.fog.end + FOG_A_YARD_OF_LIFT * lift
        start = min(self.fog.start + 2.5 * lift, max(0.6 * end, self.fog.start))
        return replace(self, fog=replace(self.fog, start=start, end=end), far_clip=max(self.far_clip, end))


def heading(polar: float, azimuth: float) -> Color:
    """The unit vector at these degrees from +Z, and from +X toward +Y."""
    down, around = math.radians(polar), math.radians(azimuth)
    return math.sin(down) * math.cos(around), math.sin(down) * math.sin(around), math.cos(down)


def curved_fog_rate(start: float, end: float, far_clip: float) -> float:
    """The rate at which fog that is stretched to the far clip looks like fog from `start` to `end`."""
    span = max(min(far_clip, 700.0) - 200.0, 1.0)
    return 1.5 + 5.5 * max(0.0, 1 - (end - start) / span)
