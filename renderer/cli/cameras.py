"""Moving a scene's camera as --angle, --eye and --target ask."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import renderer as gx

Point = Sequence[float]


def turned(scene: gx.Scene, angle: Sequence[float] | None) -> gx.Scene:
    """The scene, seen from this azimuth and elevation about its camera's target."""
    if angle is None:
        return scene
    return replace(scene, camera=scene.camera_in_use().at_angles(*angle))


def moved(scene: gx.Scene, eye: Point | None, target: Point | None) -> gx.Scene:
    """The scene, seen from `eye` towards `target`. With no eye, it keeps its direction and distance."""
    if eye is None and target is None:
        return scene
    old = scene.camera_in_use()
    target = target or old.target
    eye = eye or tuple(np.subtract(old.eye, old.target) + target)
    new = replace(old, eye=eye, target=target, near=None, far=None)
    # A target close to the eye is meant only as a direction, so it must not bring the far plane nearer.
    (near, far), (old_near, old_far) = new.depth_range, old.depth_range
    far = max(far, old_far + math.dist(eye, old.eye))
    return replace(scene, camera=replace(new, near=min(near, old_near), far=far))
