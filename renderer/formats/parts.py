"""The names of the files that a model, a building or a map is split into."""

import re

from renderer.formats.adt.grid import TILES, TileIndex

GROUP_SUFFIX = r"_\d{3}(_lod\d)?"  # what the name of a building's group adds to that of its root
TILE_PART_SUFFIX = r"_(tex[01]|obj[01]|lod)"  # likewise for the other files of a split tile
MAP_PART_SUFFIX = r"_(occ|lgt|fogs|mpv|preload)"  # and for those of a map, from Draenor on
TILE_STEM = re.compile(r"(.+)_(\d{1,2})_(\d{1,2})")  # the map's name, and the tile's column and row

# How the name of a part ends. Each group is named for the suffix of the main file.
_ENDING = (
    r"(?i)(?P<m2>(_lod)?\d\d\.skin|\d{4}-\d\d\.anim|\.skel)$"
    rf"|(?P<wmo>{GROUP_SUFFIX}\.wmo)$|(?P<adt>{TILE_PART_SUFFIX}\.adt)$|(?P<wdt>{MAP_PART_SUFFIX}\.wdt)$"
)


def owner_name(name: str) -> str | None:
    """The name of the main file that a file of this name would be a part of."""
    match = re.search(_ENDING, name)
    return f"{name[: match.start()]}.{match.lastgroup}" if match else None


def map_and_index(stem: str) -> tuple[str, TileIndex | None]:
    """The map's name and the column and row, as far as the name of a tile's file gives them."""
    if not (named := TILE_STEM.fullmatch(stem)):
        return stem, None
    index = int(named[2]), int(named[3])
    return named[1], index if max(index) < TILES else None
