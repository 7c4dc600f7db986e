import itertools
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.errors import UnsupportedError
from renderer.files.tables import find_table
from renderer.formats.table import read_table
from renderer.formats.table_layouts import LAYOUTS
from tests.support.dbc_files import dbc, wdb2
from tests.support.environment import game_tree

ROW = st.tuples(st.integers(0, 2**32 - 1), st.text("aé\\ "), st.floats(width=32, allow_nan=False))


@given(st.dictionaries(st.integers(0, 2**32 - 1), ROW))
def test_each_row_is_found_by_its_id(rows):
    stored = [{0: id, 1: flags, 2: model, 4: scale} for id, (flags, model, scale) in rows.items()]
    table = read_table("creaturemodeldata", dbc(stored, 28))
    assert (len(table), table.versions, table.get(-1)) == (len(rows), ("3.3.5",), None)
    assert table.texts("model") == [model for _, model, _ in rows.values()]
    for id, (flags, model, scale) in rows.items():
        assert table.get(id) == {"id": id, "flags": flags, "model": model, "scale": scale}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"WDBX", "not a DBC table"),
        (b"WDBC", "truncated"),
        (b"WDB2" + bytes(30), "truncated"),
        (dbc([[1, "a"]])[:-1], "truncated"),
        (struct.pack("<4s4I", b"WDBC", 0, 3, 5, 0), "each field must be 4 bytes"),
        (dbc([[1, 99]]), "past the end"),
    ],
)
def test_damage(data, cause):
    with pytest.raises(gx.GxError, match=rf"LightSkybox\.dbc: .*{cause}"):
        find_table(gx.Files({"DBFilesClient/LightSkybox.dbc": data}), "LightSkybox").texts("model")


def test_an_unknown_layout_is_refused_by_name():
    with pytest.raises(UnsupportedError, match=r"26 fields, .* of ChrRaces; that has 29 in 1\.12, 69 in"):
        read_table("chrraces", dbc([[1]], 26))
    other = read_table("Spell", dbc([[1, 2]]))
    assert (other.cells.tolist(), other.columns, other.versions) == ([[1, 2]], {}, ())


def test_columns_lie_in_the_row_and_do_not_overlap():
    for name, versions in LAYOUTS.items():
        for version, (fields, columns) in versions.items():
            used = [first + n for _, first, length in columns.values() for n in range(length or 1)]
            assert len(set(used)) == len(used), (name, version)
            assert max(used) < fields, (name, version)


def test_only_these_tables_need_more_than_their_width_to_tell_the_layout():
    unclear = {
        name
        for name, versions in LAYOUTS.items()
        for one, other in itertools.combinations(versions.values(), 2)
        if one.fields == other.fields and one != other
    }
    assert unclear == {name for name, *_ in SAME_WIDTH}


SAME_WIDTH = [
    ("CharSections", dbc([[1, 2, 0, 0, 0, 3, "a"]], 10), "1.12", "color", 3),
    ("CharSections", dbc([[1, 2, 0, 0, "a", "", "", 0, 0, 3]]), "3.3.5", "color", 3),
    ("CharacterFacialHairStyles", dbc([[2, 1, 0, 9, 9, 9, 1, 2, 3]]), "1.12", "geosets", [1, 2, 3]),
    ("CharacterFacialHairStyles", dbc([[7, 2, 1, 0, 1, 2, 3, 4, 5]]), "4.3.4", "geosets", [1, 2, 3, 4, 5]),
    ("GroundEffectDoodad", dbc([[1, 0, "a.mdl"], [2, 1, "b.mdl"]]), "1.12", "model", "a.mdl"),
    ("GroundEffectDoodad", dbc([[1, "a.mdl", 1], [2, "b.mdl", 3]]), "3.3.5", "model", "a.mdl"),
    ("SpellVisualEffectName", dbc([[1, "Fire", "a.mdx"]], 9), "4.3.4", "model", "a.mdx"),
    ("SpellVisualEffectName", wdb2([[1, "a.mdx"]], 9), "5.4.8", "model", "a.mdx"),
]


@pytest.mark.parametrize(("name", "data", "version", "column", "value"), SAME_WIDTH, ids=range(8))
def test_layouts_of_the_same_width(name, data, version, column, value):
    table = read_table(name, data)
    assert (table.versions[0], table.record(0)[column]) == (version, value)


@pytest.mark.parametrize("indexed", [False, True])
def test_a_db2_file_outranks_the_empty_dbc_beside_it(indexed):
    items = wdb2([[25, 2, 7, -1, 1, 1542, 21, 3], [30, 0, 0, 0, 0, 9, 0, 0]], indexed=indexed)
    data = gx.Files({"DBFilesClient/Item.dbc": dbc([], 8), "DBFilesClient/Item.db2": items})
    assert find_table(data, "Item").get(25) == {
        "id": 25,
        "display": 1542,
        "inventory_type": 21,
        "sheath_type": 3,
    }


@pytest.mark.parametrize(
    ("tree", "version"),
    [
        ("dbc-112", "1.12"),
        ("dbc-335", "3.3.5"),
        ("worgoblin", "3.3.5"),
        ("jadeforest", "3.3.5"),
        ("dbc-430", "4.3.4"),
    ],
)
def test_real_tables_fit_their_version(tree, version):
    data = gx.Files(game_tree(tree))
    tables = [table for name in LAYOUTS if (table := find_table(data, name))]
    assert len(tables) >= 3
    for table in tables:
        assert version in table.versions, table.name
        for name, column in table.columns.items():
            if column.type == "text":  # it points just after the end of another string
                offsets = table[name].reshape(len(table), -1)[:, :2]  # an editor left junk in later textures
                assert all(table.strings[offset - 1] == 0 for offset in offsets.ravel().tolist()), name


def test_real_rows():
    def row(tree, name, id):
        return find_table(gx.Files(game_tree(tree)), name).get(id)

    assert row("worgoblin", "CreatureDisplayInfo", 328)["skins"][0] == "RabbitSkinwhite"
    assert row("dbc-335", "Item", 25) == {"id": 25, "display": 1542, "inventory_type": 21, "sheath_type": 3}
    for tree in "dbc-112", "dbc-335", "dbc-430":
        assert row(tree, "Map", 1) == {"id": 1, "folder": "Kalimdor", "name": "Kalimdor"}
