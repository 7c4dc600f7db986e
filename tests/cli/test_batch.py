import contextlib
import io
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pytest

from renderer.cli import batch
from renderer.cli.batch import run_batch
from renderer.cli.tasks import plan, plan_one
from renderer.errors import GxError, GxWarning
from renderer.files.disk import replacing
from tests.support.environment import ROOT


def job(source, target):
    """Does what the file's name says."""
    with replacing(target) as file:
        file.write(f"{source.name} {os.getpid()}".encode())
        if source.stem == "bad":
            raise GxError("is bad")
        if source.stem == "bug":
            raise KeyError("oops")
        if source.stem == "odd":
            warnings.warn("is odd", GxWarning, stacklevel=1)
        if source.stem == "slow":
            time.sleep(60)
    if source.stem.startswith("crash"):
        os._exit(7)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("input")


def planned(*inputs):
    return plan(inputs, "out", [".blp"], ".png")


def mapping(tasks):
    return {task.source.as_posix(): task.target.as_posix() for task in tasks}


def written():
    return sorted(path.name for path in Path("out").iterdir())


def processes_used():
    return {int(path.read_text().split()[1]) for path in Path("out").iterdir()}


def test_folders_keep_their_structure_and_suffixes_match_in_any_case():
    make("in/a.BLP", "in/x y/z/b.v2.Blp", "in/notes.txt", "in/old.blp/c.blp", "else/named.tga")
    assert mapping(planned("in", "else/named.tga", "in/a.BLP")) == {
        "in/a.BLP": "out/a.png",
        "in/x y/z/b.v2.Blp": "out/x y/z/b.v2.png",
        "in/old.blp/c.blp": "out/old.blp/c.png",
        "else/named.tga": "out/named.png",
    }


def test_links_are_followed_to_each_folder_once():
    make("in/real/a.blp", "far/b.blp")
    for link, target in {"in/alias": "real", "in/real/loop": "..", "in/far": "../far"}.items():
        Path(link).symlink_to(target)
    assert sorted(mapping(planned("in")).values()) == ["out/far/b.png", "out/real/a.png"]


def test_outputs_that_would_clash_are_numbered():
    make("one/a.blp", "two/A.blp", "three/a.blp", "three/a-2.blp")
    with pytest.warns(GxWarning, match="is taken") as caught:
        targets = mapping(planned("one", "two", "three"))
    assert len(caught) == 2
    assert targets == {
        "one/a.blp": "out/a.png",
        "two/A.blp": "out/A-3.png",
        "three/a-2.blp": "out/a-2.png",
        "three/a.blp": "out/a-4.png",
    }


def test_an_input_is_never_overwritten(capsys):
    make("a.png")
    Path("link.png").symlink_to("a.png")
    assert run_batch(job, plan_one("a.png", "link.png")) == 1
    assert run_batch(job, plan(["a.png"], ".", [".blp"], ".png")) == 1
    assert Path("a.png").read_text() == "input"
    assert capsys.readouterr().err.count("is an input") == 2


def test_nothing_to_do_and_a_file_for_a_folder_are_errors():
    make("in/notes.txt")
    with pytest.raises(GxError, match=r"found no \.blp file in in"):
        planned("in")
    make("out")
    with pytest.raises(GxError, match="out: this is a file"):
        planned("in")


def test_a_folder_that_cannot_be_listed_is_a_failure(locked, capsys):
    make("in/a.blp", "in/locked/b.blp")
    assert run_batch(job, planned("in")) == 1
    assert "locked: Permission denied" in capsys.readouterr().err
    assert written() == ["a.png"]


@pytest.mark.parametrize("workers", [None, 2])
def test_failures_are_listed_and_the_rest_is_done(capsys, workers):
    make("in/bad.blp", "in/bug.blp", "in/odd.blp", "in/z.blp")
    with pytest.warns(GxWarning, match=r"odd\.blp: is odd"):
        assert run_batch(job, planned("in"), workers=workers) == 1
    assert written() == ["odd.png", "z.png"]
    assert capsys.readouterr().err.splitlines() == [
        "gxr: error: in/bad.blp: out/bad.png: is bad",
        "gxr: error: in/bug.blp: KeyError: 'oops'",
        "gxr: error: 2 of 4 files failed",
    ]


def test_a_dead_worker_costs_one_file(capsys):
    make("in/a.blp", "in/crash1.blp", "in/crash2.blp", "in/y.blp", "in/z.blp")
    assert run_batch(job, planned("in"), workers=2) == 1
    assert {"a.png", "y.png", "z.png"} <= set(written())
    errors = capsys.readouterr().err
    assert "crash1.blp: the process working on it died (status 7)" in errors
    assert "2 of 5 files failed" in errors


@pytest.mark.parametrize(("threshold", "processes"), [(1000, 1), (0, 4)])
def test_workers_start_only_when_the_work_pays_for_them(monkeypatch, threshold, processes):
    monkeypatch.setattr(batch, "WORTH_WORKERS_SECONDS", threshold)
    monkeypatch.setattr(batch, "_cores", lambda: 3)
    make(*(f"in/{n}.blp" for n in range(40)))
    assert run_batch(job, planned("in")) == 0
    assert len(written()) == 40
    assert len(processes_used()) == processes


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_is_for_terminals(monkeypatch, terminal):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    make("in/a.blp", "in/b.blp")
    monkeypatch.setattr(sys, "stderr", Stream())
    run_batch(job, planned("in"))
    assert ("2/2" in sys.stderr.getvalue()) == terminal


@pytest.mark.skipif(sys.platform == "win32", reason="uses process groups")
@pytest.mark.parametrize("workers", [None, 2])
def test_ctrl_c_leaves_no_traceback_and_no_partial_file(workers):
    make("in/slow.blp", "in/x/slow.blp")
    script = f"""
import signal, sys
from tests.cli.test_batch import job, planned, run_batch
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    run_batch(job, planned("in"), workers={workers})
except KeyboardInterrupt:
    sys.exit(130)
"""
    options = {"env": os.environ | {"PYTHONPATH": str(ROOT)}, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, **options) as process:
        try:
            while len(list(Path().rglob("*.part"))) < (workers or 1) and process.poll() is None:
                time.sleep(0.02)
            os.killpg(process.pid, signal.SIGINT)
            _, errors = process.communicate(timeout=30)  # returns once no worker holds the pipe either
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert (process.returncode, errors) == (130, b"")
    assert not [path for path in Path("out").rglob("*") if path.is_file()]
