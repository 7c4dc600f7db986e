"""Ctrl-C, and the other ways of being told to end."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.environment import ROOT, WINDOWS, not_on_windows, python

# `gxr convert` with a job that hangs while it writes. It is a file, so that a spawned worker can load it.
HANGING_CONVERT = """
import os, signal, sys, time
from pathlib import Path
from renderer.cli import convert, main, workers
from renderer.files.disk import replacing

def hang(_, source, target):
    with replacing(target):
        for _ in range(600):
            time.sleep(0.1)

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.name == "posix":
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    workers.worker_count, convert._convert = lambda: 2, hang
    sys.argv[1:] = "convert", "in", "-o", "out"
    main.command()
elif os.environ.get("SLOW_START"):
    Path(f"{os.getpid()}.starting").touch()
    time.sleep(2)
"""

# Runs that in a console of its own, and presses Ctrl-C there once enough files match a pattern.
CONSOLE = """
import ctypes, pathlib, subprocess, sys, time
kernel = ctypes.windll.kernel32
kernel.SetConsoleCtrlHandler(None, False)
process = subprocess.Popen([sys.executable, "hanging.py"], stderr=sys.stderr)
kernel.SetConsoleCtrlHandler(None, True)
while len(list(pathlib.Path().rglob(sys.argv[1]))) < int(sys.argv[2]) and process.poll() is None:
    time.sleep(0.02)
kernel.GenerateConsoleCtrlEvent(0, 0)
sys.exit(process.wait())
"""


@pytest.fixture(autouse=True)
def beside_the_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("hanging.py").write_text(HANGING_CONVERT)
    Path("in").mkdir()


def make_inputs(count):
    for number in range(count):
        Path(f"in/{number}.blp").touch()


def outputs():
    return [path for path in Path("out").rglob("*") if path.is_file()]


@not_on_windows("Windows has no process groups, SIGTERM or SIGHUP; the next test presses Ctrl-C there")
@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize(("send", "name"), [("killpg", "SIGINT"), ("kill", "SIGTERM"), ("killpg", "SIGHUP")])
def test_a_signal_leaves_no_traceback_and_no_partial_file(files, send, name):
    number = getattr(signal, name)
    make_inputs(files)
    with subprocess.Popen(
        [sys.executable, "hanging.py"], stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            while len(outputs()) < files and process.poll() is None:
                time.sleep(0.02)
            getattr(os, send)(process.pid, number)
            _, errors = process.communicate(timeout=30)  # returns once no worker holds the pipe either
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert (process.returncode, errors, outputs()) == (128 + number, b"", [])


@pytest.mark.skipif(not WINDOWS, reason="presses Ctrl-C in a console of Windows")
@pytest.mark.parametrize(("files", "awaited"), [(1, "*.part"), (2, "*.part"), (2, "*.starting")])
def test_ctrl_c_in_a_console_leaves_no_traceback_and_no_partial_file(monkeypatch, files, awaited):
    monkeypatch.setenv("SLOW_START", "1" if awaited == "*.starting" else "")
    make_inputs(files)
    command = [sys.executable, "-c", CONSOLE, awaited, str(files)]
    result = subprocess.run(
        command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW, timeout=120
    )
    assert (result.returncode, result.stderr, outputs()) == (130, b"", [])


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("swallower", ["Finalised()", "with suppress(BaseException): tell()"])
def test_a_signal_whose_exception_is_dropped_still_ends_the_process_in_order(name, swallower):
    script = f"""
import signal, time
from contextlib import suppress
from renderer.cli.signals import unwind_when_told_to_end
def tell():
    signal.raise_signal(signal.{name})
class Finalised:
    def __del__(self):
        tell()
signal.signal(signal.SIGINT, signal.default_int_handler)
unwind_when_told_to_end()
try:
    {swallower}
    for _ in range(200):
        time.sleep(0.1)
finally:
    tell()  # a further signal does not cut the clearing up short
    time.sleep(0.25)
    print("cleared up")
"""
    result = python("-c", script)
    assert (result.returncode, result.stdout, result.stderr) == (
        128 + getattr(signal, name),
        "cleared up\n",
        "",
    )
