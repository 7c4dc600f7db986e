"""Where grass, flowers and pebbles stand, by the client's rules. The random numbers are our own."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.formats.adt.grid import CELL, OUTER
from renderer.formats.table import Table

if TYPE_CHECKING:
    from renderer.game.terrain.loaded_tile import LoadedTile

PICKS = 16  # the cells that are picked in each chunk: `groundEffectDensity`, at its default
_LIST = 16  # entries in an effect's list of models
_USUAL_DENSITY, _MAX_DENSITY = 8, 64  # the first stands for 0, and the client's batches hold no more anyway
_STEEPEST = 0.4  # the least Z of a triangle's normal
_TILTS, _IGNORES_TINT = 0x1, 0x2  # flags of GroundEffectDoodad

PLANT = np.dtype(
    [
        ("doodad", np.intp),  # the number of its row in GroundEffectDoodad
        ("chunk", np.intp),
        ("position", float, 3),  # in the map
        ("axes", np.float32, (3, 3)),  # its turn, tilt and scale
        ("normal", np.float32, 3),  # of the ground's triangle
        ("color", np.float32, 3),
    ]
)


class GroundEffect(NamedTuple):
    """A row of GroundEffectTexture."""

    density: int  # plants in a cell that is picked
    doodads: list[int]  # sixteen numbers of rows in GroundEffectDoodad, with -1 for none


class GroundEffects:
    """The two tables. `is_old` says that they are of a client before Wrath."""

    def __init__(self, effects: Table, doodads: Table) -> None:
        self._effects, self.doodads, self.is_old = effects, doodads, "weights" not in effects.columns
        keys = doodads["tag" if self.is_old and "tag" in doodads.columns else "id"].tolist()
        self._rows = {key: row for row, key in enumerate(keys) if key != (-1 if self.is_old else 0)}
        self.flags = doodads["flags"] if "flags" in doodads.columns else np.zeros(len(doodads), np.uint32)

    def effect(self, id: int) -> GroundEffect:
        if not id or (row := self._effects.get(id)) is None:
            return GroundEffect(0, [-1] * _LIST)
        slots = [number & 3 for number in range(_LIST)]
        if not self.is_old:
            # Each slot is written as often as its weight says, and then all in turn until the list is full.
            # Later writes replace earlier ones, so only the last sixteen count.
            ends = np.cumsum(row["weights"])
            last = max(int(ends[-1]), _LIST)
            for write in range(last - _LIST, last):
                slots[13 * write & 15] = (
                    int(ends.searchsorted(write, "right")) if write < ends[-1] else write & 3
                )
        doodads = [self._rows.get(row["doodads"][slot], -1) for slot in slots]
        return GroundEffect(min(row["density"], _MAX_DENSITY) or _USUAL_DENSITY, doodads)


def random_numbers(seeds: NDArray[Any], counts: NDArray[Any]) -> NDArray[np.float64]:
    """From 0 to 1: the numbers at these places in the streams with these seeds. This is SplitMix64."""
    state = (seeds.astype(np.uint64) << np.uint64(32) | counts.astype(np.uint64)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state = (state ^ state >> np.uint64(shift)) * np.uint64(factor)
    numbers: NDArray[np.float64] = (state >> np.uint64(40)) / 2**24
    return numbers


def plants_of(tile: "LoadedTile", chunks: NDArray[np.intp], effects: GroundEffects) -> NDArray[Any]:
    """The PLANT rows of some chunks of a tile. They depend only on each chunk and its place."""
    seeds = (16 * tile.index[1] + chunks // 16) * 65536 + 16 * tile.index[0] + chunks % 16
    picked = (8 * random_numbers(seeds[:, None], np.arange(2 * PICKS))).astype(np.intp)
    columns, rows = picked[:, 0::2], picked[:, 1::2]
    ids, effect = np.unique(tile.ground_effects[chunks[:, None], rows, columns], return_inverse=True)
    densities, lists = map(np.array, zip(*map(effects.effect, ids.tolist()), strict=True))
    effect = effect.reshape(rows.shape)
    owner, pick, tuft = (np.arange(densities.max()) < densities[effect][..., None]).nonzero()
    chunk, row, column = chunks[owner], rows[owner, pick], columns[owner, pick]
    first = 2 * PICKS + 4 * (pick * _MAX_DENSITY + tuft)
    east, south, turn, size = 2 * random_numbers(seeds[owner], first + np.arange(4)[:, None]) - 1

    # The weights of the cell's four corners and its middle, in whichever of its triangles the plant stands.
    sums = np.stack([-east - south, east - south, south - east, east + south], axis=1)
    weights = np.column_stack([corners := sums.clip(0) / 2, 1 - corners.sum(axis=1)])
    vertices = chunk[:, None], OUTER[row, column][:, None] + (0, 1, 17, 18, 9)
    heights = tile.heights[vertices].astype(float)
    rises = (sums > 0) * (heights[:, :4] - heights[:, 4:]) / CELL
    normals = np.column_stack([rises @ [(-1, -1), (-1, 1), (1, -1), (1, 1)], np.ones(len(rises))])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)

    plants = np.zeros(len(chunk), PLANT)
    doodad = plants["doodad"] = lists[effect[owner, pick], (pick + tuft) % _LIST]
    flags = np.append(effects.flags, 0)[doodad]
    cells = np.stack(
        [chunk // 16 * 8 + row + (1 + south) / 2, chunk % 16 * 8 + column + (1 + east) / 2], axis=1
    )
    plants["position"] = np.column_stack([tile.corner - cells * CELL, (heights * weights).sum(axis=1)])
    plants["chunk"], plants["normal"] = chunk, normals
    ups = np.where((flags & _TILTS)[:, None], normals, (0, 0, 1))
    scales = 1 + (0.1 if effects.is_old else 0.33) * size
    plants["axes"] = _axes(ups, np.pi * (turn + 1)) * scales[:, None, None]
    tints = (
        1.0
        if tile.colors is None
        else np.einsum("nv,nvc->nc", weights, tile.colors[vertices][..., 2::-1]) / 127
    )
    shaded = tile.is_shaded(*(cells * 8).astype(np.intp).T)[:, None]
    plants["color"] = np.where((flags & _IGNORES_TINT)[:, None], 1, np.minimum(tints, 1))
    plants["color"] *= np.where(shaded, 0.75 if effects.is_old else 0.7, 1)
    kept: NDArray[Any] = plants[(doodad >= 0) & (effects.is_old | (normals[:, 2] >= _STEEPEST))]
    return kept


def _axes(ups: NDArray[np.float64], yaws: NDArray[np.float64]) -> NDArray[np.float64]:
    """(n, 3, 3): rotations that turn by these angles, and take +Z to these directions."""
    sides = np.cross(ups, np.column_stack([np.cos(yaws), np.sin(yaws), np.zeros(len(yaws))]))
    sides /= np.linalg.norm(sides, axis=1, keepdims=True)
    return np.stack([np.cross(sides, ups), sides, ups], axis=2)
