"""How a texture will look in the game: over a backdrop, under one blend mode or all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import renderer as gx
from renderer.sheets.card import card
from renderer.sheets.sheet import FLAT, Sheet, backdrop, flat, flat_scene, placed

CONSTANT_ALPHA = 0.5  # at 1, ConstantAlpha would look like Opaque
LONGEST_SIDE = 2048  # of a preview whose size nobody chose


def preview(
    stages: Sequence[gx.Stage], blend: gx.EGxBlend, client: gx.Client, over: gx.Texture | None = None
) -> gx.Scene:
    """The first stage's texture, texel for pixel or a whole multiple of that, where it fits."""
    gx.blend_state(blend, client)  # refuses a mode that the client lacks
    width, height = _size(stages)
    if over is None:
        scale = max(1, 512 // max(width, height)) if max(width, height) <= LONGEST_SIDE else 0
        size = (width * scale, height * scale) if scale else _fitted((width, height), (LONGEST_SIDE,) * 2)
        shown = size
    else:
        size = over.width, over.height
        shown = _fitted((width, height), (min(width, size[0]), min(height, size[1])))
    draws, behind, square = gx.DrawList(), gx.DrawList(), card()
    behind.add(square, _behind(over), placed(0, 0, *size))
    corner = (size[0] - shown[0]) // 2, (size[1] - shown[1]) // 2
    draws.add(square, _material(stages, blend), placed(*corner, *shown, nearness=1))
    return flat_scene(size, draws, backdrop=behind, client=client)


def every_blend(
    stages: Sequence[gx.Stage], client: gx.Client, over: gx.Texture | None = None, *, side: int, columns: int
) -> gx.Scene:
    title = f"EGxBlend in the {client.name.title()} client"
    sheet = Sheet(title, len(client.blends), columns, (side, side))
    width, height = _fitted(_size(stages), (side, side))
    behind = _behind(over)
    for blend in client.blends:
        place = sheet.cell(f"{blend.value}  {blend.name}", [_note(blend, client)], behind)
        sheet.draws.add(
            sheet.card, _material(stages, blend), place @ np.diag([width / side, 1, height / side, 1])
        )
    return sheet.scene(client)


def _note(blend: gx.EGxBlend, client: gx.Client) -> str:
    state = gx.blend_state(blend, client)
    if not state.enabled:
        return f"keeps alpha >= {state.alpha_ref}" if state.alpha_ref else "no blending"
    if state.color:
        return f"constant alpha {CONSTANT_ALPHA}"
    return ", ".join(factor.name.replace("ONE_MINUS_", "1 - ") for factor in state.factors[:2])


def _material(stages: Sequence[gx.Stage], blend: gx.EGxBlend) -> gx.Material:
    return replace(FLAT, blend=blend, stages=tuple(stages), constant_alpha=CONSTANT_ALPHA)


def _behind(over: gx.Texture | None) -> gx.Material:
    if over is None:
        return flat(backdrop(), filter=gx.EGxTexFilter.Nearest)
    return flat(over, filter=gx.EGxTexFilter.LinearMipLinear)


def _size(stages: Sequence[gx.Stage]) -> tuple[int, int]:
    texture = stages[0].texture
    return (texture.width, texture.height) if texture else (1, 1)


def _fitted(size: tuple[int, int], room: tuple[int, int]) -> tuple[int, int]:
    scale = min(room[0] / size[0], room[1] / size[1])
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
