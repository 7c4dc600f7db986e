import numpy as np
import pytest

import renderer as gx
from tests.support.m2_files import write_texture

# It shows y and z from -2 to 2, so in a picture of 16 pixels a quad fills the middle 8.
FRONT = gx.Camera((10, 0, 0), fov=float(np.degrees(2 * np.arctan(0.2))), orthographic=True)


@pytest.fixture(scope="module")
def device():
    with gx.Device.offscreen((16, 16)) as device:
        yield device


@pytest.fixture
def opened(tmp_path):
    """Writes a model whose slot n is the nth picture, which is a colour or rows of them, and opens it."""

    def opened(built, *pictures, wrap=0, **options):
        if pictures:
            built.textures = [(0, wrap, f"{100 + n}.blp") for n in range(len(pictures))]
        for n, picture in enumerate(pictures):
            if picture is not None:
                write_texture(tmp_path / f"{100 + n}.blp", picture)
        return gx.Model.open(built.write(tmp_path), **options)

    return opened


@pytest.fixture
def shoot(device):
    """RGB as integers. There is no light unless one is given."""

    def shoot(model, time=0.0, animation=None, *, over=(0, 0, 0), camera=FRONT, lights=None, **settings):
        scene = model.scene(animation, time=time, client=settings.pop("client", None))
        scene.camera, scene.lights, scene.background = camera, lights, np.divide(over, 255)
        vars(scene).update(settings)
        return gx.photograph(device, scene, time)[..., :3].astype(int)

    return shoot
