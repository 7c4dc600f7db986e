"""One emitter's particles at any moment, as numpy sees them: for sorting, framing and bounds."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.formats.m2.emitters import Emitter, Flag
from renderer.game.model.effects.births import TWINKLE_CHANCES, unit
from renderer.game.model.effects.bone_path import BonePath, Bounds, between
from renderer.game.model.effects.emission import Emitted
from renderer.game.model.effects.motion import travel
from renderer.game.model.effects.placed import Placed
from renderer.game.model.effects.sources import EmitterSource
from renderer.gx.m2_materials import M2Blend

LIFE_STEPS = 1024
COLOR, SIZE, WAY = range(3)  # the rows of each step of life
ORDERED_BLENDS = M2Blend.Alpha, M2Blend.BlendAdd  # any other blend gives the same picture in any order
FAINT = 0.05  # of an emitter's strongest particle; the camera makes no room for weaker ones


class ParticleStates(NamedTuple):
    """Particles at one moment. The arrays begin with (placements, slots)."""

    numbers: Array  # of their births
    ages: Array
    shown: Array
    frames: Array  # the frame that each is kept in; frames and places are measured from the placement
    places: Array
    velocities: Array
    sizes: Array
    colors: Array


class Particles:
    """One emitter's particles. `source` has their look, `emitted` their births, and `path` their frame."""

    def __init__(self, source: EmitterSource, emitted: Emitted, path: BonePath) -> None:
        self.source, self.emitted, self.path, self.emitter = source, emitted, path, emitted.emitter
        self.blend = M2Blend(int(self.emitter.fields["blend"]))
        self.is_sorted = Flag.SORTED in self.emitter.flags and self.blend in ORDERED_BLENDS
        self.life = max(float(emitted.births["death"].max()), 0.001)
        self.slots = max(emitted.schedule.slots(self.life), 1)
        self.periods = path.period, emitted.schedule.period
        self.life_table = _life_table(self.emitter, self.life)
        looks_back = not emitted.local or Flag.INHERITS_VELOCITY in self.emitter.flags
        self.memory = self.life + float(emitted.births["parent_age"].max()) if looks_back else 0.0
        self._extent = 1.0  # how far a particle reaches from its centre, in half-sizes
        if source.model:
            self._extent = float(np.abs(source.model.mesh.vertices["position"]).max(initial=1))

    def states(self, placed: Placed, most: int | None = None) -> ParticleStates:
        """The particles of each placement, or an even sample of them that is no larger than `most`.

        It leaves out what only emitter.vert works out: billboards, following and inherited velocity.
        """
        emitted, wind = self.emitted, self.emitter.fields["wind"]
        numbers, ages = emitted.schedule.recent(
            placed.clocks, self.slots, -(-self.slots // (most or self.slots))
        )
        births = emitted.births[numbers]
        shown = placed.shows(ages) & (ages < births["death"])
        ages, present = ages.clip(0, self.life), np.zeros((len(ages), 1))

        frames = self.path.in_world(placed, present if emitted.local else ages + births["parent_age"])
        forces = np.stack(np.broadcast_arrays(births["velocity"], births["gravity"], wind), axis=-1)
        turned = slice(None if emitted.local else 1)
        forces[..., turned] = frames[..., :3] @ forces[..., turned]
        steps = ages / self.life * LIFE_STEPS
        way, next_way = (between(self.life_table[:, WAY, :3], steps + n)[..., None] for n in (0, 1))
        places = (frames[..., :3] @ births["position"][..., None] + forces @ way)[..., 0] + frames[..., 3]
        velocities = (forces @ (next_way - way))[..., 0] * LIFE_STEPS / self.life

        now = self.life_table.take((ages / births["life"] * LIFE_STEPS + 0.5).astype(np.intp), 0, mode="clip")
        speed, share, least, greatest = self.emitter.twinkle
        chances = TWINKLE_CHANCES[(speed * ages + births["twinkle"]).astype(np.intp) % len(TWINKLE_CHANCES)]
        shown &= chances <= share
        sizes = now[..., SIZE, :2] * births["size"] * (least + chances * (greatest - least))[..., None]
        if Flag.SCALED in self.emitter.flags:
            sizes *= np.linalg.norm(self.path.in_world(placed, present)[..., 0], axis=-1)[..., None]
        return ParticleStates(numbers, ages, shown, frames, places, velocities, sizes, now[..., COLOR, :])

    def far_to_near(self, placed: Placed, view: Array) -> Array:
        """(placements, rows, 4): the slots of each in the order to draw them."""
        order = np.argsort(self.states(placed).places @ view[2, :3], axis=1)
        return np.pad(order, ((0, 0), (0, -self.slots % 4))).reshape(len(order), -1, 4)

    def outline(self, placed: Placed) -> tuple[Array, Array]:
        """Points that hold the quads that can be seen, and for each placement how much of them there is."""
        states, flags = self.states(placed, most=256), self.emitter.flags
        strength = states.colors[..., 3] * states.shown * (not self._has_clear_texture())
        if self.blend in (M2Blend.Add, M2Blend.NoAlphaAdd):
            strength = strength * states.colors[..., :3].max(axis=-1)
        radii = np.abs(states.sizes).max(axis=-1) * self._extent
        tails = -states.velocities * self._tail_seconds(states.ages)[..., None]
        areas = radii * (radii + np.linalg.norm(tails, axis=-1)) * self.slots / states.ages.shape[1]
        seen = strength > FAINT * strength.max(initial=0)
        spokes = np.broadcast_to(np.eye(3), (*radii.shape, 3, 3))
        if flags & (Flag.FLAT | Flag.TAIL | Flag.ALONG_VELOCITY) == Flag.FLAT:
            spokes = (
                unit(states.frames[..., :2].swapaxes(-1, -2)) if self.emitted.local else spokes[..., :2, :]
            )
        spokes = (spokes * radii[..., None, None])[seen]
        ends = [states.places[seen], (states.places + tails)[seen]][: 1 + (Flag.TAIL in flags)]
        points = [end[:, None] + way * spokes for end in ends for way in (1, -1)]
        return np.concatenate(points).reshape(-1, 3), (strength * areas).sum(axis=1)

    @cached_property
    def bounds(self) -> Bounds:
        """The bounds of all the particles, at any time."""
        births, emitter, way = self.emitted.births, self.emitter, self.life_table[:, WAY, :3]
        pace = np.abs(np.diff(way, axis=0)).max(axis=0) * LIFE_STEPS / self.life
        tail = pace * np.abs(self._tail_seconds(np.array(self.life)))
        start, velocity, farthest = births["position"], births["velocity"], np.abs(way).max(axis=0) + tail
        ends = np.concatenate([start - velocity * tail[0], start + velocity * farthest[0]])
        pulls = np.linalg.norm(births["gravity"], axis=1).max(), np.linalg.norm(emitter.fields["wind"])
        size = np.abs(self.life_table[:, SIZE, :2]).max() * births["size"].max() * self._extent
        to_corner = 2.3 if Flag.SPINS_ABOUT_EDGE in emitter.flags else 1.42
        margin = pulls @ farthest[1:] + size * to_corner * np.abs(emitter.twinkle[2:]).max()
        sweeps = float(Flag.FOLLOWS in emitter.flags)  # how far the bone can carry them, in its own sweeps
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
    """(steps, 3, 4): the colour; the half-size and the two cells; and the way travelled and the cutoff.

    The way goes by the share of `life`, the longest. All else goes by the share of a particle's own.
    """
    tracks, shares = emitter.life_tracks, np.linspace(0, 1, LIFE_STEPS + 1)
    color = np.hstack([tracks.color.at(shares), tracks.alpha.at(shares)]).clip(0, 1)
    cells = tracks.head_cell.at(shares) // 1, tracks.tail_cell.at(shares) // 1
    way = travel(shares * life, float(emitter.fields["drag"]), float(emitter.fields["wind_time"]))
    columns = color, tracks.size.at(shares), *cells, way.clip(-1e12, 1e12), emitter.cutoff.at(shares)
    return np.hstack(columns).reshape(-1, 3, 4)
