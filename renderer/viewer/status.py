"""The viewer's state in words: rows of a label and a text."""

from collections.abc import Iterator, Sequence
from functools import cache

import renderer as gx
from renderer.viewer.overrides import tex_blend_of
from renderer.viewer.state import Viewer

Row = tuple[str, str]

MAX_NAMES = 4

_formula = cache(gx.tex_op_formula)


def status(viewer: Viewer) -> Iterator[Row]:
    client, draws, overrides = viewer.client_in_use, viewer.listed, viewer.overrides
    yield "Client", client.name.title()
    if overrides.selected is None:
        yield "Draws", f"all {len(draws)}"
    elif (number := overrides.number(draws)) is None:
        yield "Draw", "the selected one is not in this frame"
    else:
        yield "Draw", f"{number + 1} of {len(draws)}" + ", alone" * overrides.alone
    materials = overrides.targets(draws)
    yield from _blend(materials, client)
    if shaders := sorted({material.shader.name for material in materials if material.shader}):
        yield "Shader", _names(shaders, "shaders")
    yield from _stages([material for material in materials if not material.shader])
    if clip := viewer.clip_in_use:
        yield "Animation", f"{clip.name}, {viewer.scene.clips.index(clip) + 1} of {len(viewer.scene.clips)}"
    if (variant := viewer.scene.variant) in (variants := list(viewer.scene.variants)):
        yield "Variant", f"{variant}, {variants.index(variant) + 1} of {len(variants)}"
    if viewer.fog or viewer.scene.fog:
        yield "Fog", viewer.fog or "the scene's"
    if water := viewer.water or viewer.scene.water:
        yield "Water", f"{water.detail.name} ({water.detail.value})"
    if viewer.background:
        yield "Background", viewer.background
    if viewer.wireframe:
        yield "Polygons", "wireframe"


def clock(viewer: Viewer) -> str:
    """Empty for a scene that does not move."""
    if not viewer.moving and not viewer.paused:
        return ""
    duration = viewer.duration
    text = f"{viewer.time % duration:.2f} of {duration:.2f} s" if duration else f"{viewer.time:.2f} s"
    return text + ", paused" * viewer.paused


def _blend(materials: Sequence[gx.Material], client: gx.Client) -> Iterator[Row]:
    blends = sorted({material.blend for material in materials})
    if len(blends) > 1:
        yield "Blend", _names([blend.name for blend in blends])
    if len(blends) != 1:
        return
    yield "Blend", f"{blends[0].client_name} ({blends[0].value})"
    if blends[0] not in client.blends:
        yield "", "not in this client"
        return
    state = gx.blend_state(blends[0], client)
    if state.enabled:
        yield "  colour", ", ".join(factor.name for factor in state.factors[:2])
        yield "  alpha", ", ".join(factor.name for factor in state.factors[2:])
    else:
        yield "", "blending is off"
    refs = {state.alpha_ref if material.alpha_ref is None else material.alpha_ref for material in materials}
    if len(refs) == 1 and (ref := refs.pop()):
        yield "  keeps", f"alpha >= {ref} / 255"


def _stages(materials: Sequence[gx.Material]) -> Iterator[Row]:
    """Every stage where the materials agree in all; otherwise the last, which is the one that T changes."""
    textured = [material.stages for material in materials if material.stages]
    if len({tuple(stage.ops for stage in stages) for stages in textured}) == 1:
        for number, stage in enumerate(textured[0]):
            yield from _stage(f"Stage {number}", stage)
    elif len({stages[-1].ops for stages in textured}) == 1:
        yield from _stage("Last stage", textured[0][-1])
    elif textured:
        blends = {tex_blend_of(stages[-1]) for stages in textured}
        yield "Last stage", _names(sorted("other" if blend is None else blend.name for blend in blends))


def _stage(label: str, stage: gx.Stage) -> Iterator[Row]:
    blend = tex_blend_of(stage)
    yield label, "ops of its own" if blend is None else f"{blend.client_name} ({blend.value})"
    for part, op in zip(("  colour", "  alpha"), stage.ops, strict=True):
        yield part, _formula(op)


def _names(names: Sequence[str], plural: str = "modes") -> str:
    return ", ".join(names) if len(names) <= MAX_NAMES else f"{len(names)} {plural}"
