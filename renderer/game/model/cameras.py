"""A model's own cameras."""

import math

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.formats.m2.layouts import WRATH
from renderer.formats.m2.model import M2
from renderer.formats.m2.tracks import KeyType
from renderer.game.model.animation import ZERO, Animation

PORTRAITS = (0, 1)  # the types of camera that show a creature's face and its figure


def is_scene(m2: M2) -> bool:
    """Whether it is made to be seen through its own camera, as a login screen is."""
    return len(m2.cameras) > 0 and not np.isin(m2.cameras["type"], PORTRAITS).any()


@np.errstate(all="ignore")
def own_camera(
    m2: M2, number: int, animation: Animation, time: float, aspect: float, scale: float
) -> gx.Camera:
    """One of the model's cameras at a moment, for the model at this scale."""
    if number >= len(m2.cameras):
        raise gx.GxError(f"there is no camera {number}; it has {len(m2.cameras)}", animation.path)
    record = m2.cameras[number : number + 1]

    def value(field: str, kind: KeyType, *default: float) -> Array:
        row: Array = animation.sample(animation.curves(record[field], kind, default), time)[0]
        return row.astype(np.float64)

    eye = scale * (record["eye"][0] + value("eye_path", KeyType.VECTOR_SPLINE, *ZERO))
    target = scale * (record["target"][0] + value("target_path", KeyType.VECTOR_SPLINE, *ZERO))
    diagonal = (record["fov"] if m2.version <= WRATH else value("fov_path", KeyType.FLOAT_SPLINE, 0.8))[0]
    roll = value("roll", KeyType.FLOAT_SPLINE, 0)[0]
    try:
        right, up = gx.Camera(tuple(eye), tuple(target)).view[:2, :3]
        return gx.Camera(
            tuple(eye),
            tuple(target),
            up=tuple(up * np.cos(roll) + right * np.sin(roll)) if abs(np.sin(roll / 2)) > 1e-4 else (0, 0, 1),
            fov=math.degrees(diagonal) / math.hypot(1, aspect),
            near=scale * float(record["near"][0]),
            far=scale * float(record["far"][0]),
        )
    except gx.GxError as error:
        raise gx.GxError(f"camera {number} is damaged: {error}", animation.path) from None
