"""The user's changes to a scene's draws. They are laid over each frame's list; the scene is never edited."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import renderer as gx
from renderer.sheets.preview import CONSTANT_ALPHA
from renderer.viewer.stepping import stepped

_TEX_BLENDS = {gx.Stage(None, blend).ops: blend for blend in gx.EGxTexBlend}


class Handle(NamedTuple):
    """Finds a draw again in a later list, which an animation may have sorted or thinned out."""

    span: tuple[object, ...]  # mesh, first, length
    layer: int  # among the draws of that span
    number: int  # in the list; it serves once the mesh is gone, as after a reload

    @classmethod
    def of(cls, draws: gx.DrawList, number: int) -> Self:
        span = draws.parts[draws.part_of[number]][:3]
        return cls(span, _draws_of(draws, span).index(number), number)

    def find(self, draws: gx.DrawList) -> int | None:
        if any(part.mesh is self.span[0] for part in draws.parts):
            numbers = _draws_of(draws, self.span)
            return numbers[self.layer] if self.layer < len(numbers) else None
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


class _Copy(NamedTuple):
    made_from: list[object]
    numbers: list[int]
    draws: gx.DrawList


class Overrides:
    def __init__(self) -> None:
        self.selected: Handle | None = None  # None: all the draws
        self.alone = False
        self._styles: dict[Handle | None, Style] = {}  # that of None lies under the others
        self._copies: WeakKeyDictionary[gx.DrawList, _Copy] = WeakKeyDictionary()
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
            plain = {m for n, m in enumerate(draws.material_of) if n not in own} if own else None
            kept = [m for n, m in enumerate(draws.materials) if plain is None or n in plain]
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
        stages = [material.stages[-1] for material in self._beneath(draws) if material.stages]
        if not stages:
            raise gx.GxError("there is no texture stage here to change")
        self._step("tex_blend", tuple(gx.EGxTexBlend), step, set(map(tex_blend_of, stages)))

    def applied(
        self, draws: gx.DrawList, client: gx.Client, refused: Callable[[gx.EGxBlend], object]
    ) -> gx.DrawList:
        """The list to draw. It is the same object while only transforms change, so it is planned once."""
        blends = client.blends
        if not self._styles and not self.alone and all(m.blend in blends for m in draws.materials):
            return draws
        own, only = self._own_styles(draws), self.number(draws) if self.alone else None
        settings = [self._styles.get(None), own, self.alone, only, client]
        contents: list[list[Any]] = [draws.parts, draws.materials, draws.part_of, draws.material_of]
        copy = self._copies.get(draws)
        if copy is None or copy.made_from != [*settings, *contents]:
            copy = self._copies[draws] = _Copy([*settings, *map(list, contents)], [], gx.DrawList())
            for number in range(len(draws)):
                if self.alone and number != only:
                    continue
                material = self._material(draws, number, own)
                if material.blend in blends:
                    copy.numbers.append(number)
                    copy.draws.add(*draws[number]._replace(material=material))
                else:
                    refused(material.blend)
        copy.draws.transforms = draws.transforms[copy.numbers]
        return copy.draws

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
        material = draws.materials[draws.material_of[number]]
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


def _draws_of(draws: gx.DrawList, span: tuple[object, ...]) -> list[int]:
    parts = {number for number, part in enumerate(draws.parts) if part[:3] == span}
    return [number for number, part in enumerate(draws.part_of) if part in parts]
