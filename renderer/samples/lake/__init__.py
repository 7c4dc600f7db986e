"""A mountain lake under the built-in sky: terrain, alpha-keyed trees, an additive fire, fog and water."""

import numpy as np

import renderer as gx
from renderer.samples.lake import plants, props
from renderer.samples.lake.land import FIRE, TURN, Land
from renderer.samples.lake.life import Life

DURATION = 6.0
BOUNDS = (-110, -90, 200, 190)


def scene(client: gx.Client) -> gx.Scene:
    land, draws = Land(), gx.DrawList()
    props.add_to(draws, land)
    plants.add_to(draws, land)
    land.add_to(draws)
    draws.transforms = TURN @ draws.transforms
    turn = TURN[:3, :3]
    x, y, z = (turn @ (*FIRE, land.height(*FIRE))).tolist()
    firelight = gx.Light(position=(x, y, z + 1), diffuse=(2.4, 1.05, 0.3), attenuation=(1, 0, 0.22))
    west, south, east, north = BOUNDS
    places = np.dstack(np.meshgrid(np.linspace(west, east, 125), np.linspace(south, north, 113)))
    water = gx.Water(
        bounds=BOUNDS,
        shallow=(0.06, 0.27, 0.3, 0.25),
        deep=(0.03, 0.14, 0.25, 0.85),
        ripples=0.016,
        ripple_size=6,
        period=DURATION,
        depths=-land.height(*np.moveaxis(places @ turn[:2, :2], -1, 0)),
    )
    eye, target = (tuple(turn @ point) for point in ((3, -26, 3.1), (3, 0, 3.0)))
    lake = gx.Scene(
        Life(draws, (x, y, z), DURATION),
        gx.Camera(eye, target, fov=38, aspect=1.5, near=0.3, far=3000),
        client=client,
        lights=[firelight],
        water=water,
        duration=DURATION,
        size=(1280, 640),
        title="lake",
    )
    return gx.under_sky(lake, sky=gx.Sky(visibility=1.7, wind=0))  # still clouds let the scene loop
