import itertools

import pytest

import renderer as gx


@pytest.fixture
def built(tmp_path):
    """Writes a WmoFile into a folder of its own, with textures and further files, and opens it."""
    numbers = itertools.count()

    def build(wmo, textures=None, files=None, client=None):
        path = wmo.write(tmp_path / str(next(numbers)), textures=textures)
        for name, data in (files or {}).items():
            (path.parent / name).write_bytes(data)
        return gx.Building.open(path, client=client)

    return build
