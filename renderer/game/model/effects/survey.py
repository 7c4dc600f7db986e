"""Where a model's effects reach during their loop, for framing, and whether they need the model to move."""

import re
from collections.abc import Collection

import numpy as np

from renderer.arrays import Array
from renderer.game.model.effects.effects import Effects
from renderer.game.model.effects.instances import EffectInstances, Trails
from renderer.game.model.effects.ribbons import Strip
from renderer.game.model.framing import MOMENTS, Survey

TRAIL_LENGTH = 4  # in sizes of the effect at rest. At a real missile's speed its head would be a speck.
FASTEST = 40.0
FROM_THE_SIDE = 70, 25  # the azimuth and elevation for a missile


def with_effects(survey: Survey, effects: Effects, speed: float, time: float) -> Survey:
    """The survey of a model's mesh, with what its effects add."""
    if not effects:
        return survey
    points, times, areas = survey_effects(effects, speed, time)
    fullest, peak = survey.fullest, int(np.argmax(areas))
    mesh_area = np.ptp(survey.points, axis=0).max() ** 2 / 4 if len(survey.points) else 0.0
    if effects.is_animated and areas[0] < areas[peak] * 0.7 and areas[peak] > mesh_area / 4:
        fullest = float(times[peak])
    return Survey(np.concatenate([survey.points, points]), survey.angle, fullest)


@np.errstate(all="ignore")
def survey_effects(effects: Effects, speed: float, time: float) -> tuple[Array, Array, Array]:
    """Points whose hull holds all that shows in the loop and at `time`; sample times; the area at each."""
    times = np.arange(MOMENTS) * effects.loop / MOMENTS
    past = Trails.sample_times(0, effects.history_seconds)
    trails = Trails.through(flight(speed, past)[None], past) if speed and effects.history_seconds else None
    instances = EffectInstances.over_time(np.eye(4), np.append(times, time), trails=trails)
    clouds, areas = [np.empty((0, 3))], np.zeros(MOMENTS + 1)
    for part in effects.parts:
        points, area = part.outline(instances)
        clouds.append(points[np.abs(points).max(axis=1) < 1e9])
        areas += np.nan_to_num(area)
    return np.concatenate(clouds), times, areas[:-1]


def flight(speed: float, times: Array) -> Array:
    """(..., 4, 4): where a model is at these times, if it flies forward and passes the origin at 0."""
    transforms = np.tile(np.eye(4), (*np.shape(times), 1, 1))
    transforms[..., 0, 3] = speed * times
    return transforms


def flying_speed(effects: Effects, name: str, animations: Collection[str]) -> float:
    """The speed that shows off a missile or a trail. It is 0 for any other model."""
    left_behind = [part for part in effects.parts if isinstance(part, Strip) or not part.emitted.local]
    if not left_behind or "Walk" in animations or "Run" in animations:
        return 0.0
    strips = [part for part in left_behind if isinstance(part, Strip)]
    is_missile = "InFlight" in animations or re.search("missile|projectile", name, re.IGNORECASE)
    is_idle_trail = "trail" in name.lower() and not any(part.path.period for part in left_behind)
    if not (is_missile or is_idle_trail or (strips and all(strip.needs_movement for strip in strips))):
        return 0.0
    points = survey_effects(effects, 0.0, 0.0)[0]
    size = float(np.ptp(points, axis=0).max()) if len(points) else 0.0
    return min(TRAIL_LENGTH * (size or 1.0) / max(part.history_seconds for part in left_behind), FASTEST)
