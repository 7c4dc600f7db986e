import math

import pytest

from renderer.gl.batching import merger


@pytest.fixture(autouse=True)
def tailored_programs(monkeypatch):
    """Which merged program a test gets must not depend on what ran before it on the shared device."""
    monkeypatch.setattr(merger, "TAILORED", math.inf)
