"""How high a camera counts as being, over ground that rises and falls sharply."""

from itertools import product

import numpy as np

from renderer.formats.adt.grid import CHUNK, TileIndex, tile_corner
from renderer.formats.adt.wdl import MIDDLES
from renderer.game.terrain.tile_store import TileStore

_OFFSETS = -CHUNK * (
    np.indices((16, 16)).reshape(2, -1) + 0.5
)  # of the chunks' middles, from a tile's corner
_STEEPENING = 500.0  # in yards; a skirt falls faster with distance, so that only the nearest tiles matter


class Relief:
    """The ground with a skirt round every peak, which at first falls by a yard for each yard.

    The fog and the disc follow the camera's height. Measured from the ground itself, they would jump each
    time that a flight passes over a cliff.
    """

    def __init__(self, store: TileStore) -> None:
        self._store = store
        self._middle: TileIndex | None = None
        self._points = np.empty((3, 0))  # of that tile and its neighbours

    def height(self, x: float, y: float, tile: TileIndex) -> float:
        """At a place on this tile."""
        if tile != self._middle:
            around = [(tile[0] + east, tile[1] + south) for east, south in product((-1, 0, 1), repeat=2)]
            parts = [
                np.vstack([_OFFSETS + np.reshape(tile_corner(index), (2, 1)), outline[MIDDLES].ravel()])
                for index in around
                if (outline := self._store.outline(index)) is not None
            ]
            self._middle, self._points = tile, np.hstack([np.empty((3, 0)), *parts])
        north, west, heights = self._points
        squares = (north - x) ** 2 + (west - y) ** 2
        return float((heights - np.sqrt(squares) - squares / _STEEPENING).max(initial=-np.inf))
