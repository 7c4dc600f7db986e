"""A mountain lake at sunset: terrain, alpha-keyed trees, an additive fire, sky, fog and water."""

import numpy as np

import renderer as gx
from renderer.samples.lake import plants, props, sky
from renderer.samples.lake.land import Land
from renderer.samples.lake.life import Life

DURATION = 6.0
BOUNDS = (-100, -72, 110, 190)


def scene(client: gx.Client) -> gx.Scene:
    land, draws = Land(), gx.DrawList()
    props.add_to(draws, land)
    land.add_to(draws)
    plants.add_to(draws, land)
    x, y, z = *props.FIRE, float(land.height(*props.FIRE))
    firelight = gx.Light(position=(x, y, z + 1), diffuse=(3.2, 1.4, 0.4), attenuation=(1, 0, 0.22))
    west, south, east, north = BOUNDS
    water = gx.Water(
        bounds=BOUNDS,
        shallow=(0.1, 0.36, 0.36, 0.2),
        deep=(0.03, 0.13, 0.22, 0.9),
        ripples=0.022,
        period=DURATION,
        depths=-land.height(*np.meshgrid(np.linspace(west, east, 71), np.linspace(south, north, 88))),
    )
    return gx.Scene(
        Life(draws, (x, y, z), DURATION),
        gx.Camera((3, -26, 2.6), (3, 0, 2.9), fov=38, aspect=1.5, near=0.3, far=3 * sky.RADIUS),
        background=sky.HAZE,
        client=client,
        lights=[sky.GLOW, sky.GLINT, firelight],
        fog=gx.FogInfo(
            exterior=gx.Fog(15, 2400, sky.HAZE, rate=1.8),
            exterior_underwater=gx.Fog(-4, 45, (0.05, 0.24, 0.3), rate=1.6),
        ),
        water=water,
        backdrop=sky.dome(),
        duration=DURATION,
        size=(1280, 640),
        title="lake",
    )
