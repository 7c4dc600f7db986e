"""The tiles of a map, which are read on demand and stay open for as long as they are in use."""

import math
from collections import deque
from collections.abc import Generator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.files.file import File
from renderer.formats.adt.grid import TILES, TileIndex
from renderer.formats.adt.liquid_layers import OLD_MAGMA
from renderer.formats.adt.tile import Tile
from renderer.game.assets import Assets, whole_name
from renderer.game.in_use import InUse
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.map_files import MapFiles
from renderer.loading import in_steps, pause

FEW_TILES = 9  # a map with no more than this is kept open and drawn whole, from any distance

_WIDEST_VIEW = 4  # in tiles: how far apart a few may lie for a first look to show them all
_OUTLAND, _GREEN_MAGMA = 530, 15  # a map's id, and the LiquidType of its old magma


class TileStore:
    """`indices` are the tiles whose files were found. A lone tile is read at once."""

    def __init__(self, files: MapFiles, assets: Assets, map_id: int | None, *, specular: bool) -> None:
        self.assets, self._files, self._map_id, self._specular = assets, files, map_id, specular
        self._open: InUse[TileIndex, LoadedTile] = InUse()
        self._damaged: dict[TileIndex, tuple[str, list[File | None]]] = {}  # the error, and the files then
        self.indices = () if files.lone else tuple(files.roots)
        self._recent: deque[LoadedTile] = deque(maxlen=FEW_TILES if len(self.indices) <= FEW_TILES else 2)
        if files.lone:
            tile = files.read(files.lone, files.lone_index)
            # Its doodads are stored in the world's space, so it belongs where it says that it is.
            self.indices = (tile.index or files.lone_index or (TILES // 2, TILES // 2),)
            self._loaded(tile, self.indices[0])

    def read(self, index: TileIndex) -> LoadedTile:
        """One of `indices`. It raises a GxError if the tile is damaged."""
        if tile := self._open.get(index):
            return tile
        root = self._files.found_now(index)[0] or self._files.roots[index]
        return self._loaded(self._files.read(root, index), index)

    def get(self, index: TileIndex) -> LoadedTile | None:
        """As `read`, but a tile that is absent or damaged gives None. The damage goes into the summary."""
        if tile := self._open.get(index):
            return tile
        if index in self.indices and not self.is_damaged(index):
            files = self._files.found_now(index)  # before the reading, during which they may change
            try:
                return self.read(index)
            except gx.GxError as error:
                self._damaged[index] = str(error), files
                self.assets.summary.add_error(error)
        return None

    def is_damaged(self, index: TileIndex) -> bool:
        """Whether a tile could not be read, and has not changed since. An editor may have been saving it."""
        if index in self._damaged and self._damaged[index][1] != self._files.found_now(index):
            del self._damaged[index]
        return index in self._damaged

    def is_open(self, index: TileIndex) -> bool:
        return index in self._open

    def name_of(self, index: TileIndex) -> str:
        """The whole name of the tile's root file."""
        return whole_name(self._files.lone or self._files.roots[index])

    def get_in_steps(self, index: TileIndex) -> Generator[None, None, LoadedTile | None]:
        """As `get`, for a frame that may be live."""
        return in_steps(partial(self.get, index))

    def points(self, indices: Sequence[TileIndex]) -> NDArray[np.float64]:
        """Points round what a first look at these tiles should show: all of a few, else the middle one."""
        if not indices:
            return np.empty((0, 3))
        middle = np.mean(indices, axis=0)
        tiles = filter(None, map(self.get, sorted(indices, key=lambda index: math.dist(index, middle))))
        if (first := next(tiles, None)) is None:
            raise gx.GxError(self._damaged[indices[0]][0])
        together = len(indices) <= FEW_TILES and np.ptp(indices, axis=0).max() < _WIDEST_VIEW
        return np.concatenate([tile.points() for tile in (first, *(tiles if together else ()))])

    def _loaded(self, tile: Tile, index: TileIndex) -> LoadedTile:
        pause()
        if self._map_id == _OUTLAND:
            tile.liquids["type"][tile.liquids["old"] & (tile.liquids["type"] == OLD_MAGMA)] = _GREEN_MAGMA
        name, flags = self._files.stem_of(index), self._files.flags_for(tile)
        loaded = LoadedTile(tile, index, name, self.assets, flags, specular=self._specular)
        self._recent.append(self._open.setdefault(index, loaded))
        return self._recent[-1]
