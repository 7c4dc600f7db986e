"""When particles, or a ribbon's edges, are born."""

from typing import NamedTuple

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.game.model.effects.loops import divides, fitted
from renderer.game.model.effects.motion import CLIENT_FRAME

SLICES = 256  # the last birth in each slice of a period is stored, so that the shader need not search
MAX_LAPS = 1024  # of a flow's period in one schedule
FEW_BIRTHS = 4096  # a steady stream with more than this in a loop repeats within it


class Schedule(NamedTuple):
    """The births of one period, which has been repeating for ever."""

    times: Array  # in order
    period: float

    def last_births(self) -> Array:
        """For each slice of the period, the number of the last birth before its end."""
        return self._born_by(np.arange(1, SLICES + 1) * self.period / SLICES) - 1

    def slots(self, life: float) -> int:
        """How many births, counting back from a slice's last, hold all that are alive during the slice."""
        starts = np.arange(SLICES) * self.period / SLICES
        return int((self.last_births() + 1 - self._born_by(starts - life - 1e-4)).max())

    def recent(self, clocks: Array, slots: int, stride: int = 1) -> tuple[Array, Array]:
        """The numbers and ages of the births in the slots at each moment, as schedule.glsl has them."""
        moments = clocks[:, None] % self.period
        last = self.last_births()[(moments / self.period * SLICES).astype(int).clip(0, SLICES - 1)]
        laps, numbers = np.divmod(last + np.arange(1 - slots, 1, stride), len(self.times))
        return numbers, moments - self.times[numbers] - laps * self.period

    def _born_by(self, times: Array) -> Array:
        laps, moments = np.divmod(times, self.period)
        in_last_lap = np.searchsorted(self.times, moments, "right")
        counts: Array = laps.astype(np.int64) * len(self.times) + in_last_lap
        return counts


class Flow:
    """A rate of births over time. `rates` are at even steps through `period`; a steady flow has one."""

    def __init__(self, rates: Array, period: float, bursts: bool = False) -> None:
        self._rates, self._bursts = np.where(rates > 1e-6, rates, 0.0), bursts
        self.steady = not bursts and np.ptp(self._rates) == 0
        self.period, self.peak = period, float(self._rates.max())

    def span(self, loop: float, life: float) -> tuple[float, int]:
        """The period of the schedule, and how many of the flow's own periods it holds."""
        if self.period:
            cycle = fitted(self.period, loop)
            fits = divides(cycle, loop) and loop < MAX_LAPS * cycle
            return (loop, round(loop / cycle)) if fits else (cycle, 1)
        if self.steady and not divides(fitted(1 / self.peak, loop), loop):
            return (self.peak * loop // 1 + 1) / self.peak, 1  # too few births to fit the loop
        return loop / (max(loop // life, 1) if self.peak * loop > FEW_BIRTHS else 1), 1

    def demand(self, loop: float, life: float) -> tuple[float, float]:
        """About how many births the schedule has, and at most how many of them are alive together."""
        span, laps = self.span(loop, life)
        if self._bursts:
            total = float(self._burst_sizes()[1].sum()) * laps
        else:
            total = float(self._rates.mean()) * span
        whole_periods = total * np.ceil(life / span)
        return total, float(whole_periods if self._bursts else min(self.peak * life, whole_periods))

    def schedule(self, loop: float, life: float, share: float) -> tuple[Schedule, Array]:
        """The births at this share of the rate, and the time in the flow's own tracks of each."""
        span, laps = self.span(loop, life)
        length = self.period or span
        if self._bursts:
            starts, sizes = self._burst_sizes()
            once = np.repeat(starts / len(self._rates), (sizes * share).astype(np.int64))
            phases = (np.arange(laps)[:, None] + once).ravel()
        else:
            counted = np.pad(np.cumsum(self._rates) * share * length / len(self._rates), (1, 0))
            phases = _phases(counted, laps, endless=bool(self._rates.all()))
        return Schedule(phases * span / laps, span), phases % 1 * length

    def _burst_sizes(self) -> tuple[Array, Array]:
        """The steps at which the rate rises from 0, and what the client finds there in its next frames."""
        on = self._rates > 0
        starts = np.flatnonzero(on & ~np.roll(on, 1)) if not on.all() else np.zeros(1, np.int64)
        ahead = np.arange(int(2 * CLIENT_FRAME * len(on) / self.period) + 1 if self.period else 1)
        found = self._rates.take(starts[:, None] + ahead[: len(on)], mode="wrap")
        return starts, np.floor(found.max(axis=1))


def _phases(counted: Array, laps: int, endless: bool) -> Array:
    """The births, in periods. `counted` is the integral of the rate; birth n is where it reaches n + 1/2."""
    total, grid = counted[-1], np.linspace(0, 1, len(counted))
    if not endless and total >= 0.5:  # it pauses, so the fraction that is left over shows nowhere
        once = np.interp(np.arange(int(total + 0.5)) + 0.5 - 1e-9, counted, grid)
        return (np.arange(laps)[:, None] + once).ravel()
    count = round(total * laps)
    whole, rest = np.divmod((np.arange(count) + 0.5) * laps / max(count, 1), 1)
    phases: Array = whole + np.interp(rest * total, counted, grid)
    return phases
