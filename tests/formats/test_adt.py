"""The WDT and ADT readers, on built files of every layout and on the real ones."""

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyglm import glm

import renderer as gx
from renderer.formats.adt.alpha import StoredMap, decode_alphas
from renderer.formats.adt.liquid_layers import liquids_of
from renderer.formats.adt.tile import AdtFile, read_tile
from renderer.formats.adt.wdt import read_wdt
from renderer.limits import MAX_LIQUID_LAYERS
from tests.support.adt_files import CELL, VERTEX_CELLS, Ground, Layer, Placed, Water, adt, corner, wdt
from tests.support.chunk_files import chunk
from tests.support.environment import game_tree

RANDOM = np.random.default_rng(5)
ALPHAS = RANDOM.integers(0, 16, (3, 64, 8)).repeat(8, axis=2).astype(np.uint8) * 17
ALPHAS[:, 5] = RANDOM.integers(0, 16, (3, 64)) * 17
SHADOW = RANDOM.random((64, 64)) < 0.5
PAINTED = [Layer(1), *(Layer(texture, alpha) for texture, alpha in zip((0, 2, 1), ALPHAS, strict=True))]


def read(files):
    return read_tile(*(AdtFile(data) for data in files.values()))


def maps_of(tile, number):
    row, column = divmod(number, 16)
    return np.moveaxis(tile.maps[row * 64 : row * 64 + 64, column * 64 : column * 64 + 64], -1, 0)


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("encoding", [4, 8, "runs"])
def test_layers_in_every_encoding_with_no_wdt(encoding, split):
    ground = {18: Ground(PAINTED, SHADOW, color=(1, 2, 3)), 19: Ground([])}
    tile = read(adt((3, 60), ground, textures=("a", "b", "c"), encoding=encoding, split=split))
    assert (tile.index, tile.split, tile.eight_bit_alpha) == ((3, 60), split, encoding != 4)
    assert [each.name for each in tile.tilesets] == ["a", "b", "c"]
    assert tile.layer_tilesets[17:20].tolist() == [[0, -1, -1, -1], [1, 0, 2, 1], [-1] * 4]
    assert (maps_of(tile, 18) == [*ALPHAS, SHADOW * 255]).all()
    assert not maps_of(tile, 33).any()
    assert tile.colors[17:19, 144, :3].tolist() == [[127] * 3, [3, 2, 1]]


def test_old_maps_repeat_their_63rd_row_and_column():
    tile = read(adt(ground={0: Ground(PAINTED, SHADOW, complete=False)}, textures="abc", encoding=4))
    expected = np.pad(np.array([*ALPHAS, SHADOW * 255])[:, :63, :63], ((0, 0), (0, 1), (0, 1)), "edge")
    assert (maps_of(tile, 0) == expected).all()


@given(st.lists(st.binary(max_size=200), min_size=1, max_size=4))
def test_runs_against_a_plain_loop(streams):
    def plain(data):
        out, place = b"", 0
        while place + 1 < len(data):
            count = data[place] & 0x7F
            taken = 1 if data[place] & 0x80 else count
            out += data[place + 1 : place + 1 + taken] * (count if data[place] & 0x80 else 1)
            place += 1 + taken
        return out[:4096].ljust(4096, b"\0")

    decoded = decode_alphas([StoredMap(data, True) for data in streams], 64, True)
    assert [each.tobytes() for each in decoded] == [plain(data) for data in streams]


def test_small_alpha_maps_are_enlarged():
    decoded = decode_alphas([StoredMap(bytes(range(256)), False)], 16, True)
    assert (decoded[0] == np.arange(256).reshape(16, 16).repeat(4, 0).repeat(4, 1)).all()


@pytest.mark.parametrize("split", [False, True])
def test_heights_and_holes(split):
    fine = RANDOM.random((8, 8)) < 0.3
    ground = {1: Ground(holes=1 << 6), 2: Ground(holes=fine, normal=(5, -6, 7))}
    tile = read(adt((32, 32), ground, height=lambda x, y: x - 2 * y, split=split))
    south, east = np.add(VERTEX_CELLS, (8, 24)).T * CELL
    assert tile.heights[19] == pytest.approx(2 * east - south, abs=1e-3)
    assert np.argwhere(tile.holes[1]).tolist() == [[2, 4], [2, 5], [3, 4], [3, 5]]
    assert (tile.holes[2] == fine).all()
    assert tile.normals[2, 144].tolist() == [5, -6, 7]


def test_a_gap_before_the_chunks_is_passed_over():
    assert read(adt(height=lambda x, y: 7, gap=bytes(8))).heights.min() == 7


@pytest.mark.parametrize("split", [False, True])
def test_placements(split):
    tree = Placed("Tree.mdx", (-10, -20, 30), 7, (15, 40, -25), 1.5)
    doodads = [Placed("Unseen.m2", (0, 0, 0), referenced=False), tree, Placed(4711, (np.nan, 0, 0))]
    tile = read(adt(doodads=doodads, buildings=[Placed(99, (1, 2, 3), 8, doodad_set=2)], split=split))
    expected = glm.translate(glm.vec3(-10, -20, 30))
    for degrees, axis in ((220, (0, 0, 1)), (15, (0, 1, 0)), (-25, (1, 0, 0))):
        expected = glm.rotate(expected, glm.radians(degrees), axis)
    assert (tile.doodads.names, tile.doodads.unique_ids) == (["Tree.mdx"], [7])
    assert tile.doodads.transforms[0] == pytest.approx(np.array(glm.scale(expected, glm.vec3(1.5))), abs=2e-3)
    assert (tile.buildings.names, tile.buildings.doodad_sets) == ([99], [(2,)])
    assert np.diag(tile.buildings.transforms[0]) == pytest.approx((-1, -1, 1, 1))


def test_texture_parameters():
    extra = chunk("MHID", np.array([0, 12], "<u4")) + chunk("MTXP", struct.pack("<IffI", 0x20, 2, 0.5, 0) * 2)
    assert read(adt(textures=(5, 6), split=True, texture_chunks=extra)).tilesets[1] == (6, 12, 0x20, 2, 0.5)


@pytest.mark.parametrize("liquid_object", [0, 500])
@pytest.mark.parametrize("format", [0, 1, 2, 3])
def test_mh2o(format, liquid_object):
    levels = np.arange(12).reshape(3, 4) + 5.0
    water = Water(7, levels, format, (2, 5, 3, 2), [[0, 0, 1], [0, 0, 0]], 33, (256, 512), liquid_object)
    first, second = liquids_of(read(adt(liquids={17: [water, Water(9, 80, None)]})).liquids)
    heights = [5] * 4 if format == 2 else [7, 8, 11, 12]
    cells = [(13, 12), (13, 13), (14, 12), (14, 13)]
    assert first.positions == pytest.approx(np.c_[np.multiply(cells, -CELL), heights])
    assert set(first.depths) == {255 if format == 1 else 33}
    assert first.coords == pytest.approx(np.tile((3, 6), (4, 1)) if format % 2 else np.multiply(cells, -0.25))
    assert (first.type, len(first.triangles), second.type, len(second.triangles)) == (7, 2, 9, 32)
    assert (set(second.positions[:, 2]), set(second.depths)) == ({80}, {255})


def test_magma_that_an_editor_saved_at_the_size_of_water():
    stored = adt(liquids={0: [Water(7, 9.0, 0, liquid_object=1)], 1: [Water(7, 9.0, 0, liquid_object=1)]})
    (magma,) = liquids_of(read(stored).liquids)
    assert (len(magma.triangles), set(magma.positions[:, 2])) == (64, {9})


def test_mclq():
    wet, levels = np.zeros((8, 8), bool), np.full((9, 9), np.finfo("f4").max)
    wet[0, 0], levels[:2, :2] = True, 4
    old = {0x4: Water(level=levels, wet=wet, depth=9), 0x10: Water(level=-3, coords=(256, 0))}
    river, magma = liquids_of(read(adt(ground={0: Ground(old_liquids=old)})).liquids)
    assert (river.type, river.positions[:, 2].tolist(), river.depths.tolist()) == (1, [4] * 4, [9] * 4)
    assert (magma.type, len(magma.triangles), magma.coords[0].tolist()) == (3, 128, [3, 0])


def test_wdt():
    read = read_wdt(wdt([(5, 9), (6, 2)], 0x84, file_ids={(5, 9): (10, 11, 12)}))
    assert (read.flags, read.tiles, read.file_ids[5, 9]) == (0x84, ((6, 2), (5, 9)), (10, 12, 11))
    dungeon = read_wdt(wdt(building=Placed("Cave.wmo", (0, 0, 0), rotation=(0, 180, 0)))).building
    assert dungeon.names == ["Cave.wmo"]
    assert dungeon.transforms[0] == pytest.approx(np.eye(4))


def test_refusals():
    whole = adt(liquids={0: [Water()]})[".adt"]
    cases = {
        "a tile has 256 MCNK chunks, but this has 1[0-9]+": whole[: len(whole) // 2],
        "must have version 18, but this has 17": whole[:8] + b"\x11" + whole[9:],
        "uses texture 4, but the tile names 1": adt(ground={9: Ground([Layer(4)])})[".adt"],
        "a height is not a number": adt(height=lambda x, y: np.nan)[".adt"],
        f"the limit is {MAX_LIQUID_LAYERS}": adt(liquids={0: [Water(format=None)] * (MAX_LIQUID_LAYERS + 1)})[
            ".adt"
        ],
    }
    for message, data in cases.items():
        with pytest.raises(gx.GxError, match=message):
            read({".adt": data})


def test_real_tiles_lie_where_their_names_say_and_their_normals_follow_their_slopes():
    paths = sorted(game_tree("").glob("*/world/maps/*/*.adt"))
    assert len(paths) >= 9
    for path in paths:
        tile = read({".adt": path.read_bytes()})
        assert tile.index == tuple(map(int, path.stem.split("_")[-2:]))
        north, west = (tile.heights[:, 72 - step] - tile.heights[:, 72 + step] for step in (17, 1))
        slopes = np.stack([-north, -west, np.full(256, 2 * CELL)], axis=1)
        dots = (slopes * tile.normals[:, 72]).sum(axis=1) / np.linalg.norm(slopes, axis=1) / 127
        assert dots.mean() > 0.95, path
        if tile.eight_bit_alpha:  # weights, which a wrong decoding would not keep to
            assert tile.maps[..., :3].sum(axis=2).max() <= 255, path
        if len(tile.doodads):
            middle = np.median(tile.doodads.transforms[:, :2, 3], axis=0)
            assert (abs(middle - corner(tile.index) + 64 * CELL) < 64 * CELL).all(), path


@pytest.mark.parametrize("place", [12, 16, 256 * 12 + 24 + 405 + 16, 256 * 12 + 24 + 405 + 20])
def test_a_short_record_of_liquid_costs_only_itself(place):
    """The places are those of chunk 1's offset and count of layers, and of its layer's two offsets."""
    data = bytearray(adt(liquids={n: [Water(level=n)] for n in range(3)})[".adt"])
    start = data.index(b"O2HM") + 8
    near_the_end = int.from_bytes(data[start - 4 : start], "little") - 2
    data[start + place : start + place + 4] = near_the_end.to_bytes(4, "little")
    tile = read({".adt": bytes(data)})
    assert (tile.liquids["chunk"].tolist(), tile.liquids["heights"][:, 0, 0].tolist()) == ([0, 2], [0, 2])
    assert len(tile.damage) == 1 and "in chunk 1" in tile.damage[0]
