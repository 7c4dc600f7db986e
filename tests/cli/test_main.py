"""What every subcommand does when its surroundings fail it."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from renderer.cli import explain
from renderer.cli.main import main
from tests.support import blp_files
from tests.support.environment import ROOT, gxr, python


@pytest.fixture(autouse=True)
def beside_a_texture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.blp").write_bytes(blp_files.solid_dxt_blp(1, 4, 4, [0]))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no FIFOs")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("info gone", "gone: No such file"),
        ("info pipe", "pipe: this is a folder or a device"),
        ("render pipe -o a.png", "pipe: this is a folder or a device"),
        ("render a.blp --over pipe -o a.png", "pipe: this is a folder or a device"),
        ("convert a.blp -o loop/a.png", "a.blp: loop/a.png: Too many levels of symbolic links"),
    ],
)
def test_what_is_no_file(tmp_path, line, cause):
    os.mkfifo("pipe")
    Path("loop").symlink_to("loop")
    result = gxr(*line.split(), cwd=tmp_path, timeout=20)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith(f"gxr: error: {cause}")


def explain_into(output):
    options = {"stdout": output, "stderr": subprocess.PIPE, "text": True, "cwd": ROOT}
    result = subprocess.run([sys.executable, "-m", "renderer", "explain"], **options)
    return result.returncode, result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:
        assert explain_into(full) == (1, "gxr: error: No space left on device\n")


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        assert explain_into(pipe) == (1, "")


def test_running_out_of_memory_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr(explain, "run", lambda _: bytes(2**62))
    assert main(["explain"]) == 1
    assert capsys.readouterr().err == "gxr: error: out of memory\n"


def test_ctrl_c_while_a_subcommand_loads(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(importlib, "import_module", interrupted)
        try:
            status = main(["render"])
        except KeyboardInterrupt:  # it would end the whole test run
            status = None
    assert status == 130


@pytest.mark.skipif(os.name != "posix", reason="os.kill cannot send Ctrl-C on Windows; see test_signals.py")
@pytest.mark.parametrize("module", ["numpy", "PIL", "moderngl"])
def test_ctrl_c_while_a_library_loads_is_quiet(tmp_path, module):
    script = f"""
import os, runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupter:
    def find_spec(name, *_):
        if name == "{module}":
            os.kill(os.getpid(), signal.SIGINT)
sys.meta_path.insert(0, Interrupter)
sys.argv[1:] = "render", "a.blp", "-o", "a.png"
runpy.run_module("renderer", run_name="__main__")
"""
    result = python("-c", script, cwd=tmp_path)
    assert (result.returncode in (130, -2), result.stderr) == (True, "")


def test_a_mistyped_option_is_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["render", "blends", "-o", "a.png", "--size", "big"])
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("gxr: error: argument --size: 'big' is not a size")
    assert line.endswith("see `gxr render --help`")


def test_the_viewer_refuses_an_option_that_could_never_apply(tmp_path):
    result = gxr("view", "a.blp", "--animation", "Run", cwd=tmp_path, DISPLAY=None, WAYLAND_DISPLAY=None)
    assert "--animation is for a model, and a.blp is not one" in result.stderr


def test_the_viewer_says_nothing_about_a_folders_outputs(tmp_path):
    for name in ("a.m2", "A.M2"):
        Path(name).touch()
    result = gxr("view", ".", cwd=tmp_path, DISPLAY=None, WAYLAND_DISPLAY=None)
    assert "not an M2 model" in result.stderr
    assert "output" not in result.stderr


def test_the_viewer_says_why_a_folder_cannot_be_listed(locked, capsys):
    Path("locked").mkdir()
    assert main(["view", "locked"]) == 1
    assert "locked: Permission denied" in capsys.readouterr().err


def test_piped_output_keeps_every_letter(tmp_path):
    Path("a.blp").rename(name := "\u9f8d \u0436\u00e9.blp")
    unset = dict.fromkeys(("PYTHONUTF8", "PYTHONIOENCODING"))
    assert gxr("info", "--list", ".", cwd=tmp_path, **unset).stdout == f"{name}\n"
    assert f"{name}x: " in gxr("info", f"{name}x", cwd=tmp_path, **unset).stderr


def test_the_help_of_render_groups_its_options_by_kind_of_source(capsys):
    with pytest.raises(SystemExit):
        main(["render", "--help"])
    usage, *groups = capsys.readouterr().out.split("\n\n")
    assert usage == "usage: gxr render [OPTION ...] -o OUT [SOURCE ...]"
    homes = {"--blend": "textures", "--animation": "models", "--gps": "maps", "--group": "buildings"}
    for option, title in (homes | {"--fov": "the camera", "--data": "game data"}).items():
        assert [group.startswith(title) for group in groups if f"\n  {option} " in group] == [True]


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("render a.blp -o a.png --transparant", "--transparant; see `gxr render --help`"),
        ("render a.blp -o a.png --time abc", "'abc' is not a finite number; see `gxr render --help`"),
        ("render a.blp -o a.png --eye 1,2,x", "write X,Y,Z, such as 10,-2.5,3; see `gxr render --help`"),
        ("render a.blp -o a.png --data gone", "gone: no such folder or archive to look for files in"),
        ("render a.blp -o b.blp", "b.blp: `gxr convert` writes a .blp file; `gxr render` makes pictures"),
        ("render pictures/empty.png -o a.png", "empty.png: the file is empty"),
        ("convert pictures -o out", "pictures need --format blp, and models and buildings --format glb"),
    ],
)
def test_a_newcomers_mistake_is_told_what_would_be_right(capsys, line, ending):
    Path("pictures").mkdir()
    Path("pictures/empty.png").touch()
    with pytest.raises(SystemExit, match=r"[12]"):
        sys.exit(main(line.split()))
    assert capsys.readouterr().err.endswith(f"{ending}\n")
