"""A small patch that is sound as the client reads it, and ways to damage its bytes.

The builders in tests/support leave out what our readers do not need, so their files are completed here.
The offsets are those of the formats' descriptions, and do not come from the readers' record types.
"""

import io
import struct
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from tests.support import adt_files, wmo_files
from tests.support.adt_files import Ground, Placed, Water, adt, wdt
from tests.support.blp_files import noisy_dxt_blp
from tests.support.chunk_files import chunk
from tests.support.creature_files import display
from tests.support.dbc_files import dbc
from tests.support.m2_effects import Emitter, Ribbon
from tests.support.m2_files import M2File, busy
from tests.support.wmo_files import Doodad, Fog, Material, maze

BLP = noisy_dxt_blp(1, 32, 32)
WOLF, HOUSE, ISLE = "Creature/Wolf/Wolf", "World/House", "World/Maps/Isle/Isle"
MODEL, SKIN, ANIM, GLOW = f"{WOLF}.m2", f"{WOLF}00.skin", f"{WOLF}0067-00.anim", "Spells/Glow.blp"
ROOT, GROUP = f"{HOUSE}.wmo", f"{HOUSE}_000.wmo"
WDT, WDL, TILE, EAST = f"{ISLE}.wdt", f"{ISLE}.wdl", f"{ISLE}_32_32.adt", f"{ISLE}_33_32.adt"
DISPLAYS, MODELS = "DBFilesClient/CreatureDisplayInfo.dbc", "DBFilesClient/CreatureModelData.dbc"
POINTER = b"version https://git-lfs.github.com/spec/v1\n" * 9
NAN = float("nan")


def put(data, place, code, *values):
    body = struct.pack(f"<{code}", *values)
    return data[:place] + body + data[place + len(body) :]


def word(data, place):
    return struct.unpack_from("<I", data, place)[0]


def start(data, tag):
    """Where the data of the first chunk with this tag begins."""
    return data.index(tag[::-1].encode()) + 8


def png():
    Image.new("RGB", (4, 4)).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def write(folder, files):
    for name, data in files.items():
        if data is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    return folder


def without(*names):
    return dict.fromkeys(names)


def bounded(files):
    """A built model's files, with bounds that hold it."""
    name, data = next(iter(files.items()))
    top = 8 * data.startswith(b"MD21")
    place = top + (0xA0 if word(data, top + 4) >= 264 else 0xB4)
    return files | {name: put(data, place, "7f", -3, -3, -3, 3, 3, 3, 5.2)}


def model(stem, **options):
    return bounded(M2File(**options).files(stem))


def wolf(version=264, **changes):
    effects = {"emitters": [Emitter(texture=1)], "ribbons": [Ribbon(textures=[1])]}
    return bounded(replace(busy(version), **effects | changes).files(WOLF))


def split(data):
    """(tag, data) for each chunk."""
    found = []
    while data:
        end = 8 + word(data, 4)
        found.append((data[:4][::-1].decode(), data[8:end]))
        data = data[end:]
    return found


def joined(chunks):
    return b"".join(chunk(tag, body) for tag, body in chunks)


def regrouped(data, edit):
    """A group's file, with the list of its inner chunks passed through a function."""
    return data[:12] + chunk("MOGP", data[20:88], joined(edit(split(data[88:]))))


def _whole_root(data):
    have = dict(split(data)) | {"MOLT": bytes(48)}
    counts = [
        len(have[tag]) // size for tag, size in (("MOMT", 64), ("MOGI", 32), ("MOPT", 20), ("MOLT", 48))
    ]
    have["MOHD"] = put(put(have["MOHD"], 0, "7I", *counts, 1, 1, 1), 0x24, "6f", 0, 0, 0, 8, 8, 8)
    order = "MVER MOHD MOTX MOMT MOGN MOGI MOSB MOPV MOPT MOPR MOVV MOVB MOLT MODS MODN MODD MFOG"
    return joined((tag, have.get(tag, b"")) for tag in order.split() if tag != "MOTX" or tag in have)


def _whole_group(data):
    def complete(chunks):
        have = dict(chunks) | {"MOLR": bytes(2), "MOBR": struct.pack("<2H", 0, 1)}
        for place in range(0, len(have["MOBA"]), 24):
            have["MOBA"] = put(have["MOBA"], place, "6h", 0, 0, 0, 8, 8, 8)
        nodes = (0, 1, 2, 0, 0, 4), (4, -1, -1, 1, 0, 0), (4, -1, -1, 1, 1, 0)
        have["MOBN"] = b"".join(struct.pack("<H2hHIf", *node) for node in nodes)
        have["MLIQ"] = wmo_files.liquid((0, 0, 1), [[0]])[8:]
        order = "MOPY MOVI MOVT MONR MOTV MOBA MOLR MODR MOBN MOBR MOCV MLIQ"
        return [(tag, have[tag]) for tag in order.split()]

    return regrouped(put(data, 28, "I", word(data, 28) | 0x1A01), complete)


def house(*materials, doodad="World\\Tree.mdx"):
    """One room in a shell, with one portal between them."""
    built = maze((1, 1, 1), doors=0, doodads=[Doodad(doodad)], fogs=[Fog(), Fog()])
    built.materials, built.groups[0].doodads = materials or [Material(["World\\Wall.blp"])], [0]
    return {
        name: _whole_root(data) if name == ROOT else _whole_group(data)
        for name, data in built.files(HOUSE).items()
    }


def tile(index=(32, 32), **options):
    """{name: bytes}. The building, which every tile lists, stands in the north-west of tile 32_32."""
    layers = [adt_files.Layer(0), adt_files.Layer(0, 100)]
    defaults = {
        "doodads": [Placed("World\\Tree.m2", (-10, -500, 0), 7)],
        "buildings": [Placed("World\\House.wmo", (-20, -500, 0), 8)],
        "ground": {0: Ground(layers)},
        "liquids": {0: [Water()]},
    }
    files = {
        f"{ISLE}_{index[0]}_{index[1]}{end}": data for end, data in adt(index, **defaults | options).items()
    }
    return {name: _whole_tile(data) for name, data in files.items()}


def _whole_tile(data):
    data = bytearray(data)
    if b"FDOM" in data and word(data, (modf := start(data, "MODF")) - 4):
        position = np.frombuffer(bytes(data), "<f4", 3, modf + 8)
        struct.pack_into("<6f", data, modf + 32, *position - 8, *position + 8)
    if b"NICM" in data:
        tags = "MCIN", "MTEX", "MMDX", "MMID", "MWMO", "MWID", "MDDF", "MODF", "MFBO", "MH2O"
        struct.pack_into("<10I", data, 24, *(max(data.find(tag[::-1].encode()) - 20, 0) for tag in tags))
        for entry in range(start(data, "MCIN"), start(data, "MCIN") + 4096, 16):
            struct.pack_into("<I", data, entry + 4, word(data, word(data, entry) + 4) + 8)
    return bytes(data)


def wdl(*tiles, height=0):
    offsets, first = np.zeros((64, 64), "<u4"), 12 + 8 + 4 * 4096
    for number, (column, row) in enumerate(tiles):
        offsets[row, column] = first + number * (8 + 1090)
    return (
        adt_files.VERSION + chunk("MAOF", offsets) + chunk("MARE", np.full(545, height, "<i2")) * len(tiles)
    )


def displays(*rows):
    return {DISPLAYS: dbc([display(1, 1, ["Grey", "ForNoSlot"]), *rows], 16)}


@cache
def sound(*kinds):
    """The whole patch's files; or those of "model", "building" or "map", with all that they name."""
    tree = model("World/Tree", textures=[(0, 0, "World\\Leaf.tga")]) | {"World/Leaf.blp": BLP}
    creature = wolf() | displays() | {GLOW: BLP, "Creature/Wolf/Grey.blp": BLP}
    creature[MODELS] = dbc([{0: 1, 2: "Creature\\Wolf\\Wolf.mdx"}], 28)
    building = house() | tree | {"World/Wall.blp": BLP}
    isle = tile() | {WDT: wdt([(32, 32)], 4), WDL: wdl((32, 32), (33, 32)), "Tileset/0.blp": BLP} | building
    parts = {"model": creature, "building": building, "map": isle}
    return {name: data for kind in kinds or parts for name, data in parts[kind].items()}
