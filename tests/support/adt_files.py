"""WDT and ADT files, built from Python values, in every layout that is read."""

import struct
from dataclasses import dataclass, field, replace

import numpy as np

from tests.support.blp_files import bgra_blp
from tests.support.chunk_files import chunk
from tests.support.dbc_files import dbc
from tests.support.m2_files import M2File

TILE = 1600 / 3
CHUNK, CELL, CORNER = TILE / 16, TILE / 128, 32 * TILE
VERSION = chunk("MVER", struct.pack("<I", 18))

# Cells south and east of a chunk's corner, for each of its 145 vertices.
VERTEX_CELLS = np.array(
    [(row / 2, column + row % 2 / 2) for row in range(17) for column in range(9 - row % 2)]
)


def corner(index):
    """The world's X and Y at a tile's north-west corner."""
    return CORNER - index[1] * TILE, CORNER - index[0] * TILE


@dataclass
class Layer:
    texture: int
    alpha: object = None  # one byte, or 64 by 64
    flags: int = 0
    ground_effect: int = 0


@dataclass
class Ground:
    """What one chunk is painted with."""

    layers: list = field(default_factory=lambda: [Layer(0)])
    shadow: object = None  # 64 by 64 truth values
    color: object = None  # R, G, B, or 145 of them
    lamp_light: object = None
    normal: object = (0, 0, 127)
    holes: object = 0  # a 16-bit mask, or 8 by 8 truth values
    complete: bool = True
    cell_layers: object = 0  # the layer whose clutter grows in each of the 8 by 8 cells
    no_clutter: object = False
    old_liquids: dict = field(default_factory=dict)  # {the chunk's flag: Water}


@dataclass
class Water:
    type: int = 1
    level: object = 0.0  # or a height for each vertex
    format: int = 0  # or None for a layer with no vertices
    cells: tuple = (0, 0, 8, 8)  # column, row, width, height
    wet: object = None
    depth: int = 100
    coords: object = (0, 0)
    liquid_object: int = 0  # is stored in place of the format


@dataclass
class Placed:
    name: object  # a path or a file id
    position: tuple  # in the world
    unique_id: int = 0
    rotation: tuple = (0, 0, 0)  # as stored
    scale: float = 1.0
    doodad_set: int = 0
    referenced: bool = True
    radius: float = 0.0  # of a building's stored box; with 0 that is left empty

    def start(self, names, origin=CORNER):
        x, y, z = self.position
        name = self.name if isinstance(self.name, int) else names.index(self.name)
        return struct.pack("<2I6f", name, self.unique_id, origin - y, z, origin - x, *self.rotation)

    def mddf(self, names):
        return self.start(names) + struct.pack(
            "<2H", round(1024 * self.scale), 0x40 * isinstance(self.name, int)
        )

    def modf(self, names, origin=CORNER):
        flags = 0x4 * (self.scale != 1) | 0x8 * isinstance(self.name, int)
        scale = round(1024 * self.scale) * (self.scale != 1)
        place = np.frombuffer(self.start(names, origin), "<f4", 3, 8)
        box = np.concatenate([place - self.radius, place + self.radius]) * bool(self.radius)
        return (
            self.start(names, origin)
            + box.astype("<f4").tobytes()
            + struct.pack("<4H", flags, self.doodad_set, 0, scale)
        )


def wdt(tiles=(), flags=0, building=None, file_ids=None):
    """`file_ids` gives each tile's root, obj0 and tex0."""
    main, maid = np.zeros((64, 64, 2), "<u4"), np.zeros((64, 64, 8), "<u4")
    for column, row in tiles:
        main[row, column, 0] = 1
        maid[row, column, [0, 1, 3]] = (file_ids or {}).get((column, row), 0)
    data = VERSION + chunk("MPHD", struct.pack("<I28x", flags | bool(building))) + chunk("MAIN", main)
    if building:
        data += chunk("MWMO", building.name.encode() + b"\0") + chunk(
            "MODF", building.modf([building.name], 0)
        )
    return data + (chunk("MAID", maid) if file_ids else b"")


def wdl(heights):
    """`heights` is {index: a function of the world's X and Y}. Tiles end in spare bytes, as is usual."""
    offsets, body, start = np.zeros((64, 64), "<u4"), b"", len(VERSION) + 8 + 4 * 64 * 64
    steps = np.concatenate(
        [np.indices((17, 17)).reshape(2, -1), np.indices((16, 16)).reshape(2, -1) + 0.5], 1
    )
    for (column, row), height in heights.items():
        offsets[row, column] = start + len(body)
        x, y = np.array(corner((column, row)))[:, None] - steps * CHUNK
        body += chunk("MARE", np.full(545, height(x, y)).astype("<i2")) + chunk("MAHO", bytes(32)) + bytes(32)
    return VERSION + chunk("MAOF", offsets) + body


def runs(data):
    """Compressed as an alpha map is."""
    stored, place = bytearray(), 0
    while place < len(data):
        piece = data[place : place + 127]
        if (same := len(piece) - len(piece.lstrip(piece[:1]))) > 2:
            stored += bytes([0x80 | same, piece[0]])
        else:
            same = len(piece[:11])
            stored += bytes([same]) + piece[:same]
        place += same
    return bytes(stored)


def _alpha(values, encoding):
    values = np.broadcast_to(np.asarray(values, np.uint8), (64, 64)).ravel()
    if encoding == 4:
        return (values[::2] // 17 | values[1::2] // 17 << 4).tobytes()
    return runs(values.tobytes()) if encoding == "runs" else values.tobytes()


def _bits(values):
    return np.packbits(np.asarray(values, bool).ravel(), bitorder="little").tobytes()


def _mh2o(liquids):
    headers, body = np.zeros((256, 3), "<u4"), bytearray(256 * 12)
    for number, layers in liquids.items():
        headers[number] = len(body), len(layers), 0
        body += bytes(24 * len(layers))
        for place, water in enumerate(layers):
            shape, offsets = (water.cells[3] + 1, water.cells[2] + 1), [0, 0]
            if water.wet is not None:
                offsets[0] = len(body)
                body += _bits(water.wet)
            if water.format is not None:
                offsets[1] = len(body)
                body += np.full(shape, water.level, "<f4").tobytes() * (water.format != 2)
                body += np.full((*shape, 2), water.coords, "<u2").tobytes() * (water.format in (1, 3))
                body += np.full(shape, water.depth, "u1").tobytes() * (water.format != 1)
            levels = np.min(water.level), np.max(water.level)
            fields = water.type, water.liquid_object or water.format or 0, *levels, *water.cells, *offsets
            struct.pack_into("<HHff4BII", body, headers[number, 0] + 24 * place, *fields)
    return headers.tobytes() + body[256 * 12 :]


def _mclq(flag, water):
    vertices = np.zeros((9, 9), [("data", "<u2", 2), ("height", "<f4")])
    vertices["data"], vertices["height"] = water.coords if flag >= 0x10 else (water.depth, 0), water.level
    cells = np.where(np.broadcast_to(True if water.wet is None else water.wet, (8, 8)), 0x44, 0x0F)
    return bytes(8) + vertices.tobytes() + cells.astype("u1").tobytes() + bytes(84)


def _mcnk(number, index, ground, height, encoding, references, split):
    """The chunk's data in the root, in _tex0 and in _obj0."""
    row, column = divmod(number, 16)
    x, y = np.subtract(corner(index), (row * CHUNK, column * CHUNK))
    heights = np.broadcast_to(height(x - VERTEX_CELLS[:, 0] * CELL, y - VERTEX_CELLS[:, 1] * CELL), 145)
    base = float(heights[0])
    layers, alphas = b"", b""
    for layer in ground.layers:
        flags = layer.flags | (0 if layer.alpha is None else 0x300 if encoding == "runs" else 0x100)
        layers += struct.pack("<4I", layer.texture, flags, len(alphas), layer.ground_effect)
        alphas += b"" if layer.alpha is None else _alpha(layer.alpha, encoding)
    normals = np.full((145, 3), ground.normal, "i1").tobytes()
    root = {"MCVT": chunk("MCVT", (heights - base).astype("<f4"))}
    for tag, color in (("MCCV", ground.color), ("MCLV", ground.lamp_light)):
        if color is not None:
            root[tag] = chunk(tag, np.pad(np.full((145, 3), color, "u1")[:, ::-1], ((0, 0), (0, 1))))
    root["MCNR"] = chunk("MCNR", normals, bytes(13)) if split else chunk("MCNR", normals) + bytes(13)
    tex = {"MCLY": chunk("MCLY", layers)}
    if ground.shadow is not None:
        tex["MCSH"] = chunk("MCSH", _bits(np.broadcast_to(ground.shadow, (64, 64))))
    tex["MCAL"] = chunk("MCAL", alphas) if split else chunk("MCAL") + alphas  # as in many real files
    doodads, buildings = (np.array(rows, "<u4") for rows in references)
    if not split:
        root |= {"MCRF": chunk("MCRF", doodads, buildings)} | tex
    if ground.old_liquids:
        root["MCLQ"] = chunk("MCLQ") + b"".join(_mclq(*item) for item in sorted(ground.old_liquids.items()))

    words, place = np.zeros(32, "<u4"), 8 + 128
    at = {
        "MCVT": 5,
        "MCNR": 6,
        "MCLY": 7,
        "MCRF": 8,
        "MCAL": 9,
        "MCSH": 11,
        "MCLQ": 24,
        "MCCV": 29,
        "MCLV": 30,
    }
    for tag, data in root.items():
        words[at[tag]], place = place, place + len(data)
        if tag in ("MCAL", "MCSH", "MCLQ"):
            words[at[tag] + 1] = len(data)
    flags = (ground.shadow is not None) | sum(ground.old_liquids) | 0x8000 * ground.complete
    if np.ndim(ground.holes):
        flags, words[5:7] = flags | 0x10000, np.frombuffer(_bits(ground.holes), "<u4")
    else:
        words[15] = ground.holes
    words[:5] = flags, column, row, len(ground.layers) * (not split), len(doodads)
    cell_layers = (
        (np.broadcast_to(ground.cell_layers, (8, 8)) << np.arange(0, 16, 2)).sum(axis=1).astype("<u2")
    )
    words[16:22] = np.frombuffer(
        cell_layers.tobytes() + _bits(np.broadcast_to(ground.no_clutter, (8, 8))), "<u4"
    )
    words[14], words[26:29] = len(buildings), np.array([x, y, base], "<f4").view("<u4")
    objects = chunk("MCRD", doodads) + chunk("MCRW", buildings)
    return words.tobytes() + b"".join(root.values()), b"".join(tex.values()), objects


def _names(tags, placed):
    names = list(dict.fromkeys(each.name for each in placed if isinstance(each.name, str)))
    stored = [name.encode() + b"\0" for name in names]
    offsets = np.cumsum([0, *map(len, stored)])[:-1].astype("<u4")
    return names, chunk(tags[0], *stored) + chunk(tags[1], offsets)


def adt(
    index=(32, 32),
    ground=None,
    *,
    height=lambda x, y: 0.0,
    textures=("Tileset\\0.blp",),
    encoding=8,
    liquids=None,
    doodads=(),
    buildings=(),
    split=False,
    texture_chunks=b"",
    gap=b"",
):
    """{suffix: bytes}. `ground` is a Ground, or {chunk number: Ground}. `encoding` is 4, 8 or "runs"."""
    plain = ground if isinstance(ground, Ground) else Ground()
    references = [[n for n, each in enumerate(kind) if each.referenced] for kind in (doodads, buildings)]
    parts = [
        _mcnk(n, index, ground.get(n, plain) if isinstance(ground, dict) else plain, height, encoding,
              ([], []) if n else references, split)
        for n in range(256)
    ]  # fmt: skip
    roots, texs, objs = ([chunk("MCNK", data) for data in file] for file in zip(*parts, strict=True))
    if textures and isinstance(textures[0], int):
        tex = chunk("MDID", np.array(textures, "<u4")) + texture_chunks
    else:
        tex = chunk("MTEX", *(name.encode() + b"\0" for name in textures)) + texture_chunks
    (models, model_names), (wmos, wmo_names) = (
        _names(("MMDX", "MMID"), doodads),
        _names(("MWMO", "MWID"), buildings),
    )
    obj = model_names + wmo_names + chunk("MDDF", *(each.mddf(models) for each in doodads))
    obj += chunk("MODF", *(each.modf(wmos) for each in buildings))
    water, start = chunk("MH2O", _mh2o(liquids)) if liquids else b"", VERSION + chunk("MHDR", bytes(64))
    if split:
        files = {
            ".adt": [start, water, *roots],
            "_tex0.adt": [VERSION, tex, *texs],
            "_obj0.adt": [VERSION, obj, *objs],
        }
        return {suffix: b"".join(pieces) for suffix, pieces in files.items()}
    before, index_rows = tex + obj + water + gap, np.zeros((256, 4), "<u4")
    index_rows[:, 0] = len(start) + 8 + 4096 + len(before) + np.cumsum([0, *map(len, roots)])[:-1]
    return {".adt": start + chunk("MCIN", index_rows) + before + b"".join(roots)}


def map_files(tiles, flags=0, name="Isle", listed=None):
    """{name: bytes} for a map's WDT and {index: what `adt` gave}."""
    stem = f"World/Maps/{name}/{name}"
    files = {f"{stem}.wdt": wdt(tiles if listed is None else listed, flags)}
    for (column, row), parts in tiles.items():
        files |= {f"{stem}_{column}_{row}{suffix}": data for suffix, data in parts.items()}
    return files


def plain_texture(*color):
    return bgra_blp(np.full((1, 1, 4), (*color, 255)[:4], np.uint8))


def example_map():
    """A map of one sloping tile, with all that it needs, so that it opens with no warning."""
    files = map_files({(32, 32): adt(height=lambda x, y: 0.1 * x)})
    return files | {"Tileset/0.blp": plain_texture(90, 140, 60)}


def clutter_files(*, old=False, weights=(3, 1, 0, 0), density=8, flags=0):
    """Effect 5 has a red plant and a blue one, which are squares that face north. `old` is 1.12's layout."""
    if old:
        effects, doodads = [[5, 0, 1, -1, -1, density, 0]], [[7, 0, "Red.mdl"], [8, 1, "Blue.mdl"]]
    else:
        effects, doodads = (
            [[5, 7, 8, 0, 0, *weights, density, 0]],
            [[7, "Red.mdx", flags], [8, "Blue.mdx", flags]],
        )
    files = {
        "DBFilesClient/GroundEffectTexture.dbc": dbc(effects),
        "DBFilesClient/GroundEffectDoodad.dbc": dbc(doodads),
    }
    for name, color in ("Red", (200, 0, 0)), ("Blue", (0, 0, 200)):
        files |= M2File(textures=[(0, 0, f"{name}.blp")]).files(f"World/NoDXT/Detail/{name}")
        files[f"World/NoDXT/Detail/{name}.blp"] = plain_texture(*color)
    return files


def lawn(*, old=False):
    """A map of one tile with clutter, and a horizon that has two more."""
    files = map_files({(32, 32): adt(ground=Ground([Layer(0, ground_effect=5)]))}) | clutter_files(old=old)
    hills = dict.fromkeys([(32, 32), (33, 33), (34, 34)], lambda x, y: -x / 9)
    return files | {"World/Maps/Isle/Isle.wdl": wdl(hills), "Tileset/0.blp": plain_texture(0, 90, 0)}


def samples():
    """Tiles with some of everything, each as its files by name, with the root first."""
    stripes = np.arange(64) // 8 * 17
    painted = Ground([Layer(0), Layer(1, stripes, 0xC9)], stripes > 50, (90, 127, 150), holes=0x41)
    old = replace(painted, complete=False, old_liquids={0x4: Water(), 0x10: Water()})
    water = [Water(5, 3.0, 0, (1, 1, 4, 4), np.eye(4)), Water(7, -2.0, 1), Water(2, 0.0, 2, liquid_object=42)]
    placed = [Placed("model.m2", (-50, -50, 0), number, (0, 30, 0)) for number in range(40)]
    tiles = [
        adt(ground=dict.fromkeys(range(40), old), textures="ab", encoding=4, doodads=placed),
        adt(ground=painted, textures="ab", encoding="runs", liquids=dict.fromkeys(range(40), water)),
        adt(ground=painted, textures=(1, 2), encoding="runs", buildings=placed, split=True),
    ]
    return [{f"a_32_32{suffix}": data for suffix, data in tile.items()} for tile in tiles]
