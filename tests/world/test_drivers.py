"""A world gives one picture, whichever way the driver takes its draws."""

from functools import cache

import numpy as np
import pytest

import renderer as gx
from tests.support import wmo_files
from tests.support.adt_files import Placed, Water, adt, plain_texture
from tests.support.blp_files import bgra_blp
from tests.support.m2_effects import Emitter
from tests.support.m2_files import Bone, Layer, M2File, Quad, Track
from tests.support.pooling import WAYS, device_drawing_by
from tests.terrain.views import open_map
from tests.world.conftest import at, crowded

MIDDLE = np.array([-40.0, -40.0, 0.0])


def random_model(rng):
    """Batches of every blend, with one or two textures. Some have a moving bone or colour, or an emitter."""
    layers = [
        Layer(rng.integers(20, size=rng.integers(1, 3)).tolist(), int(rng.integers(7)), int(rng.integers(8)))
        for _ in range(rng.integers(1, 4))
    ]
    layers[0].color = int(rng.choice([0, 0xFFFF]))
    bob = Track([(0, (0, 0, 0)), (1000, (0, 0, 1))]) if rng.random() < 0.3 else None
    return M2File(
        quads=[Quad([layer], rng.uniform(-1, 1, 3)) for layer in layers],
        textures=[(0, 3, f"t{n}.blp") for n in range(20)],
        bones=[Bone(translation=bob)],
        colors=[(Track([(0, (1, 0, 0)), (1000, (0, 1, 1))]), None)],
        emitters=[Emitter(rate=10, speed=1)] * (rng.random() < 0.2),
    )


def random_map(seed):
    rng = np.random.default_rng(seed)
    files = {
        f"t{n}.blp": bgra_blp(rng.integers(256, size=(4, 4 << n % 2, 4), dtype=np.uint8)) for n in range(20)
    }
    files["A.blp"] = plain_texture(200, 150, 90)
    for number in range(12):
        files |= random_model(rng).files(f"m{number}")
    house = wmo_files.maze((2, 1, 1), seed, side=3, doodads=[wmo_files.Doodad("m0.m2", (1, 1, 1))])
    house.groups[0].doodads = [0]

    def somewhere(name, number):
        return Placed(
            name, tuple(MIDDLE + rng.uniform((-25, -25, 1), (25, 25, 4))), number, (0, rng.uniform(0, 360), 0)
        )

    doodads = [somewhere(f"m{rng.integers(12)}.m2", number) for number in range(150)]
    buildings = [somewhere("house.wmo", number) for number in range(4)]
    tile = adt(doodads=doodads, buildings=buildings, liquids={17: [Water(level=1.5)]})
    return open_map({(32, 32): tile}, files | house.files())


@cache
def pictures_by(way, seed):
    """Three views of the map, and the GL draws of the last."""
    camera = gx.Camera(MIDDLE + np.array([30, 0, 8]), MIDDLE, near=0.5, far=300)
    scene, pictures = random_map(seed).scene(camera, effects=()), []
    with device_drawing_by(way, (128, 96)) as device:
        for turn in range(3):
            scene.camera = camera.orbited(turn * 100)
            pictures.append(gx.photograph(device, scene, turn * 0.4))
        return np.array(pictures, int), device.counters.gl_draws


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("seed", range(2))
def test_pooled_draws_give_the_picture_of_plain_ones(shared_device, seed, way):
    (pooled, pooled_draws), (plain, plain_draws) = pictures_by(way, seed), pictures_by("plain", seed)
    # A driver may round an array texture's filter differently, and blended layers add that up.
    assert np.abs(pooled - plain).max() <= 8
    assert np.abs(pooled - plain).mean() < 0.05
    assert way == "loop" or pooled_draws < plain_draws


def test_poses_that_the_driver_has_no_room_for_are_worked_out_for_each_frame(shared_device, opened):
    zigzag = Track([(50 * n, (0, n % 2, 0)) for n in range(21)])
    model = opened(M2File(bones=[Bone(translation=zigzag)]), (255, 0, 0, 255))
    world = crowded(gx.World(), model)
    world.add(model, at())
    scene = world.scene(size=(64, 64))  # framing it bakes the poses, before any driver is known
    rows = len(world._instances.library.model(0).poses.buffer)
    pictures = []
    for limit in (rows, rows - 1):
        with gx.Device.offscreen((64, 64)) as device:
            device._session.resources.context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"] = limit
            pictures.append(gx.photograph(device, scene, 0.3).astype(int))
    assert np.ptp(pictures[0][..., 0]) > 50
    assert (np.abs(np.subtract(*pictures)).max(axis=2) > 2).mean() < 0.005
