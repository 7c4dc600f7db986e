"""The order of all the draws of a frame's models."""

from collections.abc import Hashable, Sequence

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.game.model.batch_material import FAINTEST, FULL
from renderer.game.model.draw_order import BLENDED, COAT, SOLID

HIDDEN = BLENDED + 1
STAGE_SHIFT = 6  # a draw's key is its stage above the bits of its variant


def stages(solid: Array, layer: Array, base: Array, alphas: Array) -> Array:
    """Each draw's stage, shifted for its key. The arrays hold whole models' parts, as in `Part`."""
    opaque = solid & (alphas >= FULL)
    on_opaque = opaque | opaque[np.arange(len(base)) + base]
    stage = np.where(on_opaque & (layer > 0), COAT, np.where(opaque, SOLID, BLENDED))
    return np.where(alphas >= FAINTEST, stage, HIDDEN).astype(np.uint8) << STAGE_SHIFT


def ranks_by_program(programs: Sequence[Hashable], firsts: Array) -> Array:
    """Each part's place in an order that seldom changes the program, and keeps each model's own order.

    `firsts` has, for each part, the first part of its model.
    """
    known: dict[Hashable, int] = {}
    numbers = np.array([known.setdefault(program, len(known)) for program in programs], np.intp)
    # The programs are gone through in rounds. A part waits for the next if its program has had its turn.
    rounds = (numbers < np.roll(numbers, 1)).cumsum()
    order = np.lexsort((numbers, rounds - rounds[firsts]))
    return order.argsort().astype(np.min_scalar_type(len(order)))
