"""The tracks of one emitter or ribbon, in one animation."""

from collections.abc import Iterable, Mapping

import numpy as np

from renderer.arrays import Array
from renderer.errors import warn
from renderer.formats.m2.tracks import KeyType
from renderer.game.model.animation import Animation
from renderer.game.model.curves import SEQUENCE, Curves
from renderer.game.model.effects.loops import common_period

MAX_STEPS = 1 << 14


class EffectTracks:
    """Some of a record's tracks. `period` is the time after which they, and the curves in `also`, all repeat.

    `wanted` maps a key type and a default value to the names of the tracks that have them.
    A track that is named in `constants` has that value in place of its keys.
    """

    def __init__(
        self,
        animation: Animation,
        record: Array,
        wanted: Mapping[tuple[KeyType, float], str],
        also: Iterable[Curves] = (),
        constants: Mapping[str, float] | None = None,
    ) -> None:
        self._animation, self.record = animation, record
        self._groups: list[tuple[list[str], Curves]] = []
        for (kind, default), fields in wanted.items():
            names, defaults = fields.split(), np.full((len(fields.split()), 1), default)
            tracks = np.concatenate([record[name] for name in names])
            for n, name in enumerate(names):
                if constants and name in constants:
                    tracks["times"]["count"][n], defaults[n] = 0, constants[name]
            self._groups.append((names, animation.curves(tracks, kind, defaults)))
        every = [*also, *(curves for _, curves in self._groups)]
        periods = np.concatenate([each.periods for each in every])
        self.period = common_period(set(seconds_of(animation, periods).tolist()) - {0})
        self.follows_sequence = SEQUENCE in periods

    def at(self, times: Array) -> dict[str, Array]:
        """Each track's values at the times, by its field's name."""
        values: dict[str, Array] = {}
        for names, curves in self._groups:
            sampled = self._animation.sample(curves, times).astype(np.float64).clip(-1e9, 1e9)
            values |= {
                name: sampled[:, n] if sampled.shape[2] > 1 else sampled[:, n, 0]
                for n, name in enumerate(names)
            }
        return values

    def throughout(self) -> dict[str, Array]:
        """The values at even steps through the period: every millisecond, unless the period is very long."""
        steps = min(max(round(self.period * 1000), 1), MAX_STEPS)
        return self.at(np.arange(steps) * (self.period / steps))


def warn_about(animation: Animation, text: str) -> None:
    """Warn that an effect is left out of this animation."""
    warn("effect-left-out", text, animation.path)


def seconds_of(animation: Animation, periods: Array) -> Array:
    """The seconds after which each track of these `Curves.periods` repeats; 0 for one that never changes."""
    return np.where(periods == SEQUENCE, animation.period, periods) / 1000
