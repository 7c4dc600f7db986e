"""A liquid's animated texture: the game's frames where the data has them, or else generated ones."""

from collections.abc import Callable
from functools import cache, partial
from itertools import takewhile
from typing import Literal, NamedTuple

import numpy as np

import renderer as gx
from renderer.errors import warn
from renderer.files.file import File
from renderer.files.search import Search
from renderer.game.textures import shared_texture
from renderer.game.water.ripples import waves

FRAMES = 30  # in a generated flipbook, and the most that the client looks for

Pattern = Literal["ripples", "water", "magma", "slime"]

# For each: how many of the longest waves fit into a frame, how fast the colour falls away from the net of
# bright lines, and the colours far from a line, half-way and on it.
_PATTERNS = {
    "ripples": (7, 3.5, [(0, 0, 0), (0.085, 0.1, 0.11), (0.17, 0.2, 0.22)]),
    "water": (7, 4.5, [(0, 0, 0), (0.035, 0.04, 0.045), (0.09, 0.1, 0.11)]),
    "magma": (3, 1.1, [(0.2, 0.02, 0), (0.82, 0.2, 0.01), (1, 0.55, 0.06)]),
    "slime": (3, 0.8, [(0.16, 0.36, 0.03), (0.34, 0.6, 0.05), (0.56, 0.78, 0.1)]),
}


class Flipbook(NamedTuple):
    """A frame is read or painted when it is first shown, so that a still picture pays for one."""

    length: int
    frame: Callable[[int], gx.Texture]


def built_in(pattern: Pattern) -> Flipbook:
    """A generated flipbook, for data that lacks the game's."""
    return Flipbook(FRAMES, partial(_painted, pattern))


def find(search: Search, name: str, stand_in: Pattern) -> Flipbook:
    """The frames from 1 up to the first that is absent. `name` has %d where their numbers go."""
    names = dict.fromkeys(name.replace("%d", str(number)) for number in range(1, FRAMES + 1) if name)
    files = [search.note(file) for file in takewhile(bool, map(search.texture, names)) if file]
    return Flipbook(len(files), partial(_read, files, stand_in)) if files else built_in(stand_in)


def _read(files: list[File], stand_in: Pattern, number: int) -> gx.Texture:
    try:
        return shared_texture(files[number])
    except gx.GxError as error:
        warn("damaged-file", f"{error.text}; a built-in frame takes its place", error.file, error.file)
        return _painted(stand_in, number)


@cache
def _painted(pattern: Pattern, number: int) -> gx.Texture:
    longest, falloff, colors = _PATTERNS[pattern]
    angle = 2 * np.pi * number / FRAMES
    height = waves(256, longest)[0]
    if pattern in ("magma", "slime"):  # these are thick: they sway, where water's waves travel
        angle = 0.15 * np.sin(angle)
    nearness = np.exp(-falloff * abs((height * np.exp(1j * angle)).real - 0.3))
    steps = np.linspace(0, 1, 256)
    palette = np.stack([np.interp(steps, (0, 0.5, 1), channel) for channel in np.transpose(colors)], axis=1)
    palette = np.rint(255 * np.pad(palette, ((0, 0), (0, 1)))).astype(np.uint8)  # no alpha, so no sheen
    texture = gx.Texture.from_array(palette[np.rint(255 * nearness).astype(np.uint8)])
    texture.name = f"built-in {pattern} {number + 1}"
    return texture
