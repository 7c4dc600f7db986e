"""The manual's programs and commands run, its links lead somewhere, and its generated pages are current."""

import re
import runpy
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer import limits
from renderer.cli.main import _parse, main
from tests.support.adt_files import adt, map_files
from tests.support.dbc_files import dbc
from tests.support.environment import ROOT
from tests.support.m2_files import write_example, write_texture
from tests.support.mpq_files import write_client, write_loose, write_mpq
from tests.support.wmo_files import maze

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDES = [page for page in PAGES if page.parent.name == "guides"]
GENERATED = runpy.run_path(ROOT / "docs" / "generate.py")["PAGES"]


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def code_of(page, language="python"):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M))


def commands_of(page):
    """The arguments of each `gxr` line, with the file that its output is sent to or None."""
    for line in re.findall(r"^gxr (.*)", code_of(page, "sh"), re.M):
        words = shlex.split(line, comments=True)
        yield (words[:-2], words[-1]) if ">" in words else (words, None)


def each_of(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.name)


@pytest.fixture
def folder(shared_device, tmp_path, monkeypatch):
    """The working folder, with the files that the manual names. The client's rabbit is the example model."""
    loose = gx.Files(write_example(tmp_path).parent)
    homes = {name: re.sub(r"^model(?=\.|\d)", "Rabbit", name) for name in loose.names()}
    rabbit = {f"Creature/Rabbit/{home}": loose.read(name) for name, home in homes.items() if "/" not in home}
    for name in ("glow.blp", "stone.blp", "detail.blp"):
        glow = write_texture(tmp_path / name, [[(255, 160, 40, 255), (255, 160, 40, 0)] * 4] * 8).read_bytes()
    game = map_files({(30, 48): adt((30, 48), height=lambda x, y: 90.0)}, name="Azeroth") | rabbit
    game["DBFilesClient/Map.dbc"] = dbc([[0, "Azeroth"]], 66)
    game["Textures/Minimap/md5translate.trs"] = b"dir: Isle\r\nIsle\\map1_01.blp\tisle.blp\r\n"
    for name in ("Icons/INV_Axe_01", "Buttons/ButtonHilight-Square"):
        game[f"Interface/{name}.blp"] = glow
    game |= dict.fromkeys(["Tileset/0.blp", "Spells/Glow.blp", "Creature/Rabbit/RabbitSkin.blp"], glow)
    write_client(tmp_path / "World of Warcraft", {"common": game})
    write_loose(tmp_path / "my-patch", rabbit)
    write_mpq(tmp_path / "old.mpq", rabbit)
    maze().write(tmp_path, "Inn")
    Image.new("RGB", (32, 32)).save(tmp_path / "screenshot.jpg")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(code):
    Path("page.py").write_text(code, encoding="utf-8")
    runpy.run_path("page.py", run_name="__main__")


@each_of(filter(code_of, PAGES))
def test_the_python_blocks_run(folder, monkeypatch, page):
    monkeypatch.setenv("GXR_UPDATE_PICTURES", "1")
    run(code_of(page))


@each_of(page for page in GUIDES if any(commands_of(page)))
def test_a_guides_commands_run_in_their_order(folder, batches_in_one_process, capsys, page):
    """But for `gxr view`, which tests/cli/test_readme.py runs in a window."""
    Path("way.csv").write_text(code_of(page, "csv"), encoding="utf-8")
    for words, redirected in commands_of(page):
        if words[0] != "view":
            status, printed = main(words), capsys.readouterr()
            assert (status, printed.err) == (0, ""), printed.out
            assert Path(words[words.index("-o") + 1]).exists() if "-o" in words else printed.out
            if redirected:
                Path(redirected).write_text(printed.out, encoding="utf-8")


def test_every_command_has_options_that_exist():
    assert all(_parse(words).run for page in PAGES for words, _ in commands_of(page))
    named = {word for page in PAGES for word in re.findall(r"`(--[a-z-]+)", page.read_text(encoding="utf-8"))}
    sources = " ".join(path.read_text(encoding="utf-8") for path in (ROOT / "renderer" / "cli").rglob("*.py"))
    # The benchmarks have options of their own, and argparse makes --help.
    named -= {"--help", *re.findall(r"`(--[a-z-]+)", text("performance.md"))}
    assert [option for option in named if f'"{option}"' not in sources] == []


class OneThreadCluster(ThreadPoolExecutor):
    """Stands in for the calls of Dask's Client that the guide makes."""

    def __init__(self, threads_per_worker):
        super().__init__(threads_per_worker)

    def scatter(self, value, broadcast):
        return value

    def map(self, function, items, **keywords):
        return [self.submit(function, item, **keywords) for item in items]


def test_the_cluster_guide_draws_every_model_and_tile(folder, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "dask.distributed", SimpleNamespace(Client=OneThreadCluster))
    run(code_of(ROOT / "docs" / "guides" / "whole-clients.md", "python dask"))
    assert capsys.readouterr().out == ""
    for name in ("thumbnails/Creature/Rabbit/Rabbit.m2.png", "minimaps/30_48.png"):
        assert np.array(Image.open(name)).std() > 5


@each_of([*PAGES, ROOT / "CHANGELOG.md"])
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], link


def test_the_readme_lists_every_page():
    names = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [name for name in names if f"({name})" not in PAGES[0].read_text("utf-8")] == []


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_page_is_current(name):
    assert text(name) == GENERATED[name](), "run `make docs`"


def test_every_limit_is_stated():
    stated = dict(re.findall(r"\| `(MAX_\w+)` \| ([\d,]+) \|", text("limits.md")))
    assert stated == {name: f"{value:,}" for name, value in vars(limits).items() if name.startswith("MAX_")}
