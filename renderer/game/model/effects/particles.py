"""One emitter's particles evaluated on the CPU, for sorting, framing and bounds."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from renderer.arrays import Array, unit
from renderer.formats.m2.emitters import Emitter, Flag
from renderer.game.model.effects.births import TWINKLE_CHANCES
from renderer.game.model.effects.bone_path import BonePath, Bounds, interpolated
from renderer.game.model.effects.emission import Emitted
from renderer.game.model.effects.instances import EffectInstances
from renderer.game.model.effects.motion import travel
from renderer.game.model.effects.sources import EmitterSource
from renderer.gx.m2_materials import M2Blend

LIFE_STEPS = 1024
COLOR, SIZE, TRAVEL = range(3)  # the rows of the life table for each step
ORDERED_BLENDS = M2Blend.Alpha, M2Blend.BlendAdd  # any other blend gives the same picture in any order
FAINT = 0.05  # of an emitter's strongest particle; weaker ones are ignored when framing


class ParticleStates(NamedTuple):
    """Particles at one moment. The arrays begin with (instances, slots)."""

    numbers: Array  # of their births
    ages: Array
    shown: Array
    matrices: Array  # the transform of the space that each moves in, relative to the instance's position
    places: Array  # relative to the instance's position too
    velocities: Array
    sizes: Array
    colors: Array


class Particles:
    """One emitter's particles. `source` has their textures, `emitted` their births and `path` their space."""

    def __init__(self, source: EmitterSource, emitted: Emitted, path: BonePath) -> None:
        self.source, self.emitted, self.path, self.emitter = source, emitted, path, emitted.emitter
        self.blend = M2Blend(int(self.emitter.fields["blend"]))
        self.is_sorted = Flag.SORTED in self.emitter.flags and self.blend in ORDERED_BLENDS
        self.life = max(float(emitted.births["death"].max()), 0.001)
        self.slots = max(emitted.schedule.slots(self.life), 1)
        self.periods = path.period, emitted.schedule.period
        self.life_table = _life_table(self.emitter, self.life)
        needs_history = not emitted.local or Flag.INHERITS_VELOCITY in self.emitter.flags
        self.history_seconds = self.life + float(emitted.births["parent_age"].max()) if needs_history else 0.0
        self._extent = 1.0  # how far a particle reaches from its centre, in half-sizes
        if source.model:
            self._extent = float(np.abs(source.model.mesh.vertices["position"]).max(initial=1))

    def states(self, instances: EffectInstances, most: int | None = None) -> ParticleStates:
        """The particles of each instance, or an even sample of them that is no larger than `most`.

        It leaves out what only emitter.vert works out: billboards, following and inherited velocity.
        """
        emitted, wind = self.emitted, self.emitter.fields["wind"]
        stride = -(-self.slots // (most or self.slots))
        numbers, ages = emitted.schedule.recent(instances.clocks, self.slots, stride)
        births = emitted.births[numbers]
        shown = instances.shows(ages) & (ages < births["death"])
        ages, present = ages.clip(0, self.life), np.zeros((len(ages), 1))

        matrices = self.path.in_world(instances, present if emitted.local else ages + births["parent_age"])
        forces = np.stack(np.broadcast_arrays(births["velocity"], births["gravity"], wind), axis=-1)
        turned = slice(None if emitted.local else 1)
        forces[..., turned] = matrices[..., :3] @ forces[..., turned]
        steps = ages / self.life * LIFE_STEPS
        moves, next_moves = (
            interpolated(self.life_table[:, TRAVEL, :3], steps + n)[..., None] for n in (0, 1)
        )
        places = (matrices[..., :3] @ births["position"][..., None] + forces @ moves)[..., 0] + matrices[
            ..., 3
        ]
        velocities = (forces @ (next_moves - moves))[..., 0] * LIFE_STEPS / self.life

        now = self.life_table.take((ages / births["life"] * LIFE_STEPS + 0.5).astype(np.intp), 0, mode="clip")
        speed, share, least, greatest = self.emitter.twinkle
        chances = TWINKLE_CHANCES[(speed * ages + births["twinkle"]).astype(np.intp) % len(TWINKLE_CHANCES)]
        shown &= chances <= share
        sizes = now[..., SIZE, :2] * births["size"] * (least + chances * (greatest - least))[..., None]
        if Flag.SCALED in self.emitter.flags:
            sizes *= np.linalg.norm(self.path.in_world(instances, present)[..., 0], axis=-1)[..., None]
        return ParticleStates(numbers, ages, shown, matrices, places, velocities, sizes, now[..., COLOR, :])

    def far_to_near(self, instances: EffectInstances, view: Array) -> Array:
        """(instances, rows, 4): each instance's slots, in the order to draw them."""
        order = np.argsort(self.states(instances).places @ view[2, :3], axis=1)
        return np.pad(order, ((0, 0), (0, -self.slots % 4))).reshape(len(order), -1, 4)

    def outline(self, instances: EffectInstances) -> tuple[Array, Array]:
        """Points whose hull holds the visible quads, and for each instance their area weighted by opacity."""
        states, flags = self.states(instances, most=256), self.emitter.flags
        strength = states.colors[..., 3] * states.shown * (not self._has_clear_texture())
        if self.blend in (M2Blend.Add, M2Blend.NoAlphaAdd):
            strength = strength * states.colors[..., :3].max(axis=-1)
        radii = np.abs(states.sizes).max(axis=-1) * self._extent
        tails = -states.velocities * self._tail_seconds(states.ages)[..., None]
        areas = radii * (radii + np.linalg.norm(tails, axis=-1)) * self.slots / states.ages.shape[1]
        seen = strength > FAINT * strength.max(initial=0)
        spokes = np.broadcast_to(np.eye(3), (*radii.shape, 3, 3))
        if flags & (Flag.FLAT | Flag.TAIL | Flag.ALONG_VELOCITY) == Flag.FLAT:
            own_plane = states.matrices[..., :2].swapaxes(-1, -2)
            spokes = unit(own_plane) if self.emitted.local else spokes[..., :2, :]
        spokes = (spokes * radii[..., None, None])[seen]
        ends = [states.places[seen], (states.places + tails)[seen]][: 1 + (Flag.TAIL in flags)]
        points = [end[:, None] + sign * spokes for end in ends for sign in (1, -1)]
        return np.concatenate(points).reshape(-1, 3), (strength * areas).sum(axis=1)

    @cached_property
    def bounds(self) -> Bounds:
        """The bounds of all the particles, at any time."""
        births, emitter, moves = self.emitted.births, self.emitter, self.life_table[:, TRAVEL, :3]
        speeds = np.abs(np.diff(moves, axis=0)).max(axis=0) * LIFE_STEPS / self.life
        tail = speeds * np.abs(self._tail_seconds(np.array(self.life)))
        start, velocity, farthest = births["position"], births["velocity"], np.abs(moves).max(axis=0) + tail
        ends = np.concatenate([start - velocity * tail[0], start + velocity * farthest[0]])
        pulls = np.linalg.norm(births["gravity"], axis=1).max(), np.linalg.norm(emitter.fields["wind"])
        size = np.abs(self.life_table[:, SIZE, :2]).max() * births["size"].max() * self._extent
        to_corner = 2.3 if Flag.SPINS_ABOUT_EDGE in emitter.flags else 1.42
        margin = pulls @ farthest[1:] + size * to_corner * np.abs(emitter.twinkle[2:]).max()
        # How far the bone can carry them, as a multiple of its own range of movement.
        sweeps = float(Flag.FOLLOWS in emitter.flags)
        if Flag.INHERITS_VELOCITY in emitter.flags:
            sweeps += np.abs(births["inheritance"]).max() * farthest[0]
        return self.path.bounds(ends, margin * max(self.path.largest_scale, 1) + sweeps * self.path.sweep)

    def _tail_seconds(self, ages: Array) -> Array:
        length = self.emitter.fields["tail_length"] * (Flag.TAIL in self.emitter.flags)
        grown = ages if Flag.GROWING_TAIL in self.emitter.flags else np.full_like(ages, np.inf)
        seconds: Array = np.minimum(grown, length)
        return seconds

    def _has_clear_texture(self) -> bool:
        """Modders hide an emitter by giving it a texture that is wholly transparent."""
        texture = self.source.stages[0].texture if self.source.stages else None
        return bool(texture and self.blend is not M2Blend.Opaque and not texture.to_array()[..., 3].any())


def _life_table(emitter: Emitter, life: float) -> Array:
    """(steps, 3, 4): the colour; the half-size and the two cells; and the `travel` factors and the cutoff.

    The travel factors are indexed by age over `life`, the longest life. The rest is indexed by age over the
    particle's own life.
    """
    tracks, fractions = emitter.life_tracks, np.linspace(0, 1, LIFE_STEPS + 1)
    color = np.hstack([tracks.color.at(fractions), tracks.alpha.at(fractions)]).clip(0, 1)
    cells = tracks.head_cell.at(fractions) // 1, tracks.tail_cell.at(fractions) // 1
    moves = travel(fractions * life, float(emitter.fields["drag"]), float(emitter.fields["wind_time"]))
    columns = color, tracks.size.at(fractions), *cells, moves.clip(-1e12, 1e12), emitter.cutoff.at(fractions)
    return np.hstack(columns).reshape(-1, 3, 4)
