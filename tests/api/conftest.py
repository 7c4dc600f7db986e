import pytest

from tests.support.adt_files import example_map
from tests.support.m2_files import write_example, write_texture
from tests.support.wmo_files import maze


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """A file of each kind, by the name of its class."""
    folder = tmp_path_factory.mktemp("kinds")
    for name, content in example_map().items():
        (path := folder / name.replace("\\", "/")).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    write_texture(folder / "glow.blp", [[(255, 160, 40, 255), (255, 160, 40, 0)]] * 2)
    maze().write(folder, "Inn")
    return {
        "Texture": folder / "glow.blp",
        "Model": write_example(folder / "model"),
        "Building": folder / "Inn.wmo",
        "Terrain": min(folder.rglob("*.adt")),
    }


@pytest.fixture(params=["Texture", "Model", "Building", "Terrain"])
def path(request, paths, shared_device):
    return paths[request.param]
