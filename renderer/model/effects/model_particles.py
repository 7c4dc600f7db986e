"""Particles that are each a copy of another model."""

from typing import NamedTuple

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.formats.m2.emitters import Flag
from renderer.model.effects.births import Dice, unit
from renderer.model.effects.particles import Particles
from renderer.model.effects.placed import Placed
from renderer.model.skeleton import about, unit_axes


class Bodies(NamedTuple):
    """The copies that are seen at one moment. Each array has an entry for each."""

    transforms: Array
    tints: Array
    ages: Array  # each plays its own animation from its birth
    owners: Array  # the number of the placement that it came from


def bodies(particles: Particles, placed: Placed) -> Bodies:
    """Where the copies of an emitter's model are, for all the placements."""
    cloud = particles.cloud(placed)
    shown, owners = cloud.shown, cloud.shown.nonzero()[0]
    spins, ages, sizes = _spins(particles)[cloud.numbers[shown]], cloud.ages[shown], cloud.sizes[shown]
    halves = np.linalg.norm(spins, axis=1, keepdims=True) * ages[:, None] / 2
    rotations = np.hstack([unit(spins) * np.sin(halves), np.cos(halves)])
    transforms = about(np.zeros(3), rotations, np.column_stack([sizes, sizes.mean(axis=1)]))
    axes = np.broadcast_to(cloud.frames[..., :3], (*shown.shape, 3, 3))[shown]
    transforms[:, :3, :3] = (axes if particles.brood.local else unit_axes(axes)) @ transforms[:, :3, :3]
    transforms[:, :3, 3] = cloud.places[shown] + placed.transforms[owners, :3, 3]
    return Bodies(transforms, cloud.colors[shown] * placed.tints[owners], ages, owners)


def _spins(particles: Particles) -> Array:
    """For each birth, the axis that it turns about, as long as its radians a second."""
    emitter = particles.brood.emitter
    (least, greatest), dice = (
        emitter.fields["tumble"],
        Dice(len(particles.brood.births), emitter.number, 0, 1),
    )
    # The client means to start y and z at their least too, but starts them at the width of their range.
    spins: Array = np.where([True, False, False], least, greatest - least) + dice.unit(3) * (greatest - least)
    return spins * np.sign(dice.signed(3)) if Flag.SPINS_BOTH_WAYS in emitter.flags else spins
