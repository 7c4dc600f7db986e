"""Which light and fog each of a building's batches takes, as the client chooses them."""

from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.formats.wmo.root import rgb
from renderer.game.building.loading import Wmo
from renderer.gx.wmo import WmoBatchKind, WmoLightMode, WmoMaterialFlag, WmoRootFlag


class BatchLight(NamedTuple):
    """How a batch is lit and fogged."""

    mode: WmoLightMode
    fogged: bool
    interior_fog: bool = True  # whether it takes its group's fog; if not, always the exterior one
    transition: bool = False  # whether it fades from `mode` to the light of its room


class BatchContext(NamedTuple):
    """The facts about a batch's group on which its lighting depends."""

    kind: WmoBatchKind
    indoor: bool
    has_colors: bool
    ambient: tuple[float, ...]  # the group's own, with an alpha of 0 if it has none


def batch_light(wmo: Wmo, context: BatchContext, flags: WmoMaterialFlag) -> BatchLight:
    """The client's choice, from the batch's place in its group and from its material's flags."""
    fogged, unlit = WmoMaterialFlag.UNFOGGED not in flags, WmoMaterialFlag.UNLIT in flags
    window, transition = WmoMaterialFlag.WINDOW in flags, context.kind is WmoBatchKind.TRANSITION
    plain = WmoLightMode.UNLIT if unlit else WmoLightMode.OUTDOOR
    daylit = WmoLightMode.WINDOW if window else WmoLightMode.OUTDOOR
    if wmo.client is gx.Client.LEGION:
        return BatchLight(plain, fogged)
    if WmoRootFlag.UNIFIED in wmo.root_flags:
        if transition:
            return BatchLight(plain if unlit else daylit, fogged, transition=True)
        if context.indoor:
            return BatchLight(WmoLightMode.WINDOW if window else WmoLightMode.ROOM, fogged=True)
        return BatchLight(plain, fogged=True, interior_fog=False)
    if not context.has_colors:
        return BatchLight(plain, fogged, interior_fog=False)
    if context.kind is WmoBatchKind.INTERIOR:
        return BatchLight(WmoLightMode.UNLIT, fogged)
    return BatchLight(daylit, fogged, transition=transition)


def room_ambient(wmo: Wmo, doodad_set: int = 0) -> Array:
    """The `room_ambient` shader constant: the ambient colours from the sky, the horizon and the ground."""
    return np.pad(rgb(wmo.root.ambients(doodad_set)), ((0, 0), (0, 1)))
