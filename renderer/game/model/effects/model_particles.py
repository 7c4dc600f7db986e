"""Particles that are each a copy of another model."""

from typing import NamedTuple

import numpy as np

from renderer.arrays import Array, unit
from renderer.formats.m2.emitters import Flag
from renderer.game.model.effects.births import Randoms
from renderer.game.model.effects.instances import EffectInstances
from renderer.game.model.effects.particles import Particles
from renderer.game.model.skeleton import about, unit_axes


class ModelCopies(NamedTuple):
    """The copies that are seen at one moment. Each array has an entry for each."""

    transforms: Array
    tints: Array
    ages: Array  # each plays its own animation from its birth
    owners: Array  # the index of the instance that it came from


def model_copies(particles: Particles, instances: EffectInstances) -> ModelCopies:
    """Where the copies of an emitter's model are, for all the instances."""
    states = particles.states(instances)
    shown, owners = states.shown, states.shown.nonzero()[0]
    spins, ages, sizes = _spins(particles)[states.numbers[shown]], states.ages[shown], states.sizes[shown]
    halves = np.linalg.norm(spins, axis=1, keepdims=True) * ages[:, None] / 2
    rotations = np.hstack([unit(spins) * np.sin(halves), np.cos(halves)])
    transforms = about(np.zeros(3), rotations, np.column_stack([sizes, sizes.mean(axis=1)]))
    axes = np.broadcast_to(states.matrices[..., :3], (*shown.shape, 3, 3))[shown]
    transforms[:, :3, :3] = (axes if particles.emitted.local else unit_axes(axes)) @ transforms[:, :3, :3]
    transforms[:, :3, 3] = states.places[shown] + instances.transforms[owners, :3, 3]
    return ModelCopies(transforms, states.colors[shown] * instances.tints[owners], ages, owners)


def _spins(particles: Particles) -> Array:
    """For each birth, its angular velocity: the axis, scaled by the speed in radians per second."""
    emitter = particles.emitter
    least, greatest = emitter.fields["tumble"]
    randoms = Randoms(len(particles.emitted.births), emitter.number, 0, 1)
    # As in the client, which has a bug here, y and z start at the width of their range and not its minimum.
    width = greatest - least
    spins: Array = np.where([True, False, False], least, width) + randoms.unit(3) * width
    return spins * np.sign(randoms.signed(3)) if Flag.SPINS_BOTH_WAYS in emitter.flags else spins
