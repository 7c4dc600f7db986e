"""Which file a name gives: folders, archives, clients and a program's own bytes."""

import gc
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.errors import MissingFileError
from renderer.files.archives import OpenArchive
from renderer.files.load_order import load_order
from tests.support.environment import link
from tests.support.mpq_files import DELETED, patch, write_client, write_loose, write_mpq

# From the weakest to the strongest.
CLIENTS = {
    "1.12": "dbc speech fonts interface misc sound wmo terrain texture model patch patch-2 patch-9 patch-A "
    "patch-b patch-C speech2",
    "3.3.5": "mine enUS/lichking-speech-enUS enUS/expansion-speech-enUS enUS/lichking-locale-enUS "
    "enUS/expansion-locale-enUS enUS/speech-enUS enUS/locale-enUS common-2 common lichking expansion "
    "enUS/patch-enUS patch enUS/patch-enUS-2 enUS/patch-enUS-Z patch-2 patch-3 Patch-a patch-foo patch-Z "
    "alternate",
    "4.3.4": "base-Win art sound world world2 expansion1 expansion3 alternate enUS/locale-enUS "
    "enUS/expansion1-locale-enUS wow-update-9999 wow-update-base-15211 enUS/wow-update-enUS-15211 "
    "wow-update-base-15595 enUS/wow-update-enUS-15595 wow-update-base-100000",
    "5.4": "interface itemtexture misc model texture world expansion4 enUS/locale-enUS wow-update-base-16016",
}


@pytest.mark.parametrize("version", CLIENTS)
def test_each_archive_beats_those_before_it(tmp_path, version):
    order = CLIENTS[version].split()
    # File n is in archive n and in all that are weaker.
    archives = {
        name: {f"file {n}": name.encode() for n in range(at, len(order))} for at, name in enumerate(order)
    }
    write_client(tmp_path, archives)
    for game in gx.Files(tmp_path), gx.Files(tmp_path / "Data"):
        assert [game.read(f"file {n}").decode() for n in range(len(order))] == order


def test_the_installers_archives_are_left_out_of_a_client_alone():
    assert load_order(["base.MPQ", "model.MPQ", "enUS/backup-enUS.MPQ"], "enus") == ["model.MPQ"]
    assert load_order(["base.MPQ", "patch.MPQ"], "enus") == ["patch.MPQ", "base.MPQ"]


@pytest.mark.parametrize(
    ("installed", "configured", "expected"),
    [("deDE", "frFR", "deDE"), ("deDE enUS frFR", None, "enUS"), ("deDE enUS frFR", "frFR", "frFR")],
)
def test_one_locale_is_loaded(tmp_path, installed, configured, expected):
    locales = installed.split()
    write_client(tmp_path, {f"{ll}/locale-{ll}": {"who": ll.encode(), ll: b""} for ll in locales})
    if configured:
        write_loose(
            tmp_path, {"wtf/config.WTF": b'SET gxApi "gl"\r\nSET locale "%b"\r\n' % configured.encode()}
        )
    game = gx.Files(tmp_path)
    assert (game.read("who").decode(), game.names()) == (expected, [expected, "who"])


def test_markers_folders_and_patches_in_a_client(tmp_path):
    client = write_client(
        tmp_path / "WoW",
        {
            "common": {
                "a/gone": b"1",
                "a/back": b"1",
                "a/edited": b"old text",
                "a/loose": b"1",
                "a/empty": b"1",
            },
            "patch": {"A/Gone": DELETED, "a/back": DELETED, "a/edited": patch(b"old text", b"new text")},
            "patch-2": {"a/back": b"2", "a/empty": b""},
            "patch-B": {"a/top": b"B"},
        },
    )
    write_loose(client, {"Data/patch-A.MPQ/A/LOOSE": b"A", "Data/patch-A.MPQ/A/top": b"A", "Wow.exe": b""})
    game = gx.Files(client)
    assert {name.lower(): game.read(name) for name in game.names()} == {
        "a/back": b"2",
        "a/edited": b"new text",
        "a/empty": b"",
        "a/loose": b"A",
        "a/top": b"B",
    }
    with pytest.raises(gx.GxError, match="a/gone: there is no such file"):
        game.read("a/gone")
    assert gx.Files(client, {"a/gone": b"mine"}).read("a/gone") == b"mine"


def test_a_folder_of_updates_patches_the_next_place(tmp_path):
    write_mpq(tmp_path / "wow-update-base-1.MPQ", {"a": patch(b"old text", b"new text")})
    assert gx.Files(tmp_path, {"a": b"old text"}).read("a") == b"new text"


def test_early_updates_have_a_prefix(tmp_path):
    update = {"base/(patch_metadata)": b"x", "base/a": patch(b"old", b"new"), "base/b": b"base"}
    update |= {"deDE/b": b"German", "enUS/b": b"English", "enUS/c": b""}
    write_client(tmp_path, {"art": {"a": b"old"}, "deDE/locale-deDE": {}, "wow-update-13164": update})
    game = gx.Files(tmp_path)
    assert {name: game.read(name) for name in game.names()} == {"a": b"new", "b": b"German"}


NAMES = ["a", "A/b", "a/B/c.blp", "ab/c", "Ä/é"]
LAYER = st.dictionaries(st.sampled_from(NAMES), st.one_of(st.binary(max_size=2), st.just(DELETED)))


@given(st.lists(LAYER, min_size=1, max_size=4), st.sampled_from([0, 150]))
def test_any_stack_of_archives_acts_as_one_mapping(tmp_path_factory, layers, others):
    folder, expected = tmp_path_factory.mktemp("stack"), {}
    layers = [{f"other/{number}": b"" for number in range(others)}, *layers]
    for number, layer in enumerate(layers):
        # The listfiles are stale: the first has every name, and the rest have none.
        write_mpq(folder / f"patch-{number}.mpq", layer, listed=() if number else [*layer, *NAMES])
        expected = {name: data for name, data in (expected | layer).items() if data is not DELETED}
    game = gx.Files(folder)
    assert {name: game.read(name) for name in game.names()} == expected
    assert [name in game for name in NAMES] == [name in expected for name in NAMES]
    for top in "a", "Ä":
        assert set(game.names(top)) == {
            name for name in expected if name.lower().startswith(f"{top.lower()}/")
        }


FILES = {"Creature/Wolf/Wolf.m2": b"wolf", "Creature/Wolfrider/a.blp": b"", "top": b"top"}


@pytest.fixture(params=["folder", "archive", "mapping"])
def place(request, tmp_path):
    if request.param == "mapping":
        return {name.replace("/", "\\"): data for name, data in FILES.items()}
    return {"folder": write_loose, "archive": write_mpq}[request.param](tmp_path / "place", FILES)


def test_every_kind_of_place_acts_alike(place):
    game = pickle.loads(pickle.dumps(gx.Files(place, {"top": b"weaker"})))
    assert game.read("CREATURE\\\\wolf/./WOLF.M2") == b"wolf"
    assert (game.read("top"), game.find("top").read(2)) == (b"top", b"to")
    assert game.names() == list(FILES)
    assert game.names("creature\\WOLF\\") == ["Creature/Wolf/Wolf.m2"]
    assert [name.lower() for name in game.names_in("creature/wolf", "WO")] == ["wolf.m2"]
    for name in "Creature", "", "/top", "Creature/../top", "../place/top", "C:top", "top\0", "\ud800", 3:
        assert name not in game
    assert game.names("..") == []


def test_a_function_can_supply_the_bytes():
    for reader in FILES.get, FILES.__getitem__:
        game = gx.Files(reader)
        assert (game.read("Creature\\Wolf\\Wolf.m2"), "absent" in game, game.names()) == (b"wolf", False, [])
    with pytest.raises(gx.GxError, match="must be bytes, not str"):
        gx.Files({"a": "text"}).read("a")


def test_names_that_lead_out_are_not_listed(tmp_path):
    bad = ["..\\up.blp", "a\\..\\..\\up.blp", "\\root.blp", "C:\\drive.blp", ".. \\up.blp", "a\\.."]
    assert gx.Files(write_mpq(tmp_path / "a.mpq", dict.fromkeys([*bad, "good"], b"x"))).names() == ["good"]


def test_a_name_in_a_windows_code_page(tmp_path):
    game = gx.Files(write_mpq(tmp_path / "a.mpq", {b"caf\xe9.blp": b"x"}))
    assert (game.names(), game.read("café.blp")) == (["café.blp"], b"x")


def test_links_are_followed_but_not_back_up(tmp_path):
    write_loose(tmp_path, {"game/a": b"", "elsewhere/b": b""})
    for name, target in {"Linked": tmp_path / "elsewhere", "up": tmp_path, "loop": "loop"}.items():
        link(tmp_path / "game" / name, target)
    assert gx.Files(tmp_path / "game").names() == ["a", "Linked/b"]


def test_a_changed_archive_is_read_anew(tmp_path):
    game = gx.Files(write_mpq(tmp_path / "a.mpq", {"a": b"first", "gone": b"x"}))
    before, gone = game.find("a"), game.find("gone")
    os.utime(tmp_path / "a.mpq", (1e9, 1e9))
    assert before.read() == b"first"
    write_mpq(tmp_path / "a.mpq", {"b": b"123", "a": b"the second"})
    assert (game.read("a"), before.read(), game.names()) == (b"the second", b"the second", ["a", "b"])
    assert game.find("a").key != before.key
    with pytest.raises(MissingFileError, match="gone: the archive has changed, and no longer has"):
        gone.read()


def test_a_file_that_was_empty_is_read_anew_from_a_changed_archive(tmp_path):
    found = gx.Files(write_mpq(tmp_path / "a.mpq", {"a": b""})).find("a")
    assert found.read() == b""
    write_mpq(tmp_path / "a.mpq", {"a": b"no longer"})
    assert found.read() == b"no longer"


@pytest.mark.parametrize("folder", ["Creature/Wolf", "creature\\wolf", "Creature/Wolf/"])
def test_one_folder_is_listed_however_its_name_is_written(tmp_path, folder):
    files = dict.fromkeys(["Creature/Wolf/a.blp", "Creature/Wolf/b.blp", "Creature/Wolf/a/c.m2"], b"x")
    for place in files, write_mpq(tmp_path / "a.mpq", files):
        assert list(gx.Files(place).names_in(folder, "A")) == ["a.blp"]


def test_old_versions_of_an_archive_are_freed(tmp_path):
    game, found = gx.Files(path := write_mpq(tmp_path / "a.mpq", {"a": b"x"})), []
    for save in range(5):
        os.utime(path, (save, save))
        found.append(game.find("a"))
    gc.collect()
    assert sum(type(each) is OpenArchive and each.path == path for each in gc.get_objects()) == 1


def test_the_files_that_a_listing_leaves_out_are_reported(tmp_path):
    odd = ["\\a\\b.blp", "C:\\a.blp", "a\\\\c.blp"]
    files = dict.fromkeys(["good", "unlisted", "listed elsewhere", *odd], b"x") | {"gone": DELETED}
    write_mpq(tmp_path / "patch.mpq", files, listed=["good", "stale", "..\\stale", *odd])
    write_mpq(tmp_path / "patch-2.mpq", {"b": b"x"}, listed=["b", "listed elsewhere"])
    unlisted, *others = gx.Files(tmp_path).left_out()
    assert (unlisted.code, unlisted.text[:20]) == ("unlisted-files", "1 of its files is le")
    assert {(each.code, each.subject.replace("/", "\\")) for each in others} == {
        ("unusable-name", n) for n in odd
    }
    assert gx.Files(tmp_path / "patch-2.mpq").left_out() == []


def test_data_folders_that_differ_in_case_are_one(tmp_path):
    for name in "Data/common", "data/patch-Z", "Data/enUS/locale-enUS", "data/enus/patch-enUS":
        write_mpq(tmp_path / f"{name}.MPQ", {"who": name.encode(), name[-9:].replace("/", ""): b""})
    game = gx.Files(tmp_path)
    assert (game.read("who"), len(game.names())) == (b"data/patch-Z", 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_saved_by_notepad(tmp_path, encoding):
    write_client(tmp_path, {f"{ll}/locale-{ll}": {"who": ll.encode()} for ll in ("deDE", "enUS")})
    write_loose(tmp_path, {"WTF/Config.wtf": 'SET locale "deDE"\r\n'.encode(encoding)})
    assert gx.Files(tmp_path).read("who") == b"deDE"


def test_the_sidecar_files_of_macos_are_not_listed(tmp_path):
    files = {"a/b.blp": b"x", "a/._b.blp": b"x", "._a": b"x"}
    for place in write_loose(tmp_path / "loose", files), write_mpq(tmp_path / "a.mpq", files):
        assert (gx.Files(place).names(), gx.Files(place).left_out()) == (["a/b.blp"], [])


def test_threads_share_one_archive(tmp_path):
    files = {f"{number}": os.urandom(50) * 200 for number in range(200)}
    game = gx.Files(write_mpq(tmp_path / "a.mpq", files))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(game.read, files)) == list(files.values())


def test_bad_places(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe) if hasattr(os, "mkfifo") else (pipe := "NUL")
    write_loose(tmp_path, {"WoW/Data/patch.MPQ": b"version https://git-lfs.github.com/spec/v1\n"})
    for place, cause in [
        (tmp_path / "absent", "absent: no such folder or archive"),
        (pipe, "(pipe|NUL): this is a device"),
        (tmp_path / "WoW", r"patch\.MPQ: this is a Git LFS pointer"),
        (3, "not int"),
    ]:
        with pytest.raises(gx.GxError, match=cause):
            gx.Files(place)


def test_a_listfile_of_too_many_lines_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("renderer.files.archives.MAX_ARCHIVE_ENTRIES", 3)
    with pytest.raises(gx.GxError, match=r"a\.mpq: its \(listfile\) has 4 lines"):
        gx.Files(write_mpq(tmp_path / "a.mpq", {}, listed="abcde")).names()


def test_a_read_that_the_system_cuts_short_is_completed(tmp_path, monkeypatch):
    (tmp_path / "loose").write_bytes(b"0123456789")
    write_mpq(tmp_path / "patch.mpq", {"packed": b"9876543210"})
    read = os.read
    monkeypatch.setattr(os, "read", lambda file, size: read(file, min(size, 3)))
    game = gx.Files(tmp_path)
    assert (game.read("loose"), game.read("packed")) == (b"0123456789", b"9876543210")
