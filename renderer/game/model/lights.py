"""A model's own lights, and the default lights for a model's scene."""

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.formats.m2.model import M2
from renderer.formats.m2.tracks import KeyType
from renderer.game.model.animation import ONE, ZERO, Animation
from renderer.game.model.skeleton import facing
from renderer.game.model.skinned_mesh import Points, placed
from renderer.limits import MAX_LIGHTS

POINT = 1  # a light's type; 0 is directional
POINT_ATTENUATION = (0.0, 0.7, 0.03)  # the client's, whatever range the file gives
AMBIENT = (0.6, 0.6, 0.62)


@np.errstate(all="ignore")
def own_lights(m2: M2, animation: Animation, time: float, camera: gx.Camera) -> list[gx.Light]:
    """Up to MAX_LIGHTS of its own: the directional ones, then the point lights nearest the target."""
    records = m2.lights

    def values(field: str, kind: KeyType, *default: float) -> Array:
        return animation.sample(animation.curves(records[field], kind, default), time)

    ambient, diffuse = (
        np.nan_to_num(values(name, KeyType.VECTOR, *ONE) * values(f"{name}_strength", KeyType.FLOAT, 0)).clip(
            0, 100
        )
        for name in ("ambient", "diffuse")
    )
    is_on, points = values("visible", KeyType.FLAG, 1)[:, 0] > 0, records["type"] == POINT
    pose = animation.bones(time, facing(camera.view))
    bones = np.where(records["bone"] < len(pose), records["bone"].clip(-1), -1)
    positions, below = (
        placed(Points(records["position"] - step, bones, bones), pose) for step in (0, np.eye(3)[2])
    )
    is_on &= np.isfinite(positions + below).all(axis=1) & (points | (positions != below).any(axis=1))

    # The game adds an ambient light of its own to a scene that has none.
    total = ambient[is_on & ~points].sum(axis=0)
    scene_ambient = tuple(total) if total.any() else AMBIENT
    distances = np.where(points, np.linalg.norm(positions - camera.target, axis=1), -1)
    order = [n for n in np.argsort(distances, kind="stable") if is_on[n] and diffuse[n].any()]
    suns = [(below[n] - positions[n], diffuse[n]) for n in order if not points[n]] or [((0, 0, -1), ZERO)]
    lights = [
        gx.Light(direction=tuple(direction), diffuse=tuple(color), ambient=ZERO if n else scene_ambient)
        for n, (direction, color) in enumerate(suns[:MAX_LIGHTS])
    ]
    return lights + [
        gx.Light(position=tuple(positions[n]), diffuse=tuple(diffuse[n]), attenuation=POINT_ATTENUATION)
        for n in [n for n in order if points[n]][: MAX_LIGHTS - len(lights)]
    ]


def studio_lights(camera: gx.Camera) -> list[gx.Light]:
    """A key light over the camera's left shoulder, and a weaker one for the far side."""
    right, up, back = camera.view[:3, :3]
    return [
        gx.Light(
            direction=tuple(0.45 * right - 0.55 * up - back), ambient=AMBIENT, diffuse=(0.6, 0.58, 0.54)
        ),
        gx.Light(direction=tuple(back - 0.8 * right - 0.3 * up), diffuse=(0.4, 0.4, 0.43)),
    ]
