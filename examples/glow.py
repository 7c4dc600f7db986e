"""A soft glow added over a wall, drawn offscreen. Writes glow.png."""

import numpy as np
from PIL import Image
from pyglm import glm

import renderer as gx

quad = gx.Mesh.from_arrays(
    position=[(-1, -1, 0), (1, -1, 0), (-1, 1, 0), (1, 1, 0)],
    tc=[(0, 1), (1, 1), (0, 0), (1, 0)],
    indices=[0, 1, 2, 2, 1, 3],
)
chequer = gx.Texture.from_array(np.dstack([np.indices((8, 8)).sum(axis=0) % 2 * 0.15 + 0.15] * 3))
wall = gx.Material(stages=[gx.Stage(chequer, filter=gx.EGxTexFilter.Nearest)])

falloff = np.clip(1 - np.hypot(*np.mgrid[-1:1:64j, -1:1:64j]), 0, 1)
spot = gx.Texture.from_array(np.dstack([falloff] * 4))
fire = gx.Material(gx.EGxBlend.Add, [gx.Stage(spot, gx.EGxTexBlend.Mod2x)], color=(1.0, 0.5, 0.15))

with gx.Device.offscreen((128, 128)) as device:
    device.clear()
    device.draw(quad, wall)
    device.draw(quad, fire, glm.scale(glm.vec3(0.9)))
    Image.fromarray(device.read()[..., :3]).save("glow.png")  # the framebuffer's alpha is not coverage
