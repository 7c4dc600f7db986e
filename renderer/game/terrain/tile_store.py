"""The tiles of a map, which are read on demand and stay open for as long as they are in use."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.caches import InUse
from renderer.files.file import File
from renderer.formats.adt.grid import TILES, TileIndex
from renderer.formats.adt.liquid_layers import OLD_MAGMA
from renderer.formats.adt.tile import Tile
from renderer.formats.adt.wdl import outline_of
from renderer.formats.adt.wdt import HEIGHT_TEXTURING
from renderer.game.assets import Assets, whole_name
from renderer.game.terrain.far_tile import FarTile
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.map_files import MapFiles
from renderer.game.terrain.tilesets import OpenTileset, open_tileset
from renderer.loading import pause

T = TypeVar("T")

FEW_TILES = 9  # a map with no more than this is kept open and drawn whole, from any distance

_WIDEST_VIEW = 4  # in tiles: if a few lie farther apart than this, the default view shows only one
_OUTLAND, _GREEN_MAGMA = 530, 15  # a map's id, and the LiquidType of its old magma


class Changes(NamedTuple):
    """What some saved files mean for a map."""

    tiles: dict[TileIndex, LoadedTile]  # the open tiles that rest on them, as they are now
    far_tiles: set[TileIndex] | None  # None: all of them


class TileStore:
    """`indices` are the tiles whose files were found. A lone tile is read at once."""

    def __init__(self, files: MapFiles, assets: Assets, map_id: int | None, *, specular: bool) -> None:
        self.assets, self._files, self._map_id, self._specular = assets, files, map_id, specular
        self._open: InUse[TileIndex, LoadedTile] = InUse()
        self._damaged: dict[TileIndex, tuple[str, list[File | None]]] = {}  # the error, and the files then
        self._texture_paths: set[Path] = set()  # of the ground, near and far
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
        return self._loaded(self._files.read(self._files.root_now(index), index), index)

    def get(self, index: TileIndex) -> LoadedTile | None:
        """As `read`, but a tile that is absent or damaged gives None. The damage goes into the summary."""
        return self._open.get(index) or self._unless_damaged(index, partial(self.read, index))

    @cached_property
    def stored_outlines(self) -> dict[TileIndex, NDArray[np.int16]]:
        """Those of the map's WDL."""
        return self._files.stored_outlines()

    def outline(self, index: TileIndex) -> NDArray[np.int16] | None:
        """A tile's heights as the WDL has them. If it has none, they are derived from the tile."""
        if index in self.stored_outlines:
            return self.stored_outlines[index]
        tile = self._open.get(index)
        heights = tile.heights if tile else self._unless_damaged(index, partial(self._files.heights, index))
        return None if heights is None else outline_of(heights).clip(-(2**15), 2**15 - 1).astype(np.int16)

    def far_tile(self, index: TileIndex, side: int) -> FarTile | None:
        """A tile as it looks from afar, or None if it is absent or damaged."""
        tile = self._unless_damaged(index, lambda: self._files.read(self._files.root_now(index), index))
        if tile is None:
            return None
        tilesets = self._prepare(tile, set(), by_height=False)
        return FarTile.colored(tile, tilesets, self.assets.liquids, side, self._files.stem_of(index))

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

    def reload(self, changed: set[Path]) -> Changes | None:
        """Read again the open tiles that rest on these files. With None, the whole map must be opened again.

        If a tile is damaged now, the error goes into the summary, and the tile stays as it was.
        """
        saved = {index for index in map(self._files.tile_of, changed) if index}
        wdl = {path for path in changed if path.suffix.lower() == ".wdl"}
        textures, others = changed & self._texture_paths, changed & self.assets.sources()
        if self._files.lone or any(
            not self._files.tile_of(path) for path in changed - wdl - textures - others
        ):
            return None
        if wdl:
            vars(self).pop("stored_outlines", None)
        stale, tiles = self.assets.forget(changed), {}
        for index, old in list(self._open.items()):
            kept = {name: thing for name, thing in old.opened.items() if thing not in stale}
            if index in saved or len(kept) < len(old.opened) or old.texture_paths & changed:
                del self._open[index]
                if new := self.get(index):
                    tiles[index], new.opened = new, kept
                else:
                    self._open[index] = old
        return Changes(tiles, None if wdl or textures else saved)

    def points(self, indices: Sequence[TileIndex]) -> NDArray[np.float64]:
        """Points round what the default view shows: all the tiles if they are few, else the middle one."""
        if not indices:
            return np.empty((0, 3))
        middle = np.mean(indices, axis=0)
        tiles = filter(None, map(self.get, sorted(indices, key=lambda index: math.dist(index, middle))))
        if (first := next(tiles, None)) is None:
            raise gx.GxError(self._damaged[indices[0]][0])
        together = len(indices) <= FEW_TILES and np.ptp(indices, axis=0).max() < _WIDEST_VIEW
        return np.concatenate([tile.points() for tile in (first, *(tiles if together else ()))])

    def _unless_damaged(self, index: TileIndex, read: Callable[[], T]) -> T | None:
        if index in self.indices and not self.is_damaged(index):
            files = self._files.found_now(index)  # now, since they may change while they are read
            try:
                return read()
            except gx.GxError as error:
                self._damaged[index] = str(error), files
                self.assets.summary.add_error(error)
        return None

    def _prepare(self, tile: Tile, paths: set[Path], *, by_height: bool) -> dict[int, OpenTileset]:
        """Give its liquids their types on this map, and open the tilesets that its layers use.

        Their files are added to `paths`.
        """
        pause()
        assets = self.assets.recording(self._texture_paths).recording(paths)
        if self._map_id == _OUTLAND:
            tile.liquids["type"][tile.liquids["old"] & (tile.liquids["type"] == OLD_MAGMA)] = _GREEN_MAGMA
        return {
            number: open_tileset(tile.tilesets[number], assets, specular=self._specular, by_height=by_height)
            for number in sorted(set(tile.layer_tilesets.ravel().tolist()) - {-1})
        }

    def _loaded(self, tile: Tile, index: TileIndex) -> LoadedTile:
        flags, paths = self._files.flags_for(tile), set[Path]()
        tilesets = self._prepare(tile, paths, by_height=bool(flags & HEIGHT_TEXTURING))
        loaded = LoadedTile(tile, index, self._files.stem_of(index), self.assets, tilesets, flags)
        loaded.texture_paths = paths
        self._recent.append(self._open.setdefault(index, loaded))
        return self._recent[-1]
