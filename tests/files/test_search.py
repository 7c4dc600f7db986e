"""Finding what belongs to a source, and drawing it from wherever it lies."""

import json
import os
import shutil
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.files.file import File
from renderer.files.folder import CLOCK_TICK_NS
from renderer.files.listfile import Listfile
from renderer.files.search import Search
from renderer.files.versions import HAS_CHANGE_TIME
from renderer.game.textures import TextureCache
from tests.support.m2_files import Layer, M2File, Quad, write_texture
from tests.support.mpq_files import DELETED, ENCRYPTED, Entry, patch, write_client, write_loose, write_mpq

RED, GREEN = (255, 0, 0, 255), (0, 255, 0, 255)
WOLF = "export/creature/wolf/wolf.m2"


def tree(folder, *names, texts=()):
    """Each file holds its own name, unless it is given a text."""
    write_loose(folder, {name: text.encode() for name, text in ({n: n for n in names} | dict(texts)).items()})
    return folder


def content(file):
    return file and file.read().decode()


def test_a_client_with_patches_draws_as_its_files_do_loose(device, tmp_path):
    model = M2File(quads=[Quad([Layer([0])])], textures=[(0, 0, "World\\Moss.blp")])
    path = model.write(tmp_path / "loose/Creature/Wolf", "Wolf")
    green = write_texture(tmp_path / "loose/World/Moss.blp", GREEN).read_bytes()
    red = write_texture(tmp_path / "red.blp", RED).read_bytes()
    name, skin = "Creature/Wolf/Wolf.m2", path.with_name("Wolf00.skin").read_bytes()
    archives = {
        "common": {name: b"replaced", "World/Moss.blp": red, "Creature/Wolf/Moss.blp": red},
        "enUS/locale-enUS": {"Creature/Wolf/Wolf01.skin": skin, "Creature/Wolf/Wolf00.skin": b"deleted"},
        "patch": {"World/Moss.blp": patch(red, green), "Creature/Wolf/Wolf00.skin": DELETED},
        "patch-A": {name: Entry(path.read_bytes(), flags=ENCRYPTED)},
    }
    client = write_client(tmp_path / "WoW", archives)
    supplied = {each: gx.Files(client).read(each) for each in gx.Files(client).names()}

    def picture(source, data=()):
        return gx.photograph(device, gx.load(source, data=data).scene(size=device.size))

    loose = picture(path)
    assert loose[32, 32, 1] > 100 > loose[32, 32, 0]
    for data in client, [client / "Data"], supplied, supplied.get:
        assert np.array_equal(picture("Creature\\Wolf\\Wolf.m2", data), loose)
    assert tuple(gx.Texture.open("world/moss.blp", data=client).to_array()[0, 0]) == GREEN
    assert client / "Data/patch-A.MPQ" in gx.load("creature/wolf/wolf.mdx", data=client).scene().files


def test_a_source_is_on_disk_before_it_is_in_the_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tree(tmp_path, "a.m2"))
    data = {"a.m2": b"data", "b.m2": b"data"}
    assert [content(Search.of(name, data).file) for name in ("a.m2", "B.MDX")] == ["a.m2", "data"]
    with pytest.raises(gx.GxError, match=r"c\.m2: there is no such file on disk or in the data"):
        Search.of("c.m2", data)


def test_a_loose_model_takes_what_it_lacks_from_its_folder_in_the_data(tmp_path):
    data = {"Creature/Wolf/Wolf00.skin": b"skin", "Creature/Wolf/WolfGrey.blp": b"", "Item/Wolf01.skin": b""}
    search = Search.of(tree(tmp_path, WOLF) / WOLF, data)
    assert content(search.beside(["wolf01.skin", "wolf00.skin"])) == "skin"
    assert search.names_beside("WOLF") == ["wolf.m2", "wolf00.skin", "wolfgrey.blp"]


def test_a_source_in_the_data_sees_nothing_above_it(tmp_path):
    tree(tmp_path, WOLF, "world/moss.blp")
    assert Search.of(tmp_path / WOLF).find("World\\Moss.blp")
    assert not Search.of("creature/wolf/wolf.m2", tmp_path / "export").find("World\\Moss.blp")


def test_a_file_that_is_named_keeps_the_tree_of_the_first(tmp_path):
    tree(tmp_path, "mod/world/inn.wmo", "mod/world/props/wood.blp")
    data = {"World/Props/Chair.m2": b"", "World/Props/Chair00.skin": b"skin", "World/Props/Wood.blp": b"old"}
    inn = Search.of(tmp_path / "mod/world/inn.wmo", data)
    chair = inn.at(inn.find("WORLD\\PROPS\\CHAIR.MDX"))
    assert content(chair.beside(["chair00.skin"])) == "skin"
    assert content(chair.note(chair.texture("World\\Props\\Wood.tga"))) == "mod/world/props/wood.blp"
    assert inn.paths == (tmp_path / "mod/world/inn.wmo", tmp_path / "mod/world/props/wood.blp")


@pytest.mark.parametrize(
    "file",
    [
        "creature/wolf/7.blp",
        "creature/wolf/wolf_7.blp",
        "creature/wolf/mane_7.blp",
        "textures/grey fur.blp",
        "textures/greyfur.blp",
        "creature/wolf/greyfur.blp",
        "unknown/7.blp",
    ],
)
@pytest.mark.parametrize("listfile", ["export/community-listfile.csv", "given.csv"])
def test_a_file_id_is_found(tmp_path, file, listfile):
    lines = "17;textures/wrong.blp\r\nno number\r\n7;Textures/Grey Fur.blp"
    tree(tmp_path, WOLF, f"export/{file}", "export/creature/wolf/17.blp", texts={listfile: lines})
    search = Search.of(tmp_path / WOLF, list(tmp_path.glob("given.csv")))
    assert content(search.by_id(7, ".blp")) == f"export/{file}"
    assert search.by_id(7, ".skin") is search.by_id(0, ".blp") is None


PATHS = st.lists(st.text("aB é", min_size=1, max_size=14).map(str.strip).filter(bool), min_size=1, max_size=4)


@given(st.lists(st.tuples(st.integers(0, 10**9 - 1), PATHS.map("/".join))), st.text("ab/", max_size=10))
def test_a_listfile_answers_as_a_list_of_its_lines_would(lines, start):
    listfile = Listfile("\n".join(f"{id};{name}" for id, name in lines).encode())
    for id, name in lines:
        assert listfile.name(id) == dict(reversed(lines))[id]
        assert listfile.ids(name.replace("a", "A")) == [n for n, other in lines if other == name]
    assert (listfile.name(10**9), listfile.name(2**70), listfile.ids("c"), listfile.ids("")) == (
        None,
        None,
        [],
        [],
    )
    under = listfile.line_names(listfile.lines_under(start))
    assert under == [name for _, name in lines if name.lower().startswith(start)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("form", ["{};{}", "{},{}", '"{}";"{}"', '"{};{}"', "{}\t{}", "{};{},,", '{},"{}"'])
def test_a_listfile_as_a_spreadsheet_saves_it(form, end, encoding):
    rows = [(7, "textures\\é, b.blp"), ("id", "path"), (8, "c.m2")]
    listfile = Listfile("".join(form.format(*row) + end for row in rows).encode(encoding))
    assert (len(listfile), listfile.name(7), listfile.ids("C.M2")) == (2, "textures/é, b.blp", [8])


def test_a_listfile_that_names_nothing_gets_a_warning(tmp_path):
    tree(tmp_path, WOLF, texts={"a.csv": "textures/a.blp|7"})
    with pytest.warns(gx.GxWarning, match=r"a\.csv: it has no line such as"):
        assert Search.of(tmp_path / WOLF, tmp_path / "a.csv").by_id(7, ".blp") is None


def test_a_building_as_wow_export_writes_it(tmp_path):
    def manifest(id, *textures):
        return json.dumps({"fileDataID": id, "textures": [{"fileDataID": n, "file": f} for n, f in textures]})

    hut, names = "world/wmo/hut/hut.wmo", ["dungeons/wall.blp", "spells/fire.m2", "world/wmo/hut/stool.m2"]
    manifests = {
        "world/wmo/hut/hut.manifest.json": manifest(1, (2, r"..\..\..\..\dungeons\wall.blp")),
        "spells/fire.manifest.json": manifest(3, (5, r"..\world\flame.blp")),
        "world/wmo/hut/stool.manifest.json": manifest(4),
        "world/broken.manifest.json": "{",
    }
    export = tree(tmp_path / "export", hut, *names, "world/flame.blp", "world/oldchair.m2", texts=manifests)
    for search in Search.of(export / hut), Search.of(hut, export):
        found = search.by_id(2, ".blp"), search.by_id(3, ".m2"), search.by_id(4, ".m2")
        assert list(map(content, found)) == names
        assert content(search.at(found[1]).by_id(5, ".blp")) == "world/flame.blp"
        assert content(search.find("World\\Old Chair.mdx")) == "world/oldchair.m2"
        assert search.by_id(6, ".m2") is None


@pytest.mark.parametrize(
    ("path", "file", "allowed"),
    [
        ("fur.blp", "export/creature/wolf/fur.blp", True),
        ("..\\bear\\fur.blp", "export/creature/bear/fur.blp", True),
        ("..\\..\\Textures\\fur.blp", "export/textures/fur.blp", True),
        ("..\\..\\..\\private\\fur.blp", "private/fur.blp", False),
        ("../../../fur.blp", "fur.blp", False),
        ("x/../../../../fur.blp", "fur.blp", False),
        ("{}/fur.blp", "fur.blp", False),
        ("../" * 99 + "{}/fur.blp", "fur.blp", False),
        ("notes.txt", "export/creature/wolf/notes.txt", False),
    ],
)
def test_a_manifest_reaches_its_own_tree_alone(tmp_path, path, file, allowed):
    manifest = {"fileDataID": 1, "textures": [{"fileDataID": 7, "file": path.format(tmp_path)}, None]}
    tree(tmp_path, WOLF, file, texts={WOLF.replace(".m2", ".manifest.json"): json.dumps(manifest)})
    for search in Search.of(tmp_path / WOLF), Search.of("creature/wolf/wolf.m2", tmp_path / "export"):
        assert content(search.by_id(7, ".blp")) == (file if allowed else None)


@pytest.mark.parametrize("path", ["../../../fur.blp", "{}/fur.blp"])
def test_a_listfile_cannot_lead_out(tmp_path, path):
    tree(tmp_path, WOLF, "fur.blp", texts={"export/listfile.csv": f"7;{path.format(tmp_path)}"})
    assert Search.of(tmp_path / WOLF).by_id(7, ".blp") is None


@pytest.mark.parametrize("text", ["{", "[]", "[" * 100_000])
def test_a_damaged_manifest_is_named(tmp_path, text):
    tree(tmp_path, "a.m2", texts={"a.manifest.json": text})
    with pytest.raises(gx.GxError, match=r"a\.manifest\.json: .*JSON"):
        Search.of(tmp_path / "a.m2").by_id(7, ".blp")


def test_the_cache_drops_the_least_used_and_notices_a_change(tmp_path):
    a, b, c = (File.at(write_texture(tmp_path / name, [[RED] * 128] * 128)) for name in "abc")
    cache = TextureCache(most_bytes=250_000)
    for file in a, b, a, c:
        cache.open(file).name = "seen"
    assert [cache.open(file).name == "seen" for file in (a, b)] == [True, False]
    assert cache.open(File.at(write_texture(b.path, RED))).size == (1, 1)


def test_the_cache_shares_a_texture_that_is_in_use_until_it_is_edited(tmp_path):
    red = write_texture(tmp_path / "a", RED).read_bytes()
    game, cache = gx.Files(write_mpq(tmp_path / "a.mpq", {"a.blp": red})), TextureCache(most_bytes=0)
    first = cache.open(game.find("a.blp"))
    assert cache.open(game.find("A.BLP")) is first
    first.update(np.array([[GREEN]], np.uint8))
    assert tuple(cache.open(game.find("a.blp")).to_array()[0, 0]) == RED


@pytest.mark.parametrize("has_change_time", [HAS_CHANGE_TIME, False])
def test_a_texture_replaced_by_one_of_equal_size_and_time(tmp_path, monkeypatch, has_change_time):
    for module in "files.versions", "game.textures":
        monkeypatch.setattr(f"renderer.{module}.HAS_CHANGE_TIME", has_change_time)
    used, other = write_texture(tmp_path / "a", RED), write_texture(tmp_path / "b", GREEN)
    for path in used, other:
        os.utime(path, (1e9, 1e9))
    cache = TextureCache()
    assert cache.open(File.at(used)) is cache.open(File.at(used))
    time.sleep(CLOCK_TICK_NS / 1e9)
    shutil.copy2(other, used)
    assert tuple(cache.open(File.at(used)).to_array()[0, 0]) == GREEN
