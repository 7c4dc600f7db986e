"""What can stand for a source, and what `render` makes of many."""

import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer.cli import inputs, workers
from renderer.cli.main import main
from renderer.kinds import TEXTURE
from renderer.viewer.state import Viewer
from tests.support import environment, wdb_files
from tests.support.m2_files import M2File, write_example, write_texture
from tests.support.mpq_files import write_mpq

pytestmark = pytest.mark.filterwarnings("default::renderer.errors.GxWarning")

GREEN = (0, 255, 0, 255)


@pytest.fixture
def gxr(tmp_path, monkeypatch, capsys):
    """Runs beside a game folder, and gives the status, the output and standard error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "worker_count", lambda: 1)
    write_example(tmp_path / "game/Creature/Rabbit")
    Path("game/Creature/Rabbit/Spells").rename("game/Spells")
    write_texture(tmp_path / "game/Interface/Icons/Axe.blp", GREEN)
    return lambda line: (main(line.split()), *capsys.readouterr())


def pixels(name):
    with Image.open(name) as image:
        return np.asarray(image)


def made(folder="out"):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, tag, attribute):
        return [attributes[attribute] for name, attributes in self.tags if name == tag]


@pytest.mark.parametrize("name", ["creature\\RABBIT\\model.m2", "Creature/Rabbit/model.mdx"])
def test_a_name_in_the_data_gives_the_picture_of_the_file_on_disk(gxr, name):
    assert gxr("render game/Creature/Rabbit/model.m2 -o disk.png --size 32") == (0, "", "")
    assert gxr(f"render {name} --data game -o data.png --size 32") == (0, "", "")
    assert np.array_equal(pixels("disk.png"), pixels("data.png"))


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("./interface", "Icons/Axe.png"),
        ("inter*", "Icons/Axe.png"),
        ("./interface/*", "Axe.png"),
        ("interface", "Icons/Axe.png"),
        ("Interface\\Icons\\", "Axe.png"),
        ("*/*/a?e.BLP", "Axe.png"),
    ],
)
def test_a_folder_or_pattern_in_the_data_is_converted(gxr, source, output):
    assert gxr(f"convert {source} --data game -o out") == (0, "", "")
    assert made() == [output]
    assert tuple(pixels(f"out/{output}")[0, 0]) == GREEN


def test_info_counts_or_lists_a_folder(gxr):
    facts = json.loads(gxr("info / --data game --json")[1])
    assert (facts["files"], facts["suffixes"][".m2"]) == (len(made("game")), 1)
    assert gxr("info interface --data game --list")[1] == "Interface/Icons/Axe.blp\n"
    assert json.loads(gxr("info interface/icons/axe.blp --data game --json")[1])["format"] == "BLP2"


def test_a_name_that_is_nowhere(gxr):
    error = "gxr: error: Creature/Wolf.m2: there is no such file or folder, on disk or in the data\n"
    for command in ("info", "render -o out.png", "convert -o out"):
        assert gxr(f"{command} Creature/Wolf.m2 --data game") == (1, "", error)


def test_a_path_that_leads_into_an_archive_is_told_how_to_name_the_file(gxr):
    Path("patch.mpq").write_bytes(b"")
    status, _, error = gxr("info patch.mpq/Icons/Axe.blp")
    assert status == 1
    assert "give patch.mpq as --data" in error


def test_no_listed_name_leads_out_of_the_output_folder():
    class Careless(gx.Files):
        def names(self, folder=""):
            return [
                "a/../../x.blp",
                "a/.. /x.blp",
                "a/C:/x.blp",
                "a/b\\..\\..\\x.blp",
                "a/Icons/1.blp",
                "a/ICONS/2.blp",
            ]

    found = inputs.find(["a"], Careless({}), [TEXTURE])
    assert [each.relative for each in found if not each.refusal] == ["Icons/1.blp", "Icons/2.blp"]


def test_several_sources_get_thumbnails_and_a_page_that_marks_the_incomplete(gxr, tmp_path):
    odd = "<img src=x>&#50%" if os.name == "posix" else "&#50%"
    M2File(textures=[(0, 0, "<script>.blp")]).write(tmp_path / "more", odd)
    Path("more/cut.mdx").write_bytes(b"MD20")
    status, _, errors = gxr("render Creature more blends Interface --data game -o out --size 16")
    assert (status, errors.splitlines()[-1]) == (1, "gxr: error: 1 of 5 files failed")
    page = Page("out/index.html")
    assert page.values("figure", "class") == ["complete", "incomplete", "failed", "complete", "complete"]
    pictures = list(map(unquote, page.values("img", "src")))
    assert pictures == ["Rabbit/model.png", f"{odd}.png", "blends.png", "Icons/Axe.png"]
    assert made() == sorted([*pictures, "index.html"])
    assert f"{odd}.m2" in page.text
    assert "<script>.blp" in page.text
    assert tuple(pixels("out/Icons/Axe.png")[8, 8]) == GREEN[:3]


def test_somebody_elses_index_page_is_kept(gxr):
    Path("index.html").write_text("mine")
    assert "index.html: this is another page" in gxr("render Creature --data game -o . --size 8")[2]
    assert Path("index.html").read_text() == "mine"


def test_the_page_is_brought_up_to_date_when_every_file_fails(gxr, tmp_path):
    M2File().write(tmp_path / "more", "a")
    assert gxr("render more -o out --size 8")[0] == 0
    Path("more/a.m2").write_bytes(b"MD20")
    assert gxr("render more -o out")[0] == gxr("render more -o new")[0] == 1
    assert (Page("out/index.html").values("figure", "class"), Path("new").exists()) == (["failed"], False)


def test_what_would_fail_every_picture_is_said_once(gxr):
    status, _, errors = gxr("render Creature Interface --data game -o out --samples 999")
    assert (status, errors.count("\n"), Path("out").exists()) == (1, 1, False)


def test_eye_and_target_place_the_camera(gxr):
    source = "game/Creature/Rabbit/model.m2"
    scene = gx.load(source).scene(size=(32, 32))
    own = scene.camera
    beside = tuple(np.add(own.target, (0, -1, 0)))
    for eye, options in [((9, -3, -1), "--eye 9,-3,-1"), (tuple(np.add(own.eye, (0, -1, 0))), "")]:
        assert (
            gxr(f"render {source} -o out.png --size 32 {options} --target {','.join(map(str, beside))}")[0]
            == 0
        )
        scene.camera = gx.Camera(eye, beside, fov=own.fov, aspect=own.aspect)
        expected = gx.render(scene)[..., :3]
        assert len(np.unique(expected.reshape(-1, 3), axis=0)) > 2
        assert (abs(pixels("out.png").astype(int) - expected) > 2).mean() < 0.01  # the near planes differ


def test_the_library_the_command_and_the_viewer_agree_on_a_files_kind(gxr):
    Path("game/Creature/Rabbit/model.m2").rename(source := "game/Creature/Rabbit/model.mdx")
    Path("game/Interface/Icons/Axe.blp").rename("game/axe.m2")
    assert isinstance(gx.load(source), gx.Model)
    assert Viewer(source).scene.clips
    assert "vertices" in gxr(f"info {source}")[1]
    assert tuple(gx.load("AXE.m2", data="game").to_array()[0, 0]) == GREEN


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
        (b"PTCH" + bytes(64), "a PTCH patch"),
        (b"MDLXVERS" + bytes(64), "Warcraft III"),
        (b"SKIN" + bytes(64), "a .skin file"),
        (b"WDBC" + bytes(16), "a DBC table"),
        (wdb_files.pages("text"), "a cache, which holds nothing to draw"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_drawn_is_named(gxr, content, named):
    Path("a.m2").write_bytes(content)
    with pytest.raises(gx.GxError, match=f"a.m2: this is .*{named}"):
        gx.load("a.m2")
    assert named in gxr("render a.m2 -o out.png")[2]


@pytest.mark.parametrize("opener", ["load", "Texture", "Model"])
@pytest.mark.parametrize("source", [b"BLP2\0\0", 5.5, "a\0.blp"])
def test_what_is_no_path_is_a_gxerror(opener, source):
    with pytest.raises(gx.GxError, match="path"):
        getattr(getattr(gx, opener), "open", gx.load)(source)


@pytest.mark.parametrize("line", ["render in/model.m2 -o out.png", "render in game/Creature -o out"])
def test_a_warning_that_python_makes_an_error_is_one_line(gxr, tmp_path, line):
    M2File(textures=[(0, 0, "gone.blp")]).write(tmp_path / "in")
    result = environment.gxr(*line.split(), "--size", "8", PYTHONWARNINGS="error")
    assert result.returncode == 1
    assert result.stderr.replace(os.sep, "/").startswith("gxr: error: in/model.m2: a texture is not found")
    assert "Traceback" not in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="closes a descriptor with a POSIX shell")
def test_a_batch_runs_with_standard_error_closed(gxr):
    Path("game/bad.blp").touch()
    script = 'exec "$0" -m renderer convert game -o out 2>&-'
    result = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True)
    assert (result.returncode, result.stdout) == (1, b"")
    assert tuple(pixels("out/Interface/Icons/Axe.png")[0, 0]) == GREEN


def packed(name):
    files = {each.replace("/", "\\"): Path("game", each).read_bytes() for each in made("game")}
    return write_mpq(Path(name), files)


def test_an_archive_is_taken_as_the_same_files_lying_loose(gxr):
    packed("patch.mpq")
    write_texture(Path("Interface/Icons/Axe.blp").absolute(), (255, 0, 0, 255))  # it must not stand in
    for command in ("render --size 24", "convert"):
        for source, out in (("game", "loose"), ("patch.mpq", "out")):
            assert gxr(f"{command} {source} -o {out}") == (0, "", "")
    assert made() == made("loose")
    assert {"Creature/Rabbit/model.png", "Interface/Icons/Axe.png"} < set(made())
    assert all(Path("out", name).read_bytes() == Path("loose", name).read_bytes() for name in made())
    assert gxr("info patch.mpq --list")[1].split() == sorted(made("game"), key=str.lower)


def test_no_name_in_an_archive_leads_out_of_the_output_folder(gxr, tmp_path):
    texture = Path("game/Interface/Icons/Axe.blp").read_bytes()
    names = [
        "..\\up.blp",
        "a\\..\\..\\up.blp",
        f"{tmp_path}/top.blp",
        "C:\\drive.blp",
        ".. \\space.blp",
        "ok.blp",
    ]
    write_mpq(Path("odd.mpq"), dict.fromkeys(names, texture))
    gxr("convert odd.mpq -o deep/out")
    assert [path.as_posix() for path in Path().rglob("*.png")] == ["deep/out/ok.png"]


def test_the_archives_in_a_folder_are_not_skipped_in_silence(gxr):
    packed("client/Data/patch.mpq")
    assert "its archives, such as patch.mpq, are skipped" in gxr("convert client -o out")[2]
    assert gxr("convert / --data client -o out") == (0, "", "")
    assert "Interface/Icons/Axe.png" in made()


def test_the_viewer_steps_through_an_archive(gxr, monkeypatch):
    packed("patch.mpq")
    opened = []
    monkeypatch.setattr(
        gx, "view", lambda *source, **options: opened.append(Viewer(*source, **options)), raising=False
    )
    assert gxr("view patch.mpq blends") == (0, "", "")
    (viewer,) = opened
    viewer.step_source(1)
    assert (viewer.title, viewer.scene.files) == ("model.m2 - gxr", (Path("patch.mpq").absolute(),))


@pytest.mark.parametrize("source", ["a.mpq", "/ --data a.mpq"])
@pytest.mark.parametrize("command", ["convert", "render"])
def test_the_files_of_an_archive_that_cannot_be_listed_get_a_word(gxr, command, source):
    texture = Path("game/Interface/Icons/Axe.blp").read_bytes()
    files = dict.fromkeys(["a.blp", "unlisted.blp", "C:\\odd.blp"], texture)
    write_mpq(Path("a.mpq"), files, listed=["a.blp", "C:\\odd.blp"])
    status, _, error = gxr(f"{command} {source} -o out")
    assert (status, Path("out/a.png").exists()) == (0, True)
    assert error.count("1 of its files is left out") == error.count("odd.blp is left out") == 1


def test_an_archive_after_a_stub_is_a_source(gxr):
    archive = write_mpq(Path("a.mpq"), {"a.blp": Path("game/Interface/Icons/Axe.blp").read_bytes()})
    Path("update.exe").write_bytes(b"MZ".ljust(1024) + archive.read_bytes())
    assert gxr("convert update.exe -o out")[0] == 0
    assert tuple(pixels("out/a.png")[0, 0]) == GREEN


def test_the_sidecar_files_of_macos_are_no_sources(gxr):
    Path("game/Interface/Icons/._Axe.blp").write_bytes(b"\0\5\x16\7")
    assert (gxr("convert game/Interface -o out")[0], made()) == (0, ["Icons/Axe.png"])
