"""Materials and lists with another blend mode or texture blend."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

import renderer as gx
from renderer.sheets.preview import CONSTANT_ALPHA

_TEX_BLENDS = {gx.Stage(None, blend)._ops: blend for blend in gx.EGxTexBlend}


class Style(NamedTuple):
    """None keeps what the material has."""

    blend: gx.EGxBlend | None = None
    tex_blend: gx.EGxTexBlend | None = None

    def on(self, material: gx.Material) -> gx.Material:
        changes: dict[str, Any] = {}
        if self.blend not in (None, material.blend):
            # The material's alpha test was chosen for its own mode.
            changes |= {"blend": self.blend, "alpha_ref": None}
            if self.blend is gx.EGxBlend.ConstantAlpha and material.constant_alpha == 1:
                changes["constant_alpha"] = CONSTANT_ALPHA
        if self.tex_blend is not None and material.stages and not material.shader:
            last = replace(material.stages[-1], blend=self.tex_blend, color_op=None, alpha_op=None)
            changes["stages"] = (*material.stages[:-1], last)
        return replace(material, **changes) if changes else material


class Restyler:
    """It remembers what it made for as long as the originals live, so that a device prepares each once."""

    def __init__(self) -> None:
        self._materials: WeakKeyDictionary[gx.Material, dict[tuple[Style, str], gx.Material]] = (
            WeakKeyDictionary()
        )
        # For each catalog: a list with one draw for each code and style so far, and their numbers in it.
        self._templates: WeakKeyDictionary[object, tuple[gx.DrawList, dict[tuple[int, Style], int]]]
        self._templates = WeakKeyDictionary()

    def material(self, material: gx.Material, style: Style) -> gx.Material:
        known = self._materials.setdefault(material, {})
        key = style, material.name  # equal materials can differ in name
        if key not in known and (changed := style.on(material)) is not material:
            known[key] = changed
        return known.get(key, material)

    def draws(self, draws: gx.DrawList, style: Style, exceptions: Mapping[int, Style]) -> gx.DrawList:
        """The draws in that style, but for those whose numbers have a style of their own."""
        if style == Style() and not exceptions:
            return draws
        templates, known = self._templates.setdefault(draws._catalog, (gx.DrawList(), {}))
        codes = draws._code_array

        def template(number: int, style: Style) -> int:
            if (key := (int(codes[number]), style)) not in known:
                draw = draws[number]
                known[key] = templates.add(
                    *draw._replace(material=self.material(draw.material, style), data=None)
                )
            return known[key]

        _, firsts, of_draw = np.unique(codes, return_index=True, return_inverse=True)
        numbers = np.array([template(number, style) for number in firsts.tolist()], np.intp)[of_draw]
        numbers[list(exceptions)] = [template(*exception) for exception in exceptions.items()]
        return templates.take(numbers, draws.transforms, draws.data)


def tex_blend_of(stage: gx.Stage) -> gx.EGxTexBlend | None:
    """The one with the stage's ops, if there is one. A model's stages name their ops and no blend."""
    return _TEX_BLENDS.get(stage._ops)
