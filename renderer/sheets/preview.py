"""How a texture will look in the game: over a backdrop, under one blend mode or all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import renderer as gx
from renderer import validate
from renderer.limits import MAX_STAGES
from renderer.scene_options import checked_angle, refuse_with_a_camera, scene_with
from renderer.sheets.card import card
from renderer.sheets.sheet import FLAT, Sheet, backdrop, flat, flat_scene, placed

CONSTANT_ALPHA = 0.5  # at 1, ConstantAlpha would look like Opaque
LONGEST_SIDE = 2048  # of a preview whose size nobody chose


def texture_scene(
    texture: gx.Texture,
    camera: gx.Camera | None,
    angle: Sequence[float] | None,
    turntable: bool,
    blend: gx.EGxBlend | int | str,
    further: Sequence[gx.Stage],
    over: gx.Texture | None,
    options: Mapping[str, Any],
) -> gx.Scene:
    """What `Texture.scene` gives."""
    if texture.target in (gx.EGxTexTarget.CubeMap, gx.EGxTexTarget.Volume, gx.EGxTexTarget.Rectangle):
        raise gx.GxError(f"only a 2D texture has a scene; draw a {texture.target.name} on a mesh of your own")
    stages = [smooth_stage(texture), *validate.instances("stages", further, gx.Stage, MAX_STAGES)]
    client = gx.Client.LEGION if options.get("client") is None else gx.Client.of(options["client"])
    if over is not None:
        validate.instance("over", over, gx.Texture)
    scene = _preview(stages, gx.EGxBlend.of(blend), client, over)
    scene.title, scene.files = texture.name, paths_of(stages, over)
    if camera is not None:
        refuse_with_a_camera(angle=angle, turntable=turntable)
        scene.camera = validate.instance("camera", camera, gx.Camera)
    elif turn := checked_angle(angle):
        scene.camera = scene.camera_in_use().at_angles(*turn)
    # A `background` takes the place of the bands, but not of a picture that was asked for.
    return scene_with(scene, {"backdrop": scene.backdrop, **options} if over else options)


def smooth_stage(texture: gx.Texture, blend: gx.EGxTexBlend = gx.EGxTexBlend.Mod) -> gx.Stage:
    """A stage that uses mips, so that a texture that is drawn small does not alias."""
    return gx.Stage(texture, blend, filter=gx.EGxTexFilter.LinearMipLinear)


def paths_of(stages: Sequence[gx.Stage], over: gx.Texture | None) -> list[Path]:
    """The files on disk that the textures were read from."""
    return [path for each in (*(stage.texture for stage in stages), over) if each for path in each._paths]


def _preview(
    stages: Sequence[gx.Stage], blend: gx.EGxBlend, client: gx.Client, over: gx.Texture | None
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
    title = f"EGxBlend in the {client.title} client"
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
