"""A ball under each of the client's M2 pixel shaders, and then under each of its vertex shaders."""

import numpy as np

import renderer as gx
from renderer.samples.shapes import Floats, emblem, sphere, texel_centres
from renderer.sheets.sheet import Sheet, backdrop, flat

CONSTANTS = {
    "texture_weights": (0.7, 0.6, 0.4, 1.0),
    "guild_background": (0.35, 0.5, 1.0),
    "guild_emblem": (1.0, 1.0, 1.0),
    "guild_border": (1.0, 0.9, 0.4),
    "constant_color": (2.0, 3.0, 4.0, 2.0),
}
# For a vertex shader with this many textures, a pixel shader in which all of them show.
SHOWING_ALL = "Mod", "Opaque_Alpha", "Opaque_Mod2xNA_Alpha_3s", "Mod_Masked_Dual_Crossfade"


def scene(client: gx.Client) -> gx.Scene:
    tables = gx.tables()
    # The vertex shader that the client's table of ids pairs with a pixel shader first.
    paired = {
        row["pixel"]: row["vertex"] for row in reversed(tables["m2id"]) if row["pixel"] != "Combiners_Mod"
    }
    cells = []
    for row in tables["m2pixel"]:
        name, number = row["name"], "Wrath" if row["number"] is None else row["number"]
        vertex = paired.get(name, "Diffuse_T1_Env" if row["textures"] > 1 else "Diffuse_T1")
        cells.append((f"Pixel {number}", name.removeprefix("Combiners_"), vertex))
    cells += [("Vertex", SHOWING_ALL[len(row["coords"]) - 1], row["name"]) for row in tables["m2vertex"]]

    arrays = sphere()
    ball = gx.Mesh.from_arrays(**arrays, tc1=arrays["tc"] * (6, 3))
    stages = [gx.Stage(gx.Texture.from_array(picture), wrap=True) for picture in _pictures()]
    behind = flat(backdrop(), filter=gx.EGxTexFilter.Nearest)
    sheet = Sheet("The M2 shaders, drawn with GxBlend_Alpha", len(cells), 10, (160, 160), notes=2)
    for title, pixel, vertex in cells:
        shader = gx.m2_shader(pixel, vertex)
        material = gx.Material("Alpha", stages, (1, 1, 1, 0.9), shader=shader, constants=CONSTANTS)
        sheet.draws.add(ball, material, sheet.cell(title, [pixel, vertex], behind))
    light = gx.Light(direction=(0.5, 0.7, -0.5), ambient=(0.4, 0.4, 0.4), diffuse=(0.7, 0.7, 0.7))
    return sheet.scene(client, lights=[light])  # multisampling would make its programs slow to compile


def _pictures() -> list[Floats]:
    """Plates whose alpha is low in bands, a flower, spots, and a mask of stripes."""
    x, y = texel_centres(128)
    tone = 0.75 + 0.25 * np.sign(np.sin(x * 8 * np.pi) * np.sin(y * 4 * np.pi))
    plates = np.dstack([tone * 0.85, tone * 0.65, tone * 0.45, np.clip(0.7 + np.cos(y * 3 * np.pi), 0.15, 1)])
    flower = emblem()
    flower[..., :3] = np.maximum(flower[..., :3], 0.3)
    spots = np.clip(6 * np.cos(x * 6 * np.pi) * np.cos(y * 3 * np.pi) - 3.5, 0, 1)
    green, white = np.ones((*x.shape, 3)) * (0.3, 0.9, 0.6), np.ones((*x.shape, 3))
    return [plates, flower, np.dstack([green, spots]), np.dstack([white, np.sin((x + y) * 2 * np.pi) > -0.5])]
