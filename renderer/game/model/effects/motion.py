"""How far a particle has moved at any age: the sum of the client's steps, in closed form."""

import numpy as np

from renderer.arrays import Array

CLIENT_FRAME = 1 / 60  # the client's result depends on its frame rate, so one is chosen


def travel(ages: Array, drag: float, wind_time: float) -> Array:
    """(ages, 3): the factors of initial velocity, gravity and wind whose sum is the displacement."""
    coasting, falling, blown = _sums(ages, drag)
    windy_frames = max(np.ceil(wind_time / CLIENT_FRAME) - 1, 0)
    after_the_wind = _sums((ages - windy_frames * CLIENT_FRAME).clip(0), drag)[2]
    return np.stack([coasting, falling, blown - after_the_wind], axis=-1)


def _sums(ages: Array, drag: float) -> tuple[Array, Array, Array]:
    """Each frame, the client adds the wind, moves the particle, adds gravity, and then applies the drag."""
    step = CLIENT_FRAME
    if abs(drag) < 1e-5:
        return ages, ages**2 / 2, ages * (ages + step) / 2
    drag = min(drag, 0.9999 / step)
    kept = 1 - drag * step  # of the velocity, in one frame
    coasting = -np.expm1(np.minimum(ages / step * np.log(kept), 40)) / drag
    return coasting, kept * (ages - coasting) / drag + ages * step / 2, (ages - kept * coasting) / drag
