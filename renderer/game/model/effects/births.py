"""The initial state of each of an emitter's particles: position, velocity, size and other random values."""

from typing import NamedTuple

import numpy as np

from renderer.arrays import Array, unit
from renderer.formats.m2.emitters import Emitter, EmitterType, Flag
from renderer.game.model.effects.motion import CLIENT_FRAME, travel
from renderer.limits import MAX_PARTICLE_SECONDS

UP = np.array([0.0, 0.0, 1.0])
TWINKLE_CHANCES = np.random.default_rng(0).random(128)  # as many as in the client's table

# One particle, as emitter.vert reads it. Position and velocity are in the emitter's space.
BIRTH = np.dtype(
    [
        ("position", "f4", 3), ("time", "f4"),
        ("velocity", "f4", 3), ("life", "f4"),
        ("gravity", "f4", 3), ("death", "f4"),  # the age at which it disappears, at most its life
        ("size", "f4", 2), ("angle", "f4"), ("spin", "f4"),
        ("cell", "f4"), ("twinkle", "f4"), ("parent_age", "f4"), ("inheritance", "f4"),
    ]
)  # fmt: skip


class TrackValues(NamedTuple):
    """An emitter's tracks, named as in its record, with a value for each birth."""

    time: Array  # of the birth
    speed: Array
    speed_variation: Array
    vertical_range: Array
    horizontal_range: Array
    life: Array
    size_a: Array
    size_b: Array
    z_source: Array
    gravity: Array  # a vector


class Randoms:
    """Random numbers for `count` particles. The same seed always gives the same ones."""

    def __init__(self, count: int, *seed: int) -> None:
        self._count, self._generator = count, np.random.default_rng(seed)

    def unit(self, *shape: int) -> Array:
        """Numbers from 0 to 1, in this shape for each particle."""
        return self._generator.random((self._count, *shape))

    def signed(self, *shape: int) -> Array:
        """Numbers from -1 to 1, in this shape for each particle."""
        return self._generator.uniform(-1, 1, (self._count, *shape))


def births_of(emitter: Emitter, tracks: TrackValues, randoms: Randoms) -> Array:
    """A BIRTH for each of the times that the tracks were read at."""
    times = tracks.time
    fields, flags, births = emitter.fields, emitter.flags, np.zeros(len(times), BIRTH)
    position, direction = _SHAPES[EmitterType(emitter.type)](emitter, tracks, randoms)
    z_source = tracks.z_source if emitter.z_source is None else np.full(len(times), emitter.z_source)
    # Converters leave 255 behind in the track when they drop the chunk that had the real value.
    aimed = (np.abs(z_source) >= 0.001) & (z_source != 255)
    direction = np.where(aimed[:, None], unit(position - z_source[:, None] * UP), direction)
    speed = tracks.speed * (1 + randoms.signed() * tracks.speed_variation)
    life = (tracks.life + randoms.signed() * fields["life_variation"]).clip(0.001, MAX_PARTICLE_SECONDS)
    births["time"], births["position"], births["velocity"] = times, position, direction * speed[:, None]
    births["life"], births["death"], births["gravity"] = life, life, tracks.gravity

    sizes = np.maximum(1 + randoms.signed(2) * fields["size_variation"], 0.0001)
    births["size"] = sizes if Flag.VARIES_X_AND_Y in flags else sizes[:, :1]
    if fields["spin"] or fields["spin_variation"]:
        sense = np.sign(randoms.signed()) if Flag.SPINS_BOTH_WAYS in flags else 1
        for name in ("angle", "spin"):
            births[name] = sense * (fields[name] + randoms.signed() * fields[f"{name}_variation"])
    if Flag.CELL_OFFSET in flags or (Flag.RANDOM_CELL in flags and not emitter.life_tracks.head_cell.keyed):
        births["cell"] = np.floor(randoms.unit() * emitter.grid[0] * emitter.grid[1])
    births["twinkle"] = np.floor(randoms.unit() * len(TWINKLE_CHANCES))
    births["inheritance"] = fields["inheritance"] * (1 + randoms.signed() * tracks.speed_variation)
    return births


def scrolls_of(emitter: Emitter, randoms: Randoms) -> Array:
    """(particles, 2, 4): the initial offset and the scroll speed of the second and third textures."""
    mean, spread = emitter.scroll
    return np.concatenate([randoms.unit(2, 2), mean + randoms.signed(2, 1) * spread], axis=2)


def ages_of_leaving(emitter: Emitter, births: Array, gravity: Array, wind: Array) -> Array:
    """When each particle first moves away from the centre. Gravity and wind are in the emitter's space."""
    ages = np.linspace(0, float(births["life"].max()), 129)
    moves = travel(ages, float(emitter.fields["drag"]), float(emitter.fields["wind_time"]))
    forces = np.stack(np.broadcast_arrays(births["velocity"], gravity, wind), axis=1)
    # The dot product of position and velocity is a sum over pairs of forces, which are the same at all ages.
    starts, pairs = np.einsum("ni,nfi->nf", births["position"], forces), forces @ forces.transpose(0, 2, 1)
    deaths, before = births["life"].astype(np.float64), np.zeros(len(births))
    for n, (age, moved, speeds) in enumerate(zip(ages, moves, np.gradient(moves, ages, axis=0), strict=True)):
        outward = starts @ speeds + pairs.reshape(-1, 9) @ np.outer(moved, speeds).ravel()
        turning = outward > 0
        overshoot = outward[turning] / (outward - before.clip(max=0))[turning] * ages[1] if n else 0
        deaths[turning], before = np.minimum(deaths[turning], age - overshoot), outward
    return deaths


def _plane(emitter: Emitter, tracks: TrackValues, randoms: Randoms) -> tuple[Array, Array]:
    sides = np.stack([tracks.size_a, tracks.size_b, np.zeros_like(tracks.size_a)], axis=1)
    tilt, turn = randoms.signed() * tracks.vertical_range, randoms.signed() * tracks.horizontal_range
    return randoms.signed(3) * sides / 2, _direction(np.pi / 2 - tilt, turn)


def _sphere(emitter: Emitter, tracks: TrackValues, randoms: Randoms) -> tuple[Array, Array]:
    radius = tracks.size_a + randoms.unit() * (tracks.size_b - tracks.size_a)
    outward = _direction(randoms.signed() * tracks.vertical_range, randoms.signed() * tracks.horizontal_range)
    return radius[:, None] * outward, UP if Flag.RISES in emitter.flags else outward


def _spline(emitter: Emitter, tracks: TrackValues, randoms: Randoms) -> tuple[Array, Array]:
    points = _along_beziers(emitter.spline)
    lengths = np.pad(np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)), (1, 0))
    first, last = tracks.size_a.clip(0, 1), tracks.size_b.clip(0, 1)
    fractions = first + randoms.unit() * (last - first)
    # While the curve's end is animated, the client puts each frame's first particle exactly at that end.
    changes = np.diff([last, tracks.time // CLIENT_FRAME], prepend=np.array([last[-1:], tracks.time[:1] - 1]))
    fractions = np.where(changes.all(axis=0), last, fractions)
    position, tangent = (
        np.stack([np.interp(fractions * lengths[-1], lengths, column) for column in values.T], axis=1)
        for values in (points, np.gradient(points, axis=0))
    )
    tangent, angle = unit(tangent), (randoms.signed() * tracks.vertical_range)[:, None]
    along = tangent * tangent[:, 2:]
    direction = along + (UP - along) * np.cos(angle) + np.cross(tangent, UP) * np.sin(angle)
    scatter = randoms.unit() * tracks.horizontal_range * (tracks.vertical_range != 0)
    return position + scatter[:, None] * direction, direction


def _along_beziers(controls: Array) -> Array:
    """Closely spaced points on a chain of cubic Bezier curves."""
    curves = (len(controls) - 1) // 3
    if curves < 1:
        return np.tile(controls[:1].sum(axis=0), (2, 1))
    t = np.linspace(0, 1, max(256 // curves, 8))[:, None]
    weights = np.array([1, 3, 3, 1]) * t ** np.arange(4) * (1 - t) ** np.arange(3, -1, -1)
    points: Array = weights @ controls[3 * np.arange(curves)[:, None] + np.arange(4)]
    return points.reshape(-1, 3)


def _direction(elevation: Array, azimuth: Array) -> Array:
    level = np.cos(elevation)
    return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], axis=1)


_SHAPES = {EmitterType.PLANE: _plane, EmitterType.SPHERE: _sphere, EmitterType.SPLINE: _spline}
KNOWN_TYPES = frozenset(_SHAPES)
