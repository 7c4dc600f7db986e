"""A liquid as terrain and buildings store it, and the rows of LiquidType.dbc that say how it looks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WATER, OCEAN, MAGMA, SLIME = range(4)  # LiquidType's classes


@dataclass(frozen=True, eq=False)
class Liquid:
    """The wet triangles of one liquid type, in the space of the tile or building that holds them."""

    type: int  # a LiquidType id
    positions: NDArray[np.float32]  # (n, 3)
    depths: NDArray[np.uint8]  # (n,), as stored
    coords: NDArray[np.float32]  # (n, 2), in repeats of the texture, before the type's own scale
    triangles: NDArray[np.uint32]  # (m, 3)
    # The colour of its material, if it lies in a building's room. It is then lit by white light, not the sun.
    indoor_color: tuple[float, float, float] | None = None


class LiquidType(NamedTuple):
    """A row of LiquidType.dbc, as 3.3.5 has it."""

    kind: int  # WATER, OCEAN, MAGMA or SLIME
    flags: int
    flipbook: str  # a file's name, with %d for the frame's number
    floats: tuple[float, ...] = (1.0, 0.0, 1.0)  # water: scale, turn, depth scale. Otherwise: scrolling.
    deep_ramp: bool = False  # whether the colour ramp spans depths to 255, and not to 42
    period: float = 1.25  # of the flipbook, in seconds
    light_params: int = 0  # replaces the light under this liquid, if not 0
    darkening: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)  # the full depth; how much of fog, ambient, diffuse


def _row(kind: int, flags: int, flipbook: str, *floats: float) -> LiquidType:
    return LiquidType(kind, flags, f"XTextures\\{flipbook}.%d.blp", floats)


_LAKE = _row(WATER, 0xF, r"river\lake_a", 1, 0, 1)
_OCEAN = _row(OCEAN, 0xF, r"ocean\ocean_h", 1, 0, 1)._replace(deep_ramp=True, darkening=(30, 0.5, 0.5, 0.25))
_MAGMA = _row(MAGMA, 0x78, r"lava\lava", 0.025, 0, 0)._replace(light_params=7)
_SLIME = _row(SLIME, 0x142, r"slime\slime", 0.025, 0, 0)._replace(light_params=6)

# The rows of 3.3.5, which serve where the data has no table, or has the one of 1.12, which names no textures.
LIQUID_TYPES = {
    number: row
    for numbers, row in [
        ((1, 5, 41, 61, 81), _LAKE),
        ((9,), _row(WATER, 0xF, r"river\fast_a", 1, 0, 1)),
        ((2, 6, 10), _OCEAN),
        ((13, 17), _LAKE._replace(deep_ramp=True)),
        ((14,), _OCEAN._replace(flags=0x20F, floats=(0.25, 180, 1))),
        ((181,), _row(WATER, 0xF, r"LavaOrange\LavaOrange", 2, 0, 8.5)),
        ((3, 7, 11), _MAGMA),
        ((19, 121, 141), _MAGMA._replace(floats=(0, 0.1, 0))),
        ((15,), _row(MAGMA, 0x78, r"LavaGreen\lavagreen", 0.025, 0, 0)._replace(light_params=6)),
        ((4, 8, 12, 21), _SLIME),
        ((20,), _SLIME._replace(floats=(0, 0.1, 0))),
    ]
    for number in numbers
}
