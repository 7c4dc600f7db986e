"""The commands in the README, run as they are written, on files that the test builds."""

import re
import shlex

import pytest

import renderer as gx
from tests.support.adt_files import example_map
from tests.support.display import display  # noqa: F401
from tests.support.environment import ROOT, gxr
from tests.support.m2_files import write_example, write_texture
from tests.support.mpq_files import write_client, write_loose, write_mpq

LINES = re.findall(r"^(?:gxr|python -m renderer) ([^#\n]*)", (ROOT / "README.md").read_text("utf-8"), re.M)


@pytest.fixture
def folder(shared_device, tmp_path):
    model = gx.Files(write_example(tmp_path / "model").parent)
    rabbit = {
        re.sub(r"^model(?=\.|\d)", "Rabbit", name).split("/")[-1]: model.read(name) for name in model.names()
    }
    patch = {f"Creature/Rabbit/{name}": data for name, data in rabbit.items()}
    patch |= {name: model.read(name) for name in model.names() if "/" in name}
    write_loose(tmp_path, rabbit)
    write_mpq(tmp_path / "patch-x.mpq", patch)
    write_mpq(tmp_path / "old.mpq", patch)
    azeroth = {name.replace("Isle", "Azeroth"): data for name, data in example_map().items()}
    write_client(tmp_path / "World of Warcraft", {"common": patch | azeroth})
    for path in ("glow.blp", "Interface/Axe.blp"):
        write_texture(tmp_path / path, (255, 160, 40, 255))
    gx.Texture("Abgr8888", (8, 8), bytes(256)).save(tmp_path / "pictures/Axe.png")
    return tmp_path


@pytest.mark.parametrize("line", [line.strip() for line in LINES if not line.startswith("view")])
def test_a_command(folder, line):
    result = gxr(*(words := shlex.split(line)), cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr
    assert (folder / words[words.index("-o") + 1]).exists() if "-o" in words else result.stdout


@pytest.mark.parametrize("line", [line.strip() for line in LINES if line.startswith("view")])
def test_a_command_with_a_window(folder, display, line):  # noqa: F811
    with display.running("-m", "renderer", *shlex.split(line), cwd=folder) as viewer:
        viewer.until(lambda: viewer.title.endswith(" - gxr") and viewer.pixels().std() > 10, "a picture")
        viewer.press("Escape")
        assert (viewer.status(), "error" in viewer.output) == (0, False)
