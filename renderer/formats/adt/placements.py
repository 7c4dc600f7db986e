"""MDDF and MODF: where doodads and buildings stand."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from renderer.formats.adt.grid import FARTHEST, MAP_CORNER
from renderer.formats.chunks import Chunks, Reference, name_at

_PLACE = [("name", "<u4"), ("unique_id", "<u4"), ("position", "<f4", 3), ("rotation", "<f4", 3)]
MDDF = np.dtype([*_PLACE, ("scale", "<u2"), ("flags", "<u2")])
MODF = np.dtype(
    [*_PLACE, ("box", "<f4", 6), *((name, "<u2") for name in ("flags", "set", "name_set", "scale"))]
)

DOODAD_BY_ID = 0x40
BUILDING_SCALED, BUILDING_BY_ID, BUILDING_WITH_SETS = 0x4, 0x8, 0x80


@dataclass(frozen=True, eq=False)
class TileObjects:
    """The doodads or the buildings of a tile. One that crosses tiles has the same unique id in each."""

    names: list[Reference]
    unique_ids: list[int]
    transforms: NDArray[np.float64]  # (n, 4, 4), into the world
    doodad_sets: list[tuple[int, ...]]  # of buildings only
    # Of buildings only: (n, 2, 3) corners in the world, or NaN where none is stored.
    boxes: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.names)

    def one_by_one(self) -> "list[TileObjects]":
        """Each placement by itself."""
        columns = self.names, self.unique_ids, self.transforms, self.doodad_sets, self.boxes
        rows: list[Any] = [[column[n : n + 1] for column in columns] for n in range(len(self))]
        return [TileObjects(*row) for row in rows]


def read_doodads(chunks: Chunks, referenced: NDArray[Any]) -> TileObjects:
    """`referenced` are the rows of MDDF that the tile's chunks name."""
    rows = _drawn(chunks.array("MDDF", MDDF), referenced)
    names = placed_names(rows, DOODAD_BY_ID, chunks["MMDX"], chunks.array("MMID", "<u4"))
    return TileObjects(names, rows["unique_id"].tolist(), placed_transforms(rows), [], np.empty((0, 2, 3)))


def read_buildings(chunks: Chunks, referenced: NDArray[Any], *, whole_map: bool = False) -> TileObjects:
    """Likewise for MODF. The building that is a `whole_map` is placed from the world's origin."""
    rows = _drawn(chunks.array("MODF", MODF), referenced)
    if whole_map:
        rows = rows[:1].copy()
        if "MWMO" in chunks and not (rows["flags"] & BUILDING_BY_ID).any():
            rows["name"] = 0
    offsets = np.zeros(1, np.uint32) if whole_map else chunks.array("MWID", "<u4")
    ranges, listed = chunks.array("MWDR", "(2,)<u4").tolist(), chunks.array("MWDS", "<u2")
    sets = []
    for flags, number in zip(rows["flags"].tolist(), rows["set"].tolist(), strict=True):
        if flags & BUILDING_WITH_SETS and number < len(ranges):
            first, last = ranges[number]
            sets.append(tuple(listed[first : last + 1][:256].tolist()))
        else:
            sets.append((number,))
    names = placed_names(rows, BUILDING_BY_ID, chunks["MWMO"], offsets)
    transforms = placed_transforms(rows, 0.0 if whole_map else MAP_CORNER)
    return TileObjects(names, rows["unique_id"].tolist(), transforms, sets, _boxes(rows))


@np.errstate(all="ignore")
def _boxes(rows: NDArray[Any]) -> NDArray[np.float64]:
    """Editors can leave a box empty, or where the building used to stand. Such a box is not believed."""
    corners = rows["box"].reshape(-1, 2, 3).astype(np.float64)
    low, high = corners[:, 0], corners[:, 1]
    holds = (low - 1 <= rows["position"]) & (rows["position"] <= high + 1)
    believed = (holds & (high - low > 1) & (high - low < FARTHEST))[:, ::2].all(axis=1)
    believed &= (low[:, 1] < high[:, 1]) & (abs(corners) < FARTHEST).all(axis=(1, 2))
    east, up, south = np.moveaxis(corners, 2, 0)
    boxes = np.sort(np.stack([MAP_CORNER - south, MAP_CORNER - east, up], axis=2), axis=1)
    boxes[~believed] = np.nan
    return boxes


def _drawn(rows: NDArray[Any], referenced: NDArray[Any]) -> NDArray[Any]:
    """The client draws only what a chunk names. A tile whose chunks name nothing at all shows everything."""
    if len(referenced):
        rows = rows[np.unique(referenced[referenced < len(rows)])]
    with np.errstate(invalid="ignore"):
        return rows[((abs(rows["position"]) < FARTHEST) & (abs(rows["rotation"]) < FARTHEST)).all(axis=1)]


def placed_names(rows: NDArray[Any], by_id: int, paths: memoryview, offsets: NDArray[Any]) -> list[Reference]:
    """Old editors leave junk in the flags, so a number that is a place among the names is no file id."""
    numbers = rows["name"].tolist()
    known = {number: name_at(paths, int(offsets[number])) for number in set(numbers) if number < len(offsets)}
    return [
        number if flags & by_id and number not in known else known.get(number, "")
        for number, flags in zip(numbers, rows["flags"].tolist(), strict=True)
    ]


def placed_transforms(rows: NDArray[Any], corner: float = MAP_CORNER) -> NDArray[np.float64]:
    """Files store x east, y up and z south, from the map's corner, and degrees about those axes."""
    scales = np.where((rows.dtype == MDDF) | (rows["flags"] & BUILDING_SCALED > 0), rows["scale"], 1024)
    east, up, south = rows["position"].astype(np.float64).T
    pitch, yaw, roll = np.radians(rows["rotation"].astype(np.float64)).T
    transforms = np.tile(np.eye(4), (len(rows), 1, 1))
    turned = _turns(2, yaw + np.pi) @ _turns(1, pitch) @ _turns(0, roll)
    transforms[:, :3, :3] = turned * (scales / 1024)[:, None, None]
    transforms[:, :3, 3] = np.stack([corner - south, corner - east, up], axis=1)
    return transforms


def _turns(axis: int, angles: NDArray[np.float64]) -> NDArray[np.float64]:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.tile(np.eye(3), (len(angles), 1, 1))
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angles)
    matrices[:, second, first] = np.sin(angles)
    matrices[:, first, second] = -np.sin(angles)
    return matrices
