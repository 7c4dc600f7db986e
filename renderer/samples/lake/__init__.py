"""A mountain lake at sunset: terrain, alpha-keyed trees, an additive fire, sky, fog and water."""

import numpy as np

import renderer as gx
from renderer.samples.lake import plants, props, sky
from renderer.samples.lake.land import FIRE, Land
from renderer.samples.lake.life import Life

DURATION = 6.0
BOUNDS = (-100, -80, 130, 240)


def scene(client: gx.Client) -> gx.Scene:
    land, draws = Land(), gx.DrawList()
    props.add_to(draws, land)
    plants.add_to(draws, land)
    land.add_to(draws)
    x, y, z = *FIRE, float(land.height(*FIRE))
    firelight = gx.Light(position=(x, y, z + 1), diffuse=(2.4, 1.05, 0.3), attenuation=(1, 0, 0.22))
    west, south, east, north = BOUNDS
    water = gx.Water(
        bounds=BOUNDS,
        shallow=(0.06, 0.27, 0.3, 0.25),
        deep=(0.03, 0.14, 0.25, 0.85),
        ripples=0.016,
        ripple_size=6,
        period=DURATION,
        depths=-land.height(*np.meshgrid(np.linspace(west, east, 93), np.linspace(south, north, 129))),
    )
    return gx.Scene(
        Life(draws, (x, y, z), DURATION),
        gx.Camera((3, -26, 3.1), (3, 0, 3.0), fov=38, aspect=1.5, near=0.3, far=3 * sky.RADIUS),
        background=sky.HAZE,
        client=client,
        lights=[sky.GLOW, sky.GLINT, firelight],
        fog=gx.FogInfo(
            exterior=gx.Fog(15, 2400, sky.HAZE, rate=2.0),
            exterior_underwater=gx.Fog(-8, 60, (0.06, 0.29, 0.36), rate=1.8),
        ),
        water=water,
        backdrop=sky.dome(),
        duration=DURATION,
        size=(1280, 640),
        title="lake",
    )
