"""All of a model's particles and ribbons in one animation."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.errors import warn
from renderer.formats.m2.emitters import reading
from renderer.game.model.animation import Animation
from renderer.game.model.curves import SEQUENCE
from renderer.game.model.effects.bone_path import QUARTER_TURN, BoneChain, BonePath
from renderer.game.model.effects.drawing import EffectDraw
from renderer.game.model.effects.emission import Emission
from renderer.game.model.effects.emitter_draw import emitter_draws
from renderer.game.model.effects.instances import EffectInstances, FrameTable
from renderer.game.model.effects.loops import choose_loop, divides
from renderer.game.model.effects.particles import Particles
from renderer.game.model.effects.ribbons import RibbonTracks, Strip
from renderer.game.model.effects.sources import EffectSources, EmitterSource
from renderer.game.model.effects.tracks import EffectTracks, warn_about
from renderer.limits import MAX_LIVE_MODEL_PARTICLES, MAX_LIVE_PARTICLES, MAX_MODEL_PARTICLES

MAX_CHILDREN = 4  # the client takes this many emitters from a child model
DISTINCT_BIRTHS = 16  # a loop is made long enough for this many, so that the repetition is not obvious
SHORTEST_FREE_LOOP = 2.0  # seconds, for effects in an animation that has no length of its own
MAX_SORTED = 4096  # particles in a frame, over all the instances of one emitter
# Toward the limits, a particle that is a model counts as at least this many ordinary ones.
MODEL_WEIGHT = MAX_LIVE_PARTICLES / MAX_LIVE_MODEL_PARTICLES
HOUR = 3600


class Effects:
    """The emitters and ribbons of one sequence. They repeat together with it after `loop` seconds."""

    @np.errstate(all="ignore")
    def __init__(self, sources: EffectSources, animation: Animation) -> None:
        self._file, tell = animation.path, partial(warn_about, animation)
        self._emitters: list[tuple[EmitterSource, Emission]] = []
        self._ribbons: list[RibbonTracks] = []
        for source in sources.ready_emitters():
            with reading(f"emitter {source.emitter.number}", tell):
                if (emission := Emission(source.emitter, animation)).rate.peak:
                    self._emitters.append((source, emission))
        for each in sources.ready_ribbons():
            with reading(f"ribbon {each.ribbon.number}", tell):
                if (tracks := RibbonTracks(each, animation)).rate.peak:
                    self._ribbons.append(tracks)
        bones = {int(each.tracks.record["bone"][0]) for each in self._emissions}
        self._chains = {bone: BoneChain(sources.m2, animation, bone) for bone in bones}
        self.loop = self._choose_loop(animation) if self else animation.duration
        self._common_rate_factor = min(MAX_MODEL_PARTICLES / max(sum(map(max, self._all_counts())), 1), 1)
        self._has_warned = False

    def __bool__(self) -> bool:
        return bool(self._emitters or self._ribbons)

    @property
    def is_animated(self) -> bool:
        """Whether any of its tracks change, as those of a spell that goes off once do."""
        return any(not each.rate.is_constant or each.tracks.period for each in self._emissions)

    @property
    def _emissions(self) -> list[Emission | RibbonTracks]:
        return [*(emission for _, emission in self._emitters), *self._ribbons]

    @cached_property
    def parts(self) -> list[Strip | Particles]:
        """The ribbons, and then the emitters with their children."""
        with np.errstate(all="ignore"):
            return [*self._strips(), *self._particles()]

    @cached_property
    def draws(self) -> list[tuple[EffectDraw, Strip | Particles]]:
        """Each draw, with the part that it belongs to."""
        with np.errstate(all="ignore"):
            return [(draw, part) for part in self.parts for draw in _draws_of(part)]

    @cached_property
    def sorts(self) -> bool:
        """Whether any emitter draws its particles from far to near."""
        return any(isinstance(part, Particles) and part.is_sorted for _, part in self.draws)

    @cached_property
    def history_seconds(self) -> float:
        """How many seconds of an instance's past movement are needed to draw what it leaves behind."""
        return max((part.history_seconds for part in self.parts), default=0.0)

    @cached_property
    def clock_period(self) -> float:
        """Time wraps after this, to stay exact in float32. An effect that misfits the loop jumps then."""
        fits = all(divides(period, self.loop) for part in self.parts for period in part.periods if period)
        return (self.loop or HOUR) if fits else self.loop * math.ceil(HOUR / self.loop)

    def orders(
        self, instances: EffectInstances, camera: gx.Camera, table: FrameTable
    ) -> Iterator[tuple[int, Array]]:
        """Sort the particles that ask for it. Yield each such draw's number, and its rows in `table`.

        The rows are the first for each instance. Only the nearest instances are sorted; the others get 0.
        """
        distances = np.linalg.norm(instances.transforms[:, :3, 3] - camera.eye, axis=1)
        for number, (_, part) in enumerate(self.draws):
            if isinstance(part, Particles) and part.is_sorted:
                nearest = distances.argsort()[: MAX_SORTED // part.slots + 1]
                starts = np.zeros(len(distances))
                starts[nearest] = table.add(part.far_to_near(instances.only(nearest), camera.view))
                yield number, starts

    def model_emitters(self) -> list[tuple[Particles, "gx.Model"]]:
        """The emitters whose particles are models, each with its model."""
        emitters = (part for part in self.parts if isinstance(part, Particles))
        return [(part, part.source.model) for part in emitters if part.source.model]

    def _choose_loop(self, animation: Animation) -> float:
        moving: list[BoneChain | EffectTracks] = [
            *self._chains.values(),
            *(each.tracks for each in self._emissions),
        ]
        periods = [each.tracks.period for each in self._emissions if each.tracks.period]
        periods += [cycle for chain in self._chains.values() for cycle in chain.cycles]
        follows_sequence = any(each.follows_sequence for each in moving)
        base = (animation.period / 1000 if follows_sequence else 0) or animation.duration
        streams = [each for _, each in self._emitters if each.rate.is_constant]
        least = max((min(each.life, DISTINCT_BIRTHS / each.rate.peak) for each in streams), default=0)
        cycles = [*periods, *(1 / each.rate.peak for each in streams)]
        # The loop must fit the mesh's global sequences only if the sequence itself moves nothing.
        own = np.concatenate([each.periods for each in (*animation.bone_curves, *animation.value_curves)])
        fixed = set() if SEQUENCE in own else set((own / 1000).tolist()) - {0}
        if not base:
            base = max(periods, default=1.0)
            least = max([SHORTEST_FREE_LOOP, *(each.life for each in streams)])
        return choose_loop(base, least, cycles, fixed)

    def _all_counts(self) -> Iterator[tuple[float, float]]:
        """For each effect, its births in one period, and how many of them are alive together."""
        yield from (each.rate.counts(self.loop, each.life) for each in self._ribbons)
        for source, emission in self._emitters:
            yield emission.rate.counts(self.loop, emission.life)
            yield from (child.counts_as_child(emission, self.loop) for _, child in _children(source))

    def _live_model_particles(self) -> float:
        """How many particles are alive together, among those that are models, weighted by their cost."""
        return sum(
            emission.rate.counts(self.loop, emission.life)[1]
            * max(MODEL_WEIGHT, sum(alive for _, alive in _default_effects(source.model)._all_counts()))
            for source, emission in self._emitters
            if source.model
        )

    def _rate_factor(self, alive: float) -> float:
        """The factor that lowers a rate to fit the limits, for an effect with this many live particles."""
        factor = min(self._common_rate_factor, MAX_LIVE_PARTICLES / max(alive, 1))
        if factor < 1 and not self._has_warned:
            self._has_warned = True
            text = (
                f"its rates are lowered to fit the limits, which are {MAX_LIVE_PARTICLES:,} particles at a "
                f"time for one emitter, {MAX_MODEL_PARTICLES:,} in one loop for all together, and "
                f"{MAX_LIVE_MODEL_PARTICLES:,} at a time that are models"
            )
            warn("lowered-rate", text, self._file)
        return factor

    def _path(self, fields: Any, turn: Array) -> BonePath:
        return BonePath(self._chains[int(fields["bone"])].sampled(self.loop), fields["position"], turn)

    def _strips(self) -> Iterator[Strip]:
        for each in self._ribbons:
            factor = self._rate_factor(each.rate.counts(self.loop, each.life)[1])
            schedule, _ = each.rate.schedule(self.loop, each.life, factor)
            if len(schedule.times):
                yield Strip(each, schedule, self._path(each.source.ribbon.fields, np.eye(3)), self.loop)

    def _particles(self) -> Iterator[Particles]:
        of_models = self._live_model_particles()
        for source, emission in self._emitters:
            path = self._path(source.emitter.fields, QUARTER_TURN)
            alive = of_models if source.model else emission.rate.counts(self.loop, emission.life)[1]
            if not len((parents := emission.emit(self.loop, path, self._rate_factor(alive))).births):
                continue
            yield Particles(source, parents, path)
            for carried, child in _children(source):
                factor = self._rate_factor(child.counts_as_child(emission, self.loop)[1])
                children = child.children(parents, path, factor)
                if len(children.births):
                    yield Particles(carried, children, path)


def _draws_of(part: Strip | Particles) -> list[EffectDraw]:
    return part.draws() if isinstance(part, Strip) else emitter_draws(part)


def _default_effects(model: "gx.Model") -> Effects:
    return model._effects(model._animation_number(None))


def _children(source: EmitterSource) -> list[tuple[EmitterSource, Emission]]:
    """The emitters that each of this one's particles carries."""
    carried = _default_effects(source.child_model)._emitters if source.child_model else []
    return [pair for pair in carried if pair[0].stages and pair[0].emitter.number < MAX_CHILDREN]
