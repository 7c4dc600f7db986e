import json

import pytest
from PIL import Image, ImageFile

from renderer.cli.main import main
from tests.support import blp_files, wdb_files
from tests.support.environment import gxr, python

GLOW = blp_files.solid_dxt_blp(5, 8, 4, [0, 0, 0])


@pytest.fixture
def info(tmp_path, capsys):
    def run(data, *options, name="file"):
        (tmp_path / name).write_bytes(data)
        status = main(["info", str(tmp_path / name), *options])
        return status, *capsys.readouterr()

    return run


def test_a_blp_as_json(info, tmp_path):
    status, out, _ = info(GLOW, "--json", name="glow.wdb")
    assert status == 0
    assert json.loads(out) == {
        "file": str(tmp_path / "glow.wdb"),
        "format": "BLP2",
        "encoding": "DXT",
        "alpha_depth": 8,
        "pixel_format": "Dxt5",
        "width": 8,
        "height": 4,
        "levels": 3,
    }


def test_a_blp_as_text(info):
    lines = info(blp_files.noisy_palette_blp(7, 5, 4, version=1))[1].splitlines()
    assert lines[1:4] == ["format:       BLP1", "encoding:     palette", "alpha depth:  4"]


@pytest.mark.parametrize("format", ["TGA", "PNG", "JPEG"])
def test_another_picture_is_described_without_decoding_it(info, tmp_path, monkeypatch, format):
    Image.new("RGB", (3, 2)).save(tmp_path / "a", format)
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda self: pytest.fail("decoded"))
    facts = json.loads(info((tmp_path / "a").read_bytes(), "--json")[1])
    assert (facts["format"], facts["width"], facts["height"]) == (format, 3, 2)


@pytest.mark.filterwarnings("default::renderer.errors.GxWarning")
def test_a_cache_and_salvaging_it(info):
    data = wdb_files.pages("first", "second")
    assert json.loads(info(data, "--json", name="a.blp")[1])["records"] == 2
    assert info(data[:-12])[0] == 1
    assert json.loads(info(data[:-12], "--json", "--salvage")[1])["records"] == 1


@pytest.mark.parametrize(
    ("data", "cause"), [(GLOW[:1180], "truncated"), (b"", "the file is empty"), (b"hello", "not a")]
)
def test_a_bad_file_is_one_line(info, tmp_path, data, cause):
    status, out, errors = info(data)
    assert (status, out, errors.count("\n")) == (1, "", 1)
    assert errors.startswith(f"gxr: error: {tmp_path / 'file'}: {cause}")


def test_a_name_cannot_drive_the_terminal(info):
    assert (
        "a\\x9b2J.blp" in info(GLOW, name="a\x9b2J.blp")[1]
    )  # Windows allows this control character, not ESC


@pytest.mark.parametrize("words", [["info", "a.blp"], ["convert", "a.blp", "-o", "a.png"]])
def test_a_file_needs_no_gl(tmp_path, words):
    (tmp_path / "a.blp").write_bytes(GLOW)
    script = f"""
import sys
from renderer.cli.main import main
print(main({words}), sorted({{"moderngl", "glcontext", "glfw"}} & set(sys.modules)))
"""
    assert python("-c", script, cwd=tmp_path).stdout.splitlines()[-1] == "0 []"


def test_no_file_describes_the_device():
    result = gxr("info", "--json")
    assert result.returncode == 0, result.stderr
    facts = json.loads(result.stdout)
    assert facts
    text = gxr("info").stdout
    assert all(f"{name.replace('_', ' ')}:" in text for name in facts)
