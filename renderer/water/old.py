"""Detail 0: the client's old water, which is an ordinary draw with two stages."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

import renderer as gx
from renderer.water import ripples

# The offset pushes the surface back, so that what floats exactly on it is in front.
SURFACE = gx.Material(gx.EGxBlend.Alpha, cull=False, lit=False, polygon_offset=(1, 1))
RAMP_STEPS = 64
FRAME_SECONDS = 0.06

_frames: WeakKeyDictionary[gx.Water, list[gx.DrawList]] = WeakKeyDictionary()


def draws_at(water: gx.Water, phase: float) -> gx.DrawList:
    """`phase` is the share of the period that has passed."""
    if (frames := _frames.get(water)) is None:
        frames = _frames[water] = _build(water)
    # A whole number of runs through the flipbook in a period, so that the water repeats as the others do.
    runs = max(1, round(water.period / (len(frames) * FRAME_SECONDS)))
    return frames[round(phase * runs * len(frames)) % len(frames)]


def _build(water: gx.Water) -> list[gx.DrawList]:
    mesh = _mesh(water)
    steps = np.linspace(water.shallow, water.deep, RAMP_STEPS)
    ramp = gx.Stage(gx.Texture.from_array(steps[None]), gx.EGxTexBlend.Mod, coord_set=1)
    options = {"coord_set": 0, "wrap": gx.EGxTexWrapMode.Wrap, "filter": gx.EGxTexFilter.LinearMipLinear}
    pages = water.flipbook or (ripples.flipbook() if water.ripples else ())
    looks = [[ramp, gx.Stage(page, gx.EGxTexBlend.AddNA, **options)] for page in pages] or [[ramp]]
    frames = [gx.DrawList() for _ in looks]
    for frame, stages in zip(frames, looks, strict=True):
        frame.add(mesh, replace(SURFACE, stages=tuple(stages)))
    return frames


def _mesh(water: gx.Water) -> gx.Mesh:
    depths = np.full((9, 9), water.deep_at) if water.depths is None else np.array(water.depths)
    (rows, columns), (west, south, east, north) = depths.shape, water.bounds
    x, y = np.meshgrid(np.linspace(west, east, columns), np.linspace(south, north, rows))
    along_ramp = (0.5 + depths / water.deep_at * (RAMP_STEPS - 1)) / RAMP_STEPS
    corners = np.arange(depths.size).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return gx.Mesh.from_arrays(
        np.dstack([x, y, np.full_like(x, water.height)]).reshape(-1, 3),
        normal=(0, 0, 1),
        color=(1.0, 1.0, 1.0),
        tc=np.dstack([x, y]).reshape(-1, 2) / water.ripple_size,
        tc1=np.dstack([along_ramp, np.full_like(x, 0.5)]).reshape(-1, 2),
        indices=corners + np.array([0, 1, columns, columns, 1, columns + 1]),
    )
