"""Headers, keys, end markers and damage."""

import hashlib
import struct

import pytest

from renderer import wdb
from renderer.errors import GxError, GxWarning
from tests.support import wdb_files as files
from tests.support.environment import python

SIGNATURES = "WATM WBPN WMOB WDAN WGOB WGLD WIDB WNDB WITX WNAM WNPC WPTX WPTN WPNM WQST WRLM WRDN"


@pytest.mark.parametrize(
    ("build", "size", "locale", "cache_version"),
    [
        (4499, 16, None, None),
        (4500, 20, "ruRU", None),
        (9505, 20, "ruRU", None),
        (9506, 24, "ruRU", 257),
        (31830, 24, "ruRU", 257),  # Classic 1.13
    ],
)
def test_the_build_chooses_the_header(build, size, locale, cache_version):
    data = files.cache("WMOB", build, [(5, b"abc")], 4, locale="ruRU", record_size=52, cache_version=257)
    cache = wdb.Cache.from_bytes(data)
    assert (cache.signature, cache.build, cache.locale) == ("WMOB", build, locale)
    assert (cache.header.size, cache.header.record_size, cache.header.record_version) == (size, 52, 1)
    assert cache.header.cache_version == cache_version
    assert [(record.key, record.data) for record in cache] == [(5, b"abc")]


@pytest.mark.parametrize("signature", SIGNATURES.split())
def test_the_signature_identifies_a_file_and_its_name_does_not(signature, tmp_path):
    path = tmp_path / "questcache.wdb"
    path.write_bytes(files.cache(signature, 5875, key_size=16 if signature == "WRDN" else 4))
    cache = wdb.read(path)
    assert (cache.signature, len(cache)) == (signature, 0)
    assert (cache.kind.file_name == "QuestCache.wdb") == (signature == "WQST")


@pytest.mark.parametrize("data", files.samples(), ids=lambda data: data[3::-1].decode())
def test_a_sample_writes_back_and_no_part_of_it_passes_for_whole(data):
    cache = wdb.Cache.from_bytes(data)
    assert (cache.to_bytes(), cache.trailing) == (data, b"")
    for end in range(len(data)):
        with pytest.raises(GxError, match=f"ends at offset {end}\\b"):
            wdb.Cache.from_bytes(data[:end])


@pytest.mark.parametrize(("build", "key_size"), [(5875, 4), (9947, 4), (11723, 8), (12340, 8), (16992, 8)])
@pytest.mark.parametrize("count", [0, 2])
def test_item_text_keys_grew_to_64_bits(build, key_size, count):
    records = [(256**key_size // 4 + n, files.texts("Dear friend")) for n in range(count)]
    cache = wdb.Cache.from_bytes(files.cache("WITX", build, records, key_size))
    assert cache.key_size == key_size
    assert [(record.key, record.data) for record in cache] == records


@pytest.mark.parametrize(
    ("build", "version", "overstated", "digest"),
    [(5875, 1, 0, hashlib.md5), (16992, 2, 0, hashlib.sha256), (22996, 2, 28, hashlib.sha256)],
)
def test_warden_modules_are_keyed_by_hash(build, version, overstated, digest):
    modules = [b"a" * 40, b"bb"]
    data = files.warden(build, modules, version, overstated)
    cache = wdb.Cache.from_bytes(data)
    assert [cache[digest(module).digest()].data[4:] for module in modules] == modules

    built = wdb.Cache("WRDN", build, record_size=8, record_version=version)
    for module in modules:
        built[digest(module).digest()] = struct.pack("<I", len(module)) + module
    assert built.to_bytes() == data


def test_only_a_zero_key_with_a_zero_length_ends_the_records():
    records = [(0, b"x"), (3, b""), (4, b"y")]
    cache = wdb.Cache.from_bytes(files.cache("WGLD", 15595, records))
    assert [(record.key, record.data) for record in cache] == records


def test_trailing_bytes_are_reported_and_kept(tmp_path):
    whole = files.pages("one")
    (path := tmp_path / "a.wdb").write_bytes(whole + b"extra")
    with pytest.warns(GxWarning, match=f"a.wdb: 5 bytes follow the end marker, from offset {len(whole)}"):
        cache = wdb.read(path)
    assert cache.to_bytes() == whole + b"extra"


@pytest.mark.parametrize(("cut", "kept"), [(1, 2), (8, 2), (9, 1), (20, 1), (25, 0)])
def test_salvage_reads_up_to_the_damage(cut, kept, tmp_path):
    (path := tmp_path / "a.wdb").write_bytes(files.pages("one", "two")[:-cut])
    offset = 24 + 16 * kept
    with pytest.raises(GxError, match=f"a.wdb: .* at offset {offset}.*salvage reads the {kept} records"):
        wdb.read(path)
    with pytest.warns(GxWarning, match=f"a.wdb: .* at offset {offset}"):
        cache = wdb.read(path, salvage=True)
    assert cache.to_bytes() == files.pages(*["one", "two"][:kept])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"WDBC" + bytes(40), "not a WDB cache: offset 0 holds b'WDBC'"),
        (b"WMOB" + bytes(40), "not a WDB cache"),
        (b"", "ends at offset 0, inside the WDB header"),
        (files.header("WMOB", 12340)[:22], "ends at offset 22, inside the WDB header"),
    ],
)
def test_salvage_does_not_excuse_a_bad_header(data, cause, tmp_path):
    (path := tmp_path / "a.wdb").write_bytes(data)
    with pytest.raises(GxError, match=f"a.wdb: .*{cause}"):
        wdb.read(path, salvage=True)


def test_a_huge_length_is_an_error():
    with pytest.raises(GxError, match="record 7 at offset 20 needs 4,294,967,295 bytes"):
        wdb.Cache.from_bytes(files.header("WMOB", 5875) + struct.pack("<II", 7, 2**32 - 1))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(GxError, match=r"absent\.wdb: No such file"):
        wdb.read(tmp_path / "absent.wdb")


def test_caches_need_no_gl():
    done = python("-c", "import sys, renderer.wdb; print(sorted({'moderngl', 'glfw'} & set(sys.modules)))")
    assert done.stdout == "[]\n"
