"""Finding the files of a map, from its WDT or from any file of one of its tiles."""

import re
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer import validate
from renderer.errors import MissingFileError, naming
from renderer.files.file import File
from renderer.files.lookup import Files
from renderer.formats.adt.grid import TileIndex
from renderer.formats.adt.tile import AdtFile, Tile, read_heights, read_tile
from renderer.formats.adt.wdl import read_wdl
from renderer.formats.adt.wdt import HEIGHT_TEXTURING, Wdt, is_wdt, read_wdt
from renderer.formats.parts import MAP_PART_SUFFIX, TILE_PART_SUFFIX, map_and_index
from renderer.formats.signatures import HEAD_BYTES
from renderer.game.assets import Assets
from renderer.game.sky.light_tables import map_folder
from renderer.loading import pause

_PART_NAME = re.compile(f"(.+){TILE_PART_SUFFIX}", re.IGNORECASE)
_SIDE_FILE_NAME = re.compile(f"(.+){MAP_PART_SUFFIX}", re.IGNORECASE)
_PARTS = ("", "_tex0", "_obj0")  # in the order of a WDT's file ids


def is_whole_map(file: File) -> bool:
    """Whether this is a WDT: by its content, or where that is damaged, by its name."""
    return is_wdt(file.read(HEAD_BYTES)) or file.name.lower().endswith(".wdt")


def wdt_of(map_id: int, data: Files) -> File:
    """The WDT of the map with this id in the data's Map.dbc."""
    folder = map_folder(data, validate.integer("map_id", map_id, 0))
    if (file := data.find(name := f"World/Maps/{folder}/{folder}.wdt")) is None:
        raise MissingFileError(f"map {map_id} is {name}, which is not found")
    return file


class MapFiles:
    """A whole map, or one tile. `lone` is that tile's root file, and `wdt` is None if it has none."""

    def __init__(self, assets: Assets) -> None:
        self._assets, self._search = assets, assets.search
        source = self._search.file
        self.wdt: Wdt | None = None
        self.lone: File | None = None
        self.lone_index: TileIndex | None = None  # as its name says
        if is_whole_map(source):
            source = self._whole_of(source, _SIDE_FILE_NAME, "map", ".wdt")
            self.name, self.wdt = source.stem, source.parse(read_wdt)
            return
        self.lone = self._whole_of(source, _PART_NAME, "tile", ".adt")
        self.name, self.lone_index = map_and_index(self.lone.stem)
        if file := self._search.find(f"World/Maps/{self.name}/{self.name}.wdt"):
            try:
                self.wdt = self._search.note(file).parse(read_wdt)
            except gx.GxError as error:
                assets.summary.add_error(error)

    @cached_property
    def roots(self) -> dict[TileIndex, File]:
        """The root file of each tile of a whole map. A listed tile that is not found is reported."""
        found = {}
        for index in self.wdt.tiles if self.wdt else ():
            if file := self._find(index, self.stem_of(index), 0):
                found[index] = file
            else:
                self._assets.summary.add_missing("tile", f"{self.stem_of(index)}.adt")
        return found

    def stored_outlines(self) -> dict[TileIndex, NDArray[np.int16]]:
        """What a whole map's WDL has. It has nothing if it is absent or damaged."""
        if file := None if self.lone else self._search.beside([f"{self.name}.wdl"]):
            try:
                return self._search.note(file).parse(read_wdl)
            except gx.GxError as error:
                self._assets.summary.add_error(error)
        return {}

    def stem_of(self, index: TileIndex) -> str:
        """The name of a tile's file, without its suffix."""
        return f"{self.name}_{index[0]}_{index[1]}"

    def read(self, file: File, index: TileIndex | None) -> Tile:
        """The tile with this root file."""
        root = self._search.note(file).parse(AdtFile)
        files = self.parts(index) if root.split else [None, None]
        tex, obj = (self._search.note(part).parse(AdtFile) if part else None for part in files)
        pause()
        with naming(file):
            tile = read_tile(root, tex, obj, self.wdt.flags if self.wdt else 0, pause)
        for text in tile.damage:
            self._assets.summary.add(gx.GxWarning("damaged-tile", text, file))
        return tile

    def heights(self, index: TileIndex) -> NDArray[np.float32]:
        """`Tile.heights` alone."""
        return self._search.note(self.root_now(index)).parse(lambda data: read_heights(AdtFile(data)))

    def tile_of(self, path: Path) -> TileIndex | None:
        """The tile that a file on disk is a part of, by its name."""
        stem = part[1] if (part := _PART_NAME.fullmatch(path.stem)) else path.stem
        name, index = map_and_index(stem)
        return index if path.suffix.lower() == ".adt" and name.lower() == self.name.lower() else None

    def root_now(self, index: TileIndex) -> File:
        """A tile's root file as it is now."""
        return self.lone or self._find(index, self.stem_of(index), 0) or self.roots[index]

    def found_now(self, index: TileIndex) -> list[File | None]:
        """The root, _tex0 and _obj0 files of a map's tile as they are now. After a save they are unequal."""
        return [self._find(index, self.stem_of(index), part) for part in range(len(_PARTS))]

    def parts(self, index: TileIndex | None) -> list[File | None]:
        """The _tex0 and _obj0 files of a split tile. One that is not found is reported."""
        stem, files = self.lone.stem if self.lone else self.stem_of(index or (0, 0)), []
        for number in 1, 2:
            files.append(self._find(index, stem, number))
            if files[-1] is None:
                self._assets.summary.add_missing("tile part", f"{stem}{_PARTS[number]}.adt")
        return files

    def flags_for(self, tile: Tile) -> int:
        """The WDT's flags. With no WDT, a tile whose textures have heights is taken to use them."""
        return (
            self.wdt.flags
            if self.wdt
            else HEIGHT_TEXTURING * any(each.height_scale for each in tile.tilesets)
        )

    def _find(self, index: TileIndex | None, stem: str, part: int) -> File | None:
        id = self.wdt.file_ids[index][part] if self.wdt and index in self.wdt.file_ids else 0
        return self._search.part(f"{stem}{_PARTS[part]}.adt", id)

    def _whole_of(self, source: File, part_name: re.Pattern[str], what: str, suffix: str) -> File:
        """The main file of the tile or map, if the source is named as another of its files."""
        if not (part := part_name.fullmatch(source.stem)) or is_wdt(source.read(HEAD_BYTES)):
            return source
        if (whole := self._search.beside([name := part[1] + suffix])) is None:
            raise gx.GxError(f"this is a part of the {what} {name}, which is not beside it", source)
        return whole
