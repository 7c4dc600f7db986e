"""What is random about a particle stays within the client's ranges, and fills them."""

import numpy as np
import pytest

from tests.support import m2_effects as fx
from tests.support.m2_files import Track

SHOWN = fx.UNLIT | fx.HEAD


@pytest.fixture
def births(effect):
    def births(**fields):
        model = effect(fx.Emitter(**{"rate": 1000, "speed": 1, **fields}), version=272)
        return model._effects(0).parts[0].emitted.births

    return births


def assert_fills(values, low, high):
    """Evenly, as far as 2,000 samples tell."""
    assert low - 1e-5 <= values.min() <= values.max() <= high + 1e-5
    quartiles = np.quantile(values, np.linspace(0, 1, 5))
    assert quartiles == pytest.approx(np.linspace(low, high, 5), abs=(high - low) * 0.04)


def test_a_plane(births):
    born = births(a=2, b=6, vertical=0.5, horizontal=0.25, speed=4, speed_variation=0.5)
    (x, y, z), speeds = born["position"].T, np.linalg.norm(born["velocity"], axis=1)
    assert_fills(x, -1, 1)
    assert_fills(y, -3, 3)
    assert not z.any()
    assert_fills(speeds, 2, 6)
    assert_fills(np.arccos(born["velocity"][:, 2] / speeds), 0, 0.5)
    assert_fills(np.arctan(born["velocity"][:, 1] / born["velocity"][:, 0]), -0.25, 0.25)


def test_a_sphere(births):
    born = births(shape=fx.SPHERE, a=1, b=3, vertical=0.5, horizontal=2, speed=-2)
    radii = np.linalg.norm(born["position"], axis=1)
    x, y, z = born["position"].T / radii
    assert_fills(radii, 1, 3)
    assert_fills(np.arcsin(z), -0.5, 0.5)
    assert_fills(np.arctan2(y, x), -2, 2)
    assert born["velocity"] == pytest.approx(-2 * born["position"] / radii[:, None], abs=1e-5)


def test_a_spline_is_measured_by_its_length(births):
    # A straight line whose control points crowd at one end, and then a second curve.
    spline = [(x, 0, 0) for x in (0, 0.1, 0.2, 6, 7, 7.5, 8)]
    born = births(shape=fx.SPLINE, spline=spline, a=0.25, b=1, vertical=0.5)
    assert_fills(born["position"][:, 0], 2, 8)
    x, y, z = born["velocity"].T
    assert np.abs(x).max() < 1e-6
    assert_fills(np.arctan2(y, z), -0.5, 0.5)


def test_a_spline_that_is_drawn_out_emits_less_and_at_its_tip(births):
    line = [(x, 0, 0) for x in range(4)]
    born = births(shape=fx.SPLINE, spline=line, rate=40, b=Track([(0, 0), (1000, 1)]))
    assert len(born) == 20
    assert born["position"][:, 0] == pytest.approx(3 * born["time"], abs=1e-3)


def test_life_size_and_spin(births):
    born = births(life=1.5, life_variation=0.5, size_variation=(0.5, 0.1), angle=(1, 0.5), spin=(3, 1))
    assert_fills(born["life"], 1, 2)
    assert_fills(born["size"][:, 0], 0.5, 1.5)
    assert (born["size"][:, 0] == born["size"][:, 1]).all()
    assert_fills(born["angle"], 0.5, 1.5)
    assert_fills(born["spin"], 2, 4)
    assert_fills(births(flags=SHOWN | fx.VARIES_X_AND_Y, size_variation=(0.5, 0.1))["size"][:, 1], 0.9, 1.1)
    spins = births(flags=SHOWN | fx.BOTH_WAYS, spin=(3, 0))["spin"]
    assert set(spins) == {-3, 3}
    assert abs(spins.mean()) < 0.3


def test_a_random_cell_needs_a_track_without_keys(births):
    options = {"flags": SHOWN | fx.RANDOM_CELL, "rows": 2, "columns": 2}
    assert set(births(**options)["cell"]) == {0, 1, 2, 3}
    assert set(births(**options, head_cell=[(0, 1)])["cell"]) == {0}


def test_a_z_source_of_255_is_a_placeholder(births):
    assert births(z_source=255)["velocity"][:, 2] == pytest.approx(1)
    assert births(z_source=254)["velocity"][:, 2] == pytest.approx(-1)
