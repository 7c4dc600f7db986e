import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from renderer.cli.main import main
from renderer.files.disk import replacing
from tests.support import blp_files, mpq_files, wdb_files
from tests.support.environment import WINDOWS

pytestmark = pytest.mark.filterwarnings("default::renderer.errors.GxWarning")

LEVELS = blp_files.noise(4, 2) & np.uint8([255, 255, 255, 0x80]), blp_files.noise(2, 1, seed=1)
TEXTURE = blp_files.bgra_blp(*LEVELS)
CACHE = wdb_files.pages("Once upon a time", "The end")


@pytest.fixture
def convert(tmp_path, monkeypatch, capsys):
    """Runs the command among a few files, and gives its status and what it complained of."""
    monkeypatch.chdir(tmp_path)
    Path("in/Deep").mkdir(parents=True)
    for name, data in {"a.blp": TEXTURE, "Deep/B.BLP": TEXTURE, "pages.wdb": CACHE, "notes.txt": b""}.items():
        Path("in", name).write_bytes(data)
    return lambda line: (main(["convert", *line.split()]), capsys.readouterr().err.replace(os.sep, "/"))


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image).tolist()


def outputs():
    return sorted(path.as_posix() for path in Path().glob("out*/**/*") if path.is_file())


@pytest.mark.parametrize(
    ("out", "made"),
    [("x.png", "x.png"), ("new/x.tga", "new/x.tga"), ("out", "out/a.png"), ("v1.2/", "v1.2/a.png")],
)
def test_one_file_with_exact_alpha(convert, out, made):
    assert convert(f"in/a.blp -o {out}") == (0, "")
    assert pixels(made) == LEVELS[0].tolist()


def test_opaque_dxt1_has_no_holes(convert):
    block = blp_files.colour_block(0, 1, [3] * 16)
    Path("dark.blp").write_bytes(blp_files.dxt_blp(1, 1, 1, [block], alpha_depth=0))
    convert("dark.blp -o dark.png")
    assert pixels("dark.png") == [[[0, 0, 0, 255]]]


def test_level(convert):
    assert convert("in/a.blp -o a.png --level 1") == (0, "")
    assert pixels("a.png") == LEVELS[1].tolist()


def test_a_folder_with_a_bad_file(convert):
    Path("in/cut.blp").write_bytes(TEXTURE[:160])
    status, errors = convert("in -o out")
    assert status == 1
    assert errors.splitlines() == [
        "gxr: error: in/cut.blp: truncated: 4x2 pixels need 32 bytes; 12 are there",
        "gxr: error: 1 of 4 files failed",
    ]
    assert outputs() == ["out/Deep/B.png", "out/a.png", "out/pages.json"]
    assert pixels("out/Deep/B.png") == LEVELS[0].tolist()


def test_an_artists_own_picture_is_replaced_only_on_request(convert):
    Image.new("RGB", (1, 1)).save("in/a.png")
    for source in ("in", "in/a.blp", "in/*.blp"):
        status, errors = convert(f"{source} -o in")
        assert (status, pixels("in/a.png")) == (1, [[[0, 0, 0]]])
        assert "in/a.blp: a different file is in the way: in/a.png; --overwrite replaces it" in errors
    assert pixels("in/Deep/B.png") == LEVELS[0].tolist()
    assert convert("in/a.blp -o in --overwrite") == (0, "")
    assert pixels("in/a.png") == LEVELS[0].tolist()


@pytest.mark.parametrize(
    ("line", "painted"), [("in -o pictures", "pictures/Deep/B.png"), ("patch.mpq -o .", "Axe.png")]
)
def test_an_artists_picture_is_kept_wherever_it_lies(convert, line, painted):
    mpq_files.write_mpq(Path("patch.mpq"), {"Axe.blp": TEXTURE})
    Path(painted).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (1, 1)).save(painted)
    assert (convert(line)[0], pixels(painted)) == (1, [[[0, 0, 0]]])
    assert (convert(f"{line} --overwrite"), pixels(painted)) == ((0, ""), LEVELS[0].tolist())


def test_a_name_that_the_user_typed_counts_as_asking(convert):
    Image.new("RGB", (1, 1)).save("mine.png")
    assert (convert("in/a.blp -o mine.png"), pixels("mine.png")) == ((0, ""), LEVELS[0].tolist())


def test_our_own_json_is_replaced_until_somebody_edits_it(convert):
    out = Path("out/pages.json")
    for text in ("first", "second"):
        Path("in/pages.wdb").write_bytes(wdb_files.pages(text))
        assert convert("in/pages.wdb -o out") == (0, "")
        assert json.loads(out.read_bytes())["records"][0]["fields"]["text"] == text
    out.write_bytes(edited := out.read_bytes().replace(b"second", b"edited"))
    assert (convert("in/pages.wdb -o out")[0], out.read_bytes()) == (1, edited)


@pytest.mark.skipif(not WINDOWS, reason="only Windows refuses to replace a file that is open")
def test_an_output_that_another_program_holds(convert):
    Path("held.png").write_bytes(b"old")
    with Path("held.png").open("rb") as held:
        status, errors = convert("in/a.blp -o held.png")
        assert (status, held.read(), list(Path().glob("*.part"))) == (1, b"old", [])
        assert "held.png: another program has the file open" in errors


def test_an_output_that_is_held_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    refusals = [PermissionError(13, "Access is denied")] * 2

    def replace(*paths, real=Path.replace):
        if refusals:
            raise refusals.pop()
        real(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(Path, "replace", replace)
        with replacing(tmp_path / "a") as file:
            file.write(b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_our_own_output_is_replaced_until_somebody_paints_on_it(convert):
    for line in ("in/pages.wdb", "in/pages.wdb", "in/a.blp", "in/a.blp --level 1"):
        assert convert(f"{line} -o in") == (0, "")
    with Image.open("in/a.png") as image:
        kept = PngImagePlugin.PngInfo()
        kept.add_text("Software", image.info["Software"])
        image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save("in/a.png", pnginfo=kept)
    assert convert("in/a.blp -o in")[0] == 1
    assert pixels("in/a.png") == LEVELS[1][:, ::-1].tolist()


def test_a_pattern_that_the_shell_left_is_expanded(convert):
    assert convert("in/*.wdb in/*/?.BLP -o out") == (0, "")
    assert outputs() == ["out/B.png", "out/pages.json"]


@pytest.mark.parametrize(
    "words", ["WoW[3.3.5]/*.blp", "WoW[3.3.5]/*.blp --data game", "W?W[3.3.5] --data game"]
)
def test_brackets_in_a_pattern_stand_for_themselves(convert, words):
    files = {"WoW[3.3.5]/Axe.blp": TEXTURE, "WoW3/Other.blp": TEXTURE}
    mpq_files.write_loose(Path("game" if "--data" in words else "."), files)
    assert (convert(f"{words} -o out"), outputs()) == ((0, ""), ["out/Axe.png"])


def test_a_dash_is_no_output(convert, capsys):
    with pytest.raises(SystemExit, match="2"):
        convert("in/a.blp -o -")
    assert "nothing is written to standard output" in capsys.readouterr().err
    assert not Path("-").exists()


def test_content_decides_the_output(convert):
    Path("pages.blp").write_bytes(CACHE)
    Path("a.wdb").write_bytes(TEXTURE)
    assert convert("pages.blp a.wdb -o out") == (0, "")
    assert outputs() == ["out/a.png", "out/pages.json"]


def test_a_damaged_cache_needs_salvage(convert):
    Path("cut.wdb").write_bytes(CACHE[:-12])
    assert convert("cut.wdb -o cut.csv")[0] == 1
    assert convert("cut.wdb -o cut.csv --salvage")[0] == 0
    assert "Once upon a time" in Path("cut.csv").read_text()


def test_a_read_only_file_is_not_replaced(convert):
    Path("kept.png").write_bytes(b"old")
    Path("kept.png").chmod(0o444)
    status, errors = convert("in/a.blp -o kept.png")
    assert (status, Path("kept.png").read_bytes()) == (1, b"old")
    assert "kept.png: the file is read-only" in errors


def test_a_warning_names_its_file(convert):
    Path("thin.blp").write_bytes(blp_files.dxt_blp(1, 32, 2, [bytes(8)]))
    status, errors = convert("thin.blp -o thin.png")
    assert status == 0
    assert errors.startswith("gxr: warning: thin.blp: the file holds only part")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in/a.blp -o out/a.png --level 2", "in/a.blp: there is no level 2; the last one stored is 1"),
        ("in/a.blp -o out/a.png --level -1", "levels count up from 0"),
        ("in/pages.wdb -o out/a.json --level 1", "--level is for a texture"),
        ("in/a.blp -o out/a.json", "must end in one of .png"),
        ("in/pages.wdb -o out/a.png", ".json or .csv"),
        ("in -o out.png", "name a folder"),
        ("in/a.blp in/Deep/B.BLP -o out.png", "name a folder"),
        ("in -o in/notes.txt", "this is a file"),
        ("in/a.blp -o in/a.blp", "is an input"),
        ("gone.blp -o out", "gone.blp: No such file"),
        ("in/*.tga -o out", "in/*.tga: no file matches this pattern"),
        ("in/notes.txt -o out", "notes.txt: the file is empty"),
    ],
)
def test_mistakes_get_one_line_and_no_file(convert, line, cause):
    status, errors = convert(line)
    assert (status, errors.count("\n"), outputs()) == (1, 1, [])
    assert cause in errors
