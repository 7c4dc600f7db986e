"""`gxr info` and `gxr convert` on the client's tables."""

import csv
import json
import struct
from pathlib import Path

import pytest

from renderer.cli.main import main
from tests.support.dbc_files import dbc, wdb2
from tests.support.environment import game_tree

pytestmark = pytest.mark.filterwarnings("default::renderer.errors.GxWarning")

DISPLAYS = [{0: 7, 1: 30, 4: 0.1, 6: "Wölfe", 8: "=1+1", 12: -1}, {0: 9, 1: 31, 4: 2.0, 7: 'a,"b"\n'}]


@pytest.fixture
def converted(tmp_path, capsys):
    """Converts the bytes as a file of that name, and gives the rows and the warnings."""

    def convert(name, data, suffix=".json"):
        (source := tmp_path / name).write_bytes(data)
        out = source.with_suffix(suffix)
        assert main(["convert", str(source), "-o", str(out)]) == 0
        with out.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file)) if suffix == ".csv" else json.load(file)["rows"]
        return rows, capsys.readouterr().err

    return convert


def test_known_columns_have_their_names_and_no_field_is_left_out(converted):
    (first, second), warnings = converted("creaturedisplayinfo.DBC", dbc(DISPLAYS, 16))
    assert (warnings, second["skins"]) == ("", ["", 'a,"b"\n', ""])
    assert first == {
        **{
            "id": 7,
            "model": 30,
            "sound": 0,
            "npc": 0,
            "scale": 0.1,
            "alpha": 0,
            "skins": ["Wölfe", "", "=1+1"],
        },
        **{"portrait": "", "field_10": 0, "field_11": 0, "field_12": -1},
        **{"particle_color": 0, "geosets": 0, "field_15": 0},
    }


def test_text_stays_text_in_a_spreadsheet(converted):
    (first, second), _ = converted("CreatureDisplayInfo.dbc", dbc(DISPLAYS, 16), ".csv")
    assert len(first) == 16
    assert [first[name] for name in ("scale", "skins.0", "skins.2", "field_12")] == [
        "0.1",
        "Wölfe",
        "'=1+1",
        "-1",
    ]
    assert second["skins.1"] == 'a,"b"\n'


@pytest.mark.parametrize("build", [dbc, wdb2])
def test_the_types_of_an_unknown_table_are_guessed(converted, build):
    # The flag 1 is also the offset of the first string, and so is the first id.
    rows = [[1, "Ab", 1, -2.5, -1, 0xFF102030, ""], [4, "Cde", 0, 0.0, 70000, 5, "Rare"]]
    found, _ = converted("Unheard.dbc", build(rows))
    assert found == [{f"field_{n}": value for n, value in enumerate(row)} for row in rows]


def test_odd_tables_lose_nothing(converted):
    rows, warnings = converted("CharBaseInfo.dbc", struct.pack("<4s4I5B", b"WDBC", 2, 2, 2, 1, 1, 2, 3, 4, 0))
    assert (rows, warnings) == ([{"byte_0": 1, "byte_1": 2}, {"byte_0": 3, "byte_1": 4}], "")
    rows, warnings = converted("Map.dbc", dbc([[1, "Isle"]]))
    assert (rows, "no known layout of Map" in warnings) == ([{"field_0": 1, "field_1": "Isle"}], True)
    rows, warnings = converted("ItemVisualEffects.dbc", dbc([[1, 999], [2, "x~"]]).replace(b"~", b"\xe9"))
    assert ([row["model"] for row in rows], "past the strings" in warnings) == ([999, "x\udce9"], True)
    rows, _ = converted("CreatureModelData.dbc", dbc([{4: float("nan")}], 28))
    assert rows[0]["scale"] == "NaN"
    assert converted("Empty.dbc", dbc([], 3), ".csv") == ([], "")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(dbc([[1, 2]])[:-3], "truncated"), (struct.pack("<4s4I", b"WDBC", 0, 2**28, 2**30, 0), "a row must be")],
)
def test_a_bad_table_gets_one_line_and_no_file(tmp_path, capsys, data, cause):
    (tmp_path / "a.dbc").write_bytes(data)
    assert main(["convert", str(tmp_path / "a.dbc"), "-o", str(tmp_path / "a.csv")]) == 1
    errors = capsys.readouterr().err
    assert (errors.count("\n"), cause in errors, (tmp_path / "a.csv").exists()) == (1, True, False)


def test_info(tmp_path, capsys):
    (path := tmp_path / "CreatureDisplayInfo.dbc").write_bytes(dbc(DISPLAYS, 16))
    assert main(["info", str(path), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert [facts[name] for name in ("format", "versions", "rows", "fields")] == ["DBC", ["3.3.5"], 2, 16]
    assert facts["columns"][6] == {"name": "skins", "field": 6, "type": "text", "length": 3, "guessed": False}
    assert facts["columns"][-1]["guessed"]


def test_a_folder_of_real_tables(tmp_path):
    assert main(["convert", str(game_tree("dbc-335")), "-o", str(tmp_path)]) == 0
    tables = {path.stem.lower(): json.loads(path.read_bytes()) for path in Path(tmp_path).rglob("*.json")}
    assert next(row["folder"] for row in tables["map"]["rows"] if row["id"] == 571) == "Northrend"
