"""A tile's chunks sorted into a few materials, each of which holds the textures of many."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import renderer as gx
from renderer.formats.adt import wdt
from renderer.formats.adt.tile import SCROLLS, UNLIT, Tile
from renderer.game.terrain.tilesets import BARE, OpenTileset

SLOTS = 15  # A material has 16 textures, and the first is the alpha maps. A height texture takes a slot too.

Layers = tuple[int, ...]  # the slot keys of a chunk, with -1 for each layer that it lacks

_RED, _ALPHA = 0, 3
_SCROLL_DIRECTIONS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))
_SCROLL_PERIODS = (64, 48, 32, 16, 8, 4, 2, 1)  # in seconds


class GroundMaterials(NamedTuple):
    """How a tile's 256 chunks are drawn."""

    materials: list[gx.Material]
    material_of_chunk: NDArray[np.intp]
    layer_slots: NDArray[np.float32]  # (256, layers): where its material has each layer's texture, or -1


class _Features(NamedTuple):
    """What a tile needs of the shader. Each is a #define of ground.frag."""

    height_texturing: bool
    eight_bit_alpha: bool
    lamp_light: bool
    eight_layers: bool
    scrolls: bool


class GroundTextures:
    """What a tile's chunks are painted with. `tilesets` has those that its layers use, by number."""

    def __init__(
        self,
        tile: Tile,
        heights: NDArray[np.float32],
        tilesets: dict[int, OpenTileset],
        wdt_flags: int,
        name: str,
    ) -> None:
        # A slot key says what a slot holds: a tileset, and the layer flags that make it scroll or glow.
        flags = np.where(tile.layer_flags & SCROLLS, tile.layer_flags & 0xFF, tile.layer_flags & UNLIT)
        slot_keys = np.where(tile.layer_tilesets < 0, -1, (tile.layer_tilesets + 1) << 8 | flags)
        slot_keys[:, 0] = slot_keys[:, 0].clip(0)  # A chunk with no layers gets the bare ground.
        self._chunks = [tuple(each) for each in slot_keys.tolist()]
        self._tilesets, self._name = tilesets, f"{name} ground"
        self._by_height = bool(wdt_flags & wdt.HEIGHT_TEXTURING)
        self.layer_count: int = slot_keys.shape[1]  # 4 or 8
        self._features = _Features(
            self._by_height,
            tile.eight_bit_alpha,
            tile.lamp_light is not None,
            eight_layers=self.layer_count > 4,
            scrolls=bool((flags & SCROLLS)[tile.layer_tilesets >= 0].any()),
        )
        self._cull = gx.EGxCull.Clockwise if wdt_flags & wdt.CEILING else gx.EGxCull.CounterClockwise
        maps = gx.Texture("Abgr8888", tile.maps.shape[1::-1], tile.maps)
        maps.name = f"{name} alpha maps and shadow"
        self._maps = gx.Stage(maps, filter="Linear")
        self._vertices = gx.Buffer(_vertex_rows(tile, heights))
        self._stages: dict[gx.Texture, gx.Stage] = {}
        self._made: dict[bool, GroundMaterials] = {}

    def materials(self, software: bool) -> GroundMaterials:
        """A GPU gets few materials with many slots, since it skips the slots that a chunk does not use.

        A software rasteriser reads them all, so there each set of textures is a material of its own.
        """
        if software not in self._made:
            slots = 0 if software else SLOTS // (1 + self._by_height)
            groups, numbers = _grouped(self._chunks, slots)
            # Spare slots repeat a texture, so that the materials share one program. In software that costs a
            # frame of a richly painted tile about 2%, and saves compiling up to three programs.
            slots = slots or (4 if max(map(len, groups)) > 2 else 0)
            materials = [self._material((group * SLOTS)[: max(slots, len(group))]) for group in groups]
            places = {
                layers: [number, *(groups[number].index(key) if key >= 0 else -1 for key in layers)]
                for layers, number in numbers.items()
            }
            table = np.array([places[layers] for layers in self._chunks])
            self._made[software] = GroundMaterials(materials, table[:, 0], table[:, 1:].astype(np.float32))
        return self._made[software]

    def _material(self, slot_keys: list[int]) -> gx.Material:
        filled = [(self._tilesets.get((key >> 8) - 1, BARE), key & 0xFF) for key in slot_keys]
        textures = [each.texture for each, _ in filled] + [
            each.heights for each, _ in filled if self._by_height
        ]
        if len(textures) > SLOTS:  # eight layers and their heights are one texture too many
            textures[-2:] = [_two_height_maps(*textures[-2:])]
        for texture in set(textures) - self._stages.keys():
            self._stages[texture] = gx.Stage(texture, filter="LinearMipLinear", wrap="Wrap")
        return gx.Material(
            stages=[self._maps, *map(self._stages.__getitem__, textures)],
            cull=self._cull,
            shader=_shader(len(slot_keys), self._features),
            constants={"ground_vertices": self._vertices, **_slot_constants(filled)},
            name=self._name,
        )


def _grouped(chunks: Sequence[Layers], slots: int) -> tuple[list[list[int]], dict[Layers, int]]:
    """Sort the chunks into groups whose keys fit so many slots. With 0 slots, only equal sets share a group.

    It gives each group's keys, and each chunk's group.
    """
    groups: list[set[int]] = []
    numbers = {}
    for layers in sorted(set(chunks)):
        needed = set(layers) - {-1}
        fitting = (n for n, group in enumerate(groups) if group == needed or len(group | needed) <= slots)
        numbers[layers] = number = next(fitting, len(groups))
        if number == len(groups):
            groups.append(set())
        groups[number] |= needed
    return [sorted(group) for group in groups], numbers


@lru_cache(maxsize=16)
def _two_height_maps(first: gx.Texture, second: gx.Texture) -> gx.Texture:
    """One texture that has the first's heights in alpha, as usual, and the second's in red."""
    size = max(first.width, second.width), max(first.height, second.height)
    alpha, red = (
        np.asarray(Image.fromarray(each.to_array()[..., 3]).resize(size)) for each in (first, second)
    )
    return gx.Texture.from_array(np.dstack([red, red, red, alpha]))


@cache
def _shader(slots: int, features: _Features) -> gx.Shader:
    """Its textures are the alpha maps, then each slot's colours, and then each slot's heights."""
    heights = [(1 + slots + n, _ALPHA) if 1 + slots + n <= SLOTS else (SLOTS, _RED) for n in range(slots)]
    defines: dict[str, int | str] = {
        **{name.upper(): int(value) for name, value in features._asdict().items()},
        "ADD_COLORS": " ".join(f"add_color({n}, texture{1 + n});" for n in range(slots)),
        "ADD_HEIGHTS": " ".join(
            f"add_height({n}, texture{k}, {channel});" for n, (k, channel) in enumerate(heights)
        ),
    }
    constants = {"ground_vertices": gx.Buffer(np.zeros((1, 4))), **_slot_constants([])}
    return gx.Shader(
        '#include "terrain/ground.frag"',
        "Terrain",
        vertex='#include "terrain/ground.vert"',
        constants=constants,
        defines=defines,
    )


def _slot_constants(filled: Sequence[tuple[OpenTileset, int]]) -> dict[str, object]:
    coords, looks = np.zeros((2, SLOTS, 4), np.float32)
    for slot, (tileset, flags) in enumerate(filled):
        speed = 1 / _SCROLL_PERIODS[flags >> 3 & 7] if flags & SCROLLS else 0.0
        u, v = _SCROLL_DIRECTIONS[flags & 7]
        coords[slot] = tileset.repeats, u * speed, v * speed, 0
        looks[slot] = bool(flags & UNLIT), tileset.glossy, tileset.height_scale, tileset.height_offset
    return {"slot_coords": coords, "slot_looks": looks}


def _vertex_rows(tile: Tile, heights: NDArray[np.float32]) -> NDArray[np.float32]:
    """A row for each vertex: its height, then its normal, colour and lamp light as three bytes a float."""
    rows = np.empty((*tile.heights.shape, 4), np.float32)
    rows[..., 0] = heights
    x, y, z = np.moveaxis(tile.normals.astype(np.int32) + 128, -1, 0)
    rows[..., 1] = x << 16 | y << 8 | z
    rows[..., 2] = 0x7F7F7F if tile.colors is None else tile.colors.view("<u4")[..., 0] & 0xFFFFFF
    rows[..., 3] = 0 if tile.lamp_light is None else tile.lamp_light.view("<u4")[..., 0] & 0xFFFFFF
    return rows
