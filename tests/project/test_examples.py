"""The offscreen examples. The others are run in tests/embedding and tests/picking."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from renderer.testing import assert_matches
from tests.support.environment import ROOT, python

OFFSCREEN = sorted(
    path.stem
    for path in (ROOT / "examples").glob("*.py")
    if not path.stem.startswith("embed_") and path.stem not in ("placement_editor", "render_service")
)
# Pixels (x, y) worked out by hand. The stored pictures only guard against change.
KNOWN = {
    "glow": {(0, 0): (38, 38, 38), (20, 2): (77, 77, 77)},
    "many_draws": {(0, 0): (5, 5, 13)},
    "client_bytes": {(0, 0): (255, 0, 0), (63, 0): (0, 255, 0), (0, 63): (0, 0, 128), (63, 63): (51, 51, 51)},
}


@pytest.mark.parametrize("name", OFFSCREEN)
def test_example(shared_device, tmp_path, name):
    result = python(ROOT / "examples" / f"{name}.py", cwd=tmp_path, DISPLAY=None)
    assert (result.returncode, result.stderr) == (0, "")
    pixels = np.array(Image.open(tmp_path / f"{name}.png"))
    for (x, y), color in KNOWN[name].items():
        assert pixels[y, x].tolist() == pytest.approx(color, abs=1)
    assert_matches(pixels, Path(__file__).parent / "pictures" / f"{name}.png", tolerance=4, outliers=0.01)
    assert name != "many_draws" or "draws=2000, gl_draws=1," in result.stdout
