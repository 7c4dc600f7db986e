"""The user's changes to a scene's draws. They are laid over each frame's list; the scene is never edited."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import renderer as gx
from renderer.scene.templates import Restyler
from renderer.viewer.listing import Handle, Listing
from renderer.viewer.messages import Messages
from renderer.viewer.stepping import stepped, stepped_override
from renderer.viewer.styles import Style, tex_blend_of


class Overrides:
    def __init__(self) -> None:
        self.selected: Handle | None = None  # None: all the draws
        self.alone = False
        self._styles: dict[Handle | None, Style] = {}  # None is for all the draws; a draw's own outranks it
        self._restyler = Restyler(Style.on)

    def number(self, draws: Listing) -> int | None:
        """Of the selected draw, if there is one and the frame has it."""
        return draws.find(self.selected) if self.selected else None

    def select(self, draws: Listing, number: int | None, element: int | None = None) -> None:
        """None selects all. `element` is as for `Listing.handle`."""
        if number is None:
            self.selected, self.alone = None, False
        else:
            styled = (handle for handle in self._styles if handle and draws.find(handle) == number)
            self.selected = next(styled, draws.handle(number, element))

    def step_selection(self, draws: Listing, step: int) -> None:
        self.select(draws, stepped([None, *range(len(draws))], self.number(draws), step))

    def isolate(self) -> None:
        if self.selected is None:
            raise gx.GxError("no draw is selected; a click or D selects one")
        self.alone = not self.alone

    def step_blend(self, draws: Listing, client: gx.Client, step: int) -> None:
        self._step("blend", client.blends, step, {material.blend for material in self._beneath(draws)})

    def step_tex_blend(self, draws: Listing, step: int) -> None:
        stages = [each.stages[-1] for each in self._beneath(draws) if each.stages and not each.shader]
        if not stages:
            raise gx.GxError("there is no texture stage here to change")
        self._step("tex_blend", tuple(gx.EGxTexBlend), step, set(map(tex_blend_of, stages)))

    def material(self, draws: Listing, number: int) -> gx.Material:
        """A draw's material as it is now."""
        return self._restyler.material(
            draws[number].material, self._over(self._own_styles(draws).get(number))
        )

    def targets(self, draws: Listing) -> list[gx.Material]:
        """The distinct materials of the selected draws, as they are now."""
        if self.selected is not None:
            return [] if (number := self.number(draws)) is None else [self.material(draws, number)]
        own = self._own_styles(draws)
        others = [self._restyler.material(each, self._over(None)) for each in draws.materials(without=own)]
        return list(dict.fromkeys(others + [self.material(draws, number) for number in own]))

    def applied(self, draws: Listing, client: gx.Client, messages: Messages) -> Sequence[gx.Layer]:
        """The layers to draw. Draws in a blend mode that the client lacks are left out, with a message."""
        own, layers = self._own_styles(draws), []
        if not self.alone:
            parts = list(draws.numbered())
        else:
            parts = [] if (number := self.number(draws)) is None else [(number, draws.alone(number))]
        for start, layer in parts:
            numbers = range(start, start + len(layer.draws))
            mine = {number - start: self._over(style) for number, style in own.items() if number in numbers}
            shown = self._restyler.draws(layer.draws, self._over(None), mine) if self._styles else layer.draws
            if lacking := _lacking(shown, client):
                for blend in lacking:
                    lacks = f"the {client.title} client has no {blend.client_name}"
                    messages.tell("warning", f"{lacks}; draws that use it are left out")
                kept = shown.numbers_where(lambda material: material.blend in client.blends)
                layer = replace(layer, ids=np.broadcast_to(layer.ids, len(shown))[kept])
                shown = shown.take(kept)
            if shown:
                layers.append(layer if shown is layer.draws else replace(layer, draws=shown))
        return layers

    def _step(self, field: str, choices: Sequence[object], step: int, own: set[Any]) -> None:
        """Step one field of the selection's style. A step for all the draws replaces those of single ones."""
        style = self._styles.get(self.selected, Style())
        value: Any = stepped_override(choices, own, getattr(style, field), step)
        if self.selected is None:
            self._styles = {handle: each._replace(**{field: None}) for handle, each in self._styles.items()}
        self._styles[self.selected] = style._replace(**{field: value})
        self._styles = {handle: each for handle, each in self._styles.items() if each != Style()}

    def _beneath(self, draws: Listing) -> list[gx.Material]:
        """The selected draws' materials, without the selection's own style."""
        if self.selected is None:
            return draws.materials()
        number = self.number(draws)
        return [] if number is None else [self._restyler.material(draws[number].material, self._over(None))]

    def _own_styles(self, draws: Listing) -> dict[int, Style]:
        found = ((draws.find(handle), style) for handle, style in self._styles.items() if handle)
        return {number: style for number, style in found if number is not None}

    def _over(self, own: Style | None) -> Style:
        """A draw's own style over that of all the draws."""
        under = self._styles.get(None, Style())
        return under._replace(**{k: v for k, v in own._asdict().items() if v is not None}) if own else under


def _lacking(draws: gx.DrawList, client: gx.Client) -> set[gx.EGxBlend]:
    if len(client.blends) == len(gx.EGxBlend):
        return set()
    return {material.blend for material in draws.materials}.difference(client.blends)
