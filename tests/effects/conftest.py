import numpy as np
import pytest

import renderer as gx
from tests.support.m2_files import M2File, write_texture

SIDE = 256
CAMERA = gx.Camera((7, 3, 3), (0, 0, 0.5))


def atlas():
    """Four cells by four, each of its own colour and brighter towards one corner, so that a turn shows."""
    cells = np.random.default_rng(1).integers(90, 256, (4, 4, 3))
    ramp = np.linspace(0.25, 1, 8)[:, None] * np.linspace(0.6, 1, 8)
    colors = np.kron(cells, np.ones((8, 8, 1))) * np.tile(ramp, (4, 4))[..., None]
    return np.dstack([colors, np.full((32, 32), 255)]).astype(np.uint8)


@pytest.fixture(scope="module")
def device():
    with gx.Device.offscreen((SIDE, SIDE)) as device:
        yield device


@pytest.fixture
def effect(tmp_path):
    """Writes a model that has no triangles, and opens it. Its textures are the pictures, or the atlas."""

    def effect(*emitters, pictures=None, stem="model", **fields):
        pictures = pictures or [atlas()]
        for n, picture in enumerate(pictures):
            write_texture(tmp_path / f"{stem}{n}.blp", picture)
        textures = [(0, 0, f"{stem}{n}.blp") for n in range(len(pictures))]
        built = M2File(**{"quads": [], "textures": textures, "emitters": emitters, **fields})
        return gx.Model.open(built.write(tmp_path, stem))

    return effect


@pytest.fixture
def shoot(device):
    """RGB as integers, of a Scene or of a model in a list. There is no light unless one is given."""

    def shoot(thing, time=0.0, *, transform=None, camera=CAMERA, over=(0, 0, 0), **settings):
        scene = thing
        if isinstance(thing, gx.Model):
            thing.add_to(draws := gx.DrawList(), transform, time=time, camera=camera)
            scene = gx.Scene(draws, camera)
        vars(scene).update({"background": np.divide(over, 255), "lights": None, **settings})
        return gx.photograph(device, scene, time)[..., :3].astype(int)

    return shoot
