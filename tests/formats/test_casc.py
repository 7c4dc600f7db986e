"""The pieces of CASC storage, judged by real pieces and by published vectors."""

from hashlib import md5

import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.errors import UnsupportedError
from renderer.formats.casc.blte import Blob
from renderer.formats.casc.config import read_build_config, read_build_info, read_keys
from renderer.formats.casc.encoding import Encoding
from renderer.formats.casc.index import Index
from renderer.formats.casc.jenkins import hashlittle2
from renderer.formats.casc.root import Root
from renderer.formats.casc.salsa20 import salsa20
from tests.support import casc_files as built
from tests.support.environment import modern


def reader(data):
    return lambda offset, size: data[offset : offset + size]


def blob_of(data):
    return Blob(reader(data), len(data), {built.KEY_NAME: built.KEY})


def test_published_vectors():
    assert hashlittle2(b"") == (0xDEADBEEF, 0xDEADBEEF)
    assert hashlittle2(b"Four score and seven years ago") == (0x17770551, 0xCE7226E6)
    assert salsa20(bytes(16), b"\x80" + bytes(15), 0).hex() == "4dfa5e481da23ea09a31022050859936"


@given(
    st.binary(max_size=300),
    st.text("NZE", min_size=1, max_size=4),
    st.booleans(),
    st.tuples(*[st.integers(0, 320)] * 2),
)
def test_a_blob_gives_any_part_of_its_file(data, modes, table, part):
    stored, key = built.blte(data, modes, table=table or len(modes) > 1)
    blob, (offset, size) = blob_of(stored), part
    assert blob.read(offset, size) == blob.read_unchecked(offset, size) == data[offset : offset + size]
    assert (blob.whole(), blob.size, blob.encoded_key) == (data, len(data), key)


def test_a_bomb_is_refused_before_it_is_unpacked():
    stored = built.blte(b"x")[0]
    with pytest.raises(gx.GxError, match="the limit on growth"):
        blob_of(stored[:16] + (1 << 30).to_bytes(4, "big") + stored[20:]).whole()


def test_an_index_need_not_be_sorted():
    entries = [bytes([7] * 8 + [n]) + n.to_bytes(5, "big") + (40).to_bytes(4, "little") for n in (3, 1, 2)]
    header = built.Storage().files()["Data/data/000000000a.idx"][:32] + (54).to_bytes(8, "little")
    index = Index(header + b"".join(entries))
    assert [index.locations(bytes([7] * 8 + [n])) for n in range(4)] == [
        [],
        *([(0, 30 + n, 10)] for n in (1, 2, 3)),
    ]


def test_an_old_root_of_24_files_is_not_taken_for_a_new_one():
    keys = built._keys([bytes([n] * 16) for n in range(24)])
    blocks = [(0, 2, [0], keys[:1], [0]), (built.NO_NAMES, 2, range(1, 24), keys[1:], [0] * 23)]
    data = built.root(blocks, "counted")
    assert Root(reader(data), len(data)).content_keys(9, "enUS") == [bytes([9] * 16)]


def test_tvfs_and_later_roots_are_refused_by_name():
    with pytest.raises(UnsupportedError, match="TVFS"):
        read_build_config("root = 00000000000000000000000000000000\nvfs-root = a b")
    for data, cause in (b"TVFS" + bytes(40), "TVFS"), (built.root([], "version 3"), "version 3"):
        with pytest.raises(UnsupportedError, match=cause):
            Root(reader(data), len(data))


def real(name):
    return modern(f"casc/{name}").read_bytes()


@pytest.mark.parametrize(
    "game", ["wow_dbd6a1911a9dd025", "wow_classic_cbd15a9f67c4d28d", "wow_classic_era_04ca19154f0c48b1"]
)
def test_real_blobs_have_the_keys_that_their_configs_give(game):
    blob, config = blob_of(real(f"blte/{game}.blte")), real(f"config/{game[:-17]}_build_config.txt").decode()
    assert f"vfs-root = {md5(blob.whole()).hexdigest()} {blob.encoded_key.hex()}" in config
    assert f"\nroot = {read_build_config(config).root.hex()}" in config


def test_real_text_files():
    (game,) = read_build_info(real("build-info/7.2.0.build.info").decode())
    assert game == ("", "7.2.0.24015", True, "920a8d7d1cae85d1545727757408228b", "", ("enUS", "enUS"))
    config = read_build_config(real("config/596c212114208f0f849c6b6e596e6680.build").decode())
    assert config.encoding.hex() == "34e57cbbcb58f4da834ae3db5b3fa9e7"
    manifest = blob_of(real("blte/314436cc1adeed58d203bf32402cc1bc.install"))
    assert md5(manifest.whole()).hexdigest() == "1c2bd6a31893e96b09d2481532575c03"
    assert (
        read_keys(real("config/wow_keyring_config.txt").decode())[0x533BF2959F86B44E].hex().startswith("c931")
    )


@pytest.mark.parametrize("game", ["wow_classic", "wow_classic_era"])
def test_real_encoding_tables(game):
    data = real(f"encoding/{game}_truncated.bin")
    table, pages = Encoding(reader(data)), 22 + int.from_bytes(data[18:22], "big") + 2 * 32
    entries = [data[pages + 4096 * page + 38 * n :][:38] for page in (0, 1) for n in range(107)]
    assert [table.encoded_keys(entry[6:22]) for entry in entries] == [[entry[22:]] for entry in entries]
    assert table.encoded_keys(bytes(16)) == table.encoded_keys(b"\xff" * 16) == []


def test_real_roots():
    old, new = real("root/classic_era_v1_2blocks.root"), real("root/retail_11.2.7_v2_3blocks.root")
    root = Root(reader(old), len(old))
    lines = [
        line.strip().split(";")
        for line in modern("listfile/creature.csv").read_text(encoding="utf-8").splitlines()
    ]
    named = [(int(id), root.id_of(name)) for id, name in lines if root.ids.find(int(id))]
    assert (len(named), all(id == found for id, found in named)) == (85, True)
    count, first_id = int.from_bytes(new[24:28], "little"), int.from_bytes(new[41:45], "little")
    assert new[41 + 4 * count :][:16] in Root(reader(new), len(new)).content_keys(first_id, "enUS")
