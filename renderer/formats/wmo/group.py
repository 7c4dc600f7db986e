"""One group of a building: a room, or a part of its outside."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.errors import GxError
from renderer.formats.chunks import Bytes, Chunks, records
from renderer.formats.m2.arrays import check_indexes
from renderer.formats.wmo.root import BOX, COLOR, VECTOR, checked_chunks, limited
from renderer.gx.wmo import WmoGroupFlag

# fmt: off
MOGP = np.dtype([("name", "<i4"), ("description", "<i4"), ("flags", "<u4"), ("box", *BOX),
                 ("first_portal", "<u2"), ("portals", "<u2"), ("transition_batches", "<u2"),
                 ("interior_batches", "<u2"), ("exterior_batches", "<u2"), ("padding", "V2"),
                 ("fogs", "u1", 4), ("liquid", "<u4"), ("id", "<u4"), ("flags2", "<u4"), ("parent", "<i2"),
                 ("next_child", "<i2")])
MOBA = np.dtype([("box", "V10"), ("wide_material", "<u2"), ("first", "<u4"), ("length", "<u2"),
                 ("lowest", "<u2"), ("highest", "<u2"), ("flags", "u1"), ("material", "u1")])
MLIQ = np.dtype([("vertices", "<u4", 2), ("tiles", "<u4", 2), ("corner", *VECTOR), ("material", "<u2")])
# Water has a depth in its first byte, and magma has texture coordinates in the same place.
LIQUID_VERTEX = np.dtype({"names": ["depth", "coordinates", "height"], "formats": ["u1", ("<i2", 2), "<f4"],
                          "offsets": [0, 0, 4]})
# fmt: on

_MOGP_DATA = 20  # where it starts in the file, after MVER
LIQUID_TILE = 25 / 6  # yards on a side

_WIDE_MATERIAL, _SPLIT_CHILD, _DETAIL, _DRY = 0x2, 0x80, 0x4, 0xF


class LiquidGrid(NamedTuple):
    """MLIQ. Rows of both grids run along y, and columns along x."""

    corner: Array
    material: int
    vertices: Array
    tiles: Array

    @property
    def wet(self) -> Array:
        """For each tile, whether it holds liquid."""
        wet: Array = self.tiles & _DRY != _DRY
        return wet

    def corners(self, tiles: Array) -> tuple[Array, Array]:
        """The rows and columns of the vertices round the tiles of a mask, counter-clockwise from above."""
        rows, columns = tiles.nonzero()
        return rows[:, None] + np.array([0, 0, 1, 1]), columns[:, None] + np.array([0, 1, 1, 0])

    def positions(self, tiles: Array) -> Array:
        """(n, 3): the four corners of each of the tiles of a mask."""
        rows, columns = self.corners(tiles)
        x, y = self.corner[0] + columns * LIQUID_TILE, self.corner[1] + rows * LIQUID_TILE
        return np.stack([x, y, self.vertices["height"][rows, columns]], axis=-1).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Group:
    """The chunks of a group file. Every per-vertex array is as long as `positions`."""

    name: int  # an offset into the root's group names
    flags: WmoGroupFlag
    box: Array
    portals: range  # of the root's portal references
    transition_batches: int  # these come first, then the interior ones, then the exterior ones
    interior_batches: int
    fogs: list[int]
    parent: int | None  # a split group has no portals of its own, and is seen when its parent is
    modern: bool  # whether it has a chunk that only Draenor and later write
    ambient: Array | None  # in place of the root's. Real files store all bits set for none.
    positions: Array
    normals: Array
    coordinates: list[Array]
    light: Array | None  # colour set 0
    layer_weights: Array | None  # colour set 1
    blend_weights: Array | None  # MOC2
    indices: Array
    is_detail: Array  # for each triangle: whether the camera passes through it
    batch_ranges: list[tuple[int, int]]  # the first index and the number of indices
    batch_materials: Array
    transition_vertices: int  # how many of the first vertices belong to the transition batches
    doodads: Array
    liquid_type: int  # as stored; its meaning depends on the root's flags
    liquid: LiquidGrid | None

    @property
    def drawn_indices(self) -> int:
        """Of all batches together. Their ranges can overlap, so there can be more than the file holds."""
        return sum(length for _, length in self.batch_ranges)

    def batch_indices(self) -> Array:
        """The indices that its batches draw. Its other triangles are only for collision."""
        ranges = [self.indices[first : first + length] for first, length in self.batch_ranges]
        return np.concatenate([self.indices[:0], *ranges])


class GroupFile(Chunks):
    """The chunks after a group's header, as they are stored.

    They run to the end of the file. Converters misstate the size of MOGP, which the client ignores.
    """

    def __init__(self, data: Bytes) -> None:
        outer = checked_chunks(data)
        self.mogp, self.ends_early = outer.header("MOGP", MOGP), outer.lacking > 0
        super().__init__(memoryview(data)[_MOGP_DATA + MOGP.itemsize :])
        self.positions = self.array("MOVT", VECTOR)
        self.indices = self.array("MOVX", "<u4") if "MOVX" in self else self.array("MOVI", "<u2")
        self.batches = rows = self.array("MOBA", MOBA)
        self.batch_materials = np.where(
            rows["flags"] & _WIDE_MATERIAL, rows["wide_material"], rows["material"]
        )
        kinds = "transition", "interior", "exterior"
        self.counted_batches = sum(int(self.mogp[f"{kind}_batches"]) for kind in kinds)


def read_group(data: Bytes) -> Group:
    """The BSP tree is not read: testing the triangles themselves gives the same answers."""
    chunks = GroupFile(data)
    header = dict(zip(MOGP.names or (), chunks.mogp.item(), strict=True))
    if chunks.ends_early and len(chunks.batches) < chunks.counted_batches:
        raise GxError(f"cut short: it ends at byte {len(data):,}, before the last of its batches")
    flags, count = WmoGroupFlag(header["flags"]), len(chunks.positions)
    indices = chunks.indices[: len(chunks.indices) // 3 * 3]
    check_indexes(indices, count, "a triangle uses vertex", "vertices")
    batches = limited(chunks, "MOBA", MOBA, "batches")
    transition = batches[: header["transition_batches"]]
    colors = [_padded(records(chunk, COLOR), count) for chunk in chunks.every("MOCV")[:2] if len(chunk)]
    # With only the flag of set 1, the one chunk is set 1.
    light = colors.pop(0) if colors and (flags & WmoGroupFlag.COLORS or len(colors) > 1) else None
    faces = chunks.array("MPY2", ("<u2", 2)) if "MPY2" in chunks else chunks.array("MOPY", ("u1", 2))
    return Group(
        name=header["name"],
        flags=flags,
        box=header["box"],
        portals=range(header["first_portal"], header["first_portal"] + header["portals"]),
        transition_batches=header["transition_batches"],
        interior_batches=header["interior_batches"],
        fogs=header["fogs"].tolist(),
        parent=header["parent"] if header["flags2"] & _SPLIT_CHILD else None,
        modern="MDAL" in chunks,
        ambient=next((color for color in chunks.array("MDAL", COLOR) if color.min() < 255), None),
        positions=chunks.positions,
        normals=_padded(chunks.array("MONR", VECTOR), count),
        coordinates=[_padded(records(chunk, ("<f4", 2)), count) for chunk in chunks.every("MOTV")[:4]],
        light=light,
        layer_weights=colors[0] if colors and flags & WmoGroupFlag.SECOND_COLORS else None,
        blend_weights=_padded(chunks.array("MOC2", COLOR), count) if "MOC2" in chunks else None,
        indices=indices,
        is_detail=_padded(faces, len(indices) // 3)[:, 0] & _DETAIL > 0,
        batch_ranges=_ranges(batches, len(indices)),
        batch_materials=chunks.batch_materials,
        transition_vertices=int(transition["highest"][-1]) + 1 if len(transition) else 0,
        doodads=chunks.array("MODR", "<u2"),
        liquid_type=header["liquid"],
        liquid=_liquid(chunks) if len(chunks["MLIQ"]) else None,
    )


def _ranges(batches: Array, index_count: int) -> list[tuple[int, int]]:
    """Each batch's whole triangles."""
    ranges = list(zip(batches["first"].tolist(), (batches["length"] // 3 * 3).tolist(), strict=True))
    if (end := max((first + length for first, length in ranges if length), default=0)) > index_count:
        raise GxError(f"damaged or cut short: a batch ends at index {end:,}, but there are {index_count:,}")
    return ranges


def _padded(rows: Array, count: int) -> Array:
    """Exactly `count` rows. A chunk that the end of its file cuts short repeats its last row."""
    if len(rows) >= count:
        return rows[:count]
    return np.pad(rows, ((0, count - len(rows)), (0, 0)), "edge" if len(rows) else "constant")


def _liquid(chunks: Chunks) -> LiquidGrid:
    header, data = chunks.header("MLIQ", MLIQ), chunks["MLIQ"][MLIQ.itemsize :]
    (columns, rows), (across, along) = header["vertices"].tolist(), header["tiles"].tolist()
    tiles_start = columns * rows * LIQUID_VERTEX.itemsize
    if tiles_start + across * along > len(data) or across >= max(columns, 1) or along >= max(rows, 1):
        raise GxError(
            f"damaged or cut short: a liquid of {columns} by {rows} vertices and {across} by {along} tiles "
            f"is stored in {len(data):,} bytes"
        )
    return LiquidGrid(
        header["corner"],
        int(header["material"]),
        records(data[:tiles_start], LIQUID_VERTEX).reshape(rows, columns),
        records(data[tiles_start : tiles_start + across * along], "u1").reshape(along, across),
    )
