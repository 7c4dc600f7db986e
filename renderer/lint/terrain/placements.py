"""The doodads and buildings that a tile or a map places."""

from typing import NamedTuple

import numpy as np

from renderer.arrays import Array, box_corners, transformed
from renderer.files.file import File
from renderer.formats.adt.grid import FARTHEST, MAP_CORNER, TILE, TileIndex
from renderer.formats.adt.placements import (
    BUILDING_BY_ID,
    BUILDING_WITH_SETS,
    DOODAD_BY_ID,
    MDDF,
    MODF,
    placed_names,
    placed_transforms,
)
from renderer.formats.chunks import Chunks, Reference
from renderer.formats.wmo.root import MODS, MOHD
from renderer.gx.client import Client
from renderer.lint.inspection import Inspection, shared_reader
from renderer.lint.records import Records, overhang
from renderer.lint.stock import stock_name

STRAY = 300  # yards outside a tile; a large doodad that reaches into the tile can stand nearer than that


class Kind(NamedTuple):
    """Doodads or buildings: where a file keeps them."""

    noun: str
    suffix: str
    tag: str
    dtype: np.dtype[np.void]
    names: str  # the tags of the paths, and of their offsets
    offsets: str
    by_id: int  # the flag that makes a placement's name a file id


DOODADS = Kind("doodad", ".m2", "MDDF", MDDF, "MMDX", "MMID", DOODAD_BY_ID)
BUILDINGS = Kind("building", ".wmo", "MODF", MODF, "MWMO", "MWID", BUILDING_BY_ID)


class Placed(NamedTuple):
    """What tells placements of one kind apart. Each has an entry for every placement."""

    unique_ids: Array
    names: list[str]
    positions: Array


def check_placements(
    inspection: Inspection, kind: Kind, file: Chunks, referenced: Array, index: TileIndex | None
) -> Placed:
    """`referenced` has the placements that the tile's chunks list. The client draws no others."""
    rows, offsets = file.array(kind.tag, kind.dtype), file.array(kind.offsets, "<u4")
    records, is_listed = inspection.records(kind.noun), np.isin(np.arange(len(rows)), referenced)
    records.forbid("never-drawn", ~is_listed, "no chunk of the tile lists it")
    by_id = (rows["flags"] & kind.by_id > 0) & (rows["name"] >= len(offsets))
    if by_id.any():
        inspection.needs_client(Client.LEGION, "it names its files by id", kind.tag)
    records.index(rows["name"], len(offsets), "name", ~by_id)
    inspection.records(f"{kind.offsets} entry").index(offsets, len(file[kind.names]), "the name at byte")
    names = placed_names(rows, kind.by_id, file[kind.names], offsets)
    files = {}
    for name, number in {names[n]: n for n in np.flatnonzero(is_listed)[::-1].tolist()}.items():
        where = f"{kind.noun} {number}"
        if name:
            files[name] = inspection.needs(name, kind.suffix, f"missing-{kind.noun}", where)
        elif rows["name"][number] < len(offsets) and offsets[rows["name"][number]] < len(file[kind.names]):
            inspection.report("unnamed", "it has no name", where=where)
    if check_position(records, rows):
        if kind is DOODADS:
            _check_doodads(records, rows, index)
        else:
            _check_buildings(records, rows, [files.get(name) for name in names], index)
    return Placed(rows["unique_id"].copy(), _comparable(names), rows["position"].copy())


def check_position(records: Records, rows: Array) -> bool:
    """Say whether every placement has a position and a rotation that can be worked with."""
    faults = [
        records.forbid("not-finite", ~(abs(rows[field]) < FARTHEST), f"its {field} holds {{}}", rows[field])
        for field in ("position", "rotation")
    ]
    return not any(faults)


def _comparable(names: list[Reference]) -> list[str]:
    distinct = {name: stock_name(name) for name in set(names)}
    return [distinct[name] for name in names]


def _distance_from(index: TileIndex, lows: Array, highs: Array) -> Array:
    """How far boxes lie outside a tile. A stored point has its distances east and south at 0 and 2."""
    corner = np.multiply(index, TILE)
    distances: Array = np.maximum(corner - highs[:, ::2], lows[:, ::2] - corner - TILE).max(axis=1)
    return distances


def _check_doodads(records: Records, rows: Array, index: TileIndex | None) -> None:
    records.forbid("odd-value", rows["scale"] == 0, "its scale is 0")
    if index:
        distances = _distance_from(index, rows["position"], rows["position"])
        records.forbid(
            "stray-placement", distances > STRAY, "it lies {:.0f} yards outside the tile", distances
        )


def _check_buildings(
    records: Records, rows: Array, files: list[File | None], index: TileIndex | None
) -> None:
    """The client culls a building, and finds what collides with it, by the box in its placement."""
    if records.finite(rows["box"], "box"):
        return
    boxes, roots = rows["box"].reshape(-1, 2, 3), [_root_facts(file) if file else None for file in files]
    known = np.array([root is not None for root in roots], bool)
    sets = np.array([root.doodad_sets if root else 0 for root in roots], int)
    has_one_set = (rows["set"] > 0) & (rows["flags"] & BUILDING_WITH_SETS == 0)
    records.index(rows["set"], sets, "doodad set", known & has_one_set, "stale-index")
    is_empty = (boxes[:, 0] >= boxes[:, 1]).all(axis=1)
    records.forbid("wrong-bounds", is_empty, "its box is empty")
    own_boxes = np.reshape([root.box if root else np.zeros((2, 3)) for root in roots], (-1, 2, 3))
    x, y, z = np.moveaxis(transformed(box_corners(own_boxes), placed_transforms(rows)), -1, 0)
    stored = np.stack([MAP_CORNER - y, z, MAP_CORNER - x], axis=-1)
    beyond = overhang(np.stack([stored.min(axis=1), stored.max(axis=1)], axis=1), boxes)
    message = "the building reaches {:.3g} yards out of the placement's box"
    records.forbid("wrong-bounds", known & ~is_empty & (beyond > 2), message, beyond)
    apart = overhang(rows["position"][:, None], boxes)
    message = "it stands {:.0f} yards from its box"
    records.forbid("wrong-bounds", ~known & ~is_empty & (apart > 50), message, apart)
    if index:
        distances = _distance_from(index, boxes[:, 0], boxes[:, 1])
        far = ~is_empty & (distances > STRAY)
        records.forbid("stray-placement", far, "it lies {:.0f} yards outside the tile", distances)


class _RootFacts(NamedTuple):
    """What a placement is held to, from its building's root file."""

    doodad_sets: int
    box: Array


@shared_reader
def _root_facts(file: File) -> _RootFacts:
    chunks = file.parse(Chunks)
    return _RootFacts(len(chunks.array("MODS", MODS)), chunks.header("MOHD", MOHD)["box"].copy())
