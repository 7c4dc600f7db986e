"""The user's changes to a scene's draws. They are laid over each frame's list; the scene is never edited."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

import renderer as gx
from renderer.sheets.preview import CONSTANT_ALPHA
from renderer.viewer.stepping import stepped

_TEX_BLENDS = {gx.Stage(None, blend).ops: blend for blend in gx.EGxTexBlend}


class Handle(NamedTuple):
    """Finds a draw again in a later list, which an animation may have sorted or thinned out."""

    mesh: gx.Mesh
    first: int
    length: int | None
    repeat: int  # how many draws of that range of the mesh come before it
    number: int  # in the list; it serves once the mesh is gone, as after a reload

    @classmethod
    def of(cls, draws: gx.DrawList, number: int) -> Self:
        mesh, _, _, first, length, *_ = draws[number]
        return cls(mesh, first, length, int((draws.numbers_of(mesh, first, length) < number).sum()), number)

    def find(self, draws: gx.DrawList) -> int | None:
        if self.mesh in draws.meshes:
            numbers = draws.numbers_of(self.mesh, self.first, self.length)
            return int(numbers[self.repeat]) if self.repeat < len(numbers) else None
        return self.number if self.number < len(draws) else None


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
        if self.tex_blend is not None and material.stages:
            last = replace(material.stages[-1], blend=self.tex_blend, color_op=None, alpha_op=None)
            changes["stages"] = (*material.stages[:-1], last)
        return replace(material, **changes) if changes else material


class Overrides:
    def __init__(self) -> None:
        self.selected: Handle | None = None  # None: all the draws
        self.alone = False
        self._styles: dict[Handle | None, Style] = {}  # that of None lies under the others
        self._styled: dict[tuple[Style, gx.Material], gx.Material] = {}

    def number(self, draws: gx.DrawList) -> int | None:
        """Of the selected draw, if there is one and the list has it."""
        return self.selected.find(draws) if self.selected else None

    def select(self, draws: gx.DrawList, step: int) -> None:
        number = stepped([None, *range(len(draws))], self.number(draws), step)
        if number is None:
            self.selected, self.alone = None, False
        else:
            styled = (handle for handle in self._styles if handle and handle.find(draws) == number)
            self.selected = next(styled, Handle.of(draws, number))

    def targets(self, draws: gx.DrawList) -> list[gx.Material]:
        """The distinct materials of the selected draws, as they are now."""
        own = self._own_styles(draws)
        if self.selected is None:
            kept = (
                draws.take(np.delete(np.arange(len(draws)), list(own))).materials if own else draws.materials
            )
            materials = [self._style(self._styles.get(None), material) for material in kept]
            return list(dict.fromkeys(materials + [self._material(draws, n, own) for n in own]))
        number = self.number(draws)
        return [] if number is None else [self._material(draws, number, own)]

    def forget_materials(self) -> None:
        """Let go of those, and with them the textures, that a reload has replaced."""
        self._styled.clear()

    def step_blend(self, draws: gx.DrawList, client: gx.Client, step: int) -> None:
        self._step("blend", client.blends, step, {material.blend for material in self._beneath(draws)})

    def step_tex_blend(self, draws: gx.DrawList, step: int) -> None:
        stages = [
            material.stages[-1]
            for material in self._beneath(draws)
            if material.stages and not material.shader
        ]
        if not stages:
            raise gx.GxError("there is no texture stage here to change")
        self._step("tex_blend", tuple(gx.EGxTexBlend), step, set(map(tex_blend_of, stages)))

    def applied(
        self, layers: Sequence[gx.Layer], client: gx.Client, refused: Callable[[gx.EGxBlend], object]
    ) -> Sequence[gx.Layer]:
        """The layers to draw. Their draws are numbered as one list."""
        blends = client.blends
        fit = len(blends) == len(gx.EGxBlend) or all(
            m.blend in blends for x in layers for m in x.draws.materials
        )
        if fit and not self._styles and not self.alone:
            return layers
        draws = gx.DrawList.joined(layer.draws for layer in layers)
        own, styled = (
            self._own_styles(draws),
            draws.with_materials(partial(self._style, self._styles.get(None))),
        )
        for number in own:
            styled.set_material(number, self._material(draws, number, own))
        shown = np.arange(len(draws))
        if self.alone:
            shown = shown[shown == self.number(draws)]
        for blend in {material.blend for material in styled.take(shown).materials}.difference(blends):
            refused(blend)
        shown = np.intersect1d(shown, styled.numbers_where(lambda material: material.blend in blends))
        ends = np.searchsorted(shown, np.cumsum([len(layer.draws) for layer in layers], dtype=int))
        parts = zip(layers, np.split(shown, ends), strict=False)
        return [replace(layer, draws=styled.take(numbers)) for layer, numbers in parts]

    def _step(self, field: str, choices: Sequence[object], step: int, own: set[Any]) -> None:
        """Where the draws agree, go on from their value. Otherwise "as they were" is one more choice."""
        style = self._styles.get(self.selected, Style())
        start, current = own.pop() if len(own) == 1 else None, getattr(style, field)
        ring = [None, *choices] if start is None else choices
        value = stepped(ring, start if current is None else current, step)
        unset: dict[str, Any] = {field: None}
        if self.selected is None:
            self._styles = {handle: each._replace(**unset) for handle, each in self._styles.items()}
        self._styles[self.selected] = style._replace(**unset if value == start else {field: value})
        self._styles = {handle: each for handle, each in self._styles.items() if each != Style()}

    def _beneath(self, draws: gx.DrawList) -> list[gx.Material]:
        """The selected draws' materials, without the selection's own style."""
        if self.selected is None:
            return draws.materials
        number = self.number(draws)
        return [] if number is None else [self._material(draws, number, {})]

    def _own_styles(self, draws: gx.DrawList) -> dict[int, Style]:
        found = ((handle.find(draws), style) for handle, style in self._styles.items() if handle)
        return {number: style for number, style in found if number is not None}

    def _material(self, draws: gx.DrawList, number: int, own: dict[int, Style]) -> gx.Material:
        material = draws[number].material
        return self._style(own.get(number), self._style(self._styles.get(None), material))

    def _style(self, style: Style | None, material: gx.Material) -> gx.Material:
        """Remembered, because a device prepares each new Material object anew."""
        if style is None:
            return material
        if (style, material) not in self._styled:
            if len(self._styled) > 4096:  # an animation that fades a colour makes new ones without end
                self._styled.clear()
            self._styled[style, material] = style.on(material)
        return self._styled[style, material]


def tex_blend_of(stage: gx.Stage) -> gx.EGxTexBlend | None:
    """The one with the stage's ops, if there is one. A model's stages name their ops and no blend."""
    return _TEX_BLENDS.get(stage.ops)
