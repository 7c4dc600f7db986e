"""A pick and a probed fragment in words, for the command and the viewer."""

from collections.abc import Iterable, Iterator

import renderer as gx

_FAILURES = {
    "cull": "culled, as it faces away",
    "discard": "discarded by its shader",
    "alpha": "failed the alpha test",
    "depth": "failed the depth test",
}


def pick_rows(picked: gx.Pick) -> Iterator[tuple[str, str]]:
    """Labels and texts that say what a pixel shows, and where a map editor has it."""
    yield "Shows", picked.kind + (f" {picked.file}" if picked.file else "")
    is_in_building = picked.kind == "doodad" and picked.index is not None
    parts = [
        f"group {picked.group}" if picked.group is not None else "",
        f"number {picked.index} in its building" if is_in_building else "",
        f"unique id {picked.unique_id}" if picked.unique_id is not None else "",
        f"tile {picked.tile[0]}_{picked.tile[1]}" if picked.tile else "",
    ]
    if any(parts):
        yield "Place", ", ".join(filter(None, parts))
    yield "Position", _numbers(picked.position)
    yield "Normal", _numbers(picked.normal)


def hit_outcome(hit: gx.Hit) -> str:
    """What the fragment belongs to, and what became of it."""
    about = ", ".join(filter(None, (hit.material.name, f"triangle {hit.primitive}")))
    return f"{about}: {_FAILURES[hit.failed] if hit.failed else 'drawn'}"


def hit_steps(hit: gx.Hit) -> Iterator[tuple[str, str]]:
    """A label and a text for each step of the pipeline that the fragment reached."""
    if hit.failed == "cull":
        return
    material = hit.material
    yield "colour", f"{_numbers(hit.color)} under light {_numbers(hit.light)}"
    for number, stage in enumerate(hit.stages):
        read = stage.texture or "no texture"
        if stage.texture and stage.coord and stage.texel:
            read = f"{stage.texture} at {_numbers(stage.coord[:2])} is {_numbers(stage.texel)}"
        yield f"stage {number}", read + (f", giving {_numbers(stage.result)}" if stage.result else "")
    if material.shader and hit.shaded:
        diffuse, emissive, alpha = hit.shaded
        gives = f"diffuse {_numbers(diffuse)}, emissive {_numbers(emissive)}, alpha {alpha:.3f}"
        yield "shader", f"{material.shader.name} gives {gives}"
    if hit.fog_color and hit.fog_visibility != 1:
        yield "fog", f"visibility {hit.fog_visibility:.3f}, fading to {_numbers(hit.fog_color)}"
    if hit.source:
        tested = f", which needs an alpha of {hit.alpha_ref}/255" if hit.alpha_ref else ""
        yield "source", _numbers(hit.source) + tested
    if material.depth_test:
        yield "depth", f"{hit.depth:.7f}, {material.depth_func.name} against {hit.stored_depth:.7f}"
    if hit.passed:
        yield "blend", f"{material.blend.name} ({', '.join(hit.blend_factors or ['off'])})"
        yield "pixel", f"{hit.before} becomes {hit.after}"


def _numbers(values: Iterable[float]) -> str:
    return f"({', '.join(f'{value:.3f}' for value in values)})"
