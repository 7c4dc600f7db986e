from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.formats.wmo.root import is_group
from tests.support.environment import game_tree

pytestmark = pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")
GOLDSHIRE = "world/wmo/azeroth/buildings/goldshire{0}/goldshire{0}.wmo"


def test_every_real_building_opens_and_fills_its_picture(device):
    roots = [path for path in sorted(game_tree("").rglob("*.wmo")) if not is_group(path.read_bytes())]
    assert len(roots) >= 15
    for path in roots:
        assert (gx.photograph(device, gx.load(path).scene(), transparent=True)[..., 3] > 0).mean() > 0.08, (
            path
        )


def test_the_kitchen_is_shown_and_not_its_dark_cellar():
    inn = gx.load(game_tree("gob-retroport") / GOLDSHIRE.format("inn"))
    assert inn.scene(group=2).camera.eye[2] > 0


@pytest.mark.parametrize(
    ("name", "room", "outside", "inside"),
    [("inn", 0, (25, -3, 3), (18, -3, 3)), ("blacksmith", 0, (16, 0, 4), (9, 0, 4))],
)
def test_no_doorway_is_black(device, name, room, outside, inside):
    building = gx.load(game_tree("gob-retroport") / GOLDSHIRE.format(name))
    assert (building.group_at(outside), building.group_at(inside)) == (None, room)
    pixels = gx.photograph(device, replace(building.scene(), camera=gx.Camera(outside, inside)))
    assert np.percentile(pixels[..., :3].max(axis=2), 10) > 20
