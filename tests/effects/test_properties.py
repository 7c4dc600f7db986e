"""The bookkeeping, against counting one by one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from renderer.game.model.effects.instances import Trails
from renderer.game.model.effects.schedule import Schedule
from renderer.game.model.instancing.trails import History, Snapshot

SHARES = st.floats(0, 0.999)


@given(
    st.lists(SHARES, min_size=1, max_size=30), st.floats(0.03, 20), st.floats(0.001, 10), st.floats(-50, 50)
)
def test_the_slots_hold_every_birth_that_is_alive(shares, period, life, clock):
    schedule = Schedule(np.sort(shares) * period, period)
    _, (ages,) = schedule.recent(np.array([clock]), schedule.slots(life))
    laps = np.arange(-int(life / period) - 2, 2)[:, None]
    every = (clock % period - schedule.times - laps * period).ravel()
    alive = [np.sort(each[(each > 1e-9) & (each < life)]) for each in (ages, every)]
    assert alive[0] == pytest.approx(alive[1])


@given(st.lists(st.tuples(st.floats(0.001, 1.5), st.integers(-3, 3), st.booleans()), min_size=1, max_size=12))
def test_a_history_has_the_straight_lines_between_the_frames(frames):
    history, times, places = History(1.0), [0.0], [0.0]
    for step, (seconds, move, company) in enumerate([(0, 0, False), *frames]):
        times, places = [*times, times[-1] + seconds], [*places, places[-1] + move]
        ids = np.array([100 + step, 7] if company else [7])
        matrices = np.tile(np.eye(4, dtype=np.float32), (len(ids), 1, 1))
        matrices[-1, 0, 3] = places[-1]
        moved, samples = history.record(Snapshot(times[-1], ids, matrices, np.zeros((len(ids), 3))))
    wanted = np.interp(past := Trails.sample_times(times[-1], 1.0), times, places)
    found = samples[0, :, 0, 3] if len(moved) else np.full(len(past), places[-1])
    within = past > times[-1] - 1
    assert ids[moved].tolist() in ([], [7])
    assert found[within] == pytest.approx(wanted[within], abs=1e-6)
