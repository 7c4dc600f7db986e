"""The square that every flat picture is drawn on."""

from typing import Any

import numpy as np

import renderer as gx

CORNERS = np.array([(0, 1), (1, 1), (0, 0), (1, 0)], np.float32)  # (u, v) of a strip that faces front


def card(**attributes: Any) -> gx.Mesh:
    """A unit square about the origin, upright and facing -Y."""
    position = [(u - 0.5, 0, 0.5 - v) for u, v in CORNERS]
    return gx.Mesh.from_arrays(position, primitive=gx.EGxPrim.TriangleStrip, **{"tc": CORNERS, **attributes})
