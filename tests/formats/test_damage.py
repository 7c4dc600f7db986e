import sys

import pytest

from tests.support.environment import ROOT, python


@pytest.mark.skipif(sys.platform != "linux", reason="caps time and memory with Linux's SIGALRM and rlimit")
@pytest.mark.parametrize(
    "format",
    [
        "blp",
        "wdb",
        "mpq",
        "ptch",
        "dbc",
        "db2",
        "casc",
        "casc-tables",
        "m2",
        "skin",
        "skel",
        "dressing",
        "effects",
        "adt",
        "wdt",
        "wmo",
        "light",
    ],
)
def test_a_damaged_file_gives_a_result_or_a_gx_error(shared_device, format):
    """The first cases of `python -m tests.support.damage`."""
    result = python(
        "-m",
        "tests.support.damage",
        100 if format in ("adt", "wmo", "effects") else 300,
        format,
        cwd=ROOT,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    _, results, _, errors, _ = result.stdout.split()
    assert min(int(results), int(errors)) > 15, "the damage is too mild or too harsh to show anything"
