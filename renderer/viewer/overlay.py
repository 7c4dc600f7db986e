"""Panels of text in the window's corners, written with Pillow and drawn by our own device."""

import math
import textwrap
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.sheets.card import card
from renderer.sheets.sheet import FLAT, flat, placed
from renderer.sheets.text import Lettering, font

Row = tuple[str, str]  # a label and a text

TEXT_HEIGHT, SMALL_TEXT_HEIGHT = 13, 10  # pixels, at a content scale of 1
LINE_PITCH = 1.3
LABEL_INK = 165
MIN_LINES, MAX_LINES = 3, 40
MAX_CHARACTERS = 600  # of a row


class Panel(NamedTuple):
    rows: tuple[Row, ...]
    corner: tuple[int, int]  # 0 is left or top, 1 is right or bottom
    color: tuple[float, ...] = (0.04, 0.05, 0.07, 0.8)


class _LaidOut(NamedTuple):
    draws: gx.DrawList
    top: int
    bottom: int


class Overlay:
    def __init__(self) -> None:
        self._card = card()
        self._picture: dict[object, gx.DrawList] = {}
        self._drawn: dict[object, _LaidOut] = {}

    def draw_picture(self, device: gx.Device, picture: gx.Texture, size: tuple[int, int]) -> None:
        """Over the whole window, with an alpha of 1. A smaller picture is stretched."""
        if (picture, size) not in self._picture:
            filter = gx.EGxTexFilter.Nearest if picture.size == size else gx.EGxTexFilter.Linear
            look = replace(FLAT, stages=(gx.Stage(picture, gx.EGxTexBlend.Opaque, filter=filter),))
            self._picture = {(picture, size): gx.DrawList([gx.Draw(self._card, look, placed(0, 0, *size))])}
        aim_at_pixels(device, size)
        device.submit(self._picture[picture, size])

    def draw_panels(
        self, device: gx.Device, panels: list[Panel], size: tuple[int, int], scale: float
    ) -> None:
        """Only a panel that differs from the last frame's is written again.

        The panels at the top left are given last. Each keeps to the height that the others leave free.
        """
        before, self._drawn = self._drawn, {}
        top, bottom = 0, size[1]  # of that height
        for panel in panels:
            key = panel, size, scale, (0, size[1]) if any(panel.corner) else (top, bottom)
            self._drawn[key] = laid = before.get(key) or self._lay_out(*key)
            if panel.corner[1]:
                bottom = min(bottom, laid.top)
            else:
                top = max(top, laid.bottom)
        aim_at_pixels(device, size)
        for laid in self._drawn.values():
            device.submit(laid.draws)

    def _lay_out(self, panel: Panel, size: tuple[int, int], scale: float, free: tuple[int, int]) -> _LaidOut:
        # A long panel is written smaller before it is cut short.
        fitting = (free[1] - free[0]) / (len(panel.rows) + 2) / LINE_PITCH - 0.5
        height = max(6, round(min(TEXT_HEIGHT * scale, max(SMALL_TEXT_HEIGHT * scale, fitting))))
        margin = height * 2 // 3
        text = _written(panel.rows, height, margin, (size[0] - 2 * margin, free[1] - free[0] - 2 * margin))
        x = size[0] - margin - text.width if panel.corner[0] else margin
        y = free[1] - margin - text.height if panel.corner[1] else free[0] + margin
        place, draws = placed(x, y, *text.size), gx.DrawList()
        draws.add(self._card, replace(FLAT, blend=gx.EGxBlend.Alpha, color=panel.color), place)
        draws.add(self._card, flat(text, gx.EGxBlend.Alpha, filter=gx.EGxTexFilter.Nearest), place)
        return _LaidOut(draws, y, y + text.height)


def aim_at_pixels(device: gx.Device, size: tuple[int, int]) -> None:
    """Make the space of `placed` the window's."""
    device.view = np.eye(4)
    device.projection = np.array(
        [(2 / size[0], 0, 0, -1), (0, 0, 2 / size[1], 1), (0, 0, 0, 0), (0, 0, 0, 1)]
    )


def _written(rows: tuple[Row, ...], height: int, padding: int, room: tuple[int, int]) -> gx.Texture:
    measure, pitch = font(height).getlength, round(height * LINE_PITCH)
    indent = padding + max(measure(label) + height * bool(label) for label, _ in rows)
    lines: list[Row] = []
    for label, text in rows:
        text = legible(text[:MAX_CHARACTERS])
        fitting = (room[0] - indent - padding) / max(measure(text), 1)
        # Letters differ in width, so a wrapped line is given some slack.
        pieces = [text] if fitting >= 1 else textwrap.wrap(text, max(12, int(len(text) * fitting * 0.9)))
        lines += [(label if number == 0 else "", piece) for number, piece in enumerate(pieces)]
    most = max(MIN_LINES, min(MAX_LINES, (room[1] - 2 * padding) // pitch))
    lines = lines if len(lines) <= most else [*lines[: most - 1], ("", "...")]
    width = math.ceil(indent + max((measure(text) for _, text in lines), default=0)) + padding
    lettering = Lettering((width, pitch * len(lines) + padding * 2 - (pitch - height)))
    for number, (label, text) in enumerate(lines):
        baseline = padding + pitch * number + height * 0.85
        lettering.write(label, padding, baseline, height, anchor="ls", ink=LABEL_INK)
        lettering.write(text, indent, baseline, height, anchor="ls")
    return lettering.texture()


def legible(text: str) -> str:
    """Pillow's font has little beyond ASCII, so the rest is spelled out and not shown as boxes."""
    return "\\".join(piece.encode("unicode_escape").decode() for piece in text.split("\\"))
