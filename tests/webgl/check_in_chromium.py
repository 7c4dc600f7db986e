"""The example page in headless Chromium. `make webgl` runs this; its name keeps it out of `make test`."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.environment import ROOT, gxr, python
from tests.support.m2_files import write_example

# SwiftShader draws on the CPU, and shares no code with Mesa. The other flags keep Chromium off the network.
FLAGS = [
    *["--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run"],
    *["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """A folder with the page, made as the guide says, for all the vectors and a model with three bones."""
    folder = tmp_path_factory.mktemp("page")
    printed = gxr("explain", "--vectors")
    assert printed.returncode == 0, printed.stderr
    (vectors := folder / "vectors.json").write_text(printed.stdout, encoding="utf-8")
    model = write_example(folder / "model")
    result = python(ROOT / "examples/webgl/export.py", vectors, "-o", folder, "--model", model)
    assert result.returncode == 0, result.stderr
    return folder


def report_of(folder):
    browser = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert browser, "chromium is not on the PATH; install it, or name a browser like it in CHROMIUM"
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    words = [*FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
    command = [browser, *words, (folder / "index.html").as_uri()]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=180)
    report = re.search(r'<pre id="report">(.+?)</pre>', result.stdout, re.S)
    assert report, f"the page gave no report: {result.stderr[-2000:]}"
    found = json.loads(html.unescape(report[1]))
    assert "error" not in found, found["error"]
    return found


@pytest.fixture(scope="module")
def report(page):
    return report_of(page)


def model_agrees(report):
    """A pixel whose centre lies on an edge can go to either side."""
    return report["model"]["differing_pixels"] < 0.002 * report["model"]["covered_pixels"]


def test_every_vector_agrees(page, report):
    assert "SwiftShader" in report["drawn_on"]
    assert report["vectors"] == len(json.loads((page / "vectors.json").read_bytes())["vectors"]) > 1000
    assert report["failures"] == []
    assert report["largest_difference"] <= 2


def test_a_skinned_model_agrees(report):
    assert report["model"]["covered_pixels"] > 5000
    assert model_agrees(report), report["model"]


def test_a_wrong_table_shader_and_bone_are_each_found(page, tmp_path):
    fault = r"""
        DATA.vectors = DATA.vectors.filter(each => /^WRATH\/(blend\/Mod|texblend\/Fade)/.test(each.name));
        DATA.tables.blend.find(row => row.name === "Mod2x").dst_color = "ZERO";
        for (const pair of DATA.programs) pair[1] = pair[1].replace("mix(arg1, arg0", "mix(arg0, arg1");
        for (const draw of DATA.model.draws) draw.tables.u_bones[7] += 0.05;
    """
    shutil.copy(page / "index.html", tmp_path)
    (tmp_path / "data.js").write_text((page / "data.js").read_text("utf-8") + fault, encoding="utf-8")
    report = report_of(tmp_path)
    failed = {each["name"].rpartition("/")[0] for each in report["failures"]}
    assert failed == {"WRATH/blend/Mod2x", "WRATH/texblend/Fade"}
    assert not model_agrees(report)
