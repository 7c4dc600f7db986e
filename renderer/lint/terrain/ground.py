"""The 256 chunks of a tile: where they lie, how they meet, and what they are painted with."""

import numpy as np

from renderer.arrays import Array, rows_in_spans
from renderer.formats.adt.alpha import SIDE
from renderer.formats.adt.grid import CHUNK, CHUNKS, OUTER, TileIndex, tile_corner
from renderer.formats.adt.map_chunks import MAX_LAYERS, MCLY, MapChunks
from renderer.formats.adt.tile import COMPRESSED, HAS_ALPHA, Tile
from renderer.formats.chunks import records
from renderer.lint.inspection import Inspection
from renderer.lint.records import owners
from renderer.lint.rows import check_ids
from renderer.lint.terrain.offsets import check_order_of_chunks, chunk_label

MAX_OLD_LAYERS = 4  # in a tile that is one file
SPIKE = 2000  # yards, within one chunk
STEP = 1.0  # yards; a smaller gap between two edges is hard to see


def check_places(inspection: Inspection, headers: Array, index: TileIndex | None) -> bool:
    """Each chunk stores its own row, column and corner. Say whether the tile is where its name says."""
    chunks, (rows, columns) = inspection.records(chunk_label), np.divmod(np.arange(CHUNKS), 16)
    check_order_of_chunks(chunks, headers)
    if index is None or chunks.finite(headers["corner"], "corner"):
        return True
    x, y = headers["corner"][:, :2].T
    north, west = tile_corner(index)
    right_x, right_y = north - rows * CHUNK, west - columns * CHUNK
    message = "its corner is at ({:.1f}, {:.1f}), but the file's name puts it at ({:.1f}, {:.1f})"
    return not chunks.forbid(
        "wrong-place", np.hypot(x - right_x, y - right_y) > 1, message, x, y, right_x, right_y
    )


def check_layers(inspection: Inspection, chunks: MapChunks, is_split: bool, textures: int) -> bool:
    """Each layer but the first has an alpha map. Say whether those all lie inside their chunk's MCAL."""
    stored, each = chunks.every("MCLY"), inspection.records(chunk_label)
    counts = chunks.sizes("MCLY") // MCLY.itemsize
    stated, most = (counts, MAX_LAYERS) if is_split else (chunks.headers["layer_count"], MAX_OLD_LAYERS)
    each.forbid("too-many", stated > most, f"it has {{}} layers; the most is {most}", stated)
    each.forbid("wrong-count", stated > counts, "it counts {} layers, but its MCLY has {}", stated, counts)
    each.forbid("stale-count", stated < counts, "it counts {} layers, but its MCLY has {}", stated, counts)
    counts = np.minimum(counts, stated)
    joined = b"".join(data[: n * MCLY.itemsize] for data, n in zip(stored, counts.tolist(), strict=True))
    rows, own, depth = records(joined, MCLY), owners(counts), rows_in_spans(0, counts)
    layers = inspection.records(lambda n: f"{chunk_label(own[n])}, layer {depth[n]}")
    layers.index(rows["texture"], textures, "texture")
    effects = rows["ground_effect"].astype(np.int32)
    check_ids(inspection, layers, effects, "GroundEffectTexture", (effects > 0) & (effects != 0xFFFF))
    mapped = (rows["flags"] & HAS_ALPHA > 0) & (depth > 0)
    layers.forbid("odd-value", (depth > 0) & ~mapped, "it lies over another layer, but has no alpha map")
    starts, room = rows["alpha"].astype(np.int64), chunks.sizes("MCAL")[own]
    least = np.where((rows["flags"] & COMPRESSED > 0) | is_split, 1, SIDE * SIDE // 2)
    message = "its alpha map starts at byte {:,} of MCAL, which has only {:,}"
    if layers.forbid("bad-offset", mapped & (starts + least > room), message, starts, room):
        return False
    lengths = np.where(np.roll(mapped, -1), np.roll(starts, -1), room) - starts
    is_plain = mapped & (rows["flags"] & COMPRESSED == 0)
    usual = np.median(lengths[is_plain]) if is_plain.any() else 0
    message = f"its alpha map has {{:,}} bytes, and the tile's others have {usual:,.0f}"
    is_short = layers.forbid("odd-value", mapped & (lengths < np.where(is_plain, usual, 1)), message, lengths)
    message = "its alpha map is flagged as compressed, but has the size of a plain one"
    layers.forbid(
        "odd-value", mapped & ~is_plain & (lengths == SIDE * SIDE) & (usual == SIDE * SIDE), message
    )
    return not is_short


def outer_heights(tile: Tile) -> Array:
    """(16, 16, 9, 9): by a chunk's row and column, the heights at the corners of its cells."""
    heights: Array = tile.heights[:, OUTER].reshape(16, 16, 9, 9)
    return heights


def check_surface(inspection: Inspection, tile: Tile) -> None:
    """Neighbouring chunks each store the heights of the edge that they share."""
    chunks, heights, gaps = inspection.records(chunk_label), outer_heights(tile), np.zeros((2, 16, 16))
    gaps[0, :-1] = abs(heights[:-1, :, -1] - heights[1:, :, 0]).max(axis=-1)
    gaps[1, :, :-1] = abs(heights[:, :-1, :, -1] - heights[:, 1:, :, 0]).max(axis=-1)
    for side, gap in zip(("south", "east"), gaps.reshape(2, -1), strict=True):
        chunks.forbid("step", gap > STEP, f"its {side} edge misses the next chunk's by {{:.3g}} yards", gap)
    rises = np.ptp(tile.heights, axis=1)
    chunks.forbid("odd-value", rises > SPIKE, "its heights span {:.0f} yards", rises)
    chunks.forbid("bad-normal", ~tile.normals.any(axis=(1, 2)), "all its normals are zero")
    check_ids(inspection, chunks, tile.areas, "AreaTable", tile.areas > 0)
