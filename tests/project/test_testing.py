import io

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer.testing import assert_matches
from tests.support.drawing import quad
from tests.support.m2_files import write_example

GREY = np.full((2, 5, 4), 100, np.uint8)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.delenv("GXR_UPDATE_PICTURES", raising=False)
    Image.fromarray(GREY).save(tmp_path / "grey.png")
    return tmp_path / "grey.png"


def names(path):
    return sorted(file.name for file in path.parent.iterdir())


def test_a_failure_leaves_evidence_and_a_pass_clears_it(stored):
    off = GREY.copy()
    off[1, 2, 0], off[0, 0, 3] = 103, 96
    with pytest.raises(AssertionError, match="2 of 10 pixels differ by more than 2, the worst by 4"):
        assert_matches(off, stored)
    assert np.array_equal(Image.open(stored.with_name("grey.actual.png")), off)
    diff = np.array(Image.open(stored.with_name("grey.diff.png")))
    assert (diff[1, 2].tolist(), diff[0, 0].tolist(), np.count_nonzero(diff)) == ([48, 0, 0], [64] * 3, 4)
    assert_matches(off, stored, outliers=0.2)
    assert_matches(off, stored, tolerance=4)
    assert names(stored) == ["grey.png"]


def test_another_size_and_no_picture_fail(stored):
    with pytest.raises(gx.GxError, match="is 5x2 and the new one 5x1"):
        assert_matches(GREY[:1], stored)
    with pytest.raises(AssertionError, match="no stored picture"):
        assert_matches(GREY, stored.with_name("new.png"))
    assert "new.png" not in names(stored)


def test_update_on_request(stored, monkeypatch):
    monkeypatch.setenv("GXR_UPDATE_PICTURES", "1")
    assert_matches(GREY + 50, stored)
    assert np.array_equal(Image.open(stored), GREY + 50)
    with pytest.raises(AssertionError):
        assert_matches(GREY, stored, update=False)


def test_a_scene_is_a_picture_here_and_in_a_notebook(shared_device, stored):
    scene = gx.Scene(
        gx.DrawList([(quad(), gx.Material(color=(1, 0, 0)))]), background=(0, 0, 1), size=(32, 16)
    )
    shown = Image.open(io.BytesIO(scene._repr_png_()))
    assert (shown.size, shown.getpixel((16, 8)), shown.getpixel((0, 0))) == (
        (32, 16),
        (255, 0, 0, 255),
        (0, 0, 255, 255),
    )
    shown.save(stored)
    assert_matches(scene, stored)


def test_a_path_is_a_picture_or_an_asset_to_draw(shared_device, stored, tmp_path):
    Image.fromarray(GREY + 2).save(near := tmp_path / "near.png")
    assert_matches(str(near), stored)
    model = write_example(tmp_path)
    with pytest.raises(AssertionError, match="the stored picture is 5x2"):
        assert_matches(model, stored)
    assert_matches(gx.load(model).scene(), stored, update=True)
    assert_matches(model, stored)
