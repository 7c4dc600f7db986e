"""The manual's code passes mypy and pyright, and a misspelt keyword does not. `make lint` installs both."""

import json
import re
import sys
from pathlib import Path

import pytest

from renderer.gl.device import Device
from renderer.gl.settings import Setting, Settings
from tests.project.test_docs import PAGES, code_of
from tests.support.environment import ROOT, python

USAGE = """\
from dataclasses import replace
from typing import assert_type
import numpy as np
import renderer as gx

def use(device: gx.Device, world: gx.World, model: gx.Model, inn: gx.Building, scene: gx.Scene) -> None:
    stage = replace(gx.Stage(None, "Mod2x"), filter="Nearest", wrap="Wrap")
    material = replace(gx.Material("Add"), blend="Mod", stages=[stage], color=[1, 0, 0], cull=False)
    assert_type(material.blend, gx.EGxBlend)
    assert_type(world.add(model), gx.Placements)
    assert_type(world.add(inn), gx.PlacedBuilding)
    device.client, device.scissor = "wrath", (0, 0, 4, 4)
    scene.camera = scene.camera.orbited(1, 0)
    gx.load("Inn.wmo").scene(group=0)
    world.add(model, np.eye(4), animaton="Run")  # wrong
    world.scene(sise=(1, 1))  # wrong
    model.scene(houre=3)  # wrong
    gx.Texture.open("a.blp").scene(blends="Add")  # wrong
    device.preserved(sissor=(0, 0, 1, 1))  # wrong
    gx.Material(blend=1.5)  # wrong
    gx.Water(ripple=0)  # wrong
    scene.camera.orbit(1, 0)  # wrong
    model.geosets = frozenset()  # wrong
"""


def mypy(folder):
    report = python("-m", "mypy", "--output=json", *map(str, folder.glob("*.py")), cwd=ROOT).stdout
    found = map(json.loads, report.splitlines())
    return [(each["file"], each["line"], each["message"]) for each in found if each["severity"] == "error"]


def pyright(folder):
    (folder / "pyrightconfig.json").write_text(json.dumps({"extraPaths": [str(ROOT)]}), encoding="utf-8")
    report = python("-m", "pyright", "--outputjson", "--pythonpath", sys.executable, cwd=folder).stdout
    found = json.loads(report)["generalDiagnostics"]
    errors = (each for each in found if each["severity"] == "error")
    return [(each["file"], each["range"]["start"]["line"] + 1, each["message"]) for each in errors]


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_only_the_mistakes_are_flagged(checker, tmp_path):
    pytest.importorskip(checker.__name__)
    (tmp_path / "usage.py").write_text(USAGE, encoding="utf-8")
    for page in PAGES:
        code = "# mypy: allow-untyped-defs, allow-untyped-calls\n" + code_of(page)
        (tmp_path / f"page_{page.stem}.py").write_text(code, encoding="utf-8")
    flagged = {(Path(file).name, line): message for file, line, message in checker(tmp_path)}
    wrong = [n for n, line in enumerate(USAGE.splitlines(), 1) if re.search("# wrong$", line)]
    assert [line for line in wrong if not flagged.pop(("usage.py", line), None)] == []
    assert not flagged, "\n".join(map(str, flagged.items()))


def test_preserved_declares_every_setting():
    assert set(Settings.__annotations__) == {
        n for n, each in vars(Device).items() if isinstance(each, Setting)
    }
