"""Round trips and damage, on generated caches."""

import struct
import warnings
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renderer import wdb
from renderer.errors import GxError, GxWarning
from tests.support import wdb_files as files

WORDS = st.integers(0, 2**32 - 1)
RECORDS = st.lists(st.tuples(st.integers(0, 5) | WORDS, st.binary(max_size=20)).filter(any))
TEXT = st.binary(max_size=8).map(lambda data: data.replace(b"\0", b"")) | st.text("aя中=").map(str.encode)
COLUMN_BYTES = {
    "z": TEXT.map(files.texts),
    "256s": TEXT.map(lambda text: text[:256].ljust(256, b"\0")),
    "B": st.binary(min_size=1, max_size=1),
    "f": st.floats(width=32, allow_nan=False).map(files.floats),
}


@given(st.integers(0, 60000) | WORDS, WORDS, WORDS, RECORDS)
def test_any_build_reads_and_writes_raw_records(build, record_size, record_version, records):
    words = {"record_size": record_size, "record_version": record_version}
    data = files.cache("WQST", build, records, **words)
    cache = wdb.Cache.from_bytes(data)
    assert [(record.key, record.data) for record in cache] == records
    assert {key: cache[key].data for key, _ in records} == dict(records)
    built = wdb.Cache("WQST", build, **words)
    for key, payload in records:
        built.append(key, payload)
    assert cache.to_bytes() == built.to_bytes() == data


@pytest.mark.parametrize("which", wdb.LAYOUTS, ids=str)
@settings(max_examples=8)
@given(st.data())
def test_any_payload_that_fits_is_encoded_as_it_was(which, source):
    layout, count = wdb.LAYOUTS[which], source.draw(st.integers(0, 10))
    absent = tuple(f"stats.{n}." for n in range(count, 10)) if which == ("WIDB", 12340) else ()
    payload = b"".join(
        struct.pack("<I", count)
        if column.name == "stats.count"
        else source.draw(COLUMN_BYTES.get(column.code, st.binary(min_size=4, max_size=4)))
        for column in layout.columns
        if not column.name.startswith(absent)
    )
    assert layout.encode(layout.decode(payload)) == payload


@given(st.lists(st.tuples(st.integers(1, 4), st.none() | st.binary(max_size=4))))
def test_edits_behave_like_a_dict(edits):
    cache, model = wdb.Cache("WMOB", 15595, record_size=8), {}
    for key, payload in edits:
        if payload is not None:
            cache[key] = model[key] = payload
        elif key in model:
            del cache[key], model[key]
    assert cache.to_bytes() == files.cache("WMOB", 15595, model.items())


@settings(max_examples=300)
@given(st.sampled_from(files.samples()), st.data())
def test_damage_gives_a_faithful_cache_or_an_error(tmp_path_factory, sample, source):
    data, places = bytearray(sample), st.integers(0, len(sample) - 1)
    for at, byte in source.draw(st.lists(st.tuples(places, st.integers(0, 255)), min_size=1, max_size=4)):
        data[at] = byte
    data = bytes(data[: source.draw(st.none() | places)])
    try:
        cache = wdb.Cache.from_bytes(data, salvage=True)
    except GxError as error:
        assert "offset" in str(error)
        return
    for record in cache:
        with suppress(GxError):
            _ = record.fields
    if cache.damage:
        assert data.startswith(cache.to_bytes()[: -cache.key_size - 4])
    else:
        assert cache.to_bytes() == data
    with warnings.catch_warnings(action="ignore", category=GxWarning):
        for write in (wdb.write_json, wdb.write_csv):
            write(cache, tmp_path_factory.getbasetemp() / "damaged-export")
