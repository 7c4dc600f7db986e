"""Game trees with a creature or a character, and the tables that dress them, as 3.3.5 or 1.12 has those."""

import tempfile
from pathlib import Path

import numpy as np

from tests.support.dbc_files import write_dbc
from tests.support.m2_files import Layer, M2File, Point, Quad, write_texture

WOLF, ORC = "Creature/Wolf/Wolf.m2", "Character/Orc/Male/OrcMale.m2"
RACE, PLAIN_ORC = 2, 51
GEOSETS = [0, 1, 2, 3, 101, 102, 103, 201, 202, 203, 301, 302, 303, 401, 402, 501, 502, 701, 702, 802, 902]
GEOSETS += [1002, 1102, 1104, 1202, 1301, 1302, 1501, 1502, 1702, 1703, 1802]

# The red of each picture tells it from the others.
REDS = {
    "WolfGrey": 10, "WolfRed": 11, "Saddle": 12,
    "Skin0": 20, "Skin1": 21, "Lower0": 30, "Upper0": 31, "Lower1": 32, "Upper1": 33, "Pelvis": 40,
    "Hair0": 50, "Hair1": 51, "Scalp": 52, "Baked": 60, "HelmBlue": 61, "PadTan": 62, "CapeRed": 63,
    "Shirt_U": 70, "Robe_M": 71, "Boots_U": 72,
}  # fmt: skip


def paint(tree, folder, *names, size=(8, 8)):
    for name in names:
        write_texture(tree / folder / f"{name}.blp", np.full((*size, 4), (REDS[name], 0, 0, 255)))


def display(id, model=1, skins=(), *, scale=1.0, alpha=255, npc=0, particles=0, geosets=0):
    return {
        0: id,
        1: model,
        3: npc,
        4: scale,
        5: alpha,
        **dict(enumerate(skins, 6)),
        13: particles,
        14: geosets,
    }


def write_displays(tree, rows, old=False, model_scale=1.0):
    write_dbc(tree, "CreatureDisplayInfo", rows, 12 if old else 16)
    paths = [name.replace("/", "\\").replace(".m2", ".mdx") for name in (WOLF, ORC, "Creature/Old/Wolf.m2")]
    models = [{0: id, 2: path, 4: model_scale} for id, path in enumerate(paths, 1)]
    write_dbc(tree, "CreatureModelData", models, 16 if old else 28)


def write_wolf(tree, rows, old=False, model_scale=1.0):
    """It has two skins, and geosets 101, 102 and 201 beside its body."""
    quads = [Quad(), Quad([Layer([1])]), *(Quad(geoset=id) for id in (101, 102, 201))]
    built = M2File(
        256 if old else 264, quads, [(11, 0, ""), (12, 0, "")], attachments=[Point(0, 0, (0, 0, 1))]
    )
    paint(tree, "Creature/Wolf", "WolfGrey", "WolfRed", "Saddle")
    write_displays(tree, rows, old, model_scale)
    return built.write(tree / "Creature/Wolf", "Wolf")


def write_orc(tree, old=False, npcs=(), points=()):
    """Its draws are its body, its hair and its cape. NPC n has display n; `npcs` is rows of their table.

    Beside its helm's and shoulders', it has the attachment `points`, each in a place of its own.
    """
    slots = {2: 1, 3: 1, 1502: 2}
    quads = [Quad([Layer([slots.get(id, 0)])], geoset=id) for id in GEOSETS]
    points = [Point(id, 0, (1, id % 4 - 1.5, id // 4 / 4 - 1)) for id in points]
    points += [Point(11, 0, (0, 0, 2)), Point(5, 0, (0, -1, 1)), Point(6, 0, (0, 1, 1))]
    M2File(264, quads, [(1, 0, ""), (6, 0, ""), (2, 0, "")], attachments=points).write(
        tree / "Character/Orc/Male", "OrcMale"
    )
    paint(tree, "Orc", "Skin0", "Skin1", "Lower0", "Upper0", "Lower1", "Upper1", "Pelvis", "Hair0", "Hair1")
    write_texture(tree / "Orc/Scalp.blp", [[(REDS["Scalp"], 0, 0, 255)] * 2 + [(0, 0, 0, 0)] * 2])
    sections = [
        *((0, 0, color, f"Skin{color}") for color in (0, 1)),
        *((1, face, color, f"Lower{face}", f"Upper{face}") for face in (0, 1) for color in (0, 1)),
        *((3, 0, color) for color in (0, 1)),  # bald
        *((3, style, color, f"Hair{color}", "", "Scalp") for style in (1, 2) for color in (0, 1)),
        *((4, 0, color, "Pelvis") for color in (0, 1)),
    ]
    rows = []
    for id, (part, variation, color, *names) in enumerate(sections):
        textures = [name and f"Orc\\{name}.blp" for name in [*names, "", "", ""][:3]]
        rest = [variation, color, *textures, 0] if old else [*textures, 1, variation, color]
        rows.append([id, RACE, 0, part, *rest])
    write_dbc(tree, "CharSections", rows)
    write_dbc(tree, "ChrRaces", [{0: RACE, 4: PLAIN_ORC, 5: 52, 6: "Or"}], 29 if old else 69)
    write_dbc(tree, "CharHairGeosets", [[n, RACE, 0, n, geoset, 0] for n, geoset in enumerate((0, 2, 3))])
    beards = [(1, 1, 1), (2, 3, 1)]
    facial = [[RACE, 0, n, *([9, 9, 9, *each] if old else [*each, 0, 2])] for n, each in enumerate(beards)]
    write_dbc(tree, "CharacterFacialHairStyles", facial)
    write_displays(tree, [display(PLAIN_ORC, 2), *(display(row[0], 2, npc=row[0]) for row in npcs)], old)
    if npcs:
        moved = [
            {18 if old and field == 20 else field: value for field, value in row.items()} for row in npcs
        ]
        write_dbc(tree, "CreatureDisplayInfoExtra", moved, 19 if old else 21)
    return tree / ORC


def npc(id, baked="", look=(0, 0, 0, 0, 0), **items):
    slots = "head shoulders shirt chest belt legs boots wrists gloves tabard cape".split()  # noqa: SIM905
    worn = {8 + slots.index(slot): item for slot, item in items.items()}
    return {0: id, 1: RACE, 2: 0, **dict(enumerate(look, 3)), **worn, 20: baked}


def item(id, models=(), textures=(), geosets=(), helmet_rule=0, overlays=None):
    """A row of 3.3.5's ItemDisplayInfo. `overlays` is names by region."""
    fields = {
        0: id,
        **dict(enumerate(models, 1)),
        **dict(enumerate(textures, 3)),
        **dict(enumerate(geosets, 7)),
    }
    return fields | {13: helmet_rule} | {15 + region: name for region, name in (overlays or {}).items()}


def write_items(tree, rows, old=False):
    moved = [{field - (old and field > 6): value for field, value in row.items()} for row in rows]
    write_dbc(tree, "ItemDisplayInfo", moved, 23 if old else 25)


def samples():
    """An NPC and a creature. Each is its tree's files by name, with the model first."""
    trees = []
    for name in ORC, WOLF:
        with tempfile.TemporaryDirectory() as folder:
            tree = Path(folder)
            if name == WOLF:
                write_wolf(tree, [display(1, 1, ["WolfRed", "Saddle"], particles=1, geosets=0x12)])
                write_dbc(tree, "ParticleColor", [[1] * 10])
            else:
                write_orc(tree, npcs=[npc(7, "Baked.blp", head=1, chest=1)])
                write_displays(tree, [display(7, 2, npc=7)])
                write_items(tree, [item(1, ["Helm.mdx"], ["HelmBlue"], (1, 1, 1), 9, {3: "Robe"})])
                write_dbc(tree, "HelmetGeosetVisData", [[9, -1]], 8)
            files = {
                path.relative_to(tree).as_posix(): path.read_bytes() for path in sorted(tree.rglob("*.*"))
            }
            trees.append({name: files[name]} | files)
    return trees
