"""Water from one frame to the next, and as a value."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.gl.merging import merger
from renderer.samples import sample
from tests.support.environment import python
from tests.water.pond import GREEN, RED, SIZE, at, pond, square

every_detail = pytest.mark.parametrize("detail", [0, 1, 2])


@pytest.fixture(scope="module")
def lake():
    return sample("lake")


def with_detail(scene, detail):
    return replace(scene, water=replace(scene.water, detail=detail))


@every_detail
def test_a_moment_is_repeated_exactly_and_comes_round_each_period(device, detail):
    scene = replace(pond(detail, square((0, 0, 1), RED, 1)), water=gx.Water(detail=detail, period=4))
    first, later, *same = (gx.photograph(device, scene, time) for time in (1.3, 1.7, 1.3, 4001.3, -2.7))
    same.append(gx.render(pickle.loads(pickle.dumps(scene)), SIZE, time=1.3, samples=0))
    assert (first != later).any(axis=2).mean() > 0.2
    assert all(np.array_equal(first, picture) for picture in same)


@every_detail
def test_a_list_that_is_edited_between_frames(device, detail):
    scene = pond(detail, square((0, 0, 1), RED))
    gx.draw_scene(device, scene)
    scene.draws.transforms[0, 0, 3] = 2
    assert at(gx.photograph(device, scene), (2, 0, 1))[0] == 255
    scene.draws.clear()
    scene.draws.add(*square((2, 0, 1), GREEN))
    assert at(gx.photograph(device, scene), (2, 0, 1)) == pytest.approx((0, 255, 0))


@every_detail
def test_a_later_loop_of_the_lake_uploads_compiles_and_merges_nothing(device, lake, detail, monkeypatch):
    scene, times = with_detail(lake, detail), (0.0, 0.5)
    first = [gx.photograph(device, scene, time) for time in times]
    device.reset_counters()
    monkeypatch.setattr(merger.Merger, "of", lambda *_: pytest.fail("a list was merged again"))
    again = [gx.photograph(device, scene, time + scene.duration) for time in times]
    assert (device.counters.uploads, device.counters.programs_compiled) == (0, 0)
    assert np.array_equal(first, again)
    assert not np.array_equal(*first)


def test_the_lakes_levels_differ_in_the_water_alone(device, lake):
    lake = gx.with_effect(lake, "none")  # a glow would spread the difference
    old, marched, mirrored = (gx.photograph(device, with_detail(lake, n)).astype(int) for n in range(3))
    shore = SIZE[1] // 2 - 2
    assert np.array_equal(old[:shore], marched[:shore]) and np.array_equal(old[:shore], mirrored[:shore])
    # Nearly all that this view reflects is on screen, so the two techniques must roughly agree.
    assert 0 < abs(marched - mirrored).mean() < abs(old - mirrored).mean() / 4


def test_a_scene_without_water_loads_none_of_it():
    program = """
import sys, renderer as gx
gx.render(gx.Scene(), (8, 8))
print(*(name for name in sys.modules if name.startswith(("renderer.game.water",))))
gx.render(gx.Scene(water=gx.Water(detail=0)), (8, 8))
print("renderer.game.water" in sys.modules)
"""
    assert python("-c", program).stdout.split() == ["True"]


def test_the_detail_is_taken_by_number_or_name():
    assert gx.Water(detail="screenspacereflection") == gx.Water(detail=1)
    assert [detail.value for detail in gx.WaterDetail] == [0, 1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"detail": 3}, "choose from OldWater, ScreenSpaceReflection, DynamicReflection"),
        ({"height": float("nan")}, "height must be a finite number"),
        ({"bounds": (0, 0, 1)}, "bounds must be 4 finite numbers"),
        ({"bounds": (1, 0, 1, 5)}, "least x and y, then greater"),
        ({"deep": (0, 40, 80)}, "deep must be a finite number from 0 to 1"),
        ({"period": 0}, "period must be above 0"),
        ({"ripples": -1}, "ripples must be a finite number from 0 to 1"),
        ({"depths": [1, 2]}, r"shape \(rows, columns\)"),
        ({"depths": [[1, 2], [3, float("inf")]]}, "depths must be finite"),
        ({"flipbook": ["lake.blp"]}, "must be a Texture"),
    ],
)
def test_bad_water_is_refused(options, message):
    with pytest.raises(gx.GxError, match=message):
        gx.Water(**options)


def test_a_scenes_water_must_be_water(device):
    with pytest.raises(gx.GxError, match="water must be a Water, not 2"):
        gx.draw_scene(device, gx.Scene(water=2))
