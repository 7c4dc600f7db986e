"""Comparing the tiles of one map: the heights of their edges, and the unique ids of their placements."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.files.file import base_name
from renderer.formats.adt.grid import TileIndex
from renderer.lint.findings import Finding
from renderer.lint.terrain.ground import STEP
from renderer.lint.terrain.placements import Placed

SIDES = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}  # the way to each neighbour
MOVED = 1.0  # yards; copies of one placement that are further apart are different placements


class TileSummary(NamedTuple):
    """What `compare_tiles` needs to know of a tile."""

    file: str
    map: str  # the same for all tiles that the client loads together
    place: TileIndex
    edges: Array  # the heights along each of SIDES, from the north-west
    placed: dict[str, Placed]  # by the noun for their kind


def edges_of(heights: Array) -> Array:
    """A summary's edges, from a tile's `outer_heights`."""
    edges = heights[0, :, 0], heights[:, -1, :, -1], heights[-1, :, -1], heights[:, 0, :, 0]
    return np.array(edges).reshape(len(SIDES), -1)


def compare_tiles(tiles: Iterable[TileSummary]) -> Iterator[Finding]:
    """Each fault between two tiles is reported for both."""
    maps: defaultdict[str, dict[TileIndex, TileSummary]] = defaultdict(dict)
    for tile in sorted(tiles, key=lambda tile: tile.file):
        maps[tile.map][tile.place] = tile
    for members in maps.values():
        yield from _steps(members)
        for noun in ("doodad", "building"):
            yield from _shared_ids(list(members.values()), noun)


def _steps(tiles: dict[TileIndex, TileSummary]) -> Iterator[Finding]:
    for (column, row), tile in tiles.items():
        for number, (side, (east, south)) in enumerate(SIDES.items()):
            if other := tiles.get((column + east, row + south)):
                gap = abs(tile.edges[number] - other.edges[number - 2]).max()
                if gap > STEP:
                    name = base_name(other.file)
                    message = f"it misses the edge of {name} by up to {gap:.3g} yards"
                    yield Finding(tile.file, "step", message, name, f"the {side} edge")


def _shared_ids(tiles: list[TileSummary], noun: str) -> Iterator[Finding]:
    """A placement that crosses tiles is listed in each under one id. Different placements must not be."""
    placed = [tile.placed[noun] for tile in tiles]
    ids = np.concatenate([each.unique_ids for each in placed])
    positions = np.concatenate([each.positions for each in placed])
    numbers: dict[str, int] = {}
    names = np.array([numbers.setdefault(name, len(numbers)) for each in placed for name in each.names], int)
    _, firsts, groups = np.unique(ids, return_index=True, return_inverse=True)
    moved = (abs(positions - positions[firsts][groups]) > MOVED).any(axis=1)
    differs = moved | (names != names[firsts][groups])  # from the first placement that has its id
    rivals = np.full(len(firsts), -1)
    rivals[groups[differs]] = np.flatnonzero(differs)
    others = np.where(differs, firsts[groups], rivals[groups])  # for each, a different one with its id, or -1
    starts = np.cumsum([0, *(len(each.names) for each in placed)])
    for number, tile in enumerate(tiles):
        own = others[starts[number] : starts[number + 1]]
        if len(clashing := np.flatnonzero(own >= 0)):
            other = int(own[clashing[0]])
            holder = int(np.searchsorted(starts, other, "right")) - 1
            rival = f"{noun} {other - starts[holder]} of {base_name(tiles[holder].file)}"
            message = f"its unique id, {ids[other]}, is also that of {rival}, which is another placement"
            yield Finding(
                tile.file, "repeated-unique-id", message, None, f"{noun} {clashing[0]}", len(clashing)
            )
