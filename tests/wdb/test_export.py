"""What `gxr info` and `gxr convert` make of a cache."""

import csv
import hashlib
import json
import math
from argparse import Namespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from renderer.cli import caches
from renderer.errors import GxWarning
from renderer.files.file import File
from tests.support import wdb_files as files
from tests.support.environment import gxr

OPTIONS = Namespace(level=0, salvage=False)


def saved(folder, data):
    (folder / "in.wdb").write_bytes(data)
    return folder / "in.wdb"


def load_json(path):
    return json.loads(path.read_text("utf-8"), parse_constant=pytest.fail)


def load_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def as_json(folder, data):
    caches.convert(File.at(saved(folder, data)), folder / "out.JSON", OPTIONS)
    return load_json(folder / "out.JSON")


def as_csv(folder, data):
    caches.convert(File.at(saved(folder, data)), folder / "out.csv", OPTIONS)
    return load_csv(folder / "out.csv")


def wolves(*healths):
    return files.cache("WMOB", 12340, [(1, files.creature(12340, health=health)) for health in healths])


def test_json_holds_the_header_and_every_duplicate(tmp_path):
    data = files.cache("WPTX", 5875, [(3, files.page("旧")), (3, files.page("新", 4))], locale="zhCN")
    assert as_json(tmp_path, data) == {
        "signature": "WPTX",
        "build": 5875,
        "locale": "zhCN",
        "record_size": 8,
        "record_version": 1,
        "cache_version": None,
        "damage": None,
        "trailing": None,
        "records": [
            {"key": 3, "fields": {"text": "旧", "next_page": 0}},
            {"key": 3, "fields": {"text": "新", "next_page": 4}},
        ],
    }


def test_an_empty_cache(tmp_path):
    assert as_json(tmp_path, files.pages())["records"] == as_csv(tmp_path, files.pages()) == []
    assert (tmp_path / "out.csv").read_bytes() == b'\xef\xbb\xbf"key","text","next_page","raw"\r\n'


def test_csv_keeps_text_as_it_is(tmp_path):
    texts = ["Привет", "你好", 'a "b", c;\r\nd\n', "10 Slot Bag", "a=b", ""]
    assert [row["text"] for row in as_csv(tmp_path, files.pages(*texts))] == texts


def test_csv_guards_what_a_spreadsheet_would_evaluate(tmp_path):
    texts = ["=1+1", "+a", "-a", "@SUM(A1)", "\tx", "\rx", " \n=a", "'tis", "007", "1/2", "1e5", "$5"]
    texts += ["TRUE", " false", "#N/A", "Mar 5", "5-Sept", "June 2004", "5 PM", "€5", "2004-11-23T09:00Z"]
    assert [row["text"] for row in as_csv(tmp_path, files.pages(*texts))] == ["'" + text for text in texts]


def test_csv_leaves_ordinary_text_alone(tmp_path):
    texts = ["True Silver", "March", "Marshal 5", "5 Wolves", "Page #2", "1" * 50_000 + "x"]
    assert [row["text"] for row in as_csv(tmp_path, files.pages(*texts))] == texts


def test_csv_leaves_negative_numbers_alone(tmp_path):
    assert as_csv(tmp_path, wolves(-0.1))[0]["health_multiplier"] == "-0.1"


def test_csv_columns_line_up_whatever_the_stat_count(tmp_path):
    rows = as_csv(tmp_path, files.cache("WIDB", 12340, [(n, files.item(12340, n)) for n in (0, 2, 10)]))
    assert [(row["stats.count"], row["stats.1.value"], row["holiday_id"]) for row in rows] == [
        ("0", "", "168"),
        ("2", "54", "168"),
        ("10", "54", "168"),
    ]


def test_bytes_that_are_not_utf8_are_escaped(tmp_path):
    text = as_json(tmp_path, files.pages(b"caf\xe9\\\xff"))["records"][0]["fields"]["text"]
    assert text.encode("utf-8", "surrogateescape") == b"caf\xe9\\\xff"
    assert as_csv(tmp_path, files.pages(b"caf\xe9"))[0]["text"] == r"caf\udce9"


def test_floats_that_json_lacks_are_text(tmp_path):
    data = wolves(math.nan, math.inf, -math.inf)
    found = [record["fields"]["health_multiplier"] for record in as_json(tmp_path, data)["records"]]
    assert found == ["NaN", "Infinity", "-Infinity"]
    assert [row["health_multiplier"] for row in as_csv(tmp_path, data)] == ["NaN", "Infinity", "'-Infinity"]


@given(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False)))
def test_a_shortened_float_is_the_same_32_bits(tmp_path_factory, values):
    records = as_json(tmp_path_factory.getbasetemp(), wolves(*values))["records"]
    assert files.floats(*(record["fields"]["health_multiplier"] for record in records)) == files.floats(
        *values
    )


@pytest.mark.parametrize(
    ("data", "key", "raw"),
    [
        (files.cache("WITX", 15595, [(2**62 + 1, b"\x1e\x10")], 8), "0x4000000000000001", "0x1e10"),
        (files.warden(5875, [b"m"], 1), "0x" + hashlib.md5(b"m").hexdigest(), "0x010000006d"),
    ],
    ids=["guid", "hash"],
)
def test_wide_keys_and_raw_payloads_are_hex(data, key, raw, tmp_path):
    assert as_json(tmp_path, data)["records"] == as_csv(tmp_path, data) == [{"key": key, "raw": raw}]


def test_records_that_do_not_fit_are_kept_raw_with_one_warning(tmp_path):
    data = files.cache("WPTX", 12340, [(1, b"ab"), (2, files.page("fine")), (3, b"c")])
    with pytest.warns(GxWarning, match=r"in\.wdb: record 1 .* offset 32: .* 2 such records") as caught:
        records, rows = as_json(tmp_path, data)["records"], as_csv(tmp_path, data)
    assert len(caught) == 2
    assert [record.get("raw") for record in records] == ["0x6162", None, "0x63"]
    assert [(row["text"], row["raw"]) for row in rows] == [("", "0x6162"), ("fine", ""), ("", "0x63")]


def test_oddities_are_described_and_exported(tmp_path):
    data = files.cache("WIDB", 12340, [(1, files.item(12340)), (1, b"short")]) + b"\1\2\3"
    with pytest.warns(GxWarning):
        about, exported = caches.describe(File.at(saved(tmp_path, data)), OPTIONS), as_json(tmp_path, data)
    assert (about["duplicate_keys"], about["records_not_fitting_layout"], about["trailing_bytes"]) == (
        1,
        1,
        3,
    )
    assert (about["layout"], about["clients"]) == ("not confirmed by any real file", "up to Wrath")
    assert exported["trailing"] == "0x010203"


@pytest.mark.parametrize(("out", "cause"), [("a.png", "converts to .json or .csv"), ("a.csv", "an input")])
def test_a_refused_export_writes_nothing(out, cause, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(files.pages("one"))
    refused = gxr("convert", path, "-o", tmp_path / out)
    assert refused.returncode == 1
    assert cause in refused.stderr.partition(out)[2]
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [files.pages("one")]


def test_the_commands_describe_and_convert(tmp_path):
    path = saved(tmp_path, files.pages("один", "два"))
    about = json.loads(gxr("info", "--json", path).stdout)
    assert (about["signature"], about["build"], about["records"]) == ("WPTX", 12340, 2)
    assert "PageTextCache.wdb" in gxr("info", path).stdout
    assert gxr("convert", path, "-o", tmp_path / "a.csv").returncode == 0
    assert [row["text"] for row in load_csv(tmp_path / "a.csv")] == ["один", "два"]


def test_the_command_salvages_only_on_request(tmp_path):
    path, out = saved(tmp_path, files.pages("one", "two")[:-10]), tmp_path / "a.json"
    refused = gxr("convert", path, "-o", out)
    assert (refused.returncode, refused.stderr.count("\n"), out.exists()) == (1, 1, False)
    assert "in.wdb: record 2 at offset 40" in refused.stderr
    salvaged = gxr("convert", path, "-o", out, "--salvage")
    assert (salvaged.returncode, salvaged.stderr.count("gxr: warning:")) == (0, 1)
    assert [record["key"] for record in load_json(out)["records"]] == [1]
