"""A tile's chunks sorted into a few materials, each of which holds the textures of many."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt import wdt
from renderer.formats.adt.tile import SCROLLS, UNLIT, Tile
from renderer.terrain.tilesets import BARE, OpenTileset

SLOTS = 15  # A material has 16 textures, and the first is the alpha maps. A height texture takes a slot too.

_SCROLL_DIRECTIONS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))
_SCROLL_PERIODS = (64, 48, 32, 16, 8, 4, 2, 1)  # in seconds


class GroundMaterials(NamedTuple):
    """How a tile's 256 chunks are drawn."""

    materials: list[gx.Material]
    material_of_chunk: NDArray[np.intp]
    layer_slots: NDArray[np.float32]  # (256, 4): where its material has each layer's texture, or -1


def ground_materials(
    tile: Tile, heights: NDArray[np.float32], tilesets: dict[int, OpenTileset], wdt_flags: int, name: str
) -> GroundMaterials:
    """`tilesets` has those of the tile that its layers use, by number."""
    # What fills a slot is a tileset together with the flags of the layer, which can make it scroll or glow.
    flags = np.where(tile.layer_flags & SCROLLS, tile.layer_flags & 0xFF, tile.layer_flags & UNLIT)
    paints = np.where(tile.layer_tilesets < 0, -1, (tile.layer_tilesets + 1) << 8 | flags)
    paints[:, 0] = paints[:, 0].clip(0)  # A chunk with no layers gets paint 0, the bare ground.
    chunks = [tuple(each) for each in paints.tolist()]

    by_height = bool(wdt_flags & wdt.HEIGHT_TEXTURING)
    slots = SLOTS // 2 if by_height else SLOTS
    groups: list[dict[int, None]] = []
    places = {}
    for layers in sorted(set(chunks)):
        needed = dict.fromkeys(paint for paint in layers if paint >= 0)
        number = next((n for n, group in enumerate(groups) if len(group | needed) <= slots), len(groups))
        groups += [{}] * (number == len(groups))
        groups[number] |= needed
        places[layers] = (
            number,
            *(list(groups[number]).index(paint) if paint >= 0 else -1 for paint in layers),
        )

    shader = _shader(slots, by_height, tile.eight_bit_alpha, tile.lamp_light is not None)
    maps = gx.Stage(gx.Texture(gx.EGxTexFormat.Abgr8888, tile.maps.shape[:2], tile.maps), filter="Linear")
    vertices = gx.Buffer(_vertex_rows(tile, heights))
    materials = []
    for group in groups:
        # Spare slots repeat a texture, so that all materials share one program.
        filled = [(tilesets.get((paint >> 8) - 1, BARE), paint & 0xFF) for paint in [*group] * slots][:slots]
        textures = [each.texture for each, _ in filled] + [each.heights for each, _ in filled] * by_height
        materials.append(
            gx.Material(
                stages=[maps, *(gx.Stage(each, filter="LinearMipLinear", wrap="Wrap") for each in textures)],
                cull=gx.EGxCull.Clockwise if wdt_flags & wdt.CEILING else gx.EGxCull.CounterClockwise,
                shader=shader,
                constants={"ground_vertices": vertices, **_slot_constants(filled)},
                name=f"{name} ground",
            )
        )
    table = np.array([places[layers] for layers in chunks])
    return GroundMaterials(materials, table[:, 0], table[:, 1:].astype(np.float32))


@cache
def _shader(slots: int, by_height: bool, eight_bit_alpha: bool, lamp_light: bool) -> gx.Shader:
    calls = " ".join(f"CALL({n}, texture{1 + n}, texture{1 + slots + n})" for n in range(slots))
    source = f"""
#define HEIGHT_TEXTURING {by_height:d}
#define EIGHT_BIT_ALPHA {eight_bit_alpha:d}
#define LAMP_LIGHT {lamp_light:d}
#define EACH_SLOT(CALL) {calls}
#include "terrain/ground.frag"
"""
    constants = {"ground_vertices": gx.Buffer(np.zeros((1, 4))), **_slot_constants([(BARE, 0)] * slots)}
    return gx.Shader(source, "Terrain", vertex='#include "terrain/ground.vert"', constants=constants)


def _slot_constants(filled: Sequence[tuple[OpenTileset, int]]) -> dict[str, object]:
    coords, looks = [], []
    for tileset, flags in filled:
        speed = 1 / _SCROLL_PERIODS[flags >> 3 & 7] if flags & SCROLLS else 0.0
        u, v = _SCROLL_DIRECTIONS[flags & 7]
        coords.append((tileset.repeats, u * speed, v * speed, 0))
        looks.append((bool(flags & UNLIT), tileset.glossy, tileset.height_scale, tileset.height_offset))
    return {"slot_coords": np.array(coords, np.float32), "slot_looks": np.array(looks, np.float32)}


def _vertex_rows(tile: Tile, heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """A row for each vertex: its height, then its normal, colour and lamp light as three bytes a float."""
    rows = np.empty((*tile.heights.shape, 4), np.float32)
    rows[..., 0] = heights
    x, y, z = np.moveaxis(tile.normals.astype(np.int32) + 128, -1, 0)
    rows[..., 1] = x << 16 | y << 8 | z
    rows[..., 2] = 0x7F7F7F if tile.colors is None else tile.colors.view("<u4")[..., 0] & 0xFFFFFF
    rows[..., 3] = 0 if tile.lamp_light is None else tile.lamp_light.view("<u4")[..., 0] & 0xFFFFFF
    return rows
