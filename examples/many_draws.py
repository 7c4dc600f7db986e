"""Two thousand sparks in three materials, moved with numpy, in one GL draw. Writes many_draws.png."""

import numpy as np
from PIL import Image

import renderer as gx

COUNT = 2000
spark = gx.Mesh.from_arrays(
    [(-1, -1, 0), (1, -1, 0), (0, 2, 0)], color=[(255, 255, 255, a) for a in (160, 160, 0)]
)
colors = [(1.0, 0.4, 0.1), (0.2, 0.5, 1.0), (0.9, 0.2, 0.6)]
materials = [gx.Material(gx.EGxBlend.Add, color=color, depth_write=False) for color in colors]

draws = gx.DrawList()
for number in range(COUNT):
    draws.add(spark, materials[number % 3], np.diag([0.025, 0.025, 1, 1]))

radius = np.sqrt(np.linspace(0, 0.85, COUNT))
with gx.Device.offscreen((192, 192)) as device:
    for frame in range(30):
        angle = np.arange(COUNT) * 2.0976 + frame * 0.05 * (1 - radius)
        draws.transforms[:, 0, 3] = radius * np.cos(angle)
        draws.transforms[:, 1, 3] = radius * np.sin(angle)
        device.reset_counters()
        device.clear((0.02, 0.02, 0.05))
        device.submit(draws)
    print(device.counters)
    Image.fromarray(device.read()[..., :3]).save("many_draws.png")
