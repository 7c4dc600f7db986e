"""The real tiles: each opens, neighbours join, and a minimap is like its author's."""

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from tests.support.adt_files import corner
from tests.support.environment import game_tree
from tests.terrain.views import BACKGROUND, PLAIN

pytestmark = pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")


def test_every_tile_opens_and_shows(device):
    paths = [path for path in sorted(game_tree("").rglob("*.adt")) if "jadeforest" not in path.name]
    assert len(paths) >= 6
    for path in paths:
        pixels = gx.photograph(device, gx.load(path).scene(size=device.size, **PLAIN))[..., :3]
        assert 0.1 < (pixels != BACKGROUND).any(axis=2).mean() < 0.9, path


@pytest.fixture(scope="module")
def jade_forest():
    return gx.load("World/Maps/JadeForest/JadeForest.wdt", data=game_tree("jadeforest"))


def grey(pixels):
    return np.asarray(
        Image.fromarray(pixels[..., :3]).convert("L").resize((64, 64), Image.BOX), float
    ).ravel()


def test_the_minimap_is_like_its_authors(shared_device, jade_forest):
    authors = gx.Texture.open(game_tree("jadeforest") / "textures/minimap/jadeforest_33_30.blp").to_array()
    ours = gx.render(jade_forest.minimap((33, 30), size=(256, 256)))
    assert np.corrcoef(grey(ours), grey(authors))[0, 1] >= 0.75


def test_four_tiles_meet_without_a_step(jade_forest):
    (x, y), along = corner((34, 31)), np.linspace(-530, 530, 200)
    for sides in (
        [((x + 1e-6, y + step), (x - 1e-6, y + step)) for step in along],
        [((x + step, y + 1e-6), (x + step, y - 1e-6)) for step in along],
    ):
        assert max(abs(jade_forest.height(*one) - jade_forest.height(*other)) for one, other in sides) < 0.01
