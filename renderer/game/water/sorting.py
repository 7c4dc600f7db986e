"""Parting the draws that hide the surface by their depth from those that must be drawn after it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import renderer as gx


def solid_and_blended(layers: Sequence[gx.Layer]) -> tuple[list[gx.Layer], list[gx.Layer]]:
    solid_layers, blended_layers = [], []
    for layer in layers:
        draws = layer.draws
        solid = draws.numbers_where(lambda m: not m.blend.row.enabled and m.depth_test and m.depth_write)
        if len(solid) and solid[0]:  # what is painted behind the first solid draw, such as a sky, stays there
            unblended = draws.numbers_where(lambda material: not material.blend.row.enabled)
            solid = np.concatenate([unblended[unblended < solid[0]], solid])
        solid_layers.append(replace(layer, draws=draws.take(solid)))
        blended_layers.append(replace(layer, draws=draws.take(np.delete(np.arange(len(draws)), solid))))
    return solid_layers, blended_layers
