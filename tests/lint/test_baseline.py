"""`--write-baseline` and `--baseline`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renderer.cli.main import main
from renderer.errors import GxError
from renderer.lint import assets
from renderer.lint.baseline import Baseline, read_baseline, write_baseline
from tests.lint.patch import GLOW, MODEL, MODELS, NAN, png, put, sound, without, wolf, word, write
from tests.support.mpq_files import write_mpq

# Users have committed files like this one. Every later release must read it, so never change it.
VERSION_1 = """{
  "format": "gxr-check-baseline",
  "version": 1,
  "findings": [
    {"file": "creature/wolf/wolf.m2", "name": "missing-texture", "subject": "spells/glow.blp", "count": 1},
    {"file": "creature/wolf/wolf.m2", "name": "not-finite", "count": 2},
    {"file": "logo.blp", "name": "not-blp", "count": 1}
  ]
}
"""


def with_broken_vertices(count):
    data = sound()[MODEL]
    for number in range(count):
        data = put(data, word(data, 0x40) + 48 * number, "f", NAN)
    return {MODEL: data}


FAULTY = sound("model") | with_broken_vertices(2) | without(GLOW) | {"Logo.blp": png()}
ACCEPTING = "--baseline", "known.json"


@pytest.fixture
def patch(tmp_path):
    (tmp_path / "known.json").write_text(VERSION_1)
    return write(tmp_path / "patch", FAULTY)


def test_a_file_of_version_1_is_read(check, patch):
    assert len(check("patch")) == 3
    assert check("patch", *ACCEPTING) == set()


def test_one_command_writes_it_and_passes(check, patch, tmp_path):
    for _ in range(2):
        assert check("patch", "--write-baseline", "new/b.json") == set()
        assert (tmp_path / "new/b.json").read_bytes() == VERSION_1.encode()


def test_it_holds_when_the_patch_is_moved_packed_or_checked_in_part(check, patch, tmp_path):
    (tmp_path / "far").mkdir()
    patch.rename(tmp_path / "far/away")
    write_mpq(tmp_path / "patch-a.mpq", {name.upper(): data for name, data in FAULTY.items() if data})
    for path in "far", "far/away", tmp_path / "far/away", f"far/away/{MODEL}", "patch-a.mpq":
        assert check(path)
        assert check(path, *ACCEPTING) == set()


@pytest.mark.parametrize(
    ("change", "name", "file"),
    [
        (with_broken_vertices(3), "not-finite", MODEL),
        ({MODEL: FAULTY[MODEL].replace(b"Glow.blp", b"Blow.blp")}, "missing-texture", MODEL),
        ({"Logo2.blp": png()}, "not-blp", "Logo2.blp"),
        ({"Logo.blp": b""}, "damaged", "Logo.blp"),
    ],
)
def test_a_new_finding_fails(check, patch, change, name, file):
    assert check(write(patch, change).name, *ACCEPTING) == {(name, file)}


def test_a_namesake_in_another_folder_does_not_share_an_entry(check, patch):
    assert ("not-blp", "Other/Logo.blp") in check(write(patch, {"Other/Logo.blp": png()}).name, *ACCEPTING)


def test_a_further_use_of_an_accepted_missing_file_fails_nothing(check, patch):
    twice = wolf(textures=[(0, 0, "SPELLS/GLOW.TGA"), (0, 0, "Spells\\Glow.blp")])
    assert check(write(patch, twice).name, *ACCEPTING) == set()


def test_mending_fails_nothing(check, capsys, patch):
    assert main(["check", write(patch, with_broken_vertices(1)).name, *ACCEPTING, "--strict"]) == 0
    assert capsys.readouterr().out.endswith("0 errors, 0 warnings; 3 accepted by the baseline\n")


def test_a_failure_of_the_check_is_never_accepted(check, patch, monkeypatch):
    monkeypatch.setitem(assets.CHECKS, ".dbc", lambda _: 1 / 0)
    assert ("check-failed", MODELS) in check("patch", "--write-baseline", "known.json")
    assert ("check-failed", MODELS) in check("patch", *ACCEPTING)


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_a_mistyped_path_fails_and_leaves_it_alone(check, capsys, patch, tmp_path, option):
    accepting = VERSION_1.replace('"logo.blp", "name": "not-blp"', '"pacth", "name": "unreadable"')
    (tmp_path / "known.json").write_text(accepting)
    assert main(["check", "pacth", option, "known.json"]) == 1
    assert "pacth: No such file" in capsys.readouterr().err
    assert (tmp_path / "known.json").read_text() == accepting


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_is_read_as_editors_on_windows_save_it(check, patch, tmp_path, encoding):
    (tmp_path / "known.json").write_bytes(VERSION_1.replace("\n", "\r\n").encode(encoding))
    assert check("patch", *ACCEPTING) == check("patch", "--write-baseline", "known.json") == set()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<<<<<< HEAD", "not JSON"),
        ("[]", "not a baseline"),
        (VERSION_1.replace('"version": 1', '"version": 2'), "version 2, but this release reads version 1"),
        (VERSION_1.replace('"count": 2', '"count": "2"'), "entry 1 must have"),
    ],
)
def test_a_bad_baseline_is_one_error(check, capsys, patch, tmp_path, text, cause):
    (tmp_path / "known.json").write_text(text)
    assert main(["check", "patch", *ACCEPTING]) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert error.startswith("gxr: error: known.json: ") and cause in error


def test_another_file_is_not_written_over(check, capsys, patch):
    assert main(["check", "--write-baseline", "patch/Logo.blp", "patch"]) == 1
    assert "not a baseline" in capsys.readouterr().err
    assert (patch / "Logo.blp").read_bytes() == png()


NAMES = st.text('ab/."é\n', max_size=6)


@settings(max_examples=50)
@given(
    st.dictionaries(st.tuples(NAMES, NAMES, NAMES), st.integers(1, 99)),
    st.integers(0, 300),
    st.binary(max_size=3),
)
def test_what_is_written_is_read_and_damage_is_an_error(entries, place, junk):
    data = write_baseline(Baseline(entries))
    assert read_baseline(data) == entries
    assert len(json.loads(data)["findings"]) == len(entries)
    try:
        read_baseline(data[:place] + junk + data[place + 1 :])
    except GxError as error:
        assert str(error).startswith(("it ", "entry "))
