"""The viewer's state in words: rows of a label and a text."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import renderer as gx
from renderer.viewer.overlay import Row
from renderer.viewer.settings import effect_of
from renderer.viewer.state import Viewer
from renderer.viewer.styles import tex_blend_of

MAX_NAMES = 4

_formula = cache(gx.tex_op_formula)


def status(viewer: Viewer) -> Iterator[Row]:
    """The rows about the draws and the settings. In a map, they take some milliseconds to gather."""
    client, draws, overrides = viewer.document.client_in_use, viewer.listed, viewer.overrides
    yield "Client", client.title
    if overrides.selected is None:
        yield "Draws", f"all {len(draws)}"
    elif (number := overrides.number(draws)) is None:
        yield "Draw", "the selected one is not in this frame"
    else:
        yield "Draw", f"{number + 1} of {len(draws)}" + ", alone" * overrides.alone
        if name := draws[number].material.name:
            yield "", name
    materials = overrides.targets(draws)
    yield from _blend(materials, client)
    shaders = sorted({material.shader.name for material in materials if material.shader})
    for place, name in enumerate(shaders if len(shaders) <= MAX_NAMES else [f"{len(shaders)} shaders"]):
        yield "" if place else "Shader", name
    yield from _stages([material for material in materials if not material.shader])
    yield from _settings(viewer)
    if viewer.wireframe:
        yield "Polygons", "wireframe"


def camera_status(viewer: Viewer) -> Iterator[Row]:
    if viewer.navigation.flying:
        yield "Flying", f"W A S D Q E, at {viewer.navigation.speed:.3g} a second"
        yield "Eye", "{:.1f},{:.1f},{:.1f}".format(*viewer.camera.eye)
    yield from _place(viewer)


def clock(viewer: Viewer) -> str:
    """Empty for a scene that does not move."""
    if not viewer.moving and not viewer.paused:
        return ""
    duration = viewer.scene.duration
    text = f"{viewer.time % duration:.2f} of {duration:.2f} s" if duration else f"{viewer.time:.2f} s"
    return text + ", paused" * viewer.paused


def _place(viewer: Viewer) -> Iterator[Row]:
    """On a map: where a player with this view would stand, as `--gps` takes it."""
    location = viewer.location
    if viewer.is_map:
        yield "Place", str(gx.Gps.of(viewer.camera, viewer.map_id))
    if location.tile is not None:
        text, height = "{}_{}".format(*location.tile), location.height_above_ground
        if math.isfinite(height):
            text += f", {abs(height):.0f} yards {'under' if height < 0 else 'above'} the ground"
        yield "Tile", text


def _settings(viewer: Viewer) -> Iterator[Row]:
    scene, settings = viewer.scene, viewer.settings
    if clip := settings.clip_in_use:
        yield "Animation", f"{clip.name}, {scene.clips.index(clip) + 1} of {len(scene.clips)}"
    if scene.variant in (variants := list(scene.variants)):
        yield "Variant", f"{scene.variant}, {variants.index(scene.variant) + 1} of {len(variants)}"
    if scene.sky:
        yield "Hour", "{:02}:{:02}".format(*divmod(round(scene.sky.hour * 60) % (24 * 60), 60))
    if (effect := effect_of(scene)) != "none" or settings.effect:
        yield "Effect", effect
    if settings.fog or scene.fog:
        yield "Fog", settings.fog or "the scene's"
    if (detail := settings.water_detail_in_use) is not None:
        yield "Water", f"{detail.name} ({detail.value})"
    if settings.background:
        yield "Background", settings.background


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
    """All the stages if the materials have the same ones. Otherwise only the last, which T changes."""
    textured = [material.stages for material in materials if material.stages]
    if len({tuple(stage._ops for stage in stages) for stages in textured}) == 1:
        for number, stage in enumerate(textured[0]):
            yield from _stage(f"Stage {number}", stage)
    elif len({stages[-1]._ops for stages in textured}) == 1:
        yield from _stage("Last stage", textured[0][-1])
    elif textured:
        blends = {tex_blend_of(stages[-1]) for stages in textured}
        yield "Last stage", _names(sorted("other" if blend is None else blend.name for blend in blends))


def _stage(label: str, stage: gx.Stage) -> Iterator[Row]:
    blend = tex_blend_of(stage)
    yield label, "ops of its own" if blend is None else f"{blend.client_name} ({blend.value})"
    for part, op in zip(("  colour", "  alpha"), stage._ops, strict=True):
        yield part, _formula(op)


def _names(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= MAX_NAMES else f"{len(names)} modes"
