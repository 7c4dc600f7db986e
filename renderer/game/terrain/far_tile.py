"""A tile as it looks from afar: its outline, and small pictures of its colours, slopes and water."""

from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import renderer as gx
from renderer.formats.adt.grid import INNER
from renderer.formats.adt.tile import Tile
from renderer.formats.adt.wdl import CORNERS, MIDDLES, OUTLINE_HEIGHTS, outline_of
from renderer.formats.liquids import OCEAN
from renderer.game.terrain.tilesets import BARE, OpenTileset
from renderer.game.water.liquids import LiquidMeshes

CELLS = 128  # along a tile's side, and so the most texels that its pictures have there
_GREY, _LEVEL_AND_DRY = (128, 128, 128, 0), (128, 128, 0, 128)

_SHADER = gx.Shader(
    '#include "terrain/far.frag"',
    "FarGround",
    vertex='#include "terrain/far.vert"',
    defines={"RIPPLES": 0.01},  # the light that a flipbook adds to water, on average
    constants={"colored": 1.0, "shows_dry_and_wet": (1.0, 1.0)},
)
_mean_colors = WeakKeyDictionary[gx.Texture, NDArray[np.float32]]()


class FarTile(NamedTuple):
    mesh: gx.Mesh
    material: gx.Material

    @classmethod
    def outline(cls, heights: NDArray[Any]) -> "FarTile":
        """One with no colours, from the heights that a WDL has."""
        return cls(_mesh(heights, np.zeros(OUTLINE_HEIGHTS)), _outline_material())

    @classmethod
    def colored(
        cls, tile: Tile, tilesets: dict[int, OpenTileset], liquids: LiquidMeshes, side: int, name: str
    ) -> "FarTile":
        """One whose pictures have `side` texels each way."""
        colors, surface = _ground_colors(tile, tilesets), np.full((256, 8, 8, 4), _LEVEL_AND_DRY, np.float32)
        surface[..., :2] = tile.normals[:, INNER, :2] + np.float32(128)
        _flood(tile, liquids, colors, surface)
        pictures = [_picture(each, side) for each in (colors, surface)]
        heights = outline_of(tile.heights)
        mesh = _mesh(heights, (_liquid_levels(tile) - heights).clip(0))
        return cls(mesh, _material(pictures, f"{name} far ground", colored=True))


def _ground_colors(tile: Tile, tilesets: dict[int, OpenTileset]) -> NDArray[np.float32]:
    """(256, 8, 8, 4): the mean colour and gloss of each cell, mixed as ground.frag mixes them."""
    # The mean of each cell's texels, as (planes, 256, 8, 8).
    means = np.array([Image.fromarray(plane).reduce(8) for plane in tile.planes], np.float32) / 255
    means = means.reshape(4, -1, 16, 8, 16, 8).transpose(1, 0, 2, 4, 3, 5).reshape(-1, 256, 8, 8)
    weights, sunlit = np.concatenate([np.ones_like(means[:1]), means[:3], means[4:]]), 1 - means[3]
    if tile.eight_bit_alpha:
        weights[0] = 1 - weights[1:].sum(axis=0).clip(max=1)
    else:
        for layer in range(1, len(weights)):
            weights[:layer] *= 1 - weights[layer]
    palette = np.zeros((len(tile.tilesets) + 1, 4), np.float32)
    for number, tileset in {**tilesets, -1: BARE}.items():
        palette[number] = mean_color(tileset.texture) * (1, 1, 1, tileset.glossy)
    mixed = weights.reshape(-1, 256, 64).transpose(1, 2, 0) @ palette[tile.layer_tilesets]
    colors: NDArray[np.float32] = mixed.reshape(256, 8, 8, 4)
    colors[..., :3] *= (0.7 + 0.3 * sunlit)[..., None]
    colors[..., 3] *= sunlit
    if tile.colors is not None:
        colors[..., :3] *= tile.colors[:, INNER, 2::-1] / np.float32(127)
    return colors


def _flood(tile: Tile, liquids: LiquidMeshes, colors: NDArray[Any], surface: NDArray[Any]) -> None:
    """Paint in the liquids that lie above the ground."""
    for type in np.unique(tile.liquids["type"]).tolist():
        layers, look = tile.liquids[tile.liquids["type"] == type], liquids.materials(type)
        chunks = layers["chunk"]
        shown = layers["wet"] & (layers["heights"][:, :8, :8] > tile.heights[chunks][:, INNER])
        layer, row, column = shown.nonzero()
        cells = chunks[layer], row, column
        if look.molten:
            texture = look.material(0.0, indoors=False).stages[0].texture or BARE.texture
            colors[cells], surface[cells] = mean_color(texture) * (1, 1, 1, 0), _LEVEL_AND_DRY
        else:
            depths = look.along_ramp(layers["depths"][layer, row, column]).clip(0.01, 1)
            surface[(*cells, 2)] = 255
            surface[(*cells, 3)] = 127.5 + 127.5 * (depths if look.row.kind == OCEAN else -depths)


def _liquid_levels(tile: Tile) -> NDArray[np.float64]:
    """The height of the highest liquid at each point of the outline, or minus infinity."""
    levels, layers = np.full(OUTLINE_HEIGHTS, -np.inf), tile.liquids
    rows, columns = np.divmod(layers["chunk"].astype(np.intp), 16)
    points = {
        (row, column): CORNERS[rows + row // 8, columns + column // 8] for row in (0, 8) for column in (0, 8)
    }
    for (row, column), numbers in (points | {(4, 4): MIDDLES[rows, columns]}).items():
        wet = layers["wet"][:, min(row, 7), min(column, 7)]
        np.maximum.at(levels, numbers[wet], layers["heights"][wet, row, column])
    return levels


def mean_color(texture: gx.Texture) -> NDArray[np.float32]:
    """R, G, B and A, from 0 to 255."""
    if texture not in _mean_colors:
        # The smallest are unreliable.
        level = max(min(texture.levels, max(texture.size).bit_length() - 4) - 1, 0)
        _mean_colors[texture] = texture.to_array(level).mean(axis=(0, 1), dtype=np.float32)
    return _mean_colors[texture]


def _picture(cells: NDArray[np.float32], side: int) -> NDArray[np.uint8]:
    texels = cells.reshape(16, 16, 8, 8, 4).swapaxes(1, 2).reshape(CELLS, CELLS, 4)
    if side < CELLS:
        texels = texels.reshape(side, CELLS // side, side, -1, 4).mean(axis=(1, 3))
    return np.rint(texels).clip(0, 255).astype(np.uint8)


@cache
def _outline_material() -> gx.Material:
    """Its pictures have mips, as the others do, or llvmpipe would compile the program a second time."""
    return _material(
        [np.full((2, 2, 4), each, np.uint8) for each in (_GREY, _LEVEL_AND_DRY)], "horizon", colored=False
    )


def _material(pictures: list[NDArray[np.uint8]], name: str, *, colored: bool) -> gx.Material:
    """Its offset puts it in front of the detailed ground where the two overlap."""
    stages = [gx.Stage(gx.Texture.from_array(each), filter="LinearMipLinear") for each in pictures]
    return gx.Material(
        stages=stages,
        cull=False,
        polygon_offset=(-1, -2),
        shader=_SHADER,
        constants={"colored": float(colored)},
        name=name,
    )


def _mesh(heights: NDArray[Any], liquid_depths: NDArray[Any]) -> gx.Mesh:
    points, places, triangles = _grid()
    depths = np.column_stack([liquid_depths, liquid_depths])[points]
    return gx.Mesh.from_arrays(np.column_stack([places, heights[points]]), tc=depths, indices=triangles)


@cache
def _grid() -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """Each vertex's point of the outline and its place in cells, and four triangles for each chunk."""
    points = np.dstack([CORNERS[:16, :16], CORNERS[1:, :16], CORNERS[1:, 1:], CORNERS[:16, 1:], MIDDLES])
    corners = -8 * np.indices((16, 16)).reshape(2, -1, 1).transpose(1, 2, 0)
    places = corners - np.array([(0, 0), (8, 0), (8, 8), (0, 8), (4, 4)], np.intp)
    triangles = np.add.outer(5 * np.arange(256), (4, 0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0))
    return points.ravel(), places.reshape(-1, 2), triangles
