"""The MPQ reader, judged by StormLib and by the bytes that went into built archives."""

import random
import re
import struct
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.formats.mpq import cipher
from renderer.formats.mpq.archive import Archive
from renderer.formats.mpq.patches import apply_patches
from renderer.formats.mpq.pkware import explode
from tests.support import mpq_files as built
from tests.support import storm as stormlib
from tests.support.environment import game_tree, missing
from tests.support.mpq_files import Entry, mpq, write_mpq

NOISE = random.Random(1).randbytes(700)
TEXT = b"".join(b"%d bottles\0\0\0\0\0" % (number**2) for number in range(400)) + NOISE + b"odd"
STORAGE = [
    0,
    built.CHECKSUMS,
    built.ONE_UNIT,
    built.ENCRYPTED,
    built.ENCRYPTED | built.ONE_UNIT,
    built.ENCRYPTED | built.KEY_BY_OFFSET | built.CHECKSUMS,
]
KEYS = st.integers(0, 2**32 - 1)


@pytest.fixture
def storm():
    return stormlib.Storm if stormlib.library() else missing("StormLib (libstorm9)")


def in_memory(data):
    return Archive(lambda offset, size: data[offset : offset + size], len(data))


def test_known_values():
    assert (cipher.SLOT[0], cipher.SLOT[1], cipher.CIPHER[255]) == (0x55C636E2, 0x02BE0170, 0x7303286C)
    assert cipher.file_key(b"(hash table)") == 0xC3AF3770
    assert cipher.hash_name(b"(ListFile)") == (0x5F3DE859, struct.pack("<2I", 0xFD657910, 0x4E9B98A7))
    assert explode(bytes.fromhex("00048224258f807f"), 99) == b"AIAIAIAIAIAIA"


@given(st.lists(st.integers(0, 3000), min_size=1, max_size=5), KEYS, st.randoms(use_true_random=True))
def test_sectors_of_any_lengths_decrypt(lengths, key, rng):
    sectors = [rng.randbytes(length) for length in lengths]
    hidden = [built.encrypt(sector, key + number) for number, sector in enumerate(sectors)]
    assert cipher.decrypt_sectors(hidden, key) == sectors


@given(KEYS, st.integers(1, 10))
def test_decrypting_can_begin_in_the_middle(key, lanes):
    start = 4 * cipher.LANE * lanes
    assert cipher.decrypt_middle(built.encrypt(NOISE, key)[start:], key) == NOISE[start + 4 * cipher.RUN_UP :]


@given(st.lists(st.binary(max_size=30)))
def test_names_hash_alike_one_by_one_and_together(names):
    expected = [struct.pack("<2I", built.name_hash(name, 1), built.name_hash(name, 2)) for name in names]
    assert [cipher.hash_name(name)[1] for name in names] == expected
    assert cipher.name_checks(names).tobytes() == b"".join(expected)


@pytest.mark.parametrize("version", range(4))
def test_every_method_and_storage_gives_stormlibs_bytes(tmp_path, storm, version):
    files = {
        f"Folder/{method} {flags:x} {size}.bin": Entry(TEXT[-size:] if size else b"", method, flags)
        for method in built.METHODS
        for flags in STORAGE
        for size in (0, 3, 2048, 4099)
        if version or method != "lzma"  # StormLib aborts on that
    }
    path = write_mpq(tmp_path / "a.mpq", files, version=version, shift=1)
    ours = gx.Files(path)
    with storm(path) as theirs:
        for name, entry in files.items():
            assert ours.read(name.upper()) == theirs.read(name) == entry.data, name
    assert ours.names() == sorted(files, key=str.lower)


def test_every_real_archive_gives_stormlibs_bytes(storm):
    kinds = (".mpq", ".w3x", ".sc2map", ".sc2replay")
    paths = [path for path in game_tree("").glob("**/*") if path.suffix in kinds]
    compared = 0
    for path in paths:
        ours = gx.Files(path)
        with storm(path) as theirs:
            listed = re.findall("[^\r\n;]+", (theirs.read("(listfile)") or b"").decode())
            for name in [*listed, "(listfile)", "(attributes)", "war3map.j", "absent"]:
                if name.endswith(".wav"):
                    with pytest.raises(gx.GxError, match="for sound"):
                        ours.read(name)
                elif (expected := theirs.read(name)) is not None:
                    assert ours.read(name) == expected, (path, name)
                    assert (
                        name.startswith("(") or name not in listed or name.replace("\\", "/") in ours.names()
                    )
                    compared += 1
            assert "absent" not in ours
    assert len(paths) >= 19
    assert compared > 200


@given(
    st.dictionaries(st.text("AB\\._", min_size=1, max_size=6), st.integers(0, 1600), max_size=7),
    st.sampled_from(list(built.METHODS)),
    st.sampled_from(STORAGE),
    st.integers(0, 1700),
)
def test_a_full_table_finds_each_file_and_any_start_of_it(sizes, method, flags, most):
    files = {name: TEXT[len(TEXT) - size :] for name, size in sizes.items()}
    archive = in_memory(mpq(files, listed=(), slots=8, shift=0, method=method, flags=flags))
    for name, data in files.items():
        block = archive.find(name.encode())
        assert archive.read(name.encode(), block) == data
        assert archive.read(name.encode(), block, most) == data[:most]
    assert archive.find(b"absent") is None


def test_a_large_table_is_read_in_parts_until_the_whole_is_cheaper():
    files = {b"file %d" % number: b"%d" % number for number in range(7000)}
    data, asked = mpq(files, listed=(), slots=8192, method="plain"), []
    for name in list(files)[::70]:
        archive = Archive(lambda at, size: asked.append(size) or data[at : at + size], len(data))
        assert archive.read(name, archive.find(name)) == files[name]
    assert sum(asked) / 100 < 4000
    assert all(archive.read(name, archive.find(name)) == content for name, content in files.items())


def test_a_table_with_no_free_slot_ends_the_search():
    assert in_memory(mpq({f"{n}": b"x" for n in range(4)}, listed=(), slots=4)).find(b"absent") is None


def test_compressed_tables(tmp_path, storm):
    files = {f"file {number}": b"x" for number in range(40)}
    for version in (2, 3):
        path = write_mpq(tmp_path / f"{version}.mpq", files, version=version, packed_tables=True)
        assert path.stat().st_size < len(mpq(files, version=version))
        assert gx.Files(path).read("file 39") == b"x"
    with storm(path) as theirs:
        assert theirs.read("file 39") == b"x"


def test_an_archive_past_4_gib(tmp_path, storm):
    path = write_mpq(tmp_path / "a.mpq", {"far": TEXT}, gap=5 << 30, flags=STORAGE[-1])
    with storm(path) as theirs:
        assert gx.Files(path).read("far") == theirs.read("far") == TEXT
    path.unlink()


@pytest.mark.parametrize("before", [bytes(1024), (b"MPQ\x1b" + struct.pack("<2I", 0, 100)).ljust(100)])
def test_the_header_need_not_come_first(tmp_path, before):
    (tmp_path / "a").write_bytes(before + mpq({"a": TEXT}, flags=STORAGE[-1]))
    assert gx.Files(tmp_path / "a").read("a") == TEXT


@pytest.mark.parametrize("method", ["pkware", "implode", "sparse", "lzma", "bzip2", "zlib"])
@pytest.mark.parametrize("flags", [0, built.ENCRYPTED])
def test_damage_to_a_file_with_checksums_never_gives_wrong_bytes(method, flags):
    rng = np.random.default_rng(1)
    data = bytes(rng.integers(0, 3, 700, np.uint8)) + bytes(324) + rng.bytes(300)  # the last is stored plain
    whole = built.mpq({"a": built.Entry(data, method, built.CHECKSUMS | flags)}, shift=0, listed=())
    refused = 0
    for at in range(64, int.from_bytes(whole[16:20], "little") - 12, 7):
        damaged = whole[:at] + bytes([whole[at] ^ 8]) + whole[at + 1 :]
        archive = Archive(lambda offset, size: damaged[offset : offset + size], len(damaged))  # noqa: B023
        try:
            assert archive.read(b"a", archive.find(b"a")) == data
        except gx.GxError:
            refused += 1
    assert refused > 40


def test_the_neutral_locale_is_preferred(tmp_path):
    files = {"both": Entry(b"German", locale=0x407, other=Entry(b"neutral")), "one": Entry(b"x", locale=9)}
    game = gx.Files(write_mpq(tmp_path / "a.mpq", files))
    assert (game.read("both"), game.read("one")) == (b"neutral", b"x")


@given(st.binary(max_size=300), st.binary(max_size=300), st.sampled_from(["BSD0", "COPY"]))
def test_a_patch_gives_the_new_file(old, new, kind):
    assert apply_patches(old, [built.patch(old, new, kind).data]) == new


@pytest.mark.parametrize("flags", [0, built.ONE_UNIT])
def test_a_chain_of_patches_gives_stormlibs_bytes(tmp_path, storm, flags):
    versions = [TEXT, TEXT[len(TEXT) // 2 :] + TEXT, TEXT[::-1]]
    paths = [write_mpq(tmp_path / "0.mpq", {"a": TEXT}, version=3)]
    for number in (1, 2):
        entry = replace(built.patch(*versions[number - 1 : number + 1]), flags=built.PATCH | flags)
        paths.append(write_mpq(tmp_path / f"{number}.mpq", {"a": entry}, version=3))
    with storm(*paths) as theirs:
        assert gx.Files(*reversed(paths)).read("a") == theirs.read("a") == versions[2]


def test_a_patch_for_another_version_is_passed_over_and_a_damaged_one_refused():
    good = built.patch(b"old file", b"new file").data
    assert apply_patches(b"old file", [built.patch(b"other", b"wrong").data, good]) == b"new file"
    with pytest.raises(gx.GxError, match="wrong MD5"):
        apply_patches(b"old file", [good[:40] + bytes(16) + good[56:]])
    with pytest.raises(gx.GxError, match="the file that it changes is not in the data"):
        apply_patches(None, [good])


@pytest.mark.parametrize("method", ["zlib", "bzip2"])
@pytest.mark.parametrize(
    ("stated", "cause"),
    [(2**32 - 1, "the limit is"), (2**30, "the limit on growth"), (50_000, "more than its stated")],
)
def test_a_bomb_is_refused_before_it_is_unpacked(tmp_path, method, stated, cause):
    path = write_mpq(
        tmp_path / "a.mpq", {"bomb": Entry(bytes(4 << 20), method, built.ONE_UNIT, stated=stated)}
    )
    game = gx.Files(path)
    tracemalloc.start()
    try:
        with pytest.raises(gx.GxError, match=rf"a\.mpq/bomb: .*{cause}"):
            game.read("bomb")
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


GOOD = mpq({"a": TEXT}, version=0)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not an MPQ archive"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (GOOD[:20], "truncated: its header"),
        (GOOD[:-1], "truncated: its block table"),
        (GOOD[:12] + b"\x09" + GOOD[13:], "version 9"),
        (GOOD[:24] + bytes(4) + GOOD[28:], "only HET and BET"),
        (GOOD[:24] + b"\xff" * 4 + GOOD[28:], "the limit is"),
        (GOOD[:32] + b"\xff" * 4 + GOOD[36:], "table of sectors is damaged"),
        (GOOD[:200] + bytes(20) + GOOD[220:], "zlib data|stated"),
    ],
    ids=range(9),
)
def test_damage_is_named(tmp_path, data, cause):
    (tmp_path / "bad.mpq").write_bytes(data)
    with pytest.raises(gx.GxError, match=rf"^\S*bad\.mpq(/a)?: [^/]*({cause})"):
        gx.Files(tmp_path / "bad.mpq").read("a")
