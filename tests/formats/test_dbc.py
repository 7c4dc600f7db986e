import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.formats.dbc import Dbc
from tests.support.dbc_files import dbc
from tests.support.environment import game_tree

ROW = st.tuples(st.integers(-(2**31), 2**31 - 1), st.floats(width=32, allow_nan=False), st.text("aé\\ "))


@given(st.dictionaries(st.integers(0, 2**32 - 1), ROW))
def test_each_row_is_found_by_its_id(rows):
    table = Dbc(dbc([[id, *row] for id, row in rows.items()], 4))
    assert (len(table), table.fields, table.row(-1)) == (len(rows), 4, None)
    for id, expected in rows.items():
        row = table.row(id)
        assert (table.ints[row, 1], table.floats[row, 2], table.text(row, 3)) == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"WDB2", "not a DBC table"),
        (b"WDBC", "truncated"),
        (dbc([[1, "a"]])[:-1], "truncated"),
        (struct.pack("<4s4I", b"WDBC", 0, 3, 5, 0), "each field must be 4 bytes"),
        (dbc([[1, 99]]), "past the end"),
    ],
)
def test_damage(data, cause):
    with pytest.raises(gx.GxError, match=cause):
        Dbc(data).texts(1)


def test_a_real_table():
    table = Dbc(gx.Files(game_tree("worgoblin")).read("DBFilesClient/CreatureDisplayInfo.dbc"))
    assert table.text(table.row(328), 6) == "RabbitSkinwhite"
