"""The particles that one emitter emits in one animation."""

from typing import NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.formats.m2.emitters import Emitter, EmitterType, Flag
from renderer.formats.m2.tracks import KeyType
from renderer.game.model.animation import Animation
from renderer.game.model.effects.births import UP, Randoms, TrackValues, ages_of_leaving, births_of
from renderer.game.model.effects.bone_path import BonePath
from renderer.game.model.effects.motion import travel
from renderer.game.model.effects.schedule import BirthRate, Schedule
from renderer.game.model.effects.tracks import EffectTracks
from renderer.limits import MAX_PARTICLE_SECONDS

_NUMBERS = "speed speed_variation vertical_range horizontal_range life rate size_a size_b z_source"


class Emitted(NamedTuple):
    """All the particles of one period."""

    emitter: Emitter
    schedule: Schedule
    births: Array  # a BIRTH for each of the schedule's times
    local: bool  # whether they move with the emitter after their birth


class Emission:
    """An emitter's tracks, and the birth rate that they give."""

    def __init__(self, emitter: Emitter, animation: Animation) -> None:
        gravity = KeyType.COMPRESSED_VECTOR if Flag.COMPRESSED_GRAVITY in emitter.flags else KeyType.FLOAT
        wanted = {(KeyType.FLOAT, 0.0): _NUMBERS, (KeyType.FLAG, 1.0): "enabled"}
        wanted[gravity, 0.0] = f"gravity {wanted.get((gravity, 0.0), '')}"
        self.emitter = emitter
        self.tracks = EffectTracks(animation, emitter.tracks, wanted, constants=emitter.constants)
        values = self.tracks.throughout()
        rates = values["rate"] * (values["enabled"] > 0)
        if emitter.type == EmitterType.SPLINE:
            rates *= values["size_b"].clip(0, 1)
        self.first_rate = max(float(rates[0]), 0.0)
        self.rate = BirthRate(rates, self.tracks.period, bursts=Flag.BURSTS in emitter.flags)
        longest = values["life"].max() + abs(float(emitter.fields["life_variation"]))
        self.life = float(np.clip(longest, 0.001, MAX_PARTICLE_SECONDS))

    def emit(self, loop: float, path: BonePath, factor: float) -> Emitted:
        """The particles of one loop, with the rate multiplied by `factor`."""
        schedule, track_times = self.rate.schedule(loop, self.life, factor)
        local = Flag.LOCAL in self.emitter.flags
        births = self._births(schedule.times, track_times, path, local, self.emitter.number)
        return Emitted(self.emitter, schedule, births, local)

    def counts_as_child(self, parent: "Emission", loop: float) -> tuple[float, float]:
        """As `BirthRate.counts`, for an emitter that is attached to each of the parent's particles."""
        total = parent.rate.counts(loop, parent.life)[0] * self._children_each(parent.life)
        return total, total * np.ceil(self.life / parent.rate.span(loop, parent.life)[0])

    def children(self, parents: Emitted, path: BonePath, factor: float) -> Emitted:
        """The particles that it emits from each of the parents. Its tracks stay at their first keys."""
        count = int(self._children_each(float(parents.births["death"].max())) * factor + 0.5)
        ages = (np.arange(count) + 0.5) / max(self.first_rate * factor, 1e-30)
        ages *= Flag.BURSTS not in self.emitter.flags
        numbers, turns = np.nonzero(ages < parents.births["death"][:, None])
        times = (parents.schedule.times[numbers] + ages[turns]) % parents.schedule.period
        order = np.argsort(times, kind="stable")
        times, ages, carriers = times[order], ages[turns[order]], parents.births[numbers[order]]
        seed = parents.emitter.number, self.emitter.number
        births = self._births(times, np.zeros(len(times)), path, parents.local, *seed)
        gravity, wind = _forces(parents.emitter, carriers, path, parents.local)
        forces = np.stack(np.broadcast_arrays(carriers["velocity"], gravity, wind), axis=-1)
        fields, instant = parents.emitter.fields, 1e-3
        now, later = (
            travel(ages + n, float(fields["drag"]), float(fields["wind_time"])) for n in (0, instant)
        )
        births["position"] += carriers["position"] + np.einsum("nif,nf->ni", forces, now)
        if Flag.INHERITS_VELOCITY in self.emitter.flags:
            births["velocity"] += np.einsum("nif,nf->ni", forces, (later - now) / instant)
        births["parent_age"], births["inheritance"] = ages, 0
        return Emitted(self.emitter, Schedule(times, parents.schedule.period), births, parents.local)

    def _children_each(self, parent_life: float) -> float:
        return self.first_rate * (1 if Flag.BURSTS in self.emitter.flags else parent_life)

    def _births(self, times: Array, track_times: Array, path: BonePath, local: bool, *seed: int) -> Array:
        values, emitter = self.tracks.at(track_times), self.emitter
        if values["gravity"].ndim == 1:
            values["gravity"] = -values["gravity"][:, None] * UP
        tracks = TrackValues(times, *(values[name] for name in TrackValues._fields[1:]))
        births = births_of(emitter, tracks, Randoms(len(times), *seed))
        if Flag.DIES_LEAVING in emitter.flags and emitter.type == EmitterType.SPHERE and len(births):
            births["death"] = ages_of_leaving(emitter, births, *_forces(emitter, births, path, local))
        return births


def _forces(emitter: Emitter, births: Array, path: BonePath, local: bool) -> tuple[Array, Array]:
    """Gravity and the wind in the emitter's space at each birth, for a model that stands upright."""
    gravity, wind = births["gravity"], emitter.fields["wind"]
    if local:
        return gravity, wind
    to_emitter = np.linalg.pinv(path.matrices[..., :3])[path.nearest_samples(births["time"])]
    return np.einsum("nij,nj->ni", to_emitter, gravity), to_emitter @ wind
