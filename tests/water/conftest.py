import pytest

import renderer as gx
from tests.water.pond import SIZE


@pytest.fixture(scope="module")
def device():
    with gx.Device.offscreen(SIZE) as device:
        yield device
