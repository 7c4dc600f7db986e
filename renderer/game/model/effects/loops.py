"""Choosing one loop that the animation and all of a model's effects repeat in."""

import math
from collections.abc import Collection

import numpy as np

LONGEST_LOOP = 15.0  # in seconds, unless the animation itself is longer
LONGEST_COMMON_PERIOD = 60.0
MAX_STRETCH = 0.1  # a cycle is sped up or slowed down by at most this fraction, to fit the loop
# A loop's cost is its largest stretch, plus these penalties.
LENGTH_PENALTY = 0.015  # for each second of its length
JUMP_PENALTY = 0.25  # if something jumps where it starts again


def choose_loop(base: float, least: float, cycles: Collection[float], fixed: Collection[float]) -> float:
    """The multiple of `base` that the cycles fit into best. If possible it is at least `least` seconds.

    The `fixed` ones cannot be stretched, so they either fit or jump.
    """
    most = min(max(int(LONGEST_LOOP / base), 1), 1000)
    loops = base * np.arange(min(max(math.ceil(least / base - 1e-6), 1), most), most + 1)
    jumps = _stretches(loops, fixed) * loops > 0.005
    return float(loops[np.argmin(_stretches(loops, cycles) + JUMP_PENALTY * jumps + LENGTH_PENALTY * loops)])


def fitted(cycle: float, loop: float) -> float:
    """The cycle, stretched to divide the loop evenly if that changes it only a little."""
    stretched = loop / max(round(loop / cycle), 1)
    return stretched if abs(stretched / cycle - 1) <= MAX_STRETCH else cycle


def divides(cycle: float, loop: float) -> bool:
    """Whether the loop holds the cycle a whole number of times."""
    return abs(math.remainder(loop, cycle)) < 1e-6


def common_period(periods: Collection[float]) -> float:
    """The least common multiple of the periods, or the best approximation to it. It is 0 for none."""
    if not periods:
        return 0.0
    longest = max(periods)
    loops = longest * np.arange(1, min(max(int(LONGEST_COMMON_PERIOD / longest), 1), 1000) + 1)
    misfits = _stretches(loops, periods) * loops
    return float(loops[np.argmin(misfits.round(6))])


def _stretches(loops: np.ndarray, cycles: Collection[float]) -> np.ndarray:
    """For each loop, the largest fraction by which a cycle must be stretched to fit it, capped at 0.5."""
    counts = loops[:, None] / np.array(list(cycles))
    worst: np.ndarray = np.abs(counts / counts.round().clip(1) - 1).clip(max=0.5).max(axis=1, initial=0)
    return worst
