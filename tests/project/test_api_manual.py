"""The manual covers the API, and each public name explains itself."""

import dataclasses
import inspect
import re

import pytest

import renderer as gx
from tests.support.environment import ROOT

API = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
IN_A_SECTION = {"render_to", "capture"}


def members(kind):
    if dataclasses.is_dataclass(kind):
        return {field.name for field in dataclasses.fields(kind)}
    return {name for name in vars(kind) if not name.startswith("_")} - IN_A_SECTION


def rows(page, kind):
    """Those of the class's table of fields, or else of all the tables in its section."""
    start = f"| `{kind.__name__}` field" if dataclasses.is_dataclass(kind) else f"## {kind.__name__}\n"
    part = page.split(start, 1)[1].split("\n\n" if dataclasses.is_dataclass(kind) else "\n#")[0]
    return re.findall(r"^\| `.*\n?", part, re.M)


def undocumented(page, kind):
    """The members that no row's first cell names, leaving out the arguments of calls."""
    cells = " ".join(re.sub(r"\([^`]*\)", "", row.split(" | ")[0]) for row in rows(page, kind))
    return members(kind) - set(re.findall(r"\w+", cells))


@pytest.mark.parametrize(
    "kind", [gx.Mesh, gx.Texture, gx.Material, gx.Stage, gx.DrawList, gx.Device, gx.Scene]
)
def test_every_member_has_its_row(kind):
    assert not undocumented(API, kind)


@pytest.mark.parametrize("kind", [gx.Material, gx.Stage, gx.DrawList, gx.Device, gx.Scene])
def test_no_row_can_be_deleted_unnoticed(kind):
    assert len(rows(API, kind)) > 5
    assert [row for row in rows(API, kind) if not undocumented(API.replace(row, ""), kind)] == []


def test_every_public_name_is_in_the_manuals_code_or_tables():
    pages = "\n".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").rglob("*.md"))
    code = " ".join(re.findall(r"```.*?```|`[^`]+`|^#+ [^\n]*|^\| \w+ \|", pages, re.S | re.M))
    assert sorted(set(gx.__all__) - set(re.findall(r"\w+", code))) == []


def test_every_public_name_is_listed_and_has_a_docstring():
    assert set(gx.__all__) <= set(dir(gx))
    bare = []
    for name in gx.__all__:
        value = getattr(gx, name)
        parts = {name: value}
        if inspect.isclass(value):
            calls = (each for each in vars(value) if inspect.isfunction(getattr(value, each, None)))
            parts |= {f"{name}.{each}": getattr(value, each) for each in calls if not each.startswith("_")}
        # A dataclass or a named tuple with no docstring is given its signature.
        bare += [each for each, part in parts.items() if (part.__doc__ or f"{name}(").startswith(f"{name}(")]
    assert bare == []
