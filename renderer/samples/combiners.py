"""Two textures under every EGxTexBlend."""

from dataclasses import replace

import numpy as np

import renderer as gx
from renderer.samples.shapes import emblem, texel_centres
from renderer.sheets.sheet import FLAT, Sheet, flat


def scene(client: gx.Client) -> gx.Scene:
    first, second = gx.Stage(_bricks()), gx.Stage(gx.Texture.from_array(emblem()))
    squares = np.indices((16, 16)).sum(axis=0) % 2 * 0.12 + 0.2
    chequer = flat(gx.Texture.from_array(np.dstack([squares] * 3)), filter=gx.EGxTexFilter.Nearest)
    cells = [("previous", ["stage 0 alone"], [first]), ("texel", ["stage 1 alone"], [second])]
    for blend in gx.EGxTexBlend:
        notes = [gx.tex_op_formula(blend.row.color_op), f"alpha: {gx.tex_op_formula(blend.row.alpha_op)}"]
        cells.append((f"{blend.value}  {blend.name}", notes, [first, replace(second, blend=blend)]))
    sheet = Sheet("EGxTexBlend on stage 1, drawn with GxBlend_Alpha", len(cells), 5, notes=2)
    for name, notes, stages in cells:
        material = replace(FLAT, blend=gx.EGxBlend.Alpha, stages=tuple(stages))
        sheet.draws.add(sheet.card, material, sheet.cell(name, notes, chequer))
    return sheet.scene(client)


def _bricks() -> gx.Texture:
    x, y = texel_centres(128)
    course = np.floor(y * 3)
    along = x * 1.5 + course / 2
    joint = np.minimum(abs(y * 3 - np.rint(y * 3)), 2 * abs(along - np.rint(along)))
    tone = 0.85 + 0.15 * np.sin(course * 5.1 + np.floor(along) * 2.3)
    shade = tone * (0.45 + 0.55 * np.clip(joint * 10 - 0.3, 0, 1))
    return gx.Texture.from_array(shade[..., None] * np.array([0.72, 0.6, 0.5]))
