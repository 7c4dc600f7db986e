import numpy as np
import pytest

import renderer as gx
from renderer.game.model.instancing.instances import FEW_MODELS
from tests.model.conftest import FRONT, opened

__all__ = ["FRONT", "opened"]
FILLER = 1 + FEW_MODELS


def at(x=0.0, y=0.0, z=0.0, scale=1.0):
    matrix = np.diag([*np.broadcast_to(scale, 3), 1.0])
    matrix[:3, 3] = x, y, z
    return matrix


def crowded(world, model):
    """Adds enough hidden placements that the world bakes and culls."""
    world.add(model, [np.eye(4)] * FILLER, visible=False)
    return world


@pytest.fixture(params=["exact", "baked"])
def world_for(request):
    """Makes a world, once as one that poses each frame and once as one that bakes."""
    return lambda model: crowded(gx.World(), model) if request.param == "baked" else gx.World()


@pytest.fixture
def shoot(device):
    """RGB as integers, 64 pixels a side, with no light unless one is given."""

    def shoot(world, time=0.0, camera=FRONT, **fields):
        scene = world.scene(camera, **{"lights": None, "background": (0, 0, 0)} | fields)
        return gx.photograph(device, scene, time)[..., :3].astype(int)

    return shoot
