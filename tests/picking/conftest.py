import pytest

from tests.model.conftest import opened
from tests.support.pooling import device_drawing_by
from tests.world.conftest import world_for

__all__ = ["opened", "world_for"]


@pytest.fixture(scope="module", params=["plain", "multi-draw", "loop"])
def any_device(request, shared_device):
    """A device of 64 by 64 for each way in which a list can reach GL."""
    with device_drawing_by(request.param) as device:
        yield device
