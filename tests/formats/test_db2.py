"""DB2 tables, judged by real tables' published rows and by the values that went into built ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.errors import UnsupportedError
from renderer.formats.db2 import Db2
from renderer.formats.table import read_table
from tests.support.db2_files import DISPLAYS, KINDS, wdc
from tests.support.environment import modern

WORD = st.integers(0, 2**32 - 1)
TRIPLE = st.lists(WORD, min_size=3, max_size=3)
ROW = st.tuples(TRIPLE, WORD, WORD, WORD, TRIPLE, st.integers(-2048, 2047))  # a column of each of KINDS


@given(st.dictionaries(st.integers(1, 2**31), ROW, min_size=1, max_size=6), st.sampled_from([3, 4, 5]))
def test_every_kind_of_column_gives_its_values(rows, version):
    first, parents = next(iter(rows)), {id: id // 2 for id in rows}
    stored = {id: dict(enumerate(row)) for id, row in rows.items()}
    copies = [(2**31 + 1, first), (2**31 + 2, 0)]  # the second is of a row that is not there
    table = Db2(
        wdc(stored, 6, kinds=dict(enumerate(KINDS)), version=version, copies=copies, parents=parents)[0]
    )
    assert table.ids.tolist() == [*rows, 2**31 + 1]
    assert table.parents().tolist() == [*parents.values(), parents[first]]
    for number in range(6):
        expected = np.reshape([row[number] for row in (*rows.values(), rows[first])], (len(rows) + 1, -1))
        assert table.column(number).tolist() == (expected % 2**32).tolist()


@pytest.mark.parametrize("inline_id", [False, True])
def test_a_locked_section_costs_only_its_rows(inline_id):
    data, locked_at = wdc({id: {1: 10 * id} for id in (1, 2, 3)}, 2, inline_id=inline_id, locked=1)
    opened, locked = Db2(data), Db2(data[:locked_at].ljust(len(data), b"\0"))
    assert (opened.column(1).tolist(), opened.locked_rows) == ([[10], [20], [30]], 0)
    assert (locked.ids.tolist(), locked.column(1).tolist(), locked.locked_rows) == ([1, 2], [[10], [20]], 1)


def test_tables_that_are_not_read_are_refused_by_name():
    displays = wdc({1: {}}, 25, DISPLAYS)[0]
    early = displays[:24] + (0x406268DF).to_bytes(4, "little") + displays[28:]
    for data, cause in (
        (b"WDB6", "WDB6"),
        (early, "layout 406268DF of"),
        (wdc({1: {}}, 2)[0], "only Creature"),
    ):
        with pytest.raises(UnsupportedError, match=cause):
            read_table("a", data)
    with pytest.raises(gx.GxError, match="truncated"):
        read_table("a", displays[:200])


def test_too_many_rows_are_refused():
    data = wdc({1: {}}, 1)[0]
    with pytest.raises(UnsupportedError, match="4,294,967,295 rows; the limit"):
        Db2(data[:84] + b"\xff" * 4 + data[88:])


def real(name):
    return modern(f"db2/{name}.db2").read_bytes()


@pytest.mark.parametrize(
    ("version", "id", "model", "scale", "skins", "rows", "locked"),
    [
        ("8.2.5", 93456, 10662, 1.3, [1795294, 1848705, 0, 0], 78554, 0),
        ("9.0.1", 93456, 10662, 1.3, [1795294, 1848705, 0, 0], 83189, 3),
        ("1.13.3", 38, 38, 1.15, [126123, 0, 0, 0], 10534, 0),
    ],
)
def test_real_displays(version, id, model, scale, skins, rows, locked):
    table = read_table("any", real(f"creaturedisplayinfo-{version}"))
    row = table.get(id)
    assert (row["model"], row["scale"], row["alpha"], row["skin_ids"]) == (
        model,
        np.float32(scale),
        255,
        skins,
    )
    assert (len(table), table.locked_rows, table["alpha"].max()) == (rows, locked, 255)


def test_other_real_tables():
    def row(name, id):
        table = Db2(real(name))
        (at,) = np.flatnonzero(table.ids == id)
        return [table.column(n)[at].tolist() for n in range(table.width)], table.parents()[at]

    (offset, _, sex, display, *_), _ = row("chrmodel-9.0.1", 74)
    assert (np.uint32(offset).view("f4").tolist(), sex, display) == (
        pytest.approx([2.8, 0, -0.37]),
        [1],
        [90787],
    )
    columns, creature = row("creaturedifficulty-8.3", 2)
    assert ([[n & 0xFF for n in each] for each in columns[1:4]], creature) == ([[24], [25], [21]], 3)
    assert row("modelfiledata-9.0.1", 3613913)[1] == 58765
    assert Db2(real("questv2-12.0")).locked_rows == 43
    maps = Db2(real("map-12.0"))
    assert maps.column(21)[maps.ids == 0].tolist() == [[775971]]  # Azeroth's WDT
    with pytest.raises(UnsupportedError, match="vary in size"):
        Db2(real("collectablesourcequestsparse-12.0"))
