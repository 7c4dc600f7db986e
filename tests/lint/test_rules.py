"""Each rule on a built file that trips it, and on a neighbour that is as near to that as is allowed."""

import struct
from typing import NamedTuple

import pytest

from renderer.lint.rules import RULES
from tests.lint.patch import (
    ANIM,
    BLP,
    DISPLAYS,
    EAST,
    GLOW,
    GROUP,
    HOUSE,
    MODEL,
    MODELS,
    NAN,
    POINTER,
    ROOT,
    SKIN,
    TILE,
    WDL,
    WDT,
    WOLF,
    displays,
    house,
    joined,
    model,
    png,
    put,
    regrouped,
    sound,
    split,
    start,
    tile,
    wdl,
    without,
    wolf,
    word,
    write,
)
from tests.support import adt_files
from tests.support.adt_files import Ground, Placed, Water, wdt
from tests.support.blp_files import noisy_dxt_blp, noisy_palette_blp, palette_blp, solid_dxt_blp, with_entry
from tests.support.creature_files import display
from tests.support.dbc_files import dbc
from tests.support.m2_effects import SPLINE, TAIL, Emitter, Ribbon
from tests.support.m2_files import Bone, Clip, Layer, Quad, Track, busy, constant
from tests.support.wmo_files import Material

SOUND = sound()
TREE, TREE_SKIN = "World/Tree.m2", "World/Tree00.skin"


class Case(NamedTuple):
    """`bad` and `good` are changes to the sound patch. With no `good`, that patch is the neighbour."""

    name: str
    file: str
    where: str | None
    bad: dict
    good: dict | None = None


def poke(name, file, where, place, code, bad, good=None):
    """The case for one number at one place in a file."""
    bad, good = (
        None if value is None else {file: put(SOUND[file], place, code, value)} for value in (bad, good)
    )
    return Case(name, file, where, bad, good)


def array(file, field):
    """Where the records of the array whose count is at `field` begin."""
    return word(SOUND[file], field + 4)


def cut(name, lost):
    return {name: SOUND[name][:-lost]}


def with_array(field, code, *values, data=SOUND[MODEL], count=None):
    """The model with an array of these numbers, in place of the one whose count is at `field`."""
    pointed = put(data, field, "2I", count or len(values), len(data))
    return {MODEL: pointed + struct.pack(f"<{len(values)}{code}", *values)}


def sequence_lookup(first):
    return with_array(0x24, "h", first, 1, 2, 3, -1)


def one_layer(**options):
    return model("World/Tree", quads=[Quad([Layer(**options)])], textures=[(0, 0, GLOW)])


def emitter(**options):
    return wolf(emitters=[Emitter(**{"texture": 1} | options)])


def with_levels(count, **skins):
    files = {f"{WOLF}{level:02}.skin": SOUND[SKIN] for level in range(min(count, 4))}
    files |= {f"{WOLF}0{level[-1]}.skin": data for level, data in skins.items()}
    return files | {MODEL: put(with_array(0x78, "H", 0, 1, 2, *[0] * 80)[MODEL], 0x44, "I", count)}


def section_bones(count):
    return put(SOUND[SKIN], SECTION + 12, "H", count)


def collision(*indices, normals=1):
    data = with_array(0xD8, "H", *indices, data=put(SOUND[MODEL], 0xBC, "7f", 0, 0, 0, 1, 1, 1, 1))[MODEL]
    data = with_array(0xE0, "f", 0, 0, 0, 1, 0, 0, 0, 1, 0, data=data, count=3)[MODEL]
    return with_array(0xE8, "f", *[0, 0, 1] * normals, data=data, count=normals)


def with_vertices(count):
    data = SOUND[MODEL]
    return {
        MODEL: put(data, 0x3C, "2I", count, len(data))
        + data[VERTEX:][: 12 * 48]
        + data[VERTEX:][:48] * (count - 12)
    }


def keys(*pairs):
    return wolf(bones=[Bone(translation=Track(pairs)), *busy().bones[1:]])


SEQUENCE, BONE, VERTEX, TEXTURE = (array(MODEL, field) for field in (0x1C, 0x2C, 0x3C, 0x50))
ATTACHMENT, CAMERA, RIBBON, EMITTER = (array(MODEL, field) for field in (0xF0, 0x110, 0x120, 0x128))
SECTION, BATCH = array(SKIN, 0x1C), array(SKIN, 0x24)
MODEL_CASES = [
    Case("damaged", MODEL, None, cut(MODEL, 200)),
    Case("damaged", SKIN, None, cut(SKIN, 30)),
    Case("damaged", ANIM, "bone 1, rotation", cut(ANIM, 16)),
    Case("damaged", ANIM, None, {ANIM: POINTER}),
    poke("damaged", MODEL, None, 4, "I", 999),
    Case("damaged", MODEL, None, with_array(0xD8, "H", 0, count=3)),  # collision triangles
    poke("damaged", MODEL, "the header's lights", 0x10C, "I", len(SOUND[MODEL]) + 1, len(SOUND[MODEL])),
    poke("damaged", MODEL, "bone 0, translation", BONE + 24, "I", 10**6),
    Case("version", MODEL, None, wolf(272)),
    Case("version", MODEL, None, wolf(256) | without(SKIN, ANIM)),
    Case("missing-skin", MODEL, "level of detail 0", without(SKIN)),
    Case("missing-skin", MODEL, "level of detail 1", with_levels(2, level1=None), with_levels(2)),
    Case("missing-anim", MODEL, "sequence 2", without(ANIM)),
    Case("missing-texture", MODEL, "texture 1", without(GLOW)),
    Case("misplaced", MODEL, "texture 1", without(GLOW) | {"Creature/Wolf/Glow.blp": BLP}),
    Case("missing-unused", MODEL, "texture 2", wolf(textures=[*busy().textures, (0, 0, "Gone.blp")])),
    Case("unnamed", MODEL, "texture 1", wolf(textures=[(11, 0, ""), (0, 0, "")])),
    Case("no-owner", "Stray00.skin", None, {"Stray00.skin": SOUND[SKIN]}),
    poke("odd-value", MODEL, "texture 0", TEXTURE, "I", 99, 14),
    # Sequences and bones.
    Case("no-sequence", MODEL, None, wolf(clips=[], bones=[Bone()] * 3) | without(ANIM)),
    poke("bad-index", MODEL, "sequence 0", SEQUENCE + 60, "h", 4, 3),
    poke("bad-index", MODEL, "sequence 3", SEQUENCE + 3 * 64 + 62, "H", 4, 0),
    poke("endless-loop", MODEL, "sequence 3", SEQUENCE + 3 * 64 + 62, "H", 3, 0),
    poke("odd-value", MODEL, "sequence 0", SEQUENCE + 60, "h", 0, 1),
    Case(
        "endless-loop",
        MODEL,
        "the sequence lookup",
        with_array(0x24, "h", 0, 1, 2, 3),
        sequence_lookup(0),
    ),
    Case(
        "bad-index",
        MODEL,
        "sequence lookup entry 0",
        sequence_lookup(4),
        sequence_lookup(0),
    ),
    Case(
        "bad-index",
        MODEL,
        "key bone lookup entry 1",
        with_array(0x34, "h", -1, 3),
        with_array(0x34, "h", -1, 2),
    ),
    Case(
        "stale-index",
        MODEL,
        "replaceable texture lookup entry 0",
        with_array(0x68, "h", 2),
        with_array(0x68, "h", 1),
    ),
    Case("bad-index", MODEL, "camera lookup entry 0", with_array(0x118, "h", 1), with_array(0x118, "h", 0)),
    poke("bad-index", MODEL, "attachment lookup entry 1", array(MODEL, 0xF8) + 2, "h", 1, -1),
    poke("bad-index", MODEL, "bone 1", BONE + 88 + 8, "h", -2, -1),
    poke("bone-order", MODEL, "bone 1", BONE + 88 + 8, "h", 2, -1),
    poke("not-finite", MODEL, "bone 2", BONE + 2 * 88 + 76, "f", NAN, 1e6),
    poke("bad-index", MODEL, "attachment 0", ATTACHMENT + 4, "H", 3, 2),
    poke("damaged", MODEL, "camera 0", CAMERA + 12, "f", 100, 99),
    Case("never-drawn", MODEL, "sequence 0", sequence_lookup(-1)),
    Case(
        "odd-value", MODEL, "sequence 1", wolf(clips=[Clip(), Clip(5, 0)], bones=[Bone()] * 3) | without(ANIM)
    ),
    poke("stale-index", MODEL, "sequence 0", SEQUENCE + 62, "H", 4, 3),
    poke("odd-value", MODEL, "attachment lookup entry 0", array(MODEL, 0xF8), "h", 0),
    poke("odd-value", MODEL, "coordinate lookup entry 0", array(MODEL, 0x88), "h", 3, 1),
    poke("odd-value", MODEL, "texture 1", TEXTURE + 16 + 8, "I", 15, 17),  # the length of its name
    # Tracks.
    poke("stale-index", MODEL, "bone 0, scale", BONE + 58, "h", 1, 0),
    poke("stale-index", MODEL, "bone 0, scale", BONE + 64, "I", 10**6, 400),
    Case(
        "bad-keys",
        MODEL,
        "bone 0, translation",
        *(keys((0, (0, 0, 0)), (end, (0, 0, 1))) for end in (2001, 2000)),
    ),
    Case("bad-keys", MODEL, "emitter 0, rate", emitter(rate=1e9), emitter(rate=1e4)),
    poke("bad-index", MODEL, "bone 2, scale", BONE + 2 * 88 + 58, "h", 1, -1),
    poke("odd-value", MODEL, "bone 0, translation", BONE + 16, "H", 4, 0),
    poke("wrong-count", MODEL, "bone 0, translation", array(MODEL, BONE + 28) + 8, "I", 2),
    Case("not-finite", MODEL, "bone 0, translation", keys((0, (0, NAN, 0))), keys((0, (0, 1e5, 0)))),
    Case(
        "bad-keys",
        MODEL,
        "bone 0, translation",
        *(keys((5, (0, 0, 0)), (time, (0, 0, 1))) for time in (4, 5)),
    ),
    Case("bad-keys", MODEL, "emitter 0, gravity", emitter(gravity=constant(NAN))),
    # The mesh.
    poke("not-finite", MODEL, "vertex 3", VERTEX + 3 * 48, "f", float("inf"), 2),
    poke("not-finite", MODEL, "vertex 0", VERTEX + 32, "f", NAN, -50),
    poke("bad-normal", MODEL, "vertex 0", VERTEX + 20, "f", 0, 0.9),
    poke("bad-weights", MODEL, "vertex 0", VERTEX + 12, "B", 0, 254),
    Case("wrong-bone", SKIN, "section 0", {MODEL: put(SOUND[MODEL], VERTEX + 16, "B", 1)}),
    Case("too-many", MODEL, None, with_vertices(65536), with_vertices(65535)),
    poke("wrong-bounds", MODEL, "the header's bounds", 0xB8, "f", 0, 2),
    poke("wrong-bounds", MODEL, "the header's bounds", 0xB4, "f", 0, 1.9),
    Case("stale-index", MODEL, "collision index 2", collision(0, 1, 3), collision(0, 1, 2)),
    Case(
        "stale-count",
        MODEL,
        "the collision mesh",
        collision(0, 1, 2, 2, 1, 0),
        collision(0, 1, 2, 2, 1, 0, normals=2),
    ),
    # Skins.
    poke("wrong-count", MODEL, "the header", 0x44, "I", 0),
    Case("stale-count", MODEL, "the header", with_levels(5), with_levels(4)),
    poke("bad-index", SKIN, "vertex 0", array(SKIN, 4), "H", 12, 2),
    poke("bad-index", SKIN, "index 1", array(SKIN, 0xC) + 2, "H", 12, 3),
    poke("stray-vertex", SKIN, "section 0", array(SKIN, 0xC) + 2, "H", 4, 3),
    poke("wrong-count", SKIN, "the header", 0x14, "I", 11),
    poke("bad-index", SKIN, "section 0", array(SKIN, 0x14), "B", 1),
    poke("no-bones", SKIN, "section 0", SECTION + 12, "H", 0, 3),
    poke("bad-index", SKIN, "section 0", SECTION + 6, "H", 13, 4),
    poke("bad-index", SKIN, "section 2", SECTION + 96 + 10, "H", 9, 3),
    poke("bad-index", SKIN, "section 0", SECTION + 12, "H", 4, 3),
    poke("bad-index", SKIN, "section 0", SECTION + 18, "H", 3, 2),
    Case("too-many", SKIN, "section 0", *(with_levels(1, level0=section_bones(n)) for n in (76, 75))),
    Case(
        "too-many",
        f"{WOLF}01.skin",
        "section 0",
        with_levels(4, level1=section_bones(76)),
        with_levels(4, level0=section_bones(76)),
    ),
    poke("never-drawn", SKIN, "the header", 0x24, "I", 0, 1),
    poke("bad-index", SKIN, "batch 0", BATCH + 4, "H", 3, 2),
    poke("bad-index", SKIN, "batch 0", BATCH + 8, "H", 1, 0),
    poke("bad-index", SKIN, "batch 0", BATCH + 10, "H", 3, 2),
    *(poke("bad-index", SKIN, "batch 2", BATCH + 48 + field, "H", 12, 11) for field in (16, 18, 20, 22)),
    poke("bad-index", SKIN, "batch 0", BATCH + 2, "H", 1, 0),  # its place among the combiners
    poke("stale-index", SKIN, "batch 0", BATCH + 22, "H", 11, 10),
    Case("no-texture", TREE_SKIN, "batch 0", one_layer(textures=[]), one_layer()),
    poke("too-many", SKIN, "batch 1", BATCH + 24 + 14, "H", 5, 2),
    Case("blend-mode", TREE, "material 0", one_layer(blend=7), one_layer(blend=6)),
    Case("shader", TREE_SKIN, "batch 0", one_layer(shader=0x8004), one_layer(shader=0x8003)),
    Case(
        "over-budget",
        TREE_SKIN,
        "the header",
        *(
            model("World/Tree", quads=[Quad(copies=5461), Quad(copies=n)], textures=[(0, 0, GLOW)])
            for n in (5462, 5461)
        ),
    ),
    # Effects.
    Case("bad-emitter", MODEL, "emitter 0", emitter(shape=4), emitter(shape=2)),
    Case("bad-emitter", MODEL, "emitter 0", emitter(flags=0), emitter(flags=TAIL)),
    Case("bad-emitter", MODEL, "emitter 0", *(emitter(shape=SPLINE, spline=[(0, 0, 0)] * n) for n in (3, 4))),
    Case("bad-emitter", MODEL, "emitter 0, alpha", emitter(alpha=())),
    Case(
        "bad-emitter",
        MODEL,
        "ribbon 0",
        wolf(ribbons=[Ribbon(materials=[])]),
        wolf(ribbons=[Ribbon(textures=[1, 1])]),
    ),
    Case("bad-index", MODEL, "emitter 0", emitter(bone=3), emitter(bone=2)),
    Case("bad-index", MODEL, "emitter 0", emitter(texture=2), emitter(texture=0)),
    Case("bad-index", MODEL, "ribbon 0", wolf(ribbons=[Ribbon(textures=[1, 2])])),
    poke("bad-index", MODEL, "ribbon 0", RIBBON + 4, "H", 3, 2),
    Case("blend-mode", MODEL, "emitter 0", emitter(blend=7), emitter(blend=6)),
    Case("odd-value", MODEL, "emitter 0", emitter(rows=3), emitter(rows=4)),
    Case(
        "missing-model",
        MODEL,
        "emitter 0",
        emitter(model="Gone.mdx"),
        emitter(model="Creature\\Wolf\\Wolf.mdx"),
    ),
]

BODY = "Item/TextureComponents/HandTexture/Glove_U.blp"
FACE = "Character/Orc/Face.blp"
SECTIONS = "DBFilesClient/CharSections.dbc"


def face(feature):
    return {FACE: BLP, SECTIONS: dbc([{0: 1, 3: feature, 4: FACE}], 10)}


def big_palette(height):
    return {"Interface/Big.blp": palette_blp(1024, height, [bytes(1024 * height)], alpha_depth=0, flag=0)}


def spells(*rows, fields=3):
    return {"DBFilesClient/SpellIcon.dbc": dbc(rows, fields)}


NAMED = [[n, f"Icon{n}"] for n in range(1, 12)]
TEXTURE_AND_TABLE_CASES = [
    Case("damaged", GLOW, None, cut(GLOW, 400)),
    Case("damaged", GLOW, "mip level 3", cut(GLOW, 17), cut(GLOW, 16)),
    Case("damaged", GLOW, None, {GLOW: b""}),
    Case("damaged", GLOW, None, {GLOW: POINTER}),
    Case("not-blp", GLOW, None, {GLOW: png()}),
    Case(
        "not-power-of-two",
        GLOW,
        "the header",
        {GLOW: noisy_dxt_blp(1, 80, 16)},
        {GLOW: noisy_dxt_blp(1, 96, 16)},
    ),
    Case("version", GLOW, None, {GLOW: noisy_palette_blp(8, 8, version=1)}, {GLOW: noisy_palette_blp(8, 8)}),
    Case(
        "no-mips",
        GLOW,
        None,
        {GLOW: solid_dxt_blp(1, 32, 32, [0])},
        {GLOW: solid_dxt_blp(1, 8, 8, [0], flag=0)},
    ),
    Case(
        "short-mips",
        GLOW,
        "mip level 5",
        {GLOW: with_entry(BLP, 5, offset=0)},
        {GLOW: with_entry(BLP[:-8], 5, size=4294963340)},
    ),
    Case("short-mips", GLOW, "mip level 2", {GLOW: with_entry(BLP, 2, offset=10**6)}),
    poke("version", GLOW, "the header", 4, "I", 2),
    poke("odd-value", GLOW, "the header", 9, "B", 3, 136),
    poke("stale-count", GLOW, "mip level 0", 84, "I", 511),
    Case("not-paletted", BODY, "the header", {BODY: BLP}, {BODY: noisy_palette_blp(8, 8)}),
    Case("not-paletted", FACE, "the header", face(1), face(3)),  # the first texture of feature 3 is the hair
    Case("over-budget", "Interface/Big.blp", "the header", big_palette(2048), big_palette(1024)),
    Case("name-clash", "Spells/glow.blp", None, {"Spells/glow.blp": BLP}, {"Spells/Glow2.blp": BLP}),
    Case("damaged", MODELS, None, cut(MODELS, 3)),
    Case("version", DISPLAYS, "the header", {DISPLAYS: dbc([display(1, 1)], 12)}),
    Case("table-layout", DISPLAYS, "the header", {DISPLAYS: dbc([display(1, 1)], 18)}),
    poke("table-layout", MODELS, "the header", 8, "I", 27),
    poke("bad-offset", MODELS, "row 0 (id 1)", 28, "I", 24, 23),
    Case("stale-count", MODELS, "the header", {MODELS: SOUND[MODELS] + bytes(4)}),
    Case("repeated-id", DISPLAYS, "row 1 (id 1)", displays(display(1, 1)), displays(display(0, 1))),
    Case(
        "over-budget",
        DISPLAYS,
        "row 1 (id 4000000000)",
        displays(display(4 * 10**9, 1)),
        displays(display(700_000, 1)),
    ),
    Case("missing-row", DISPLAYS, "row 1 (id 2)", displays(display(2, 2)), displays(display(2, 1))),
    Case("missing-display-skin", MODEL, "display 1", without("Creature/Wolf/Grey.blp")),
    Case(
        "missing-display-skin",
        MODEL,
        "display 2",
        displays(display(2, 1, ["Red"])),
        displays(display(2, 1, ["", "Red"])),
    ),
    Case("missing-row-file", SECTIONS, "row 0 (id 1), textures", face(3) | without(FACE), face(3)),
    Case(
        "repeated-id",
        "DBFilesClient/SpellIcon.dbc",
        "row 11 (id 3)",
        spells(*NAMED, [3]),
        spells(*[[1], [2]] * 6),
    ),
    Case(
        "stale-index",
        "DBFilesClient/SpellIcon.dbc",
        "row 11 (id 12)",
        spells(*NAMED, [12, 999]),
        spells(*NAMED, [12, "", 999]),
    ),
    Case(
        "not-checked",
        "New.db2",
        None,
        {"New.db2": b"WDC3" + bytes(99)},
        {"CharBaseInfo.dbc": struct.pack("<4s4I", b"WDBC", 1, 2, 2, 1) + bytes(3)},
    ),
]


def in_root(name, where, tag, place, code, bad, good=None):
    return poke(name, ROOT, where, start(SOUND[ROOT], tag) + place, code, bad, good)


def in_group(name, where, tag, place, code, bad, good=None):
    return poke(name, GROUP, where, start(SOUND[GROUP], tag) + place, code, bad, good)


def root_with(edit):
    return {ROOT: joined(edit(split(SOUND[ROOT])))}


def group_with(edit):
    return {GROUP: regrouped(SOUND[GROUP], edit)}


def shorter(wanted, lost):
    return lambda chunks: [(tag, body[:-lost] if tag == wanted else body) for tag, body in chunks]


def wall(**options):
    return house(Material(["World\\Wall.blp"] * 2, **options))


FLAGS = word(SOUND[GROUP], 28)
BUILDING_CASES = [
    Case("damaged", ROOT, None, cut(ROOT, 8)),
    Case("damaged", GROUP, None, cut(GROUP, 20)),
    Case("damaged", GROUP, None, {GROUP: SOUND[GROUP].partition(b"VCOM")[0]}),
    Case(
        "damaged",
        f"{HOUSE}_000_lod1.wmo",
        None,
        *({f"{HOUSE}_000_lod1.wmo": SOUND[GROUP][:end]} for end in (200, None)),
    ),
    Case("missing-group", ROOT, "group 1", without(f"{HOUSE}_001.wmo")),
    Case("no-owner", f"{HOUSE}_002.wmo", None, {f"{HOUSE}_002.wmo": SOUND[GROUP]}),
    Case("missing-texture", ROOT, "material 0", without("World/Wall.blp")),
    Case("missing-doodad", ROOT, "doodad 0", house(doodad="Gone.mdx")),
    Case("blend-mode", ROOT, "material 0", wall(blend=13), wall(blend=6)),
    Case("shader", ROOT, "material 0", wall(shader=7), wall(shader=6)),
    Case("version", ROOT, None, house(Material([77]))),
    Case("not-checked", ROOT, None, {ROOT: SOUND[ROOT].replace(b"TMOM", b"3MOM")}),
    Case("too-many", ROOT, "MOMT", *(house(*[Material(["World\\Wall.blp"])] * n) for n in (257, 256))),
    Case(
        "chunk-order",
        ROOT,
        "chunk 10",
        root_with(lambda c: c[:10] + c[11:]),
        root_with(lambda c: [*c, ("MCVP", b"")]),
    ),
    Case("chunk-order", GROUP, "chunk 2", group_with(lambda c: [*c[:2], c[3], c[2], *c[4:]])),
    Case(
        "chunk-order",
        GROUP,
        "chunk 11",
        group_with(lambda c: c[:-1]),
        {GROUP: put(SOUND[GROUP], 16, "I", len(SOUND[GROUP]) - 28)},
    ),
    poke("never-drawn", GROUP, "MLIQ", 28, "I", FLAGS & ~0x1000),
    poke("odd-value", GROUP, "MOGP", 28, "I", FLAGS ^ 0x2008, FLAGS | 0x40),
    in_root("stale-count", "MOHD", "MOHD", 4, "I", 3)._replace(good=in_root("", "", "MOHD", 20, "I", 9).bad),
    in_root("bad-index", "material 0", "MOMT", 12, "I", 999),
    in_root("bad-index", "portal 0", "MOPT", 0, "H", 1),
    in_root("odd-value", "portal 0", "MOPT", 16, "f", 5, NAN),
    in_root("not-finite", "portal vertex 1", "MOPV", 12, "f", NAN),
    in_root("bad-index", "portal reference 0", "MOPR", 0, "H", 1),
    in_root("bad-index", "portal reference 0", "MOPR", 2, "H", 2),
    in_root("one-way-portal", "portal reference 0", "MOPR", 4, "h", -1),
    in_root("bad-index", "doodad set 0", "MODS", 24, "I", 2, 0),
    in_root("bad-index", "doodad 0", "MODD", 0, "I", 999, 0x1000004),
    in_root("not-finite", "doodad 0", "MODD", 4, "f", NAN, 5),
    in_root("odd-value", "doodad 0", "MODD", 28, "f", 0, -1),
    in_root("odd-value", "doodad 0", "MODD", 32, "f", 0, 0.01),
    in_root("stray-placement", "doodad 0", "MODD", 4, "f", 300, 100),
    in_root("not-finite", "fog 0", "MFOG", 24, "f", NAN, 30),
    Case("wrong-count", ROOT, "MFOG", root_with(shorter("MFOG", 96)), root_with(shorter("MFOG", 48))),
    Case("wrong-count", GROUP, "MONR", group_with(shorter("MONR", 12)), group_with(shorter("MOCV", 4))),
    Case("wrong-count", GROUP, "MOPY", group_with(shorter("MOPY", 2))),
    in_group("wrong-count", "MOGP", "MOGP", 0x2C, "H", 1),
    in_group("bad-index", "MOGP", "MOGP", 0x30, "B", 2, 1),
    in_group("not-finite", "MOGP", "MOGP", 0xC, "f", NAN),
    in_group("missing-row", "MOGP", "MOGP", 0x34, "I", 98, 40),
    in_group("stale-index", "MOGP", "MOGP", 0, "i", 999, -1),
    in_group("wrong-bounds", "MOGP", "MOGP", 0xC, "f", 2, 0.5),
    in_group("bad-index", "MOVI index 1", "MOVI", 2, "H", 999, 3),
    in_group("stray-vertex", "batch 0", "MOVI", 2, "H", 4, 3),
    in_group("not-finite", "vertex 0", "MOVT", 0, "f", NAN),
    in_group("bad-normal", "vertex 0", "MONR", 0, "f", NAN, -1),
    in_group("stale-index", "triangle 0", "MOPY", 1, "B", 1, 255),
    in_group("bad-index", "batch 0", "MOBA", 12, "I", 9999),
    in_group("bad-index", "batch 0", "MOBA", 23, "B", 1),
    in_group("zero-box", "batch 0", "MOBA", 6, "6s", bytes(6)),
    in_group("wrong-bounds", "batch 0", "MOBA", 10, "h", 4, 7),
    in_group("bad-index", "MODR entry 0", "MODR", 0, "H", 1),
    in_group("stale-index", "MOLR entry 0", "MOLR", 0, "H", 1),
    in_group("bad-index", "MOBR entry 0", "MOBR", 0, "H", 999, 2),
    in_group("bad-index", "collision node 0", "MOBN", 2, "h", 3),
    in_group("bad-index", "collision node 2", "MOBN", 32 + 6, "H", 2, 0),
    Case(
        "endless-loop",
        GROUP,
        "collision node 0",
        {GROUP: put(SOUND[GROUP], start(SOUND[GROUP], "MOBN") + 32, "Hh", 0, 0)},
    ),
    in_group("damaged", None, "MLIQ", 0, "I", 9),
]


def in_tile(name, where, tag, place, code, bad, good=None):
    return poke(name, TILE, where, start(SOUND[TILE], tag) + place, code, bad, good)


def east(**options):
    return tile((33, 32), **options) | {WDT: wdt([(32, 32), (33, 32)], 4)}


def layers(count):
    return tile(ground={0: Ground([adt_files.Layer(0), *[adt_files.Layer(0, 9)] * (count - 1)])})


def trees(*placed):
    return [Placed("World\\Tree.m2", position, id) for id, position in placed]


def areas(id):
    return in_tile("", "", "MCNK", 0x34, "I", 5).bad | {"DBFilesClient/AreaTable.dbc": dbc([[id]])}


def dangling_reference():
    """The first chunk lists two doodads, but MDDF has one."""
    data = tile(doodads=trees((1, (-9, -9, 0))) * 2)[TILE]
    place = start(data, "MDDF")
    return {TILE: put(put(data, place - 4, "I", 36), place + 36, "4sI", b"KNUJ", 28)}


MCIN = start(SOUND[TILE], "MCIN")
FIRST = "chunk 0 (row 0, column 0)"
MAP_CASES = [
    Case("damaged", TILE, None, cut(TILE, 3000)),
    Case("damaged", TILE, None, cut(TILE, 4)),
    Case("version", TILE, None, tile(split=True)),
    Case("missing-tile", WDT, "MAIN", without(TILE)),
    Case(
        "missing-texture",
        TILE,
        "texture 0",
        without("Tileset/0.blp"),
        without("Tileset/0.blp") | {"Tileset/0_s.blp": BLP},
    ),
    Case("missing-doodad", TILE, "doodad 0", tile(doodads=[Placed("Gone.m2", (-9, -9, 0))])),
    Case("missing-building", TILE, "building 0", without(*house())),
    Case(
        "missing-building",
        WDT,
        "building 0",
        *({WDT: wdt(building=Placed(name, (0, 0, 0))), TILE: None} for name in ("Gone.wmo", ROOT)),
    ),
    Case("not-finite", WDT, "building 0", {WDT: wdt(building=Placed(ROOT, (NAN, 0, 0))), TILE: None}),
    Case("chunk-order", WDT, "chunk 1", {WDT: joined(split(SOUND[WDT])[n] for n in (0, 2, 1))}),
    Case(
        "alpha-format", TILE, "MCAL", {WDT: wdt([(32, 32)], 0)}, tile(encoding=4) | {WDT: wdt([(32, 32)], 0)}
    ),
    Case("unlisted-tile", EAST, None, tile((33, 32)), east()),
    poke("bad-offset", TILE, "MHDR's offset of MTEX", 28, "I", word(SOUND[TILE], 28) + 4),
    poke("bad-offset", TILE, "MHDR's offset of MFBO", 20, "I", 1)._replace(
        good=poke("", TILE, "", 56, "I", 12345).bad
    ),  # MFBO
    poke("never-drawn", TILE, "MH2O", 60, "I", 0),
    in_tile("bad-offset", "chunk 17 (row 1, column 1)", "MCIN", 17 * 16, "I", 5000),
    in_tile("stale-count", FIRST, "MCIN", 4, "I", 99, word(SOUND[TILE], start(SOUND[TILE], "MCIN") + 4) - 8),
    *(in_tile("bad-offset", FIRST, "MCNK", field, "I", 140) for field in (0x14, 0x18, 0x1C, 0x20, 0x24)),
    in_tile("bad-offset", FIRST, "MCVT", -4, "I", 584),  # which only the walk by size follows
    in_tile("wrong-count", FIRST, "MCNK", 0xC, "I", 3),
    in_tile("wrong-count", FIRST, "MCNK", 0x38, "I", 2),
    Case("too-many", TILE, FIRST, layers(5), layers(4)),
    in_tile("bad-index", f"{FIRST}, layer 0", "MCLY", 0, "I", 1),
    in_tile("bad-offset", f"{FIRST}, layer 1", "MCLY", 24, "I", 4096),
    in_tile("damaged", None, "MCVT", 0, "f", NAN),
    Case("bad-index", TILE, FIRST, dangling_reference()),
    in_tile("wrong-place", FIRST, "MCNK", 4, "I", 1),
    in_tile("wrong-place", FIRST, "MCNK", 0x68, "f", 33.3, 0.5),
    Case("wrong-place", EAST, FIRST, east() | {EAST: SOUND[TILE]}, east()),
    in_tile("step", FIRST, "MCVT", 4 * 140, "f", 2, 0.5),
    Case("step", EAST, "the west edge", *(east(height=lambda x, y, z=z: z) for z in (2, 0.5))),
    in_tile("bad-index", "doodad 0", "MDDF", 0, "I", 1),
    in_tile("bad-index", "MMID entry 0", "MMID", 0, "I", 99),
    in_tile("not-finite", "doodad 0", "MDDF", 12, "f", NAN, 500),
    in_tile("odd-value", "doodad 0", "MDDF", 32, "H", 0, 1),
    in_tile("stray-placement", "doodad 0", "MDDF", 8, "f", 0, 17000),
    Case(
        "never-drawn",
        TILE,
        "doodad 1",
        tile(doodads=[*trees((1, (-9, -9, 0))), Placed(TREE, (-5, -5, 0), 2, referenced=False)]),
    ),
    in_tile("wrong-bounds", "building 0", "MODF", 32, "24s", bytes(24)),
    in_tile("wrong-bounds", "building 0", "MODF", 12, "f", 5, 1),
    in_tile("stale-index", "building 0", "MODF", 58, "H", 1),
    Case(
        "repeated-unique-id",
        TILE,
        "doodad 0",
        *(tile(doodads=trees((1, (-9, -9, 0)), (id, (-9, -90, 0)))) for id in (1, 2)),
    ),
    Case("repeated-unique-id", EAST, "doodad 0", east(doodads=trees((7, (-10, -600, 0)))), east()),
    Case(
        "missing-row",
        TILE,
        f"the liquid of {FIRST}",
        *(tile(liquids={0: [Water(type)]}) for type in (99, 181)),
    ),
    Case("missing-row", TILE, FIRST, areas(6), areas(5)),
    in_tile("odd-value", f"the liquid of {FIRST}", "MH2O", 256 * 12 + 2, "H", 42),
    in_tile("odd-value", f"the liquid of {FIRST}", "MH2O", 256 * 12 + 4, "f", 1, -1),
    in_tile("odd-value", FIRST, "MCVT", 4 * 72, "f", 5000, 500),
    Case(
        "wrong-place",
        TILE,
        FIRST,
        {TILE: put(SOUND[TILE], MCIN, "32s", SOUND[TILE][MCIN + 16 :][:16] + SOUND[TILE][MCIN:][:16])},
    ),
    in_tile("partly-read", "MH2O", "MH2O", 256 * 12 + 12, "B", 1),
    in_tile("odd-value", FIRST, "MH2O", 256 * 12 + 24, "f", NAN, 0.5),
    poke("bad-offset", WDL, "tile 33_32", 20 + 4 * (64 * 32 + 33), "I", 20000, 0),
    Case(
        "chunk-order",
        WDL,
        "chunk 1",
        {WDL: joined([split(SOUND[WDL])[0], ("MAHO", b""), *split(wdl())[1:]]), TILE: None, WDT: None},
    ),
    Case("stale-horizon", TILE, None, {WDL: wdl((33, 32))}),
    Case("stale-horizon", TILE, None, *({WDL: wdl((32, 32), height=z)} for z in (11, 9))),
]

CASES = [
    *(("model", case) for case in (*MODEL_CASES, *TEXTURE_AND_TABLE_CASES)),
    *(("building", case) for case in BUILDING_CASES),
    *(("map", case) for case in MAP_CASES),
]
# These need other options or archives, and have their pairs in test_check.py.
ELSEWHERE = {
    *("unreadable", "check-failed", "missing-skeleton", "missing-map", "old-version", "mixed-versions"),
    *("archive-name", "unlisted-files"),
}


def test_every_rule_has_a_case():
    assert {case.name for _, case in CASES} | ELSEWHERE == set(RULES)


@pytest.mark.parametrize(("kind", "case"), CASES, ids=[f"{c.name} {c.file} {c.where}" for _, c in CASES])
def test_the_fault_is_found_alone_and_its_neighbour_passes(findings, tmp_path, kind, case):
    if case.name == "name-clash" and write(tmp_path, {"a": b""}).joinpath("A").exists():
        pytest.skip("this disk does not tell letter case apart")
    found = findings(write(tmp_path / "bad", sound(kind) | case.bad).name, "--client", "wrath")
    assert {each["name"] for each in found} == {case.name}, found
    assert (f"bad/{case.file}", case.where) in [
        (each["file"].replace("\\", "/"), each["where"]) for each in found
    ]
    if case.good:
        assert findings(write(tmp_path / "good", sound(kind) | case.good), "--client", "wrath") == []


@pytest.mark.parametrize("kind", ["model", "building", "map"])
def test_the_sound_patch_passes(findings, tmp_path, kind):
    assert findings(write(tmp_path / "patch", sound(kind)), "--client", "wrath") == []
