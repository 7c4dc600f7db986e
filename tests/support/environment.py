"""What the tests need from the machine. Outside CI a missing piece skips; in CI it fails."""

import csv
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("GXR_TEST_DATA", ROOT.parent / "shared" / "data"))


def missing(what, on_windows_too=False):
    """CI installs the tools that the tests compare with on Linux alone, so on Windows their absence skips."""
    if os.environ.get("CI") and (on_windows_too or not WINDOWS):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def link(path, target):
    """Make a symbolic link, or skip the test where none can be made."""
    with suppress(OSError):
        Path(path).symlink_to(target, (Path(path).parent / target).is_dir())
    if not Path(path).is_symlink():
        assert WINDOWS, f"could not make the link {path}"
        pytest.skip("symbolic links need Developer Mode on Windows, and Wine makes none")


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


# Under Wine, Mesa is on the Linux side, and does not see a variable that a Windows program sets.
needs_mesa_variables = not_on_windows(
    "it steers Mesa through the environment, which is possible on Linux alone"
)


def real_files(*suffixes):
    """{path: expected} for the real files with these suffixes, from INDEX.tsv. Call it inside a test."""
    if str(DATA) == "none":
        pytest.skip("GXR_TEST_DATA=none says that the real game files cannot be had")
    if not (DATA / "INDEX.tsv").exists():
        missing("the real game files (set GXR_TEST_DATA)")
    with (DATA / "INDEX.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    return {DATA / row["file"]: row["expected"] for row in rows if row["file"].lower().endswith(suffixes)}


def game_tree(name):
    """One of the folders of real files that is laid out as the game's data is. Call it inside a test."""
    real_files()
    return DATA / "game" / name


def modern(name):
    """A real piece of CASC storage, DB2 table or later model. Call it inside a test."""
    real_files()
    return DATA / "modern" / name


def python(*words, cwd=None, timeout=120, **environment):
    """Run Python in a process of its own. A variable given as None is unset."""
    quiet = {"MESA_DEBUG": "silent"}  # or Mesa announces each option that a driver script has set
    env = {
        name: value for name, value in (quiet | dict(os.environ) | environment).items() if value is not None
    }
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=timeout)


def gxr(*words, **options):
    return python("-m", "renderer", *words, **options)
