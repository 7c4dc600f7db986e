"""A page of labelled cells. One unit of the world is one pixel of the page at its own size."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.sheets.card import card
from renderer.sheets.text import Lettering

GAP, HEADING, NAME_HEIGHT, NOTE_HEIGHT = 16, 44, 24, 15
FLAT = gx.Material(depth_test=False, cull=False, lit=False, fogged=False)


def flat(texture: gx.Texture, blend: gx.EGxBlend = gx.EGxBlend.Opaque, **stage: Any) -> gx.Material:
    """A picture, as it is."""
    return replace(FLAT, blend=blend, stages=(gx.Stage(texture, **stage),))


def backdrop() -> gx.Texture:
    """Dark, light and coloured bands, since what a blend does depends on what is behind it."""
    bands = [(14, 15, 20), (70, 110, 60), (128, 128, 128), (60, 105, 175), (238, 234, 224)]
    return gx.Texture.from_array(np.array(bands, np.uint8)[:, None])


def placed(x: float, y: float, width: float, height: float, nearness: float = 0.0) -> NDArray[np.float32]:
    """The transform that fits a unit shape into a rectangle, given from the page's top left."""
    transform = np.diag(np.array([width, min(width, height), height, 1], np.float32))
    transform[:3, 3] = x + width / 2, -nearness, -y - height / 2
    return transform


def flat_scene(size: tuple[int, int], draws: gx.DrawList, **options: Any) -> gx.Scene:
    """A scene whose camera looks straight at a page of this size."""
    width, height = size
    camera = gx.Camera(
        (width / 2, -2 * max(size), -height / 2),
        (width / 2, 0, -height / 2),
        fov=math.degrees(2 * math.atan(height / (4 * max(size)))),
        aspect=width / height,
        orthographic=True,
    )
    return gx.Scene(draws, camera, size=size, **{"samples": 0, **options})


class Sheet:
    def __init__(
        self, title: str, count: int, columns: int, cell: tuple[int, int] = (176, 176), notes: int = 1
    ) -> None:
        self.draws, self._behind, self._labels = gx.DrawList(), gx.DrawList(), gx.DrawList()
        self.card = card()
        self._title, self._columns, self._cell, self._made = title, columns, cell, 0
        self._caption = NAME_HEIGHT + NOTE_HEIGHT * notes
        self._pitch = cell[0] + GAP, cell[1] + self._caption + GAP
        self._size = GAP + columns * self._pitch[0], HEADING + math.ceil(count / columns) * self._pitch[1]
        heading = Lettering((self._size[0], HEADING))
        heading.write(title, GAP, HEADING - 15, 18, anchor="ls")
        self._label(heading, 0, 0)

    def cell(
        self, name: str, notes: Sequence[str] = (), behind: gx.Material | None = None
    ) -> NDArray[np.float32]:
        """Label the next cell, and give the transform that fills it with a unit shape."""
        row, column = divmod(self._made, self._columns)
        self._made += 1
        x, y = GAP + column * self._pitch[0], HEADING + row * self._pitch[1]
        caption = Lettering((self._pitch[0] + 2 * GAP, self._caption + GAP // 2))
        middle, baseline = (self._pitch[0] + 2 * GAP) / 2, NAME_HEIGHT - 5
        caption.write(name, middle, baseline, 15)
        for line, note in enumerate(notes, 1):
            caption.write(note, middle, baseline + line * NOTE_HEIGHT + 1, 11, ink=165)
        self._label(caption, x - GAP - GAP // 2, y + self._cell[1])
        if behind is not None:
            self._behind.add(self.card, behind, placed(x, y, *self._cell))
        return placed(x, y, *self._cell, nearness=1)

    def scene(self, client: gx.Client, **options: Any) -> gx.Scene:
        layers = {"backdrop": self._behind, "labels": self._labels}
        return flat_scene(self._size, self.draws, client=client, title=self._title, **layers, **options)

    def _label(self, lettering: Lettering, x: int, y: int) -> None:
        texture = lettering.texture()
        self._labels.add(
            self.card, flat(texture, gx.EGxBlend.Alpha), placed(x, y, texture.width, texture.height)
        )
