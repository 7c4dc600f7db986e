"""When particles, or a ribbon's edges, are born."""

from typing import NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.game.model.effects.loops import divides, fitted
from renderer.game.model.effects.motion import CLIENT_FRAME

SLICES = 256  # the last birth in each slice of a period is stored, so that the shader need not search
MAX_REPEATS = 1024  # repeats of the rate's period in one schedule
FEW_BIRTHS = 4096  # a constant rate with more births than this in a loop gets a shorter period


class Schedule(NamedTuple):
    """The birth times of one period. The period repeats for ever, into the past too."""

    times: Array  # in order
    period: float

    def last_births(self) -> Array:
        """For each slice of the period, the number of the last birth before its end."""
        return self._born_by(np.arange(1, SLICES + 1) * self.period / SLICES) - 1

    def slots(self, life: float) -> int:
        """How many quads are needed: the most births that are alive at some time in any one slice."""
        starts = np.arange(SLICES) * self.period / SLICES
        return int((self.last_births() + 1 - self._born_by(starts - life - 1e-4)).max())

    def recent(self, clocks: Array, slots: int, stride: int = 1) -> tuple[Array, Array]:
        """The numbers and ages of the births in the slots at each moment, as schedule.glsl has them."""
        moments = clocks[:, None] % self.period
        last = self.last_births()[(moments / self.period * SLICES).astype(int).clip(0, SLICES - 1)]
        repeats, numbers = np.divmod(last + np.arange(1 - slots, 1, stride), len(self.times))
        return numbers, moments - self.times[numbers] - repeats * self.period

    def _born_by(self, times: Array) -> Array:
        repeats, moments = np.divmod(times, self.period)
        in_last_repeat = np.searchsorted(self.times, moments, "right")
        counts: Array = repeats.astype(np.int64) * len(self.times) + in_last_repeat
        return counts


class BirthRate:
    """A rate of births over time. `rates` are at even steps through `period`; a constant rate has one."""

    def __init__(self, rates: Array, period: float, bursts: bool = False) -> None:
        self._rates, self._bursts = np.where(rates > 1e-6, rates, 0.0), bursts
        self.is_constant = not bursts and np.ptp(self._rates) == 0
        self.period, self.peak = period, float(self._rates.max())

    def span(self, loop: float, life: float) -> tuple[float, int]:
        """The period of the schedule, and how many of the rate's own periods it holds."""
        if self.period:
            cycle = fitted(self.period, loop)
            fits = divides(cycle, loop) and loop < MAX_REPEATS * cycle
            return (loop, round(loop / cycle)) if fits else (cycle, 1)
        if self.is_constant and not divides(fitted(1 / self.peak, loop), loop):
            return (self.peak * loop // 1 + 1) / self.peak, 1  # too few births to fit the loop
        return loop / (max(loop // life, 1) if self.peak * loop > FEW_BIRTHS else 1), 1

    def counts(self, loop: float, life: float) -> tuple[float, float]:
        """About how many births the schedule has, and at most how many of them are alive together."""
        span, repeats = self.span(loop, life)
        if self._bursts:
            total = float(self._burst_sizes()[1].sum()) * repeats
        else:
            total = float(self._rates.mean()) * span
        whole_periods = total * np.ceil(life / span)
        return total, float(whole_periods if self._bursts else min(self.peak * life, whole_periods))

    def schedule(self, loop: float, life: float, factor: float) -> tuple[Schedule, Array]:
        """The births with the rate multiplied by `factor`, and for each the time to sample the tracks at."""
        span, repeats = self.span(loop, life)
        length = self.period or span
        if self._bursts:
            starts, sizes = self._burst_sizes()
            once = np.repeat(starts / len(self._rates), (sizes * factor).astype(np.int64))
            phases = (np.arange(repeats)[:, None] + once).ravel()
        else:
            counted = np.pad(np.cumsum(self._rates) * factor * length / len(self._rates), (1, 0))
            phases = _phases(counted, repeats, endless=bool(self._rates.all()))
        return Schedule(phases * span / repeats, span), phases % 1 * length

    def _burst_sizes(self) -> tuple[Array, Array]:
        """The steps at which the rate rises from 0, and the size of the burst that the client emits there."""
        on = self._rates > 0
        starts = np.flatnonzero(on & ~np.roll(on, 1)) if not on.all() else np.zeros(1, np.int64)
        ahead = np.arange(int(2 * CLIENT_FRAME * len(on) / self.period) + 1 if self.period else 1)
        found = self._rates.take(starts[:, None] + ahead[: len(on)], mode="wrap")
        return starts, np.floor(found.max(axis=1))


def _phases(counted: Array, repeats: int, endless: bool) -> Array:
    """The births, in periods. `counted` is the integral of the rate; birth n is where it reaches n + 1/2."""
    total, grid = counted[-1], np.linspace(0, 1, len(counted))
    if not endless and total >= 0.5:  # emission pauses, so a leftover fraction can be dropped
        once = np.interp(np.arange(int(total + 0.5)) + 0.5 - 1e-9, counted, grid)
        return (np.arange(repeats)[:, None] + once).ravel()
    count = round(total * repeats)
    whole, rest = np.divmod((np.arange(count) + 0.5) * repeats / max(count, 1), 1)
    phases: Array = whole + np.interp(rest * total, counted, grid)
    return phases
