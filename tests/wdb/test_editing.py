"""Building, changing and writing caches."""

import pickle
import re

import pytest

from renderer import wdb
from renderer.errors import GxError
from tests.support import wdb_files as files


def test_a_new_cache_has_the_header_that_the_client_writes():
    cache = wdb.Cache("WPTX", 5875, "deDE")
    cache[4] = {"text": "Grüße", "next_page": 5}
    cache[5] = files.page("raw")
    records = [(4, files.page("Grüße", 5)), (5, files.page("raw"))]
    assert cache.to_bytes() == files.cache("WPTX", 5875, records, locale="deDE", record_size=1028)


def test_what_is_left_out_is_blank_and_a_quest_takes_its_key_as_id():
    cache = wdb.Cache("WQST", 5875)
    cache[1] = {"title": "T", "objective_texts": ["a"]}
    expected = files.numbers(1, 1) + bytes(38 * 4) + files.texts("T", "", "", "") + bytes(16 * 4)
    assert cache[1].data == expected + files.texts("a", "", "", "")


def test_records_are_changed_removed_and_added_in_place(tmp_path):
    cache = wdb.Cache.from_bytes(files.pages("one", "two", "three"))
    cache[1] = {"text": "first"}
    del cache[2]
    cache[3].fields["text"] += "!"
    cache[2] = {"text": "back"}
    cache.write(tmp_path / "a.wdb")
    records = [(1, files.page("first")), (3, files.page("three!")), (2, files.page("back"))]
    assert (tmp_path / "a.wdb").read_bytes() == files.cache("WPTX", 12340, records)


def test_a_nested_change_reaches_the_file():
    cache = wdb.Cache.from_bytes(files.cache("WMOB", 12340, [(1, files.creature(12340))]))
    cache[1].fields["names"][0] = "Bear"
    assert cache.to_bytes() == files.cache("WMOB", 12340, [(1, files.creature(12340, "Bear"))])


def test_a_loop_may_remove_records():
    cache = wdb.Cache.from_bytes(files.pages("a", "b", "c"))
    for record in cache:
        if record.key > 1:
            del cache[record.key]
    assert cache.to_bytes() == files.pages("a")


def test_duplicate_keys_are_all_kept_until_the_key_is_assigned():
    cache = wdb.Cache.from_bytes(files.cache("WIDB", 3810, [(1, b"old"), (2, b"other"), (1, b"new")]))
    assert (len(cache), cache[1].data, cache.get(1).data) == (3, b"new", b"new")
    assert [record.data for record in cache.get_all(1)] == [b"old", b"new"]
    cache[1] = b"only"
    assert cache.to_bytes() == files.cache("WIDB", 3810, [(2, b"other"), (1, b"only")])


def test_a_missing_key():
    cache = wdb.Cache.from_bytes(files.pages("one"))
    assert (1 in cache, 2 in cache, cache.get(2), cache.get_all(2)) == (True, False, None, [])
    with pytest.raises(KeyError, match=r"^no record has the key 2"):
        cache[2]
    with pytest.raises(GxError, match="no record has the key 2"):
        del cache[2]


def test_a_bad_edit_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.wdb").write_bytes(files.pages("one", "two"))
    cache = wdb.read(path)
    cache[2].fields["next_page"] = -1
    with pytest.raises(GxError, match="record 2 cannot be written: next_page"):
        cache.write(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [files.pages("one", "two")]


def test_a_cache_can_be_pickled():
    data = files.pages("one", "two")
    assert pickle.loads(pickle.dumps(wdb.Cache.from_bytes(data))).to_bytes() == data


@pytest.mark.parametrize(
    ("key", "payload", "cause"),
    [
        (-1, b"x", "a number from 0 to 4,294,967,295, not -1"),
        (2**32, b"x", "a number from 0 to"),
        ("1", b"x", "not '1'"),
        (0, b"", "is the end marker"),
        (1, "text", "bytes or a dict of fields, not str"),
        (1, {"nmes": []}, "no field is called nmes; there are class, subclass"),
        (1, {"names": "Axe"}, "names holds a list of up to 4, not 'Axe'"),
        (1, {"names": [5]}, "names.0 holds text without a NUL, not 5"),
        (1, {"description": "a\0b"}, "description holds text without a NUL"),
        (1, {"description": "\ud800"}, "description cannot be stored"),
        (1, {"quality": 1.5}, "quality holds one 32-bit unsigned integer, not 1.5"),
        (1, {"armor": 2**31}, "armor holds one 32-bit integer"),
        (1, {"damage": [{}, {"max": 1e40}]}, "damage.1.max holds one 32-bit float"),
        (1, {"stats": [{}] * 11}, "stats holds a list of up to 10"),
        (1, {"stats": [{"type": None}]}, "stats.0.type holds one"),
        (1, {"spells": [7]}, "spells.0 holds a dict of id, trigger"),
    ],
)
def test_a_refused_record_changes_nothing(key, payload, cause):
    data = files.cache("WIDB", 12340, [(1, files.item(12340))])
    cache = wdb.Cache.from_bytes(data)
    for change in (cache.__setitem__, cache.append):
        with pytest.raises(GxError, match=re.escape(cause)):
            change(key, payload)
    assert cache.to_bytes() == data


@pytest.mark.parametrize(
    ("key", "payload", "cause"),
    [(b"short", bytes(4), "a hash of 16 bytes"), (b"k" * 16, b"module", "a 32-bit length followed by")],
)
def test_a_refused_warden_record(key, payload, cause):
    with pytest.raises(GxError, match=cause):
        wdb.Cache("WRDN", 12340)[key] = payload


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (("BOMW", 5875), {}, "'BOMW' is not a WDB signature"),
        (("WMOB", "1.12"), {}, "build is a whole number"),
        (("WMOB", 5875, "english"), {}, "locale is four Latin letters"),
        (("WMOB", 3368, "enUS"), {}, "no locale before build 4500"),
        (("WMOB", 5875), {"cache_version": 1}, "no cache_version before build 9506"),
        (("WMOB", 8606), {}, "give record_size and record_version"),
        (("WITX", 11723), {"record_size": 8000, "record_version": 1}, "give key_size as 4 or 8"),
        (("WMOB", 5875), {"key_size": 8}, "give key_size as 4 for"),
    ],
)
def test_a_refused_header(arguments, options, cause):
    with pytest.raises(GxError, match=cause):
        wdb.Cache(*arguments, **options)


def test_an_error_about_a_record_has_the_name_of_its_file(tmp_path):
    cache = wdb.Cache("WPTX", 12340)
    cache[1] = b"no end"
    cache.write(path := tmp_path / "pages.wdb")
    for ask in lambda cache: cache[2], lambda cache: cache[1].fields:
        with pytest.raises(GxError) as caught:
            ask(wdb.read(path))
        assert caught.value.file == str(path)
        assert str(path) not in caught.value.text
