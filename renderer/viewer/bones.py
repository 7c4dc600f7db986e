"""A model's bones and attachment points, marked over the picture."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.sheets.card import card
from renderer.sheets.sheet import FLAT, flat, placed
from renderer.sheets.text import Lettering, font
from renderer.viewer.model_changes import shown_model
from renderer.viewer.overlay import SMALL_TEXT_HEIGHT, aim_at_pixels
from renderer.viewer.state import Viewer

BONE_COLOR, POINT_COLOR = (0.3, 0.9, 1.0), (1.0, 0.6, 0.1)
_CARD = card()
_BONE, _POINT = (replace(FLAT, color=color) for color in (BONE_COLOR, POINT_COLOR))
_SHADE = replace(FLAT, blend=gx.EGxBlend.Alpha, color=(0, 0, 0, 0.6))

Floats = NDArray[np.floating]


def draw_bones(viewer: Viewer, device: gx.Device, scale: float) -> None:
    """Each bone is a dot with a line to its parent, and each attachment point a larger dot with its name."""
    if not (shown := shown_model(viewer.scene)):
        return
    bones, points = (_in_pixels(viewer, each) for each in shown.joints(viewer.time, viewer.camera))
    draws = gx.DrawList()
    for bone, place in zip(shown.model.bones, bones, strict=True):
        _add_dot(draws, _BONE, place, 3 * scale)
        if bone.parent is not None:
            _add_line(draws, place, bones[bone.parent], scale)
    for place in points:
        _add_dot(draws, _POINT, place, 6 * scale)
    taken: list[tuple[int, int, int, int]] = []
    for name, place in zip(shown.model.attachment_points, points, strict=True):
        if np.isfinite(place).all():
            _add_label(draws, name, place, round(SMALL_TEXT_HEIGHT * scale), taken)
    aim_at_pixels(device, viewer.size)
    device.submit(draws)


def _in_pixels(viewer: Viewer, points: Floats) -> Floats:
    """From the window's top left. A point behind the camera is NaN."""
    camera, size = viewer.camera, np.array(viewer.size)
    to_clip = camera.projection(size[0] / size[1]) @ camera.precise_view
    with np.errstate(all="ignore"):
        clip = points @ to_clip[:, :3].T + to_clip[:, 3]
        pixels: Floats = (clip[:, :2] / clip[:, 3:] * (1, -1) + 1) / 2 * size
    return np.where((clip[:, 3:] > 0) & (abs(pixels) < 1e6), pixels, np.nan)


def _add_dot(draws: gx.DrawList, material: gx.Material, place: Floats, side: float) -> None:
    if np.isfinite(place).all():
        draws.add(_CARD, material, placed(place[0] - side / 2, place[1] - side / 2, side, side))


def _add_line(draws: gx.DrawList, start: Floats, end: Floats, width: float) -> None:
    """It is a thin card, since OpenGL's own lines are one pixel wide on any screen."""
    if (length := math.dist(start, end)) > 0:
        (x, y), (right, down) = (start + end) / 2, end - start
        across = width / length
        transform = [(right, 0, down * across, x), (0, 1, 0, 0), (-down, 0, right * across, -y), (0, 0, 0, 1)]
        draws.add(_CARD, _BONE, transform)


def _add_label(
    draws: gx.DrawList, name: str, place: Floats, height: int, taken: list[tuple[int, int, int, int]]
) -> None:
    """Many points lie close together, so a name that would cover an earlier one is left out."""
    material, (width, tall) = _label(name, height)
    x, y = round(place[0] + height / 2), round(place[1] - tall / 2)
    if not any(
        x < right and left < x + width and y < bottom and top < y + tall for left, top, right, bottom in taken
    ):
        taken.append((x, y, x + width, y + tall))
        for each in _SHADE, material:
            draws.add(_CARD, each, placed(x, y, width, tall))


@lru_cache(maxsize=128)
def _label(name: str, height: int) -> tuple[gx.Material, tuple[int, int]]:
    size = math.ceil(font(height).getlength(name)) + 4, round(height * 1.3)
    lettering = Lettering(size)
    lettering.write(name, 2, height, height, anchor="ls")
    return flat(lettering.texture(), gx.EGxBlend.Alpha, filter=gx.EGxTexFilter.Nearest), size
