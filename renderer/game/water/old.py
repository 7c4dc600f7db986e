"""Detail 0: the client's old water. It is one ordinary draw: a colour by depth, plus an animated texture."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

import renderer as gx
from renderer.game.water import flipbooks

RAMP_VERTEX = '#include "water/ramp.vert"'
FRAME_SECONDS = 0.06

# The offset pushes the surface back, so that what floats exactly on it is in front.
SURFACE = gx.Material(
    gx.EGxBlend.Alpha,
    cull=False,
    lit=False,
    polygon_offset=(1, 1),
    shader=gx.Shader('#include "water/old.frag"', "old_water", vertex=RAMP_VERTEX),
    name="water",
)
LIT_SURFACE = replace(SURFACE, lit=True)
_BLACK = gx.Texture.from_array(np.zeros((1, 1, 4), np.uint8))

_frames: WeakKeyDictionary[gx.Water, tuple[gx.Mesh, dict[object, gx.DrawList]]] = WeakKeyDictionary()


def surface_mesh(
    positions: ArrayLike, coords: ArrayLike, along_ramp: ArrayLike, triangles: ArrayLike
) -> gx.Mesh:
    """A PNCT2 mesh. The first coordinate set reads the flipbook, and the second the ramp, from 0 to 1."""
    along = np.ravel(along_ramp)
    return gx.Mesh.from_arrays(
        positions,
        normal=(0, 0, 1),
        color=(1.0, 1.0, 1.0),
        tc=coords,
        tc1=np.stack([along, np.zeros_like(along)], axis=1),
        indices=triangles,
    )


def surface_data(
    shallow: Sequence[float],
    deep: Sequence[float],
    *,
    sheen: float = 0.0,
    last_step: float = 1.0,
    scroll: Sequence[float] = (0.0, 0.0),
) -> tuple[Sequence[float], ...]:
    """A surface's draw data, at every detail, as ramp.glsl reads it. `scroll` is in repeats a second."""
    return shallow, deep, (sheen, last_step, *scroll)


def showing(material: gx.Material, frame: gx.Texture) -> gx.Material:
    """The material with one frame of a flipbook."""
    return replace(material, stages=(gx.Stage(frame, wrap="Wrap", filter="LinearMipLinear"),))


def phase_at(water: gx.Water, time: float) -> float:
    """The fraction of the period that has passed."""
    return round(time / water.period % 1, 9) % 1


def draws_at(water: gx.Water, time: float, *, lit: bool) -> gx.DrawList:
    """A Water's one draw."""
    mesh, frames = _frames.get(water) or _frames.setdefault(water, (_mesh(water), {}))
    own = water.flipbook or ([] if water.ripples else [_BLACK])
    book = flipbooks.Flipbook(len(own), own.__getitem__) if own else flipbooks.built_in("ripples")
    # A whole number of runs through the flipbook in a period, so that the water repeats as at other details.
    runs = max(1, round(water.period / (book.length * FRAME_SECONDS)))
    number = round(phase_at(water, time) * runs * book.length) % book.length
    if (draws := frames.get((number, lit))) is None:
        draws = frames[number, lit] = gx.DrawList()
        material = showing(LIT_SURFACE if lit else SURFACE, book.frame(number))
        draws.add(mesh, material, data=surface_data(water.shallow, water.deep))
    return draws


def _mesh(water: gx.Water) -> gx.Mesh:
    depths = np.full((9, 9), water.deep_at) if water.depths is None else np.array(water.depths)
    (rows, columns), (west, south, east, north) = depths.shape, water.bounds
    x, y = np.meshgrid(np.linspace(west, east, columns), np.linspace(south, north, rows))
    corners = np.arange(depths.size).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    positions = np.dstack([x, y, np.full_like(x, water.height)]).reshape(-1, 3)
    triangles = corners + np.array([0, 1, columns, columns, 1, columns + 1])
    return surface_mesh(positions, positions[:, :2] / water.ripple_size, depths / water.deep_at, triangles)
