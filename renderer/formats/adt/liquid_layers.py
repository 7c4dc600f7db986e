"""MH2O and MCLQ: the liquids of a tile, as layers that each cover some cells of one chunk."""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.formats.adt.grid import CELL, CHUNKS, FARTHEST
from renderer.formats.chunks import Bytes, records
from renderer.formats.liquids import Liquid
from renderer.limits import MAX_LIQUID_LAYERS

LAYER = np.dtype(
    [
        ("chunk", "u1"),
        ("type", "<u2"),  # a LiquidType id
        ("old", "?"),  # whether it comes from MCLQ
        ("wet", "?", (8, 8)),
        ("heights", "<f4", (9, 9)),
        ("depths", "u1", (9, 9)),
        ("has_coords", "?"),
        ("coords", "<u2", (9, 9, 2)),
    ]
)

_INSTANCE = struct.Struct("<HHff4BII")
_VERTEX_FORMATS = (("heights", "depths"), ("heights", "coords"), ("depths",), ("heights", "coords", "depths"))
_VERTEX_BYTES = {"heights": 4, "coords": 4, "depths": 1}
_FORMAT_BYTES = [sum(_VERTEX_BYTES[name] for name in arrays) for arrays in _VERTEX_FORMATS]

_OLD_VERTEX = np.dtype([("data", "<u2", 2), ("height", "<f4")])
OLD_BLOCK = np.dtype(
    [("levels", "V8"), ("vertices", _OLD_VERTEX, (9, 9)), ("cells", "u1", (8, 8)), ("flows", "V84")]
)
_OLD_TYPES = {0x4: 1, 0x8: 2, 0x10: 3, 0x20: 4}  # a chunk's flag, and the LiquidType that it stands for
OLD_MAGMA = 3

_WATER_REPEATS_A_YARD = 0.06
_MAGMA_REPEATS = 3 / 256

# A chunk of open water, level and of one depth, is a fan of 32 triangles in place of 128. It keeps every
# vertex of its rim, so that no crack opens toward its neighbours.
_RIM = [*range(0, 72, 9), *range(72, 80), *range(80, 8, -9), *range(8, 0, -1)]
_FAN = np.column_stack([[40] * len(_RIM), _RIM, np.roll(_RIM, -1)]).ravel()


class Instance(NamedTuple):
    type: int
    format: int
    lowest: float
    highest: float
    column: int
    row: int
    width: int
    height: int
    mask_offset: int
    vertex_offset: int


def read_instances(data: Bytes) -> tuple[list[tuple[int, Instance]], list[str]]:
    """Each record of MH2O with the number of its chunk, and what is wrong with those that are left out."""
    faults: list[str] = []
    if 0 < len(data) < CHUNKS * 12:
        return [], [f"MH2O has {len(data)} bytes, too few for its table of chunks"]
    stored = {}
    for chunk, (offset, count, _) in enumerate(chunk_headers(data).tolist()):
        try:
            stored[chunk] = _part(data, offset, count * _INSTANCE.size) if count else b""
        except GxError as error:
            faults.append(f"in chunk {chunk}, {error}")
    if (total := sum(map(len, stored.values())) // _INSTANCE.size) > MAX_LIQUID_LAYERS:
        raise GxError(f"MH2O has {total} layers; the limit is {MAX_LIQUID_LAYERS}")
    instances = [
        (chunk, Instance(*each)) for chunk in stored for each in _INSTANCE.iter_unpack(stored[chunk])
    ]
    return instances, faults


def chunk_headers(data: Bytes) -> NDArray[Any]:
    """For each chunk: the offset of its records in MH2O, their count, and the offset of its two masks."""
    return records(data[: CHUNKS * 12], "(3,)<u4")


def read_mh2o(data: Bytes) -> tuple[NDArray[Any], list[str]]:
    """The layers of Wrath and later, and what is wrong with each record that is left out."""
    instances, faults = read_instances(data)
    headers = chunk_headers(data).tolist()
    used = {len(data), *(offset for first, _, masks in headers for offset in (first, masks))}
    starts = sorted(used.union(*((each.mask_offset, each.vertex_offset) for _, each in instances)))
    layers, whole = np.zeros(len(instances), LAYER), np.ones(len(instances), bool)
    for number, (layer, (chunk, instance)) in enumerate(zip(layers, instances, strict=True)):
        layer["chunk"], layer["type"] = chunk, instance.type
        try:
            _read_instance(data, instance, starts, layer)
        except GxError as error:
            whole[number] = False
            faults.append(f"in chunk {chunk}, {error}")
    return layers[whole], faults


def _read_instance(data: Bytes, instance: Instance, starts: list[int], layer: Any) -> None:
    _, format, lowest, _, column, row, width, height, mask_offset, offset = instance
    if column + width > 8 or row + height > 8:
        raise GxError(f"it covers cells up to ({column + width}, {row + height}) of 8 by 8")
    wet: Any = True
    if mask_offset:
        mask = records(_part(data, mask_offset, -(-width * height // 8)), "u1")
        wet = np.unpackbits(mask, count=width * height, bitorder="little").reshape(height, width)
    layer["wet"][row : row + height, column : column + width] = wet
    layer["heights"], layer["depths"] = lowest, 255
    if not offset:
        return
    count = (width + 1) * (height + 1)
    room = starts[min(bisect_right(starts, offset), len(starts) - 1)] - offset
    fitting = max((size for size in _FORMAT_BYTES if size * count <= room), default=1)
    # The room that the vertices take tells the format of a LiquidObject id, whose tables we do not read.
    # It also tells where an editor has cut texture coordinates short, by saving each layer at water's size.
    if format >= len(_VERTEX_FORMATS) or 1 < fitting < _FORMAT_BYTES[format]:
        format = _FORMAT_BYTES.index(fitting)
    layer["has_coords"] = "coords" in _VERTEX_FORMATS[format]
    for name in _VERTEX_FORMATS[format]:
        target = layer[name][row : row + height + 1, column : column + width + 1]
        stored = _part(data, offset, count * _VERTEX_BYTES[name])
        target[...] = records(stored, target.dtype).reshape(target.shape)
        offset += len(stored)


def _part(data: Bytes, offset: int, size: int) -> Bytes:
    if offset + size > len(data):
        raise GxError(f"MH2O has {len(data)} bytes, but needs {offset + size}")
    return data[offset : offset + size]


def read_mclq(blocks: Sequence[Bytes], flags: Sequence[int]) -> NDArray[Any]:
    """The layers of tiles before Wrath, from each chunk's MCLQ and flags."""
    found = [
        (chunk, type, block)
        for chunk, data in enumerate(blocks)
        if len(data)
        for type, block in zip(
            (type for flag, type in _OLD_TYPES.items() if flags[chunk] & flag),
            records(data, OLD_BLOCK),
            strict=False,
        )
    ]
    layers = np.zeros(len(found), LAYER)
    for layer, (chunk, type, block) in zip(layers, found, strict=True):
        layer["chunk"], layer["type"], layer["old"] = chunk, type, True
        layer["wet"] = block["cells"] & 0xF != 0xF
        layer["heights"] = block["vertices"]["height"]
        if type >= OLD_MAGMA:
            layer["has_coords"], layer["coords"], layer["depths"] = True, block["vertices"]["data"], 255
        else:
            layer["depths"] = block["vertices"]["data"][..., 0] & 0xFF
    return layers


def dry_unusable_cells(layers: NDArray[Any]) -> NDArray[np.bool_]:
    """Make dry each wet cell that has a junk height at a corner, and give the mask of those cells.

    Sound files have junk only where dry cells meet.
    """
    with np.errstate(invalid="ignore"):
        junk = ~(abs(layers["heights"]) < FARTHEST)
    layers["heights"][junk] = 0
    dried = layers["wet"] & (junk[:, 1:, 1:] | junk[:, 1:, :-1] | junk[:, :-1, 1:] | junk[:, :-1, :-1])
    layers["wet"] &= ~dried
    return np.asarray(dried)


def liquids_of(layers: NDArray[Any]) -> Iterator[Liquid]:
    """The wet triangles of each liquid type, with X and Y counted from the tile's north-west corner."""
    for type in np.unique(layers["type"]).tolist():
        own = layers[layers["type"] == type]
        even = own["wet"].all(axis=(1, 2)) & ~own["has_coords"]
        for name in ("heights", "depths"):
            even &= (own[name] == own[name][:, :1, :1]).all(axis=(1, 2))
        layer, row, column = np.nonzero(own["wet"] & ~even[:, None, None])
        cells = ((layer * 9 + row) * 9 + column)[:, None] + (0, 9, 1, 1, 9, 10)
        corners = np.concatenate([cells.ravel(), (81 * np.flatnonzero(even)[:, None] + _FAN).ravel()])
        if not len(corners):
            continue
        used, triangles = np.unique(corners, return_inverse=True)
        layer, row, column = np.unravel_index(used, (len(own), 9, 9))
        down, across = np.divmod(own["chunk"][layer].astype(int), 16)
        x, y = (down * 8 + row) * -CELL, (across * 8 + column) * -CELL
        coords = np.where(
            own["has_coords"][layer, None],
            own["coords"][layer, row, column] * _MAGMA_REPEATS,
            np.stack([x, y], axis=1) * _WATER_REPEATS_A_YARD,
        )
        yield Liquid(
            type,
            np.stack([x, y, own["heights"][layer, row, column]], axis=1).astype(np.float32),
            own["depths"][layer, row, column],
            coords.astype(np.float32),
            triangles.reshape(-1, 3).astype(np.uint32),
        )
