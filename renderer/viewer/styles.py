"""Materials with another blend mode or texture blend."""

from dataclasses import replace
from typing import Any, NamedTuple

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


def tex_blend_of(stage: gx.Stage) -> gx.EGxTexBlend | None:
    """The one with the stage's ops, if there is one. A model's stages name their ops and no blend."""
    return _TEX_BLENDS.get(stage._ops)
