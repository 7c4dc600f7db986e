"""Real spells and fires. The colours are those that the client's screenshots show."""

import numpy as np
import pytest

import renderer as gx
from tests.effects.conftest import SIDE
from tests.support.environment import game_tree

RED, GREEN, BLUE = range(3)


@pytest.mark.parametrize(
    ("tree", "name", "strongest", "weakest"),
    [
        ("wow-spells", "spells/arcane_missile_tiranda.m2", BLUE, GREEN),
        ("wow-spells", "spells/druid_wrath_impact_v2.m2", RED, BLUE),
        ("wow-spells", "spells/weapontrail_ice.m2", BLUE, RED),
        ("gob-retroport", "world/generic/passivedoodads/lights/torch.m2", RED, BLUE),
    ],
)
def test_the_effect_alone_shows_in_its_colour_inside_the_picture(tree, name, strongest, weakest, shoot):
    scene = gx.Model.open(name, data=game_tree(tree)).scene()
    draws = scene.draws_at(0, scene.camera)
    scene.draws = draws.take(
        draws.numbers_where(lambda material: material.shader.name.startswith("Particle"))
    )
    picture = shoot(scene)
    light = picture.sum(axis=(0, 1))
    assert (light.argmax(), light.argmin()) == (strongest, weakest)
    assert (picture.max(axis=2) > 30).sum() > SIDE**2 / 200
    assert np.concatenate([picture[[0, -1]], picture.swapaxes(0, 1)[[0, -1]]]).max() < 30
