"""ADT: one tile of a map, in one file or split into three."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from renderer.errors import GxError
from renderer.formats.adt import alpha, wdt
from renderer.formats.adt.grid import CHUNK, CHUNKS, FARTHEST, TILES, VERTICES, TileIndex, in_tiles
from renderer.formats.adt.liquid_layers import dry_unusable_cells, read_mclq, read_mh2o
from renderer.formats.adt.map_chunks import MAX_LAYERS, MapChunks
from renderer.formats.adt.placements import TileObjects, read_buildings, read_doodads
from renderer.formats.chunks import Bytes, Chunks, walk
from renderer.limits import MAX_TILE_TEXTURES

# Flags of a chunk.
HAS_SHADOW, _COMPLETE_MAPS, _FINE_HOLES = 0x1, 0x8000, 0x10000

# Flags of a layer. The lowest six bits are the direction and the speed of its scrolling.
SCROLLS, UNLIT, HAS_ALPHA, COMPRESSED = 0x40, 0x80, 0x100, 0x200

MAPS_SIDE = 16 * alpha.SIDE

MHDR_DATA = 20  # the place in the file from which the offsets in MHDR count

_MTXP = np.dtype([("flags", "<u4"), ("scale", "<f4"), ("offset", "<f4"), ("unused", "<u4")])


class Tileset(NamedTuple):
    """One of the textures that a tile's ground is painted with."""

    name: str | int  # a path, or the file id of its version with gloss
    height_name: str | int = 0  # the file id of its height texture, where files go by id
    flags: int = 0  # 0x1: it has no version with gloss and no heights. Bits 4 to 7 enlarge it.
    height_scale: float = 0.0
    height_offset: float = 1.0


@dataclass(frozen=True, eq=False)
class Tile:
    """Each array's first axis is the 256 chunks, in rows from the north-west."""

    index: TileIndex | None  # where its first chunk says that it lies
    split: bool
    heights: NDArray[np.float32]  # (256, 145), in the world
    normals: NDArray[np.int8]  # (256, 145, 3)
    colors: NDArray[np.uint8] | None  # (256, 145, 4): B, G, R, A, where 127 changes nothing
    lamp_light: NDArray[np.uint8] | None  # likewise, from Cataclysm; 0 changes nothing
    holes: NDArray[np.bool_]  # (256, 8, 8)
    areas: NDArray[np.uint32]
    tilesets: list[Tileset]
    layer_tilesets: NDArray[np.int64]  # (256, 4 or 8): a place in `tilesets`, or -1 where there is no layer
    layer_flags: NDArray[np.uint32]  # of the same shape
    eight_bit_alpha: bool  # such alphas are weights; 4-bit ones are painted over each other
    # (4, 1024, 1024) over the tile: the alphas of layers 1 to 3, and shadow. With eight layers,
    # 1024 more rows hold those of layers 4 to 7.
    planes: NDArray[np.uint8]
    ground_effects: NDArray[np.uint32]  # (256, 8, 8): each cell's GroundEffectTexture id, or 0 for no clutter
    liquids: NDArray[Any]  # of liquid_layers.LAYER
    doodads: TileObjects
    buildings: TileObjects
    damage: list[str]  # what was wrong with the parts that are left out

    @cached_property
    def maps(self) -> NDArray[np.uint8]:
        """The planes as the four channels of one picture."""
        return np.asarray(Image.merge("RGBA", [Image.fromarray(plane) for plane in self.planes]))


class AdtFile(Chunks):
    """The chunks of a whole tile, or of one file of a split tile."""

    def __init__(self, data: Bytes) -> None:
        super().__init__(data)
        wdt.check_version(self, "an ADT file")
        self.data, view = data, memoryview(data)
        # Editors leave gaps, which end a walk by size. The client does not mind, since it follows offsets.
        for offset in self._header_offsets():
            for tag, body in islice(walk(view[offset:]), 1):
                self._found.setdefault(tag, [body])
        if len(self.every("MCNK")) != CHUNKS and "MCIN" in self:
            listed = (found for offset in self._chunk_offsets() for found in islice(walk(view[offset:]), 1))
            self._found["MCNK"] = [body for tag, body in listed if tag == "MCNK"]

    @property
    def split(self) -> bool:
        """Whether this root's textures and objects are in two more files, _tex0 and _obj0."""
        return "MCIN" not in self and "MTEX" not in self

    def check_ends(self) -> None:
        """Refuse a file that ends in a chunk that its offsets lead to. `read_tile` takes what is there."""
        self.check_whole()
        last = max([0, *self._chunk_offsets(), *self._header_offsets()])
        if 0 <= len(self.data) - last < 8:
            raise GxError(f"cut short: it ends at byte {len(self.data):,}, where a chunk is to start")
        if last:
            Chunks(memoryview(self.data)[last:]).check_whole()

    def _header_offsets(self) -> list[int]:
        return [MHDR_DATA + offset for offset in self.array("MHDR", "<u4")[1:12].tolist() if offset]

    def _chunk_offsets(self) -> list[int]:
        return list(self.array("MCIN", "(4,)<u4")[:CHUNKS, 0].tolist())


def read_tile(
    root: AdtFile,
    tex: Chunks | None = None,
    obj: Chunks | None = None,
    wdt_flags: int = 0,
    pause: Callable[[], None] = lambda: None,
) -> Tile:
    """Raises a GxError if a file is damaged. A split tile without `tex` or `obj` lacks what they hold.

    `pause` is called between the parts of the work.
    """
    chunks = MapChunks(root, [part for part in (tex, obj) if part])
    tex, obj, flags = tex or root, obj or root, chunks.headers["flags"]
    tilesets = read_tilesets(tex)
    layers, counts = chunks.layers()
    damage = []
    if counts.max() > MAX_LAYERS:
        damage.append(f"a chunk has {counts.max()} layers, and only the first {MAX_LAYERS} are drawn")
        counts = counts.clip(max=MAX_LAYERS)
    present = np.arange(layers.shape[1]) < counts[:, None]
    if (highest := int(layers["texture"][present].max(initial=0))) >= len(tilesets) and present.any():
        raise GxError(f"damaged: a layer uses texture {highest}, but the tile names {len(tilesets)}")
    side = alpha.SIDE >> min(tex["MAMP"][0] if len(tex["MAMP"]) else 0, 4)
    pause()
    planes, eight_bit = _planes(chunks, layers, counts, side, wdt_flags)
    pause()
    liquids, faults = read_mh2o(root["MH2O"])
    if faults:
        others = f", and in {len(faults) - 1:,} more places" if len(faults) > 1 else ""
        damage.append(f"damaged: a liquid is left out: {faults[0]}{others}")
    old_liquids = read_mclq(chunks.every("MCLQ"), flags.tolist())
    liquids = np.concatenate([liquids, old_liquids[~np.isin(old_liquids["chunk"], liquids["chunk"])]])
    dry_unusable_cells(liquids)
    pause()
    doodads, buildings = chunks.references()
    normals = chunks.vertex_array("MCNR", np.array([0, 0, 127], np.int8))
    holes = _holes(chunks.headers)
    return Tile(
        index=_index(chunks.headers["corner"][0].tolist()),
        split=root.split,
        heights=_heights(chunks),
        normals=normals,
        colors=chunks.vertex_array("MCCV", np.full(4, 127, np.uint8)) if chunks.any("MCCV") else None,
        lamp_light=chunks.vertex_array("MCLV", np.zeros(4, np.uint8)) if chunks.any("MCLV") else None,
        holes=holes,
        areas=chunks.headers["area"],
        tilesets=tilesets,
        layer_tilesets=np.where(present, layers["texture"].astype(np.int64), -1),
        layer_flags=layers["flags"],
        eight_bit_alpha=eight_bit,
        planes=planes,
        ground_effects=_ground_effects(chunks.headers, layers["ground_effect"] * present) * ~holes,
        liquids=liquids,
        doodads=read_doodads(obj, doodads),
        buildings=read_buildings(obj, buildings),
        damage=damage,
    )


def read_heights(root: AdtFile) -> NDArray[np.float32]:
    """`Tile.heights` alone."""
    return _heights(MapChunks(root, []))


def _index(corner: list[float]) -> TileIndex | None:
    column, row = in_tiles(corner[0] - CHUNK / 2, corner[1] - CHUNK / 2)
    return (int(column), int(row)) if 0 <= column < TILES and 0 <= row < TILES else None


def _heights(chunks: MapChunks) -> NDArray[np.float32]:
    if chunks.sizes("MCVT").min() < VERTICES * 4:
        raise GxError(f"damaged or cut short: a chunk lacks the {VERTICES} heights of its MCVT")
    with np.errstate(invalid="ignore", over="ignore"):
        heights = chunks.vertex_array("MCVT", np.zeros(1, "<f4"))[..., 0] + chunks.headers["corner"][:, 2:]
        if not (abs(heights) < FARTHEST).all():
            raise GxError(f"damaged: a height is not a number between -{FARTHEST:.0f} and {FARTHEST:.0f}")
    return np.asarray(heights, np.float32)


def _holes(headers: NDArray[Any]) -> NDArray[np.bool_]:
    coarse = np.unpackbits(headers["holes"], axis=1, bitorder="little").reshape(-1, 4, 4)
    fine = np.unpackbits(headers["fine_holes"], axis=1, bitorder="little").reshape(-1, 8, 8)
    is_fine = (headers["flags"] & _FINE_HOLES)[:, None, None]
    return np.where(is_fine, fine, coarse.repeat(2, 1).repeat(2, 2)).astype(bool)


def _ground_effects(headers: NDArray[Any], of_layers: NDArray[np.uint32]) -> NDArray[np.uint32]:
    layers = headers["cell_layers"][..., None] >> np.arange(0, 16, 2) & 3
    allowed = np.unpackbits(headers["no_clutter"], axis=1, bitorder="little").reshape(-1, 8, 8) == 0
    effects: NDArray[np.uint32] = of_layers[np.arange(CHUNKS)[:, None, None], layers] * allowed
    return effects


def read_tilesets(tex: Chunks) -> list[Tileset]:
    """The textures that a tile names, in its own file or in its _tex0."""
    names: list[Any] = tex.array("MDID", "<u4")[: MAX_TILE_TEXTURES + 1].tolist()
    if not names and (paths := bytes(tex["MTEX"]).rstrip(b"\0")):
        names = paths.decode(errors="replace").split("\0", MAX_TILE_TEXTURES)
    if len(names) > MAX_TILE_TEXTURES:
        raise GxError(f"the tile names more than {MAX_TILE_TEXTURES} textures, which is the limit")
    tilesets = [Tileset(name) for name in names]
    for number, height_id in enumerate(tex.array("MHID", "<u4")[: len(names)].tolist()):
        tilesets[number] = tilesets[number]._replace(height_name=height_id)
    for number, flags in enumerate(tex.array("MTXF", "<u4")[: len(names)].tolist()):
        tilesets[number] = tilesets[number]._replace(flags=flags)
    for number, (flags, scale, offset, _) in enumerate(tex.array("MTXP", _MTXP)[: len(names)].tolist()):
        if math.isfinite(scale + offset):
            tilesets[number] = tilesets[number]._replace(
                flags=flags, height_scale=scale, height_offset=offset
            )
    return tilesets


def _planes(
    chunks: MapChunks, layers: NDArray[Any], counts: NDArray[Any], side: int, wdt_flags: int
) -> tuple[NDArray[np.uint8], bool]:
    numbers, starts = np.arange(layers.shape[1]), layers["alpha"].astype(np.int64)
    mapped = (numbers > 0) & (numbers < counts[:, None]) & (layers["flags"] & HAS_ALPHA > 0)
    # A map ends where the next one starts, or with its MCAL.
    follows = mapped[:, None] & (starts[:, None] > starts[..., None])
    ends = np.where(follows, starts[:, None], chunks.sizes("MCAL")[:, None, None]).min(axis=2)
    (owner, layer), data = mapped.nonzero(), chunks.every("MCAL")
    columns = owner, starts[mapped], ends[mapped], layers["flags"][mapped] & COMPRESSED > 0
    stored = [
        alpha.StoredMap(data[chunk][start:end], compressed)
        for chunk, start, end, compressed in zip(*(each.tolist() for each in columns), strict=True)
    ]
    wdt_says = bool(wdt_flags & wdt.EIGHT_BIT_ALPHA)
    eight_bit = alpha.are_8_bit(stored, side, wdt_says)

    chunk_flags = chunks.headers["flags"]
    partial = chunk_flags & _COMPLETE_MAPS == 0
    alphas = alpha.decode_alphas(stored, side, eight_bit)
    if not eight_bit and side == alpha.SIDE:
        alpha.fix_last_texels(alphas, partial[owner])
    shaded, shadow_maps = np.flatnonzero(chunk_flags & HAS_SHADOW), chunks.every("MCSH")
    shadows = alpha.decode_shadows([shadow_maps[chunk] for chunk in shaded.tolist()])
    alpha.fix_last_texels(shadows, partial[shaded])

    planes = np.zeros((4, 4 * layers.shape[1], alpha.SIDE, 16, alpha.SIDE), np.uint8)
    planes[np.where(layer < 4, layer - 1, layer - 4), owner // 16 + 16 * (layer >= 4), :, owner % 16] = alphas
    planes[3, shaded // 16, :, shaded % 16] = shadows
    return planes.reshape(4, -1, MAPS_SIDE), eight_bit
