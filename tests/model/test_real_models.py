import numpy as np
import pytest

import renderer as gx
from tests.support.environment import real_files

pytestmark = pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")
WITHOUT_SKIN = {"horse", "axe_1h_axe_a_01"}


@pytest.fixture(scope="module")
def paths():
    return {path.stem: path for path in real_files(".m2")}


@pytest.fixture(scope="module")
def device():
    with gx.Device.offscreen((96, 72)) as device:
        yield device


def test_every_model_with_a_view_shows_with_no_options(paths, device):
    for name, path in paths.items():
        if name in WITHOUT_SKIN:
            with pytest.raises(gx.GxError, match=rf"{name}00\.skin"):
                gx.Model.open(path)
            continue
        covered = (
            gx.photograph(device, gx.Model.open(path).scene(size=(96, 72)), transparent=True)[..., 3] > 0
        )
        assert covered.mean() > 0.01, name
        edge = np.r_[covered[0], covered[-1], covered[:, 0], covered[:, -1]]
        assert edge.all() if name == "ui_worgen" else not edge.any(), name


@pytest.mark.parametrize(
    ("name", "animation"),
    [("Rabbit", "Stand"), ("creature", "Walk"), ("creature", "Fall"), ("LordKezzak", "Stand")],
)
def test_a_sequence_sweeps_the_box_that_the_file_gives_for_it(paths, name, animation):
    model, data = gx.Model.open(paths[name]), paths[name].read_bytes()
    stride, box_at = (68, 36) if model.version < 264 else (64, 32)
    record = int.from_bytes(data[0x20:0x24], "little") + stride * model.animations.index(animation)
    box = np.frombuffer(data, "<3f4", 2, record + box_at)
    scene = model.scene(animation)
    points = np.concatenate([scene.points(scene.duration * n / 20) for n in range(20)])
    assert np.array([points.min(axis=0), points.max(axis=0)]) == pytest.approx(
        box, abs=float(np.ptp(box)) / 100
    )


def test_the_rabbit_hops(paths):
    scene = gx.Model.open(paths["Rabbit"]).scene("Run")
    lowest = [scene.points(scene.duration * n / 16)[:, 2].min() for n in range(16)]
    assert min(lowest) < 0.02
    assert max(lowest) > 0.08


def test_the_fountain_flows(paths, device):
    scene = gx.Model.open(paths["StormwindFountain01"]).scene()
    earlier, later = (gx.photograph(device, scene, time).astype(int) for time in (0, 0.3))
    assert 0.01 < (abs(earlier - later).max(axis=2) > 8).mean() < 0.4


def test_the_worgen_scene_has_its_moon_lantern_and_rain(paths, device):
    scene = gx.Model.open(paths["ui_worgen"]).scene()
    picture = gx.photograph(device, scene, 2).astype(int)
    assert picture[4:10, 33:39, :3].mean() > 1.5 * picture[50:60, 40:56, :3].mean() + 40
    red, _, blue, _ = picture[27, 73]
    assert red > 200 > 100 > blue
    # Each splash of a raindrop is a section with a colour track of its own, and they take turns.
    splashes = [{draw.first for draw in scene.draws_at(time, scene.camera)} for time in (2, 2.5)]
    assert splashes[0] != splashes[1]
