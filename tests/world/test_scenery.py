"""How buildings and terrain take part in a world's frames."""

import numpy as np
import pytest

import renderer as gx
from renderer.game.scenery import Scenery
from renderer.game.sky.day_night import DayNight
from tests.support.m2_files import Layer, M2File, Quad
from tests.world.conftest import FRONT, at

WHITE = (255,) * 4


class Hut(Scenery):
    """It has a layer in each phase, given in the wrong order, and a red fog indoors."""

    def _place_in(self, world, transform):
        return self

    def _fogs(self, frame, daylight, fogs):
        return gx.FogInfo(None, gx.Fog(0, 1, (1, 0, 0)))

    def _layers(self, frame):
        return [named("water", "liquid"), named("walls", "opaque")]


def named(name, phase):
    draws = gx.DrawList([(gx.Mesh.from_arrays(np.zeros((3, 3))), gx.Material(name=name))])
    return gx.Layer(draws, phase=phase)


def test_the_layers_come_in_the_clients_order(opened):
    world = gx.World()
    world.add(opened(M2File(quads=[Quad([Layer(blend=2)], (x, 0, 0)) for x in (2, -2)] + [Quad()]), WHITE))
    world.add(Hut())
    layers = world.scene(FRONT).layers_at(0, FRONT)
    draws = [draw for layer in layers for draw in layer.draws]
    names = [draw.material.name if draw.length is None else draw.first // 6 for draw in draws]
    assert names == ["walls", 2, "water", 1, 0]
    assert [layer.phase for layer in layers] == ["opaque", "opaque", "liquid", "blended"]


def test_what_stands_indoors_takes_the_scenerys_interior_fog(opened, device):
    world = gx.World()
    world.add(opened(M2File(quads=[Quad(half=0.5)]), WHITE), [at(y=-1), at(y=1)], interior=[False, True])
    hut, scene = world.add(Hut()), world.scene(FRONT, background=(0, 0, 0), effects=())
    assert gx.photograph(device, scene)[32, 16::32, :3].tolist() == [[255, 255, 255], [255, 0, 0]]
    world.remove(hut)
    assert len(scene.draws_at(0, FRONT)) == 2


@pytest.mark.parametrize("hour", [0, 12, 18.5])
def test_an_hour_lights_models_by_the_day(opened, device, hour):
    world, day = gx.World(), DayNight().at(hour=hour)
    world.add(opened(M2File(quads=[Quad([Layer(flags=0)])]), WHITE))
    expected = np.minimum(np.add(day.ambient, np.multiply(day.diffuse, max(-day.direction[0], 0))), 1)
    picture = gx.photograph(device, world.scene(FRONT, hour=hour, fog=None, effects=()))
    assert picture[32, 32, :3] == pytest.approx(255 * expected, abs=1)
