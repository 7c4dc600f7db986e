"""How buildings and terrain take part in a world's frames."""

import numpy as np
import pytest

import renderer as gx
from renderer.game.scenery import Scenery, SceneryLayers
from renderer.game.sky.day_night import DayNight
from tests.support.m2_files import Layer, M2File, Quad
from tests.world.conftest import FRONT, at

WHITE = (255,) * 4


class Hut(Scenery):
    """It has a doodad, which it hides from time 1 on, and a red fog indoors."""

    def __init__(self, doodad):
        self.doodad, self.layers_given = doodad, SceneryLayers()

    def place_in(self, world, transform):
        self.world, self.doodads = world, world.add(self.doodad, transform)
        return self

    def change_fog(self, frame):
        frame.fogs = gx.FogInfo(None, gx.Fog(0, 1, (1, 0, 0)))

    def layers(self, frame):
        self.doodads.visible = frame.time < 1
        return self.layers_given

    def leave(self):
        self.world.remove(self.doodads)


def named(name):
    return gx.Layer(gx.DrawList([(gx.Mesh.from_arrays(np.zeros((3, 3))), gx.Material(name=name))]))


def test_the_layers_come_in_the_clients_order(opened):
    world = gx.World()
    hut = world.add(
        Hut(opened(M2File(quads=[Quad([Layer(blend=2)], (x, 0, 0)) for x in (-2, 2)] + [Quad()]), WHITE))
    )
    panes = [(distance, named(f"at {distance}")) for distance in (1, 20, 10)]
    hut.layers_given = SceneryLayers([named("walls")], [named("water")], panes)
    layers = world.scene(FRONT).layers_at(0, FRONT)
    draws = [draw for layer in layers for draw in layer.draws]
    names = [draw.material.name if draw.length is None else draw.first // 6 for draw in draws]
    assert names == ["walls", 2, "water", "at 20", 0, "at 10", 1, "at 1"]


def test_scenery_shows_its_doodads_fogs_them_and_takes_them_along(opened, device):
    world = gx.World()
    model = opened(M2File(quads=[Quad(half=0.5)]), WHITE)
    hut, scene = (
        world.add(Hut(model), at(y=1)),
        world.scene(FRONT, background=(0, 0, 0), backdrop=None, effects=()),
    )
    world.add(model, at(y=-1))
    hut.doodads.interior = True

    def colors(time):
        return gx.photograph(device, scene, time)[32, 16::32, :3].tolist()

    assert colors(0) == [[255, 255, 255], [255, 0, 0]]
    assert colors(1) == [[255, 255, 255], [0, 0, 0]]
    world.remove(hut)
    assert len(scene.draws_at(0, FRONT)) == 1


@pytest.mark.parametrize("hour", [0, 12, 18.5])
def test_an_hour_lights_models_by_the_day(opened, device, hour):
    world, day = gx.World(), DayNight().at(hour=hour)
    world.add(opened(M2File(quads=[Quad([Layer(flags=0)])]), WHITE))
    expected = np.minimum(np.add(day.ambient, np.multiply(day.diffuse, max(-day.direction[0], 0))), 1)
    picture = gx.photograph(device, world.scene(FRONT, hour=hour, fog=None, effects=()))
    assert picture[32, 32, :3] == pytest.approx(255 * expected, abs=1)
