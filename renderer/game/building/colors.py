"""What the client does to a group's vertex colours as it loads them. Colours here are B, G, R, A bytes."""

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.game.building.loading import Wmo
from renderer.gx.wmo import WmoGroupFlag, WmoRootFlag

_NEUTRAL = 127  # the shaders double the colour
_FADE_PER_YARD, _MODERN_FADE_PER_YARD = 0.15, 1 / 6
_MAX_PAIRS = 2**20  # of a vertex and a portal's edge, in one array


def light_colors(wmo: Wmo, number: int) -> Array:
    """Colour set 0 as the shaders read it. Where two lights mix, alpha is the weight of outdoor light."""
    group, flags, modern = wmo.groups[number], wmo.root_flags, wmo.client is gx.Client.LEGION
    if (baked := wmo.baked_light(number)) is None:
        grey = 0 if modern or flags & WmoRootFlag.UNIFIED else _NEUTRAL
        return np.array([grey, grey, grey, 255], np.uint8)
    colors, transition = baked.copy(), group.transition_vertices
    if not flags & WmoRootFlag.NO_COLOR_FIX:
        if modern:
            _fix_modern(colors, transition, 0 if flags & WmoRootFlag.UNIFIED else wmo.root.ambient[:3])
        else:
            _fix_wrath(colors, transition)
    if modern:
        colors[transition:, 3] = 0
    if transition and not flags & WmoRootFlag.NO_PORTAL_FADE:
        slope = _MODERN_FADE_PER_YARD if modern else _FADE_PER_YARD
        _fade(colors[:transition], _outdoor_weights(wmo, number, group.positions[:transition], slope))
    if modern and not (wmo.indoor[number] and group.flags & WmoGroupFlag.INTERIOR):
        colors[:, 3] = 255
    return colors


def _fix_wrath(colors: Array, transition: int) -> None:
    colors[:transition, :3] >>= 1
    rest = colors[transition:].astype(np.uint16)
    colors[transition:] = np.minimum((rest + (rest * rest[:, 3:] >> 6)) >> 1, 255)
    colors[transition:, 3] = 255


def _fix_modern(colors: Array, transition: int, ambient: Array | int) -> None:
    """Subtract the ambient light, because the later light formula adds it back."""
    rgb, alpha = colors[:, :3].astype(np.float32), colors[:, 3:].astype(np.float32)
    fixed = rgb + rgb * alpha / 64 - ambient
    fixed[:transition] = (rgb[:transition] - ambient) * (1 - alpha[:transition] / 255)
    colors[:, :3] = (fixed / 2).clip(0, 255)


@np.errstate(all="ignore")
def _outdoor_weights(wmo: Wmo, number: int, positions: Array, slope: float) -> Array:
    """Each vertex's weight of outdoor light. It is 1 at a door to the outside, and 0 at one to a room."""
    weights, at_inner_door = np.zeros(len(positions)), np.zeros(len(positions), bool)
    for portal, beyond, side in wmo.doorways[number]:
        pieces = np.array_split(positions, len(positions) * len(portal.corners) // _MAX_PAIRS + 1)
        distances = np.concatenate([portal.distances(piece, side) for piece in pieces])
        if wmo.indoor[beyond]:
            at_inner_door |= abs(distances) < 1
        else:
            weights += np.fmax(1 - slope * np.maximum(distances, 0), 0)
    return np.where(at_inner_door, 0, np.minimum(weights, 1))


def _fade(colors: Array, weights: Array) -> None:
    """Fade toward neutral grey near doors, as the client does. The baked colour there is often black."""
    colors[:, :3] = np.rint(colors[:, :3] + (float(_NEUTRAL) - colors[:, :3]) * weights[:, None])
    colors[:, 3] = np.rint(255 * weights)
