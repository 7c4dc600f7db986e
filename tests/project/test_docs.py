import re
import runpy

import pytest

import renderer as gx
from renderer import limits
from renderer.cli.main import COMMANDS, main
from tests.support.adt_files import example_map
from tests.support.environment import ROOT, python
from tests.support.m2_files import write_example, write_texture
from tests.support.mpq_files import write_client
from tests.support.wmo_files import maze

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def write_game(folder):
    """A client whose rabbit is the example model, with the example map, and an empty patch."""
    (folder / "my-patch").mkdir()
    loose = gx.Files(write_example(folder / "loose").parent)
    homes = {name: re.sub(r"^model(?=\.|\d)", "Rabbit", name) for name in loose.names()}
    files = {
        home if "/" in home else f"Creature/Rabbit/{home}": loose.read(name) for name, home in homes.items()
    }
    write_client(folder / "World of Warcraft", {"common": files | example_map()})


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def code_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M))


@pytest.mark.parametrize("page", list(filter(code_of, PAGES)), ids=lambda page: page.name)
def test_the_python_blocks_run(shared_device, tmp_path, page):
    write_example(tmp_path)
    write_game(tmp_path)
    maze(sets=[("Default", 0, 0), ("Set_A", 0, 0)]).write(tmp_path, "Inn")
    write_texture(tmp_path / "glow.blp", [[(255, 160, 40, 255), (255, 160, 40, 0)]] * 2)
    (tmp_path / "page.py").write_text(code_of(page), encoding="utf-8")
    result = python("page.py", cwd=tmp_path, DISPLAY=None, GXR_UPDATE_PICTURES="1")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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


def test_the_tables_are_those_of_the_code():
    assert text("tables.md") == runpy.run_path(ROOT / "docs" / "generate.py")["page"](), "run `make docs`"


def test_every_limit_is_stated():
    stated = dict(re.findall(r"\| `(MAX_\w+)` \| ([\d,]+) \|", text("limits.md")))
    assert stated == {name: f"{value:,}" for name, value in vars(limits).items() if name.startswith("MAX_")}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_manual(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help", "--output"}
    manual = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert options
    assert [option for option in options if option not in manual] == []
